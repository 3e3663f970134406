//! The memory of one result, from a pool.
//!
//! A render takes a block that no kernel reads any more, or else a new one. So it runs beside the trainer's kernels,
//! and waits for them only when it is so far ahead that the pool is full.

use std::sync::atomic::Ordering;

use super::freeing::{free_later, wait_for_backlog};
use super::memory::CudaMemory;
use crate::base::error::{Error, Result};
use crate::base::runtime::Stop;
use crate::base::runtime::pool::{IDLE_BLOCKS, IDLE_BYTES, Pool};
use crate::engine::gpu::delivery::DirectTarget;
use crate::engine::gpu::interop::vulkan::Courier;

/// Memory is shared in whole multiples of this.
const GRAIN: usize = 2 << 20;

static IDLE: Pool<CudaMemory> = Pool::new();

pub struct CudaBlock {
    /// `None` only while it is dropped.
    memory: Option<CudaMemory>,
    process: u32,
    pub ordinal: usize,
}

impl CudaBlock {
    pub(in crate::engine::gpu) fn new(courier: &Courier, ordinal: usize, bytes: usize, stop: &Stop) -> Result<Self> {
        let bytes = bytes.max(1).next_multiple_of(GRAIN);
        let block = |memory| Self { memory: Some(memory), process: std::process::id(), ordinal };
        // They are out of the pool while CUDA is asked about them, so that a dying tensor never waits for its lock.
        let suits = |memory: &CudaMemory| courier.reaches(&memory.buffer);
        let mut oldest_first: Vec<_> = std::iter::from_fn(|| IDLE.take(bytes, suits)).map(block).collect();
        oldest_first.reverse();
        let mut chosen = None;
        for (position, memory) in oldest_first.iter_mut().flat_map(|block| &mut block.memory).enumerate() {
            chosen = memory.is_unread()?.then_some(position).or(chosen);
        }
        let is_full = oldest_first.len() >= (IDLE_BYTES / bytes).clamp(2, IDLE_BLOCKS);
        let reused = chosen.or(is_full.then_some(0)).map(|position| oldest_first.remove(position));
        drop(oldest_first);
        if let Some(mut reused) = reused {
            reused.memory.iter_mut().try_for_each(|memory| memory.wait_until_unread(stop))?;
            return Ok(reused);
        }
        wait_for_backlog(1, IDLE_BYTES, stop)?;
        match CudaMemory::new(courier, ordinal, bytes) {
            Err(Error::Memory(_)) => release_idle(stop).and_then(|()| CudaMemory::new(courier, ordinal, bytes)),
            outcome => outcome,
        }
        .map(block)
    }

    pub(in crate::engine::gpu) fn target<'a>(&'a self, courier: &'a Courier) -> DirectTarget<'a> {
        let CudaMemory { buffer, for_shaders, .. } = self.memory();
        DirectTarget { courier, buffer, offset: 0, for_shaders: Some(for_shaders) }
    }

    /// The address on the device, for a consumer whose kernels may outlast its hold on the block.
    pub fn lend(&self) -> u64 {
        self.memory().is_lent.store(true, Ordering::Relaxed);
        self.memory().mapping.address
    }

    /// Copies the first bytes to the host.
    pub fn read(&self, out: &mut [u8]) -> Result<()> {
        if self.process != std::process::id() {
            return Err(Error::Engine(
                "a DeviceArray cannot be read in a forked child; copy it before the fork".into(),
            ));
        }
        self.memory().mapping.read(out)
    }

    fn memory(&self) -> &CudaMemory {
        self.memory.as_ref().expect("the block is alive")
    }
}

impl Drop for CudaBlock {
    fn drop(&mut self) {
        let Some(memory) = self.memory.take() else { return };
        if self.process == std::process::id() {
            IDLE.keep(memory.bytes(), memory).into_iter().for_each(free_later);
        } else {
            std::mem::forget(memory);
        }
    }
}

/// Frees the memory of all dead results, and waits until that is done.
pub fn release_idle(stop: &Stop) -> Result<()> {
    IDLE.drain().into_iter().for_each(free_later);
    wait_for_backlog(0, 0, stop)
}
