//! Counter-based random numbers.
//!
//! Each depends on the seed, its purpose, its scene and its position, and on no number drawn before it.

use sha2::{Digest, Sha256};

const FEISTEL_ROUNDS: usize = 8;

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

/// A random order of the numbers below a length, which is never made as a whole.
pub struct Shuffle {
    length: u64,
    half_bits: u32,
    rounds: [Purpose; FEISTEL_ROUNDS],
}

impl Shuffle {
    pub fn new(seed: u64, length: u64) -> Self {
        let half_bits = (u64::BITS - length.saturating_sub(1).leading_zeros()).div_ceil(2);
        Self { length, half_bits, rounds: std::array::from_fn(|round| Purpose::new(seed, &format!("shuffle {round}"))) }
    }

    /// The number at a place, which must be below the length.
    ///
    /// A Feistel network permutes the numbers of an even count of bits. Applying it again to one that lands outside
    /// the range, which is called cycle walking, leaves a permutation of the range.
    pub fn at(&self, place: u64) -> u64 {
        let (mask, mut value) = ((1 << self.half_bits) - 1, place);
        loop {
            let (mut left, mut right) = (value >> self.half_bits, value & mask);
            for Purpose(key) in self.rounds {
                (left, right) = (right, left ^ (splitmix(key, right) & mask));
            }
            value = (left << self.half_bits) | right;
            if value < self.length {
                return value;
            }
        }
    }
}
