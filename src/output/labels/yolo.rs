//! The numbers of YOLO's label lines.

use kurbo::{Affine, Point, Rect, Size, Vec2};

use crate::base::choice::choices;
use crate::geometry::edges::Outline;
use crate::geometry::polygon::{Polygon, convex_hull, flattened, sides, simplified};

choices! {
    Task { Detect = "detect", Segment = "segment", Obb = "obb" }
}

/// A polygon may stray this share of its region's thickness (area over perimeter) from it, and never more than
/// `COARSEST` pixels.
const ROUGHNESS: f64 = 0.01;
const COARSEST: f64 = 0.05;
/// How far a curve may stick out of its oriented box.
const HULL_TOLERANCE: f64 = 0.002;
/// A piece or a hole is bridged to the largest, or to one of this many that lie near it.
const NEIGHBOURS: usize = 6;

/// The centre and the size of a box. `frame` is the image, in the same pixels.
pub fn upright(bounds: Rect, frame: Rect) -> String {
    let scale = Decimals::of(frame.size());
    let [x, y] = scale.round(bounds.center() - frame.origin().to_vec2()).map(|steps| steps.clamp(1, scale.whole - 1));
    let [width, height] = scale.round(bounds.size().to_vec2().to_point());
    // Readers work the corners out from the rounded numbers, and refuse a box that is empty or leaves the image.
    let fitted = |size: u64, centre: u64| size.clamp(1, 2 * centre.min(scale.whole - centre));
    scale.text([x, y, fitted(width, x), fitted(height, y)])
}

/// The polygon or the oriented box of a visible part. `None` if nothing shows.
pub fn outlined(task: Task, visible: &Outline, frame: Rect) -> Option<String> {
    let moments = visible.moments();
    let bounds = moments.bounds()?;
    let points = match task {
        Task::Obb => least_rectangle(visible, bounds, frame).to_vec(),
        _ => {
            let perimeter: f64 = visible.0.iter().flatten().map(|edge| edge.chord().length()).sum();
            let tolerance = (ROUGHNESS * moments.area() / perimeter).clamp(1e-6, COARSEST);
            one_ring(
                visible
                    .0
                    .iter()
                    .map(|contour| simplified(&flattened(contour, 0.2 * tolerance), 0.8 * tolerance))
                    .collect(),
            )
        }
    };
    let scale = Decimals::of(frame.size());
    Some(scale.text(points.into_iter().flat_map(|point| scale.round(point - frame.origin().to_vec2()))))
}

/// Coordinates as shares of the image's size, in whole steps of a thousandth of a pixel or less.
struct Decimals {
    size: Size,
    /// The steps in a share of 1: a power of ten.
    whole: u64,
}

impl Decimals {
    fn of(size: Size) -> Self {
        Self { size, whole: 10u64.pow((size.max_side().log10().ceil() as u32 + 3).max(6)) }
    }

    /// Ultralytics drops an image with any number outside 0 to 1.
    fn round(&self, point: Point) -> [u64; 2] {
        [point.x / self.size.width, point.y / self.size.height]
            .map(|share| (share.clamp(0.0, 1.0) * self.whole as f64 + 0.5) as u64)
    }

    /// Integers print far faster than floats.
    fn text(&self, numbers: impl IntoIterator<Item = u64>) -> String {
        let (numbers, mut buffer) = (numbers.into_iter(), itoa::Buffer::new());
        let mut text = String::with_capacity(12 * numbers.size_hint().0);
        for steps in numbers {
            text.push_str(if steps == self.whole { " 1." } else { " 0." });
            text.push_str(&buffer.format(self.whole + steps)[1..]);
        }
        text
    }
}

/// All pieces and holes as one polygon, joined by short bridges of no width.
fn one_ring(mut rings: Vec<Polygon>) -> Polygon {
    if rings.len() == 1 {
        return rings.remove(0);
    }
    let largest = (0..rings.len()).rev().max_by_key(|&ring| rings[ring].len()).unwrap_or(0);
    rings.swap(0, largest);
    rings[1..].sort_by_cached_key(|ring| z_order(ring[0]));
    // For each ring, its vertices at which bridges leave, with the ring and the vertex that each leads to.
    let mut bridges = vec![Vec::new(); rings.len()];
    for (index, ring) in rings.iter().enumerate().skip(1) {
        // A few vertices are enough to find a short bridge.
        let some = |ring: &Polygon, count: usize| (0..ring.len()).step_by(ring.len().div_ceil(count));
        let hosts = [0].into_iter().chain(index.saturating_sub(NEIGHBOURS).max(1)..index);
        let starts =
            hosts.flat_map(|host| some(&rings[host], if host == 0 { 64 } else { 8 }).map(move |vertex| (host, vertex)));
        let pairs = starts.flat_map(|(host, i)| some(ring, 8).map(move |j| (host, i, j)));
        let measured = pairs.map(|pair @ (host, i, j)| (rings[host][i].distance_squared(ring[j]), pair));
        let (host, i, j) = measured.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        bridges[host].push((i, index, j));
    }
    bridges.iter_mut().for_each(|bridges| bridges.sort_unstable());
    enum Move {
        /// Round a ring, from a vertex and back to it.
        Round(usize, usize),
        To(Point),
    }
    let (mut joined, mut pending) = (Vec::new(), vec![Move::Round(0, 0)]);
    while let Some(next) = pending.pop() {
        match next {
            Move::To(point) => joined.push(point),
            Move::Round(index, start) => {
                let (ring, bridges) = (&rings[index], &bridges[index]);
                pending.push(Move::To(ring[start]));
                for vertex in (start..ring.len()).chain(0..start).rev() {
                    let leaving = bridges[bridges.partition_point(|bridge| bridge.0 < vertex)..].iter();
                    for &(_, other, end) in leaving.take_while(|bridge| bridge.0 == vertex) {
                        pending.extend([Move::To(ring[vertex]), Move::Round(other, end)]);
                    }
                    pending.push(Move::To(ring[vertex]));
                }
            }
        }
    }
    joined.pop();
    joined
}

/// A key that keeps most near pixels together, from the bits of their row and column in turn.
fn z_order(point: Point) -> u64 {
    let spread = |value: f64| (0..20).fold(0, |bits, bit| bits | (value as u64 >> bit & 1) << (2 * bit));
    spread(point.x) | spread(point.y) << 1
}

/// The rectangle of least area round a region, among those that lie in the image.
fn least_rectangle(visible: &Outline, upright: Rect, frame: Rect) -> [Point; 4] {
    let hull = convex_hull(visible.0.iter().flat_map(|contour| flattened(contour, HULL_TOLERANCE)).collect());
    let corners = |r: Rect| [(r.x0, r.y0), (r.x1, r.y0), (r.x1, r.y1), (r.x0, r.y1)].map(Point::from);
    let (mut best, image) = ((upright.area(), corners(upright)), frame.inflate(1e-6, 1e-6));
    // It has a side along a side of the hull. The vertices that touch the other three only move on as that one does,
    // which is the method of rotating calipers.
    let (mut touching, vertex) = ([0; 3], |index: usize| hull[index % hull.len()].to_vec2());
    for (side, (start, end)) in
        sides(&hull).enumerate().filter(|(_, (start, end))| start.distance_squared(*end) > 1e-12)
    {
        let along = (end - start).normalize();
        let (mut index, directions) = (side + 1, [along, along.turn_90(), -along]);
        let [right, top, left] = [0, 1, 2].map(|caliper| {
            index = index.max(touching[caliper]);
            while index < side + hull.len() && (vertex(index + 1) - vertex(index)).dot(directions[caliper]) > -1e-9 {
                index += 1;
            }
            touching[caliper] = index;
            vertex(index).dot(directions[caliper])
        });
        let rect = Rect::new(-left, start.to_vec2().dot(directions[1]), right, top);
        let Vec2 { x: cos, y: sin } = along;
        let found = corners(rect).map(|corner| Affine::new([cos, sin, -sin, cos, 0.0, 0.0]) * corner);
        if rect.area() < best.0 && found.iter().all(|&corner| image.contains(corner)) {
            best = (rect.area(), found);
        }
    }
    best.1
}
