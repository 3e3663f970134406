//! The outward normals of a smooth stretch of a contour, as a family of rays with one parameter.

use kurbo::{Point, Vec2};

use crate::base::tolerance::ROUNDING;
use crate::geometry::trace::{Edges, Link, Pen};

/// The rays of one edge, or the fan of rays at a convex corner.
#[derive(Clone, Copy)]
struct Sector {
    feet: [Point; 2],
    normals: [Vec2; 2],
    /// Negative if the rays converge, 0 for a fan, and infinite for a line.
    radius: f64,
    /// The parameter at its first and last rays.
    range: [f64; 2],
    /// About how far the normals have turned at those, in all.
    turned: [f64; 2],
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub foot: Point,
    pub normal: Vec2,
}

/// Rays that vary with no jump. A step in the parameter moves no point of a ray much further than that step.
#[derive(Default)]
pub struct Normals {
    sectors: Vec<Sector>,
    /// Rays end here at the latest.
    pub length: f64,
}

impl Normals {
    pub fn restart(&mut self, length: f64) {
        self.sectors.clear();
        self.length = length;
    }

    /// The parameter of the last ray. That of the first is 0.
    pub fn end(&self) -> f64 {
        self.sectors.last().map_or(0.0, |last| last.range[1])
    }

    pub fn push_edge(&mut self, Link { segment, tangents, .. }: &Link) {
        self.push([segment.from, segment.to], tangents.map(|tangent| -tangent.turn_90()), segment.curvature.recip());
    }

    /// The fan between two unit tangents, which turn +x toward +y by up to a half turn.
    pub fn push_fan(&mut self, vertex: Point, before: Vec2, after: Vec2) {
        let [first, last] = [before, after].map(|tangent| -tangent.turn_90());
        if before.dot(after) >= 0.0 {
            return self.push([vertex; 2], [first, last], 0.0);
        }
        let middle = (before - after).normalize();
        self.push([vertex; 2], [first, middle], 0.0);
        self.push([vertex; 2], [middle, last], 0.0);
    }

    fn push(&mut self, feet: [Point; 2], normals: [Vec2; 2], radius: f64) {
        let (turn, before) =
            ((normals[1] - normals[0]).length(), self.sectors.last().map_or(0.0, |last| last.turned[1]));
        let width = (feet[1] - feet[0]).length() + self.length * turn;
        self.sectors.push(Sector {
            feet,
            normals,
            radius,
            range: [self.end(), self.end() + width],
            turned: [before, before + turn],
        });
    }

    #[inline]
    fn sector_at(&self, at: f64) -> usize {
        self.sectors.partition_point(|sector| sector.range[1] < at).min(self.sectors.len() - 1)
    }

    #[inline]
    pub fn ray(&self, at: f64) -> Ray {
        self.sectors[self.sector_at(at)].ray(at)
    }

    /// At least the angle that the normals turn through between two parameters, to either side.
    #[inline]
    pub fn turn(&self, start: f64, end: f64) -> f64 {
        let turned = |at: f64| {
            let Sector { range, turned, .. } = self.sectors[self.sector_at(at)];
            turned[0] + (turned[1] - turned[0]) * (at - range[0]) / (range[1] - range[0] + 1e-300)
        };
        1.5 * (turned(end) - turned(start))
    }

    /// Draws the exact curve at `distance` along the rays from `start` to `end`.
    pub fn draw_parallel(&self, start: f64, end: f64, distance: f64, pen: &mut Pen<Edges>) {
        let tip = |Ray { foot, normal }| foot + normal * distance;
        for sector in self.sectors[self.sector_at(start)..=self.sector_at(end)].iter() {
            let (to, radius) = (tip(sector.ray(end)), sector.radius + distance);
            if radius.abs() <= ROUNDING * distance { pen.line_to(to) } else { pen.arc_to(to, radius.recip()) }
        }
    }
}

impl Sector {
    /// The ray through a point of the chord. Its direction is a mixture of the two normals, so no angle is needed.
    #[inline]
    fn ray(&self, at: f64) -> Ray {
        let Self { feet: [from, to], normals: [first, last], radius, range: [start, end], .. } = *self;
        if at >= end {
            return Ray { foot: to, normal: last };
        }
        let share = (at - start) / (end - start);
        let mixed = first.lerp(last, share);
        let length = mixed.length();
        let height =
            if radius == 0.0 { 0.0 } else { share * (1.0 - share) * (to - from).hypot2() / (radius * (1.0 + length)) };
        let normal = mixed / length;
        Ray { foot: from.lerp(to, share) + normal * height, normal }
    }
}
