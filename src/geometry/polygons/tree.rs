//! A tree of boxes over an outline's edges, for questions of distance.

use std::ops::Range;

use kurbo::{Point, Rect, Vec2};

use super::Outline;

const LEAF_EDGES: usize = 8;

pub type Edge = (Point, Point);

pub struct EdgeTree {
    edges: Vec<Edge>,
    /// Node `i` has children `2i` and `2i + 1`, which halve its edges. The root is 1.
    boxes: Vec<Rect>,
}

impl EdgeTree {
    pub fn new(outline: &Outline) -> Self {
        let mut edges: Vec<_> = outline.edges().filter(|(a, b)| a != b).collect();
        let mut boxes = vec![Rect::ZERO; 2 * edges.len().div_ceil(LEAF_EDGES).next_power_of_two()];
        build(&mut edges, 1, &mut boxes);
        Self { edges, boxes }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Visits the edges under the boxes that `enter` accepts, those nearer to `toward` first.
    fn search<T>(
        &self,
        toward: Point,
        state: &mut T,
        enter: impl Fn(&T, Rect) -> bool,
        mut visit: impl FnMut(&mut T, Edge),
    ) {
        let mut pending: smallvec::SmallVec<[(usize, Range<usize>); 32]> =
            smallvec::smallvec![(1, 0..self.edges.len())];
        while let Some((node, range)) = pending.pop() {
            if !enter(state, self.boxes[node]) {
                continue;
            }
            if range.len() <= LEAF_EDGES {
                self.edges[range].iter().for_each(|&edge| visit(state, edge));
                continue;
            }
            let middle = range.start + range.len() / 2;
            let (low, high) = ((2 * node, range.start..middle), (2 * node + 1, middle..range.end));
            let low_is_nearer =
                from_box(self.boxes[low.0], toward).hypot2() < from_box(self.boxes[high.0], toward).hypot2();
            pending.extend(if low_is_nearer { [high, low] } else { [low, high] });
        }
    }

    /// The distance to the nearest edge, but at most `limit`.
    pub fn distance(&self, point: Point, limit: f64) -> f64 {
        self.nearest_within(point, limit).map_or(limit, |away| away.x.hypot(away.y))
    }

    /// The step from the nearest point of the outline to `point`.
    fn nearest_within(&self, point: Point, limit: f64) -> Option<Vec2> {
        let mut best = (limit * limit, None);
        let enter = |best: &(f64, _), rect| from_box(rect, point).hypot2() <= best.0;
        self.search(point, &mut best, enter, |best, edge| {
            let away = from_edge(edge, point);
            if away.hypot2() <= best.0 {
                *best = (away.hypot2(), Some(away));
            }
        });
        best.1
    }

    /// Negative inside; at most `limit` in size.
    pub fn signed_distance(&self, point: Point, limit: f64) -> f64 {
        let mut inside = false;
        self.crossings(point.y, point.x, |_| inside = !inside);
        if inside { -self.distance(point, limit) } else { self.distance(point, limit) }
    }

    /// Reports each x up to `right` at which the outline crosses the line at `y`.
    pub fn crossings(&self, y: f64, right: f64, mut report: impl FnMut(f64)) {
        let enter = |_: &(), rect: Rect| rect.x0 <= right && rect.y0 <= y && y < rect.y1;
        self.search(Point::ZERO, &mut (), enter, |_, (a, b)| {
            if (a.y <= y) != (b.y <= y) {
                let x = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
                if x <= right {
                    report(x);
                }
            }
        });
    }

    /// The edges that may be the nearest one for some point of `area`, cut down to the parts that may.
    pub fn candidates(&self, area: Rect) -> Vec<Edge> {
        let (centre, half) = (area.center(), area.size().to_vec2() / 2.0);
        let Some(nearest) = self.nearest_within(centre, f64::INFINITY) else { return Vec::new() };
        let (least, radius) = (nearest.hypot(), half.hypot());
        // The distance to a convex set is at least its tangent plane, and that to the nearest point
        // at most its own plus a known bend. A set whose plane stays above that is never the nearest.
        let may_win = |away: Vec2| {
            let lead = away.hypot() - least - 1e-12 * least;
            let swing = away / away.hypot() - nearest / least;
            let bend = radius * radius / (2.0 * least);
            let beaten = lead > half.x * swing.x.abs() + half.y * swing.y.abs() + bend;
            lead <= 2.0 * radius && !beaten
        };
        let mut found = Vec::new();
        self.search(
            centre,
            &mut found,
            |_, rect| may_win(from_box(rect, centre)),
            |found, (a, b)| {
                let away = from_edge((a, b), centre);
                if may_win(away) {
                    let foot = centre - away;
                    let within = |end: Point| foot.lerp(end, (radius / foot.distance(end)).min(1.0));
                    found.push((within(a), within(b)));
                }
            },
        );
        found
    }
}

fn build(edges: &mut [Edge], node: usize, boxes: &mut [Rect]) {
    let bounds = edges.iter().map(|&(a, b)| Rect::from_points(a, b)).reduce(|a, b| a.union(b)).unwrap_or_default();
    boxes[node] = bounds;
    if edges.len() > LEAF_EDGES {
        let key = |(a, b): &Edge| if bounds.width() > bounds.height() { a.x + b.x } else { a.y + b.y };
        edges.select_nth_unstable_by(edges.len() / 2, |a, b| key(a).total_cmp(&key(b)));
        let (low, high) = edges.split_at_mut(edges.len() / 2);
        build(low, 2 * node, boxes);
        build(high, 2 * node + 1, boxes);
    }
}

fn from_box(rect: Rect, point: Point) -> Vec2 {
    point - Point::new(point.x.max(rect.x0).min(rect.x1), point.y.max(rect.y0).min(rect.y1))
}

fn from_edge((a, b): Edge, point: Point) -> Vec2 {
    let along = ((point - a).dot(b - a) / (b - a).hypot2()).clamp(0.0, 1.0);
    (point - a) - (b - a) * along
}
