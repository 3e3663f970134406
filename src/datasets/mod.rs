//! The random choices of the built-in datasets, where NumPy would take longer over them than an engine over the pixels.
//!
//! Users count on getting the same scenes from every release, so any change to a formula here is a break. None of it
//! uses a renderer, whose rounding might differ between engines.

pub mod leaves;
mod palette;
mod placement;
mod random;
pub mod shapes;

pub use palette::{Palette, Rgb};
pub use placement::Rules;
pub use random::{Purpose, Shuffle};
