//! What Vulkan can do and wgpu cannot: copy pixels straight into a NumPy array or into CUDA's memory,
//! on a queue of its own, while the next work unit is shaded.

mod buffer;
mod courier;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod hal;
mod handles;

pub use buffer::RawBuffer;
pub use courier::{Courier, Stretch};
pub use hal::{instance, open, uuid, wrap};
