//! Booleans of regions that are made of edges.
//!
//! They stay unresolved (`csg`) for as long as they can, and a large one is cut into cells (`cell`). A shader takes a cell
//! as it is. The CPU engine, an offset and a label need the edges that bound the region (`outline`).

mod cell;
mod clip;
mod confine;
mod csg;
mod layers;
mod outline;
mod pairwise;
pub mod sweep;
mod visibility;

pub use cell::{Axis, Cell, PLANE, cut_across, halves, sides_of, wall_steps};
pub use clip::Clip;
pub use confine::{confined, leaf_within};
pub use csg::{Csg, Leaf, Winding, winding_step};
pub use layers::Layers;
pub use outline::{Outline, boundary_edges, closed_boundary};
pub use pairwise::{Arrangement, plain_boundary};
pub use sweep::{BARE, Overlay, Seen, contours, for_each_boundary_edge, is_sliver, simplified};
pub use visibility::{COVER, Cover, Visibility};
