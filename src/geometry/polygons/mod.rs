//! The true boundary of a region, as polygons in f64.
//!
//! Whatever has no closed form comes through here: curves are flattened (`pen`), figures traced
//! (`trace`, `stroke`), booleans worked out (`overlay`) and regions grown (`offset`). The result
//! winds exactly once round every point inside, so its edges alone give each pixel's area.
//!
//! All of it happens in a space whose unit is about a pixel, which the tolerances refer to.

mod chains;
mod contour;
mod field;
mod offset;
mod overlay;
mod pen;
mod resolve;
mod smooth;
mod stroke;
mod thin;
mod trace;
mod tree;
mod weave;

pub use contour::{Contour, Outline, convex_hull, edges, signed_area, simplified};
pub use field::Field;
pub use offset::without_slivers;
pub use overlay::Overlayer;
pub use resolve::Resolver;

/// The greatest height of an arc over the chord that stands for it.
pub const TOLERANCE: f64 = 4e-4;
/// Gaps and slivers thinner than twice this have no area, and so no boundary to stroke.
const SLIVER: f64 = 1e-6;
