//! The paper for measures that come from the curves themselves.

use kurbo::{Affine, Point};

use super::pen::{Paper, Pen};
use crate::base::tolerance::SLIVER;
use crate::geometry::curve::{Conic, MonotoneCurve, Parametric, Segment, Spline};

/// It adds closed chains to some curves.
pub struct Monotones<'a> {
    curves: &'a mut Vec<MonotoneCurve>,
    /// Where the latest chain starts.
    first: usize,
}

impl<'a> Monotones<'a> {
    pub fn new(curves: &'a mut Vec<MonotoneCurve>) -> Self {
        Self { first: curves.len(), curves }
    }

    /// What only rounding made becomes the end of the curve before it.
    #[inline]
    fn push(&mut self, curve: MonotoneCurve) {
        match self.curves[self.first..].last_mut() {
            Some(last) if curve.chord.chord().hypot2() < SLIVER * SLIVER => last.chord.to = curve.chord.to,
            _ => self.curves.extend((curve.chord.from != curve.chord.to).then_some(curve)),
        }
    }
}

impl Paper for Monotones<'_> {
    fn start(&mut self, _: Point) {
        self.first = self.curves.len();
    }

    #[inline]
    fn edge(&mut self, edge: Segment) {
        if edge.curvature == 0.0 {
            return self.push(MonotoneCurve::line(edge.from, edge.to));
        }
        let spline = Spline { end: edge.to, ..Conic::new(&edge, Affine::IDENTITY).spline() };
        MonotoneCurve::cut(edge.from, &spline, |part| {
            self.push(MonotoneCurve {
                chord: Segment { curvature: edge.curvature, ..part.chord },
                is_segment: true,
                ..part
            })
        });
    }

    #[inline]
    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point) {
        MonotoneCurve::cut(pen.at, &Spline { end, ..curve.spline() }, |part| pen.paper.push(part));
        pen.at = end;
    }
}
