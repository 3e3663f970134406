//! Vectors of sixteen numbers: the pixels of a block, or the blocks of a tile.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

use crate::base::tolerance::{NEARLY_EMPTY, NEARLY_FULL};

pub type Lanes = [f32; 16];
pub type F<S> = f32x16<S>;
pub type I<S> = i32x16<S>;
pub type Mask<S> = mask32x16<S>;

pub const COLUMN: Lanes = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
pub const ROW: Lanes = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];
pub const COUNTING: Lanes = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
/// Keeps a quotient finite.
pub const TINY: f32 = 1e-30;

/// Sixteen points.
#[derive(Clone, Copy)]
pub struct P<S: Simd> {
    pub x: F<S>,
    pub y: F<S>,
}

impl<S: Simd> P<S> {
    /// The top left corners of a block's pixels, within the tile.
    #[inline(always)]
    pub fn corners(simd: S, block: usize) -> Self {
        Self {
            x: F::load_array(simd, COLUMN) + (block % 4 * 4) as f32,
            y: F::load_array(simd, ROW) + (block / 4 * 4) as f32,
        }
    }

    #[inline(always)]
    pub fn centres(simd: S, block: usize) -> Self {
        Self::corners(simd, block) + [0.5; 2]
    }

    #[inline(always)]
    pub fn block_centres(simd: S) -> Self {
        Self::corners(simd, 0) * [4.0; 2] + [2.0; 2]
    }

    #[inline(always)]
    pub fn splat(simd: S, [x, y]: [f32; 2]) -> Self {
        Self { x: F::splat(simd, x), y: F::splat(simd, y) }
    }

    #[inline(always)]
    pub fn load(simd: S, xs: &[f32], ys: &[f32]) -> Self {
        Self { x: F::from_slice(simd, &xs[..16]), y: F::from_slice(simd, &ys[..16]) }
    }

    /// The step from here to `other`.
    #[inline(always)]
    pub fn to(self, other: Self) -> Self {
        Self { x: other.x - self.x, y: other.y - self.y }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs() }
    }

    /// With negative coordinates raised to zero.
    #[inline(always)]
    pub fn positive(self) -> Self {
        Self { x: self.x.max(0.0), y: self.y.max(0.0) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn squared(self) -> F<S> {
        self.dot(self)
    }

    /// `x` times `along_x` plus `y` times `along_y`.
    #[inline(always)]
    pub fn mapped(self, along_x: [f32; 2], along_y: [f32; 2]) -> Self {
        Self { x: self.x * along_x[0] + self.y * along_y[0], y: self.x * along_x[1] + self.y * along_y[1] }
    }
}

macro_rules! by_a_pair {
    ($($operation:ident $method:ident),*) => {$(
        impl<S: Simd> $operation<[f32; 2]> for P<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, [x, y]: [f32; 2]) -> Self {
                Self { x: self.x.$method(x), y: self.y.$method(y) }
            }
        }
    )*};
}
by_a_pair!(Add add, Sub sub, Mul mul);

#[inline(always)]
pub fn all<S: Simd>(like: F<S>, value: f32) -> F<S> {
    F::splat(like.simd, value)
}

#[inline(always)]
pub fn unit<S: Simd>(value: F<S>) -> F<S> {
    value.max(0.0).min(1.0)
}

/// The area between an arc of up to a quarter turn and its chord. See `Segment::bulge`.
#[inline(always)]
pub fn bulge<S: Simd>(squared_chord: F<S>, curvature: F<S>) -> F<S> {
    let z = (curvature * curvature * squared_chord * 0.25).min(1.0);
    let series = z.mul_add(0.249_951_6, 0.003_719_6).mul_add(z, 0.181_741_4).mul_add(z, 0.298_581_86).mul_add(z, 1.0);
    curvature * squared_chord * squared_chord.sqrt() * series * (1.0 / 12.0)
}

/// A coverage without the rounding noise that would tint an empty or a full pixel.
#[inline(always)]
pub fn settled<S: Simd>(coverage: F<S>) -> F<S> {
    let full = coverage.simd_gt(1.0 - NEARLY_FULL).select(all(coverage, 1.0), coverage);
    coverage.simd_lt(NEARLY_EMPTY).select(all(coverage, 0.0), full)
}

#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// The positions of the set bits.
#[inline(always)]
pub fn each(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize & 15)?;
        bits &= bits - 1;
        Some(position)
    })
}

/// One region's coverage of a tile.
#[derive(Clone, Copy)]
pub struct Coverage<S: Simd> {
    /// A bit for each block that is wholly covered, and for each whose coverage is in `blocks`.
    pub full: u16,
    pub cut: u16,
    pub blocks: [F<S>; 16],
}

impl<S: Simd> Coverage<S> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self { full: 0, cut: 0, blocks: [F::splat(simd, 0.0); 16] }
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> F<S> {
        if self.cut >> block & 1 == 1 {
            self.blocks[block]
        } else {
            all(self.blocks[0], f32::from(self.full >> block & 1))
        }
    }
}
