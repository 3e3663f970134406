// The records of `src/records`, and the buffers that hold them.

const TILE = 16u;
const TILE_PIXELS = 256u;
const MAX_PARTS = 64u;
const STACK_DEPTH = 8u;
const FAR = 1e18f;
const LARGEST = 3.4e38f;
const TINY = 1e-30f;

const EXACT = 0u;
const LINEAR = 1u;
const SMOOTHSTEP = 2u;
const OFF = 3u;

const SOLID = 0u;
const DISC = 1u;
const BOX = 2u;
const ARCS = 3u;
const POLYGON = 4u;
const MASK = 5u;
const CENTRES = 6u;
const SOFT = 7u;
const FIELD = 8u;
const SOFT_FIELD = 9u;
const EDGES = 10u;
const GLYPHS = 11u;
const BLURRED = 12u;
const UNION = 13u;
const INTERSECT = 14u;
const SUBTRACT = 15u;
const XOR = 16u;

const NORMAL = 0u;
const ADD = 1u;
const MULTIPLY = 2u;
const SCREEN = 3u;
const DARKEN = 4u;
const LIGHTEN = 5u;
const ERASE = 6u;
const COVER = 7u;
const HOLD = 8u;
const PUSH = 9u;
const MEASURE = 10u;

const PROGRAM_HEADER = 4u;
const MAX_LEAVES = 8u;
const MAX_POINTS = 256u;
const MAX_STRANDS = 32u;
const PLACED_GLYPH = 2u;
const BLURRED_HEADER = 2u;
const DOT = 0u;
const CORNER = 2u;
const POLYGON_HEADER = 1u;
const ARCS_HEADER = 1u;
const FIELD_HEADER = 2u;
const MAX_SOFT_SAMPLES = 32u;
const GRADIENT_HEADER = 3u;
const LINEAR_RAMP = 0u;
const RADIAL_RAMP = 1u;
const RAW_DISTANCE = 3u;
const TEXTURE = 4u;
const READY = 5u;

// In a task's tile: start from what the canvas holds, not from the background.
const RESUMES = 0x80000000u;

struct Task {
    tile: u32,
    first: u32,
    end: u32,
    first_mask: u32,
}

struct Step {
    head: u32,
    index: u32,
}

struct Anchored {
    whole: vec2i,
    rest: vec2f,
}

struct Disc {
    centre: Anchored,
    radius: f32,
    padding: f32,
}

struct BoxRecord {
    centre: Anchored,
    step_x: vec2f,
    step_y: vec2f,
    half: vec2f,
    radius: f32,
    samples: u32,
}

// Where each part's discs, boxes, words and paints start.
struct Parts {
    starts: array<vec4u, MAX_PARTS>,
}

struct Pass {
    // The top left pixel of the work unit's first tile.
    origin: vec2i,
    tile_columns: u32,
    tiles_per_image: u32,
    first_task: u32,
    first_sweep: u32,
    linear_light: u32,
    // Where the flags and the masks start in `Status.scratch`.
    first_flag: u32,
    first_mask: u32,
    // Where the residuals start in `canvas`.
    first_residual: u32,
}

struct Status {
    // The work unit's serial number, once it is packed.
    serial: u32,
    // Set by a pixel whose steps did not all run.
    unfinished: atomic<u32>,
    // How many seams `scratch` lists, and the rows of workgroups that they need.
    seam_count: atomic<u32>,
    seam_rows: atomic<u32>,
    // In a seamless pass, the pixels to mend and a flag for each tile that is left to the host. Then the masks of
    // the steps that are swept.
    scratch: array<u32>,
}

@group(0) @binding(0) var<uniform> this_pass: Pass;
@group(0) @binding(1) var<uniform> parts: Parts;
@group(0) @binding(2) var<storage, read> tasks: array<Task>;
@group(0) @binding(3) var<storage, read> steps: array<Step>;
@group(0) @binding(4) var<storage, read> discs: array<Disc>;
@group(0) @binding(5) var<storage, read> boxes: array<BoxRecord>;
@group(0) @binding(6) var<storage, read> words: array<vec4f>;
// Each image's background comes first, followed by whether it keeps residuals.
@group(0) @binding(7) var<storage, read> paints: array<vec4f>;
// Premultiplied colours, tile by tile. See `is_as_stored`.
@group(0) @binding(8) var<storage, read_write> canvas: array<vec4u>;
@group(0) @binding(9) var<storage, read_write> status: Status;
@group(0) @binding(10) var<uniform> packing: Packing;
@group(0) @binding(11) var<storage, read_write> packed: array<u32>;
// Images and glyphs: see `src/records/residents.rs`.
@group(0) @binding(12) var<storage, read> residents: array<u32>;

// Where a slot's resident starts. That is in a table before the part's words: see `src/engine/gpu/arena.rs`.
fn resident_place(first_word: u32, slot: f32) -> u32 {
    let halves = vec2u(words[first_word - 1u - u32(slot)].xy);
    return halves.x << 16u | halves.y;
}

fn resident_word(place: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(residents[place], residents[place + 1u], residents[place + 2u], residents[place + 3u]));
}

// A step with its bits taken apart, and its indices into the whole buffers.
struct Decoded {
    source: u32,
    action: u32,
    index: u32,
    paint: u32,
    first_word: u32,
}

fn decoded(position: u32) -> Decoded {
    let raw = steps[position];
    let source = raw.head & 31u;
    let starts = parts.starts[(raw.head >> 9u) & 63u];
    let start = select(select(starts.z, starts.y, source == BOX || source == SOFT), starts.x, source == DISC);
    return Decoded(source, (raw.head >> 5u) & 15u, start + raw.index, starts.w + (raw.head >> 15u), starts.z);
}

// See `Source` in Rust.
fn has_edges(source: u32) -> bool {
    return source >= DISC && source <= ARCS;
}

fn is_swept(source: u32) -> bool {
    return source >= SOFT_FIELD && source < UNION;
}

// A pixel: the corner of its tile on the canvas, its corner in the tile, and its number there.
struct Pixel {
    origin: vec2i,
    corner: vec2f,
    index: u32,
}

fn locate(tile: u32, index: u32) -> Pixel {
    let within = tile % this_pass.tiles_per_image;
    let spot = vec2u(within % this_pass.tile_columns, within / this_pass.tile_columns);
    let corner = vec2u((index >> 4u & 3u) * 4u + (index & 3u), (index >> 6u) * 4u + (index >> 2u & 3u));
    return Pixel(this_pass.origin + vec2i(spot * TILE), vec2f(corner), index);
}

// The number of a pixel of a tile.
fn pixel_index(at: vec2u) -> u32 {
    return (at.y & 12u) * 16u + (at.x & 12u) * 4u + (at.y & 3u) * 4u + (at.x & 3u);
}

// The pixel's top left corner, seen from `point`.
fn seen_from(point: Anchored, pixel: Pixel) -> vec2f {
    return vec2f(pixel.origin + vec2i(pixel.corner) - point.whole) - point.rest;
}
