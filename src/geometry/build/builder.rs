//! Walks a region's tree, and gives its leaves their edges.

use std::cell::{Cell, RefCell};

use kurbo::{Affine, Point, Rect};

use super::cache::{PathCache, RegionName};
use super::exact::exact_outline;
use super::shared::SIZE as EXAMINED_SIZE;
use super::tips::Tips;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::runtime::{Stop, deeper, require};
use crate::base::tolerance::{CENTRES_FIT, CORNERS_FIT, FIT_BETWEEN_CORNERS, ROUNDING, SLIVER};
use crate::geometry::boolean::{Clip, Csg, Leaf, MANY_PARTS, PLANE, Winding, simplified, united};
use crate::geometry::curve::{Curve, Fit, Segment, rectangle, similarity_scale, stretches};
use crate::geometry::offset::smooth::{self, Blob};
use crate::geometry::offset::{Frame, Hairpins, Offsetter};
use crate::geometry::region::{Boolean, Centerline, Corners, Figure, Geometry, Join, SetText};
use crate::geometry::trace::{Edges, Pen, overflow, too_many_edges, trace};

/// A larger path is fitted for each draw, and only where it is in view.
const LARGEST_KEPT_PATH: f64 = 4096.0;
/// A kept path of up to this many edges is checked for overlaps. Without them, no draw of it needs a sweep.
const FEW_EDGES: usize = 2048;

/// Builds regions that are right within one rectangle of a working space, whose unit is about a pixel.
pub struct Builder<'a> {
    pub(super) fit: Fit,
    pub(super) stop: &'a Stop,
    pub(super) paths: &'a PathCache,
    /// Whether any arcs so far stand for another kind of curve.
    fitted: Cell<bool>,
    edges: Cell<usize>,
    /// See [`Edges::is_for_centres`].
    is_for_centres: bool,
    pub(super) tips: Option<&'a Tips>,
    /// If the region is for an outline, how far its tips may be off, and the vertices of the leaves so far.
    pub(super) outlining: Option<(f64, RefCell<Vec<Point>>)>,
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn new(view: Rect, paths: &'a PathCache, stop: &'a Stop) -> Self {
        Self {
            fit: Fit::new(view),
            stop,
            paths,
            fitted: false.into(),
            edges: 0.into(),
            is_for_centres: false,
            tips: None,
            outlining: None,
        }
    }

    /// Lets curves stray this far.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { fit: Fit { tolerance, ..self.fit }, ..self }
    }

    /// With `is_for_centres`, regions need be right only at the pixels' centres.
    pub fn for_centres(self, is_for_centres: bool) -> Self {
        Self { is_for_centres, ..self }
    }

    /// For a leaf of the region itself.
    #[inline]
    fn paper(&self, capacity: usize) -> Edges {
        let mut paper = Edges::new(self.fit, capacity);
        paper.is_for_centres = self.is_for_centres;
        paper
    }

    /// Whether any arcs that it has made stand for another kind of curve.
    pub fn has_fitted(&self) -> bool {
        self.fitted.get()
    }

    #[inline]
    pub(super) fn note_fitted(&self, is_fitted: bool) {
        self.fitted.set(self.fitted.get() | is_fitted);
    }

    /// For the parts that another region is made from.
    pub(super) fn nested(&self, fit: Fit) -> Self {
        Self { fit, ..Self::new(fit.view, self.paths, self.stop) }
    }

    /// The region after `then`.
    pub fn region(&self, geometry: &Geometry, then: Affine) -> Result<Csg> {
        self.part(geometry, then, None)
    }

    /// With `needed`, it must be right only there.
    fn part(&self, geometry: &Geometry, then: Affine, needed: Option<Rect>) -> Result<Csg> {
        self.stop.check()?;
        let bounds = || geometry.rough_bounds(then);
        match geometry {
            Geometry::Boolean(operation, operands) => deeper(|| {
                let own = geometry.bounds_beside_long_operand(then).filter(Rect::is_finite);
                let within = [own, needed].into_iter().flatten().reduce(|a, b| a.intersect(b));
                let built = operands.iter().map(|operand| match (within, &self.outlining) {
                    (Some(within), _) if !matches!(operand, Geometry::Boolean(..)) && operand.has_long_leaf() => {
                        self.at_tips(|| Some(within), |builder| builder.near(operand, then, within, own.is_none()))
                    }
                    (_, &Some((tip, _))) if operand.is_long_offset() => self.at_tips(
                        || operand.rough_bounds(then),
                        |builder| builder.counted(builder.resolved(operand, then, tip)?),
                    ),
                    _ => self.part(operand, then, within),
                });
                if *operation == Boolean::Union && operands.len() >= MANY_PARTS {
                    return united(built.collect::<Result<_>>()?, self.fit.view, self.stop);
                }
                let mut failure = None;
                let csg = Csg::boolean(*operation, built.map_while(|built| built.map_err(|e| failure = Some(e)).ok()));
                failure.map_or(Ok(csg), Err)
            }),
            Geometry::Leaf(Figure::Text(text), transform) => self.text(*text, then * *transform),
            Geometry::Empty => Ok(Csg::constant(false)),
            Geometry::Leaf(figure, transform) => self.at_tips(bounds, |own| own.figure(figure, then * *transform)),
            Geometry::Offset { base, inner, outer, corners, transform } => self.at_tips(bounds, |own| {
                let then = then * *transform;
                deeper(|| match *inner {
                    Some(inner) => {
                        Ok(Csg::boolean(Boolean::Subtract, own.offsets(base, [*outer, inner], *corners, then)?))
                    }
                    None => own.offsets(base, [*outer], *corners, then).map(|[grown]| grown),
                })
            }),
            Geometry::Smooth { transform, .. } => {
                self.at_tips(bounds, |own| deeper(|| own.smooth(geometry, then * *transform)))
            }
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
        self.note_fitted(clip.is_fitted && csg.as_constant().is_none());
        csg
    }

    /// A chain of smooth booleans, whose radii are measured before `then`.
    fn smooth(&self, geometry: &Geometry, then: Affine) -> Result<Csg> {
        let (first, steps) = smooth::chain(geometry);
        let reach = smooth::REACH * steps.iter().map(|step| step.radius).sum::<f64>();
        let frame = Frame::new(then, self.fit.view, reach);
        // Fitting a smooth operand again would double the time with each level.
        let outline = |operand: &Geometry| {
            self.outline_in(operand, frame, (!operand.has_smooth_boolean()).then(|| self.usual_tip()))
        };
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
                let mut pen = Pen::new(frame.back, self.paper(0));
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
            return Ok((frame, Offsetter::new(self.outline_in(base, frame, Some(self.usual_tip()))?)));
        };
        if !(frame.back.is_finite() && frame.surroundings.is_finite()) {
            return Err(overflow());
        }
        let mut fit = Fit { evolute_reach: frame.reach / corners.reach(), ..frame.fit(self.fit) };
        fit.tolerance = (fit.tolerance / stretches(frame.back).0).min(FIT_BETWEEN_CORNERS);
        let fine = self.nested(Fit { tolerance: CORNERS_FIT, ..self.fit });
        let exact = exact_outline(base, frame.into, fit, self.stop).inspect(|_| self.note_fitted(true));
        let outline = exact.map_or_else(|| fine.swept_in(base, frame, None), Ok)?;
        self.note_fitted(fine.has_fitted());
        Ok((frame, Offsetter::with_corners(outline, &Hairpins::of(base, frame.into), corners)))
    }

    #[inline]
    fn finish(&self, pen: Pen<Edges>, rule: Winding, negated: bool) -> Result<Csg> {
        self.note_fitted(pen.fitted);
        self.counted(pen.finish(rule, negated)?)
    }

    #[inline]
    pub(super) fn counted(&self, leaf: Csg) -> Result<Csg> {
        self.stop.check()?;
        self.edges.set(self.edges.get() + leaf.edge_count());
        if self.edges.get() > limits::EDGES {
            return Err(too_many_edges());
        }
        if let Some((_, vertices)) = &self.outlining {
            leaf.for_each_leaf(&mut |leaf| vertices.borrow_mut().extend(leaf.edges.iter().map(|edge| edge.from)));
        }
        // Whatever takes the region cuts it into cells, which copies its edges twice over.
        require("the edges", 2 * leaf.edge_count() * size_of::<Segment>()).map(|_| leaf)
    }

    /// A long operand, which must be right only in `needed`. Many small draws may share it, as a coast that clips them.
    ///
    /// With `needs_bounds`, it has edges even if it fills that.
    fn near(&self, operand: &Geometry, then: Affine, needed: Rect, needs_bounds: bool) -> Result<Csg> {
        let prepare = || self.clip(operand, then);
        let whole = self.paths.operands.get(RegionName::new(operand, then, self.fit), Clip::bytes, prepare)?;
        let needed = needed.inflate(1.0, 1.0).intersect(self.fit.view);
        self.counted(match self.part_of_clip(&whole, needed) {
            csg if needs_bounds && csg.as_constant() == Some(true) => {
                Csg::whole(rectangle(needed.inflate(0.5, 0.5)).into(), Winding::Count)
            }
            csg => csg,
        })
    }

    /// Paths are fitted once for each size, in steps of half an octave, and then placed.
    fn figure(&self, figure: &Figure, transform: Affine) -> Result<Csg> {
        let is_path = match figure {
            Figure::Curve(Curve::Path(_), ..) => !self.is_for_centres,
            _ => matches!(figure, Figure::Stroke(Centerline::Curve(Curve::Path(_)), _)),
        };
        let Some(scale) = is_path.then(|| similarity_scale(transform)).flatten().filter(|scale| scale.is_normal())
        else {
            return self.laps(figure, transform)?.map_or_else(|| self.traced(figure, transform), Ok);
        };
        let step = (0.5 * (2.0 * scale.log2() - ROUNDING).ceil()).exp2();
        let everywhere = Fit { view: PLANE, ..self.fit };
        let bytes =
            |kept: &Option<(Csg, _)>| kept.as_ref().map_or(0, |kept| kept.0.edge_count() * size_of::<Segment>());
        let name = RegionName::new(&Geometry::Leaf(*figure, Affine::IDENTITY), Affine::scale(step), everywhere);
        let kept = self.paths.paths.get(name, bytes, || {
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
        let each =
            in_view.map(|(glyph, at)| self.region(&Geometry::Leaf(glyph.figure(), Affine::translate(at)), transform));
        let glyphs = each.collect::<Result<Vec<_>>>()?;
        let is_simple = |glyph: &Csg| matches!(glyph, Csg::Leaf(Leaf { rule: Winding::Simple, .. }));
        let is_apart = text.is_apart && glyphs.iter().all(is_simple);
        Ok(match Csg::boolean(Boolean::Union, glyphs) {
            Csg::Leaf(leaf) if is_apart => Csg::Leaf(Leaf { rule: Winding::Simple, ..leaf }),
            csg => csg,
        })
    }

    pub(super) fn traced(&self, figure: &Figure, transform: Affine) -> Result<Csg> {
        let capacity = match *figure {
            Figure::Text(text) => return self.text(text, transform),
            Figure::Stroke(..) | Figure::Polygon(..) => 0,
            Figure::Curve(..) if self.is_for_centres => 96,
            _ => 12,
        };
        let mut paper = self.paper(capacity);
        if self.is_for_centres && matches!(figure, Figure::Stroke(Centerline::Curve(_), _)) {
            paper.fit = Fit { tolerance: CENTRES_FIT, lever: f64::INFINITY, ..self.fit };
        }
        let (pen, rule) = trace(figure, transform, paper.fit, paper, self.stop)?;
        self.finish(pen, rule, false)
    }
}
