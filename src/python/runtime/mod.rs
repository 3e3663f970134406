//! Living with the interpreter: its exceptions, its lock, its signals and its exit.

pub mod errors;
mod exit;
pub mod jobs;

pub use exit::{guard_thread, stop_jobs_at_exit};
