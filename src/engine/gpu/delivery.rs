//! How a work unit's packed pixels reach the result.

use wgpu::BufferUsages as Usage;

use super::buffers::COPY_SHARE;
use super::interop::vulkan::{Courier, RawBuffer, Stretch};
use super::stream::{GpuStream, PackTarget, Started};
use crate::base::error::Result;
use crate::base::runtime::clock::{Stage, timed};
use crate::base::runtime::threads;
use crate::encoding::{DrawList, Job, WorkUnit};
use crate::engine::schedule::{Planes, Stream};

/// Through a staging buffer, which works everywhere.
impl Stream for GpuStream<'_> {
    type Byte = u8;

    fn paint(&mut self, job: &Job, unit: &WorkUnit, list: &DrawList, out: &mut Planes) -> Result<()> {
        let buffer = self.buffers.packed.at_least(self.gpu, bytes(job, unit), Usage::STORAGE | Usage::COPY_SRC)?;
        let started = self.start(job, unit, list, PackTarget { buffer, offset: 0, is_staged: true })?;
        self.complete(started, |mut pixels| {
            let pieces = out.iter_mut().flat_map(|plane| plane.chunks_mut(COPY_SHARE));
            let copies = pieces.map(|target| (pixels.split_off(..target.len()).unwrap_or_default(), target)).collect();
            timed(Stage::CopyOut, || threads::map(copies, |(source, target)| target.copy_from_slice(source)));
        })
    }
}

/// A result that the GPU can write itself.
#[derive(Clone, Copy)]
pub struct DirectTarget<'a> {
    pub courier: &'a Courier,
    pub buffer: &'a RawBuffer,
    pub offset: usize,
    /// The same buffer, if it is in the GPU's own memory.
    pub for_shaders: Option<&'a wgpu::Buffer>,
}

/// Straight to a [`DirectTarget`], which nothing else uses during the job.
///
/// The host encodes the next draw list while the GPU paints this one.
pub struct DirectStream<'a> {
    pub stream: GpuStream<'a>,
    pub target: DirectTarget<'a>,
    /// A draw list under way, and what the courier must then copy.
    pub pending: Option<(Started, Vec<Stretch>)>,
}

impl Stream for DirectStream<'_> {
    type Byte = ();

    fn paint(&mut self, job: &Job, unit: &WorkUnit, list: &DrawList, _: &mut Planes<()>) -> Result<()> {
        self.flush()?;
        let DirectTarget { courier, offset, for_shaders, .. } = self.target;
        let stretches = stretches(job, unit, offset);
        if let (Some(buffer), [only]) = (for_shaders, &stretches[..])
            && (only.dst_offset | only.size).is_multiple_of(4)
        {
            let to = PackTarget { buffer: buffer.clone(), offset: only.dst_offset as usize, is_staged: false };
            self.pending = Some((self.stream.start(job, unit, list, to)?, Vec::new()));
            return Ok(());
        }
        let buffer = self.stream.buffers.outgoing.at_least(courier, bytes(job, unit))?;
        let started = self.stream.start(job, unit, list, PackTarget { buffer, offset: 0, is_staged: false })?;
        self.pending = Some((started, if list.ends_unit() { stretches } else { Vec::new() }));
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let Some((started, stretches)) = self.pending.take() else { return Ok(()) };
        self.stream.complete(started, |_| ())?;
        let Some(source) = self.stream.buffers.outgoing.raw.as_ref().filter(|_| !stretches.is_empty()) else {
            return Ok(());
        };
        // SAFETY: the stream has waited for its shaders, and work units do not overlap.
        timed(Stage::CopyOut, || unsafe { self.target.courier.copy(source, self.target.buffer, &stretches) })
    }
}

fn bytes(job: &Job, unit: &WorkUnit) -> usize {
    unit.pixels() * job.format.pixel_bytes()
}

/// Where a work unit's bytes belong: in one piece, or one for each plane if it has only some rows of an image.
fn stretches(job: &Job, unit: &WorkUnit, offset: usize) -> Vec<Stretch> {
    let planes = if unit.rows == job.view.rows { 1 } else { job.format.planes() };
    let (image_bytes, bytes) = (job.view.pixels() * job.format.pixel_bytes(), bytes(job, unit));
    let rows_above = (unit.rows.start - job.view.rows.start) * (image_bytes / job.view.rows.len() / planes);
    let first = offset + (unit.images.start - job.images.start) as usize * image_bytes + rows_above;
    let stretch = |plane: usize| Stretch {
        src_offset: (plane * bytes / planes) as u64,
        dst_offset: (first + plane * image_bytes / planes) as u64,
        size: (bytes / planes) as u64,
    };
    (0..planes).map(stretch).collect()
}
