//! Finds the draws of a work unit, and divides them among threads.

use kurbo::{Rect, Vec2};

use super::spec::{Content, Job};
use crate::base::error::Result;
use crate::base::runtime::{reserve, threads};
use crate::encoding::frame::WorkUnit;
use crate::encoding::route::rough_bounds;
use crate::encoding::tile::SceneDistances;
use crate::geometry::Tiling;
use crate::scene::{Run, chunks};

impl Job<'_> {
    /// What there is to encode in a work unit, from the bottom up.
    pub fn runs(&self, unit: &WorkUnit) -> Result<Vec<Run>> {
        let rows = unit.tile_rows();
        let elements = match &self.content {
            Content::Draws(draws) => return draws.order.stacked(unit.images.clone()),
            Content::Distances(_) => {
                let height = SceneDistances::strip_rows(self.view) as u32;
                rows.start as u32 / height..(rows.end as u32).div_ceil(height)
            }
            Content::Outlines(_) => 0..1,
        };
        Ok(unit.images.clone().map(|image| Run { image, call: 0, elements: elements.clone() }).collect())
    }

    /// The runs of work units that lie one below another in one image, each with only the draws that may reach it.
    pub fn runs_of_bands(&self, bands: &[WorkUnit]) -> Result<Vec<Vec<Run>>> {
        let Content::Draws(draws) = &self.content else {
            return bands.iter().map(|band| self.runs(band)).collect();
        };
        let chunks = self.chunks(self.runs(&bands[0])?, 4 * threads::available());
        // What lies this far from a band is blurred into it.
        let margin = self
            .sampling(bands[0].images.start)
            .map_or(0.0, |sampling| (sampling.margin + 1) as f64 / sampling.scale());
        let upright = Tiling { period: Vec2::new(0.0, self.view.period.y), ..self.view.tiling() };
        let sorted = threads::try_map(chunks, |chunk| {
            let mut lists = vec![Vec::new(); bands.len()];
            for run in chunk {
                let call = draws.call(&run);
                for element in run.elements.clone().filter(|&element| call.is_used(element as usize)) {
                    self.stop.check()?;
                    let Some(bounds) = rough_bounds(self.view, call, element as usize) else { continue };
                    let (bounds, mut next) = (bounds.inflate(0.0, margin), 0);
                    for steps in upright.copies(bounds)?.steps() {
                        let Rect { y0, y1, .. } = bounds + upright.shift(steps);
                        // Bounds that are not finite must reach a work unit, where they are reported.
                        let first = bands.partition_point(|band| (band.rows.end as f64) < y0).max(next);
                        next = bands.len() - bands.iter().rev().take_while(|band| band.rows.start as f64 > y1).count();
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

    fn work(&self, run: &Run) -> u64 {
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
