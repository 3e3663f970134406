// Turns the canvas into the bytes of the result: one invocation for each 32 bits.
// `src/cpu/store.rs` has the same formulas.

const U8 = 0u;
const U16 = 1u;
const F16 = 2u;
const F32 = 3u;

const RGBA = 0u;
const RGB = 1u;
const GRAY = 2u;
const ALPHA = 3u;

const GROUP_WORDS = 256u;

struct Packing {
    // The first wanted pixel, from the corner of the first tile, and how many are wanted.
    skipped: vec2u,
    size: vec2u,
    tile_columns: u32,
    tiles_per_image: u32,
    images: u32,
    dtype: u32,
    channels: u32,
    planar: u32,
    premultiplied: u32,
    linear_light: u32,
    word_count: u32,
    serial: u32,
}

@group(0) @binding(0) var<uniform> packing: Packing;
@group(0) @binding(1) var<storage, read> canvas: array<vec4u>;
// The first word of the shading stage's status.
@group(0) @binding(2) var<storage, read> unfinished: u32;
// The pixels, then whether any was left unfinished, then a serial number that shows that this ran.
@group(0) @binding(3) var<storage, read_write> packed: array<u32>;

// A pixel, counted through all images of the window, with the channels that were asked for.
fn finished(position: u32) -> vec4f {
    let line = position / packing.size.x;
    let image = line / packing.size.y;
    let at = vec2u(position - line * packing.size.x, line - image * packing.size.y) + packing.skipped;
    let tile = image * packing.tiles_per_image + (at.y >> 4u) * packing.tile_columns + (at.x >> 4u);
    let bits = canvas[tile * 256u + (at.y & 12u) * 16u + (at.x & 12u) * 4u + (at.y & 3u) * 4u + (at.x & 3u)];
    let color = unmarked(bits);
    var rgb = color.rgb;
    var is_straight = is_as_stored(bits);
    if !is_straight && (packing.linear_light == 1u || packing.premultiplied == 0u) {
        rgb = select(select(vec3f(0.0), rgb / max(color.a, 1e-30), color.a > 0.0), rgb, color.a == 1.0);
        if packing.linear_light == 1u {
            rgb = encode_srgb(rgb);
        }
        is_straight = true;
    }
    if is_straight && packing.premultiplied == 1u {
        rgb *= color.a;
    }
    switch packing.channels {
        // Written so that a grey passes through unchanged.
        case GRAY: { return vec4f(rgb.g + (rgb.r - rgb.g) * 0.299 + (rgb.b - rgb.g) * 0.114); }
        case ALPHA: { return color.aaaa; }
        default: { return vec4f(rgb, color.a); }
    }
}

// Rounds to nearest, which `pack2x16float` does not promise.
fn half_bits(value: f32) -> u32 {
    let size = min(abs(value), 65504.0);
    let bits = bitcast<u32>(size);
    let normal = (bits - (112u << 23u) + 0xfffu + (bits >> 13u & 1u)) >> 13u;
    let magnitude = select(normal, u32(round(size * 16777216.0)), size < 6.1035156e-5);
    return magnitude | (bitcast<u32>(value) >> 16u & 0x8000u);
}

fn value_bits(value: f32) -> u32 {
    switch packing.dtype {
        case U8: { return u32(saturate(value) * 255.0 + 0.5); }
        case U16: { return u32(saturate(value) * 65535.0 + 0.5); }
        case F16: { return half_bits(value); }
        default: { return bitcast<u32>(value); }
    }
}

fn packed_word(word: u32) -> u32 {
    if packing.dtype == U8 && packing.channels == RGBA && packing.planar == 0u {
        let bytes = vec4u(saturate(finished(word)) * 255.0 + 0.5);
        return bytes.r | bytes.g << 8u | bytes.b << 16u | bytes.a << 24u;
    }
    let width = select(select(16u, 32u, packing.dtype == F32), 8u, packing.dtype == U8);
    let channels = select(select(1u, 3u, packing.channels == RGB), 4u, packing.channels == RGBA);
    let area = packing.size.x * packing.size.y;
    var bits = 0u;
    for (var shift = 0u; shift < 32u; shift += width) {
        let value = word * (32u / width) + shift / width;
        var position = value / channels;
        var channel = value % channels;
        if packing.planar == 1u {
            position = value / (area * channels) * area + value % area;
            channel = value / area % channels;
        }
        bits |= value_bits(finished(min(position, area * packing.images - 1u))[channel]) << shift;
    }
    return bits;
}

@compute @workgroup_size(GROUP_WORDS)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let word = id.y * groups.x * GROUP_WORDS + id.x;
    if word < packing.word_count {
        packed[word] = packed_word(word);
    } else if word == packing.word_count {
        packed[word] = unfinished;
        packed[word + 1u] = packing.serial;
    }
}
