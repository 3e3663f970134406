//! The base class of all shapes.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyTuple};

use super::convert::{
    Any, Name, Number, Reduced, arguments, as_array, choice, flags, matrices, not_one_of, points, reduced, scalar,
    to_vec,
};
use super::results::allocation;
use super::runtime::errors::wrong_type;
use super::runtime::{guard_thread, jobs};
use super::transforms::transforms;
use crate::base::array::{Array, Dims};
use crate::base::choice::Choice;
use crate::base::error::refuse;
use crate::base::rule::number;
use crate::geometry::{Align, Boolean, Join};
use crate::output::{measure, preview};
use crate::scene::shape::{Arguments, Kind, MITER_LIMIT, Shape};
use crate::stored;

/// The base class of all shapes. A shape is an immutable region of the plane, or an array of such regions.
///
/// Numeric arguments accept arrays, which broadcast together to make an array of shapes. It can be indexed like
/// a NumPy array. Angles are in radians from +x toward +y, which is clockwise on the default canvas. Values are
/// validated when the shape is drawn or measured.
///
/// `a | b`, `a & b`, `a - b` and `a ^ b` are the union, intersection, difference and symmetric difference,
/// element by element.
#[pyclass(frozen, subclass, name = "Shape", module = "sdfcanvas")]
pub struct PyShape(pub Shape);

transforms!(PyShape, |this, kind, arguments| Ok(Self(this.get().0.apply(kind, arguments)?)));

pub fn as_shape<'a>(name: &str, given: &'a Any) -> PyResult<&'a Shape> {
    let wanted = "a shape, such as sc.Circle(x, y, radius) or sc.geometries(objects)";
    Ok(&given.cast::<PyShape>().map_err(|_| wrong_type(name, wanted, given))?.get().0)
}

impl PyShape {
    fn smooth(&self, operation: Boolean, other: &Any, radius: Number) -> PyResult<Self> {
        let (kind, operands) = (Kind::Smooth(operation), [self.0.clone(), as_shape("other", other)?.clone()]);
        let arguments = arguments(&kind, [radius])?;
        Ok(Self(Shape::new(kind, arguments, operands.into())?))
    }

    /// Whatever is no lone disc or box needs its boundary worked out.
    fn measuring_work(&self) -> u64 {
        self.0.dims().count() as u64 * if self.0.work() > 1 { self.0.work() + 2048 } else { 1 }
    }
}

#[pymethods]
impl PyShape {
    /// The dimensions of this array of shapes, as a tuple. It is () for a single shape.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.dims().axes())
    }

    fn __or__(&self, other: &Self) -> PyResult<Self> {
        Ok(Self(self.0.combine(Boolean::Union, &other.0)?))
    }

    fn __and__(&self, other: &Self) -> PyResult<Self> {
        Ok(Self(self.0.combine(Boolean::Intersect, &other.0)?))
    }

    fn __sub__(&self, other: &Self) -> PyResult<Self> {
        Ok(Self(self.0.combine(Boolean::Subtract, &other.0)?))
    }

    fn __xor__(&self, other: &Self) -> PyResult<Self> {
        Ok(Self(self.0.combine(Boolean::Xor, &other.0)?))
    }

    /// Returns the union of an array of shapes along one axis, which is removed from the result.
    ///
    /// Args:
    ///     axis: The axis to merge. It is required if there is more than one.
    ///     where: Booleans that broadcast with the shapes. Elements for which it is False are left out, and their
    ///         values are not validated. Masked elements are left out too.
    #[pyo3(signature = (axis=None, r#where=None), text_signature = "($self, axis=None, where=True)")]
    fn union_all(&self, axis: Option<&Any>, r#where: Option<&Any>) -> PyResult<Self> {
        let axis = axis.map(|axis| axis.extract::<isize>().map_err(|_| not_one_of("axis", "an integer", axis)));
        let axis = axis.transpose()?;
        let mut mask = r#where.map_or(Ok(Array::Scalar(true)), |mask| flags("where", mask))?;
        let dims = Dims::broadcast([("the shape", self.0.dims()), ("where", mask.dims())].into_iter())?;
        if self.0.suspect_dims().is_some() && (0..self.0.dims().count()).any(|element| self.0.is_masked(element)) {
            let is_used = |at| mask.at(&dims, at) && !self.0.is_masked(self.0.dims().source(&dims, at));
            mask = Array::from_fn(dims.clone(), is_used)?;
        }
        let (rank, mut base) = (dims.rank() as isize, self.0.clone());
        let axis = match axis {
            None if rank > 1 => refuse!("axis must be given for an array of shapes with shape {dims}"),
            Some(axis) if !(-rank..rank).contains(&axis) => {
                refuse!("axis {axis} is out of range for an array of shapes with shape {dims}")
            }
            axis => axis.map_or(0, |axis| axis.rem_euclid(rank) as usize),
        };
        if rank == 0 {
            base = base.apply(Kind::Pick(Array::new(Dims::new(&[1])?, vec![0])?), Arguments::new())?;
        }
        Ok(Self(base.apply(Kind::UnionAll { axis, mask }, Arguments::new())?))
    }

    /// Returns the shape grown or shrunk by a distance.
    ///
    /// Args:
    ///     distance: How far the boundary moves outward. A negative value shrinks the shape.
    ///     join: "round", "miter" or "bevel". It applies to convex corners when growing, and to concave corners
    ///         when shrinking.
    ///     miter_limit: As in SVG, a miter becomes a bevel if its tip would be more than this many times the
    ///         distance from its corner.
    #[pyo3(
        signature = (distance, *, join=Name::Default("round"), miter_limit=Number::Plain(4.0)),
        text_signature = "($self, distance, *, join='round', miter_limit=4)"
    )]
    fn offset(this: &Bound<Self>, distance: Number, join: Name, miter_limit: Number) -> PyResult<Self> {
        let (join, (name, rule)) = (join.choice("join")?, MITER_LIMIT);
        let miter_limit = miter_limit.array(name)?;
        if join != Join::Miter {
            rule.check_all(name, &miter_limit)?;
        }
        Self::apply(this, Kind::Offset(join), [distance], (join == Join::Miter).then_some(miter_limit))
    }

    /// Returns a band along the shape's boundary, as a new shape.
    ///
    /// Args:
    ///     width: The width of the band.
    ///     align: Where the band lies relative to the boundary: "inside", "center" or "outside".
    #[pyo3(signature = (width, align=None), text_signature = "($self, width, align='center')")]
    fn outline(this: &Bound<Self>, width: Number, align: Option<&Any>) -> PyResult<Self> {
        Self::apply(this, Kind::Outline(align.map_or(Ok(Align::Center), |align| choice("align", align))?), [width], [])
    }

    /// Returns the union with `other`, with the creases between the two shapes filled in smoothly.
    ///
    /// If `a` and `b` are the signed distances to the two shapes, the result is the region where
    /// `min(a, b) - max(radius - abs(a - b), 0)**2 / (4 * radius) < 0`. A larger `radius` makes a wider blend.
    fn smooth_union(&self, other: &Any, radius: Number) -> PyResult<Self> {
        self.smooth(Boolean::Union, other, radius)
    }

    /// Returns this shape minus `other`, with the corners where they meet rounded off.
    ///
    /// It is the formula of `smooth_union` applied to the signed distances `-a` and `b`, and then negated.
    fn smooth_subtract(&self, other: &Any, radius: Number) -> PyResult<Self> {
        self.smooth(Boolean::Subtract, other, radius)
    }

    /// Returns the intersection with `other`, with the corners where they meet rounded off.
    ///
    /// It is the formula of `smooth_union` applied to the signed distances `-a` and `-b`, and then negated.
    fn smooth_intersect(&self, other: &Any, radius: Number) -> PyResult<Self> {
        self.smooth(Boolean::Intersect, other, radius)
    }

    /// Computes the area of each element. A part where a shape overlaps itself is counted once.
    ///
    /// Returns:
    ///     A float64 array of shape `self.shape`, or a scalar for a single shape.
    fn area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let job = |stop: &_, out: &mut [f64]| measure::all_areas(&self.0, stop, out);
        allocation::filled(py, self.0.dims().axes(), None, self.measuring_work(), job).and_then(allocation::unwrapped)
    }

    /// Computes the bounding box of each element.
    ///
    /// Returns:
    ///     A float64 array of shape (..., 4) that holds x0, y0, x1 and y1. They are NaN for an empty shape.
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let axes = [self.0.dims().axes(), &[4]].concat();
        let job = |stop: &_, out: &mut [f64]| measure::all_bounds(&self.0, stop, out.as_chunks_mut().0);
        allocation::filled(py, &axes, None, self.measuring_work(), job).map(Bound::into_any)
    }

    /// Computes the signed Euclidean distance from the points (x, y) to the shape's boundary.
    ///
    /// Returns:
    ///     A float64 array with the broadcast shape of `x`, `y` and this shape, or a scalar if all are scalar.
    ///     Distances are negative inside, and inf for an empty shape.
    fn distance<'py>(&self, py: Python<'py>, x: Number, y: Number) -> PyResult<Any<'py>> {
        let (x, y) = (x.array("x")?, y.array("y")?);
        let dims = Dims::broadcast([("the shape", self.0.dims()), ("x", x.dims()), ("y", y.dims())].into_iter())?;
        let job = |stop: &_, out: &mut [f64]| measure::distances(&self.0, [&x, &y], &dims, stop, out);
        let work = self.measuring_work() + dims.count() as u64 / 4;
        allocation::filled(py, dims.axes(), None, work, job).and_then(allocation::unwrapped)
    }

    /// Traces the boundary of a single shape as polygons.
    ///
    /// Args:
    ///     tolerance: The maximum distance between the polygons and the true boundary. By default it is 0.0001 of
    ///         each contour's own width and height.
    ///
    /// Returns:
    ///     A list of float64 arrays of shape (P, 2), each with its first point repeated at the end. The contour
    ///     of a hole has a negative signed area.
    #[pyo3(signature = (tolerance=None))]
    fn contours<'py>(&self, py: Python<'py>, tolerance: Option<Number>) -> PyResult<Vec<Any<'py>>> {
        let tolerance = tolerance.map(|given| scalar("tolerance", &given)).transpose()?;
        let outline = jobs::run(py, u64::MAX, |stop| measure::contours(&self.0, tolerance, stop))?;
        let closed = outline.iter().map(|contour| {
            let values = contour.iter().chain(contour.first()).flat_map(|point| [point.x, point.y]);
            Ok(PyArray1::from_iter(py, values).reshape([contour.len() + 1, 2])?.into_any())
        });
        closed.collect()
    }

    fn __len__(&self) -> PyResult<usize> {
        self.0.dims().axes().first().copied().ok_or_else(|| PyTypeError::new_err("a single shape has no length"))
    }

    fn __bool__(&self) -> bool {
        true
    }

    fn __getitem__(&self, index: &Any) -> PyResult<Self> {
        let (picks, dims) = pick(self.0.dims(), index)?;
        Ok(Self(self.0.apply(Kind::Pick(Array::new(dims, picks)?), Arguments::new())?))
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Any<'py>> {
        let builtins = this.py().import("builtins")?;
        let indices = builtins.call_method1("range", (this.get().__len__()?,))?;
        builtins.call_method1("map", (this.getattr("__getitem__")?, indices))
    }

    /// Raises `TypeError`, so that NumPy does not mistake a shape for a sequence of numbers.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__(&self, dtype: Option<Any>, copy: Option<Any>) -> PyResult<()> {
        let _ = (dtype, copy);
        Err(PyTypeError::new_err(
            "a shape cannot be converted to an array; draw it on a Canvas and call render() to get pixels",
        ))
    }

    fn __repr__(this: &Bound<Self>) -> PyResult<String> {
        let (shape, class) = (&this.get().0, this.get_type().name()?);
        let values = shape.kind().parameters().iter().zip(shape.arguments());
        let listed: Vec<_> = values
            .filter_map(|(name, array)| Some(format!("{}={}", name.0, number(*array.values().first()?))))
            .collect();
        let detail = match shape.kind() {
            Kind::Boolean(operation) => format!(": {}", operation.name()),
            Kind::Smooth(operation) => format!(": smooth {}", operation.name()),
            Kind::Translate | Kind::Rotate | Kind::Scale | Kind::Matrix(_) => ": transformed".into(),
            Kind::Text(typeset, _) if typeset.dims().rank() == 0 => {
                let start: String = typeset.string(0).chars().take(40).collect();
                format!(" {start:?}{}", if start.len() < typeset.string(0).len() { "..." } else { "" })
            }
            Kind::Offset(_) => ": offset".into(),
            Kind::Outline(_) => ": outline".into(),
            Kind::UnionAll { .. } => ": union".into(),
            kind => kind.points().map_or_else(String::new, |points| {
                format!(" of {}{} points", if points.starts.is_some() { "up to " } else { "" }, points.length)
            }),
        };
        Ok(match shape.dims().rank() {
            0 if class != "Shape" && detail.is_empty() && !listed.is_empty() => {
                format!("<{class} {}>", listed.join(", "))
            }
            0 => format!("<{class}{detail}>"),
            _ => format!("<{class}{detail}, shape {}>", shape.dims()),
        })
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &jobs::run(py, self.measuring_work(), |stop| preview::of_shape(&self.0, stop))?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduced(py, "_load_shape", stored::write_shape(&self.0)?)
    }
}

/// The elements of `dims` that a NumPy index selects, and their own dims.
pub fn pick(dims: &Dims, index: &Any) -> PyResult<(Vec<u32>, Dims)> {
    if let (Some(&length), true) = (dims.axes().first(), index.is_exact_instance_of::<PyInt>())
        && let Ok(row) = index.extract::<isize>()
        && (-(length as isize)..length as isize).contains(&row)
    {
        let rest = Dims::new(&dims.axes()[1..])?;
        let first = row.rem_euclid(length as isize) as usize * rest.count();
        return Ok(((first as u32..).take(rest.count()).collect(), rest));
    }
    guard_thread();
    let numpy = index.py().import("numpy")?;
    let mut positions = 0i64.into_pyobject(index.py())?.into_any();
    // An axis at a time, through broadcast views, so that taking a few elements does not number them all.
    for (axis, &length) in dims.axes().iter().enumerate() {
        let mut own = vec![1; dims.rank()];
        own[axis] = length;
        let counted = numpy.call_method1("arange", (length,))?.call_method1("reshape", (own,))?;
        let chosen = numpy.call_method1("broadcast_to", (counted, dims.axes()))?.get_item(index)?;
        positions = positions.mul(length)?.add(chosen)?;
    }
    if dims.rank() == 0 {
        positions = as_array("index", &positions)?.get_item(index)?;
    }
    let positions = as_array("index", &positions)?;
    Ok((to_vec("index", &positions)?, Dims::new(numpy::PyUntypedArrayMethods::shape(&positions))?))
}
