// The colour of a texture in a pixel: the mean of its texels over a box. `src/raster/paint/texture.rs` has the same formulas.

// The texels along one axis that the box meets.
struct Taps {
    first: f32,
    // Where the box starts, from `first`.
    start: f32,
    per_width: f32,
    size: f32,
}

fn taps_round(centre: f32, width: f32, size: f32, wrap: u32) -> Taps {
    let start = centre - 0.5 * width;
    let first = select(clamp(floor(start), 0.0, size - 1.0), floor(start), wrap < CLAMP);
    // Just below 0, the difference would round to 1.
    return Taps(first, select(start - first, min(start - first, 0.99999994), wrap < CLAMP), 1.0 / max(width, 1e-20), size);
}

fn tap_weight(taps: Taps, tap: f32, wrap: u32) -> f32 {
    let ends = vec2f(tap, tap + 1.0);
    let within = select(ends, min(ends, vec2f(taps.size - taps.first)), wrap == NONE);
    var shares = saturate((within - taps.start) * taps.per_width);
    if wrap == CLAMP {
        shares = select(select(shares, vec2f(0.0), taps.first + ends <= vec2f(0.0)), vec2f(1.0), taps.first + ends >= vec2f(taps.size));
    }
    return shares.y - shares.x;
}

fn tap_texel(taps: Taps, tap: f32, wrap: u32) -> f32 {
    var texel = taps.first + tap;
    if wrap < CLAMP {
        let period = select(taps.size, 2.0 * taps.size, wrap == MIRROR);
        texel -= floor((texel + 0.5) / period) * period;
        texel = min(texel, 2.0 * taps.size - 1.0 - texel);
    }
    return clamp(texel, 0.0, taps.size - 1.0);
}

// Premultiplied.
fn texel_color(place: u32, texel: u32, flags: u32) -> vec4f {
    var color: vec4f;
    if (flags & COLORS_TEXELS) != 0u {
        let first = place + 4u * texel;
        color = bitcast<vec4f>(vec4u(residents[first], residents[first + 1u], residents[first + 2u], residents[first + 3u]));
    } else if (flags & GREY_TEXELS) != 0u {
        color = vec4f(vec3f(bitcast<f32>(residents[place + texel])), 1.0);
    } else {
        color = unpack4x8unorm(residents[place + texel]);
    }
    if (flags & DECODES) != 0u {
        color = vec4f(decode_srgb(color.rgb), color.a);
    }
    return vec4f(color.rgb * select(1.0, color.a, (flags & STRAIGHT) != 0u), color.a);
}

fn texture_color(index: u32, first_word: u32, pixel: Pixel) -> vec4f {
    let record = load_texture_record(index);
    let wrap = record.wrap;
    let seen = vec2f(pixel.origin) - record.anchor + (pixel.corner + 0.5);
    let at = seen.x * record.step_x + seen.y * record.step_y + record.at_anchor;
    let across = taps_round(at.x, record.footprint.x, record.size.x, wrap);
    let down = taps_round(at.y, record.footprint.y, record.size.y, wrap);
    // A table before the part's words has where each slot's image starts: see `src/engine/gpu/arena.rs`.
    let place = words[first_word - 1u - record.slot].x;
    var sum = vec4f(0.0);
    for (var row = 0.0; row < record.taps.y; row += 1.0) {
        let first = u32(tap_texel(down, row, wrap) - record.crop_corner.y) * u32(record.crop_width);
        let row_weight = tap_weight(down, row, wrap);
        for (var column = 0.0; column < record.taps.x; column += 1.0) {
            let weight = row_weight * tap_weight(across, column, wrap);
            if weight > 0.0 {
                sum += weight * texel_color(place, first + u32(tap_texel(across, column, wrap) - record.crop_corner.x), record.flags);
            }
        }
    }
    // The weights add up to 1 only within rounding.
    return vec4f(sum.rgb, select(sum.a, 1.0, (record.flags & OPAQUE) != 0u || sum.a > 1.0 - NEARLY_FULL)) * record.opacity;
}
