//! `geometries`: an array of shapes from map features. `sdfcanvas._geometries` knows shapely and geopandas.

use kurbo::Point;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::leaves::with_its_class;
use crate::base::array::Dims;
use crate::python::convert::geojson::Reader;
use crate::python::convert::{Any, numbers};
use crate::python::runtime::{guard_thread, jobs};
use crate::scene::shape::{FeaturePart, Features};

/// By the codes of `_geometries.py`.
const PARTS: [FeaturePart; 4] = [FeaturePart::Shell, FeaturePart::Hole, FeaturePart::Line, FeaturePart::Points];

/// For each run of points its feature, its part and its length; and then all the points.
type Runs<'py> =
    (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>, PyReadonlyArray2<'py, f64>);

/// Converts map geometries to an array of shapes, with one shape per geometry, including its holes and parts.
///
/// Missing and empty geometries become empty shapes, so the result lines up with the rows of your table. A ring that
/// crosses itself is filled by the nonzero rule.
///
/// Args:
///     objects: A shapely array, a GeoSeries, a GeoDataFrame, a GeoJSON FeatureCollection, or a list of
///         shapely geometries, GeoJSON mappings or objects with `__geo_interface__`.
///     width: The width of lines, which get round caps and joins: one value, or one per geometry. It is
///         required if there are any lines.
///     radius: The radius of the discs that points become: one value, or one per geometry. It is required if
///         there are any points.
#[pyfunction]
#[pyo3(signature = (objects, *, width=None, radius=None))]
pub fn geometries<'py>(objects: &Any<'py>, width: Option<&Any>, radius: Option<&Any>) -> PyResult<Any<'py>> {
    guard_thread();
    let (py, size) = (objects.py(), |name, given: Option<&Any>| given.map(|given| numbers(name, given)).transpose());
    let (width, radius) = (size("width", width)?, size("radius", radius)?);
    let helper = py.import("sdfcanvas._geometries")?;
    let members = helper.call_method1("members", (objects,))?;
    let dims = Dims::new(&members.getattr("shape")?.extract::<Vec<usize>>()?)?;
    let members = members.call_method0("ravel")?;
    let points: Option<usize> = helper.call_method1("shapely_points", (&members,))?.extract()?;
    let mut features = Features::new(dims.clone(), points.unwrap_or(0));
    if points.is_some() {
        for runs in helper.call_method1("shapely_runs", (&members,))?.try_iter()? {
            add_runs(runs?.extract()?, &mut features)?;
        }
    } else {
        for (feature, member) in members.try_iter()?.enumerate() {
            py.check_signals()?;
            let visit = &mut |part, run: &mut [Point]| Ok(features.add(feature, part, run)?);
            let mut reader = Reader { name: &dims.label("objects", feature), needs_area: false, visit };
            Some(member?).filter(|member| !member.is_none()).map_or(Ok(()), |member| reader.read(&member))?;
        }
    }
    with_its_class(py, jobs::run(py, features.work(), |stop| features.finish(width, radius, stop))?)
}

fn add_runs((owners, parts, lengths, points): Runs, features: &mut Features) -> PyResult<()> {
    let (mut points, mut run) = (points.as_slice()?.as_chunks().0.iter(), Vec::new());
    for ((&feature, &part), &length) in owners.as_slice()?.iter().zip(parts.as_slice()?).zip(lengths.as_slice()?) {
        run.clear();
        run.extend(points.by_ref().take(length as usize).map(|&[x, y]| Point::new(x, y)));
        features.add(feature as usize, PARTS[part as usize], &mut run)?;
    }
    Ok(())
}
