//! Cuts an image with many draws into rectangles that can be surveyed side by side.

use kurbo::Rect;

use super::surveyor::{SeenDraw, Surveyor};
use crate::base::error::Result;
use crate::base::runtime::{filled_vec, reserved_vec, threads};
use crate::geometry::{Axis, cut_across, sides_of};

/// A part of an image with more draws than this is halved, if few of them reach both halves.
const MANY_DRAWS: usize = 1024;
/// With [`Division::ShortOutlines`], so is one whose draws are together wider and higher than this many pixels.
const LONG_OUTLINES: f64 = (1 << 19) as f64;
/// But not one whose own width and height add up to no more than this, since both halves would have most of its draws.
const SMALL_PART: f64 = 128.0;

/// A rectangle of an image, and the draws that may reach it, from the top down.
pub type ImagePart = (Rect, Vec<SeenDraw>);

#[derive(Clone, Copy, PartialEq)]
pub enum Division {
    /// Along lines that no edge follows.
    Any,
    /// Between pixels.
    Pixels,
    /// The same, and until the pixels on all the draws' outlines fit in memory together.
    ShortOutlines,
}

impl Surveyor<'_> {
    pub fn parts_of(&self, image: u32, division: Division) -> Result<Vec<ImagePart>> {
        self.parts((self.annotator.frame(), self.draws_of(image)?), division)
    }

    fn parts(&self, (rect, draws): ImagePart, division: Division) -> Result<Vec<ImagePart>> {
        let span = |rect: Rect| rect.width() + rect.height();
        let is_long =
            |length: f64| division == Division::ShortOutlines && length > LONG_OUTLINES && span(rect) > SMALL_PART;
        let is_least = rect.size().max_side() < if division == Division::Any { 1.0 } else { 2.0 };
        if is_least || (draws.len() <= MANY_DRAWS && !is_long(draws.len() as f64 * span(rect))) {
            return Ok(vec![(rect, draws)]);
        }
        let ((axis, at), tiling) = (cut_across(rect), self.annotator.view.tiling());
        let at = if division == Division::Any { at } else { at.round() };
        let (mut sides, mut work, mut length) = (filled_vec("the labels", draws.len(), [false; 2])?, [0, 0], 0.0);
        for (draw, sides) in draws.iter().zip(&mut sides) {
            self.stop.check()?;
            let call = self.call(draw);
            if let Some(bounds) = call.annotated_region(draw.element as usize, &tiling)?.rough_bounds(tiling.to_pixels)
            {
                let [low, high] = if axis == Axis::X { [bounds.x0, bounds.x1] } else { [bounds.y0, bounds.y1] };
                // Bounds that are not finite stay, and are reported later.
                *sides = [low <= at || !bounds.is_finite(), high >= at];
                length += span(bounds.intersect(rect));
            }
            work[usize::from(sides[0] && sides[1])] += call.work;
        }
        if !is_long(length) && (4 * work[1] >= work[0] || draws.len() <= MANY_DRAWS) {
            return Ok(vec![(rect, draws)]);
        }
        let rects = sides_of(rect, (axis, at));
        let half = |side: usize| -> Result<ImagePart> {
            let mut own = reserved_vec("the labels", sides.iter().filter(|sides| sides[side]).count())?;
            own.extend(draws.iter().zip(&sides).filter(|(_, sides)| sides[side]).map(|(draw, _)| *draw));
            Ok((rects[side], own))
        };
        let (first, second) = (half(0)?, half(1)?);
        drop((draws, sides));
        let (first, second) = threads::join(|| self.parts(first, division), || self.parts(second, division));
        Ok(first?.into_iter().chain(second?).collect())
    }
}
