//! Turns the tree of a region into edges.

mod builder;
mod cache;
mod glyphs;
mod reach;
pub mod valid;

pub use builder::Builder;
pub use cache::PathCache;
pub use reach::nearest_outline;
