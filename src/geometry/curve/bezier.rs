//! Outlines and centre lines that have Bézier curves in them.

use std::borrow::Cow;

use kurbo::{BezPath, PathEl, Point, Rect};

use super::segment::{NOWHERE, including};

#[derive(Debug, Clone, Copy)]
pub enum Curve<'a> {
    Path(&'a BezPath),
    /// See [`cubics`].
    Cubics(&'a [[f64; 2]]),
}

impl<'a> Curve<'a> {
    pub fn elements(self) -> Cow<'a, [PathEl]> {
        match self {
            Self::Path(path) => path.elements().into(),
            Self::Cubics(points) => cubics(points).collect(),
        }
    }

    pub fn element_count(self) -> usize {
        match self {
            Self::Path(path) => path.elements().len(),
            Self::Cubics(points) => points.len().min(1) + points.len() / 3,
        }
    }

    /// The bounding box of the control points.
    pub fn hull(self) -> Rect {
        match self {
            Self::Path(path) => path.control_box(),
            Self::Cubics(points) => hull(points),
        }
    }
}

/// The path of cubic curves that lie end to end: 3k + 1 control points, or 3k if the last curve returns to the first.
pub fn cubics(points: &[[f64; 2]]) -> impl Iterator<Item = PathEl> {
    let point = |index: usize| Point::from(<(f64, f64)>::from(*points.get(index).unwrap_or(&points[0])));
    let curves =
        (0..points.len() / 3).map(move |k| PathEl::CurveTo(point(3 * k + 1), point(3 * k + 2), point(3 * k + 3)));
    let start = points.first().map(|_| PathEl::MoveTo(point(0)));
    start.into_iter().chain(curves).chain(start.filter(|_| points.len().is_multiple_of(3)).map(|_| PathEl::ClosePath))
}

/// Whether a point of a line stands for a lift of the pen.
#[inline]
pub fn is_gap(&[x, y]: &[f64; 2]) -> bool {
    x.is_nan() | y.is_nan()
}

/// The bounding box of the points that are not gaps.
pub fn hull(points: &[[f64; 2]]) -> Rect {
    let bounds =
        points.iter().filter(|point| !is_gap(point)).fold(NOWHERE, |all, &[x, y]| including(all, Point::new(x, y)));
    if bounds.x0 <= bounds.x1 { bounds } else { Rect::ZERO }
}

/// Its control points and its end.
pub fn points_of(element: &PathEl) -> impl Iterator<Item = Point> + use<> {
    let (points, count) = match *element {
        PathEl::MoveTo(to) | PathEl::LineTo(to) => ([to; 3], 1),
        PathEl::QuadTo(a, to) => ([a, to, to], 2),
        PathEl::CurveTo(a, b, to) => ([a, b, to], 3),
        PathEl::ClosePath => ([Point::ZERO; 3], 0),
    };
    points.into_iter().take(count)
}
