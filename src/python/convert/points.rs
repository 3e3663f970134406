//! Point lists and other arguments with axes of their own.

use pyo3::prelude::*;

use super::arrays::Any;
use super::numbers::{floats, numbers};
use super::ragged;
use crate::base::array::{Array, Dims};
use crate::base::error::refuse;
use crate::base::limits;
use crate::base::missing::{MISSING, is_missing};
use crate::base::rule::Rule;
use crate::scene::shape::{Curves, Points};

/// What a masked point does to its list. A list with no other points is masked itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Masked {
    /// Its neighbours are joined.
    Dropped,
    /// It stays in its place, as the NaN that it is. Those at the end are padding.
    LiftsPen,
}

/// Point lists, and how many points of each are used. That is all of them unless `lengths` is given.
pub fn points(given: &Any, lengths: Option<Any>, masked: Masked) -> PyResult<(Points, Array<f64>)> {
    let points = lists(given)?;
    if points.starts.is_some() && lengths.is_some() {
        refuse!("lengths is for padded arrays, but points is a list of arrays of different lengths; omit lengths");
    }
    let lengths = lengths.map_or(Ok(Array::Scalar(points.length as f64)), |lengths| numbers("lengths", &lengths))?;
    if has_masked(given, &points) { without_masked(points, &lengths, masked) } else { Ok((points, lengths)) }
}

/// Control points, and a length for each list. A list with a masked point is masked itself.
pub fn curves(given: &Any, closed: bool) -> PyResult<(Curves, Array<f64>)> {
    let points = lists(given)?;
    let Points { lists, length, .. } = &points;
    let lengths = match has_masked(given, &points) {
        true => Array::from_fn(lists.clone(), |list| {
            if points.list(lists, list, *length).iter().any(is_masked) { MISSING } else { *length as f64 }
        })?,
        false => Array::Scalar(*length as f64),
    };
    Ok((Curves::new(points, closed)?, lengths))
}

fn lists(given: &Any) -> PyResult<Points> {
    if let Some(points) = ragged::points(given)? {
        return Ok(points);
    }
    let (values, dims) = floats("points", given)?;
    let (lists, length) = match dims.axes() {
        [0] => (&[][..], 0),
        [lists @ .., length, 2] => (lists, *length),
        _ => refuse!("points must have shape (..., P, 2), with an x and a y for each point, not {dims}"),
    };
    let values = bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| values.as_chunks().0.to_vec());
    Ok(Points { lists: Dims::new(lists)?, length, values, starts: None })
}

/// A masked keypoint is a NaN, and so not given.
pub fn keypoints(given: &Any) -> PyResult<Points> {
    let (values, dims) = floats("keypoints", given)?;
    let dims = if dims.axes() == [0] { Dims::new(&[0, 2])? } else { dims };
    let &[ref lists @ .., length, 2] = dims.axes() else {
        let hint = match dims.axes() {
            [.., _, 3] => "; visibility flags are computed for you, so pass keypoints[..., :2]",
            [2] => "; for a single keypoint, write [(x, y)]",
            _ => "",
        };
        refuse!("keypoints must have shape (..., K, 2), with an x and a y for each point, not {dims}{hint}");
    };
    if length > limits::KEYPOINTS {
        refuse!("keypoints has {length} points per draw, and the limit is {}", limits::KEYPOINTS);
    }
    Ok(Points { lists: Dims::new(lists)?, length, values: values.as_chunks().0.to_vec(), starts: None })
}

fn is_masked(point: &[f64; 2]) -> bool {
    point.iter().copied().any(is_missing)
}

fn has_masked(given: &Any, points: &Points) -> bool {
    (points.starts.is_some() || !given.is_exact_instance_of::<numpy::PyUntypedArray>())
        && points.values.iter().any(is_masked)
}

fn without_masked(mut points: Points, lengths: &Array<f64>, masked: Masked) -> PyResult<(Points, Array<f64>)> {
    let named = [("points (without its last two axes)", &points.lists), ("lengths", lengths.dims())];
    let dims = Dims::broadcast(named.into_iter())?;
    let lengths = Array::from_fn(dims.clone(), |element| match lengths.at(&dims, element) {
        length if Rule::Whole(1, points.length as i64).allows(length) => {
            let list = points.list(&dims, element, length as usize);
            let left = match masked {
                Masked::Dropped => list.iter().filter(|point| !is_masked(point)).count(),
                Masked::LiftsPen => list.iter().rposition(|point| !is_masked(point)).map_or(0, |last| last + 1),
            };
            if left == 0 && !list.is_empty() { MISSING } else { left as f64 }
        }
        // Zero, or a wrong one, which is refused when it is used.
        length => length,
    })?;
    match &points.starts {
        _ if masked == Masked::LiftsPen => {}
        Some(starts) => starts.windows(2).for_each(|ends| points.values[ends[0]..ends[1]].sort_by_key(is_masked)),
        None => points.values.chunks_mut(points.length).for_each(|list| list.sort_by_key(is_masked)),
    }
    Ok((points, lengths))
}

/// As in SVG, a list of odd length is repeated.
pub fn dash(given: Option<Any>) -> PyResult<Vec<f64>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    let lengths = numbers("dash", &given)?;
    if lengths.dims().rank() > 1 {
        refuse!(
            "dash must be a flat list of alternating dash and gap lengths, not an array of shape {}",
            lengths.dims()
        );
    }
    Ok(lengths.values().repeat(1 + lengths.values().len() % 2))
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
