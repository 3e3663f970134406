//! Whatever users hold, as a NumPy array and a mask. `sdfcanvas._arrays` knows the other libraries.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyException, PyMemoryError, PyOverflowError, PyTypeError, PyValueError, PyWarning};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple, PyType};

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
    Colors,
    Greys,
}

/// `np.asarray`, but it keeps a mask, knows tensors and images, and has the argument's name in its complaints.
pub fn read<'py>(name: &str, given: &Any<'py>, meaning: Meaning) -> PyResult<Values<'py>> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static READ: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = given.py();
    if let Ok(array) = given.cast_exact::<PyUntypedArray>() {
        return Ok(Values { array: array.clone(), mask: None });
    }
    let is_simple = match (given.cast::<PyList>(), given.cast::<PyTuple>()) {
        (Ok(list), _) => list.iter().all(|item| is_plain(&item)),
        (_, Ok(tuple)) => tuple.iter().all(|item| is_plain(&item)),
        _ => is_plain(given),
    };
    if is_simple {
        match AS_ARRAY.import(py, "numpy", "asarray")?.call1((given,)) {
            Ok(array) => return Ok(Values { array: array.cast_into()?, mask: None }),
            // A tensor or a masked value lies deeper in it.
            Err(error) if error.is_instance_of::<PyException>(py) && !error.is_instance_of::<PyValueError>(py) => {}
            Err(error) => return Err(named(name, py, error)),
        }
    }
    let mode = match meaning {
        Meaning::Numbers => None,
        Meaning::Colors => Some("RGB"),
        Meaning::Greys => Some("L"),
    };
    let array = READ.import(py, "sdfcanvas._arrays", "read")?.call1((name, given, mode));
    let array = array.map_err(|error| named(name, py, error))?;
    Ok(match array.is_exact_instance_of::<PyUntypedArray>() {
        true => Values { array: array.cast_into()?, mask: None },
        false => Values { array: array.getattr("data")?.cast_into()?, mask: Some(array.getattr("mask")?.cast_into()?) },
    })
}

/// For what cannot be masked.
pub fn as_array<'py>(name: &str, given: &Any<'py>) -> PyResult<Untyped<'py>> {
    read(name, given, Meaning::Numbers).map(|values| values.array)
}

fn is_plain(item: &Any) -> bool {
    static SCALAR: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    item.is_exact_instance_of::<PyFloat>()
        || item.is_instance_of::<PyInt>()
        || item.is_instance_of::<PyTuple>()
        || item.is_instance_of::<PyList>()
        || item.is_instance_of::<PyString>()
        || item.is_exact_instance_of::<PyUntypedArray>()
        || SCALAR.import(item.py(), "numpy", "generic").and_then(|scalar| item.is_instance(scalar)).unwrap_or(false)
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

/// Calls `read` with the values in C order, converted only if need be.
pub fn with_values<T: Element, U>(name: &str, array: &Untyped, read: impl FnOnce(&[T]) -> U) -> PyResult<U> {
    let py = array.py();
    let ready = array.cast::<PyArrayDyn<T>>().ok().filter(|array| array.is_c_contiguous() && array.is_aligned());
    // An array that a render on another thread is filling cannot be borrowed, so NumPy copies that too.
    let borrowed = match ready.and_then(|ready| ready.try_readonly().ok()) {
        Some(borrowed) => borrowed,
        None => array
            .call_method1("astype", (T::get_dtype(py), "C"))
            .map_err(|error| named(name, py, error))?
            .cast_into::<PyArrayDyn<T>>()?
            .try_readonly()?,
    };
    Ok(read(borrowed.as_slice()?))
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
