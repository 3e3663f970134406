//! The boundary of a boolean of a few small leaves, by way of their [arrangement](super::arrangement).

use std::cell::RefCell;

use smallvec::SmallVec;

use super::arrangement::Arrangement;
use super::csg::{Csg, Leaf, Winding};
use super::segment::Segment;
use crate::geometry::Boolean;

/// With more leaves or edges than this a sweep is quicker.
const MAX_LEAVES: usize = 24;
const MAX_EDGES: usize = 512;
/// Up to this many, a leaf's edges are compared with each other. Even a simple one may have two sides that coincide, as a
/// nearly full pie does. A longer one must be simple.
const OWN_EDGES: usize = 64;

thread_local! {
    static ARRANGEMENT: RefCell<Arrangement> = RefCell::default();
}

/// Edges that wind once round a region, with the level ones. `None` if it needs a sweep, as any cell that was cut does.
pub fn plain_boundary(csg: &Csg, sliver: f64) -> Option<Vec<Segment>> {
    let (mut leaves, mut edges) = (SmallVec::<[&Leaf; MAX_LEAVES]>::new(), 0);
    csg.for_each_leaf(&mut |leaf| {
        edges += leaf.edges.len();
        leaves.extend((leaves.len() <= MAX_LEAVES).then_some(leaf));
    });
    let is_whole = |leaf: &&Leaf| {
        let is_closed = |chain: &[Segment]| chain[0].from == chain[chain.len() - 1].to;
        let suits = leaf.backdrop == 0 && (leaf.rule == Winding::Simple || leaf.edges.len() <= OWN_EDGES);
        suits && leaf.edges.chunk_by(|edge, next| edge.to == next.from).all(is_closed)
    };
    (leaves.len() <= MAX_LEAVES && edges <= MAX_EDGES && leaves.iter().all(is_whole)).then_some(())?;
    ARRANGEMENT.with_borrow_mut(|arrangement| {
        arrangement.restart(sliver);
        leaves.iter().try_for_each(|leaf| arrangement.push(&leaf.edges, leaf.edges.len() > OWN_EDGES))?;
        let (mut found, mut reversed) = (Vec::with_capacity(edges + 8), 0);
        arrangement.for_each_piece(|piece, leaf, windings| {
            let rule = leaves[leaf].rule;
            let mut sides = [false; 2];
            if rule.is_inside(windings[leaf]) != rule.is_inside(windings[leaf] + 1) {
                sides[0] = is_inside(csg, &mut windings.iter());
                windings[leaf] += 1;
                sides[1] = is_inside(csg, &mut windings.iter());
                windings[leaf] -= 1;
            }
            // A run of pieces that goes the other way is put in order when it ends.
            if sides != [true, false]
                || found.get(reversed..).and_then(<[Segment]>::last).is_some_and(|last| last.from != piece.from)
            {
                found[reversed..].reverse();
                reversed = found.len();
            }
            match sides {
                [false, true] => (_, reversed) = (found.push(*piece), found.len()),
                [true, false] => found.push(piece.reversed()),
                _ => {}
            }
        })?;
        found[reversed..].reverse();
        Some(found)
    })
}

/// Takes a winding number for each leaf, in order.
#[inline]
fn is_inside(csg: &Csg, windings: &mut std::slice::Iter<i32>) -> bool {
    let mut of_leaf = |leaf: &Leaf| windings.next().is_some_and(|&winding| leaf.rule.is_inside(winding));
    let (operation, operands) = match csg {
        Csg::Leaf(leaf) => return of_leaf(leaf),
        Csg::Boolean(operation, operands) => (operation, operands),
    };
    let each = operands.iter().map(|operand| is_inside(operand, windings));
    let combined = each.reduce(|a, b| match operation {
        Boolean::Union => a | b,
        Boolean::Intersect => a & b,
        Boolean::Subtract => a & !b,
        Boolean::Xor => a ^ b,
    });
    combined.unwrap_or(false)
}
