//! What a sweep makes of the gaps between its strands.

use kurbo::Rect;

use crate::geometry::boolean::csg::Winding;
use crate::geometry::curve::Segment;

/// Gives each gap a number. The gap left of all strands has the sum of the steps down the wall.
pub trait Fill {
    /// Whether strands that are the same can be one, with the sum of their steps.
    const STEPS_ADD_UP: bool;

    /// The gap to the right of a strand, from the gap to its left.
    fn pass(&mut self, gap: i32, step: i32) -> i32;

    /// What a gap is part of. A strand shows where this differs on its two sides.
    fn region(&self, gap: i32) -> i32;

    /// Takes joined edges, directed down, with the regions to their left and right.
    fn show(&mut self, edges: impl DoubleEndedIterator<Item = Segment>, sides: [i32; 2]);

    /// Hears of the first gap and the last from a height on.
    fn reach(&mut self, _y: f64, _gaps: [i32; 2]) {}

    /// Whether it has had too much to do for this many strands.
    fn is_crowded(&self, _strands: usize) -> bool {
        false
    }
}

/// A region with no overlaps, within one cell.
#[derive(Debug, Default)]
pub struct Boundary {
    /// They wind once round the inside. Level edges are left out.
    pub edges: Vec<Segment>,
    /// Down the left wall and down the right, each height at which the region starts (1) or stops (-1).
    pub walls: [Vec<(f64, i32)>; 2],
}

/// A gap is its winding number.
pub struct Windings {
    rule: Winding,
    bottom: f64,
    pub found: Boundary,
}

impl Windings {
    pub fn new(rule: Winding, rect: Rect, edges: usize) -> Self {
        Self { rule, bottom: rect.y1, found: Boundary { edges: Vec::with_capacity(edges + 8), ..Boundary::default() } }
    }
}

impl Fill for Windings {
    const STEPS_ADD_UP: bool = true;

    #[inline]
    fn pass(&mut self, gap: i32, step: i32) -> i32 {
        gap + step
    }

    #[inline]
    fn region(&self, gap: i32) -> i32 {
        self.rule.is_inside(gap).into()
    }

    #[inline]
    fn show(&mut self, edges: impl DoubleEndedIterator<Item = Segment>, [left, _]: [i32; 2]) {
        match left {
            0 => edges.rev().for_each(|edge| self.found.edges.push(edge.reversed())),
            _ => edges.for_each(|edge| self.found.edges.push(edge)),
        }
    }

    #[inline]
    fn reach(&mut self, y: f64, gaps: [i32; 2]) {
        for (wall, gap) in self.found.walls.iter_mut().zip(gaps) {
            let (is_inside, was_inside) = (self.rule.is_inside(gap), wall.len() % 2 == 1);
            if is_inside != was_inside && y < self.bottom {
                wall.push((y, if is_inside { 1 } else { -1 }));
            }
        }
    }
}
