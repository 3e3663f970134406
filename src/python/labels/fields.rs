//! The methods of `Annotations` that weight values by coverage.

use numpy::{IntoPyArray, PyArrayDyn};
use pyo3::prelude::*;

use super::annotations::Annotations;
use crate::base::array::tuple;
use crate::base::error::refuse;
use crate::base::runtime::Stop;
use crate::output::labels::{Annotator, Reduction, Sparse};
use crate::python::convert::{Any, Flag, GivenSamples, Number};
use crate::python::results::allocation;
use crate::python::runtime::jobs;

/// A complex result is filled as floats, with one more axis.
fn float_axes(axes: &[usize], is_complex: bool) -> Vec<usize> {
    axes.iter().copied().chain(is_complex.then_some(2)).collect()
}

fn complex_if<'py, T>(floats: Bound<'py, PyArrayDyn<T>>, is_complex: bool, axes: &[usize]) -> PyResult<Any<'py>> {
    if !is_complex {
        return Ok(floats.into_any());
    }
    let pairs = floats.call_method1("reshape", (-1,))?.call_method1("view", (format!("c{}", 2 * size_of::<T>()),))?;
    pairs.call_method1("reshape", (axes,))
}

impl Annotations {
    /// About what it costs to go through this many values for each pixel, where a small disc is 1.
    fn coverage_work(&self, channels: usize) -> u64 {
        let covered = (self.annotator.view.pixels() as u64).saturating_mul(self.__len__() as u64);
        self.outline_work().saturating_add(covered.saturating_mul(channels as u64) / 4096)
    }

    /// An argument with a value for each pixel. An xarray's coordinates say which that is.
    fn raster<'py>(&self, name: &str, given: &Any<'py>) -> PyResult<GivenSamples<'py>> {
        if !(given.hasattr("coords")? && given.hasattr("isel")? && given.hasattr("ndim")?) {
            return GivenSamples::new(name, given);
        }
        let (Annotator { view, scene, .. }, origin) = (&self.annotator, self.origin());
        let back = view.to_pixels.inverse();
        let (first, [step_x, _, _, step_y, ..]) = (back * (origin + (0.5, 0.5)), back.as_coeffs());
        let (y, x) = ((first.y, step_y, view.rows.len()), (first.x, step_x, view.columns.len()));
        let arguments = (name, given, y, x, scene.sheet().batch.is_some());
        GivenSamples::new(name, &given.py().import("sdfcanvas._grids")?.call_method1("aligned", arguments)?)
    }

    fn reduce<'py>(&self, given: &Any<'py>, how: Reduction, visible: Flag) -> PyResult<Any<'py>> {
        let (visible, raster, wanted) = (visible.get("visible")?, self.raster("raster", given)?, self.map_axes());
        let (own, channels) = raster.shape().split_at(wanted.len().min(raster.shape().len()));
        let size = &wanted[wanted.len() - 2..];
        let fits = own.len() == wanted.len() && own.ends_with(size);
        let Some(all) = fits.then(|| raster.broadcast(&[&wanted, channels].concat())).transpose()?.flatten() else {
            let hint = match raster.shape() {
                shape if shape.starts_with(size) && wanted.len() == 3 => {
                    "; to use the same raster for every image, pass raster[None]"
                }
                [_, rest @ ..] if rest == wanted => "; if its bands come first, pass np.moveaxis(raster, 0, -1)",
                _ => "",
            };
            refuse!(
                "raster must have the annotated image's shape {}, optionally followed by more axes, not {}{hint}",
                tuple(&wanted),
                tuple(raster.shape())
            );
        };
        let (axes, strided) = ([&[self.__len__()], channels].concat(), all.strided(wanted.len())?);
        let job = |stop: &Stop, out: &mut [f64]| self.annotator.reduce(&strided, how, visible, stop, out);
        let work = self.coverage_work(strided.channels());
        let floats = allocation::filled(given.py(), &float_axes(&axes, raster.is_complex()), None, work, job)?;
        complex_if(floats, raster.is_complex(), &axes)
    }
}

#[pymethods]
impl Annotations {
    /// Rasterises a value per object into an array of numbers, rather than of colours.
    ///
    /// Each pixel is the mean of the objects' values and the background, weighted by the area that each covers.
    ///
    /// Args:
    ///     values: Real or complex numbers of shape (objects, ...), or one number for all objects. A masked value
    ///         counts as NaN, and makes every pixel that its object touches NaN.
    ///     background: The value where there is no object. It broadcasts to the shape of the result. If it is NaN,
    ///         empty pixels are NaN, and a partly covered pixel is the mean over its covered part.
    ///     visible: If True, each point takes the value of the topmost object, so adjacent objects leave no seam.
    ///         If False, the values of overlapping objects are added.
    ///
    /// Returns:
    ///     An array of shape (H, W, ...), or (N, H, W, ...) for a batch. It is complex if `values` or `background`
    ///     is. It has single precision if `values` is float32 or complex64, and otherwise double precision.
    #[pyo3(
        signature = (values, *, background=Number::Plain(0.0), visible=Flag::Default(true)),
        text_signature = "($self, values, *, background=0, visible=True)"
    )]
    fn field<'py>(&self, values: &Any<'py>, background: Number<'py>, visible: Flag) -> PyResult<Any<'py>> {
        let (py, visible, mut values) = (values.py(), visible.get("visible")?, GivenSamples::new("values", values)?);
        let is_single = values.is_single();
        let mut background = match background {
            Number::Other(given) => Some(self.raster("background", &given)?),
            _ => None,
        };
        let is_complex = values.is_complex() || background.as_ref().is_some_and(GivenSamples::is_complex);
        if is_complex {
            (values, background) = (values.into_complex()?, background.map(GivenSamples::into_complex).transpose()?);
        }
        let (count, channels) =
            values.shape().split_first().map_or((self.__len__(), &[][..]), |(&count, rest)| (count, rest));
        let (true, Some(values)) = (count == self.__len__(), values.broadcast(&[&[count], channels].concat())?) else {
            let has_all = values.shape().iter().product::<usize>() == self.__len__();
            let hint = if has_all { "; for one number per object, pass values.ravel()" } else { "" };
            refuse!(
                "values must have one row per object, which means shape {}, not {}{hint}",
                tuple(&[&[self.__len__()], channels].concat()),
                tuple(values.shape())
            );
        };
        let (pixels, axes) = (self.map_axes().len(), [&self.map_axes(), channels].concat());
        let mut behind = None;
        if let Some(background) = &background {
            let Some(all) = background.broadcast(&axes)? else {
                refuse!(
                    "background of shape {} does not broadcast to the result's shape {}",
                    tuple(background.shape()),
                    tuple(&axes)
                );
            };
            behind = (!background.is_zero()?).then_some(all);
        }
        let (values, behind) = (values.strided(1)?, behind.as_ref().map(|behind| behind.strided(pixels)).transpose()?);
        let (sources, work) = ((&values, behind.as_ref()), self.coverage_work(values.channels()));
        let floats = float_axes(&axes, is_complex);
        if is_single {
            let job =
                |stop: &Stop, out: &mut [f32]| self.annotator.field(sources, visible, stop, (out, |sum| sum as f32));
            complex_if(allocation::filled(py, &floats, None, work, job)?, is_complex, &axes)
        } else {
            let job = |stop: &Stop, out: &mut [f64]| self.annotator.field(sources, visible, stop, (out, |sum| sum));
            complex_if(allocation::filled(py, &floats, None, work, job)?, is_complex, &axes)
        }
    }

    /// Sums a raster over each object, weighting each pixel by the fraction of it that the object covers.
    ///
    /// Args:
    ///     raster: Real or complex numbers of shape (H, W, ...), or (N, H, W, ...) for a batch. NaN and masked
    ///         pixels are left out. The raster is not copied, so it may be a `np.memmap` larger than memory.
    ///         An xarray is aligned with the canvas by its coordinates.
    ///     visible: If True, only the visible part of each object counts. If False, occlusion is ignored.
    ///
    /// Returns:
    ///     A float64 or complex128 array of shape (objects, ...).
    #[pyo3(signature = (raster, *, visible=Flag::Default(true)), text_signature = "($self, raster, *, visible=True)")]
    fn sum<'py>(&self, raster: &Any<'py>, visible: Flag) -> PyResult<Any<'py>> {
        self.reduce(raster, Reduction::Sum, visible)
    }

    /// Averages a raster over each object, weighting each pixel by the fraction of it that the object covers.
    ///
    /// The arguments are the same as for `sum`. NaN and masked pixels are left out.
    ///
    /// Returns:
    ///     A float64 or complex128 array of shape (objects, ...). It is NaN where an object covers no valid pixel.
    #[pyo3(signature = (raster, *, visible=Flag::Default(true)), text_signature = "($self, raster, *, visible=True)")]
    fn mean<'py>(&self, raster: &Any<'py>, visible: Flag) -> PyResult<Any<'py>> {
        self.reduce(raster, Reduction::Mean, visible)
    }

    /// Computes the fraction of each pixel that each object covers, as a sparse matrix. This requires SciPy.
    ///
    /// Args:
    ///     visible: If True, only the visible part of each object counts. If False, occlusion is ignored.
    ///
    /// Returns:
    ///     A float64 `scipy.sparse.csr_array` of shape (objects, H * W). On a batch, the columns of a row are the
    ///     pixels of that object's own image.
    #[pyo3(signature = (visible=Flag::Default(true)), text_signature = "($self, visible=True)")]
    fn weights<'py>(&self, py: Python<'py>, visible: Flag) -> PyResult<Any<'py>> {
        let (visible, sparse) = (visible.get("visible")?, py.import("scipy.sparse")?);
        let Sparse { starts, columns, values } =
            jobs::run(py, self.coverage_work(1), |stop| self.annotator.weights(visible, stop))?;
        let parts = (values.into_pyarray(py), columns.into_pyarray(py), starts.into_pyarray(py));
        let matrix = sparse.call_method1("csr_array", (parts, (self.__len__(), self.annotator.view.pixels())))?;
        matrix.call_method0("sort_indices").and(Ok(matrix))
    }
}
