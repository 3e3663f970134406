//! The device's copies of images: one buffer that all streams and jobs share.
//!
//! A resident is uploaded when a draw list first needs it. When the buffer is full a new one takes its place, and
//! the old one lives until the draw lists that use it have run.

use std::num::NonZero;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use wgpu::BufferUsages as Usage;

use super::buffers::Growing;
use super::device::Gpu;
use crate::base::error::{Error, Result, refuse};
use crate::base::record::Word;
use crate::base::runtime::lock;
use crate::encoding::{DrawList, Job, WorkUnit};
use crate::records::residents::{Resident, ResidentKey};

const LEAST_BYTES: usize = 1 << 20;
/// Only a draw list that needs more gets a larger buffer.
const MAX_BYTES: usize = 320 << 20;

/// How many bytes of residents a device keeps.
pub fn capacity(gpu: &Gpu) -> usize {
    MAX_BYTES.min(largest_binding(gpu))
}

fn largest_binding(gpu: &Gpu) -> usize {
    let limits = gpu.device.limits();
    (limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) as usize) >> 16 << 16
}

#[derive(Default)]
pub struct Arena(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    buffer: Option<wgpu::Buffer>,
    /// In words, as are the places.
    used: usize,
    places: FxHashMap<ResidentKey, u32>,
    /// The bytes of all uploads so far. The tests read it.
    uploaded: usize,
}

/// Where a draw list's residents are.
pub struct ResidentPlaces {
    /// `None` if it has none.
    pub buffer: Option<wgpu::Buffer>,
    /// For each part, the words that go before its own: the place of each slot from the last to the first.
    pub tables: Vec<Vec<Word>>,
}

impl Arena {
    /// What is uploaded reaches the buffer before the next submission.
    pub fn place(&self, gpu: &Gpu, job: &Job, unit: &WorkUnit, list: &DrawList) -> Result<ResidentPlaces> {
        let slots = || list.parts.iter().flat_map(|part| &part.residents.slots);
        if slots().next().is_none() {
            return Ok(ResidentPlaces { buffer: None, tables: vec![Vec::new(); list.parts.len()] });
        }
        let mut contents = lock(&self.0);
        let (mut start, mut missing) = (contents.used, contents.assign(slots()));
        let size = contents.buffer.as_ref().map_or(0, |buffer| buffer.size() as usize);
        if 4 * contents.used > size {
            *contents = Contents { uploaded: contents.uploaded, ..Contents::default() };
            (start, missing) = (0, contents.assign(slots()));
            let needed = 4 * contents.used;
            let size = (4 * size).max(job.texture_bytes() + LEAST_BYTES).min(unit.resident_bytes).max(needed);
            let made = made(gpu, size).inspect_err(|_| *contents = Contents::default())?;
            contents.buffer = Some(made);
        }
        contents.upload(gpu, start, &missing)?;
        let word = |resident: &Resident| bytemuck::cast([contents.places[&resident.key()], 0, 0, 0]);
        let tables = list.parts.iter().map(|part| part.residents.slots.iter().rev().map(word).collect()).collect();
        Ok(ResidentPlaces { buffer: contents.buffer.clone(), tables })
    }

    pub fn clear(&self) {
        let mut contents = lock(&self.0);
        *contents = Contents { uploaded: contents.uploaded, ..Contents::default() };
    }

    pub fn uploaded_bytes(&self) -> usize {
        lock(&self.0).uploaded
    }
}

fn made(gpu: &Gpu, bytes: usize) -> Result<wgpu::Buffer> {
    if bytes > largest_binding(gpu) {
        refuse!(
            "one draw, or with seamless=True one band of 16 rows, uses {} MiB of textures, and the limit on this \
             adapter is {} MiB; use a smaller texture, or pass engine=\"cpu\"",
            bytes >> 20,
            largest_binding(gpu) >> 20
        );
    }
    Growing::default().at_least(gpu, bytes, Usage::STORAGE | Usage::COPY_DST)
}

impl Contents {
    /// Gives a place to each resident that has none, and returns those.
    fn assign<'a>(&mut self, residents: impl Iterator<Item = &'a Resident>) -> Vec<&'a Resident> {
        let mut missing = Vec::new();
        for resident in residents {
            self.places.entry(resident.key()).or_insert_with(|| {
                let place = self.used as u32;
                self.used += resident.bytes() / 4;
                missing.push(resident);
                place
            });
        }
        missing
    }

    /// The residents lie end to end, from `start` to the end of what is used.
    fn upload(&mut self, gpu: &Gpu, start: usize, residents: &[&Resident]) -> Result<()> {
        let (Some(buffer), Some(bytes)) = (&self.buffer, NonZero::new(4 * (self.used - start) as u64)) else {
            return Ok(());
        };
        let view = gpu.queue.write_buffer_with(buffer, 4 * start as u64, bytes);
        let mut view = view.ok_or_else(|| gpu.check().err().unwrap_or(Error::device("out of memory")))?;
        let mut position = 0;
        for resident in residents {
            resident.copy(|words| {
                view.slice(position..position + size_of_val(words)).copy_from_slice(bytemuck::cast_slice(words));
                position += size_of_val(words);
            });
        }
        self.uploaded += position;
        Ok(())
    }
}
