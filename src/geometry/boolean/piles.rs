//! The union of many parts, some of which lie in piles.
//!
//! The edges of n parts that nearly coincide cross n² times, nearly always deep inside the union, and no cell is small
//! enough to part them. So neighbours are resolved a few at a time, and then their unions are, for as long as that pays.

use kurbo::Rect;

use super::csg::{Csg, Winding};
use super::outline::closed_boundary;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::curve::{NOWHERE, Segment, union};
use crate::geometry::region::Boolean;

/// Fewer parts than this are left as they are.
pub const MANY_PARTS: usize = 64;
/// A pile has at least this many parts, whose boxes cover its own this many times over.
const PILE: (usize, f64) = (6, 4.0);
/// Resolving one pays if it leaves at most this share of the parts' area, and this share of their edges.
const PAYOFF: (f64, f64) = (0.75, 1.5);
/// After so many in a row that do not pay, only one in so many is tried.
const TRIES: usize = 12;

/// A union that is right within `view`.
pub fn united(operands: Vec<Csg>, view: Rect, stop: &Stop) -> Result<Csg> {
    let (leaves, others): (Vec<_>, Vec<_>) =
        operands.into_iter().partition(|operand| matches!(operand, Csg::Leaf(leaf) if !leaf.edges.is_empty()));
    let mut parts: Vec<_> = leaves.into_iter().map(|leaf| (leaf.bounds().1, Some(leaf))).collect();
    let (mut failure, mut in_vain) = (Ok(()), 0);
    for_each_pile(&mut parts, &mut |pile| {
        let is_tried = failure.is_ok() && (in_vain < TRIES || in_vain % TRIES == 0);
        let pays = is_tried && resolve(pile, view, stop).map_err(|error| failure = Err(error)) == Ok(true);
        in_vain = if pays { 0 } else { in_vain + 1 };
        pays
    });
    failure
        .map(|()| Csg::boolean(Boolean::Union, others.into_iter().chain(parts.into_iter().filter_map(|part| part.1))))
}

/// The share of some parts, which have these bounds, that lie in piles.
pub fn share_in_piles(bounds: impl Iterator<Item = Rect>) -> f64 {
    let (mut parts, mut count): (Vec<_>, _) = (bounds.map(|bounds| (bounds, Some(()))).collect(), 0);
    for_each_pile(&mut parts, &mut |pile| {
        count += pile.len();
        false
    });
    count as f64 / parts.len() as f64
}

/// Halves the parts by their places, and visits the piles from the smallest up. A part that is `None` is gone.
///
/// If `visit` returns false, nothing that holds that pile is visited, and this returns false too.
fn for_each_pile<T>(parts: &mut [(Rect, Option<T>)], visit: &mut impl FnMut(&mut [(Rect, Option<T>)]) -> bool) -> bool {
    if parts.len() >= 2 * PILE.0 {
        let centres = parts.iter().fold(NOWHERE, |all, part| all.union_pt(part.0.center()));
        let place = |own: &Rect| if centres.width() > centres.height() { own.x0 + own.x1 } else { own.y0 + own.y1 };
        parts.select_nth_unstable_by(parts.len() / 2, |a, b| place(&a.0).total_cmp(&place(&b.0)));
        let (low, high) = parts.split_at_mut(parts.len() / 2);
        if !(for_each_pile(low, visit) & for_each_pile(high, visit)) {
            return false;
        }
    }
    let left = parts.iter().filter(|part| part.1.is_some());
    let (count, area, bounds) = left
        .fold((0, 0.0, NOWHERE), |(count, area, bounds), &(own, _)| (count + 1, area + own.area(), union(bounds, own)));
    !(count >= PILE.0 && area >= PILE.1 * bounds.area()) || visit(parts)
}

/// Puts the union of a pile in place of its parts, and returns true, if that pays.
fn resolve(pile: &mut [(Rect, Option<Csg>)], view: Rect, stop: &Stop) -> Result<bool> {
    let (mut area, mut edges, x) = (0.0, 0, pile[0].0.x0);
    let area_of = |edges: &[Segment]| edges.iter().map(|edge| edge.area_right(x)).sum::<f64>().abs();
    let parts = || pile.iter().filter_map(|part| part.1.as_ref());
    parts().for_each(|part| {
        part.for_each_leaf(&mut |leaf| (area, edges) = (area + area_of(&leaf.edges), edges + leaf.edges.len()))
    });
    let boundary = closed_boundary(Csg::boolean(Boolean::Union, parts().cloned()), view, stop)?;
    let pays = area_of(&boundary) <= PAYOFF.0 * area && boundary.len() as f64 <= PAYOFF.1 * edges as f64;
    if pays {
        pile.iter_mut().for_each(|part| part.1 = None);
        let whole = Csg::whole(boundary, Winding::Simple);
        pile[0] = (whole.bounds().1, whole.as_constant().is_none().then_some(whole));
    }
    Ok(pays)
}
