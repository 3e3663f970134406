//! Sweeps sixteen pixels at once, if each has only a few edges. Most do.
//!
//! The slabs and strips are those of [`sweep`](super::sweep), but each lane is a pixel, and goes down its own slabs.

use fearless_simd::prelude::*;

use super::arcs::{Arcs, PixelEdge, crossings, integral};
use super::truth::{inside, truth};
use crate::raster::lanes::{F, I, Lanes, P, all, unit};
use crate::records::{MAX_LEAVES, Program, WHOLE_PIXEL};

pub const FEW_EDGES: usize = 5;

#[derive(Default)]
pub struct FewEdges {
    /// Each pixel's first edge, its second and so on, field by field. A missing one has no height and no step.
    edges: [[Lanes; 7]; FEW_EDGES],
    most: usize,
    means: [[i32; 16]; MAX_LEAVES],
    /// Where each pixel's area goes.
    targets: [usize; 16],
    pub count: usize,
}

impl FewEdges {
    #[inline(always)]
    pub fn push(&mut self, edges: &[PixelEdge], means: impl Iterator<Item = i32>, target: usize) {
        let lane = self.count % 16;
        for (fields, edge) in self.edges.iter_mut().zip(edges) {
            let PixelEdge { top: [x0, y0], bottom: [x1, y1], half_curvature, step, leaf } = *edge;
            fields
                .iter_mut()
                .zip([x0, y0, x1, y1, half_curvature, step as f32, leaf as f32])
                .for_each(|(field, value)| field[lane] = value);
        }
        self.means.iter_mut().zip(means).for_each(|(all, mean)| all[lane] = mean);
        (self.targets[lane], self.most, self.count) = (target, self.most.max(edges.len()), self.count + 1);
    }

    /// Sweeps the pixels so far, and starts afresh.
    #[inline(never)]
    pub fn flush<S: Simd>(&mut self, simd: S, program: &Program, values: &mut [f32]) {
        let areas = simd.vectorize(
            #[inline(always)]
            || *self.areas(simd, program),
        );
        self.targets[..self.count].iter().zip(areas).for_each(|(&target, area)| values[target] = area);
        self.edges[..self.most].fill(Default::default());
        (self.count, self.most) = (0, 0);
    }

    #[inline(always)]
    fn areas<S: Simd>(&self, simd: S, program: &Program) -> F<S> {
        let (none, zero, count, leaves) =
            (F::splat(simd, 0.0), I::splat(simd, 0), self.most.min(FEW_EDGES), program.leaves as usize);
        let mut arcs = [Arcs::new(P::splat(simd, [0.0; 2]), P::splat(simd, [0.0; 2]), none); FEW_EDGES];
        // For each edge: where it is in the pixel at the top of the slab, the height at which it leaves, the height
        // from which it changes the winding number down the left side, and those changes and its steps for each leaf.
        let (mut ats, mut lasts, mut walls) = ([arcs[0].top; FEW_EDGES], [none; FEW_EDGES], [none; FEW_EDGES]);
        let (mut sides, mut steps) = ([[zero; FEW_EDGES]; MAX_LEAVES], [[zero; FEW_EDGES]; MAX_LEAVES]);
        let (mut heights, mut found, mut corners) = ([none; FEW_EDGES * (FEW_EDGES + 1)], 0, [zero; MAX_LEAVES]);
        for (corner, mean) in corners.iter_mut().zip(&self.means).take(leaves) {
            *corner = I::load_array_ref(simd, mean) + WHOLE_PIXEL / 2;
        }
        for (number, [x0, y0, x1, y1, half, step, leaf]) in self.edges[..count].iter().enumerate() {
            let own = Arcs::new(P::load(simd, x0, y0), P::load(simd, x1, y1), F::load_array_ref(simd, half));
            let (Arcs { top, bottom, .. }, step) = (own, F::load_array_ref(simd, step));
            let (left, right) = (own.y_at(0.0).max(top.y).min(bottom.y), own.y_at(1.0).max(top.y).min(bottom.y));
            let (starts_left, ends_left) = (top.x.simd_lt(0.0), bottom.x.simd_lt(0.0));
            let first = unit(starts_left.select(left, top.x.simd_gt(1.0).select(right, top.y)));
            let last = unit(ends_left.select(left, bottom.x.simd_gt(1.0).select(right, bottom.y))).max(first);
            let (at, side) =
                (P { x: unit(own.x_at(first)), y: first }, starts_left.select(-step, ends_left.select(step, none)));
            let mean = step * integral(at, P { x: unit(own.x_at(last)), y: last }, Some(own.half_curvature * 2.0));
            (arcs[number], ats[number], lasts[number], walls[number]) =
                (own, at, last, starts_left.select(first, last));
            let mean = side.mul_add(-walls[number] + 1.0, mean).to_int();
            for leaf_number in 0..leaves {
                let is_own = F::load_array_ref(simd, leaf).simd_eq(leaf_number as i32 as f32);
                sides[leaf_number][number] = is_own.select(side.to_int(), zero);
                steps[leaf_number][number] = is_own.select(step.to_int(), zero);
                corners[leaf_number] -= is_own.select(mean, zero);
            }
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
        let (mut top, mut area) = (none, none);
        while top.simd_lt(1.0).any_true() {
            let mut bottom = all(none, 1.0);
            for &height in &heights[..found] {
                bottom = height.simd_gt(top).select(height.min(bottom), bottom);
            }
            // The bits of an area on the right, or less for an edge that is not in the slab.
            let (mut rights, mut keys) = ([none; FEW_EDGES], [zero; FEW_EDGES]);
            for number in 0..count {
                let (from, y) = (ats[number], bottom.min(lasts[number]).max(ats[number].y));
                ats[number] = P { x: unit(arcs[number].x_at(y)), y };
                rights[number] =
                    integral(from, ats[number], Some(arcs[number].half_curvature * 2.0)).min(y - from.y).max(0.0).abs();
                keys[number] = y.simd_gt(from.y).select(rights[number].bitcast(), zero - 2);
            }
            let (mut at_side, mut befores, mut afters) = (zero, [zero; FEW_EDGES], [zero; FEW_EDGES]);
            for leaf in 0..leaves {
                let mut side = corners[leaf] & -WHOLE_PIXEL;
                for number in 0..count {
                    side += top.simd_ge(walls[number]).select(sides[leaf][number], zero);
                }
                at_side |= inside(program, leaf, side);
                for number in 0..count {
                    let mut winding = side;
                    for other in 0..count {
                        winding += (keys[other] + i32::from(other < number))
                            .simd_gt(keys[number])
                            .select(steps[leaf][other], zero);
                    }
                    befores[number] |= inside(program, leaf, winding);
                    afters[number] |= inside(program, leaf, winding + steps[leaf][number]);
                }
            }
            area += truth(program, at_side) * (bottom - top);
            for number in 0..count {
                area += (truth(program, afters[number]) - truth(program, befores[number])) * rights[number];
            }
            top = bottom;
        }
        area
    }
}
