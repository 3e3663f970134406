//! Memory for large results.
//!
//! Touching fresh pages costs more than rendering into them, so the memory of a result that has
//! died is kept for the next one. It is private memory, which behaves as usual under `fork`.

use std::collections::VecDeque;
use std::sync::Mutex;

use memmap2::MmapMut;

use super::{PerProcess, lock};
use crate::error::{Error, Result};

/// The most that is kept while no result uses it.
const IDLE_BYTES: usize = 704 << 20;

static IDLE: PerProcess<Mutex<VecDeque<MmapMut>>> = PerProcess::new();

/// Page-aligned bytes, with whatever an earlier result left in them.
pub struct Block {
    pages: Option<MmapMut>,
    length: usize,
}

impl Block {
    pub fn new(length: usize) -> Result<Self> {
        let reused = {
            let mut idle = lock(IDLE.get());
            let fits = |pages: &MmapMut| (length..=length + length / 4).contains(&pages.len());
            idle.iter().rposition(fits).and_then(|position| idle.remove(position))
        };
        let pages = reused.map_or_else(|| fresh_pages(length), Ok)?;
        Ok(Self { pages: Some(pages), length })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        self.pages.as_mut().map_or(&mut [], |pages| &mut pages[..self.length])
    }
}

fn fresh_pages(length: usize) -> Result<MmapMut> {
    let pages = MmapMut::map_anon(length).map_err(|_| {
        Error::Memory(format!(
            "the result needs {:.1} GiB, which this machine cannot give; \
             render it in parts, or pass a np.memmap as out",
            length as f64 / f64::from(1 << 30)
        ))
    })?;
    // Only a hint: huge pages fault in several times faster.
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}

impl Drop for Block {
    fn drop(&mut self) {
        let Some(pages) = self.pages.take().filter(|pages| pages.len() <= IDLE_BYTES) else { return };
        let mut idle = lock(IDLE.get());
        idle.push_back(pages);
        while idle.len() > 8 || idle.iter().map(|pages| pages.len()).sum::<usize>() > IDLE_BYTES {
            idle.pop_front();
        }
    }
}
