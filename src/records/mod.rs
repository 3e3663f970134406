//! What encoding hands to both engines. The shaders' structs and constants are generated from these.
//!
//! A picture is cut into tiles, and each tile has a list of [`Step`]s to run in order. A step finds
//! a value for each pixel ([`Source`]) and does something with it ([`Action`]).

mod coverage;
mod paint;
mod program;
pub mod residents;
mod steps;
mod store;

pub use coverage::{
    Anchored, BlurTerm, BlurredRecord, BoxRecord, Disc, FieldEdge, FieldRecord, MAX_FIELD_EDGES, MAX_SOFT_SAMPLES,
    MaskRecord, Term,
};
pub use paint::{GradientRecord, GradientStop, LayerBlur, MAX_TAPS, PaintRecord, Pattern, StepPaint, TextureRecord};
pub use program::{
    ALL_WAYS, ENTERED, ENTERED_TWICE, FIRST_MARK, Fitting, Instance, MAX_LEAVES, MAX_NEAR_EDGES, MOST_BEND, Node,
    Program, READY_NODES, WHOLE_PIXEL,
};
pub use steps::{
    Action, Antialias, FAR, MAX_PARTS, MAX_SWEPT_DRAWS, MAX_WORK, ROW_MIXER, ROW_SHIFT, SAMPLE_ROWS, STACK_DEPTH,
    Seamless, Source, Step, TILE, TILE_PIXELS, Task, may_have_seams, pixel_index,
};
pub use store::Records;
