//! Fuzzes path data, through to edges and pixels.

#![no_main]

#[path = "../tests/fuzz/checks/common.rs"]
mod common;
#[path = "../tests/fuzz/checks/path.rs"]
mod path;

libfuzzer_sys::fuzz_target!(|input: &[u8]| path::check(input));
