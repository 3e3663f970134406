// The exact coverage of a tile by glyphs that do not touch each other, whose edges the GPU already holds.
//
// Each lane takes edges in turn, moves them into the tile, and adds their signed areas to sums that the workgroup
// shares, as `src/raster/coverage/accumulate.rs` does. The sums are whole numbers, so their order does not matter.

const WHOLE_PIXEL = 16777216.0;
const GLYPH_LANES = 64u;

// Row by row. A pixel's coverage is the sum of its row up to it.
var<workgroup> area_changes: array<atomic<i32>, TILE_PIXELS>;

fn fixed_point(value: f32) -> i32 {
    return i32(floor(value * WHOLE_PIXEL + 0.5));
}

// `given` is seen from the corner of the tile.
fn accumulate(given: Edge) {
    let rows = clamp(vec2f(floor(min(given.a.y, given.b.y)), ceil(max(given.a.y, given.b.y))), vec2f(0.0), vec2f(f32(TILE)));
    let sense = i32(sign(given.a.y - given.b.y));
    for (var row = rows.x; row < rows.y && sense != 0; row += 1.0) {
        let in_row = Edge(given.a - vec2f(0.0, row), given.b - vec2f(0.0, row), given.curvature, 0u);
        let ys = saturate(vec2f(min(in_row.a.y, in_row.b.y), max(in_row.a.y, in_row.b.y)));
        let xs = xs_in_row(in_row);
        let last = floor(max(xs.x, xs.y));
        var before = 0;
        for (var column = max(floor(min(xs.x, xs.y)), 0.0); column <= min(max(last + 1.0, 0.0), f32(TILE) - 1.0); column += 1.0) {
            var right = fixed_point(ys.y) - fixed_point(ys.x);
            if column <= last {
                let edge = Edge(in_row.a - vec2f(column, 0.0), in_row.b - vec2f(column, 0.0), given.curvature, 0u);
                right = fixed_point(area_right(edge, implicit(edge), ys, xs - column));
            }
            atomicAdd(&area_changes[u32(row) * TILE + u32(column)], sense * (right - before));
            before = right;
        }
    }
}

// Where an arc of up to a quarter turn is level or upright, or else its end. Once it is turned, it may be so on its way.
fn turning_point(edge: Edge) -> vec2f {
    let chord = edge.b - edge.a;
    let half = 0.5 * edge.curvature;
    let along = chord * sqrt(max(1.0 / max(squared(chord), TINY) - half * half, 0.0));
    let first = along - vec2f(-chord.y, chord.x) * half;
    let turns = first * (2.0 * along - first);
    if min(turns.x, turns.y) > -1e-12 {
        return edge.b;
    }
    let axis = select(vec2f(0.0, sign(chord.y)), vec2f(sign(chord.x), 0.0), turns.y < turns.x);
    let reach = cross2(first, axis) / ((1.0 + dot(first, axis)) * edge.curvature);
    return edge.a + (first + axis) * clamp(reach, 0.0, length(chord));
}

// One workgroup for each step that is swept, as in `sweep`.
@compute @workgroup_size(GLYPH_LANES)
fn place_glyphs(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let task = tasks[this_pass.first_sweep + group.y];
    let current = decoded(task.first);
    if current.source != GLYPHS {
        return;
    }
    for (var index = lane; index < TILE_PIXELS; index += GLYPH_LANES) {
        atomicStore(&area_changes[index], 0);
    }
    workgroupBarrier();
    let step = vec3u(words[current.index].xyz);
    let matrix = words[current.first_word + step.x];
    let bend = sign(cross2(matrix.xy, matrix.zw)) / length(matrix.xy);
    let corner = vec2f(locate(task.tile, 0u).origin);
    for (var glyph = step.y; glyph < step.z; glyph++) {
        let record = current.first_word + step.x + 1u + PLACED_GLYPH * glyph;
        let bounds = words[record] - corner.xyxy;
        if any(bounds.xy >= vec2f(f32(TILE))) || any(bounds.zw <= vec2f(0.0)) {
            continue;
        }
        let centre = bounds.xy + words[record + 1u].yz;
        let place = resident_place(current.first_word, words[record + 1u].x);
        for (var point = lane + 1u; point < residents[place]; point += GLYPH_LANES) {
            let start = resident_word(place + 4u * point - 3u);
            let end = resident_word(place + 4u * point + 1u);
            // Both ends go through one formula, so that an edge starts exactly where the one before it ends.
            let ends = fma(vec4f(start.xx, end.xx), matrix.xyxy, fma(vec4f(start.yy, end.yy), matrix.zwzw, centre.xyxy));
            let edge = Edge(ends.xy, ends.zw, end.z * bend, 0u);
            var from_point = edge.a;
            var to_point = turning_point(edge);
            for (var piece = u32(end.w) * select(2u, 1u, all(to_point == edge.b)); piece > 0u; piece--) {
                if min(from_point.x, to_point.x) < f32(TILE) {
                    accumulate(Edge(from_point, to_point, edge.curvature, 0u));
                }
                from_point = to_point;
                to_point = edge.b;
            }
        }
    }
    workgroupBarrier();
    if lane < TILE {
        var sum = 0;
        for (var column = 0u; column < TILE; column++) {
            sum += atomicLoad(&area_changes[lane * TILE + column]);
            // A mirrored glyph winds the other way.
            let coverage = settled(sign(bend) * f32(sum) / WHOLE_PIXEL);
            status.scratch[this_pass.first_mask + group.y * TILE_PIXELS + pixel_index(vec2u(column, lane))] = bitcast<u32>(coverage);
        }
    }
    check_loops(task.end);
}
