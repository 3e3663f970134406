//! Writes a finished tile into the result. `shaders/pack.wgsl` has the same formulas.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use half::slice::HalfFloatSliceExt;

use crate::color::encode;
use crate::format::{Channels, Dtype, Layout};
use crate::lowering::{Job, Window};
use crate::raster::{F, Pixels};
use crate::records::TILE;
use crate::schedule::Planes;

/// One channel's bits for each pixel of a tile, row by row.
type Rows = [[u32; TILE]; TILE];

/// Which of a tile's pixels are wanted, and where they go in its strip.
pub struct Place {
    columns: Range<usize>,
    rows: Range<usize>,
    /// The strip's width, and the column there of the first pixel.
    width: usize,
    left: usize,
}

impl Place {
    #[inline]
    pub fn new(window: &Window, rows: &Range<usize>, origin: [i32; 2]) -> Self {
        let [x, y] = origin.map(|at| at as usize);
        let (first, end) = (window.columns.start.max(x), window.columns.end.min(x + TILE));
        Self {
            columns: first - x..end - x,
            rows: rows.start - y..rows.end - y,
            width: window.columns.len(),
            left: first - window.columns.start,
        }
    }
}

/// `backdrop` has a picture's pixels as stored and as blended. Those that no draw changed go out as stored.
#[inline(always)]
pub fn tile<S: Simd>(
    simd: S,
    job: &Job,
    pixels: &Pixels,
    backdrop: Option<&[Pixels; 2]>,
    place: &Place,
    out: &mut Planes,
) {
    let (format, channels) = (job.format, job.format.channel_count());
    if format.dtype == Dtype::U8 && format.layout == Layout::Hwc && channels > 1 {
        let mut rows = [[0; TILE]; TILE];
        for block in 0..16 {
            let [r, g, b, a] = finished(simd, job, pixels, backdrop, block);
            scatter(
                whole(r, 255.0) | whole(g, 255.0) << 8 | whole(b, 255.0) << 16 | whole(a, 255.0) << 24,
                block,
                &mut rows,
            );
        }
        return if channels == 4 {
            write::<4>(&rows, place, 0, 1, out[0])
        } else {
            write::<3>(&rows, place, 0, 1, out[0])
        };
    }
    let mut planes = [[[0; TILE]; TILE]; 4];
    for block in 0..16 {
        let mut color = finished(simd, job, pixels, backdrop, block);
        match format.channels {
            // Written so that a grey passes through unchanged.
            Channels::Gray => color[0] = color[1] + (color[0] - color[1]) * 0.299 + (color[2] - color[1]) * 0.114,
            Channels::Alpha => color[0] = color[3],
            Channels::Rgba | Channels::Rgb => {}
        }
        for (rows, &values) in planes.iter_mut().zip(&color).take(channels) {
            scatter(bits(values, format.dtype), block, rows);
        }
    }
    for (channel, rows) in planes.iter().enumerate().take(channels) {
        let (plane, offset, stride) = if format.planes() > 1 { (channel, 0, 1) } else { (0, channel, channels) };
        match format.value_bytes() {
            1 => write::<1>(rows, place, offset, stride, out[plane]),
            2 => write::<2>(rows, place, offset, stride, out[plane]),
            _ => write::<4>(rows, place, offset, stride, out[plane]),
        }
    }
}

/// A block's colours, encoded and with the kind of alpha that was asked for.
#[inline(always)]
fn finished<S: Simd>(simd: S, job: &Job, pixels: &Pixels, backdrop: Option<&[Pixels; 2]>, block: usize) -> [F<S>; 4] {
    let blended = pixels.get(simd, block);
    let (mut color, alpha, one) = (blended, blended[3], F::splat(simd, 1.0));
    let divides = job.linear_light || !job.format.premultiplied;
    if divides && !alpha.simd_eq(1.0).all_true() {
        for value in &mut color[..3] {
            *value = alpha.simd_gt(0.0).select(*value / alpha, F::splat(simd, 0.0));
        }
    }
    let factor = if job.format.premultiplied { alpha } else { one };
    if job.linear_light {
        for value in &mut color[..3] {
            *value = F::load_array(simd, value.to_array().map(encode)) * factor;
        }
    }
    if let Some([stored, start]) = backdrop {
        let (stored, start) = (stored.get(simd, block), start.get(simd, block));
        let kept = blended[0].simd_eq(start[0])
            & blended[1].simd_eq(start[1])
            & blended[2].simd_eq(start[2])
            & alpha.simd_eq(start[3]);
        for channel in 0..3 {
            color[channel] = kept.select(stored[channel] * factor, color[channel]);
        }
    }
    color
}

#[inline(always)]
fn whole<S: Simd>(values: F<S>, full_scale: f32) -> u32x16<S> {
    (values.max(0.0).min(1.0) * full_scale + 0.5).to_int::<i32x16<S>>().bitcast()
}

#[inline(always)]
fn bits<S: Simd>(values: F<S>, dtype: Dtype) -> u32x16<S> {
    match dtype {
        Dtype::U8 => whole(values, 255.0),
        Dtype::U16 => whole(values, 65535.0),
        Dtype::F32 => values.to_bits(),
        Dtype::F16 => {
            let (mut halves, largest) = ([half::f16::ZERO; 16], half::f16::MAX.to_f32());
            halves.convert_from_f32_slice(values.max(-largest).min(largest).as_slice());
            u32x16::load_array(values.simd, halves.map(|half| half.to_bits().into()))
        }
    }
}

#[inline(always)]
fn scatter<S: Simd>(values: u32x16<S>, block: usize, rows: &mut Rows) {
    for (row, four) in values.as_array().as_chunks::<4>().0.iter().enumerate() {
        rows[block / 4 * 4 + row].as_chunks_mut::<4>().0[block % 4] = *four;
    }
}

/// Writes the low `BYTES` of each value, as value `offset` of every `stride`.
#[inline(always)]
fn write<const BYTES: usize>(rows: &Rows, place: &Place, offset: usize, stride: usize, out: &mut [u8]) {
    let low = |value: u32| -> [u8; BYTES] { std::array::from_fn(|byte| value.to_le_bytes()[byte]) };
    let values = out.as_chunks_mut::<BYTES>().0;
    for (y, row) in rows[place.rows.clone()].iter().enumerate() {
        let target = &mut values[(y * place.width + place.left) * stride + offset..];
        if stride == 1 && place.columns.len() == TILE {
            for (target, &value) in target[..TILE].iter_mut().zip(row) {
                *target = low(value);
            }
        } else {
            for (x, &value) in row[place.columns.clone()].iter().enumerate() {
                target[x * stride] = low(value);
            }
        }
    }
}
