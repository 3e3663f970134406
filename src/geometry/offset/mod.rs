//! Regions that are defined by distances from others: offsets and smooth booleans.

mod corners;
mod fillet;
mod normals;
mod offsetter;
pub mod smooth;

pub use corners::Hairpins;
pub use offsetter::{Frame, Offsetter};
