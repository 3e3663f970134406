//! How much of each pixel a region covers, or how far away it is.

pub mod area;
pub mod blurred;
mod boundary;
pub mod distance;
pub mod field;

mod spans;
mod walk;

pub use blurred::BLUR_REACH;
pub use boundary::BoundarySums;
pub use distance::SOFT_REACH;

pub use spans::{Scanner, Span};
