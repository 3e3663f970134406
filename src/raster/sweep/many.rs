//! Sweeps one pixel with any number of edges. Each slab is a lane.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::arcs::{Arcs, PixelEdge, crossings, integral};
use crate::raster::lanes::{COUNTING, F, I, Lanes, Mask, P, bits, each, unit};
use crate::records::WHOLE_PIXEL;

/// Sixteen heights bound this many slabs.
const SLABS: usize = 15;

/// One edge in each of some slabs.
struct SlabEdge {
    /// At the top of each.
    xs: Lanes,
    right: Lanes,
    step: [i32; 16],
    leaf: usize,
    number: usize,
    half_curvature: f32,
}

/// What is right of an edge in each of some slabs, up to the next edge. The first has no edge.
pub struct Strips<'a, S: Simd> {
    edge: Option<&'a SlabEdge>,
    tops: F<S>,
    /// A bit for each leaf that holds the strip before, and for each that holds this one.
    before: I<S>,
    pub inside: I<S>,
    pub area: F<S>,
}

#[derive(Default)]
pub struct PixelSweep {
    tangents: Vec<[f32; 2]>,
    /// The heights between slabs.
    heights: Vec<f32>,
    /// For each vector of slabs: its edges, and what each leaf's winding number has changed by down the left side.
    slabs: Vec<Range<usize>>,
    sides: Vec<[i32; 16]>,
    edges: Vec<SlabEdge>,
    /// What the edges add to each leaf's mean winding number, in parts.
    pub means: Vec<Lanes>,
    /// Where the boundary has its last part of the wall, and of each edge in the pixel and left of it.
    last_parts: Vec<usize>,
}

impl PixelSweep {
    /// Cuts a pixel into slabs. The edges of one leaf must come together.
    #[inline(never)]
    pub fn start<S: Simd>(&mut self, simd: S, edges: &[PixelEdge], leaves: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                self.find_heights(simd, edges);
                self.cut(simd, edges, leaves);
            },
        );
    }

    #[inline(always)]
    fn arcs<S: Simd>(&self, simd: S, edge: &PixelEdge, number: usize) -> Arcs<S> {
        let (top, bottom, tangent) =
            (P::splat(simd, edge.top), P::splat(simd, edge.bottom), P::splat(simd, self.tangents[number]));
        Arcs { top, bottom, half_curvature: F::splat(simd, edge.half_curvature), tangent }
    }

    /// From 0 on, in order, and then sixteen ones.
    #[inline(always)]
    fn find_heights<S: Simd>(&mut self, simd: S, edges: &[PixelEdge]) {
        self.heights.clear();
        self.tangents.clear();
        // From the last, so that the tangents of those that an edge may cross are known.
        self.tangents.resize(edges.len(), [0.0; 2]);
        for (chunk, own) in edges.chunks(16).enumerate().rev() {
            let mut fields = [[0.0; 16]; 5];
            for (lane, &PixelEdge { top: [x0, y0], bottom: [x1, y1], half_curvature, .. }) in own.iter().enumerate() {
                fields.iter_mut().zip([x0, y0, x1, y1, half_curvature]).for_each(|(field, value)| field[lane] = value);
            }
            let ([x0, y0, x1, y1, half], numbers) =
                (&fields, F::load_array(simd, COUNTING) + (16 * chunk as i32) as f32);
            let arcs = Arcs::new(P::load(simd, x0, y0), P::load(simd, x1, y1), F::load_array_ref(simd, half));
            let (left, right) = (arcs.top.x.min(arcs.bottom.x), arcs.top.x.max(arcs.bottom.x));
            for (lane, tangent) in self.tangents[16 * chunk..].iter_mut().take(16).enumerate() {
                *tangent = [arcs.tangent.x[lane], arcs.tangent.y[lane]];
            }
            // An edge most often starts where the one before it ends.
            self.keep(arcs.top.y, arcs.top.y.simd_ne(arcs.bottom.y.shift_elements_right::<1>(0.0)));
            self.keep(arcs.bottom.y, arcs.bottom.y.simd_ne(arcs.top.y.shift_elements_right::<1>(0.0)));
            for side in [0.0, 1.0] {
                self.keep(arcs.y_at(side), left.simd_lt(side) & right.simd_gt(side));
            }
            for (number, edge) in edges.iter().enumerate().skip(16 * chunk + 1) {
                let other = self.arcs(simd, edge, number);
                let (low, high) = (arcs.top.y.max(other.top.y), arcs.bottom.y.min(other.bottom.y));
                let meets = low.simd_lt(high) & arcs.overlaps_in_x(&other) & numbers.simd_lt(number as i32 as f32);
                if meets.any_true() {
                    for heights in crossings(&arcs, &other) {
                        self.keep(heights, meets & heights.simd_gt(low) & heights.simd_lt(high));
                    }
                }
            }
        }
        self.heights.push(0.0);
        self.heights.sort_unstable_by_key(|height| height.to_bits());
        self.heights.extend([1.0; 16]);
    }

    #[inline(always)]
    fn keep<S: Simd>(&mut self, heights: F<S>, wanted: Mask<S>) {
        for lane in each(bits(wanted & heights.simd_gt(0.0) & heights.simd_lt(1.0))) {
            self.heights.push(heights[lane]);
        }
    }

    #[inline(always)]
    fn cut<S: Simd>(&mut self, simd: S, edges: &[PixelEdge], leaves: usize) {
        let zero = I::splat(simd, 0);
        self.slabs.clear();
        self.sides.clear();
        self.edges.clear();
        self.means.clear();
        self.means.resize(leaves, [0.0; 16]);
        for first in (0..self.heights.len() - 16).step_by(SLABS) {
            let tops = F::from_slice(simd, &self.heights[first..][..16]);
            let (heights, first_edge, first_side) = (next(tops) - tops, self.edges.len(), self.sides.len());
            self.sides.resize(first_side + leaves, [0; 16]);
            for (number, edge) in edges.iter().enumerate() {
                let PixelEdge { top: [x0, y0], bottom: [x1, y1], half_curvature, .. } = *edge;
                let (step, leaf) = (I::splat(simd, edge.step), edge.leaf as usize);
                let (has_begun, has_ended) = (tops.simd_ge(y0).select(step, zero), tops.simd_ge(y1).select(step, zero));
                // The chain goes on from an end on the left, and so passes the rest of the side.
                let side = (has_ended & -i32::from(x1 < 0.0)) - (has_begun & -i32::from(x0 < 0.0));
                self.sides[first_side + leaf] = *(I::load_array(simd, self.sides[first_side + leaf]) + side);
                let mut mean = side.to_float::<F<S>>().mul_add(heights, F::load_array(simd, self.means[leaf]));
                if y0 < tops[SLABS] && y1 > tops[0] && y0 < y1 {
                    let (arcs, y) = (self.arcs(simd, edge, number), tops.max(y0).min(y1));
                    let from = P { x: arcs.x_at(y), y };
                    let to = P { x: next(from.x), y: next(y) };
                    let right = integral(from, to, Some(arcs.half_curvature * 2.0)).min(to.y - y).max(0.0).abs();
                    mean = step.to_float::<F<S>>().mul_add(right, mean);
                    let step = *(has_begun - has_ended);
                    self.edges.push(SlabEdge { xs: *from.x, right: *right, step, leaf, number, half_curvature });
                }
                self.means[leaf] = *mean;
            }
            self.slabs.push(first_edge..self.edges.len());
        }
    }

    /// `corners` has each leaf's winding number at the corner, and `inside` gives its bit where it holds a number.
    #[inline(always)]
    pub fn for_each_strip<S: Simd>(
        &self,
        simd: S,
        corners: &[i32],
        inside: impl Fn(usize, I<S>) -> I<S>,
        mut take: impl FnMut(Strips<S>),
    ) {
        let (zero, none) = (I::splat(simd, 0), F::splat(simd, 0.0));
        for (vector, (edges, sides)) in self.slabs.iter().zip(self.sides.chunks(self.means.len())).enumerate() {
            let (edges, tops) =
                (&self.edges[edges.clone()], F::from_slice(simd, &self.heights[SLABS * vector..][..16]));
            let (mut at_side, mut widest) = (zero, none);
            for (leaf, side) in sides.iter().enumerate() {
                at_side |= inside(leaf, I::load_array_ref(simd, side) + corners[leaf]);
            }
            for edge in edges {
                widest = widest.max(F::load_array(simd, edge.right));
            }
            take(Strips { edge: None, tops, before: zero, inside: at_side, area: next(tops) - tops - widest });
            for (place, own) in edges.iter().enumerate() {
                let (right, mut after, mut flips) = (F::load_array(simd, own.right), at_side, zero);
                let (mut beyond, mut number) = (none, 0);
                while let Some(&SlabEdge { leaf, .. }) = edges.get(number) {
                    let mut winding = I::load_array(simd, sides[leaf]) + corners[leaf];
                    while let Some(other) = edges.get(number).filter(|other| other.leaf == leaf) {
                        // The bits of areas are in their order, and of two that are equal the first is on the left.
                        let area = F::load_array(simd, other.right);
                        let is_passed =
                            (area.bitcast::<I<S>>() + i32::from(number <= place)).simd_gt(right.bitcast::<I<S>>());
                        winding += is_passed.select(I::load_array(simd, other.step), zero);
                        (beyond, number) = (is_passed.select(beyond, beyond.max(area)), number + 1);
                    }
                    after = after & !(1 << leaf) | inside(leaf, winding);
                    if leaf == own.leaf {
                        flips = after & (1 << leaf) ^ inside(leaf, winding - I::load_array(simd, own.step));
                    }
                }
                take(Strips { edge: Some(own), tops, before: after ^ flips, inside: after, area: right - beyond });
            }
        }
    }

    /// Adds edges that wind once round what `truth` holds, from a corner that is outside it. None is left of the pixel.
    #[inline(always)]
    pub fn boundary<S: Simd>(
        &mut self,
        simd: S,
        corners: &[i32],
        inside: impl Fn(usize, I<S>) -> I<S>,
        truth: impl Fn(I<S>) -> F<S>,
        parts: &mut Vec<PixelEdge>,
    ) {
        let (mut last_parts, none) = (std::mem::take(&mut self.last_parts), F::splat(simd, 0.0));
        last_parts.clear();
        last_parts.resize(2 * self.tangents.len() + 2, usize::MAX);
        self.for_each_strip(
            simd,
            corners,
            inside,
            #[inline(always)]
            |Strips { edge, tops, before, inside, .. }| {
                let (mut changes, mut xs, mut place, mut bend) = (truth(inside), none, 0, 0.0);
                if let Some(edge) = edge {
                    changes -= truth(before);
                    (xs, place, bend) = (F::load_array(simd, edge.xs), 2 * edge.number + 2, edge.half_curvature);
                }
                let (middles, within) = (xs + next(xs), unit(xs));
                for lane in each(bits(changes.simd_ne(0.0) & next(tops).simd_gt(tops) & middles.simd_lt(2.0))) {
                    let (is_in, step) = (middles[lane] > 0.0, changes[lane] as i32 * WHOLE_PIXEL);
                    let (share, last) = (f32::from(is_in), &mut last_parts[place + usize::from(is_in)]);
                    let (top, bottom) =
                        ([within[lane] * share, tops[lane]], [within[lane + 1] * share, tops[lane + 1]]);
                    match parts.get_mut(*last).filter(|last| (last.bottom, last.step) == (top, step)) {
                        Some(last) => last.bottom = bottom,
                        None => {
                            *last = parts.len();
                            parts.push(PixelEdge { top, bottom, half_curvature: bend * share, step, leaf: 0 });
                        }
                    }
                }
            },
        );
        self.last_parts = last_parts;
    }
}

/// Each lane has the value of the next, and the last its own.
#[inline(always)]
fn next<S: Simd>(values: F<S>) -> F<S> {
    values.slide::<1>(values.reverse())
}
