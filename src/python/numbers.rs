//! Python's numbers, arrays and options, as ours. Values are copied.

use std::convert::Infallible;

use numpy::{Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyString};

use super::errors::wrong_type;
use crate::base::array::{Array, Dims};
use crate::base::choice::Choice;
use crate::base::error::refuse;
use crate::scene::shape::{Arguments, Kind};

pub type Any<'py> = Bound<'py, PyAny>;
pub type Untyped<'py> = Bound<'py, PyUntypedArray>;

/// A numeric argument, or its default.
pub enum Number<'py> {
    Plain(f64),
    Other(Any<'py>),
}

impl<'py> FromPyObject<'_, 'py> for Number<'py> {
    type Error = Infallible;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> Result<Self, Infallible> {
        Ok(Self::Other(given.to_owned()))
    }
}

impl Number<'_> {
    pub fn array(&self, name: &str) -> PyResult<Array<f64>> {
        match self {
            Self::Plain(value) => Ok(Array::Scalar(*value)),
            Self::Other(given) => numbers(name, given),
        }
    }
}

/// The numeric arguments of a kind of shape, in its order.
pub fn arguments<const N: usize>(kind: &Kind, given: [Number; N]) -> PyResult<Arguments> {
    kind.parameters().iter().zip(given).map(|(parameter, number)| number.array(parameter.0)).collect()
}

/// `np.asarray`, with the argument's name in its complaints.
pub fn as_array<'py>(name: &str, given: &Any<'py>) -> PyResult<Untyped<'py>> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = given.py();
    if let Ok(array) = given.cast_exact::<PyUntypedArray>() {
        return Ok(array.clone());
    }
    let array = AS_ARRAY.import(py, "numpy", "asarray")?.call1((given,)).map_err(|error| named(name, py, error))?;
    Ok(array.cast_into()?)
}

fn named(name: &str, py: Python, error: PyErr) -> PyErr {
    let message = format!("{name} cannot be read as an array: {}", error.value(py));
    if error.is_instance_of::<PyValueError>(py) || error.is_instance_of::<PyOverflowError>(py) {
        PyValueError::new_err(message)
    } else if error.is_instance_of::<pyo3::exceptions::PyException>(py) && !error.is_instance_of::<PyMemoryError>(py) {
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

/// An array of real numbers, with its dims checked against the limit before anything is copied.
pub fn real_array<'py>(name: &str, given: &Any<'py>) -> PyResult<(Untyped<'py>, Dims)> {
    let array = as_array(name, given)?;
    let dims = Dims::new(array.shape()).map_err(|error| PyValueError::new_err(format!("{name}: {error}")))?;
    let is_real = match array.dtype().kind() {
        b'b' | b'i' | b'u' | b'f' => true,
        // Such as Fractions. NumPy would also turn None into NaN, and parse strings.
        b'O' => array
            .getattr("flat")?
            .try_iter()?
            .all(|item| item.is_ok_and(|item| item.hasattr("__float__").unwrap_or(false))),
        _ => false,
    };
    if !is_real {
        return Err(wrong_type(name, "a real number or an array of them", given));
    }
    Ok((array, dims))
}

pub fn numbers(name: &str, given: &Any) -> PyResult<Array<f64>> {
    if let Ok(float) = given.cast::<PyFloat>() {
        return Ok(Array::Scalar(float.value()));
    }
    if let Some(whole) =
        given.is_exact_instance_of::<pyo3::types::PyInt>().then(|| given.extract::<i64>().ok()).flatten()
    {
        return Ok(Array::Scalar(whole as f64));
    }
    let (array, dims) = real_array(name, given)?;
    Ok(Array::new(dims, with_values(name, &array, <[f64]>::to_vec)?)?)
}

pub fn scalar(name: &str, given: &Number) -> PyResult<f64> {
    match given.array(name)? {
        Array::Scalar(value) => Ok(value),
        array => {
            Err(PyTypeError::new_err(format!("{name} must be one number, not an array of shape {}", array.dims())))
        }
    }
}

/// A count, from an integer or from a float with a whole value.
pub fn count(name: &str, given: &Any) -> PyResult<usize> {
    if given.is_instance_of::<PyBool>() {
        return Err(wrong_type(name, "a whole number", given));
    }
    let value = scalar(name, &Number::Other(given.clone()))?;
    if !(value >= 0.0 && value.fract() == 0.0) {
        refuse!("{name} must be a whole number and not negative, not {given}");
    }
    Ok(value as usize)
}

/// Exactly `N` numbers in a row.
pub fn fixed<const N: usize>(name: &str, wanted: &str, given: &Any) -> PyResult<[f64; N]> {
    let array = numbers(name, given)?;
    match array.values().try_into() {
        Ok(values) if array.dims().rank() == 1 => Ok(values),
        _ => refuse!("{name} must be {N} numbers, {wanted}, not an array of shape {}", array.dims()),
    }
}

pub fn flags(name: &str, given: &Any) -> PyResult<Array<bool>> {
    if let Ok(flag) = given.cast::<PyBool>() {
        return Ok(Array::Scalar(flag.is_true()));
    }
    let array = numbers(name, given)?;
    if let Some(at) = array.values().iter().position(|&value| value != 0.0 && value != 1.0) {
        refuse!("{} must be True or False, not {}", array.dims().label(name, at), array.values()[at]);
    }
    Ok(array.map(|value| value == 1.0))
}

/// Integers with all 64 bits kept.
pub fn integers(name: &str, given: &Any) -> PyResult<Array<i64>> {
    let (array, dims) = real_array(name, given)?;
    let fits = |value: &f64| value.fract() == 0.0 && (-(2f64.powi(63))..2f64.powi(63)).contains(value);
    if array.dtype().kind() != b'i'
        && let Some((at, value)) =
            with_values(name, &array, |values| values.iter().copied().enumerate().find(|(_, v)| !fits(v)))?
    {
        refuse!("{} must be a whole number that fits int64, not {value}", dims.label(name, at));
    }
    Ok(Array::new(dims, with_values(name, &array, <[i64]>::to_vec)?)?)
}

pub fn choice<T: Choice>(name: &str, given: &Any) -> PyResult<T> {
    let text = given.cast::<PyString>().map_err(|_| wrong_type(name, "a string", given))?;
    Ok(T::parse(name, &text.to_cow()?)?)
}
