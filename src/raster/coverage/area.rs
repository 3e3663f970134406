//! The exact area of a pixel that a region covers. `shaders/area.wgsl` has the same formulas.

use fearless_simd::prelude::*;

use crate::base::record::{Record, Word, read};
use crate::base::tolerance::NEARLY_EMPTY;
use crate::raster::lanes::{Coverage, F, Mask, P, TINY, all, bits, bulge, each, settled, unit};
use crate::records::{BoxRecord, Disc, MaskRecord};

#[inline(always)]
pub fn disc<S: Simd>(simd: S, disc: &Disc, origin: [i32; 2], wanted: u16, coverage: &mut Coverage<S>) {
    let (corner, radius) = (disc.centre.to(origin), disc.radius);
    let blocks = (P::block_centres(simd) + corner).abs();
    coverage.full = wanted & bits((blocks + [2.0; 2]).squared().simd_le(radius * radius));
    coverage.cut = wanted & !coverage.full & bits((blocks - [2.0; 2]).positive().squared().simd_lt(radius * radius));
    for block in each(coverage.cut) {
        let corners = P::corners(simd, block);
        let (low, high) = (corners + corner, corners + [1.0; 2] + corner);
        // Roots take most of the time, and those for the block's five lines along each axis fit in one vector.
        let firsts = [block % 4 * 4, block / 4 * 4].map(|first| first as f32);
        let lines = F::from_fn(simd, |lane| firsts[lane / 8] + (lane % 8) as f32 + corner[lane / 8]);
        let halves = across(lines, radius).to_array();
        let x = [
            GridLine { at: low.x, half_chord: F::from_fn(simd, |lane| halves[lane % 4]) },
            GridLine { at: high.x, half_chord: F::from_fn(simd, |lane| halves[1 + lane % 4]) },
        ];
        let y = [
            GridLine { at: low.y, half_chord: F::from_fn(simd, |lane| halves[8 + lane / 4]) },
            GridLine { at: high.y, half_chord: F::from_fn(simd, |lane| halves[9 + lane / 4]) },
        ];
        let mut area = all(low.x, 0.0);
        // Each quadrant that the block reaches, mirrored into the first.
        for (x, wide) in [(x, high.x[3] > 0.0), ([x[1].mirrored(), x[0].mirrored()], low.x[0] < 0.0)] {
            for (y, tall) in [(y, high.y[15] > 0.0), ([y[1].mirrored(), y[0].mirrored()], low.y[0] < 0.0)] {
                if wide && tall {
                    area += quadrant_area(x, y, radius);
                }
            }
        }
        let inside = ((low + [0.5; 2]).abs() + [0.5; 2]).squared().simd_le(radius * radius);
        coverage.blocks[block] = inside.select(all(area, 1.0), settled(area));
    }
}

/// One side of each pixel, seen from a disc's centre, and half of the disc's chord along it.
#[derive(Clone, Copy)]
struct GridLine<S: Simd> {
    at: F<S>,
    half_chord: F<S>,
}

impl<S: Simd> GridLine<S> {
    #[inline(always)]
    fn mirrored(self) -> Self {
        Self { at: -self.at, ..self }
    }

    /// Moved onto the axis, if it lies before that.
    #[inline(always)]
    fn positive(self, radius: f32) -> Self {
        Self { at: self.at.max(0.0), half_chord: self.at.simd_gt(0.0).select(self.half_chord, all(self.at, radius)) }
    }
}

/// The area that a disc's first quadrant shares with a rectangle: a polygon up to the chord and the segment beyond it,
/// neither of which cancels in f32.
#[inline(always)]
fn quadrant_area<S: Simd>(x: [GridLine<S>; 2], y: [GridLine<S>; 2], radius: f32) -> F<S> {
    let (x, y) = ([x[0].positive(radius), x[1].positive(radius)], [y[0].positive(radius), y[1].positive(radius)]);
    let (low, high) = (P { x: x[0].at, y: y[0].at }, P { x: x[1].at, y: y[1].at });
    let left = y[1].half_chord.max(low.x).min(high.x);
    let right = y[0].half_chord.max(low.x).min(high.x);
    let top = x[0].half_chord.max(low.y).min(high.y);
    let bottom = x[1].half_chord.max(low.y).min(high.y);
    let polygon = (left - low.x) * (high.y - low.y) + (right - left) * ((top - low.y) + (bottom - low.y)) * 0.5;
    polygon + bulge(P { x: right - left, y: top - bottom }.squared(), all(left, radius.recip()))
}

#[inline(always)]
pub fn across<S: Simd>(at: F<S>, radius: f32) -> F<S> {
    ((-at + radius) * (at + radius)).max(0.0).sqrt()
}

#[inline(always)]
pub fn rounded_box<S: Simd>(simd: S, shape: &BoxRecord, origin: [i32; 2], wanted: u16, coverage: &mut Coverage<S>) {
    let (corner, frame) = (shape.centre.to(origin), PixelFrame::new(shape));
    let BoxRecord { half, radius, .. } = *shape;
    let blocks = (P::block_centres(simd) + corner).mapped(shape.step_x, shape.step_y).abs();
    let reach = [4.0 * frame.reach[0], 4.0 * frame.reach[1]];
    let core = [half[0] - radius, half[1] - radius];
    let (near, far) = (blocks - reach, blocks + reach);
    let touched =
        near.x.simd_lt(half[0]) & near.y.simd_lt(half[1]) & (near - core).positive().squared().simd_le(radius * radius);
    coverage.full = wanted & bits((far - core).positive().squared().simd_le(radius * radius));
    coverage.cut = wanted & !coverage.full & bits(touched);
    for block in each(coverage.cut) {
        let centre = (P::centres(simd, block) + corner).mapped(shape.step_x, shape.step_y);
        let mut area = frame.in_rectangle(centre, half);
        if radius > 0.0 {
            for mirror in [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]] {
                area -= frame.mirrored(mirror).in_notch(centre * mirror - core, radius);
            }
        }
        coverage.blocks[block] = settled(area);
    }
}

/// A pixel as the parallelogram that it is in a box's frame.
#[derive(Clone, Copy)]
struct PixelFrame {
    step_x: [f32; 2],
    step_y: [f32; 2],
    /// Half the size of its bounds.
    reach: [f32; 2],
}

impl PixelFrame {
    #[inline(always)]
    fn new(&BoxRecord { step_x, step_y, .. }: &BoxRecord) -> Self {
        Self { step_x, step_y, reach: [0, 1].map(|axis| 0.5 * (step_x[axis].abs() + step_y[axis].abs())) }
    }

    #[inline(always)]
    fn mirrored(self, [x, y]: [f32; 2]) -> Self {
        Self {
            step_x: [self.step_x[0] * x, self.step_x[1] * y],
            step_y: [self.step_y[0] * x, self.step_y[1] * y],
            ..self
        }
    }

    /// Each corner, from the centre, with the side that leaves it.
    #[inline(always)]
    fn sides(self) -> [([f32; 2], [f32; 2]); 4] {
        let at = |x: f32, y: f32| [0, 1].map(|axis| x * self.step_x[axis] + y * self.step_y[axis]);
        [
            (at(-0.5, -0.5), at(1., 0.)),
            (at(0.5, -0.5), at(0., 1.)),
            (at(0.5, 0.5), at(-1., 0.)),
            (at(-0.5, 0.5), at(0., -1.)),
        ]
    }

    #[inline(always)]
    fn signed_area(self) -> f32 {
        self.step_x[0] * self.step_y[1] - self.step_x[1] * self.step_y[0]
    }

    /// The share of the pixel that lies below `at` along one axis, measured from its centre.
    #[inline(always)]
    fn share_below<S: Simd>(self, axis: usize, at: F<S>) -> F<S> {
        let (a, b) = (self.step_x[axis].abs(), self.step_y[axis].abs());
        let (long, short) = (a.max(b), a.min(b));
        let depth = (-at.abs() + self.reach[axis]).max(0.0);
        let slanted = depth.min(short);
        let tail = (slanted * slanted * (0.5 / short.max(TINY)) + (depth - slanted)) * (1.0 / long);
        at.simd_lt(0.0).select(tail, -tail + 1.0)
    }

    #[inline(always)]
    fn in_rectangle<S: Simd>(self, centre: P<S>, half: [f32; 2]) -> F<S> {
        let (low, high) = (centre * [-1.0; 2] - half, centre * [-1.0; 2] + half);
        let wide = self.share_below(0, high.x) - self.share_below(0, low.x);
        let tall = self.share_below(1, high.y) - self.share_below(1, low.y);
        let at_corner = (wide * (-wide + 1.0)).simd_gt(0.0) & (tall * (-tall + 1.0)).simd_gt(0.0);
        let upright = self.step_x[1] == 0.0 && self.step_y[0] == 0.0;
        if upright || !at_corner.any_true() {
            wide * tall
        } else {
            at_corner.select(self.between(low, high), wide * tall)
        }
    }

    /// The share of the pixel within a rectangle given from its centre, by Green's theorem.
    #[inline(always)]
    fn between<S: Simd>(self, low: P<S>, high: P<S>) -> F<S> {
        let [x, y] = self.reach;
        let low = P { x: low.x.max(-x), y: low.y.max(-y) };
        let size = P { x: high.x.min(x) - low.x, y: high.y.min(y) - low.y }.positive();
        let scale = P { x: size.x.max(NEARLY_EMPTY * x).recip(), y: size.y.max(NEARLY_EMPTY * y).recip() };
        let mut sum = all(low.x, 0.0);
        for (corner, side) in self.sides() {
            let from = P { x: (-low.x + corner[0]) * scale.x, y: (-low.y + corner[1]) * scale.y };
            let end = [corner[0] + side[0], corner[1] + side[1]];
            sum += right_of_edge(from, P { x: (-low.x + end[0]) * scale.x, y: (-low.y + end[1]) * scale.y });
        }
        sum * size.x * size.y * (1.0 / self.signed_area())
    }

    /// The share of the pixel that rounding takes from a corner. `centre` is from the arc's centre.
    #[inline(always)]
    fn in_notch<S: Simd>(self, centre: P<S>, radius: f32) -> F<S> {
        let far = centre + self.reach;
        let reaches = far.x.simd_gt(0.0) & far.y.simd_gt(0.0) & far.squared().simd_gt(radius * radius);
        if !reaches.any_true() {
            return all(centre.x, 0.0);
        }
        let square = self.between(centre * [-1.0; 2], centre * [-1.0; 2] + [radius; 2]);
        let (mut quarter, mut farthest) = (all(square, 0.0), all(square, 0.0));
        for (corner, side) in self.sides() {
            quarter += fan(centre + corner, side, radius);
            farthest = farthest.max((centre + corner).positive().squared());
        }
        let notch = square - quarter * (1.0 / self.signed_area());
        // Wholly outside, all of the pixel goes, whatever rounding has left of it.
        let out = centre.positive();
        let length = out.squared().sqrt();
        let support = ((out.x * self.step_x[0] + out.y * self.step_x[1]).abs()
            + (out.x * self.step_y[0] + out.y * self.step_y[1]).abs())
            * 0.5;
        let notch = (length * (length - radius)).simd_gt(support).select(all(notch, 1.0), notch);
        (reaches & farthest.simd_gt(radius * radius)).select(notch, all(notch, 0.0))
    }
}

/// The signed area that a quarter disc shares with the triangle from its centre to an edge.
#[inline(always)]
fn fan<S: Simd>(start: P<S>, side: [f32; 2], radius: f32) -> F<S> {
    let (mut first, mut last) = (all(start.x, 0.0), all(start.x, 1.0));
    for (at, step) in [(start.x, side[0]), (start.y, side[1])] {
        let crossing = unit(at * (-1.0 / step.abs().max(1e-20).copysign(step)));
        if step.is_sign_positive() { first = first.max(crossing) } else { last = last.min(crossing) }
    }
    last = last.max(first);
    let length2 = side[0] * side[0] + side[1] * side[1];
    let cross = start.x * side[1] - start.y * side[0];
    let nearest = (start.x * side[0] + start.y * side[1]) * (-1.0 / length2);
    let spread = across(cross.abs() * (1.0 / length2.sqrt()), radius) * (1.0 / length2.sqrt());
    let (enter, leave) = ((nearest - spread).max(first).min(last), (nearest + spread).max(first).min(last));
    // The two sectors' angles add by multiplying them as complex numbers.
    let one = P { x: along(start, side, first).dot(along(start, side, enter)), y: cross * (enter - first) };
    let two = P { x: along(start, side, leave).dot(along(start, side, last)), y: cross * (last - leave) };
    let angle = small_angle(P { x: one.x * two.x - one.y * two.y, y: one.x * two.y + one.y * two.x });
    (cross * (leave - enter) + angle * (radius * radius)) * 0.5
}

#[inline(always)]
fn along<S: Simd>(start: P<S>, side: [f32; 2], share: F<S>) -> P<S> {
    P { x: start.x + share * side[0], y: start.y + share * side[1] }
}

/// An angle of at most a right angle, to f32's relative precision.
#[inline(always)]
fn small_angle<S: Simd>(toward: P<S>) -> F<S> {
    let half = P { x: toward.x + toward.squared().sqrt(), y: toward.y };
    let quarter = half.y / (half.x + half.squared().sqrt()).max(TINY);
    let z = quarter * quarter;
    quarter * ((((z * 0.081_751_99 - 0.139_134_8) * z + 0.199_808_24) * z - 0.333_330_23) * z + 1.0) * 4.0
}

/// The part of the unit square that lies to the right of an edge: positive if the edge runs up.
#[inline(always)]
fn right_of_edge<S: Simd>(from: P<S>, to: P<S>) -> F<S> {
    let (enter, leave) = (unit(from.y), unit(to.y));
    let rise = to.y - from.y;
    let per_rise = rise.abs().max(TINY).copysign(rise).recip();
    let a = from.x + unit((enter - from.y) * per_rise) * (to.x - from.x);
    let b = from.x + unit((leave - from.y) * per_rise) * (to.x - from.x);
    (enter - leave) * mean_right(a.min(b), a.max(b))
}

/// The mean of `clamp(1 - x, 0, 1)` for x from `low` to `high`.
#[inline(always)]
fn mean_right<S: Simd>(low: F<S>, high: F<S>) -> F<S> {
    let (left, right) = (high.min(0.0) - low.min(0.0), high.max(1.0) - low.max(1.0));
    let within = unit(high) - unit(low) + 1e-20;
    (left + within * ((unit(low) + unit(high)) * -0.5 + 1.0)) / (left + within + right)
}

/// Takes a bit for each pixel: see [`Source::Centres`](crate::records::Source::Centres).
#[inline(always)]
pub fn from_bits<S: Simd>(simd: S, rows: &[Word], wanted: u16, coverage: &mut Coverage<S>) {
    (coverage.full, coverage.cut) = (0, 0);
    for block in each(wanted) {
        let [a, b, c, d] = rows[block / 4].map(|row| row.to_bits() >> (block % 4 * 4) & 15);
        match a | b << 4 | c << 8 | d << 12 {
            0 => {}
            0xffff => coverage.full |= 1 << block,
            inside => {
                coverage.blocks[block] =
                    Mask::from_bitmask(simd, inside.into()).select(F::splat(simd, 1.0), F::splat(simd, 0.0));
                coverage.cut |= 1 << block;
            }
        }
    }
}

/// Takes a [`MaskRecord`] and its blocks.
#[inline(always)]
pub fn from_mask<S: Simd>(simd: S, words: &[Word], wanted: u16, coverage: &mut Coverage<S>) {
    let MaskRecord { full, cut, .. } = *read(words);
    (coverage.full, coverage.cut) = (full as u16 & wanted, cut as u16 & wanted);
    for (block, values) in each(cut as u16).zip(words[MaskRecord::WORDS..].as_chunks::<4>().0) {
        coverage.blocks[block] = F::from_slice(simd, values.as_flattened());
    }
}

/// Takes a ready coverage for each pixel.
#[inline(always)]
pub fn from_values<S: Simd>(simd: S, values: &[Word], wanted: u16, coverage: &mut Coverage<S>) {
    (coverage.full, coverage.cut) = (0, 0);
    for block in each(wanted) {
        let lanes = F::from_slice(simd, values[4 * block..][..4].as_flattened());
        coverage.blocks[block] = lanes;
        if lanes.simd_eq(1.0).all_true() {
            coverage.full |= 1 << block;
        } else if lanes.simd_gt(0.0).any_true() {
            coverage.cut |= 1 << block;
        }
    }
}
