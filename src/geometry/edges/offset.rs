//! Grows and shrinks regions.
//!
//! A point outside a region is within a distance of it if it lies in one of the pieces that the distance sweeps out
//! beside the boundary. So the grown region is where the [parallel curve](super::parallel) winds more than zero times.
//! Shrinking is growing the outside.

use kurbo::{Affine, Rect};

use super::outline::Outline;
use super::parallel::{Link, Parallel, reverse};
use super::pen::Pen;
use super::tolerance::FIT;
use crate::geometry::{Corners, similarity_scale, stretches};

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
}

/// An outline that is ready for curves to be drawn beside it.
pub struct Offsetter {
    contours: Vec<Vec<Link>>,
    is_reversed: bool,
    corners: Corners,
}

impl Offsetter {
    pub fn new(outline: Outline) -> Self {
        let links = outline.0.iter().map(|contour| contour.iter().map(|&edge| Link::new(edge, [true; 2])).collect());
        Self { contours: links.collect(), is_reversed: false, corners: Corners::ROUND }
    }

    /// An edge that is too short to have a direction of its own is left out, since it would split a corner in two.
    pub fn with_corners(outline: Outline, corners: Corners) -> Self {
        let links = outline.0.iter().map(|contour| {
            let edges = contour.iter().filter(|edge| edge.chord().hypot2() > FIT * FIT);
            edges.map(|&edge| Link::new(edge, [false; 2])).collect::<Vec<_>>()
        });
        Self { contours: links.filter(|links| !links.is_empty()).collect(), is_reversed: false, corners }
    }

    /// The contours, which wind once round the region or, if `is_reversed`, round its outside.
    pub fn contours(&mut self, is_reversed: bool) -> &[Vec<Link>] {
        if std::mem::replace(&mut self.is_reversed, is_reversed) != is_reversed {
            self.contours.iter_mut().for_each(|contour| reverse(contour));
        }
        &self.contours
    }

    /// Draws the curve at a signed distance. For a negative one, its winding numbers are negated.
    pub fn draw(&mut self, distance: f64, pen: &mut Pen) {
        let Corners { join, miter_limit } = self.corners;
        let (beside, contours) =
            (Parallel { distance: distance.abs(), join, miter_limit }, self.contours(distance < 0.0));
        pen.reserve(contours.iter().map(Vec::len).sum::<usize>() * 3 / 2 + 24);
        contours.iter().for_each(|contour| beside.closed(contour, pen));
    }
}
