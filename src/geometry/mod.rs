//! One region of the plane, in f64: what a single element of a shape stands for.

mod bounds;
mod centerline;
mod curve;
mod dash;
pub mod edges;
mod figure;
mod glyph_fit;
pub mod level_set;
mod linear;
pub mod polygon;
mod rounding;
mod text;
mod tiling;
mod tree;
pub mod valid;

pub use curve::{Curve, cubics, is_gap};
pub use figure::{Cap, Centerline, Corners, Figure, FillRule, Join, RoundedBox, StrokeStyle};
pub use glyph_fit::{FitSize, GlyphFit, LARGEST_GLYPH};
pub use linear::{similarity_scale, stretches};
pub use rounding::is_same_point;
pub use text::{Glyph, PlacedGlyph, SetText, clear_line_height};
pub use tiling::{Copies, Tiling};
pub use tree::{Align, Band, Boolean, Geometry};
