//! What one element of a shape stands for: placed figures, and operations on them.

mod bounds;
mod figure;
mod glyph_fit;
mod text;
mod tiling;
mod tree;

pub use figure::{Cap, Centerline, Corners, Figure, FillRule, Join, RoundedBox, StrokeStyle};
pub use glyph_fit::{FitSize, GlyphFit, LARGEST_GLYPH};
pub use text::{Glyph, PlacedGlyph, SetText, clear_line_height};
pub use tiling::{Copies, Tiling};
pub use tree::{Align, Band, Boolean, Geometry};
