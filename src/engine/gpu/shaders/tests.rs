//! Checks the shaders with naga, which needs no GPU.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, TypeInner};

use crate::engine::gpu::prelude::{BOUND, LOADED};

fn validated(source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
    (module, info)
}

#[test]
fn records_have_the_same_layout_in_rust_and_wgsl() {
    let (module, _) = validated(&super::Module::Shade.source());
    for (name, fields, bytes) in BOUND.iter().chain(LOADED) {
        let (_, found) = module.types.iter().find(|(_, own)| own.name.as_deref() == Some(name)).expect(name);
        let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        let offsets: Vec<_> = members.iter().map(|member| member.offset as usize).collect();
        assert_eq!(offsets, fields.iter().map(|field| field.2).collect::<Vec<_>>(), "{name}");
        assert_eq!(*span as usize, *bytes, "{name}");
    }
}

#[test]
fn shaders_translate_for_metal_and_dx12() {
    for source in super::Module::ALL.map(super::Module::source) {
        let (module, info) = validated(&source);
        let (module, info) =
            naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default()).unwrap();
        let options = naga::back::msl::Options { lang_version: (2, 0), ..Default::default() };
        let (metal, translated) = naga::back::msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.contains("kernel void") && translated.entry_point_names.iter().all(Result::is_ok));
        let (mut hlsl, options, pipeline) = (String::new(), Default::default(), Default::default());
        let translated =
            naga::back::hlsl::Writer::new(&mut hlsl, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok) && hlsl.contains("[numthreads("));
    }
}
