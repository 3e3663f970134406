//! The paper for measures that come from the curves themselves.

use kurbo::{Affine, Point};

use super::pen::{Paper, Pen};
use crate::base::tolerance::{ROUNDING, SLIVER};
use crate::geometry::curve::{Conic, MonotoneCurve, Parametric, Segment, Spline, greater, rim_matrix};

/// Of a curve that has a parallel. Only a very flat ellipse turns faster.
const MOST_TURNING: f64 = 64.0;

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

    /// Ends the latest chain.
    pub fn finish(&mut self) {
        if let [first, _, .., last] = self.curves[self.first..]
            && is_spike(&last, &first)
        {
            self.curves.remove(self.first);
            self.curves.pop();
            self.push(MonotoneCurve::line(last.chord.from, first.chord.to));
        }
        self.first = self.curves.len();
    }

    /// What only rounding made becomes the end of the curve before it.
    #[inline]
    fn push(&mut self, curve: MonotoneCurve) {
        match self.curves[self.first..].last_mut() {
            Some(last) if curve.chord.chord().hypot2() < SLIVER * SLIVER => last.chord.to = curve.chord.to,
            Some(last) if is_spike(last, &curve) => {
                let from = last.chord.from;
                self.curves.pop();
                self.push(MonotoneCurve::line(from, curve.chord.to));
            }
            _ => self.curves.extend((curve.chord.from != curve.chord.to).then_some(curve)),
        }
    }
}

/// Whether a line goes back along another, as a flat cap does after a tight bend.
#[inline]
fn is_spike(before: &MonotoneCurve, after: &MonotoneCurve) -> bool {
    let (a, b) = (before.chord.chord(), after.chord.chord());
    a.dot(b) < 0.0
        && [before, after].iter().all(|own| own.is_segment && own.chord.curvature == 0.0)
        && a.cross(b).powi(2) <= SLIVER * SLIVER * greater(a.hypot2(), b.hypot2())
}

impl Paper for Monotones<'_> {
    const TAKES_PARALLELS: bool = true;
    const IS_POINTWISE: bool = true;

    fn start(&mut self, _: Point) {
        self.finish();
    }

    fn parallel(&mut self, curve: Spline, turning: f64, distance: f64, transform: Affine, ends: [Point; 2]) {
        let pen @ [xx, xy, yy] = rim_matrix(distance, transform).map(|value| value * distance.signum());
        if turning > MOST_TURNING || xx * yy - xy * xy <= ROUNDING * xx * yy {
            // No stack takes this.
            return self.curves.push(MonotoneCurve::line(ends[0], Point::new(f64::NAN, f64::NAN)));
        }
        MonotoneCurve::cut_parallel(&curve, turning, pen, ends, |part| self.push(part));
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
