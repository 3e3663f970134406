//! Tiles, and the steps that paint them.

use crate::base::choice::choices;
use crate::base::record::{codes, records};

/// The side of a tile, in pixels.
pub const TILE: usize = 16;
/// Pixels are numbered by blocks of 4 x 4, row by row within the tile and within the block.
pub const TILE_PIXELS: usize = TILE * TILE;
/// How many parts a draw list can have.
pub const MAX_PARTS: usize = 64;
/// How many values a boolean tape can stack in a shader.
pub const STACK_DEPTH: u32 = 8;
/// The most loop turns that one region takes in one tile. A denser one becomes a mask.
pub const MAX_WORK: u32 = 256;
/// With [`Seamless::Auto`], a pixel with the edges of more draws is not swept. Opaque ones are sampled there.
pub const MAX_SWEPT_DRAWS: usize = 8;
/// The most rows of samples in a pixel, the share of a sample by which each is shifted from the one before, and what
/// makes a random column of the square of its number.
pub const SAMPLE_ROWS: usize = 1024;
pub const ROW_SHIFT: f32 = 0.618_034;
pub const ROW_MIXER: u32 = 0x9e37_79b1;
/// A distance that stands for infinity, which shaders cannot count on.
pub const FAR: f32 = 1e18;

/// The position of a pixel of a tile in the order of blocks.
#[inline]
pub const fn pixel_index(x: usize, y: usize) -> usize {
    (y / 4 * 4 + x / 4) * 16 + y % 4 * 4 + x % 4
}

choices! {
    /// How a pixel's coverage is found.
    Antialias { Exact = "exact", Linear = "linear", Smoothstep = "smoothstep", Off = "none" }
}

codes! {
    /// Where a pixel is the average of the finished scene, and not of its draws blended in order.
    pub enum Seamless {
        Never,
        /// Within the bounds for crowds.
        Auto,
        Always,
    }

    /// What a step's index points to. All but a disc are among the words.
    pub enum Source {
        /// The whole tile is inside.
        Solid,
        Disc,
        Box,
        /// A [`MaskRecord`](super::MaskRecord).
        Mask,
        /// The same, with a program that has its edges.
        Outlined,
        /// A number for each row, whose bits are the pixel centres that are inside.
        Centres,
        /// A box with a soft edge, in units of the feather.
        Soft,
        /// A [`FieldRecord`](super::FieldRecord) of few edges, for the classic kinds of antialiasing.
        Field,
        /// The same for a distance that is measured. The engine chooses among its edges.
        MeasuredField,
        /// The same for a soft edge, in units of the feather.
        SoftField,
        /// A [`Program`](super::Program). The CPU engine makes masks of it at once, so only shaders get these.
        Program,
        /// A [`BlurredRecord`](super::BlurredRecord).
        Blurred,
        /// These four take two signed distances off the stack.
        Union,
        Intersect,
        Subtract,
        Xor,
    }

    pub enum Action {
        /// These paint, and so end a draw.
        Normal,
        Add,
        Multiply,
        Screen,
        Darken,
        Lighten,
        Erase,
        /// `Normal`, of an opaque colour over the whole tile: earlier steps can go.
        Cover,
        /// Keeps the coverage inside a stroke's band. The next paint takes this step's colour there.
        Hold,
        /// Stacks a signed distance.
        Push,
        /// Keeps a signed distance for distance gradients.
        Measure,
    }
}

impl Source {
    /// Whether a pixel can be cut along it. Any other covers its share of a pixel evenly.
    #[inline]
    pub fn has_edges(self) -> bool {
        matches!(self, Self::Disc | Self::Box | Self::Outlined | Self::Program)
    }

    /// Whether the GPU makes its mask in a stage of its own.
    #[inline]
    pub fn is_staged(self) -> bool {
        matches!(self, Self::MeasuredField | Self::SoftField | Self::Program | Self::Blurred)
    }

    #[inline]
    pub fn combines(self) -> bool {
        matches!(self, Self::Union | Self::Intersect | Self::Subtract | Self::Xor)
    }
}

records! {
    pub struct Step {
        /// From the low bits up: the source (5), the action (4), the part (6) and the paint (17).
        pub head: u32,
        /// Into the part's records of that source.
        pub index: u32,
    }

    /// One tile's steps.
    pub struct Task {
        pub tile: u32,
        pub first: u32,
        pub end: u32,
        /// On the GPU, its steps have slots for their masks from this one on. It never falls from task to task.
        pub first_slot: u32,
    }
}

impl Step {
    #[inline]
    pub fn new(source: Source, index: usize, action: Action, paint: usize) -> Self {
        Self { head: source as u32 | (action as u32) << 5 | (paint as u32) << 15, index: index as u32 }
    }

    #[inline]
    pub fn in_part(self, part: usize) -> Self {
        Self { head: self.head | (part as u32) << 9, ..self }
    }

    #[inline]
    pub fn source(self) -> Source {
        Source::ALL[self.head as usize & 31]
    }

    #[inline]
    pub fn action(self) -> Action {
        Action::ALL[self.head as usize >> 5 & 15]
    }

    #[inline]
    pub fn is(self, action: Action) -> bool {
        self.head >> 5 & 15 == action as u32
    }

    #[inline]
    pub fn ends_draw(self) -> bool {
        self.head >> 5 & 15 <= Action::Cover as u32
    }

    #[inline]
    pub fn part(self) -> usize {
        self.head as usize >> 9 & 63
    }

    #[inline]
    pub fn paint(self) -> usize {
        self.head as usize >> 15
    }
}

/// Whether blending a tile's steps in order may fail to give the averages that are wanted.
#[inline]
pub fn may_have_seams(seamless: Seamless, steps: &[Step]) -> bool {
    seamless != Seamless::Never && (steps.len() > 1 || steps.iter().any(|step| step.is(Action::Add)))
}
