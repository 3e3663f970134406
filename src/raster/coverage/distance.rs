//! Signed distances, and the coverages that come from them. `shaders/distance.wgsl` has the same formulas.

use fearless_simd::prelude::*;

use crate::raster::lanes::{Coverage, F, P, TINY, all, bits, each, settled, unit};
use crate::records::{Antialias, BoxRecord, Disc, FAR, Source};

const DISTANCE_STEPS: f32 = 65536.0;

/// A signed distance, and the sum of the sizes of its two derivatives.
#[derive(Clone, Copy)]
pub struct Sample<S: Simd> {
    pub distance: F<S>,
    pub width: F<S>,
}

impl<S: Simd> Sample<S> {
    #[inline(always)]
    pub fn inside(simd: S) -> Self {
        Self { distance: F::splat(simd, -FAR), width: F::splat(simd, 1.0) }
    }

    #[inline(always)]
    pub fn new(distance: F<S>, gradient: P<S>) -> Self {
        let width = (gradient.x.abs() + gradient.y.abs()) / gradient.squared().sqrt().max(TINY);
        Self { distance, width: width.max(1.0) }
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self { distance: -self.distance, ..self }
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        let first = self.distance.simd_le(other.distance);
        Self { distance: first.select(self.distance, other.distance), width: first.select(self.width, other.width) }
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
        self.negated().least(other.negated()).negated()
    }

    #[inline(always)]
    pub fn combine(self, other: Self, operation: Source) -> Self {
        match operation {
            Source::Union => self.least(other),
            Source::Intersect => self.most(other),
            Source::Subtract => self.most(other.negated()),
            _ => self.least(other).most(self.most(other).negated()),
        }
    }

    #[inline(always)]
    pub fn coverage(self, antialias: Antialias) -> F<S> {
        // Rounding noise goes, so that an edge on a pixel's boundary gives exactly 0 and 1.
        let distance = (self.distance * DISTANCE_STEPS).round_ties_even() * (1.0 / DISTANCE_STEPS);
        match antialias {
            Antialias::Smoothstep => {
                let t = settled(-distance / self.width + 0.5);
                t * t * (t * -2.0 + 3.0)
            }
            Antialias::Off => self.distance.simd_lt(0.0).select(all(self.width, 1.0), all(self.width, 0.0)),
            _ => unit(-distance + 0.5),
        }
    }
}

#[inline(always)]
pub fn disc<S: Simd>(disc: &Disc, at: P<S>, antialias: Antialias) -> Sample<S> {
    if antialias != Antialias::Off {
        return Sample::new(at.squared().sqrt() - disc.radius, at);
    }
    // A centre on the left half of the circle, or on its top, is inside.
    let leads = at.x.simd_lt(0.0) | (at.x.simd_eq(0.0) & at.y.simd_lt(0.0));
    let limit = disc.radius * disc.radius;
    let inside = at.squared().simd_lt(limit) | (at.squared().simd_eq(limit) & leads);
    Sample { distance: inside.select(all(at.x, -1.0), all(at.x, 1.0)), width: all(at.x, 1.0) }
}

/// How far a point, in the box's frame, lies beyond the centres of its corners.
#[inline(always)]
fn beyond_core<S: Simd>(shape: &BoxRecord, local: P<S>) -> P<S> {
    local.abs() - [shape.half[0] - shape.radius, shape.half[1] - shape.radius]
}

#[inline(always)]
fn box_distance<S: Simd>(shape: &BoxRecord, local: P<S>) -> F<S> {
    let beyond = beyond_core(shape, local);
    beyond.positive().squared().sqrt() + beyond.x.max(beyond.y).min(0.0) - shape.radius
}

#[inline(always)]
pub fn rounded_box<S: Simd>(shape: &BoxRecord, at: P<S>) -> Sample<S> {
    let local = at.mapped(shape.step_x, shape.step_y);
    let beyond = beyond_core(shape, local);
    let (outside, sideways) = (beyond.x.max(beyond.y).simd_gt(0.0), beyond.x.simd_gt(beyond.y));
    let (zero, one) = (all(at.x, 0.0), all(at.x, 1.0));
    let normal = P {
        x: outside.select(beyond.x.max(0.0), sideways.select(one, zero)).copysign(local.x),
        y: outside.select(beyond.y.max(0.0), sideways.select(zero, one)).copysign(local.y),
    };
    let gradient = normal.mapped([shape.step_x[0], shape.step_y[0]], [shape.step_x[1], shape.step_y[1]]);
    Sample::new(box_distance(shape, local), gradient)
}

/// Beyond this many standard deviations a soft edge has ended.
pub const SOFT_REACH: f32 = 4.5;

/// The coefficients of Abramowitz and Stegun's formula 7.1.28 for erf, which is within 3e-7.
const ERF: [f32; 6] = [4.30638e-5, 2.765_672e-4, 1.520_143e-4, 9.270_527e-3, 4.228_201e-2, 7.052_308e-2];

/// The normal distribution function.
#[inline(always)]
pub fn normal_cdf<S: Simd>(x: F<S>) -> F<S> {
    let size = x.abs().min(SOFT_REACH) * std::f32::consts::FRAC_1_SQRT_2;
    let mut power = all(x, 0.0);
    for coefficient in ERF {
        power = (power + coefficient) * size;
    }
    power += 1.0;
    for _ in 0..4 {
        power *= power;
    }
    let tail = x.abs().simd_lt(SOFT_REACH).select(all(x, 0.5) / power, all(x, 0.0));
    x.simd_lt(0.0).select(tail, -tail + 1.0)
}

/// Each sample stands for a small square, whose own spread widens the edge a little.
#[inline(always)]
pub fn soft_box<S: Simd>(simd: S, shape: &BoxRecord, origin: [i32; 2], wanted: u16, coverage: &mut Coverage<S>) {
    let (corner, BoxRecord { step_x, step_y, samples, .. }) = (shape.centre.to(origin), *shape);
    let diagonal2 = step_x[0] * step_x[0] + step_x[1] * step_x[1] + step_y[0] * step_y[0] + step_y[1] * step_y[1];
    let pitch = 1.0 / samples as f32;
    let sharpness = -1.0 / (1.0 + diagonal2 * pitch * pitch / 24.0).sqrt();
    let blocks = box_distance(shape, (P::block_centres(simd) + corner).mapped(step_x, step_y));
    let reach = SOFT_REACH + 2.0 * diagonal2.sqrt();
    coverage.full = wanted & bits(blocks.simd_le(-reach));
    coverage.cut = wanted & bits(blocks.abs().simd_lt(reach));
    for block in each(coverage.cut) {
        let mut sum = all(blocks, 0.0);
        for sample in 0..samples * samples {
            let within = [((sample % samples) as f32 + 0.5) * pitch, ((sample / samples) as f32 + 0.5) * pitch];
            let local = (P::corners(simd, block) + corner + within).mapped(step_x, step_y);
            sum += normal_cdf(box_distance(shape, local) * sharpness);
        }
        coverage.blocks[block] = settled(sum * (pitch * pitch));
    }
}
