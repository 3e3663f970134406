// Makes the nodes of an instance from its curves: one workgroup for each instance, and one invocation for each node.
// `src/raster/program/pieces.rs` has the same formulas.

const FIT_LANES = 64u;

// A curve in pixels. Its pen is multiplied by its side.
struct PlacedCurve {
    end: vec2f,
    legs: mat3x2f,
    weight: f32,
    pen: vec3f,
}

// See `CurveRecord::node_count`.
fn node_count(curve: CurveRecord, density: u32) -> u32 {
    return curve.nodes + ((curve.share * density) >> SHARE_BITS);
}

// The parameters at which x or y turns back, in order. A missing one is 1.
fn turns_of(legs: mat3x2f) -> vec4f {
    let a = legs[0] + legs[2] - 2.0 * legs[1];
    let b = legs[1] - legs[0];
    let discriminant = legs[1] * legs[1] - legs[0] * legs[2];
    let q = -b - select(vec2f(-1.0), vec2f(1.0), b >= vec2f(0.0)) * sqrt(positive(discriminant));
    let over = vec4f(q, legs[0]);
    let under = vec4f(a, q);
    let exists = (discriminant.xyxy > vec4f(0.0)) & (sign(over) == sign(under)) & (abs(over) < abs(under));
    let t = select(vec4f(1.0), over, exists) / select(vec4f(1.0), under, exists);
    let low = min(t.xy, t.zw);
    let high = max(t.xy, t.zw);
    let middle = vec2f(max(low.x, low.y), min(high.x, high.y));
    return vec4f(min(low.x, low.y), min(middle.x, middle.y), max(middle.x, middle.y), max(high.x, high.y));
}

// Member `number` of the equal steps merged with the turns, so that no invocation waits for another.
fn merged_parameter(number: f32, step: f32, turns: vec4f) -> f32 {
    let t = max((number - vec4f(1.0, 2.0, 3.0, 4.0)) * step, turns);
    return saturate(min(min(min(t.x, t.y), min(t.z, t.w)), number * step));
}

fn point_at(curve: PlacedCurve, t: f32) -> vec2f {
    let s = 1.0 - t;
    let inner = 3.0 * curve.weight * s * t;
    let back = curve.legs * ((s * s * s + vec3f(0.0, inner * s, inner)) / (1.0 + (3.0 * curve.weight - 3.0) * s * t));
    // From the centre of the pen to where its rim has the curve's tangent.
    let tangent = curve.legs * vec3f(s * s, 2.0 * s * t, t * t);
    let normal = vec2f(tangent.y, -tangent.x) / max(max(abs(tangent.x), abs(tangent.y)), TINY);
    let out = curve.pen.xy * normal.x + curve.pen.yz * normal.y;
    return curve.end + (out * inverseSqrt(max(abs(dot(out, normal)), TINY)) - back);
}

// Of the arc that stands for a piece. See `MOST_BEND`.
fn piece_curvature(start: vec2f, middle: vec2f, end: vec2f, is_parallel: bool) -> f32 {
    let chord = end - start;
    let chord2 = max(squared(chord), SHORTEST_PIECE * SHORTEST_PIECE);
    let least = chord2 * select(0.0576 * chord2, 100.0 * SHORTEST_PIECE * SHORTEST_PIECE, is_parallel);
    let lengths = max(squared(middle - start) * squared(end - middle), least);
    let monotone = 2.0 * MOST_BEND * min(abs(chord.x), abs(chord.y)) / chord2;
    return clamp(2.0 * cross2(middle - start, end - middle) * inverseSqrt(lengths * chord2), -monotone, monotone);
}

@compute @workgroup_size(FIT_LANES)
fn fit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group.y * FIT_COLUMNS + group.x;
    if number >= this_pass.fittings {
        return;
    }
    let step = decoded(this_pass.first_fitting + number);
    let fitting = load_fitting(step.index);
    let matrix = mat2x2f(fitting.matrix.xy, fitting.matrix.zw);
    for (var node = lane; node < fitting.nodes; node += FIT_LANES) {
        // The curve that has this node, and the nodes before its own.
        var place = step.first_word + fitting.first_curve;
        var before = 0u;
        for (var count = fitting.curves; count > 1u; count -= count / 2u) {
            let passed = node_count(load_curve_record(place + (count / 2u - 1u) * CURVE_RECORD_WORDS), fitting.density);
            if passed <= node {
                place += count / 2u * CURVE_RECORD_WORDS;
                before = passed;
            }
        }
        let record = load_curve_record(place);
        let count = node_count(record, fitting.density) - before;
        let legs = matrix * mat3x2f(record.first_leg, record.middle_leg, record.last_leg);
        let curve = PlacedCurve(matrix * record.end + fitting.shift, legs, select(1.0, record.bend, count > 1u), fitting.pen * record.side);
        let turns = turns_of(legs);
        let pitch = 1.0 / f32(max(count, TURNS + 1u) - TURNS);
        let own = node - before + 1u;
        let ts = vec2f(merged_parameter(f32(own - 1u), pitch, turns), select(merged_parameter(f32(own), pitch, turns), 1.0, own == count));
        let end = point_at(curve, ts.y);
        let curvature = piece_curvature(point_at(curve, ts.x), point_at(curve, 0.5 * (ts.x + ts.y)), end, record.side != 0.0);
        nodes[step.first_node + fitting.first_node + node] = vec4f(end, select(record.bend, curvature, count > 1u), ts.y);
    }
    check_loops();
}
