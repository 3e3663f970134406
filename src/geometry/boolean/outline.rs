//! A region's true boundary, with its booleans and loops resolved.
//!
//! A picture does not need one. Offsets, smooth booleans and distances do.

use kurbo::{Point, Rect};

use super::boundary::{collected, cut_off, is_near};
use super::cell::Cell;
use super::csg::{Csg, Leaf, Winding};
use super::sweep::{contours, is_sliver};
use crate::base::error::Result;
use crate::base::runtime::{Stop, require};
use crate::base::tolerance::{FIT, sliver_within};
use crate::geometry::curve::{Moments, Segment};

/// The most that an edge takes while an outline is made, and then in a tree, a field or an offset.
const EDGE_BYTES: usize = 300;

/// Contours that wind once round a region. Rounding may leave gaps of a few slivers between their edges.
#[derive(Clone, Default)]
pub struct Outline(pub Vec<Vec<Segment>>);

impl Outline {
    /// Right within `view`.
    pub fn of(csg: Csg, view: Rect, stop: &Stop) -> Result<Self> {
        Self::new(csg, false, view, stop)
    }

    /// Right within `view`. `is_simple` promises that the region is one contour that does not touch itself.
    pub fn new(csg: Csg, is_simple: bool, view: Rect, stop: &Stop) -> Result<Self> {
        require("the edges", csg.edge_count() * EDGE_BYTES)?;
        let (_, extent) = csg.bounds();
        let sliver = sliver_within(extent.intersect(view));
        let is_near = is_near(extent, view);
        Ok(Self(match csg {
            _ if csg.as_constant().is_some() || !extent.overlaps(view) => Vec::new(),
            Csg::Leaf(Leaf { mut edges, .. }) if is_simple && is_near => {
                edges.retain(|edge| edge.chord().hypot2() > sliver * sliver);
                if is_sliver(&edges, sliver) { Vec::new() } else { vec![edges] }
            }
            csg => {
                let cell = if is_near { Cell { rect: extent, csg } } else { cut_off(csg, extent, view) };
                let (edges, _) = collected(cell, sliver, false, stop)?;
                require("the edges", edges.len() * EDGE_BYTES)?;
                contours(&edges, sliver)
            }
        }))
    }

    pub fn edge_count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn moments(&self) -> Moments {
        let mut moments = Moments::default();
        self.0.iter().flatten().for_each(|edge| moments.add(edge, 0.0));
        moments
    }

    /// All the edges, each starting exactly where the one before it ends.
    pub fn into_edges(self) -> Vec<Segment> {
        let closed = self.0.into_iter().map(|mut contour| {
            let mut end = contour[contour.len() - 1].to;
            contour.iter_mut().for_each(|edge| edge.from = std::mem::replace(&mut end, edge.to));
            contour
        });
        let joined = closed.reduce(|mut edges, contour| {
            edges.extend(contour);
            edges
        });
        joined.unwrap_or_default()
    }

    /// The acute corners that are none of `vertices`, with their sines, which are below `limit`.
    pub fn sharp_crossings(&self, mut vertices: Vec<Point>, limit: f64) -> Vec<(Point, f64)> {
        let corners = self.0.iter().flat_map(|edges| edges.iter().zip(edges.iter().cycle().skip(1)));
        // Smooth joints are many, and this spares them their tangents.
        let corners = corners.filter(|(before, after)| {
            let bend = |edge: &Segment| edge.curvature * edge.curvature * edge.chord().hypot2();
            let (a, b) = (before.chord(), after.chord());
            bend(before).max(bend(after)) > 0.1 || a.dot(b) < a.cross(b).abs()
        });
        let corners = corners.map(|(before, after)| (before.to, before.tangents()[1], after.tangents()[0]));
        let acute = corners.filter(|(_, a, b)| a.dot(*b) < 0.0).map(|(at, a, b)| (at, a.cross(b).abs()));
        let mut acute: Vec<_> = acute.filter(|corner| corner.1 < limit).collect();
        if !acute.is_empty() {
            vertices.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        }
        // Where edges are tangent at a vertex, rounding moves the corner a little along them.
        let is_vertex = |corner: Point| {
            let nearby = &vertices[vertices.partition_point(|vertex| vertex.x < corner.x - FIT)..];
            let mut nearby = nearby.iter().take_while(|vertex| vertex.x <= corner.x + FIT);
            nearby.any(|vertex| (vertex.y - corner.y).abs() <= FIT)
        };
        acute.retain(|corner| !is_vertex(corner.0));
        acute
    }
}

/// Closed chains that wind once round a region, which are right within `view`.
pub fn closed_boundary(csg: Csg, view: Rect, stop: &Stop) -> Result<Vec<Segment>> {
    match csg {
        Csg::Leaf(Leaf { edges, rule: Winding::Simple, .. }) => Ok(edges),
        csg => Ok(Outline::of(csg, view, stop)?.into_edges()),
    }
}
