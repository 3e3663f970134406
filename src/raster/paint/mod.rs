//! Colours: where they come from, how they blend, and how a tile keeps them.

mod blend;
mod gather;
pub mod gradient;
mod pixels;
mod residuals;
mod texture;

pub use blend::{Color, composite, planes, scaled, splat};
pub use pixels::{Pixels, load};
pub use residuals::{PLAIN_STEPS, Residuals};
pub use texture::Sampler;
