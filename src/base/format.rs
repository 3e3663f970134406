//! How finished pixels are laid out in the result.

use crate::base::choice::choices;

choices! {
    /// `I32` is only for maps. `F32` has infinity for the largest float, since shaders cannot count on that.
    Dtype { U8 = "uint8", U16 = "uint16", F16 = "float16", F32 = "float32", I32 = "int32" }
}

impl Dtype {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::F16 => 2,
            Self::F32 | Self::I32 => 4,
        }
    }
}

choices! {
    Channels { Rgba = "rgba", Rgb = "rgb", Gray = "gray", Alpha = "alpha" }
}

choices! {
    Layout { Hwc = "hwc", Chw = "chw" }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Format {
    pub dtype: Dtype,
    pub channels: Channels,
    pub layout: Layout,
    pub premultiplied: bool,
}

impl Format {
    pub const RGBA8: Self =
        Self { dtype: Dtype::U8, channels: Channels::Rgba, layout: Layout::Hwc, premultiplied: false };
    /// One float for each pixel: a grey passes through unchanged.
    pub const NUMBERS: Self =
        Self { dtype: Dtype::F32, channels: Channels::Gray, layout: Layout::Hwc, premultiplied: true };
    pub const INTEGERS: Self = Self { dtype: Dtype::I32, ..Self::NUMBERS };

    pub fn value_bytes(&self) -> usize {
        self.dtype.bytes()
    }

    pub fn channel_count(&self) -> usize {
        match self.channels {
            Channels::Rgba => 4,
            Channels::Rgb => 3,
            Channels::Gray | Channels::Alpha => 1,
        }
    }

    pub fn pixel_bytes(&self) -> usize {
        self.value_bytes() * self.channel_count()
    }

    /// How many separate planes an image has.
    pub fn planes(&self) -> usize {
        if self.layout == Layout::Chw { self.channel_count() } else { 1 }
    }

    /// The axes of one image.
    pub fn axes(&self, width: usize, height: usize) -> Vec<usize> {
        match (self.channel_count(), self.layout) {
            (1, _) => vec![height, width],
            (channels, Layout::Hwc) => vec![height, width, channels],
            (channels, Layout::Chw) => vec![channels, height, width],
        }
    }
}
