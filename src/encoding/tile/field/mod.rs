//! A region's true signed distance, for soft edges, distance gradients, the classic kinds of antialiasing and the
//! distance itself.
//!
//! The `cutter` halves a cell until it is small and has few `candidates` for the nearest edge of an `outline`, and the
//! engine then chooses among those.

mod candidates;
mod cutter;
mod outline;

pub use outline::{Field, Reading};
