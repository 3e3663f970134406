//! What an affine map does to lengths.

use kurbo::Affine;

use crate::base::tolerance::LAST_PLACES;

/// The largest and the least factor by which `transform` stretches a length.
#[inline]
pub fn stretches(transform: Affine) -> (f64, f64) {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let (turning, mirroring) = (length(a + d, b - c), length(a - d, b + c));
    let most = (turning + mirroring) / 2.0;
    (most, (a / most * d - b / most * c).abs())
}

/// The one factor by which `transform` stretches all lengths, if it keeps circles round.
#[inline]
pub fn similarity_scale(transform: Affine) -> Option<f64> {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let skew = ((a - d).abs() + (b + c).abs()).min((a + d).abs() + (b - c).abs());
    let scale = length(a, b);
    (skew <= LAST_PLACES * scale).then_some(scale)
}

/// Whether `transform` maps the plane to a line or a point.
#[inline]
pub fn flattens(transform: Affine) -> bool {
    transform.determinant() == 0.0
}

/// Like `hypot`, which is slow, and only needed where the squares leave f64's range.
#[inline]
pub fn length(x: f64, y: f64) -> f64 {
    let squared = x * x + y * y;
    if squared.is_normal() || (x, y) == (0.0, 0.0) { squared.sqrt() } else { x.hypot(y) }
}
