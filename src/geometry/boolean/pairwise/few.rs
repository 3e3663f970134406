//! The boundary of a boolean of a few small leaves, by way of their [arrangement](super::arrangement).

use std::borrow::Cow;
use std::cell::RefCell;

use smallvec::SmallVec;

use super::arrangement::Arrangement;
use crate::geometry::boolean::csg::{Csg, Winding};
use crate::geometry::curve::Segment;
use crate::geometry::region::Boolean;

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
    let (mut leaves, mut edges, mut suits) = (0, 0, true);
    csg.for_each_leaf(&mut |leaf| {
        (leaves, edges) = (leaves + 1, edges + leaf.edges.len());
        let is_closed = |chain: &[Segment]| chain[0].from == chain[chain.len() - 1].to;
        suits = suits
            && leaves <= MAX_LEAVES
            && edges <= MAX_EDGES
            && leaf.backdrop == 0
            && (leaf.rule == Winding::Simple || leaf.edges.len() <= OWN_EDGES)
            && leaf.edges.chunk_by(|edge, next| edge.to == next.from).all(is_closed);
    });
    suits.then(|| resolved(csg, sliver))?
}

/// Operands that are booleans themselves go first, so that their inner edges cross no others.
fn resolved(csg: &Csg, sliver: f64) -> Option<Vec<Segment>> {
    let (operation, operands) = match csg {
        Csg::Leaf(_) => (Boolean::Union, std::slice::from_ref(csg)),
        Csg::Boolean(operation, operands) => (*operation, &operands[..]),
    };
    let mut leaves = SmallVec::<[(Cow<[Segment]>, Winding); 8]>::new();
    for operand in operands {
        leaves.push(match operand {
            Csg::Leaf(leaf) => (Cow::Borrowed(&leaf.edges), leaf.rule),
            Csg::Boolean(..) => (Cow::Owned(resolved(operand, sliver)?), Winding::Simple),
        });
    }
    ARRANGEMENT.with_borrow_mut(|arrangement| {
        arrangement.restart(sliver);
        for (edges, _) in &leaves {
            arrangement.push(edges, matches!(edges, Cow::Owned(_)) || edges.len() > OWN_EDGES)?;
        }
        let (mut found, mut reversed) =
            (Vec::with_capacity(leaves.iter().map(|leaf| leaf.0.len()).sum::<usize>() + 8), 0);
        arrangement.for_each_piece(|piece, own, windings| {
            let holds = |step: i32| {
                let wound = |leaf: usize| windings[leaf] + if leaf == own { step } else { 0 };
                operation.holds((0..leaves.len()).map(|leaf| leaves[leaf].1.is_inside(wound(leaf))))
            };
            let sides = [holds(0), holds(1)];
            // A run of pieces that goes the other way is put in order when it ends.
            if sides != [true, false]
                || found.get(reversed..).and_then(<[Segment]>::last).is_some_and(|last| last.from != piece.from)
            {
                found[reversed..].reverse();
                reversed = found.len();
            }
            match sides {
                [false, true] => {
                    found.push(*piece);
                    reversed = found.len();
                }
                [true, false] => found.push(piece.reversed()),
                _ => {}
            }
        })?;
        found[reversed..].reverse();
        Some(found)
    })
}
