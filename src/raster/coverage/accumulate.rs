//! Adds up the signed areas of edges, for all the pixels of a few tiles at once.
//!
//! Each piece of an edge within a pixel adds the area on its right to that pixel, and the rest of its height to the
//! next. A running sum along each row then gives the coverage, sixteen pixels to a vector. The sums are whole numbers,
//! so an empty pixel is exactly 0 and a full one exactly 1, whatever came before them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};
use kurbo::{Point, Rect};

use super::walk::{PixelPiece, walk};
use crate::geometry::Segment;
use crate::raster::lanes::{F, settled};
use crate::records::{TILE, TILE_PIXELS, pixel_index};

/// A whole pixel. Sums may wrap round on the way, which does no harm.
pub(super) const ONE: i32 = 1 << 28;

/// One tile's coverage.
pub enum TileCoverage<'a> {
    Empty,
    Full,
    /// In the order of [`pixel_index`].
    Partial(&'a [f32; TILE_PIXELS]),
}

#[derive(Default)]
pub struct Accumulator {
    /// Row by row. All are 0 between uses.
    sums: Vec<i32>,
    stride: usize,
    rect: Rect,
}

#[inline(always)]
fn fixed(value: f64) -> i32 {
    (value * f64::from(ONE) + 0.5) as i32
}

impl Accumulator {
    /// Starts on a rectangle of whole tiles.
    pub fn start(&mut self, rect: Rect) {
        (self.rect, self.stride) = (rect, rect.width() as usize + 2);
        self.sums.resize(self.sums.len().max(self.stride * (rect.height() as usize + 2)), 0);
    }

    /// Where the sum of the pixel with this corner is.
    #[inline]
    pub(super) fn index(&self, corner: Point) -> usize {
        (corner.y - self.rect.y0) as usize * self.stride + (corner.x - self.rect.x0) as usize
    }

    /// The sums from an index on, and the length of their rows. Two rows and two columns are spare.
    #[inline(always)]
    pub(super) fn sums_from(&mut self, index: usize) -> (&mut [i32], usize) {
        (&mut self.sums[index..], self.stride)
    }

    /// Adds an edge that lies within the rectangle.
    #[inline]
    pub fn add(&mut self, edge: &Segment) {
        let origin = self.rect.origin().to_vec2();
        let (sums, stride) = (&mut self.sums[..], self.stride);
        walk(
            &Segment { from: edge.from - origin, to: edge.to - origin, ..*edge },
            Segment::bulge,
            #[inline(always)]
            |PixelPiece { row, column, sign, heights: [above, below], area }| {
                let (area, height) = (fixed(area), fixed(below) - fixed(above));
                let pair = &mut sums[row as usize * stride + column as usize..][..2];
                pair[0] = pair[0].wrapping_add(sign * area);
                pair[1] = pair[1].wrapping_add(sign * (height - area));
            },
        );
    }

    /// Calls `emit` with each tile's row and column in the rectangle, in order, and its coverage.
    pub fn finish(&mut self, emit: &mut dyn FnMut(usize, usize, TileCoverage)) {
        dispatch!(Level::new(), simd => self.sum_rows(simd, emit));
    }

    #[inline(always)]
    fn sum_rows<S: Simd>(&mut self, simd: S, emit: &mut dyn FnMut(usize, usize, TileCoverage)) {
        let (stride, zero) = (self.stride, i32x16::splat(simd, 0));
        let bands = self.sums.chunks_exact_mut(TILE * stride).take(self.rect.height() as usize / TILE);
        let mut values = [0.0; TILE_PIXELS];
        for (row, band) in bands.enumerate() {
            let mut carried = [0; TILE];
            for column in 0..stride / TILE {
                let (mut sums, mut any, mut all) = ([zero; TILE], zero, !zero);
                for (y, (sum, carried)) in sums.iter_mut().zip(&mut carried).enumerate() {
                    *sum = i32x16::from_slice(simd, &band[y * stride + column * TILE..][..TILE]);
                    *sum += zero.slide::<15>(*sum);
                    *sum += zero.slide::<14>(*sum);
                    *sum += zero.slide::<12>(*sum);
                    *sum += zero.slide::<8>(*sum) + *carried;
                    (*carried, any, all) = (sum[TILE - 1], any | *sum, all & *sum);
                }
                if any.simd_eq(0).all_true() {
                    emit(row, column, TileCoverage::Empty);
                } else if (all.simd_eq(ONE) & any.simd_eq(ONE)).all_true() {
                    emit(row, column, TileCoverage::Full);
                } else {
                    for (y, sum) in sums.iter().enumerate() {
                        let shares = settled(sum.to_float::<F<S>>() * (1.0 / ONE as f32));
                        for (x, four) in shares.as_array().as_chunks::<4>().0.iter().enumerate() {
                            values[pixel_index(4 * x, y)..][..4].copy_from_slice(four);
                        }
                    }
                    emit(row, column, TileCoverage::Partial(&values));
                }
            }
            band.fill(0);
        }
    }
}
