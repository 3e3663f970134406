//! Where the time of renders goes, for the benchmarks.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::choice::{Choice, choices};

choices! {
    Stage { Lower = "lower", Sort = "sort", Upload = "upload", Gpu = "gpu", CopyOut = "copy out", Cpu = "paint" }
}

static NANOSECONDS: [AtomicU64; Stage::NAMES.len()] = [const { AtomicU64::new(0) }; _];

pub fn timed<T>(stage: Stage, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    NANOSECONDS[stage as usize].fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
    result
}

/// The seconds that all lanes together have spent in each stage since the last call.
pub fn take() -> Vec<(&'static str, f64)> {
    let seconds = |stage: Stage| NANOSECONDS[stage as usize].swap(0, Ordering::Relaxed) as f64 / 1e9;
    Stage::NAMES.iter().map(|&(name, stage)| (name, seconds(stage))).collect()
}
