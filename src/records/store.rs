//! The records that one part's steps point into.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::coverage::{BlurredRecord, BoxRecord, Disc, FieldRecord};
use super::paint::PaintRecord;
use super::program::{Instance, Program};
use super::residents::Residents;
use super::steps::Source;
use crate::base::record::{Record, Word, read};

#[derive(Default)]
pub struct Records {
    pub discs: Vec<Disc>,
    pub words: Vec<Word>,
    pub paints: Vec<PaintRecord>,
    pub residents: Residents,
    /// The places of the fittings that a shader must make nodes from, and how many nodes those come to.
    pub fittings: Vec<u32>,
    pub nodes: u32,
    /// The nodes as a shader has left them, if the host must paint with its [layers](super::Pattern::Layered).
    pub read_back: OnceLock<Vec<Word>>,
    /// The place of each shared outline, by its address.
    pub outlines: FxHashMap<usize, u32>,
    /// Those of the program that is being written.
    pub instances: Vec<Instance>,
}

impl Records {
    #[inline(always)]
    pub fn get<T: Record>(&self, index: usize) -> &T {
        read(&self.words[index..])
    }

    #[inline]
    pub fn arrays(&self) -> [&[u8]; 3] {
        use bytemuck::cast_slice;
        [cast_slice(&self.discs), cast_slice(&self.words), cast_slice(&self.paints)]
    }

    pub fn clear(&mut self) {
        let Self { discs, words, paints, residents, fittings, nodes, read_back, outlines, instances: _ } = self;
        discs.clear();
        words.clear();
        paints.clear();
        residents.clear();
        fittings.clear();
        outlines.clear();
        read_back.take();
        *nodes = 0;
    }

    /// About how many loop turns a step takes in each pixel.
    #[inline(always)]
    pub fn work(&self, source: Source, index: usize) -> u32 {
        match source {
            Source::Field => 2 + self.get::<FieldRecord>(index).edges,
            Source::MeasuredField => 16 + self.get::<FieldRecord>(index).edges / 4,
            Source::SoftField => 32 + 4 * self.get::<FieldRecord>(index).edges,
            Source::Program => self.get::<Program>(index).work,
            Source::Blurred => 8 + self.get::<BlurredRecord>(index).terms / 4,
            Source::Soft => 2 + self.get::<BoxRecord>(index).samples.pow(2),
            _ => 2,
        }
    }
}
