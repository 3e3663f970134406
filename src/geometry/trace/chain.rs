//! The lines, arcs and curves that a pen draws beside.

use kurbo::{Point, Vec2};

use crate::geometry::curve::{Segment, Spline};

/// A segment of a chain, or an even part of a curve.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// A curve has its chord here. The curvature is then infinite if a pen reaches its centres, and else 0.
    pub segment: Segment,
    pub tangents: [Vec2; 2],
    /// Whether its start and its end lie within a curve, where any turn is joined round.
    pub smooth: [bool; 2],
    /// Whether the corner at its end has no join. That holds for one direction only.
    pub is_pinched: bool,
    pub(super) curve: Option<LinkCurve>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct LinkCurve {
    /// The lengths of the first and the last leg.
    outer: [f64; 2],
    /// The chord would not tell it. Rounding may be all that parts the ends of a tiny curve.
    middle: Vec2,
    weight: f64,
    turning: f64,
}

impl Link {
    #[inline(always)]
    pub fn new(segment: Segment, smooth: [bool; 2]) -> Self {
        Self { segment, tangents: segment.tangents(), smooth, is_pinched: false, curve: None }
    }

    /// `tight` is the sign of the curvature if a pen reaches the centres, and else 0.
    #[inline]
    pub fn curved(curve: Spline, turning: f64, tight: f64) -> Self {
        if turning == 0.0 {
            let tangents = [curve.tangents()[0]; 2];
            return Self { tangents, ..Self::new(Segment::line(curve.start(), curve.end), [true; 2]) };
        }
        let (tangents @ [first, last], curvature) = (curve.tangents(), if tight == 0.0 { 0.0 } else { tight / 0.0 });
        let outer = [curve.legs[0].dot(first), curve.legs[2].dot(last)];
        let own = LinkCurve { outer, middle: curve.legs[1], weight: curve.weight, turning };
        let segment = Segment { from: curve.start(), to: curve.end, curvature };
        Self { segment, tangents, smooth: [true; 2], is_pinched: false, curve: Some(own) }
    }

    /// Its curve and the turning of that, if it is one.
    #[inline]
    pub fn spline(&self) -> Option<(Spline, f64)> {
        let LinkCurve { outer: [first, last], middle, weight, turning } = self.curve?;
        let legs = [self.tangents[0] * first, middle, self.tangents[1] * last];
        Some((Spline { end: self.segment.to, legs, weight }, turning))
    }

    /// Enlarges a line or a curve about the origin.
    pub fn scale(&mut self, factor: f64) {
        [&mut self.segment.from, &mut self.segment.to]
            .into_iter()
            .for_each(|end| *end = (end.to_vec2() * factor).to_point());
        if let Some(LinkCurve { outer, middle, .. }) = &mut self.curve {
            (*outer, *middle) = (outer.map(|leg| leg * factor), *middle * factor);
        }
    }

    /// No point of it is further from its start.
    pub(super) fn length_bound(&self) -> f64 {
        self.segment.chord().length() + self.curve.map_or(0.0, |own| own.outer[0] + own.outer[1])
    }

    #[inline]
    pub(super) fn is_straight(&self) -> bool {
        self.segment.curvature == 0.0 && self.curve.is_none()
    }

    #[inline(always)]
    pub(super) fn reversed(&self) -> Self {
        let ([first, last], [start, end]) = (self.tangents, self.smooth);
        let curve = self.curve.map(|own| LinkCurve { outer: [own.outer[1], own.outer[0]], middle: -own.middle, ..own });
        Self {
            segment: self.segment.reversed(),
            tangents: [-last, -first],
            smooth: [end, start],
            is_pinched: false,
            curve,
        }
    }
}

/// Those of contours whose every turn is joined round.
pub fn smooth_links(contours: &[Vec<Segment>]) -> Vec<Vec<Link>> {
    contours.iter().map(|contour| contour.iter().map(|&edge| Link::new(edge, [true; 2])).collect()).collect()
}

/// Links end to end. Those between points are made as they are needed, which spares them all that a curve needs.
pub trait Chain {
    fn links(&self) -> usize;
    fn link(&self, number: usize) -> Link;
    fn turn_round(&mut self);
}

impl Chain for [Link] {
    fn links(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn link(&self, number: usize) -> Link {
        self[number]
    }

    fn turn_round(&mut self) {
        self.reverse();
        self.iter_mut().for_each(|link| *link = link.reversed());
    }
}

/// Each must differ from the next.
impl Chain for [Point] {
    fn links(&self) -> usize {
        self.len() - 1
    }

    #[inline(always)]
    fn link(&self, number: usize) -> Link {
        Link::new(Segment::line(self[number], self[number + 1]), [false; 2])
    }

    fn turn_round(&mut self) {
        self.reverse();
    }
}
