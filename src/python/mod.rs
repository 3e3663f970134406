//! The Python module `sdfcanvas._native`. Its doc comments are what `help()` shows.

mod canvas;
mod convert;
mod kinds;
mod labels;
mod paint;
mod results;
mod runtime;
mod shape;
mod transforms;

use pyo3::prelude::*;

use self::kinds::leaves::add_classes;
use self::runtime::stop_jobs_at_exit;

// Without the GIL, another thread could write to an array while its values are being copied.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        canvas::class::{_load_canvas, _stack, Canvas},
        canvas::datasets::{_choose_shapes, _draw_leaves, _fill_uniform, _shuffle},
        canvas::rendering::{_decode_png, _encode_pngs},
        convert::colors::{Gray, gray},
        kinds::font::{_load_font, PyFont},
        kinds::geometries::geometries,
        kinds::leaves::_load_shape,
        labels::annotations::Annotations,
        paint::gradients::{_load_gradient, DistanceGradient, LinearGradient, PyGradient, RadialGradient},
        paint::texture::{_load_texture, PyTexture},
        results::device_array::DeviceArray,
        results::engines::{
            _inject_gpu_faults, _pinned_renders, _routes, _stage_seconds, _uploaded_bytes, EngineInfo, adapters,
            engine_info, get_num_threads, release_memory, set_num_threads,
        },
        runtime::errors::{EngineError, UsageWarning},
        shape::PyShape,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        super::stop_jobs_at_exit(module.py());
        super::add_classes(module)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        // The package offers these as its own.
        let mut public: Vec<String> = module.index()?.extract()?;
        public.retain(|name| name == "__version__" || !(name.starts_with('_') || name == "Gray"));
        module.setattr("__all__", public)
    }
}
