//! Images, as `Canvas.from_array` and `Texture` take them.

use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Any, Meaning, Untyped, read, with_values};
use crate::base::array::tuple;
use crate::base::error::{Result, refuse};

pub struct GivenPixels<'py> {
    name: &'static str,
    array: Untyped<'py>,
    /// The number of images, their height and their width.
    pub size: [usize; 3],
    pub channels: usize,
}

impl<'py> GivenPixels<'py> {
    /// `for_many` says what to pass for an image axis in front. Masked pixels become transparent.
    pub fn read(name: &'static str, given: &Any<'py>, has_image_axis: bool, for_many: &str) -> PyResult<Self> {
        let found = read(name, given, Meaning::Pixels)?;
        let axes = found.array.shape();
        let (height, width, mut channels) = match axes.get(usize::from(has_image_axis)..) {
            Some(&[height, width]) => (height, width, 1),
            Some(&[height, width, channels @ 1..=4]) => (height, width, channels),
            _ if has_image_axis => {
                refuse!("{name} must have shape (N, H, W) or (N, H, W, C) with C from 1 to 4, not {}", tuple(axes))
            }
            _ => refuse!(
                "{name} must have shape (H, W) or (H, W, C) with C from 1 to 4, not {}; for many images, pass {for_many}, \
                 and for (C, H, W), move the channels last",
                tuple(axes)
            ),
        };
        let mut array = found.array.clone();
        if let Some(mask) = &found.mask {
            let helpers = given.py().import("sdfcanvas._arrays")?;
            array = helpers.call_method1("with_alpha", (array, mask, channels))?.cast_into()?;
            channels = channels.next_multiple_of(2);
        }
        Ok(Self { name, array, size: [if has_image_axis { axes[0] } else { 1 }, height, width], channels })
    }

    /// Calls the one of these that takes the samples.
    pub fn with_samples<T>(
        &self,
        bytes: impl FnOnce(&[u8]) -> Result<T>,
        shorts: impl FnOnce(&[u16]) -> Result<T>,
        floats: impl FnOnce(&[f32]) -> Result<T>,
    ) -> PyResult<T> {
        let Self { name, array, .. } = self;
        Ok(match (array.dtype().kind(), array.dtype().itemsize()) {
            (b'u', 1) => with_values(name, array, bytes)??,
            (b'u', 2) => with_values(name, array, shorts)??,
            (b'f' | b'b', _) => with_values(name, array, floats)??,
            _ => {
                refuse!(
                    "{name} must have dtype uint8, uint16 or float, not {}; convert it with astype (full scale is \
                     255, 65535 and 1 respectively)",
                    array.dtype()
                )
            }
        })
    }
}
