//! The shaders, their uniforms and the list of their pipelines.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferBindingType::{Storage, Uniform};

use crate::records::{Antialias, Source};

const SHADE: &str = concat!(
    include_str!("../../../shaders/records.wgsl"),
    include_str!("../../../shaders/color.wgsl"),
    include_str!("../../../shaders/area.wgsl"),
    include_str!("../../../shaders/sweep.wgsl"),
    include_str!("../../../shaders/glyphs.wgsl"),
    include_str!("../../../shaders/blurred.wgsl"),
    include_str!("../../../shaders/distance.wgsl"),
    include_str!("../../../shaders/field.wgsl"),
    include_str!("../../../shaders/texture.wgsl"),
    include_str!("../../../shaders/paint.wgsl"),
    include_str!("../../../shaders/finish.wgsl"),
    include_str!("../../../shaders/fuse.wgsl"),
    include_str!("../../../shaders/shade.wgsl"),
    include_str!("../../../shaders/seam.wgsl"),
);
const PACK: &str = concat!(
    include_str!("../../../shaders/color.wgsl"),
    include_str!("../../../shaders/finish.wgsl"),
    include_str!("../../../shaders/pack.wgsl")
);
const CONVOLVE: &str =
    concat!(include_str!("../../../shaders/color.wgsl"), include_str!("../../../shaders/convolve.wgsl"));

/// Two more than WebGPU promises, and fewer than any desktop driver has.
pub const STORAGE_BUFFERS: u32 = 10;
/// The seam stage's invocations lie in rows of this many, and in workgroups of this many.
pub const SEAM_COLUMNS: u32 = 256;
pub const SEAM_GROUP: u32 = 64;
/// Words of the result for each workgroup of the packing stage.
pub const GROUP_WORDS: u32 = 256;
/// Pixels for each workgroup of a convolution.
pub const GROUP_PIXELS: u32 = 64;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PassUniform {
    pub origin: [i32; 2],
    pub tile_columns: u32,
    pub tiles_per_image: u32,
    pub first_task: u32,
    pub first_sweep: u32,
    pub linear_light: u32,
    pub first_flag: u32,
    pub first_mask: u32,
    pub first_residual: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Packing {
    pub skipped: [u32; 2],
    pub size: [u32; 2],
    pub tile_columns: u32,
    pub tiles_per_image: u32,
    pub images: u32,
    pub dtype: u32,
    pub channels: u32,
    pub planar: u32,
    pub premultiplied: u32,
    pub linear_light: u32,
    pub first_word: u32,
    pub word_count: u32,
    pub fused: u32,
    pub serial: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Module {
    Shade,
    Pack,
    Convolve,
}

impl Module {
    pub const ALL: [Self; 3] = [Self::Shade, Self::Pack, Self::Convolve];

    pub fn source(self) -> &'static str {
        [SHADE, PACK, CONVOLVE][self as usize]
    }

    /// The first is a uniform whose offset is given at each dispatch.
    pub fn bindings(self) -> &'static [wgpu::BufferBindingType] {
        const READ: wgpu::BufferBindingType = Storage { read_only: true };
        const WRITE: wgpu::BufferBindingType = Storage { read_only: false };
        match self {
            Self::Shade => &[Uniform, Uniform, READ, READ, READ, READ, READ, READ, WRITE, WRITE, Uniform, WRITE, READ],
            Self::Pack => &[Uniform, READ, WRITE, WRITE],
            Self::Convolve => &[Uniform, READ, READ, WRITE, WRITE],
        }
    }
}

/// Pipelines vary only with the options of a render and with the image itself, never with its batch: a driver may
/// round two variants differently, and an image must have the same bytes in any batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pipeline {
    Shade(Antialias),
    ShadeCompensated(Antialias),
    ShadeSeamless,
    Mend,
    Sweep,
    PlaceGlyphs,
    BlurRegion,
    Pack,
    BlurAcross,
    BlurDown,
}

impl Pipeline {
    /// Only these can be used, so none escapes the checks of other systems' compilers.
    pub const ALL: [Self; 16] = [
        Self::Shade(Antialias::Exact),
        Self::Shade(Antialias::Linear),
        Self::Shade(Antialias::Smoothstep),
        Self::Shade(Antialias::Off),
        Self::ShadeCompensated(Antialias::Exact),
        Self::ShadeCompensated(Antialias::Linear),
        Self::ShadeCompensated(Antialias::Smoothstep),
        Self::ShadeCompensated(Antialias::Off),
        Self::ShadeSeamless,
        Self::Mend,
        Self::Sweep,
        Self::PlaceGlyphs,
        Self::BlurRegion,
        Self::Pack,
        Self::BlurAcross,
        Self::BlurDown,
    ];

    /// Those that make the masks of the sources with these bits, each with its workgroups for one step.
    pub fn sweeps(sources: u32) -> impl Iterator<Item = (Self, u32)> {
        let all = [
            (Self::Sweep, 1 << Source::Edges as u32 | 1 << Source::SoftField as u32, 4),
            (Self::PlaceGlyphs, 1 << Source::Glyphs as u32, 1),
            (Self::BlurRegion, 1 << Source::Blurred as u32, 1),
        ];
        all.into_iter().filter(move |(_, own, _)| own & sources != 0).map(|(pipeline, _, groups)| (pipeline, groups))
    }

    pub fn module(self) -> Module {
        match self {
            Self::Pack => Module::Pack,
            Self::BlurAcross | Self::BlurDown => Module::Convolve,
            _ => Module::Shade,
        }
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Shade(_) | Self::ShadeCompensated(_) | Self::ShadeSeamless => "shade",
            Self::Mend => "mend",
            Self::Sweep => "sweep",
            Self::PlaceGlyphs => "place_glyphs",
            Self::BlurRegion => "blur_region",
            Self::Pack => "pack",
            Self::BlurAcross => "blur_across",
            Self::BlurDown => "blur_down",
        }
    }

    /// The overrides that it sets.
    pub fn constants(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Shade(antialias) => vec![("ANTIALIAS", f64::from(antialias as u32))],
            Self::ShadeCompensated(antialias) => vec![("ANTIALIAS", f64::from(antialias as u32)), ("COMPENSATES", 1.0)],
            Self::ShadeSeamless | Self::Mend => vec![("SEAMLESS", 1.0)],
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests;
