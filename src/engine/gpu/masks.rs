//! The masks of the tiles that were too crowded for the shader, which the host makes in their place.

use super::device::Gpu;
use super::passes::Passes;
use crate::base::error::Result;
use crate::base::runtime::threads;
use crate::encoding::{DrawList, Job, Route, WorkUnit};
use crate::raster::{self, Tile};
use crate::records::{Action, Source, Step, TILE_PIXELS};

/// Each slot comes with the offset of its mask in `buffer`. They reach that before the next submission.
pub fn mend(
    gpu: &Gpu,
    (job, unit, list): (&Job, &WorkUnit, &DrawList),
    passes: &Passes,
    slots: Vec<(u32, u64)>,
    buffer: &wgpu::Buffer,
) -> Result<()> {
    Route::Crowded.count(slots.len() as u32);
    let masks = threads::try_map(slots, |(slot, offset)| {
        job.stop.check()?;
        let (tile, position) = passes.step_in(slot);
        let (step, origin) = (list.steps[position], list.origin(unit, tile as usize));
        let steps = &[Step::new(Source::Program, step.index as usize, Action::Normal, 0).in_part(step.part())];
        let values: [f32; TILE_PIXELS] = raster::values(&Tile {
            steps,
            parts: &list.parts,
            origin,
            antialias: job.antialias,
            seamless: job.seamless,
        });
        Ok((offset, values))
    })?;
    masks.iter().for_each(|(offset, values)| gpu.queue.write_buffer(buffer, *offset, bytemuck::bytes_of(values)));
    gpu.check()
}
