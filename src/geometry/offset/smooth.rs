//! Booleans with filleted creases.
//!
//! A smooth union is the plain union of its operands, each grown into its half of the [fillets](super::fillet). The
//! other operations are that on the complements.
//!
//! A step of a chain changes the region only near its new operand. So the region is kept in abutting pieces of a few
//! edges, and each step takes out those within its reach and puts back what it makes of them.

use kurbo::{Affine, Rect};

use super::fillet::{Fillet, is_convex};
use super::offsetter::Offsetter;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::fillet_tolerance;
use crate::geometry::boolean::{Csg, Outline, Winding, confined, halves};
use crate::geometry::curve::{Fit, Segment, bounding_box};
use crate::geometry::query::EdgeTree;
use crate::geometry::region::{Boolean, Geometry};
use crate::geometry::trace::{Edges, Pen};

/// A piece with more edges than this is halved.
const PIECE_EDGES: usize = 96;
/// An operand changes nothing further from it than this many radii. Normals are at most a quarter of one long.
pub const REACH: f64 = 1.25;

/// One operation of a chain, on all that came before it.
pub struct SmoothStep<'a> {
    pub operation: Boolean,
    pub operand: &'a Geometry<'a>,
    pub radius: f64,
}

/// The first operand of the chain that ends in a smooth boolean, and its steps in order.
pub fn chain<'a>(mut last: &'a Geometry<'a>) -> (&'a Geometry<'a>, Vec<SmoothStep<'a>>) {
    let continues = |next: &Geometry| matches!(next, Geometry::Smooth { transform: Affine::IDENTITY, .. });
    let mut steps = Vec::new();
    while let Geometry::Smooth { operation, operands, radius, .. } = last
        && (steps.is_empty() || continues(last))
    {
        let is_swapped = *operation != Boolean::Subtract && continues(&operands[1]) && !continues(&operands[0]);
        steps.push(SmoothStep { operation: *operation, operand: &operands[usize::from(!is_swapped)], radius: *radius });
        last = &operands[usize::from(is_swapped)];
    }
    steps.reverse();
    (last, steps)
}

/// The result of the steps so far.
pub struct Blob<'a> {
    /// Its view is where the result must be right.
    fit: Fit,
    stop: &'a Stop,
    /// Closed chains with their bounds. They do not overlap each other, nor what the last step made.
    pieces: Vec<(Rect, Vec<Segment>)>,
    last: Last,
}

enum Last {
    Resolved(Outline),
    Made(Csg),
}

impl<'a> Blob<'a> {
    pub fn new(first: Outline, fit: Fit, stop: &'a Stop) -> Self {
        Self { fit, stop, pieces: Vec::new(), last: Last::Resolved(first) }
    }

    pub fn apply(&mut self, operation: Boolean, operand: Outline, radius: f64) -> Result<()> {
        let reach = bounding_box(operand.0.iter().flatten()).inflate(REACH * radius + 1.0, REACH * radius + 1.0);
        let near = self.take_within(reach)?;
        if operation == Boolean::Intersect {
            self.pieces.clear();
        }
        let is_reversed = [operation != Boolean::Union, operation == Boolean::Intersect];
        let tolerance = fillet_tolerance(self.fit.tolerance, radius);
        if radius <= tolerance {
            self.last = Last::Made(Csg::boolean(
                operation,
                [near, operand].map(|side| Csg::whole(side.into_edges(), Winding::Simple)),
            ));
            return Ok(());
        }
        let mut sides = [near, operand].map(Offsetter::new);
        let trees = [0, 1].map(|side| EdgeTree::new(sides[side].contours(is_reversed[side])));
        let convex = [0, 1].map(|side| is_convex(sides[side].contours(is_reversed[side])));
        let mut grown = |own: usize| {
            let (other, is_other_reversed) = (&trees[1 - own], is_reversed[1 - own]);
            let fillet = Fillet {
                radius,
                other,
                is_other_reversed,
                is_other_convex: convex[1 - own],
                tolerance,
                view: self.fit.view,
                stop: self.stop,
            };
            let mut pen = Pen::new(Affine::IDENTITY, Edges::new(self.fit, 48));
            sides[own].contours(is_reversed[own]).iter().try_for_each(|contour| fillet.draw(contour, &mut pen))?;
            pen.finish(Winding::Positive, is_reversed[own])
        };
        self.last = Last::Made(Csg::boolean(operation, [grown(0)?, grown(1)?]));
        Ok(())
    }

    /// Takes out enough of the region to hold all that it has in `rect`.
    fn take_within(&mut self, rect: Rect) -> Result<Outline> {
        let last = match std::mem::replace(&mut self.last, Last::Resolved(Outline::default())) {
            Last::Resolved(first) => return Ok(first),
            Last::Made(csg) => Outline::new(csg, false, self.fit.view, self.stop)?,
        };
        if self.pieces.is_empty() && last.edge_count() <= PIECE_EDGES {
            return Ok(last);
        }
        self.put_back(last.into_edges(), rect, usize::MAX);
        let near = self.pieces.extract_if(.., |piece| piece.0.overlaps(rect)).flat_map(|piece| piece.1).collect();
        Outline::new(Csg::whole(near, Winding::Count), false, self.fit.view, self.stop)
    }

    /// Adds a piece, in halves if it is long and not all `wanted` next. `before` is the length of what it is half of.
    fn put_back(&mut self, edges: Vec<Segment>, wanted: Rect, before: usize) {
        let bounds = bounding_box(&edges);
        let is_small = bounds.size().max_side() < 0.5 * wanted.size().min_side();
        if edges.len() <= PIECE_EDGES || edges.len() >= before || is_small || wanted.contains_rect(bounds) {
            return self.pieces.extend((!edges.is_empty()).then_some((bounds, edges)));
        }
        halves(bounds.inflate(1.0, 1.0))
            .into_iter()
            .for_each(|half| self.put_back(confined(&edges, half), wanted, edges.len()));
    }

    pub fn finish(self) -> Csg {
        let last = match self.last {
            Last::Resolved(first) => Csg::whole(first.into_edges(), Winding::Simple),
            Last::Made(csg) => csg,
        };
        match self.pieces.is_empty() {
            true => last,
            false => Csg::boolean(
                Boolean::Union,
                [Csg::whole(self.pieces.into_iter().flat_map(|piece| piece.1).collect(), Winding::Count), last],
            ),
        }
    }
}
