//! The paper of the host, on which every curve is fitted with arcs.

use kurbo::{Point, Rect, Vec2};

use super::pen::{Paper, Pen};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::runtime::reserve;
use crate::base::tolerance::{CENTRE_NUDGE, FEW_PLACES, NEGLIGIBLE, STRAIGHT};
use crate::geometry::boolean::{Csg, Leaf, PLANE, Winding};
use crate::geometry::curve::{Conic, Fit, MonotoneCurve, Parametric, Segment, Spline, greater, lesser, merge_arcs};

/// A larger ellipse is fitted only where it is in view.
const LARGEST_WHOLE: f64 = 4096.0;
/// No more edges are reserved on a guess.
const GUESSED_EDGES: usize = 1 << 18;

pub struct Edges {
    pub fit: Fit,
    /// Whether a curve need be right only at the heights of pixels' centres. It is then the lines between its points there.
    pub is_for_centres: bool,
    edges: Vec<Segment>,
    /// Why it takes no more edges.
    failure: Option<Error>,
    scratch: Vec<Segment>,
}

impl Edges {
    #[inline]
    pub fn new(fit: Fit, capacity: usize) -> Self {
        Self { fit, is_for_centres: false, edges: Vec::with_capacity(capacity), failure: None, scratch: Vec::new() }
    }

    /// All that was drawn.
    #[inline]
    pub fn into_edges(self) -> Result<Vec<Segment>> {
        self.failure.map_or(Ok(()), Err)?;
        let is_finite = |edge: &Segment| {
            let chord = edge.chord();
            (chord.x + chord.y).is_finite() && (edge.curvature == 0.0 || chord.hypot2().is_finite())
        };
        if self.edges.iter().all(is_finite) { Ok(self.edges) } else { Err(overflow()) }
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
}

impl Paper for Edges {
    #[inline]
    fn edge(&mut self, edge: Segment) {
        if self.edges.len() < self.edges.capacity() || self.grow() {
            self.edges.push(edge);
        }
    }

    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point) {
        if pen.paper.is_for_centres && pen.through_rows(Spline { end, ..curve.spline() }) {
            return;
        }
        let mut arcs = std::mem::take(&mut pen.paper.scratch);
        arcs.clear();
        pen.paper.fit.add(curve, &mut arcs);
        merge_arcs(&mut arcs);
        arcs.last_mut().into_iter().for_each(|last| last.to = end);
        arcs.iter().for_each(|arc| pen.push_segment(arc.to, arc.curvature));
        pen.push_segment(end, 0.0);
        (pen.paper.scratch, pen.fitted) = (arcs, true);
    }

    /// One quarter is fitted and then mirrored.
    fn ellipse(pen: &mut Pen<Self>, centre: Point, radius: f64) -> bool {
        if pen.paper.is_for_centres {
            return false;
        }
        let [a, b, c, d, ..] = pen.transform.as_coeffs().map(|factor| factor * radius);
        let (mut major, mut minor, sense) = (Vec2::new(a, b), Vec2::new(c, d), pen.sense());
        let size = major.hypot2() + minor.hypot2();
        if !(NEGLIGIBLE..LARGEST_WHOLE * LARGEST_WHOLE).contains(&size) {
            return false;
        }
        if major.dot(minor).abs() > FEW_PLACES * size || major.hypot2() < minor.hypot2() {
            let turn = Vec2::from_angle(0.5 * (2.0 * major.dot(minor)).atan2(major.hypot2() - minor.hypot2()));
            (major, minor) = (major * turn.x + minor * turn.y, minor * turn.x - major * turn.y);
        }
        let quarter = Conic::quarter(Point::ZERO, Vec2::new(major.hypot(), 0.0), Vec2::new(0.0, minor.hypot()));
        let mut arcs = Vec::with_capacity(64);

        Fit { view: PLANE, ..pen.paper.fit }.add(&quarter, &mut arcs);
        let (centre, along) = (pen.transform * centre, major.normalize());
        pen.restart(centre + along * arcs[0].from.x);
        pen.paper.reserve(4 * arcs.len() + 4);
        for [x, y] in [[1.0, sense], [-1.0, sense], [-1.0, -sense], [1.0, -sense]] {
            for arc in &mut arcs {
                let to = centre + along * (x * arc.to.x) + along.turn_90() * (y * arc.to.y);
                pen.push_segment(to, x * y * arc.curvature);
                *arc = arc.reversed();
            }
            arcs.reverse();
        }
        pen.fitted = true;
        true
    }

    fn reserve(&mut self, edges: usize) {
        let _ = self.edges.try_reserve(edges.min(GUESSED_EDGES));
    }
}

impl Pen<Edges> {
    /// See [`Edges::is_for_centres`]. It returns false for a curve that is too large.
    #[inline]
    fn through_rows(&mut self, curve: Spline) -> bool {
        if !curve.legs.iter().all(|leg| leg.hypot2() < LARGEST_WHOLE * LARGEST_WHOLE) {
            return false;
        }
        let (view, offset) = (self.paper.fit.view, 0.5 + CENTRE_NUDGE.1);
        MonotoneCurve::cut(self.at, &curve, |part| {
            let Rect { y0, y1, .. } = part.chord.bounds();
            let [top, bottom] = [
                (greater(y0, view.y0) - offset).floor() + 1.0 + offset,
                (lesser(y1, view.y1) - offset).ceil() - 1.0 + offset,
            ];
            if top <= bottom {
                let [first, last] = if part.chord.from.y == y0 { [top, bottom + 0.5] } else { [bottom, top - 0.5] };
                part.for_each_row(first, last, |point| self.push_line(point));
            }
            self.push_line(part.chord.to);
        });
        true
    }

    /// Draws closed chains of edges. The transform must keep circles round.
    pub fn place(&mut self, edges: &[Segment]) {
        for chain in edges.chunk_by(|edge, next| edge.to == next.from) {
            self.move_to(chain[0].from);
            for edge in chain {
                let curvature = edge.curvature * self.bend.unwrap_or(0.0);
                let segment = Segment { from: self.at, to: self.transform * edge.to, curvature };
                // An arc that was bent enough before is so still, unless rounding has shortened it.
                if segment.is_edge() && segment.chord().hypot2() > STRAIGHT {
                    self.paper.edge(segment);
                    self.at = segment.to;
                } else {
                    self.push_segment(segment.to, curvature);
                }
            }
        }
    }

    /// The leaf of all that was drawn, with the winding numbers of the figure's frame, or with their opposites.
    #[inline]
    pub fn finish(mut self, rule: Winding, negated: bool) -> Result<Csg> {
        self.close();
        let (is_mirrored, mut leaf) = (self.sense() < 0.0, Leaf { edges: self.paper.into_edges()?, rule, backdrop: 0 });
        if negated != is_mirrored {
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
