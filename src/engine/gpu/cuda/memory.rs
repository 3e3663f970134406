//! Memory that both APIs see, and whether a consumer's kernels may still be reading it.
//!
//! A consumer lets go of a tensor as soon as it has queued its last kernel, not when that has run. So before the
//! memory is written again or freed, an event must pass that follows those kernels.
//!
//! The event is the whole context's, and not that of the stream which the consumer names in `__dlpack__`. That stream
//! may have been destroyed by then, and PyTorch lets a tensor move to other streams without telling its producer.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::base::runtime::Stop;
use crate::engine::gpu::interop::libcuda::{Context, CudaMapping, Event};
use crate::engine::gpu::interop::vulkan::{self, Courier, RawBuffer};

/// CUDA's own waits spin a core, and Ctrl-C cannot end them.
const POLL: Duration = Duration::from_micros(100);

/// CUDA's view comes first, so that it is dropped before the memory.
pub struct CudaMemory {
    pub mapping: CudaMapping,
    pub buffer: Arc<RawBuffer>,
    pub for_shaders: wgpu::Buffer,
    /// Whether a consumer has had it since it was last known to be unread.
    pub is_lent: AtomicBool,
    /// Follows all of that consumer's kernels.
    returned: Option<Event>,
}

impl CudaMemory {
    pub fn new(courier: &Courier, ordinal: usize, bytes: usize) -> Result<Self> {
        let context = Context::retain(ordinal)?;
        let (buffer, descriptor) = RawBuffer::exported(&courier.vulkan, bytes as u64).map_err(|error| {
            let size = bytes as f64 / f64::from(1 << 30);
            Error::Memory(format!(
                "the result needs {size:.1} GiB, which could not be allocated on the GPU ({error}); render it in parts"
            ))
        })?;
        // SAFETY: the descriptor is new, and is for this buffer, whose adapter has the UUID of this CUDA device.
        let mapping = unsafe { CudaMapping::import(context, descriptor, buffer.size) }?;
        let buffer = Arc::new(buffer);
        Ok(Self { mapping, for_shaders: vulkan::wrap(&buffer), buffer, is_lent: false.into(), returned: None })
    }

    pub fn bytes(&self) -> usize {
        self.buffer.size as usize
    }

    /// Whether no kernel can be reading it, once no consumer holds it. This does not wait.
    pub fn is_unread(&mut self) -> Result<bool> {
        if *self.is_lent.get_mut() && self.returned.is_none() {
            self.returned = self.mapping.context.record()?;
        }
        if self.returned.as_ref().map_or(Ok(false), Event::has_passed)? {
            (self.is_lent, self.returned) = Default::default();
        }
        Ok(!*self.is_lent.get_mut())
    }

    pub fn wait_until_unread(&mut self, stop: &Stop) -> Result<()> {
        while !self.is_unread()? {
            stop.check()?;
            if self.returned.is_some() {
                std::thread::sleep(POLL);
            } else {
                self.mapping.context.synchronize()?;
                self.is_lent = false.into();
            }
        }
        Ok(())
    }
}
