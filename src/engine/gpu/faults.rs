//! Makes the GPU fail on purpose, for the tests of recovery.

use std::sync::atomic::{AtomicU64, Ordering};

static LOSSES: AtomicU64 = AtomicU64::new(0);
static LARGEST_BUFFER: AtomicU64 = AtomicU64::new(u64::MAX);

/// Destroys the device before each of the next `losses` submissions, and refuses larger buffers as if memory had run
/// out.
///
/// Returns how many of the losses that were last asked for have not happened.
pub fn inject(losses: u64, largest_buffer: u64) -> u64 {
    LARGEST_BUFFER.store(largest_buffer, Ordering::Relaxed);
    LOSSES.swap(losses, Ordering::Relaxed)
}

pub(super) fn loses_device() -> bool {
    LOSSES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
}

pub(super) fn has_room_for(bytes: u64) -> bool {
    bytes <= LARGEST_BUFFER.load(Ordering::Relaxed)
}
