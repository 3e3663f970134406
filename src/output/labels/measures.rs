//! The area of each object, and how much of it the view cuts off.

use kurbo::Rect;

use super::annotator::Annotator;
use super::tally::Measures;
use crate::base::error::Result;
use crate::base::runtime::{Stop, filled_vec, threads};
use crate::base::tolerance::{FITTED_AREA, ON_BORDER};
use crate::geometry::{Boolean, Geometry};
use crate::output::measure;

impl Annotator {
    /// In the pixels of the whole canvas.
    pub fn measures(&self, stop: &Stop) -> Result<Vec<Measures>> {
        self.tally(stop)
    }

    /// The share of each object that lies outside the view.
    pub fn truncations(&self, measures: &[Measures], stop: &Stop) -> Result<Vec<f64>> {
        let mut out = filled_vec("the labels", measures.len(), 0.0)?;
        let (frame, to_pixels) = (self.frame(), self.view.to_pixels);
        // On a periodic canvas, an object is what one cell has of it.
        let tiling = self.view.tiling();
        let cell = Rect::from_origin_size((0.0, 0.0), tiling.period.to_size());
        let rows = self.objects.rows.chunks(256).zip(measures.chunks(256)).zip(out.chunks_mut(256));
        let some = threads::try_map(rows.collect(), |((objects, measures), out)| {
            objects.iter().zip(measures).zip(out).try_for_each(|((object, measures), out)| {
                let draws = self.objects.draws(object).map(|(call, element)| (&self.scene.calls()[call], element));
                let mut may_be_cut = false;
                for (call, element) in draws.clone() {
                    let bounds = call.annotated_region(element, &tiling)?.rough_bounds(to_pixels);
                    let bounds = bounds.map(|bounds| tiling.along_wrapped(cell.intersect(bounds), bounds));
                    may_be_cut |= bounds.is_some_and(|bounds| !frame.contains_rect(bounds));
                }
                if !may_be_cut {
                    return stop.check();
                }
                let regions = draws.map(|(call, element)| call.clipped_region(element, &tiling));
                let union = Geometry::boolean(Boolean::Union, regions.collect::<Result<Vec<_>>>()?.into_iter());
                let geometry = tiling.cut_to(union, cell);
                let whole = measure::rough_area(&geometry, stop)? * to_pixels.determinant().abs();
                let outside = whole - measures.full.area();
                // An object that no side of the view cuts may still have a piece wholly outside.
                let is_clear = measures
                    .full
                    .bounds()
                    .is_some_and(|bounds| frame.inflate(-ON_BORDER, -ON_BORDER).contains_rect(bounds));
                let is_whole = outside <= FITTED_AREA * whole
                    || (is_clear
                        && measure::bounds(&geometry, stop)?
                            .is_none_or(|all| frame.contains_rect(to_pixels.transform_rect_bbox(all))));
                *out = if is_whole { 0.0 } else { outside / whole };
                stop.check()
            })
        });
        some.and(Ok(out))
    }
}
