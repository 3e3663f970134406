//! Version 3 of the pickle format, which holds all that a canvas, a shape or a paint can have.
//!
//! Postcard writes fields and variants by position, without names, so their order is the format. Reading goes through
//! the usual constructors, which check a pickle like any other input.
//!
//! `upgrade` shares the types that have not changed since the version that it reads. Before changing one, copy it there.

mod pickle;
pub mod schema;
mod store;
mod tables;
pub mod values;

pub use pickle::Pickle;
pub use store::{Store, damaged};
pub use tables::{Tables, Writer};

pub const VERSION: u32 = 3;
