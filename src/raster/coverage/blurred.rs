//! The coverage of a tile by a blurred region: see [`BlurredRecord`]. `shaders/blurred.wgsl` has the same formulas.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::area;
use crate::base::record::{Record, Word, read, read_all};
use crate::base::tolerance::BLUR_FULL;
use crate::raster::lanes::{COUNTING, Coverage, F, all};
use crate::records::{BlurTerm, BlurredRecord, TILE, TILE_PIXELS, Term, pixel_index};

/// Beyond this many standard deviations a blur has ended.
pub const BLUR_REACH: f64 = 5.0;
/// From this on, a Gaussian averaged over a pixel is a slightly wider one, within 0.00007 of its peak.
const WIDE_SIGMA: f32 = 2.0;

/// Two to the power of `x`, from -100 to 0, within 2e-7 of itself.
#[inline(always)]
fn exp2<S: Simd>(x: F<S>) -> F<S> {
    let whole = x.round_ties_even();
    let (rest, mut series) = ((x - whole) * std::f32::consts::LN_2, all(x, 1.0 / 720.0));
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    series * ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast::<F<S>>()
}

/// The normal density at `size`, which is from 0 to 9.
#[inline(always)]
fn density<S: Simd>(size: F<S>) -> F<S> {
    exp2(size * size * (-0.5 * std::f32::consts::LOG2_E)) * 0.398_942_3
}

/// The probability beyond `size`, by Abramowitz and Stegun's formula 26.2.17, which is within 8e-8.
#[inline(always)]
fn tail<S: Simd>(size: F<S>, density: F<S>) -> F<S> {
    let (t, mut series) = (all(size, 1.0) / size.mul_add(0.231_641_9, 1.0), all(size, 1.330_274_5));
    for coefficient in [-1.821_256, 1.781_477_9, -0.356_563_78, 0.319_381_54] {
        series = series.mul_add(t, coefficient);
    }
    density * t * series
}

/// F at `at` if `is_cumulative`, and otherwise k.
#[inline(always)]
fn profile<S: Simd>(at: F<S>, sigma: f32, is_cumulative: bool) -> F<S> {
    let below = if sigma >= WIDE_SIGMA {
        let per_sigma = (sigma * sigma + 1.0 / 12.0).sqrt().recip();
        let size = (at.abs() * per_sigma).min(9.0);
        let density = density(size);
        if !is_cumulative {
            return density * per_sigma;
        }
        tail(size, density)
    } else {
        // Both are worked out left of the pixel's centre, where they are small, and mirrored.
        let near_end = -at.abs() + 0.5;
        let (near, far) = ((near_end.abs() * sigma.recip()).min(9.0), ((at.abs() + 0.5) * sigma.recip()).min(9.0));
        let (near_density, far_density) = (density(near), density(far));
        let (near_tail, far_tail) = (tail(near, near_density), tail(far, far_density));
        if !is_cumulative {
            return near_end.simd_lt(0.0).select(near_tail, -near_tail + 1.0) - far_tail;
        }
        // The integral of the distribution function up to u is u times that function, plus the density.
        near_end.max(0.0) + ((near_density - near * near_tail) - (far_density - far * far_tail)) * sigma
    };
    at.simd_lt(0.0).select(below, -below + 1.0)
}

/// It is not inlined, since the function that runs a step is slow to compile already.
#[inline(never)]
pub fn coverage<S: Simd>(simd: S, words: &[Word], origin: [i32; 2], wanted: u16, coverage: &mut Coverage<S>) {
    simd.vectorize(
        #[inline(always)]
        || add_terms(simd, words, origin, wanted, coverage),
    );
}

#[inline(always)]
fn add_terms<S: Simd>(simd: S, words: &[Word], origin: [i32; 2], wanted: u16, coverage: &mut Coverage<S>) {
    let BlurredRecord { terms, least: floor, origin: [x, y], sigma: [sigma_x, sigma_y], .. } = *read(words);
    let [left, top] = [origin[0] as f32 - x + 0.5, origin[1] as f32 - y + 0.5];
    let (columns, rows) = (F::load_array(simd, COUNTING) + left, F::load_array(simd, COUNTING) + top);
    let reach = [sigma_x, sigma_y].map(|sigma| (BLUR_REACH as f32 + 1.0) * sigma + 0.5);
    let mut sums = [F::splat(simd, 0.0); TILE];
    for &BlurTerm { at: [x, y], weight, term } in read_all(&words[BlurredRecord::WORDS..], terms) {
        let is_corner = term == Term::Corner as u32;
        if x < left - reach[0] || y < top - reach[1] || (!is_corner && y > top + TILE as f32 + reach[1]) {
            continue;
        }
        let is_dot = term == Term::Dot as u32;
        let across = match x > left + TILE as f32 + reach[0] {
            true => all(columns, if is_dot { 0.0 } else { weight }),
            false => profile(-columns + x, sigma_x, !is_dot) * weight,
        };
        let down = profile(-rows + y, sigma_y, is_corner).to_array();
        for (sum, factor) in sums.iter_mut().zip(down) {
            *sum = across.mul_add(factor, *sum);
        }
    }
    let mut values = [0.0; TILE_PIXELS];
    for (y, sum) in sums.into_iter().enumerate() {
        let sum = sum.simd_gt(1.0 - BLUR_FULL).select(all(sum, 1.0), sum.simd_lt(floor).select(all(sum, 0.0), sum));
        for (x, four) in sum.as_array().as_chunks::<4>().0.iter().enumerate() {
            values[pixel_index(4 * x, y)..][..4].copy_from_slice(four);
        }
    }
    area::from_values(simd, values.as_chunks().0, wanted, coverage);
}
