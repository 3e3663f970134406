//! Tells the rounding in a line's points from its real segments.
//!
//! Sums of decimals, such as 10.1 + 30.3 - 30.3, miss by a few last places. That would not show in a filled
//! shape, but in a stroke it makes a segment with a direction, which turns caps and adds joins.

use kurbo::Point;

use super::linear::{greater, lesser};
use crate::base::tolerance::{LAST_PLACES, NEAR_ZERO};

/// How far rounding may have moved a number of this size, on a line of this width.
#[inline]
pub fn rounding_length(size: f64, width: f64) -> f64 {
    // A narrow line may be in tiny units, so the floor shrinks with it.
    greater(LAST_PLACES * size.abs(), NEAR_ZERO * lesser(width, 1.0))
}

/// Whether only rounding parts two points. Each axis is judged alone, so a huge x hides no step in y.
#[inline]
pub fn is_same_point(a: Point, b: Point, width: f64) -> bool {
    (a.x - b.x).abs() <= rounding_length(a.x, width) && (a.y - b.y).abs() <= rounding_length(a.y, width)
}
