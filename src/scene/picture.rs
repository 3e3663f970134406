//! The pixels that a canvas starts from.

use crate::base::color::Rgba;
use crate::base::error::{Result, refuse};
use crate::base::rule::number;

#[derive(Debug, Clone)]
pub enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

/// Images in C order, with straight alpha.
#[derive(Debug, Clone)]
pub struct Picture {
    /// Grey, grey and alpha, RGB or RGBA.
    pub channels: usize,
    pub samples: Samples,
}

impl Picture {
    fn length(&self) -> usize {
        match &self.samples {
            Samples::U8(samples) => samples.len(),
            Samples::U16(samples) => samples.len(),
            Samples::F32(samples) => samples.len(),
        }
    }

    #[inline]
    fn sample(&self, index: usize) -> f32 {
        match &self.samples {
            Samples::U8(samples) => f32::from(samples[index]) / 255.0,
            Samples::U16(samples) => f32::from(samples[index]) / 65535.0,
            Samples::F32(samples) => samples[index],
        }
    }

    /// The pixel at this position among the pixels of all images.
    #[inline]
    pub fn pixel(&self, position: usize) -> Rgba {
        let sample = |channel: usize| self.sample(position * self.channels + channel);
        match self.channels {
            1 => [sample(0), sample(0), sample(0), 1.0],
            2 => [sample(0), sample(0), sample(0), sample(1)],
            3 => [sample(0), sample(1), sample(2), 1.0],
            _ => [sample(0), sample(1), sample(2), sample(3)],
        }
    }

    pub(super) fn is_opaque(&self) -> bool {
        let mut alphas = (self.channels - 1..self.length()).step_by(self.channels);
        self.channels % 2 == 1 || alphas.all(|index| self.sample(index) == 1.0)
    }

    /// Returns whether all values are from 0 to 1.
    pub(super) fn check(&self, [images, height, width]: [usize; 3]) -> Result<bool> {
        if !(1..=4).contains(&self.channels)
            || (images * height * width).checked_mul(self.channels) != Some(self.length())
        {
            refuse!("image does not have the size of its canvas");
        }
        let Samples::F32(samples) = &self.samples else { return Ok(true) };
        check_floats("image", samples, [images, height, width], self.channels)
    }

    /// Pictures of the same kind can be joined.
    pub(super) fn kind(&self) -> (usize, std::mem::Discriminant<Samples>) {
        (self.channels, std::mem::discriminant(&self.samples))
    }

    pub(super) fn join<'a>(mut pictures: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut joined = pictures.next()?.clone();
        for picture in pictures {
            match (&mut joined.samples, &picture.samples) {
                (Samples::U8(all), Samples::U8(more)) => all.extend(more),
                (Samples::U16(all), Samples::U16(more)) => all.extend(more),
                (Samples::F32(all), Samples::F32(more)) => all.extend(more),
                _ => return None,
            }
        }
        Some(joined)
    }

    pub(super) fn select(&self, images: &[u32], of: usize) -> Self {
        fn some<T: Copy>(samples: &[T], images: &[u32], of: usize) -> Vec<T> {
            let length = samples.len() / of.max(1);
            images.iter().map(|&image| &samples[image as usize * length..][..length]).collect::<Vec<_>>().concat()
        }
        let samples = match &self.samples {
            Samples::U8(samples) => Samples::U8(some(samples, images, of)),
            Samples::U16(samples) => Samples::U16(some(samples, images, of)),
            Samples::F32(samples) => Samples::F32(some(samples, images, of)),
        };
        Self { channels: self.channels, samples }
    }
}

/// Returns whether all values are from 0 to 1. Others must be finite, and no alpha.
pub(super) fn check_floats(
    name: &str,
    samples: &[f32],
    [images, height, width]: [usize; 3],
    channels: usize,
) -> Result<bool> {
    let mut in_range = true;
    for (index, &value) in samples.iter().enumerate().filter(|(_, value)| !(0.0..=1.0).contains(*value)) {
        if !value.is_finite() || (channels.is_multiple_of(2) && index % channels == channels - 1) {
            let wanted = if value.is_finite() { "an alpha from 0 to 1" } else { "finite" };
            let (row, rest) = (index / (width * channels), index % (width * channels));
            let at = [row / height, row % height, rest / channels, rest % channels];
            let at = &at[usize::from(images == 1)..if channels == 1 { 3 } else { 4 }];
            refuse!("{name}{at:?} must be {wanted}, not {}", number(value.into()));
        }
        in_range = false;
    }
    Ok(in_range)
}
