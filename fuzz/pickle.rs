//! Fuzzes the pickle readers.

#![no_main]

#[path = "../tests/fuzz/checks/common.rs"]
mod common;
#[path = "../tests/fuzz/checks/pickle.rs"]
mod pickle;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|input: &[u8]| pickle::check(input));

// Changing bytes seldom makes two numbers equal, or one extreme, so half of all mutations replace a whole float.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    // Nothing marks a float, but other bytes seldom read as one of an ordinary size.
    let windows = data[..size].windows(8).map(|bytes| f64::from_le_bytes(bytes.try_into().unwrap()));
    let floats: Vec<_> = windows.enumerate().filter(|(_, value)| (1e-3..1e6).contains(&value.abs())).collect();
    if floats.is_empty() || rng.bool() {
        return fuzzer_mutate(data, size, max_size);
    }
    let [(at, old), (_, other)] = [(); 2].map(|()| floats[rng.usize(..floats.len())]);
    let new = match rng.u8(..6) {
        0 => other,
        1 => other + 10f64.powi(rng.i32(-16..0)),
        2 => old * 10f64.powi(rng.i32(-20..20)),
        3 => old * 10f64.powi(rng.i32(-308..308)),
        4 => -old,
        _ => rng.choice([0.0, 5e-324, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN]).unwrap(),
    };
    data[at..at + 8].copy_from_slice(&new.to_le_bytes());
    size
});
