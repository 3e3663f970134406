//! Point lists of different lengths, which NumPy cannot read as one array.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Any, MAX_NESTING, is_list};
use super::numbers::floats;
use crate::base::array::Dims;
use crate::base::error::refuse;
use crate::base::limits;
use crate::scene::shape::Points;

/// `None` if `given` is anything else.
pub fn points(given: &Any) -> PyResult<Option<Points>> {
    let Some((members, lists)) = members(given)? else { return Ok(None) };
    let (mut values, mut starts, mut length) = (Vec::new(), vec![0], 0);
    for (index, member) in members.iter().enumerate() {
        let name = lists.label("points", index);
        let (numbers, dims) = floats(&name, member)?;
        // The last is how OpenCV gives a contour.
        if !matches!(dims.axes(), [0] | [_, 2] | [_, 1, 2]) {
            refuse!("{name} must have shape (P, 2), with an x and a y for each point, not {dims}");
        }
        if 2 * values.len() + numbers.len() > limits::ELEMENTS {
            refuse!("points has more numbers than the limit of {}", limits::ELEMENTS);
        }
        values.extend_from_slice(numbers.as_chunks().0);
        starts.push(values.len());
        length = length.max(numbers.len() / 2);
    }
    Ok(Some(Points { lists, length, values, starts: Some(starts) }))
}

/// The point lists in nested lists if their lengths differ, or those in an array or a column of objects.
fn members<'py>(given: &Any<'py>) -> PyResult<Option<(Vec<Any<'py>>, Dims)>> {
    if is_list(given) {
        return listed(given);
    }
    let array = match given.cast::<PyUntypedArray>() {
        Ok(array) => array.clone(),
        Err(_) if given.hasattr("iloc")? => given.call_method0("to_numpy")?.cast_into()?,
        Err(_) => return Ok(None),
    };
    if array.dtype().kind() != b'O' {
        return Ok(None);
    }
    let dims = Dims::new(array.shape())?;
    let members: Vec<Any> = array.call_method0("ravel")?.call_method0("tolist")?.extract()?;
    Ok(members.first().is_some_and(is_point_list).then_some((members, dims)))
}

/// Goes down through lists of equal length, to the first point lists that differ.
fn listed<'py>(given: &Any<'py>) -> PyResult<Option<(Vec<Any<'py>>, Dims)>> {
    let (mut members, mut axes) = (vec![given.clone()], Vec::new());
    while axes.len() < MAX_NESTING
        && members.iter().all(is_list)
        && members[0].get_item(0).is_ok_and(|first| is_point_list(&first))
    {
        axes.push(members[0].len()?);
        let dims = Dims::new(&axes)?;
        members = members.iter().map(|list| list.extract::<Vec<Any>>()).collect::<PyResult<Vec<_>>>()?.concat();
        let length = members[0].len()?;
        if members.iter().any(|member| member.len().ok() != Some(length)) {
            return Ok(Some((members, dims)));
        }
    }
    Ok(None)
}

/// Whether it is empty, or its first item has a length too.
fn is_point_list(given: &Any) -> bool {
    given.len().is_ok_and(|length| {
        length == 0
            || given.getattr("ndim").is_ok_and(|rank| rank.ge(2).unwrap_or(false))
            || given.get_item(0).is_ok_and(|item| item.len().is_ok())
    })
}
