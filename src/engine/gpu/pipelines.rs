//! The shaders as one device has compiled them, each on first use.

use std::sync::OnceLock;

use super::faults;
use super::shaders::{Module, Pipeline};
use crate::base::error::{Error, Fault, Result};

/// A shader module and the layout of its buffers.
pub struct Compiled {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
}

impl Compiled {
    fn new(device: &wgpu::Device, module: Module) -> Self {
        let entries = (0..).zip(module.bindings()).map(|(binding, &ty)| wgpu::BindGroupLayoutEntry {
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
            source: wgpu::ShaderSource::Wgsl(module.source().into()),
        });
        Self { device: device.clone(), module, layout }
    }

    fn compile(&self, pipeline: Pipeline) -> Result<wgpu::ComputePipeline> {
        let (entry_point, device) = (pipeline.entry_point(), &self.device);
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&self.layout)],
            immediate_size: 0,
        };
        // A lack of memory or a lost device passes these, and is a fault of the device.
        let [outer, inner] =
            [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal].map(|filter| device.push_error_scope(filter));
        let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &self.module,
            entry_point: Some(if faults::fails_to_compile() { "missing" } else { entry_point }),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &pipeline.constants(),
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        let errors = [inner, outer].map(|scope| pollster::block_on(scope.pop()));
        errors.into_iter().flatten().next().map_or(Ok(compiled), |error| {
            let message = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
            Err(Error::Fault(Fault::Compilation { entry_point, message }))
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

pub struct Pipelines {
    device: wgpu::Device,
    stages: [OnceLock<Compiled>; Module::ALL.len()],
    compiled: [OnceLock<Result<wgpu::ComputePipeline>>; Pipeline::ALL.len()],
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), stages: Default::default(), compiled: Default::default() }
    }

    pub fn stage(&self, module: Module) -> &Compiled {
        self.stages[module as usize].get_or_init(|| Compiled::new(&self.device, module))
    }

    pub fn get(&self, pipeline: Pipeline) -> Result<&wgpu::ComputePipeline> {
        let index = Pipeline::ALL.iter().position(|&listed| listed == pipeline).expect("every pipeline is listed");
        let compiled = self.compiled[index].get_or_init(|| self.stage(pipeline.module()).compile(pipeline));
        compiled.as_ref().map_err(Error::clone)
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
