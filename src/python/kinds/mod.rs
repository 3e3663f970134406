//! The classes of shapes.

mod declare;
pub mod font;
pub mod geometries;
pub mod leaves;
pub mod text;
