//! The area, centre of area and bounding box of a region, added up over the edges of its boundary.

use kurbo::common::{GAUSS_LEGENDRE_COEFFS_5, GAUSS_LEGENDRE_COEFFS_8};
use kurbo::{Point, Rect, Vec2};

use super::linear::{greater, lesser};
use super::monotone::MonotoneCurve;
use super::segment::{NOWHERE, Segment};
use crate::base::tolerance::SERIES;

/// A parallel that turns less needs no more points than a cubic.
const GENTLE_TURNING: f64 = 0.4;

/// By Green's theorem these are integrals over y, so level edges add nothing and the order does not matter.
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    area: f64,
    first: Vec2,
    bounds: Rect,
}

impl Default for Moments {
    fn default() -> Self {
        Self { area: 0.0, first: Vec2::ZERO, bounds: NOWHERE }
    }
}

impl Moments {
    /// An edge of no more height than `sliver` may be the end of a level sliver, so the box leaves it out.
    #[inline]
    pub fn add(&mut self, edge: &Segment, sliver: f64) {
        let (Segment { from: a, to: b, curvature }, chord) = (*edge, edge.chord());
        self.area += 0.5 * (a.x + b.x) * chord.y;
        self.first += Vec2::new(a.x * (a.x + b.x) + b.x * b.x, a.x * (2.0 * a.y + b.y) + b.x * (a.y + 2.0 * b.y))
            * (chord.y / 6.0);
        if curvature != 0.0 {
            let (area, moment) = circular_segment(chord.length(), curvature);
            self.area += area;
            self.first += a.midpoint(b).to_vec2() * area - chord.turn_90() * moment;
        }
        if chord.y.abs() > sliver {
            self.widen(edge.bounds());
        }
    }

    /// The quadrature is exact for a cubic, and within 1e-9 for a quarter of an ellipse or a radian of a parallel.
    #[inline]
    pub fn add_curve(&mut self, &MonotoneCurve { curve, range: [start, end], chord, is_segment }: &MonotoneCurve) {
        self.widen(chord.bounds());
        if is_segment && chord.curvature == 0.0 {
            return self.add(&chord, f64::INFINITY);
        }
        let turning = curve.turning * (end - start).abs();
        let pieces = 1 + turning as u32;
        let half = 0.5 * (end - start) / f64::from(pieces);
        // From its own start, so that the error does not grow with the distance from the origin.
        let (mut sums, Point { x: left, y: top }) = ([0.0; 3], chord.from);
        let mut add = |weight: f64, (point, velocity): (Point, Vec2)| {
            let (x, y) = (point.x - left, point.y - top);
            let area = weight * x * velocity.y;
            sums = [sums[0] + area, sums[1] + area * x, sums[2] + area * y];
        };
        if curve.bow == 0.0 && !curve.is_parallel() {
            for &(weight, node) in GAUSS_LEGENDRE_COEFFS_5 {
                let ([value, slope], _) = curve.parts(start + half * (1.0 + node));
                add(weight, (curve.start + value, slope));
            }
        } else {
            let is_gentle = curve.bow == 0.0 && turning < GENTLE_TURNING;
            let rule = if is_gentle { GAUSS_LEGENDRE_COEFFS_5 } else { GAUSS_LEGENDRE_COEFFS_8 };
            for middle in (0..pieces).map(|piece| start + half * f64::from(2 * piece + 1)) {
                rule.iter().for_each(|&(weight, node)| add(weight, curve.at(middle + half * node)));
            }
        }
        let ([area, by_x, by_y], rise) = (sums.map(|sum| sum * half), chord.to.y - top);
        self.area += area + left * rise;
        self.first += Vec2::new(
            0.5 * by_x + left * (area + 0.5 * left * rise),
            by_y + top * area + left * rise * (top + 0.5 * rise),
        );
    }

    /// Those of the same edges, the other way round.
    #[inline]
    pub fn reversed(&self) -> Self {
        Self { area: -self.area, first: -self.first, ..*self }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.area += other.area;
        self.first += other.first;
        self.widen(other.bounds);
    }

    #[inline]
    fn widen(&mut self, Rect { x0, y0, x1, y1 }: Rect) {
        let own = self.bounds;
        self.bounds = Rect::new(lesser(x0, own.x0), lesser(y0, own.y0), greater(x1, own.x1), greater(y1, own.y1));
    }

    /// `None` if the region is empty.
    pub fn bounds(&self) -> Option<Rect> {
        (self.bounds.x0 < self.bounds.x1 && self.area > 0.0).then_some(self.bounds)
    }

    pub fn area(&self) -> f64 {
        self.bounds().map_or(0.0, |_| self.area)
    }

    pub fn centroid(&self) -> Option<Point> {
        // Rounding could put that of a speck outside it.
        let (bounds, centre) = (self.bounds()?, self.first / self.area);
        Some(Point::new(centre.x.clamp(bounds.x0, bounds.x1), centre.y.clamp(bounds.y0, bounds.y1)))
    }
}

/// [`Segment::bulge`] to the last digit, in more time.
#[inline]
pub fn exact_bulge(arc: &Segment) -> f64 {
    circular_segment(arc.chord().length(), arc.curvature).0
}

/// The signed area between an arc and its chord, and the moment of that area about the chord over the chord's length.
#[inline]
fn circular_segment(chord: f64, curvature: f64) -> (f64, f64) {
    let sine = 0.5 * chord * curvature;
    let (z, square) = (sine * sine, chord * chord / 12.0);
    if z < SERIES {
        // The closed form cancels here. These are its series.
        return (2.0 * sine * square * (1.0 + z * (0.3 + z * (9.0 / 56.0 + z * 5.0 / 48.0))), 0.2 * z * square);
    }
    let (sine, cosine) = (sine.clamp(-1.0, 1.0), greater(1.0 - z, 0.0).sqrt());
    let area = (sine.asin() - sine * cosine) / (curvature * curvature);
    (area, square - area * cosine / (2.0 * sine))
}
