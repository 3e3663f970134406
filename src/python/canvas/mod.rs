//! The `Canvas` class. `kinds` adds a method to it for each kind of shape.

pub mod class;
pub mod datasets;
mod drawing;
pub mod rendering;
