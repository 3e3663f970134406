//! The blur of whole pictures. A work unit is painted in fine cells, a window at a time, and each window is blurred.
//!
//! An image's cells depend on its own blur and draws alone, so it has the same bytes in any batch.

use std::ops::Range;

use super::spec::{Blur, Job};
use crate::base::array::Array;
use crate::base::error::Result;
use crate::base::runtime::{Stop, collected, threads};
use crate::encoding::blur::Survey;
use crate::encoding::frame::{View, WorkUnit};
use crate::raster::convolve::{Kernel, Sampling};
use crate::records::{TILE, TILE_PIXELS};
use crate::scene::Scene;

/// Some columns of a work unit, and the cells that they are made from.
pub struct Window<'a> {
    pub job: &'a Job<'a>,
    pub unit: WorkUnit,
    pub columns: Range<usize>,
    /// One for each image, or one for all.
    pub kernels: &'a [Kernel],
    pub is_last: bool,
}

impl Window<'_> {
    /// By the image's place in the work unit.
    pub fn kernel(&self, image: usize) -> &Kernel {
        &self.kernels[image.min(self.kernels.len() - 1)]
    }
}

/// The cells of each image, or `None` if it is not blurred. The list is empty if none is.
pub fn samplings(scene: &Scene, view: &View, sigmas: &Array<f64>, stop: &Stop) -> Result<Vec<Option<Sampling>>> {
    if sigmas.values().iter().all(|&sigma| sigma == 0.0) {
        return Ok(Vec::new());
    }
    let survey = Survey::new(scene, view, stop)?;
    threads::try_map(collected("the images", 0..scene.sheet().images() as u32)?, |image| {
        let sigma = sigma(sigmas, image);
        (sigma > 0.0).then(|| Ok(Sampling::of(sigma, survey.crowding(image, sigma)?))).transpose()
    })
}

fn sigma(sigmas: &Array<f64>, image: u32) -> f64 {
    sigmas.values()[(image as usize).min(sigmas.values().len() - 1)]
}

impl Blur<'_> {
    /// Those of a work unit, whose images must have the same sampling.
    pub fn kernels(&self, unit: &WorkUnit) -> Vec<Kernel> {
        let count = if self.sigmas.values().len() == 1 { 1 } else { unit.images.len() };
        let kernel = |image| Some(Kernel::new(self.samplings[image as usize]?, sigma(self.sigmas, image)));
        unit.images.clone().take(count).filter_map(kernel).collect()
    }

    /// From the left. Each costs at most `tiles`, unless it is one tile wide.
    pub fn windows<'b>(&'b self, unit: &WorkUnit, kernels: &'b [Kernel], tiles: usize) -> Vec<Window<'b>> {
        let widest = kernels.iter().max_by_key(|kernel| kernel.lead).expect("there is an image");
        let job =
            self.sharp.iter().find(|job| job.view.sampling[0] == widest.sampling).expect("each sampling has a job");
        let (all, mut width) = (unit.tile_columns(), unit.tile_columns().len());
        while width > 1 && unit.images.len() * cost(Some(widest.sampling), width * TILE, unit.rows.len()) > tiles {
            width = width.div_ceil(2);
        }
        let windows = all.step_by(width).map(|first| {
            let left = first as usize * TILE;
            let columns = left.max(unit.columns.start)..(left + width * TILE).min(unit.columns.end);
            let cells = WorkUnit { columns: widest.cells(&columns), rows: widest.cells(&unit.rows), ..unit.clone() };
            Window { job, unit: cells, is_last: columns.end == unit.columns.end, columns, kernels }
        });
        windows.collect()
    }
}

/// About the memory that a window of one image takes, in tiles: the most of its cells, its pixels, and what is between.
pub fn cost(sampling: Option<Sampling>, width: usize, height: usize) -> usize {
    let cells = |pixels: usize| sampling.map_or(pixels, |sampling| sampling.length(pixels)).next_multiple_of(TILE);
    cells(width).max(width.next_multiple_of(TILE)) * cells(height).max(height.next_multiple_of(TILE)) / TILE_PIXELS
}
