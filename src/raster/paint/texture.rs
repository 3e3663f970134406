//! The colour of a texture in each pixel of a block. `shaders/texture.wgsl` has the same formulas.
//!
//! Each texel is a square of one colour, and a pixel takes their mean over a box round its centre. With a box of one
//! texel, that is bilinear interpolation. Where the texture is shrunk, the box is as large as the pixel.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use super::blend::Color;
use super::gather::gather;
use crate::base::color::decode;
use crate::base::tolerance::NEARLY_FULL;
use crate::raster::lanes::{F, P, all, unit};
use crate::records::residents::Resident;
use crate::records::{MAX_TAPS, Pattern, Records, TextureRecord};
use crate::scene::{TexelFormat, Wrap};

/// A texture in one tile.
pub struct Sampler<'a> {
    record: &'a TextureRecord,
    format: TexelFormat,
    words: &'a [u32],
    /// The tile's corner, from the anchor.
    corner: [f32; 2],
    axes: [SamplerAxis; 2],
    counts: [usize; 2],
    width: i32,
    is_straight: bool,
    decodes: bool,
    is_opaque: bool,
}

#[derive(Clone, Copy)]
struct SamplerAxis {
    size: f32,
    wrap: Wrap,
    period: f32,
    per_period: f32,
    footprint: f32,
    per_footprint: f32,
}

/// For each pixel, a texel along one axis and its weight.
type Tap<S> = (i32x16<S>, F<S>);

impl SamplerAxis {
    #[inline(always)]
    fn new(record: &TextureRecord, axis: usize) -> Self {
        let wrap = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp, Wrap::None][record.wrap as usize & 3];
        let (size, footprint) = (record.size[axis], record.footprint[axis]);
        let period = if wrap == Wrap::Mirror { 2.0 * size } else { size };
        Self { size, wrap, period, per_period: period.recip(), footprint, per_footprint: footprint.max(1e-20).recip() }
    }

    /// The texel of the image that stands at a whole number.
    #[inline(always)]
    fn texel<S: Simd>(&self, at: F<S>) -> i32x16<S> {
        let in_period = ((at + 0.5) * self.per_period).floor().mul_add(-self.period, at);
        match self.wrap {
            Wrap::Repeat => in_period,
            Wrap::Mirror => -(in_period - (self.size - 0.5)).abs() + (self.size - 0.5),
            Wrap::Clamp | Wrap::None => at.max(0.0).min(self.size - 1.0),
        }
        .to_int()
    }

    #[inline(always)]
    fn tap<S: Simd>(&self, at: F<S>, weight: F<S>) -> Tap<S> {
        let is_cut = self.wrap == Wrap::None;
        (
            self.texel(at),
            if is_cut { (at.simd_ge(0.0) & at.simd_lt(self.size)).select(weight, all(at, 0.0)) } else { weight },
        )
    }

    #[inline(always)]
    fn bilinear<S: Simd>(&self, centres: F<S>) -> [Tap<S>; 2] {
        let first = (centres - 0.5).floor();
        let share = centres - 0.5 - first;
        [self.tap(first, -share + 1.0), self.tap(first + 1.0, share)]
    }

    /// One of the texels that a box of any width meets. Those beyond a clamped image count for the one on its border.
    #[inline(always)]
    fn of_box<S: Simd>(&self, centres: F<S>, tap: usize) -> Tap<S> {
        let start = centres - 0.5 * self.footprint;
        let is_periodic = matches!(self.wrap, Wrap::Repeat | Wrap::Mirror);
        let first = if is_periodic { start.floor() } else { start.floor().max(0.0).min(self.size - 1.0) };
        let at = first + tap as f32;
        let before = unit((-(start - first) + tap as f32) * self.per_footprint);
        let after = unit((-(start - first) + (tap as f32 + 1.0)) * self.per_footprint);
        if self.wrap != Wrap::Clamp {
            return self.tap(at, after - before);
        }
        let (zero, one) = (all(at, 0.0), all(at, 1.0));
        let before = at.simd_ge(self.size).select(one, at.simd_le(0.0).select(zero, before));
        self.tap(at, at.simd_ge(self.size - 1.0).select(one, after) - before)
    }
}

impl<'a> Sampler<'a> {
    /// `None` if the pattern at `place` is no texture.
    #[inline(always)]
    pub fn new(records: &'a Records, place: usize, origin: [i32; 2]) -> Option<Self> {
        if records.words[place][0].to_bits() != Pattern::Texture as u32 {
            return None;
        }
        let record: &TextureRecord = records.get(place);
        let Resident { stack, image, .. } = &records.residents.slots[record.slot as usize];
        Some(Self {
            record,
            format: stack.format,
            words: stack.image(*image),
            corner: [origin[0] as f32 - record.anchor[0], origin[1] as f32 - record.anchor[1]],
            axes: [SamplerAxis::new(record, 0), SamplerAxis::new(record, 1)],
            counts: record.taps.map(|taps| taps as usize),
            width: stack.width as i32,
            is_straight: record.has(TextureRecord::STRAIGHT),
            decodes: record.has(TextureRecord::DECODES),
            is_opaque: record.has(TextureRecord::OPAQUE),
        })
    }

    /// Whether every colour has an alpha of 1.
    #[inline(always)]
    pub fn hides(&self) -> bool {
        self.is_opaque && self.record.opacity == 1.0
    }

    /// With the nearest texel, or a box of any size.
    #[inline(never)]
    fn other_color<S: Simd>(&self, simd: S, block: usize) -> Color<S> {
        simd.vectorize(
            #[inline(always)]
            || {
                let at = self.centres(simd, block);
                let mut sum = [all(at.x, 0.0); 4];
                let [across, down] = &self.axes;
                if self.counts == [1, 1] {
                    self.add(
                        across.tap(at.x.floor(), all(at.x, 1.0)),
                        self.row(down.tap(at.y.floor(), all(at.x, 1.0))),
                        &mut sum,
                    );
                } else {
                    let mut columns = [across.of_box(at.x, 0); MAX_TAPS];
                    for (tap, column) in columns.iter_mut().enumerate().take(self.counts[0]).skip(1) {
                        *column = across.of_box(at.x, tap);
                    }
                    for tap in 0..self.counts[1] {
                        let row = self.row(down.of_box(at.y, tap));
                        for &column in &columns[..self.counts[0]] {
                            self.add(column, row, &mut sum);
                        }
                    }
                }
                self.finished(sum)
            },
        )
    }

    #[inline(always)]
    fn centres<S: Simd>(&self, simd: S, block: usize) -> P<S> {
        (P::centres(simd, block) + self.corner).mapped(self.record.step_x, self.record.step_y) + self.record.at_anchor
    }

    #[inline(always)]
    fn row<S: Simd>(&self, (row, weight): Tap<S>) -> Tap<S> {
        (row * self.width, weight)
    }

    /// Bytes that are not decoded keep their full scale of 255 in the sum, except in alpha.
    #[inline(always)]
    fn add<S: Simd>(&self, column: Tap<S>, row: Tap<S>, sum: &mut Color<S>) {
        let (texels, weight): (u32x16<S>, _) = ((row.0 + column.0).bitcast(), row.1 * column.1);
        let one = all(weight, 1.0);
        let [red, green, blue, alpha]: Color<S> = match self.format {
            TexelFormat::Bytes => {
                let words = gather(self.words, texels);
                let alpha = if self.is_straight { number(words >> 24) * (1.0 / 255.0) } else { one };
                let [red, green, blue] = [words & 255, words >> 8 & 255, words >> 16 & 255];
                match self.decodes.then(decoded_bytes) {
                    Some(light) => [
                        gather(light, red).bitcast(),
                        gather(light, green).bitcast(),
                        gather(light, blue).bitcast(),
                        alpha,
                    ],
                    None => [number(red), number(green), number(blue), alpha],
                }
            }
            TexelFormat::Grey => {
                let grey = self.float(texels);
                [grey, grey, grey, one]
            }
            TexelFormat::Colors => {
                let first = texels << 2;
                let alpha = if self.is_opaque { one } else { gather(self.words, first + 3).bitcast() };
                [self.float(first), self.float(first + 1), self.float(first + 2), alpha]
            }
        };
        let factor = if self.is_straight { weight * alpha } else { weight };
        *sum = [
            red.mul_add(factor, sum[0]),
            green.mul_add(factor, sum[1]),
            blue.mul_add(factor, sum[2]),
            alpha.mul_add(weight, sum[3]),
        ];
    }

    #[inline(always)]
    fn float<S: Simd>(&self, places: u32x16<S>) -> F<S> {
        let values: F<S> = gather(self.words, places).bitcast();
        if self.decodes { F::load_array(values.simd, decoded(values.to_array())) } else { values }
    }

    #[inline(always)]
    fn finished<S: Simd>(&self, [red, green, blue, alpha]: Color<S>) -> Color<S> {
        let opacity = self.record.opacity;
        let factor = if self.format == TexelFormat::Bytes && !self.decodes { opacity * (1.0 / 255.0) } else { opacity };
        // The weights add up to 1 only within rounding.
        let whole = all(alpha, opacity);
        let alpha =
            if self.is_opaque { whole } else { alpha.simd_gt(1.0 - NEARLY_FULL).select(whole, alpha * opacity) };
        [red * factor, green * factor, blue * factor, alpha]
    }

    /// Whether it is like most: opaque bytes, as they are stored, that are not shrunk.
    #[inline(always)]
    pub fn is_usual(&self) -> bool {
        self.format == TexelFormat::Bytes && self.is_opaque && !self.decodes && self.record.footprint == [1.0; 2]
    }

    /// What [`Self::color`] gives, if it [is usual](Self::is_usual). All loads come first, so that their waits overlap.
    #[inline(always)]
    pub fn usual_color<S: Simd>(&self, simd: S, block: usize) -> Color<S> {
        let at = self.centres(simd, block);
        let ([left, right], [top, bottom]) = (self.axes[0].bilinear(at.x), self.axes[1].bilinear(at.y));
        let (upper, lower) = (top.0 * self.width, bottom.0 * self.width);
        let taps = [
            (gather(self.words, (upper + left.0).bitcast()), top.1 * left.1),
            (gather(self.words, (upper + right.0).bitcast()), top.1 * right.1),
            (gather(self.words, (lower + left.0).bitcast()), bottom.1 * left.1),
            (gather(self.words, (lower + right.0).bitcast()), bottom.1 * right.1),
        ];
        // Green and blue stay in their places in the word, and are scaled down at the end.
        let [mut red, mut green, mut blue] = [all(at.x, 0.0); 3];
        for (words, weight) in taps {
            red = number(words & 0xff).mul_add(weight, red);
            green = number(words & 0xff00).mul_add(weight, green);
            blue = number(words & 0xff_0000).mul_add(weight, blue);
        }
        let factor = self.record.opacity * (1.0 / 255.0);
        [red * factor, green * (factor / 256.0), blue * (factor / 65536.0), all(red, self.record.opacity)]
    }

    /// Premultiplied.
    #[inline(never)]
    pub fn color<S: Simd>(&self, simd: S, block: usize) -> Color<S> {
        if self.record.footprint != [1.0; 2] {
            return self.other_color(simd, block);
        }
        simd.vectorize(
            #[inline(always)]
            || {
                let at = self.centres(simd, block);
                let ([left, right], [top, bottom]) = (self.axes[0].bilinear(at.x), self.axes[1].bilinear(at.y));
                let mut sum = [all(at.x, 0.0); 4];
                for row in [self.row(top), self.row(bottom)] {
                    self.add(left, row, &mut sum);
                    self.add(right, row, &mut sum);
                }
                self.finished(sum)
            },
        )
    }
}

/// For values below 2^31.
#[inline(always)]
fn number<S: Simd>(values: u32x16<S>) -> F<S> {
    values.bitcast::<i32x16<S>>().to_float()
}

#[inline(never)]
fn decoded(values: [f32; 16]) -> [f32; 16] {
    values.map(decode)
}

/// The bits of the linear light that each byte stands for.
#[inline(never)]
fn decoded_bytes() -> &'static [u32; 256] {
    static TABLE: OnceLock<[u32; 256]> = OnceLock::new();
    TABLE.get_or_init(|| std::array::from_fn(|byte| decode(byte as f32 / 255.0).to_bits()))
}
