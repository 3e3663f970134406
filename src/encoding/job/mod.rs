//! One render, from its work units to their draw lists.

mod areas;
mod draw_list;
mod runs;
mod spec;
mod underlay;
pub mod windows;

pub use draw_list::{DrawList, Encoder, MOST_LIST_BYTES};
pub use spec::{Blur, Content, Job};
