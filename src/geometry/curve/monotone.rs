//! Parts of lines, ellipses, cubics and their parallels along which neither x nor y turns back.

use kurbo::common::solve_quadratic;
use kurbo::{Point, Rect, Vec2};
use smallvec::SmallVec;

use super::fit::{Conic, Parametric};
use super::linear::{greater, lesser};
use super::rational::Rational;
use super::segment::Segment;
use super::spline::Spline;
use crate::base::tolerance::{NUDGE, SINGLE};

/// The most steps toward a height, where they may have to halve.
const ROW_STEPS: usize = 64;

/// Whether two steps go the same way along an axis.
#[inline]
pub(super) fn goes_on(a: Vec2, b: Vec2, clearance: f64) -> bool {
    greater(a.x * b.x, a.y * b.y) > clearance * clearance
}

/// The parameters at which a curve is cut.
type Cuts = SmallVec<[f64; 6]>;

/// Adds the roots of a quadratic in Bézier form.
#[inline(always)]
fn add_roots([a, b, c]: [f64; 3], cuts: &mut Cuts) {
    if lesser(lesser(a, b), c) < 0.0 && greater(greater(a, b), c) > 0.0 {
        // A turn that is so near an end moves the curve by less than rounding does.
        let roots = solve_quadratic(a, 2.0 * (b - a), a + c - 2.0 * b).into_iter();
        cuts.extend(roots.filter(|t| (SINGLE..1.0 - SINGLE).contains(t)));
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

impl MonotoneCurve {
    #[inline]
    pub fn line(from: Point, to: Point) -> Self {
        let curve = Rational::line(from, to - from);
        Self { curve, range: [0.0, 1.0], chord: Segment::line(from, to), is_segment: true }
    }

    /// Calls `emit` with the parts of a curve.
    #[inline]
    pub fn cut(start: Point, spline: &Spline, emit: impl FnMut(Self)) {
        Self::cut_at(Rational::new(start, spline), spline, Cuts::new(), [start, spline.end], emit);
    }

    /// The same for what a pen draws beside an even part, from one point to another. No part has an inflection.
    pub fn cut_parallel(spline: &Spline, turning: f64, pen: [f64; 3], ends: [Point; 2], emit: impl FnMut(Self)) {
        let (curve, mut cuts) = (Rational { pen, turning, ..Rational::new(spline.start(), spline) }, Cuts::new());
        let [a, b, c] = spline.legs;
        let bends = [a.cross(b), 0.5 * a.cross(c), b.cross(c)];
        add_roots(bends, &mut cuts);
        if bends.iter().any(|bend| bend * pen[0] < 0.0) {
            curve.for_each_cusp(|t| cuts.push(t));
        }
        Self::cut_at(curve, spline, cuts, ends, emit);
    }

    #[inline(always)]
    fn cut_at(curve: Rational, spline: &Spline, mut cuts: Cuts, [start, end]: [Point; 2], mut emit: impl FnMut(Self)) {
        add_roots(spline.legs.map(|leg| leg.x), &mut cuts);
        add_roots(spline.legs.map(|leg| leg.y), &mut cuts);
        cuts.sort_unstable_by(f64::total_cmp);
        let mut last = (0.0, start);
        for next in cuts.into_iter().map(|t| (t, curve.at(t).0)).chain([(1.0, end)]) {
            emit(Self { curve, range: [last.0, next.0], chord: Segment::line(last.1, next.1), is_segment: false });
            last = next;
        }
    }

    #[inline(always)]
    fn parameter(&self, share: f64) -> f64 {
        self.range[0] + share * (self.range[1] - self.range[0])
    }

    pub fn reversed(&self) -> Self {
        Self { range: [self.range[1], self.range[0]], chord: self.chord.reversed(), ..*self }
    }

    /// Whether it and one that it is joined to go the same way along an axis. Then they never meet again.
    #[inline]
    pub fn goes_on_from(&self, other: &Self, clearance: f64) -> bool {
        goes_on(self.chord.chord(), other.chord.chord(), clearance)
    }

    /// Calls `emit` with its points at `first` and at each unit above or below that, as far as `last`. It must be no parallel.
    #[inline]
    pub fn for_each_row(&self, first: f64, last: f64, mut emit: impl FnMut(Point)) {
        let (Rational { start, terms: [a, b, c], bow, .. }, sense) = (self.curve, 1f64.copysign(self.chord.chord().y));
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
    #[inline(always)]
    fn point(&self, t: f64) -> Point {
        self.curve.at(self.parameter(t)).0
    }

    #[inline(always)]
    fn hull(&self, start: f64, end: f64) -> [Point; 4] {
        match self.curve.hull(&[self.curve.knot(self.parameter(start)), self.curve.knot(self.parameter(end))]) {
            // As a cubic's, which tell how it bends at its ends.
            [a, b, _, d] if self.curve.is_parallel() => [a, b.lerp(a, 1.0 / 3.0), b.lerp(d, 1.0 / 3.0), d],
            hull => hull,
        }
    }

    fn magnitude(&self, _: f64) -> f64 {
        let Rational { start, terms: [a, b, c], pen: [xx, _, yy], .. } = self.curve;
        let rim = if self.curve.is_parallel() { (xx + yy).abs().sqrt() } else { 0.0 };
        [start.to_vec2(), a, b, c].iter().map(|term| term.x.abs() + term.y.abs()).sum::<f64>() + rim
    }

    /// It must be no parallel.
    fn spline(&self) -> Spline {
        let ([s, t], [a, b, c, d]) = (self.range, self.hull(0.0, 1.0));
        let weight_at = |s: f64, t: f64| 1.0 + self.curve.bow * (0.5 * (s + t) - s * t);
        if self.curve.bow == 0.0 {
            return Spline { end: d, legs: [b - a, c - b, d - c], weight: 1.0 };
        }
        let (first, middle, last) = (weight_at(s, s), weight_at(s, t), weight_at(t, t));
        Conic::of_points([a, a + (b - a) * (1.0 + 0.5 * first / middle), d], middle / (first * last).sqrt()).spline()
    }
}
