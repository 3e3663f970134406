//! Stands in for `hal.rs` on other systems than Linux, where pixels go through wgpu's staging buffers.

use super::{Courier, RawBuffer};

pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(descriptor)
}

pub fn uuid(_: &wgpu::Adapter) -> Option<[u8; 16]> {
    None
}

pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor) -> Option<(wgpu::Device, wgpu::Queue, Courier)> {
    None
}

pub fn wrap(_: &std::sync::Arc<RawBuffer>) -> wgpu::Buffer {
    unreachable!("there is no courier")
}
