//! The methods of `Canvas` that draw shapes made beforehand.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::class::Canvas;
use crate::base::choice::Choice;
use crate::geometry::Boolean;
use crate::python::convert::Any;
use crate::python::paint::keywords::{self, Keywords};
use crate::python::paint::slips;
use crate::python::shape::as_shape;
use crate::scene::Call;
use crate::scene::shape::Shape;

type This<'py> = Bound<'py, Canvas>;

impl Canvas {
    pub fn queue<'py>(this: This<'py>, shape: Shape, options: Option<&Keywords>, is_line: bool) -> PyResult<This<'py>> {
        let batch = this.get().batch();
        let call = Call::new(shape, keywords::paint(options, is_line)?, batch)?;
        // A warning may be set to raise, and then nothing is queued.
        slips::check_call(this.py(), &call, batch, options)?;
        this.get().change(|scene| scene.push(call));
        Ok(this)
    }

    fn queue_boolean<'py>(
        this: This<'py>,
        operation: Boolean,
        shapes: &Bound<PyTuple>,
        options: Option<&Keywords>,
    ) -> PyResult<This<'py>> {
        let mut combined: Option<Shape> = None;
        for (index, shape) in shapes.iter().enumerate() {
            let shape = as_shape(&format!("shapes[{index}]"), &shape)?;
            combined = Some(combined.map_or(Ok(shape.clone()), |earlier| earlier.combine(operation, shape))?);
        }
        let combined =
            combined.ok_or_else(|| PyTypeError::new_err(format!("{}() needs at least one shape", operation.name())))?;
        Self::queue(this, combined, options, false)
    }
}

#[pymethods]
impl Canvas {
    /// Draws a shape, or an array of shapes, and returns the canvas.
    ///
    /// The shape and the paint options below broadcast together, and each element of the result is one draw: one
    /// shape painted once. Every option except `stroke_align` and `blend` accepts an array, but None, a gradient or a
    /// texture cannot be an item of a list. Lengths are in canvas units. If the call raises, the canvas is unchanged.
    ///
    /// A colour is a CSS or matplotlib string, RGB or RGBA values along a last axis, or one number for a grey. Full scale is 1 for
    /// floats and 255 for integers. For an array of greys, use `gray`.
    ///
    /// Args:
    ///     shape: The `Shape` to draw.
    ///
    /// Keyword Args:
    ///     fill: The paint for the interior: a colour, a `Gradient`, a `Texture` or None. The default is black, or
    ///         no fill if there is a `stroke`.
    ///     stroke: The paint for a band along the boundary, in the same forms as `fill`. It replaces the fill
    ///         where they overlap. The default is None.
    ///     stroke_width: The width of the stroke. The default is 1.
    ///     stroke_align: Where the stroke lies relative to the boundary: "inside" (default), "center" or "outside".
    ///     opacity: The opacity of the whole draw, from 0 to 1 (default).
    ///     blend: How the draw combines with what is below it: "normal" (default), "add", "multiply", "screen",
    ///         "darken", "lighten" or "erase".
    ///     feather: The standard deviation of a soft edge. Alpha is the normal cumulative distribution function of
    ///         `-distance / feather`, where the distance to the boundary is negative inside. The default is 0.
    ///     blur: The standard deviation of a Gaussian blur of the draw. Unlike `feather`, it preserves the total
    ///         intensity. The default is 0.
    ///     clip: A shape outside which the draw is hidden. No stroke is added along the cut.
    ///     z: The stacking order, 0 by default. Higher values are on top. For equal values, later draws are on top.
    ///     where: Elements for which this is False are skipped, and their values are not validated. Elements with
    ///         a masked value in any argument but `group` and `keypoints` are skipped too.
    ///     image: On a batch, the index of the image that each element is drawn on. The first axis then has no
    ///         special meaning.
    ///     label: The class for `annotate`, an integer from 0 (default). A draw with -1 occludes objects but is not
    ///         one itself. A draw with None is ignored by `annotate` and `distance`.
    ///     key: Any int64, 0 by default. It is returned in `Annotations.key`, to match objects to your own data.
    ///     group: An integer. For `annotate`, the draws of one image that have the same group form one object,
    ///         which takes the `label` and `key` of the first of them. A draw with a missing value is an object
    ///         of its own.
    ///     keypoints: Points for `annotate`, of shape (..., K, 2), in canvas units. NaN marks a missing keypoint.
    #[pyo3(signature = (shape, **paint))]
    fn draw<'py>(this: This<'py>, shape: &Any, paint: Option<&Keywords>) -> PyResult<This<'py>> {
        Self::queue(this, as_shape("shape", shape)?.clone(), paint, false)
    }

    /// Draws the union of the shapes as one region, with the paint options of `draw`, and returns the canvas.
    #[pyo3(signature = (*shapes, **paint))]
    fn union<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Keywords>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Union, shapes, paint)
    }

    /// Draws the intersection of the shapes, with the paint options of `draw`, and returns the canvas.
    #[pyo3(signature = (*shapes, **paint))]
    fn intersect<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Keywords>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Intersect, shapes, paint)
    }

    /// Draws the first shape minus all the others, with the paint options of `draw`, and returns the canvas.
    #[pyo3(signature = (*shapes, **paint))]
    fn subtract<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Keywords>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Subtract, shapes, paint)
    }

    /// Draws the region inside an odd number of the shapes, with the paint options of `draw`, and returns the canvas.
    #[pyo3(signature = (*shapes, **paint))]
    fn xor<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Keywords>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Xor, shapes, paint)
    }
}
