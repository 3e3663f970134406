//! The `Texture` class.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::arrays::Any;
use super::numbers::{Number, arguments, numbers};
use super::options::Name;
use super::pixels::Pixels;
use super::points;
use super::shape::pick;
use crate::base::array::{Array, Dims};
use crate::scene::shape::Kind;
use crate::scene::{Stack, Texture};
use crate::stored;

/// An image for `fill` or `stroke`, or an array of them.
///
/// Texel `[i, j]` covers x from j to j + 1 and y from i to i + 1, in the canvas's units, until
/// `translate`, `rotate`, `scale` or `transform` moves it. Those broadcast as a shape's do.
/// `texture[indices]` picks other images of the same stack, and keeps the transforms. The pixels are
/// copied once, and all such textures share them.
///
/// Args:
///     pixels: As for `Canvas.from_array`. With `index`, a stack of shape (N, H, W) or (N, H, W, C).
///     index: Which image of the stack each draw takes. It broadcasts.
///     wrap: What lies beyond the edges: "repeat", "mirror", "clamp" or "none".
///     filter: "linear" is bilinear on premultiplied colour, and averages the texels under a pixel
///         where the texture is shrunk. "nearest" takes the texel at each pixel's centre.
#[pyclass(frozen, name = "Texture", module = "sdfcanvas")]
pub struct PyTexture(pub Arc<Texture>);

impl PyTexture {
    fn moved<const N: usize>(
        &self,
        kind: Kind,
        given: [Number; N],
        more: impl IntoIterator<Item = Array<f64>>,
    ) -> PyResult<Self> {
        let mut arguments = arguments(&kind, given)?;
        arguments.extend(more);
        Ok(Self(self.0.moved(kind, arguments)?.into()))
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
        let pixels = Pixels::read("pixels", pixels, index.is_some(), "index=")?;
        let index = index.map_or(Ok(Array::Scalar(0.0)), |index| numbers("index", index))?;
        let Pixels { size, channels, .. } = pixels;
        let stack = pixels.with_samples(
            |samples| Stack::of_bytes(samples, size, channels),
            |samples| Stack::of_shorts(samples, size, channels),
            |samples| Stack::of_floats(samples, size, channels),
        )?;
        Ok(Self(Texture::new(stack.into(), index, Texture::unmoved()?, wrap, filter)?.into()))
    }

    /// The texture moved by (dx, dy).
    fn translate<'py>(&self, dx: Number<'py>, dy: Number<'py>) -> PyResult<Self> {
        self.moved(Kind::Translate, [dx, dy], [])
    }

    /// The texture turned by `angle` radians, from +x toward +y, round the point `about`.
    #[pyo3(signature = (angle, about=None), text_signature = "($self, angle, about=(0, 0))")]
    fn rotate(&self, angle: Number, about: Option<Any>) -> PyResult<Self> {
        self.moved(Kind::Rotate, [angle], points::about(about)?)
    }

    /// The texture stretched from the point `about`.
    #[pyo3(signature = (sx, sy=None, about=None), text_signature = "($self, sx, sy=None, about=(0, 0))")]
    fn scale<'py>(&self, sx: Any<'py>, sy: Option<Any<'py>>, about: Option<Any>) -> PyResult<Self> {
        let sy = sy.unwrap_or_else(|| sx.clone());
        self.moved(Kind::Scale, [Number::Other(sx), Number::Other(sy)], points::about(about)?)
    }

    /// The texture under an affine `matrix` of shape (..., 2, 3) or (..., 3, 3), which multiplies the column (x, y, 1).
    fn transform(&self, matrix: &Any) -> PyResult<Self> {
        self.moved(Kind::Matrix(Box::new(points::matrices(matrix)?)), [], [])
    }

    fn __getitem__(&self, index: &Any) -> PyResult<Self> {
        let (picks, dims) = pick(&Dims::new(&[self.0.stack.images])?, index)?;
        Ok(Self(self.0.with_index(Array::new(dims, picks.into_iter().map(f64::from).collect())?)?.into()))
    }

    /// Keeps NumPy from taking a texture for a sequence of numbers.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__(&self, dtype: Option<Any>, copy: Option<Any>) -> PyResult<()> {
        let _ = (dtype, copy);
        Err(PyTypeError::new_err(
            "a texture is no array; pass it alone as fill= or stroke=, with index= for many images",
        ))
    }

    fn __repr__(&self) -> String {
        let Stack { images, height, width, .. } = *self.0.stack;
        let stack = if images == 1 { String::new() } else { format!(", stack of {images}") };
        format!("<Texture {width}x{height}{stack}, shape {}>", self.0.dims())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, (Vec<u8>,))> {
        Ok((py.import("sdfcanvas._native")?.getattr("_load_texture")?, (stored::write_texture(&self.0)?,)))
    }
}

#[pyfunction]
pub fn _load_texture(data: &[u8]) -> PyResult<PyTexture> {
    Ok(PyTexture(stored::read_texture(data)?.into()))
}
