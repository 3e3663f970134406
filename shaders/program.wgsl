// The edges of a program, and what its winding numbers mean. `src/records/program.rs` has the method, and
// `src/geometry/curve/segment.rs` the formulas.

// So many nodes in a row share a bit in a set of groups. After 32 groups the bits come round again.
const NODE_GROUP = 4u;

// An edge as a pixel sees it, from the pixel's top left corner.
struct Edge {
    a: vec2f,
    b: vec2f,
    curvature: f32,
    leaf: u32,
}

// Its first node is then an index into a whole buffer.
fn instance_of(step: Decoded, number: u32) -> Instance {
    var instance = load_instance(step.index + PROGRAM_WORDS + number * INSTANCE_WORDS);
    instance.first = select(step.first_node + instance.first, step.index - instance.first, instance.fitting == READY_NODES);
    return instance;
}

fn reaches(instance: Instance, corner: vec2i, side: i32) -> bool {
    return all(instance.bounds.xy < corner + side) && all(instance.bounds.zw > corner);
}

// The words of a `Node`.
fn node_of(instance: Instance, number: u32) -> vec4f {
    if instance.fitting == READY_NODES {
        return bitcast<vec4f>(words[instance.first + number]);
    }
    return nodes[instance.first + number];
}

// The edge between two nodes, which goes the other way if the instance's sense is negative.
fn edge_of(instance: Instance, start: vec2f, end: vec2f, curvature: f32) -> Edge {
    let is_reversed = instance.sense < 0;
    return Edge(select(start, end, is_reversed), select(end, start, is_reversed), f32(instance.sense) * curvature, instance.leaf);
}

// How much of a pixel is inside a leaf, if the pixel has only two winding numbers, which differ by 1.
fn share_inside(rules: vec4u, means: vec4i) -> vec4i {
    let odd = WHOLE_PIXEL - abs((means & vec4i(2 * WHOLE_PIXEL - 1)) - WHOLE_PIXEL);
    let signed = select(means, abs(means), rules == vec4u(NON_ZERO));
    return select(clamp(signed, vec4i(0), vec4i(WHOLE_PIXEL)), odd, rules == vec4u(EVEN_ODD));
}

// 1 if the program at `index` holds the points that are in the leaves with these bits, and else 0.
fn truth(index: u32, inside: u32) -> f32 {
    return f32(words[index + 1u + (inside >> 7u)][inside >> 5u & 3u] >> (inside & 31u) & 1u);
}

// The edge's curve is where `f.x |p|² + f.yz · p + f.w` is 0, and the gradient there is a unit vector.
fn implicit(edge: Edge) -> vec4f {
    let chord = edge.b - edge.a;
    let half = 0.5 * edge.curvature;
    let normal = vec2f(chord.y, -chord.x) * sqrt(max(1.0 / max(squared(chord), TINY) - half * half, 0.0));
    // Through the nearer end, which loses the least to rounding.
    let near = select(edge.b, edge.a, squared(edge.a) < squared(edge.b));
    return vec4f(half, normal - half * (edge.a + edge.b), half * dot(edge.a, edge.b) - dot(normal, near));
}

// The roots of `a t² + b t + c` at which the slope has the sign of `toward`, without cancellation.
fn roots(a: f32, b: f32, c: vec2f, toward: f32) -> vec2f {
    let slope = sqrt(max(b * b - 4.0 * a * c, vec2f(0.0)));
    let ahead = b * toward;
    if ahead > 0.0 {
        return -2.0 * toward * c / (ahead + slope);
    }
    return toward * (slope - ahead) / select(2.0 * a, TINY, abs(a) < TINY);
}

// Where an edge that is not level is at two heights between its ends.
fn xs_at(edge: Edge, f: vec4f, ys: vec2f) -> vec2f {
    let xs = roots(f.x, f.y, (f.x * ys + f.z) * ys + f.w, sign(edge.b.y - edge.a.y));
    let within = clamp(xs, vec2f(min(edge.a.x, edge.b.x)), vec2f(max(edge.a.x, edge.b.x)));
    return select(select(within, vec2f(edge.b.x), ys == vec2f(edge.b.y)), vec2f(edge.a.x), ys == vec2f(edge.a.y));
}

// The part of an edge in the pixel's row, as its x at its top and at its bottom.
fn xs_in_row(edge: Edge) -> vec2f {
    let ys = vec2f(min(edge.a.y, edge.b.y), max(edge.a.y, edge.b.y));
    if ys.x == ys.y {
        return vec2f(edge.a.x, edge.b.x);
    }
    return xs_at(edge, implicit(edge), saturate(ys));
}

// The pixel's area right of an edge, between two heights at which the edge is at `xs`.
fn area_right(edge: Edge, f: vec4f, ys: vec2f, xs: vec2f) -> f32 {
    let within = saturate(xs);
    var enters = ys;
    if within.x != within.y && any(within != xs) {
        let found = roots(f.x, f.z, (f.x * within + f.y) * within + f.w, sign(edge.a.x - edge.b.x));
        enters = select(clamp(found, ys.xx, ys.yy), ys, within == xs);
    }
    let polygon = dot(vec3f(enters.x - ys.x, enters.y - enters.x, ys.y - enters.y), 1.0 - 0.5 * (within.xxy + within.xyy));
    let chord2 = select(squared(vec2f(within.y - within.x, enters.y - enters.x)), 0.0, within.x == within.y);
    return polygon - sign(edge.b.y - edge.a.y) * bulge(chord2, edge.curvature);
}
