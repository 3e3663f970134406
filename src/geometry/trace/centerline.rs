//! The line that a stroke follows: closed, cleared of segments that only rounding made, and dashed.

use kurbo::{BezPath, PathEl, Point};

use super::dash;
use crate::base::error::Result;
use crate::base::runtime::require;
use crate::geometry::curve::{is_same_point, points_of};
use crate::geometry::region::{Centerline, StrokeStyle};

/// The most that an element takes on the way, in its copies and in the lengths that place dashes.
const ELEMENT_BYTES: usize = 320;

pub fn prepare(line: Centerline, style: &StrokeStyle) -> Result<BezPath> {
    let count = match line {
        Centerline::Curve(curve) => curve.element_count(),
        Centerline::Points(points) => points.len(),
    };
    let _room = require("the edges", count * ELEMENT_BYTES)?;
    let elements = match line {
        Centerline::Curve(curve) => curve.elements(),
        Centerline::Points(points) => {
            let mut points = points.iter().map(|&[x, y]| Point::new(x, y)).peekable();
            points.peek().copied().map(PathEl::MoveTo).into_iter().chain(points.map(PathEl::LineTo)).collect()
        }
    };
    // As in SVG, a move alone draws nothing.
    let subpaths = elements.chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).filter(|s| s.len() > 1);
    let subpaths = subpaths.map(|subpath| cleared(subpath, style));
    if style.dash.iter().all(|&length| length == 0.0) {
        Ok(BezPath::from_vec(
            subpaths
                .reduce(|mut all, own| {
                    all.extend(own);
                    all
                })
                .unwrap_or_default(),
        ))
    } else {
        dash::dashed(subpaths, style)
    }
}

/// The points of a solid line, without those that only rounding made. If it is closed, the last is the first.
pub fn distinct(points: &[[f64; 2]], style: &StrokeStyle) -> Vec<Point> {
    let mut kept: Vec<_> = points.iter().map(|&[x, y]| Point::new(x, y)).collect();
    kept.dedup_by(|point, at| is_same_point(*point, *at, style.width));
    if let (true, &[start, .., end]) = (style.closed, &kept[..]) {
        kept.truncate(kept.len() - usize::from(is_same_point(end, start, style.width)));
        kept.push(start);
    }
    kept
}

/// One subpath without the segments that only rounding made. If it loses them all, it is a dot.
fn cleared(subpath: &[PathEl], style: &StrokeStyle) -> Vec<PathEl> {
    let is_near = |a, b| is_same_point(a, b, style.width);
    let start = subpath[0].end_point().unwrap_or_default();
    let (mut kept, mut at) = (Vec::with_capacity(subpath.len() + 1), start);
    kept.push(subpath[0]);
    for element in &subpath[1..] {
        if !points_of(element).all(|point| is_near(point, at)) {
            kept.push(*element);
            at = element.end_point().unwrap_or(at);
        }
    }
    if kept.len() == 1 {
        kept.push(PathEl::LineTo(start));
    }
    if style.closed || subpath.last() == Some(&PathEl::ClosePath) {
        // Closing adds a segment too, unless the ends are the same point.
        if let Some(PathEl::LineTo(end) | PathEl::QuadTo(_, end) | PathEl::CurveTo(.., end)) = kept.last_mut()
            && is_near(*end, start)
        {
            *end = start;
        }
        kept.push(PathEl::ClosePath);
    }
    kept
}
