//! The worker threads.
//!
//! A job enters the pool through [`run`]. The helpers here spread work only from inside it, so a
//! small job never wakes a thread, and rayon's global pool, which `fork` kills, is never used.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPool};

use super::process::{PerProcess, lock};
use super::room::{Watch, require};
use super::stop::Stop;
use crate::base::error::{Error, Result, refuse};

const MAX_THREADS: usize = 1024;
const INTERRUPT_POLL: Duration = Duration::from_millis(50);

static POOL: PerProcess<Mutex<Option<Arc<ThreadPool>>>> = PerProcess::new();
/// The threads of pools that were replaced.
static RESTING: PerProcess<Mutex<Vec<Sender<ThreadBuilder>>>> = PerProcess::new();
/// Zero until the user chooses. A forked child keeps the choice.
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

/// How many threads a large job uses.
pub fn count() -> Result<usize> {
    match (CHOSEN.load(Ordering::Relaxed), std::env::var("SDFCANVAS_THREADS")) {
        (0, Ok(text)) if !text.is_empty() => match text.trim().parse() {
            Ok(count @ 1..=MAX_THREADS) => Ok(count),
            _ => refuse!("SDFCANVAS_THREADS must be a whole number from 1 to {MAX_THREADS}, not {text:?}"),
        },
        (0, _) => Ok(std::thread::available_parallelism().map_or(1, NonZero::get)),
        (chosen, _) => Ok(chosen),
    }
}

/// Sets the number of threads for later jobs; `None` goes back to the default.
pub fn set_count(count: Option<usize>) -> Result<()> {
    if let Some(count) = count.filter(|count| !(1..=MAX_THREADS).contains(count)) {
        refuse!("count must be from 1 to {MAX_THREADS}, not {count}");
    }
    CHOSEN.store(count.unwrap_or(0), Ordering::Relaxed);
    *lock(POOL.get()) = None;
    Ok(())
}

fn pool() -> Result<Arc<ThreadPool>> {
    let mut slot = lock(POOL.get());
    if let Some(pool) = &*slot {
        return Ok(pool.clone());
    }
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count()?).spawn_handler(employ);
    let pool = builder.build().map_err(|error| {
        Error::Engine(format!("cannot start worker threads ({error}); ask for fewer with set_num_threads"))
    })?;
    Ok(slot.insert(Arc::new(pool)).clone())
}

/// Gives a worker a thread, which then rests instead of ending. The end of a thread runs code of
/// any driver that it has used, which is not safe after a lost device.
fn employ(worker: ThreadBuilder) -> std::io::Result<()> {
    let resting = lock(RESTING.get()).pop();
    let thread = resting.map_or_else(new_thread, Ok)?;
    thread.send(worker).map_err(|_| std::io::ErrorKind::BrokenPipe.into())
}

fn new_thread() -> std::io::Result<Sender<ThreadBuilder>> {
    let (sender, workers) = mpsc::channel::<ThreadBuilder>();
    let own = sender.clone();
    std::thread::Builder::new().name("sdfcanvas".into()).spawn(move || {
        for worker in workers {
            worker.run();
            lock(RESTING.get()).push(own.clone());
        }
    })?;
    Ok(sender)
}

/// Runs `job` on the pool, while this thread asks `interrupted` whether to stop it, and watches the memory.
pub fn run<T: Send>(
    stop: &Stop,
    mut interrupted: impl FnMut() -> bool,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let ((sender, receiver), mut watch) = (mpsc::channel(), Watch::default());
    pool()?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(job())));
        loop {
            match receiver.recv_timeout(INTERRUPT_POLL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) if stop.check().is_ok() && interrupted() => stop.request(),
                Err(RecvTimeoutError::Timeout) => watch.check().unwrap_or_else(|why| stop.fail(why)),
                // The job panicked, and the scope passes that on.
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
            }
        }
    })
}

/// How many threads the current job can spread over.
pub fn available() -> usize {
    rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
}

/// Maps `items` in order, in parallel if the job is on the pool.
pub fn map<T: Send, U: Send>(items: Vec<T>, each: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    if items.len() > 1 && available() > 1 {
        items.into_par_iter().map(each).collect()
    } else {
        items.into_iter().map(each).collect()
    }
}

/// Like [`map`], but ends at an error.
pub fn try_map<T: Send, U: Send>(items: Vec<T>, each: impl Fn(T) -> Result<U> + Sync + Send) -> Result<Vec<U>> {
    require("the results", 3 * items.len() * size_of::<U>())?;
    if items.len() > 1 && available() > 1 {
        items.into_par_iter().map(each).collect()
    } else {
        items.into_iter().map(each).collect()
    }
}

pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if available() > 1 { rayon::join(a, b) } else { (a(), b()) }
}
