//! Affine maps, as arrays or as the `Affine` objects of rasterio and the affine package.

use pyo3::prelude::*;

use super::arrays::{Any, is_list};
use super::numbers::floats;
use crate::base::array::{Array, Dims};
use crate::base::error::refuse;
use crate::base::tolerance::ROUNDING;

/// The first two rows, if `given` is an `Affine`.
fn affine_rows(given: &Any) -> Option<[f64; 6]> {
    let mut rows = [0.0; 6];
    for (value, name) in rows.iter_mut().zip(["a", "b", "c", "d", "e", "f"]) {
        *value = given.getattr_opt(name).ok()??.extract().ok()?;
    }
    Some(rows)
}

/// 3 x 3, row by row.
pub fn matrices(name: &str, given: &Any) -> PyResult<Array<[f64; 9]>> {
    let full = |rows: &[f64]| std::array::from_fn(|i| rows.get(i).copied().unwrap_or(f64::from(i == 8)));
    if let Some(rows) = affine_rows(given) {
        return Ok(Array::Scalar(full(&rows)));
    }
    if is_list(given)
        && let Some(all) =
            given.try_iter()?.map(|item| Some(full(&affine_rows(&item.ok()?)?))).collect::<Option<Vec<_>>>()
        && !all.is_empty()
    {
        return Ok(Array::new(Dims::new(&[all.len()])?, all)?);
    }
    let (values, dims) = floats(name, given)?;
    let [each @ .., rows @ (2 | 3), 3] = dims.axes() else {
        let hint = match dims.axes() {
            [6] => "; libraries order six numbers differently, so write Affine(*numbers) or Affine.from_gdal(*numbers)",
            _ => "",
        };
        refuse!("{name} must have shape (..., 2, 3) or (..., 3, 3), or be an Affine, not {dims}{hint}");
    };
    Ok(Array::new(Dims::new(each)?, values.chunks(3 * rows).map(full).collect())?)
}

/// The extent of a canvas whose pixels `transform` maps to its units.
pub fn extent_of(transform: &Any, width: usize, height: usize) -> PyResult<[f64; 4]> {
    let Array::Scalar(matrix @ [a, b, left, d, e, top, ..]) = matrices("transform", transform)? else {
        refuse!("transform must be one Affine or matrix, not an array of them");
    };
    // Files often have rounding errors in place of these zeros.
    let is_upright = (b * height as f64).abs() <= ROUNDING * a.abs() && (d * width as f64).abs() <= ROUNDING * e.abs();
    if !is_upright || matrix[6..] != [0.0, 0.0, 1.0] {
        refuse!(
            "transform must be north-up, with no rotation or shear, not {:?}; for a rotated or sheared grid, omit \
             transform and draw shape.transform(~transform)",
            &matrix[..6]
        );
    }
    let extent = [left, left + a * width as f64, top + e * height as f64, top];
    if !extent.iter().all(|side| side.is_finite()) || extent[0] == extent[1] || extent[2] == extent[3] {
        refuse!("transform must be finite, with a pixel width and height that are not zero, not {:?}", &matrix[..6]);
    }
    Ok(extent)
}
