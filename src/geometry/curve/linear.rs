//! What an affine map does to lengths.

use kurbo::{Affine, Rect};

use crate::base::tolerance::LAST_PLACES;

/// The largest and the least factor by which `transform` stretches a length.
#[inline(always)]
pub fn stretches(transform: Affine) -> (f64, f64) {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let (turning, mirroring) = (length(a + d, b - c), length(a - d, b + c));
    let most = (turning + mirroring) / 2.0;
    (most, (a / most * d - b / most * c).abs())
}

/// The one factor by which `transform` stretches all lengths, if it keeps circles round.
#[inline(always)]
pub fn similarity_scale(transform: Affine) -> Option<f64> {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let (turning, mirroring) = ((a - d).abs() + (b + c).abs(), (a + d).abs() + (b - c).abs());
    let skew = lesser(turning, mirroring);
    let scale = length(a, b);
    (skew <= LAST_PLACES * scale).then_some(scale)
}

/// Like `Affine::transform_rect_bbox`, which is slower since it minds NaN.
#[inline(always)]
pub fn mapped_bounds(transform: Affine, Rect { x0, y0, x1, y1 }: Rect) -> Rect {
    let [a, b, c, d, x, y] = transform.as_coeffs();
    let side = |pick: fn(f64, f64) -> f64| {
        [pick(a * x0, a * x1) + pick(c * y0, c * y1) + x, pick(b * x0, b * x1) + pick(d * y0, d * y1) + y]
    };
    let ([left, top], [right, bottom]) = (side(lesser), side(greater));
    Rect::new(left, top, right, bottom)
}

/// The shape of a round pen after `transform`: xx, xy and yy of the matrix that takes a normal to the rim.
#[inline]
pub fn rim_matrix(radius: f64, transform: Affine) -> [f64; 3] {
    let [a, b, c, d, ..] = transform.as_coeffs().map(|factor| factor * radius);
    [a * a + c * c, a * b + c * d, b * b + d * d].map(|value| value * transform.determinant().signum())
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
    if (f64::MIN_POSITIVE..=f64::MAX).contains(&squared) || (x, y) == (0.0, 0.0) { squared.sqrt() } else { x.hypot(y) }
}

/// One instruction, where `f64::min` takes several. If `a` is NaN, the result is `b`.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// See [`lesser`].
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
