//! What shows of each draw in one image: its outline less those above it.

use std::ops::Range;

use kurbo::Rect;

use super::Annotator;
use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::geometry::polygons::{Outline, Overlayer, Resolver, without_slivers};
use crate::geometry::{Boolean, Geometry};
use crate::scene::{Call, Order};

/// Flattening for a visible part with a tip so sharp that the usual one would move it.
const FINE_TOLERANCE: f64 = 2e-5;
/// The cosines of turns of 170 and of 179.5 degrees: a sharp tip, and what may be a sliver.
const TIP_COSINE: f64 = 0.985;
const SLIVER_COSINE: f64 = 0.999_96;
/// Draws are looked up in a grid with at most this many cells along a side.
const MAX_CELLS: usize = 64;

struct Entry<'a> {
    call: &'a Call,
    element: usize,
    id: u32,
    /// It reaches a little past the frame, so that it crosses the edges of what is cut off there.
    outline: Outline,
    /// The part within the frame, if that is not all.
    framed: Option<Outline>,
    bounds: Option<Rect>,
}

/// The draws of one image that annotations see, from the bottom up.
pub struct Stack<'a> {
    annotator: &'a Annotator,
    stop: &'a Stop,
    refines: bool,
    entries: Vec<Entry<'a>>,
    /// For each cell of a square grid over the view, the entries whose bounds reach it.
    cells: Vec<Vec<u32>>,
    side: usize,
}

impl<'a> Stack<'a> {
    pub fn new(annotator: &'a Annotator, order: &Order, image: u32, tolerance: f64, stop: &'a Stop) -> Result<Self> {
        let mut draws = Vec::new();
        for run in order.stacked(image..image + 1) {
            let call = &*annotator.scene.calls()[run.call as usize];
            let seen = run.elements.filter(|&element| call.paint.label.is_some() && call.is_used(element as usize));
            draws.extend(seen.map(|element| (call, element as usize, annotator.objects.id(image, run.call, element))));
        }
        let entries = threads::try_map(draws, |(call, element, id)| {
            let outline = outline(annotator, &call.painted_region(element), tolerance, stop)?;
            let framed = framed(annotator, &outline, stop)?;
            Ok(Entry { call, element, id, bounds: framed.as_ref().unwrap_or(&outline).bounds(), outline, framed })
        })?;
        let side = (entries.len() / 8).isqrt().clamp(1, MAX_CELLS);
        let refines = tolerance > crate::geometry::polygons::TOLERANCE;
        let mut stack = Self { annotator, stop, refines, entries, cells: vec![Vec::new(); side * side], side };
        for place in 0..stack.entries.len() {
            for cell in stack.entries[place].bounds.map(|bounds| stack.cells_over(bounds)).into_iter().flatten() {
                stack.cells[cell].push(place as u32);
            }
        }
        Ok(stack)
    }

    fn cells_over(&self, bounds: Rect) -> impl Iterator<Item = usize> + use<> {
        let (frame, side) = (self.annotator.frame(), self.side);
        let cell = |at: f64, start: f64, length: f64| (((at - start) / length * side as f64) as usize).min(side - 1);
        let columns = cell(bounds.x0, frame.x0, frame.width())..=cell(bounds.x1, frame.x0, frame.width());
        let rows = cell(bounds.y0, frame.y0, frame.height())..=cell(bounds.y1, frame.y0, frame.height());
        rows.flat_map(move |row| columns.clone().map(move |column| row * side + column))
    }

    /// The places of the objects, by id.
    pub fn objects(&self) -> Vec<usize> {
        let mut places: Vec<_> = (0..self.entries.len()).filter(|&place| self.entries[place].id > 0).collect();
        places.sort_by_key(|&place| self.entries[place].id);
        places
    }

    pub fn geometry(&self, place: usize) -> Geometry<'a> {
        self.entries[place].call.painted_region(self.entries[place].element)
    }

    pub fn full(&self, place: usize) -> Result<Outline> {
        self.cleaned(self.in_frame(place))
    }

    fn in_frame(&self, place: usize) -> Outline {
        self.entries[place].framed.as_ref().unwrap_or(&self.entries[place].outline).clone()
    }

    pub fn visible(&self, place: usize) -> Result<Outline> {
        let (visible, hidden) =
            self.less_those_above(place, self.in_frame(place), |place| Ok(self.entries[place].outline.clone()))?;
        if !(self.refines && hidden) || visible.sharp_vertices(TIP_COSINE).next().is_none() {
            return self.cleaned(visible);
        }
        let fine = |place| outline(self.annotator, &self.geometry(place), FINE_TOLERANCE, self.stop);
        // Among many neighbours some tip is always sharp, and hardly ever the one that sets the box.
        let sets_box =
            |tip: kurbo::Point| visible.bounds().is_some_and(|bounds| !bounds.inflate(-0.5, -0.5).contains(tip));
        if visible.sharp_vertices(TIP_COSINE).any(sets_box) {
            let whole = fine(place)?;
            self.cleaned(
                self.less_those_above(place, framed(self.annotator, &whole, self.stop)?.unwrap_or(whole), fine)?.0,
            )
        } else {
            self.cleaned(visible)
        }
    }

    /// Also returns whether anything lay over it. Takes ever larger bites from the top, until nothing is left.
    fn less_those_above(
        &self,
        place: usize,
        mut visible: Outline,
        outline: impl Fn(usize) -> Result<Outline>,
    ) -> Result<(Outline, bool)> {
        let mut hidden = false;
        let (mut top, mut bite) = (self.entries.len(), 16);
        while let (Some(bounds), true) = (visible.bounds(), top > place + 1) {
            let bottom = top.saturating_sub(bite).max(place + 1);
            let mut above = self.overlapping(bounds, bottom..top);
            let mut count = 1;
            while let (Some(bounds), false) = (visible.bounds(), above.is_empty()) {
                let largest = above.split_off(above.len().saturating_sub(count));
                let reaching =
                    largest.into_iter().filter(|&other| self.entries[other].bounds.is_some_and(|b| b.overlaps(bounds)));
                let operands = [Ok(visible)].into_iter().chain(reaching.map(&outline)).collect::<Result<_>>()?;
                (visible, hidden, count) = (self.overlayer().combine(Boolean::Subtract, operands)?, true, count * 4);
            }
            (top, bite) = (bottom, bite * 4);
        }
        Ok((visible, hidden))
    }

    /// The entries among `places` that reach `bounds`, the largest last.
    fn overlapping(&self, bounds: Rect, places: Range<usize>) -> Vec<usize> {
        let mut found = Vec::new();
        for cell in self.cells_over(bounds).map(|cell| &self.cells[cell]) {
            let from_start = &cell[cell.partition_point(|&place| (place as usize) < places.start)..];
            found.extend(from_start.iter().map(|&place| place as usize).take_while(|&place| place < places.end));
        }
        let shared = |place: usize| self.entries[place].bounds.map_or(0.0, |other| other.intersect(bounds).area());
        found.retain(|&place| shared(place) > 0.0);
        found.sort_by(|&a, &b| shared(a).total_cmp(&shared(b)).then(a.cmp(&b)));
        found.dedup();
        found
    }

    fn overlayer(&self) -> Overlayer<'a> {
        Overlayer::new(self.annotator.view.clip(), self.stop)
    }

    /// Without the slivers that coincident edges leave, which would stretch a box.
    fn cleaned(&self, outline: Outline) -> Result<Outline> {
        let is_short = |(a, b): (kurbo::Point, kurbo::Point)| (a - b).hypot2() < 1e-10;
        if outline.sharp_vertices(SLIVER_COSINE).next().is_none() && !outline.edges().any(is_short) {
            return Ok(outline);
        }
        Ok(without_slivers(outline, self.annotator.view.clip(), &self.overlayer())?.clipped(self.annotator.frame()))
    }
}

fn outline(annotator: &Annotator, geometry: &Geometry, tolerance: f64, stop: &Stop) -> Result<Outline> {
    Resolver::new(annotator.view.clip(), stop).with_tolerance(tolerance).outline(geometry, annotator.view.to_pixels)
}

/// The part of an outline within the frame, unless that is all of it. Clipping would leave edges that enclose nothing.
fn framed(annotator: &Annotator, whole: &Outline, stop: &Stop) -> Result<Option<Outline>> {
    let frame @ Rect { x0, y0, x1, y1 } = annotator.frame();
    if whole.bounds().is_none_or(|bounds| frame.contains_rect(bounds)) {
        return Ok(None);
    }
    let corners = Outline(vec![[(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(kurbo::Point::from).into()]);
    Overlayer::new(annotator.view.clip(), stop).combine(Boolean::Intersect, vec![whole.clone(), corners]).map(Some)
}
