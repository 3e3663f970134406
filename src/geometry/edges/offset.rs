//! Grows and shrinks regions.
//!
//! A point outside a region is within a distance of it if it lies in one of the pieces that the distance sweeps out
//! beside the boundary. So the grown region is where the [parallel curve](super::parallel) winds more than zero times.
//! Shrinking is growing the outside.

use kurbo::{Affine, Point, Rect, Vec2};

use super::cell::Cell;
use super::csg::{Csg, Leaf, Winding};
use super::parallel::{Link, Parallel, reverse};
use super::pen::Pen;
use super::segment::Segment;
use super::sweep::{contours, is_sliver, resolve};
use super::tolerance::{FIT, SLIVER, SLIVER_SHARE};
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::{Boolean, stretches};

/// The cosine and the sine of an angle that nobody types. A sweep cannot see slivers between level edges, so it works
/// in a frame that is turned by this.
const TILT: Vec2 = Vec2::new(0.891_274_214_753_568, 0.453_464_744_071_036_5);

/// A space where a region's own circles are round, at a scale where going back enlarges no error.
#[derive(Clone, Copy)]
pub struct Frame {
    scale: f64,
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
        let (scale, inverse) = (stretches(then).0, then.inverse());
        let (turn, centre) = (TILT * scale, (inverse * view.center()).to_vec2());
        let into = Affine::new([turn.x, turn.y, -turn.y, turn.x, 0.0, 0.0]) * Affine::translate(-centre);
        let reach = reach * scale;
        let surroundings = (into * inverse).transform_rect_bbox(view).inflate(reach + 1.0, reach + 1.0);
        Self { scale, reach, into, back: then * into.inverse(), surroundings }
    }
}

/// A region's boundary, as closed contours that wind once round it.
pub struct Outline {
    pub frame: Frame,
    contours: Vec<Vec<Link>>,
    is_reversed: bool,
    /// The sine of the sharpest angle at which edges cross, or 1 if none is acute.
    pub sharpest_crossing: f64,
}

impl Outline {
    /// `is_simple` promises that the region is one contour that does not touch itself.
    pub fn new(csg: Csg, is_simple: bool, is_fitted: bool, frame: Frame, stop: &Stop) -> Result<Self> {
        let ((_, extent), surroundings) = (csg.bounds(), frame.surroundings);
        let size = extent.intersect(surroundings).size().max_side();
        let sliver = SLIVER + SLIVER_SHARE * size.min(4096.0) + 1e-14 * size;
        let is_near = surroundings.inflate(4096.0, 4096.0).contains_rect(extent);
        let mut vertices = Vec::new();
        let found = match csg {
            _ if csg.as_constant().is_some() || !extent.overlaps(surroundings) => Vec::new(),
            Csg::Leaf(Leaf { mut edges, .. }) if is_simple && is_near => {
                edges.retain(|edge| edge.chord().hypot2() > sliver * sliver);
                if is_sliver(&edges, sliver) { Vec::new() } else { vec![edges] }
            }
            csg => {
                let mut edges = Vec::new();
                let Cell { rect, csg } =
                    if is_near { Cell { rect: extent, csg } } else { cut_off(csg, extent, surroundings) };
                resolve(&csg, rect, sliver, stop, &mut |_, found| match edges.is_empty() {
                    true => edges = found.edges,
                    false => edges.extend(found.edges),
                })?;
                if is_fitted {
                    csg.for_each_leaf(&mut |leaf| vertices.extend(leaf.edges.iter().map(|edge| edge.from)));
                }
                contours(&edges, sliver)
            }
        };
        let links = |contour: Vec<Segment>| contour.into_iter().map(|edge| Link::new(edge, [true; 2])).collect();
        let contours: Vec<_> = found.into_iter().map(links).collect();
        Ok(Self { frame, sharpest_crossing: sharpest_crossing(&contours, vertices), contours, is_reversed: false })
    }

    /// Draws the curve at a signed distance, in the frame. For a negative one, its winding numbers are negated.
    pub fn draw_offset(&mut self, distance: f64, pen: &mut Pen) {
        if std::mem::replace(&mut self.is_reversed, distance < 0.0) != self.is_reversed {
            self.contours.iter_mut().for_each(|contour| reverse(contour));
        }
        let (beside, links) = (Parallel::round(distance.abs() * self.frame.scale), self.contours.iter().map(Vec::len));
        pen.reserve(links.sum::<usize>() * 3 / 2 + 24);
        self.contours.iter().for_each(|contour| beside.closed(contour, pen));
    }
}

/// What a region has within `rect`, in a larger cell, so that its boundary closes.
fn cut_off(csg: Csg, extent: Rect, rect: Rect) -> Cell {
    let rect = rect.intersect(extent.inflate(1.0, 1.0));
    let corners = [(rect.x0, rect.y0), (rect.x1, rect.y0), (rect.x1, rect.y1), (rect.x0, rect.y1)];
    let edges = (0..4).map(|side| Segment::line(corners[side].into(), corners[(side + 1) % 4].into())).collect();
    let window = Csg::Leaf(Leaf { edges, rule: Winding::Simple, backdrop: 0 });
    let margin = 1.0 + 1e-3 * rect.size().max_side();
    Cell::clip(&Csg::boolean(Boolean::Intersect, [csg, window]), extent.union(rect), rect.inflate(margin, margin))
}

/// The least sine of an acute corner that is none of `vertices`. With no vertices, it is not looked for.
fn sharpest_crossing(contours: &[Vec<Link>], mut vertices: Vec<Point>) -> f64 {
    let corners = contours
        .iter()
        .filter(|_| !vertices.is_empty())
        .flat_map(|links| links.iter().zip(links.iter().cycle().skip(1)));
    let acute = corners.filter(|(before, after)| before.tangents[1].dot(after.tangents[0]) < 0.0);
    let acute: Vec<_> =
        acute.map(|(before, after)| (before.segment.to, before.tangents[1].cross(after.tangents[0]).abs())).collect();
    if !acute.is_empty() {
        vertices.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
    }
    // Where edges are tangent at a vertex, rounding moves the corner a little along them.
    let is_vertex = |corner: Point| {
        let nearby = &vertices[vertices.partition_point(|vertex| vertex.x < corner.x - FIT)..];
        nearby.iter().take_while(|vertex| vertex.x <= corner.x + FIT).any(|vertex| (vertex.y - corner.y).abs() <= FIT)
    };
    acute.iter().filter(|(corner, _)| !is_vertex(*corner)).fold(1.0, |least, (_, sine)| sine.min(least))
}
