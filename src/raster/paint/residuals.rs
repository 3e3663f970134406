//! Compensated sums, for tiles with very many draws. `shaders/paint.wgsl` has the same formulas.
//!
//! Each draw rounds a pixel by up to half a last place of f32, and like draws round it the same way. So what rounding
//! takes from one draw is kept, and added to the next (Kahan's summation).

use fearless_simd::prelude::*;

use super::blend::{Color, change, limited};
use super::pixels::{load, store};
use crate::raster::lanes::{Lanes, all};
use crate::records::Action;

/// So many draws drift by at most 0.00006 of the pixel's value.
pub const PLAIN_STEPS: usize = 1024;

/// What a tile keeps besides its pixels, from one draw list to the next.
#[derive(Default, Clone)]
pub struct Residuals {
    /// Since the last one that covered the tile, which a draw list may start from.
    steps: usize,
    blocks: Option<Box<[[Lanes; 4]; 16]>>,
}

impl Residuals {
    /// Counts a draw, and returns whether it must be painted through [`Self::composite`].
    #[inline(always)]
    pub fn count(&mut self, action: Action) -> bool {
        if action == Action::Cover {
            *self = Self::default();
        }
        self.steps += 1;
        self.steps > PLAIN_STEPS
    }

    /// As [`composite`](super::blend::composite) does, in one block.
    #[inline(always)]
    pub fn composite<S: Simd>(
        &mut self,
        block: usize,
        mode: Action,
        (source, held): (Color<S>, Option<Color<S>>),
        under: Color<S>,
    ) -> Color<S> {
        let kept = &mut self.blocks.get_or_insert_default()[block];
        let (mut wanted, mut whole, mut mixed) = (load(under[0].simd, kept), source, under);
        for channel in 0..4 {
            if let Some(held) = held {
                wanted[channel] += change(mode, &held, &under, channel);
                whole[channel] += held[channel];
            }
            wanted[channel] += change(mode, &source, &under, channel);
            mixed[channel] += wanted[channel];
        }
        let hides = matches!(mode, Action::Normal | Action::Cover | Action::Erase);
        let is_hidden = whole[3].simd_ge(if hides { 1.0 } else { f32::INFINITY });
        for channel in 0..4 {
            let (lost, zero) = (wanted[channel] - (mixed[channel] - under[channel]), all(under[0], 0.0));
            // After an overflow it is no number.
            wanted[channel] = is_hidden.select(zero, lost.abs().simd_lt(mixed[channel].abs()).select(lost, zero));
        }
        store(wanted, kept);
        limited(mode, mixed, whole, under[3])
    }
}
