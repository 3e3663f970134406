//! Version 2 of the pickle format: a value of version 1, and then [`Additions`] to it.
//!
//! What needs no additions is still written as version 1, which earlier releases read. The rules of [`v1`](super::v1)
//! hold here too, except that a variant may be added to the end of an enum until the version is released.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::v1::{Array, Join, PathElement, Picture, Point, Points};

pub const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub struct Additions<'a> {
    /// The outlines of the glyphs of all text, in ems.
    pub glyphs: Vec<Vec<PathElement>>,
    /// By row of the shapes, in rising order.
    pub shapes: Vec<(usize, ShapeAddition)>,
    /// The images of all textures.
    pub stacks: Vec<Stack<'a>>,
    /// By call, in rising order.
    pub paints: Vec<(usize, PaintAddition<'a>)>,
    /// Whether a canvas is periodic along x, and along y.
    pub wrap: [bool; 2],
    /// How many keypoints each object of a canvas has room for.
    pub keypoint_count: usize,
}

impl Additions<'_> {
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
            && self.stacks.is_empty()
            && self.paints.is_empty()
            && self.wrap == [false; 2]
            && self.keypoint_count == 0
    }
}

#[derive(Serialize, Deserialize)]
pub enum ShapeAddition {
    /// Where each point list of a polygon or a stroke starts, and where the last one ends.
    Ragged(Vec<usize>),
    /// A NaN among the points of a stroke lifts the pen, and among those of a polygon ends a ring.
    Gaps,
    /// The points of a polygon or a stroke control cubic curves.
    Bezier { closed: bool },
    /// In place of an empty path. The row's arguments are x, y, size, angle and line_height.
    Text(Text),
    /// Of an offset, if it is not round. With a miter, the row has miter_limit as a second argument.
    Join(Join),
}

#[derive(Serialize, Deserialize)]
pub struct Text {
    pub axes: Vec<usize>,
    /// In C order.
    pub strings: Vec<(String, Vec<PlacedGlyph>)>,
    /// What makes it upright on its canvas: a factor for x, and one for y.
    pub stretch: [f64; 2],
}

#[derive(Serialize, Deserialize)]
pub struct PlacedGlyph {
    /// Into [`Additions::glyphs`].
    pub glyph: usize,
    /// The first of the characters that it shows.
    pub character: u32,
    /// Its origin in ems, and how many line heights lower it lies.
    pub at: Point,
    pub row: f32,
}

#[derive(Serialize, Deserialize)]
pub enum PaintAddition<'a> {
    /// In place of no fill.
    Fill(Texture<'a>),
    /// In place of no stroke.
    Stroke(Texture<'a>),
    /// A row of the shapes.
    Clip(usize),
    Blur(Array<'a, f64>),
    Group(Array<'a, i64>),
    Keypoints(Points<'a>),
}

#[derive(Serialize, Deserialize)]
pub struct Stack<'a> {
    /// The number of images, their height and their width.
    pub size: [usize; 3],
    pub picture: Picture<'a>,
}

/// The value in a texture's own pickle is a list of shape rows, and then this.
#[derive(Serialize, Deserialize)]
pub struct Texture<'a> {
    /// Into [`Additions::stacks`]. If there are none, it is the stack of another texture, which is pickled beside it.
    pub stack: usize,
    pub index: Array<'a, f64>,
    /// The row of a shape that has the texture's transforms at the top of its tree.
    pub placement: usize,
    pub wrap: Wrap,
    pub filter: Filter,
}

#[derive(Serialize, Deserialize)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
    None,
}

#[derive(Serialize, Deserialize)]
pub enum Filter {
    Linear,
    Nearest,
}

/// A pickle of its own, with no value of version 1 in it.
#[derive(Serialize, Deserialize)]
pub struct Font<'a> {
    pub name: String,
    pub file: Cow<'a, [u8]>,
    pub index: u32,
    pub variations: Vec<(String, f64)>,
}
