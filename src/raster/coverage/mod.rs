//! How much of each pixel a region covers, or how far away it is.

mod accumulate;
pub mod arcs;
pub mod area;
pub mod blurred;
pub mod distance;
pub mod field;
mod glyph;
mod spans;
mod walk;

pub use accumulate::{Accumulator, TileCoverage};
pub use blurred::BLUR_REACH;
pub use distance::SOFT_REACH;
pub use glyph::GlyphPlacement;
pub use spans::{Scanner, Span};
