//! The mean, over a pixel, of anything that changes only at edges: coverage where chains meet, and colour at a seam.
//!
//! The pixel is cut into slabs, at each height where an edge ends, crosses another or leaves by a side. In a slab the
//! edges lie side by side, in the order of the areas on their right, with a strip between each two. That needs no
//! tolerance: two in the wrong order have next to nothing between them. `shaders/sweep.wgsl` does the same job.

mod arcs;
mod few;
mod many;

pub use arcs::{Arcs, PixelEdge, add_wall, integral};
pub use few::{AT_CORNER, FEW_EDGES, FewEdges, Filling, LEAF_BITS};
pub use many::PixelSweep;
