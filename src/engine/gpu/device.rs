//! An open device, and submissions to it.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::adapters::{self, AdapterInfo};
use super::faults;
use super::interop::exit;
use super::interop::vulkan::{self, Courier};
use super::pipelines::Pipelines;
use crate::base::error::{Error, Result};

/// What the benchmarks need to time the GPU's stages.
pub const TIMESTAMPS: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);
/// Submissions are short, so a device that is silent for this long has hung.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    pub courier: Option<Courier>,
    pub software: bool,
    /// The first thing that went wrong. The device is not used again after it.
    fault: Arc<OnceLock<String>>,
}

/// Commands that may still be running.
pub struct Submission {
    index: Option<wgpu::SubmissionIndex>,
    mapped: Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
    /// How many buffers are to be mapped.
    waiting: usize,
}

impl Gpu {
    pub fn open(info: &AdapterInfo) -> Result<Self> {
        let adapter = adapters::take(info)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & TIMESTAMPS,
            required_limits: adapter.limits(),
            // The default takes blocks of 256 MiB, in which growing buffers leave large gaps.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue, courier) = match vulkan::open(&adapter, &descriptor) {
            Some((device, queue, courier)) => (device, queue, Some(courier)),
            None => pollster::block_on(adapter.request_device(&descriptor))
                .map(|(device, queue)| (device, queue, None))
                .map_err(Error::device)?,
        };
        if !info.software {
            exit::skip_drivers_in_children();
        }
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost {message}"))));
        let pipelines = Pipelines::new(&device);
        Ok(Self { device, queue, pipelines, courier, software: info.software, fault })
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::device(fault.trim())))
    }

    /// Marks the device as one that must not be used again.
    pub fn fail(&self, fault: &str) {
        let _ = self.fault.set(fault.to_owned());
    }

    /// Runs the commands, and then maps the buffers.
    pub fn finish(&self, encoder: wgpu::CommandEncoder, maps: &[(&wgpu::Buffer, wgpu::MapMode)]) -> Result<()> {
        self.wait(self.submit(encoder, maps)?)
    }

    /// Starts the commands. The buffers are mapped once they have run.
    pub fn submit(&self, encoder: wgpu::CommandEncoder, maps: &[(&wgpu::Buffer, wgpu::MapMode)]) -> Result<Submission> {
        if faults::loses_device() {
            self.device.destroy();
        }
        let commands = encoder.finish();
        let turn = self.courier.as_ref().and_then(Courier::lend_queue);
        let index = self.queue.submit([commands]);
        drop(turn);
        self.check()?;
        let (sender, mapped) = mpsc::channel();
        for &(buffer, mode) in maps {
            let sender = sender.clone();
            buffer.map_async(mode, .., move |outcome| drop(sender.send(outcome)));
        }
        Ok(Submission { index, mapped, waiting: maps.len() })
    }

    pub fn wait(&self, Submission { index, mapped, mut waiting }: Submission) -> Result<()> {
        let started = Instant::now();
        loop {
            let wait = wgpu::PollType::Wait { submission_index: index.clone(), timeout: Some(PATIENCE) };
            let polled = self.device.poll(wait);
            self.check()?;
            polled.map_err(Error::device)?;
            // Another thread's poll may be about to make the calls.
            while waiting > 0 {
                match mapped.recv_timeout(Duration::from_micros(200)) {
                    Ok(Ok(())) => waiting -= 1,
                    Err(RecvTimeoutError::Timeout) if started.elapsed() < PATIENCE => break,
                    _ => return self.check().and(Err(Error::device("the device was lost"))),
                }
            }
            if waiting == 0 {
                return Ok(());
            }
        }
    }
}
