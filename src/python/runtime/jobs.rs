//! Runs real work without the GIL, in a way that Ctrl-C and the interpreter's exit can stop.

use pyo3::prelude::*;

use super::exit::guard_thread;
use crate::base::error::Result;
use crate::base::runtime::{Stop, stop, threads};

/// Less work than this, where a disc or 256 pixels is 1, is done before other threads could wake.
const SMALL: u64 = 1500;

/// `work` is as in [`SMALL`].
pub fn run<T: Send>(py: Python, work: u64, job: impl FnOnce(&Stop) -> Result<T> + Send) -> PyResult<T> {
    let mut result = None;
    run_erased(py, work, Box::new(|stop| job(stop).map(|value| result = Some(value))))?;
    Ok(result.expect("a job that succeeds leaves its result"))
}

type ErasedJob<'a> = Box<dyn FnOnce(&Stop) -> Result<()> + Send + 'a>;

/// Not generic, since a copy of the channel and the scope for each caller would swell the wheel.
fn run_erased(py: Python, work: u64, job: ErasedJob) -> PyResult<()> {
    guard_thread();
    let mut signal = None;
    let outcome = py.detach(|| {
        let stop = Stop::for_new_job();
        let interrupted = || {
            signal = Python::try_attach(|py| py.check_signals().err()).flatten();
            signal.is_some()
        };
        let job = || stop.run(|| job(&stop));
        let outcome = if work < SMALL { job() } else { threads::run(&stop, interrupted, job) };
        // A daemon thread must neither raise nor come back into an interpreter that is going away.
        while stop::is_abandoned() {
            std::thread::park();
        }
        outcome
    });
    signal.map_or_else(|| Ok(outcome?), Err)
}
