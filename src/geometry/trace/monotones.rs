//! The paper for measures that come from the curves themselves.

use kurbo::{Affine, Point};

use super::pen::{Paper, Pen};
use crate::geometry::curve::{Conic, MonotoneCurve, Parametric, Segment, Spline};

/// It adds to closed chains.
pub struct Monotones<'a>(pub &'a mut Vec<MonotoneCurve>);

impl Paper for Monotones<'_> {
    #[inline]
    fn edge(&mut self, edge: Segment) {
        if edge.curvature == 0.0 {
            return self.0.push(MonotoneCurve::line(edge.from, edge.to));
        }
        let spline = Spline { end: edge.to, ..Conic::new(&edge, Affine::IDENTITY).spline() };
        MonotoneCurve::cut(edge.from, &spline, |part| {
            self.0.push(MonotoneCurve {
                chord: Segment { curvature: edge.curvature, ..part.chord },
                is_segment: true,
                ..part
            })
        });
    }

    #[inline]
    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point) {
        MonotoneCurve::cut(pen.at, &Spline { end, ..curve.spline() }, |part| {
            pen.paper.0.extend((part.chord.from != part.chord.to).then_some(part));
        });
        pen.at = end;
    }
}
