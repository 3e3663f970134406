//! One region of the plane, in f64: what a single element of a shape stands for.
//!
//! `build` turns a `region` into edges, each a line or a circular arc (`curve`). It has `trace` draw the figures, and
//! `offset` grow and join them. The result is a tree of `boolean` operations on chains of edges.

mod boolean;
mod build;
mod curve;
mod offset;
mod query;
mod region;
#[cfg(test)]
mod tests;
mod trace;

pub use boolean::{
    BARE, Cell, Clip, Csg, CurvedStack, Layers, Leaf, Outline, Overlay, PLANE, Scratch, Seen, Stacking, Tally, Winding,
    boundary_edges, closed_boundary, contours, cut_across, for_each_boundary_edge, halves, is_sliver, leaf_within,
    sides_of, wall_steps, winding_step,
};
pub use build::{Builder, PathCache, Precision, fitted, nearest_outline, needs_fit, stack_regions, valid};
pub use curve::{
    Axis, BoxTree, Curve, Fit, Moments, NOWHERE, Segment, bounding_box, cubics, exact_bulge, greater, is_gap,
    is_same_point, length, lesser, level_set, rectangle, similarity_scale, stretches, union,
};
pub use query::{EdgeTree, Polygon, convex_hull, flattened, sides, signed_area, simplified};
pub use region::{
    Align, Band, Boolean, Cap, Centerline, Copies, Corners, Figure, FillRule, Geometry, Glyph, Join, PlacedGlyph,
    Prepared, RoundedBox, SetText, SharedOutline, SharedOutlines, StrokeStyle, Tiling, clear_line_height,
};
pub use trace::{
    CurveRecord, PEN_UP, Paper, Pen, SHARE_BITS, Script, TURNS, Written, density, pen_shape, pieces_per_radian, trace,
};
