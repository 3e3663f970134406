//! What one element of a shape stands for: placed figures, and operations on them.

mod bounds;
mod figure;
mod prepared;
mod text;
mod tiling;
mod tree;

pub use figure::{Cap, Centerline, Corners, Figure, FillRule, Join, RoundedBox, StrokeStyle};
pub use prepared::{Prepared, SharedOutline, SharedOutlines};
pub use text::{Glyph, PlacedGlyph, SetText, clear_line_height};
pub use tiling::{Copies, Tiling};
pub use tree::{Align, Band, Boolean, Geometry};
