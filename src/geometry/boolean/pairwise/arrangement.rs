//! Cuts a few regions' edges where they cross, and tells the winding numbers beside each piece.
//!
//! This compares edges pair by pair, which for a few shapes is several times quicker than a sweep.
//! It is right only if every crossing is a plain one. So it declines edges that coincide or meet at a vertex,
//! and leaves those to the sweep.

use kurbo::{Point, Rect, Vec2};

use crate::base::tolerance::{FARTHEST_PLAIN, LIKE_CURVATURES, PLAIN_CLEARANCE, PLAIN_SINE, PLAIN_SQUARED_SINE};
use crate::geometry::curve::{NOWHERE, Segment, greater, lesser, overlap};

#[derive(Clone, Copy)]
struct ArrangedEdge {
    segment: Segment,
    /// The outward normal at its start.
    normal: Vec2,
    /// With the clearance round it.
    bounds: Rect,
}

struct ArrangedLeaf {
    edges: std::ops::Range<usize>,
    bounds: Rect,
    is_simple: bool,
}

#[derive(Clone, Copy)]
struct Crossing {
    edge: u32,
    /// How far along the edge it is, in x and y together.
    along: f64,
    point: Point,
    /// The other edge's leaf, and what passing here adds to its winding number.
    leaf: u32,
    step: i32,
}

/// Keeps its memory from one use to the next.
#[derive(Default)]
pub struct Arrangement {
    clearance: f64,
    edges: Vec<ArrangedEdge>,
    leaves: Vec<ArrangedLeaf>,
    crossings: Vec<Crossing>,
    near: Vec<usize>,
    /// For each run of joined edges, the winding numbers beside its start.
    windings: Vec<i32>,
}

#[inline(always)]
fn holds(rect: &Rect, point: Point) -> bool {
    (rect.x0 <= point.x) & (point.x <= rect.x1) & (rect.y0 <= point.y) & (point.y <= rect.y1)
}

impl ArrangedEdge {
    /// About the signed distance from its line or circle, and the gradient of that.
    #[inline(always)]
    fn value(&self, point: Point) -> f64 {
        let seen = point - self.segment.from;
        0.5 * self.segment.curvature * seen.hypot2() + self.normal.dot(seen)
    }

    #[inline(always)]
    fn gradient(&self, point: Point) -> Vec2 {
        (point - self.segment.from) * self.segment.curvature + self.normal
    }
}

impl Arrangement {
    pub fn restart(&mut self, sliver: f64) {
        self.clearance = PLAIN_CLEARANCE * sliver;
        self.edges.clear();
        self.leaves.clear();
        self.crossings.clear();
    }

    /// Adds a leaf whose edges, level ones too, close up. `is_simple` promises that they wind once and do not cross.
    ///
    /// Returns `None` to decline.
    pub fn push(&mut self, edges: &[Segment], is_simple: bool) -> Option<()> {
        let (first, leaf, clearance, mut bounds) = (self.edges.len(), self.leaves.len(), self.clearance, NOWHERE);
        for segment in edges {
            let own = segment.bounds().inflate(clearance, clearance);
            bounds = Rect::new(
                lesser(own.x0, bounds.x0),
                lesser(own.y0, bounds.y0),
                greater(own.x1, bounds.x1),
                greater(own.y1, bounds.y1),
            );
            (segment.chord().hypot2() > clearance * clearance).then_some(())?;
            self.edges.push(ArrangedEdge { segment: *segment, normal: -segment.tangents()[0].turn_90(), bounds: own });
        }
        (edges.is_empty()
            || Rect::new(-FARTHEST_PLAIN, -FARTHEST_PLAIN, FARTHEST_PLAIN, FARTHEST_PLAIN).contains_rect(bounds))
        .then_some(())?;
        let end = self.edges.len();
        for other in 0..leaf {
            let ArrangedLeaf { edges: ref others, bounds: theirs, .. } = self.leaves[other];
            if !overlap(bounds, theirs) {
                continue;
            }
            self.near.clear();
            self.near.extend(others.clone().filter(|&edge| overlap(self.edges[edge].bounds, bounds)));
            for edge in first..end {
                let own = self.edges[edge].bounds;
                for place in 0..if overlap(own, theirs) { self.near.len() } else { 0 } {
                    if overlap(own, self.edges[self.near[place]].bounds) {
                        self.cross([edge, self.near[place]], [leaf, other], [false; 2])?;
                    }
                }
            }
        }
        let mut start = first;
        for chain in edges.chunk_by(|edge, next| edge.to == next.from).filter(|_| !is_simple) {
            let last = start + chain.len() - 1;
            for edge in start..=last {
                for other in first..edge {
                    if overlap(self.edges[edge].bounds, self.edges[other].bounds) {
                        self.cross(
                            [edge, other],
                            [leaf; 2],
                            [other + 1 == edge && edge > start, (other, edge) == (start, last)],
                        )?;
                    }
                }
            }
            start = last + 1;
        }
        self.leaves.push(ArrangedLeaf { edges: first..end, bounds, is_simple });
        Some(())
    }

    /// Notes where two edges cross. `joints` tells whether the first one's start, and its end, are joined to the other.
    #[inline]
    fn cross(&mut self, pair: [usize; 2], leaves: [usize; 2], joints: [bool; 2]) -> Option<()> {
        let ([e, g], clearance) = (pair.map(|edge| &self.edges[edge]), self.clearance);
        let (a, b) = (e.segment.chord(), g.segment.chord());
        let is_joined = joints[0] | joints[1];
        // Two edges that go on in the same direction along an axis never meet again.
        if is_joined && (a.x * b.x > clearance * clearance || a.y * b.y > clearance * clearance) {
            return Some(());
        }
        let ends = [
            (e.segment.from, g, joints[0]),
            (e.segment.to, g, joints[1]),
            (g.segment.to, e, joints[0]),
            (g.segment.from, e, joints[1]),
        ];
        let mut values = [0.0; 4];
        for (value, (end, other, is_joint)) in values.iter_mut().zip(ends) {
            *value = other.value(end);
            (is_joint || value.abs() > clearance || !holds(&other.bounds, end)).then_some(())?;
        }
        let mut points = [Point::new(f64::NAN, f64::NAN); 2];
        if e.segment.curvature != 0.0 || g.segment.curvature != 0.0 {
            match plain_crossings(e, g, clearance) {
                // A joint is a point that they share, so they may be tangent there and then run together.
                Some(found) if is_joined && found[0].is_nan() => return None,
                Some(found) => points = found,
                // Two quarters of one circle share only a corner of their boxes.
                None => {
                    return (!is_joined && e.bounds.intersect(g.bounds).size().max_side() < 3.0 * clearance)
                        .then_some(());
                }
            }
        } else if !is_joined && (values[0] < 0.0) != (values[1] < 0.0) && (values[2] < 0.0) != (values[3] < 0.0) {
            (e.normal.cross(g.normal).abs() > PLAIN_SINE).then_some(())?;
            // A level or an upright edge stays exactly so.
            let point = e.segment.from + a * (values[0] / (values[0] - values[1]));
            points[0] = Point::new(
                if b.x == 0.0 { g.segment.from.x } else { point.x },
                if b.y == 0.0 { g.segment.from.y } else { point.y },
            );
        }
        for mut point in points.into_iter().filter(|&point| holds(&e.bounds, point) && holds(&g.bounds, point)) {
            let is_at = |end: Point| point.distance_squared(end) <= 16.0 * clearance * clearance;
            if (joints[0] && is_at(e.segment.from)) || (joints[1] && is_at(e.segment.to)) {
                continue;
            }
            for edge in [e, g] {
                let Rect { x0, y0, x1, y1 } = edge.segment.bounds();
                point = Point::new(lesser(greater(point.x, x0), x1), lesser(greater(point.y, y0), y1));
            }
            let step = if e.gradient(point).cross(g.gradient(point)) < 0.0 { 1 } else { -1 };
            for (side, (edge, step)) in [(e, step), (g, -step)].into_iter().enumerate() {
                let along = (point.x - edge.segment.from.x).abs() + (point.y - edge.segment.from.y).abs();
                let length = edge.segment.chord().x.abs() + edge.segment.chord().y.abs();
                (along > 2.0 * clearance && length - along > 2.0 * clearance).then_some(())?;
                self.crossings.push(Crossing {
                    edge: pair[side] as u32,
                    along,
                    point,
                    leaf: leaves[1 - side] as u32,
                    step,
                });
            }
        }
        Some(())
    }

    /// Calls `visit` with each piece, its leaf, and all the winding numbers on its outer side, unless it declines.
    ///
    /// On the inner side, that of its own leaf is one more.
    #[inline]
    pub fn for_each_piece(&mut self, mut visit: impl FnMut(&Segment, usize, &[i32])) -> Option<()> {
        self.crossings.sort_unstable_by(|a, b| a.edge.cmp(&b.edge).then(a.along.total_cmp(&b.along)));
        let is_apart =
            |pair: &[Crossing]| pair[0].edge != pair[1].edge || pair[1].along - pair[0].along > self.clearance;
        self.crossings.windows(2).all(is_apart).then_some(())?;
        self.wind_runs()?;
        let (mut crossings, mut runs) =
            (self.crossings.iter().peekable(), self.windings.chunks_mut(self.leaves.len().max(1)));
        for (leaf, ArrangedLeaf { edges, .. }) in self.leaves.iter().enumerate() {
            let (mut end, mut windings) = (Point::new(f64::NAN, f64::NAN), &mut [][..]);
            for index in edges.clone() {
                let mut rest = self.edges[index].segment;
                if rest.from != std::mem::replace(&mut end, rest.to) {
                    windings = runs.next().unwrap_or_default();
                }
                while let Some(crossing) = crossings.next_if(|next| next.edge as usize == index) {
                    visit(&Segment { to: crossing.point, ..rest }, leaf, windings);
                    windings[crossing.leaf as usize] += crossing.step;
                    rest.from = crossing.point;
                }
                visit(&rest, leaf, windings);
            }
        }
        Some(())
    }

    /// Counts the winding numbers beside the first piece of each run.
    fn wind_runs(&mut self) -> Option<()> {
        self.windings.clear();
        for ArrangedLeaf { edges, .. } in &self.leaves {
            for index in edges.clone() {
                let edge = self.edges[index].segment;
                if index > edges.start && edge.from == self.edges[index - 1].segment.to {
                    continue;
                }
                let first =
                    self.crossings.get(self.crossings.partition_point(|crossing| (crossing.edge as usize) < index));
                let to = first.filter(|first| first.edge as usize == index).map_or(edge.to, |first| first.point);
                let point = beside(&Segment { to, ..edge }, self.clearance / 32.0);
                for leaf in &self.leaves {
                    self.windings.push(self.winding_at(leaf, point, index)?);
                }
            }
        }
        Some(())
    }

    /// `None` if an edge other than `own` is too near to tell.
    #[inline]
    fn winding_at(&self, leaf: &ArrangedLeaf, point: Point, own: usize) -> Option<i32> {
        if !holds(&leaf.bounds, point) || (leaf.is_simple && leaf.edges.contains(&own)) {
            return Some(0);
        }
        let mut winding = 0;
        for index in leaf.edges.clone() {
            let edge = &self.edges[index];
            let step = i32::from(point.y >= edge.segment.to.y) - i32::from(point.y >= edge.segment.from.y);
            let mut is_left = point.x > edge.bounds.x1;
            if holds(&edge.bounds, point) {
                let value = edge.value(point);
                (index == own || value.abs() > 0.25 * self.clearance).then_some(())?;
                is_left = (value < 0.0) == (step > 0);
            }
            winding += step * i32::from(is_left);
        }
        Some(winding)
    }
}

/// A point at `distance` on the outer side of a segment. It is off the middle, where shapes often touch.
fn beside(segment: &Segment, distance: f64) -> Point {
    let [first, last] = segment.tangents().map(|tangent| -tangent.turn_90());
    let share = 0.381_966;
    let mixed = first.lerp(last, share);
    let height = share * (1.0 - share) * segment.chord().hypot2() * segment.curvature / (1.0 + mixed.length());
    segment.from.lerp(segment.to, share) + mixed.normalize() * (height + distance)
}

/// As [`Segment::crossings`], for edges of which one is an arc. Circles that only touch do not cross.
///
/// `None` if they nearly coincide, or cross at a very small angle.
#[inline]
fn plain_crossings(e: &ArrangedEdge, g: &ArrangedEdge, clearance: f64) -> Option<[Point; 2]> {
    let (curve, other) = if g.segment.curvature.abs() > e.segment.curvature.abs() { (g, e) } else { (e, g) };
    let (origin, curvature) = (curve.segment.from, curve.segment.curvature);
    let across = other.gradient(origin) - curve.normal * (other.segment.curvature / curvature);
    let (constant, b) = (other.value(origin), across.cross(curve.normal));
    let c = 0.5 * curvature * constant * constant - constant * curve.normal.dot(across);
    // The squared sine of the angle at which they cross. A lens is this wide, over twice the difference in curvature.
    let squared = b * b - 2.0 * curvature * c;
    // `across` is as long as the difference of their curvatures, over the greater.
    let is_apart = match across.length() {
        length if length > LIKE_CURVATURES => squared <= 0.25 * clearance * curvature.abs() * length,
        _ => squared < -4.0 * clearance * curvature.abs() - PLAIN_SQUARED_SINE,
    };
    if is_apart {
        return Some([Point::new(f64::NAN, f64::NAN); 2]);
    }
    (squared > 4.0 * clearance * curvature.abs() + PLAIN_SQUARED_SINE).then_some(())?;
    let (q, scale) = (-0.5 * (b + squared.sqrt().copysign(b)), across.hypot2().recip());
    Some([2.0 * q / curvature, c / q].map(|t| origin + (across.turn_90() * t - across * constant) * scale))
}
