//! Where a job's result goes: into a NumPy array, or into a `DeviceArray`.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::allocation::{checked_bytes, filled};
use super::device_array::DeviceArray;
use crate::base::error::Result;
use crate::base::format::Dtype;
use crate::base::runtime::Stop;
use crate::engine::gpu::CudaDevice;
use crate::engine::{self, Engine};
use crate::output::render::Sink;
use crate::python::convert::Any;
use crate::python::runtime::errors::warn;
use crate::python::runtime::jobs;

/// Where a result is wanted, and what renders it.
#[derive(Clone, Copy)]
pub enum Destination {
    Host(Engine),
    Cuda(CudaDevice),
}

impl Destination {
    pub fn engine(self) -> Engine {
        match self {
            Self::Host(engine) => engine,
            Self::Cuda(device) => Engine::Gpu(device.adapter),
        }
    }

    /// Runs a job for an engine, as [`filled`] does. On CUDA it gives a `DeviceArray`.
    pub fn render<'py>(
        self,
        py: Python<'py>,
        (axes, dtype): (Vec<usize>, Dtype),
        out: Option<&Any<'py>>,
        work: u64,
        job: impl FnOnce(&Stop, Sink) -> Result<()> + Send,
    ) -> PyResult<Any<'py>> {
        if let Self::Cuda(device) = self {
            let mut block = None;
            checked_bytes(&axes, dtype.bytes())?;
            jobs::run(py, u64::MAX, |stop| job(stop, Sink::Cuda(device, &mut block)))?;
            return block.map(|block| DeviceArray { block: block.into(), axes, dtype }).into_bound_py_any(py);
        }
        macro_rules! filled {
            ($value:ty) => {{
                let job = |stop: &Stop, out: &mut [$value]| {
                    job(stop, Sink::Host(self.engine(), bytemuck::cast_slice_mut(out)))
                };
                filled(py, &axes, out, work, job).map(Bound::into_any)
            }};
        }
        let result = match dtype {
            Dtype::U8 => filled!(u8),
            Dtype::U16 => filled!(u16),
            Dtype::F16 => filled!(half::f16),
            Dtype::F32 => filled!(f32),
            Dtype::I32 => filled!(i32),
        };
        engine::take_warnings().iter().try_for_each(|message| warn(py, message)).and(result)
    }
}
