//! The curves that the engines take, and how many arcs each needs.
//!
//! An engine cuts a curve at equal steps of its parameter, and makes an arc of each piece. The error falls with the
//! fourth power of the step, so the number of pieces has a closed form. Beside a curve, the error also grows with how
//! fast the tangent turns. As a complex polynomial the velocity has two roots, and a root at a distance w from the real
//! axis turns it at a rate of w over the squared distance from that root.

use kurbo::{Affine, CubicBez, Point, Rect, Vec2};

use super::linear::{greater, lesser};
use super::segment::{Segment, including};
use crate::base::tolerance::{ENGINE_FIT, FIT, NEGLIGIBLE, ROUNDING, SHORTEST_LEG, SLIVER, TINIEST_BEND};

/// A curve is cut until its tangent would turn by no more than this at its fastest rate. The first is below a half turn.
const MOST_TURNING: (f64, f64) = (3.0, 12.0);
/// The parameters at which tight bends are looked for. A short leg makes one close to its end.
const PROBES: [f64; 24] = {
    let first = [SLIVER, 1. / 16384., 1. / 4096., 1. / 1024., 1. / 256., 1. / 64., 0.05, 0.11, 0.18, 0.26, 0.35, 0.45];
    let (mut all, mut place) = ([0.0; 24], 0);
    while place < 12 {
        (all[place], all[23 - place]) = (first[place], 1.0 - first[place]);
        place += 1;
    }
    all
};

/// A cubic Bézier curve, or an arc of an ellipse in the same form. Either has the tangents of its control polygon's
/// cubic.
#[derive(Debug, Clone, Copy)]
pub struct Spline {
    pub end: Point,
    /// Of the control polygon.
    pub legs: [Vec2; 3],
    /// Of the two inner control points. It is below 1 only for an ellipse, which is never cut.
    pub weight: f64,
}

impl Spline {
    #[inline]
    pub fn cubic(CubicBez { p0, p1, p2, p3 }: CubicBez) -> Self {
        Self { end: p3, legs: [p1 - p0, p2 - p1, p3 - p2], weight: 1.0 }
    }

    #[inline]
    pub fn start(&self) -> Point {
        self.end - self.legs[2] - self.legs[1] - self.legs[0]
    }

    #[inline]
    pub fn mapped(&self, transform: Affine) -> Self {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let mapped = |leg: Vec2| Vec2::new(a, b) * leg.x + Vec2::new(c, d) * leg.y;
        let legs = [mapped(self.legs[0]), mapped(self.legs[1]), mapped(self.legs[2])];
        Self { end: transform * self.end, legs, ..*self }
    }

    /// The unit tangents at the start and at the end.
    #[inline]
    pub fn tangents(&self) -> [Vec2; 2] {
        let [a, b, c] = self.legs;
        let unit = |leg: Vec2, next: Vec2, last: Vec2| {
            let leg = if leg != Vec2::ZERO {
                leg
            } else if next != Vec2::ZERO {
                next
            } else {
                last
            };
            leg * leg.hypot2().sqrt().recip()
        };
        [unit(a, b, c), unit(c, b, a)]
    }

    /// The bounding box of the control points of its two halves.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let ([a, b, c], start, end) = (self.legs, self.start(), self.end);
        let inner = [start + a * 0.5, start + a * 0.75 + b * 0.25, end - c * 0.75 - b * 0.25, end - c * 0.5];
        inner.into_iter().fold(Segment::line(start, end).bounds(), including)
    }

    /// How many pieces keep its arcs within [`ENGINE_FIT`]. It grows with the square root of the curve's size.
    #[inline]
    pub fn pieces(&self) -> f32 {
        let [a, b, c] = self.legs;
        let speed = greater(greater(a.hypot2(), b.hypot2()), c.hypot2());
        let (second, third) = (greater((b - a).hypot2(), (c - b).hypot2()), (a + c - b * 2.0).hypot2());
        ((36.0 * second as f32 + 18.0 * ((third * speed) as f32).sqrt()) * (240.0 * ENGINE_FIT).recip()).sqrt().sqrt()
    }

    /// A third of the velocity, if `s == t`.
    #[inline]
    fn blossom(&self, s: f64, t: f64) -> Vec2 {
        let [a, b, c] = self.legs;
        a * ((1.0 - s) * (1.0 - t)) + b * (s + t - 2.0 * s * t) + c * (s * t)
    }

    #[inline]
    fn point(&self, t: f64) -> Point {
        self.end - (self.blossom(t, t) + self.blossom(t, 1.0) + self.legs[2]) * (1.0 - t)
    }

    #[inline]
    fn part(&self, s: f64, t: f64) -> Self {
        let legs = [self.blossom(s, s) * (t - s), self.blossom(s, t) * (t - s), self.blossom(t, t) * (t - s)];
        Self { end: self.point(t), legs, ..*self }
    }

    /// Calls `emit` with parts whose tangents turn about evenly, and with the most that each would turn at its fastest
    /// rate. Those that `may_loop` can turn by more than a half. A cusp is left out, and becomes a corner between two.
    #[inline]
    pub fn for_each_even_part(mut self, may_loop: &impl Fn(&Self) -> bool, emit: &mut impl FnMut(Self, f64)) {
        let size = self.legs.iter().map(|leg| leg.hypot2()).sum::<f64>();
        // A control point that lies on its end, but for rounding, gives no direction.
        self.legs = self.legs.map(|leg| if leg.hypot2() > SHORTEST_LEG * size { leg } else { Vec2::ZERO });
        let [first, middle, last] = self.legs;
        let (a, b) = (first + last - middle * 2.0, middle - first);
        let square = b.rotate_scale(b) - a.rotate_scale(first);
        let larger = (0.5 * (square.hypot2().sqrt() + square.x.abs())).sqrt();
        let smaller = 0.5 * square.y / greater(larger, f64::MIN_POSITIVE);
        let root = if square.x >= 0.0 { Vec2::new(larger, smaller) } else { Vec2::new(smaller, larger) };
        let q = -(b + root * b.dot(root).signum());
        let roots = [(first, q), (q, a)].map(|(over, under)| {
            let root = Vec2::new(over.dot(under), under.cross(over).abs()) * under.hypot2().recip();
            // One that is at an end, or nowhere, turns nothing. Rounding would part two that are both at one end.
            let from_end = lesser(root.x.abs(), (root.x - 1.0).abs()) + root.y;
            if (ROUNDING..f64::INFINITY).contains(&from_end) && [middle, last] != [Vec2::ZERO; 2] {
                root
            } else {
                Vec2::new(-1.0, 0.0)
            }
        });
        if size > 0.0 {
            self.divide(&roots, [0.0, 1.0], may_loop, emit);
        }
    }

    fn divide(
        &self,
        roots: &[Vec2; 2],
        [s, t]: [f64; 2],
        may_loop: &impl Fn(&Self) -> bool,
        emit: &mut impl FnMut(Self, f64),
    ) {
        let rate = |root: Vec2| root.y / (root.y * root.y + greater(greater(s - root.x, root.x - t), 0.0).powi(2));
        let turning = (rate(roots[0]) + rate(roots[1])) * (t - s);
        let part = self.part(s, t);
        if turning <= MOST_TURNING.0 || self.weight < 1.0 || (turning <= MOST_TURNING.1 && may_loop(&part)) {
            emit(part, turning);
        } else if t - s > NEGLIGIBLE && part.legs.iter().any(|leg| 9.0 * leg.hypot2() > TINIEST_BEND * TINIEST_BEND) {
            // All that lies further than this from the root that turns it most is even.
            let root = if rate(roots[0]) < rate(roots[1]) || rate(roots[1]).is_nan() { roots[1] } else { roots[0] };
            let clear = greater(greater(1.2 * root.y, (0.5 * root.y * (t - s)).sqrt()), (t - s) / 64.0);
            let cut = root.x + clear.copysign(0.5 * (s + t) - root.x);
            let cut = if lesser(cut - s, t - cut) > (t - s) / 128.0 { cut } else { 0.5 * (s + t) };
            self.divide(roots, [s, cut], may_loop, emit);
            self.divide(roots, [cut, t], may_loop, emit);
        }
    }

    /// A third of the velocity, and its cross product with its own derivative.
    #[inline(always)]
    fn bend(&self, t: f64) -> (Vec2, f64) {
        let ([a, b, c], s) = (self.legs, 1.0 - t);
        (self.blossom(t, t), 2.0 * (a.cross(b) * (s * s) + a.cross(c) * (s * t) + b.cross(c) * (t * t)))
    }

    /// Cuts an even part where its radius of curvature is `radius`. `emit` gets each part and its turning. For one that
    /// bends more tightly it also gets the sign of the curvature, and for any other 0.
    pub fn split_at_radius(&self, turning: f64, radius: f64, mut emit: impl FnMut(Self, f64, f64)) {
        let chord = self.end - self.start();
        let slowest = self.legs.iter().fold(f64::INFINITY, |least, leg| lesser(leg.dot(chord), least));
        if 3.0 * slowest >= radius * turning * chord.hypot2().sqrt() {
            return emit(*self, turning, 0.0);
        }
        let is_tight = |(velocity, turn): (Vec2, f64)| 9.0 * velocity.hypot2().powi(3) < (radius * turn).powi(2);
        if !PROBES.iter().fold(false, |any, &t| any | is_tight(self.bend(t))) {
            return emit(*self, turning, 0.0);
        }
        let side = |t: f64| Some(self.bend(t)).filter(|&bend| is_tight(bend)).map_or(0.0, |bend| 1f64.copysign(bend.1));
        let (mut start, mut passed, mut current) = (0.0, PROBES[0], side(PROBES[0]));
        for probe in PROBES {
            // Two probes may have an inflection between them, and so two changes.
            while side(probe) != current {
                let mut cut = probe;
                for _ in 0..14 {
                    let middle = 0.5 * (passed + cut);
                    *(if side(middle) == current { &mut passed } else { &mut cut }) = middle;
                }
                emit(self.part(start, cut), turning * (cut - start), current);
                (start, passed, current) = (cut, cut, side(cut));
            }
            passed = probe;
        }
        emit(self.part(start, 1.0), turning * (1.0 - start), current);
    }

    /// Calls `emit` with the end and the curvature of a line to the first centre of curvature, and of arcs along the
    /// others. All are within `radius` of the curve. Unless `is_pointwise`, what counts is the area that they miss.
    pub fn follow_centres(&self, radius: f64, is_pointwise: bool, emit: &mut impl FnMut(Point, f64)) {
        let centre = |t: f64| {
            let t = t.clamp(SLIVER, 1.0 - SLIVER);
            let (velocity, turn) = self.bend(t);
            let factor = lesser(3.0 * velocity.hypot2() / turn.abs(), radius / velocity.hypot2().sqrt());
            self.point(t) + velocity.turn_90() * factor.copysign(turn)
        };
        let points = [0.0, 0.5, 1.0].map(centre);
        emit(points[0], 0.0);
        follow((&centre, is_pointwise), [0.0, 1.0], points, emit);
    }
}

/// Fits arcs to a curve, between two parameters at which and midway between which its points are given.
fn follow(
    given @ (curve, is_pointwise): (&impl Fn(f64) -> Point, bool),
    [s, t]: [f64; 2],
    points: [Point; 3],
    emit: &mut impl FnMut(Point, f64),
) {
    let ([from, middle, to], [early, late]) = (points, [0.25, 0.75].map(|share| curve(s + share * (t - s))));
    let arc = Segment::through(from, middle, to);
    let [tangent, _] = arc.tangents();
    let is_gentle = arc.curvature.powi(2) * arc.chord().hypot2() <= 0.25;
    let (weight, speck) = if is_pointwise { (1.0, 25.0 * FIT * FIT) } else { (arc.chord().hypot2().min(1.0), FIT) };
    let strays = |point| (arc.side_distance(tangent, point) / FIT).powi(2) * weight > 1.0;
    if is_gentle && !strays(early) && !strays(late) {
        emit(to, arc.curvature);
    } else if t - s < 1.0 / 512.0 || [early, middle, late, to].iter().all(|point| point.distance_squared(from) <= speck)
    {
        emit(to, 0.0);
    } else {
        follow(given, [s, 0.5 * (s + t)], [from, early, middle], emit);
        follow(given, [0.5 * (s + t), t], [middle, late, to], emit);
    }
}
