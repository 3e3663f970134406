//! Turns the tree of a region into edges, and its figures into curves for the engines.

mod builder;
mod cache;
mod grown;
mod laps;
mod reach;
mod refine;
mod shared;
mod tips;
mod unfitted;
pub mod valid;

pub use builder::Builder;
pub use cache::PathCache;
pub use reach::{Precision, nearest_outline};
pub use unfitted::stack_regions;
