//! What must hold for any input. The targets in `fuzz/` include these files.

pub mod common;
pub mod path;
pub mod pickle;
