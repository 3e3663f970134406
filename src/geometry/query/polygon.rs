//! Closed polygons, which is how outlines leave the library.

use kurbo::{Point, Vec2};

use crate::base::tolerance::SINGLE;
use crate::geometry::curve::Segment;

/// Its last point joins its first. Its area is positive round a region and negative round a hole.
pub type Polygon = Vec<Point>;

/// The polygon whose vertices lie on a contour, and which strays from it by at most `tolerance`.
pub fn flattened(contour: &[Segment], tolerance: f64) -> Polygon {
    let mut points = Vec::with_capacity(4 * contour.len());
    for edge in contour {
        points.push(edge.from);
        let (chord, curvature) = (edge.chord().length(), edge.curvature);
        if curvature.abs() * chord * chord > 6.0 * tolerance {
            // A chord over an angle a lies r a² / 8 below its arc. Each is turned from the last by that angle.
            let angle = 2.0 * (0.5 * curvature * chord).clamp(-1.0, 1.0).asin();
            let count = (angle.abs() / (8.0 * tolerance * curvature.abs()).sqrt()).ceil();
            let half = Vec2::from_angle(0.5 * angle / count);
            let (mut point, mut step) = (edge.from, half.rotate_scale(edge.tangents()[0]) * (2.0 * half.y / curvature));
            for _ in 1..count as usize {
                point += step;
                points.push(point);
                step = half.rotate_scale(half.rotate_scale(step));
            }
        }
    }
    points
}

pub fn sides(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    polygon.iter().copied().zip(polygon.iter().skip(1).chain(polygon.first()).copied())
}

pub fn signed_area(polygon: &[Point]) -> f64 {
    sides(polygon).map(|(a, b)| (a - polygon[0]).cross(b - polygon[0])).sum::<f64>() / 2.0
}

/// Douglas and Peucker's simplification of a polygon, to at least three points.
pub fn simplified(polygon: &[Point], tolerance: f64) -> Polygon {
    let (mut kept, mut start, mut ends) = (Vec::new(), 0, vec![polygon.len()]);
    while let Some(&end) = ends.last() {
        let (from, chord) = (polygon[start], polygon[end % polygon.len()] - polygon[start]);
        let per_length2 = chord.hypot2().max(f64::MIN_POSITIVE).recip();
        let stray = |step: Vec2| (step - chord * (step.dot(chord) * per_length2).clamp(0.0, 1.0)).hypot2();
        let strays = (start + 1..end).map(|at| (stray(polygon[at] - from), at));
        // Of points that stray equally but for rounding, as on a circle, the first is taken at any scale.
        match strays.reduce(|a, b| if b.0 > a.0 * (1.0 + SINGLE) { b } else { a }) {
            Some((distance2, at)) if distance2 > tolerance * tolerance => ends.push(at),
            _ => {
                kept.push(polygon[std::mem::replace(&mut start, end)]);
                ends.pop();
            }
        }
    }
    if kept.len() >= 3 { kept } else { polygon.to_vec() }
}

/// Andrew's monotone chain.
pub fn convex_hull(mut points: Vec<Point>) -> Polygon {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).cross(point - b) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
