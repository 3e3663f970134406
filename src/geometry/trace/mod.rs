//! The contours of each figure. A stroke keeps its loops, and a fill rule makes up for them.
//!
//! A `pen` draws them on one of four papers: `edges` for the host, a `script` for the engines, `links` for an offset,
//! or `monotones` for a stack of curves.

mod centerline;
mod chain;
mod dash;
mod edges;
mod figures;
mod links;
mod monotones;
mod parallel;
mod pen;
pub mod polyline;
mod script;
mod stroke;

pub use centerline::distinct;
pub use chain::{Chain, Link, smooth_links};
pub use edges::{Edges, overflow, too_many_edges};
pub use figures::{path, trace};
pub use links::Links;
pub use monotones::Monotones;
pub use parallel::Parallel;
pub use pen::{Paper, Pen};
pub use polyline::simplify;
pub use script::{CurveRecord, PEN_UP, SHARE_BITS, Script, TURNS, Written, density, pen_shape, pieces_per_radian};
