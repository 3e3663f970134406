//! Shapes to arrays, with each pixel's value the area that is covered.
//!
//! ```text
//! shape, scene  ->  geometry, boundary  ->  lowering  ->  gpu | cpu  ->  the result
//! arrays, f64       one region, f64         tiles, f32    records
//! ```
//!
//! Only `bindings` knows Python, and only `gpu` knows wgpu. `docs/architecture.md` has the whole picture.

pub mod array;
#[cfg(feature = "python")]
mod bindings;
pub mod boundary;
pub mod choice;
pub mod color;
pub mod cpu;
pub mod edges;
pub mod engine;
pub mod error;
pub mod format;
pub mod geometry;
pub mod gpu;
pub mod labels;
pub mod limits;
pub mod lowering;
pub mod measure;
pub mod png_file;
pub mod preview;
pub mod raster;
pub mod records;
pub mod render;
pub mod rule;
pub mod runtime;
pub mod scene;
pub mod schedule;
pub mod shape;
pub mod stored;
