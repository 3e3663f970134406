//! What `__reduce__` returns.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arrays::Any;

/// A function of the extension, and its one argument.
pub type Reduced<'py> = (Any<'py>, (Bound<'py, PyBytes>,));

pub fn reduced<'py>(py: Python<'py>, loader: &str, data: Vec<u8>) -> PyResult<Reduced<'py>> {
    // `PyBytes::new` would panic if memory ran out.
    let bytes = PyBytes::new_with(py, data.len(), |bytes| {
        bytes.copy_from_slice(&data);
        Ok(())
    });
    Ok((py.import("sdfcanvas._native")?.getattr(loader)?, (bytes?,)))
}
