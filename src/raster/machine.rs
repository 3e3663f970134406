//! Finds the value of each step, and keeps what later steps need.

use fearless_simd::prelude::*;

use super::coverage::distance::{self, Sample};
use super::coverage::{area, blurred, field};
use super::lanes::{Coverage, F, P, each};
use super::paint::Color;
use super::program::tile_mask;
use super::tile::Tile;
use crate::base::record::Record;
use crate::records::{Action, Antialias, BoxRecord, MaskRecord, Source, Step};

pub struct Machine<'a, S: Simd> {
    simd: S,
    tile: &'a Tile<'a>,
    /// Of the last step that paints or holds.
    pub coverage: Coverage<S>,
    pub measured: [F<S>; 16],
    stack: Vec<[Sample<S>; 16]>,
}

impl<'a, S: Simd> Machine<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, tile: &'a Tile<'a>) -> Self {
        Self { simd, tile, coverage: Coverage::empty(simd), measured: [F::splat(simd, 0.0); 16], stack: Vec::new() }
    }

    /// Runs a step on the wanted blocks, and returns whether it gave a coverage.
    #[inline(always)]
    pub fn run(&mut self, step: Step, wanted: u16) -> bool {
        // This makes it a function that callers share. A copy in each takes minutes to compile.
        self.simd.vectorize(
            #[inline(always)]
            || self.run_by_source(step, wanted),
        )
    }

    #[inline(always)]
    fn run_by_source(&mut self, step: Step, wanted: u16) -> bool {
        let (simd, origin, index) = (self.simd, self.tile.origin, step.index as usize);
        let (records, coverage) = (self.tile.parts[step.part()], &mut self.coverage);
        let (covers, exact) = (step.action() <= Action::Hold, self.tile.antialias == Antialias::Exact);
        match step.source() {
            Source::Solid if covers => (coverage.full, coverage.cut) = (wanted, 0),
            Source::Disc if covers && exact => area::disc(simd, &records.discs[index], origin, wanted, coverage),
            Source::Box if covers && exact => area::rounded_box(simd, records.get(index), origin, wanted, coverage),
            Source::Mask | Source::Outlined if covers => {
                area::from_mask(simd, &records.words[index..], wanted, coverage)
            }
            Source::Program => area::from_mask(simd, &tile_mask(&records.words, index, origin), wanted, coverage),
            Source::Centres => area::from_bits(simd, &records.words[index..], wanted, coverage),
            Source::SoftField => field::soft(simd, &records.words[index..], origin, wanted, coverage),
            Source::Blurred => blurred::coverage(simd, &records.words[index..], origin, wanted, coverage),
            Source::Soft => distance::soft_box(simd, records.get(index), origin, wanted, coverage),
            _ => self.run_on_distances(step, wanted),
        }
        covers
    }

    #[inline(always)]
    fn run_on_distances(&mut self, step: Step, wanted: u16) {
        let (simd, origin, index) = (self.simd, self.tile.origin, step.index as usize);
        let (records, antialias) = (self.tile.parts[step.part()], self.tile.antialias);
        let combines = step.source().combines();
        let operands = self.stack.len() - if combines { 2 } else { 0 };
        let mut samples = [Sample::inside(simd); 16];
        if matches!(step.source(), Source::Field | Source::MeasuredField) {
            field::samples(
                simd,
                &records.words[index..],
                origin,
                wanted,
                antialias == Antialias::Smoothstep,
                &mut samples,
            );
        }
        for block in each(wanted) {
            let (sample, centres) = (&mut samples[block], P::centres(simd, block));
            match step.source() {
                Source::Disc => {
                    let disc = &records.discs[index];
                    *sample = distance::disc(disc, centres + disc.centre.to(origin), antialias);
                }
                Source::Box => {
                    let shape: &BoxRecord = records.get(index);
                    *sample = distance::rounded_box(shape, centres + shape.centre.to(origin));
                }
                Source::Mask => {
                    sample.distance =
                        F::from_slice(simd, records.words[index + MaskRecord::WORDS + 4 * block..][..4].as_flattened())
                }
                operation if combines => {
                    *sample = self.stack[operands][block].combine(self.stack[operands + 1][block], operation)
                }
                _ => {}
            }
        }
        self.stack.truncate(operands);
        match step.action() {
            Action::Push => self.stack.push(samples),
            Action::Measure => {
                for block in each(wanted) {
                    self.measured[block] = samples[block].distance;
                }
            }
            _ => {
                let mut values = [[0.0; 16]; 16];
                for block in each(wanted) {
                    values[block] = *samples[block].coverage(antialias);
                }
                area::from_values(simd, bytemuck::cast_slice(&values), wanted, &mut self.coverage);
            }
        }
    }

    /// The premultiplied colour of a step's paint in one block.
    #[inline(always)]
    pub fn color(&self, step: Step, block: usize) -> Color<S> {
        self.tile.color(step, block, self.measured[block])
    }
}
