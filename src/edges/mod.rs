//! Regions as edges.

pub mod centerline;
mod dash;
pub mod fit;
pub mod segment;
pub mod cell;
pub mod csg;
pub mod sweep;
