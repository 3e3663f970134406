//! Arrays of real or complex numbers that are read where they lie, and never taken for colours.

use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods, npyffi};
use pyo3::prelude::*;

use super::arrays::{Any, Meaning, Untyped, Values, read};
use crate::base::array::Dims;
use crate::base::strided::{Strided, Strides};
use crate::python::runtime::errors::wrong_type;

const WANTED: &str = "real or complex numbers";

pub struct GivenSamples<'py>(Values<'py>);

impl<'py> GivenSamples<'py> {
    pub fn new(name: &str, given: &Any<'py>) -> PyResult<Self> {
        let samples = Self(read(name, given, Meaning::Values)?);
        let dtype = samples.0.array.dtype();
        match (dtype.kind(), dtype.itemsize()) {
            (b'b' | b'i' | b'u' | b'f', ..=8) | (b'c', ..=16) => Ok(samples),
            (b'f', _) => samples.cast("float64"),
            (b'c', _) => samples.cast("complex128"),
            (b'O', _) => {
                let numbers = given.py().import("sdfcanvas._arrays")?.call_method1("from_objects", (&samples.0.array,));
                let array = numbers.map_err(|_| wrong_type(name, WANTED, given))?.cast_into()?;
                Ok(Self(Values { array, ..samples.0 }))
            }
            _ => Err(wrong_type(name, WANTED, given)),
        }
    }

    pub fn shape(&self) -> &[usize] {
        self.0.array.shape()
    }

    pub fn is_complex(&self) -> bool {
        self.0.array.dtype().kind() == b'c'
    }

    /// Whether they are float32 or complex64.
    pub fn is_single(&self) -> bool {
        let dtype = self.0.array.dtype();
        matches!((dtype.kind(), dtype.itemsize()), (b'f', 4) | (b'c', 8))
    }

    pub fn is_zero(&self) -> PyResult<bool> {
        Ok(self.0.mask.is_none() && !self.0.array.call_method0("any")?.is_truthy()?)
    }

    fn cast(self, dtype: &str) -> PyResult<Self> {
        Ok(Self(Values { array: self.0.array.call_method1("astype", (dtype,))?.cast_into()?, ..self.0 }))
    }

    pub fn into_complex(self) -> PyResult<Self> {
        if self.is_complex() { Ok(self) } else { self.cast("complex128") }
    }

    /// A view with these axes, or `None` if they do not broadcast to them.
    pub fn broadcast(&self, axes: &[usize]) -> PyResult<Option<Self>> {
        let mut pairs = self.shape().iter().rev().zip(axes.iter().rev());
        if self.shape().len() > axes.len() || pairs.any(|(own, wanted)| *own != 1 && own != wanted) {
            return Ok(None);
        }
        let numpy = self.0.array.py().import("numpy")?;
        let view = |array: &Untyped<'py>| PyResult::Ok(numpy.call_method1("broadcast_to", (array, axes))?.cast_into()?);
        Ok(Some(Self(Values { array: view(&self.0.array)?, mask: self.0.mask.as_ref().map(view).transpose()? })))
    }

    /// With the first `indexed` axes as the last ones of an index, and the others as channels.
    pub fn strided(&self, indexed: usize) -> PyResult<Strided<'_>> {
        let Values { array, mask } = &self.0;
        let dtype = array.dtype();
        let parts = |step: usize| if self.is_complex() { vec![0, step as isize] } else { vec![0] };
        let mask = mask.as_ref().map(|mask| layout(mask, indexed, parts(0))).transpose()?;
        let is_big_endian = (dtype.is_native_byteorder() == Some(false)) != cfg!(target_endian = "big");
        let values = layout(array, indexed, parts(dtype.itemsize() / 2))?;
        Strided::new(values, (dtype.kind(), dtype.itemsize(), is_big_endian), mask)
            .ok_or_else(|| wrong_type("the array", WANTED, array))
    }
}

/// `parts` has the offset of each part of one number.
fn layout<'a>(array: &'a Untyped, indexed: usize, parts: Vec<isize>) -> PyResult<Strides<'a>> {
    let axes = || array.shape().iter().zip(array.strides()).map(|(&length, &stride)| (length as isize, stride));
    Dims::new(&array.shape()[indexed..])?;
    let channels = axes().skip(indexed).rev().fold(parts, |inner, (length, stride)| {
        (0..length).flat_map(|index| inner.iter().map(move |offset| index * stride + offset)).collect()
    });
    let mut strides = [0; 3];
    strides[3 - indexed..].copy_from_slice(&array.strides()[..indexed]);
    if array.is_empty() {
        return Ok(Strides { bytes: &[], origin: 0, strides, channels });
    }
    let reaches = || axes().map(|(length, stride)| (length - 1) * stride);
    let (low, high): (isize, isize) =
        (reaches().map(|reach| reach.min(0)).sum(), reaches().map(|reach| reach.max(0)).sum());
    let length = (high - low) as usize + array.dtype().itemsize();
    // SAFETY: these bytes run from the array's lowest value to its highest, so they lie in the one buffer that it views,
    // which it keeps alive. As with NumPy's own functions, another thread must not write to it meanwhile.
    let bytes = unsafe {
        let first = (*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data;
        std::slice::from_raw_parts(first.offset(low).cast(), length)
    };
    Ok(Strides { bytes, origin: -low, strides, channels })
}
