//! Fits a glyph with edges, when a size of it is first needed.

use std::borrow::Cow;
use std::sync::Arc;

use kurbo::Affine;

use super::builder::Builder;
use super::cache::PathCache;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::boolean::{PLANE, closed_boundary};
use crate::geometry::curve::Curve;
use crate::geometry::region::{Figure, FillRule, FitSize, Geometry, Glyph, GlyphFit};

impl Glyph {
    #[inline]
    pub fn fit(&self, size: FitSize, paths: &PathCache, stop: &Stop) -> Result<Cow<'_, Arc<GlyphFit>>> {
        self.fits
            .get(size)
            .map_or_else(|| self.new_fit(size, paths, stop).map(Cow::Owned), |fit| Ok(Cow::Borrowed(fit)))
    }

    /// Two threads may both fit what neither finds. Waiting instead would hang a child that was forked meanwhile.
    #[cold]
    fn new_fit(&self, size: FitSize, paths: &PathCache, stop: &Stop) -> Result<Arc<GlyphFit>> {
        let fit = paths.glyphs.get((std::ptr::from_ref(self).addr(), size), GlyphFit::bytes, || {
            let (figure, scale) =
                (Figure::Curve(Curve::Path(&self.outline), FillRule::NonZero), Affine::scale(size.em()));
            let csg = Builder::new(PLANE, &PathCache::default(), stop)
                .region(&Geometry::leaf(figure, scale), Affine::IDENTITY)?;
            Ok(GlyphFit::new(closed_boundary(csg, PLANE, stop)?, scale * self.bounds.center()))
        })?;
        self.fits.offer(size, &fit);
        Ok(fit)
    }
}
