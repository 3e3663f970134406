//! The true signed distance of a region.

use kurbo::{Affine, Rect};

use super::Resolver;
use super::pen::overflow;
use super::tree::EdgeTree;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::Stop;
use crate::geometry::{Geometry, stretches};

pub struct Field {
    /// In the working space.
    pub tree: EdgeTree,
    /// From the region's units to the working space. It keeps circles round.
    pub into: Affine,
    /// The working units in one of the region's.
    pub scale: f64,
}

impl Field {
    /// Distances that are right at all points of `view`, or as far as `reach` from the boundary.
    pub fn new(geometry: &Geometry, into: Affine, view: Rect, reach: f64, tolerance: f64, stop: &Stop) -> Result<Self> {
        let bounds = geometry.rough_bounds(into).unwrap_or(view).inflate(1.0, 1.0);
        let span = view.size().to_vec2().hypot() + 1.0;
        // Far parts of the boundary are only worked out if no nearer one turns up.
        let mut margin = (4.0 * span).min(reach + 1.0);
        loop {
            let surroundings = view.inflate(margin, margin);
            if !(surroundings.area() * 16.0).is_finite() {
                return Err(overflow());
            }
            let resolver = Resolver::new(surroundings, stop).with_tolerance(tolerance.max(margin * 1e-9));
            let tree = EdgeTree::new(&resolver.boundary(geometry, into)?);
            if margin > reach
                || surroundings.contains_rect(bounds)
                || tree.distance(view.center(), margin) + span < margin
            {
                return Ok(Self { tree, into, scale: stretches(into).0 });
            }
            let farthest = if bounds.size().max_side() > limits::DISTANCE { limits::DISTANCE } else { f64::INFINITY };
            if margin >= farthest {
                refuse!("a shape's size and the distance to its boundary both pass the limit of {farthest:e} pixels");
            }
            margin = (margin * 16.0).min(reach + 1.0).min(farthest);
        }
    }
}
