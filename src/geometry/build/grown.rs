//! A small region, grown or shrunk, as curves for the engines.

use kurbo::{Affine, Rect};

use super::builder::Builder;
use super::unfitted::{curved_contours, draw_beside, needs_fit};
use crate::geometry::boolean::PLANE;
use crate::geometry::curve::{Fit, bounding_box, similarity_scale};
use crate::geometry::offset::{Frame, Offsetter};
use crate::geometry::region::{Figure, Geometry, Join};
use crate::geometry::trace::{Chain, Links, Parallel, Pen, Script, Written, trace};

/// The host resolves a region for each draw only if it has no more lines and arcs than this.
const FEW_VERTICES: usize = 48;

impl Builder<'_> {
    /// Draws the curve at a signed distance, which is measured before `then`, from a region that lies within `bounds`.
    ///
    /// Returns that and the sign of the winding numbers, which are positive inside. `None` leaves it to the host.
    #[inline]
    pub fn draw_grown(
        &self,
        (geometry, bounds): (&Geometry, Rect),
        distance: f64,
        then: Affine,
        paper: Script,
    ) -> Option<(f64, Written)> {
        let frame = Frame::new(then, bounds, distance.abs());
        let mut pen = Pen::new(frame.back, paper);
        if let Geometry::Leaf(figure, own) = geometry
            && !matches!(figure, Figure::Stroke(..) | Figure::Text(_))
            && let (traced, _) = trace(figure, frame.into * *own, Fit::new(PLANE), Links::default(), self.stop).ok()?
            && let (own_sense, mut links) = (traced.sense(), traced.paper)
            && let Some(sense) =
                if figure.is_one_simple_contour() && links.links.len() > 2 { Some(own_sense) } else { links.sense() }
        {
            if sense * distance < 0.0 {
                links.links.turn_round();
            }
            Parallel { distance: frame.reach, join: Join::Round, miter_limit: 1.0 }.closed(&links.links[..], &mut pen);
            // Where the pen covers all of a contour, its curves add up to nothing.
            let ends = bounding_box(links.links.iter().map(|link| &link.segment));
            if distance < 0.0 && ends.size().max_side() <= 2.0 * frame.reach {
                pen.circle(links.links[0].segment.from, frame.reach);
            }
        } else if vertex_count(geometry, frame.into).is_some_and(|count| count <= FEW_VERTICES) {
            let outline = Builder::new(frame.surroundings, self.paths, self.stop).outline(geometry, frame.into).ok()?;
            Offsetter::new(outline).draw(distance * frame.scale, &mut pen);
        } else {
            needs_fit(geometry, frame.into).filter(|&needs| needs)?;
            let contours = curved_contours(geometry, frame.into, frame.surroundings, self.stop)?;
            draw_beside(&contours, distance * frame.scale, &mut pen)?;
        }
        pen.close();
        Some((pen.sense() * distance.signum(), pen.paper.finish()))
    }
}

/// Of a boolean of figures that have only lines and circular arcs after `then`.
fn vertex_count(geometry: &Geometry, then: Affine) -> Option<usize> {
    match geometry {
        Geometry::Leaf(Figure::Curve(..) | Figure::Stroke(..) | Figure::Text(_), _) => None,
        Geometry::Leaf(figure @ (Figure::Polygon(..) | Figure::Star { .. }), _) => Some(figure.vertex_count()),
        Geometry::Leaf(figure, own) => similarity_scale(then * *own).map(|_| figure.vertex_count()),
        Geometry::Boolean(_, operands) => operands.iter().map(|operand| vertex_count(operand, then)).sum(),
        _ => None,
    }
}
