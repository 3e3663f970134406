//! Regions as edges.

pub mod centerline;
mod dash;
