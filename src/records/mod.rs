//! What encoding hands to the engines. `shaders/records.wgsl` declares the same layouts.
//!
//! A picture is cut into tiles, and each tile has a list of [`Step`]s to run in order. A step finds
//! a value for each pixel ([`Source`]) and does something with it ([`Action`]).

pub mod residents;

use bytemuck::{Pod, Zeroable};

use self::residents::Residents;
use crate::base::choice::choices;
use crate::base::color::Rgba;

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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    /// The whole tile is inside.
    Solid,
    Disc,
    Box,
    /// Lines and arcs that wind once round a region, in `words`: see [`ARCS_HEADER`]. Only seamless pictures have these.
    Arcs,
    /// The lines that matter to one tile, in `words`: see [`POLYGON_HEADER`].
    Polygon,
    /// One ready value for each pixel, in `words`.
    Mask,
    /// Four words, with a number for each row whose bits are the pixel centres that are inside.
    Centres,
    /// A box with a soft edge, in units of the feather.
    Soft,
    /// The edges that may be the nearest in a few tiles, in `words`: see [`FIELD_HEADER`].
    Field,
    /// The same for a soft edge, in units of the feather.
    SoftField,
    /// Edges and a boolean tree, in `words`: see [`PROGRAM_HEADER`]. Only shaders get these.
    Edges,
    /// Glyphs that do not touch, in `words`: see [`PLACED_GLYPH`]. Only shaders get these.
    Glyphs,
    /// A region through a Gaussian, in `words`: see [`BLURRED_HEADER`].
    Blurred,
    /// These four take two signed distances off the stack.
    Union,
    Intersect,
    Subtract,
    Xor,
}

impl Source {
    /// Whether a seamless pixel can be cut along it. A box then has no round corners.
    #[inline]
    pub fn has_edges(self) -> bool {
        matches!(self, Self::Disc | Self::Box | Self::Arcs)
    }

    /// Whether the GPU finds its coverage in a pass of its own.
    #[inline]
    pub fn is_swept(self) -> bool {
        matches!(self, Self::SoftField | Self::Edges | Self::Glyphs | Self::Blurred)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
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

#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Step {
    /// From the low bits up: the source (5), the action (4), the part (6) and the paint (17).
    pub head: u32,
    /// Into the part's records of that source.
    pub index: u32,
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
        use Source::*;
        [
            Solid, Disc, Box, Arcs, Polygon, Mask, Centres, Soft, Field, SoftField, Edges, Glyphs, Blurred, Union,
            Intersect, Subtract, Xor,
        ][self.head as usize & 31]
    }

    #[inline]
    pub fn action(self) -> Action {
        use Action::*;
        [Normal, Add, Multiply, Screen, Darken, Lighten, Erase, Cover, Hold, Push, Measure]
            [self.head as usize >> 5 & 15]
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

/// One tile's steps.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Task {
    pub tile: u32,
    pub first: u32,
    pub end: u32,
    /// On the GPU, where the coverage of its first program is among those of its pass.
    pub first_mask: u32,
}

/// A position that keeps its precision in f32 anywhere on a canvas.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Anchored {
    pub whole: [i32; 2],
    pub rest: [f32; 2],
}

impl Anchored {
    #[inline]
    pub fn new(x: f64, y: f64) -> Self {
        let whole = [x, y].map(|value| value.clamp(-1e9, 1e9) as i32);
        Self { whole, rest: [(x - f64::from(whole[0])) as f32, (y - f64::from(whole[1])) as f32] }
    }

    /// Where the corner of a pixel lies, seen from here.
    #[inline]
    pub fn to(&self, pixel: [i32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| (pixel[axis] - self.whole[axis]) as f32 - self.rest[axis])
    }
}

#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Disc {
    pub centre: Anchored,
    pub radius: f32,
    pub padding: f32,
}

/// A rounded box in its own frame, where it is upright and centred on the origin.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct BoxRecord {
    pub centre: Anchored,
    /// One pixel along x, and along y, in the box's frame.
    pub step_x: [f32; 2],
    pub step_y: [f32; 2],
    pub half: [f32; 2],
    /// Negative for the inner edge of a soft stroke.
    pub radius: f32,
    /// For [`Source::Soft`], the samples along each side of a pixel.
    pub samples: u32,
}

/// Four numbers. Whole ones among them are exact.
pub type Word = [f32; 4];

/// A program is the edges of a few tiles, and the boolean tree over their leaves. It starts with these words:
///
/// 1. The number of points, about how many loop turns a pixel takes, and the x and y of the origin.
/// 2. Bits for the leaves whose rule is even-odd, whose rule is positive, and that wind only 0 or 1.
/// 3. Two words with each leaf's winding number at the top left corner.
///
/// Each point follows as (x, y, curvature, leaf), from the origin. It ends an edge that starts at the point before,
/// unless its leaf is [`PEN_UP`]. Last comes the tree's truth table, sixteen bits to a number.
pub const PROGRAM_HEADER: usize = 4;
pub const MAX_LEAVES: usize = 8;
pub const MAX_POINTS: usize = 256;
/// Runs of edges that all go up or all go down. No height has more edges than there are of these.
pub const MAX_STRANDS: usize = 32;
pub const PEN_UP: f32 = MAX_LEAVES as f32;

/// The words of a glyph in its place: the left, top, right and bottom of the pixels that it touches, and then (slot
/// among the residents, x and y of its centre from that corner, 0).
///
/// A text is the matrix from its glyphs' fits to pixels, by columns, and then its glyphs. A step has one word: (where
/// that matrix is, the first glyph that touches the tile, the one after the last, 0).
pub const PLACED_GLYPH: usize = 2;

/// A blurred region starts with (terms, x, y, the least value that is more than noise) and (σ along x, along y, 0, 0).
///
/// Each term follows as (x, y, weight, [`Term`]) from that origin. A pixel's coverage is the sum, over the terms, of
/// the weight times a factor for each axis.
pub const BLURRED_HEADER: usize = 2;

/// With k the Gaussian averaged over a pixel and F its integral, both of the term's place from the pixel's centre:
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Term {
    /// k(x) k(y), for a speck.
    Dot,
    /// F(x) k(y), for a point of the boundary.
    Point,
    /// F(x) F(y), for an end of an upright line.
    Corner,
}

/// A polygon starts with the number of its lines. Each follows as (x0, y0, x1, y1), from the tile's corner and within
/// the tile. Lines along the left side stand for all that lies further left.
pub const POLYGON_HEADER: usize = 1;

/// Arcs start with (edges, x, y, 0). Each edge follows as (x0, y0, x1, y1) from that origin, and (curvature, 0, 0, 0).
pub const ARCS_HEADER: usize = 1;

/// A field starts with (edges, x, y, the distance of a soft edge) and (pixel width, pixel height, units, 0).
///
/// Each edge follows as (x0, y0, x1, y1) from that origin, and (x and y of its first tangent, curvature, 0). A distance
/// from it is multiplied by the units. Upright lines [`FAR`] to the left stand for the edges that were dropped there.
pub const FIELD_HEADER: usize = 2;
/// A shader keeps a bit for each edge of a soft field.
pub const MAX_SOFT_EDGES: usize = 32;
/// Along each side of a pixel.
pub const MAX_SOFT_SAMPLES: u32 = 32;

/// What a step paints with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StepPaint {
    /// Premultiplied.
    Color(Rgba),
    /// Its place in `words`, where its first number is its [`Pattern`].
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

    #[inline]
    pub fn get(self) -> StepPaint {
        if self.0[3] < 0.0 { StepPaint::Pattern(self.0[0] as usize) } else { StepPaint::Color(self.0) }
    }
}

/// A gradient is (kind, stops, 0, 0), an [`Anchored`] origin as four numbers, a factor for each
/// axis, and for each stop (position, 1 / distance to the next, 0, 0) and a colour.
pub const GRADIENT_HEADER: usize = 3;

/// A paint that varies from pixel to pixel. The first four are gradients.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pattern {
    Linear,
    Radial,
    Distance,
    /// No stops: the measured distance itself, as an opaque grey.
    RawDistance,
    /// See [`TextureRecord`].
    Texture,
    /// After that word, one premultiplied colour for each pixel of a tile.
    Ready,
}

/// Along each axis of a texture, a pixel reads at most this many texels.
pub const MAX_TAPS: usize = 17;

/// Six words. Lengths are in texels.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct TextureRecord {
    pub pattern: f32,
    /// Among the part's residents.
    pub slot: f32,
    /// A [`Wrap`](crate::scene::Wrap).
    pub wrap: f32,
    /// The [`TexelFormat`](crate::scene::TexelFormat), plus the constants below.
    pub flags: f32,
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

impl TextureRecord {
    /// Texels are multiplied by their alpha when they are read.
    pub const STRAIGHT: u32 = 4;
    /// They are decoded to linear light.
    pub const DECODES: u32 = 8;
    /// Every pixel has an alpha of 1, before `opacity`.
    pub const OPAQUE: u32 = 16;
    pub const WORDS: usize = size_of::<Self>() / size_of::<Word>();

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags as u32 & flag != 0
    }
}

/// The records that one part's steps point into.
#[derive(Default)]
pub struct Records {
    pub discs: Vec<Disc>,
    pub boxes: Vec<BoxRecord>,
    pub words: Vec<Word>,
    pub paints: Vec<PaintRecord>,
    pub residents: Residents,
}

impl Records {
    #[inline]
    pub fn arrays(&self) -> [&[u8]; 4] {
        use bytemuck::cast_slice;
        [cast_slice(&self.discs), cast_slice(&self.boxes), cast_slice(&self.words), cast_slice(&self.paints)]
    }

    /// About how many loop turns a step takes.
    #[inline(always)]
    pub fn work(&self, source: Source, index: usize) -> u32 {
        match source {
            Source::Arcs | Source::Polygon | Source::Field => 2 + self.words[index][0] as u32,
            Source::SoftField => 32 + 4 * self.words[index][0] as u32,
            Source::Edges => self.words[index][1] as u32,
            Source::Glyphs => 16 + (self.words[index][2] - self.words[index][1]) as u32,
            Source::Blurred => 8 + self.words[index][0] as u32 / 4,
            Source::Soft => 2 + self.boxes[index].samples.pow(2),
            _ => 2,
        }
    }
}
