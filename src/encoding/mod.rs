//! From a scene in f64 to the tiles' lists of steps, which both engines read.
//!
//! A picture is cut into [`WorkUnit`]s, and a work unit's draws into [`DrawList`]s, so that memory is bounded
//! whatever the job. Nothing that a tile's steps hold depends on those cuts, and so no pixel does.

mod blur;
mod frame;
mod job;
mod lower;
mod paint;
mod route;
mod tile;

pub use blur::specks;
pub use frame::{LayerCells, Route, View, WorkUnit};
pub use job::windows::{self, Window};
pub use job::{Blur, Content, DrawList, Encoder, Job, MOST_LIST_BYTES};
pub use lower::{Clipper, Clips, Region};
pub use route::Target;
pub use tile::SceneDistances;
