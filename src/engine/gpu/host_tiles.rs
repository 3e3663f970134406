//! The tiles that the host puts into the GPU's canvas: a picture's, and seamless ones that are too crowded for a shader.

use super::device::Gpu;
use crate::base::color::{Rgba, working};
use crate::base::error::Result;
use crate::base::runtime::threads;
use crate::encoding::{DrawList, Job, Route, WorkUnit};
use crate::raster::{self, Pixels, Tile};
use crate::records::TILE_PIXELS;

type TileColors = [Rgba; TILE_PIXELS];
pub const TILE_BYTES: usize = size_of::<TileColors>();

/// See `is_as_stored` in `shaders/color.wgsl`.
fn marked([r, g, b, a]: Rgba) -> Rgba {
    [r, g, b, -a.abs()]
}

/// Every tile of the picture that the images start from, or none if there is no picture.
pub fn underlays(job: &Job, unit: &WorkUnit) -> Vec<TileColors> {
    threads::map((0..job.picture().map_or(0, |_| unit.tiles())).collect(), |tile| {
        let (image, origin) = unit.locate(tile);
        job.underlay(image, origin).unwrap_or([[0.0; 4]; _]).map(marked)
    })
}

/// Paints seamless tiles from the start. They reach `canvas` before the next submission.
pub fn paint(
    gpu: &Gpu,
    job: &Job,
    unit: &WorkUnit,
    list: &DrawList,
    tiles: Vec<u32>,
    canvas: &wgpu::Buffer,
) -> Result<()> {
    Route::Crowded.count(tiles.len() as u32);
    let painted = threads::try_map(tiles.clone(), |tile| painted(job, unit, list, tile as usize))?;
    let mut rest = &painted[..];
    for neighbours in tiles.chunk_by(|a, b| a + 1 == *b) {
        let colors = rest.split_off(..neighbours.len()).unwrap_or_default();
        gpu.queue.write_buffer(
            canvas,
            u64::from(neighbours[0]) * TILE_BYTES as u64,
            bytemuck::cast_slice(colors.as_flattened()),
        );
    }
    gpu.check()
}

fn painted(job: &Job, unit: &WorkUnit, list: &DrawList, tile: usize) -> Result<TileColors> {
    let ((image, origin), task) = (unit.locate(tile), list.tasks[tile]);
    let stored = job.underlay(image, origin);
    let start =
        stored.map_or([job.background(image); _], |colors| colors.map(|color| working(color, 1.0, job.linear_light)));
    let (steps, mut pixels) = (&list.steps[task.first as usize..task.end as usize], Pixels::from_colors(&start));
    raster::paint(
        &Tile { steps, parts: &list.parts, origin, antialias: job.antialias, seamless: job.seamless },
        &mut pixels,
        &mut Default::default(),
        job.stop,
    )?;
    let painted = pixels.to_colors();
    let color =
        |i: usize| stored.as_ref().filter(|_| painted[i] == start[i]).map_or(painted[i], |stored| marked(stored[i]));
    Ok(std::array::from_fn(color))
}
