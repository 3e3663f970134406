//! The GPU's own times for the stages of a draw list, while the benchmarks ask for them.

use wgpu::BufferUsages as Usage;

use super::device::{Gpu, TIMESTAMPS};
use crate::base::error::{Error, Result};
use crate::base::runtime::clock::{self, Stage};

const STAGES: [Stage; 3] = [Stage::GpuUpload, Stage::GpuShade, Stage::GpuPack];
const MARKS: u32 = STAGES.len() as u32 + 1;

pub struct Stopwatch {
    marks: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Stopwatch {
    /// The stream's stopwatch, if one is wanted and possible.
    pub fn of<'a>(gpu: &Gpu, kept: &'a mut Option<Self>) -> Option<&'a Self> {
        let buffer = |usage| {
            let size = 8 * u64::from(MARKS);
            gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        };
        let marks = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: MARKS };
        (clock::is_running() && gpu.device.features().contains(TIMESTAMPS)).then(|| {
            &*kept.get_or_insert_with(|| Self {
                marks: gpu.device.create_query_set(&marks),
                resolved: buffer(Usage::QUERY_RESOLVE | Usage::COPY_SRC),
                readable: buffer(Usage::MAP_READ | Usage::COPY_DST),
            })
        })
    }

    /// Marks the start of a stage, or with `None` the end of the last.
    pub fn mark(&self, encoder: &mut wgpu::CommandEncoder, stage: Option<Stage>) {
        let position = STAGES.iter().position(|&each| Some(each) == stage).unwrap_or(STAGES.len());
        encoder.write_timestamp(&self.marks, position as u32);
    }

    /// Adds the times to the clock, once all that was marked has run.
    pub fn report(&self, gpu: &Gpu) -> Result<()> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.marks, 0..MARKS, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        gpu.finish(encoder, &[(&self.readable, wgpu::MapMode::Read)])?;
        let view = self.readable.get_mapped_range(..).map_err(Error::device)?;
        for (stage, ticks) in STAGES.into_iter().zip(bytemuck::cast_slice::<_, u64>(&view).windows(2)) {
            clock::add(stage, (ticks[1].saturating_sub(ticks[0]) as f32 * gpu.queue.get_timestamp_period()) as u64);
        }
        drop(view);
        self.readable.unmap();
        Ok(())
    }
}
