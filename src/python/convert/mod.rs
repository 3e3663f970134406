//! Python's values, as ours.

mod arrays;
pub mod colors;
pub mod geojson;
mod matrices;
mod numbers;
mod options;
mod pickles;
mod pixels;
pub mod points;
mod ragged;
mod samples;

pub use arrays::{Any, Meaning, Untyped, as_array, is_list, read, to_vec};
pub use matrices::{extent_of, matrices};
pub use numbers::{Number, arguments, checked_dims, count, fixed, flags, integers, numbers, scalar};
pub use options::{Flag, Name, Setting, choice, is_path, not_one_of, text};
pub use pickles::{Reduced, reduced};
pub use pixels::GivenPixels;
pub use samples::GivenSamples;
