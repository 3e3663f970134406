//! Compositing of premultiplied colours. `shaders/paint.wgsl` has the same formulas.

use fearless_simd::prelude::*;

use crate::base::color::Rgba;
use crate::raster::lanes::{F, all};
use crate::records::Action;

pub type Color<S> = [F<S>; 4];

#[inline(always)]
pub fn splat<S: Simd>(simd: S, [r, g, b, a]: Rgba) -> Color<S> {
    [F::splat(simd, r), F::splat(simd, g), F::splat(simd, b), F::splat(simd, a)]
}

/// Sixteen colours, as a vector for each channel.
#[inline(always)]
pub fn planes<S: Simd>(simd: S, [a, b, c, d]: &[[f32; 16]; 4]) -> Color<S> {
    let (early_rb, early_ga) = F::load_array_ref(simd, a).deinterleave(F::load_array_ref(simd, b));
    let (late_rb, late_ga) = F::load_array_ref(simd, c).deinterleave(F::load_array_ref(simd, d));
    let ((red, blue), (green, alpha)) = (early_rb.deinterleave(late_rb), early_ga.deinterleave(late_ga));
    [red, green, blue, alpha]
}

#[inline(always)]
pub fn scaled<S: Simd>([r, g, b, a]: Color<S>, by: F<S>) -> Color<S> {
    [r * by, g * by, b * by, a * by]
}

/// What a source adds to one channel, which is in proportion to its coverage in every mode.
///
/// Adding a change, instead of scaling by `1 - alpha`, keeps the precision of very faint layers.
#[inline(always)]
pub fn change<S: Simd>(mode: Action, source: &Color<S>, under: &Color<S>, channel: usize) -> F<S> {
    let (s, d) = (source[channel], under[channel]);
    match mode {
        Action::Add => s,
        Action::Multiply => s * d + s * (-under[3] + 1.0) - d * source[3],
        Action::Screen => s - s * d,
        Action::Darken => s - (s * under[3]).max(d * source[3]),
        Action::Lighten => s - (s * under[3]).min(d * source[3]),
        Action::Erase => -(d * source[3]),
        _ => s - d * source[3],
    }
}

/// Paints one draw: `source`, and `held` on a separate part of each pixel.
#[inline(always)]
pub fn composite<S: Simd>(mode: Action, source: Color<S>, held: Option<Color<S>>, under: Color<S>) -> Color<S> {
    let (mut result, mut whole) = (under, source);
    if let Some(held) = held {
        for channel in 0..4 {
            result[channel] += change(mode, &held, &under, channel);
            whole[channel] += held[channel];
        }
    }
    for (channel, value) in result.iter_mut().enumerate() {
        *value += change(mode, &source, &under, channel);
    }
    limited(mode, result, whole, under[3])
}

/// A draw's result, cleared of the rounding that would show in an opaque or an empty pixel. `whole` is all of the draw.
#[inline(always)]
pub fn limited<S: Simd>(mode: Action, mut result: Color<S>, whole: Color<S>, under_alpha: F<S>) -> Color<S> {
    for (channel, value) in result.iter_mut().enumerate() {
        match mode {
            Action::Normal | Action::Cover => *value = whole[3].simd_ge(1.0).select(whole[channel], *value),
            Action::Erase => *value = whole[3].simd_ge(1.0).select(all(*value, 0.0), *value),
            _ => {}
        }
    }
    let stays_opaque = if mode == Action::Erase { all(under_alpha, 0.0) } else { under_alpha };
    result[3] = result[3].max(stays_opaque).min(1.0);
    result
}
