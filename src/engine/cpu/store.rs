//! Writes a finished tile into the result. `shaders/pack.wgsl` has the same formulas.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use half::slice::HalfFloatSliceExt;

use crate::base::color::{Rgba, encode};
use crate::base::format::{Channels, Dtype, Layout};
use crate::encoding::{Job, WorkUnit};
use crate::engine::schedule::Planes;
use crate::raster::{Color, F, Pixels, each, splat};
use crate::records::TILE;

/// One channel's bits for each pixel of a tile, row by row.
type Rows = [[u32; TILE]; TILE];

/// Which of a tile's pixels are wanted, and where they go in its strip.
struct TilePlace {
    columns: Range<usize>,
    rows: Range<usize>,
    /// The strip's width, and the column there of the first pixel.
    width: usize,
    left: usize,
}

/// Writes the tiles of one strip.
pub struct StripWriter<'a> {
    job: &'a Job<'a>,
    columns: Range<usize>,
    rows: Range<usize>,
    /// Bytes side by side make one stream of whole pixels; otherwise each channel is a stream.
    is_packed: bool,
    streams: [Rows; 4],
    /// The colour that all of `streams` has, if it has one.
    flat: Option<Rgba>,
}

impl<'a> StripWriter<'a> {
    #[inline(always)]
    pub fn new(job: &'a Job, unit: &WorkUnit, rows: &Range<usize>) -> Self {
        let format = job.format;
        let is_packed = format.dtype == Dtype::U8 && format.layout == Layout::Hwc && format.channel_count() > 1;
        Self {
            job,
            columns: unit.columns.clone(),
            rows: rows.clone(),
            is_packed,
            streams: [[[0; TILE]; TILE]; 4],
            flat: None,
        }
    }

    /// A tile of one colour.
    #[inline(always)]
    pub fn flat<S: Simd>(&mut self, simd: S, color: Rgba, origin: [i32; 2], out: &mut Planes) {
        if self.flat.replace(color) != Some(color) {
            self.convert(finished(self.job, splat(simd, color), None), None);
        }
        self.write(origin, out);
    }

    /// `underlay` has a picture's pixels as stored and as blended. Those that no draw changed go out as stored.
    #[inline(always)]
    pub fn tile<S: Simd>(
        &mut self,
        simd: S,
        pixels: &Pixels,
        underlay: Option<&[Pixels; 2]>,
        origin: [i32; 2],
        out: &mut Planes,
    ) {
        self.flat = None;
        let flat = if underlay.is_some() { 0 } else { pixels.flat };
        if flat != 0 {
            self.convert(finished(self.job, pixels.flats(simd), None), None);
        }
        for block in each(!flat) {
            let color = match underlay {
                Some([stored, start]) => {
                    finished(self.job, pixels.get(simd, block), Some([stored.get(simd, block), start.get(simd, block)]))
                }
                None => finished(self.job, pixels.get(simd, block), None),
            };
            self.convert(color, Some(block));
        }
        self.write(origin, out);
    }

    /// The lanes are the pixels of `block` or, with none, the blocks of the tile.
    #[inline(always)]
    fn convert<S: Simd>(&mut self, mut color: Color<S>, block: Option<usize>) {
        let (format, [r, g, b, a]) = (self.job.format, color);
        if self.is_packed {
            let bytes = whole(r, 255.0) | whole(g, 255.0) << 8 | whole(b, 255.0) << 16 | whole(a, 255.0) << 24;
            return scatter(bytes, block, &mut self.streams[0]);
        }
        match format.channels {
            // Written so that a grey passes through unchanged.
            Channels::Gray => color[0] = g + (r - g) * 0.299 + (b - g) * 0.114,
            Channels::Alpha => color[0] = a,
            Channels::Rgba | Channels::Rgb => {}
        }
        for (stream, &values) in self.streams.iter_mut().zip(&color).take(format.channel_count()) {
            scatter(bits(values, format.dtype), block, stream);
        }
    }

    #[inline(always)]
    fn write(&self, origin: [i32; 2], out: &mut Planes) {
        let ([x, y], format) = (origin.map(|at| at as usize), self.job.format);
        let (first, end) = (self.columns.start.max(x), self.columns.end.min(x + TILE));
        let (columns, rows) = (first - x..end - x, self.rows.start - y..self.rows.end - y);
        let place = TilePlace { columns, rows, width: self.columns.len(), left: first - self.columns.start };
        let (streams, bytes) =
            if self.is_packed { (1, format.pixel_bytes()) } else { (format.channel_count(), format.value_bytes()) };
        for (index, stream) in self.streams[..streams].iter().enumerate() {
            let (plane, offset, stride) = if format.planes() > 1 { (index, 0, 1) } else { (0, index, streams) };
            match bytes {
                1 => write::<1>(stream, &place, offset, stride, out[plane]),
                2 => write::<2>(stream, &place, offset, stride, out[plane]),
                3 => write::<3>(stream, &place, offset, stride, out[plane]),
                _ => write::<4>(stream, &place, offset, stride, out[plane]),
            }
        }
    }
}

/// A block's colours, encoded and with the kind of alpha that was asked for.
#[inline(always)]
fn finished<S: Simd>(job: &Job, blended: Color<S>, underlay: Option<[Color<S>; 2]>) -> Color<S> {
    let simd = blended[0].simd;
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
    if let Some([stored, start]) = underlay {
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
        Dtype::F32 => values.abs().simd_eq(f32::MAX).select(values * f32::INFINITY, values).to_bits(),
        Dtype::I32 => values.to_int::<i32x16<S>>().bitcast(),
        Dtype::F16 => {
            let (mut halves, largest) = ([half::f16::ZERO; 16], half::f16::MAX.to_f32());
            halves.convert_from_f32_slice(values.max(-largest).min(largest).as_slice());
            u32x16::load_array(values.simd, halves.map(|half| half.to_bits().into()))
        }
    }
}

#[inline(always)]
fn scatter<S: Simd>(values: u32x16<S>, block: Option<usize>, rows: &mut Rows) {
    for (row, &four @ [a, b, c, d]) in values.as_array().as_chunks::<4>().0.iter().enumerate() {
        match block {
            Some(block) => rows[block / 4 * 4 + row].as_chunks_mut::<4>().0[block % 4] = four,
            None => rows[4 * row..][..4].fill([a, a, a, a, b, b, b, b, c, c, c, c, d, d, d, d]),
        }
    }
}

/// Writes the low `BYTES` of each value, as value `offset` of every `stride`.
#[inline(always)]
fn write<const BYTES: usize>(rows: &Rows, place: &TilePlace, offset: usize, stride: usize, out: &mut [u8]) {
    let low = |value: u32| -> [u8; BYTES] { *value.to_le_bytes().first_chunk().unwrap_or(&[0; BYTES]) };
    let values = out.as_chunks_mut::<BYTES>().0;
    for (y, row) in rows[place.rows.clone()].iter().enumerate() {
        let target = &mut values[(y * place.width + place.left) * stride + offset..];
        if stride == 1 && place.columns.len() == TILE {
            let mut narrowed = [[0; BYTES]; TILE];
            for x in 0..TILE {
                narrowed[x] = low(row[x]);
            }
            target[..TILE].copy_from_slice(&narrowed);
        } else {
            for (x, &value) in row[place.columns.clone()].iter().enumerate() {
                target[x * stride] = low(value);
            }
        }
    }
}
