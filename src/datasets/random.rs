//! Counter-based random numbers, the same as those of `datasets/_random.py`.
//!
//! Each depends on the seed, its purpose, its scene and its position, and on no number drawn before it.

use sha2::{Digest, Sha256};

/// The output of SplitMix64 at a position, counted from 0.
#[inline]
fn splitmix(state: u64, position: u64) -> u64 {
    let bits = state.wrapping_add(position.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// What numbers are drawn for, under one seed.
#[derive(Clone, Copy)]
pub struct Purpose(u64);

impl Purpose {
    pub fn new(seed: u64, name: &str) -> Self {
        let digest = Sha256::digest(format!("{seed} {name}"));
        Self(u64::from_le_bytes(std::array::from_fn(|byte| digest[byte])))
    }

    #[inline]
    pub fn of(self, scene: u64) -> Sequence {
        Sequence(splitmix(self.0, scene))
    }
}

/// The numbers of one purpose and one scene.
#[derive(Clone, Copy)]
pub struct Sequence(u64);

impl Sequence {
    /// From 0 up to 1.
    #[inline]
    pub fn uniform(self, position: usize) -> f64 {
        (splitmix(self.0, position as u64) >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn below(self, stop: usize, position: usize) -> usize {
        (self.uniform(position) * stop as f64) as i64 as usize
    }
}
