//! Turns the tree of a region into edges, and its figures into curves for the engines.

mod builder;
mod cache;
mod exact;
mod grown;
mod laps;
mod reach;
mod refine;
mod scribble;
mod shared;
mod tips;
mod unfitted;
pub mod valid;

pub use builder::Builder;
pub use cache::PathCache;
pub use exact::fitted;
pub use reach::{Precision, nearest_outline};
pub use unfitted::{needs_fit, stack_regions};
