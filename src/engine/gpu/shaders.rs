//! The shaders, their uniforms and their pipelines. Each pipeline is compiled on first use.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferBindingType::{Storage, Uniform};

use crate::raster::records::{Antialias, Source};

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

/// The entry points that make masks, each with a bit for each of its sources, and its workgroups for one step.
const SWEEPS: [(&str, u32, u32); 3] = [
    ("sweep", 1 << Source::Edges as u32 | 1 << Source::SoftField as u32, 4),
    ("place_glyphs", 1 << Source::Glyphs as u32, 1),
    ("blur_region", 1 << Source::Blurred as u32, 1),
];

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
    pub padding: u32,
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

/// A shader module and the layout of its buffers.
pub struct Stage {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
}

impl Stage {
    /// The first binding is a uniform whose offset is given at each dispatch.
    fn new(device: &wgpu::Device, source: &str, bindings: &[wgpu::BufferBindingType]) -> Self {
        let entries = (0..).zip(bindings).map(|(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None },
            count: None,
        });
        let entries: Vec<_> = entries.collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        Self { device: device.clone(), module, layout }
    }

    fn compile(&self, entry_point: &str, constants: &[(&str, f64)]) -> wgpu::ComputePipeline {
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&self.layout)],
            immediate_size: 0,
        };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            module: &self.module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }

    pub fn bind<'a>(&self, resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// Pipelines vary only with the options of a render, never with its scene: a driver may round two
/// variants differently, and an image must have the same bytes in any batch.
pub struct Pipelines {
    pub shading: Stage,
    pub packing: Stage,
    /// By kind of antialiasing, and then the seamless one.
    shade: [OnceLock<wgpu::ComputePipeline>; 5],
    sweeps: [OnceLock<wgpu::ComputePipeline>; SWEEPS.len()],
    mend: OnceLock<wgpu::ComputePipeline>,
    pack: OnceLock<wgpu::ComputePipeline>,
    convolve: OnceLock<(Stage, [wgpu::ComputePipeline; 2])>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let (read, write) = (Storage { read_only: true }, Storage { read_only: false });
        Self {
            shading: Stage::new(
                device,
                SHADE,
                &[Uniform, Uniform, read, read, read, read, read, read, write, write, Uniform, write, read],
            ),
            packing: Stage::new(device, PACK, &[Uniform, read, write, write]),
            shade: Default::default(),
            sweeps: Default::default(),
            mend: OnceLock::new(),
            pack: OnceLock::new(),
            convolve: OnceLock::new(),
        }
    }

    pub fn shade(&self, antialias: Antialias, seamless: bool) -> &wgpu::ComputePipeline {
        let constants = [("ANTIALIAS", f64::from(antialias as u32)), ("SEAMLESS", f64::from(seamless))];
        self.shade[if seamless { 4 } else { antialias as usize }]
            .get_or_init(|| self.shading.compile("shade", &constants))
    }

    /// Those that make the masks of the sources with these bits, each with its workgroups for one step.
    pub fn sweeps(&self, sources: u32) -> impl Iterator<Item = (&wgpu::ComputePipeline, u32)> {
        let needed = SWEEPS.iter().zip(&self.sweeps).filter(move |((_, own, _), _)| own & sources != 0);
        needed.map(|(&(entry_point, _, groups), kept)| {
            (kept.get_or_init(|| self.shading.compile(entry_point, &[])), groups)
        })
    }

    pub fn mend(&self) -> &wgpu::ComputePipeline {
        self.mend.get_or_init(|| self.shading.compile("mend", &[("SEAMLESS", 1.0)]))
    }

    /// The stage, and its pipelines along x and along y.
    pub fn convolve(&self) -> &(Stage, [wgpu::ComputePipeline; 2]) {
        self.convolve.get_or_init(|| {
            let (read, write) = (Storage { read_only: true }, Storage { read_only: false });
            let stage = Stage::new(&self.shading.device, CONVOLVE, &[Uniform, read, read, write, write]);
            let pipelines = ["blur_across", "blur_down"].map(|entry_point| stage.compile(entry_point, &[]));
            (stage, pipelines)
        })
    }

    pub fn pack(&self) -> &wgpu::ComputePipeline {
        self.pack.get_or_init(|| self.packing.compile("pack", &[]))
    }
}

/// A pass that is ready to dispatch. `offset` is that of the first binding.
pub fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    group: &wgpu::BindGroup,
    offset: u32,
) -> wgpu::ComputePass<'a> {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[offset]);
    pass
}

#[cfg(test)]
mod tests;
