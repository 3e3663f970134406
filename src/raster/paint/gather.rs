//! Sixteen loads from places that a vector gives, which `fearless_simd` does not offer.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// A place past the end gives the last word. There must be from 1 to 2^31 words.
#[inline(always)]
pub fn gather<S: Simd>(words: &[u32], places: u32x16<S>) -> u32x16<S> {
    assert!((1..=1 << 31).contains(&words.len()));
    let places = places.min(words.len() as u32 - 1);
    #[cfg(target_arch = "x86_64")]
    if places.simd.level().as_avx512().is_some() {
        use std::arch::x86_64::_mm512_i32gather_epi32;
        // SAFETY: the processor has AVX-512, and each place is below both the number of words and 2^31.
        let found = unsafe { _mm512_i32gather_epi32::<4>(places.into(), words.as_ptr().cast()) };
        return found.simd_into(places.simd);
    }
    #[cfg(target_arch = "x86_64")]
    if places.simd.level().as_avx2().is_some() {
        use std::arch::x86_64::{__m256i, _mm256_i32gather_epi32};
        let [low, high]: [__m256i; 2] = bytemuck::cast(places.to_array());
        let start = words.as_ptr().cast();
        // SAFETY: the processor has AVX2, and each place is below both the number of words and 2^31.
        let found = unsafe { [_mm256_i32gather_epi32::<4>(start, low), _mm256_i32gather_epi32::<4>(start, high)] };
        return u32x16::load_array(places.simd, bytemuck::cast(found));
    }
    u32x16::load_array(places.simd, places.to_array().map(|place| words[place as usize]))
}
