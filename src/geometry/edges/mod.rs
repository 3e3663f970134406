//! Regions as edges and a boolean tree, which is how both engines take them.
//!
//! An edge is a line or a circular arc (`segment`). Each figure is traced with those (`trace`, `stroke`, `pen`), and
//! other curves are fitted with arcs (`fit`). Booleans stay unresolved (`csg`), and so do the loops of strokes and
//! offsets (`parallel`, `offset`). A large region is cut into cells (`cell`).
//!
//! A shader takes a cell as it is. The CPU engine, and an offset, first find the edges that bound the region (`sweep`).

mod arrangement;
mod build;
mod cache;
mod cell;
mod clip;
mod confine;
mod corners;
mod csg;
mod few;
mod fillet;
mod fit;
mod glyphs;
mod layers;
mod moments;
mod nearest;
mod normals;
mod offset;
mod outline;
mod parallel;
mod pen;
mod polyline;
mod reach;
mod segment;
mod smooth;
mod stroke;
mod sweep;
#[cfg(test)]
mod tests;
mod tolerance;
mod trace;
mod visibility;

pub use arrangement::Arrangement;
pub use build::Builder;
pub use cache::PathCache;
pub use cell::{Axis, Cell, PLANE, cut_across, halves, sides_of, wall_steps};
pub use clip::Clip;
pub use confine::leaf_within;
pub use csg::{Csg, Leaf, Winding, winding_step};
pub use few::plain_boundary;
pub use layers::Layers;
pub use moments::{Moments, exact_bulge};
pub use nearest::EdgeTree;
pub use outline::{Outline, boundary_edges, closed_boundary};
pub use reach::nearest_outline;
pub use segment::{Segment, bounding_box, greater, lesser, rectangle};
pub use sweep::{BARE, Overlay, Seen, contours, for_each_boundary_edge, is_sliver, simplified};
pub use tolerance::{FIT, SLIVER, sliver_within};
pub use visibility::{COVER, Cover, Visibility};
