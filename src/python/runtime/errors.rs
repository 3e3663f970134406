//! The one place where errors become exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyTypeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

use super::exit::guard_thread;
use crate::base::error::Error;

pyo3::create_exception!(
    sdfcanvas,
    EngineError,
    PyRuntimeError,
    "Raised when the requested engine or device is unavailable, or fails. The message says what to do."
);

pyo3::create_exception!(
    sdfcanvas,
    UsageWarning,
    PyUserWarning,
    "Warns of a call that is valid but is probably a mistake. The message says what to write instead."
);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Value(message) => PyValueError::new_err(message),
            Error::Memory(message) => PyMemoryError::new_err(message),
            Error::Engine(_) | Error::Fault(_) => EngineError::new_err(error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        }
    }
}

pub fn wrong_type(name: &str, wanted: &str, given: &Bound<PyAny>) -> PyErr {
    let kind = given.get_type().name().map_or_else(|_| "that".into(), |name| name.to_string());
    let of = given.getattr("dtype").map_or_else(|_| String::new(), |dtype| format!(" of {dtype}"));
    PyTypeError::new_err(format!("{name} must be {wanted}, not {kind}{of}"))
}

pub fn warn(py: Python, message: &str) -> PyResult<()> {
    guard_thread();
    py.import("sdfcanvas._warnings")?.call_method1("warn", (message,)).map(drop)
}
