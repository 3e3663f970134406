//! Grows and shrinks regions.
//!
//! A point outside a region is within a distance of it if it lies in one of the pieces that the distance sweeps out
//! beside the boundary. So the grown region is where the [parallel curve](crate::geometry::trace::parallel) winds more than zero times.
//! Shrinking is growing the outside.

use kurbo::{Affine, Rect};

use super::corners::{Hairpins, pinches};
use crate::base::tolerance::{CORNERS_SIZE, MARGIN};
use crate::geometry::boolean::Outline;
use crate::geometry::curve::{Fit, similarity_scale, stretches};
use crate::geometry::region::{Corners, Join};
use crate::geometry::trace::{Chain, Link, Paper, Parallel, Pen, smooth_links};

/// Going back from a frame for corners may enlarge its errors this much, which its fine fit leaves room for.
const MAGNIFICATION: f64 = 4.0;

/// A space where a region's own circles are round, at a scale where going back enlarges no error.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The lengths here in one of the region's.
    pub scale: f64,
    /// How far the region is grown or shrunk, in this space.
    pub reach: f64,
    pub into: Affine,
    pub back: Affine,
    /// Where the parts lie that can reach the view.
    pub surroundings: Rect,
}

impl Frame {
    /// For a region that is placed by `then`, and grown by up to `reach` before that.
    pub fn new(then: Affine, view: Rect, reach: f64) -> Self {
        let (scale, into, back, view) = match similarity_scale(then) {
            Some(scale) => (scale, then, Affine::IDENTITY, view),
            None => {
                let (scale, inverse) = (stretches(then).0, then.inverse());
                let into = Affine::scale(scale) * Affine::translate(-(inverse * view.center()).to_vec2());
                (scale, into, then * into.inverse(), (into * inverse).transform_rect_bbox(view))
            }
        };
        let reach = reach * scale;
        Self { scale, reach, into, back, surroundings: view.inflate(reach + 1.0, reach + 1.0) }
    }

    /// A fit for this space. An offset that is then stretched is fitted again, so each fit has half of the tolerance.
    pub fn fit(&self, fit: Fit) -> Fit {
        let share = if similarity_scale(self.back).is_some() { 1.0 } else { 0.5 };
        Fit { tolerance: fit.tolerance * share, view: self.surroundings, ..fit }
    }

    /// The same as [`Self::new`] for a region with these bounds, at a scale that goes by its own size as far as the pixels allow.
    ///
    /// What counts as a corner then does not change with the scale. The frame is turned by an odd angle, since a sweep
    /// blurs the direction of an edge that is nearly level, as many are in scenes of round numbers.
    pub fn for_corners(then: Affine, view: Rect, reach: f64, bounds: Rect) -> Self {
        let own = CORNERS_SIZE / bounds.size().max_side().max(MARGIN * reach);
        let steps = (stretches(then).0 / (MAGNIFICATION * own)).log(16.0).ceil().max(0.0);
        let scale = own * 16f64.powf(steps);
        // What is in view of a huge region must stay near the origin.
        let seen = then.inverse().transform_rect_bbox(view);
        let needed = if steps == 0.0 || !seen.is_finite() { bounds } else { seen };
        let into = Affine::rotate(0.4) * Affine::scale(scale) * Affine::translate(-needed.center().to_vec2());
        let (reach, needed) = (reach * scale, into.transform_rect_bbox(needed));
        Self { scale, reach, into, back: then * into.inverse(), surroundings: needed.inflate(reach + 1.0, reach + 1.0) }
    }
}

/// An outline that is ready for curves to be drawn beside it.
pub struct Offsetter {
    contours: Vec<Vec<Link>>,
    is_reversed: bool,
    corners: Corners,
}

impl Offsetter {
    pub fn new(outline: Outline) -> Self {
        Self::of_links(smooth_links(&outline.0))
    }

    pub fn of_links(contours: Vec<Vec<Link>>) -> Self {
        Self { contours, is_reversed: false, corners: Corners::ROUND }
    }

    /// The outline must be in a frame [for corners](Frame::for_corners).
    pub fn with_corners(outline: Outline, hairpins: &Hairpins, corners: Corners) -> Self {
        Self { contours: hairpins.links(outline), is_reversed: false, corners }
    }

    /// The contours, which wind once round the region or, if `is_reversed`, round its outside.
    pub fn contours(&mut self, is_reversed: bool) -> &[Vec<Link>] {
        if std::mem::replace(&mut self.is_reversed, is_reversed) != is_reversed {
            self.contours.iter_mut().for_each(|contour| contour.turn_round());
        }
        &self.contours
    }

    /// Draws the curve at a signed distance. For a negative one, its winding numbers are negated.
    pub fn draw(&mut self, distance: f64, pen: &mut Pen<impl Paper>) {
        let Corners { join, miter_limit } = self.corners;
        let beside = Parallel { distance: distance.abs(), join, miter_limit };
        pen.paper.reserve(self.contours(distance < 0.0).iter().map(Vec::len).sum::<usize>() * 3 / 2 + 24);
        if join != Join::Round {
            pinches(&mut self.contours).into_iter().for_each(|(vertex, tangents)| beside.wedge(vertex, tangents, pen));
        }
        self.contours.iter().for_each(|contour| beside.closed(&contour[..], pen));
    }
}
