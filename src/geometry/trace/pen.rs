//! Takes lines and curves in a figure's frame, and leaves edges in the working space, whose unit is about a pixel.

use std::f64::consts::FRAC_PI_2;

use kurbo::{Affine, CubicBez, Point, Vec2};

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::runtime::reserve;
use crate::base::tolerance::{FEW_PLACES, NEGLIGIBLE, STRAIGHT};
use crate::geometry::boolean::{Csg, Leaf, PLANE, Winding};
use crate::geometry::curve::{AXES, Conic, Fit, Parametric, Segment, merge_arcs, quadrant, similarity_scale};

/// A larger ellipse is fitted only where it is in view.
const LARGEST_WHOLE: f64 = 4096.0;
/// No more edges are reserved on a guess.
const GUESSED_EDGES: usize = 1 << 18;

pub struct Pen {
    transform: Affine,
    /// What the transform multiplies curvatures by, if it keeps circles round.
    bend: Option<f64>,
    fit: Fit,
    /// Whether any arcs stand for another kind of curve.
    pub fitted: bool,
    edges: Vec<Segment>,
    /// Why it takes no more edges.
    failure: Option<Error>,
    /// The start of the contour and the current point, in the working space.
    start: Point,
    at: Point,
    /// The current point in the figure's frame.
    own: Point,
    scratch: Vec<Segment>,
}

impl Pen {
    #[inline]
    pub fn new(transform: Affine, fit: Fit, capacity: usize) -> Self {
        let bend = similarity_scale(transform).map(|scale| scale.recip().copysign(transform.determinant()));
        let (edges, origin) = (Vec::with_capacity(capacity), Point::ZERO);
        let (failure, scratch) = (None, Vec::new());
        Self { transform, bend, fit, fitted: false, edges, failure, start: origin, at: origin, own: origin, scratch }
    }

    /// A guess at how many edges are to come.
    pub fn reserve(&mut self, edges: usize) {
        let _ = self.edges.try_reserve(edges.min(GUESSED_EDGES));
    }

    /// Whether it has passed the limit of edges, or run out of memory.
    pub fn is_full(&self) -> bool {
        self.failure.is_some()
    }

    /// Closes the contour, and starts another.
    #[inline]
    pub fn move_to(&mut self, point: Point) {
        self.push(self.start, 0.0);
        self.start = self.transform * point;
        (self.at, self.own) = (self.start, point);
    }

    #[inline]
    pub fn line_to(&mut self, point: Point) {
        self.push(self.transform * point, 0.0);
        self.own = point;
    }

    /// An arc of at most a quarter turn, or a line.
    #[inline]
    pub fn arc_to(&mut self, point: Point, curvature: f64) {
        match self.bend {
            Some(bend) => self.push_segment(self.transform * point, curvature * bend),
            None if curvature == 0.0 || point == self.own => self.push(self.transform * point, 0.0),
            None => {
                // Rounding can leave the ends of a tiny arc farther apart than its circle is wide.
                let limit = 1.5 / (point - self.own).hypot();
                // `clamp` would panic on the NaN of an overflow, which `finish` reports.
                let arc = Segment { from: self.own, to: point, curvature: curvature.max(-limit).min(limit) };
                self.push_curve(&Conic::new(&arc, self.transform), self.transform * point);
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
        let [first, last] = [from, to].map(|own| quadrant(mirrored(seen(own))));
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

    /// A whole circle, as a contour of its own. If it becomes an ellipse, one quarter is fitted and then mirrored.
    pub fn circle(&mut self, centre: Point, radius: f64) {
        let [a, b, c, d, ..] = self.transform.as_coeffs().map(|factor| factor * radius);
        let (mut major, mut minor) = (Vec2::new(a, b), Vec2::new(c, d));
        let size = major.hypot2() + minor.hypot2();
        if self.bend.is_some() || !(NEGLIGIBLE..LARGEST_WHOLE * LARGEST_WHOLE).contains(&size) {
            self.move_to(centre + AXES[0] * radius);
            return self.turn(centre, radius, [AXES[0]; 2], 4.0 * FRAC_PI_2);
        }
        let sense = self.transform.determinant().signum();
        if major.dot(minor).abs() > FEW_PLACES * size || major.hypot2() < minor.hypot2() {
            let turn = Vec2::from_angle(0.5 * (2.0 * major.dot(minor)).atan2(major.hypot2() - minor.hypot2()));
            (major, minor) = (major * turn.x + minor * turn.y, minor * turn.x - major * turn.y);
        }
        let quarter = Segment { from: Point::new(1.0, 0.0), to: Point::new(0.0, 1.0), curvature: 1.0 };
        let mut arcs = Vec::with_capacity(64);
        let stretch = Affine::scale_non_uniform(major.hypot(), minor.hypot());
        Fit { view: PLANE, ..self.fit }.add(&Conic::new(&quarter, stretch), &mut arcs);
        let (centre, along) = (self.transform * centre, major.normalize());
        self.push(self.start, 0.0);
        self.reserve(4 * arcs.len() + 4);
        (self.start, self.fitted) = (centre + along * arcs[0].from.x, true);
        self.at = self.start;
        for [x, y] in [[1.0, sense], [-1.0, sense], [-1.0, -sense], [1.0, -sense]] {
            for arc in &mut arcs {
                let to = centre + along * (x * arc.to.x) + along.turn_90() * (y * arc.to.y);
                self.push_segment(to, x * y * arc.curvature);
                *arc = arc.reversed();
            }
            arcs.reverse();
        }
    }

    /// Draws closed chains of edges, moved by `shift`. The transform must keep circles round.
    pub fn place(&mut self, edges: &[Segment], shift: Vec2) {
        let (transform, bend) = (self.transform * Affine::translate(shift), self.bend.unwrap_or(0.0));
        let mut end = Point::new(f64::NAN, f64::NAN);
        for edge in edges {
            if edge.from != end {
                self.push(self.start, 0.0);
                self.start = transform * edge.from;
                self.at = self.start;
            }
            end = edge.to;
            let segment = Segment { from: self.at, to: transform * end, curvature: edge.curvature * bend };
            // An arc that was bent enough before is so still, unless rounding has shortened it.
            if segment.is_edge() && segment.chord().hypot2() > STRAIGHT {
                self.add(segment);
            } else {
                self.push_segment(segment.to, segment.curvature);
            }
        }
    }

    pub fn cubic(&mut self, curve: CubicBez) {
        self.push_curve(&(self.transform * curve), self.transform * curve.p3);
        self.own = curve.p3;
    }

    fn push_curve(&mut self, curve: &impl Parametric, end: Point) {
        let mut arcs = std::mem::take(&mut self.scratch);
        arcs.clear();
        self.fit.add(curve, &mut arcs);
        merge_arcs(&mut arcs);
        arcs.last_mut().into_iter().for_each(|last| last.to = end);
        arcs.iter().for_each(|arc| self.push_segment(arc.to, arc.curvature));
        (self.scratch, self.fitted) = (arcs, true);
    }

    #[inline]
    fn push_segment(&mut self, to: Point, curvature: f64) {
        match (Segment { from: self.at, to, curvature }) {
            segment if segment.is_edge() => self.push(to, curvature),
            segment => segment.for_each_edge(|edge| self.push(edge.to, edge.curvature)),
        }
    }

    #[inline]
    fn push(&mut self, to: Point, curvature: f64) {
        if to != self.at {
            let squared = (to - self.at).hypot2();
            let is_bent = curvature.abs() * squared > 8.0 * STRAIGHT && curvature * curvature * squared < 3.0;
            self.add(Segment { from: self.at, to, curvature: if is_bent { curvature } else { 0.0 } });
        }
    }

    #[inline]
    fn add(&mut self, edge: Segment) {
        if self.edges.len() < self.edges.capacity() || self.grow() {
            self.edges.push(edge);
        }
        self.at = edge.to;
    }

    #[cold]
    fn grow(&mut self) -> bool {
        if self.failure.is_none() {
            let is_over = self.edges.len() > limits::EDGES;
            self.failure =
                if is_over { Some(too_many_edges()) } else { reserve("the edges", &mut self.edges, 1).err() };
        }
        self.failure.is_none()
    }

    /// The leaf of all that was drawn, with the winding numbers of the figure's frame, or with their opposites.
    #[inline]
    pub fn finish(mut self, rule: Winding, negated: bool) -> Result<Csg> {
        self.push(self.start, 0.0);
        self.failure.map_or(Ok(()), Err)?;
        let is_finite = |edge: &Segment| {
            let chord = edge.chord();
            (chord.x + chord.y).is_finite() && (edge.curvature == 0.0 || chord.hypot2().is_finite())
        };
        if !self.edges.iter().all(is_finite) {
            return Err(overflow());
        }
        let mut leaf = Leaf { edges: self.edges, rule, backdrop: 0 };
        if negated != (self.transform.determinant() < 0.0) {
            leaf.reverse();
        }
        Ok(Csg::leaf(leaf))
    }
}

pub fn overflow() -> Error {
    Error::Value("a shape is too large: its coordinates overflow float64".into())
}

pub fn too_many_edges() -> Error {
    Error::Value(format!(
        "one draw needs more than the limit of {} edges; split it into several draws, or simplify the shape",
        limits::EDGES
    ))
}
