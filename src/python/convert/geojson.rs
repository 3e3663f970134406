//! Reads GeoJSON mappings, and objects with `__geo_interface__`.

use kurbo::{BezPath, Point};
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PySlice, PyString};

use super::arrays::{Any, is_list};
use super::numbers::floats;
use crate::base::array::Dims;
use crate::base::error::refuse;
use crate::python::runtime::errors::wrong_type;
use crate::python::runtime::{guard_thread, jobs};
use crate::scene::shape::{FeaturePart, Features};

/// Collections are searched this deep. One may contain itself.
const MAX_NESTING: usize = 32;

pub struct Reader<'a> {
    /// Of the argument, for messages.
    pub name: &'a str,
    /// Whether lines and points are refused.
    pub needs_area: bool,
    pub visit: &'a mut dyn FnMut(FeaturePart, &mut [Point]) -> PyResult<()>,
}

impl Reader<'_> {
    /// Visits each ring, line and set of points.
    pub fn read(&mut self, given: &Any) -> PyResult<()> {
        guard_thread();
        self.object(given, 0)
    }

    fn object(&mut self, given: &Any, depth: usize) -> PyResult<()> {
        let name = self.name;
        let described = given.getattr_opt("__geo_interface__")?.unwrap_or_else(|| given.clone());
        let mapping = described
            .cast::<PyMapping>()
            .map_err(|_| wrong_type(name, "a GeoJSON mapping, or have __geo_interface__", given))?;
        let field = |key: &str| -> PyResult<Any> {
            if !mapping.contains(key)? || depth > MAX_NESTING {
                refuse!("{name} is not valid GeoJSON: it needs {key:?}");
            }
            mapping.get_item(key)
        };
        let kind = field("type")?;
        let kind = kind.cast::<PyString>().map_err(|_| wrong_type(&format!("{name}[\"type\"]"), "a string", &kind))?;
        match &*kind.to_cow()? {
            "FeatureCollection" => {
                self.parts(&field("features")?)?.iter().try_for_each(|own| self.object(own, depth + 1))
            }
            "GeometryCollection" => {
                self.parts(&field("geometries")?)?.iter().try_for_each(|own| self.object(own, depth + 1))
            }
            "Feature" => {
                Some(field("geometry")?).filter(|own| !own.is_none()).map_or(Ok(()), |own| self.object(&own, depth + 1))
            }
            "Polygon" => self.polygon(&field("coordinates")?),
            "MultiPolygon" => self.parts(&field("coordinates")?)?.iter().try_for_each(|rings| self.polygon(rings)),
            other if self.needs_area => refuse!(
                "{name} must be made of polygons, and a {other} has no area; use sc.geometries, with width= or radius="
            ),
            "LineString" | "LinearRing" => self.run(FeaturePart::Line, "the line", &field("coordinates")?),
            "MultiLineString" => self
                .parts(&field("coordinates")?)?
                .iter()
                .try_for_each(|line| self.run(FeaturePart::Line, "a line", line)),
            "Point" | "MultiPoint" => self.run(FeaturePart::Points, "the points", &field("coordinates")?),
            other => refuse!("{name} is not valid GeoJSON: {other:?} is not a geometry type"),
        }
    }

    fn parts<'py>(&self, given: &Any<'py>) -> PyResult<Vec<Any<'py>>> {
        given.try_iter().map_err(|_| wrong_type(&format!("the parts of {}", self.name), "a list", given))?.collect()
    }

    fn polygon(&mut self, rings: &Any) -> PyResult<()> {
        self.parts(rings)?.iter().enumerate().try_for_each(|(index, ring)| {
            self.run(if index == 0 { FeaturePart::Shell } else { FeaturePart::Hole }, &format!("ring {index}"), ring)
        })
    }

    /// Coordinates after x and y are ignored.
    fn run(&mut self, part: FeaturePart, what: &str, given: &Any) -> PyResult<()> {
        let name = format!("{what} of {}", self.name);
        let (values, dims) = floats(&name, &without_heights(given)?)?;
        let width = match (dims.axes(), part) {
            ([0], _) => return Ok(()),
            (&[_, width], _) | (&[width], FeaturePart::Points) if width >= 2 => width,
            _ => refuse!("{name} must have shape (P, 2), not {dims}"),
        };
        let mut run: Vec<_> = values.chunks(width).map(|point| Point::new(point[0], point[1])).collect();
        if let Some(at) = run.iter().position(|point| !point.is_finite()) {
            refuse!("point {at} of {name} must be finite, not {:?}", run[at]);
        }
        (self.visit)(part, &mut run)
    }
}

/// If the positions of a list differ in length, their x and y. Only those that have a height need to give one.
fn without_heights<'py>(given: &Any<'py>) -> PyResult<Any<'py>> {
    if !is_list(given) {
        return Ok(given.clone());
    }
    let positions: Vec<Any> = given.extract()?;
    if !positions.iter().all(is_list) || positions.windows(2).all(|pair| pair[0].len().ok() == pair[1].len().ok()) {
        return Ok(given.clone());
    }
    let plane = PySlice::new(given.py(), 0, 2, 1);
    positions.iter().map(|position| position.get_item(&plane)).collect::<PyResult<Vec<_>>>()?.into_pyobject(given.py())
}

/// All the rings of an object, as a path that winds positively round each polygon.
pub fn path(given: &Any) -> PyResult<BezPath> {
    let mut features = Features::new(Dims::SCALAR, 0);
    let visit = &mut |part, ring: &mut [Point]| Ok(features.add(0, part, ring)?);
    Reader { name: "obj", needs_area: true, visit }.read(given)?;
    jobs::run(given.py(), features.work(), |stop| features.into_path(stop))
}
