//! A cubic or an arc of an ellipse as a quotient of polynomials, and the curve that a pen draws beside it.
//!
//! That parallel has the tangents of its curve. It runs backward, between two cusps, where the pen reaches past the
//! centres of curvature.

use kurbo::common::solve_itp;
use kurbo::{Point, Vec2};

use super::linear::{greater, lesser};
use super::spline::Spline;
use crate::base::tolerance::{MARGIN, NEGLIGIBLE, SINGLE};

/// How often the speed of a parallel is probed for each radian, and below what share of its curve's it is searched closely.
const PROBES: (f64, f64) = (4.0, 0.25);

#[derive(Clone, Copy)]
pub struct Rational {
    pub(super) start: Point,
    /// Of t, t² and t³ in the numerator.
    pub(super) terms: [Vec2; 3],
    /// Of t - t² in the denominator.
    pub(super) bow: f64,
    /// For a parallel, its pen's [`rim_matrix`](super::rim_matrix).
    pub(super) pen: [f64; 3],
    /// For a parallel, the most that its tangent would turn at its fastest rate. For any other it is 0.
    pub(super) turning: f64,
}

impl Rational {
    #[inline]
    pub(super) fn line(start: Point, step: Vec2) -> Self {
        Self { start, terms: [step, Vec2::ZERO, Vec2::ZERO], bow: 0.0, pen: [0.0; 3], turning: 0.0 }
    }

    #[inline]
    pub(super) fn new(start: Point, &Spline { legs: [a, b, c], weight, .. }: &Spline) -> Self {
        let [first, second] = [a, b].map(|leg| leg * (3.0 * weight));
        Self { terms: [first, second - first, a + b + c - second], bow: 3.0 * weight - 3.0, ..Self::line(start, a) }
    }

    #[inline(always)]
    pub fn is_parallel(&self) -> bool {
        self.turning > 0.0
    }

    /// The numerator and the denominator, each with its derivative.
    #[inline(always)]
    pub(super) fn parts(&self, t: f64) -> ([Vec2; 2], [f64; 2]) {
        let [a, b, c] = self.terms;
        let numerator = [(a + (b + c * t) * t) * t, a + (b * 2.0 + c * (3.0 * t)) * t];
        (numerator, [1.0 + self.bow * t * (1.0 - t), self.bow * (1.0 - 2.0 * t)])
    }

    /// The point and the velocity.
    #[inline(always)]
    pub fn at(&self, t: f64) -> (Point, Vec2) {
        if self.is_parallel() {
            let (point, tangent, [own, added]) = self.beside(t);
            return (point, tangent * (own + added));
        }
        let ([value, slope], [weight, change]) = self.parts(t);
        let scale = weight.recip();
        (self.start + value * scale, (slope - value * (scale * change)) * scale)
    }

    /// A point of a parallel, a tangent, and the curve's and the pen's terms of the factor that makes that its velocity.
    #[inline(always)]
    fn beside(&self, t: f64) -> (Point, Vec2, [f64; 2]) {
        let tangent_at = |t: f64| match (self.parts(t), self.terms) {
            (([_, slope], _), [_, b, c]) if self.bow == 0.0 => (slope, b * 2.0 + c * (6.0 * t)),
            (([value, slope], [weight, change]), [_, b, c]) => {
                (slope * weight - value * change, (b * 2.0 + c * (6.0 * t)) * weight + value * (2.0 * self.bow))
            }
        };
        let (tangent, change) = match tangent_at(t) {
            // A control point lies on this end.
            (own, change) if own.hypot2() < NEGLIGIBLE * change.hypot2() => tangent_at(t.clamp(SINGLE, 1.0 - SINGLE)),
            both => both,
        };
        let (([value, _], [weight, _]), [xx, xy, yy]) = (self.parts(t), self.pen);
        let rim = Vec2::new(xx * tangent.y - xy * tangent.x, xy * tangent.y - yy * tangent.x);
        let (scale, per_rim) = (weight.recip(), rim.cross(tangent).abs().sqrt().recip());
        let added = (xx * yy - xy * xy).copysign(xx) * tangent.cross(change) * per_rim.powi(3);
        (self.start + value * scale + rim * per_rim, tangent, [scale * scale, added])
    }

    /// Calls `emit` with the parameter of each cusp of a parallel.
    pub(super) fn for_each_cusp(&self, mut emit: impl FnMut(f64)) {
        let speed = |t: f64| {
            let [own, added] = self.beside(t).2;
            (t, 1.0 + added / own)
        };
        let mut between = |(s, first): (f64, f64), (t, last): (f64, f64)| {
            if first * last < 0.0 {
                // Near a cusp the curve moves by the square of the parameter.
                let rising = |at: f64| speed(at).1 * last.signum();
                emit(solve_itp(rising, s, t, SINGLE, 1, 0.2 / (t - s), -first.abs(), last.abs()));
            }
        };
        let (count, mut last) = (2 + (PROBES.0 * self.turning) as u32, speed(0.0));
        for next in (1..=count).map(|probe| speed(f64::from(probe) / f64::from(count))) {
            // Two cusps may lie between two probes.
            let is_slow = last.1 * next.1 > 0.0 && lesser(last.1.abs(), next.1.abs()) < PROBES.1;
            let slowest = if is_slow { speed(least_between([last.0, next.0], |t| speed(t).1 * last.1)) } else { next };
            between(last, slowest);
            between(slowest, next);
            last = next;
        }
    }

    #[inline(always)]
    pub(super) fn knot(&self, t: f64) -> Knot {
        if self.is_parallel() {
            let (point, lead, _) = self.beside(t);
            return Knot { t, point, lead, growth: 0.0 };
        }
        let ([value, slope], [weight, change]) = self.parts(t);
        let scale = weight.recip();
        let growth = change * scale;
        Knot { t, point: self.start + value * scale, lead: (slope - value * growth) * scale, growth }
    }

    /// Points whose hull holds it between two knots, with its tangents along their first and last legs.
    ///
    /// A parallel must have no cusp and no inflection there.
    #[inline(always)]
    pub(super) fn hull(&self, [from, to]: &[Knot; 2]) -> [Point; 4] {
        if self.is_parallel() {
            let chord = to.point - from.point;
            let (whole, reach) =
                (chord.hypot2() / from.lead.dot(chord), chord.cross(to.lead) / from.lead.cross(to.lead));
            // Along a straight stretch it is rounding that says where the tangents meet.
            let corner = from.point + from.lead * (whole * lesser(greater(reach / whole, MARGIN), 1.0 - MARGIN));
            let corner = if corner.is_finite() { corner } else { from.point };
            return [from.point, corner, corner, to.point];
        }
        let third = (to.t - from.t) * (1.0 / 3.0);
        let control = |end: &Knot, step: f64| end.point + end.lead * (step / (1.0 + end.growth * step));
        [from.point, control(from, third), control(to, -third), to.point]
    }
}

/// A point of a curve, with what the hulls on its two sides need.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub t: f64,
    pub point: Point,
    /// The velocity, or a tangent of a parallel.
    lead: Vec2,
    /// The denominator's derivative over its value.
    growth: f64,
}

/// About where a function with one dip is least.
fn least_between([mut low, mut high]: [f64; 2], function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..8 {
        let (middle, step) = (0.5 * (low + high), (high - low) / 64.0);
        *(if function(middle - step) < function(middle + step) { &mut high } else { &mut low }) = middle;
    }
    0.5 * (low + high)
}
