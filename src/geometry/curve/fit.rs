//! Fits Bézier curves and ellipses with circular arcs.
//!
//! Each stretch of a curve becomes a biarc: two arcs that meet smoothly and match the curve's points and tangents at
//! both ends. The error falls with the cube of a stretch's length (Meek and Walton, "Approximating smooth planar curves
//! by arc splines", 1995), so one measurement tells how many pieces a stretch needs.

use kurbo::{Affine, CubicBez, ParamCurve, Point, Rect, Vec2};

use super::linear::{greater, lesser};
use super::segment::Segment;
use super::spline::Spline;
use crate::base::tolerance::{EVALUATION, FEW_PLACES, FIT, SAME_CIRCLE, SAME_TANGENT, SHORTEST_LEG, TINIEST_CURVE};

/// A stretch is cut into at most this many pieces at once, because its error is uneven.
const MAX_PIECES: f64 = 6.0;
/// A tangent may turn this far from a biarc's chord, as a cosine.
const MIN_COSINE: f64 = 0.7;
const MAX_DEPTH: u32 = 64;

/// How closely to fit. Lengths are in the units of the curve.
#[derive(Debug, Clone, Copy)]
pub struct Fit {
    pub tolerance: f64,
    /// What is added to that where the steps of the curvature [do not show](hides_steps).
    pub slack: f64,
    /// A curve outside this need only stay outside.
    pub view: Rect,
    /// How far from the curve its parallel is drawn, or infinity if the places of its crossings matter too.
    pub lever: f64,
    /// Centres of curvature nearer than this can show, so they must be within the tolerance too.
    pub evolute_reach: f64,
    /// But only those of stretches that come within twice that of these points.
    pub exposed: [Point; 2],
}

pub trait Parametric {
    fn point(&self, t: f64) -> Point;
    /// The control polygon of the stretch between two parameters. Its legs give the tangents at the ends.
    fn hull(&self, start: f64, end: f64) -> [Point; 4];
    /// The size of the terms that add up to the point at `t`. If they cancel, its rounding is still theirs.
    fn magnitude(&self, t: f64) -> f64;
    fn spline(&self) -> Spline;
}

impl Parametric for CubicBez {
    #[inline]
    fn spline(&self) -> Spline {
        Spline::cubic(*self)
    }

    fn point(&self, t: f64) -> Point {
        self.eval(t)
    }

    fn hull(&self, start: f64, end: f64) -> [Point; 4] {
        let CubicBez { p0, p1, p2, p3 } = self.subsegment(start..end);
        [p0, p1, p2, p3]
    }

    fn magnitude(&self, t: f64) -> f64 {
        let [a, b, c, d] = [self.p0, self.p1, self.p2, self.p3].map(|point| greater(point.x.abs(), point.y.abs()));
        let s = 1.0 - t;
        s * s * (s * a + 3.0 * t * b) + t * t * (3.0 * s * c + t * d)
    }
}

/// An arc of an ellipse, as a rational quadratic Bézier curve.
pub struct Conic {
    points: [Point; 3],
    weight: f64,
}

impl Conic {
    /// `weight` is that of the middle point.
    pub(super) fn of_points(points: [Point; 3], weight: f64) -> Self {
        Self { points, weight }
    }

    /// The image of a circular arc.
    pub fn new(arc: &Segment, transform: Affine) -> Self {
        let (chord, half) = (arc.chord(), 0.5 * arc.curvature);
        let weight = (1.0 - half * half * chord.hypot2()).sqrt();
        let control = arc.from.midpoint(arc.to) - chord.turn_90() * (0.5 * half * chord.hypot() / weight);
        Self { points: [transform * arc.from, transform * control, transform * arc.to], weight }
    }

    /// The quarter of an ellipse between the ends of two conjugate radii.
    #[inline]
    pub fn quarter(centre: Point, from: Vec2, to: Vec2) -> Self {
        Self { points: [centre + from, centre + from + to, centre + to], weight: std::f64::consts::FRAC_1_SQRT_2 }
    }

    /// The polar form: a point of the curve if `s == t`, and otherwise where the tangents at those two meet.
    #[inline]
    fn blossom(&self, s: f64, t: f64) -> Point {
        let [start, control, end] = self.points;
        let (first, middle, last) = ((1.0 - s) * (1.0 - t), (s + t - 2.0 * s * t) * self.weight, s * t);
        start + ((control - start) * middle + (end - start) * last) * (first + middle + last).recip()
    }
}

impl Parametric for Conic {
    #[inline]
    fn spline(&self) -> Spline {
        let ([start, control, end], total) = (self.points, 1.0 + 2.0 * self.weight);
        let [first, last] = [control - start, end - control].map(|leg| leg * (2.0 * self.weight / total));
        Spline { end, legs: [first, end - start - first - last, last], weight: total / 3.0 }
    }

    #[inline]
    fn point(&self, t: f64) -> Point {
        self.blossom(t, t)
    }

    #[inline]
    fn hull(&self, start: f64, end: f64) -> [Point; 4] {
        let control = self.blossom(start, end);
        [self.point(start), control, control, self.point(end)]
    }

    fn magnitude(&self, _: f64) -> f64 {
        greater(self.points[0].x.abs(), self.points[0].y.abs())
    }
}

impl Fit {
    /// For the area within `view`.
    #[inline]
    pub fn new(view: Rect) -> Self {
        Self { tolerance: FIT, slack: 0.0, view, lever: 0.0, evolute_reach: 0.0, exposed: [Point::ZERO; 2] }
    }

    /// Adds segments that follow `curve`. They meet smoothly, except at a cusp and outside the view.
    ///
    /// If the curve is too large for f64, some are not finite.
    pub fn add(&self, curve: &impl Parametric, segments: &mut Vec<Segment>) {
        let bounds = hull_bounds(curve.hull(0.0, 1.0));
        // Many tiny curves may share a pixel, so each gets a share of the tolerance.
        let tolerance = self.tolerance * bounds.size().max_side().clamp(TINIEST_CURVE, 1.0);
        Self { tolerance, ..*self }.add_stretch(curve, (0.0, 1.0), 0, segments);
    }

    fn add_stretch(&self, curve: &impl Parametric, (start, end): (f64, f64), depth: u32, segments: &mut Vec<Segment>) {
        let hull = curve.hull(start, end);
        let bounds = hull_bounds(hull);
        // Far from the origin, rounding is coarser than any tolerance.
        let noise = FEW_PLACES * (hull[0].x.abs() + hull[0].y.abs());
        let rounding = greater(EVALUATION * curve.magnitude(start), noise);
        let is_speck = bounds.size().max_side() <= 0.1 * self.tolerance + rounding;
        if is_speck || depth == MAX_DEPTH || !bounds.is_finite() || !self.view.overlaps(bounds) {
            return segments.extend((hull[0] != hull[3]).then_some(Segment::line(hull[0], hull[3])));
        }
        // No biarc can be worked out where squares overflow, and halving would drop nothing that is all in view.
        if !bounds.size().to_vec2().hypot2().is_finite() && self.view.contains_rect(bounds) {
            let nowhere = Point::new(f64::NAN, f64::NAN);
            return segments.extend([Segment::line(hull[0], nowhere), Segment::line(nowhere, hull[3])]);
        }
        let pieces = match biarc(hull) {
            Some(biarc) => {
                let around = bounds.inflate(2.0 * self.evolute_reach, 2.0 * self.evolute_reach);
                let is_exposed = self.evolute_reach > 0.0 && self.exposed.iter().any(|&end| around.contains(end));
                // Where only rounding bends a stretch, its centres seem to stray the more, the shorter it gets.
                let reach = if is_exposed && bends_beyond(hull, rounding) { self.evolute_reach } else { 0.0 };
                let error = biarc.error(curve, (start, end), self.lever).max(biarc.evolute_error(hull, reach));
                let (curvature, chord) = (biarc.arcs[0].curvature, hull[3] - hull[0]);
                let allowed = |pieces: f64| match self.slack > 0.0 && hides_steps(curvature, chord / pieces) {
                    true => self.tolerance + noise + self.slack,
                    false => self.tolerance + noise,
                };
                if error <= allowed(1.0) {
                    return segments.extend(biarc.arcs);
                }
                // One piece for each factor in the cube root of the excess, and some to spare.
                let mut counts = (2..MAX_PIECES as u32).map(f64::from);
                counts.find(|&n| n * n * n * allowed(n) >= 1.3 * error).unwrap_or(MAX_PIECES / 2.0)
            }
            None => 2.0,
        };
        let step = (end - start) / pieces;
        for piece in (0..pieces as u32).map(f64::from) {
            let last = if piece + 1.0 == pieces { end } else { start + (piece + 1.0) * step };
            self.add_stretch(curve, (start + piece * step, last), depth + 1, segments);
        }
    }
}

/// Whether a biarc is so tight or so short, in pixels, that a distance field's Laplacian does not show its error.
#[inline]
pub fn hides_steps(curvature: f64, chord: Vec2) -> bool {
    16.0 * curvature.abs() > 1.0 || chord.hypot2() < 4.0
}

/// Whether a control point is further than that from the chord's line.
#[inline]
fn bends_beyond([a, b, c, d]: [Point; 4], distance: f64) -> bool {
    greater((b - a).cross(d - a).abs(), (c - a).cross(d - a).abs()) > distance * (d - a).hypot()
}

#[inline]
fn hull_bounds([a, b, c, d]: [Point; 4]) -> Rect {
    let (ends, controls) = (Segment::line(a, d).bounds(), Segment::line(b, c).bounds());
    Rect::new(
        lesser(ends.x0, controls.x0),
        lesser(ends.y0, controls.y0),
        greater(ends.x1, controls.x1),
        greater(ends.y1, controls.y1),
    )
}

pub(super) struct Biarc {
    pub arcs: [Segment; 2],
    /// At the two ends.
    tangents: [Vec2; 2],
}

/// The biarc for a control polygon, unless that turns too far.
#[inline(always)]
fn biarc([a, b, c, d]: [Point; 4]) -> Option<Biarc> {
    let chord = d - a;
    // A control point that lies on its end, but for rounding, gives no direction.
    let direction = |leg: Vec2, next: Vec2| {
        let is_long = |leg: Vec2| leg.hypot2() > SHORTEST_LEG * chord.hypot2();
        let leg = if is_long(leg) { leg } else { Some(next).filter(|&next| is_long(next)).unwrap_or(chord) };
        leg * leg.hypot2().sqrt().recip()
    };
    let (first, last) = (direction(b - a, c - a), direction(d - c, d - b));
    Biarc::new((a, first), (d, last)).filter(|_| (c - b).dot(chord) >= 0.0)
}

/// The biarc with equal chords between two points with unit tangents, unless one of those turns too far.
#[inline(always)]
pub fn biarc_through((start, first): (Point, Vec2), (end, last): (Point, Vec2)) -> Option<[Segment; 2]> {
    let chord = end - start;
    let nearest = first.dot(chord).min(last.dot(chord));
    if !(nearest > 0.0 && nearest * nearest >= MIN_COSINE * MIN_COSINE * chord.hypot2()) {
        return None;
    }
    // The joint is off the chord's middle by half the chord times the tangent of a quarter of the whole turn.
    let double_cosine = (first + last).hypot();
    let quarter_tangent = 2.0 * first.cross(last) / (double_cosine * (2.0 + double_cosine));
    let joint = start.midpoint(end) - chord.turn_90() * (0.5 * quarter_tangent);
    Some([Segment::along(start, first, joint), Segment::along(end, -last, joint).reversed()])
}

impl Biarc {
    /// Between two points with unit tangents. See [`biarc_through`].
    #[inline(always)]
    pub(super) fn new(start: (Point, Vec2), end: (Point, Vec2)) -> Option<Self> {
        Some(Self { arcs: biarc_through(start, end)?, tangents: [start.1, end.1] })
    }

    /// The signed distance of a point near it.
    #[inline(always)]
    pub(super) fn side_distance(&self, point: Point) -> f64 {
        let [first, second] = self.arcs;
        match (point - first.to).dot(second.to - first.from) < 0.0 {
            true => first.side_distance(self.tangents[0], point),
            false => -second.reversed().side_distance(-self.tangents[1], point),
        }
    }

    /// How far the curve strays, as far as a pixel can tell.
    ///
    /// Where the curvature changes evenly, the curve strays most at a third and at two thirds, to opposite sides. Those
    /// two lobes cancel in any pixel that holds both, so short ones count for less.
    #[inline]
    fn error(&self, curve: &impl Parametric, (start, end): (f64, f64), lever: f64) -> f64 {
        let [first, second] = self.arcs;
        let chord = second.to - first.from;
        let [early, middle, late] = [1.0 / 3.0, 0.5, 2.0 / 3.0].map(|share| start + share * (end - start));
        let [early, middle, late] = [curve.point(early), curve.point(middle), curve.point(late)];
        let [early, middle, late] = [self.side_distance(early), self.side_distance(middle), self.side_distance(late)];
        let lobe = 0.5 * chord.hypot() * (1.0 + lever * greater(first.curvature.abs(), second.curvature.abs()));
        let lobes = 0.5 * ((early - late).abs() * lesser(0.7 * lobe, 1.0) + (early + late).abs());
        greater(lobes, middle.abs())
    }

    /// How far the path of the centre of curvature strays from a line, if that is in reach. `hull` is a cubic's.
    #[inline]
    fn evolute_error(&self, [a, b, c, d]: [Point; 4], reach: f64) -> f64 {
        if reach == 0.0 {
            return 0.0;
        }
        // The curve may bend far more at an end than the arcs do: without limit, if a control point lies there.
        let at_end = |leg: Vec2, next: Vec2| greater(1.5 * leg.hypot().powi(3) / leg.cross(next).abs(), 0.0);
        let [first, second] = self.arcs.map(|arc| arc.curvature.abs().recip());
        let radii = [at_end(b - a, c - b), first, second, at_end(c - d, b - c)];
        let (least, most) = (radii.into_iter().fold(f64::INFINITY, lesser), radii.into_iter().fold(0.0, greater));
        // At an inflection the centres go off to infinity, and the turns on its two sides do not cancel.
        let most = if (b - a).cross(c - b) * (c - b).cross(d - c) < 0.0 { f64::INFINITY } else { most };
        let turn: f64 = self.arcs.iter().map(|arc| arc.curvature.abs() * arc.chord().hypot()).sum();
        if least > reach { 0.0 } else { (lesser(most, 2.0 * reach) - least) * turn / 24.0 }
    }
}

/// Joins runs of arcs that lie on one circle or line, as those of an SVG arc do.
pub fn merge_arcs(segments: &mut Vec<Segment>) {
    segments.dedup_by(|next, kept| {
        let squared = (next.to - kept.from).hypot2();
        if (next.curvature - kept.curvature).powi(2) * squared > SAME_CIRCLE || squared * kept.curvature.powi(2) > 2.001
        {
            return false;
        }
        let [first, last] = [kept.tangents()[0], next.tangents()[1]];
        let whole = Segment::along(kept.from, first, next.to);
        let fits = whole.side_distance(first, kept.to).abs() <= lesser(SAME_CIRCLE * squared.sqrt(), FIT / 2.0)
            && (whole.tangents()[1] - last).hypot2() <= SAME_TANGENT
            && whole.chord().dot(next.chord()) > 0.0
            && whole.chord().dot(kept.chord()) > 0.0;
        if fits {
            *kept = whole;
        }
        fits
    });
}
