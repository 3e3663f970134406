//! The devices that all threads of the process share, each with the buffers of its idle streams.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::adapters::AdapterInfo;
use super::arena::Arena;
use super::buffers::Buffers;
use super::device::Gpu;
use super::stream::GpuStream;
use crate::base::error::{Error, Fault, Result};
use crate::base::runtime::pool::Idle;
use crate::base::runtime::{PerProcess, lock};
use crate::engine::schedule::Plan;

/// The GPU memory that idle streams may keep.
const IDLE_BYTES: usize = 512 << 20;

/// By adapter.
static OPEN: PerProcess<Mutex<HashMap<usize, Arc<SharedGpu>>>> = PerProcess::new();

pub struct SharedGpu {
    pub gpu: Gpu,
    arena: Arena,
    idle: Idle<Buffers>,
}

impl SharedGpu {
    pub fn of(adapter: &AdapterInfo) -> Result<Arc<Self>> {
        let mut open = lock(OPEN.get());
        if let Some(shared) = open.get(&adapter.index).filter(|shared| shared.gpu.check().is_ok()) {
            return Ok(shared.clone());
        }
        open.remove(&adapter.index);
        let shared = Arc::new(Self { gpu: Gpu::open(adapter)?, arena: Arena::default(), idle: Idle::default() });
        open.insert(adapter.index, shared.clone());
        Ok(shared)
    }

    /// Frees the buffers of all idle streams, and the copies of images.
    pub fn release_memory() {
        let open: Vec<_> = lock(OPEN.get()).values().cloned().collect();
        for shared in open {
            shared.idle.clear();
            shared.arena.clear();
            // wgpu frees a buffer only once it has seen the last submission with it end.
            drop(shared.gpu.device.poll(wgpu::PollType::Poll));
        }
    }

    /// The bytes of images that the open devices have been sent.
    pub fn uploaded_bytes() -> usize {
        lock(OPEN.get()).values().map(|shared| shared.arena.uploaded_bytes()).sum()
    }

    /// Lets go of the device if `error` is its fault.
    pub fn discard_after(&self, error: &Error) {
        if let Error::Fault(fault) = error
            && !matches!(fault, Fault::Crowded)
        {
            self.gpu.fail(&fault.to_string());
            lock(OPEN.get()).retain(|_, shared| !std::ptr::eq(&**shared, self));
        }
    }

    pub fn take_stream(&self, plan: &Plan) -> GpuStream<'_> {
        GpuStream { gpu: &self.gpu, arena: &self.arena, buffers: self.idle.take(), plan: *plan }
    }

    pub fn keep_stream(&self, stream: GpuStream) {
        self.idle.keep(stream.buffers, Buffers::bytes, IDLE_BYTES);
    }
}
