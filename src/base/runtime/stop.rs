//! Stopping jobs early: one for Ctrl-C or for want of memory, all of them when the process exits.

use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::process::{PerProcess, lock};
use crate::base::error::{Error, Result};

#[derive(Default)]
struct Jobs {
    running: Mutex<Vec<Weak<Stop>>>,
    exiting_thread: OnceLock<ThreadId>,
}

static JOBS: PerProcess<Jobs> = PerProcess::new();

/// A running job's flag, which its long loops look at.
pub struct Stop(Arc<OnceLock<Error>>);

impl Stop {
    pub fn for_new_job() -> Self {
        Self(Arc::default())
    }

    /// Runs the job, unless the process is ending. [`before_exit`] stops it and waits for it, so it must not need the GIL.
    pub fn run<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let (listed, mut running) = (Arc::new(Self(self.0.clone())), lock(&JOBS.get().running));
        if is_abandoned() {
            return Err(Error::Interrupted);
        }
        running.retain(|job| job.strong_count() > 0);
        running.push(Arc::downgrade(&listed));
        drop(running);
        let outcome = job();
        self.check().and(outcome)
    }

    pub fn request(&self) {
        self.fail(Error::Interrupted);
    }

    /// Ends the job with an error, from code that cannot return one. The first cause stands.
    pub fn fail(&self, cause: Error) {
        let _ = self.0.set(cause);
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        #[cold]
        fn failure(cause: &Error) -> Error {
            cause.clone()
        }
        self.0.get().map_or(Ok(()), |cause| Err(failure(cause)))
    }
}

/// Whether another thread is ending the process.
pub fn is_abandoned() -> bool {
    JOBS.get().exiting_thread.get().is_some_and(|&id| id != thread::current().id())
}

/// Stops the jobs of other threads and waits for them, so that none is inside a driver when it unloads.
pub fn before_exit() {
    let jobs = JOBS.get();
    let _ = jobs.exiting_thread.set(thread::current().id());
    let running = std::mem::take(&mut *lock(&jobs.running));
    running.iter().filter_map(Weak::upgrade).for_each(|stop| stop.request());
    while running.iter().any(|job| job.strong_count() > 0) {
        thread::sleep(Duration::from_millis(2));
    }
}
