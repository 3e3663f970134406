//! From a scene in f64 to the tiles' lists of steps, which both engines read.
//!
//! A picture is cut into [`WorkUnit`]s, and a work unit's draws into [`DrawList`]s, so that memory is bounded
//! whatever the job. Nothing that a tile's steps hold depends on those cuts, and so no pixel does.

mod aliasing;
mod blurred;
mod cells;
mod centres;
mod clips;
mod crowd;
mod distances;
mod draw;
mod draw_list;
mod draws;
mod exact;
mod field;
mod glyphs;
mod ink;
mod job;
mod layer;
mod part;
mod periodic;
mod polygon;
mod primitive;
mod program;
mod quadrature;
mod reach;
mod reductions;
mod region;
mod regions;
mod runs;
mod settings;
pub mod specks;
mod tape;
mod texture;
mod underlay;
pub mod windows;
mod work_unit;

pub use clips::{Clipper, Clips};
pub use distances::SceneDistances;
pub use draw_list::{DrawList, Encoder};
pub use draws::Target;
pub use job::{Blur, Content, Job};
pub use region::Region;
pub use work_unit::{View, WorkUnit};
