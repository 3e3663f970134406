//! A region as the engines take it: leaves made of edges, and the boolean tree over them, left unresolved.

use kurbo::Rect;

use crate::base::record::codes;
use crate::base::runtime::deeper;
use crate::geometry::curve::{NOWHERE, Segment, bounding_box};
use crate::geometry::region::{Boolean, FillRule};

codes! {
    /// Which winding numbers of a leaf are inside. A contour that turns +x toward +y winds +1 round what it encloses.
    pub enum Winding {
        /// Only 0 and 1 occur, so signed areas are true areas.
        Simple,
        /// The number of parts over a point, never negative. A union of such leaves is one leaf with all their edges.
        Count,
        Positive,
        NonZero,
        EvenOdd,
    }
}

impl Winding {
    #[inline]
    pub fn is_inside(self, winding: i32) -> bool {
        match self {
            Self::NonZero => winding != 0,
            Self::EvenOdd => winding & 1 == 1,
            _ => winding > 0,
        }
    }
}

impl From<FillRule> for Winding {
    fn from(rule: FillRule) -> Self {
        match rule {
            FillRule::NonZero => Self::NonZero,
            FillRule::EvenOdd => Self::EvenOdd,
        }
    }
}

/// Closed chains of edges, which may cross, or what [`Cell`](super::Cell) has left of them.
#[derive(Debug, Clone)]
pub struct Leaf {
    /// In the order of their chains. An edge starts exactly where the one before it ends, unless a new chain starts.
    pub edges: Vec<Segment>,
    pub rule: Winding,
    /// The winding number at the top left corner of the cell, and 0 for a whole leaf.
    pub backdrop: i32,
}

#[derive(Debug, Clone)]
pub enum Csg {
    Leaf(Leaf),
    Boolean(Boolean, Vec<Csg>),
}

impl Csg {
    /// Everywhere, or nowhere.
    pub fn constant(inside: bool) -> Self {
        Self::Leaf(Leaf { edges: Vec::new(), rule: Winding::Simple, backdrop: inside.into() })
    }

    /// The leaf of closed chains.
    pub fn whole(edges: Vec<Segment>, rule: Winding) -> Self {
        Self::leaf(Leaf { edges, rule, backdrop: 0 })
    }

    pub fn leaf(leaf: Leaf) -> Self {
        if leaf.edges.is_empty() { Self::constant(leaf.rule.is_inside(leaf.backdrop)) } else { Self::Leaf(leaf) }
    }

    #[inline]
    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::Leaf(leaf) if leaf.edges.is_empty() => Some(leaf.backdrop == 1),
            _ => None,
        }
    }

    /// Combines operands, without the constants, and with as many as can be merged in one leaf.
    pub fn boolean(operation: Boolean, operands: impl IntoIterator<Item = Self>) -> Self {
        let (mut kept, mut merged, mut inverted) = (Vec::new(), None::<Leaf>, false);
        for (position, operand) in operands.into_iter().enumerate() {
            let is_minuend = operation == Boolean::Subtract && position == 0;
            match (operation, operand.as_constant()) {
                (_, Some(false)) if is_minuend => return operand,
                _ if is_minuend => kept.push(operand),
                (Boolean::Union, Some(true)) | (Boolean::Intersect, Some(false)) => return operand,
                (Boolean::Subtract, Some(true)) => return Self::constant(false),
                (Boolean::Xor, Some(true)) => inverted = !inverted,
                (_, Some(_)) => {}
                (_, None) => match (operand, &mut merged) {
                    (Self::Leaf(leaf), None) if leaf.adds_up_in(operation) => merged = Some(leaf),
                    (Self::Leaf(leaf), Some(sum)) if leaf.adds_up_in(operation) => sum.add(operation, leaf),
                    (operand, _) => kept.push(operand),
                },
            }
        }
        match merged {
            Some(leaf) if kept.is_empty() && !inverted => return Self::Leaf(leaf),
            _ => kept.extend(merged.map(Self::Leaf).into_iter().chain(inverted.then(|| Self::constant(true)))),
        }
        match kept.len() {
            0 | 1 => kept.pop().unwrap_or(Self::constant(operation == Boolean::Intersect)),
            _ => Self::Boolean(operation, kept),
        }
    }

    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Leaf)) {
        match self {
            Self::Leaf(leaf) => visit(leaf),
            Self::Boolean(_, operands) => deeper(|| operands.iter().for_each(|operand| operand.for_each_leaf(visit))),
        }
    }

    pub fn edge_count(&self) -> usize {
        let mut count = 0;
        self.for_each_leaf(&mut |leaf| count += leaf.edges.len());
        count
    }

    /// For whole leaves, a rectangle that holds the region, and one that holds all the edges.
    pub fn bounds(&self) -> (Rect, Rect) {
        match self {
            Self::Leaf(leaf) => {
                let bounds = bounding_box(&leaf.edges);
                (bounds, bounds)
            }
            Self::Boolean(operation, operands) => deeper(|| {
                let combined = operands.iter().map(Self::bounds).reduce(|(region, edges), (other, other_edges)| {
                    let region = match operation {
                        Boolean::Union | Boolean::Xor => region.union(other),
                        Boolean::Intersect => region.intersect(other),
                        Boolean::Subtract => region,
                    };
                    (region, edges.union(other_edges))
                });
                combined.unwrap_or((NOWHERE, NOWHERE))
            }),
        }
    }
}

impl Leaf {
    /// Whether the operation on such leaves is a rule on the sum of their winding numbers.
    pub fn adds_up_in(&self, operation: Boolean) -> bool {
        match operation {
            Boolean::Union | Boolean::Subtract => matches!(self.rule, Winding::Simple | Winding::Count),
            Boolean::Intersect => self.rule == Winding::Simple,
            Boolean::Xor => matches!(self.rule, Winding::Simple | Winding::EvenOdd),
        }
    }

    fn add(&mut self, operation: Boolean, other: Self) {
        self.edges.extend(other.edges);
        self.backdrop += other.backdrop - i32::from(operation == Boolean::Intersect);
        self.rule = match operation {
            Boolean::Union | Boolean::Subtract => Winding::Count,
            Boolean::Intersect => Winding::Positive,
            Boolean::Xor => Winding::EvenOdd,
        };
    }

    /// Negates the winding numbers of a whole leaf.
    pub fn reverse(&mut self) {
        self.edges.reverse();
        self.edges.iter_mut().for_each(|edge| *edge = edge.reversed());
    }

    /// The runs of edges that are joined and all go up, all go down or are all level.
    pub fn strands(&self) -> impl Iterator<Item = &[Segment]> {
        strands(&self.edges)
    }
}

/// See [`Leaf::strands`].
pub fn strands(edges: &[Segment]) -> impl Iterator<Item = &[Segment]> {
    edges.chunk_by(|edge, next| edge.to == next.from && winding_step(edge) == winding_step(next))
}

/// What passing an edge toward +x adds to the winding number.
#[inline]
pub fn winding_step(edge: &Segment) -> i32 {
    i32::from(edge.to.y < edge.from.y) - i32::from(edge.to.y > edge.from.y)
}
