//! Choosing and describing engines.

use pyo3::prelude::*;

use super::destination::Destination;
use super::device_array::Place;
use crate::base::runtime::threads;
use crate::engine::{Engine, Request, cpu, gpu};
use crate::python::convert::{self, Any, Name};
use crate::python::runtime::jobs;

/// With `"auto"`, the CPU engine takes a job of less work than this. It is done before a GPU could answer.
const SMALL_WORK: u64 = 600;

/// A description of an engine (the CPU renderer or a GPU), as returned by `engine_info` and `adapters`.
#[pyclass(frozen, get_all, eq, hash, module = "sdfcanvas")]
#[derive(PartialEq, Hash)]
pub struct EngineInfo {
    /// Either "gpu" or "cpu".
    kind: &'static str,
    /// The name of the GPU adapter, or "native CPU engine".
    name: String,
    /// The graphics API, such as "vulkan", "metal" or "dx12", or the vector instruction set of the CPU engine.
    backend: String,
    /// Whether this is a GPU adapter that is emulated on the CPU, such as lavapipe.
    software: bool,
    /// The string to pass as `engine=` to select this engine.
    engine: String,
}

impl From<Engine> for EngineInfo {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Cpu => Self {
                kind: "cpu",
                name: "native CPU engine".into(),
                backend: cpu::instruction_set(),
                software: false,
                engine: "cpu".into(),
            },
            Engine::Gpu(adapter) | Engine::GpuOrCpu(adapter) => Self {
                kind: "gpu",
                name: adapter.name.clone(),
                backend: adapter.backend.into(),
                software: adapter.software,
                engine: format!("gpu:{}", adapter.index),
            },
        }
    }
}

#[pymethods]
impl EngineInfo {
    fn __repr__(&self) -> String {
        format!(
            "<EngineInfo {}: {} ({}{})>",
            self.engine,
            self.name,
            self.backend,
            if self.software { ", software" } else { "" }
        )
    }
}

fn request(name: &Name) -> PyResult<Request> {
    Ok(Request::parse(name.text("engine", "one of \"auto\", \"cpu\", \"gpu\", \"gpu:0\", \"gpu:1\" and so on")?)?)
}

/// The engine that a name stands for, in a job of this much work. Finding out may open a device.
fn engine(py: Python, name: &Name, work: u64) -> PyResult<Engine> {
    let request = request(name)?;
    if request == Request::Cpu || (request == Request::Auto && work < SMALL_WORK) {
        return Ok(Request::Cpu.engine()?);
    }
    jobs::run(py, 0, |_| request.engine())
}

/// What the arguments `engine` and `device` ask for.
pub fn destination(py: Python, name: &Name, place: Place, work: u64) -> PyResult<Destination> {
    let Place::Cuda(ordinal) = place else { return engine(py, name, work).map(Destination::Host) };
    let request = request(name)?;
    jobs::run(py, 0, |_| request.cuda_device(ordinal)).map(Destination::Cuda)
}

/// Returns an `EngineInfo` for the engine that `Canvas.render` would use with this value of `engine`.
///
/// For "auto", it describes the engine for large jobs. Small jobs are rendered on the CPU.
#[pyfunction]
#[pyo3(signature = (engine=Name::Default("auto")), text_signature = "(engine='auto')")]
pub fn engine_info(py: Python, engine: Name) -> PyResult<EngineInfo> {
    self::engine(py, &engine, u64::MAX).map(EngineInfo::from)
}

/// Returns a list with an `EngineInfo` per GPU adapter, best first.
///
/// `engine="gpu:1"` selects the entry at index 1. The CPU engine is always available, and is not listed.
#[pyfunction]
pub fn adapters(py: Python) -> PyResult<Vec<EngineInfo>> {
    Ok(jobs::run(py, 0, |_| Ok(Engine::adapters()))?.into_iter().map(EngineInfo::from).collect())
}

/// Sets the number of CPU threads that later renders use, with either the CPU or the GPU engine.
///
/// Args:
///     count: From 1 to 1024. None restores the default, which is the environment variable `SDFCANVAS_THREADS`
///         if it is set, and otherwise the number of cores that the process may use.
#[pyfunction]
#[pyo3(signature = (count))]
pub fn set_num_threads(count: Option<&Any>) -> PyResult<()> {
    Ok(threads::set_count(count.map(|given| convert::count("count", given)).transpose()?)?)
}

/// Returns the number of CPU threads that a large render uses. See `set_num_threads`.
#[pyfunction]
pub fn get_num_threads() -> PyResult<usize> {
    Ok(threads::count()?)
}

/// Frees the host and GPU memory that is cached for later renders.
///
/// Existing results stay valid, but their memory is unpinned, and the next renders are slower. The call waits for
/// any CUDA kernels that are still reading a deleted `DeviceArray`.
#[pyfunction]
pub fn release_memory(py: Python) -> PyResult<()> {
    // Only a job on the pool heeds Ctrl-C.
    jobs::run(py, if gpu::is_started() { u64::MAX } else { 0 }, crate::engine::release_memory)
}

/// For benchmarks: see `runtime::clock::switch`.
#[pyfunction]
pub fn _stage_seconds(running: bool) -> Vec<(&'static str, f64)> {
    crate::base::runtime::clock::switch(running)
}

/// For tests: see `gpu::faults::inject`.
#[pyfunction]
#[pyo3(signature = (losses=0, largest_buffer=None, receipts=0, compilations=0))]
pub fn _inject_gpu_faults(losses: u64, largest_buffer: Option<u64>, receipts: u64, compilations: u64) -> u64 {
    let largest_buffer = largest_buffer.unwrap_or(u64::MAX);
    gpu::faults::inject(gpu::faults::Injection { losses, receipts, compilations, largest_buffer })
}

/// For tests: the bytes of images that have gone to GPUs.
#[pyfunction]
pub fn _uploaded_bytes() -> usize {
    crate::engine::gpu::uploaded_bytes()
}

/// For tests: how many results the GPU has written straight into pinned pages.
#[pyfunction]
pub fn _pinned_renders() -> u64 {
    crate::engine::gpu::PINNED_RENDERS.load(std::sync::atomic::Ordering::Relaxed)
}

/// For tests: how many draws have taken each route since the last call.
#[pyfunction]
pub fn _routes() -> Vec<(&'static str, u64)> {
    crate::encoding::Route::take_counts()
}
