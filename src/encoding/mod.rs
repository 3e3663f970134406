//! From a scene in f64 to the tiles' lists of steps, which both engines read.
//!
//! A picture is cut into [`Window`]s, and a window's draws into [`Layer`]s, so that memory is bounded
//! whatever the job. Nothing that a tile's steps hold depends on those cuts, and so no pixel does.

mod backdrop;
mod cells;
mod crowd;
mod draw;
mod exact;
mod field;
mod ink;
mod job;
mod layer;
mod part;
mod patch;
mod primitive;
mod program;
mod region;
mod runs;
mod settings;
mod tape;
mod window;

pub use field::DistanceField;
pub use job::{Content, Job, Target};
pub use layer::{Layer, Lowerer};
pub use region::Region;
pub use window::{View, Window};
