//! Generates the structs and constants that the shaders share with Rust.

use std::fmt::Debug;

use super::uniforms::{
    BANDS, CROWD_BANDS, CROWDED, ConvolutionUniform, FIT_COLUMNS, GROUP_PIXELS, GROUP_WORDS, LIST_COLUMNS, LIST_GROUP,
    Packing, PassUniform, RESUMES, SLOT_WORDS, Tiles,
};
use crate::base::choice::Choice;
use crate::base::format::{Channels, Dtype};
use crate::base::record::Record;
use crate::base::tolerance::{
    BLUR_FULL, LEAST_COVERAGE, NEARLY_EMPTY, NEARLY_FULL, SHORTEST_PIECE, SMOOTH_TURN, THINNEST_SLAB,
};
use crate::geometry::{CurveRecord, PEN_UP, SHARE_BITS, TURNS, Winding};
use crate::raster::{PLAIN_STEPS, SOFT_REACH};
use crate::records::{
    ALL_WAYS, Action, Anchored, Antialias, BlurTerm, BlurredRecord, BoxRecord, Disc, ENTERED, ENTERED_TWICE, FAR,
    FIRST_MARK, FieldEdge, FieldRecord, Fitting, GradientRecord, GradientStop, Instance, LayerBlur, MAX_FIELD_EDGES,
    MAX_NEAR_EDGES, MAX_PARTS, MAX_SOFT_SAMPLES, MAX_SWEPT_DRAWS, MOST_BEND, MaskRecord, Node, Pattern, Program,
    READY_NODES, ROW_MIXER, ROW_SHIFT, SAMPLE_ROWS, STACK_DEPTH, Seamless, Source, Step, TILE, TILE_PIXELS, Task, Term,
    TextureRecord, WHOLE_PIXEL,
};
use crate::scene::{TexelFormat, Wrap};

/// A record's name, its fields, and its size in bytes.
pub type RecordLayout = (&'static str, &'static [(&'static str, &'static str, usize)], usize);

macro_rules! layouts {
    ($($type:ty),+) => { &[$((<$type>::NAME, <$type>::FIELDS, size_of::<$type>())),+] };
}

/// Those that are the elements of a buffer, or uniforms.
pub const BOUND: &[RecordLayout] =
    layouts!(Task, Step, Disc, PassUniform, Packing, Tiles, ConvolutionUniform, LayerBlur);
/// Those that are read from `words`, each by a function such as `load_box_record`.
#[rustfmt::skip]
pub const LOADED: &[RecordLayout] = layouts!(
    Anchored, BoxRecord, MaskRecord, FieldRecord,  FieldEdge, BlurredRecord, BlurTerm, GradientRecord,
    GradientStop, TextureRecord, Program, Instance, Fitting, CurveRecord, Node
);

macro_rules! constants {
    ($suffix:literal: $($name:ident),+) => {
        [$(format!("const {} = {:?}{};\n", stringify!($name), $name, $suffix)),+].concat()
    };
}

/// The functions that load records come only `with_words`, for a module that has that buffer.
#[rustfmt::skip]
pub fn prelude(with_words: bool) -> String {
    let sources = |has: fn(Source) -> bool| Source::ALL.iter().map(|&own| u32::from(has(own)) << own as u32).sum::<u32>();
    let numbers = [
        ("SOURCES_WITH_EDGES", sources(Source::has_edges)), ("STAGED_SOURCES", sources(Source::is_staged)),
        ("COMBINING_SOURCES", sources(Source::combines)), ("STRAIGHT", TextureRecord::STRAIGHT),
        ("DECODES", TextureRecord::DECODES), ("OPAQUE", TextureRecord::OPAQUE),
    ];
    [
        constants!("u":
            TILE, TILE_PIXELS, MAX_PARTS, STACK_DEPTH, MAX_SOFT_SAMPLES, MAX_FIELD_EDGES, MAX_NEAR_EDGES, READY_NODES, ALL_WAYS, ENTERED,
            ENTERED_TWICE, FIRST_MARK, SHARE_BITS, TURNS, RESUMES, LIST_COLUMNS, LIST_GROUP, FIT_COLUMNS, CROWDED,
            GROUP_WORDS, GROUP_PIXELS, MAX_SWEPT_DRAWS, SAMPLE_ROWS, BANDS, CROWD_BANDS, PLAIN_STEPS, SLOT_WORDS, ROW_MIXER),
        constants!("i": WHOLE_PIXEL),
        constants!("f": FAR, PEN_UP, MOST_BEND, SOFT_REACH, NEARLY_FULL, NEARLY_EMPTY, SHORTEST_PIECE, THINNEST_SLAB, BLUR_FULL, ROW_SHIFT, SMOOTH_TURN, LEAST_COVERAGE),
        numbers.map(|(name, value)| format!("const {name} = {value}u;\n")).concat(),
        codes(Source::ALL, ""), codes(Action::ALL, ""), codes(Winding::ALL, ""), codes(Pattern::ALL, "_PATTERN"),
        codes(Term::ALL, "_TERM"), codes(&[TexelFormat::Bytes, TexelFormat::Grey, TexelFormat::Colors], "_TEXELS"),
        codes(Seamless::ALL, "_SEAMLESS"), choices::<Antialias>(), choices::<Wrap>(), choices::<Dtype>(), choices::<Channels>(),
        BOUND.iter().chain(LOADED).map(declaration).collect(),
        LOADED.iter().filter(|_| with_words).map(loader).collect(),
    ]
    .concat()
}

/// `variants` are in the order of their numbers.
fn codes(variants: &[impl Debug], suffix: &str) -> String {
    let name = |variant| snake_case(&format!("{variant:?}")).to_uppercase();
    variants.iter().enumerate().map(|(code, variant)| format!("const {}{suffix} = {code}u;\n", name(variant))).collect()
}

fn choices<T: Choice + Debug>() -> String {
    codes(&T::NAMES.iter().map(|choice| choice.1).collect::<Vec<_>>(), "")
}

fn snake_case(name: &str) -> String {
    let parted = |(place, letter): (usize, char)| {
        (place > 0 && letter.is_uppercase()).then_some('_').into_iter().chain([letter])
    };
    name.char_indices().flat_map(parted).collect::<String>().to_lowercase()
}

/// A Rust type in WGSL, and how many numbers it has unless it is a record.
fn shader_type(rust: &str) -> (String, Option<usize>) {
    match rust.trim_matches(['[', ']']).split_once(';') {
        Some((number, count)) => (format!("vec{}<{}>", count.trim(), number.trim()), count.trim().parse().ok()),
        None => (rust.into(), rust.starts_with(char::is_lowercase).then_some(1)),
    }
}

fn declaration((name, fields, _): &RecordLayout) -> String {
    let fields: String = fields.iter().map(|(field, rust, _)| format!("{field}: {}, ", shader_type(rust).0)).collect();
    format!("struct {name} {{ {fields}}}\n")
}

fn loader((name, fields, bytes): &RecordLayout) -> String {
    let load = |&(_, rust, offset): &(&str, &str, usize)| match shader_type(rust) {
        (own, Some(count)) => {
            format!("bitcast<{own}>(words[at + {}u].{}), ", offset / 16, &"xyzw"[offset % 16 / 4..][..count])
        }
        (own, None) => format!("load_{}(at + {}u), ", snake_case(&own), offset / 16),
    };
    let (own, loads) = (snake_case(name), fields.iter().map(load).collect::<String>());
    let size = format!("const {}_WORDS = {}u;\n", own.to_uppercase(), bytes / 16);
    format!("{size}fn load_{own}(at: u32) -> {name} {{ return {name}({loads}); }}\n")
}
