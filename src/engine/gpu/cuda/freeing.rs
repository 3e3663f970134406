//! Frees shared memory on a thread of its own.
//!
//! Freeing waits for kernels, and a tensor may die on any thread, with the GIL or a consumer's own locks held.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::memory::CudaMemory;
use crate::base::error::{Error, Result};
use crate::base::runtime::{PerProcess, Stop, lock};

#[derive(Default)]
struct Backlog {
    thread: Option<Sender<CudaMemory>>,
    blocks: usize,
    bytes: usize,
}

static BACKLOG: PerProcess<Mutex<Backlog>> = PerProcess::new();

pub fn free_later(memory: CudaMemory) {
    let mut backlog = lock(BACKLOG.get());
    backlog.thread = backlog.thread.take().or_else(start_thread);
    let bytes = memory.bytes();
    match &backlog.thread {
        Some(thread) => drop(thread.send(memory)),
        // A leak is better than freeing what a kernel reads.
        None => return std::mem::forget(memory),
    }
    backlog.blocks += 1;
    backlog.bytes += bytes;
}

/// Waits until what is still to be freed is at most so many blocks, or at most so many bytes.
pub fn wait_for_backlog(blocks: usize, bytes: usize, stop: &Stop) -> Result<()> {
    let is_short = |backlog: &Backlog| backlog.blocks <= blocks || backlog.bytes <= bytes;
    while !is_short(&lock(BACKLOG.get())) {
        stop.check()?;
        std::thread::sleep(Duration::from_micros(200));
    }
    Ok(())
}

/// The thread never ends, for the reason given at `threads::employ`.
fn start_thread() -> Option<Sender<CudaMemory>> {
    let (sender, dead) = mpsc::channel::<CudaMemory>();
    let serve = move || {
        for memory in dead {
            let bytes = memory.bytes();
            free(memory);
            let mut backlog = lock(BACKLOG.get());
            backlog.blocks -= 1;
            backlog.bytes -= bytes;
        }
    };
    std::thread::Builder::new().name("sdfcanvas-free".into()).spawn(serve).ok().map(|_| sender)
}

fn free(memory: CudaMemory) {
    let (stop, mut slot) = (Stop::for_new_job(), Some(memory));
    drop(stop.run(|| {
        // After any other error, the context runs no more kernels.
        if !matches!(slot.as_mut().map(|memory| memory.wait_until_unread(&stop)), Some(Err(Error::Interrupted))) {
            slot = None;
        }
        Ok(())
    }));
    // If it is still here, the process is ending, and the drivers may be gone.
    std::mem::forget(slot);
}
