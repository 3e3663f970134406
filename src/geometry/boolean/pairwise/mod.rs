//! A shortcut past the sweep, for a few edges that cross plainly. It declines all else.

mod arrangement;
mod few;

pub use arrangement::Arrangement;
pub use few::plain_boundary;
