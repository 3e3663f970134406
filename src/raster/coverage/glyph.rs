//! Adds the signed areas of a glyph's edges to an [`Accumulator`], sixteen edges to a vector.
//!
//! A glyph's edges are shorter than a pixel, so each lies within two rows and two columns, and crosses each of the two
//! inner borders at most once. The integral of (1 - x) dy is needed only up to those crossings and to the end, and the
//! areas in the four pixels are differences of those three. `shaders/glyphs.wgsl` does the same job.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};
use kurbo::Point;

use super::accumulate::{Accumulator, ONE};
use crate::base::tolerance::MONOTONE;
use crate::geometry::{GlyphFit, Segment};
use crate::raster::lanes::{F, P, all, bits, each};
use crate::raster::paint::planes;

/// How a glyph lies in the pixels.
#[derive(Clone, Copy)]
pub struct GlyphPlacement {
    /// From its fit, by columns. It keeps circles round, and does not enlarge.
    pub matrix: [f32; 4],
    /// A corner of a pixel, above and left of the whole glyph, and the glyph's centre from there.
    pub corner: Point,
    pub centre: [f32; 2],
}

impl Accumulator {
    /// The glyph must lie within the rectangle.
    pub fn add_glyph(&mut self, fit: &GlyphFit, placement: GlyphPlacement) {
        dispatch!(Level::new(), simd => add(simd, self, fit, placement));
    }
}

#[inline(always)]
fn add<S: Simd>(
    simd: S,
    accumulator: &mut Accumulator,
    fit: &GlyphFit,
    GlyphPlacement { matrix: [a, b, c, d], corner, centre }: GlyphPlacement,
) {
    // A mirrored glyph winds the other way.
    let sense = (a * d - b * c).signum();
    let (bend, origin) = (sense / a.hypot(b), accumulator.index(corner));
    // The last point of the vector before.
    let mut before = P { x: F::splat(simd, 0.0), y: F::splat(simd, 0.0) };
    for points in bytemuck::cast_slice(&fit.points) {
        let [x, y, curvature, ends_edge] = planes(simd, points);
        let to = P { x, y }.mapped([a, b], [c, d]) + centre;
        // Heights become multiples of 2^-20, so that the sums hold them exactly.
        let to = P { x: to.x.max(0.0), y: to.y.max(0.0) + 8.0 - 8.0 };
        let from = P { x: before.x.slide::<15>(to.x), y: before.y.slide::<15>(to.y) };
        before = to;
        let (curvature, chord) = (curvature * bend, P { x: to.x - from.x, y: to.y - from.y });
        // Once it is turned, an arc may be level or upright on its way. See `Segment::is_edge`.
        let is_monotone =
            (chord.x.abs().min(chord.y.abs()) + MONOTONE).simd_ge(curvature.abs() * chord.squared() * 0.5);
        let (is_edge, rises) = (ends_edge.simd_gt(0.0), chord.y.simd_lt(0.0));
        for lane in each(bits(is_edge & !is_monotone)) {
            let point = |point: P<S>| corner + (f64::from(point.x[lane]), f64::from(point.y[lane]));
            let arc = Segment { from: point(from), to: point(to), curvature: curvature[lane].into() };
            add_turning(accumulator, if sense < 0.0 { arc.reversed() } else { arc });
        }
        // Each goes down from here on, and is seen from its top left pixel.
        let (column, row) = (from.x.min(to.x).floor(), from.y.min(to.y).floor());
        let top = P { x: rises.select(to.x, from.x) - column, y: from.y.min(to.y) - row };
        let bottom = P { x: rises.select(from.x, to.x) - column, y: from.y.max(to.y) - row };
        let [left_top, right_top, left_bottom, right_bottom] = areas(top, bottom, rises.select(-curvature, curvature));
        let scale = rises.select(all(x, sense * ONE as f32), all(x, -sense * ONE as f32));
        let upper = changes(left_top, right_top, bottom.y.min(1.0) - top.y, scale);
        let lower = changes(left_bottom, right_bottom, (bottom.y - 1.0).max(0.0), scale);
        let (sums, stride) = accumulator.sums_from(origin);
        let places = (row.to_int::<i32x16<S>>() * stride as i32 + column.to_int::<i32x16<S>>()).to_array();
        for lane in each(bits(is_edge & is_monotone)) {
            let (first, second) = sums[places[lane] as usize..][..stride + 3].split_at_mut(stride);
            for column in 0..3 {
                first[column] = first[column].wrapping_add(upper[column][lane]);
                second[column] = second[column].wrapping_add(lower[column][lane]);
            }
        }
    }
}

#[inline(never)]
fn add_turning(accumulator: &mut Accumulator, arc: Segment) {
    arc.for_each_edge(|edge| accumulator.add(&edge));
}

/// What three sums of a row change by. They add up to exactly the height.
#[inline(always)]
fn changes<S: Simd>(left: F<S>, right: F<S>, height: F<S>, scale: F<S>) -> [[i32; 16]; 3] {
    // Without a height, the areas are 0 but for rounding.
    let scale = height.simd_gt(0.0).select(scale, all(scale, 0.0));
    let (left, right): (i32x16<S>, i32x16<S>) = ((left * scale).to_int(), (-right * scale).to_int());
    [left.to_array(), ((height * scale).to_int::<i32x16<S>>() - left - right).to_array(), right.to_array()]
}

/// For each row: the integral of (1 - x) dy over the part left of x = 1, and over the part right of it.
#[inline(always)]
fn areas<S: Simd>(from: P<S>, to: P<S>, curvature: F<S>) -> [F<S>; 4] {
    let (chord, half) = (P { x: to.x - from.x, y: to.y - from.y }, curvature * 0.5);
    let along = (all(half, 1.0) / chord.squared().max(1e-24) - half * half).max(0.0).sqrt();
    let tangent = P { x: chord.x * along + chord.y * half, y: chord.y * along - chord.x * half };
    let (left, right) = (from.x.min(to.x), from.x.max(to.x));
    // See `Segment::arc_x_at`.
    let row_x = (from.x - offset(half, tangent.x, tangent.y, -from.y + 1.0)).max(left).min(right);
    let column_y = from.y - offset(-half, tangent.y, tangent.x, -from.x + 1.0) * all(half, 1.0).copysign(chord.x);
    let (crosses_row, crosses_column) = (to.y.simd_gt(1.0), right.simd_gt(1.0));
    let row = P { x: crosses_row.select(row_x, to.x), y: to.y.min(1.0) };
    let column = P {
        x: crosses_column.select(all(half, 1.0), to.x),
        y: crosses_column.select(column_y.max(from.y).min(to.y), to.y),
    };
    let (to_row, to_column, whole) =
        (integral(from, row, curvature), integral(from, column, curvature), integral(from, to, curvature));
    // In each row, the part before the column's border and the part after it.
    let top_before = column.y.simd_lt(row.y).select(to_column, to_row);
    let bottom_before = to_column - top_before;
    let (top_after, bottom_after) = (to_row - top_before, whole - to_row - bottom_before);
    let starts_right = crosses_column & chord.x.simd_lt(0.0);
    [
        starts_right.select(top_after, top_before),
        starts_right.select(top_before, top_after),
        starts_right.select(bottom_after, bottom_before),
        starts_right.select(bottom_before, bottom_after),
    ]
}

/// How far back across an arc has gone when it has gone `distance` ahead. The tangent is given across and ahead.
#[inline(always)]
fn offset<S: Simd>(half_curvature: F<S>, across: F<S>, ahead: F<S>, distance: F<S>) -> F<S> {
    let constant = (half_curvature * distance - across) * distance;
    let slope = (ahead * ahead - half_curvature * constant * 4.0).max(0.0).sqrt();
    constant * 2.0 / (ahead.abs() + slope + 1e-20)
}

/// Of (1 - x) dy along an arc. See `Segment::bulge`.
#[inline(always)]
fn integral<S: Simd>(from: P<S>, to: P<S>, curvature: F<S>) -> F<S> {
    let chord = P { x: to.x - from.x, y: to.y - from.y };
    let squared = chord.squared();
    let z = (curvature * curvature * squared * 0.25).min(1.0);
    let series = z.mul_add(0.249_951_6, 0.003_719_6).mul_add(z, 0.181_741_4).mul_add(z, 0.298_581_86).mul_add(z, 1.0);
    chord.y * ((from.x + to.x) * -0.5 + 1.0) - curvature * squared * squared.sqrt() * series * (1.0 / 12.0)
}
