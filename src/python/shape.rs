//! The base class of all shapes.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyTuple};

use super::arrays::{Any, as_array, to_vec};
use super::errors::wrong_type;
use super::exit::guard_thread;
use super::matrices::matrices;
use super::numbers::{Number, arguments, flags, scalar};
use super::options::{Name, choice, not_one_of};
use super::{jobs, points, results};
use crate::base::array::{Array, Dims};
use crate::base::choice::Choice;
use crate::base::error::refuse;
use crate::base::rule::number;
use crate::geometry::{Align, Boolean, Join};
use crate::output::measure;
use crate::output::preview;
use crate::scene::shape::{Arguments, Kind, MITER_LIMIT, Shape};
use crate::stored;

/// A region of the plane, or an array of them. Shapes are immutable.
///
/// `a | b`, `a & b`, `a - b` and `a ^ b` are the union, intersection, difference and symmetric
/// difference, element by element. Shapes index like arrays. Values are checked when a shape is
/// drawn or measured.
#[pyclass(frozen, subclass, name = "Shape", module = "sdfcanvas")]
pub struct PyShape(pub Shape);

pub fn as_shape<'a>(name: &str, given: &'a Any) -> PyResult<&'a Shape> {
    let wanted = "a shape, such as sc.Circle(x, y, radius) or sc.geometries(objects)";
    Ok(&given.cast::<PyShape>().map_err(|_| wrong_type(name, wanted, given))?.get().0)
}

impl PyShape {
    fn apply<const N: usize>(
        &self,
        kind: Kind,
        given: [Number; N],
        more: impl IntoIterator<Item = Array<f64>>,
    ) -> PyResult<Self> {
        let mut arguments = arguments(&kind, given)?;
        arguments.extend(more);
        Ok(Self(self.0.apply(kind, arguments)?))
    }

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
    /// The shape of the array, to which all arguments broadcast.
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

    /// Merges the shapes along an axis, which must be given if there is more than one.
    ///
    /// Elements where `where` is false are left out, and not checked. So are masked ones.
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
            None if rank > 1 => refuse!("axis must be given for shapes of shape {dims}"),
            Some(axis) if !(-rank..rank).contains(&axis) => {
                refuse!("axis {axis} is out of range for shapes of shape {dims}")
            }
            axis => axis.map_or(0, |axis| axis.rem_euclid(rank) as usize),
        };
        if rank == 0 {
            base = base.apply(Kind::Pick(Array::new(Dims::new(&[1])?, vec![0])?), Arguments::new())?;
        }
        Ok(Self(base.apply(Kind::UnionAll { axis, mask }, Arguments::new())?))
    }

    /// The shape moved by (dx, dy).
    fn translate<'py>(&self, dx: Number<'py>, dy: Number<'py>) -> PyResult<Self> {
        self.apply(Kind::Translate, [dx, dy], [])
    }

    /// The shape turned by `angle` radians, from +x toward +y, round the point `about`.
    ///
    /// `about` is a tuple (x, y), whose members broadcast, or an array with a last axis of 2.
    #[pyo3(signature = (angle, about=None), text_signature = "($self, angle, about=(0, 0))")]
    fn rotate(&self, angle: Number, about: Option<Any>) -> PyResult<Self> {
        self.apply(Kind::Rotate, [angle], points::about(about)?)
    }

    /// The shape stretched from the point `about`, with its line widths and earlier offsets.
    #[pyo3(signature = (sx, sy=None, about=None), text_signature = "($self, sx, sy=None, about=(0, 0))")]
    fn scale<'py>(&self, sx: Any<'py>, sy: Option<Any<'py>>, about: Option<Any>) -> PyResult<Self> {
        let sy = sy.unwrap_or_else(|| sx.clone());
        self.apply(Kind::Scale, [Number::Other(sx), Number::Other(sy)], points::about(about)?)
    }

    /// The shape under an affine `matrix` of shape (..., 2, 3) or (..., 3, 3), which multiplies the column (x, y, 1).
    ///
    /// It may also be an `Affine` of rasterio or the affine package, or a list of them.
    fn transform(&self, matrix: &Any) -> PyResult<Self> {
        self.apply(Kind::Matrix(Box::new(matrices("matrix", matrix)?)), [], [])
    }

    /// The shape grown by `distance`, or shrunk if it is negative.
    ///
    /// `join` is "round", "miter" or "bevel". It shapes the corners that the boundary moves away from:
    /// convex ones when growing, and concave ones when shrinking. As in SVG, a miter that would reach
    /// more than `miter_limit` times the distance from its corner becomes a bevel.
    #[pyo3(
        signature = (distance, *, join=Name::Default("round"), miter_limit=Number::Plain(4.0)),
        text_signature = "($self, distance, *, join='round', miter_limit=4)"
    )]
    fn offset(&self, distance: Number, join: Name, miter_limit: Number) -> PyResult<Self> {
        let (join, (name, rule)) = (join.choice("join")?, MITER_LIMIT);
        let miter_limit = miter_limit.array(name)?;
        if join != Join::Miter {
            rule.check_all(name, &miter_limit)?;
        }
        self.apply(Kind::Offset(join), [distance], (join == Join::Miter).then_some(miter_limit))
    }

    /// The band of this width along the boundary: "inside", "center" or "outside".
    #[pyo3(signature = (width, align=None), text_signature = "($self, width, align='center')")]
    fn outline(&self, width: Number, align: Option<&Any>) -> PyResult<Self> {
        self.apply(Kind::Outline(align.map_or(Ok(Align::Center), |align| choice("align", align))?), [width], [])
    }

    /// The union, filled in wherever the two true distances differ by less than `radius`.
    ///
    /// It is the region where `min(a, b) - max(radius - |a - b|, 0)**2 / (4 * radius) < 0`.
    fn smooth_union(&self, other: &Any, radius: Number) -> PyResult<Self> {
        self.smooth(Boolean::Union, other, radius)
    }

    /// The difference with its creases rounded off: the smooth union of `-a` and `b`, negated.
    fn smooth_subtract(&self, other: &Any, radius: Number) -> PyResult<Self> {
        self.smooth(Boolean::Subtract, other, radius)
    }

    /// The intersection with its creases rounded off: the smooth union of `-a` and `-b`, negated.
    fn smooth_intersect(&self, other: &Any, radius: Number) -> PyResult<Self> {
        self.smooth(Boolean::Intersect, other, radius)
    }

    /// The area of each element, as float64. Where a shape overlaps itself, that part counts once.
    fn area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let job = |stop: &_, out: &mut [f64]| measure::all_areas(&self.0, stop, out);
        results::filled(py, self.0.dims().axes(), None, self.measuring_work(), job).and_then(results::unwrapped)
    }

    /// Each element's x0, y0, x1 and y1, as an array of shape (..., 4). An empty shape has NaN.
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let axes = [self.0.dims().axes(), &[4]].concat();
        let job = |stop: &_, out: &mut [f64]| measure::all_bounds(&self.0, stop, out.as_chunks_mut().0);
        results::filled(py, &axes, None, self.measuring_work(), job).map(Bound::into_any)
    }

    /// The signed Euclidean distance from points to the boundary: negative inside, inf if the shape is empty.
    ///
    /// `x`, `y` and the shape broadcast together. The result is float64.
    fn distance<'py>(&self, py: Python<'py>, x: Number, y: Number) -> PyResult<Any<'py>> {
        let (x, y) = (x.array("x")?, y.array("y")?);
        let dims = Dims::broadcast([("the shape", self.0.dims()), ("x", x.dims()), ("y", y.dims())].into_iter())?;
        let job = |stop: &_, out: &mut [f64]| measure::distances(&self.0, [&x, &y], &dims, stop, out);
        let work = self.measuring_work() + dims.count() as u64 / 4;
        results::filled(py, dims.axes(), None, work, job).and_then(results::unwrapped)
    }

    /// The boundary of one shape, as a list of (P, 2) arrays whose last point repeats the first.
    ///
    /// They stray at most `tolerance` from it. A contour round a hole has negative signed area.
    #[pyo3(signature = (tolerance=Number::Plain(0.01)), text_signature = "($self, tolerance=0.01)")]
    fn contours<'py>(&self, py: Python<'py>, tolerance: Number) -> PyResult<Vec<Any<'py>>> {
        let tolerance = scalar("tolerance", &tolerance)?;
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

    /// Keeps NumPy from taking a shape for a sequence of numbers.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__(&self, dtype: Option<Any>, copy: Option<Any>) -> PyResult<()> {
        let _ = (dtype, copy);
        Err(PyTypeError::new_err("a shape is no array of numbers; draw it on a Canvas to get pixels"))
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

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Any<'py>, (Vec<u8>,))> {
        Ok((py.import("sdfcanvas._native")?.getattr("_load_shape")?, (stored::write_shape(&self.0)?,)))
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
