//! Results that stay on the GPU, in memory that Vulkan and CUDA share. The driver is loaded on first use.
//!
//! Calling CUDA changes a thread's current device, so none of this runs on a thread of the user's.

use std::sync::Arc;

use cudarc::driver::{CudaContext, DevicePtr, DriverError, MappedBuffer, result, sys};

use super::adapters::{AdapterInfo, adapters};
use super::delivery::Target;
use super::vulkan::{self, Courier, RawBuffer};
use crate::base::error::{Error, Result};
use crate::base::runtime::pool::Pool;

/// Memory is shared in whole multiples of this.
const GRAIN: usize = 2 << 20;

static IDLE: Pool<Shared> = Pool::new();

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::Engine(format!("device=\"cuda\" cannot be used: {why}. Leave it out for a NumPy array"))
}

fn failed(error: DriverError) -> Error {
    unusable(format!("the CUDA driver reports {:?}", error.0))
}

/// A GPU that both wgpu and CUDA know.
#[derive(Clone, Copy)]
pub struct CudaDevice {
    pub adapter: &'static AdapterInfo,
    pub ordinal: usize,
}

impl CudaDevice {
    /// The first of CUDA's devices that fits whatever is given.
    pub fn find(adapter: Option<&AdapterInfo>, ordinal: Option<usize>) -> Result<Self> {
        // SAFETY: loading NVIDIA's driver has no preconditions.
        if !cfg!(target_os = "linux") || !unsafe { sys::is_culib_present() } {
            return Err(unusable("it needs Linux and NVIDIA's driver, and libcuda was not found"));
        }
        let count = CudaContext::device_count().map_err(failed)? as usize;
        if let Some(ordinal) = ordinal.filter(|&ordinal| ordinal >= count) {
            return Err(unusable(format!("there is no cuda:{ordinal} among CUDA's {count} devices")));
        }
        for ordinal in ordinal.map_or(0..count, |only| only..only + 1) {
            let uuid = result::device::get(ordinal as i32).and_then(result::device::get_uuid).map_err(failed)?;
            let wanted = adapters().iter().filter(|each| adapter.is_none_or(|given| given.index == each.index));
            if let Some(adapter) = { wanted }.find(|each| each.uuid == Some(bytemuck::cast(uuid.bytes))) {
                return Ok(Self { adapter, ordinal });
            }
        }
        Err(unusable(match adapter {
            Some(adapter) => format!("the engine, {}, is not that CUDA device", adapter.name),
            None => "no Vulkan adapter is that CUDA device. The Vulkan loader (libvulkan1) must be installed, \
                     and a container needs NVIDIA_DRIVER_CAPABILITIES=all"
                .into(),
        }))
    }
}

/// CUDA's view goes before the memory.
struct Shared {
    view: MappedBuffer,
    context: Arc<CudaContext>,
    buffer: Arc<RawBuffer>,
    for_shaders: wgpu::Buffer,
}

// SAFETY: CUDA's handles belong to no thread, and the one inside the view is used only to free it.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

/// The bytes of one result.
pub struct CudaBlock {
    shared: Option<Shared>,
    process: u32,
    pub address: u64,
    pub ordinal: usize,
}

impl CudaBlock {
    pub(super) fn new(courier: Option<&Courier>, ordinal: usize, bytes: usize) -> Result<Self> {
        let courier = courier.ok_or_else(|| unusable("this Vulkan driver cannot share its memory"))?;
        let bytes = bytes.max(1).next_multiple_of(GRAIN);
        let idle = IDLE.take(bytes, |shared| courier.reaches(&shared.buffer));
        // The last holder's kernels may outlast its hold.
        idle.iter().try_for_each(|shared| shared.context.synchronize()).map_err(failed)?;
        let shared = idle.map_or_else(|| share(courier, ordinal, bytes), Ok)?;
        let address = shared.view.device_ptr(&shared.context.default_stream()).0;
        Ok(Self { shared: Some(shared), process: std::process::id(), address, ordinal })
    }

    pub(super) fn target<'a>(&'a self, courier: &'a Courier) -> Option<Target<'a>> {
        let Shared { buffer, for_shaders, .. } = self.shared.as_ref()?;
        Some(Target { courier, buffer, offset: 0, for_shaders: Some(for_shaders) })
    }
}

fn share(courier: &Courier, ordinal: usize, bytes: usize) -> Result<Shared> {
    let context = CudaContext::new(ordinal).map_err(failed)?;
    let (buffer, descriptor) = RawBuffer::exported(&courier.vulkan, bytes as u64).map_err(|error| {
        let size = bytes as f64 / f64::from(1 << 30);
        Error::Memory(format!(
            "the result needs {size:.1} GiB, which the GPU cannot give ({error}); render it in parts"
        ))
    })?;
    // SAFETY: the descriptor is for memory of this size on this device.
    let imported = unsafe { context.import_external_memory(file(descriptor), buffer.size) };
    let (view, buffer) = (imported.and_then(|memory| memory.map_all()).map_err(failed)?, Arc::new(buffer));
    Ok(Shared { view, context, for_shaders: vulkan::wrap(&buffer), buffer })
}

#[cfg(unix)]
fn file(descriptor: i32) -> std::fs::File {
    // SAFETY: the descriptor is open, and has no other owner.
    unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) }
}

#[cfg(not(unix))]
fn file(_: i32) -> std::fs::File {
    unreachable!("only Linux has a courier")
}

impl Drop for CudaBlock {
    fn drop(&mut self) {
        let Some(shared) = self.shared.take() else { return };
        if self.process != std::process::id() {
            return std::mem::forget(shared);
        }
        for surplus in IDLE.keep(shared.buffer.size as usize, shared) {
            let free = move || drop((surplus.context.synchronize(), surplus));
            drop(std::thread::Builder::new().spawn(free).map(|thread| thread.join()));
        }
    }
}
