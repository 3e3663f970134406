//! A long line that goes over the same ground many times, as a union of its pieces.

use std::ops::Range;

use kurbo::{Affine, Point, Rect, Vec2};

use super::builder::Builder;
use crate::base::error::Result;
use crate::base::runtime::require;
use crate::geometry::boolean::{Csg, MANY_PARTS, share_in_piles, united};
use crate::geometry::curve::{NOWHERE, hull, including, is_gap};
use crate::geometry::region::{Cap, Centerline, Figure, Join, StrokeStyle};
use crate::geometry::trace::distinct;

/// A piece has at least this many points, and is this many times as long as the pen is wide.
const PIECE: (usize, f64) = (8, 4.0);
/// A line is left whole if a smaller share of its pieces lie in piles.
const LEAST_PILED: f64 = 0.1;
/// It is a [scribble](super::scribble) if it is more than this many times as long as its pieces are across.
const SCRIBBLE: f64 = 2.0;

impl Builder<'_> {
    /// `None` if the figure is no such line.
    pub(super) fn laps(&self, figure: &Figure, transform: Affine) -> Result<Option<Csg>> {
        let &Figure::Stroke(Centerline::Points(points), style @ StrokeStyle { dash: [], .. }) = figure else {
            return Ok(None);
        };
        if points.len() < PIECE.0 * MANY_PARTS || style.closed {
            return Ok(None);
        }
        let _room = require("the edges", 3 * size_of_val(points))?;
        let runs = points.split(is_gap).filter(|run| !run.is_empty());
        let runs: Vec<Vec<[f64; 2]>> =
            runs.map(|run| distinct(run, &style).into_iter().map(|Point { x, y }| [x, y]).collect()).collect();
        let pieces: Vec<_> =
            runs.iter().flat_map(|run| pieces(run, PIECE.1 * style.width).map(move |range| (run, range))).collect();
        let hulls: Vec<Rect> = pieces.iter().map(|(run, range)| hull(&run[range.clone()])).collect();
        let steps = runs
            .iter()
            .flat_map(|run| run.windows(2))
            .map(|own| Vec2::new(own[1][0] - own[0][0], own[1][1] - own[0][1]));
        let across: f64 = hulls.iter().map(|own| own.size().to_vec2().length()).sum();
        let bounds =
            hulls.iter().map(|own| transform.transform_rect_bbox(own.inflate(style.width / 2.0, style.width / 2.0)));
        if steps.map(Vec2::length).sum::<f64>() > SCRIBBLE * across {
            return if style.join == Join::Round { self.scribble(&runs, style, transform) } else { Ok(None) };
        }
        if share_in_piles(bounds) < LEAST_PILED {
            return Ok(None);
        }
        let parts = pieces.into_iter().map(|(run, range)| {
            let ends = [range.start > 0, range.end < run.len()].map(|is_cut| is_cut.then_some(Cap::Butt));
            self.traced(&Figure::Stroke(Centerline::Points(&run[range]), StrokeStyle { ends, ..style }), transform)
        });
        united(parts.collect::<Result<_>>()?, self.fit.view, self.stop).map(Some)
    }
}

/// Each shares its last segment with the next, so that every join is in one of them.
fn pieces(points: &[[f64; 2]], length: f64) -> impl Iterator<Item = Range<usize>> {
    let from = move |start: usize| {
        let mut bounds = NOWHERE;
        let is_enough = |(count, &[x, y]): (usize, &[f64; 2])| {
            bounds = including(bounds, Point::new(x, y));
            count >= PIECE.0 && bounds.size().max_side() >= length
        };
        start..(1..).zip(&points[start..]).position(is_enough).map_or(points.len(), |last| start + last + 1)
    };
    std::iter::successors(Some(from(0)), move |last| (last.end < points.len()).then(|| from(last.end - 2)))
}
