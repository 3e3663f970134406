//! Shapes to arrays, with each pixel's value the area that is covered.
//!
//! ```text
//! python -> scene -> geometry -> encoding -> engine::{gpu, cpu} -> output
//!           shapes,  one region, tiles and   pixels                images, labels,
//!           paint    its edges   their steps                       distances
//! ```
//!
//! `encoding` writes the `records`, and `raster` runs them on the host. `stored` is the pickle format,
//! `datasets` chooses the built-in datasets' scenes, and `base` is what all the others share.
//! `docs/architecture.md` has the whole picture.

pub mod base;
pub mod datasets;
pub mod encoding;
pub mod engine;
pub mod geometry;
pub mod output;
#[cfg(feature = "python")]
mod python;
pub mod raster;
pub mod records;
pub mod scene;
pub mod stored;
