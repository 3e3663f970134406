//! Finding adapters.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use super::interop::libcuda::{Driver, Uuid};
use super::interop::visible::{self, Card};
use super::interop::vulkan;
use super::shaders::STORAGE_BUFFERS;
use crate::base::error::{Error, Result};
use crate::base::runtime::{PerProcess, lock};

const NVIDIA: u32 = 0x10de;
const GET_A_DRIVER: &str = if cfg!(target_os = "macos") {
    "run on a machine that offers Metal"
} else if cfg!(windows) {
    "install your GPU's driver, with Vulkan or DirectX 12"
} else {
    "install a Vulkan driver and its loader (on Debian and Ubuntu, libvulkan1; mesa-vulkan-drivers adds a software \
     adapter)"
};

/// The process of this family that loaded the drivers, or 0.
static OWNER: AtomicU32 = AtomicU32::new(0);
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
    pub(super) is_nvidia: bool,
    pub(super) uuid: Option<Uuid>,
    pub(super) opens: OnceLock<bool>,
    /// Whether `"auto"` has given it up.
    pub is_broken: AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AdapterChoice {
    Best,
    Index(usize),
}

/// Whether this process has loaded the drivers.
pub fn is_started() -> bool {
    OWNER.load(Ordering::Relaxed) == std::process::id()
}

/// Whether an ancestor had. `fork` leaves them unusable.
pub fn is_forked() -> bool {
    ![0, std::process::id()].contains(&OWNER.load(Ordering::Relaxed))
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
                is_nvidia: info.vendor == NVIDIA,
                uuid: vulkan::uuid(adapter),
                opens: OnceLock::new(),
                is_broken: false.into(),
            }
        });
        let infos = infos.collect();
        *lock(UNOPENED.get()) = found.into_iter().map(Some).collect();
        infos
    })
}

pub(super) fn take(info: &AdapterInfo) -> Result<wgpu::Adapter> {
    let unopened = lock(UNOPENED.get()).get_mut(info.index).and_then(Option::take);
    let is_same = |adapter: &wgpu::Adapter| adapter.get_info().name == info.name && vulkan::uuid(adapter) == info.uuid;
    // Twins with no UUID are told apart by their places.
    let again = || enumerate().into_iter().enumerate().filter(|(_, adapter)| is_same(adapter));
    let again = || again().min_by_key(|(index, _)| *index != info.index).map(|(_, adapter)| adapter);
    unopened.or_else(again).ok_or_else(|| Error::device("the adapter is no longer available"))
}

pub fn find(choice: AdapterChoice) -> Result<&'static AdapterInfo> {
    let all = adapters();
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let found = match choice {
        AdapterChoice::Best => {
            let mut named = all.iter().filter(|adapter| adapter.name.to_lowercase().contains(&wanted));
            current(named.clone()).or_else(|| named.next())
        }
        AdapterChoice::Index(index) => all.get(index),
    };
    found.ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|adapter| format!("gpu:{} is {}", adapter.index, adapter.name)).collect();
        Error::Engine(match choice {
            _ if all.is_empty() => {
                format!("no GPU adapter was found{}. Pass engine=\"cpu\", or {GET_A_DRIVER}", hidden_note())
            }
            AdapterChoice::Best => format!("no adapter matches WGPU_ADAPTER_NAME={wanted:?}: {}", names.join(", ")),
            AdapterChoice::Index(index) => format!("there is no gpu:{index}{}: {}", hidden_note(), names.join(", ")),
        })
    })
}

/// The calling thread's CUDA device, so that each rank of a training job renders on its own GPU.
fn current(among: impl Iterator<Item = &'static AdapterInfo> + Clone) -> Option<&'static AdapterInfo> {
    let mut cards = among.filter(|adapter| adapter.is_nvidia);
    // With one card there is no choice, and no reason to load CUDA.
    cards.clone().nth(1)?;
    let uuid = Driver::load().ok()?.current()?;
    cards.find(|adapter| adapter.uuid == Some(uuid))
}

/// For a message about a missing adapter.
pub(super) fn hidden_note() -> String {
    std::env::var(visible::VARIABLE).map_or(String::new(), |list| format!(" with {}={list:?}", visible::VARIABLE))
}

fn enumerate() -> Vec<wgpu::Adapter> {
    OWNER.store(std::process::id(), Ordering::Relaxed);
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = INSTANCE.get().get_or_init(|| vulkan::instance(descriptor.with_env()));
    let all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let mut found = without_hidden(without_duplicates(all));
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

/// Windows lists a GPU once for Vulkan and again for DX12, which would count as a second card. Vulkan's entry is kept.
fn without_duplicates(mut all: Vec<wgpu::Adapter>) -> Vec<wgpu::Adapter> {
    let model = |adapter: &wgpu::Adapter| (adapter.get_info().vendor, adapter.get_info().device);
    let is_vulkan = |adapter: &&wgpu::Adapter| adapter.get_info().backend == wgpu::Backend::Vulkan;
    let on_vulkan: Vec<_> = all.iter().filter(is_vulkan).map(model).collect();
    all.retain(|adapter| is_vulkan(&adapter) || !on_vulkan.contains(&model(adapter)));
    all
}

/// Leaves out the NVIDIA GPUs that this process was not given.
fn without_hidden(all: Vec<wgpu::Adapter>) -> Vec<wgpu::Adapter> {
    let card = |adapter: &wgpu::Adapter| {
        let info = adapter.get_info();
        Card { model: info.name, bus: info.device_pci_bus_id, uuid: vulkan::uuid(adapter) }
    };
    let (nvidia, others): (Vec<_>, Vec<_>) = all.iter().partition(|adapter| adapter.get_info().vendor == NVIDIA);
    let cards: Vec<_> = nvidia.iter().copied().map(card).collect();
    visible::given(&cards).into_iter().map(|position| nvidia[position]).chain(others).cloned().collect()
}
