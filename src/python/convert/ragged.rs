//! Point lists that differ in length or in number, which NumPy cannot read as one array.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Any, MAX_NESTING, is_list};
use super::numbers::floats;
use crate::base::array::Dims;
use crate::base::error::refuse;
use crate::base::limits;
use crate::base::missing::MISSING;
use crate::base::runtime::reserve;
use crate::scene::shape::Points;

/// The point lists in C order, with `None` where a row is shorter than the others.
type Members<'py> = (Vec<Option<Any<'py>>>, Dims);

/// `None` if `given` is anything else. Short rows are padded with lists of one masked point.
pub fn points(given: &Any) -> PyResult<Option<Points>> {
    let Some((members, lists)) = members(given)? else { return Ok(None) };
    let (mut values, mut starts, mut length) = (Vec::new(), vec![0], 0);
    for (index, member) in members.iter().enumerate() {
        let numbers = member.as_ref().map_or(Ok(vec![MISSING; 2]), |own| list(&lists.label("points", index), own))?;
        if 2 * values.len() + numbers.len() > limits::ELEMENTS {
            refuse!("points has more numbers than the limit of {}", limits::ELEMENTS);
        }
        reserve("the points", &mut values, numbers.len() / 2)?;
        values.extend_from_slice(numbers.as_chunks().0);
        starts.push(values.len());
        length = length.max(numbers.len() / 2);
    }
    Ok(Some(Points { lists, length, values, starts: Some(starts) }))
}

fn list(name: &str, given: &Any) -> PyResult<Vec<f64>> {
    let (numbers, dims) = floats(name, given)?;
    // The last is how OpenCV gives a contour.
    if !matches!(dims.axes(), [0] | [_, 2] | [_, 1, 2]) {
        refuse!("{name} must have shape (P, 2), with an x and a y for each point, not {dims}");
    }
    Ok(numbers)
}

/// The point lists in nested lists if those are ragged, or those in an array or a column of objects.
fn members<'py>(given: &Any<'py>) -> PyResult<Option<Members<'py>>> {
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
    Ok(members.first().is_some_and(is_point_list).then(|| (members.into_iter().map(Some).collect(), dims)))
}

/// Goes down to the point lists.
fn listed<'py>(given: &Any<'py>) -> PyResult<Option<Members<'py>>> {
    let (mut members, mut axes, mut is_ragged) = (vec![Some(given.clone())], Vec::new(), false);
    loop {
        let lengths: Vec<_> = members.iter().flatten().map(|member| member.len().ok()).collect();
        is_ragged |= lengths.iter().any(|&length| length != lengths[0]);
        let holds = |member: &Any| holds_point_lists(member) && (axes.is_empty() || !is_contour(member));
        let first = members.iter().flatten().find(|member| !member.is_empty().unwrap_or(false));
        let longest = lengths.into_iter().collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
        let Some(longest) = longest.filter(|_| axes.len() < MAX_NESTING && first.is_some_and(holds)) else {
            return Ok(if is_ragged { Some((members, Dims::new(&axes)?)) } else { None });
        };
        if !is_ragged && are_like_arrays(&members) {
            return Ok(None);
        }
        axes.push(longest);
        let mut items = Vec::new();
        reserve("the points", &mut items, Dims::new(&axes)?.count())?;
        for (row, member) in members.iter().enumerate() {
            for item in member.iter().map(|own| own.try_iter()).collect::<PyResult<Vec<_>>>()?.into_iter().flatten() {
                items.push(Some(item?));
            }
            items.resize((row + 1) * longest, None);
        }
        members = items;
    }
}

fn are_like_arrays(members: &[Option<Any>]) -> bool {
    let shape = |member: &Option<Any>| Some(member.as_ref()?.cast::<PyUntypedArray>().ok()?.shape().to_vec());
    shape(&members[0]).is_some_and(|first| members.iter().all(|member| shape(member).as_ref() == Some(&first)))
}

fn holds_point_lists(given: &Any) -> bool {
    (is_list(given) || given.is_instance_of::<PyUntypedArray>())
        && given.get_item(0).is_ok_and(|first| is_point_list(&first))
}

/// Whether it has the shape (P, 1, 2).
fn is_contour(given: &Any) -> bool {
    let is_point = |item: PyResult<Any>| {
        item.is_ok_and(|item| item.len().ok() == Some(1) && item.get_item(0).is_ok_and(|own| !is_point_list(&own)))
    };
    let ends = [given.get_item(0), given.get_item(-1)];
    ends.into_iter().all(is_point)
}

/// Whether it is empty, or its first item has a length too.
fn is_point_list(given: &Any) -> bool {
    given.len().is_ok_and(|length| {
        length == 0
            || given.getattr("ndim").is_ok_and(|rank| rank.ge(2).unwrap_or(false))
            || given.get_item(0).is_ok_and(|item| item.len().is_ok())
    })
}
