//! Finds the edges that come near each other, in little more than one pass.
//!
//! Contours are cut into chains that run one way in both x and y. The ends of any stretch of a chain
//! then give its bounds, so two chains are compared by halving them.

use std::ops::Range;

use kurbo::{Point, Rect};

use super::contour::{self, Contour};

/// A search gives up after this many comparisons for each edge, as it may among long parallel ones.
const PATIENCE: usize = 24;

/// Some consecutive edges. Edge `i` starts at vertex `i`.
#[derive(Clone)]
pub struct Chain<'a> {
    pub contour: usize,
    points: &'a [Point],
    pub edges: Range<usize>,
}

/// How two edges that come near each other meet.
pub enum Meeting {
    Apart,
    /// At these shares of their lengths, and not near an end.
    Crossing([f64; 2]),
    Doubtful,
}

impl Chain<'_> {
    pub fn ends(&self) -> (Point, Point) {
        (self.points[self.edges.start], *self.points.get(self.edges.end).unwrap_or(&self.points[0]))
    }

    fn bounds(&self) -> Rect {
        let ((a, b), ordered) = (self.ends(), |a: f64, b: f64| if a < b { (a, b) } else { (b, a) });
        let ((x0, x1), (y0, y1)) = (ordered(a.x, b.x), ordered(a.y, b.y));
        Rect { x0, y0, x1, y1 }
    }

    fn halves(&self) -> [Self; 2] {
        let middle = self.edges.start + self.edges.len() / 2;
        [self.edges.start..middle, middle..self.edges.end].map(|edges| Self { edges, ..*self })
    }

    /// For chains of one edge each.
    pub fn meet(&self, other: &Self, gap: f64) -> Meeting {
        let sides = |(a, b): (Point, Point), (from, to): (Point, Point)| {
            ((to - from).cross(a - from), (to - from).cross(b - from), gap * (to - from).hypot())
        };
        let both = [sides(self.ends(), other.ends()), sides(other.ends(), self.ends())];
        if both.iter().any(|&(a, b, least)| a.min(b) > least || a.max(b) < -least) {
            Meeting::Apart
        } else if both.iter().all(|&(a, b, least)| a.abs().min(b.abs()) > least) {
            Meeting::Crossing(both.map(|(a, b, _)| a / (a - b)))
        } else {
            Meeting::Doubtful
        }
    }
}

struct Search<F> {
    gap: f64,
    patience: usize,
    visit: F,
}

impl<F: FnMut(&Chain, &Chain) -> Option<()>> Search<F> {
    fn compare(&mut self, a: &Chain, b: &Chain) -> Option<()> {
        self.patience = self.patience.checked_sub(1)?;
        match (a.edges.len(), b.edges.len()) {
            _ if !a.bounds().inflate(self.gap, self.gap).overlaps(b.bounds()) => Some(()),
            (1, 1) => (self.visit)(a, b),
            (first, second) if first >= second => a.halves().iter().try_for_each(|half| self.compare(half, b)),
            _ => b.halves().iter().try_for_each(|half| self.compare(a, half)),
        }
    }
}

/// Calls `visit` with edges whose bounds come within `gap`, of those pairs of contours that are `wanted`.
///
/// Returns `None` as soon as `visit` does, or if the search takes long.
pub fn near_edges(
    contours: &[&Contour],
    gap: f64,
    wanted: impl Fn(usize, usize) -> bool,
    visit: impl FnMut(&Chain, &Chain) -> Option<()>,
) -> Option<()> {
    let mut chains = Vec::with_capacity(16);
    for (contour, &points) in contours.iter().enumerate() {
        let (mut start, mut heading) = (0, None);
        let mut end_chain = |end| {
            let chain = Chain { contour, points, edges: std::mem::replace(&mut start, end)..end };
            chains.push((chain.bounds(), chain));
        };
        for (edge, a) in points.iter().enumerate() {
            let b = points.get(edge + 1).unwrap_or(&points[0]);
            let own = (a.x < b.x, a.y < b.y);
            if heading.replace(own).is_some_and(|last| last != own) {
                end_chain(edge);
            }
        }
        end_chain(points.len());
    }
    chains.sort_by(|a, b| a.0.x0.total_cmp(&b.0.x0));
    let edges: usize = contours.iter().map(|contour| contour.len()).sum();
    let mut search = Search { gap, patience: 256 + PATIENCE * edges, visit };
    for (index, (bounds, chain)) in chains.iter().enumerate() {
        for (_, other) in chains[index + 1..].iter().take_while(|(other, _)| other.x0 <= bounds.x1 + gap) {
            match wanted(chain.contour, other.contour) {
                true => search.compare(chain, other)?,
                false => search.patience = search.patience.checked_sub(1)?,
            }
        }
    }
    Some(())
}

/// Whether it is quick to see that no edge comes within `gap` of any but its neighbours, and no contour is a sliver.
pub fn keeps_clear(contours: &[Contour], gap: f64) -> bool {
    let is_clear = |a: &Chain, b: &Chain| {
        let apart = a.edges.start.abs_diff(b.edges.start);
        let are_neighbours = a.contour == b.contour && (apart == 1 || apart + 1 == a.points.len());
        (are_neighbours || matches!(a.meet(b, gap), Meeting::Apart)).then_some(())
    };
    // In a triangle all edges are neighbours.
    let is_thick = |points: &Contour| {
        points.len() > 3 || contour::signed_area(points).abs() > gap * contour::bounds(points).size().max_side()
    };
    contours.iter().all(is_thick)
        && near_edges(&contours.iter().collect::<Vec<_>>(), gap, |_, _| true, is_clear).is_some()
}
