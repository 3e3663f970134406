//! Writes each pipeline's HLSL into a folder, with the options that wgpu's DirectX 12 backend gives naga.

use naga::back::hlsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use sdfcanvas::engine::gpu::shaders::Pipeline;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).ok_or("usage: hlsl FOLDER")?);
    std::fs::create_dir_all(&folder)?;
    for pipeline in Pipeline::ALL {
        let (stage, entry_point) = (naga::ShaderStage::Compute, pipeline.entry_point());
        let module = naga::front::wgsl::parse_str(&pipeline.module().source())?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)?;
        let constants = pipeline.constants().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let (module, info) =
            naga::back::pipeline_constants::process_overrides(&module, &info, Some((stage, entry_point)), &constants)?;
        let options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V5_1,
            // Without this, `num_workgroups` would be no uniform.
            special_constants_binding: Some(hlsl::BindTarget { space: 1, ..Default::default() }),
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        };
        let only = hlsl::PipelineOptions { entry_point: Some((stage, entry_point.into())), ..Default::default() };
        let mut source = String::new();
        let name =
            hlsl::Writer::new(&mut source, &options, &only).write(&module, &info, None)?.entry_point_names.remove(0)?;
        std::fs::write(folder.join(format!("{pipeline:?}.{name}.hlsl")), source)?;
    }
    Ok(())
}
