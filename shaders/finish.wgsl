// From the canvas's colours to the values of the result. `src/engine/cpu/store.rs` has the same formulas.

// A pixel with the channels that were asked for.
fn finished(bits: vec4u) -> vec4f {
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
        case I32: { return bitcast<u32>(i32(value)); }
        // The largest float stands for infinity, whose bits come next.
        default: { return bitcast<u32>(value) + u32((bitcast<u32>(value) & 0x7fffffffu) == 0x7f7fffffu); }
    }
}

fn value_width() -> u32 {
    return select(select(16u, 32u, packing.dtype >= F32), 8u, packing.dtype == U8);
}

fn channel_count() -> u32 {
    return select(select(1u, 3u, packing.channels == RGB), 4u, packing.channels == RGBA);
}

// Whether each pixel is one word, which `rgba8_word` gives.
fn is_rgba8() -> bool {
    return packing.dtype == U8 && packing.channels == RGBA && packing.planar == 0u;
}

fn rgba8_word(color: vec4f) -> u32 {
    let bytes = vec4u(saturate(color) * 255.0 + 0.5);
    return bytes.r | bytes.g << 8u | bytes.b << 16u | bytes.a << 24u;
}
