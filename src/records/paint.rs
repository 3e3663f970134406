//! What steps paint with.

use bytemuck::{Pod, Zeroable};

use super::coverage::Anchored;
use crate::base::color::Rgba;
use crate::base::record::{Word, codes, records};

/// Along each axis of a texture, a pixel reads at most this many texels.
pub const MAX_TAPS: usize = 17;

/// What a step paints with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StepPaint {
    /// Premultiplied.
    Color(Rgba),
    /// Its place in `words`, where its record starts with its [`Pattern`].
    Pattern(usize),
}

impl StepPaint {
    /// For a result with one channel of plain numbers, such as ids.
    pub fn number(value: f32) -> Self {
        Self::Color([value, value, value, 1.0])
    }

    #[inline]
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Color([.., 1.0]))
    }
}

/// A [`StepPaint`] in sixteen bytes. No colour has a negative alpha, so that marks a pattern.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct PaintRecord(Word);

impl PaintRecord {
    #[inline]
    pub fn new(paint: StepPaint) -> Self {
        Self(match paint {
            StepPaint::Color(color) => color,
            StepPaint::Pattern(place) => [place as f32, 0.0, 0.0, -1.0],
        })
    }

    /// To the last bit.
    #[inline]
    pub fn is(self, other: Self) -> bool {
        (0..4).all(|lane| self.0[lane].to_bits() == other.0[lane].to_bits())
    }

    #[inline]
    pub fn get(self) -> StepPaint {
        if self.0[3] < 0.0 { StepPaint::Pattern(self.0[0] as usize) } else { StepPaint::Color(self.0) }
    }
}

codes! {
    /// A paint that varies from pixel to pixel. The first four are gradients.
    pub enum Pattern {
        Linear,
        Radial,
        Distance,
        /// No stops: the measured distance itself, as an opaque grey.
        RawDistance,
        /// See [`TextureRecord`].
        Texture,
        /// After a gradient of no stops, one premultiplied colour for each pixel of a tile.
        Ready,
        /// The same, but a shader makes the colours from a [`LayerBlur`]. In place of its stops, it has where they lie
        /// among the part's nodes.
        Layered,
    }
}

records! {
    /// Its stops follow.
    pub struct GradientRecord {
        pub pattern: u32,
        pub stops: u32,
        /// For each axis.
        pub factors: [f32; 2],
        pub start: Anchored,
    }

    pub struct GradientStop {
        pub position: f32,
        /// The inverse of the distance to the next.
        pub per_length: f32,
        pub padding: [f32; 2],
        pub color: [f32; 4],
    }

    /// How the colours of one tile come from a layer's cells. Each pair is for x and y.
    pub struct LayerBlur {
        /// The tile's corner.
        pub corner: [u32; 2],
        /// There are so many `cells` to so many `pixels`, and a pixel takes `lead` more on each side.
        pub cells: [u32; 2],
        pub pixels: [u32; 2],
        pub lead: [u32; 2],
        /// The first cell that the canvas's first pixel would take, from the corner of the block of cells.
        pub first_cell: [i32; 2],
        /// Where the kernels start.
        pub weights: [u32; 2],
        /// The first tile of the block, and how many are in a row.
        pub first_tile: u32,
        pub columns: u32,
        /// The first tile of the block whose alpha tells the coverage.
        pub first_alpha_tile: u32,
        /// What that alpha is where the draw covers all, or 0 if the colours are not divided by the coverage.
        pub opacity: f32,
        /// Where the colours go among the part's nodes.
        pub first_color: u32,
        pub padding: u32,
    }

    /// Lengths are in texels.
    pub struct TextureRecord {
        pub pattern: u32,
        /// Among the part's residents.
        pub slot: u32,
        /// A [`Wrap`](crate::scene::Wrap).
        pub wrap: u32,
        /// The [`TexelFormat`](crate::scene::TexelFormat), plus the constants below.
        pub flags: u32,
        /// The corner of a pixel, and where that lies in the texture.
        pub anchor: [f32; 2],
        pub at_anchor: [f32; 2],
        /// One pixel along x, and along y.
        pub step_x: [f32; 2],
        pub step_y: [f32; 2],
        pub size: [f32; 2],
        /// The box that a pixel averages, which is 0 for the nearest texel.
        pub footprint: [f32; 2],
        /// The most texels that the box meets.
        pub taps: [f32; 2],
        pub opacity: f32,
        /// The width, the left and the top of what a GPU has of the image.
        pub crop_width: f32,
        pub crop_corner: [f32; 2],
        pub padding: [f32; 2],
    }
}

impl TextureRecord {
    /// Texels are multiplied by their alpha when they are read.
    pub const STRAIGHT: u32 = 4;
    /// They are decoded to linear light.
    pub const DECODES: u32 = 8;
    /// Every pixel has an alpha of 1, before `opacity`.
    pub const OPAQUE: u32 = 16;

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}
