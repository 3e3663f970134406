//! Takes a draw on a periodic canvas apart into ordinary ones.
//!
//! It paints the union of its copies, once. Copies that keep apart are each a draw of their own, in a shifted view,
//! which moves their paint too. Others are one draw, in which a gradient or a texture is that of the nearest copy.

use kurbo::{Point, Rect, Vec2};

use super::reach::{rough_bounds, soft_reach};
use crate::base::error::Result;
use crate::encoding::frame::View;
use crate::geometry::{Band, Boolean, Csg, Winding, rectangle};
use crate::scene::{Call, Ink};

pub struct PeriodicCopy<'a> {
    pub call: &'a Call,
    pub view: &'a View,
    /// The whole pixels that it is confined to.
    pub window: Option<Rect>,
}

/// With `is_map`, the draw's paint does not matter.
#[inline]
pub fn for_each_piece(
    view: &View,
    call: &Call,
    element: usize,
    is_map: bool,
    each: &mut impl FnMut(PeriodicCopy) -> Result<()>,
) -> Result<()> {
    let (tiling, Some(bounds)) = (view.tiling(), rough_bounds(view, call, element)) else { return Ok(()) };
    let shifted = |steps: Vec2| View { to_pixels: view.to_pixels.then_translate(tiling.shift(steps)), ..view.clone() };
    if !bounds.is_finite() || tiling.keeps_apart(bounds) {
        let mut steps = tiling.copies(bounds)?.steps();
        return steps.try_for_each(|steps| each(PeriodicCopy { call, view: &shifted(steps), window: None }));
    }
    let mut whole = |view: &View, window: Option<Rect>| {
        let Some(own) = call.geometry(element).rough_bounds(view.to_pixels) else { return Ok(()) };
        let copies = view.tiling().widened(felt_reach(call, element)).copies(own)?;
        each(PeriodicCopy { call: &call.repeated(copies), view, window })
    };
    if is_map || call.paint.inks().all(|(_, ink)| matches!(ink, Ink::Colors(_)) || ink.follows_distance()) {
        return whole(view, None);
    }
    let start = (bounds.center() - tiling.period / 2.0).round();
    let corner = |steps: Vec2| -> Point { (start + tiling.shift(steps)).round() };
    let window = |steps: Vec2| Rect::from_points(corner(steps), corner(steps + Vec2::splat(1.0)));
    let mut steps = tiling.copies(window(Vec2::ZERO))?.steps();
    steps.try_for_each(|steps| whole(&shifted(steps), Some(tiling.along_wrapped(window(steps), view.clip()))))
}

/// A clip, and a piece's window with it.
#[inline]
pub fn within(clip: Csg, window: Option<Rect>) -> Csg {
    match window {
        Some(window) => Csg::boolean(Boolean::Intersect, [clip, Csg::whole(rectangle(window).into(), Winding::Simple)]),
        None => clip,
    }
}

/// How far from a pixel a draw's boundary can change it, on either side, in the canvas's units.
fn felt_reach(call: &Call, element: usize) -> f64 {
    let stops = call.paint.inks().flat_map(|(_, ink)| match ink {
        Ink::Gradient(gradient) if ink.follows_distance() => {
            gradient.colors_and_stops(gradient.dims().source(&call.dims, element)).1
        }
        _ => &[],
    });
    let of_band = call.band(element).map_or(0.0, Band::reach);
    stops.fold(of_band, |reach, stop| stop.abs().max(reach)) + soft_reach(call, element)
}
