//! Finds the draws of a work unit, and divides them among threads.

use kurbo::{Rect, Vec2};

use super::spec::{Content, Job};
use crate::base::error::Result;
use crate::base::runtime::{reserve, threads};
use crate::encoding::frame::{View, WorkUnit};
use crate::encoding::route::{Draws, rough_bounds};
use crate::encoding::tile::{SceneDistances, whole_tiles};
use crate::geometry::{Axis, Tiling};
use crate::raster::BLUR_REACH;
use crate::raster::convolve::Sampling;
use crate::scene::{Run, chunks};

impl Job<'_> {
    /// What there is to encode in a work unit, from the bottom up.
    pub fn runs(&self, unit: &WorkUnit) -> Result<Vec<Run>> {
        let rows = unit.tile_rows();
        let elements = match &self.content {
            Content::Draws(draws) => {
                return self.runs_in_view(draws)?.map_or_else(|| draws.order.stacked(unit.images.clone()), Ok);
            }
            Content::Distances(_) => {
                let height = SceneDistances::strip_rows(self.view) as u32;
                rows.start as u32 / height..(rows.end as u32).div_ceil(height)
            }
            Content::Outlines(_) => 0..1,
        };
        Ok(unit.images.clone().map(|image| Run { image, call: 0, elements: elements.clone() }).collect())
    }

    /// Those that may reach a small part of a single image, if the scene knows where its draws lie.
    fn runs_in_view(&self, Draws { scene, order, .. }: &Draws) -> Result<Option<Vec<Run>>> {
        let (View { size, columns, rows, to_pixels, .. }, sheet) = (self.view, scene.sheet());
        let is_sharp = self.blur.is_none() && self.view.sampling == [Sampling::PIXELS; 2];
        if sheet.images() > 1 || sheet.wrap != [false; 2] || !is_sharp || 4 * self.view.pixels() > size[0] * size[1] {
            return Ok(None);
        }
        let whole = View::whole(sheet, sheet.width, sheet.height);
        let canvas = whole.clip();
        let bounds = |[call, element]: [u32; 2]| {
            let (call, element) = (&scene.calls()[call as usize], element as usize);
            let own = call.is_used(element).then(|| rough_bounds(&whole, call, element)).flatten();
            // Bounds that are not finite must reach a work unit, where they are reported.
            self.stop
                .check()
                .map(|()| own.map(|own| if own.is_finite() { nearest_within(own, canvas) } else { canvas }))
        };
        let seen = Rect::new(columns.start as f64, rows.start as f64, columns.end as f64, rows.end as f64);
        let seen = (whole.to_pixels * to_pixels.inverse()).transform_rect_bbox(whole_tiles(seen).inflate(2.0, 2.0));
        scene.places.near((seen, scene.draw_count()), || order.stacked(0..1), bounds)
    }

    /// The runs of work units that lie one below another in one image, each with only the draws that may reach it.
    pub fn runs_of_bands(&self, bands: &[WorkUnit]) -> Result<Vec<Vec<Run>>> {
        match &self.content {
            Content::Draws(_) => self.sorted(self.runs(&bands[0])?, bands, Axis::Y),
            _ => bands.iter().map(|band| self.runs(band)).collect(),
        }
    }

    /// For bands that follow each other along an axis of one image, those of some draws that may reach each.
    pub(super) fn sorted(&self, runs: Vec<Run>, bands: &[WorkUnit], axis: Axis) -> Result<Vec<Vec<Run>>> {
        let Content::Draws(draws) = &self.content else { return Ok(vec![runs; bands.len()]) };
        let chunks = self.chunks(runs, 4 * threads::available());
        // What lies this far from a band is blurred into it.
        let margin = match self.sampling(bands[0].images.start) {
            Some(sampling) => (sampling.margin + 1) as f64 / sampling.scale(),
            None => 2.0 * BLUR_REACH * f64::from(self.view.sampling != [Sampling::PIXELS; 2]),
        };
        // From here on, the bands lie one below another.
        let upright = |own @ Rect { x0, y0, x1, y1 }| if axis == Axis::Y { own } else { Rect::new(y0, x0, y1, x1) };
        let rects: Vec<_> = bands.iter().map(|band| upright(band.grid(band.images.start).rect())).collect();
        let (period, Rect { x0: left, x1: right, .. }) = (upright(Rect::ZERO + self.view.period).origin(), rects[0]);
        let tiling = self.view.tiling();
        let tiling = Tiling { period: Vec2::new(0.0, period.y), needed: upright(tiling.needed), ..tiling };
        let sorted = threads::try_map(chunks, |chunk| {
            let mut lists = vec![Vec::new(); bands.len()];
            for run in chunk {
                let call = draws.call(&run);
                for element in run.elements.clone().filter(|&element| call.is_used(element as usize)) {
                    self.stop.check()?;
                    let Some(bounds) = rough_bounds(self.view, call, element as usize) else { continue };
                    let (bounds, mut next) = (upright(bounds.inflate(margin, margin)), 0);
                    if period.x == 0.0 && bounds.is_finite() && (bounds.x1 < left || bounds.x0 > right) {
                        continue;
                    }
                    for steps in tiling.copies(bounds)?.steps() {
                        let Rect { y0, y1, .. } = bounds + tiling.shift(steps);
                        // Bounds that are not finite must reach a work unit, where they are reported.
                        let first = rects.partition_point(|band| band.y1 < y0).max(next);
                        next = rects.partition_point(|band| band.y0 <= y1 || y1.is_nan());
                        next = next.max(first);
                        lists[first..next]
                            .iter_mut()
                            .try_for_each(|list| Run::push_draw(list, run.image, run.call, element))?;
                    }
                }
            }
            Ok(lists)
        })?;
        let mut lists = vec![Vec::new(); bands.len()];
        for chunk in sorted {
            for (list, runs) in lists.iter_mut().zip(chunk) {
                reserve("the draws", list, runs.len())?;
                list.extend(runs);
            }
        }
        Ok(lists)
    }

    pub(super) fn work(&self, run: &Run) -> u64 {
        match &self.content {
            Content::Draws(draws) => draws.call(run).work,
            Content::Distances(all) => all.work(self.view),
            Content::Outlines(_) => self.view.columns.len() as u64,
        }
    }

    pub(super) fn chunks(&self, runs: Vec<Run>, most: usize) -> Vec<Vec<Run>> {
        chunks(runs, most, |run| self.work(run))
    }
}

/// What lies far off the canvas would take all the precision of a tree.
fn nearest_within(own: Rect, canvas: Rect) -> Rect {
    let around = canvas.inflate(canvas.width(), canvas.height());
    let [x0, x1] = [own.x0, own.x1].map(|x| x.clamp(around.x0, around.x1));
    let [y0, y1] = [own.y0, own.y1].map(|y| y.clamp(around.y0, around.y1));
    Rect::new(x0, y0, x1, y1)
}
