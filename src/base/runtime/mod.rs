//! Threads, memory and cancellation that stay sound across `fork` and at exit.

pub mod clock;
pub mod memory;
pub mod pool;
mod process;
pub mod stop;
pub mod threads;

pub use process::{PerProcess, fork_epoch, lock};
pub use stop::Stop;

/// Runs one level of a recursion over a shape's tree, on a new stack if this one runs low.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
