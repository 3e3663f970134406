//! Goes through the draws, and chooses how each is encoded.

mod draws;
mod periodic;
mod plan;
mod reach;

pub use draws::{Draws, Target};
pub use reach::rough_bounds;
