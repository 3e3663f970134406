//! Where two monotone curves cross.
//!
//! Two whose control polygons have no direction in common cross at most once, and Newton's method finds where. Any others
//! are halved until they are such, or until one lies beside the band that holds the other.

use kurbo::{Point, Vec2};

use super::linear::{greater, lesser};
use super::monotone::{MonotoneCurve, goes_on};
use super::rational::{Knot, Rational};
use super::segment::Segment;
use crate::base::tolerance::{CUSP_REACH, LOOSE_JOINT, NEGLIGIBLE, PLAIN_SINE, SINGLE};

/// The most steps toward a crossing.
const STEPS: usize = 6;

/// Where two cross, by the parameter on each. The first goes to the inner side of the second if `enters`.
pub struct CurveCrossing {
    pub parameters: [f64; 2],
    pub point: Point,
    pub enters: bool,
}

/// A stretch of a curve, with its control points.
#[derive(Clone, Copy)]
pub struct CurveSpan<'a> {
    curve: &'a Rational,
    knots: [Knot; 2],
    hull: [Point; 4],
}

impl<'a> CurveSpan<'a> {
    #[inline]
    pub fn of(MonotoneCurve { curve, range, chord, .. }: &'a MonotoneCurve) -> Self {
        let mut knots = [curve.knot(range[0]), curve.knot(range[1])];
        (knots[0].point, knots[1].point) = (chord.from, chord.to);
        Self::new(curve, knots)
    }

    #[inline]
    fn new(curve: &'a Rational, knots: [Knot; 2]) -> Self {
        Self { curve, knots, hull: curve.hull(&knots) }
    }

    #[inline]
    fn chord(&self) -> Segment {
        Segment::line(self.hull[0], self.hull[3])
    }

    #[inline]
    fn legs(&self) -> [Vec2; 3] {
        let [a, b, c, d] = self.hull;
        [b - a, c - b, d - c]
    }

    #[inline]
    fn clamped(&self, t: f64) -> f64 {
        lesser(greater(t, self.knots[0].t), self.knots[1].t)
    }

    /// `None` if it is only the gap of a loose joint, which no halving would shorten.
    fn halves(&self) -> Option<[Self; 2]> {
        let [first, last] = self.knots;
        ((last.t - first.t).abs() > SINGLE * SINGLE).then_some(())?;
        let middle = self.curve.knot(0.5 * (first.t + last.t));
        Some([Self::new(self.curve, [first, middle]), Self::new(self.curve, [middle, last])])
    }

    /// Whether it starts at a cusp of a parallel, where `before` ends, and the two bend away from their common tangent.
    fn parts_from(&self, before: &Self) -> bool {
        let is_convex = |curve: &Rational| curve.is_parallel() || curve.bow != 0.0 || curve.terms[1] == Vec2::ZERO;
        if !((self.curve.is_parallel() || before.curve.is_parallel())
            && is_convex(self.curve)
            && is_convex(before.curve))
        {
            return false;
        }
        let [u, v, a, b] =
            [self.legs()[0], -before.legs()[2], self.chord().chord(), -before.chord().chord()].map(Vec2::normalize);
        let (gap, bends) = (u.cross(v).abs(), [u.cross(a), v.cross(b)]);
        u.dot(v) > 0.0 && gap < LOOSE_JOINT && bends[0] * bends[1] <= NEGLIGIBLE && a.cross(b).abs() > gap + PLAIN_SINE
    }

    /// The gap between the bands that hold it and `other` along its chord, their width together, and the unit of both.
    #[inline]
    fn bands(&self, other: &Self) -> [f64; 3] {
        let chord = self.chord().chord();
        let [[low, high], [least, most]] = [self, other].map(|span| {
            let [a, b, c, d] = span.hull.map(|point| chord.cross(point - self.hull[0]));
            [lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))]
        });
        [greater(least - high, low - most), greater(high, most) - lesser(low, least), chord.x.abs() + chord.y.abs()]
    }

    /// Whether all of `other` lies to one side of the band about its chord.
    #[inline]
    fn leaves_aside(&self, other: &Self, clearance: f64) -> bool {
        let [gap, _, unit] = self.bands(other);
        gap > clearance * unit
    }
}

/// Whether each of some directions is turned the same way from each of some others. One of no length is passed over.
#[inline]
fn are_apart(first: [Vec2; 3], second: [Vec2; 3]) -> bool {
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    let size = |leg: Vec2| leg.x.abs() + leg.y.abs();
    for a in first {
        for b in second {
            let margin = PLAIN_SINE * size(a) * size(b);
            let passed = if margin > 0.0 { 0.0 } else { f64::INFINITY };
            (least, most) = (lesser(a.cross(b) - margin + passed, least), greater(a.cross(b) + margin - passed, most));
        }
    }
    (least > 0.0) != (most < 0.0)
}

/// Finds plain crossings, and declines curves that touch, coincide or cross at an end.
pub struct CrossingSearch<F> {
    pub clearance: f64,
    /// How many more pairs of stretches it may compare.
    pub budget: usize,
    /// Where a parallel may turn back. Its two branches need not be told apart within [`CUSP_REACH`] of that.
    pub cusp: Option<Point>,
    pub found: F,
}

impl<F: FnMut(CurveCrossing)> CrossingSearch<F> {
    /// `joints` tells whether the first one's start, and its end, are joined to the other.
    pub fn compare(&mut self, e: &CurveSpan, g: &CurveSpan, joints: [bool; 2]) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        let (clearance, [a, b]) = (self.clearance, [e, g].map(|span| span.chord().chord()));
        if joints == [false; 2] {
            let is_near = e.chord().bounds().inflate(clearance, clearance).overlaps(g.chord().bounds());
            if !is_near || e.leaves_aside(g, clearance) || g.leaves_aside(e, clearance) {
                return Some(());
            }
            if are_apart(e.legs(), g.legs())
                && let Some(crossing) = solved(e, g, clearance)
            {
                (self.found)(crossing);
                return Some(());
            }
        } else if joints != [true; 2] {
            // Two that go on in the same direction along an axis never meet again, nor do two that leave a corner apart.
            if goes_on(a, b, clearance)
                || are_apart(e.legs(), g.legs())
                || if joints[0] { e.parts_from(g) } else { g.parts_from(e) }
            {
                return Some(());
            }
        }
        if let Some(cusp) = self.cusp
            && [e, g].iter().all(|span| [0, 3].iter().all(|&end| span.hull[end].distance(cusp) < CUSP_REACH))
            && let [_, width, unit] = if a.hypot2() > b.hypot2() { e.bands(g) } else { g.bands(e) }
            && width <= 8.0 * clearance * unit
        {
            return Some(());
        }
        (greater(a.hypot2(), b.hypot2()) > 16.0 * clearance * clearance).then_some(())?;
        if a.hypot2() > b.hypot2() {
            let [early, late] = e.halves()?;
            self.compare(&early, g, [joints[0], false])?;
            self.compare(&late, g, [false, joints[1]])
        } else {
            let [early, late] = g.halves()?;
            self.compare(e, &early, [false, joints[1]])?;
            self.compare(e, &late, [joints[0], false])
        }
    }
}

/// The one crossing of two stretches, if it is found and is clear of their ends.
#[inline]
fn solved(e: &CurveSpan, g: &CurveSpan, clearance: f64) -> Option<CurveCrossing> {
    let step = |gap: Vec2, [u, v]: [Vec2; 2]| [gap.cross(v), gap.cross(u)].map(|own| own / u.cross(v));
    let shares = step(g.hull[0] - e.hull[0], [e, g].map(|span| span.chord().chord()));
    let mut at = [(e, shares[0]), (g, shares[1])]
        .map(|(CurveSpan { knots: [from, to], .. }, share)| from.t + (to.t - from.t) * share);
    let mut has_left = false;
    for _ in 0..STEPS {
        let within = [e.clamped(at[0]), g.clamped(at[1])];
        // It leaves a span again if the two do not cross.
        (within == at || !std::mem::replace(&mut has_left, true)).then_some(())?;
        at = within;
        let [(point, u), (other, v)] = [e.curve.at(at[0]), g.curve.at(at[1])];
        if point.distance_squared(other) < (clearance / 64.0).powi(2) {
            let squared_sine = u.cross(v).powi(2) / (u.hypot2() * v.hypot2());
            let mut ends = [e.hull[0], e.hull[3], g.hull[0], g.hull[3]].into_iter();
            let is_clear = ends.all(|end| end.distance_squared(point) * squared_sine > clearance * clearance);
            return is_clear.then(|| CurveCrossing { parameters: at, point, enters: v.cross(u) > 0.0 });
        }
        let change = step(other - point, [u, v]);
        at = [at[0] + change[0], at[1] + change[1]];
    }
    None
}
