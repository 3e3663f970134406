//! Walks a region's tree down to one outline.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use kurbo::{Affine, Point, Rect};

use super::contour::Outline;
use super::offset::{offset, without_slivers};
use super::overlay::Overlayer;
use super::pen::{Gauge, Pen, overflow};
use super::smooth::smooth;
use super::trace::trace;
use super::{TOLERANCE, thin};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::{Stop, deeper, threads};
use crate::geometry::{Boolean, Figure, Geometry, stretches};

/// A tip that moves less than this between two passes has been found.
const TIP_SETTLED: f64 = 0.005;
/// A vertex that turns by more than 100 degrees is a tip.
const TIP_COSINE: f64 = 0.17;
const MAX_PASSES: usize = 4;
/// In a larger outline, rounding makes false tips.
const WIDEST_FOR_TIPS: f64 = 1e8;

/// Finds outlines that are right within one rectangle of the working space.
pub struct Resolver<'a> {
    gauge: Gauge<'a>,
    overlayer: Overlayer<'a>,
    stop: &'a Stop,
    vertices: AtomicUsize,
    curved: AtomicBool,
}

impl<'a> Resolver<'a> {
    pub fn new(view: Rect, stop: &'a Stop) -> Self {
        let overlayer = Overlayer::new(view, stop);
        Self { gauge: Gauge::new(view), overlayer, stop, vertices: 0.into(), curved: false.into() }
    }

    pub fn with_tolerance(mut self, tolerance: f64) -> Self {
        self.gauge.tolerance = tolerance;
        self
    }

    /// An outline with the region's area after `then`. It may have edges that enclose nothing.
    pub fn outline(&self, geometry: &Geometry, then: Affine) -> Result<Outline> {
        self.stop.check()?;
        let outline = match geometry {
            Geometry::Empty => Outline::default(),
            Geometry::Leaf(figure, transform) => {
                let mut pen = Pen::new(then * *transform, self.gauge);
                let outline = trace(figure, &mut pen, &self.overlayer)?;
                self.curved.fetch_or(pen.curved, Ordering::Relaxed);
                outline
            }
            Geometry::Boolean(operation, operands) => {
                let each = |operand| deeper(|| self.outline(operand, then));
                let outlines = threads::try_map(operands.iter().collect(), each)?;
                return self.overlayer.combine(*operation, outlines);
            }
            Geometry::Offset { base, inner, outer, transform } => {
                self.curved.store(true, Ordering::Relaxed);
                let distances: Vec<_> = [*outer].into_iter().chain(*inner).collect();
                let outlines = deeper(|| self.offsets(base, &distances, then * *transform))?;
                outlines.into_iter().reduce(Outline::with_hole).unwrap_or_default()
            }
            Geometry::Smooth { operation, operands, radius, transform } => {
                self.curved.store(true, Ordering::Relaxed);
                deeper(|| self.smooth(*operation, operands, *radius, then * *transform))?
            }
        };
        if self.vertices.fetch_add(outline.vertex_count(), Ordering::Relaxed) > limits::VERTICES {
            refuse!("the outlines of one draw need more than the limit of {} vertices", limits::VERTICES);
        }
        Ok(outline)
    }

    /// An outline whose every edge parts inside from outside, fit to measure distances from.
    ///
    /// Where two curves meet at a sharp tip, flattening moves the tip by many times the tolerance.
    /// So the curves are flattened again, more finely round the tips, until these settle.
    pub fn boundary(&self, geometry: &Geometry, then: Affine) -> Result<Outline> {
        let mut tips: Vec<Point> = Vec::new();
        for pass in 1.. {
            let flattened = |tolerance| -> Result<_> {
                let gauge = Gauge { tips: &tips, tolerance, ..self.gauge };
                let resolver = Resolver { gauge, ..Resolver::new(gauge.view, self.stop) };
                Ok((resolver.outline(geometry, then)?, resolver.curved.into_inner()))
            };
            let (mut outline, curved) = flattened(self.gauge.tolerance)?;
            if curved && matches!(geometry, Geometry::Boolean(..) | Geometry::Smooth { .. }) {
                outline = thin::without_false_pieces(outline, self.gauge.tolerance, |finer| Ok(flattened(finer)?.0))?;
            }
            let is_known = |tip: &Point| {
                let nearby = &tips[tips.partition_point(|known| known.x < tip.x - TIP_SETTLED)..];
                let mut nearby = nearby.iter().take_while(|known| known.x <= tip.x + TIP_SETTLED);
                nearby.any(|known| (known.y - tip.y).abs() <= TIP_SETTLED)
            };
            let can_move = curved
                && !matches!(geometry, Geometry::Leaf(Figure::Box(_), _))
                && outline.bounds().is_some_and(|bounds| bounds.size().max_side() < WIDEST_FOR_TIPS);
            let found: Vec<_> = outline.sharp_vertices(TIP_COSINE).filter(|tip| can_move && !is_known(tip)).collect();
            if found.is_empty() || pass == MAX_PASSES {
                return without_slivers(outline, self.gauge.view, &self.overlayer);
            }
            tips.extend(found);
            tips.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        unreachable!("the last pass returns")
    }

    /// The region grown by each of `distances`, which are measured before `then`.
    pub fn offsets(&self, base: &Geometry, distances: &[f64], then: Affine) -> Result<Vec<Outline>> {
        if let Some(grown) = distances.iter().map(|&d| base.offset_in_closed_form(d)).collect::<Option<Vec<_>>>() {
            return grown.iter().map(|geometry| self.outline(geometry, then)).collect();
        }
        let reach = distances.iter().fold(0.0, |most: f64, distance| most.max(distance.abs()));
        let Some(frame) = self.round_frame(&[base], reach, then)? else {
            return Ok(vec![Outline::default(); distances.len()]);
        };
        let resolver = self.nested(frame.surroundings);
        let (boundary, gauge) = (resolver.boundary(base, frame.into)?, Gauge { view: frame.view, ..resolver.gauge });
        let overlayer = Overlayer::new(frame.view, self.stop);
        let grown = distances.iter().map(|distance| offset(&boundary, distance * frame.scale, gauge, &overlayer));
        grown.map(|outline| Ok(outline?.transformed(frame.back).clipped(self.gauge.view))).collect()
    }

    fn smooth(&self, operation: Boolean, [a, b]: &[Geometry; 2], radius: f64, then: Affine) -> Result<Outline> {
        let Some(frame) = self.round_frame(&[a, b], 1.5 * radius, then)? else { return Ok(Outline::default()) };
        let resolver = self.nested(frame.surroundings);
        let (a, b) = threads::join(|| resolver.boundary(a, frame.into), || resolver.boundary(b, frame.into));
        let overlayer = Overlayer::new(frame.view, self.stop);
        let gauge = Gauge { tolerance: resolver.gauge.tolerance.max(TOLERANCE), ..Gauge::new(frame.view) };
        let outline = smooth(operation, [a?, b?], radius * frame.scale, gauge, &overlayer, self.stop)?;
        Ok(outline.transformed(frame.back).clipped(self.gauge.view))
    }

    /// For the parts that a region is grown from. Their errors add up, so it is finer than a coarse tolerance.
    fn nested(&self, view: Rect) -> Self {
        Self::new(view, self.stop).with_tolerance((self.gauge.tolerance / 8.0).max(TOLERANCE.min(self.gauge.tolerance)))
    }

    /// The frame for a region that depends on `parts` within `reach` of each point, unless they are empty.
    fn round_frame(&self, parts: &[&Geometry], reach: f64, then: Affine) -> Result<Option<RoundFrame>> {
        let scale = stretches(then).0;
        let into = Affine::scale(scale) * Affine::translate(-(then.inverse() * self.gauge.view.center()).to_vec2());
        let back = then * into.inverse();
        let Some(bounds) = parts.iter().filter_map(|part| part.rough_bounds(into)).reduce(|a, b| a.union(b)) else {
            return Ok(None);
        };
        let reach = reach * scale + 1.0;
        let view = back.inverse().transform_rect_bbox(self.gauge.view).intersect(bounds.inflate(reach, reach));
        let surroundings = view.inflate(reach, reach).intersect(bounds.inflate(1.0, 1.0));
        if !(view.is_finite() && surroundings.is_finite() && back.is_finite()) {
            return Err(overflow());
        }
        Ok(Some(RoundFrame { scale, into, back, view, surroundings }))
    }
}

/// A space where a region's own circles are round, at a scale where going back shrinks every error.
struct RoundFrame {
    scale: f64,
    into: Affine,
    back: Affine,
    /// Where the result is wanted.
    view: Rect,
    /// Where the parts that decide it lie.
    surroundings: Rect,
}
