//! Every form in which users write colours.

use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString, PyTuple};

use super::arrays::{Any, Meaning, Untyped, Values, as_array, read, with_values};
use super::numbers::checked_dims;
use crate::base::array::{Array, Dims};
use crate::base::color::{Colors, MISSING_COLOR, is_missing_color, parse_css};
use crate::base::error::refuse;
use crate::python::runtime::errors::{warn, wrong_type};

const FORMS: &str = "a CSS colour, a number, or numbers with a last axis of 3 or 4";

/// An array of grey colours, as returned by `gray`.
#[pyclass(frozen, module = "sdfcanvas")]
pub struct Gray {
    colors: Colors,
    values: Py<PyAny>,
}

#[pymethods]
impl Gray {
    fn __repr__(&self) -> String {
        format!("<gray, shape {}>", self.colors.dims())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, (Py<PyAny>,))> {
        Ok((py.import("sdfcanvas")?.getattr("gray")?, (self.values.clone_ref(py),)))
    }
}

/// Converts an array of numbers to grey colours, one per element.
///
/// A plain array cannot express this, because its last axis is read as the channels of a colour.
///
/// Args:
///     values: Floats, where 0 is black and 1 is white, or integers from 0 to 255. Floats outside 0 to 1 are
///         kept in float output, and are clipped with a warning in integer output.
///
/// Returns:
///     An array of colours with the shape of `values`, to pass as `fill`, `stroke` or any other colour argument.
#[pyfunction]
pub fn gray(values: &Any) -> PyResult<Gray> {
    let found = read("values", values, Meaning::Greys)?;
    let colors = masked(from_numbers("values", values, &found.array, true)?, &found)?;
    let mut kept = found.array.call_method0("copy")?;
    if let Some(mask) = &found.mask {
        kept = values.py().import("numpy.ma")?.call_method1("masked_array", (kept, mask.call_method0("copy")?))?;
    }
    Ok(Gray { colors, values: kept.unbind() })
}

pub fn colors(name: &str, given: &Any) -> PyResult<Colors> {
    if let Some(color) = one_plain_color(given) {
        return Ok(color);
    }
    one_by_one(name, given)?.map_or_else(|| unmixed(name, given), Ok)
}

fn unmixed(name: &str, given: &Any) -> PyResult<Colors> {
    if let Ok(gray) = given.cast::<Gray>() {
        return Ok(gray.get().colors.clone());
    }
    let found = read(name, given, Meaning::Colors)?;
    let array = &found.array;
    let colors = match names(array)? {
        Some(names) => Colors::from_names(Dims::new(array.shape())?, names)?,
        None => from_numbers(name, given, array, array.ndim() == 0)?,
    };
    masked(colors, &found)
}

/// A colour with a masked channel is masked.
fn masked(mut colors: Colors, found: &Values) -> PyResult<Colors> {
    if found.mask.is_some() {
        let mut rgba = colors.rgba.values().to_vec();
        found.mark(&mut rgba, MISSING_COLOR)?;
        colors.rgba = Array::new(colors.dims().clone(), rgba)?;
    }
    Ok(colors)
}

/// The colours of a gradient, where a flat list of numbers can only be greys.
pub fn color_list(name: &str, given: &Any) -> PyResult<Colors> {
    match read(name, given, Meaning::Colors) {
        Ok(found) if found.array.ndim() == 1 && b"iuf".contains(&found.array.dtype().kind()) => {
            masked(from_numbers(name, given, &found.array, true)?, &found)
        }
        _ => colors(name, given),
    }
}

/// A list that mixes names with numbers, such as `["red", (0.0, 0.0, 1.0)]`.
fn one_by_one(name: &str, given: &Any) -> PyResult<Option<Colors>> {
    let Some(items) = is_nested(given).then(|| given.extract::<Vec<Any>>()).transpose()? else { return Ok(None) };
    if !(1..items.len()).contains(&items.iter().filter(|item| item.is_instance_of::<PyString>()).count()) {
        return Ok(None);
    }
    let each = items.iter().enumerate().map(|(index, item)| {
        let label = format!("{name}[{index}]");
        let color = unmixed(&label, item)?;
        if color.dims().rank() > 0 {
            refuse!("{label} must be one colour, not an array of colours with shape {}", color.dims());
        }
        let rgba = color.rgba.values()[0];
        if !is_missing_color(rgba) {
            color.check(&label, &Dims::SCALAR, 0)?;
        }
        Ok(rgba)
    });
    Ok(Some(Colors::from_rgba(Array::new(Dims::new(&[items.len()])?, each.collect::<PyResult<_>>()?)?)))
}

/// The usual scalar forms, without a trip through NumPy.
fn one_plain_color(given: &Any) -> Option<Colors> {
    if let Ok(text) = given.cast::<PyString>() {
        return parse_css(&text.to_cow().ok()?).map(Colors::one);
    }
    if let Ok(grey) = given.cast::<PyFloat>() {
        return Colors::from_numbers(Dims::SCALAR, &[grey.value()], 1, false).ok();
    }
    let count = is_nested(given).then(|| given.len().ok())?.filter(|count| (3..=4).contains(count))?;
    let (mut channels, mut integers) = ([0.0f64; 4], 0);
    for (channel, item) in channels.iter_mut().zip(given.try_iter().ok()?) {
        let item = item.ok().filter(|item| item.is_instance_of::<PyFloat>() || item.is_exact_instance_of::<PyInt>())?;
        integers += usize::from(item.is_exact_instance_of::<PyInt>());
        *channel = item.extract().ok()?;
    }
    let is_clear =
        integers == 0 || (integers == count && channels.iter().any(|&channel| channel > 1.0) && channels[3] != 1.0);
    is_clear.then(|| Colors::from_numbers(Dims::SCALAR, &channels[..count], count, integers > 0).ok())?
}

fn is_nested(given: &Any) -> bool {
    given.is_instance_of::<PyTuple>() || given.is_instance_of::<PyList>()
}

fn names(array: &Untyped) -> PyResult<Option<Vec<String>>> {
    if !b"UOT".contains(&array.dtype().kind()) {
        return Ok(None);
    }
    Dims::new(array.shape())?;
    Ok(array.call_method0("ravel")?.call_method0("tolist")?.extract().ok())
}

/// Goes through nested lists and tuples, which NumPy has already found to be regular.
fn visit_leaves(given: &Any, visit: &mut impl FnMut(&Any)) {
    match given.try_iter() {
        Ok(items) if is_nested(given) => items.flatten().for_each(|item| visit_leaves(&item, visit)),
        _ => visit(given),
    }
}

fn from_numbers(name: &str, given: &Any, array: &Untyped, greys: bool) -> PyResult<Colors> {
    let mut array = array.clone();
    if array.dtype().kind() == b'O' && array.ndim() > 0 && Dims::new(array.shape()).is_ok() {
        // Such as a pandas column of tuples.
        let listed = array.call_method0("tolist")?;
        array = as_array(name, &listed)?;
        if array.dtype().kind() != b'O' {
            return from_numbers(name, &listed, &array, greys);
        }
    }
    let kind = array.dtype().kind();
    if !b"iuf".contains(&kind) {
        return Err(wrong_type(name, FORMS, given));
    }
    let (each, channels) = match array.shape() {
        all if greys => (all, 1),
        all @ [0] => (all, 1),
        [each @ .., channels @ (3 | 4)] => (each, *channels),
        all => refuse!(
            "{name} must be {FORMS}, not an array of shape {}; for one grey per element, use sc.gray(values)",
            crate::base::array::tuple(all)
        ),
    };
    let (dims, integers) = (Dims::new(each)?, kind != b'f');
    checked_dims(name, &array)?;
    check_literals(name, given, integers, channels)?;
    Ok(match (kind, array.dtype().itemsize()) {
        (b'u', 1) => {
            with_values::<u8, _>(name, &array, |values| Colors::from_numbers(dims, values, channels, integers))
        }
        (b'f', 4) => {
            with_values::<f32, _>(name, &array, |values| Colors::from_numbers(dims, values, channels, integers))
        }
        _ => with_values::<f64, _>(name, &array, |values| Colors::from_numbers(dims, values, channels, integers)),
    }??)
}

/// Catches the slips of writing integers where floats were meant, in Python's own numbers.
fn check_literals(name: &str, given: &Any, integers: bool, channels: usize) -> PyResult<()> {
    if !(is_nested(given) || given.is_instance_of::<PyInt>()) {
        return Ok(());
    }
    let (mut largest, mut largest_alpha, mut count, mut all_literal) = (0, 0, 0, true);
    visit_leaves(given, &mut |leaf| {
        all_literal &= leaf.is_instance_of::<PyInt>() && !leaf.is_instance_of::<PyBool>();
        let whole = (!leaf.is_instance_of::<PyFloat>()).then(|| leaf.extract::<i64>().ok()).flatten();
        (largest, count) = (largest.max(whole.unwrap_or(0)), count + 1);
        if channels == 4 && count % 4 == 0 {
            largest_alpha = largest_alpha.max(whole.unwrap_or(0));
        }
    });
    let shown = || given.repr().map(|text| text.to_string().chars().take(60).collect::<String>());
    if !integers && largest > 1 {
        refuse!(
            "{name}={} mixes integers, which run from 0 to 255, with floats, which run from 0 to 1; use only integers \
             or only floats, or pass the alpha as opacity=",
            shown()?
        );
    }
    if integers && all_literal && largest == 1 {
        warn(
            given.py(),
            &format!("{name}={} is nearly black, since integers run from 0 to 255; write 1.0 for full scale", shown()?),
        )?;
    } else if integers && all_literal && largest_alpha == 1 {
        let message = format!(
            "{name}={} is nearly invisible, since an integer alpha runs from 0 to 255, unlike in CSS; write 255 for \
             an opaque colour",
            shown()?
        );
        warn(given.py(), &message)?;
    }
    Ok(())
}
