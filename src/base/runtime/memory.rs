//! Memory for large results.
//!
//! Touching fresh pages costs more than rendering into them, so the memory of a result that has
//! died is kept for the next one. It is private memory, which behaves as usual under `fork`.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use memmap2::MmapMut;

use super::pool::Pool;
use super::process::{PerProcess, fork_epoch, lock};
use crate::base::error::{Error, Result};

/// Blocks are whole multiples of this, as drivers ask of what they import.
const GRAIN: usize = 64 << 10;
/// The most that is pinned at once. It cannot be swapped out, and `fork` has to copy it.
const PINNED_BYTES: usize = 2 << 30;

static IDLE: Pool<Pages> = Pool::new();
/// By their first address. A forked child knows none of its parent's, and so never lets go of its pins.
static MAPPED: PerProcess<Mutex<BTreeMap<usize, MappedPages>>> = PerProcess::new();

struct MappedPages {
    length: usize,
    was_filled: bool,
    /// A driver's hold on the pages, and the [`fork_epoch`] in which it began.
    pin: Option<(Arc<dyn Any + Send + Sync>, u64)>,
}

struct Pages(MmapMut);

impl Pages {
    fn new(length: usize) -> Result<Self> {
        let pages = MmapMut::map_anon(length).map_err(|_| {
            Error::Memory(format!(
                "the result needs {:.1} GiB, which could not be allocated; compute it in parts with region=, or \
                 render it into a np.memmap with out=",
                length as f64 / f64::from(1 << 30)
            ))
        })?;
        // Only a hint: huge pages fault in several times faster.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        lock(MAPPED.get())
            .insert(pages.as_ptr().expose_provenance(), MappedPages { length, was_filled: false, pin: None });
        Ok(Self(pages))
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        lock(MAPPED.get()).remove(&self.0.as_ptr().addr());
    }
}

/// Page-aligned bytes, with whatever an earlier result left in them.
pub struct MemoryBlock {
    pages: Option<Pages>,
    length: usize,
}

impl MemoryBlock {
    pub fn new(length: usize) -> Result<Self> {
        let whole = length.next_multiple_of(GRAIN);
        Ok(Self { pages: Some(IDLE.take(whole, |_| true).map_or_else(|| Pages::new(whole), Ok)?), length })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        self.pages.as_mut().map_or(&mut [], |pages| &mut pages.0[..self.length])
    }
}

impl Drop for MemoryBlock {
    fn drop(&mut self) {
        drop(self.pages.take().map(|pages| IDLE.keep(pages.0.len(), pages)));
    }
}

/// If `bytes` lie in a block: a driver's hold on all of it, which ends before it is unmapped, and their offset.
///
/// Pinning costs about as much as one copy, so it waits until a block is filled a second time.
///
/// A fork ends all pins. Before Linux 5.9, the parent's next write after it gives the parent fresh pages, and leaves
/// the driver holding the child's.
pub fn pinned<P: Any + Send + Sync>(
    bytes: &mut [u8],
    still_serves: impl Fn(&P) -> bool,
    pin: impl FnOnce(*mut [u8]) -> Option<P>,
) -> Option<(Arc<P>, usize)> {
    let (address, mut mapped) = (bytes.as_ptr().addr(), lock(MAPPED.get()));
    let epoch = fork_epoch();
    mapped.values_mut().for_each(|mapping| drop(mapping.pin.take_if(|(_, began)| *began != epoch)));
    let (&start, mapping) = mapped.range_mut(..=address).next_back()?;
    if address + bytes.len() > start + mapping.length || !std::mem::replace(&mut mapping.was_filled, true) {
        return None;
    }
    if let Some(held) = mapping.pin.take().and_then(|(held, _)| held.downcast().ok()).filter(|held| still_serves(held))
    {
        mapping.pin = Some((held.clone(), epoch));
        return Some((held, address - start));
    }
    let length = mapping.length;
    let taken: usize = mapped.values().filter(|other| other.pin.is_some()).map(|other| other.length).sum();
    let pages = std::ptr::slice_from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(start), length);
    let held = Arc::new((taken + length <= PINNED_BYTES).then(|| pin(pages))??);
    mapped.get_mut(&start)?.pin = Some((held.clone(), epoch));
    Some((held, address - start))
}

/// Unmaps the blocks of dead results, and unpins those of live ones.
pub fn release() {
    drop(IDLE.drain());
    lock(MAPPED.get()).values_mut().for_each(|mapping| (mapping.pin, mapping.was_filled) = (None, false));
    // glibc would keep most of what the other pools have freed.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this has no preconditions.
    unsafe {
        libc::malloc_trim(0)
    };
}
