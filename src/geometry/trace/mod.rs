//! The edges of each figure. A stroke keeps its loops, and a fill rule makes up for them.

mod centerline;
mod dash;
mod figures;
mod parallel;
mod pen;
pub mod polyline;
mod stroke;

pub use figures::trace;
pub use parallel::{Link, Parallel, reverse, smooth_links};
pub use pen::{Pen, overflow, too_many_edges};
pub use stroke::stroke;
