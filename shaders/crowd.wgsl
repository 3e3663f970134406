// The colour of a band of a pixel that a crowd of opaque draws crosses, from its samples: see
// `src/raster/seam/sampled.rs`. The draws are swept one at a time.

const BAND_ROWS = SAMPLE_ROWS / CROWD_BANDS;

// The samples of the coat at hand, and a bit for each row that may have any.
var<private> own_samples: array<u32, BAND_ROWS>;
var<private> own_rows: u32;

// The samples between two shares of a row's height that are on the right.
fn right_of(shares: vec2f, rights: vec2f) -> u32 {
    let crossing = mix(shares.x, shares.y, abs(rights.x) / max(abs(rights.x) + abs(rights.y), TINY));
    let counts = vec2u(select(vec2f(crossing), shares, rights > vec2f(0.0)) * 32.0 + 0.5);
    return extractBits(~0u, 0u, counts.x) ^ extractBits(~0u, 0u, counts.y);
}

// Flips the samples that are right of an edge in a slab.
fn flip_samples(edge: Edge, slab: vec2f) {
    let f = implicit(edge);
    let ends = slab * f32(SAMPLE_ROWS);
    for (var row = u32(ends.x); f32(row) < ends.y; row++) {
        let start = (row * row * ROW_MIXER) >> 27u;
        let shares = saturate(ends - f32(row));
        let xs = xs_at(edge, f, clamp((f32(row) + shares) / f32(SAMPLE_ROWS), slab.xx, slab.yy));
        let rights = select(shares, 1.0 - shares, row % 2u == 1u) + (fract(f32(row) * ROW_SHIFT) - 0.5 + f32(start)) / 32.0 - xs;
        let wrapped = select(~1u << (31u - start), ~(~0u << start), row % 2u == 1u);
        own_samples[row % BAND_ROWS] ^= (right_of(shares, rights) & ~wrapped) | (right_of(shares, rights - 1.0) & wrapped);
        own_rows |= 1u << (row % BAND_ROWS);
        loop_turns += 2u;
    }
}

fn sampled_band(seam: Seam, band: vec2f) -> vec4f {
    var taken: array<u32, BAND_ROWS>;
    var sum = vec3f(0.0);
    // The share of the band that no opaque draw has taken, and of the light there that the others let through.
    var free = 1.0;
    var light = 1.0;
    var position = seam.task.end;
    while free * light > NEARLY_FULL && has_draws_under(seam, position) {
        var found = nothing_gathered(band);
        let draw = next_draw(&found, seam, &position);
        if draw.shares.x == 0.0 {
            continue;
        }
        if draw.action != NORMAL || found.band.y < band.y {
            give_up();
        }
        if found.layers == 0u {
            sum += even_color(draw).rgb * (free * light);
            light *= 1.0 - even_color(draw).a;
            continue;
        }
        let windings = vec4u(layer_windings[0], layer_windings[1]);
        var stopped = 0.0;
        for (var coat = 0u; coat < 2u; coat++) {
            if !is_shown(draw, coat) {
                continue;
            }
            let color = select(draw.colors[0], draw.colors[1], coat == 1u);
            let is_opaque = color.a >= 1.0 - NEARLY_FULL;
            layer_windings[0] = windings.xy;
            layer_windings[1] = windings.zw;
            wash_rules[0] = wash_rule(draw, coat);
            swept(FOR_SAMPLES, found);
            var count = 0u;
            for (; own_rows != 0u; own_rows &= own_rows - 1u) {
                let row = firstTrailingBit(own_rows);
                count += countOneBits(own_samples[row] & ~taken[row]);
                taken[row] |= select(0u, own_samples[row], is_opaque);
                own_samples[row] = 0u;
            }
            let share = f32(count) / f32(32u * BAND_ROWS);
            sum += color.rgb * (share * light);
            free -= select(0.0, share, is_opaque);
            stopped += select(share * color.a, 0.0, is_opaque);
        }
        light *= 1.0 - stopped / max(free, TINY);
    }
    let under = starting_color(seam);
    let clearness = select(0.0, free * light, free * light > NEARLY_FULL);
    return vec4f(sum + under.rgb * clearness, 1.0 - (1.0 - under.a) * clearness);
}
