//! The nearest point of an outline, found in a tree of bounding boxes.

use std::ops::Range;

use kurbo::{Point, Rect, Vec2};
use smallvec::{SmallVec, smallvec};

use crate::base::tolerance::{CUSP, SINGLE};
use crate::geometry::boolean::Outline;
use crate::geometry::curve::{Segment, greater, lesser};
use crate::geometry::trace::{Link, smooth_links};

/// A node with more edges than this is halved.
const LEAF_EDGES: usize = 6;

#[derive(Clone, Copy)]
struct BoxedEdge {
    edge: Segment,
    tangents: [Vec2; 2],
    /// The tangent with which the edge before it arrives.
    arriving: Vec2,
}

pub struct EdgeTree {
    entries: Vec<BoxedEdge>,
    /// Node `i` has the children `2i` and `2i + 1`, which halve its edges. The root is 1.
    boxes: Vec<Rect>,
}

impl EdgeTree {
    pub fn new(contours: &[Vec<Link>]) -> Self {
        let mut entries = Vec::with_capacity(contours.iter().map(Vec::len).sum());
        for contour in contours {
            let earlier = contour.iter().cycle().skip(contour.len() - 1);
            entries.extend(contour.iter().zip(earlier).map(|(link, before)| BoxedEdge {
                edge: Segment { from: before.segment.to, ..link.segment },
                tangents: link.tangents,
                arriving: before.tangents[1],
            }));
        }
        let mut boxes = vec![Rect::ZERO; 2 * entries.len().div_ceil(LEAF_EDGES).next_power_of_two()];
        build(&mut entries, 1, &mut boxes);
        Self { entries, boxes }
    }

    pub fn of(outline: Outline) -> Self {
        Self::new(&smooth_links(&outline.0))
    }

    /// Visits the edges whose boxes are within a squared distance of `point`. `visit` may lower that.
    #[inline(always)]
    fn search(&self, point: Point, mut limit: f64, mut visit: impl FnMut(&BoxedEdge, &mut f64)) {
        if self.entries.len() <= LEAF_EDGES {
            return self.entries.iter().for_each(|entry| visit(entry, &mut limit));
        }
        let mut pending: SmallVec<[(f64, usize, Range<usize>); 24]> = smallvec![(0.0, 1, 0..self.entries.len())];
        while let Some((squared, node, range)) = pending.pop() {
            if squared > limit {
                continue;
            }
            if range.len() <= LEAF_EDGES {
                self.entries[range].iter().for_each(|entry| visit(entry, &mut limit));
                continue;
            }
            let middle = range.start + range.len() / 2;
            let [low, high] = [(2 * node, range.start..middle), (2 * node + 1, middle..range.end)]
                .map(|(node, range)| (from_box(self.boxes[node], point).hypot2(), node, range));
            let (nearer, farther) = if low.0 < high.0 { (low, high) } else { (high, low) };
            pending.push(farther);
            pending.push(nearer);
        }
    }

    /// Visits each edge within `distance` of `point`, with its first tangent.
    pub fn for_each_near(&self, point: Point, distance: f64, mut visit: impl FnMut(&Segment, Vec2)) {
        self.search(point, distance * distance, |BoxedEdge { edge, tangents, .. }, limit| {
            if edge.away(*tangents, point).hypot2() <= *limit {
                visit(edge, tangents[0]);
            }
        });
    }

    /// The step from the nearest point of the outline to `point`. It is infinite if there is no outline.
    #[inline]
    pub fn away(&self, point: Point) -> Vec2 {
        let mut nearest = Vec2::new(f64::INFINITY, 0.0);
        self.search(point, f64::INFINITY, |entry, least| {
            let away = entry.edge.away(entry.tangents, point);
            if away.hypot2() < *least {
                (nearest, *least) = (away, away.hypot2());
            }
        });
        nearest
    }

    /// The least distance, up to `limit`, to another part of the outline that faces `point`. `away` is from the nearest.
    ///
    /// A part is a local minimum of the distance along the outline. Where two are equally near, the distance has a kink.
    pub fn second_distance(&self, point: Point, away: Vec2, limit: f64) -> f64 {
        let mut second = limit * limit;
        self.search(point, second, |BoxedEdge { edge, tangents, arriving }, least| {
            let seen = point - edge.from;
            let faces = match seen.dot(tangents[0]) > 0.0 {
                true => (point - edge.to).dot(tangents[1]) < 0.0 && edge.side_distance(tangents[0], point) > 0.0,
                false => seen.dot(*arriving) >= 0.0 && arriving.cross(tangents[0]) > -CUSP,
            };
            if faces {
                let other = edge.away(*tangents, point);
                if (other - away).hypot2() > SINGLE * away.hypot2() {
                    second = lesser(other.hypot2(), second);
                    *least = second;
                }
            }
        });
        second.sqrt()
    }

    /// Negative where the outline passes on the left an odd number of times.
    #[inline]
    pub fn signed_distance(&self, point: Point) -> f64 {
        let is_inside = self.boxes[1].x1 >= point.x && self.is_odd(1, 0..self.entries.len(), point);
        self.away(point).length() * if is_inside { -1.0 } else { 1.0 }
    }

    fn is_odd(&self, node: usize, range: Range<usize>, point: Point) -> bool {
        let (bounds, middle) = (self.boxes[node], range.start + range.len() / 2);
        if bounds.x0 > point.x || !(bounds.y0..bounds.y1).contains(&point.y) {
            return false;
        }
        if range.len() > LEAF_EDGES {
            return self.is_odd(2 * node, range.start..middle, point)
                != self.is_odd(2 * node + 1, middle..range.end, point);
        }
        self.entries[range].iter().fold(false, |is_odd, entry| is_odd != entry.edge.is_left_of(point))
    }
}

fn build(entries: &mut [BoxedEdge], node: usize, boxes: &mut [Rect]) {
    let bounds = entries.iter().map(|entry| entry.edge.bounds()).reduce(|a, b| a.union(b)).unwrap_or_default();
    boxes[node] = bounds;
    if entries.len() > LEAF_EDGES {
        let key = |BoxedEdge { edge: Segment { from, to, .. }, .. }: &BoxedEdge| {
            if bounds.width() > bounds.height() { from.x + to.x } else { from.y + to.y }
        };
        entries.select_nth_unstable_by(entries.len() / 2, |a, b| key(a).total_cmp(&key(b)));
        let (low, high) = entries.split_at_mut(entries.len() / 2);
        build(low, 2 * node, boxes);
        build(high, 2 * node + 1, boxes);
    }
}

/// The step from the nearest point of a rectangle to `point`.
#[inline]
pub fn from_box(rect: Rect, point: Point) -> Vec2 {
    point - Point::new(lesser(greater(point.x, rect.x0), rect.x1), lesser(greater(point.y, rect.y0), rect.y1))
}
