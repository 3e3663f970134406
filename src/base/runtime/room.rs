//! Running out of memory as an error. Rust aborts the process when a plain allocation fails.
//!
//! One large vector is reserved fallibly. Work with many allocations first checks that it has room.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::process::PerProcess;
use crate::base::error::{Error, Result};

/// Work that takes less than this is not checked.
const WORTH_CHECKING: usize = 16 << 20;
/// For all that is not checked, and for the heaps that the allocator gives threads.
const HEADROOM: usize = 128 << 20;
/// Linux refuses any one mapping that is larger than all memory, and an estimate may be.
const PROBE: usize = 1 << 30;

/// The bytes of all live [`Room`]s.
static PROMISED: PerProcess<AtomicUsize> = PerProcess::new();

/// Memory that other work does not count on until this is dropped.
pub struct Room(usize);

impl Drop for Room {
    #[inline]
    fn drop(&mut self) {
        if self.0 > 0 {
            PROMISED.get().fetch_sub(self.0, Ordering::Relaxed);
        }
    }
}

/// Checks that about so many bytes can be had. The error names `what`.
#[inline]
pub fn require(what: &str, bytes: usize) -> Result<Room> {
    if bytes < WORTH_CHECKING {
        return Ok(Room(0));
    }
    let (others, room) = (PROMISED.get().fetch_add(bytes, Ordering::Relaxed), Room(bytes));
    if can_allocate(others + bytes + HEADROOM) { Ok(room) } else { Err(no_room(what, bytes)) }
}

/// Catches work that fills the memory little by little.
#[derive(Default)]
pub struct Watch {
    /// The heaps of many threads can take all the address space that a process may have, and still have room inside.
    had_headroom: bool,
}

impl Watch {
    pub fn check(&mut self) -> Result<()> {
        match (std::mem::replace(&mut self.had_headroom, can_allocate(HEADROOM)), self.had_headroom) {
            (true, false) => Err(Error::Memory("the call has used up the memory that could be allocated".into())),
            _ => Ok(()),
        }
    }
}

fn can_allocate(bytes: usize) -> bool {
    // Pages that are never touched cost nothing.
    let probes = (0..bytes).step_by(PROBE).map(|start| memmap2::MmapMut::map_anon(PROBE.min(bytes - start)));
    probes.collect::<std::io::Result<Vec<_>>>().is_ok()
}

/// Keeps room ahead of work whose size is not known at its start.
#[derive(Default)]
pub struct Growth {
    checked: usize,
}

impl Growth {
    /// `bytes` is what the work has come to.
    #[inline]
    pub fn check(&mut self, what: &str, bytes: usize) -> Result<()> {
        if bytes > self.checked {
            self.checked = bytes + bytes / 2;
            require(what, 2 * bytes)?;
        }
        Ok(())
    }
}

/// Like `vec![value; count]`.
pub fn filled_vec<T: Clone>(what: &str, count: usize, value: T) -> Result<Vec<T>> {
    let mut values = reserved_vec(what, count)?;
    values.resize(count, value);
    Ok(values)
}

/// Like `collect`.
#[inline]
pub fn collected<T>(what: &str, items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut values = reserved_vec(what, items.len())?;
    values.extend(items);
    Ok(values)
}

/// An empty vector with room for `count`.
#[inline]
pub fn reserved_vec<T>(what: &str, count: usize) -> Result<Vec<T>> {
    let (mut values, bytes) = (Vec::new(), count.saturating_mul(size_of::<T>()));
    values.try_reserve_exact(count).map_err(|_| no_room(what, bytes))?;
    with_headroom(what, bytes).map(|()| values)
}

/// Makes room for `more`.
#[inline]
pub fn reserve<T>(what: &str, values: &mut Vec<T>, more: usize) -> Result<()> {
    if values.capacity() - values.len() >= more {
        return Ok(());
    }
    let bytes = more.max(values.len()).saturating_mul(size_of::<T>());
    values.try_reserve(more).map_err(|_| no_room(what, bytes))?;
    with_headroom(what, bytes)
}

#[inline]
fn with_headroom(what: &str, taken: usize) -> Result<()> {
    if taken < WORTH_CHECKING || can_allocate(HEADROOM) { Ok(()) } else { Err(no_room(what, taken)) }
}

#[cold]
fn no_room(what: &str, bytes: usize) -> Error {
    Error::Memory(format!("{what} need another {} MiB, which could not be allocated", bytes.div_ceil(1 << 20)))
}
