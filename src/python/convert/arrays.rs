//! Whatever users hold, as a NumPy array and a mask. `sdfcanvas._arrays` knows the other libraries.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyException, PyMemoryError, PyOverflowError, PyTypeError, PyValueError, PyWarning};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple, PyType};

use crate::base::runtime::require;
use crate::python::runtime::guard_thread;

/// Nested lists are searched this deep. A list may contain itself.
pub const MAX_NESTING: usize = 8;

/// Up to this many values are copied in less time than it takes to register a borrow.
const COPIED_VALUES: usize = 1024;

pub type Any<'py> = Bound<'py, PyAny>;
pub type Untyped<'py> = Bound<'py, PyUntypedArray>;

/// An argument's values, and which of them are masked, if any are.
pub struct Values<'py> {
    pub array: Untyped<'py>,
    pub mask: Option<Untyped<'py>>,
}

/// What the samples of a Pillow image are taken for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Numbers,
    /// Numbers too, but what lies under a mask is never looked at, so a masked array is not copied.
    Values,
    /// With any number of channels.
    Pixels,
    Colors,
    Greys,
}

/// `np.asarray`, but it keeps a mask, knows tensors and images, and has the argument's name in its complaints.
pub fn read<'py>(name: &str, given: &Any<'py>, meaning: Meaning) -> PyResult<Values<'py>> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static READ: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = given.py();
    guard_thread();
    if let Ok(array) = given.cast_exact::<PyUntypedArray>() {
        return Ok(Values { array: array.clone(), mask: None });
    }
    // Each image of a list has a scale of its own, which NumPy would lose.
    let lists_images = matches!(meaning, Meaning::Pixels)
        && is_list(given)
        && given.get_item(0).is_ok_and(|first| first.is_instance_of::<PyUntypedArray>());
    let meaning = match meaning {
        Meaning::Numbers => "numbers",
        Meaning::Values => "values",
        Meaning::Pixels => "pixels",
        Meaning::Colors => "colors",
        Meaning::Greys => "greys",
    };
    let array = match !lists_images && is_plain(given, MAX_NESTING) {
        true => AS_ARRAY.import(py, "numpy", "asarray")?.call1((given,)),
        false => READ.import(py, "sdfcanvas._arrays", "read")?.call1((name, given, meaning)),
    };
    let array = array.map_err(|error| named(name, py, error))?;
    Ok(match array.is_exact_instance_of::<PyUntypedArray>() {
        true => Values { array: array.cast_into()?, mask: None },
        false => Values { array: array.getattr("data")?.cast_into()?, mask: Some(array.getattr("mask")?.cast_into()?) },
    })
}

pub fn is_list(given: &Any) -> bool {
    given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>()
}

/// For what cannot be masked.
pub fn as_array<'py>(name: &str, given: &Any<'py>) -> PyResult<Untyped<'py>> {
    read(name, given, Meaning::Numbers).map(|values| values.array)
}

/// Whether `np.asarray` alone reads it right.
fn is_plain(given: &Any, depth: usize) -> bool {
    static SCALAR: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    if given.is_exact_instance_of::<PyFloat>() || given.is_exact_instance_of::<PyInt>() || depth == 0 {
        true
    } else if let Ok(tuple) = given.cast::<PyTuple>() {
        tuple.iter_borrowed().all(|item| is_plain(&item, depth - 1))
    } else if let Ok(list) = given.cast::<PyList>() {
        list.iter().all(|item| is_plain(&item, depth - 1))
    } else {
        let is_scalar = || SCALAR.import(given.py(), "numpy", "generic").and_then(|scalar| given.is_instance(scalar));
        given.is_exact_instance_of::<PyUntypedArray>()
            || given.is_instance_of::<PyString>()
            || given.is_instance_of::<PyInt>()
            || is_scalar().unwrap_or(false)
    }
}

fn named(name: &str, py: Python, error: PyErr) -> PyErr {
    let message = format!("{name} cannot be read as an array: {}", error.value(py));
    if error.is_instance_of::<PyValueError>(py) || error.is_instance_of::<PyOverflowError>(py) {
        PyValueError::new_err(message)
    } else if error.is_instance_of::<PyMemoryError>(py) || error.is_instance_of::<PyWarning>(py) {
        error
    } else if error.is_instance_of::<PyException>(py) {
        PyTypeError::new_err(message)
    } else {
        error
    }
}

/// The array as `T` in C order, converted only if need be.
fn contiguous<'py, T: Element>(name: &str, array: &Untyped<'py>) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let py = array.py();
    if let Some(ready) =
        array.cast::<PyArrayDyn<T>>().ok().filter(|array| array.is_c_contiguous() && array.is_aligned())
    {
        return Ok(ready.clone());
    }
    Ok(array.call_method1("astype", (T::get_dtype(py), "C")).map_err(|error| named(name, py, error))?.cast_into()?)
}

/// A copy of the values, in C order.
pub fn to_vec<T: Element>(name: &str, array: &Untyped) -> PyResult<Vec<T>> {
    let array = contiguous(name, array)?;
    require("the values", array.len() * size_of::<T>())?;
    Ok(array.to_vec()?)
}

/// Calls `read` with the values in C order.
pub fn with_values<T: Element, U>(name: &str, array: &Untyped, read: impl FnOnce(&[T]) -> U) -> PyResult<U> {
    let array = contiguous::<T>(name, array)?;
    // An array that a render on another thread is filling cannot be borrowed.
    match (array.len() > COPIED_VALUES).then(|| array.try_readonly()) {
        Some(Ok(borrowed)) => Ok(read(borrowed.as_slice()?)),
        _ => Ok(read(&array.to_vec()?)),
    }
}

impl Values<'_> {
    /// Puts `missing` in place of each of `items` that has a masked value. They share the values out evenly.
    pub fn mark<T: Copy>(&self, items: &mut [T], missing: T) -> PyResult<()> {
        let Some(mask) = &self.mask else { return Ok(()) };
        let each = (mask.len() / items.len().max(1)).max(1);
        with_values("the mask", mask, |flags: &[u8]| {
            let masked = items.iter_mut().zip(flags.chunks(each)).filter(|(_, flags)| flags.contains(&1));
            masked.for_each(|(item, _)| *item = missing);
        })
    }
}
