//! Sweeps sixteen pixels at once, if each has only a few edges. Most do. Each lane goes down its own slabs.

use fearless_simd::prelude::*;

use super::arcs::{Arcs, PixelEdge, crossings, integral};
use crate::raster::lanes::{F, I, Lanes, P, all, unit};
use crate::records::WHOLE_PIXEL;

pub const FEW_EDGES: usize = 12;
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
    /// Each pixel's first edge, its second and so on. A missing one has no height and no step.
    edges: [EdgeLanes; FEW_EDGES],
    /// Where slabs may end, besides the edges' first and last heights.
    crossings: Vec<Lanes>,
    most: usize,
    pub count: usize,
}

#[derive(Default)]
#[repr(align(64))]
struct EdgeLanes {
    /// The fields of a [`PixelEdge`], with its step in a state.
    given: [Lanes; 6],
    tangent: [Lanes; 2],
    /// The heights at which it comes into the pixel and leaves, and where it is at the top of the slab.
    heights: [Lanes; 2],
    at: [Lanes; 2],
    /// The height from which it changes the state down the left side, that change, and its step.
    wall: Lanes,
    side: [i32; 16],
    step: [i32; 16],
    /// Its area on the right in the slab, and the bits of that, or less if it is not in the slab.
    right: Lanes,
    key: [i32; 16],
}

impl EdgeLanes {
    #[inline(always)]
    fn arcs<S: Simd>(&self, simd: S) -> Arcs<S> {
        let ([x0, y0, x1, y1, half, _], [x, y]) = (&self.given, &self.tangent);
        let (top, bottom, tangent) = (P::load(simd, x0, y0), P::load(simd, x1, y1), P::load(simd, x, y));
        Arcs { top, bottom, half_curvature: F::load_array_ref(simd, half), tangent }
    }
}

impl FewEdges {
    /// Gives the next pixel an edge.
    #[inline(always)]
    pub fn set(&mut self, number: usize, edge: PixelEdge) {
        let PixelEdge { top: [x0, y0], bottom: [x1, y1], half_curvature, step, leaf } = edge;
        let fields = [x0, y0, x1, y1, half_curvature, ((step >> WHOLE_PIXEL.ilog2()) << (LEAF_BITS * leaf)) as f32];
        self.edges[number].given.iter_mut().zip(fields).for_each(|(field, value)| field[self.count % 16] = value);
    }

    /// Gives it all its edges, and returns how many.
    #[inline(always)]
    pub fn set_all(&mut self, edges: &[PixelEdge]) -> usize {
        // The compiler would otherwise use vector scatters, which take several times as long.
        edges.iter().enumerate().for_each(|(number, edge)| self.set(number, *std::hint::black_box(edge)));
        edges.len()
    }

    /// Adds that pixel, and returns its lane.
    #[inline(always)]
    pub fn push(&mut self, edges: usize) -> usize {
        (self.most, self.count) = (self.most.max(edges), self.count + 1);
        (self.count - 1) % 16
    }

    /// Sweeps the pixels so far, and starts afresh.
    #[inline(always)]
    pub fn means<S: Simd, const N: usize>(&mut self, simd: S, filling: &mut impl Filling<S, N>) -> [F<S>; N] {
        self.enter(simd, filling);
        let (none, zero, edges) = (F::splat(simd, 0.0), I::splat(simd, 0), &mut self.edges[..self.most]);
        let (mut top, mut sums) = (none, [none; N]);
        while top.simd_lt(1.0).any_true() {
            let (mut bottom, mut at_side, mut widest) = (all(none, 1.0), I::splat(simd, AT_CORNER), none);
            for edge in &*edges {
                bottom = bottom.min(below(top, &edge.heights[0]).min(below(top, &edge.heights[1])));
            }
            for height in &self.crossings {
                bottom = bottom.min(below(top, height));
            }
            for edge in &mut *edges {
                let (arcs, from) = (edge.arcs(simd), P::load(simd, &edge.at[0], &edge.at[1]));
                let y = bottom.min(F::load_array(simd, edge.heights[1])).max(from.y);
                let to = P { x: unit(arcs.x_at(y)), y };
                let right = integral(from, to, Some(arcs.half_curvature * 2.0)).min(y - from.y).max(0.0).abs();
                (edge.at, edge.right) = ([*to.x, *y], *right);
                edge.key = *y.simd_gt(from.y).select(right.bitcast(), zero - 2);
                at_side += top.simd_ge(F::load_array(simd, edge.wall)).select(I::load_array(simd, edge.side), zero);
                widest = widest.max(right);
            }
            add(&mut sums, filling, at_side, bottom - top - widest);
            for (number, edge) in edges.iter().enumerate() {
                // Of two that are equal, the first is on the left.
                let (mut state, mut next, key) = (at_side, none, I::load_array(simd, edge.key));
                for (place, other) in edges.iter().enumerate() {
                    let is_passed = (I::load_array(simd, other.key) + i32::from(place <= number)).simd_gt(key);
                    state = is_passed.select(state + I::load_array(simd, other.step), state);
                    next = is_passed.select(next, next.max(F::load_array(simd, other.right)));
                }
                add(&mut sums, filling, state, F::load_array(simd, edge.right) - next);
            }
            top = bottom;
        }
        for edge in edges {
            edge.given = [*none; 6];
        }
        (self.count, self.most) = (0, 0);
        sums
    }

    /// Finds where the edges come into their pixels, cross each other and leave.
    #[inline(always)]
    fn enter<S: Simd, const N: usize>(&mut self, simd: S, filling: &mut impl Filling<S, N>) {
        let none = F::splat(simd, 0.0);
        self.crossings.clear();
        for number in 0..self.most {
            let [others @ .., edge] = &mut self.edges[..=number] else { return };
            let [x0, y0, x1, y1, half, step] = &edge.given;
            let own = Arcs::new(P::load(simd, x0, y0), P::load(simd, x1, y1), F::load_array_ref(simd, half));
            let (Arcs { top, bottom, .. }, step) = (own, F::load_array_ref(simd, step));
            let (left, right) = (own.y_at(0.0).max(top.y).min(bottom.y), own.y_at(1.0).max(top.y).min(bottom.y));
            let (starts_left, ends_left) = (top.x.simd_lt(0.0), bottom.x.simd_lt(0.0));
            let first = unit(starts_left.select(left, top.x.simd_gt(1.0).select(right, top.y)));
            let last = unit(ends_left.select(left, bottom.x.simd_gt(1.0).select(right, bottom.y))).max(first);
            let (at, wall) = (P { x: unit(own.x_at(first)), y: first }, starts_left.select(first, last));
            let side = starts_left.select(all(none, -1.0), ends_left.select(all(none, 1.0), none));
            (edge.tangent, edge.heights, edge.at) =
                ([*own.tangent.x, *own.tangent.y], [*first, *last], [*at.x, *first]);
            (edge.wall, edge.side, edge.step) = (*wall, *(side * step).to_int::<I<S>>(), *step.to_int::<I<S>>());
            let within = integral(at, P { x: unit(own.x_at(last)), y: last }, Some(own.half_curvature * 2.0));
            filling.count_edge(step.to_int(), side.mul_add(-wall + 1.0, within));
            for other in others {
                let (arcs, P { x: begins, y: ends }) =
                    (other.arcs(simd), P::load(simd, &other.heights[0], &other.heights[1]));
                let (low, high) = (first.max(begins), last.min(ends));
                if (low.simd_lt(high) & own.overlaps_in_x(&arcs)).any_true() {
                    for height in crossings(&own, &arcs) {
                        let is_on_both = height.simd_gt(low) & height.simd_lt(high) & own.overlaps_in_x(&arcs);
                        self.crossings.push(*is_on_both.select(height, none));
                        self.crossings.truncate(self.crossings.len() - usize::from(!is_on_both.any_true()));
                    }
                }
            }
        }
    }
}

/// The heights that are below `top`, and 1 for the others.
#[inline(always)]
fn below<S: Simd>(top: F<S>, heights: &Lanes) -> F<S> {
    let heights = F::load_array_ref(top.simd, heights);
    heights.simd_gt(top).select(heights, all(top, 1.0))
}

#[inline(always)]
fn add<S: Simd, const N: usize>(sums: &mut [F<S>; N], filling: &impl Filling<S, N>, state: I<S>, area: F<S>) {
    let values = filling.value(state);
    for channel in 0..N {
        sums[channel] = values[channel].mul_add(area, sums[channel]);
    }
}
