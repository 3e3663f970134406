//! The exact area of a pixel in which chains meet. `shaders/sweep.wgsl` does the same job.
//!
//! The pixel is cut into slabs, at each height where an edge ends, crosses another or leaves by a side. Each slab is a
//! lane. In a slab the edges lie side by side, in the order of the areas on their right. That needs no tolerance: two
//! in the wrong order have next to nothing between them.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::arcs::{Arcs, PixelEdge, crossings, integral};
use super::truth::{inside, truth};
use crate::raster::lanes::{COUNTING, F, I, Lanes, Mask, P, bits, each};
use crate::records::{MAX_LEAVES, Program, WHOLE_PIXEL};

/// Sixteen heights bound this many slabs.
const SLABS: usize = 15;

/// One edge in each of some slabs.
struct EdgeStrip {
    right: Lanes,
    step: [i32; 16],
    leaf: usize,
}

struct Slabs {
    heights: Lanes,
    /// What each leaf's winding number has changed by down the left side.
    sides: [[i32; 16]; MAX_LEAVES],
    strips: Range<usize>,
}

#[derive(Default)]
pub struct PixelSweep {
    tangents: Vec<[f32; 2]>,
    /// The heights between slabs.
    heights: Vec<f32>,
    slabs: Vec<Slabs>,
    strips: Vec<EdgeStrip>,
}

impl PixelSweep {
    /// The edges of one leaf must come together. The leaves' mean winding numbers tell those at the pixel's corner.
    #[inline(never)]
    pub fn area<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        edges: &[PixelEdge],
        means: impl Iterator<Item = i32>,
    ) -> f32 {
        simd.vectorize(
            #[inline(always)]
            || {
                self.find_heights(simd, edges);
                let (own_means, mut corners) = (self.cut(simd, edges), [0; MAX_LEAVES]);
                for ((corner, own), mean) in corners.iter_mut().zip(own_means).zip(means) {
                    let rest = mean.wrapping_sub(F::load_array(simd, own).reduce_sum() as i32);
                    *corner = rest.wrapping_add(WHOLE_PIXEL / 2) & -WHOLE_PIXEL;
                }
                self.add_strips(simd, program, corners)
            },
        )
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

    /// Cuts the edges into strips, and returns what they add to each leaf's mean winding number.
    #[inline(always)]
    fn cut<S: Simd>(&mut self, simd: S, edges: &[PixelEdge]) -> [Lanes; MAX_LEAVES] {
        let (zero, mut means) = (I::splat(simd, 0), [[0.0; 16]; MAX_LEAVES]);
        self.slabs.clear();
        self.strips.clear();
        for first in (0..self.heights.len() - 16).step_by(SLABS) {
            let (tops, first_strip) = (F::from_slice(simd, &self.heights[first..][..16]), self.strips.len());
            let (heights, mut sides) = (next(tops) - tops, [[0; 16]; MAX_LEAVES]);
            for (number, edge @ &PixelEdge { top: [x0, y0], bottom: [x1, y1], .. }) in edges.iter().enumerate() {
                let (step, leaf) = (I::splat(simd, edge.step), edge.leaf as usize % MAX_LEAVES);
                let (has_begun, has_ended) = (tops.simd_ge(y0).select(step, zero), tops.simd_ge(y1).select(step, zero));
                // The chain goes on from an end on the left, and so passes the rest of the side.
                let side = (has_ended & -i32::from(x1 < 0.0)) - (has_begun & -i32::from(x0 < 0.0));
                sides[leaf] = *(I::load_array(simd, sides[leaf]) + side);
                let mut mean = side.to_float::<F<S>>().mul_add(heights, F::load_array(simd, means[leaf]));
                if y0 < tops[SLABS] && y1 > tops[0] && y0 < y1 {
                    let (arcs, y) = (self.arcs(simd, edge, number), tops.max(y0).min(y1));
                    let from = P { x: arcs.x_at(y), y };
                    let to = P { x: next(from.x), y: next(y) };
                    let right = integral(from, to, Some(arcs.half_curvature * 2.0)).min(to.y - y).max(0.0).abs();
                    mean = step.to_float::<F<S>>().mul_add(right, mean);
                    self.strips.push(EdgeStrip { right: *right, step: *(has_begun - has_ended), leaf });
                }
                means[leaf] = *mean;
            }
            self.slabs.push(Slabs { heights: *heights, sides, strips: first_strip..self.strips.len() });
        }
        means
    }

    #[inline(always)]
    fn add_strips<S: Simd>(&self, simd: S, program: &Program, corners: [i32; MAX_LEAVES]) -> f32 {
        let (zero, mut area) = (I::splat(simd, 0), F::splat(simd, 0.0));
        for Slabs { heights, sides, strips } in &self.slabs {
            let (strips, mut at_side) = (&self.strips[strips.clone()], zero);
            for leaf in 0..program.leaves as usize {
                at_side |= inside(program, leaf, I::load_array(simd, sides[leaf]) + corners[leaf]);
            }
            area += truth(program, at_side) * F::load_array(simd, *heights);
            for (place, own) in strips.iter().enumerate() {
                let (right, mut before, mut flips, mut number) = (F::load_array(simd, own.right), at_side, zero, 0);
                while let Some(&EdgeStrip { leaf, .. }) = strips.get(number) {
                    let mut winding = I::load_array(simd, sides[leaf]) + corners[leaf];
                    while let Some(other) = strips.get(number).filter(|other| other.leaf == leaf) {
                        // The bits of areas are in their order, and of two that are equal the first is on the left.
                        let key = F::load_array(simd, other.right).bitcast::<I<S>>() + i32::from(number < place);
                        winding += key.simd_gt(right.bitcast::<I<S>>()).select(I::load_array(simd, other.step), zero);
                        number += 1;
                    }
                    before = before & !(1 << leaf) | inside(program, leaf, winding);
                    if leaf == own.leaf {
                        flips = before & (1 << leaf) ^ inside(program, leaf, winding + I::load_array(simd, own.step));
                    }
                }
                area += (truth(program, before ^ flips) - truth(program, before)) * right;
            }
        }
        area.reduce_sum()
    }
}

/// Each lane has the value of the next, and the last its own.
#[inline(always)]
fn next<S: Simd>(values: F<S>) -> F<S> {
    values.slide::<1>(values.reverse())
}
