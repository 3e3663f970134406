//! The one kind of curve that regions are made of: a line or a circular arc.
//!
//! An arc is given by its ends and its curvature k, not by a centre, so every formula here stays accurate as the arc
//! straightens. Seen from its start, where its unit tangent is t, it is the set of points p with
//! `k/2 |p|² + t.y p.x - t.x p.y = 0`. A line is the case k = 0.

use kurbo::{Point, Rect, Vec2};

use super::linear::{greater, length, lesser};
use crate::base::tolerance::{NUDGE, ROUNDING};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    #[inline]
    pub fn along(self, point: Point) -> f64 {
        if self == Self::X { point.x } else { point.y }
    }
}

/// A line, or an arc of at most about a quarter turn. An *edge* is a segment that is monotone in x and in y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub from: Point,
    pub to: Point,
    /// Positive if the segment turns +x toward +y.
    pub curvature: f64,
}

impl Segment {
    #[inline]
    pub fn line(from: Point, to: Point) -> Self {
        Self { from, to, curvature: 0.0 }
    }

    /// The arc that leaves `from` along a unit tangent and ends at `to`.
    #[inline]
    pub fn along(from: Point, tangent: Vec2, to: Point) -> Self {
        Self { from, to, curvature: 2.0 * tangent.cross(to - from) / (to - from).hypot2() }
    }

    /// The arc through three points.
    #[inline]
    pub fn through(from: Point, middle: Point, to: Point) -> Self {
        let (before, after, chord) = (middle - from, to - middle, to - from);
        Self {
            from,
            to,
            curvature: 2.0 * before.cross(after) / (before.hypot2() * after.hypot2() * chord.hypot2()).sqrt(),
        }
    }

    #[inline]
    pub fn reversed(&self) -> Self {
        Self { from: self.to, to: self.from, curvature: -self.curvature }
    }

    /// With x and y swapped.
    #[inline]
    pub fn transposed(&self) -> Self {
        let swapped = |point: Point| Point::new(point.y, point.x);
        Self { from: swapped(self.from), to: swapped(self.to), curvature: -self.curvature }
    }

    #[inline]
    pub fn chord(&self) -> Vec2 {
        self.to - self.from
    }

    /// The bounding box of an edge.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let (a, b) = (self.from, self.to);
        Rect::new(lesser(a.x, b.x), lesser(a.y, b.y), greater(a.x, b.x), greater(a.y, b.y))
    }

    /// The unit tangents at the start and at the end. Each is turned from the chord by half of the arc's angle.
    #[inline(always)]
    pub fn tangents(&self) -> [Vec2; 2] {
        let chord = self.chord();
        if self.curvature == 0.0 {
            return [chord / length(chord.x, chord.y); 2];
        }
        let half = 0.5 * self.curvature;
        let along = chord * greater(chord.hypot2().recip() - half * half, 0.0).sqrt();
        [along - chord.turn_90() * half, along + chord.turn_90() * half]
    }

    /// The area between the arc and its chord, with the sign of the curvature.
    ///
    /// It is `k c³ / 12` for a chord c, times a series in the squared sine z of half the angle. The polynomial is
    /// fitted to that series up to a quarter turn, within 3e-5 of it.
    #[inline]
    pub fn bulge(&self) -> f64 {
        let squared = self.chord().hypot2();
        let z = 0.25 * self.curvature * self.curvature * squared;
        let series = (((z * 0.249_951_6 + 0.003_719_6) * z + 0.181_741_4) * z + 0.298_581_86) * z + 1.0;
        self.curvature * squared * squared.sqrt() * series * (1.0 / 12.0)
    }

    /// The area between an edge and the upright line at `x` on its right. It is negative if the edge goes up.
    #[inline]
    pub fn area_right(&self, x: f64) -> f64 {
        let bulge = if self.curvature == 0.0 { 0.0 } else { self.bulge() };
        self.chord().y * (x - 0.5 * (self.from.x + self.to.x)) - bulge
    }

    /// The signed distance from the segment's whole line or circle, for a point near it.
    #[inline]
    pub fn side_distance(&self, tangent: Vec2, point: Point) -> f64 {
        let seen = point - self.from;
        0.5 * self.curvature * seen.hypot2() - tangent.cross(seen)
    }

    /// The step from the nearest point of the segment to `point`, given its [`Self::tangents`].
    #[inline]
    pub fn away(&self, [first, last]: [Vec2; 2], point: Point) -> Vec2 {
        let (seen, beyond) = (point - self.from, point - self.to);
        if seen.dot(first) <= 0.0 || beyond.dot(last) >= 0.0 {
            return if seen.hypot2() <= beyond.hypot2() { seen } else { beyond };
        }
        let value = self.side_distance(first, point);
        if self.curvature == 0.0 {
            return first.turn_90() * -value;
        }
        // The gradient's length is the distance from the centre over the radius.
        let gradient = seen * self.curvature - first.turn_90();
        gradient * (2.0 * value / (gradient.hypot2() + gradient.length() + 1e-300))
    }

    /// Whether an edge passes the height of `point` on its left. An edge has its upper end but not its lower.
    #[inline]
    pub fn is_left_of(&self, point: Point) -> bool {
        let Rect { x0, y0, x1, y1 } = self.bounds();
        (y0..y1).contains(&point.y) && x0 <= point.x && (x1 <= point.x || self.x_at(point.y) <= point.x)
    }

    /// Whether the chord is at least half the arc's angle from each axis. The slack admits a whole quadrant.
    #[inline]
    pub fn is_edge(&self) -> bool {
        let chord = self.chord();
        self.curvature == 0.0
            || lesser(chord.x.abs(), chord.y.abs()) >= (0.5 - ROUNDING) * self.curvature.abs() * chord.hypot2()
    }

    /// Cuts the segment into edges, where its tangent is level or upright.
    #[cold]
    pub fn for_each_edge(mut self, mut emit: impl FnMut(Self)) {
        // A half turn has at most two such points.
        for _ in 0..2 {
            if self.is_edge() {
                break;
            }
            let ([tangent, _], k) = (self.tangents(), self.curvature);
            let ahead = Vec2::new(tangent.x, tangent.y * k.signum());
            let axis = AXES[(quadrant(ahead + ahead.turn_90() * NUDGE) + 1) % 4];
            let axis = Vec2::new(axis.x, axis.y * k.signum());
            let cut = self.from + (tangent + axis) * (tangent.cross(axis) / ((1.0 + tangent.dot(axis)) * k));
            if (self.to - cut).dot(axis) <= 0.0 {
                break;
            }
            emit(Self { to: cut, ..self });
            self.from = cut;
        }
        emit(self);
    }

    /// Where an edge is at a height between its ends.
    #[inline]
    pub fn x_at(&self, y: f64) -> f64 {
        if y == self.from.y {
            self.from.x
        } else if y == self.to.y {
            self.to.x
        } else if self.curvature == 0.0 {
            // Measured from the nearer end, which a far one would otherwise blur.
            let near = if (y - self.from.y).abs() <= (y - self.to.y).abs() { self.from } else { self.to };
            self.within(near.x + (y - near.y) / self.chord().y * self.chord().x)
        } else {
            self.arc_x_at(self.tangents()[0], y)
        }
    }

    /// Calls `keep` with each part of an edge, and 0 if that is before a line or on it, or 1 if it is after.
    #[inline]
    pub fn split(&self, axis: Axis, at: f64, mut keep: impl FnMut(usize, Self)) {
        let (from, to) = (axis.along(self.from), axis.along(self.to));
        if (from <= at) & (to <= at) {
            keep(0, *self);
        } else if (from >= at) & (to >= at) {
            keep(1, *self);
        } else {
            let cut = if axis == Axis::X { Point::new(at, self.y_at(at)) } else { Point::new(self.x_at(at), at) };
            keep(usize::from(from > to), Self { to: cut, ..*self });
            keep(usize::from(from < to), Self { from: cut, ..*self });
        }
    }

    /// The part of an edge between two heights, which it must reach.
    #[inline]
    pub fn between(&self, top: f64, bottom: f64) -> Self {
        let moved = |end: Point| match lesser(greater(end.y, top), bottom) {
            y if y == end.y => end,
            y => Point::new(self.x_at(y), y),
        };
        Self { from: moved(self.from), to: moved(self.to), ..*self }
    }

    /// [`Self::x_at`] for an arc whose first tangent is known.
    #[inline]
    pub fn arc_x_at(&self, tangent: Vec2, y: f64) -> f64 {
        let (half, y, rise) = (0.5 * self.curvature, y - self.from.y, self.chord().y);
        let constant = (half * y - tangent.x) * y;
        let slope = greater(tangent.y * tangent.y - 4.0 * half * constant, 0.0).sqrt();
        self.within(self.from.x - 2.0 * constant / (tangent.y.abs() + slope + 1e-150).copysign(rise))
    }

    /// Clamps an x, or a NaN, to an edge's range.
    #[inline]
    fn within(&self, x: f64) -> f64 {
        lesser(greater(x, lesser(self.from.x, self.to.x)), greater(self.from.x, self.to.x))
    }

    #[inline]
    pub fn y_at(&self, x: f64) -> f64 {
        self.transposed().x_at(x)
    }

    /// Where the whole lines or circles of two segments cross, or else come nearest. A missing point is not finite.
    ///
    /// A multiple of one equation, taken from the other, leaves a line through both points. That is then crossed with
    /// the more curved of the two.
    #[inline]
    pub fn crossings(&self, other: &Self) -> [Point; 2] {
        let (curve, other) = if other.curvature.abs() > self.curvature.abs() { (other, self) } else { (self, other) };
        let (half, start) = (0.5 * curve.curvature, other.from - curve.from);
        let (normal, other_normal) = (-curve.tangents()[0].turn_90(), -other.tangents()[0].turn_90());
        let share = if half == 0.0 { 0.0 } else { other.curvature / curve.curvature };
        let across = other_normal - start * other.curvature - normal * share;
        let constant = 0.5 * other.curvature * start.hypot2() - other_normal.dot(start);
        let scale = across.hypot2().recip();
        let (foot, along) = (across * (-constant * scale), across.turn_90() * scale.sqrt());
        let (b, c) = (normal.dot(along), half * foot.hypot2() + normal.dot(foot));
        let discriminant = b * b - 4.0 * half * c;
        let q = -0.5 * (b + greater(discriminant, 0.0).sqrt().copysign(b));
        let (first, second) = (q / half, if discriminant > 0.0 { c / q } else { f64::NAN });
        [curve.from + foot + along * first, curve.from + foot + along * second]
    }
}

/// The four edges round a rectangle.
pub fn rectangle(Rect { x0, y0, x1, y1 }: Rect) -> [Segment; 4] {
    let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)];
    std::array::from_fn(|side| Segment::line(corners[side].into(), corners[(side + 1) % 4].into()))
}

/// Holds nothing, and is what a union of rectangles starts from.
pub const NOWHERE: Rect = Rect::new(f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);

/// Like `Rect::union`, which is slower since it minds NaN.
#[inline(always)]
pub fn union(a: Rect, b: Rect) -> Rect {
    Rect::new(lesser(b.x0, a.x0), lesser(b.y0, a.y0), greater(b.x1, a.x1), greater(b.y1, a.y1))
}

#[inline(always)]
pub fn including(bounds: Rect, Point { x, y }: Point) -> Rect {
    union(bounds, Rect::new(x, y, x, y))
}

/// [`Rect::overlaps`] without its branches.
#[inline(always)]
pub fn overlap(a: Rect, b: Rect) -> bool {
    (a.x0 <= b.x1) & (b.x0 <= a.x1) & (a.y0 <= b.y1) & (b.y0 <= a.y1)
}

/// The bounding box of closed chains of edges.
#[inline]
pub fn bounding_box<'a>(edges: impl IntoIterator<Item = &'a Segment>) -> Rect {
    edges.into_iter().fold(NOWHERE, |bounds, edge| including(bounds, edge.from))
}

/// The direction at which each quadrant starts.
pub const AXES: [Vec2; 4] = [Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0), Vec2::new(-1.0, 0.0), Vec2::new(0.0, -1.0)];

/// How many whole right angles a direction is turned from +x toward +y.
#[inline]
pub fn quadrant(direction: Vec2) -> usize {
    let lower = (direction.y < 0.0) | ((direction.y == 0.0) & (direction.x < 0.0));
    2 * usize::from(lower) + usize::from((lower & (direction.x >= 0.0)) | (!lower & (direction.x <= 0.0)))
}
