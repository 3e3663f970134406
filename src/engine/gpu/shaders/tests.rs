//! Checks the shaders with naga, which needs no GPU.

use std::mem::offset_of;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Literal, Module, TypeInner};

use crate::base::format::{Channels, Dtype};
use crate::engine::gpu::convolve::{ConvolutionUniform, Tiles};
use crate::records::{self, Action, Anchored, BoxRecord, Disc, Pattern, Source, Step, Task, Term, TextureRecord};
use crate::scene::{TexelFormat, Wrap};

use super::*;

fn validated(source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
    (module, info)
}

macro_rules! assert_layout {
    ($module:expr, $name:literal, $rust:ty, $($field:ident),+) => {
        let (_, found) = $module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some($name)).expect($name);
        let TypeInner::Struct { members, span } = &found.inner else { panic!("{} is no struct", $name) };
        let offsets: Vec<_> = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        assert_eq!(offsets, [$((stringify!($field), offset_of!($rust, $field))),+]);
        assert_eq!(*span as usize, size_of::<$rust>());
    };
}

#[test]
#[rustfmt::skip]
fn records_have_the_same_layout_in_rust_and_wgsl() {
    let (shade, pack) = (validated(SHADE).0, validated(PACK).0);
    assert_layout!(shade, "Task", Task, tile, first, end, first_mask);
    assert_layout!(shade, "Step", Step, head, index);
    assert_layout!(shade, "Anchored", Anchored, whole, rest);
    assert_layout!(shade, "Disc", Disc, centre, radius, padding);
    assert_layout!(shade, "BoxRecord", BoxRecord, centre, step_x, step_y, half, radius, samples);
    assert_layout!(shade, "Pass", PassUniform, origin, tile_columns, tiles_per_image, first_task, first_sweep, linear_light,
        first_flag, first_mask, first_residual);
    assert_layout!(pack, "Packing", Packing, skipped, size, tile_columns, tiles_per_image, images, dtype, channels,
        planar, premultiplied, linear_light, first_word, word_count, fused, serial);
    let convolve = validated(CONVOLVE).0;
    assert_layout!(convolve, "Tiles", Tiles, origin, columns, per_image);
    assert_layout!(convolve, "Convolution", ConvolutionUniform, cell_tiles, pixel_tiles, corner, size, first_row, rows, images,
        linear_light, cells, pixels, margin, padding);
}

fn constant(module: &Module, name: &str) -> u32 {
    let (_, found) = module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).expect(name);
    let Expression::Literal(Literal::U32(value)) = module.global_expressions[found.init] else {
        panic!("{name} is no u32")
    };
    value
}

#[test]
#[rustfmt::skip]
fn constants_have_the_same_values_in_rust_and_wgsl() {
    let (shade, pack) = (validated(SHADE).0, validated(PACK).0);
    macro_rules! assert_variants {
        ($module:expr, $enum:ident: $($variant:ident),+) => {
            $(assert_eq!(constant(&$module, &stringify!($variant).to_uppercase()), $enum::$variant as u32);)+
        };
    }
    assert_variants!(shade, Source: Solid, Disc, Box, Arcs, Polygon, Mask, Centres, Soft, Field, Edges, Glyphs, Blurred);
    assert_variants!(shade, Source: Union, Intersect, Subtract, Xor);
    assert_variants!(shade, Action: Normal, Add, Multiply, Screen, Darken, Lighten, Erase, Cover, Hold, Push, Measure);
    assert_variants!(shade, Antialias: Exact, Linear, Smoothstep, Off);
    assert_variants!(pack, Dtype: U8, U16, F16, F32, I32);
    assert_variants!(pack, Channels: Rgba, Rgb, Gray, Alpha);
    assert_variants!(shade, Pattern: Texture, Ready);
    assert_variants!(shade, Term: Dot, Corner);
    assert_variants!(shade, Wrap: Repeat, Mirror, Clamp, None);
    for (name, value) in [
        ("PLACED_GLYPH", records::PLACED_GLYPH as u32), ("BLURRED_HEADER", records::BLURRED_HEADER as u32),
        ("GREY_TEXELS", TexelFormat::Grey as u32), ("COLOR_TEXELS", TexelFormat::Colors as u32),
        ("STRAIGHT", TextureRecord::STRAIGHT), ("DECODES", TextureRecord::DECODES), ("OPAQUE", TextureRecord::OPAQUE),
        ("TILE", records::TILE as u32), ("MAX_PARTS", records::MAX_PARTS as u32), ("STACK_DEPTH", records::STACK_DEPTH),
        ("POLYGON_HEADER", records::POLYGON_HEADER as u32), ("ARCS_HEADER", records::ARCS_HEADER as u32),
        ("FIELD_HEADER", records::FIELD_HEADER as u32), ("MAX_SOFT_SAMPLES", records::MAX_SOFT_SAMPLES),
        ("SOFT_FIELD", Source::SoftField as u32), ("SEAM_GROUP", SEAM_GROUP),
        ("PROGRAM_HEADER", records::PROGRAM_HEADER as u32), ("MAX_LEAVES", records::MAX_LEAVES as u32),
        ("MAX_POINTS", records::MAX_POINTS as u32), ("MAX_STRANDS", records::MAX_STRANDS as u32),
        ("GRADIENT_HEADER", records::GRADIENT_HEADER as u32), ("LINEAR_RAMP", Pattern::Linear as u32),
        ("RADIAL_RAMP", Pattern::Radial as u32), ("RAW_DISTANCE", Pattern::RawDistance as u32),
        ("RESUMES", crate::engine::gpu::passes::RESUMES), ("SEAM_COLUMNS", SEAM_COLUMNS),
    ] {
        assert_eq!(constant(&shade, name), value, "{name}");
    }
    assert_eq!(constant(&pack, "GROUP_WORDS"), GROUP_WORDS);
    assert_eq!(constant(&validated(CONVOLVE).0, "GROUP_PIXELS"), GROUP_PIXELS);
}

#[test]
fn shaders_translate_for_metal_and_dx12() {
    for source in [SHADE, PACK, CONVOLVE] {
        let (module, info) = validated(source);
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
