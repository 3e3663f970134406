//! Python's values, as ours.

mod arrays;
pub mod colors;
pub mod geojson;
pub mod matrices;
pub mod numbers;
mod options;
mod pickles;
mod pixels;
pub mod points;
mod ragged;
mod samples;

pub use arrays::{Any, Meaning, Untyped, as_array, is_list, read, to_vec};
pub use options::{Flag, Name, choice, is_path, not_one_of, text};
pub use pickles::{Reduced, reduced};
pub use pixels::GivenPixels;
pub use samples::GivenSamples;
