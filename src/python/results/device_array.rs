//! A result that stays on the GPU.

use std::sync::Arc;

use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDevice};
use dlpark::metadata::Dynamic;
use dlpark::python::ExportRequest;
use dlpark::{DlpackFlags, Managed, ManagedTensorBase};
use numpy::PyArrayDescr;
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::allocation;
use crate::base::array::tuple;
use crate::base::choice::Choice;
use crate::base::error::refuse;
use crate::base::format::Dtype;
use crate::engine::gpu::CudaBlock;
use crate::python::convert::Any;
use crate::python::runtime::errors::wrong_type;

/// Where a result is wanted.
pub enum Place {
    Host,
    /// With CUDA's number for the device, if one is given.
    Cuda(Option<usize>),
}

impl Place {
    /// From a name, or from what prints as one, such as a `torch.device`.
    pub fn parse(given: Option<&Any>) -> PyResult<Self> {
        let Some(given) = given else { return Ok(Self::Host) };
        let name = given.str()?.to_cow()?.trim().to_ascii_lowercase();
        Ok(match (name.as_str(), name.strip_prefix("cuda:").map(str::parse)) {
            ("cpu", _) => Self::Host,
            ("cuda", _) => Self::Cuda(None),
            (_, Some(Ok(ordinal))) => Self::Cuda(Some(ordinal)),
            _ if !given.is_instance_of::<pyo3::types::PyString>() => {
                Err(wrong_type("device", "a string or None", given))?
            }
            _ => refuse!("device must be one of \"cpu\", \"cuda\", \"cuda:0\", \"cuda:1\" and so on, not {name:?}"),
        })
    }
}

/// An array in GPU memory, as returned with `device="cuda"` by `render`, `distance` and annotations.
///
/// Pass it to `torch.from_dlpack`, `cupy.from_dlpack` or `jax.numpy.from_dlpack` to use it without a copy, or to
/// `np.asarray` to copy it to the host. The values are ready to use at once. Later renders do not reuse the memory
/// while this array, or any array that shares it, exists.
#[pyclass(frozen, module = "sdfcanvas")]
pub struct DeviceArray {
    pub block: Arc<CudaBlock>,
    pub axes: Vec<usize>,
    pub dtype: Dtype,
}

#[pymethods]
impl DeviceArray {
    /// The shape of the array, as a tuple. The array is C-contiguous.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.axes)
    }

    /// The type of the values, as a NumPy dtype.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDescr>> {
        PyArrayDescr::new(py, self.dtype.name())
    }

    /// The CUDA device that holds the array, such as "cuda:0".
    #[getter]
    fn device(&self) -> String {
        format!("cuda:{}", self.block.ordinal)
    }

    fn __repr__(&self) -> String {
        format!("<DeviceArray {} {} on {}>", tuple(&self.axes), self.dtype.name(), self.device())
    }

    fn __dlpack_device__(&self) -> (u32, i32) {
        (self.location().device_type.0, self.location().device_id)
    }

    /// Copies the values to a NumPy array on the host.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(&self, py: Python<'py>, dtype: Option<Any<'py>>, copy: Option<bool>) -> PyResult<Any<'py>> {
        if copy == Some(false) {
            refuse!(
                "copy=False is not possible: the array is on {}, so NumPy has to copy it to the host",
                self.device()
            );
        }
        let bytes = self.axes.iter().product::<usize>() * self.dtype.bytes();
        let pixels = allocation::filled::<u8>(py, &[bytes], None, 0, |_, out| self.block.read(out))?;
        let pixels = pixels.call_method1("view", (self.dtype.name(),))?.call_method1("reshape", (self.shape(py)?,))?;
        dtype.map_or(Ok(pixels.clone()), |dtype| pixels.call_method1("astype", (dtype,)))
    }

    /// Exports the array through DLPack, without a copy.
    ///
    /// Rendering has already finished, so the values are ready on any stream. After the last reference is dropped,
    /// the memory stays valid until the kernels that were queued by then, on any stream, have run.
    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__(
        &self,
        py: Python,
        stream: Option<&Any>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(u32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Py<PyAny>> {
        let request = ExportRequest::parse(stream, max_version, dl_device, copy)?;
        request.export_zero_copy(py, self.location(), DlpackFlags::empty(), || self.lend(), || self.lend())
    }
}

impl DeviceArray {
    fn location(&self) -> DLDevice {
        DLDevice::cuda(self.block.ordinal as i32)
    }

    fn lend<M: ManagedTensorBase>(&self) -> PyResult<Managed<M>> {
        let code = match self.dtype {
            Dtype::U8 | Dtype::U16 => DLDataTypeCode::UINT,
            Dtype::F16 | Dtype::F32 => DLDataTypeCode::FLOAT,
            Dtype::I32 => DLDataTypeCode::INT,
        };
        let tensor = Dynamic::compact(&self.axes[..]).initialize_as::<M>(self.block.clone());
        let mut tensor = tensor.map_err(|error| PyBufferError::new_err(error.to_string()))?;
        tensor
            .set_data(std::ptr::without_provenance_mut(self.block.lend() as usize))
            .set_device(self.location())
            .set_dtype(DLDataType::scalar(code, 8 * self.dtype.bytes() as u8));
        // SAFETY: the block has these axes in C order, and the tensor keeps it alive.
        Ok(unsafe { tensor.finish() })
    }
}
