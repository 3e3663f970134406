//! Counts the ways that draws have taken, so that tests can tell which one ran.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::choice::{Choice, choices};

choices! {
    /// The first three count draws. `SweepLine` counts cells, and `Crowded` the tiles that a shader left to the host.
    Route {
        ClosedForm = "closed form",
        Curves = "curves",
        Host = "host",
        SweepLine = "sweep line",
        Crowded = "crowded",
    }
}

static COUNTS: [AtomicU64; Route::NAMES.len()] = [const { AtomicU64::new(0) }; _];

impl Route {
    pub fn count(self, count: u32) {
        COUNTS[self as usize].fetch_add(count.into(), Ordering::Relaxed);
    }

    /// The counts since the last call.
    pub fn take_counts() -> Vec<(&'static str, u64)> {
        Self::NAMES.iter().map(|&(name, route)| (name, COUNTS[route as usize].swap(0, Ordering::Relaxed))).collect()
    }
}
