//! Text as a figure: the outlines of glyphs, each in its place. Lengths are in ems, and y grows downward.

use std::sync::Arc;

use kurbo::{BezPath, ParamCurve, ParamCurveExtrema, PathEl, Rect, Shape, Vec2};

use super::prepared::Prepared;
use crate::base::tolerance::{GLYPH_CLEARANCE, NEGLIGIBLE};
use crate::geometry::curve::points_of;

/// A glyph is covered by this many level strips, which tell whether it can touch its neighbour.
const STRIPS: usize = 16;

/// Of more glyphs than this, some count as touching. Finding out would take long, and could not be interrupted.
const MANY_GLYPHS: usize = 1 << 20;

#[derive(Debug)]
pub struct Glyph {
    /// Filled by the nonzero rule.
    pub outline: BezPath,
    pub bounds: Rect,
    /// Whether it encloses nothing. A colour glyph may have a line across it, only to give it bounds.
    pub is_blank: bool,
    strips: Vec<Rect>,
    pub prepared: Prepared,
}

impl Glyph {
    pub fn new(outline: BezPath) -> Self {
        let bounds = outline.bounding_box();
        let pitch = bounds.height() / STRIPS as f64;
        let mut strips = [None::<Rect>; STRIPS];
        for segment in outline.segments() {
            for piece in (0..STRIPS).map(|piece| piece as f64) {
                let own = segment.subsegment(piece / STRIPS as f64..(piece + 1.0) / STRIPS as f64);
                let own = ParamCurveExtrema::bounding_box(&own);
                let [first, last] = [own.y0, own.y1].map(|y| (((y - bounds.y0) / pitch) as usize).min(STRIPS - 1));
                for (row, strip) in strips.iter_mut().enumerate().take(last + 1).skip(first) {
                    let top = bounds.y0 + row as f64 * pitch;
                    let part = Rect::new(own.x0, top, own.x1, top + pitch);
                    *strip = Some(strip.map_or(part, |strip| strip.union(part)));
                }
            }
        }
        let is_blank = outline.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).all(is_straight);
        Self {
            outline,
            bounds,
            is_blank,
            strips: strips.into_iter().flatten().collect(),
            prepared: Prepared::default(),
        }
    }

    /// Whether it may touch `other` when that is moved by `shift`.
    fn may_touch(&self, other: &Self, shift: Vec2) -> bool {
        let near = |a: &Rect, b: &Rect| a.inflate(GLYPH_CLEARANCE, GLYPH_CLEARANCE).overlaps(*b + shift);
        near(&self.bounds, &other.bounds) && self.strips.iter().any(|a| other.strips.iter().any(|b| near(a, b)))
    }
}

/// Whether all of a contour's points lie on one line.
fn is_straight(contour: &[PathEl]) -> bool {
    let start = contour[0].end_point().unwrap_or_default();
    let mut steps = contour.iter().flat_map(points_of).map(|point| point - start);
    steps
        .find(|step| *step != Vec2::ZERO)
        .is_none_or(|first| steps.all(|step| first.cross(step).abs() <= NEGLIGIBLE * first.length()))
}

#[derive(Debug, Clone, Copy)]
pub struct PlacedGlyph {
    /// Its index in [`SetText::glyphs`].
    pub glyph: u32,
    /// The first of the characters that it shows.
    pub character: u32,
    /// Its origin, if lines had no height.
    pub at: Vec2,
    /// How many line heights lower it lies.
    pub row: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct SetText<'a> {
    pub glyphs: &'a [Arc<Glyph>],
    /// Line by line, from the top.
    pub placed: &'a [PlacedGlyph],
    pub line_height: f64,
    /// Whether no two glyphs touch, so that their areas add up.
    pub is_apart: bool,
}

impl<'a> SetText<'a> {
    /// Each glyph and its origin.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (&'a Glyph, Vec2)> {
        self.placed.iter().map(move |placed| {
            (&*self.glyphs[placed.glyph as usize], placed.at + Vec2::new(0.0, f64::from(placed.row) * self.line_height))
        })
    }

    pub fn bounds(self) -> Rect {
        self.iter().map(|(glyph, at)| glyph.bounds + at).reduce(|a, b| a.union(b)).unwrap_or_default()
    }
}

/// A line height above which no two glyphs touch. It is infinite if two on one line may.
pub fn clear_line_height(glyphs: &[Arc<Glyph>], placed: &[PlacedGlyph]) -> f64 {
    if placed.len() > MANY_GLYPHS {
        return f64::INFINITY;
    }
    let glyph = |placed: &PlacedGlyph| &glyphs[placed.glyph as usize];
    let bounds = |placed: &PlacedGlyph| glyph(placed).bounds + placed.at;
    let (mut height, mut lowest, mut last_row) = (f64::NEG_INFINITY, f64::NEG_INFINITY, f32::NEG_INFINITY);
    for line in placed.chunk_by(|a, b| a.row == b.row) {
        // Each glyph is compared with the few before it, and must lie right of all the others.
        let mut passed = f64::NEG_INFINITY;
        for (index, own) in line.iter().enumerate() {
            let near = index.saturating_sub(3);
            passed = near.checked_sub(1).map_or(passed, |earlier| passed.max(bounds(&line[earlier]).x1));
            if bounds(own).x0 <= passed + GLYPH_CLEARANCE
                || line[near..index].iter().any(|other| glyph(own).may_touch(glyph(other), other.at - own.at))
            {
                return f64::INFINITY;
            }
        }
        if line[0].row < last_row + 1.0 {
            return f64::INFINITY;
        }
        let all = line.iter().map(bounds).reduce(|a, b| a.union(b)).unwrap_or_default();
        (height, lowest, last_row) = (height.max(lowest - all.y0 + GLYPH_CLEARANCE), lowest.max(all.y1), line[0].row);
    }
    height
}
