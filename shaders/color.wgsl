// How the canvas buffer holds colours.

const SIGN = 0x80000000u;

// A picture's pixel that no draw has changed stays as it was given, with straight alpha and not
// decoded, so that it comes back bit for bit. The sign of its alpha marks it.
fn is_as_stored(bits: vec4u) -> bool {
    return bits.a >= SIGN;
}

fn unmarked(bits: vec4u) -> vec4f {
    return bitcast<vec4f>(vec4u(bits.rgb, bits.a & ~SIGN));
}

fn decode_srgb(value: vec3f) -> vec3f {
    let size = abs(value);
    return select(sign(value) * pow((size + 0.055) / 1.055, vec3f(2.4)), value / 12.92, size <= vec3f(0.04045));
}

fn encode_srgb(light: vec3f) -> vec3f {
    let size = max(abs(light), vec3f(0.003));
    let curved = 1.055 * (pow(size, vec3f(1.0 / 2.4)) - 1.0) + 1.0;
    return select(sign(light) * curved, light * 12.92, size <= vec3f(0.0031308));
}

// Premultiplied, and in the light that colours are blended in.
fn working(bits: vec4u, linear_light: bool) -> vec4f {
    let color = unmarked(bits);
    if !is_as_stored(bits) {
        return color;
    }
    return vec4f(select(color.rgb, decode_srgb(color.rgb), linear_light) * color.a, color.a);
}

fn canvas_bits(color: vec4f) -> vec4u {
    return bitcast<vec4u>(color) & vec4u(vec3u(~0u), ~SIGN);
}
