//! From one draw to its regions, and from those to steps.

mod clips;
pub mod direct;
mod effects;
pub mod layer;
mod region;
pub mod steps;

pub use clips::{Clipper, Clips};
pub use effects::Regions;
pub use region::Region;
