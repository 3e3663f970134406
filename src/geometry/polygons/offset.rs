//! Grows and shrinks regions.
//!
//! Each edge moves out along its normal and an arc joins it to the next, backward at a concave
//! vertex. Round a point, that curve winds as many times as the region has pieces within reach of
//! the point, less the holes wholly within reach (Guibas, Ramshaw and Stolfi's convolution). So once
//! such small holes are filled, the grown region is where the winding number is positive.

use std::f64::consts::PI;

use kurbo::{Affine, Point, Rect, Vec2};

use super::contour::{self, Outline};
use super::overlay::Overlayer;
use super::pen::{Gauge, Pen};
use super::{SLIVER, chains};
use crate::base::error::Result;

#[derive(Clone, Copy)]
pub struct Side {
    pub direction: Vec2,
    length: f64,
}

impl Side {
    pub fn between(a: Point, b: Point) -> Self {
        let length = (b.x - a.x).hypot(b.y - a.y);
        Self { direction: (b - a) / length, length }
    }
}

/// A vertex, and the curve at a signed distance outside it.
pub struct Corner {
    pub point: Point,
    /// The unit normals of both sides, toward the curve.
    normals: [Vec2; 2],
    distance: f64,
    /// Positive turns +x toward +y.
    turn: f64,
    opens: bool,
    shorter_side: f64,
}

impl Corner {
    pub fn new(point: Point, before: Side, after: Side, distance: f64) -> Self {
        let (a, b) = (before.direction, after.direction);
        // A line that doubles back must turn the same way in both directions of travel.
        let turn = if a.cross(b) == 0.0 && a.dot(b) < 0.0 { PI } else { a.cross(b).atan2(a.dot(b)) };
        Self {
            point,
            normals: [a, b].map(|direction| direction.turn_90() * -distance.signum()),
            distance: distance.abs(),
            turn,
            opens: turn * distance > 0.0,
            shorter_side: before.length.min(after.length),
        }
    }

    /// Whether the moved sides leave a gap.
    pub fn opens(&self) -> bool {
        self.opens
    }

    /// Whether the moved sides cross, each within its nearer half.
    pub fn sides_meet(&self) -> bool {
        !self.opens && 2.0 * self.distance * (self.turn.abs() / 2.0).tan() <= self.shorter_side
    }

    pub fn start(&self) -> Point {
        self.point + self.normals[0] * self.distance
    }

    pub fn end(&self) -> Point {
        self.point + self.normals[1] * self.distance
    }

    /// Where the lines through the moved sides cross.
    pub fn miter(&self) -> Point {
        let middle = self.normals[0] + self.normals[1];
        self.point + middle * (2.0 * self.distance / middle.hypot2())
    }

    pub fn miter_ratio(&self) -> f64 {
        2.0 / (self.normals[0] + self.normals[1]).hypot()
    }

    pub fn round(&self, pen: &mut Pen) {
        // A little over the tolerance, so that a circle shrunk by its radius meets in no tangle of arcs.
        if self.distance * pen.stretch() * (self.miter_ratio() - 1.0) <= 1.1 * pen.gauge.tolerance {
            pen.line_to(self.miter());
        } else {
            pen.arc(self.point, self.distance, self.normals[0], self.normals[1], self.turn);
        }
    }
}

/// The points whose signed distance from `outline` is under `distance`, within the gauge's view.
pub fn offset(outline: &Outline, distance: f64, gauge: Gauge, overlayer: &Overlayer) -> Result<Outline> {
    if distance == 0.0 {
        return Ok(outline.clone());
    }
    // From far enough, dents are too shallow to see, and their arcs would only tangle with the others.
    let size = outline.bounds().unwrap_or_default().size().to_vec2().hypot();
    let hull = (distance > size.max(size * size / gauge.tolerance)).then(|| [contour::convex_hull(outline.0.concat())]);
    let mut pen = Pen::new(Affine::IDENTITY, gauge);
    for contour in hull.as_ref().map_or(&outline.0[..], |hull| hull) {
        let narrow = contour::bounds(contour).size().min_side() <= 2.0 * distance.abs();
        if narrow && contour::signed_area(contour) * distance <= 0.0 {
            continue;
        }
        let edges = contour::edges(contour).filter(|(a, b)| a != b);
        let sides: Vec<_> = edges.map(|(a, b)| (a, Side::between(a, b))).collect();
        let Some(&(_, mut before)) = sides.last() else { continue };
        for (point, after) in sides {
            let corner = Corner::new(point, before, after, distance);
            if corner.sides_meet() {
                pen.line_to(corner.miter())
            } else {
                corner.round(&mut pen)
            }
            before = after;
        }
        pen.close();
    }
    overlayer.fill_positive(pen.take()?)
}

/// Closes the cracks and drops the slivers that rounding leaves where edges coincide.
pub fn without_slivers(outline: Outline, view: Rect, overlayer: &Overlayer) -> Result<Outline> {
    if chains::keeps_clear(&outline.0, 4.0 * SLIVER) {
        return Ok(outline);
    }
    // A contour that clipping or a degenerate figure left touching itself has no one outside.
    let simple = overlayer.fill_positive(outline)?;
    let steps = [SLIVER, -2.0 * SLIVER, SLIVER];
    steps.into_iter().try_fold(simple, |outline, distance| offset(&outline, distance, Gauge::new(view), overlayer))
}
