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

fn last_tangent(edge: FieldEdge) -> vec2f {
    return edge.along + edge.curvature * vec2f(edge.a.y - edge.b.y, edge.b.x - edge.a.x);
}

// With `is_endless`, from the edge's whole line or circle.
fn away_from(edge: FieldEdge, at: vec2f, is_endless: bool) -> Away {
    let seen = at - edge.a;
    let beyond = at - edge.b;
    let value = side_value(edge, at);
    let is_beside = is_endless || (dot(seen, edge.along) > 0.0 && dot(beyond, last_tangent(edge)) < 0.0);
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

// If the edge may be nearer than `best` in a rectangle about the point, how far their directions are apart. Otherwise -1.
fn rival_swing(best: Away, edge: FieldEdge, at: vec2f, half: vec2f) -> f32 {
    let radius = length(half);
    let least = abs(best.distance);
    let last = last_tangent(edge);
    let reach = vec2f(dot(half, abs(edge.along)), dot(half, abs(last))) + (least + radius) * edge.turn;
    let along = dot(at - edge.a, edge.along);
    let faces = along >= -reach.x && (along <= reach.x || dot(at - edge.b, last) <= reach.y);
    let away = away_from(edge, at, edge.turn < SMOOTH_TURN);
    let swing = length(away.direction - best.direction);
    let lead = min((swing + away.bend * radius) * radius + 0.5 * radius * radius / max(least, TINY), 2.0 * radius);
    return select(-1.0, swing, faces && away.distance <= least * 1.000001 + lead);
}

// For the classic kinds of antialiasing, whose fields have few edges.
fn field_sample(index: u32, pixel: Pixel) -> vec2f {
    let field = load_field_record(index);
    let at = (field_corner(index, pixel) + 0.5) * field.pixel;
    var best = Away(FAR, vec2f(1.0, 0.0), 0.0);
    var is_inside = false;
    for (var number = 0u; number < field.edges; number++) {
        let edge = field_edge(index, number);
        let away = away_from(edge, at, false);
        if away.distance < best.distance {
            best = away;
        }
        is_inside = is_inside != passes_left(edge, at);
    }
    return sampled(min(best.distance * field.units, LARGEST) * select(1.0, -1.0, is_inside), best.direction);
}

// A workgroup takes a square that is a quarter of a tile, with an invocation for each pixel.
const SQUARE = TILE / 2u;
const SQUARE_PIXELS = SQUARE * SQUARE;
const EDGE_WORDS = MAX_FIELD_EDGES / 32u;

// Of the square's middle: the bits of its distance, the first edge that is so near, and how many pass on its left.
var<workgroup> middle_distance: atomic<u32>;
var<workgroup> middle_edge: atomic<u32>;
var<workgroup> middle_count: atomic<u32>;
// A bit for each edge that may be the nearest in the square, and for each that tells the inside of a square that is cut.
var<workgroup> rival_bits: array<atomic<u32>, EDGE_WORDS>;
var<workgroup> passing_bits: array<atomic<u32>, EDGE_WORDS>;

fn square_pixel(tile: u32, square: u32, lane: u32) -> Pixel {
    return locate(tile, pixel_index(vec2u(square % 2u, square / 2u) * SQUARE + vec2u(lane % SQUARE, lane / SQUARE)));
}

// The invocations share out the edges, to find those that their square needs. Returns the inside of one that is not cut.
fn choose_edges(index: u32, tile: u32, square: u32, lane: u32) -> bool {
    let field = load_field_record(index);
    let half = f32(SQUARE / 2u) * field.pixel;
    let middle = (field_corner(index, square_pixel(tile, square, 0u)) + f32(SQUARE / 2u)) * field.pixel;
    for (var first = 0u; first < EDGE_WORDS; first += SQUARE_PIXELS) {
        atomicStore(&rival_bits[first + lane], 0u);
        atomicStore(&passing_bits[first + lane], 0u);
    }
    if lane == 0u {
        atomicStore(&middle_distance, bitcast<u32>(LARGEST));
        atomicStore(&middle_edge, MAX_FIELD_EDGES);
        atomicStore(&middle_count, 0u);
    }
    workgroupBarrier();
    var least = LARGEST;
    var nearest = 0u;
    var count = 0u;
    for (var first = 0u; first < field.edges; first += SQUARE_PIXELS) {
        let number = min(first + lane, field.edges - 1u);
        let edge = field_edge(index, number);
        let distance = away_from(edge, middle, false).distance;
        nearest = select(nearest, number, distance < least);
        least = min(least, distance);
        count += u32(number == first + lane && passes_left(edge, middle));
    }
    atomicMin(&middle_distance, bitcast<u32>(least));
    atomicAdd(&middle_count, count);
    workgroupBarrier();
    if bitcast<u32>(least) == atomicLoad(&middle_distance) {
        atomicMin(&middle_edge, nearest);
    }
    workgroupBarrier();
    let best = away_from(field_edge(index, atomicLoad(&middle_edge)), middle, false);
    let is_cut = best.distance <= length(half);
    for (var first = 0u; first < field.edges; first += SQUARE_PIXELS) {
        let number = min(first + lane, field.edges - 1u);
        let edge = field_edge(index, number);
        if rival_swing(best, edge, middle, half) >= 0.0 {
            atomicOr(&rival_bits[number / 32u], 1u << (number % 32u));
        }
        if is_cut && all(min(edge.a, edge.b) < middle + half) && max(edge.a.y, edge.b.y) > middle.y - half.y {
            atomicOr(&passing_bits[number / 32u], 1u << (number % 32u));
        }
    }
    workgroupBarrier();
    return !is_cut && atomicLoad(&middle_count) % 2u == 1u;
}

// Among the square's rivals whose numbers, modulo 32, are bits of `wanted`.
fn nearest_rival(index: u32, wanted: u32, at: vec2f) -> Away {
    var best = Away(FAR, vec2f(1.0, 0.0), 0.0);
    for (var first = 0u; first < load_field_record(index).edges; first += 32u) {
        for (var bits = atomicLoad(&rival_bits[first / 32u]) & wanted; bits != 0u; bits &= bits - 1u) {
            let away = away_from(field_edge(index, first + firstTrailingBit(bits)), at, false);
            if away.distance < best.distance {
                best = away;
            }
        }
    }
    return best;
}

// Whether an odd number of the square's passing edges are on the left.
fn is_passed(index: u32, at: vec2f) -> bool {
    var is_odd = false;
    for (var first = 0u; first < load_field_record(index).edges; first += 32u) {
        for (var bits = atomicLoad(&passing_bits[first / 32u]); bits != 0u; bits &= bits - 1u) {
            is_odd = is_odd != passes_left(field_edge(index, first + firstTrailingBit(bits)), at);
        }
    }
    return is_odd;
}

// Averages samples over a pixel. Each stands for a small square, whose own spread widens the edge a little.
fn soft_field(index: u32, pixel: Pixel, is_within: bool) -> f32 {
    let field = load_field_record(index);
    let radius = 0.5 * length(field.pixel);
    let corner = field_corner(index, pixel);
    let centre = (corner + 0.5) * field.pixel;
    let best = nearest_rival(index, ~0u, centre);
    let has_centre = is_within != is_passed(index, centre);
    let beyond = select(best.distance, -best.distance, has_centre) * field.units - field.level;
    if abs(beyond) >= SOFT_REACH + radius * field.units {
        return f32(beyond < 0.0);
    }
    // How far the direction to the boundary may turn within the pixel. A sharp turn is a kink of the distance.
    var turn = 2.0 * radius * best.bend;
    var rivals = 0u;
    var count = 0u;
    // On the boundary, directions do not tell of a kink. A corner does, or edges that have the pixel on different sides.
    var sides = 0u;
    for (var first = 0u; first < field.edges; first += 32u) {
        for (var bits = atomicLoad(&rival_bits[first / 32u]); bits != 0u; bits &= bits - 1u) {
            let edge = field_edge(index, first + firstTrailingBit(bits));
            let swing = rival_swing(best, edge, centre, 0.5 * field.pixel);
            if swing >= 0.0 {
                rivals |= 1u << firstTrailingBit(bits);
                count++;
                turn = max(turn, swing);
                sides |= select(1u + u32(side_value(edge, centre) > 0.0), 3u, edge.turn >= SMOOTH_TURN);
            }
        }
    }
    let is_cut = best.distance < radius;
    turn = select(turn, 2.0, is_cut && count > 1u && sides == 3u);
    let side = max(field.pixel.x, field.pixel.y) * field.units;
    count = clamp(u32(ceil(sqrt(min(max(9.0 * side * side, 32.0 * side * turn), 64.0 * side)))), 1u, MAX_SOFT_SAMPLES);
    let pitch = 1.0 / f32(count);
    let sharpness = -inverseSqrt(1.0 + squared(best.direction * field.pixel * field.units * pitch) / 12.0);
    var sum = 0.0;
    for (var sample = 0u; sample < count * count; sample++) {
        let at = (corner + (vec2f(f32(sample % count), f32(sample / count)) + 0.5) * pitch) * field.pixel;
        let distance = nearest_rival(index, rivals, at).distance;
        var is_inside = has_centre;
        if is_cut {
            is_inside = is_within != is_passed(index, at);
        }
        sum += normal_cdf((select(distance, -distance, is_inside) * field.units - field.level) * sharpness);
    }
    return settled(sum * pitch * pitch);
}

// One workgroup for each quarter of a slot.
@compute @workgroup_size(SQUARE_PIXELS)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = staged(group.x);
    if own.step.source != MEASURED_FIELD {
        return;
    }
    let index = own.step.index;
    let is_within = choose_edges(index, own.tile, group.y, lane);
    let pixel = square_pixel(own.tile, group.y, lane);
    let field = load_field_record(index);
    let at = (field_corner(index, pixel) + 0.5) * field.pixel;
    let distance = min(nearest_rival(index, ~0u, at).distance * field.units, LARGEST);
    status.scratch[mask_place(group.x, pixel.index)] = bitcast<u32>(select(distance, -distance, is_within != is_passed(index, at)));
}

// The same.
@compute @workgroup_size(SQUARE_PIXELS)
fn soften(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = staged(group.x);
    if own.step.source != SOFT_FIELD {
        return;
    }
    let is_within = choose_edges(own.step.index, own.tile, group.y, lane);
    let pixel = square_pixel(own.tile, group.y, lane);
    status.scratch[mask_place(group.x, pixel.index)] = bitcast<u32>(soft_field(own.step.index, pixel, is_within));
    check_loops();
}
