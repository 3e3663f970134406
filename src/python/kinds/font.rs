//! The `Font` class.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMapping, PyMemoryView};

use crate::python::convert::{Any, Number, Reduced, count, is_path, reduced, scalar, text};
use crate::python::runtime::errors::wrong_type;
use crate::python::runtime::guard_thread;
use crate::scene::text::Font;
use crate::stored;

/// A font to pass as `font=` to `Text` or `Canvas.text`.
///
/// A font caches the glyphs that it has drawn, so create it once and reuse it. Pickling it stores the whole file.
///
/// Args:
///     source: The path or the bytes of a TTF, OTF, TTC, WOFF or WOFF2 file.
///     index: Which font to use from a collection (a TTC file).
///     variations: For a variable font, the values of its axes, such as `{"wght": 700}`.
#[pyclass(frozen, name = "Font", module = "sdfcanvas")]
pub struct PyFont(Arc<Font>);

/// `font=`.
pub fn font(given: Option<&Any>) -> PyResult<Arc<Font>> {
    let Some(given) = given else { return Ok(Font::bundled()) };
    guard_thread();
    let font = match is_path(given)? {
        true => given.py().import("sdfcanvas._fonts")?.call_method1("from_path", (given,))?,
        false => given.clone(),
    };
    Ok(font.cast::<PyFont>().map_err(|_| wrong_type("font", "a Font or a path", given))?.get().0.clone())
}

fn variations(given: &Any) -> PyResult<Vec<(String, f64)>> {
    let mapping = given
        .cast::<PyMapping>()
        .map_err(|_| wrong_type("variations", "a dictionary, such as {\"wght\": 700}", given))?;
    let each = mapping.items()?.into_iter().map(|item| {
        let (tag, value): (Any, Any) = item.extract()?;
        let tag = text("each key of variations", "a string", &tag)?;
        Ok((tag.to_owned(), scalar(&format!("variations[{tag:?}]"), &Number::Other(value))?))
    });
    each.collect()
}

#[pymethods]
impl PyFont {
    #[new]
    #[pyo3(signature = (source, *, index=None, variations=None), text_signature = "(source, *, index=0, variations=None)")]
    fn new(source: &Any, index: Option<&Any>, variations: Option<&Any>) -> PyResult<Self> {
        guard_thread();
        let py = source.py();
        let index = index.map_or(Ok(0), |index| count("index", index))?.try_into().unwrap_or(u32::MAX);
        let variations = variations.map(self::variations).transpose()?.unwrap_or_default();
        let (name, bytes) = if is_path(source)? {
            let path = py.import("sdfcanvas._fonts")?.call_method1("located", (source,))?;
            (Some(path.to_string()), path.call_method0("read_bytes")?)
        } else if source.is_instance_of::<PyBytes>()
            || source.is_instance_of::<PyByteArray>()
            || source.is_instance_of::<PyMemoryView>()
        {
            (None, py.get_type::<PyBytes>().call1((source,))?)
        } else {
            return Err(wrong_type("source", "the path or the bytes of a font file", source));
        };
        let data = Arc::new(bytes.cast::<PyBytes>()?.as_bytes().to_vec());
        Ok(Self(Font::new(name, data, index, variations)?.into()))
    }

    fn __repr__(&self) -> String {
        format!("<Font {:?}>", self.0.name)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduced(py, "_load_font", stored::write_font(&self.0)?)
    }
}

#[pyfunction]
pub fn _load_font(data: &[u8]) -> PyResult<PyFont> {
    Ok(PyFont(stored::read_font(data)?.into()))
}
