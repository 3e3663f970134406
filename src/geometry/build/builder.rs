//! Walks a region's tree, and gives its leaves their edges.

use std::cell::Cell;

use kurbo::{Affine, Rect};

use super::cache::{PathCache, PathKey};
use super::shared::SIZE as EXAMINED_SIZE;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::runtime::{Stop, deeper, require};
use crate::base::tolerance::{CORNERS_FIT, FINEST_FIT, ROUNDING, SLIVER};
use crate::geometry::boolean::{Clip, Csg, Leaf, Outline, PLANE, Winding, is_sliver, simplified};
use crate::geometry::curve::{Curve, Fit, Segment, similarity_scale};
use crate::geometry::offset::smooth::{self, Blob};
use crate::geometry::offset::{Frame, Hairpins, Offsetter};
use crate::geometry::region::{Boolean, Centerline, Corners, Figure, Geometry, Join, SetText};
use crate::geometry::trace::{Edges, Pen, overflow, too_many_edges, trace};

/// A larger path is fitted for each draw, and only where it is in view.
const LARGEST_KEPT_PATH: f64 = 4096.0;
/// A kept path of up to this many edges is checked for overlaps. Without them, no draw of it needs a sweep.
const FEW_EDGES: usize = 2048;
/// Curves are not fitted again if that would give more edges than this.
const MAX_REFINED_EDGES: f64 = 1e6;

/// Builds regions that are right within one rectangle of a working space, whose unit is about a pixel.
pub struct Builder<'a> {
    fit: Fit,
    pub(super) stop: &'a Stop,
    pub(super) paths: &'a PathCache,
    /// Whether any arcs so far stand for another kind of curve.
    fitted: Cell<bool>,
    edges: Cell<usize>,
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn new(view: Rect, paths: &'a PathCache, stop: &'a Stop) -> Self {
        Self { fit: Fit::new(view), stop, paths, fitted: false.into(), edges: 0.into() }
    }

    /// Lets curves stray this far.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { fit: Fit { tolerance, ..self.fit }, ..self }
    }

    /// Whether any arcs that it has made stand for another kind of curve.
    pub fn has_fitted(&self) -> bool {
        self.fitted.get()
    }

    /// For the parts that another region is made from.
    fn nested(&self, fit: Fit) -> Self {
        Self { fit, ..Self::new(fit.view, self.paths, self.stop) }
    }

    /// The region after `then`.
    pub fn region(&self, geometry: &Geometry, then: Affine) -> Result<Csg> {
        self.stop.check()?;
        match geometry {
            Geometry::Empty => Ok(Csg::constant(false)),
            Geometry::Leaf(figure, transform) => self.figure(figure, then * *transform),
            Geometry::Boolean(operation, operands) => deeper(|| {
                let mut failure = None;
                let needed = geometry.bounds_beside_long_operand(then).filter(Rect::is_finite);
                let built = operands.iter().map(|operand| match (operand, needed) {
                    (Geometry::Leaf(figure, own), Some(needed)) if figure.is_long() => {
                        self.near(figure, then * *own, needed)
                    }
                    _ => self.region(operand, then),
                });
                let csg = Csg::boolean(*operation, built.map_while(|built| built.map_err(|e| failure = Some(e)).ok()));
                failure.map_or(Ok(csg), Err)
            }),
            Geometry::Offset { base, inner: None, outer, corners, transform } => {
                deeper(|| self.offsets(base, [*outer], *corners, then * *transform)).map(|[grown]| grown)
            }
            Geometry::Offset { base, inner: Some(inner), outer, corners, transform } => {
                let sides = deeper(|| self.offsets(base, [*outer, *inner], *corners, then * *transform))?;
                Ok(Csg::boolean(Boolean::Subtract, sides))
            }
            Geometry::Smooth { transform, .. } => deeper(|| self.smooth(geometry, then * *transform)),
        }
    }

    /// The region after `then`, ready to cut many others.
    pub fn clip(&self, geometry: &Geometry, then: Affine) -> Result<Clip> {
        let builder = self.nested(self.fit);
        Ok(Clip::new(builder.region(geometry, then)?, self.fit.view, builder.fitted.get()))
    }

    /// A clip as far as it matters within `rect`. It is a constant if it does not cut that.
    #[inline]
    pub fn part_of_clip(&self, clip: &Clip, rect: Rect) -> Csg {
        let csg = clip.near(rect);
        self.fitted.set(self.fitted.get() | (clip.is_fitted && csg.as_constant().is_none()));
        csg
    }

    /// A chain of smooth booleans, whose radii are measured before `then`.
    fn smooth(&self, geometry: &Geometry, then: Affine) -> Result<Csg> {
        let (first, steps) = smooth::chain(geometry);
        let reach = smooth::REACH * steps.iter().map(|step| step.radius).sum::<f64>();
        let frame = Frame::new(then, self.fit.view, reach);
        // Fitting a smooth operand again would double the time with each level.
        let outline = |operand: &Geometry| self.outline_in(operand, frame, !operand.has_smooth_boolean());
        let mut blob = Blob::new(outline(first)?, Fit { view: frame.surroundings, ..self.fit }, self.stop);
        for step in steps {
            blob.apply(step.operation, outline(step.operand)?, step.radius * frame.scale)?;
        }
        self.fitted.set(true);
        self.placed(blob.finish(), frame.back)
    }

    /// A whole region after `transform`.
    fn placed(&self, csg: Csg, transform: Affine) -> Result<Csg> {
        match csg {
            _ if transform == Affine::IDENTITY => self.counted(csg),
            Csg::Leaf(leaf) => {
                let mut pen = Pen::new(transform, Edges::new(self.fit, leaf.edges.len()));
                for chain in leaf.edges.chunk_by(|edge, next| edge.to == next.from) {
                    pen.move_to(chain[0].from);
                    chain.iter().for_each(|edge| pen.arc_to(edge.to, edge.curvature));
                }
                self.finish(pen, leaf.rule, false)
            }
            Csg::Boolean(operation, operands) => {
                let operands = operands.into_iter().map(|operand| self.placed(operand, transform));
                Ok(Csg::boolean(operation, operands.collect::<Result<Vec<_>>>()?))
            }
        }
    }

    /// The boundary of the region after `then`, each point of it within the tolerance.
    pub fn outline(&self, geometry: &Geometry, then: Affine) -> Result<Outline> {
        let frame =
            Frame { scale: 1.0, reach: f64::INFINITY, into: then, back: Affine::IDENTITY, surroundings: self.fit.view };
        self.outline_in(geometry, frame, true)
    }

    /// The region grown by each of `distances`, which are measured before `then`.
    pub fn offsets<const N: usize>(
        &self,
        base: &Geometry,
        distances: [f64; N],
        corners: Corners,
        then: Affine,
    ) -> Result<[Csg; N]> {
        let mut grown = distances.map(|_| Csg::constant(false));
        let mut prepared = None;
        for (grown, distance) in grown.iter_mut().zip(distances) {
            if let Some(figure) = base.offset_in_closed_form(distance, corners) {
                *grown = self.region(&figure, then)?;
            } else if distance == 0.0 {
                *grown = self.region(base, then)?;
            } else {
                let reach = distances.iter().fold(0.0, |reach, distance| distance.abs().max(reach));
                let (frame, offsetter) = match &mut prepared {
                    Some(prepared) => prepared,
                    None => prepared.insert(self.offsetter(base, reach * corners.reach(), corners, then)?),
                };
                self.stop.check()?;
                let mut pen = Pen::new(frame.back, Edges::new(self.fit, 0));
                offsetter.draw(distance * frame.scale, &mut pen);
                *grown = self.finish(pen, Winding::Positive, distance < 0.0)?;
            }
        }
        Ok(grown)
    }

    fn offsetter(&self, base: &Geometry, reach: f64, corners: Corners, then: Affine) -> Result<(Frame, Offsetter)> {
        let bounds = (corners.join != Join::Round).then(|| base.rough_bounds(Affine::IDENTITY)).flatten();
        let frame = bounds.map(|bounds| Frame::for_corners(then, self.fit.view, reach, bounds));
        let Some(frame) = frame else {
            let frame = Frame::new(then, self.fit.view, reach);
            return Ok((frame, Offsetter::new(self.outline_in(base, frame, true)?)));
        };
        if !(frame.back.is_finite() && frame.surroundings.is_finite()) {
            return Err(overflow());
        }
        let fine = self.nested(Fit { tolerance: CORNERS_FIT, ..self.fit });
        let outline = fine.outline_in(base, frame, false)?;
        self.fitted.set(self.fitted.get() | fine.fitted.get());
        Ok((frame, Offsetter::with_corners(outline, &Hairpins::of(base, frame.into), corners)))
    }

    /// The contours of a region. With `refines`, curves are fitted finely enough to place its sharpest tip.
    fn outline_in(&self, base: &Geometry, frame: Frame, refines: bool) -> Result<Outline> {
        // An offset that is then stretched is fitted again.
        let mut tolerance = self.fit.tolerance * if similarity_scale(frame.back).is_some() { 1.0 } else { 0.5 };
        let is_simple = matches!(base, Geometry::Leaf(figure, _) if figure.is_one_simple_contour());
        let lever = if is_simple { self.fit.lever + frame.reach } else { f64::INFINITY };
        loop {
            let builder = self.nested(Fit { tolerance, view: frame.surroundings, lever, ..self.fit });
            let csg = builder.region(base, frame.into)?;
            let (edges, mut vertices) = (csg.edge_count(), Vec::new());
            self.fitted.set(self.fitted.get() | builder.fitted.get());
            if is_simple || !(refines && builder.fitted.get()) {
                return Outline::new(csg, is_simple, frame.surroundings, self.stop);
            }
            csg.for_each_leaf(&mut |leaf| vertices.extend(leaf.edges.iter().map(|edge| edge.from)));
            let outline = Outline::new(csg, false, frame.surroundings, self.stop)?;
            // Where curves cross at a small angle, an error across them moves the crossing far along them.
            // Where they only touch, it leaves a speck, which the finest fit tells from a true one.
            let has_speck = outline.0.iter().any(|contour| is_sliver(contour, 2.0 * tolerance));
            let sine = if has_speck { 0.0 } else { outline.sharpest_crossing(vertices) };
            let wanted = (self.fit.tolerance * 1.5 * sine).max(FINEST_FIT);
            let affordable = tolerance * (edges as f64 / MAX_REFINED_EDGES).powi(3);
            if tolerance <= wanted.max(8.0 * affordable) {
                return Ok(outline);
            }
            tolerance = (wanted / 2.0).max(affordable).log2().floor().exp2();
        }
    }

    #[inline]
    fn finish(&self, pen: Pen<Edges>, rule: Winding, negated: bool) -> Result<Csg> {
        self.fitted.set(self.fitted.get() | pen.fitted);
        self.counted(pen.finish(rule, negated)?)
    }

    #[inline]
    fn counted(&self, leaf: Csg) -> Result<Csg> {
        self.stop.check()?;
        self.edges.set(self.edges.get() + leaf.edge_count());
        if self.edges.get() > limits::EDGES {
            return Err(too_many_edges());
        }
        // Whatever takes the region cuts it into cells, which copies its edges twice over.
        require("the edges", 2 * leaf.edge_count() * size_of::<Segment>()).map(|_| leaf)
    }

    /// A long figure, which must be right only in `needed`. Many small draws may share it, as a coast that clips them.
    fn near(&self, figure: &Figure, transform: Affine, needed: Rect) -> Result<Csg> {
        let prepare = || self.clip(&Geometry::Leaf(*figure, transform), Affine::IDENTITY);
        let whole = self.paths.operands.get(PathKey::new(figure, transform, self.fit), Clip::bytes, prepare)?;
        self.counted(self.part_of_clip(&whole, needed.inflate(1.0, 1.0).intersect(self.fit.view)))
    }

    /// Paths are fitted once for each size, in steps of half an octave, and then placed.
    fn figure(&self, figure: &Figure, transform: Affine) -> Result<Csg> {
        let is_path =
            matches!(figure, Figure::Curve(Curve::Path(_), ..) | Figure::Stroke(Centerline::Curve(Curve::Path(_)), _));
        let Some(scale) = is_path.then(|| similarity_scale(transform)).flatten().filter(|scale| scale.is_normal())
        else {
            return self.traced(figure, transform);
        };
        let step = (0.5 * (2.0 * scale.log2() - ROUNDING).ceil()).exp2();
        let everywhere = Fit { view: PLANE, ..self.fit };
        let bytes =
            |kept: &Option<(Csg, _)>| kept.as_ref().map_or(0, |kept| kept.0.edge_count() * size_of::<Segment>());
        let kept = self.paths.paths.get(PathKey::new(figure, Affine::scale(step), everywhere), bytes, || {
            let size = figure.rough_bounds(Affine::scale(step)).size().max_side();
            if size > LARGEST_KEPT_PATH {
                return Ok(None);
            }
            let builder = self.nested(everywhere);
            let csg = builder.traced(figure, Affine::scale(step))?;
            let known = match *figure {
                Figure::Curve(Curve::Path(path), rule, Some(prepared)) if size <= EXAMINED_SIZE => {
                    prepared.outlines(path, rule, self.stop).filter(|known| known.curves == *path)
                }
                _ => None,
            };
            let csg = match (csg.bounds().1, csg, known) {
                (_, Csg::Leaf(mut leaf), Some(known)) => {
                    if known.is_simple && known.filled.sense < 0.0 {
                        leaf.reverse();
                    }
                    Csg::Leaf(Leaf { rule: if known.is_simple { Winding::Simple } else { leaf.rule }, ..leaf })
                }
                (extent, Csg::Leaf(leaf), _)
                    if leaf.rule != Winding::Count && (1..=FEW_EDGES).contains(&leaf.edges.len()) =>
                {
                    Csg::Leaf(simplified(leaf, extent, SLIVER, self.stop)?)
                }
                (_, csg, _) => csg,
            };
            Ok(Some((csg, builder.fitted.get())))
        })?;
        let Some((Csg::Leaf(leaf), fitted)) = &*kept else { return self.traced(figure, transform) };
        let mut pen = Pen::new(transform * Affine::scale(step.recip()), Edges::new(self.fit, leaf.edges.len() + 16));
        pen.place(&leaf.edges);
        pen.fitted |= fitted;
        self.finish(pen, leaf.rule, false)
    }

    /// Glyphs that are out of view are left out.
    fn text(&self, text: SetText, transform: Affine) -> Result<Csg> {
        let in_view = text.iter().filter(|&(glyph, at)| {
            let bounds = transform.transform_rect_bbox(glyph.bounds + at);
            !bounds.is_finite() || bounds.overlaps(self.fit.view)
        });
        let each = in_view.map(|(glyph, at)| self.figure(&glyph.figure(), transform * Affine::translate(at)));
        let glyphs = each.collect::<Result<Vec<_>>>()?;
        let is_simple = |glyph: &Csg| matches!(glyph, Csg::Leaf(Leaf { rule: Winding::Simple, .. }));
        let is_apart = text.is_apart && glyphs.iter().all(is_simple);
        Ok(match Csg::boolean(Boolean::Union, glyphs) {
            Csg::Leaf(leaf) if is_apart => Csg::Leaf(Leaf { rule: Winding::Simple, ..leaf }),
            csg => csg,
        })
    }

    fn traced(&self, figure: &Figure, transform: Affine) -> Result<Csg> {
        let capacity = match *figure {
            Figure::Text(text) => return self.text(text, transform),
            Figure::Stroke(..) | Figure::Polygon(..) => 0,
            _ => 12,
        };
        let (pen, rule) = trace(figure, transform, self.fit, Edges::new(self.fit, capacity), self.stop)?;
        self.finish(pen, rule, false)
    }
}
