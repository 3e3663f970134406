// Signed distances, and the coverages that come from them. `src/raster/coverage/distance.rs` has the same formulas.
//
// A sample is a signed distance and the sum of the sizes of its two derivatives, as `fwidth` would give.

const DISTANCE_STEPS = 65536.0;

fn sampled(distance: f32, gradient: vec2f) -> vec2f {
    return vec2f(distance, max((abs(gradient.x) + abs(gradient.y)) / max(length(gradient), TINY), 1.0));
}

fn negated(a: vec2f) -> vec2f {
    return vec2f(-a.x, a.y);
}

fn least(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, a.x <= b.x);
}

fn most(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, a.x >= b.x);
}

fn combined(operation: u32, a: vec2f, b: vec2f) -> vec2f {
    switch operation {
        case UNION: { return least(a, b); }
        case INTERSECT: { return most(a, b); }
        case SUBTRACT: { return most(a, negated(b)); }
        default: { return most(least(a, b), negated(most(a, b))); }
    }
}

fn sample_coverage(antialias: u32, found: vec2f) -> f32 {
    // Rounding noise goes, so that an edge on a pixel's boundary gives exactly 0 and 1.
    let distance = round(found.x * DISTANCE_STEPS) / DISTANCE_STEPS;
    switch antialias {
        case SMOOTHSTEP: { return smoothstep(0.0, 1.0, settled(0.5 - distance / found.y)); }
        case OFF: { return f32(found.x < 0.0); }
        default: { return saturate(0.5 - distance); }
    }
}

fn disc_sample(antialias: u32, at: vec2f, radius: f32) -> vec2f {
    if antialias != OFF {
        return sampled(length(at) - radius, at);
    }
    // A centre on the left half of the circle, or on its top, is inside.
    let leads = at.x < 0.0 || (at.x == 0.0 && at.y < 0.0);
    let inside = squared(at) < radius * radius || (squared(at) == radius * radius && leads);
    return vec2f(select(1.0, -1.0, inside), 1.0);
}

fn box_distance(shape: BoxRecord, local: vec2f) -> f32 {
    let beyond = abs(local) - (shape.half - shape.radius);
    return length(positive(beyond)) + min(max(beyond.x, beyond.y), 0.0) - shape.radius;
}

fn box_sample(shape: BoxRecord, at: vec2f) -> vec2f {
    let frame = mat2x2f(shape.step_x, shape.step_y);
    let local = frame * at;
    let beyond = abs(local) - (shape.half - shape.radius);
    let inward = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), beyond.x > beyond.y);
    let normal = select(inward, positive(beyond), max(beyond.x, beyond.y) > 0.0);
    return sampled(box_distance(shape, local), select(normal, -normal, local < vec2f(0.0)) * frame);
}

// By Abramowitz and Stegun's formula 7.1.28 for erf.
fn normal_cdf(x: f32) -> f32 {
    let t = min(abs(x), SOFT_REACH) * 0.70710678;
    let high = ((4.30638e-5 * t + 2.765672e-4) * t + 1.520143e-4) * t + 9.270527e-3;
    var power = ((high * t + 4.2282012e-2) * t + 7.052308e-2) * t + 1.0;
    power *= power;
    power *= power;
    power *= power;
    let tail = select(0.0, 0.5 / (power * power), abs(x) < SOFT_REACH);
    return select(1.0 - tail, tail, x < 0.0);
}

// Each sample stands for a small square, whose own spread widens the edge a little.
fn soft_box(shape: BoxRecord, corner: vec2f) -> f32 {
    let frame = mat2x2f(shape.step_x, shape.step_y);
    let diagonal2 = squared(shape.step_x) + squared(shape.step_y);
    let at_centre = box_distance(shape, frame * (corner + 0.5));
    if abs(at_centre) >= SOFT_REACH + sqrt(diagonal2) {
        return f32(at_centre < 0.0);
    }
    let pitch = 1.0 / f32(shape.samples);
    let sharpness = -inverseSqrt(1.0 + diagonal2 * pitch * pitch / 24.0);
    var sum = 0.0;
    for (var row = 0u; row < shape.samples; row++) {
        for (var column = 0u; column < shape.samples; column++) {
            let at = corner + (vec2f(f32(column), f32(row)) + 0.5) * pitch;
            sum += normal_cdf(box_distance(shape, frame * at) * sharpness);
        }
    }
    return settled(sum * pitch * pitch);
}
