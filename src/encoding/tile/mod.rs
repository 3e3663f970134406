//! Cuts one region into tiles, in each of the forms that the engines take.

mod boundary;
mod centres;
mod crowd;
mod curves;
mod distances;
mod exact;
mod field;
mod operand;
mod primitive;
mod program;
pub mod tape;

pub use crowd::{Crowd, MANY_LEAVES};
pub use curves::programs;
pub use distances::{Distances, SceneDistances};
pub use exact::{Exact, halves, whole_tiles};
pub use field::{Field, Reading};
pub use primitive::{PlacedPrimitive, soft_box};
pub use program::cells as block_cells;
