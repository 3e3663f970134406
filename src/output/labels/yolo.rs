//! The numbers of YOLO's label lines.

use std::fmt::Write;

use kurbo::{Point, Rect, Size, Vec2};

use crate::base::choice::choices;
use crate::geometry::polygons::{Contour, Outline, convex_hull, edges, simplified};

choices! {
    Task { Detect = "detect", Segment = "segment", Obb = "obb" }
}

/// A polygon may stray this share of its region's thickness (area over perimeter) from it, and never more than
/// `COARSEST` pixels.
const ROUGHNESS: f64 = 0.01;
const COARSEST: f64 = 0.05;

/// The coordinates for a visible part, as shares of the image's size. `None` if nothing shows.
pub fn numbers(task: Task, visible: &Outline, size: Size) -> Option<String> {
    let bounds = visible.bounds()?;
    let points = match task {
        Task::Detect => vec![bounds.center(), bounds.size().to_vec2().to_point()],
        Task::Segment => one_ring(visible),
        Task::Obb => least_rectangle(visible, bounds, size).to_vec(),
    };
    // A thousandth of a pixel or finer.
    let digits = (size.max_side().log10().ceil() as usize + 3).max(6);
    let whole = 10u64.pow(digits as u32);
    let mut text = String::new();
    for share in points.iter().flat_map(|point| [point.x / size.width, point.y / size.height]) {
        // Ultralytics drops an image with any number outside 0 to 1. Integers print far faster.
        let steps = (share.clamp(0.0, 1.0) * whole as f64 + 0.5) as u64;
        let _ = write!(text, " {}.{:0digits$}", steps / whole, steps % whole);
    }
    Some(text)
}

/// All pieces and holes as one polygon, joined by short bridges of no width.
fn one_ring(visible: &Outline) -> Contour {
    let tolerance = (ROUGHNESS * visible.area() / visible.perimeter()).min(COARSEST);
    let mut contours: Vec<_> = visible.0.iter().map(|contour| simplified(contour, tolerance)).collect();
    contours.sort_by_key(|contour| std::cmp::Reverse(contour.len()));
    let joined = contours.into_iter().reduce(|mut ring, mut other| {
        // A few of the smaller one's vertices are enough to find a short bridge.
        let starts = (0..other.len()).step_by(other.len().div_ceil(16));
        let pairs = starts.flat_map(|j| (0..ring.len()).map(move |i| (i, j)));
        let length = |&(i, j): &(usize, usize)| ring[i].distance_squared(other[j]);
        let (i, j) = pairs.min_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or_default();
        other.rotate_left(j);
        other.extend([other[0], ring[i]]);
        ring.splice(i + 1..i + 1, other);
        ring
    });
    joined.unwrap_or_default()
}

/// The rectangle of least area round a region, among those that lie in the image.
fn least_rectangle(visible: &Outline, upright: Rect, size: Size) -> [Point; 4] {
    let (hull, image) = (convex_hull(visible.0.concat()), size.to_rect().inflate(1e-6, 1e-6));
    let corners = |r: Rect| [(r.x0, r.y0), (r.x1, r.y0), (r.x1, r.y1), (r.x0, r.y1)].map(Point::from);
    let mut best = (upright.area(), corners(upright));
    // The least rectangle has a side along an edge of the hull.
    for along in edges(&hull).map(|(a, b)| (b - a).normalize()) {
        let turned = hull.iter().map(|point| point.to_vec2().rotate_scale(Vec2::new(along.x, -along.y)).to_point());
        let rect = turned.map(|point| Rect::from_points(point, point)).reduce(|a, b| a.union(b)).unwrap_or_default();
        let found = corners(rect).map(|corner| corner.to_vec2().rotate_scale(along).to_point());
        if rect.area() < best.0 && found.iter().all(|&corner| image.contains(corner)) {
            best = (rect.area(), found);
        }
    }
    best.1
}
