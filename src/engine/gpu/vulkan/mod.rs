//! What Vulkan can do and wgpu cannot: copy pixels straight into a NumPy array or into CUDA's memory,
//! on a queue of its own, while the next work unit is shaded.

mod buffer;
mod courier;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod hal;

pub use buffer::RawBuffer;
pub use courier::{Courier, Stretch};
pub use hal::{instance, open, uuid, wrap};

use ash::vk;

use crate::base::error::Error;

/// The raw handles of an open device.
pub struct Vulkan {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    raw: ash::Device,
    /// wgpu's queue family, and then the courier's if that is another.
    families: Vec<u32>,
    /// Whether memory can be exported as a file descriptor.
    pub exports_memory: bool,
    /// Keeps the handles alive.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only `hal.rs` reads it"))]
    device: wgpu::Device,
}

fn fault(result: vk::Result) -> Error {
    Error::device(result)
}
