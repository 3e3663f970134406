//! The shaders, and the list of their pipelines.

use wgpu::BufferBindingType::{Storage, Uniform};

use super::prelude::prelude;
use crate::records::{Antialias, Source};

const SHADE: &str = concat!(
    include_str!("../../../shaders/records.wgsl"),
    include_str!("../../../shaders/color.wgsl"),
    include_str!("../../../shaders/area.wgsl"),
    include_str!("../../../shaders/program.wgsl"),
    include_str!("../../../shaders/fit.wgsl"),
    include_str!("../../../shaders/cover.wgsl"),
    include_str!("../../../shaders/sweep.wgsl"),
    include_str!("../../../shaders/blurred.wgsl"),
    include_str!("../../../shaders/distance.wgsl"),
    include_str!("../../../shaders/field.wgsl"),
    include_str!("../../../shaders/texture.wgsl"),
    include_str!("../../../shaders/paint.wgsl"),
    include_str!("../../../shaders/finish.wgsl"),
    include_str!("../../../shaders/fuse.wgsl"),
    include_str!("../../../shaders/shade.wgsl"),
    include_str!("../../../shaders/seam.wgsl"),
    include_str!("../../../shaders/crowd.wgsl"),
);
const PACK: &str = concat!(
    include_str!("../../../shaders/color.wgsl"),
    include_str!("../../../shaders/finish.wgsl"),
    include_str!("../../../shaders/pack.wgsl")
);
const CONVOLVE: &str =
    concat!(include_str!("../../../shaders/color.wgsl"), include_str!("../../../shaders/convolve.wgsl"));

const LAYER: &str = include_str!("../../../shaders/layer.wgsl");

const SHARED: &str = include_str!("../../../shaders/tile.wgsl");

/// Two more than WebGPU promises, and fewer than any desktop driver has.
pub const STORAGE_BUFFERS: u32 = 10;

#[derive(Debug, Clone, Copy)]
pub enum Module {
    Shade,
    Pack,
    Convolve,
    Layer,
}

impl Module {
    pub const ALL: [Self; 4] = [Self::Shade, Self::Pack, Self::Convolve, Self::Layer];

    pub fn source(self) -> String {
        prelude(matches!(self, Self::Shade)) + SHARED + [SHADE, PACK, CONVOLVE, LAYER][self as usize]
    }

    /// The first is one whose offset is given at each dispatch.
    pub fn bindings(self) -> &'static [wgpu::BufferBindingType] {
        const READ: wgpu::BufferBindingType = Storage { read_only: true };
        const WRITE: wgpu::BufferBindingType = Storage { read_only: false };
        match self {
            Self::Shade => &[Uniform, Uniform, READ, READ, READ, READ, READ, WRITE, WRITE, Uniform, WRITE, READ, WRITE],
            Self::Pack => &[Uniform, READ, WRITE, WRITE],
            Self::Convolve => &[Uniform, READ, READ, WRITE, WRITE],
            Self::Layer => &[READ, READ, READ, WRITE],
        }
    }
}

/// Pipelines vary only with the options of a render and with the image itself, never with its batch: a driver may
/// round two variants differently, and an image must have the same bytes in any batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pipeline {
    Shade(Antialias),
    ShadeCompensated(Antialias),
    Mend,
    Sample,
    Fit,
    Cover,
    Sweep,
    Measure,
    Soften,
    BlurRegion,
    Pack,
    BlurAcross,
    BlurDown,
    BlurLayer,
}

impl Pipeline {
    /// Only these can be used, so none escapes the checks of other systems' compilers.
    pub const ALL: [Self; 20] = [
        Self::Shade(Antialias::Exact),
        Self::Shade(Antialias::Linear),
        Self::Shade(Antialias::Smoothstep),
        Self::Shade(Antialias::Off),
        Self::ShadeCompensated(Antialias::Exact),
        Self::ShadeCompensated(Antialias::Linear),
        Self::ShadeCompensated(Antialias::Smoothstep),
        Self::ShadeCompensated(Antialias::Off),
        Self::Mend,
        Self::Sample,
        Self::Fit,
        Self::Cover,
        Self::Sweep,
        Self::Measure,
        Self::Soften,
        Self::BlurRegion,
        Self::Pack,
        Self::BlurAcross,
        Self::BlurDown,
        Self::BlurLayer,
    ];

    /// Those that make the masks of the sources with these bits, each with its workgroups for one step.
    pub fn stages(sources: u32) -> impl Iterator<Item = (Self, u32)> {
        let all = [
            (Self::Cover, Source::Program, 1),
            (Self::Measure, Source::MeasuredField, 4),
            (Self::Soften, Source::SoftField, 4),
            (Self::BlurRegion, Source::Blurred, 1),
        ];
        all.into_iter()
            .filter(move |stage| sources >> stage.1 as u32 & 1 == 1)
            .map(|(pipeline, _, groups)| (pipeline, groups))
    }

    pub fn module(self) -> Module {
        match self {
            Self::Pack => Module::Pack,
            Self::BlurAcross | Self::BlurDown => Module::Convolve,
            Self::BlurLayer => Module::Layer,
            _ => Module::Shade,
        }
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Shade(_) | Self::ShadeCompensated(_) => "shade",
            Self::Mend => "mend",
            Self::Sample => "sample_crowd",
            Self::Sweep => "sweep",
            Self::Fit => "fit",
            Self::Cover => "cover",
            Self::Measure => "measure",
            Self::Soften => "soften",
            Self::BlurRegion => "blur_region",
            Self::Pack => "pack",
            Self::BlurAcross => "blur_across",
            Self::BlurDown => "blur_down",
            Self::BlurLayer => "blur_layer",
        }
    }

    /// The overrides that it sets.
    pub fn constants(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Shade(antialias) => vec![("ANTIALIAS", f64::from(antialias as u32))],
            Self::ShadeCompensated(antialias) => vec![("ANTIALIAS", f64::from(antialias as u32)), ("COMPENSATES", 1.0)],

            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests;
