//! The wgpu engine.

mod adapters;
mod arena;
mod buffers;
mod convolve;
mod cuda;
mod delivery;
mod device;
pub mod faults;
mod host_tiles;
mod interop;
mod layers;
mod masks;
mod passes;
mod pipelines;
mod prelude;
pub mod shaders;
mod shared;
mod stopwatch;
mod stream;
mod uniforms;

use std::sync::atomic::{AtomicU64, Ordering};

pub use adapters::{AdapterChoice, AdapterInfo, adapters, find, is_forked, is_started};
pub use cuda::{CudaBlock, CudaDevice};

use self::delivery::{DirectStream, DirectTarget};
use self::device::Gpu;
use self::interop::libcuda;
use self::interop::vulkan::RawBuffer;

use self::shared::SharedGpu;
use super::schedule::{self, Plan};
use crate::base::error::{Error, Fault, Result};
use crate::base::runtime::{Stop, fork_epoch, memory, threads};
use crate::encoding::Job;
use crate::records::{Seamless, TILE_PIXELS};

/// The GPU memory for the pixels of all streams together.
const PIXEL_BYTES: usize = 640 << 20;
/// Of one work unit.
const MAX_TILES: usize = 16384;

const MAX_STREAMS: usize = 16;
/// The slots for masks of all streams together. With its list of pixels, each takes 2 KiB.
const ALL_SLOTS: usize = 128 << 10;
/// Of one pass. It is within any adapter's limits on a dispatch and on a binding.
const MOST_SLOTS: usize = 60_000;
/// A smaller result is copied by the host in less time than a second submission takes.
const DIRECT_BYTES: usize = 1 << 20;
const ATTEMPTS: u32 = 3;

/// How many results the GPU has written straight into pinned pages. The tests read it.
pub static PINNED_RENDERS: AtomicU64 = AtomicU64::new(0);

/// The bytes of images that have gone to GPUs. The tests read it.
pub fn uploaded_bytes() -> usize {
    SharedGpu::uploaded_bytes()
}

/// Whether the adapter gave a device when first asked, and has compiled all that it was given since.
///
/// A GPU whose memory is full gives no device.
pub fn is_usable(adapter: &AdapterInfo) -> bool {
    !adapter.is_broken.load(Ordering::Relaxed) && *adapter.opens.get_or_init(|| SharedGpu::of(adapter).is_ok())
}

pub fn render(adapter: &AdapterInfo, job: &Job, out: &mut [u8]) -> Result<()> {
    with_retries(adapter, job, |shared, plan| {
        if let Some(courier) = shared.gpu.courier.as_ref().filter(|_| out.len() >= DIRECT_BYTES) {
            // SAFETY: a block drops its pin before it unmaps its pages, and `out` keeps it alive while we hold the pin too.
            let pin = |pages| unsafe { RawBuffer::over_pages(&courier.vulkan, pages) }.ok();
            let epoch = fork_epoch();
            if let Some((buffer, offset)) = memory::pinned(out, |buffer| courier.reaches(buffer), pin) {
                render_direct(shared, job, plan, DirectTarget { courier, buffer: &buffer, offset, for_shaders: None })?;
                // After a fork meanwhile, the pixels may have gone to the child's pages.
                if fork_epoch() == epoch {
                    PINNED_RENDERS.fetch_add(1, Ordering::Relaxed);
                    return Ok(());
                }
            }
        }
        schedule::run(job, out, plan, || shared.take_stream(plan), |stream| shared.keep_stream(stream))
    })
}

pub fn render_for_cuda(device: CudaDevice, job: &Job) -> Result<CudaBlock> {
    with_retries(device.adapter, job, |shared, plan| {
        let courier = shared.gpu.courier.as_ref().filter(|courier| courier.vulkan.exports_memory);
        let courier = courier.ok_or_else(|| libcuda::unusable("this Vulkan driver cannot share its memory"))?;
        let block = CudaBlock::new(courier, device.ordinal, job.result_bytes(), job.stop)?;
        render_direct(shared, job, plan, block.target(courier))?;
        Ok(block)
    })
    .map_err(|error| explained(device.adapter, error))
}

pub fn release_memory(stop: &Stop) -> Result<()> {
    cuda::release_idle(stop)?;
    SharedGpu::release_memory();
    Ok(())
}

fn render_direct(shared: &SharedGpu, job: &Job, plan: &Plan, target: DirectTarget) -> Result<()> {
    let open = || DirectStream { stream: shared.take_stream(plan), target, pending: None };
    schedule::run(job, &mut vec![(); job.result_bytes()], plan, open, |direct| shared.keep_stream(direct.stream))
}

/// What to tell a user who must have this adapter, once it has failed for good.
pub fn explained(adapter: &AdapterInfo, error: Error) -> Error {
    let Error::Fault(fault) = error else { return error };
    let advice = if let Fault::Device(_) = fault { "Free some GPU memory" } else { "Update its driver" };
    Error::Engine(format!("{}. {advice}, or pass engine=\"cpu\"", failure(adapter, &fault)))
}

pub fn failure(AdapterInfo { name, .. }: &AdapterInfo, fault: &Fault) -> String {
    match fault {
        Fault::Compilation { .. } => format!("{name} cannot be used, because {fault}"),
        _ => format!("{name} failed {ATTEMPTS} times, even after reopening the device and splitting the work: {fault}"),
    }
}

/// After a fault, starts again on a fresh device and in smaller pieces.
fn with_retries<T>(
    adapter: &AdapterInfo,
    job: &Job,
    mut render: impl FnMut(&SharedGpu, &Plan) -> Result<T>,
) -> Result<T> {
    let (mut attempt, mut sweeps_in_shader) = (0, true);
    let mut stands_by = job.seamless == Seamless::Always || job.has_huge_draw();
    loop {
        let outcome = SharedGpu::of(adapter).and_then(|shared| {
            let plan = Plan { sweeps_in_shader, stands_by, ..plan(&shared.gpu, job, attempt) };
            render(&shared, &plan).inspect_err(|error| shared.discard_after(error))
        });
        attempt += 1;
        match outcome {
            Err(Error::Fault(Fault::Compilation { .. })) => return outcome,
            Err(Error::Fault(Fault::Crowded)) if !stands_by => (attempt, stands_by) = (attempt - 1, true),
            // lavapipe may give up on a long loop. The last attempt then makes the masks on the host.
            Err(Error::Fault(fault)) if attempt < ATTEMPTS => {
                sweeps_in_shader = attempt + 1 < ATTEMPTS || !matches!(fault, Fault::MissingReceipt);
            }
            _ => return outcome,
        }
    }
}

fn plan(gpu: &Gpu, job: &Job, attempt: u32) -> Plan {
    let image_tiles = job.view.pixels().div_ceil(TILE_PIXELS);
    // Each submission has a fixed cost, so a large batch goes in large groups.
    let group_tiles =
        if gpu.software { 0 } else { image_tiles * job.images.len() / (4 * threads::available()).min(MAX_STREAMS) };
    let group_tiles = if job.blur.is_some() { MAX_TILES / 2 } else { group_tiles };
    let group_tiles = group_tiles.clamp(MAX_TILES / 4, MAX_TILES);
    let tiles = image_tiles.min(MAX_TILES).max(group_tiles);
    // A list of pixels, and for a crowd or a picture their counts and the colours that they started from.
    let keeps_start = job.picture().is_some() || job.most_draws() > TILE_PIXELS;
    let seam_bytes = if job.seamless == Seamless::Never { 0 } else { 4 + 20 * usize::from(keeps_start) };
    let pixel_bytes = 16 + seam_bytes + job.blur.map_or(0, |_| 16) + job.format.pixel_bytes();
    // The bands of a larger image have half the tiles, which leaves room for residuals.
    let has_residuals = image_tiles <= MAX_TILES && job.images.clone().any(|image| stream::keeps_residuals(job, image));
    let stream_bytes = tiles * TILE_PIXELS * (pixel_bytes + if has_residuals { 16 } else { 0 });
    // A software adapter has threads of its own.
    let streams = if gpu.software || attempt > 0 { 2 } else { (PIXEL_BYTES / stream_bytes).clamp(1, MAX_STREAMS) };
    let running = if job.images.len() == 1 && image_tiles <= MAX_TILES { 1 } else { streams.min(threads::available()) };
    let shrink = 8usize.pow(attempt);
    let resident_bytes = arena::capacity(gpu) / shrink;
    Plan {
        group_tiles: group_tiles / shrink,
        image_tiles: MAX_TILES / shrink,
        window_tiles: MAX_TILES / 2 / shrink,
        streams,
        sweeps_in_shader: true,
        slots: (ALL_SLOTS / running).min(MOST_SLOTS) / shrink.pow(2),
        stands_by: false,
        resident_bytes,
    }
}
