//! What `sdfcanvas.datasets` leaves to Rust. It checks the settings before they come here.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::class::Canvas;
use crate::base::error::refuse;
use crate::datasets::leaves::LeafRecipe;
use crate::datasets::shapes::{ShapeRecipe, ShapeRow};
use crate::datasets::{Palette, Purpose, Rules, Shuffle};
use crate::python::convert::Any;
use crate::python::runtime::jobs;

/// A struct with the items of a dictionary that its fields name, and then any other fields.
macro_rules! from_items {
    ($settings:ident => $name:ident { $($item:ident),+ $(; $($field:ident),+)? }) => {
        $name { $($item: $settings.get_item(stringify!($item))?.extract()?,)+ $($($field),+)? }
    };
}

fn palette(settings: &Any, name: &str) -> PyResult<Palette> {
    settings.get_item(name)?.extract().map(Palette)
}

type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// For `RandomShapes`: each scene's background, and a row for each shape.
#[pyfunction]
pub fn _choose_shapes<'py>(
    py: Python<'py>,
    scenes: PyReadonlyArray1<u64>,
    settings: &Any,
) -> PyResult<(Table<'py, u8>, Table<'py, f64>)> {
    let (scenes, rules) =
        (scenes.as_slice()?, from_items!(settings => Rules { size, radius, min_visible, min_contrast }));
    let (colors, background) = (palette(settings, "colors")?, palette(settings, "background")?);
    let recipe = from_items!(settings => ShapeRecipe { seed, count, unit_areas; rules, colors, background });
    if recipe.unit_areas.is_empty() || recipe.count[0] > recipe.count[1] {
        refuse!("the settings need a kind of shape, and counts in order");
    }
    let work = (scenes.len() as u64).saturating_mul(recipe.count[1] as u64);
    let (backgrounds, rows) = jobs::run(py, work, |stop| recipe.choose(scenes, stop))?;
    let axes = [rows.len(), size_of::<ShapeRow>() / size_of::<f64>()];
    Ok((
        PyArray1::from_vec(py, backgrounds.into_flattened()).reshape([scenes.len(), 3])?,
        PyArray1::from_vec(py, rows.into_flattened()).reshape(axes)?,
    ))
}

/// For `DeadLeaves`: a batch with these scenes.
#[pyfunction]
pub fn _draw_leaves(py: Python, scenes: PyReadonlyArray1<u64>, settings: &Any) -> PyResult<Canvas> {
    let (scenes, colors) = (scenes.as_slice()?, palette(settings, "colors")?);
    let recipe = from_items!(settings => LeafRecipe { seed, size, count, radius, exponent; colors });
    let work = (scenes.len() as u64).saturating_mul(recipe.count as u64) / 16;
    Ok(jobs::run(py, work, |stop| recipe.draw(scenes, stop))?.into())
}

/// Fills an equal part of `out` for each scene, with its numbers from 0 up to 1.
#[pyfunction]
pub fn _fill_uniform(
    mut out: PyReadwriteArray1<f64>,
    scenes: PyReadonlyArray1<u64>,
    seed: u64,
    purpose: &str,
) -> PyResult<()> {
    let (out, scenes, purpose) = (out.as_slice_mut()?, scenes.as_slice()?, Purpose::new(seed, purpose));
    let count = out.len().checked_div(scenes.len()).unwrap_or(0).max(1);
    for (row, &scene) in out.chunks_mut(count).zip(scenes) {
        let numbers = purpose.of(scene);
        row.iter_mut().enumerate().for_each(|(position, value)| *value = numbers.uniform(position));
    }
    Ok(())
}

/// Replaces each place by what a random order of `range(length)` has there.
#[pyfunction]
pub fn _shuffle(mut places: PyReadwriteArray1<i64>, length: u64, seed: u64) -> PyResult<()> {
    let order = Shuffle::new(seed, length);
    for place in places.as_slice_mut()? {
        if *place as u64 >= length {
            refuse!("the places must be below {length}, not {place}");
        }
        *place = order.at(*place as u64) as i64;
    }
    Ok(())
}
