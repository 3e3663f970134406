//! What is kept of an object's edges.

use kurbo::{Point, Rect};

use crate::base::tolerance::ROUNDING;
use crate::geometry::{Moments, Outline, Segment, Tally, contours, is_sliver};

#[derive(Debug, Default, Clone, Copy)]
pub struct Measures {
    visible: Moments,
    /// Within the view, if nothing hid it.
    pub full: Moments,
}

impl Measures {
    /// If nothing is hidden, this is exactly [`Self::full`].
    pub fn visible(&self) -> &Moments {
        if self.visible.area() >= self.full.area() * (1.0 - ROUNDING) { &self.full } else { &self.visible }
    }
}

/// x0, y0, x1 and y1 from `origin`, or NaN for nothing.
pub fn corners(moments: &Moments, origin: Point) -> [f64; 4] {
    moments
        .bounds()
        .map(|bounds| bounds - origin.to_vec2())
        .map_or([f64::NAN; 4], |Rect { x0, y0, x1, y1 }| [x0, y0, x1, y1])
}

impl Tally for Measures {
    const NEEDS_VISIBLE: bool = true;
    const NEEDS_WHOLE: bool = true;
    const FROM_MOMENTS: Option<fn([Moments; 2]) -> Self> = Some(|[full, visible]| Self { visible, full });

    #[inline]
    fn add_whole(&mut self, edge: &Segment, sliver: f64, _: bool) {
        self.full.add(edge, sliver);
    }

    #[inline]
    fn add_visible(&mut self, edge: &Segment, sliver: f64, _: bool) {
        self.visible.add(edge, sliver);
    }

    #[inline]
    fn add(&mut self, edge: &Segment, sliver: f64, shows: bool) {
        let mut own = Moments::default();
        own.add(edge, sliver);
        self.full.merge(&own);
        if shows {
            self.visible.merge(&own);
        }
    }

    fn merge(&mut self, other: Self) {
        self.visible.merge(&other.visible);
        self.full.merge(&other.full);
    }

    fn forget_whole(&mut self) {
        self.full = Moments::default();
    }
}

/// The edges of the visible part, or else of the whole object. With `CUTS`, also those where the work was divided.
#[derive(Default, Clone)]
pub struct KeptEdges<const VISIBLE: bool, const CUTS: bool = false> {
    pub edges: Vec<Segment>,
    /// The widest that came with an edge.
    sliver: f64,
}

impl<const VISIBLE: bool, const CUTS: bool> KeptEdges<VISIBLE, CUTS> {
    /// Heights within `rounding` count as one.
    pub fn outline(self, rounding: f64) -> Outline {
        let mut contours = contours(&self.edges, rounding);
        contours.retain(|contour| self.sliver <= rounding || !is_sliver(contour, self.sliver));
        Outline(contours)
    }

    fn keep(&mut self, edge: &Segment, sliver: f64, is_kept: bool) {
        self.edges.extend(is_kept.then_some(edge));
        self.sliver = self.sliver.max(sliver);
    }
}

impl<const VISIBLE: bool, const CUTS: bool> Tally for KeptEdges<VISIBLE, CUTS> {
    const NEEDS_VISIBLE: bool = VISIBLE;

    fn add_whole(&mut self, edge: &Segment, sliver: f64, is_cut: bool) {
        self.keep(edge, sliver, !VISIBLE && (CUTS || !is_cut));
    }

    fn add_visible(&mut self, edge: &Segment, sliver: f64, is_cut: bool) {
        self.keep(edge, sliver, VISIBLE && (CUTS || !is_cut));
    }

    fn merge(&mut self, other: Self) {
        self.edges.extend(other.edges);
        self.sliver = self.sliver.max(other.sliver);
    }
}
