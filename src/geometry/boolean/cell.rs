//! The part of a region that lies in one rectangle.
//!
//! A cell keeps only the edges within it. Each leaf's backdrop gives the winding number at the top left corner. From
//! there it changes down the left wall wherever a chain ends on that wall, and then across at each edge. A leaf that
//! is all inside or all outside in the cell becomes a constant, and drops out of the tree.

use kurbo::{Point, Rect};

use super::csg::{Csg, Leaf, Winding, winding_step};
use crate::base::runtime::deeper;
use crate::geometry::curve::{Axis, Segment};

#[derive(Debug, Clone)]
pub struct Cell {
    pub rect: Rect,
    pub csg: Csg,
}

/// A line across a cell, and which of its two sides are wanted.
#[derive(Clone, Copy)]
struct Cut {
    axis: Axis,
    at: f64,
    whole: Rect,
    wanted: [bool; 2],
}

pub const PLANE: Rect = Rect::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::INFINITY, f64::INFINITY);

impl Cell {
    /// The part of a whole region in `rect`. `extent` holds all of its edges.
    pub fn clip(csg: &Csg, extent: Rect, rect: Rect) -> Self {
        let (mut clipped, mut whole) = (None, Rect { y0: extent.y0.min(rect.y0), ..PLANE });
        for (axis, at, side) in crossed_sides(extent, rect) {
            let cut = Cut { axis, at, whole, wanted: [side == 0, side == 1] };
            clipped = cut.csg(clipped.as_ref().unwrap_or(csg)).into_iter().nth(side);
            whole = cut.rects()[side];
        }
        Self { rect, csg: clipped.unwrap_or_else(|| csg.clone()) }
    }

    /// The parts before and after a line, of a region that was clipped to `rect`.
    pub fn split(csg: &Csg, rect: Rect, (axis, at): (Axis, f64)) -> [Self; 2] {
        let cut = Cut { axis, at, whole: rect, wanted: [true; 2] };
        let ([low, high], [before, after]) = (cut.rects(), cut.csg(csg));
        [Self { rect: low, csg: before }, Self { rect: high, csg: after }]
    }
}

impl Csg {
    /// Whether a region that was cut to `rect` holds a point, which is on no edge.
    pub fn holds(&self, rect: Rect, point: Point) -> bool {
        match self {
            Self::Leaf(leaf) => {
                let down = wall_steps(&leaf.edges, rect).filter(|step| step.0 <= point.y).map(|step| step.1);
                let across = leaf.edges.iter().filter(|edge| edge.is_left_of(point)).map(winding_step);
                leaf.rule.is_inside(leaf.backdrop + down.chain(across).sum::<i32>())
            }
            Self::Boolean(operation, operands) => {
                operation.holds(operands.iter().map(|operand| deeper(|| operand.holds(rect, point))))
            }
        }
    }
}

/// The sides of `rect` that `extent` reaches beyond, each with the side of it that `rect` is on.
pub fn crossed_sides(extent: Rect, rect: Rect) -> impl Iterator<Item = (Axis, f64, usize)> {
    let sides = [
        (extent.y0 < rect.y0).then_some((Axis::Y, rect.y0, 1)),
        (extent.y1 > rect.y1).then_some((Axis::Y, rect.y1, 0)),
        (extent.x0 < rect.x0).then_some((Axis::X, rect.x0, 1)),
        (extent.x1 > rect.x1).then_some((Axis::X, rect.x1, 0)),
    ];
    sides.into_iter().flatten()
}

/// A line across the longer side, near the middle. Nobody types its place, so no edge lies along it.
pub fn cut_across(rect: Rect) -> (Axis, f64) {
    let at = rect.origin() + rect.size().to_vec2() * 0.496_815_273_904_118_6;
    if rect.width() > rect.height() { (Axis::X, at.x) } else { (Axis::Y, at.y) }
}

/// The two sides of [`cut_across`].
pub fn halves(rect: Rect) -> [Rect; 2] {
    sides_of(rect, cut_across(rect))
}

/// The two sides of any line across a rectangle.
pub fn sides_of(rect: Rect, (axis, at): (Axis, f64)) -> [Rect; 2] {
    Cut { axis, at, whole: rect, wanted: [true; 2] }.rects()
}

/// Each height at which the winding number changes down the left wall of `rect`, and by how much.
pub fn wall_steps(edges: &[Segment], rect: Rect) -> impl Iterator<Item = (f64, i32)> {
    let ends = edges.iter().flat_map(|edge| [(edge.from, 1), (edge.to, -1)]);
    ends.filter(move |(end, _)| end.x <= rect.x0 && end.y > rect.y0).map(|(end, step)| (end.y, step))
}

/// The edges that a change of the winding number by `step` makes down a wall.
pub fn wall(x: f64, top: f64, bottom: f64, step: i32) -> impl Iterator<Item = Segment> {
    let down = Segment::line(Point::new(x, top), Point::new(x, bottom));
    std::iter::repeat_n(if step > 0 { down.reversed() } else { down }, step.unsigned_abs() as usize)
}

impl Cut {
    fn rects(&self) -> [Rect; 2] {
        match self.axis {
            Axis::X => [Rect { x1: self.at, ..self.whole }, Rect { x0: self.at, ..self.whole }],
            Axis::Y => [Rect { y1: self.at, ..self.whole }, Rect { y0: self.at, ..self.whole }],
        }
    }

    fn csg(&self, csg: &Csg) -> [Csg; 2] {
        match csg {
            Csg::Leaf(leaf) => {
                let ([low, high], [before, after]) = (self.rects(), self.leaf(leaf));
                [pruned(before, low), pruned(after, high)]
            }
            Csg::Boolean(operation, operands) => deeper(|| {
                let (before, after): (Vec<_>, Vec<_>) = operands.iter().map(|operand| self.csg(operand).into()).unzip();
                [before, after].map(|operands| Csg::boolean(*operation, operands))
            }),
        }
    }

    fn leaf(&self, leaf: &Leaf) -> [Leaf; 2] {
        let along = |point| self.axis.along(point);
        let mut counts = [0; 2];
        for edge in &leaf.edges {
            let (from, to) = (along(edge.from), along(edge.to));
            counts[0] += usize::from((from < self.at) | (to < self.at));
            counts[1] += usize::from((from > self.at) | (to > self.at));
        }
        let mut parts = [0, 1].map(|side| Vec::with_capacity(if self.wanted[side] { counts[side] } else { 0 }));
        let (mut steps, top) = (0, self.whole.y0);
        let mut keep = |side: usize, edge: Segment| {
            // Going along the top wall to the cut passes the edges that touch that wall.
            if self.axis == Axis::X && side == 0 {
                steps += i32::from(edge.to.y <= top) - i32::from(edge.from.y <= top);
            }
            if self.wanted[side] && (along(edge.from) != self.at || along(edge.to) != self.at) {
                parts[side].push(edge);
            }
        };
        leaf.edges.iter().for_each(|edge| edge.split(self.axis, self.at, &mut keep));
        if self.axis == Axis::Y {
            steps = wall_steps(&leaf.edges, self.whole).filter(|step| step.0 <= self.at).map(|step| step.1).sum();
        }
        let [before, after] = parts;
        [Leaf { edges: before, ..*leaf }, Leaf { edges: after, backdrop: leaf.backdrop + steps, ..*leaf }]
    }
}

/// A constant, if the leaf's edges are too few to bring its winding number to the other side of its rule.
///
/// This is what drops the edges that lie deep inside a scribble.
fn pruned(leaf: Leaf, rect: Rect) -> Csg {
    let inside = leaf.rule.is_inside(leaf.backdrop);
    let depth = match leaf.rule {
        Winding::NonZero => leaf.backdrop.abs(),
        Winding::Count | Winding::Positive => leaf.backdrop.max(1 - leaf.backdrop),
        Winding::Simple | Winding::EvenOdd => 0,
    };
    if depth > 1 {
        let toward = if leaf.backdrop > 0 { -1 } else { 1 };
        let across = leaf.strands().map(|strand| winding_step(&strand[0]));
        let steps = across.chain(wall_steps(&leaf.edges, rect).map(|step| step.1));
        if steps.filter(|&step| step == toward).nth(depth as usize - 1).is_none() {
            return Csg::constant(inside);
        }
    }
    Csg::leaf(leaf)
}
