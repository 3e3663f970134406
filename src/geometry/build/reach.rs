//! As much of a region's outline as the distances in a view depend on.

use kurbo::{Affine, Rect};

use super::builder::Builder;
use super::cache::PathCache;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::Stop;
use crate::base::tolerance::ROUNDING;
use crate::geometry::boolean::Outline;
use crate::geometry::region::Geometry;
use crate::geometry::trace::overflow;

/// How far an outline may stray.
#[derive(Clone, Copy)]
pub struct Precision {
    pub fit: f64,
    /// The tip of a notch may be off by this, if that is more than usual.
    pub tip: f64,
    /// See [`Fit::slack`](crate::geometry::Fit::slack).
    pub slack: f64,
}

impl Precision {
    pub fn of_fit(fit: f64) -> Self {
        Self { fit, tip: 0.0, slack: 0.0 }
    }
}

/// An outline after `then` that gives the right distance at all points of `view`, or wherever that is within `reach`.
///
/// Edges outside `known` only close the outline, and are no part of the boundary.
pub fn nearest_outline(
    geometry: &Geometry,
    then: Affine,
    [view, known]: [Rect; 2],
    reach: f64,
    Precision { fit: tolerance, tip, slack }: Precision,
    paths: &PathCache,
    stop: &Stop,
) -> Result<Outline> {
    // Each step of a chain of smooth booleans can enlarge the errors of those before it.
    let tolerance = if geometry.has_smooth_boolean() { tolerance / 8.0 } else { tolerance };
    let span = view.size().to_vec2().length() + 1.0;
    // Far parts of the boundary are only worked out if no nearer one turns up.
    let mut margin = (4.0 * span).min(reach + 1.0);
    loop {
        let surroundings = view.inflate(margin, margin);
        if !(surroundings.area() * 16.0).is_finite() {
            return Err(overflow());
        }
        let builder = Builder::new(surroundings, paths, stop).with_tolerance(tolerance.max(margin * ROUNDING));
        let outline = builder.outline_with_tips(geometry, then, tip.max(builder.usual_tip()), slack)?;
        let mut edges = outline.0.iter().flatten().filter(|edge| edge.bounds().overlaps(known));
        if margin >= reach || edges.any(|edge| edge.away(edge.tangents(), view.center()).length() + span < margin) {
            return Ok(outline);
        }
        let Some(bounds) =
            geometry.rough_bounds(then).filter(|bounds| !surroundings.contains_rect(bounds.inflate(1.0, 1.0)))
        else {
            return Ok(outline);
        };
        let farthest = if bounds.size().max_side() > limits::DISTANCE { limits::DISTANCE } else { f64::INFINITY };
        if margin >= farthest {
            refuse!(
                "cannot compute a distance: the shape's size and the distance to its boundary both exceed the limit \
                 of {farthest:e} pixels"
            );
        }
        margin = (margin * 16.0).min(reach + 1.0).min(farthest);
    }
}
