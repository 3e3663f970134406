//! From one draw to its regions, and from those to steps.

mod clips;
mod effects;
pub mod layer;
mod region;
pub mod steps;

pub use clips::{Clipper, Clips};
pub use effects::Regions;
pub use region::Region;
