//! What every other module may use: errors and limits, arrays, colours, pixel formats, threads and memory.

pub mod array;
pub mod choice;
pub mod color;
pub mod error;
pub mod format;
pub mod limits;
pub mod missing;
pub mod record;
pub mod rule;
pub mod runtime;
pub mod strided;
pub mod tolerance;
