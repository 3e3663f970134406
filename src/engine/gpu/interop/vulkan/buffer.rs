//! Buffers over memory that wgpu cannot allocate.

use std::sync::Arc;

use ash::vk::{
    self, BufferUsageFlags as Usage, ExternalMemoryHandleTypeFlags as Handle, MemoryPropertyFlags as Property,
};
use ash::{ext, khr};

use super::handles::{Vulkan, fault};
use crate::base::error::{Error, Result};

const ON_DEVICE: Usage =
    Usage::from_raw(Usage::STORAGE_BUFFER.as_raw() | Usage::TRANSFER_SRC.as_raw() | Usage::TRANSFER_DST.as_raw());

/// A buffer with memory of its own, which both queues can use.
pub struct RawBuffer {
    pub(super) vulkan: Arc<Vulkan>,
    pub(super) handle: vk::Buffer,
    memory: vk::DeviceMemory,
    pub size: u64,
}

impl RawBuffer {
    pub fn on_device(vulkan: &Arc<Vulkan>, size: u64) -> Result<Self> {
        let mut buffer = Self::unbound(vulkan, size, ON_DEVICE, Handle::empty())?;
        buffer.bind(u32::MAX, Property::DEVICE_LOCAL, vk::MemoryAllocateInfo::default()).and(Ok(buffer))
    }

    /// The host's own pages.
    ///
    /// # Safety
    /// They must stay mapped until the buffer is dropped.
    pub unsafe fn over_pages(vulkan: &Arc<Vulkan>, pages: *mut [u8]) -> Result<Self> {
        let mut limits = vk::PhysicalDeviceExternalMemoryHostPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        // SAFETY: the physical device is this instance's, and has the extension.
        unsafe { vulkan.instance.get_physical_device_properties2(vulkan.physical, &mut properties) };
        if !((pages.addr() | pages.len()) as u64).is_multiple_of(limits.min_imported_host_pointer_alignment) {
            return Err(Error::device("the pages are not aligned for this driver"));
        }
        let (kind, mut types) = (Handle::HOST_ALLOCATION_EXT, vk::MemoryHostPointerPropertiesEXT::default());
        let functions = ext::external_memory_host::Device::new(&vulkan.instance, &vulkan.raw);
        let query = functions.fp().get_memory_host_pointer_properties_ext;
        // SAFETY: the extension is on, and the pointer is aligned.
        unsafe { query(vulkan.raw.handle(), kind, pages.cast(), &mut types) }.result().map_err(fault)?;
        let mut buffer = Self::unbound(vulkan, pages.len() as u64, Usage::TRANSFER_DST, kind)?;
        let mut import = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(kind).host_pointer(pages.cast());
        let allocation = vk::MemoryAllocateInfo::default().push_next(&mut import);
        buffer.bind(types.memory_type_bits, Property::HOST_COHERENT, allocation)?;
        Ok(buffer)
    }

    /// Memory on the GPU, and a file descriptor for it that the caller owns.
    pub fn exported(vulkan: &Arc<Vulkan>, size: u64) -> Result<(Self, i32)> {
        assert!(vulkan.exports_memory);
        let kind = Handle::OPAQUE_FD;
        let mut buffer = Self::unbound(vulkan, size, ON_DEVICE, kind)?;
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(kind);
        buffer.bind(u32::MAX, Property::DEVICE_LOCAL, vk::MemoryAllocateInfo::default().push_next(&mut export))?;
        let functions = khr::external_memory_fd::Device::new(&vulkan.instance, &vulkan.raw);
        let wanted = vk::MemoryGetFdInfoKHR::default().memory(buffer.memory).handle_type(kind);
        // SAFETY: the extension is on, and the memory is for export.
        let descriptor = unsafe { functions.get_memory_fd(&wanted) }.map_err(fault)?;
        Ok((buffer, descriptor))
    }

    fn unbound(vulkan: &Arc<Vulkan>, size: u64, usage: Usage, external: Handle) -> Result<Self> {
        let sharing = if vulkan.families.len() > 1 { vk::SharingMode::CONCURRENT } else { vk::SharingMode::EXCLUSIVE };
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(external);
        let wanted = vk::BufferCreateInfo::default().size(size).usage(usage).sharing_mode(sharing);
        let wanted = wanted.queue_family_indices(&vulkan.families).push_next(&mut external);
        // SAFETY: the device is open, with queues of these families.
        let handle = unsafe { vulkan.raw.create_buffer(&wanted, None) }.map_err(fault)?;
        Ok(Self { vulkan: vulkan.clone(), handle, memory: vk::DeviceMemory::null(), size })
    }

    /// `types` has a bit for each type of memory that will do.
    fn bind(&mut self, types: u32, property: Property, allocation: vk::MemoryAllocateInfo) -> Result<()> {
        let Vulkan { instance, physical, raw, .. } = &*self.vulkan;
        // SAFETY: two queries, of live handles.
        let (needs, all) = unsafe {
            (raw.get_buffer_memory_requirements(self.handle), instance.get_physical_device_memory_properties(*physical))
        };
        let suits = |&index: &u32| {
            (types & needs.memory_type_bits) >> index & 1 == 1
                && all.memory_types[index as usize].property_flags.contains(property)
        };
        let Some(index) = (0..all.memory_type_count).find(suits).filter(|_| needs.size <= self.size) else {
            return Err(Error::device("the driver has no memory of the right kind"));
        };
        let allocation = allocation.allocation_size(self.size).memory_type_index(index);
        // SAFETY: the type and the size suit the buffer, and whatever is imported.
        self.memory = unsafe { raw.allocate_memory(&allocation, None) }.map_err(fault)?;
        // SAFETY: as above, and the buffer has no memory yet.
        unsafe { raw.bind_buffer_memory(self.handle, self.memory, 0) }.map_err(fault)
    }
}

impl Drop for RawBuffer {
    fn drop(&mut self) {
        // SAFETY: each handle is ours or null. Every copy has ended before its call returned, and wgpu holds a
        // wrapped buffer until its submissions have ended.
        unsafe {
            self.vulkan.raw.destroy_buffer(self.handle, None);
            self.vulkan.raw.free_memory(self.memory, None);
        }
    }
}
