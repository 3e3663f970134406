//! The classes of shapes.

pub mod font;
pub mod geometries;
pub mod leaves;
pub mod text;
