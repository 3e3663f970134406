//! The paint options of a drawing call, and the classes that they take.

pub mod gradients;
pub mod keywords;
pub mod slips;
pub mod texture;
