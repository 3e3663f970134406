//! What we ask of drivers past wgpu.

pub mod exit;
pub mod libcuda;
pub mod visible;
pub mod vulkan;
