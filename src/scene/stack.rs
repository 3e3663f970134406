//! The images of a texture, laid out as both engines sample them.

use std::sync::OnceLock;

use kurbo::BezPath;

use super::picture::{Picture, Samples, check_floats};
use crate::base::color::Rgba;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::{reserved_vec, unique_id};

/// What a texel is, in words of 32 bits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TexelFormat {
    /// One word of RGBA, with red in the low byte.
    Bytes,
    /// One float.
    Grey,
    /// Four floats.
    Colors,
}

impl TexelFormat {
    pub fn words(self) -> usize {
        if self == Self::Colors { 4 } else { 1 }
    }
}

/// The type of the samples that a stack was made from.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Depth {
    U8,
    U16,
    F32,
}

/// Images of one size, with straight alpha.
#[derive(Debug)]
pub struct Stack {
    pub id: u64,
    pub images: usize,
    pub height: usize,
    pub width: usize,
    pub format: TexelFormat,
    words: Vec<u32>,
    /// For each image.
    pub opaque: Vec<bool>,
    /// Whether all are.
    pub is_opaque: bool,
    /// Whether all values are from 0 to 1.
    pub is_in_range: bool,
    /// What it was made from, so that its pickle is no larger than that.
    source: (usize, Depth),
    pub(super) silhouettes: Silhouettes,
}

/// The channels of a pixel as RGBA.
#[inline]
fn spread<T: Copy>(pixel: &[T], full: T) -> [T; 4] {
    match *pixel {
        [grey] => [grey, grey, grey, full],
        [grey, alpha] => [grey, grey, grey, alpha],
        [r, g, b] => [r, g, b, full],
        [r, g, b, alpha, ..] => [r, g, b, alpha],
        [] => [full; 4],
    }
}

/// `size` is the number of images, their height and their width. Each pixel has from 1 to 4 `channels`.
impl Stack {
    pub fn of_bytes(samples: &[u8], size: [usize; 3], channels: usize) -> Result<Self> {
        let mut words = room(samples.len(), size, channels, TexelFormat::Bytes)?;
        let word = |pixel: &[u8]| u32::from_le_bytes(spread(pixel, u8::MAX));
        // Each arm has a constant length, which lets the compiler vectorise it.
        match channels {
            1 => words.extend(samples.chunks_exact(1).map(word)),
            2 => words.extend(samples.chunks_exact(2).map(word)),
            3 => words.extend(samples.chunks_exact(3).map(word)),
            _ => words.extend(samples.chunks_exact(4).map(word)),
        }
        Ok(Self::new(words, size, TexelFormat::Bytes, (channels, Depth::U8), true))
    }

    pub fn of_shorts(samples: &[u16], size: [usize; 3], channels: usize) -> Result<Self> {
        Self::of_numbers(samples, size, (channels, Depth::U16), true, |sample| f32::from(sample) / 65535.0)
    }

    pub fn of_floats(samples: &[f32], size: [usize; 3], channels: usize) -> Result<Self> {
        let stack = Self::of_numbers(samples, size, (channels, Depth::F32), true, |sample| sample)?;
        Ok(Self { is_in_range: check_floats("pixels", samples, size, channels)?, ..stack })
    }

    pub fn of_picture(Picture { channels, samples }: &Picture, size: [usize; 3]) -> Result<Self> {
        match samples {
            Samples::U8(samples) => Self::of_bytes(samples, size, *channels),
            Samples::U16(samples) => Self::of_shorts(samples, size, *channels),
            Samples::F32(samples) => Self::of_floats(samples, size, *channels),
        }
    }

    /// One image, whose values are not checked.
    pub fn of_colors(colors: &[Rgba], [width, height]: [usize; 2]) -> Result<Self> {
        Self::of_numbers(colors.as_flattened(), [1, height, width], (4, Depth::F32), false, |sample| sample)
    }

    fn of_numbers<T: Copy>(
        samples: &[T],
        size: [usize; 3],
        source: (usize, Depth),
        is_in_range: bool,
        value: impl Fn(T) -> f32,
    ) -> Result<Self> {
        let format = if source.0 == 1 { TexelFormat::Grey } else { TexelFormat::Colors };
        let mut words = room(samples.len(), size, source.0, format)?;
        match source.0 {
            1 | 4 => words.extend(samples.iter().map(|&sample| value(sample).to_bits())),
            channels => words.extend(samples.chunks_exact(channels).flat_map(|pixel| {
                let values = [0, 1, 2].map(|channel| value(pixel[channel % channels]));
                spread(&values[..channels], 1.0).map(f32::to_bits)
            })),
        }
        Ok(Self::new(words, size, format, source, is_in_range))
    }

    fn new(
        words: Vec<u32>,
        [images, height, width]: [usize; 3],
        format: TexelFormat,
        source: (usize, Depth),
        is_in_range: bool,
    ) -> Self {
        let is_opaque = |image: &[u32]| match format {
            _ if source.0 % 2 == 1 => true,
            TexelFormat::Bytes => image.iter().fold(u32::MAX, |all, word| all & word) >> 24 == 255,
            _ => image.as_chunks::<4>().0.iter().all(|texel| f32::from_bits(texel[3]) == 1.0),
        };
        let opaque: Vec<_> = words.chunks(height * width * format.words()).map(is_opaque).collect();
        let is_opaque = !opaque.contains(&false);
        let silhouettes = Silhouettes::default();
        Self {
            id: unique_id(),
            images,
            height,
            width,
            format,
            words,
            opaque,
            is_opaque,
            is_in_range,
            source,
            silhouettes,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// Row by row.
    #[inline]
    pub fn image(&self, image: usize) -> &[u32] {
        let length = self.height * self.width * self.format.words();
        &self.words[image * length..][..length]
    }

    /// `texel` is counted through all images.
    #[inline]
    pub fn color(&self, texel: usize) -> Rgba {
        match self.format {
            TexelFormat::Bytes => self.words[texel].to_le_bytes().map(|byte| f32::from(byte) / 255.0),
            TexelFormat::Grey => spread(&[f32::from_bits(self.words[texel])], 1.0),
            TexelFormat::Colors => self.words.as_chunks::<4>().0[texel].map(f32::from_bits),
        }
    }

    /// The samples that some images were made from.
    pub fn picture(&self, images: &[usize]) -> Picture {
        let (channels, depth) = self.source;
        let kept = [&[0][..], &[0, 3], &[0, 1, 2], &[0, 1, 2, 3]][channels - 1];
        let each = self.height * self.width;
        let texels = images.iter().flat_map(|image| image * each..(image + 1) * each);
        let samples = texels.flat_map(|texel| kept.iter().map(move |&channel| (texel, channel)));
        let value = |(texel, channel): (usize, usize)| self.color(texel)[channel];
        let samples = match depth {
            Depth::U8 => {
                Samples::U8(samples.map(|(texel, channel)| self.words[texel].to_le_bytes()[channel]).collect())
            }
            Depth::U16 => Samples::U16(samples.map(|sample| (value(sample) * 65535.0 + 0.5) as u16).collect()),
            Depth::F32 => Samples::F32(samples.map(value).collect()),
        };
        Picture { channels, samples }
    }
}

/// Checks the size, and makes room for the words.
fn room(samples: usize, [images, height, width]: [usize; 3], channels: usize, format: TexelFormat) -> Result<Vec<u32>> {
    if images == 0 || height == 0 || width == 0 {
        refuse!("pixels must not be empty, but has {images} images of {width} x {height}");
    }
    if height.max(width) > limits::SIDE || height * width > limits::TEXELS || images > limits::IMAGES {
        refuse!(
            "pixels has {images} images of {width} x {height}; the limits are {} images, {} texels in each, and {} on a side",
            limits::IMAGES,
            limits::TEXELS,
            limits::SIDE
        );
    }
    if !(1..=4).contains(&channels) || images * height * width * channels != samples {
        refuse!("pixels does not have the size of its texture");
    }
    reserved_vec("the texture's pixels", images * height * width * format.words())
}

/// The outline of one tile, in texels, or `None` if nothing is cut out.
pub type Silhouette = OnceLock<Option<Box<BezPath>>>;

/// Those of a stack's images, by wrap and filter. Each is traced when first needed.
#[derive(Debug, Default)]
pub struct Silhouettes(pub [[OnceLock<Box<[Silhouette]>>; 2]; 4]);
