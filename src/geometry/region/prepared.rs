//! What the draws of one path or glyph share, at every size and angle.

use std::sync::OnceLock;

use kurbo::{Affine, BezPath, Point, Vec2};

use crate::base::record::Word;

/// It is filled in on first use, and stays empty for a path that the engines cannot share.
#[derive(Debug, Default)]
pub struct Prepared(pub(in crate::geometry) OnceLock<Option<Box<SharedOutlines>>>);

#[derive(Debug)]
pub struct SharedOutlines {
    /// The path, with any holes of an even-odd one turned the other way round if that makes it simple.
    pub(in crate::geometry) curves: BezPath,
    pub filled: SharedOutline,
    /// Whether it winds once round all that it holds, and whether it winds round nothing the other way.
    pub is_simple: bool,
    pub is_positive: bool,
    /// For growing and for shrinking a simple outline: each contour, with a round join at each corner.
    pub(in crate::geometry) beside: [OnceLock<Option<Vec<SharedOutline>>>; 2],
    /// No point inside is further from the outline, in the frame of `filled`.
    pub(in crate::geometry) inradius: OnceLock<f64>,
}

/// Closed chains of curves about the origin, in a frame where the whole path is about 1 across.
#[derive(Debug)]
pub struct SharedOutline {
    /// Of [`CurveRecord`](crate::geometry::CurveRecord)s.
    pub words: Vec<Word>,
    /// From its frame to the path's.
    pub frame: Affine,
    /// It lies within both a box of this half size and a circle.
    pub half: Vec2,
    pub radius: f64,
    /// A point of a contour.
    pub start: Point,
    /// The sign of its winding numbers.
    pub sense: f64,
    /// Whether it is one contour that a pen draws along on the inside.
    pub is_hollow: bool,
}
