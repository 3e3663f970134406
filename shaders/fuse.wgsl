// Packs a tile as soon as it is shaded, which saves the way through the canvas.
//
// Four pixels side by side make whole words in every format, so rows must start at multiples of four.

var<workgroup> tile_colors: array<vec4f, TILE_PIXELS>;

// Among the wanted pixels. One before the first wraps round to one past the last.
fn packed_at(pixel: Pixel) -> vec2u {
    return vec2u(pixel.origin - this_pass.origin + vec2i(pixel.corner)) - packing.skipped;
}

fn pack_tile(tile: u32, pixel: Pixel, bits: vec4u) {
    let image = tile / this_pass.tiles_per_image;
    let at = packed_at(pixel);
    let area = packing.size.x * packing.size.y;
    let position = at.y * packing.size.x + at.x;
    if is_rgba8() {
        if all(at < packing.size) {
            atomicStore(&packed[packing.first_word + image * area + position], rgba8_word(finished(bits)));
        }
        return;
    }
    tile_colors[pixel.index] = finished(bits);
    workgroupBarrier();
    let width = value_width();
    let channels = channel_count();
    let per_word = 32u / width;
    let planar = packing.planar == 1u;
    // The four pixels' invocations share out their values, a word at a time. FXC wants all to take the same turns.
    for (var turn = 0u; turn < channels; turn += per_word) {
        let first = 4u * turn + pixel.index % 4u * per_word;
        var word = 0u;
        for (var i = 0u; i < per_word; i++) {
            let value = first + i;
            let column = select(value / channels, value, planar) % 4u;
            let channel = select(value % channels, value / 4u % 4u, planar);
            word |= value_bits(tile_colors[(pixel.index & ~3u) + column][channel]) << (i * width);
        }
        let within = select((position & ~3u) * channels + first, first / 4u * area + (position & ~3u) + first % 4u, planar);
        if first < 4u * channels && all(at < packing.size) {
            atomicStore(&packed[packing.first_word + (image * area * channels + within) / per_word], word);
        }
    }
}

// Gives a pixel that is shaded another colour. Its words may hold other pixels that are repainted too.
fn repaint(tile: u32, pixel: Pixel, color: vec4f) {
    let bits = canvas_bits(vec4f(color.rgb, settled(color.a)));
    if packing.fused == 0u {
        canvas[tile * TILE_PIXELS + pixel.index] = bits;
        return;
    }
    let at = packed_at(pixel);
    let area = packing.size.x * packing.size.y;
    let position = at.y * packing.size.x + at.x;
    let width = value_width();
    let channels = select(0u, channel_count(), all(at < packing.size));
    let values = finished(bits);
    for (var channel = 0u; channel < channels; channel++) {
        let within = select(position * channels + channel, channel * area + position, packing.planar == 1u);
        let value = tile / this_pass.tiles_per_image * area * channels + within;
        let word = packing.first_word + value / (32u / width);
        let shift = value % (32u / width) * width;
        atomicAnd(&packed[word], ~((~0u >> (32u - width)) << shift));
        atomicOr(&packed[word], value_bits(values[channel]) << shift);
    }
}
