//! Makes the GPU fail on purpose, for the tests of recovery.

use std::sync::atomic::{AtomicU64, Ordering};

static LOSSES: AtomicU64 = AtomicU64::new(0);
static RECEIPTS: AtomicU64 = AtomicU64::new(0);
static COMPILATIONS: AtomicU64 = AtomicU64::new(0);
static LARGEST_BUFFER: AtomicU64 = AtomicU64::new(u64::MAX);

pub struct Injection {
    /// The device is destroyed before so many submissions.
    pub losses: u64,
    /// So many draw lists whose masks a shader makes get no receipt, as when a driver ends that shader's loops.
    pub receipts: u64,
    /// So many pipelines do not compile.
    pub compilations: u64,
    /// Larger buffers are refused, as if memory had run out.
    pub largest_buffer: u64,
}

/// Returns how many of the faults that were last asked for have not happened.
pub fn inject(Injection { losses, receipts, compilations, largest_buffer }: Injection) -> u64 {
    LARGEST_BUFFER.store(largest_buffer, Ordering::Relaxed);
    let counts = [(&LOSSES, losses), (&RECEIPTS, receipts), (&COMPILATIONS, compilations)];
    counts.into_iter().map(|(left, count)| left.swap(count, Ordering::Relaxed)).sum()
}

fn takes_one(left: &AtomicU64) -> bool {
    left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
}

pub(super) fn loses_device() -> bool {
    takes_one(&LOSSES)
}

pub(super) fn loses_receipt() -> bool {
    takes_one(&RECEIPTS)
}

pub(super) fn fails_to_compile() -> bool {
    takes_one(&COMPILATIONS)
}

pub(super) fn has_room_for(bytes: u64) -> bool {
    bytes <= LARGEST_BUFFER.load(Ordering::Relaxed)
}
