//! Copies finished pixels to where they are wanted, at any byte offset.

use std::sync::{Arc, Mutex, MutexGuard};

use ash::prelude::VkResult;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stages};

use super::buffer::RawBuffer;
use super::handles::{Vulkan, fault};
use crate::base::error::Result;
use crate::base::runtime::lock;

pub type Stretch = vk::BufferCopy;

pub struct Courier {
    pub vulkan: Arc<Vulkan>,
    queue: Mutex<vk::Queue>,
    idle: Mutex<Vec<Errand>>,
}

/// What one thread needs for one copy at a time.
struct Errand {
    vulkan: Arc<Vulkan>,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    done: vk::Fence,
}

impl Courier {
    #[cfg(target_os = "linux")]
    pub(super) fn new(vulkan: Arc<Vulkan>) -> Self {
        // SAFETY: the device was opened with one queue of each of its families.
        let queue = unsafe { vulkan.raw.get_device_queue(vulkan.families[vulkan.families.len() - 1], 0) };
        Self { vulkan, queue: Mutex::new(queue), idle: Mutex::default() }
    }

    /// Where the courier has no queue of its own, wgpu must hold this while it submits.
    pub fn lend_queue(&self) -> Option<MutexGuard<'_, vk::Queue>> {
        (self.vulkan.families.len() == 1).then(|| lock(&self.queue))
    }

    /// Whether a buffer is of this courier's device.
    pub fn reaches(&self, target: &RawBuffer) -> bool {
        Arc::ptr_eq(&self.vulkan, &target.vulkan)
    }

    /// Copies, and waits until that is done.
    ///
    /// # Safety
    /// Nothing else may be using these stretches of either buffer.
    pub unsafe fn copy(&self, source: &RawBuffer, target: &RawBuffer, stretches: &[Stretch]) -> Result<()> {
        let fits =
            |each: &Stretch| each.src_offset + each.size <= source.size && each.dst_offset + each.size <= target.size;
        assert!(self.reaches(source) && self.reaches(target) && stretches.iter().all(fits));
        let idle = lock(&self.idle).pop();
        let errand = idle.map_or_else(|| Errand::new(&self.vulkan), Ok).map_err(fault)?;
        let (raw, commands) = (&self.vulkan.raw, errand.commands);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: this thread has the errand to itself, and its last commands have ended.
        unsafe { raw.begin_command_buffer(commands, &once) }.map_err(fault)?;
        errand.barrier((Stages::ALL_COMMANDS, Access::MEMORY_WRITE), (Stages::TRANSFER, Access::TRANSFER_READ));
        // SAFETY: the stretches lie within buffers of this device.
        unsafe { raw.cmd_copy_buffer(commands, source.handle, target.handle, stretches) };
        errand.barrier((Stages::TRANSFER, Access::TRANSFER_WRITE), (Stages::HOST, Access::HOST_READ));
        errand.run(&self.queue).map_err(fault)?;
        lock(&self.idle).push(errand);
        Ok(())
    }
}

impl Errand {
    fn new(vulkan: &Arc<Vulkan>) -> VkResult<Self> {
        let (pool, commands, done) = Default::default();
        let (mut errand, raw) = (Self { vulkan: vulkan.clone(), pool, commands, done }, &vulkan.raw);
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(vulkan.families[vulkan.families.len() - 1]);
        // SAFETY: these only make objects, on an open device.
        unsafe {
            errand.pool = raw.create_command_pool(&pool, None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(errand.pool).command_buffer_count(1);
            errand.commands = raw.allocate_command_buffers(&one)?[0];
            errand.done = raw.create_fence(&Default::default(), None)?;
        }
        Ok(errand)
    }

    fn barrier(&self, before: (Stages, Access), after: (Stages, Access)) {
        let memory = [vk::MemoryBarrier::default().src_access_mask(before.1).dst_access_mask(after.1)];
        let (raw, flags) = (&self.vulkan.raw, vk::DependencyFlags::empty());
        // SAFETY: the commands are being recorded.
        unsafe { raw.cmd_pipeline_barrier(self.commands, before.0, after.0, flags, &memory, &[], &[]) };
    }

    fn run(&self, queue: &Mutex<vk::Queue>) -> VkResult<()> {
        let (raw, commands) = (&self.vulkan.raw, [self.commands]);
        let submission = [vk::SubmitInfo::default().command_buffers(&commands)];
        // SAFETY: the lock lasts for the submission, and the fence starts and ends unsignalled.
        // A driver must end even an endless wait when the device is lost.
        unsafe {
            raw.end_command_buffer(self.commands)?;
            raw.queue_submit(*lock(queue), &submission, self.done)?;
            raw.wait_for_fences(&[self.done], true, u64::MAX)?;
            raw.reset_fences(&[self.done])
        }
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        // SAFETY: each handle is ours or null, and no submission is under way.
        unsafe {
            self.vulkan.raw.destroy_fence(self.done, None);
            self.vulkan.raw.destroy_command_pool(self.pool, None);
        }
    }
}
