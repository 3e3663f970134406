//! The paint options, from keyword arguments.

use std::sync::Arc;

use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::gradients::PyGradient;
use super::texture::PyTexture;
use crate::base::array::{Array, Dims};
use crate::base::error::refuse;
use crate::python::convert::colors::colors;
use crate::python::convert::points::keypoints;
use crate::python::convert::{Any, Meaning, choice, flags, integers, numbers, read};
use crate::python::shape::as_shape;
use crate::scene::{Ink, NO_GROUP, Paint};

pub type Keywords<'py> = Bound<'py, PyDict>;

const NAMES: &str = "fill, stroke, stroke_width, stroke_align, opacity, blend, feather, blur, clip, z, where, image, \
                     label, key, group and keypoints";

/// `is_line` is for the methods whose shapes look like strokes already.
pub fn paint(options: Option<&Keywords>, is_line: bool) -> PyResult<Paint> {
    let mut paint = Paint::default();
    let (mut has_fill, mut has_key) = (false, None);
    for (name, value) in options.into_iter().flatten() {
        let (name, value) = (name.cast::<PyString>()?.to_cow()?, &value);
        let given = || Some(value).filter(|value| !value.is_none());
        match &*name {
            "fill" => (paint.fill, has_fill) = (given().map(|value| ink("fill", value)).transpose()?, true),
            "stroke" => paint.stroke = given().map(|value| ink("stroke", value)).transpose()?,
            "stroke_width" => paint.stroke_width = numbers(&name, value)?,
            "stroke_align" => paint.stroke_align = choice(&name, value)?,
            "opacity" => paint.opacity = numbers(&name, value)?,
            "blend" => paint.blend = choice(&name, value)?,
            "feather" => paint.feather = numbers(&name, value)?,
            "blur" => paint.blur = numbers(&name, value)?,
            "clip" => paint.clip = given().map(|value| as_shape("clip", value).cloned()).transpose()?,
            "z" => paint.z = numbers(&name, value)?,
            "where" => paint.mask = flags(&name, value)?,
            "image" => paint.image = given().map(|value| numbers("image", value)).transpose()?,
            "label" => paint.label = given().map(|value| numbers("label", value)).transpose()?,
            "key" => (paint.key, has_key) = integers(&name, value)?,
            "group" => paint.group = given().map(groups).transpose()?,
            "keypoints" => paint.keypoints = given().map(keypoints).transpose()?.map(Arc::new),
            _ => {
                return Err(PyTypeError::new_err(format!(
                    "unexpected keyword argument {name:?}; the paint options are {NAMES}"
                )));
            }
        }
    }
    // A draw whose key is masked is skipped.
    if let Some(present) = has_key {
        let dims = Dims::broadcast([("where", paint.mask.dims()), ("key", present.dims())].into_iter())?;
        paint.mask = Array::from_fn(dims.clone(), |at| paint.mask.at(&dims, at) && present.at(&dims, at))?;
    }
    if paint.stroke.is_some() && !has_fill {
        if is_line {
            refuse!(
                "a line's colour is fill= and its thickness is width=; stroke= paints a band along the line's \
                 boundary, so to use it, also pass fill= (None for a hollow line)"
            );
        }
        paint.fill = None;
    }
    Ok(paint)
}

fn groups(given: &Any) -> PyResult<Array<i64>> {
    let values = read("group", given, Meaning::Numbers)?;
    let given = match values.array.dtype().kind() {
        b'f' | b'O' => {
            &given.py().import("sdfcanvas._arrays")?.call_method1("without_nan", (values.array, values.mask))?
        }
        _ => given,
    };
    match integers("group", given)? {
        (groups, None) => Ok(groups),
        (groups, Some(present)) => {
            let dims = groups.dims();
            Ok(Array::from_fn(dims.clone(), |at| if present.at(dims, at) { groups.at(dims, at) } else { NO_GROUP })?)
        }
    }
}

fn ink(name: &str, given: &Any) -> PyResult<Ink> {
    if let Ok(gradient) = given.cast::<PyGradient>() {
        Ok(Ink::Gradient(gradient.get().0.clone()))
    } else if let Ok(texture) = given.cast_exact::<PyTexture>() {
        Ok(Ink::Texture(texture.get().texture.clone()))
    } else {
        colors(name, given).map(Ink::Colors)
    }
}
