//! The wgpu engine.

mod adapters;
mod buffers;
mod device;
pub mod faults;
mod lane;
mod passes;
mod shaders;

pub use adapters::{AdapterChoice, AdapterInfo, adapters, find};

use crate::error::{Error, Result};
use crate::lowering::Job;
use crate::records::TILE_PIXELS;
use crate::schedule::{self, Plan};

/// The GPU memory for the pixels of all lanes together.
const PIXEL_BYTES: usize = 384 << 20;
const ATTEMPTS: u32 = 3;

/// Whether the adapter gave a device when first asked. A GPU whose memory is full does not.
pub fn opens(adapter: &AdapterInfo) -> bool {
    *adapter.opens.get_or_init(|| device::shared(adapter).is_ok())
}

/// After a fault, starts again on a fresh device and in smaller pieces.
pub fn render(adapter: &AdapterInfo, job: &Job, out: &mut [u8]) -> Result<()> {
    let mut cause = String::new();
    for attempt in 0..ATTEMPTS {
        let outcome = device::shared(adapter).and_then(|gpu| {
            let plan = plan(adapter, job, attempt);
            let outcome = schedule::run(job, out, &plan, || gpu.take_lane(), |lane| gpu.keep_lane(lane));
            outcome.inspect_err(|error| gpu.discard_after(error))
        });
        match outcome {
            Err(Error::Fault(fault)) => cause = fault,
            outcome => return outcome,
        }
    }
    Err(Error::Engine(format!(
        "{} failed {ATTEMPTS} times, also on a fresh device and in smaller pieces: {cause}. \
         Free some GPU memory, or pass engine=\"cpu\"",
        adapter.name
    )))
}

fn plan(adapter: &AdapterInfo, job: &Job, attempt: u32) -> Plan {
    let (group_tiles, image_tiles) = (4096 / 8usize.pow(attempt), 16384 / 8usize.pow(attempt));
    let tiles = (job.view.pixels() / TILE_PIXELS).clamp(group_tiles, image_tiles);
    let lane_bytes = tiles * TILE_PIXELS * (16 + 2 * job.format.pixel_bytes());
    // A software adapter has threads of its own.
    let lanes = if adapter.software || attempt > 0 { 2 } else { (PIXEL_BYTES / lane_bytes).clamp(1, 16) };
    Plan { group_tiles, image_tiles, lanes }
}
