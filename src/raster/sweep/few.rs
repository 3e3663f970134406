//! Sweeps sixteen pixels at once, if each has only a few edges. Most do. Each lane goes down its own slabs.

use fearless_simd::prelude::*;

use super::arcs::{Arcs, PixelEdge, crossings, integral};
use crate::raster::lanes::{F, I, Lanes, P, all, unit};
use crate::records::WHOLE_PIXEL;

pub const FEW_EDGES: usize = 6;
/// A strip's state has so many bits for each leaf. They hold 8 more than its winding number gains from the corner.
pub const LEAF_BITS: u32 = 4;
pub const AT_CORNER: i32 = 0x8888_8888_u32 as i32;

/// What is averaged: `N` numbers for each state.
pub trait Filling<S: Simd, const N: usize> {
    /// Learns that an edge adds `step` to the state, and so many times that to its mean.
    #[inline(always)]
    fn count_edge(&mut self, _step: I<S>, _share: F<S>) {}

    fn value(&self, state: I<S>) -> [F<S>; N];
}

#[derive(Default)]
pub struct FewEdges {
    /// Each pixel's first edge, its second and so on, field by field. A missing one has no height and no step.
    edges: [[Lanes; 6]; FEW_EDGES],
    most: usize,
    pub count: usize,
}

impl FewEdges {
    /// Adds a pixel, and returns its lane.
    #[inline(always)]
    pub fn push(&mut self, edges: &[PixelEdge]) -> usize {
        let lane = self.count % 16;
        for (fields, edge) in self.edges.iter_mut().zip(edges) {
            let PixelEdge { top: [x0, y0], bottom: [x1, y1], half_curvature, step, leaf } = *edge;
            let step = ((step / WHOLE_PIXEL) << (LEAF_BITS * leaf)) as f32;
            fields
                .iter_mut()
                .zip([x0, y0, x1, y1, half_curvature, step])
                .for_each(|(field, value)| field[lane] = value);
        }
        (self.most, self.count) = (self.most.max(edges.len()), self.count + 1);
        lane
    }

    pub fn clear(&mut self) {
        self.edges[..self.most].fill(Default::default());
        (self.count, self.most) = (0, 0);
    }

    #[inline(always)]
    pub fn means<S: Simd, const N: usize>(&self, simd: S, filling: &mut impl Filling<S, N>) -> [F<S>; N] {
        let (none, zero, count) = (F::splat(simd, 0.0), I::splat(simd, 0), self.most.min(FEW_EDGES));
        let mut arcs = [Arcs::new(P::splat(simd, [0.0; 2]), P::splat(simd, [0.0; 2]), none); FEW_EDGES];
        // For each edge: where it is in the pixel at the top of the slab, the height at which it leaves, the height
        // from which it changes the state down the left side, that change, and its step.
        let (mut ats, mut lasts, mut walls) = ([arcs[0].top; FEW_EDGES], [none; FEW_EDGES], [none; FEW_EDGES]);
        let (mut sides, mut steps) = ([zero; FEW_EDGES], [zero; FEW_EDGES]);
        let (mut heights, mut found) = ([none; FEW_EDGES * (FEW_EDGES + 1)], 0);
        for (number, [x0, y0, x1, y1, half, step]) in self.edges[..count].iter().enumerate() {
            let own = Arcs::new(P::load(simd, x0, y0), P::load(simd, x1, y1), F::load_array_ref(simd, half));
            let (Arcs { top, bottom, .. }, step) = (own, F::load_array_ref(simd, step));
            let (left, right) = (own.y_at(0.0).max(top.y).min(bottom.y), own.y_at(1.0).max(top.y).min(bottom.y));
            let (starts_left, ends_left) = (top.x.simd_lt(0.0), bottom.x.simd_lt(0.0));
            let first = unit(starts_left.select(left, top.x.simd_gt(1.0).select(right, top.y)));
            let last = unit(ends_left.select(left, bottom.x.simd_gt(1.0).select(right, bottom.y))).max(first);
            let at = P { x: unit(own.x_at(first)), y: first };
            let side = starts_left.select(all(none, -1.0), ends_left.select(all(none, 1.0), none));
            (arcs[number], ats[number], lasts[number], walls[number]) =
                (own, at, last, starts_left.select(first, last));
            (sides[number], steps[number]) = ((side * step).to_int(), step.to_int());
            let within = integral(at, P { x: unit(own.x_at(last)), y: last }, Some(own.half_curvature * 2.0));
            filling.count_edge(steps[number], side.mul_add(-walls[number] + 1.0, within));
            (heights[found], heights[found + 1], found) = (first, last, found + 2);
            for other in 0..number {
                let (low, high) = (first.max(ats[other].y), last.min(lasts[other]));
                if (low.simd_lt(high) & own.overlaps_in_x(&arcs[other])).any_true() {
                    for height in crossings(&own, &arcs[other]) {
                        let is_on_both = height.simd_gt(low) & height.simd_lt(high) & own.overlaps_in_x(&arcs[other]);
                        heights[found] = is_on_both.select(height, none);
                        found += usize::from(is_on_both.any_true());
                    }
                }
            }
        }
        let (mut top, mut sums) = (none, [none; N]);
        while top.simd_lt(1.0).any_true() {
            let (mut bottom, mut at_side) = (all(none, 1.0), I::splat(simd, AT_CORNER));
            for &height in &heights[..found] {
                bottom = height.simd_gt(top).select(height.min(bottom), bottom);
            }
            // The bits of an area on the right, or less for an edge that is not in the slab.
            let (mut rights, mut keys, mut widest) = ([none; FEW_EDGES], [zero; FEW_EDGES], none);
            for number in 0..count {
                let (from, y) = (ats[number], bottom.min(lasts[number]).max(ats[number].y));
                ats[number] = P { x: unit(arcs[number].x_at(y)), y };
                rights[number] =
                    integral(from, ats[number], Some(arcs[number].half_curvature * 2.0)).min(y - from.y).max(0.0).abs();
                keys[number] = y.simd_gt(from.y).select(rights[number].bitcast(), zero - 2);
                at_side += top.simd_ge(walls[number]).select(sides[number], zero);
                widest = widest.max(rights[number]);
            }
            add(&mut sums, filling, at_side, bottom - top - widest);
            for number in 0..count {
                // Of two that are equal, the first is on the left.
                let (mut state, mut next) = (at_side, none);
                for other in 0..count {
                    let is_passed = (keys[other] + i32::from(other <= number)).simd_gt(keys[number]);
                    state += is_passed.select(steps[other], zero);
                    next = is_passed.select(next, next.max(rights[other]));
                }
                add(&mut sums, filling, state, rights[number] - next);
            }
            top = bottom;
        }
        sums
    }
}

#[inline(always)]
fn add<S: Simd, const N: usize>(sums: &mut [F<S>; N], filling: &impl Filling<S, N>, state: I<S>, area: F<S>) {
    let values = filling.value(state);
    for channel in 0..N {
        sums[channel] = values[channel].mul_add(area, sums[channel]);
    }
}
