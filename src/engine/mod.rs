//! The engines that turn the steps of tiles into pixels, and the choice between them.

pub mod cpu;
pub mod gpu;
mod schedule;

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use self::gpu::{AdapterChoice, AdapterInfo, CudaDevice, is_forked};
use crate::base::error::{Error, Fault, Result, refuse};
use crate::base::runtime::{PerProcess, Stop, lock, memory};
use crate::encoding::Job;

static WARNINGS: PerProcess<Mutex<Vec<String>>> = PerProcess::new();

/// Why jobs have gone to the CPU since this was last asked.
pub fn take_warnings() -> Vec<String> {
    std::mem::take(&mut lock(WARNINGS.get()))
}

/// Frees all that is kept for later jobs.
pub fn release_memory(stop: &Stop) -> Result<()> {
    schedule::release_memory();
    cpu::release_memory();
    gpu::release_memory(stop)?;
    memory::release();
    Ok(())
}

fn after_fork() -> Error {
    Error::Engine(
        "the GPU cannot be used in a process that was forked after its parent used or looked for one. Start workers \
         with the \"spawn\" method (for a DataLoader, multiprocessing_context=\"spawn\"), or pass engine=\"cpu\""
            .into(),
    )
}

/// An engine as the user names it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Request {
    Auto,
    Cpu,
    Gpu(AdapterChoice),
    /// The GPU that `"auto"` once chose, for a job of any size. Datasets ask for it.
    GpuOrCpu(usize),
}

impl Request {
    pub fn parse(text: &str) -> Result<Self> {
        match (Self::parse_as("engine", text)?, std::env::var("SDFCANVAS_ENGINE")) {
            (Self::Auto, Ok(set)) if !set.is_empty() => Self::parse_as("SDFCANVAS_ENGINE", &set),
            (request, _) => Ok(request),
        }
    }

    fn parse_as(name: &str, text: &str) -> Result<Self> {
        let plain = text.trim().to_ascii_lowercase();
        if let Some(Ok(index)) = plain.strip_prefix("auto:gpu:").map(str::parse) {
            return Ok(Self::GpuOrCpu(index));
        }
        Ok(match (plain.as_str(), plain.strip_prefix("gpu:").map(str::parse)) {
            ("auto", _) => Self::Auto,
            ("cpu", _) => Self::Cpu,
            ("gpu", _) => Self::Gpu(AdapterChoice::Best),
            (_, Some(Ok(index))) => Self::Gpu(AdapterChoice::Index(index)),
            _ => refuse!(
                "{name} must be one of \"auto\", \"cpu\", \"gpu\", \"gpu:0\", \"gpu:1\" and so on, not {text:?}"
            ),
        })
    }

    pub fn engine(self) -> Result<Engine> {
        match (self, is_forked()) {
            (Self::Cpu, _) | (Self::Auto, true) => Ok(Engine::Cpu),
            (Self::Gpu(_) | Self::GpuOrCpu(_), true) => Err(after_fork()),
            (Self::Gpu(choice), false) => gpu::find(choice).map(Engine::Gpu),
            (Self::GpuOrCpu(index), false) => gpu::find(AdapterChoice::Index(index)).map(Engine::GpuOrCpu),
            (Self::Auto, false) => {
                let usable =
                    gpu::find(AdapterChoice::Best).ok().filter(|adapter| !adapter.software && gpu::is_usable(adapter));
                Ok(usable.map_or(Engine::Cpu, Engine::GpuOrCpu))
            }
        }
    }

    /// The GPU for a result that stays there.
    pub fn cuda_device(self, ordinal: Option<usize>) -> Result<CudaDevice> {
        match self {
            Self::Cpu => Err(Error::Engine(
                "device=\"cuda\" needs a GPU engine, but engine or SDFCANVAS_ENGINE is \"cpu\"".into(),
            )),
            _ if is_forked() => Err(after_fork()),
            Self::Auto | Self::GpuOrCpu(_) | Self::Gpu(AdapterChoice::Best) => CudaDevice::find(None, ordinal),
            Self::Gpu(choice) => CudaDevice::find(Some(gpu::find(choice)?), ordinal),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Engine {
    Cpu,
    Gpu(&'static AdapterInfo),
    /// The CPU takes the jobs that this GPU fails at.
    GpuOrCpu(&'static AdapterInfo),
}

impl Engine {
    /// The adapters that this process can use, best first.
    pub fn adapters() -> Vec<Self> {
        if is_forked() { Vec::new() } else { gpu::adapters().iter().map(Self::Gpu).collect() }
    }

    pub fn render(self, job: &Job, out: &mut [u8]) -> Result<()> {
        match self {
            Self::Cpu => cpu::render(job, out),
            Self::Gpu(adapter) => gpu::render(adapter, job, out).map_err(|error| gpu::explained(adapter, error)),
            Self::GpuOrCpu(adapter) if adapter.is_broken.load(Ordering::Relaxed) => cpu::render(job, out),
            Self::GpuOrCpu(adapter) => match gpu::render(adapter, job, out) {
                Err(Error::Fault(fault)) => {
                    fall_back(adapter, &fault);
                    cpu::render(job, out)
                }
                outcome => outcome,
            },
        }
    }
}

fn fall_back(adapter: &AdapterInfo, fault: &Fault) {
    let is_lasting = matches!(fault, Fault::Compilation { .. });
    if !adapter.is_broken.fetch_or(is_lasting, Ordering::Relaxed) {
        let until = if is_lasting { "from now on" } else { "for this call" };
        lock(WARNINGS.get()).push(format!("{}. The CPU engine is used {until}", gpu::failure(adapter, fault)));
    }
}
