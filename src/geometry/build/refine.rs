//! The outline of a region, with its curves fitted again where they cross at a small angle or only touch.
//!
//! At such a crossing, an error across the curves moves the tip far along them. Where they touch it leaves a speck, which
//! the finest fit tells from a true one.

use kurbo::{Affine, Rect};

use super::builder::Builder;
use super::cache::RegionName;
use super::exact::exact_outline;
use super::tips::Tips;
use crate::base::error::Result;
use crate::base::runtime::require;
use crate::base::tolerance::FINEST_FIT;
use crate::geometry::boolean::{Csg, Outline, Winding, is_sliver};
use crate::geometry::curve::{Fit, Segment, bounding_box, coarsened};
use crate::geometry::offset::Frame;
use crate::geometry::region::Geometry;

/// Curves are not fitted again if that would give more edges than this.
const MAX_REFINED_EDGES: f64 = 1e6;
/// So many times, only the figures at a tip are fitted again. That can part them from neighbours that they abut.
const LOCAL_ROUNDS: usize = 2;

impl Builder<'_> {
    /// The boundary of the region after `then`, each point of it within the tolerance.
    pub fn outline(&self, geometry: &Geometry, then: Affine) -> Result<Outline> {
        self.outline_with_tips(geometry, then, self.usual_tip(), 0.0)
    }

    /// The same, but the tip of a notch may be off by `tip`. For `slack`, see [`Fit::slack`].
    pub fn outline_with_tips(&self, geometry: &Geometry, then: Affine, tip: f64, slack: f64) -> Result<Outline> {
        let frame = self.whole_view(then);
        if let Some(outline) = self.exact_in(geometry, frame, Fit { slack, ..self.fit }) {
            return Ok(outline);
        }
        let mut outline = self.swept_in(geometry, frame, Some(tip))?;
        if slack > 0.0 && self.has_fitted() {
            outline.0.iter_mut().for_each(|contour| *contour = coarsened(contour, slack));
        }
        Ok(outline)
    }

    fn whole_view(&self, into: Affine) -> Frame {
        Frame { scale: 1.0, reach: f64::INFINITY, into, back: Affine::IDENTITY, surroundings: self.fit.view }
    }

    /// That of curves which cross at 40 degrees.
    pub(super) fn usual_tip(&self) -> f64 {
        3.0 * self.fit.tolerance
    }

    /// Without `tip`, no curve is fitted again.
    pub(super) fn outline_in(&self, base: &Geometry, frame: Frame, tip: Option<f64>) -> Result<Outline> {
        self.exact_in(base, frame, self.fit).map_or_else(|| self.swept_in(base, frame, tip), Ok)
    }

    /// From the curves themselves. `None` declines, also a region with no crossing to find.
    fn exact_in(&self, base: &Geometry, frame: Frame, fit: Fit) -> Option<Outline> {
        (!matches!(base, Geometry::Leaf(figure, _) if figure.is_one_simple_contour())).then_some(())?;
        exact_outline(base, frame.into, frame.fit(fit), self.stop).inspect(|_| self.note_fitted(true))
    }

    /// From a fit of all the curves.
    pub(super) fn swept_in(&self, base: &Geometry, frame: Frame, tip: Option<f64>) -> Result<Outline> {
        if !base.is_long_offset() {
            return self.refined(base, frame, tip);
        }
        let name = (RegionName::new(base, frame.into, frame.fit(self.fit)), tip.map(f64::to_bits));
        let kept = self.paths.outlines.get(
            name,
            |kept| kept.0.edge_count() * size_of::<Segment>(),
            || {
                let builder = self.nested(self.fit);
                builder.refined(base, frame, tip).map(|outline| (outline, builder.has_fitted()))
            },
        )?;
        self.note_fitted(kept.1);
        require("the edges", kept.0.edge_count() * size_of::<Segment>()).map(|_| kept.0.clone())
    }

    /// An operand without its loops. Many images may share it, as a stroked coast, and then only one sweeps those.
    pub(super) fn resolved(&self, operand: &Geometry, then: Affine, tip: f64) -> Result<Csg> {
        let outline = self.swept_in(operand, self.whole_view(then), Some(tip))?;
        Ok(Csg::whole(outline.into_edges(), Winding::Simple))
    }

    fn refined(&self, base: &Geometry, frame: Frame, tip: Option<f64>) -> Result<Outline> {
        let fit @ Fit { mut tolerance, .. } = frame.fit(self.fit);
        let is_simple = matches!(base, Geometry::Leaf(figure, _) if figure.is_one_simple_contour());
        let lever = if is_simple { self.fit.lever + frame.reach } else { f64::INFINITY };
        let (mut found, mut tips, mut affordable) = (Vec::new(), None, 0.0);
        for round in 0.. {
            let mut builder = self.nested(Fit { tolerance, lever, ..fit });
            builder.tips = tips.as_ref();
            builder.outlining = tip.filter(|_| !is_simple).map(|tip| (tip, Default::default()));
            let csg = builder.region(base, frame.into)?;
            self.note_fitted(builder.has_fitted());
            let (edges, outline) = (csg.edge_count(), Outline::new(csg, is_simple, frame.surroundings, self.stop)?);
            let is_fitted = builder.has_fitted();
            let (Some((tip, vertices)), true) = (builder.outlining, is_fitted) else { return Ok(outline) };
            if tips.is_none() {
                affordable = tolerance * (edges as f64 / MAX_REFINED_EDGES).powi(3);
            }
            let specks = outline.0.iter().filter(|contour| is_sliver(contour, 2.0 * tolerance));
            let crossings = outline.sharp_crossings(vertices.into_inner(), 2.0 * tolerance / tip);
            let places = specks
                .map(|speck| (bounding_box(speck), 0.0))
                .chain(crossings.into_iter().map(|(at, sine)| (Rect::from_points(at, at), 0.5 * tip * sine)));
            let known = found.len();
            found.extend(places.filter_map(|(place, wanted)| {
                let (had, wanted) = (tips.as_ref().and_then(|tips| tips.finest(place)), wanted.max(FINEST_FIT));
                let needs_more = had.unwrap_or(tolerance) > wanted.max(8.0 * affordable);
                needs_more.then(|| (place, (wanted / 2.0).max(affordable).log2().floor().exp2()))
            }));
            if found.len() == known {
                return Ok(outline);
            }
            tips = (round < LOCAL_ROUNDS).then(|| Tips::new(&found));
            if tips.is_none() {
                tolerance = found.drain(..).fold(tolerance, |finest, tip| tip.1.min(finest));
            }
        }
        unreachable!("the rounds have no end")
    }

    /// Builds a part of a region, as finely as the tips within its bounds need.
    #[inline]
    pub(super) fn at_tips(
        &self,
        bounds: impl FnOnce() -> Option<Rect>,
        build: impl FnOnce(&Self) -> Result<Csg>,
    ) -> Result<Csg> {
        let Some(tolerance) = self.tips.and_then(|tips| tips.finest(bounds()?)) else { return build(self) };
        let fine = self.nested(Fit { tolerance: tolerance.min(self.fit.tolerance), ..self.fit });
        let csg = build(&fine)?;
        self.note_fitted(fine.has_fitted());
        self.counted(csg)
    }
}
