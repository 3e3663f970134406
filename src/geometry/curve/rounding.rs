//! Tells the rounding in a line's points from its real segments.
//!
//! Sums of decimals, such as 10.1 + 30.3 - 30.3, miss by a few last places. That would not show in a filled
//! shape, but in a stroke it makes a segment with a direction, which turns caps and adds joins.

use kurbo::Point;

/// Some hundreds of last places. It moves a point that is 10^9 px away by at most 0.0001 px.
const RELATIVE: f64 = 1e-13;
/// For a sum that cancels to nearly 0, and so no longer shows the size of its terms.
const NEAR_ZERO: f64 = 1e-11;

/// How far rounding may have moved a number of this size, on a line of this width.
#[inline]
pub fn rounding_length(size: f64, width: f64) -> f64 {
    // A narrow line may be in tiny units, so the floor shrinks with it.
    (RELATIVE * size.abs()).max(NEAR_ZERO * width.min(1.0))
}

/// Whether only rounding parts two points. Each axis is judged alone, so a huge x hides no step in y.
#[inline]
pub fn is_same_point(a: Point, b: Point, width: f64) -> bool {
    (a.x - b.x).abs() <= rounding_length(a.x, width) && (a.y - b.y).abs() <= rounding_length(a.y, width)
}
