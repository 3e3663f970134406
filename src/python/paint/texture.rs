//! The `Texture` class.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::base::array::{Array, Dims};
use crate::python::convert::{Any, GivenPixels, Name, Number, is_path, matrices, numbers, points, reduced};
use crate::python::runtime::errors::wrong_type;
use crate::python::shape::pick;
use crate::python::transforms::transforms;
use crate::scene::shape::Kind;
use crate::scene::{Stack, Texture};
use crate::stored;

/// An image, or an array of images, to paint with as `fill` or `stroke`.
///
/// The texel (texture pixel) `[i, j]` initially covers x from j to j + 1 and y from i to i + 1, in canvas units.
/// Position the texture with `translate`, `rotate`, `scale` and `transform`, whose arguments broadcast.
/// `texture[indices]` selects other images from the same stack, and keeps the transforms. The pixels are copied
/// once, and are shared by all textures derived from this one.
///
/// Args:
///     pixels: An image in any form that `Canvas.from_array` accepts. If `index` is passed, a stack of images
///         of shape (N, H, W) or (N, H, W, C).
///     index: Which image of the stack each draw uses. It broadcasts with the shape that is drawn.
///     wrap: How the image continues beyond its edges: "repeat", "mirror", "clamp" (extend the edge texels) or
///         "none" (transparent).
///     filter: "linear" interpolates premultiplied colours bilinearly, and averages the texels under a pixel
///         where the texture is scaled down. "nearest" uses the texel at each pixel's centre.
#[pyclass(frozen, name = "Texture", module = "sdfcanvas")]
pub struct PyTexture {
    pub texture: Arc<Texture>,
    /// The texture that this one was made from. Pickle stores that once for all that share its pixels.
    original: Option<Py<Self>>,
}

transforms!(PyTexture, |this, kind, arguments| Ok(Self::view(this, this.get().texture.moved(kind, arguments)?)));

impl PyTexture {
    /// Another texture of the same stack.
    fn view(this: &Bound<Self>, texture: Texture) -> Self {
        let original = this.get().original.as_ref().unwrap_or(this.as_unbound()).clone_ref(this.py());
        Self { texture: texture.into(), original: Some(original) }
    }
}

#[pymethods]
impl PyTexture {
    #[new]
    #[pyo3(
        signature = (pixels, *, index=None, wrap=Name::Default("repeat"), filter=Name::Default("linear")),
        text_signature = "(pixels, *, index=None, wrap='repeat', filter='linear')"
    )]
    fn new(pixels: &Any, index: Option<&Any>, wrap: Name, filter: Name) -> PyResult<Self> {
        let (wrap, filter) = (wrap.choice("wrap")?, filter.choice("filter")?);
        if is_path(pixels)? {
            return Err(wrong_type("pixels", "an array or an image (for a file, use PIL.Image.open)", pixels));
        }
        // An image from Pillow is never a stack.
        let pixels = GivenPixels::read("pixels", pixels, index.is_some() && !pixels.hasattr("getbands")?, "index=")?;
        let index = index.map_or(Ok(Array::Scalar(0.0)), |index| numbers("index", index))?;
        let GivenPixels { size, channels, .. } = pixels;
        let stack = pixels.with_samples(
            |samples| Stack::of_bytes(samples, size, channels),
            |samples| Stack::of_shorts(samples, size, channels),
            |samples| Stack::of_floats(samples, size, channels),
        )?;
        let texture = Texture::new(stack.into(), index, Texture::unmoved()?, wrap, filter)?;
        Ok(Self { texture: texture.into(), original: None })
    }

    fn __getitem__(this: &Bound<Self>, index: &Any) -> PyResult<Self> {
        let texture = &this.get().texture;
        let (picks, dims) = pick(&Dims::new(&[texture.stack.images])?, index)?;
        Ok(Self::view(this, texture.with_index(Array::new(dims, picks.into_iter().map(f64::from).collect())?)?))
    }

    /// Raises `TypeError`, so that NumPy does not mistake a texture for a sequence of numbers.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__(&self, dtype: Option<Any>, copy: Option<Any>) -> PyResult<()> {
        let _ = (dtype, copy);
        Err(PyTypeError::new_err(
            "a texture cannot be converted to an array; pass one Texture as fill= or stroke=, and for several images, \
             create it from a stack with index=",
        ))
    }

    fn __repr__(&self) -> String {
        let Stack { images, height, width, .. } = *self.texture.stack;
        let stack = if images == 1 { String::new() } else { format!(", stack of {images}") };
        format!("<Texture {width}x{height}{stack}, shape {}>", self.texture.dims())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, Bound<'py, PyTuple>)> {
        let data = stored::write_texture(&self.texture, self.original.is_none())?;
        let (load, (data,)) = reduced(py, "_load_texture", data)?;
        Ok((load, (data, self.original.as_ref()).into_pyobject(py)?))
    }
}

#[pyfunction]
#[pyo3(signature = (data, original=None))]
pub fn _load_texture(data: &[u8], original: Option<Py<PyTexture>>) -> PyResult<PyTexture> {
    let stack = original.as_ref().map(|original| original.get().texture.stack.clone());
    Ok(PyTexture { texture: stored::read_texture(data, stack)?.into(), original })
}
