//! The records of what a draw is painted with.

pub mod ink;
mod texture;
