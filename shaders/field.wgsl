// The signed distance from the edges of an outline, and its soft edge. `src/raster/coverage/field.rs` has the same formulas.

// Where a point is, seen from the nearest point of an edge.
struct Away {
    distance: f32,
    direction: vec2f,
    // The curvature of the line of equal distance.
    bend: f32,
}

fn field_edge(index: u32, number: u32) -> FieldEdge {
    return load_field_edge(index + FIELD_RECORD_WORDS + number * FIELD_EDGE_WORDS);
}

// The value of the edge's implicit equation, which is about the signed distance from its whole line or circle.
fn side_value(edge: FieldEdge, at: vec2f) -> f32 {
    let seen = at - edge.a;
    return 0.5 * edge.curvature * squared(seen) - cross2(edge.along, seen);
}

fn away_from(edge: FieldEdge, at: vec2f) -> Away {
    let seen = at - edge.a;
    let beyond = at - edge.b;
    let value = side_value(edge, at);
    let last = edge.along + edge.curvature * vec2f(edge.a.y - edge.b.y, edge.b.x - edge.a.x);
    let is_beside = dot(seen, edge.along) > 0.0 && dot(beyond, last) < 0.0;
    let gradient = edge.curvature * seen + vec2f(edge.along.y, -edge.along.x);
    let toward = select(select(beyond, seen, squared(seen) <= squared(beyond)), gradient, is_beside);
    let size = length(toward);
    let per_size = 1.0 / max(size, TINY);
    let beside = select(2.0 * abs(value) / (1.0 + size), abs(value), edge.curvature == 0.0);
    return Away(
        select(size, beside, is_beside),
        toward * select(per_size, -per_size, is_beside && value < 0.0),
        select(1.0, abs(edge.curvature), is_beside) * per_size,
    );
}

fn passes_left(edge: FieldEdge, at: vec2f) -> bool {
    let is_past = at.x >= min(edge.a.x, edge.b.x) && side_value(edge, at) * sign(edge.b.y - edge.a.y) > 0.0;
    return (at.y >= edge.a.y) != (at.y >= edge.b.y) && (is_past || at.x >= max(edge.a.x, edge.b.x));
}

// The pixel's top left corner from the field's origin, in pixels.
fn field_corner(index: u32, pixel: Pixel) -> vec2f {
    return vec2f(pixel.origin) - load_field_record(index).origin + pixel.corner;
}

// The distance is negative inside.
fn nearest_edge(index: u32, at: vec2f) -> Away {
    var best = Away(FAR, vec2f(1.0, 0.0), 0.0);
    var is_inside = false;
    for (var number = 0u; number < load_field_record(index).edges; number++) {
        let edge = field_edge(index, number);
        let away = away_from(edge, at);
        if away.distance < best.distance {
            best = away;
        }
        is_inside = is_inside != passes_left(edge, at);
    }
    return Away(select(best.distance, -best.distance, is_inside), best.direction, best.bend);
}

fn field_sample(index: u32, pixel: Pixel) -> vec2f {
    let field = load_field_record(index);
    let best = nearest_edge(index, (field_corner(index, pixel) + 0.5) * field.pixel);
    return sampled(clamp(best.distance * field.units, -LARGEST, LARGEST), best.direction);
}

// Averages samples over a pixel. Each stands for a small square, whose own spread widens the edge a little.
fn soft_field(index: u32, pixel: Pixel) -> f32 {
    let level = load_field_record(index).level;
    let size = load_field_record(index).pixel;
    let units = load_field_record(index).units;
    let radius = 0.5 * length(size);
    let corner = field_corner(index, pixel);
    let centre = (corner + 0.5) * size;
    let best = nearest_edge(index, centre);
    if abs(best.distance * units - level) >= SOFT_REACH + radius * units {
        return f32(best.distance * units < level);
    }
    let least = abs(best.distance);
    let slack = 0.5 * radius * radius / max(least, TINY) + 1e-6 * least;
    // How far the direction to the boundary may turn within the pixel. A sharp turn is a kink of the distance.
    var turn = 2.0 * radius * best.bend;
    // A bit for each edge that may be the nearest, and for each that tells the inside if the boundary is in the pixel.
    var rivals = 0u;
    var passing = 0u;
    for (var number = 0u; number < load_field_record(index).edges; number++) {
        let edge = field_edge(index, number);
        let away = away_from(edge, centre);
        let swing = length(away.direction - best.direction);
        if away.distance - least <= min((swing + away.bend * radius) * radius + slack, 2.0 * radius) {
            rivals |= 1u << number;
            turn = max(turn, swing);
        }
        let heights = vec2f(min(edge.a.y, edge.b.y), max(edge.a.y, edge.b.y)) / size.y - corner.y;
        passing |= u32(least < radius && heights.x < 1.0 && heights.y > 0.0) << number;
    }
    turn = select(turn, 2.0, least < radius && countOneBits(rivals) > 1u);
    let side = max(size.x, size.y) * units;
    let count = clamp(u32(ceil(sqrt(min(max(9.0 * side * side, 32.0 * side * turn), 64.0 * side)))), 1u, MAX_SOFT_SAMPLES);
    let pitch = 1.0 / f32(count);
    let sharpness = -inverseSqrt(1.0 + squared(best.direction * size * units * pitch) / 12.0);
    var sum = 0.0;
    for (var sample = 0u; sample < count * count; sample++) {
        let at = (corner + (vec2f(f32(sample % count), f32(sample / count)) + 0.5) * pitch) * size;
        var distance = FAR;
        var is_inside = best.distance <= -radius;
        for (var bits = rivals; bits != 0u; bits &= bits - 1u) {
            distance = min(distance, away_from(field_edge(index, firstTrailingBit(bits)), at).distance);
        }
        for (var bits = passing; bits != 0u; bits &= bits - 1u) {
            is_inside = is_inside != passes_left(field_edge(index, firstTrailingBit(bits)), at);
        }
        sum += normal_cdf((select(distance, -distance, is_inside) * units - level) * sharpness);
    }
    return settled(sum * pitch * pitch);
}

// One workgroup for each quarter of a slot.
@compute @workgroup_size(TILE_PIXELS / 4u)
fn soften(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = staged(group.x);
    if own.step.source == SOFT_FIELD {
        let pixel = locate(own.tile, group.y * (TILE_PIXELS / 4u) + lane);
        status.scratch[mask_place(group.x, pixel.index)] = bitcast<u32>(soft_field(own.step.index, pixel));
        check_loops();
    }
}
