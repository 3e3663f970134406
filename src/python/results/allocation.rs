//! The arrays that jobs fill.

use numpy::ndarray::{ArrayViewMut, IxDyn};
use numpy::{Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::base::array::tuple;
use crate::base::error::{Error, Result, refuse};
use crate::base::format::Format;
use crate::base::limits;
use crate::base::runtime::Stop;
use crate::base::runtime::memory::MemoryBlock;
use crate::encoding::View;
use crate::python::convert::Any;
use crate::python::runtime::errors::wrong_type;
use crate::python::runtime::{guard_thread, jobs};
use crate::scene::Scene;

/// A smaller result takes NumPy's own memory.
const POOLED_BYTES: usize = 256 << 10;

/// The base of a large result, which gives its memory back when the last view of it dies.
#[pyclass(frozen, module = "sdfcanvas._native")]
struct Memory(#[expect(dead_code, reason = "it is only owned")] MemoryBlock);

/// The size of a result, if it is within the limit.
pub fn checked_bytes(axes: &[usize], value_bytes: usize) -> Result<usize> {
    let bytes = axes.iter().fold(value_bytes as u128, |bytes, &axis| bytes.saturating_mul(axis as u128));
    if bytes > limits::RESULT_BYTES {
        let message =
            format!("a result of shape {} needs {bytes} bytes, and the limit is {}", tuple(axes), limits::RESULT_BYTES);
        return Err(Error::Memory(message));
    }
    Ok(bytes as usize)
}

fn allocate<'py, T: Element + bytemuck::Pod>(py: Python<'py>, axes: &[usize]) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let bytes = checked_bytes(axes, size_of::<T>())?;
    if bytes < POOLED_BYTES {
        return Ok(PyArrayDyn::zeros(py, axes, false));
    }
    let mut block = MemoryBlock::new(bytes)?;
    let start = bytemuck::cast_slice_mut::<u8, T>(block.bytes()).as_mut_ptr();
    let base = Bound::new(py, Memory(block))?.into_any();
    // SAFETY: the block has room for these axes, its pages never move, and the array keeps it alive.
    Ok(unsafe { PyArrayDyn::borrow_from_array(&ArrayViewMut::from_shape_ptr(IxDyn(axes), start), base) })
}

fn checked_out<'py, T: Element>(out: &Any<'py>, axes: &[usize]) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let array = out.cast::<PyUntypedArray>().map_err(|_| wrong_type("out", "a NumPy array", out))?;
    let dtype = T::get_dtype(out.py());
    if array.shape() != axes || !array.dtype().is_equiv_to(&dtype) {
        refuse!(
            "out must have shape {} and dtype {dtype}, not {} and {}",
            tuple(axes),
            tuple(array.shape()),
            array.dtype()
        );
    }
    if !array.is_c_contiguous() || !array.is_aligned() || !out.getattr("flags")?.getattr("writeable")?.is_truthy()? {
        refuse!("out must be C-contiguous, aligned and writable");
    }
    Ok(array.cast()?.clone())
}

/// Runs a job that writes every value of `out`, or of a new array. `work` leaves out that of the values.
pub fn filled<'py, T: Element + bytemuck::Pod>(
    py: Python<'py>,
    axes: &[usize],
    out: Option<&Any<'py>>,
    work: u64,
    job: impl FnOnce(&Stop, &mut [T]) -> Result<()> + Send,
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    guard_thread();
    let array = out.map_or_else(|| allocate(py, axes), |out| checked_out(out, axes))?;
    let Ok(mut borrowed) = array.try_readwrite() else { refuse!("out is being filled by another thread") };
    let values = borrowed.as_slice_mut()?;
    jobs::run(py, work.saturating_add((size_of_val(values) / 1024) as u64), |stop| job(stop, values))?;
    drop(borrowed);
    Ok(array)
}

/// The array, or its value if it has no axes, as NumPy's own functions return.
pub fn unwrapped(array: Bound<'_, PyArrayDyn<f64>>) -> PyResult<Any<'_>> {
    if array.ndim() == 0 { array.get_item(()) } else { Ok(array.into_any()) }
}

/// The axes of a result in this format.
pub fn axes(scene: &Scene, view: &View, format: Format) -> Vec<usize> {
    scene.sheet().batch.into_iter().chain(format.axes(view.columns.len(), view.rows.len())).collect()
}
