//! Edges for a boundary that a stack has found. Only the curves that are part of it are fitted, and its corners are exact.

use kurbo::{Affine, Point};

use super::unfitted::{curved_contours, needs_fit};
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::boolean::{Outline, is_sliver};
use crate::geometry::curve::{Fit, MonotoneCurve, Segment};
use crate::geometry::region::Geometry;
use crate::geometry::trace::{Edges, Pen};

/// The outline of what a region has within the fit's view. `None` declines, also if it needs no fit.
pub fn exact_outline(geometry: &Geometry, then: Affine, fit: Fit, stop: &Stop) -> Option<Outline> {
    needs_fit(geometry, then).filter(|&needs| needs)?;
    let contours = curved_contours(geometry, then, fit.view, stop)?.into_iter().map(|contour| {
        stop.check().and_then(|()| fitted(&contour, fit)).ok().filter(|edges| !is_sliver(edges, 2.0 * fit.tolerance))
    });
    contours.collect::<Option<_>>().map(Outline)
}

/// The edges of some curves that are end to end, within the tolerance at each point.
pub fn fitted(curves: &[MonotoneCurve], fit: Fit) -> Result<Vec<Segment>> {
    let mut pen = Pen::new(Affine::IDENTITY, Edges::new(Fit { lever: f64::INFINITY, ..fit }, 6 * curves.len()));
    pen.move_to(curves.first().map_or(Point::ZERO, |first| first.chord.from));
    for curve in curves.chunks(1) {
        pen.paper.fit.exposed = [curve[0].chord.from, curve[0].chord.to];
        pen.follow(curve);
    }
    pen.paper.into_edges()
}
