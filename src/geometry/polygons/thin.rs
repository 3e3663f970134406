//! Tells thin pieces of a region from those that flattening makes.
//!
//! Curves that coincide but were flattened differently weave across each other, and leave pieces as
//! thin as the tolerance. Those change with the tolerance, and real ones do not.

use super::contour::{Contour, Outline, bounds, perimeter, signed_area};
use crate::base::error::Result;

const REFINEMENT: f64 = 16.0;
/// A real piece keeps its area and its place to this share.
const STEADY: f64 = 0.1;

/// `flattened` gives the same region at another tolerance, and is called only if something is thin.
pub fn without_false_pieces(
    coarse: Outline,
    tolerance: f64,
    flattened: impl FnOnce(f64) -> Result<Outline>,
) -> Result<Outline> {
    let is_thin = |area: f64, length: f64, tolerance: f64| 2.0 * area.abs() < 1.5 * tolerance * length;
    let is_thin_piece = |piece: &Contour, tolerance| is_thin(signed_area(piece), perimeter(piece), tolerance);
    let thin = coarse.0.iter().filter(|piece| is_thin_piece(piece, tolerance));
    let thin: Vec<_> = thin.map(|piece| (signed_area(piece), bounds(piece))).collect();
    if thin.is_empty() && !is_thin(coarse.area(), coarse.perimeter(), tolerance) {
        return Ok(coarse);
    }
    let is_steady = |before: f64, after: f64| (after - before).abs() < STEADY * before.abs();
    let was_there = |piece: &Contour| {
        let (area, own) = (signed_area(piece), bounds(piece));
        let reach = STEADY * own.size().max_side();
        let covers = |a: kurbo::Rect, b| a.inflate(reach, reach).contains_rect(b);
        thin.iter().any(|&(before, place)| is_steady(before, area) && covers(place, own) && covers(own, place))
    };
    let (mut fine, tolerance) = (flattened(tolerance / REFINEMENT)?, tolerance / REFINEMENT);
    fine.0.retain(|piece| !is_thin_piece(piece, tolerance) || was_there(piece));
    // Such as a ring between two flattenings of one curve.
    if is_thin(fine.area(), fine.perimeter(), tolerance) && !is_steady(coarse.area(), fine.area()) {
        fine.0.clear();
    }
    Ok(fine)
}
