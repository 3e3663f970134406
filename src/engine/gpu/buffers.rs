//! A stream's buffers. Making one costs far more than using it, so they only grow.

use std::num::NonZero;
use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::device::Gpu;
use super::faults;
use super::interop::vulkan::{self, Courier, RawBuffer};
use super::stopwatch::Stopwatch;
use crate::base::error::{Error, Result};
use crate::base::runtime::threads;

/// What every adapter's limits allow for the start of a binding.
pub const ALIGNMENT: usize = 256;
/// Less than this is not worth another thread's copying.
pub const COPY_SHARE: usize = 512 << 10;

#[derive(Default)]
pub struct Buffers {
    /// Mapped for writing between draw lists.
    pub upload: Growing,
    pub records: Growing,
    pub canvas: Growing,
    /// For a blurred picture: a window after the blur along x, and the work unit's canvas.
    pub between: Growing,
    pub blurred: Growing,
    /// The cells of layers.
    pub cells: Growing,
    pub status: Growing,
    pub nodes: Growing,
    /// The workgroups for the pixels that a stage has listed.
    pub listed_groups: Growing,
    /// What the host waits for while it stands by.
    pub fetched: Growing,
    pub packed: Growing,
    /// Stands in for `packed` where the courier takes the pixels.
    pub outgoing: Outgoing,
    pub readback: Growing,
    pub stopwatch: Option<Stopwatch>,
    pub serial: u32,
}

impl Buffers {
    pub fn bytes(&self) -> usize {
        let all = [
            &self.upload,
            &self.records,
            &self.canvas,
            &self.between,
            &self.blurred,
            &self.cells,
            &self.fetched,
            &self.status,
            &self.nodes,
            &self.packed,
            &self.outgoing.buffer,
            &self.readback,
        ];
        all.iter().filter_map(|buffer| buffer.0.as_ref()).map(|buffer| buffer.size() as usize).sum()
    }
}

#[derive(Default)]
pub struct Growing(Option<wgpu::Buffer>);

impl Growing {
    pub fn at_least(&mut self, gpu: &Gpu, bytes: usize, usage: Usage) -> Result<wgpu::Buffer> {
        // Scenes vary from call to call, and get room to grow. Pixels do not.
        let spare = if usage.intersects(Usage::MAP_WRITE | Usage::UNIFORM) { bytes / 4 } else { 0 };
        self.kept_or_made(bytes, spare, |size| {
            let (size, mapped_at_creation) =
                (size.min(gpu.device.limits().max_buffer_size), usage.contains(Usage::MAP_WRITE));
            let buffer =
                gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation });
            gpu.check().and(Ok(buffer))
        })
    }

    fn kept_or_made(
        &mut self,
        bytes: usize,
        spare: usize,
        make: impl FnOnce(u64) -> Result<wgpu::Buffer>,
    ) -> Result<wgpu::Buffer> {
        if !faults::has_room_for(bytes as u64) {
            return Err(Error::device("out of memory"));
        }
        if let Some(buffer) = self.0.as_ref().filter(|buffer| buffer.size() >= bytes as u64) {
            return Ok(buffer.clone());
        }
        self.0 = None;
        Ok(self.0.insert(make((bytes + spare).next_multiple_of(1 << 16) as u64)?).clone())
    }
}

#[derive(Default)]
pub struct Outgoing {
    buffer: Growing,
    pub raw: Option<Arc<RawBuffer>>,
}

impl Outgoing {
    pub fn at_least(&mut self, courier: &Courier, bytes: usize) -> Result<wgpu::Buffer> {
        self.buffer.kept_or_made(bytes, 0, |size| {
            Ok(vulkan::wrap(self.raw.insert(Arc::new(RawBuffer::on_device(&courier.vulkan, size)?))))
        })
    }
}

/// A stretch of the upload.
#[derive(Clone, Copy)]
pub struct Section {
    pub offset: u64,
    pub size: u64,
}

impl Section {
    pub fn binding(self, buffer: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer,
            offset: self.offset,
            size: NonZero::new(self.size),
        })
    }
}

/// Byte slices that go to the GPU together.
#[derive(Default)]
pub struct Upload<'a> {
    pieces: Vec<(usize, &'a [u8])>,
    pub bytes: usize,
}

impl<'a> Upload<'a> {
    /// Lays the slices end to end. A binding cannot be empty, so there is always room for a record.
    pub fn section(&mut self, slices: impl IntoIterator<Item = &'a [u8]>) -> Section {
        let offset = self.bytes;
        for piece in slices.into_iter().flat_map(|slice| slice.chunks(COPY_SHARE)) {
            self.pieces.push((self.bytes, piece));
            self.bytes += piece.len();
        }
        let size = (self.bytes - offset).max(64);
        self.bytes = (offset + size).next_multiple_of(ALIGNMENT);
        Section { offset: offset as u64, size: size as u64 }
    }

    /// Fills a mapped buffer, and unmaps it.
    pub fn write(&self, buffer: &wgpu::Buffer) -> Result<()> {
        let mut view = buffer.get_mapped_range_mut(..self.bytes as u64).map_err(Error::device)?;
        let (mut rest, mut position, mut copies) = (view.slice(..), 0, Vec::new());
        for &(offset, piece) in &self.pieces {
            let (target, after) = rest.split_at(offset - position).1.split_at(piece.len());
            copies.push((target, piece));
            (rest, position) = (after, offset + piece.len());
        }
        let copy = |(mut target, piece): (wgpu::WriteOnly<[u8]>, &[u8])| target.copy_from_slice(piece);
        if self.bytes > 2 * COPY_SHARE {
            drop(threads::map(copies, copy))
        } else {
            copies.into_iter().for_each(copy)
        }
        drop(view);
        buffer.unmap();
        Ok(())
    }
}
