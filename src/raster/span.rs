//! Where horizontal lines enter and leave a region. `shaders/span.wgsl` has the same formulas.

use fearless_simd::prelude::*;

use super::area::across;
use super::lanes::{F, P, all};
use crate::raster::records::{BoxRecord, Disc, FAR};

/// The x at which each line enters a convex region and at which it leaves. They are equal if it misses.
pub type Span<S> = (F<S>, F<S>);

/// `start` is from the centre, and the span is from `start`.
#[inline(always)]
pub fn disc<S: Simd>(disc: &Disc, start: P<S>) -> Span<S> {
    let half = across(start.y.abs(), disc.radius);
    (-start.x - half, -start.x + half)
}

#[inline(always)]
pub fn rounded_box<S: Simd>(shape: &BoxRecord, start: P<S>) -> Span<S> {
    let (local, step) = (start.mapped(shape.step_x, shape.step_y), shape.step_x);
    let (mut enter, mut leave) = (all(local.x, -FAR), all(local.x, FAR));
    for (axis, at) in [local.x, local.y].into_iter().enumerate() {
        let per_step = 1.0 / step[axis].abs().max(1e-12).copysign(step[axis]);
        let (a, b) = ((-at - shape.half[axis]) * per_step, (-at + shape.half[axis]) * per_step);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    if shape.radius > 0.0 {
        let missed = leave.simd_le(enter);
        let (first, last) = (round_off(shape, local, enter, -1.0), round_off(shape, local, leave, 1.0));
        (enter, leave) = (first, missed.select(first, last));
    }
    (enter, leave.max(enter))
}

/// Moves an end of a span that lies in a corner of the bounds onto the arc. A line that misses that
/// arc misses the box, and then its ends pass each other.
#[inline(always)]
fn round_off<S: Simd>(shape: &BoxRecord, local: P<S>, end: F<S>, side: f32) -> F<S> {
    let (step, core) = (shape.step_x, [shape.half[0] - shape.radius, shape.half[1] - shape.radius]);
    let at = P { x: local.x + end * step[0], y: local.y + end * step[1] };
    let in_corner = at.x.abs().simd_ge(core[0]) & at.y.abs().simd_ge(core[1]);
    let from = P { x: local.x - all(end, core[0]).copysign(at.x), y: local.y - all(end, core[1]).copysign(at.y) };
    let per_length = 1.0 / (step[0] * step[0] + step[1] * step[1]).sqrt();
    let aside = ((from.x * step[1] - from.y * step[0]) * per_length).abs();
    let crossing =
        ((from.x * step[0] + from.y * step[1]) * -per_length + across(aside, shape.radius) * side) * per_length;
    in_corner.select(aside.simd_lt(shape.radius).select(crossing, all(end, -side * FAR)), end)
}
