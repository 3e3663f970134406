//! The paper for a contour that is to be grown or shrunk.

use kurbo::{Point, Vec2};

use super::chain::Link;
use super::pen::{Paper, Pen};
use crate::base::tolerance::{FIT, SLIVER};
use crate::geometry::curve::{Parametric, Segment, Spline, greater, lesser};

#[derive(Default)]
pub struct Links {
    pub links: Vec<Link>,
    pub contours: usize,
}

impl Paper for Links {
    fn start(&mut self, _: Point) {
        self.contours += 1;
        self.links.reserve(16);
    }

    #[inline]
    fn edge(&mut self, edge: Segment) {
        self.links.extend((edge.chord().hypot2() > SLIVER * SLIVER).then(|| Link::new(edge, [true; 2])));
    }

    #[inline]
    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point) {
        let add = &mut |part, turning| {
            let mut link = Link::curved(part, turning, 0.0);
            link.smooth = [false; 2];
            pen.paper.links.push(link)
        };
        Spline { end, ..curve.spline() }.for_each_even_part(&|_| false, add);
    }
}

impl Links {
    /// The sign of its winding number, if it is one contour that runs once round its own middle, well clear of that.
    ///
    /// A curve crosses no line more often than its control polygon does, so the contour cannot touch itself.
    pub fn sense(&self) -> Option<f64> {
        let sum = self.links.iter().fold(Vec2::ZERO, |sum, link| sum + link.segment.from.to_vec2());
        // Off the level of any vertex of a round-numbered contour.
        let centre = (sum / self.links.len() as f64).to_point() + Vec2::new(0.0, SLIVER);
        let (mut least, mut most, mut laps) = (f64::INFINITY, f64::NEG_INFINITY, 0);
        for link in &self.links {
            let Segment { from, curvature, .. } = link.segment;
            // The legs of a cubic that holds an arc.
            let bowed = || link.tangents.map(|tangent| tangent * (0.4 * link.segment.chord().length()));
            let [first, last] = match link.spline() {
                Some((curve, _)) => [curve.legs[0], curve.legs[2]],
                None if curvature == 0.0 => [Vec2::ZERO; 2],
                None => bowed(),
            };
            let (start, chord) = (from - centre, link.segment.chord());
            let legs = [(start, chord), (start, first), (start + first, chord - first - last), (start + chord, last)];
            for &(at, leg) in &legs[..if first == last && last == Vec2::ZERO { 1 } else { 4 }] {
                // A leg of no length gives a NaN, which is neither less nor greater.
                let clearance = at.cross(leg) / (greater(at.hypot2(), 1.0) * leg.hypot2()).sqrt();
                (least, most) = (lesser(clearance, least), greater(clearance, most));
            }
            laps += i32::from((from.y < centre.y) != (link.segment.to.y < centre.y));
        }
        let is_star = self.contours == 1 && laps == 2;
        (is_star && (least > FIT || most < -FIT)).then_some(least.signum())
    }
}
