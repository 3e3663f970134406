//! The methods of `Canvas` that give pixels.

use numpy::{PyArrayDescr, PyArrayDescrMethods, PyReadonlyArray4, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyBytes, PyDict};

use super::class::Canvas;
use crate::base::error::refuse;
use crate::base::format::{Dtype, Format};
use crate::base::runtime::{Stop, threads};
use crate::encoding::View;
use crate::output::export::png_file;
use crate::output::labels::Annotator;
use crate::output::preview;
use crate::output::render::{self, Options, Sink};
use crate::python::convert::{Any, Flag, Name, Number, Setting, Untyped, as_array, fixed, not_one_of, scalar};
use crate::python::labels::annotations::Annotations;
use crate::python::results::allocation::axes;
use crate::python::results::device_array::Place;
use crate::python::results::engines;
use crate::python::runtime::errors::warn;
use crate::python::runtime::{guard_thread, jobs};
use crate::records::Seamless;
use crate::scene::Scene;

fn view(scene: &Scene, scale: &Number, region: Option<&Any>) -> PyResult<View> {
    let corners = region.map(|region| fixed::<4>("region", "(x0, y0, x1, y1)", region)).transpose()?;
    if let Some(corners) = corners.filter(|corners| corners.iter().any(|corner| corner.fract() != 0.0)) {
        refuse!("region must be whole pixels, not {corners:?}");
    }
    Ok(View::new(scene.sheet(), scalar("scale", scale)?, corners.map(|corners| corners.map(|corner| corner as i64)))?)
}

/// About how many tiles all the images have.
fn tiles(scene: &Scene, view: &View) -> u64 {
    (scene.sheet().images() as u64).saturating_mul(view.pixels() as u64) / 256
}

fn dtype(given: &Any) -> PyResult<Dtype> {
    const WANTED: &str = "one of uint8, uint16, float16 and float32";
    let of_torch = || PyArrayDescr::new(given.py(), given.to_string().strip_prefix("torch.")?).ok();
    let descr = PyArrayDescr::new(given.py(), given).ok().or_else(of_torch);
    let descr = descr.ok_or_else(|| not_one_of("dtype", WANTED, given))?;
    match (descr.kind(), descr.itemsize(), descr.is_native_byteorder()) {
        (b'u', 1, _) => Ok(Dtype::U8),
        (b'u', 2, Some(true)) => Ok(Dtype::U16),
        (b'f', 2, Some(true)) => Ok(Dtype::F16),
        (b'f', 4, Some(true)) => Ok(Dtype::F32),
        _ => refuse!("dtype must be {WANTED}, not {descr}"),
    }
}

/// Of an image of unsigned integers.
fn has_transparency(pixels: &Untyped) -> PyResult<bool> {
    if pixels.shape().get(2) != Some(&4) {
        return Ok(false);
    }
    let opaque = (1u32 << (8 * pixels.dtype().itemsize())) - 1;
    pixels.get_item((pixels.py().Ellipsis(), 3))?.rich_compare(opaque, CompareOp::Lt)?.call_method0("any")?.is_truthy()
}

#[pymethods]
impl Canvas {
    /// Renders the canvas to an array of pixels. The GIL is released, so other threads can run meanwhile.
    ///
    /// Args:
    ///     dtype: uint8, uint16, float16 or float32. If `out` is passed, the default is its dtype. In float
    ///         output, full scale is 1 and values are not clipped.
    ///     channels: "rgba", "rgb", "gray" (Rec. 601 luma) or "alpha". The last two have no channel axis. "rgb"
    ///         and "gray" require either `premultiplied=True`, or an opaque background and no "erase" draws.
    ///     layout: "hwc" for channels last, or "chw" for channels first.
    ///     antialias: How the coverage of a pixel is computed. "exact" is the fraction of its area that a draw
    ///         covers. "linear" and "smoothstep" are the usual shader approximations from the distance at its
    ///         centre. "none" tests whether its centre is inside.
    ///     seamless: Whether each pixel is the average of the finished scene over its area, so that adjacent draws
    ///         leave no seam and hidden draws no fringe. "auto" does so if `antialias` is "exact", and approximates
    ///         a pixel with the edges of more than 8 draws. True never approximates. False blends draws in order.
    ///     blur: The standard deviation, in output pixels, of a Gaussian blur of the whole image: one value, or
    ///         one per image of a batch. Shapes outside the canvas blur into it. It requires `antialias="exact"`.
    ///     premultiplied: If True, the colour channels are multiplied by alpha.
    ///     scale: A factor for the resolution. The scaled width and height must be whole numbers.
    ///     region: (x0, y0, x1, y1) in whole pixels, after `scale`. Only `image[y0:y1, x0:x1]` is rendered.
    ///     out: An array to fill and return, such as a `np.memmap`. It must be C-contiguous, with the shape of
    ///         the result.
    ///     engine: The renderer: "auto", "cpu", "gpu", or "gpu:N" for entry N of `adapters()`. "auto" uses the CPU
    ///         for a small job, and otherwise a hardware GPU if there is one.
    ///     device: Where the result is stored. None or "cpu" returns a NumPy array. "cuda" leaves the pixels on
    ///         the current NVIDIA GPU, and "cuda:N" on CUDA device N.
    ///
    /// Returns:
    ///     An array of shape (H, W, C) by default, or (N, H, W, C) for a batch. On a CUDA device it is a
    ///     `DeviceArray`, which `torch.from_dlpack` and similar functions accept.
    #[pyo3(
        signature = (*, dtype=None, channels=Name::Default("rgba"), layout=Name::Default("hwc"),
            antialias=Name::Default("exact"), seamless=Setting::Default(Seamless::Auto), blur=Number::Plain(0.0),
            premultiplied=Flag::Default(false),
            scale=Number::Plain(1.0), region=None, out=None, engine=Name::Default("auto"), device=None),
        text_signature = "($self, *, dtype='uint8', channels='rgba', layout='hwc', antialias='exact', seamless='auto', \
            blur=0, premultiplied=False, scale=1, region=None, out=None, engine='auto', device=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's")]
    fn render<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Any>,
        channels: Name,
        layout: Name,
        antialias: Name,
        seamless: Setting<Seamless>,
        blur: Number,
        premultiplied: Flag,
        scale: Number,
        region: Option<&Any>,
        out: Option<&Any<'py>>,
        engine: Name,
        device: Option<&Any>,
    ) -> PyResult<Any<'py>> {
        let of_out = || out?.cast::<numpy::PyUntypedArray>().ok().map(|out| out.dtype().into_any());
        let dtype = dtype.or_else(of_out).map_or(Ok(Dtype::U8), |given| self::dtype(&given))?;
        let format = Format {
            dtype,
            channels: channels.choice("channels")?,
            layout: layout.choice("layout")?,
            premultiplied: premultiplied.get("premultiplied")?,
        };
        let seamless = seamless.get()?;
        let options =
            Options { format, antialias: antialias.choice("antialias")?, seamless, blur: blur.array("blur")? };
        let scene = self.scene();
        let view = view(&scene, &scale, region)?;
        options.check(&scene)?;
        if matches!(dtype, Dtype::U8 | Dtype::U16) && !scene.colors_in_range() {
            warn(
                py,
                "colours outside 0 to 1 are clipped in integer output; scale float colours to that range, or use \
                 render(dtype=np.float32) to keep them",
            )?;
        }
        let place = Place::parse(device)?;
        if let (Place::Cuda(_), Some(_)) = (&place, out) {
            refuse!("out is a NumPy array, and cannot be used with device=\"cuda\"");
        }
        let work = render::work(&scene, &view);
        let cells = tiles(&scene, &view).saturating_mul(options.oversampling(&view) - 1);
        let work = work.saturating_add(cells.saturating_mul(4));
        let destination = engines::destination(py, &engine, place, work.saturating_add(tiles(&scene, &view)))?;
        let job = |stop: &Stop, sink: Sink| render::picture(&scene, &view, &options, stop, sink);
        destination.render(py, (axes(&scene, &view, format), dtype), out, work, job)
    }

    /// Computes the signed Euclidean distance from each pixel's centre to the boundary of everything drawn.
    ///
    /// The measured region is the union of all draws, including their strokes and any parts outside the canvas.
    /// Draws with `blend="erase"` are subtracted from it, and draws with `label=None` are ignored. The arguments
    /// are the same as for `render`.
    ///
    /// Returns:
    ///     A float32 array of shape (H, W), or (N, H, W) for a batch, in canvas units. Distances are negative
    ///     inside, and inf in an image with nothing drawn. With `device="cuda"` it is a `DeviceArray`.
    #[pyo3(
        signature = (*, scale=Number::Plain(1.0), region=None, engine=Name::Default("auto"), device=None),
        text_signature = "($self, *, scale=1, region=None, engine='auto', device=None)"
    )]
    fn distance<'py>(
        &self,
        py: Python<'py>,
        scale: Number,
        region: Option<&Any>,
        engine: Name,
        device: Option<&Any>,
    ) -> PyResult<Any<'py>> {
        let scene = self.scene();
        let view = view(&scene, &scale, region)?;
        let work = scene.work().saturating_add(tiles(&scene, &view)).saturating_mul(8);
        let destination = engines::destination(py, &engine, Place::parse(device)?, work)?;
        let job = |stop: &Stop, sink: Sink| render::distance(&scene, &view, stop, sink);
        destination.render(py, (axes(&scene, &view, Format::NUMBERS), Dtype::F32), None, work, job)
    }

    /// Returns the `Annotations` of the canvas: instance and class maps, masks, boxes, areas and keypoints.
    ///
    /// Later draws do not affect the result. The arguments are the same as for `render`, and coordinates and areas
    /// are in the pixels of the image that `render` would return for them. With `device="cuda"`, `instances`,
    /// `classes` and `masks()` are each a `DeviceArray`.
    #[pyo3(
        signature = (*, scale=Number::Plain(1.0), region=None, engine=Name::Default("auto"), device=None),
        text_signature = "($self, *, scale=1, region=None, engine='auto', device=None)"
    )]
    fn annotate(
        &self,
        py: Python,
        scale: Number,
        region: Option<&Any>,
        engine: Name,
        device: Option<&Any>,
    ) -> PyResult<Annotations> {
        let scene = self.scene();
        let view = view(&scene, &scale, region)?;
        let work = render::work(&scene, &view).saturating_add(tiles(&scene, &view));
        let destination = engines::destination(py, &engine, Place::parse(device)?, work)?;
        Ok(Annotations::new(jobs::run(py, 0, |_| Annotator::new(scene, view))?, destination))
    }

    /// Renders a single canvas and writes it as a PNG file. To save an image of a batch, use `c[i].save(path)`.
    ///
    /// Args:
    ///     path: A path that ends in ".png" or has no suffix, or a file that is open for binary writing.
    ///     **options: The arguments of `render`, except `layout`, `out` and `device`. `dtype` must be uint8 or
    ///         uint16.
    #[pyo3(signature = (path, **options))]
    fn save(this: &Bound<Self>, path: &Any, options: Option<&Bound<PyDict>>) -> PyResult<()> {
        guard_thread();
        let py = this.py();
        if this.get().scene().sheet().batch.is_some() {
            refuse!("a PNG holds one image, but this canvas is a batch; save image i with c[i].save(path)");
        }
        let is_open = path.hasattr("write")?;
        let file = if is_open { path.clone() } else { py.import("pathlib")?.call_method1("Path", (path,))? };
        if !is_open && !matches!(&*file.getattr("suffix")?.to_string().to_lowercase(), ".png" | "") {
            refuse!("path must end in .png, not {file}; for another format, use PIL.Image.fromarray(c.render())");
        }
        if let Some(name) = ["layout", "out", "device"]
            .into_iter()
            .find(|name| options.is_some_and(|o| o.contains(name).unwrap_or(false)))
        {
            refuse!("{name}= does not apply to a PNG; omit it, or call render() instead");
        }
        let pixels = as_array("the image", &this.call_method("render", (), options)?)?;
        if pixels.dtype().kind() != b'u' {
            refuse!("dtype must be uint8 or uint16 for a PNG, not {}", pixels.dtype());
        }
        let premultiplied = options.and_then(|options| options.get_item("premultiplied").ok()?);
        if premultiplied.map_or(Ok(false), |flag| flag.is_truthy())? && has_transparency(&pixels)? {
            warn(
                py,
                "a PNG is never premultiplied, so this one will look too dark; omit premultiplied, or pass \
                 channels=\"rgb\" to get the image over black",
            )?;
        }
        let (axes, bytes) = (pixels.shape(), pixels.call_method0("tobytes")?.cast_into::<PyBytes>()?);
        let samples = bytes.as_bytes();
        let png =
            jobs::run(py, 0, |_| png_file::encode(samples, [axes[1], axes[0]], axes.get(2).copied().unwrap_or(1)))?;
        match is_open {
            true => file.call_method1("write", (png,)).map(drop),
            false => py.import("sdfcanvas._saving")?.call_method1("write_whole", (file, png)).map(drop),
        }
    }

    /// Renders with the default options, for `np.asarray`. A `dtype` casts the uint8 values without rescaling them.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(this: &Bound<'py, Self>, dtype: Option<Any<'py>>, copy: Option<bool>) -> PyResult<Any<'py>> {
        if copy == Some(false) {
            refuse!("copy=False is not possible: a canvas stores no pixels, and renders a new array each time");
        }
        let pixels = this.call_method0("render")?;
        dtype.map_or(Ok(pixels.clone()), |dtype| pixels.call_method1("astype", (dtype,)))
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let scene = self.scene();
        Ok(PyBytes::new(py, &jobs::run(py, u64::MAX, |stop| preview::of_scene(&scene, stop))?))
    }
}

/// A PNG for each image of an (N, H, W, C) array, on all threads.
#[pyfunction]
pub fn _encode_pngs(py: Python, images: PyReadonlyArray4<u8>) -> PyResult<Vec<Vec<u8>>> {
    let (samples, &[_, height, width, channels]) = (images.as_slice()?, images.shape()) else { return Ok(Vec::new()) };
    let each = samples.chunks((height * width * channels).max(1)).collect();
    jobs::run(py, u64::MAX, |stop| {
        threads::try_map(each, |image| stop.check().and_then(|()| png_file::encode(image, [width, height], channels)))
    })
}

/// The `length` samples of a PNG from `_encode_pngs`, in C order.
#[pyfunction]
pub fn _decode_png(py: Python, file: &[u8], length: usize) -> PyResult<Vec<u8>> {
    Ok(py.detach(|| png_file::decode(file, length))?)
}
