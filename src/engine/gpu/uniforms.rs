//! What the shaders are told about a dispatch, and how their workgroups are laid out.

use crate::base::record::records;
use crate::records::{TILE, TILE_PIXELS};

/// In a task's tile: start from what the canvas holds, not from the background.
pub const RESUMES: u32 = 1 << 31;
/// Listed pixels lie in rows of this many, and their workgroups have this many invocations.
pub const LIST_COLUMNS: u32 = 256;
pub const LIST_GROUP: u32 = 64;
/// A slot has a mask, and then for a program the groups of nodes in each row.
pub const SLOT_WORDS: usize = TILE_PIXELS + TILE;
/// So many invocations share a pixel that is swept, since all wait for the one with the most edges, and one that is
/// sampled.
pub const BANDS: u32 = 4;
pub const CROWD_BANDS: u32 = 32;
/// The workgroups for fittings lie in rows of this many.
pub const FIT_COLUMNS: u32 = 1 << 15;
/// In a receipt: a pixel is left to the host.
pub const CROWDED: u32 = 2;
/// Words of the result for each workgroup of the packing stage.
pub const GROUP_WORDS: u32 = 256;
/// Pixels for each workgroup of a convolution.
pub const GROUP_PIXELS: u32 = 64;

records! {
    pub struct PassUniform {
        /// The top left pixel of the work unit's first tile.
        pub origin: [i32; 2],
        pub tile_columns: u32,
        pub tiles_per_image: u32,
        pub first_task: u32,
        pub tasks: u32,
        pub first_slot: u32,
        /// The fittings follow the steps, in the same form.
        pub first_fitting: u32,
        pub fittings: u32,
        pub linear_light: u32,
        /// A [`Seamless`](crate::records::Seamless).
        pub seamless: u32,
        /// Where these start in `Status.scratch`: the flags of slots and of tiles, the pixels' counts, and the masks.
        pub first_flag: u32,
        pub first_tile_flag: u32,
        pub first_count: u32,
        pub first_mask: u32,
        /// Where the residuals start in `canvas`.
        pub first_residual: u32,
        /// Where `paints` has the colours that the pixels started from, or 0 if that was the background.
        pub first_start: u32,
        /// Of one swept pixel and of one seam, after which it is flagged and `alarm` goes into the receipt.
        pub most_turns: u32,
        pub most_seam_turns: u32,
        pub alarm: u32,
        /// Where `paints` has the corner of each tile of a layer's cells, or 0 for the tiles of a work unit.
        pub first_origin: u32,
        pub padding: u32,
    }

    pub struct Packing {
        /// The first wanted pixel, from the corner of the first tile, and how many are wanted.
        pub skipped: [u32; 2],
        pub size: [u32; 2],
        pub tile_columns: u32,
        pub tiles_per_image: u32,
        pub images: u32,
        pub dtype: u32,
        pub channels: u32,
        pub planar: u32,
        pub premultiplied: u32,
        pub linear_light: u32,
        /// Where the work unit lies in `packed`.
        pub first_word: u32,
        pub word_count: u32,
        /// Whether the shading stage packs its own pixels.
        pub fused: u32,
        pub serial: u32,
    }

    /// How a canvas buffer is laid out.
    pub struct Tiles {
        /// The top left of its first tile.
        pub origin: [u32; 2],
        pub columns: u32,
        pub per_image: u32,
    }

    pub struct ConvolutionUniform {
        pub cell_tiles: Tiles,
        pub pixel_tiles: Tiles,
        /// The window's pixels.
        pub corner: [u32; 2],
        pub size: [u32; 2],
        /// The rows of cells that they need.
        pub first_row: u32,
        pub rows: u32,
        pub images: u32,
        pub linear_light: u32,
        /// See [`Sampling`](crate::raster::convolve::Sampling).
        pub cells: u32,
        pub pixels: u32,
        pub margin: u32,
        pub padding: u32,
    }
}
