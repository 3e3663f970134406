//! What the host needs to paint one tile.

use fearless_simd::Simd;

use super::lanes::F;
use super::paint::{Color, Sampler, gradient, planes, splat};
use crate::base::record::Record;
use crate::records::{Antialias, GradientRecord, Pattern, Records, Seamless, Step, StepPaint};

/// One tile's work.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub steps: &'a [Step],
    pub parts: &'a [&'a Records],
    /// The pixel at the top left.
    pub origin: [i32; 2],
    pub antialias: Antialias,
    pub seamless: Seamless,
}

impl Tile<'_> {
    /// The premultiplied colour of a step's paint in one block, whose distances were `measured`.
    #[inline(always)]
    pub fn color<S: Simd>(&self, step: Step, block: usize, measured: F<S>) -> Color<S> {
        let (simd, records) = (measured.simd, self.parts[step.part()]);
        let place = match self.paint_of(step) {
            StepPaint::Color(flat) => return splat(simd, flat),
            StepPaint::Pattern(place) => place,
        };
        if let Some(sampler) = Sampler::new(records, place, self.origin) {
            return sampler.color(simd, block);
        }
        let (words, &GradientRecord { pattern, stops, .. }) = (&records.words[place..], records.get(place));
        let colors = match Pattern::ALL[pattern as usize] {
            Pattern::Ready => &words[GradientRecord::WORDS..],
            Pattern::Layered => &records.read_back.get().expect("the host has read the nodes")[stops as usize..],
            _ => return gradient::color(words, self.origin, block, measured),
        };
        planes(simd, bytemuck::from_bytes(bytemuck::cast_slice(&colors[16 * block..][..16])))
    }

    #[inline(always)]
    pub fn paint_of(&self, step: Step) -> StepPaint {
        self.parts[step.part()].paints[step.paint()].get()
    }
}
