//! Annotations: which object is where, and how much of it shows.
//!
//! Maps and masks are rendered by an engine. Areas, boxes, polygons and the weights of fields and sums come from the
//! edges of the visible parts, in f64, so they are finer than a pixel and the same on every engine.

mod annotator;
mod block;
mod centroids;
mod coverage;
mod curves;
mod flow;
mod keypoints;
mod measures;
mod outlines;
mod parts;
mod products;
mod surveyor;
mod tally;
mod visible;

pub use annotator::Annotator;
pub use flow::Sequences;
pub use keypoints::Keypoint;
pub use products::{Reduction, Sparse};
pub use tally::{Measures, corners};
