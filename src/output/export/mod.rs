//! Results in the formats of other programs.

pub mod coco;
pub mod png_file;
mod polygons;
pub mod rle;
pub mod yolo;
