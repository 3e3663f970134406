//! Takes lines and curves in a figure's frame, and passes them on in the working space, whose unit is about a pixel.

use std::f64::consts::{FRAC_PI_2, PI};

use kurbo::{Affine, CubicBez, Point, Vec2};

use crate::base::tolerance::STRAIGHT;
use crate::geometry::curve::{AXES, Conic, MonotoneCurve, Parametric, Segment, Spline, quadrant, similarity_scale};

/// What a pen draws on. Each edge or curve starts where the last one ended, and each contour is closed.
pub trait Paper: Sized {
    /// Whether it takes the curves that run beside others. If not, a stroke's centre line is fitted with arcs first.
    const TAKES_PARALLELS: bool = false;

    /// Whether the path of a curve's centres must be right at each point, and not only in the area beside it.
    const IS_POINTWISE: bool = false;

    fn start(&mut self, _at: Point) {}

    fn edge(&mut self, edge: Segment);

    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point);

    /// The curve at a distance beside an even part, as a pen with `transform` draws it between two points.
    fn parallel(&mut self, _curve: Spline, _turning: f64, _distance: f64, _transform: Affine, _ends: [Point; 2]) {
        unreachable!("only a paper that takes parallels is given them")
    }

    /// The rim of a pen at `vertex`, from one unit tangent round to another, as a pen with `transform` draws it,
    /// unless it must be left to [`Pen::turn`].
    #[inline(always)]
    fn join(&mut self, _vertex: Point, _tangents: [Vec2; 2], _radius: f64, _transform: Affine) -> bool {
        false
    }

    /// Draws a circle that becomes an ellipse, unless it must be left to [`Pen::turn`].
    #[inline]
    fn ellipse(pen: &mut Pen<Self>, centre: Point, radius: f64) -> bool {
        let ([a, b, c, d, ..], centre) = (pen.transform.as_coeffs(), pen.transform * centre);
        let (mut from, mut to) = (Vec2::new(a, b) * radius, Vec2::new(c, d) * radius);
        pen.restart(centre + from);
        for _ in 0..4 {
            Self::curve(pen, &Conic::quarter(centre, from, to), centre + to);
            (from, to) = (to, -from);
        }
        true
    }

    /// A guess at how many edges are to come.
    fn reserve(&mut self, _edges: usize) {}
}

pub struct Pen<P> {
    pub paper: P,
    pub(super) transform: Affine,
    /// What the transform multiplies curvatures by, if it keeps circles round.
    pub(super) bend: Option<f64>,
    /// Whether any arcs stand for another kind of curve.
    pub fitted: bool,
    /// The start of the contour and the current point, in the working space.
    start: Point,
    pub(super) at: Point,
    /// The current point in the figure's frame.
    pub(super) own: Point,
}

impl<P: Paper> Pen<P> {
    #[inline(always)]
    pub fn new(transform: Affine, paper: P) -> Self {
        let bend = similarity_scale(transform).map(|scale| scale.recip().copysign(transform.determinant()));
        Self { paper, transform, bend, fitted: false, start: Point::ZERO, at: Point::ZERO, own: Point::ZERO }
    }

    /// The sign that the transform gives winding numbers.
    #[inline]
    pub fn sense(&self) -> f64 {
        if self.transform.determinant() < 0.0 { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    pub fn close(&mut self) {
        self.push_line(self.start);
    }

    /// Closes the contour, and starts another.
    #[inline(always)]
    pub fn move_to(&mut self, point: Point) {
        self.restart(self.transform * point);
        self.own = point;
    }

    #[inline(always)]
    pub(super) fn restart(&mut self, at: Point) {
        self.close();
        (self.start, self.at) = (at, at);
        self.paper.start(at);
    }

    #[inline(always)]
    pub fn line_to(&mut self, point: Point) {
        self.push_line(self.transform * point);
        self.own = point;
    }

    /// An arc of at most a quarter turn, or a line.
    #[inline]
    pub fn arc_to(&mut self, point: Point, curvature: f64) {
        let end = self.transform * point;
        match self.bend {
            _ if curvature == 0.0 => self.push_line(end),
            Some(bend) => self.push_segment(end, curvature * bend),
            None if point == self.own => self.push_line(end),
            None => {
                // Rounding can leave the ends of a tiny arc farther apart than its circle is wide.
                let limit = 1.5 / (point - self.own).hypot();
                // `clamp` would panic on the NaN of an overflow, which is reported later.
                let arc = Segment { from: self.own, to: point, curvature: curvature.max(-limit).min(limit) };
                P::curve(self, &Conic::new(&arc, self.transform), end);
                self.at = end;
            }
        }
        self.own = point;
    }

    /// An arc about `centre`, from the current point along unit vector `from` to the one along `to`.
    ///
    /// `sweep` only tells how far round to go, and need be right only to half a right angle.
    #[inline]
    pub fn turn(&mut self, centre: Point, radius: f64, [from, to]: [Vec2; 2], sweep: f64) {
        if radius == 0.0 {
            return self.line_to(centre);
        }
        let ([a, b, c, d, ..], sign) = (self.transform.as_coeffs(), 1f64.copysign(sweep));
        // Round arcs are cut along the axes of the working space, so that each piece is an edge already.
        let ([x, y], sense) = match self.bend {
            Some(bend) => ([Vec2::new(a, c), Vec2::new(b, d)], 1f64.copysign(sweep * bend)),
            None => ([AXES[0], AXES[1]], sign),
        };
        let [first, last] =
            [quadrant(Vec2::new(x.dot(from), y.dot(from) * sense)), quadrant(Vec2::new(x.dot(to), y.dot(to) * sense))];
        let passed = (last + 4 - first) % 4;
        let surplus = sweep.abs() - FRAC_PI_2 * f64::from(passed as u8);
        let passed = if surplus >= PI {
            passed + 4
        } else if surplus < -PI {
            0
        } else {
            passed
        };
        let (end, curvature) = (centre + to * radius, sign / radius);
        let axis = |step: usize| Vec2::new(AXES[step % 4].x, AXES[step % 4].y * sense);
        let Some(bend) = self.bend else {
            let passed = if sweep.abs() < PI && from.dot(to) >= 0.0 { 0 } else { passed };
            (first + 1..first + 1 + passed).for_each(|step| self.arc_to(centre + axis(step) * radius, curvature));
            return self.arc_to(end, curvature);
        };
        for step in first + 1..first + 1 + passed {
            self.push(self.transform * centre + axis(step) * (radius / bend.abs()), curvature * bend);
        }
        self.push(self.transform * end, curvature * bend);
        self.own = end;
    }

    /// Goes round the outside of a corner, between two unit tangents.
    #[inline(always)]
    pub fn join(&mut self, vertex: Point, [before, after]: [Vec2; 2], radius: f64) {
        let [from, to] = [-before.turn_90(), -after.turn_90()];
        if self.bend.is_some() || !self.paper.join(vertex, [before, after], radius, self.transform) {
            return self.turn(vertex, radius, [from, to], (1.0 - before.dot(after)).abs() * FRAC_PI_2);
        }
        self.own = vertex + to * radius;
        self.at = self.transform * self.own;
    }

    /// A whole circle, as a contour of its own.
    #[inline]
    pub fn circle(&mut self, centre: Point, radius: f64) {
        if let Some(bend) = self.bend {
            let (centre, reach) = (self.transform * centre, radius / bend);
            self.restart(centre + AXES[0] * reach.abs());
            for axis in [AXES[1], AXES[2], AXES[3], AXES[0]] {
                self.push(centre + Vec2::new(axis.x * reach.abs(), axis.y * reach), bend / radius);
            }
        } else if !P::ellipse(self, centre, radius) {
            self.move_to(centre + AXES[0] * radius);
            self.turn(centre, radius, [AXES[0]; 2], 4.0 * FRAC_PI_2);
        }
    }

    #[inline]
    pub fn cubic(&mut self, curve: CubicBez) {
        let placed = self.transform * curve;
        P::curve(self, &placed, placed.p3);
        (self.at, self.own) = (placed.p3, curve.p3);
    }

    /// The curve at a distance beside an even part, which comes to `end`.
    #[inline(always)]
    pub fn parallel(&mut self, curve: Spline, turning: f64, distance: f64, end: Point) {
        let ends = [self.at, self.transform * end];
        self.paper.parallel(curve.mapped(self.transform), turning, distance, self.transform, ends);
        (self.at, self.own) = (ends[1], end);
    }

    /// Curves that are end to end, from the current point on. The transform must be the identity.
    pub fn follow(&mut self, curves: &[MonotoneCurve]) {
        for curve @ &MonotoneCurve { chord, is_segment, .. } in curves {
            if is_segment {
                self.push_segment(chord.to, chord.curvature)
            } else {
                P::curve(self, curve, chord.to)
            }
            (self.at, self.own) = (chord.to, chord.to);
        }
    }

    #[inline(always)]
    pub(super) fn push_segment(&mut self, to: Point, curvature: f64) {
        match (Segment { from: self.at, to, curvature }) {
            segment if segment.is_edge() => self.push(to, curvature),
            segment => segment.for_each_edge(|edge| self.push(edge.to, edge.curvature)),
        }
    }

    #[inline(always)]
    fn push(&mut self, to: Point, curvature: f64) {
        if to != self.at {
            let squared = (to - self.at).hypot2();
            let is_bent = curvature.abs() * squared > 8.0 * STRAIGHT && curvature * curvature * squared < 3.0;
            self.paper.edge(Segment { from: self.at, to, curvature: if is_bent { curvature } else { 0.0 } });
            self.at = to;
        }
    }

    #[inline(always)]
    pub(super) fn push_line(&mut self, to: Point) {
        if to != self.at {
            self.paper.edge(Segment::line(self.at, to));
            self.at = to;
        }
    }
}
