//! The coverage of the pixels in which a program's chains meet.

use fearless_simd::prelude::*;

use super::truth::{inside, truth};
use crate::raster::lanes::{F, I};
use crate::raster::sweep::{FewEdges, Filling, LEAF_BITS, PixelEdge, PixelSweep};
use crate::records::{MAX_LEAVES, Program, WHOLE_PIXEL};

/// A pixel with more edges is swept alone. They might change a winding number by more than a state holds.
const MOST_WAITING_EDGES: usize = 7;

#[derive(Default)]
pub struct Meetings {
    /// For pixels of up to two edges, and for those of more.
    waiting: [WaitingPixels; 2],
    sweep: PixelSweep,
}

#[derive(Default)]
struct WaitingPixels {
    edges: FewEdges,
    means: [[i32; 16]; MAX_LEAVES],
    /// Where each pixel's area goes.
    targets: [usize; 16],
}

impl Meetings {
    /// Writes a pixel's area to `values[target]`, now or with others. The leaves' mean winding numbers tell those at
    /// its corner.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        (edges, means): (&[PixelEdge], impl Iterator<Item = i32>),
        (values, target): (&mut [f32], usize),
    ) {
        if edges.len() > MOST_WAITING_EDGES {
            values[target] = self.area(simd, program, edges, means);
            return;
        }
        let waiting = &mut self.waiting[usize::from(edges.len() > 2)];
        let count = waiting.edges.set_all(edges);
        let lane = waiting.edges.push(count);
        waiting.means.iter_mut().zip(means).for_each(|(all, mean)| all[lane] = mean);
        waiting.targets[lane] = target;
        if lane == 15 {
            waiting.flush(simd, program, values);
        }
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, program: &Program, values: &mut [f32]) {
        for waiting in self.waiting.iter_mut().filter(|waiting| waiting.edges.count > 0) {
            waiting.flush(simd, program, values);
        }
    }

    #[inline(never)]
    fn area<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        edges: &[PixelEdge],
        means: impl Iterator<Item = i32>,
    ) -> f32 {
        self.sweep.start(simd, edges, program.leaves as usize);
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut corners, mut area) = ([0; MAX_LEAVES], F::splat(simd, 0.0));
                for ((corner, own), mean) in corners.iter_mut().zip(&self.sweep.means).zip(means) {
                    let rest = mean.wrapping_sub(F::load_array_ref(simd, own).reduce_sum() as i32);
                    *corner = rest.wrapping_add(WHOLE_PIXEL / 2) & -WHOLE_PIXEL;
                }
                self.sweep.for_each_strip(
                    simd,
                    &corners,
                    #[inline(always)]
                    |leaf, winding| inside(program, leaf, winding),
                    #[inline(always)]
                    |strips| area += truth(program, strips.inside) * strips.area,
                );
                area.reduce_sum()
            },
        )
    }
}

impl WaitingPixels {
    #[inline(never)]
    fn flush<S: Simd>(&mut self, simd: S, program: &Program, values: &mut [f32]) {
        let count = self.edges.count;
        let areas = simd.vectorize(
            #[inline(always)]
            || {
                let mut covered = Covered { program, corners: [I::splat(simd, 0); MAX_LEAVES] };
                for (corner, mean) in covered.corners.iter_mut().zip(&self.means).take(program.leaves as usize) {
                    *corner = I::load_array_ref(simd, mean) + (WHOLE_PIXEL / 2 - 8 * WHOLE_PIXEL);
                }
                *self.edges.means(simd, &mut covered)[0]
            },
        );
        self.targets[..count].iter().zip(areas).for_each(|(&target, area)| values[target] = area);
    }
}

struct Covered<'a, S: Simd> {
    program: &'a Program,
    /// The winding numbers of the state 0, and a half.
    corners: [I<S>; MAX_LEAVES],
}

impl<S: Simd> Filling<S, 1> for Covered<'_, S> {
    #[inline(always)]
    fn count_edge(&mut self, step: I<S>, share: F<S>) {
        let mean: I<S> = (share * WHOLE_PIXEL as f32).to_int();
        let mean = step.simd_lt(0).select(-mean, mean);
        for (leaf, corner) in (0..self.program.leaves).zip(&mut self.corners) {
            *corner = step.abs().simd_eq(1 << (LEAF_BITS * leaf)).select(*corner - mean, *corner);
        }
    }

    #[inline(always)]
    fn value(&self, state: I<S>) -> [F<S>; 1] {
        let mut leaves = I::splat(state.simd, 0);
        for (leaf, &corner) in (0..self.program.leaves).zip(&self.corners) {
            let gained = (state >> (LEAF_BITS * leaf) & 15) << WHOLE_PIXEL.ilog2();
            leaves |= inside(self.program, leaf as usize, (corner & -WHOLE_PIXEL) + gained);
        }
        [truth(self.program, leaves)]
    }
}
