//! The crossings between wgpu's objects and Vulkan's handles.

use std::sync::Arc;

use ash::{ext, khr, vk};
use wgpu::hal::api::Vulkan as Api;
use wgpu::hal::vulkan::{self as hal, CreateDeviceCallbackArgs, CreateInstanceCallbackArgs};

use super::buffer::RawBuffer;
use super::courier::Courier;
use super::handles::Vulkan;

/// An instance that knows no window system.
///
/// Mesa's device-selection layer would otherwise look for a display, and complain on stderr where there is none.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    let headless = Box::new(|arguments: CreateInstanceCallbackArgs| {
        let windows = [khr::wayland_surface::NAME, khr::xcb_surface::NAME, khr::xlib_surface::NAME];
        arguments.extensions.retain(|name| !windows.contains(name));
    });
    let mut builder = wgpu::wgc::instance::InstanceBuilder::new("sdfcanvas", descriptor, None);
    // SAFETY: wgpu asks that no extension be removed, but does without these three wherever a driver lacks them. It
    // uses them only to make a surface, and then checks the list that the callback leaves.
    builder.try_add_custom_hal(Api, |wanted| unsafe { hal::Instance::init_with_callback(wanted, Some(headless)) });
    wgpu::Instance::from_core(builder.build())
}

/// What CUDA also knows the adapter by.
pub fn uuid(adapter: &wgpu::Adapter) -> Option<[u8; 16]> {
    // SAFETY: the handles are only read from.
    let raw = unsafe { adapter.as_hal::<Api>() }?;
    // This extension needs Vulkan 1.1, and so the query below exists.
    raw.physical_device_capabilities().supports_extension(ext::external_memory_host::NAME).then(|| {
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        let instance = raw.shared_instance().raw_instance();
        // SAFETY: the physical device is this instance's.
        unsafe { instance.get_physical_device_properties2(raw.raw_physical_device(), &mut properties) };
        ids.device_uuid
    })
}

/// Opens the device with a courier, if it is a Vulkan one that can import host memory.
pub fn open(adapter: &wgpu::Adapter, wanted: &wgpu::DeviceDescriptor) -> Option<(wgpu::Device, wgpu::Queue, Courier)> {
    // SAFETY: the handles are not destroyed here.
    let raw = unsafe { adapter.as_hal::<Api>() }?;
    if !raw.physical_device_capabilities().supports_extension(ext::external_memory_host::NAME) {
        return None;
    }
    let (instance, physical) = (raw.shared_instance().raw_instance().clone(), raw.raw_physical_device());
    // SAFETY: the physical device is this instance's.
    let all = unsafe { instance.get_physical_device_queue_family_properties(physical) };
    let others = vk::QueueFlags::TRANSFER | vk::QueueFlags::SPARSE_BINDING | vk::QueueFlags::PROTECTED;
    let only_copies = |flags: vk::QueueFlags| flags.contains(vk::QueueFlags::TRANSFER) && others.contains(flags);
    let copier = all.iter().position(|family| only_copies(family.queue_flags)).map(|family| family as u32);
    let extend = Box::new(|arguments: CreateDeviceCallbackArgs| {
        arguments.extensions.push(ext::external_memory_host::NAME);
        let queue = |family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        arguments.queue_create_infos.extend(copier.map(queue));
    });
    let (features, limits) = (wanted.required_features, &wanted.required_limits);
    // SAFETY: the callback only adds an extension and a queue, both of which the adapter has.
    let opened = unsafe { raw.open_with_callback(features, limits, &wanted.memory_hints, Some(extend)) }.ok()?;
    let families = [opened.device.queue_family_index()].into_iter().chain(copier).collect();
    let raw = opened.device.raw_device().clone();
    let exports_memory = opened.device.enabled_device_extensions().contains(&khr::external_memory_fd::NAME);
    // SAFETY: this adapter opened it, with the features that are wanted.
    let (device, queue) = unsafe { adapter.create_device_from_hal::<Api>(opened, wanted) }.ok()?;
    let vulkan = Vulkan { instance, physical, raw, families, exports_memory, device: device.clone() };
    Some((device, queue, Courier::new(Arc::new(vulkan))))
}

/// A storage buffer as wgpu's, which keeps it alive for as long as a submission needs it.
pub fn wrap(buffer: &Arc<RawBuffer>) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let descriptor = wgpu::BufferDescriptor { label: None, size: buffer.size, usage, mapped_at_creation: false };
    let held = buffer.clone();
    // SAFETY: the callback owns the buffer.
    let wrapped = unsafe { hal::Buffer::from_raw_externally_owned(buffer.handle, Box::new(move || drop(held))) };
    // SAFETY: this device made it, with this size and usage, and no byte is read before a shader writes it.
    unsafe { buffer.vulkan.device.create_buffer_from_hal::<Api>(wrapped, &descriptor) }
}
