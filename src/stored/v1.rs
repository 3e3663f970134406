//! Version 1 of the pickle format. Users have stored it, so do not change these types.
//!
//! Postcard writes fields and variants by position, without names: their order is the format. Anything new
//! needs a new version, in a module beside this one. Nothing here may name a type of the crate or of a
//! geometry library, since those change.
//!
//! A pickle holds a [`Scene`], a [`Gradient`], or a list of [`Shape`] rows whose last row is the shape.
//! Large arrays are borrowed when writing and owned when reading.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

/// Straight alpha, with 1 for full scale.
pub type Rgba = [f32; 4];
pub type Point = [f64; 2];

#[derive(Serialize, Deserialize)]
pub enum Array<'a, T: Clone> {
    Scalar(T),
    /// `values` are in C order.
    Dense {
        axes: Vec<usize>,
        values: Cow<'a, [T]>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Scene<'a> {
    pub width: usize,
    pub height: usize,
    pub batch: Option<usize>,
    /// Left, right, bottom, top.
    pub extent: [f64; 4],
    pub background: Array<'a, Rgba>,
    pub picture: Option<Picture<'a>>,
    pub linear_light: bool,
    pub shapes: Vec<Shape<'a>>,
    /// Each call's row in `shapes`, and its paint.
    pub calls: Vec<(usize, Paint<'a>)>,
}

#[derive(Serialize, Deserialize)]
pub struct Picture<'a> {
    pub channels: usize,
    pub samples: Samples<'a>,
}

#[derive(Serialize, Deserialize)]
pub enum Samples<'a> {
    U8(Cow<'a, [u8]>),
    U16(Cow<'a, [u16]>),
    F32(Cow<'a, [f32]>),
}

/// One row of a flat table of shapes. A shared operand is stored once, and reading needs no recursion.
#[derive(Serialize, Deserialize)]
pub struct Shape<'a> {
    pub kind: Kind<'a>,
    pub arguments: Vec<Array<'a, f64>>,
    /// Earlier rows.
    pub operands: Vec<usize>,
}

/// Each variant's comment lists its row's `arguments`, in order.
#[derive(Serialize, Deserialize)]
pub enum Kind<'a> {
    /// x, y, radius
    Circle,
    /// x, y, width, height, corner_radius, angle
    Box,
    /// x0, y0, x1, y1, corner_radius, angle
    BoxFromCorners,
    /// x0, y0, x1, y1, width
    Line(Cap),
    /// x, y, rx, ry, angle
    Ellipse,
    /// x, y, radius, sides, angle, corner_radius
    RegularPolygon,
    /// x, y, radius, inner_radius, points, angle
    Star,
    /// x, y, radius, start, stop
    Pie,
    /// x, y, radius, start, stop, width
    Arc(Cap),
    /// lengths
    Polygon(Points<'a>, FillRule),
    Path(Vec<PathElement>, FillRule),
    /// lengths, width, miter_limit, dash_offset
    Stroke {
        line: StrokeLine<'a>,
        cap: Cap,
        join: Join,
        closed: bool,
        dash: Vec<f64>,
    },
    Boolean(Boolean),
    UnionAll {
        axis: usize,
        mask: Array<'a, bool>,
    },
    Pick(Array<'a, u32>),
    /// dx, dy
    Translate,
    /// angle, about x, about y
    Rotate,
    /// sx, sy, about x, about y
    Scale,
    Matrix(Array<'a, [f64; 9]>),
    /// distance
    Offset,
    /// width
    Outline(Align),
    /// radius
    Smooth(Boolean),
}

/// An array of shape `axes` of point lists, each with room for `length` points.
#[derive(Serialize, Deserialize)]
pub struct Points<'a> {
    pub axes: Vec<usize>,
    pub length: usize,
    pub values: Cow<'a, [Point]>,
}

#[derive(Serialize, Deserialize)]
pub enum StrokeLine<'a> {
    Points(Points<'a>),
    Path(Vec<PathElement>),
}

#[derive(Serialize, Deserialize)]
pub enum PathElement {
    Move(Point),
    Line(Point),
    Quadratic([Point; 2]),
    Cubic([Point; 3]),
    Close,
}

#[derive(Serialize, Deserialize)]
pub struct Paint<'a> {
    pub fill: Option<Ink<'a>>,
    pub stroke: Option<Ink<'a>>,
    pub stroke_width: Array<'a, f64>,
    pub stroke_align: Align,
    pub opacity: Array<'a, f64>,
    pub blend: Blend,
    pub feather: Array<'a, f64>,
    pub z: Array<'a, f64>,
    /// `where`.
    pub mask: Array<'a, bool>,
    pub image: Option<Array<'a, f64>>,
    pub label: Option<Array<'a, f64>>,
    pub key: Array<'a, i64>,
}

#[derive(Serialize, Deserialize)]
pub enum Ink<'a> {
    Colors(Array<'a, Rgba>),
    Gradient(Box<Gradient<'a>>),
}

#[derive(Serialize, Deserialize)]
pub struct Gradient<'a> {
    pub kind: GradientKind,
    /// x0, y0, x1, y1 if linear; x, y, radius if radial.
    pub arguments: Vec<Array<'a, f64>>,
    pub colors: Array<'a, Rgba>,
    pub stops: Array<'a, f64>,
}

#[derive(Serialize, Deserialize)]
pub enum GradientKind {
    Linear,
    Radial,
    Distance,
}

#[derive(Serialize, Deserialize)]
pub enum Blend {
    Normal,
    Add,
    Multiply,
    Screen,
    Darken,
    Lighten,
    Erase,
}

#[derive(Serialize, Deserialize)]
pub enum Boolean {
    Union,
    Intersect,
    Subtract,
    Xor,
}

#[derive(Serialize, Deserialize)]
pub enum Align {
    Inside,
    Center,
    Outside,
}

#[derive(Serialize, Deserialize)]
pub enum Cap {
    Butt,
    Round,
    Square,
}

#[derive(Serialize, Deserialize)]
pub enum Join {
    Round,
    Miter,
    Bevel,
}

#[derive(Serialize, Deserialize)]
pub enum FillRule {
    NonZero,
    EvenOdd,
}
