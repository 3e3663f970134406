//! The gradient classes.

use std::sync::Arc;

use pyo3::prelude::*;

use super::arrays::Any;
use super::colors::color_list;
use super::numbers::{Number, numbers};
use crate::base::array::{Array, Dims};
use crate::base::choice::Choice;
use crate::scene::{Gradient, GradientKind};
use crate::stored;

/// Colours that vary from place to place, for `fill` or `stroke`.
///
/// A gradient is taken at each pixel's centre, and keeps its first and last colours beyond its ends.
/// Colours are mixed with premultiplied alpha, so a fade to "transparent" has no grey fringe.
/// Every argument broadcasts; the last axis of the colours and of the stops runs along the gradient.
#[pyclass(frozen, subclass, name = "Gradient", module = "sdfcanvas")]
pub struct PyGradient(pub Arc<Gradient>);

#[pymethods]
impl PyGradient {
    fn __repr__(&self) -> String {
        format!("<{}, shape {}>", self.0.kind().name(), self.0.dims())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, (Vec<u8>,))> {
        Ok((py.import("sdfcanvas._native")?.getattr("_load_gradient")?, (stored::write_gradient(&self.0)?,)))
    }
}

#[pyfunction]
pub fn _load_gradient<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Any<'py>> {
    let gradient = stored::read_gradient(data)?;
    let (kind, base) = (gradient.kind(), PyClassInitializer::from(PyGradient(Arc::new(gradient))));
    Ok(match kind {
        GradientKind::Linear => Bound::new(py, base.add_subclass(LinearGradient))?.into_any(),
        GradientKind::Radial => Bound::new(py, base.add_subclass(RadialGradient))?.into_any(),
        GradientKind::Distance => Bound::new(py, base.add_subclass(DistanceGradient))?.into_any(),
    })
}

fn gradient(
    kind: GradientKind,
    given: &[Number],
    colors: &Any,
    stops: Option<&Any>,
) -> PyResult<PyClassInitializer<PyGradient>> {
    let arguments = kind.parameters().iter().zip(given).map(|(parameter, number)| number.array(parameter.0));
    let (arguments, colors) = (arguments.collect::<PyResult<_>>()?, color_list("colors", colors)?);
    let count = colors.dims().axes().last().copied().unwrap_or(0);
    let stops = match stops {
        Some(stops) => numbers(kind.stops_name(), stops)?,
        None => Array::new(Dims::new(&[count])?, (0..count).map(|i| i as f64 / (count - 1) as f64).collect())?,
    };
    Ok(PyGradient(Arc::new(Gradient::new(kind, arguments, colors, stops)?)).into())
}

/// Colours from (x0, y0) to (x1, y1), in the canvas's units.
///
/// `stops` places each colour from 0 to 1, in order; by default they are evenly spaced.
#[pyclass(frozen, extends = PyGradient, module = "sdfcanvas")]
pub struct LinearGradient;

#[pymethods]
impl LinearGradient {
    #[new]
    #[pyo3(signature = (x0, y0, x1, y1, colors, stops=None))]
    fn new<'py>(
        x0: Number<'py>,
        y0: Number<'py>,
        x1: Number<'py>,
        y1: Number<'py>,
        colors: &Any,
        stops: Option<&Any>,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(gradient(GradientKind::Linear, &[x0, y0, x1, y1], colors, stops)?.add_subclass(Self))
    }
}

/// Colours from (x, y) out to `radius`, in the canvas's units.
///
/// `stops` places each colour from 0 to 1, in order; by default they are evenly spaced.
#[pyclass(frozen, extends = PyGradient, module = "sdfcanvas")]
pub struct RadialGradient;

#[pymethods]
impl RadialGradient {
    #[new]
    #[pyo3(signature = (x, y, radius, colors, stops=None))]
    fn new<'py>(
        x: Number<'py>,
        y: Number<'py>,
        radius: Number<'py>,
        colors: &Any,
        stops: Option<&Any>,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(gradient(GradientKind::Radial, &[x, y, radius], colors, stops)?.add_subclass(Self))
    }
}

/// Colours by the drawn shape's own signed distance, which is negative inside.
///
/// `distances` gives each colour's distance, in rising order.
#[pyclass(frozen, extends = PyGradient, module = "sdfcanvas")]
pub struct DistanceGradient;

#[pymethods]
impl DistanceGradient {
    #[new]
    fn new(distances: &Any, colors: &Any) -> PyResult<PyClassInitializer<Self>> {
        Ok(gradient(GradientKind::Distance, &[], colors, Some(distances))?.add_subclass(Self))
    }
}
