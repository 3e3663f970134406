//! The gradient classes.

use std::sync::Arc;

use pyo3::prelude::*;

use crate::base::array::{Array, Dims};
use crate::base::choice::Choice;
use crate::python::convert::colors::color_list;
use crate::python::convert::{Any, Number, Reduced, numbers, reduced};
use crate::scene::{Gradient, GradientKind};
use crate::stored;

/// The base class of colour gradients, which can be passed as `fill` or `stroke`.
///
/// A gradient is sampled at each pixel's centre. Its first and last colours continue beyond its ends. Colours are
/// interpolated with premultiplied alpha, so a fade to "transparent" has no grey fringe.
///
/// All arguments broadcast, to make an array of gradients. The last axis of the stops runs along the gradient, and
/// so does the last axis of the colours, not counting their channels.
#[pyclass(frozen, subclass, name = "Gradient", module = "sdfcanvas")]
pub struct PyGradient(pub Arc<Gradient>);

#[pymethods]
impl PyGradient {
    fn __repr__(&self) -> String {
        format!("<{}, shape {}>", self.0.kind.name(), self.0.dims())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduced(py, "_load_gradient", stored::write_gradient(&self.0)?)
    }
}

#[pyfunction]
pub fn _load_gradient<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Any<'py>> {
    let gradient = stored::read_gradient(data)?;
    let (kind, base) = (gradient.kind, PyClassInitializer::from(PyGradient(Arc::new(gradient))));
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

/// A gradient along the line from (x0, y0) to (x1, y1), in canvas units.
///
/// Args:
///     colors: A sequence of 2 to 1024 colours. A flat list of numbers is read as greys.
///     stops: The position of each colour, from 0 at (x0, y0) to 1 at (x1, y1). Positions must not decrease.
///         By default the colours are evenly spaced.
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

/// A circular gradient from the centre (x, y) out to `radius`, in canvas units.
///
/// Args:
///     colors: A sequence of 2 to 1024 colours. A flat list of numbers is read as greys.
///     stops: The position of each colour, from 0 at the centre to 1 at `radius`. Positions must not decrease.
///         By default the colours are evenly spaced.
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

/// A gradient that follows the signed distance to the boundary of the shape that it paints.
///
/// Args:
///     distances: The distance at which each colour lies, in canvas units and negative inside the shape.
///         Distances must not decrease.
///     colors: A sequence of 2 to 1024 colours, one per distance. A flat list of numbers is read as greys.
#[pyclass(frozen, extends = PyGradient, module = "sdfcanvas")]
pub struct DistanceGradient;

#[pymethods]
impl DistanceGradient {
    #[new]
    fn new(distances: &Any, colors: &Any) -> PyResult<PyClassInitializer<Self>> {
        Ok(gradient(GradientKind::Distance, &[], colors, Some(distances))?.add_subclass(Self))
    }
}
