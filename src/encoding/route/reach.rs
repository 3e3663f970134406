//! How far a draw reaches.

use kurbo::Rect;

use crate::encoding::frame::View;
use crate::raster::{BLUR_REACH, SOFT_REACH};
use crate::scene::Call;

/// How far a draw's feather and blur spread it, in the canvas's units.
#[inline]
pub fn soft_reach(call: &Call, element: usize) -> f64 {
    f64::from(SOFT_REACH) * call.paint.feather.at(&call.dims, element)
        + BLUR_REACH * call.paint.blur.at(&call.dims, element)
}

/// Pixels that hold all that a draw can change.
pub fn rough_bounds(view: &View, call: &Call, element: usize) -> Option<Rect> {
    let [per_x, _, _, per_y, ..] = view.to_pixels.as_coeffs().map(f64::abs);
    let reach = call.band(element).map_or(0.0, |band| band.outer) + soft_reach(call, element);
    let (geometry, then) = (call.geometry(element), view.to_pixels);
    let bounds = geometry.bounds_beside_long_operand(then).or_else(|| geometry.rough_bounds(then))?;
    Some(bounds.inflate(reach * per_x + 1.0, reach * per_y + 1.0))
}
