//! What users ask of a scene or a shape: pictures, distances, labels and measurements.

pub mod export;
pub mod labels;
pub mod measure;
pub mod preview;
pub mod render;
