//! Arguments that are names, flags or other single values. pyo3's own complaints would not say which one is wrong.

use std::convert::Infallible;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arrays::Any;
use crate::base::choice::Choice;
use crate::python::runtime::errors::wrong_type;
use crate::records::Seamless;

/// An argument as it was given, or its default.
pub enum Setting<'py, T> {
    Default(T),
    Given(Any<'py>),
}

pub type Name<'py> = Setting<'py, &'static str>;
pub type Flag<'py> = Setting<'py, bool>;

impl<'py, T> FromPyObject<'_, 'py> for Setting<'py, T> {
    type Error = Infallible;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> Result<Self, Infallible> {
        Ok(Self::Given(given.to_owned()))
    }
}

impl Name<'_> {
    pub fn choice<T: Choice>(&self, name: &str) -> PyResult<T> {
        match self {
            Self::Default(text) => Ok(T::parse(name, text)?),
            Self::Given(given) => choice(name, given),
        }
    }

    pub fn text(&self, name: &str, wanted: &str) -> PyResult<&str> {
        match self {
            Self::Default(text) => Ok(text),
            Self::Given(given) => text(name, wanted, given),
        }
    }
}

impl Setting<'_, Seamless> {
    pub fn get(&self) -> PyResult<Seamless> {
        match self {
            Self::Default(seamless) => Ok(*seamless),
            Self::Given(given) => match (given.extract(), given.extract::<&str>()) {
                (Ok(true), _) => Ok(Seamless::Always),
                (Ok(false), _) => Ok(Seamless::Never),
                (_, Ok(text)) if text.eq_ignore_ascii_case("auto") => Ok(Seamless::Auto),
                _ => Err(not_one_of("seamless", "\"auto\", True or False", given)),
            },
        }
    }
}

impl Flag<'_> {
    pub fn get(&self, name: &str) -> PyResult<bool> {
        match self {
            Self::Default(flag) => Ok(*flag),
            Self::Given(given) => given.extract().map_err(|_| not_one_of(name, "True or False", given)),
        }
    }
}

pub fn choice<T: Choice>(name: &str, given: &Any) -> PyResult<T> {
    let text = given.cast::<PyString>().map_err(|_| not_one_of(name, &format!("one of {}", T::listed()), given))?;
    Ok(T::parse(name, text.to_str()?)?)
}

pub fn text<'a>(name: &str, wanted: &str, given: &'a Any) -> PyResult<&'a str> {
    given.cast::<PyString>().map_err(|_| not_one_of(name, wanted, given))?.to_str()
}

/// Shows the value if that is short, and else its type.
pub fn not_one_of(name: &str, wanted: &str, given: &Any) -> PyErr {
    match given.repr().map(|shown| shown.to_string()) {
        Ok(shown) if shown.len() <= 40 => PyTypeError::new_err(format!("{name} must be {wanted}, not {shown}")),
        _ => wrong_type(name, wanted, given),
    }
}

pub fn is_path(given: &Any) -> PyResult<bool> {
    Ok(given.is_instance_of::<PyString>() || given.hasattr("__fspath__")?)
}
