//! Takes lines and curves in a figure's frame, and passes them on in the working space, whose unit is about a pixel.

use std::f64::consts::FRAC_PI_2;

use kurbo::{Affine, CubicBez, Point, Vec2};

use crate::base::tolerance::STRAIGHT;
use crate::geometry::curve::{AXES, Conic, Parametric, Segment, Spline, quadrant, similarity_scale};

/// What a pen draws on. Each edge or curve starts where the last one ended, and each contour is closed.
pub trait Paper: Sized {
    /// Whether it takes the curves that run beside others. If not, a stroke's centre line is fitted with arcs first.
    const TAKES_PARALLELS: bool = false;

    fn start(&mut self, _at: Point) {}

    fn edge(&mut self, edge: Segment);

    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point);

    /// The curve at a distance beside an even part, as a pen with `transform` draws it.
    fn parallel(&mut self, _curve: Spline, _turning: f64, _distance: f64, _transform: Affine) {
        unreachable!("only a paper that takes parallels is given them")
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
    #[inline]
    pub fn new(transform: Affine, paper: P) -> Self {
        let bend = similarity_scale(transform).map(|scale| scale.recip().copysign(transform.determinant()));
        Self { paper, transform, bend, fitted: false, start: Point::ZERO, at: Point::ZERO, own: Point::ZERO }
    }

    /// The sign that the transform gives winding numbers.
    #[inline]
    pub fn sense(&self) -> f64 {
        if self.transform.determinant() < 0.0 { -1.0 } else { 1.0 }
    }

    #[inline]
    pub fn close(&mut self) {
        self.push_line(self.start);
    }

    /// Closes the contour, and starts another.
    #[inline]
    pub fn move_to(&mut self, point: Point) {
        self.restart(self.transform * point);
        self.own = point;
    }

    #[inline]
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
        let [a, b, c, d, ..] = self.transform.as_coeffs();
        // Round arcs are cut along the axes of the working space, so that each piece is an edge already.
        let seen =
            |own: Vec2| if self.bend.is_some() { Vec2::new(a, b) * own.x + Vec2::new(c, d) * own.y } else { own };
        let sense = sweep.signum() * self.bend.map_or(1.0, f64::signum);
        let mirrored = |direction: Vec2| Vec2::new(direction.x, direction.y * sense);
        let (first, last) = (quadrant(mirrored(seen(from))), quadrant(mirrored(seen(to))));
        let passed = (last + 4 - first) % 4;
        let passed = passed as i32 + 4 * (((sweep.abs() / FRAC_PI_2 - passed as f64) / 4.0 + 1.5) as i32 - 1);
        let axes = (1..=passed).map(|step| mirrored(AXES[(first + step as usize) % 4]));
        let (end, curvature) = (centre + to * radius, sweep.signum() / radius);
        match self.bend {
            Some(bend) => {
                let (centre, radius) = (self.transform * centre, radius / bend.abs());
                axes.for_each(|axis| self.push(centre + axis * radius, curvature * bend));
                self.push(self.transform * end, curvature * bend);
                self.own = end;
            }
            None => axes.map(|axis| centre + axis * radius).chain([end]).for_each(|to| self.arc_to(to, curvature)),
        }
    }

    /// A whole circle, as a contour of its own.
    #[inline]
    pub fn circle(&mut self, centre: Point, radius: f64) {
        if self.bend.is_some() || !P::ellipse(self, centre, radius) {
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
    #[inline]
    pub fn parallel(&mut self, curve: Spline, turning: f64, distance: f64, end: Point) {
        self.paper.parallel(curve.mapped(self.transform), turning, distance, self.transform);
        (self.at, self.own) = (self.transform * end, end);
    }

    #[inline]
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
    fn push_line(&mut self, to: Point) {
        if to != self.at {
            self.paper.edge(Segment::line(self.at, to));
            self.at = to;
        }
    }
}
