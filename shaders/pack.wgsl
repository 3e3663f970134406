// Turns the canvas into the bytes of the result: one invocation for each 32 bits.

@group(0) @binding(0) var<uniform> packing: Packing;
@group(0) @binding(1) var<storage, read> canvas: array<vec4u>;
// The start of the shading stage's `Status`.
@group(0) @binding(2) var<storage, read_write> serial: u32;
@group(0) @binding(3) var<storage, read_write> packed: array<u32>;

// A finished pixel, counted through all images of the work unit.
fn pixel_at(position: u32) -> vec4f {
    let line = position / packing.size.x;
    let image = line / packing.size.y;
    let at = vec2u(position - line * packing.size.x, line - image * packing.size.y) + packing.skipped;
    let tile = image * packing.tiles_per_image + (at.y >> 4u) * packing.tile_columns + (at.x >> 4u);
    return finished(canvas[tile * 256u + pixel_index(at)]);
}

fn packed_word(word: u32) -> u32 {
    if is_rgba8() {
        return rgba8_word(pixel_at(word));
    }
    let width = value_width();
    let channels = channel_count();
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
        bits |= value_bits(pixel_at(min(position, area * packing.images - 1u))[channel]) << shift;
    }
    return bits;
}

@compute @workgroup_size(GROUP_WORDS)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let word = id.y * groups.x * GROUP_WORDS + id.x;
    if word < packing.word_count {
        packed[packing.first_word + word] = packed_word(word);
    } else if word == packing.word_count {
        serial = packing.serial;
    }
}
