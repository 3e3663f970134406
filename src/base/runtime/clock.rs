//! Where the time of renders goes, for the benchmarks.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use crate::base::choice::{Choice, choices};

choices! {
    /// The three on the GPU lie within the wait for it.
    Stage {
        Encode = "encode",
        Sort = "bin",
        Upload = "stage",
        Gpu = "wait",
        GpuUpload = "GPU upload",
        GpuShade = "GPU shade",
        GpuPack = "GPU pack",
        CopyOut = "copy out",
        Cpu = "paint",
    }
}

static RUNNING: AtomicBool = AtomicBool::new(false);
static NANOSECONDS: [AtomicU64; Stage::NAMES.len()] = [const { AtomicU64::new(0) }; _];

pub fn is_running() -> bool {
    RUNNING.load(Ordering::Relaxed)
}

pub fn add(stage: Stage, nanoseconds: u64) {
    NANOSECONDS[stage as usize].fetch_add(nanoseconds, Ordering::Relaxed);
}

pub fn timed<T>(stage: Stage, work: impl FnOnce() -> T) -> T {
    let start = is_running().then(Instant::now);
    let result = work();
    start.inspect(|start| add(stage, start.elapsed().as_nanos() as u64));
    result
}

/// Starts or stops the clock. Returns the seconds that all streams together spent in each stage since the last call.
pub fn switch(running: bool) -> Vec<(&'static str, f64)> {
    RUNNING.store(running, Ordering::Relaxed);
    let seconds = |stage: Stage| NANOSECONDS[stage as usize].swap(0, Ordering::Relaxed) as f64 / 1e9;
    Stage::NAMES.iter().map(|&(name, stage)| (name, seconds(stage))).collect()
}
