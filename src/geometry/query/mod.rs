//! Questions about an outline.

mod nearest;
mod polygon;

pub use nearest::{EdgeTree, from_box};
pub use polygon::{Polygon, convex_hull, flattened, sides, signed_area, simplified};
