//! What all of encoding works with: the wanted tiles, the settings, and the cells and parts that it fills.

mod cells;
mod part;
mod pixel_rect;
mod reductions;
mod routes;
mod settings;
mod work_unit;

pub use cells::{Cells, CutTiles, DynEmit, Emit, TileBlock, TileCell, side_by_side};
pub use part::{GROUPS, LayerCells, Marks, Part};
pub use pixel_rect::{NO_PIXELS, PixelRect, around, common, pixels_of, pixels_over, rounded};
pub use reductions::{Reductions, reduced};
pub use routes::Route;
pub use settings::Settings;
pub use work_unit::{Grid, Spot, View, WorkUnit};
