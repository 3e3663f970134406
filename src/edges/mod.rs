//! Regions as edges.

pub mod centerline;
mod dash;
pub mod fit;
pub mod segment;
pub mod cell;
pub mod csg;
pub mod sweep;
pub mod parallel;
pub mod pen;
pub mod stroke;
pub mod tolerance;
pub mod trace;
