//! What `sdfcanvas.datasets` leaves to Rust. It checks the settings before they come here.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::class::Canvas;
use crate::base::error::refuse;
use crate::datasets::shapes::{self, ShapeRow};
use crate::datasets::{Palette, Purpose, Rgb, Rules, Shuffle, leaves};
use crate::python::runtime::jobs;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ShapeSettings {
    seed: u64,
    size: [f64; 2],
    count: [usize; 2],
    radius: [f64; 2],
    min_visible: f64,
    min_contrast: f64,
    unit_areas: Vec<f64>,
    colors: Vec<Rgb>,
    background: Vec<Rgb>,
}

type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// For `RandomShapes`: each scene's background, and a row for each shape.
#[pyfunction]
pub fn _choose_shapes<'py>(
    py: Python<'py>,
    scenes: PyReadonlyArray1<u64>,
    settings: ShapeSettings,
) -> PyResult<(Table<'py, u8>, Table<'py, f64>)> {
    let ShapeSettings { seed, size, count, radius, min_visible, min_contrast, unit_areas, colors, background } =
        settings;
    if unit_areas.is_empty() || count[0] > count[1] {
        refuse!("the settings need a kind of shape, and counts in order");
    }
    let (rules, colors, background) =
        (Rules { size, radius, min_visible, min_contrast }, Palette(colors), Palette(background));
    let (settings, scenes) =
        (shapes::ShapeRecipe { seed, rules, count, unit_areas, colors, background }, scenes.as_slice()?);
    let work = (scenes.len() as u64).saturating_mul(count[1] as u64);
    let (backgrounds, rows) = jobs::run(py, work, |stop| settings.choose(scenes, stop))?;
    let axes = [rows.len(), size_of::<ShapeRow>() / size_of::<f64>()];
    Ok((
        PyArray1::from_vec(py, backgrounds.into_flattened()).reshape([scenes.len(), 3])?,
        PyArray1::from_vec(py, rows.into_flattened()).reshape(axes)?,
    ))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct LeafSettings {
    seed: u64,
    size: [usize; 2],
    count: usize,
    radius: [f64; 2],
    exponent: f64,
    colors: Vec<Rgb>,
}

/// For `DeadLeaves`: a batch with these scenes.
#[pyfunction]
pub fn _draw_leaves(py: Python, scenes: PyReadonlyArray1<u64>, settings: LeafSettings) -> PyResult<Canvas> {
    let LeafSettings { seed, size, count, radius, exponent, colors } = settings;
    let settings = leaves::LeafRecipe { seed, size, count, radius, exponent, colors: Palette(colors) };
    let scenes = scenes.as_slice()?;
    let work = (scenes.len() as u64).saturating_mul(count as u64) / 16;
    Ok(jobs::run(py, work, |stop| settings.draw(scenes, stop))?.into())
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
