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
        let words = &records.words[place..];
        if let Some(sampler) = Sampler::new(records, place, self.origin) {
            sampler.color(simd, block)
        } else if words[0][0].to_bits() == Pattern::Ready as u32 {
            planes(simd, bytemuck::from_bytes(bytemuck::cast_slice(&words[GradientRecord::WORDS + 16 * block..][..16])))
        } else {
            gradient::color(words, self.origin, block, measured)
        }
    }
    #[inline(always)]
    pub fn paint_of(&self, step: Step) -> StepPaint {
        self.parts[step.part()].paints[step.paint()].get()
    }
}
