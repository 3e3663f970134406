// The buffers that hold the records of `src/records`. `src/engine/gpu/prelude.rs` generates their structs and constants.

const LARGEST = 3.4e38f;
const TINY = 1e-30f;

// Where each part's discs, words, paints and nodes start.
struct Parts {
    starts: array<vec4u, MAX_PARTS>,
}

struct Status {
    // The work unit's serial number, once it is packed.
    serial: u32,
    // Set by a pixel whose steps did not all run, or that is left to the host.
    unfinished: atomic<u32>,
    // For each of the two lists in `scratch`: how many pixels it has, and the rows of workgroups that they need.
    lists: array<atomic<u32>, 4>,
    // The listed pixels, flags for what is left to the host, the pixels' counts of edges, and the masks.
    scratch: array<u32>,
}

@group(0) @binding(0) var<uniform> this_pass: PassUniform;
@group(0) @binding(1) var<uniform> parts: Parts;
@group(0) @binding(2) var<storage, read> tasks: array<Task>;
@group(0) @binding(3) var<storage, read> steps: array<Step>;
@group(0) @binding(4) var<storage, read> discs: array<Disc>;
@group(0) @binding(5) var<storage, read> words: array<vec4u>;
// Each image's background comes first, followed by whether it keeps residuals.
@group(0) @binding(6) var<storage, read> paints: array<vec4f>;
// Premultiplied colours, tile by tile. See `is_as_stored`.
@group(0) @binding(7) var<storage, read_write> canvas: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> status: Status;
@group(0) @binding(9) var<uniform> packing: Packing;
@group(0) @binding(10) var<storage, read_write> packed: array<atomic<u32>>;
// Images: see `src/records/residents.rs`.
@group(0) @binding(11) var<storage, read> residents: array<u32>;
@group(0) @binding(12) var<storage, read_write> nodes: array<vec4f>;

// A step with its bits taken apart, and its indices into the whole buffers.
struct Decoded {
    source: u32,
    action: u32,
    index: u32,
    paint: u32,
    first_word: u32,
    first_node: u32,
}

fn decoded(position: u32) -> Decoded {
    let raw = steps[position];
    let source = raw.head & 31u;
    let starts = parts.starts[(raw.head >> 9u) & 63u];
    let start = select(starts.y, starts.x, source == DISC);
    return Decoded(source, (raw.head >> 5u) & 15u, start + raw.index, starts.z + (raw.head >> 15u), starts.y, starts.w);
}

fn is_among(sources: u32, source: u32) -> bool {
    return (sources >> source & 1u) == 1u;
}

// A step whose mask a stage makes, and its tile.
struct Staged {
    step: Decoded,
    tile: u32,
}

// By the number of its slot in the pass. A slot that no step has gives a solid one.
fn staged(slot: u32) -> Staged {
    let wanted = this_pass.first_slot + slot;
    var low = this_pass.first_task;
    for (var count = this_pass.tasks; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, tasks[low + count / 2u].first_slot <= wanted);
    }
    let task = tasks[low];
    let position = task.first + wanted - task.first_slot;
    var step = decoded(position);
    step.source = select(SOLID, step.source, position < task.end);
    return Staged(step, task.tile & ~RESUMES);
}

fn mask_place(slot: u32, index: u32) -> u32 {
    return this_pass.first_mask + slot * SLOT_WORDS + index;
}

// Makes room for so many more pixels in a list, and returns the number of the first.
fn list_more(list: u32, count: u32) -> u32 {
    let first = atomicAdd(&status.lists[2u * list], count);
    if (first + LIST_COLUMNS - 1u) / LIST_COLUMNS * LIST_COLUMNS < first + count {
        atomicMax(&status.lists[2u * list + 1u], (first + count + LIST_COLUMNS - 1u) / LIST_COLUMNS);
    }
    return first;
}

// The second list runs backward from the end of the first one's room.
fn list_place(list: u32, number: u32) -> u32 {
    return select(number, this_pass.first_flag - 1u - number, list == 1u);
}

// A driver that ended a loop early ends this one too. The compiler must not know how long it is.
fn were_loops_cut() -> bool {
    var turns = 0u;
    while turns < min(this_pass.tile_columns + 1u, 2u) {
        turns++;
    }
    return turns != 2u;
}

fn check_loops() {
    if were_loops_cut() {
        atomicOr(&status.unfinished, 1u);
    }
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
    var origin = this_pass.origin + vec2i(spot * TILE);
    if this_pass.first_origin != 0u {
        origin = vec2i(paints[this_pass.first_origin + tile].xy);
    }
    return Pixel(origin, vec2f(corner), index);
}

// The pixel's top left corner, seen from `point`.
fn seen_from(point: Anchored, pixel: Pixel) -> vec2f {
    return vec2f(pixel.origin + vec2i(pixel.corner) - point.whole) - point.rest;
}
