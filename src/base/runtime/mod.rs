//! Threads, memory and cancellation that stay sound across `fork` and at exit.

pub mod clock;
mod memo;
pub mod memory;
pub mod pool;
mod process;
mod room;
pub mod stop;
pub mod threads;

use std::sync::atomic::{AtomicU64, Ordering};

pub use memo::{Memo, once, once_made};
pub use process::{PerProcess, fork_epoch, lock};
pub use room::{Growth, collected, filled_vec, require, reserve, reserved_vec};
pub use stop::Stop;

/// A number that no other call returns. Unlike an address, it is not used again when its owner dies.
pub fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Runs one level of a recursion over a shape's tree, on a new stack if this one runs low.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
