//! Each kind of shape, as a class and as a method of `Canvas`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::declare::shape;
use super::text::Text;
use crate::base::array::Array;
use crate::base::error::refuse;
use crate::geometry::{Cap, FillRule};
use crate::python::canvas::class::Canvas;
use crate::python::convert::Number::{self, Plain};
use crate::python::convert::points::{self, Masked};
use crate::python::convert::{Any, Flag, Name, arguments, geojson, text};
use crate::python::paint::keywords::Keywords;
use crate::python::paint::slips;
use crate::python::shape::PyShape;
use crate::scene::shape::{Kind, Operands, Shape, StrokeLine, parse_path_data};
use crate::stored;

fn leaf<const N: usize>(kind: Kind, given: [Number; N]) -> PyResult<Shape> {
    let arguments = arguments(&kind, given)?;
    Ok(Shape::new(kind, arguments, Operands::new())?)
}

shape! {
    /// A filled circle with its centre at (x, y).
    Circle, circle as "circle", is_line: false, "x, y, radius", (x, y, radius),
    |x: Number, y: Number, radius: Number| leaf(Kind::Circle, [x, y, radius])
}

shape! {
    /// A rectangle with its centre at (x, y).
    ///
    /// Args:
    ///     corner_radius: The radius of rounded corners. It is limited to half the shorter side.
    ///     angle: The rotation about the centre, in radians from +x toward +y.
    Box, r#box as "box", is_line: false, "x, y, width, height, *, corner_radius=0, angle=0",
    (x, y, width, height, *, corner_radius = Plain(0.0), angle = Plain(0.0)),
    |x: Number, y: Number, width: Number, height: Number, corner_radius: Number, angle: Number|
    leaf(Kind::Box, [x, y, width, height, corner_radius, angle])
}

shape! {
    /// A straight line from (x0, y0) to (x1, y1). It is a region like any other, so `fill` sets its colour.
    ///
    /// Args:
    ///     width: The thickness of the line.
    ///     cap: The shape of the ends, as in SVG: "butt", "round" or "square". With the last two, a line of zero
    ///         length is a dot.
    Line, line as "line", is_line: true, "x0, y0, x1, y1, width=1, *, cap='butt'",
    (x0, y0, x1, y1, width = Plain(1.0), *, cap = Name::Default("butt")),
    |x0: Number, y0: Number, x1: Number, y1: Number, width: Number, cap: Name|
    leaf(Kind::Line(cap.choice("cap")?), [x0, y0, x1, y1, width])
}

shape! {
    /// A polyline: a line with a width through points, or along a `Path` or a `Bezier`.
    ///
    /// Its colour is set by `fill`. It is one region, so a translucent polyline does not darken where it crosses
    /// itself. Caps, joins and dashes follow SVG.
    ///
    /// Args:
    ///     points: An array of shape (..., P, 2), a list of (P, 2) arrays of different lengths, a `Path` or a
    ///         `Bezier`.
    ///     width: The thickness of the line.
    ///     cap: The shape of the ends: "butt", "round" or "square".
    ///     join: The shape of the corners: "round", "miter" or "bevel".
    ///     closed: If True, the last point is joined to the first.
    ///     miter_limit: A miter longer than this many times `width` becomes a bevel.
    ///     dash: One list of the lengths of dashes and gaps in turn. None is a solid line.
    ///     dash_offset: How far into the dash pattern the line starts.
    ///     lengths: For a padded array of points, the number of points to use from each row.
    ///     gaps: If True, the line is broken at each NaN, as it always is at a masked point.
    Stroke, stroke as "stroke", is_line: true,
    "points, width=1, *, cap='butt', join='round', closed=False, miter_limit=4, dash=None, dash_offset=0, lengths=None, gaps=False",
    (points, width = Plain(1.0), *, cap = Name::Default("butt"), join = Name::Default("round"), closed = Flag::Default(false), miter_limit = Plain(4.0),
        dash = None, dash_offset = Plain(0.0), lengths = None, gaps = Flag::Default(false)),
    |points: &Any, width: Number, cap: Name, join: Name, closed: Flag, miter_limit: Number, dash: Option<Any>,
        dash_offset: Number, lengths: Option<Any>, gaps: Flag|
    {
        let (cap, join, dash) = (cap.choice("cap")?, join.choice("join")?, points::dash(dash)?);
        let ((line, lengths), closed) = (centerline(points, lengths, gaps.get("gaps")?)?, closed.get("closed")?);
        let kind = Kind::Stroke { line: line.into(), cap, join, closed, dash };
        // A cap makes a dot of a lone point.
        slips::check_points(points.py(), &kind, cap != Cap::Butt && !closed && !is_from_opencv(points))?;
        leaf(kind, [Number::Read(lengths), width, miter_limit, dash_offset])
    }
}

shape! {
    /// An ellipse with its centre at (x, y).
    ///
    /// Args:
    ///     rx: The semi-axis along x, before rotation.
    ///     ry: The semi-axis along y, before rotation.
    ///     angle: The rotation about the centre, in radians from +x toward +y.
    Ellipse, ellipse as "ellipse", is_line: false, "x, y, rx, ry, *, angle=0", (x, y, rx, ry, *, angle = Plain(0.0)),
    |x: Number, y: Number, rx: Number, ry: Number, angle: Number| leaf(Kind::Ellipse, [x, y, rx, ry, angle])
}

shape! {
    /// A regular polygon with its centre at (x, y).
    ///
    /// Args:
    ///     radius: The distance from the centre to a vertex, before the corners are rounded.
    ///     sides: The number of sides, at least 3.
    ///     angle: The rotation in radians. At 0, a vertex points to -y, which is up on the default canvas.
    ///     corner_radius: The radius of rounded corners.
    RegularPolygon, regular_polygon as "regular_polygon", is_line: false, "x, y, radius, sides, *, angle=0, corner_radius=0",
    (x, y, radius, sides, *, angle = Plain(0.0), corner_radius = Plain(0.0)),
    |x: Number, y: Number, radius: Number, sides: Number, angle: Number, corner_radius: Number|
    leaf(Kind::RegularPolygon, [x, y, radius, sides, angle, corner_radius])
}

shape! {
    /// A star with its centre at (x, y).
    ///
    /// Args:
    ///     radius: The distance from the centre to the tips.
    ///     inner_radius: The distance from the centre to the notches between the tips.
    ///     points: The number of tips, at least 2.
    ///     angle: The rotation in radians. At 0, a tip points to -y, which is up on the default canvas.
    Star, star as "star", is_line: false, "x, y, radius, inner_radius, points=5, *, angle=0",
    (x, y, radius, inner_radius, points = Plain(5.0), *, angle = Plain(0.0)),
    |x: Number, y: Number, radius: Number, inner_radius: Number, points: Number, angle: Number|
    leaf(Kind::Star, [x, y, radius, inner_radius, points, angle])
}

shape! {
    /// A sector of the disc with its centre at (x, y).
    ///
    /// It sweeps from the angle `start` to `stop`, both in radians, always in the direction from +x toward +y. If
    /// they differ by a full turn or more, it is the whole disc.
    Pie, pie as "pie", is_line: false, "x, y, radius, start, stop", (x, y, radius, start, stop),
    |x: Number, y: Number, radius: Number, start: Number, stop: Number| leaf(Kind::Pie, [x, y, radius, start, stop])
}

shape! {
    /// A line along part of the circle with its centre at (x, y). Its colour is set by `fill`.
    ///
    /// It sweeps from the angle `start` to `stop`, both in radians, always in the direction from +x toward +y. If
    /// they differ by a full turn or more, it is the whole ring.
    ///
    /// Args:
    ///     radius: The distance from the centre to the middle of the line.
    ///     width: The thickness of the line.
    ///     cap: The shape of the ends: "butt", "round" or "square".
    Arc, arc as "arc", is_line: true, "x, y, radius, start, stop, width=1, *, cap='butt'",
    (x, y, radius, start, stop, width = Plain(1.0), *, cap = Name::Default("butt")),
    |x: Number, y: Number, radius: Number, start: Number, stop: Number, width: Number, cap: Name|
    leaf(Kind::Arc(cap.choice("cap")?), [x, y, radius, start, stop, width])
}

shape! {
    /// A polygon, which may be concave or cross itself.
    ///
    /// Args:
    ///     points: The vertices: an array of shape (..., P, 2), or a list of (P, 2) arrays of different lengths
    ///         with one array per polygon.
    ///     fill_rule: Which parts of a self-crossing polygon are inside, as in SVG: "nonzero" or "evenodd".
    ///     lengths: For a padded array of points, the number of points to use from each row.
    Polygon, polygon as "polygon", is_line: false, "points, *, fill_rule='nonzero', lengths=None",
    (points, *, fill_rule = Name::Default("nonzero"), lengths = None),
    |points: &Any, fill_rule: Name, lengths: Option<Any>|
    {
        let (lists, lengths) = points::points(points, lengths, Masked::Dropped)?;
        let kind = Kind::Polygon(lists.into(), fill_rule.choice("fill_rule")?);
        slips::check_points(points.py(), &kind, false)?;
        leaf(kind, [Number::Read(lengths)])
    }
}

shape! {
    /// The region enclosed by an SVG path. To draw a line along the path instead, pass the shape to `Stroke`.
    ///
    /// Args:
    ///     d: A string of SVG path data, such as "M 0 0 L 8 0 A 8 8 0 0 1 0 8 Z".
    ///     fill_rule: Which parts of the path are inside, as in SVG: "nonzero" or "evenodd".
    Path, path as "path", is_line: false, "d, *, fill_rule='nonzero'", (d, *, fill_rule = Name::Default("nonzero")),
    |d: &Any, fill_rule: Name|
    leaf(Kind::Path(parse_path_data(text("d", "a string of SVG path data", d)?)?, fill_rule.choice("fill_rule")?), [])
}

shape! {
    /// The region enclosed by cubic Bézier curves that are joined end to end.
    ///
    /// To draw a line along the curves instead, pass the shape to `Stroke`.
    ///
    /// Args:
    ///     points: For k curves, an array of shape (..., 3k + 1, 2): the start, followed by two control points and
    ///         an end point per curve. A list of such arrays of different lengths is also accepted.
    ///     closed: If True, the last curve ends at the start, and `points` has shape (..., 3k, 2).
    ///     fill_rule: Which parts are inside, as in SVG: "nonzero" or "evenodd".
    Bezier, bezier as "bezier", is_line: false, "points, *, closed=False, fill_rule='nonzero'",
    (points, *, closed = Flag::Default(false), fill_rule = Name::Default("nonzero")),
    |points: &Any, closed: Flag, fill_rule: Name|
    {
        let (curves, lengths) = points::curves(points, closed.get("closed")?)?;
        leaf(Kind::Bezier(curves.into(), fill_rule.choice("fill_rule")?), [Number::Read(lengths)])
    }
}

#[pymethods]
impl Box {
    /// Creates a rectangle from two opposite corners, (x0, y0) and (x1, y1), in any order.
    ///
    /// `corner_radius` and `angle` are as for `Box`. The rotation is about the rectangle's centre.
    #[staticmethod]
    #[pyo3(
        signature = (x0, y0, x1, y1, *, corner_radius = Plain(0.0), angle = Plain(0.0)),
        text_signature = "(x0, y0, x1, y1, *, corner_radius=0, angle=0)"
    )]
    fn from_corners<'py>(
        py: Python<'py>,
        x0: Number,
        y0: Number,
        x1: Number,
        y1: Number,
        corner_radius: Number,
        angle: Number,
    ) -> PyResult<Any<'py>> {
        with_its_class(py, leaf(Kind::BoxFromCorners, [x0, y0, x1, y1, corner_radius, angle])?)
    }
}

#[pymethods]
impl Polygon {
    /// Creates a single shape, a `Path`, from all the polygons of a map geometry, including their holes.
    ///
    /// For one shape per feature, or for lines and points, use `sc.geometries`.
    ///
    /// Args:
    ///     obj: A GeoJSON mapping, or any object with `__geo_interface__`, such as a shapely polygon.
    #[staticmethod]
    fn from_geo<'py>(obj: &Any<'py>) -> PyResult<Any<'py>> {
        with_its_class(obj.py(), leaf(Kind::Path(geojson::path(obj)?, FillRule::NonZero), [])?)
    }
}

/// The line, and its `lengths`.
fn centerline(given: &Any, lengths: Option<Any>, gaps: bool) -> PyResult<(StrokeLine, Array<f64>)> {
    let Ok(shape) = given.cast::<PyShape>().map(|shape| &shape.get().0) else {
        let (points, lengths) = points::points(given, lengths, Masked::LiftsPen)?;
        return Ok((if gaps { StrokeLine::Gapped(points) } else { StrokeLine::Points(points) }, lengths));
    };
    match shape.kind() {
        Kind::Path(..) | Kind::Bezier(..) if lengths.is_some() || gaps => {
            refuse!(
                "{} can only be used with a list of points, not with a {}",
                if gaps { "gaps" } else { "lengths" },
                given.get_type().name()?
            )
        }
        Kind::Path(path, _) => Ok((StrokeLine::Path(path.clone()), Array::Scalar(0.0))),
        Kind::Bezier(curves, _) => Ok((StrokeLine::Bezier((**curves).clone()), shape.arguments()[0].clone())),
        _ => Err(PyTypeError::new_err(format!(
            "points must be a list of points, a Path or a Bezier, not {}; for a line along the boundary of any shape, \
             use shape.outline(width). To move or index a Path or a Bezier, make the Stroke first",
            given.get_type().name()?
        ))),
    }
}

fn is_from_opencv(points: &Any) -> bool {
    points.is_instance_of::<numpy::PyArray3<i32>>()
}

/// Lists each class with the kinds that it stands for.
macro_rules! classes {
    ($($kind:pat => $class:ident),+) => {
        pub fn add_classes(module: &Bound<PyModule>) -> PyResult<()> {
            $(module.add_class::<$class>()?;)+
            Ok(())
        }

        pub fn with_its_class(py: Python, shape: Shape) -> PyResult<Any> {
            match shape.kind() {
                $($kind => Bound::new(py, PyClassInitializer::from(PyShape(shape)).add_subclass($class)).map(Bound::into_any),)+
                _ => Bound::new(py, PyShape(shape)).map(Bound::into_any),
            }
        }
    };
}

classes!(
    Kind::Circle => Circle, Kind::Box | Kind::BoxFromCorners => Box, Kind::Line(_) => Line,
    Kind::Stroke { .. } => Stroke, Kind::Ellipse => Ellipse, Kind::RegularPolygon => RegularPolygon,
    Kind::Star => Star, Kind::Pie => Pie, Kind::Arc(_) => Arc, Kind::Polygon(..) | Kind::Rings(..) => Polygon,
    Kind::Path(..) => Path, Kind::Bezier(..) => Bezier, Kind::Text(..) => Text
);

#[pyfunction]
pub fn _load_shape<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Any<'py>> {
    with_its_class(py, stored::read_shape(data)?)
}
