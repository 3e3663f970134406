//! Finding adapters.

use std::sync::{Mutex, OnceLock};

use super::shaders::STORAGE_BUFFERS;
use super::{exit, vulkan};
use crate::base::error::{Error, Result};
use crate::base::runtime::{PerProcess, lock};

/// Never dropped: that can unload a driver whose code still has to run when a thread ends.
static INSTANCE: PerProcess<OnceLock<wgpu::Instance>> = PerProcess::new();
static FOUND: PerProcess<OnceLock<Vec<AdapterInfo>>> = PerProcess::new();
/// An adapter gives one device, so each is taken from here once and found afresh after that.
static UNOPENED: PerProcess<Mutex<Vec<Option<wgpu::Adapter>>>> = PerProcess::new();

#[derive(Debug)]
pub struct AdapterInfo {
    /// Its position among [`adapters`].
    pub index: usize,
    pub name: String,
    pub backend: &'static str,
    pub software: bool,
    pub(super) uuid: Option<[u8; 16]>,
    pub(super) opens: OnceLock<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AdapterChoice {
    Best,
    Index(usize),
}

/// The adapters that can run the shaders, best first.
pub fn adapters() -> &'static [AdapterInfo] {
    FOUND.get().get_or_init(|| {
        let found = enumerate();
        let infos = found.iter().enumerate().map(|(index, adapter)| {
            let info = adapter.get_info();
            AdapterInfo {
                index,
                name: info.name,
                backend: info.backend.to_str(),
                software: info.device_type == wgpu::DeviceType::Cpu,
                uuid: vulkan::uuid(adapter),
                opens: OnceLock::new(),
            }
        });
        let infos = infos.collect();
        *lock(UNOPENED.get()) = found.into_iter().map(Some).collect();
        infos
    })
}

pub(super) fn take(info: &AdapterInfo) -> Result<wgpu::Adapter> {
    let unopened = lock(UNOPENED.get()).get_mut(info.index).and_then(Option::take);
    let again = || enumerate().into_iter().nth(info.index).filter(|adapter| adapter.get_info().name == info.name);
    unopened.or_else(again).ok_or_else(|| Error::Fault("the adapter has gone".into()))
}

pub fn find(choice: AdapterChoice) -> Result<&'static AdapterInfo> {
    let all = adapters();
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let found = match choice {
        AdapterChoice::Best => all.iter().find(|adapter| adapter.name.to_lowercase().contains(&wanted)),
        AdapterChoice::Index(index) => all.get(index),
    };
    found.ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|adapter| format!("gpu:{} is {}", adapter.index, adapter.name)).collect();
        Error::Engine(match choice {
            _ if all.is_empty() => "no GPU adapter was found. Pass engine=\"cpu\", or install a Vulkan driver and its \
                 loader (on Debian and Ubuntu, libvulkan1; mesa-vulkan-drivers adds a software adapter)"
                .into(),
            AdapterChoice::Best => format!("no adapter matches WGPU_ADAPTER_NAME={wanted:?}: {}", names.join(", ")),
            AdapterChoice::Index(index) => format!("there is no gpu:{index}: {}", names.join(", ")),
        })
    })
}

fn enumerate() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut found = without_desktop_probe(|| {
        let instance = INSTANCE.get().get_or_init(|| wgpu::Instance::new(descriptor.with_env()));
        pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
    });
    if !found.is_empty() {
        exit::skip_drivers_in_children();
    }
    let needed = wgpu::Limits { max_storage_buffers_per_shader_stage: STORAGE_BUFFERS, ..Default::default() };
    found.retain(|adapter| needed.check_limits(&adapter.limits()));
    let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
    found.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => u8::from(saves_power),
        wgpu::DeviceType::IntegratedGpu => u8::from(!saves_power),
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    found
}

/// Mesa's device-selection layer looks for a Wayland display, and complains on stderr where there
/// is no desktop. A variable, read when the instance is made, is the only way to turn it off.
fn without_desktop_probe<T>(open: impl FnOnce() -> T) -> T {
    const SWITCH: &str = "NODEVICE_SELECT";
    let has_desktop = std::env::var("XDG_RUNTIME_DIR").is_ok_and(|folder| folder.starts_with('/'));
    if !cfg!(target_os = "linux") || has_desktop || std::env::var_os(SWITCH).is_some() {
        return open();
    }
    // SAFETY: this races only with another thread's `getenv` in C, as `os.environ` does in any Python program.
    unsafe { std::env::set_var(SWITCH, "1") };
    let opened = open();
    // SAFETY: as above.
    unsafe { std::env::remove_var(SWITCH) };
    opened
}
