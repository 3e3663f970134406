// The coverage of a tile by a blurred region: a sum of terms that each are a row times a column.
// `src/raster/coverage/blurred.rs` has the same formulas, and `src/encoding/blur/quadrature.rs` derives the terms.

const WIDE_SIGMA = 2.0;
const BLUR_LANES = 64u;
const TERMS_AT_ONCE = 16u;

// For each term, its factor in each of the tile's columns, and then in each of its rows.
var<workgroup> term_factors: array<f32, TERMS_AT_ONCE * 2u * TILE>;

// The normal density at `size`, which is not negative, and the probability beyond it.
fn normal_tail(size: f32) -> vec2f {
    let t = 1.0 / (1.0 + 0.2316419 * size);
    let density = 0.39894228 * exp(-0.5 * size * size);
    return vec2f(density, density * t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)))));
}

// k and F at `at`.
fn pixel_profile(at: f32, sigma: f32) -> vec2f {
    if sigma >= WIDE_SIGMA {
        let per_sigma = inverseSqrt(sigma * sigma + 1.0 / 12.0);
        let tail = normal_tail(min(abs(at) * per_sigma, 9.0));
        return vec2f(tail.x * per_sigma, select(1.0 - tail.y, tail.y, at < 0.0));
    }
    // Both are worked out left of the pixel's centre, where they are small, and mirrored.
    let ends = vec2f(0.5, -0.5) - abs(at);
    let sizes = min(abs(ends) / sigma, vec2f(9.0));
    let near = normal_tail(sizes.x);
    let far = normal_tail(sizes.y);
    let density = select(1.0 - near.y, near.y, ends.x < 0.0) - far.y;
    let below = max(ends.x, 0.0) + sigma * ((near.x - sizes.x * near.y) - (far.x - sizes.y * far.y));
    return vec2f(density, select(1.0 - below, below, at < 0.0));
}

// One workgroup for each slot.
@compute @workgroup_size(BLUR_LANES)
fn blur_region(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = staged(group.x);
    if own.step.source != BLURRED {
        return;
    }
    let header = load_blurred_record(own.step.index);
    let count = header.terms;
    // A lane finds the factors of one column or one row, and adds up four pixels of one column.
    let axis = lane / TILE % 2u;
    let sigma = header.sigma[axis];
    let centre = (vec2f(locate(own.tile, 0u).origin) - header.origin)[axis] + (f32(lane % TILE) + 0.5);
    let pixel = vec2u(lane % TILE, lane / TILE * 4u);
    var sums = vec4f(0.0);
    for (var first = 0u; first < count; first += TERMS_AT_ONCE) {
        let some = min(count - first, TERMS_AT_ONCE);
        for (var number = lane / (2u * TILE); number < some; number += BLUR_LANES / (2u * TILE)) {
            let term = load_blur_term(own.step.index + BLURRED_RECORD_WORDS + first + number);
            let profile = pixel_profile(term.at[axis] - centre, sigma);
            let factor = select(select(profile.y, profile.x, term.term == DOT_TERM) * term.weight, select(profile.x, profile.y, term.term == CORNER_TERM), axis == 1u);
            term_factors[number * 2u * TILE + lane % (2u * TILE)] = factor;
        }
        workgroupBarrier();
        for (var number = 0u; number < some; number++) {
            let rows = (number * 2u + 1u) * TILE + pixel.y;
            let down = vec4f(term_factors[rows], term_factors[rows + 1u], term_factors[rows + 2u], term_factors[rows + 3u]);
            sums += term_factors[number * 2u * TILE + pixel.x] * down;
        }
        workgroupBarrier();
    }
    let coverages = select(select(sums, vec4f(0.0), sums < vec4f(header.least)), vec4f(1.0), sums > vec4f(1.0 - BLUR_FULL));
    for (var row = 0u; row < 4u; row++) {
        status.scratch[mask_place(group.x, pixel_index(pixel + vec2u(0u, row)))] = bitcast<u32>(coverages[row]);
    }
    check_loops();
}
