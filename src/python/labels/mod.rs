//! The `Annotations` class.

pub mod annotations;
mod exports;
mod fields;
mod flow;
