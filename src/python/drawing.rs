//! The methods of `Canvas` that draw shapes made beforehand.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::arrays::Any;
use super::canvas::Canvas;
use super::paint::{self, Options};
use super::shape::as_shape;
use super::slips;
use crate::base::choice::Choice;
use crate::geometry::Boolean;
use crate::scene::Call;
use crate::scene::shape::Shape;

type This<'py> = Bound<'py, Canvas>;

impl Canvas {
    pub fn queue<'py>(this: This<'py>, shape: Shape, options: Option<&Options>, is_line: bool) -> PyResult<This<'py>> {
        let batch = this.get().batch();
        let call = Call::new(shape, paint::paint(options, is_line)?, batch)?;
        // A warning may be set to raise, and then nothing is queued.
        slips::check_call(this.py(), &call, batch, options)?;
        this.get().change(|scene| scene.push(call));
        Ok(this)
    }

    fn queue_boolean<'py>(
        this: This<'py>,
        operation: Boolean,
        shapes: &Bound<PyTuple>,
        options: Option<&Options>,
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
    /// Queues one draw for each element of the shape and the options broadcast together, and returns the canvas.
    ///
    /// A call that fails queues nothing.
    ///
    /// Keyword Args:
    ///     fill: A colour, a gradient, a `Texture` or None. If neither `fill` nor `stroke` is given, black.
    ///     stroke: The same, for a band along the true boundary, which replaces the fill there.
    ///     stroke_width: The band's width, 1 by default.
    ///     stroke_align: "inside" (the default), "center" or "outside".
    ///     opacity: Of the whole draw, from 0 to 1.
    ///     blend: "normal", "add", "multiply", "screen", "darken", "lighten" or "erase".
    ///     feather: A soft edge: alpha is the normal distribution function of `-distance / feather`.
    ///     blur: The standard deviation of a Gaussian that the draw is convolved with. Unlike `feather`,
    ///         it conserves light.
    ///     clip: A shape. The draw shows only within it, and its stroke follows its own boundary.
    ///     z: Higher is on top; ties keep the order of queueing.
    ///     where: False elements are skipped, and not checked. So are those with a masked value.
    ///     image: On a batch, the index of each element's image, in place of the first axis.
    ///     label: For `annotate`: a class from 0, -1 for no object, or None for a draw that it does not see.
    ///     key: For `annotate`: any int64, to join its rows to your own arrays.
    ///     group: For `annotate`: an integer. The draws of one image with the same one are one object,
    ///         with the first one's `label` and `key`.
    ///     keypoints: For `annotate`: points of shape (..., K, 2), in the canvas's units. NaN is one that
    ///         is not given.
    #[pyo3(signature = (shape, **paint))]
    fn draw<'py>(this: This<'py>, shape: &Any, paint: Option<&Options>) -> PyResult<This<'py>> {
        Self::queue(this, as_shape("shape", shape)?.clone(), paint, false)
    }

    /// Draws what is in any of the shapes, as one region, with the paint options of `draw`.
    #[pyo3(signature = (*shapes, **paint))]
    fn union<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Options>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Union, shapes, paint)
    }

    /// Draws what is in all of the shapes, with the paint options of `draw`.
    #[pyo3(signature = (*shapes, **paint))]
    fn intersect<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Options>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Intersect, shapes, paint)
    }

    /// Draws what is in the first shape and in none of the others, with the paint options of `draw`.
    #[pyo3(signature = (*shapes, **paint))]
    fn subtract<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Options>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Subtract, shapes, paint)
    }

    /// Draws what is in an odd number of the shapes, with the paint options of `draw`.
    #[pyo3(signature = (*shapes, **paint))]
    fn xor<'py>(this: This<'py>, shapes: &Bound<PyTuple>, paint: Option<&Options>) -> PyResult<This<'py>> {
        Self::queue_boolean(this, Boolean::Xor, shapes, paint)
    }
}
