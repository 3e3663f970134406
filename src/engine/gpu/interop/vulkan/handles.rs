//! An open device as Vulkan sees it.

use ash::vk;

use crate::base::error::Error;

/// The raw handles of an open device.
pub struct Vulkan {
    pub(super) instance: ash::Instance,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) raw: ash::Device,
    /// wgpu's queue family, and then the courier's if that is another.
    pub(super) families: Vec<u32>,
    /// Whether memory can be exported as a file descriptor.
    pub exports_memory: bool,
    /// Keeps the handles alive.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only `hal.rs` reads it"))]
    pub(super) device: wgpu::Device,
}

pub fn fault(result: vk::Result) -> Error {
    Error::device(result)
}
