//! Point lists, matrices and other arguments with axes of their own.

use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};

use super::errors::wrong_type;
use super::numbers::{Any, Number, numbers, real_array, with_values};
use crate::base::array::{Array, Dims};
use crate::base::error::refuse;
use crate::scene::shape::Points;

pub fn points(given: &Any) -> PyResult<Points> {
    let (array, dims) = real_array("points", given)?;
    let (lists, length) = match array.shape() {
        [0] => (&[][..], 0),
        [lists @ .., length, 2] => (lists, *length),
        _ => refuse!("points must have shape (..., P, 2), with an x and a y for each point, not {dims}"),
    };
    let values = with_values("points", &array, |values: &[f64]| values.as_chunks().0.to_vec())?;
    Ok(Points { lists: Dims::new(lists)?, length, values })
}

/// `lengths`, which is all the points unless given.
pub fn lengths<'py>(given: Option<Any<'py>>, points: Option<&Points>) -> PyResult<Number<'py>> {
    match (given, points) {
        (Some(_), None) => refuse!("lengths is for point lists, not for a Path"),
        (Some(given), _) => Ok(Number::Other(given)),
        (None, points) => Ok(Number::Plain(points.map_or(0.0, |points| points.length as f64))),
    }
}

/// As in SVG, a list of odd length is repeated.
pub fn dash(given: Option<Any>) -> PyResult<Vec<f64>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    let lengths = numbers("dash", &given)?;
    if lengths.dims().rank() > 1 {
        refuse!("dash must be one list of lengths, on and off in turn, not an array of shape {}", lengths.dims());
    }
    Ok(lengths.values().repeat(1 + lengths.values().len() % 2))
}

pub fn matrices(given: &Any) -> PyResult<Array<[f64; 9]>> {
    let (array, dims) = real_array("matrix", given)?;
    let [each @ .., rows @ (2 | 3), 3] = array.shape() else {
        refuse!("matrix must have shape (..., 2, 3) or (..., 3, 3), not {dims}");
    };
    let full = |given: &[f64]| std::array::from_fn(|i| given.get(i).copied().unwrap_or(f64::from(i == 8)));
    let values = with_values("matrix", &array, |values: &[f64]| values.chunks(3 * rows).map(full).collect())?;
    Ok(Array::new(Dims::new(each)?, values)?)
}

/// `about`: a pair (x, y) whose members broadcast, or an array with a last axis of 2.
pub fn about(given: Option<Any>) -> PyResult<[Array<f64>; 2]> {
    let Some(given) = given else { return Ok([Array::Scalar(0.0), Array::Scalar(0.0)]) };
    if let Ok((x, y)) = given.extract::<(Any, Any)>() {
        return Ok([numbers("about[0]", &x)?, numbers("about[1]", &y)?]);
    }
    let pairs = numbers("about", &given)?;
    let [each @ .., 2] = pairs.dims().axes() else {
        refuse!("about must be a tuple (x, y) or an array with a last axis of 2, not one of shape {}", pairs.dims());
    };
    let axis =
        |axis: usize| Array::new(Dims::new(each)?, pairs.values().iter().skip(axis).step_by(2).copied().collect());
    Ok([axis(0)?, axis(1)?])
}

/// The rings of a GeoJSON-like object, as a path that winds positively round each polygon.
pub fn add_geo(given: &Any, depth: usize, path: &mut kurbo::BezPath) -> PyResult<()> {
    let described = given.getattr_opt("__geo_interface__")?.unwrap_or_else(|| given.clone());
    let mapping = described
        .cast::<PyMapping>()
        .map_err(|_| wrong_type("obj", "a GeoJSON mapping, or have __geo_interface__", given))?;
    let field = |name: &str| -> PyResult<Any> {
        if !mapping.contains(name)? || depth > 32 {
            refuse!("obj is not valid GeoJSON: it needs {name:?}");
        }
        mapping.get_item(name)
    };
    let kind = field("type")?;
    let mut add_all = |name| field(name)?.try_iter()?.try_for_each(|member| add_geo(&member?, depth + 1, path));
    match &*kind.cast::<PyString>().map_err(|_| wrong_type("obj[\"type\"]", "a string", &kind))?.to_cow()? {
        "FeatureCollection" => add_all("features"),
        "GeometryCollection" => add_all("geometries"),
        "Feature" => Some(field("geometry")?).filter(|g| !g.is_none()).map_or(Ok(()), |g| add_geo(&g, depth + 1, path)),
        "Polygon" => add_rings(&field("coordinates")?, path),
        "MultiPolygon" => field("coordinates")?.try_iter()?.try_for_each(|rings| add_rings(&rings?, path)),
        other => {
            refuse!("obj must be made of polygons, and a {other} has no area; buffer it, or pass its points to Stroke")
        }
    }
}

fn add_rings(rings: &Any, path: &mut kurbo::BezPath) -> PyResult<()> {
    for (index, ring) in rings.try_iter()?.enumerate() {
        let name = format!("ring {index} of obj");
        let array = numbers(&name, &ring?)?;
        let width = match array.dims().axes() {
            [0] => continue,
            &[_, width] if width >= 2 => width,
            _ => refuse!("{name} must have shape (P, 2), not {}", array.dims()),
        };
        let mut contour: Vec<_> =
            array.values().chunks(width).map(|point| kurbo::Point::new(point[0], point[1])).collect();
        if let Some(at) = contour.iter().position(|point| !point.is_finite()) {
            refuse!("point {at} of {name} must be finite, not {:?}", contour[at]);
        }
        if (crate::geometry::polygon::signed_area(&contour) < 0.0) == (index == 0) {
            contour.reverse();
        }
        if let Some((&first, rest)) = contour.split_first() {
            path.move_to(first);
            rest.iter().for_each(|&point| path.line_to(point));
            path.close_path();
        }
    }
    Ok(())
}
