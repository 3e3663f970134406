//! The `Canvas` class as plain data. `drawing`, `leaves` and `rendering` add its other methods.

use std::sync::{Arc, Mutex};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;

use crate::base::array::Dims;
use crate::base::color::{Colors, is_missing_color};
use crate::base::error::refuse;
use crate::base::runtime::lock;
use crate::python::convert::colors::colors;
use crate::python::convert::{Any, Flag, GivenPixels, Reduced, count, extent_of, fixed, reduced, text};
use crate::python::paint::slips;
use crate::python::shape::pick;
use crate::scene::{Picture, Samples, Scene, Sheet};
use crate::stored;

/// An image, or a batch of images, described by the shapes that are drawn on it.
///
/// Drawing methods record shapes and return the canvas, so calls can be chained. `render` computes the pixels.
/// By default, coordinates are pixels from the top left with y pointing down, and `image[i, j]` is the square
/// from (j, i) to (j + 1, i + 1).
///
/// A canvas can be pickled and copied, and does not use the GPU until it is rendered. Indexing a batch with an
/// integer returns a single canvas, and indexing it with a slice or a list returns another batch.
///
/// Args:
///     width: The width in pixels.
///     height: The height in pixels.
///     background: A colour or, on a batch, one colour per image. None is transparent.
///     batch: The number of images, or None for a single image. On a batch, the first axis of every array
///         argument of a drawing method runs over the images.
///     extent: The coordinates of the sides, (left, right, bottom, top), as for matplotlib's `imshow`. This
///         sets the canvas units, in which shapes are positioned and sized. The default is (0, width, height, 0).
///     transform: An alternative to `extent`: a rasterio `Affine`, or a matrix, that maps pixels to canvas
///         units. It must not rotate or shear.
///     wrap: If True, the canvas is periodic: a shape that leaves on one side comes back in on the opposite
///         side. Pass "x" or "y" to wrap one axis only.
///     linear_light: If True, sRGB colours are decoded, blended in linear light, and encoded again for output.
#[pyclass(frozen, module = "sdfcanvas")]
pub struct Canvas(Mutex<Arc<Scene>>);

impl From<Scene> for Canvas {
    fn from(scene: Scene) -> Self {
        Self(Mutex::new(Arc::new(scene)))
    }
}

impl Canvas {
    /// The scene as it is now. Later draws do not change it.
    pub fn scene(&self) -> Arc<Scene> {
        lock(&self.0).clone()
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Scene) -> T) -> T {
        change(Arc::make_mut(&mut lock(&self.0)))
    }
}

/// A masked colour is transparent.
fn background(given: &Any, batch: Option<usize>) -> PyResult<Colors> {
    let mut colors = colors("background", given)?;
    slips::check_one_color("background", given, &colors, batch, &Dims::SCALAR)?;
    if colors.rgba.values().iter().copied().any(is_missing_color) {
        colors.rgba = colors.rgba.map(|color| if is_missing_color(color) { [0.0; 4] } else { color });
    }
    Ok(colors)
}

fn extent_or_pixels(extent: Option<&Any>, transform: Option<&Any>, width: usize, height: usize) -> PyResult<[f64; 4]> {
    match (extent, transform) {
        (None, None) => Ok([0.0, width as f64, height as f64, 0.0]),
        (Some(extent), None) => fixed("extent", "(left, right, bottom, top)", extent),
        (None, Some(transform)) => extent_of(transform, width, height),
        (Some(_), Some(_)) => refuse!("extent and transform both set the canvas's units; pass only one of them"),
    }
}

fn wrapped_axes(wrap: &Flag) -> PyResult<[bool; 2]> {
    const WANTED: &str = "True, False, \"x\" or \"y\"";
    let given = match wrap {
        Flag::Default(both) => return Ok([*both; 2]),
        Flag::Given(given) => given,
    };
    match given.extract::<bool>() {
        Ok(both) => Ok([both; 2]),
        Err(_) => match text("wrap", WANTED, given)? {
            "x" | "X" => Ok([true, false]),
            "y" | "Y" => Ok([false, true]),
            other => refuse!("wrap must be {WANTED}, not {other:?}"),
        },
    }
}

#[pymethods]
impl Canvas {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    #[pyo3(signature = (width, height, *, background=None, batch=None, extent=None, transform=None, wrap=Flag::Default(false), linear_light=Flag::Default(false)),
        text_signature = "(width, height, *, background=None, batch=None, extent=None, transform=None, wrap=False, linear_light=False)")]
    fn new(
        width: &Any,
        height: &Any,
        background: Option<&Any>,
        batch: Option<&Any>,
        extent: Option<&Any>,
        transform: Option<&Any>,
        wrap: Flag,
        linear_light: Flag,
    ) -> PyResult<Self> {
        let (width, height) = (count("width", width)?, count("height", height)?);
        let batch = batch.map(|batch| count("batch", batch)).transpose()?;
        let background = background.map_or(Ok(Colors::TRANSPARENT), |given| self::background(given, batch))?;
        let (wrap, linear_light) = (wrapped_axes(&wrap)?, linear_light.get("linear_light")?);
        let extent = extent_or_pixels(extent, transform, width, height)?;
        Ok(Scene::new(Sheet { width, height, batch, extent, background, picture: None, linear_light, wrap })?.into())
    }

    /// Creates a canvas whose background is an existing image, so that you can draw over it.
    ///
    /// Each pixel of the image is treated as a square of uniform colour.
    ///
    /// Args:
    ///     image: A Pillow image, or an array of shape (H, W) or (H, W, C). C is 1 (grey), 2 (grey and alpha),
    ///         3 (RGB) or 4 (RGBA), and alpha is not premultiplied. Full scale is 255 for uint8, 65535 for uint16
    ///         and 1 for floats. The pixels are copied, and masked ones become transparent.
    ///     batch: If True, `image` has an extra first axis that runs over the images of a batch.
    ///     extent: See `Canvas`.
    ///     transform: See `Canvas`.
    ///     wrap: See `Canvas`.
    ///     linear_light: See `Canvas`.
    #[staticmethod]
    #[pyo3(
        signature = (image, *, batch=Flag::Default(false), extent=None, transform=None, wrap=Flag::Default(false), linear_light=Flag::Default(false)),
        text_signature = "(image, *, batch=False, extent=None, transform=None, wrap=False, linear_light=False)"
    )]
    fn from_array(
        image: &Any,
        batch: Flag,
        extent: Option<&Any>,
        transform: Option<&Any>,
        wrap: Flag,
        linear_light: Flag,
    ) -> PyResult<Self> {
        let (batch, wrap, linear_light) =
            (batch.get("batch")?, wrapped_axes(&wrap)?, linear_light.get("linear_light")?);
        let pixels = GivenPixels::read("image", image, batch, "batch=True")?;
        let samples = pixels.with_samples(
            |samples| copied(samples).map(Samples::U8),
            |samples| copied(samples).map(Samples::U16),
            |samples| copied(samples).map(Samples::F32),
        )?;
        let GivenPixels { size: [images, height, width], channels, .. } = pixels;
        let (batch, picture) = (batch.then_some(images), Some(Arc::new(Picture { channels, samples })));
        let extent = extent_or_pixels(extent, transform, width, height)?;
        let background = Colors::TRANSPARENT;
        Ok(Scene::new(Sheet { width, height, batch, extent, background, picture, linear_light, wrap })?.into())
    }

    /// The width of the canvas in pixels.
    #[getter]
    fn width(&self) -> usize {
        self.scene().sheet().width
    }

    /// The height of the canvas in pixels.
    #[getter]
    fn height(&self) -> usize {
        self.scene().sheet().height
    }

    /// The number of images in the batch, or None for a single canvas.
    #[getter]
    pub fn batch(&self) -> Option<usize> {
        lock(&self.0).sheet().batch
    }

    /// The sides (left, right, bottom, top) in canvas units, as `plt.imshow(image, extent=c.extent)` takes them.
    #[getter]
    fn extent(&self) -> (f64, f64, f64, f64) {
        self.scene().sheet().extent.into()
    }

    /// True if the canvas is periodic along both axes, "x" or "y" if along only that axis, and otherwise False.
    #[getter]
    fn wrap<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        match self.scene().sheet().wrap {
            [true, false] => "x".into_bound_py_any(py),
            [false, true] => "y".into_bound_py_any(py),
            [both, _] => both.into_bound_py_any(py),
        }
    }

    /// Whether colours are blended in linear light.
    #[getter]
    fn linear_light(&self) -> bool {
        self.scene().sheet().linear_light
    }

    /// The total number of draws in all images. A draw is one shape painted once.
    #[getter]
    fn draw_count(&self) -> u64 {
        self.scene().draw_count()
    }

    /// How many keypoints each object has room for.
    #[getter]
    fn _keypoint_count(&self) -> usize {
        self.scene().keypoint_count
    }

    #[getter]
    fn _has_keys(&self) -> bool {
        self.scene().has_keys()
    }

    /// Removes all draws, keeps the background, and returns the canvas.
    fn clear(this: Bound<Self>) -> Bound<Self> {
        this.get().change(Scene::clear);
        this
    }

    /// Returns a copy of the canvas. Drawing on either one afterwards does not affect the other.
    fn copy(&self) -> Self {
        Self(Mutex::new(self.scene()))
    }

    fn __copy__(&self) -> Self {
        self.copy()
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Any) -> Self {
        self.copy()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduced(py, "_load_canvas", stored::write_scene(&self.scene())?)
    }

    fn __len__(&self) -> PyResult<usize> {
        self.batch().ok_or_else(|| {
            PyTypeError::new_err(
                "a single canvas has no length and cannot be indexed; for a batch, create it with batch=N",
            )
        })
    }

    fn __bool__(&self) -> bool {
        true
    }

    fn __getitem__(&self, index: &Any) -> PyResult<Self> {
        let (images, dims) = pick(&Dims::new(&[self.__len__()?])?, index)?;
        if dims.rank() > 1 {
            return Err(PyIndexError::new_err("a batch has one axis: index it with an integer, a slice or a list"));
        }
        Ok(self.scene().select(&images, dims.rank() == 0)?.into())
    }

    fn __repr__(&self) -> String {
        let scene = self.scene();
        let batch = scene.sheet().batch.map_or_else(String::new, |images| format!(", batch of {images}"));
        let draws = scene.draw_count();
        format!(
            "<Canvas {}x{}{batch}, {draws} draw{}>",
            scene.sheet().width,
            scene.sheet().height,
            if draws == 1 { "" } else { "s" }
        )
    }
}

/// Like `to_vec`, but a lack of memory is an error.
fn copied<T: Copy>(values: &[T]) -> crate::base::error::Result<Vec<T>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(values.len())
        .map_err(|_| crate::base::error::Error::Memory("there is not enough memory to copy image".into()))?;
    copy.extend_from_slice(values);
    Ok(copy)
}

#[pyfunction]
pub fn _load_canvas(data: &[u8]) -> PyResult<Canvas> {
    Ok(stored::read_scene(data)?.into())
}

/// Single canvases as one batch.
#[pyfunction]
pub fn _stack(canvases: Vec<Bound<Canvas>>, keypoint_count: usize) -> PyResult<Canvas> {
    let mut batch = Scene::stack(&canvases.iter().map(|canvas| canvas.get().scene()).collect::<Vec<_>>())?;
    batch.keypoint_count = batch.keypoint_count.max(keypoint_count);
    Ok(batch.into())
}
