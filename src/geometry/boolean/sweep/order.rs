//! Which of two strands lies to the left, and for how long.

use std::cmp::Ordering;

use crate::geometry::curve::{Segment, greater, lesser};

/// How many edges ahead a comparison looks. A third strand may come between the two before that.
const LOOKAHEAD: usize = 48;

/// Joined edges that all go down.
#[derive(Debug, Clone, Copy)]
pub struct Strand {
    /// The edge that the sweep has reached, and the last one.
    pub edge: usize,
    last: usize,
    /// What passing it toward +x adds to the winding number.
    pub step: i32,
    pub top: f64,
    pub bottom: f64,
    left: f64,
    right: f64,
}

impl Strand {
    /// The strand of all the edges from `first` on.
    pub fn new(edges: &[Segment], first: usize, step: i32) -> Self {
        let (start, last) = (edges[first].from, edges.len() - 1);
        let span = |(left, right), edge: &Segment| (lesser(left, edge.to.x), greater(right, edge.to.x));
        let (left, right) = edges[first..].iter().fold((start.x, start.x), span);
        Self { edge: first, last, step, top: start.y, bottom: edges[last].to.y, left, right }
    }

    /// From top to bottom, and then from left to right, as far as the first edge's chord tells. Then by step.
    #[inline]
    pub fn start_order(&self, other: &Self, edges: &[Segment]) -> Ordering {
        self.top.total_cmp(&other.top).then_with(|| {
            let [a, b] = [self, other].map(|strand| &edges[strand.edge]);
            let slope = |edge: &Segment| edge.chord().x / edge.chord().y;
            a.from.x.total_cmp(&b.from.x).then_with(|| slope(a).total_cmp(&slope(b))).then(self.step.cmp(&other.step))
        })
    }

    /// Takes over the step of `other` if the two are the same, as repeated shapes and shared borders are.
    #[inline]
    pub fn absorb(&mut self, other: &Self, edges: &[Segment]) -> bool {
        let is_same = (self.top, self.bottom) == (other.top, other.bottom)
            && edges[self.edge..=self.last] == edges[other.edge..=other.last];
        self.step += if is_same { other.step } else { 0 };
        is_same
    }

    /// Moves on to the edge that lies just below `y`, or to the last.
    #[inline]
    pub fn advance(&mut self, edges: &[Segment], y: f64) -> usize {
        while self.edge < self.last && edges[self.edge].to.y <= y {
            self.edge += 1;
        }
        self.edge
    }

    #[inline]
    pub fn x_at(&mut self, edges: &[Segment], y: f64) -> f64 {
        edges[self.advance(edges, y)].x_at(y)
    }
}

/// Whether the first strand is left of the second just below `y`, right of it, or on it; and a height until which
/// that holds.
///
/// The ends of their edges and their crossings cut the two into stretches, and each stretch is judged at its middle.
/// The stretches do not depend on `y` or on which strand is named first, so a swapped pair never swaps back.
#[inline]
pub fn compare(strands: &mut [Strand], pair: [usize; 2], edges: &[Segment], y: f64, sliver: f64) -> (Ordering, f64) {
    let (a, b) = (strands[pair[0]], strands[pair[1]]);
    if a.right + sliver < b.left {
        return (Ordering::Less, f64::INFINITY);
    }
    let (mut i, mut j) = (strands[pair[0]].advance(edges, y), strands[pair[1]].advance(edges, y));
    let (mut order, mut reached) = (None, y);
    for _ in 0..LOOKAHEAD {
        let (e, g) = (&edges[i], &edges[j]);
        let (top, bottom) = (greater(e.from.y, g.from.y), lesser(e.to.y, g.to.y));
        let is_clear = greater(e.from.x, e.to.x) + sliver < lesser(g.from.x, g.to.x);
        let [first, second] = match is_clear {
            true => [bottom; 2],
            false if i < j => crossing_heights(e, g, top, bottom, sliver),
            false => crossing_heights(g, e, top, bottom, sliver),
        };
        for (start, end) in [(top, first), (first, second), (second, bottom)] {
            if end > reached {
                let found = if is_clear { Ordering::Less } else { order_at(e, g, 0.5 * (start + end), sliver) };
                if *order.get_or_insert(found) != found || found == Ordering::Greater {
                    return (order.unwrap_or(found), reached);
                }
                reached = end;
            }
        }
        if (i == a.last && e.to.y == bottom) || (j == b.last && g.to.y == bottom) {
            return (order.unwrap_or(Ordering::Less), f64::INFINITY);
        }
        (i, j) = (i + usize::from(e.to.y == bottom), j + usize::from(g.to.y == bottom));
    }
    (order.unwrap_or(Ordering::Less), reached)
}

/// The heights between `top` and `bottom` at which two edges cross or touch, in order. A missing one is `bottom`.
#[inline]
fn crossing_heights(e: &Segment, g: &Segment, top: f64, bottom: f64, sliver: f64) -> [f64; 2] {
    // A crossing within a sliver of an end is at that end. Along a nearly level edge, that is far less in height.
    let steepness = |edge: &Segment| edge.chord().y / (edge.chord().x.abs() + edge.chord().y);
    let margin = || sliver * lesser(steepness(e), steepness(g));
    let is_clear = |room: f64| room > sliver || (room > 0.0 && room > margin());
    let kept = |y: f64| if is_clear(y - top) && is_clear(bottom - y) { y } else { bottom };
    if e.curvature == 0.0 && g.curvature == 0.0 {
        let (above, below) = (e.x_at(top) - g.x_at(top), e.x_at(bottom) - g.x_at(bottom));
        return [kept(top + (bottom - top) * (above / (above - below))), bottom];
    }
    let [first, second] = e.crossings(g);
    let (first, second) = (kept(first.y), kept(second.y));
    [lesser(first, second), greater(first, second)]
}

#[inline]
fn order_at(e: &Segment, g: &Segment, y: f64, sliver: f64) -> Ordering {
    let gap = e.x_at(y) - g.x_at(y);
    // Between slanted edges, the gap along x is wider than the true one.
    let is_within = |edge: &Segment| gap.abs() * edge.chord().y <= sliver * (edge.chord().x.abs() + edge.chord().y);
    match gap < 0.0 {
        _ if is_within(e) && is_within(g) => Ordering::Equal,
        true => Ordering::Less,
        false => Ordering::Greater,
    }
}
