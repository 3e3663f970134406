//! The Python module `sdfcanvas._native`. Its doc comments are what `help()` shows.

mod annotations;
mod arrays;
mod canvas;
mod colors;
mod datasets;
mod destination;
mod device_array;
mod drawing;
mod engines;
mod errors;
mod exit;
mod exports;
mod fields;
mod flow;
mod font;
mod geojson;
mod geometries;
mod gradients;
mod jobs;
mod leaves;
mod matrices;
mod numbers;
mod options;
mod paint;
mod pickles;
mod pixels;
mod points;
mod ragged;
mod rendering;
mod results;
mod samples;
mod shape;
mod slips;
mod text;
mod texture;

use pyo3::prelude::*;

// Without the GIL, another thread could write to an array while its values are being copied.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        annotations::Annotations,
        canvas::{_load_canvas, _stack, Canvas},
        colors::{Gray, gray},
        datasets::{_choose_shapes, _draw_leaves},
        device_array::DeviceArray,
        engines::{
            _inject_gpu_faults, _pinned_renders, _stage_seconds, _uploaded_bytes, EngineInfo, adapters, engine_info,
            get_num_threads, release_memory, set_num_threads,
        },
        errors::{EngineError, UsageWarning},
        font::{_load_font, PyFont},
        geometries::geometries,
        gradients::{_load_gradient, DistanceGradient, LinearGradient, PyGradient, RadialGradient},
        leaves::{
            _load_shape, Arc, Bezier, Box, Circle, Ellipse, Line, Path, Pie, Polygon, RegularPolygon, Star, Stroke,
        },
        rendering::{_decode_png, _encode_pngs},
        shape::PyShape,
        text::Text,
        texture::{_load_texture, PyTexture},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        super::exit::stop_jobs_at_exit(module.py());
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
