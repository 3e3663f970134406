//! Draws lines and curves in a figure's frame, and leaves polygons in the working space.

use std::f64::consts::{FRAC_PI_2, TAU};

use kurbo::{Affine, CubicBez, ParamCurve, Point, Rect, Vec2};

use super::TOLERANCE;
use super::contour::{Contour, Outline};
use crate::base::error::{Error, Result, refuse};
use crate::base::limits;
use crate::geometry::{similarity_scale, stretches};

/// The least tolerance, as a share of the view's size. It bounds the vertices of a vast curve.
const FINEST_SHARE: f64 = 1e-11;
/// The tolerance at a sharp tip, where a small error across a curve moves the tip far along it.
const TIP_TOLERANCE: f64 = 1e-7;
/// Near a tip, chords are this share of their distance from it.
const TIP_GRADING: f64 = 0.125;
/// An arc of a larger ellipse starts with longer chords, and halves only those in view.
const MAX_FIRST_CHORDS: f64 = 1024.0;
const MAX_HALVINGS: u32 = 48;
/// A piece of a cubic that needs no more chords than this is cut evenly, not halved again.
const EVEN_CHORDS: f64 = 32.0;

/// Decides how finely curves are flattened.
#[derive(Clone, Copy)]
pub struct Gauge<'a> {
    /// Curves outside it need only stay outside.
    pub view: Rect,
    /// Sorted by x.
    pub tips: &'a [Point],
    pub tolerance: f64,
}

impl Gauge<'_> {
    pub fn new(view: Rect) -> Self {
        Self { view, tips: &[], tolerance: TOLERANCE.max(FINEST_SHARE * view.size().max_side()) }
    }

    /// Whether a chord is too coarse for a curve that strays `height` from it, within `slack` of its bounds.
    pub fn wants_split(&self, a: Point, b: Point, height: f64, slack: f64) -> bool {
        let bounds = Rect::from_points(a, b).inflate(slack, slack);
        if height > self.tolerance {
            return self.view.overlaps(bounds);
        }
        if self.tips.is_empty() || height <= TIP_TOLERANCE {
            return false;
        }
        let reach = (b - a).hypot() / TIP_GRADING;
        let nearby = &self.tips[self.tips.partition_point(|tip| tip.x < bounds.x0 - reach)..];
        let mut nearby = nearby.iter().take_while(|tip| tip.x <= bounds.x1 + reach);
        nearby.any(|&tip| (tip - a.midpoint(b)).hypot2() < reach * reach)
    }

    /// Calls `emit` with the parameter and the point at the end of each chord.
    ///
    /// With `true_ends`, chords shrink toward both ends until they point along the curve there.
    pub fn flatten_cubic(&self, curve: CubicBez, true_ends: bool, emit: &mut impl FnMut(f64, Point)) {
        let mut pending = vec![(curve, 0.0, 1.0, 0)];
        while let Some((piece, start, end, depth)) = pending.pop() {
            let CubicBez { p0, p1, p2, p3 } = piece;
            let bend = |a: Point, b: Point, c: Point| ((a - b) + (c - b)).hypot();
            let height = 0.75 * bend(p0, p1, p2).max(bend(p1, p2, p3));
            let at_end = true_ends && (start == 0.0 || end == 1.0) && height > 1e-10;
            let chords = (height / self.tolerance).sqrt().ceil();
            if !true_ends && self.tips.is_empty() && (2.0..=EVEN_CHORDS).contains(&chords) {
                for share in (1..chords as u32).map(|chord| f64::from(chord) / chords) {
                    emit(start + share * (end - start), piece.eval(share));
                }
                emit(end, p3);
            } else if depth < MAX_HALVINGS && height.is_finite() && (at_end || self.wants_split(p0, p3, height, height))
            {
                let ((first, second), middle) = (piece.subdivide(), (start + end) / 2.0);
                pending.extend([(second, middle, end, depth + 1), (first, start, middle, depth + 1)]);
            } else {
                emit(end, p3);
            }
        }
    }
}

pub struct Pen<'a> {
    pub transform: Affine,
    pub gauge: Gauge<'a>,
    /// Whether any curve was drawn.
    pub curved: bool,
    /// Maps the unit circle to its image, taking x to the major axis, and y to the minor.
    principal: Affine,
    /// Takes a direction in the figure's frame to the direction on that unit circle.
    to_principal: Affine,
    stretches: (f64, f64),
    done: Vec<Contour>,
    current: Contour,
    vertices: usize,
}

impl<'a> Pen<'a> {
    pub fn new(transform: Affine, gauge: Gauge<'a>) -> Self {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (most, least) = stretches(transform);
        // The map is a rotation by `before`, a stretch along the axes, and a rotation by `after`.
        let mirror = if transform.determinant() < 0.0 { -1.0 } else { 1.0 };
        let (c, d) = (c * mirror, d * mirror);
        let (sum, difference) = ((b - c).atan2(a + d), (b + c).atan2(a - d));
        let after = if similarity_scale(transform).is_some() { 0.0 } else { (sum + difference) / 2.0 };
        Self {
            transform,
            gauge,
            curved: false,
            principal: Affine::rotate(after) * Affine::scale_non_uniform(most, least),
            to_principal: Affine::rotate(sum - after) * Affine::scale_non_uniform(1.0, mirror),
            stretches: (most, least),
            done: Vec::new(),
            current: Vec::new(),
            vertices: 0,
        }
    }

    /// The most that the transform stretches a length.
    pub fn stretch(&self) -> f64 {
        self.stretches.0
    }

    pub fn line_to(&mut self, point: Point) {
        self.push(self.transform * point);
    }

    fn push(&mut self, point: Point) {
        self.vertices += 1;
        if self.vertices <= limits::VERTICES && self.current.last() != Some(&point) {
            self.current.push(point);
        }
    }

    pub fn cubic(&mut self, curve: CubicBez) {
        self.curved = true;
        self.line_to(curve.p0);
        let gauge = self.gauge;
        gauge.flatten_cubic(self.transform * curve, false, &mut |_, point| self.push(point));
    }

    /// Draws a line to the start of an arc and then the arc, from unit vector `from` to `to`.
    /// A full turn is a contour of its own, and starts where it likes.
    ///
    /// The vertices depend on the ellipse alone, not on how it was placed or where the arc starts,
    /// so arcs that coincide get the same polygon. They lie a little outside the curve, by as much
    /// as makes the areas equal.
    pub fn arc(&mut self, centre: Point, radius: f64, from: Vec2, to: Vec2, sweep: f64) {
        let is_whole = sweep.abs() == TAU;
        if !is_whole {
            self.line_to(centre + from * radius);
        }
        if radius == 0.0 || self.vertices > limits::VERTICES {
            return;
        }
        self.curved = true;
        let turn =
            |own: Vec2| if is_whole { Vec2::new(1.0, 0.0) } else { (self.to_principal * own.to_point()).to_vec2() };
        let sweep = sweep * self.to_principal.determinant().signum();
        let ellipse = Affine::translate((self.transform * centre).to_vec2()) * self.principal * Affine::scale(radius);
        let mut nodes = self.arc_nodes(ellipse, radius, turn(from), turn(to), sweep);
        nodes.extend(is_whole.then(|| nodes[1]));
        self.current.reserve(nodes.len());
        for three in nodes.windows(3) {
            let chords = ((three[1] - three[0]).hypot2() * (three[2] - three[1]).hypot2()).sqrt();
            let lift = (chords / 12.0).min(self.gauge.tolerance / (radius * self.stretches.1));
            self.push(ellipse * (three[1] * (1.0 + lift)).to_point());
        }
        if !is_whole {
            self.line_to(centre + to * radius);
        }
    }

    /// The unit vectors of an arc's vertices, with both ends.
    fn arc_nodes(&self, ellipse: Affine, radius: f64, from: Vec2, to: Vec2, sweep: f64) -> Vec<Vec2> {
        let (major, minor) = (radius * self.stretches.0, radius * self.stretches.1);
        // The odd addend keeps round radii, which come with rounding noise, away from a change of count.
        let per_quarter = FRAC_PI_2 / (8.0 * self.gauge.tolerance / major).sqrt() + 0.0137;
        let step = TAU / (4.0 * per_quarter.ceil()).clamp(8.0, MAX_FIRST_CHORDS) * sweep.signum();
        let start = from.atan2() / step;
        let (first, last) = ((start + 1e-6).ceil(), (start + sweep / step - 1e-6).floor());
        let (rotation, mut node) = (Vec2::from_angle(step), Vec2::from_angle(first * step));
        let mut nodes = Vec::with_capacity((last - first) as usize + 4);
        nodes.push(from);
        let plain = per_quarter * 4.0 <= MAX_FIRST_CHORDS && self.gauge.tips.is_empty();
        let reach = |nodes: &mut Vec<Vec2>, end: Vec2| match plain {
            true => nodes.push(end),
            false => self.halve_arc(ellipse, (major, minor), nodes, end, 0),
        };
        for _ in 0..(last - first + 1.0) as usize {
            reach(&mut nodes, node);
            node = Vec2::new(node.x * rotation.x - node.y * rotation.y, node.x * rotation.y + node.y * rotation.x);
        }
        reach(&mut nodes, to);
        nodes
    }

    fn halve_arc(&self, ellipse: Affine, radii: (f64, f64), nodes: &mut Vec<Vec2>, end: Vec2, depth: u32) {
        let start = nodes[nodes.len() - 1];
        let middle = (start + end).normalize();
        let sag = (end - start).hypot2() / 8.0;
        let height = sag * radii.1 / middle.y.hypot(middle.x * radii.1 / radii.0);
        let (a, b) = (ellipse * start.to_point(), ellipse * end.to_point());
        // A chord of f64's last place, in a vast ellipse, cannot be improved.
        let splits = depth < MAX_HALVINGS && a != b && nodes.len() < limits::VERTICES;
        if splits && self.gauge.wants_split(a, b, height, height) {
            self.halve_arc(ellipse, radii, nodes, middle, depth + 1);
            self.halve_arc(ellipse, radii, nodes, end, depth + 1);
        } else {
            nodes.push(end);
        }
    }

    pub fn close(&mut self) {
        let mut contour = std::mem::take(&mut self.current);
        if contour.first() == contour.last() {
            contour.pop();
        }
        if contour.len() >= 3 {
            self.done.push(contour);
        }
    }

    /// The contours drawn since the last call, clipped to the view. They may cross.
    pub fn take(&mut self) -> Result<Outline> {
        self.close();
        if self.vertices > limits::VERTICES {
            refuse!("the outline of one draw needs more than the limit of {} vertices", limits::VERTICES);
        }
        let drawn = Outline(std::mem::take(&mut self.done)).checked()?;
        let oriented = match self.transform.determinant() < 0.0 {
            true => Outline::default().with_hole(drawn),
            false => drawn,
        };
        oriented.clipped(self.gauge.view).checked()
    }
}

pub fn overflow() -> Error {
    Error::Value("a shape is too large: its coordinates overflow float64".into())
}

impl Outline {
    fn checked(self) -> Result<Self> {
        if !self.0.iter().flatten().all(|point| point.is_finite()) {
            return Err(overflow());
        }
        Ok(self)
    }
}
