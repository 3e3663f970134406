//! Parts of lines, ellipses and cubics along which neither x nor y turns back, and where two of them cross.
//!
//! Two parts whose control polygons have no direction in common cross at most once, and Newton's method finds where.
//! Any others are halved until they are such, or until one lies beside the band that holds the other.

use kurbo::common::solve_quadratic;
use kurbo::{Point, Rect, Vec2};
use smallvec::SmallVec;

use super::fit::Parametric;
use super::linear::{greater, lesser};
use super::segment::Segment;
use super::spline::Spline;
use crate::base::tolerance::{NUDGE, PLAIN_SINE, SINGLE};

/// The most steps toward a crossing, and toward a height, where they may have to halve.
const STEPS: usize = 6;
const ROW_STEPS: usize = 64;

/// A [`Spline`] as a quotient of polynomials.
#[derive(Clone, Copy)]
pub struct Rational {
    start: Point,
    /// Of t, t² and t³ in the numerator.
    terms: [Vec2; 3],
    /// Of t - t² in the denominator.
    bow: f64,
}

impl Rational {
    #[inline]
    fn new(start: Point, &Spline { legs: [a, b, c], weight, .. }: &Spline) -> Self {
        let [first, second] = [a, b].map(|leg| leg * (3.0 * weight));
        Self { start, terms: [first, second - first, a + b + c - second], bow: 3.0 * weight - 3.0 }
    }

    /// The numerator and the denominator, each with its derivative.
    #[inline(always)]
    fn parts(&self, t: f64) -> ([Vec2; 2], [f64; 2]) {
        let [a, b, c] = self.terms;
        let numerator = [(a + (b + c * t) * t) * t, a + (b * 2.0 + c * (3.0 * t)) * t];
        (numerator, [1.0 + self.bow * t * (1.0 - t), self.bow * (1.0 - 2.0 * t)])
    }

    /// The point and the velocity.
    #[inline(always)]
    pub fn at(&self, t: f64) -> (Point, Vec2) {
        let ([value, slope], [weight, change]) = self.parts(t);
        let scale = weight.recip();
        (self.start + value * scale, (slope - value * (scale * change)) * scale)
    }

    /// The control points between two parameters.
    #[inline]
    fn hull(&self, [s, t]: [f64; 2]) -> [Point; 4] {
        let [[a, b], [d, c]] = [(s, t - s), (t, s - t)].map(|(at, span)| {
            let (([value, slope], [weight, change]), third) = (self.parts(at), span * (1.0 / 3.0));
            [value * weight.recip(), (value + slope * third) * (weight + change * third).recip()]
                .map(|own| self.start + own)
        });
        [a, b, c, d]
    }
}

#[derive(Clone, Copy)]
pub struct MonotoneCurve {
    pub curve: Rational,
    pub range: [f64; 2],
    /// Its ends, which are exactly those of its neighbours.
    pub chord: Segment,
    /// Whether it is that line or circular arc.
    pub is_segment: bool,
}

/// Where two cross, by the parameter on each. The first goes to the inner side of the second if `enters`.
pub struct CurveCrossing {
    pub parameters: [f64; 2],
    pub point: Point,
    pub enters: bool,
}

impl MonotoneCurve {
    #[inline]
    pub fn line(from: Point, to: Point) -> Self {
        let curve = Rational { start: from, terms: [to - from, Vec2::ZERO, Vec2::ZERO], bow: 0.0 };
        Self { curve, range: [0.0, 1.0], chord: Segment::line(from, to), is_segment: true }
    }

    /// Calls `emit` with the parts of a curve.
    #[inline]
    pub fn cut(start: Point, spline: &Spline, mut emit: impl FnMut(Self)) {
        let (curve, mut cuts) = (Rational::new(start, spline), SmallVec::<[f64; 5]>::new());
        for [a, b, c] in [spline.legs.map(|leg| leg.x), spline.legs.map(|leg| leg.y)] {
            if lesser(lesser(a, b), c) < 0.0 && greater(greater(a, b), c) > 0.0 {
                // A turn that is so near an end moves the curve by less than rounding does.
                let turns = solve_quadratic(a, 2.0 * (b - a), a + c - 2.0 * b).into_iter();
                cuts.extend(turns.filter(|t| (SINGLE..1.0 - SINGLE).contains(t)));
            }
        }
        cuts.sort_unstable_by(f64::total_cmp);
        let mut last = (0.0, start);
        for next in cuts.into_iter().map(|t| (t, curve.at(t).0)).chain([(1.0, spline.end)]) {
            emit(Self { curve, range: [last.0, next.0], chord: Segment::line(last.1, next.1), is_segment: false });
            last = next;
        }
    }

    pub fn reversed(&self) -> Self {
        Self { range: [self.range[1], self.range[0]], chord: self.chord.reversed(), ..*self }
    }

    /// Calls `emit` with its points at `first` and at each unit above or below that, as far as `last`.
    #[inline]
    pub fn for_each_row(&self, first: f64, last: f64, mut emit: impl FnMut(Point)) {
        let (Rational { start, terms: [a, b, c], bow }, sense) = (self.curve, 1f64.copysign(self.chord.chord().y));
        let ([mut low, end], mut passed, mut y) = (self.range, self.chord.from.y, first);
        while (last - y) * sense >= 0.0 {
            // Halley's method, within a range that shrinks. It starts where the rest of the chord is at that height.
            let (rise, mut high) = (y - start.y, end);
            let [linear, square] = [a.y - rise * bow, b.y + rise * bow];
            let mut t = low + (end - low) * (y - passed) / (self.chord.to.y - passed);
            for _ in 0..ROW_STEPS {
                let excess = (linear + (square + c.y * t) * t) * t - rise;
                if excess.abs() <= NUDGE {
                    break;
                }
                *(if excess * sense < 0.0 { &mut low } else { &mut high }) = t;
                let (slope, bend) = (linear + (2.0 * square + 3.0 * c.y * t) * t, square + 3.0 * c.y * t);
                let next = t - excess * slope / (slope * slope - excess * bend);
                t = if (low..=high).contains(&next) { next } else { 0.5 * (low + high) };
            }
            emit(Point::new(start.x + (a.x + (b.x + c.x * t) * t) * t / (1.0 + bow * t * (1.0 - t)), y));
            (low, passed, y) = (t, y, y + sense);
        }
    }

    /// Whether it passes the height of `point` on its left. `None` if it is within `clearance`.
    #[inline]
    pub fn is_left_of(&self, point: Point, clearance: f64) -> Option<bool> {
        let (mut range, mut chord) = (self.range, self.chord);
        if (point.y >= chord.from.y) == (point.y >= chord.to.y) {
            return (!chord.bounds().inflate(clearance, clearance).contains(point)
                || self.is_clear_of(point, clearance))
            .then_some(false);
        }
        loop {
            let Rect { x0, x1, .. } = chord.bounds();
            if !(x0 - clearance..=x1 + clearance).contains(&point.x) {
                return Some(x0 < point.x);
            }
            (range[1] - range[0] > SINGLE * SINGLE && x1 - x0 > clearance).then_some(())?;
            let middle = 0.5 * (range[0] + range[1]);
            let at = self.curve.at(middle).0;
            match (point.y >= at.y) == (point.y >= chord.from.y) {
                true => (range[0], chord.from) = (middle, at),
                false => (range[1], chord.to) = (middle, at),
            }
        }
    }

    /// For a point just above or below it.
    fn is_clear_of(&self, point: Point, clearance: f64) -> bool {
        let Rect { y0, y1, .. } = self.chord.bounds();
        point.y < y0 - 0.5 * clearance || point.y > y1 + 0.5 * clearance
    }
}

impl Parametric for MonotoneCurve {
    #[inline]
    fn point(&self, t: f64) -> Point {
        self.curve.at(self.range[0] + t * (self.range[1] - self.range[0])).0
    }

    #[inline]
    fn hull(&self, start: f64, end: f64) -> [Point; 4] {
        self.curve.hull([start, end].map(|t| self.range[0] + t * (self.range[1] - self.range[0])))
    }

    fn magnitude(&self, _: f64) -> f64 {
        self.curve.start.to_vec2().length()
            + self.curve.terms.iter().map(|term| term.x.abs() + term.y.abs()).sum::<f64>()
    }

    fn spline(&self) -> Spline {
        unreachable!("only the host takes a part of a curve")
    }
}

/// A stretch of one, with its control points.
#[derive(Clone, Copy)]
struct CurveSpan<'a> {
    curve: &'a Rational,
    range: [f64; 2],
    hull: [Point; 4],
}

impl<'a> CurveSpan<'a> {
    #[inline]
    fn new(curve: &'a Rational, range: [f64; 2]) -> Self {
        Self { curve, range, hull: curve.hull(range) }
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

    fn halves(&self) -> [Self; 2] {
        let ([s, t], middle) = (self.range, 0.5 * (self.range[0] + self.range[1]));
        [Self::new(self.curve, [s, middle]), Self::new(self.curve, [middle, t])]
    }

    /// Whether all of `other` lies to one side of the band about its chord.
    #[inline]
    fn leaves_aside(&self, other: &Self, clearance: f64) -> bool {
        let chord = self.chord().chord();
        let [[low, high], [least, most]] = [self, other].map(|span| {
            let [a, b, c, d] = span.hull.map(|point| chord.cross(point - self.hull[0]));
            [lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))]
        });
        greater(least - high, low - most) > clearance * (chord.x.abs() + chord.y.abs())
    }
}

/// Whether each of some directions is turned the same way from each of some others. One of no length is passed over.
#[inline]
fn are_apart(first: [Vec2; 3], second: [Vec2; 3]) -> bool {
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for (a, b) in first.into_iter().flat_map(|a| second.map(|b| (a, b))) {
        let margin = PLAIN_SINE * (a.x.abs() + a.y.abs()) * (b.x.abs() + b.y.abs());
        if margin > 0.0 {
            (least, most) = (lesser(least, a.cross(b) - margin), greater(most, a.cross(b) + margin));
        }
    }
    (least > 0.0) != (most < 0.0)
}

/// Finds plain crossings, and declines curves that touch, coincide or cross at an end.
pub struct CrossingSearch<F> {
    pub clearance: f64,
    /// How many more pairs of stretches it may compare.
    pub budget: usize,
    pub found: F,
}

impl<F: FnMut(CurveCrossing)> CrossingSearch<F> {
    /// `joints` tells whether the first one's start, and its end, are joined to the other.
    #[inline]
    pub fn cross(&mut self, [first, second]: [&MonotoneCurve; 2], joints: [bool; 2]) -> Option<()> {
        self.compare(&CurveSpan::new(&first.curve, first.range), &CurveSpan::new(&second.curve, second.range), joints)
    }

    fn compare(&mut self, e: &CurveSpan, g: &CurveSpan, joints: [bool; 2]) -> Option<()> {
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
            let goes_on = greater(a.x * b.x, a.y * b.y) > clearance * clearance;
            if goes_on || are_apart(e.legs(), g.legs()) {
                return Some(());
            }
        }
        (greater(a.hypot2(), b.hypot2()) > 16.0 * clearance * clearance).then_some(())?;
        if a.hypot2() > b.hypot2() {
            let [early, late] = e.halves();
            self.compare(&early, g, [joints[0], false])?;
            self.compare(&late, g, [false, joints[1]])
        } else {
            let [early, late] = g.halves();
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
    let mut at = [(e, shares[0]), (g, shares[1])].map(|(CurveSpan { range: [s, t], .. }, share)| s + (t - s) * share);
    for _ in 0..STEPS {
        at = [(e, at[0]), (g, at[1])].map(|(span, t)| lesser(greater(t, span.range[0]), span.range[1]));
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
