//! A region that cuts many small ones, each of which should pay only for the edges near it.
//!
//! It is a tree of squares, which are made when they are first needed. A square's region is right for half its side
//! further right and down, so it serves every rectangle up to that size whose corner is in the square.

use std::sync::OnceLock;

use kurbo::{Point, Rect, Vec2};

use super::confine::leaf_within;
use super::csg::{Csg, Leaf, Winding};
use crate::base::runtime::{deeper, once_made};
use crate::geometry::curve::{Segment, rectangle};

/// A square is cut into this many along each side.
const BRANCHES: usize = 4;
/// No square is smaller, in pixels, and none with so few edges is cut.
const SMALLEST_SIDE: f64 = 8.0;
const FEW_EDGES: usize = 8;

pub struct Clip {
    corner: Point,
    side: f64,
    /// Its leaves are whole.
    csg: Csg,
    edges: usize,
    /// Of the root: whether any arcs stand for another kind of curve.
    pub is_fitted: bool,
    children: [OnceLock<Box<Clip>>; BRANCHES * BRANCHES],
}

impl Clip {
    /// For rectangles within `view`.
    pub fn new(csg: Csg, view: Rect, is_fitted: bool) -> Self {
        Self { is_fitted, ..Self::square(csg, view.origin(), view.size().max_side()) }
    }

    fn square(csg: Csg, corner: Point, side: f64) -> Self {
        Self { corner, side, edges: csg.edge_count(), csg, is_fitted: false, children: Default::default() }
    }

    /// Its memory once its squares have been made, which take some ten times as much as the whole.
    pub fn bytes(&self) -> usize {
        10 * self.edges * size_of::<Segment>()
    }

    /// The region as far as it matters within `rect`: a constant, or whole leaves that end just outside it.
    #[inline]
    pub fn near(&self, rect: Rect) -> Csg {
        let (rect, mut square) = (rect.inflate(0.5, 0.5), self);
        let least_side = SMALLEST_SIDE.max(2.0 * rect.size().max_side());
        while square.edges > FEW_EDGES && (least_side..f64::INFINITY).contains(&(square.side / BRANCHES as f64)) {
            square = square.child(rect.origin());
        }
        match within(&square.csg, rect) {
            csg if csg.as_constant().is_some() => csg,
            // An intersection would merge a simple leaf with the other operand, and lose the bounds of that.
            Csg::Leaf(leaf @ Leaf { rule: Winding::Simple, .. }) => Csg::Leaf(Leaf { rule: Winding::Count, ..leaf }),
            csg => with_bounds(csg, rect),
        }
    }

    #[inline]
    fn child(&self, point: Point) -> &Self {
        let (side, seen) = (self.side / BRANCHES as f64, point - self.corner);
        let [column, row] = [seen.x, seen.y].map(|at| ((at / side) as usize).min(BRANCHES - 1));
        once_made::<Box<Self>>(&self.children[row * BRANCHES + column], || {
            let corner = self.corner + Vec2::new(column as f64, row as f64) * side;
            let reach = Rect::from_origin_size(corner, (1.5 * side, 1.5 * side)).inflate(1.0, 1.0);
            Box::new(Self::square(within(&self.csg, reach), corner, side))
        })
    }
}

#[inline]
fn within(csg: &Csg, rect: Rect) -> Csg {
    match csg {
        Csg::Leaf(leaf) => Csg::leaf(leaf_within(leaf, rect)),
        Csg::Boolean(operation, operands) => {
            deeper(|| Csg::boolean(*operation, operands.iter().map(|operand| within(operand, rect))))
        }
    }
}

/// With `rect` in place of each leaf that is everywhere, since a region's bounds come from its edges.
fn with_bounds(csg: Csg, rect: Rect) -> Csg {
    match csg {
        _ if csg.as_constant() == Some(true) => Csg::whole(rectangle(rect).into(), Winding::Simple),
        Csg::Boolean(operation, operands) => {
            Csg::Boolean(operation, deeper(|| operands.into_iter().map(|operand| with_bounds(operand, rect)).collect()))
        }
        leaf => leaf,
    }
}
