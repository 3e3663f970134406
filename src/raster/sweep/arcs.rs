//! Lines and arcs of about a pixel, sixteen to a vector. `src/geometry/curve/segment.rs` has the formulas.

use fearless_simd::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::raster::lanes::{F, Mask, P, all, bulge};
use crate::records::WHOLE_PIXEL;

/// An edge that goes down, seen from a pixel's corner.
///
/// Its chain goes on from an end that is left of the pixel, so the edges that lie wholly there need not be known. The
/// winding number at the corner counts them, and also each edge that starts left of the pixel and above it.
#[derive(Clone, Copy, Default)]
pub struct PixelEdge {
    pub top: [f32; 2],
    pub bottom: [f32; 2],
    pub half_curvature: f32,
    /// What passing it toward +x adds to the winding number, in the sums' units.
    pub step: i32,
    pub leaf: u32,
}

/// Adds upright edges that stand for all of one leaf that is left of its `edges`.
pub fn add_wall(edges: &mut Vec<PixelEdge>, corner: i32) {
    let mut changes: SmallVec<[(f32, i32); 8]> = smallvec![(0.0, corner), (1.0, 0)];
    for &PixelEdge { top, bottom, step, .. } in &*edges {
        for ([_, y], step) in [(top, -step), (bottom, step)].into_iter().filter(|([x, _], _)| *x < 0.0) {
            changes.push((y.clamp(0.0, 1.0), step));
        }
    }
    changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut winding = 0;
    for pair in changes.windows(2) {
        winding += pair[0].1;
        let (top, bottom, step) = ([-1.0, pair[0].0], [-1.0, pair[1].0], winding.signum() * WHOLE_PIXEL);
        let count = if top == bottom { 0 } else { winding.abs() / WHOLE_PIXEL };
        edges.extend((0..count).map(|_| PixelEdge { top, bottom, step, ..Default::default() }));
    }
}

/// They go down.
#[derive(Clone, Copy)]
pub struct Arcs<S: Simd> {
    pub top: P<S>,
    pub bottom: P<S>,
    pub half_curvature: F<S>,
    /// At the top.
    pub tangent: P<S>,
}

impl<S: Simd> Arcs<S> {
    #[inline(always)]
    pub fn new(top: P<S>, bottom: P<S>, half_curvature: F<S>) -> Self {
        let (chord, half) = (top.to(bottom), half_curvature);
        let along = (chord.squared().max(1e-24).recip() - half * half).max(0.0).sqrt();
        let tangent = P { x: chord.x * along + chord.y * half, y: chord.y * along - chord.x * half };
        Self { top, bottom, half_curvature, tangent }
    }

    #[inline(always)]
    pub fn x_at(&self, y: F<S>) -> F<S> {
        let Self { top, bottom, half_curvature, tangent } = *self;
        let x = top.x - offset(half_curvature, tangent.x, tangent.y, y - top.y);
        x.max(top.x.min(bottom.x)).min(top.x.max(bottom.x))
    }

    /// Of those that have this x.
    #[inline(always)]
    pub fn y_at(&self, x: f32) -> F<S> {
        let way = all(self.top.x, 1.0).copysign(self.bottom.x - self.top.x);
        self.top.y - offset(-self.half_curvature, self.tangent.y, self.tangent.x * way, -self.top.x + x) * way
    }

    #[inline(always)]
    pub fn overlaps_in_x(&self, other: &Self) -> Mask<S> {
        let ([a, b], [c, d]) = ([self.top.x, self.bottom.x], [other.top.x, other.bottom.x]);
        a.min(b).simd_lt(c.max(d)) & a.max(b).simd_gt(c.min(d))
    }

    /// The whole curve is where `f[0] |p|² + f[1] x + f[2] y + f[3]` is 0.
    #[inline(always)]
    fn implicit(&self) -> [F<S>; 4] {
        let (normal, half, top) = (P { x: self.tangent.y, y: -self.tangent.x }, self.half_curvature, self.top);
        [half, normal.x - half * top.x * 2.0, normal.y - half * top.y * 2.0, half * top.squared() - normal.dot(top)]
    }
}

/// How far back across an arc has gone when it has gone `distance` ahead. The tangent is given across and ahead.
#[inline(always)]
fn offset<S: Simd>(half_curvature: F<S>, across: F<S>, ahead: F<S>, distance: F<S>) -> F<S> {
    let constant = (half_curvature * distance - across) * distance;
    let slope = (ahead * ahead - half_curvature * constant * 4.0).max(0.0).sqrt();
    constant * 2.0 / (ahead + slope + 1e-20)
}

/// Of (1 - x) dy along a line or an arc.
#[inline(always)]
pub fn integral<S: Simd>(from: P<S>, to: P<S>, curvature: Option<F<S>>) -> F<S> {
    let chord = from.to(to);
    let straight = chord.y * (from.x + to.x).mul_add(-0.5, 1.0);
    match curvature {
        Some(curvature) => straight - bulge(chord.squared(), curvature),
        None => straight,
    }
}

/// The heights at which the whole curves cross, or NaN.
#[inline(always)]
pub fn crossings<S: Simd>(first: &Arcs<S>, second: &Arcs<S>) -> [F<S>; 2] {
    let (f, g) = (first.implicit(), second.implicit());
    let (is_swapped, mut curve, mut line) = (g[0].abs().simd_gt(f[0].abs()), f, g);
    for term in 0..4 {
        (curve[term], line[term]) = (is_swapped.select(g[term], f[term]), is_swapped.select(f[term], g[term]));
    }
    let share = curve[0].simd_eq(0.0).select(curve[0], line[0] / curve[0]);
    let across = P { x: line[1] - curve[1] * share, y: line[2] - curve[2] * share };
    let (gradient, scale) = (P { x: curve[1], y: curve[2] }, across.squared().recip());
    let back = (curve[3] * share - line[3]) * scale;
    let (foot, along) = (P { x: across.x * back, y: across.y * back }, P { x: -across.y, y: across.x });
    let (a, b) = (curve[0] * across.squared(), gradient.dot(along));
    let c = curve[0] * foot.squared() + gradient.dot(foot) + curve[3];
    let q = (b + (b * b - a * c * 4.0).sqrt().copysign(b)) * -0.5;
    [foot.y + along.y * q / a, foot.y + along.y * c / q]
}
