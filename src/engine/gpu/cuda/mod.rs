//! Results that stay on the GPU, in memory that Vulkan and CUDA share.

mod block;
mod freeing;
mod memory;

pub use block::{CudaBlock, release_idle};

use super::adapters::{AdapterInfo, adapters, hidden_note};
use super::interop::libcuda::{Driver, unusable};
use crate::base::error::Result;

/// A GPU that both wgpu and CUDA know.
#[derive(Clone, Copy)]
pub struct CudaDevice {
    pub adapter: &'static AdapterInfo,
    pub ordinal: usize,
}

impl CudaDevice {
    /// The device that fits whatever is given. With neither, the calling thread's current one, or else CUDA's first.
    pub fn find(adapter: Option<&AdapterInfo>, ordinal: Option<usize>) -> Result<Self> {
        let (driver, adapters) = (Driver::load()?, adapters());
        let devices = driver.devices()?;
        let position = |uuid| devices.iter().position(|&each| Some(each) == uuid);
        let not_that = |adapter: &AdapterInfo| {
            unusable(format!("engine selects {}, which is not the requested CUDA device", adapter.name))
        };
        let ordinal = match (ordinal, adapter) {
            (Some(ordinal), _) => ordinal,
            (None, Some(adapter)) => position(adapter.uuid).ok_or_else(|| not_that(adapter))?,
            (None, None) => position(driver.current()).unwrap_or(0),
        };
        let Some(&uuid) = devices.get(ordinal) else {
            return Err(unusable(format!("there is no cuda:{ordinal} among CUDA's {} devices", devices.len())));
        };
        let fits =
            |each: &&AdapterInfo| each.uuid == Some(uuid) && adapter.is_none_or(|given| given.index == each.index);
        match (adapters.iter().find(fits), adapter) {
            (Some(adapter), _) => Ok(Self { adapter, ordinal }),
            (None, Some(adapter)) => Err(not_that(adapter)),
            (None, None) => Err(unusable(format!(
                "no Vulkan adapter matches cuda:{ordinal}{}. The Vulkan loader (libvulkan1) must be installed, and a \
                 container needs NVIDIA_DRIVER_CAPABILITIES=all",
                hidden_note()
            ))),
        }
    }
}
