//! The colour of a texture in each pixel of a block. `shaders/texture.wgsl` has the same formulas.
//!
//! Each texel is a square of one colour, and a pixel takes their mean over a box round its centre. With a box of one
//! texel, that is bilinear interpolation. Where the texture is shrunk, the box is as large as the pixel.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use super::blend::{Color, scaled};
use super::lanes::{F, P, all, unit};
use super::records::{MAX_TAPS, TextureRecord};
use super::residents::{Resident, Residents};
use crate::base::color::decode;
use crate::scene::{TexelFormat, Wrap};

/// One image, as its record reads it.
struct Sampler<'a> {
    record: &'a TextureRecord,
    format: TexelFormat,
    words: &'a [u32],
}

/// The texels along one axis that sixteen boxes meet.
#[derive(Clone, Copy)]
struct Taps<S: Simd> {
    first: F<S>,
    /// Where the boxes start, from `first`.
    start: F<S>,
    per_width: f32,
    size: f32,
    wrap: u32,
}

impl<S: Simd> Taps<S> {
    #[inline(always)]
    fn new(record: &TextureRecord, axis: usize, centres: F<S>) -> Self {
        let (size, width, wrap) = (record.size[axis], record.footprint[axis], record.wrap as u32);
        let start = centres - 0.5 * width;
        let first = if wrap < Wrap::Clamp as u32 { start.floor() } else { start.floor().max(0.0).min(size - 1.0) };
        // Just below 0, the difference would round to 1.
        let start = if wrap < Wrap::Clamp as u32 { (start - first).min(1f32.next_down()) } else { start - first };
        Self { first, start, per_width: width.max(1e-20).recip(), size, wrap }
    }

    /// The share of each box that lies before a tap.
    #[inline(always)]
    fn share_before(&self, tap: f32) -> F<S> {
        let (zero, one) = (all(self.first, 0.0), all(self.first, 1.0));
        let within = if self.wrap == Wrap::None as u32 { (-self.first + self.size).min(tap) } else { all(zero, tap) };
        let share = unit((within - self.start) * self.per_width);
        if self.wrap != Wrap::Clamp as u32 {
            return share;
        }
        (self.first + tap).simd_ge(self.size).select(one, (self.first + tap).simd_le(0.0).select(zero, share))
    }

    /// A tap's texel and its weight.
    #[inline(always)]
    fn tap(&self, tap: usize) -> (i32x16<S>, F<S>) {
        let (mut texel, size) = (self.first + tap as f32, self.size);
        if self.wrap < Wrap::Clamp as u32 {
            let period = if self.wrap == Wrap::Mirror as u32 { 2.0 * size } else { size };
            texel -= ((texel + 0.5) * period.recip()).floor() * period;
            texel = texel.min(-texel + (2.0 * size - 1.0));
        }
        (texel.max(0.0).min(size - 1.0).to_int(), self.share_before(tap as f32 + 1.0) - self.share_before(tap as f32))
    }
}

#[inline(always)]
pub fn color<S: Simd>(
    simd: S,
    record: &TextureRecord,
    residents: &Residents,
    origin: [i32; 2],
    block: usize,
) -> Color<S> {
    let Resident::Image { stack, image, .. } = &residents.slots[record.slot as usize] else {
        unreachable!("it is an image")
    };
    let sampler = Sampler { record, format: stack.format, words: stack.image(*image) };
    // This makes it a function that callers share.
    simd.vectorize(
        #[inline(always)]
        || {
            let corner = [origin[0] as f32 - record.anchor[0], origin[1] as f32 - record.anchor[1]];
            let at = (P::centres(simd, block) + corner).mapped(record.step_x, record.step_y) + record.at_anchor;
            let taps = [Taps::new(record, 0, at.x), Taps::new(record, 1, at.y)];
            match record.taps {
                [2.0, 2.0] => sampler.mean::<S, 2>(taps, [2, 2]),
                [1.0, 1.0] => sampler.mean::<S, 1>(taps, [1, 1]),
                [across, down] => sampler.mean::<S, MAX_TAPS>(taps, [across as usize, down as usize]),
            }
        },
    )
}

impl Sampler<'_> {
    #[inline(always)]
    fn mean<S: Simd, const MOST: usize>(&self, [across, down]: [Taps<S>; 2], counts: [usize; 2]) -> Color<S> {
        let (record, mut columns) = (self.record, [across.tap(0); MOST]);
        for (tap, column) in columns.iter_mut().enumerate().take(counts[0]).skip(1) {
            *column = across.tap(tap);
        }
        let mut sum = [all(across.first, 0.0); 4];
        for tap in 0..counts[1] {
            let (row, row_weight) = down.tap(tap);
            let row = row * record.size[0] as i32;
            for &(column, weight) in &columns[..counts[0]] {
                let texel = self.texels((row + column).bitcast());
                let weight = weight * row_weight;
                let factor = if record.has(TextureRecord::STRAIGHT) { weight * texel[3] } else { weight };
                sum = [
                    texel[0].mul_add(factor, sum[0]),
                    texel[1].mul_add(factor, sum[1]),
                    texel[2].mul_add(factor, sum[2]),
                    texel[3].mul_add(weight, sum[3]),
                ];
            }
        }
        if self.format == TexelFormat::Bytes && !record.has(TextureRecord::DECODES) {
            sum = [sum[0] * (1.0 / 255.0), sum[1] * (1.0 / 255.0), sum[2] * (1.0 / 255.0), sum[3]];
        }
        // The weights add up to 1 only within rounding.
        sum[3] = if record.has(TextureRecord::OPAQUE) {
            all(sum[3], 1.0)
        } else {
            sum[3].simd_gt(1.0 - 1e-6).select(all(sum[3], 1.0), sum[3])
        };
        scaled(sum, all(sum[3], record.opacity))
    }

    /// Bytes that are not decoded keep their full scale of 255, except in alpha.
    #[inline(always)]
    fn texels<S: Simd>(&self, indices: u32x16<S>) -> Color<S> {
        let (simd, decodes) = (indices.simd, self.record.has(TextureRecord::DECODES));
        let one = F::splat(simd, 1.0);
        let color: Color<S> = match self.format {
            TexelFormat::Bytes => {
                let words = gather(self.words, indices);
                let alpha = (words >> 24).bitcast::<i32x16<S>>().to_float::<F<S>>() * (1.0 / 255.0);
                if decodes {
                    let light = decoded_bytes();
                    return [
                        gather(light, words & 255).bitcast(),
                        gather(light, words >> 8 & 255).bitcast(),
                        gather(light, words >> 16 & 255).bitcast(),
                        alpha,
                    ];
                }
                let words: i32x16<S> = words.bitcast();
                return [
                    (words & 255).to_float(),
                    (words >> 8 & 255).to_float(),
                    (words >> 16 & 255).to_float(),
                    alpha,
                ];
            }
            TexelFormat::Grey => {
                let grey: F<S> = gather(self.words, indices).bitcast();
                let grey = if decodes { decoded(grey) } else { grey };
                return [grey, grey, grey, one];
            }
            TexelFormat::Colors => {
                let (texels, mut loaded) = (self.words.as_chunks::<4>().0, [[0; 4]; 16]);
                loaded.iter_mut().zip(indices.as_array()).for_each(|(texel, &index)| *texel = texels[index as usize]);
                planes(simd, bytemuck::cast_ref(&loaded))
            }
        };
        if decodes { [decoded(color[0]), decoded(color[1]), decoded(color[2]), color[3]] } else { color }
    }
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
fn gather<S: Simd>(words: &[u32], indices: u32x16<S>) -> u32x16<S> {
    let (mut found, last) = ([0; 16], words.len().checked_sub(1).expect("images are not empty"));
    for (word, &index) in found.iter_mut().zip(indices.as_array()) {
        *word = words[(index as usize).min(last)];
    }
    u32x16::load_array(indices.simd, found)
}

#[inline(always)]
fn decoded<S: Simd>(values: F<S>) -> F<S> {
    F::load_array(values.simd, values.to_array().map(decode))
}

/// The bits of the linear light that each byte stands for.
fn decoded_bytes() -> &'static [u32; 256] {
    static TABLE: OnceLock<[u32; 256]> = OnceLock::new();
    TABLE.get_or_init(|| std::array::from_fn(|byte| decode(byte as f32 / 255.0).to_bits()))
}
