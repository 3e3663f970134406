//! From winding numbers to coverage. `shaders/program.wgsl` has the same formulas.

use fearless_simd::prelude::*;

use crate::geometry::Winding;
use crate::raster::lanes::{F, I};
use crate::records::{Program, TILE, WHOLE_PIXEL};

/// How much of a pixel is inside a leaf, if the pixel has only two winding numbers, which differ by 1.
#[inline(always)]
pub fn share_inside<S: Simd>(rule: Winding, mean: I<S>) -> I<S> {
    match rule {
        Winding::NonZero => mean.abs().min(WHOLE_PIXEL),
        Winding::EvenOdd => -((mean & (2 * WHOLE_PIXEL - 1)) - WHOLE_PIXEL).abs() + WHOLE_PIXEL,
        Winding::Simple | Winding::Count | Winding::Positive => mean.max(0).min(WHOLE_PIXEL),
    }
}

/// 1 where the region holds the points that are in the leaves with these bits, and 0 elsewhere.
#[inline(always)]
pub fn truth<S: Simd>(program: &Program, inside: I<S>) -> F<S> {
    let mut bits = I::splat(inside.simd, program.low_table[0] as i32);
    for word in 1..(1 << program.leaves) / 32 {
        let own = [program.low_table, program.high_table][word / 4][word % 4];
        bits = (inside >> 5).simd_eq(word as i32).select(I::splat(inside.simd, own as i32), bits);
    }
    (bits >> (inside & 31) & 1).to_float()
}

/// Of a row of pixels in which no chains meet, from the mean winding number of each leaf.
#[inline(always)]
pub fn coverage<S: Simd>(simd: S, program: &Program, windings: &[[[i32; TILE]; TILE]], row: usize) -> F<S> {
    if program.leaves == 1 && program.low_table[0] & 3 == 2 {
        return fraction(share_inside(program.rule(0), I::load_array_ref(simd, &windings[0][row])));
    }
    // The leaves that hold most of the pixel, and the one whose edge is in it, with the rest.
    let zero = I::splat(simd, 0);
    let (mut inside, mut crossed, mut rest) = (zero, zero, zero);
    for (leaf, windings) in windings.iter().enumerate() {
        let (share, bit) =
            (share_inside(program.rule(leaf), I::load_array_ref(simd, &windings[row])), I::splat(simd, 1 << leaf));
        let own = share.min(-share + WHOLE_PIXEL);
        inside |= share.simd_gt(WHOLE_PIXEL / 2).select(bit, zero);
        (crossed, rest) = (own.simd_gt(rest).select(bit, crossed), rest.max(own));
    }
    let most = truth(program, inside);
    (truth(program, inside ^ crossed) - most).mul_add(fraction(rest), most)
}

#[inline(always)]
fn fraction<S: Simd>(share: I<S>) -> F<S> {
    share.to_float::<F<S>>() * (1.0 / WHOLE_PIXEL as f32)
}

/// The bit of a leaf, where it holds a whole winding number.
#[inline(always)]
pub fn inside<S: Simd>(program: &Program, leaf: usize, winding: I<S>) -> I<S> {
    share_inside(program.rule(leaf), winding) >> (WHOLE_PIXEL.ilog2() - leaf as u32)
}
