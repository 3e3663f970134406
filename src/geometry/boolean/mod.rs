//! Booleans of regions that are made of edges.
//!
//! They stay unresolved (`csg`) for as long as they can, and a large one is cut into cells (`cell`). An engine takes a cell
//! as it is. Offsets and distances need the edges that bound a region (`boundary`), and labels those of what shows of it
//! (`stacking`). Both sweep, unless `pairwise` can do it quicker. The measures of curved regions need no edges (`curved`).

mod boundary;
mod cell;
mod clip;
mod confine;
mod csg;
mod curved;
mod layers;
mod outline;
mod pairwise;
mod piles;
mod stacking;
mod sweep;
mod visibility;

pub use boundary::{boundary_edges, for_each_boundary_edge, is_near, simplified};
pub use cell::{Cell, PLANE, cut_across, halves, sides_of, wall_steps};
pub use clip::Clip;
pub use confine::{confined, leaf_within};
pub use csg::{Csg, Leaf, Winding, winding_step};
pub use curved::{CurvedStack, LeafTree};
pub use layers::Layers;
pub use outline::{Outline, closed_boundary};
pub use piles::{MANY_PARTS, share_in_piles, united};
pub use stacking::{Scratch, Stacking, Tally};
pub use sweep::{BARE, Overlay, Seen, contours, is_sliver};
#[cfg(test)]
pub use {pairwise::plain_boundary, sweep::sweep};
