//! Cuts closed chains down to a rectangle and keeps them closed, as Sutherland and Hodgman do for polygons.
//!
//! Winding numbers stay as they were within the rectangle, and become 0 outside it.

use std::borrow::Cow;

use kurbo::{Point, Rect};

use super::cell::crossed_sides;
use super::csg::{Leaf, winding_step};
use crate::geometry::curve::{Axis, Segment, bounding_box};

/// A whole leaf that is right only within `rect`. If it is the same all over that, it has no edges.
pub fn leaf_within(leaf: &Leaf, rect: Rect) -> Leaf {
    let constant = |edges: &[Segment]| {
        let left = edges.iter().filter(|edge| edge.is_left_of(rect.center()));
        Leaf { edges: Vec::new(), backdrop: leaf.backdrop + left.map(winding_step).sum::<i32>(), ..*leaf }
    };
    if !leaf.edges.iter().any(|edge| edge.bounds().overlaps(rect)) {
        return constant(&leaf.edges);
    }
    let edges = confined(&leaf.edges, rect);
    let is_on_side = |edge: &Segment| {
        let bounds = edge.bounds();
        bounds.x1 <= rect.x0 || bounds.x0 >= rect.x1 || bounds.y1 <= rect.y0 || bounds.y0 >= rect.y1
    };
    if edges.iter().all(is_on_side) { constant(&edges) } else { Leaf { edges, ..*leaf } }
}

pub fn confined(edges: &[Segment], rect: Rect) -> Vec<Segment> {
    let sides = crossed_sides(bounding_box(edges), rect);
    sides.fold(Cow::Borrowed(edges), |edges, side| one_side(&edges, side).into()).into_owned()
}

/// What lies on one side of a line. Where a chain leaves, it runs along that line instead.
fn one_side(edges: &[Segment], (axis, at, wanted): (Axis, f64, usize)) -> Vec<Segment> {
    let mut kept: Vec<Segment> = Vec::new();
    let lead_to = |kept: &mut Vec<Segment>, first: usize, to: Point| {
        let end = kept[first..].last().map(|last| last.to);
        kept.extend(end.filter(|&end| end != to).map(|end| Segment::line(end, to)));
    };
    for chain in edges.chunk_by(|edge, next| edge.to == next.from) {
        let first = kept.len();
        for edge in chain {
            edge.split(axis, at, |side, part| {
                if side == wanted && (axis.along(part.from) != at || axis.along(part.to) != at) {
                    lead_to(&mut kept, first, part.from);
                    kept.push(part);
                }
            });
        }
        if let Some(start) = kept.get(first).map(|edge| edge.from) {
            lead_to(&mut kept, first, start);
        }
    }
    kept
}
