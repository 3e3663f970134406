//! Python's numbers and arrays of them, as ours. Values are copied.

use std::convert::Infallible;

use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList};

use super::arrays::{Any, Meaning, Untyped, Values, read, to_vec, with_values};
use crate::base::array::{Array, Dims};
use crate::base::error::refuse;
use crate::base::missing::{MISSING, is_missing};
use crate::base::runtime::require;
use crate::python::runtime::errors::wrong_type;
use crate::scene::shape::{Arguments, Kind};

/// A numeric argument, or its default.
pub enum Number<'py> {
    Plain(f64),
    Read(Array<f64>),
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
            Self::Read(array) => Ok(array.clone()),
            Self::Other(given) => numbers(name, given),
        }
    }
}

/// The numeric arguments of a kind of shape, in its order.
pub fn arguments<const N: usize>(kind: &Kind, given: [Number; N]) -> PyResult<Arguments> {
    kind.parameters().iter().zip(given).map(|(parameter, number)| number.array(parameter.0)).collect()
}

/// The dims of an array, checked against the limit before anything is copied.
pub fn checked_dims(name: &str, array: &Untyped) -> PyResult<Dims> {
    Dims::new(array.shape()).map_err(|error| PyValueError::new_err(format!("{name}: {error}")))
}

fn real_array<'py>(name: &str, given: &Any<'py>) -> PyResult<(Values<'py>, Dims)> {
    let values = read(name, given, Meaning::Numbers)?;
    let (array, dims) = (&values.array, checked_dims(name, &values.array)?);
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
    Ok((values, dims))
}

/// Real numbers in C order, with [`MISSING`] for the masked ones.
pub fn floats(name: &str, given: &Any) -> PyResult<(Vec<f64>, Dims)> {
    // One pass, where looking for masked values and then calling NumPy would take two.
    if let Ok(list) = given.cast_exact::<PyList>()
        && let Ok(dims) = Dims::new(&[list.len()])
        && let _room = require("the values", 2 * list.len() * size_of::<f64>())?
        && let Some(floats) = list.iter().map(|item| plain_number(&item)).collect()
    {
        return Ok((floats, dims));
    }
    let (values, dims) = real_array(name, given)?;
    let mut floats = to_vec(name, &values.array)?;
    values.mark(&mut floats, MISSING)?;
    Ok((floats, dims))
}

#[inline]
fn plain_number(given: &Any) -> Option<f64> {
    match given.cast::<PyFloat>() {
        Ok(float) => Some(float.value()),
        Err(_) => given.cast_exact::<PyInt>().ok()?.extract::<i64>().ok().map(|whole| whole as f64),
    }
}

pub fn numbers(name: &str, given: &Any) -> PyResult<Array<f64>> {
    if let Some(number) = plain_number(given) {
        return Ok(Array::Scalar(number));
    }
    let (values, dims) = floats(name, given)?;
    Ok(Array::new(dims, values)?)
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

/// A masked flag is false.
pub fn flags(name: &str, given: &Any) -> PyResult<Array<bool>> {
    if let Ok(flag) = given.cast::<PyBool>() {
        return Ok(Array::Scalar(flag.is_true()));
    }
    let array = numbers(name, given)?;
    if let Some(at) = array.values().iter().position(|&value| value != 0.0 && value != 1.0 && !is_missing(value)) {
        refuse!("{} must be True or False, not {}", array.dims().label(name, at), array.values()[at]);
    }
    Ok(array.map(|value| value == 1.0))
}

/// Integers with all 64 bits kept, and if some are masked, which are not.
pub fn integers(name: &str, given: &Any) -> PyResult<(Array<i64>, Option<Array<bool>>)> {
    let (values, dims) = real_array(name, given)?;
    let array = &values.array;
    let fits = |value: &f64| value.fract() == 0.0 && (-(2f64.powi(63))..2f64.powi(63)).contains(value);
    if array.dtype().kind() != b'i'
        && let Some((at, value)) =
            with_values(name, array, |values| values.iter().copied().enumerate().find(|(_, v)| !fits(v)))?
    {
        refuse!("{} must be a whole number that fits int64, not {value}", dims.label(name, at));
    }
    let present = values.mask.as_ref().map(|_| {
        let mut present = vec![true; dims.count()];
        values.mark(&mut present, false)?;
        PyResult::Ok(Array::new(dims.clone(), present)?)
    });
    Ok((Array::new(dims.clone(), to_vec(name, array)?)?, present.transpose()?))
}
