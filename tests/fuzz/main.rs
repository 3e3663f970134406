//! What fuzzing the pickle readers and path data has found, as ordinary tests.

mod checks;
mod memory;
mod paths;
mod pickles;

use sdfcanvas::base::error::{Error, Result};

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    match result {
        Err(Error::Value(message)) => assert!(message.contains(words), "{message}"),
        other => panic!("not a ValueError: {:?}", other.err()),
    }
}
