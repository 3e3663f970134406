//! What users ask of a scene or a shape: pictures, distances, labels and measurements.

pub mod labels;
pub mod measure;
pub mod png_file;
pub mod preview;
pub mod render;
