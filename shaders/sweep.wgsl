// The exact area of a pixel that a program covers: edges that may cross, and a boolean tree over their leaves.
//
// Most pixels meet no edge, or one chain that parts two winding numbers, and need only signed areas. The others are
// cut into slabs, at each height where an edge ends or two cross. In a slab the edges lie side by side, so walking
// them from left to right gives each strip between them its winding numbers.
// `src/geometry/curve/segment.rs` has the formulas.

// A crossing nearer than this to the top of a slab is left inside it.
const THINNEST_SLAB = 4e-6f;
// Shares of a slab are whole numbers of this many steps.
const STRIP_STEPS = 8388608u;

// An edge as a pixel sees it, from the pixel's top left corner.
struct Edge {
    a: vec2f,
    b: vec2f,
    curvature: f32,
    leaf: u32,
}

// A program as a pixel sees it.
struct Program {
    index: u32,
    points: u32,
    corner: vec2f,
}

// A winding number for each leaf. These are whole numbers, which f32 holds exactly.
alias Windings = mat2x4f;

// A bit for each point of a program.
alias Points = array<u32, MAX_POINTS / 32u>;

fn only(leaf: u32, winding: f32) -> Windings {
    let low = select(vec4f(0.0), vec4f(winding), vec4u(leaf) == vec4u(0u, 1u, 2u, 3u));
    return Windings(low, select(vec4f(0.0), vec4f(winding), vec4u(leaf) == vec4u(4u, 5u, 6u, 7u)));
}

fn leaf_bits(windings: vec4f, bits: vec4u, evenodd: u32, positive: u32) -> u32 {
    let whole = vec4i(windings);
    let signed = select(whole, max(whole, vec4i(0)), (bits & vec4u(positive)) != vec4u(0u));
    let inside = select(signed, whole & vec4i(1), (bits & vec4u(evenodd)) != vec4u(0u)) != vec4i(0);
    return dot(select(vec4u(0u), bits, inside), vec4u(1u));
}

// 1 inside the region, and 0 outside.
fn evaluate(program: Program, windings: Windings) -> f32 {
    let rules = vec2u(words[program.index + 1u].xy);
    let state = leaf_bits(windings[0], vec4u(1u, 2u, 4u, 8u), rules.x, rules.y)
        | leaf_bits(windings[1], vec4u(16u, 32u, 64u, 128u), rules.x, rules.y);
    let table = words[program.index + PROGRAM_HEADER + program.points + (state >> 6u)];
    return f32((u32(table[(state >> 4u) & 3u]) >> (state & 15u)) & 1u);
}

// The edge that ends at a point.
fn load_edge(program: Program, point: u32) -> Edge {
    let at = program.index + PROGRAM_HEADER + point;
    let end = words[at];
    return Edge(words[at - 1u].xy - program.corner, end.xy - program.corner, end.z, u32(end.w));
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
    let z = min(f.x * f.x * chord2, 1.0);
    let ratio = (((z * 0.2499516 + 0.0037196) * z + 0.1817414) * z + 0.29858186) * z + 1.0;
    return polygon - sign(edge.b.y - edge.a.y) * f.x * chord2 * sqrt(chord2) * ratio / 6.0;
}

// What passing an edge toward +x, just below height y, adds to the winding number.
fn winding_step(edge: Edge, y: f32) -> f32 {
    return f32(y >= edge.b.y) - f32(y >= edge.a.y);
}

// The edges left of a pixel are counted at its top. Further down, their count changes only where one of them meets an
// edge that reaches the pixel. These are the heights at which an edge may do so, at its start and its end, or else 1.
fn wall_heights(edge: Edge) -> vec2f {
    let ys = vec2f(edge.a.y, edge.b.y);
    let on_wall = select(vec2f(1.0), ys, vec2f(edge.a.x, edge.b.x) <= vec2f(0.0));
    return select(vec2f(1.0), min(on_wall, vec2f(1.0)), ys > vec2f(0.0));
}

fn meets_row(edge: Edge) -> bool {
    return max(edge.a.y, edge.b.y) > 0.0 && min(edge.a.y, edge.b.y) < 1.0 && min(edge.a.x, edge.b.x) < 1.0;
}

// The first height in the slab at which two edges cross or touch, or its bottom. A false one only costs a slab.
fn first_crossing(e: Edge, g: Edge, slab: vec2f) -> f32 {
    if max(min(e.a.x, e.b.x), min(g.a.x, g.b.x)) > min(max(e.a.x, e.b.x), max(g.a.x, g.b.x)) {
        return slab.y;
    }
    let swapped = abs(g.curvature) > abs(e.curvature);
    let both = mat2x4f(implicit(e), implicit(g));
    let curve = select(both[0], both[1], swapped);
    var line = select(both[1], both[0], swapped);
    if curve.x != 0.0 {
        line -= curve * (line.x / curve.x);
    }
    let length2 = squared(line.yz);
    if length2 < 1e-14 {
        return slab.y;
    }
    // From the point of the line that is nearest to the pixel's corner.
    let foot = line.yz * (-line.w / length2);
    let along = vec2f(-line.z, line.y) * inverseSqrt(length2);
    let b = dot(curve.yz, along);
    let c = curve.x * squared(foot) + dot(curve.yz, foot) + curve.w;
    let discriminant = b * b - 4.0 * curve.x * c;
    let q = -0.5 * (b + select(-1.0, 1.0, b >= 0.0) * sqrt(max(discriminant, 0.0)));
    // A root is kept only if it is near enough to be on the edges, so that no quotient overflows.
    let exists = vec2<bool>(abs(q) < 256.0 * abs(curve.x), discriminant > 0.0 && abs(c) < 256.0 * abs(q));
    let ys = foot.y + along.y * vec2f(q, c) / select(vec2f(1.0), vec2f(curve.x, q), exists);
    let heights = select(slab.yy, ys, exists & (ys > vec2f(slab.x + THINNEST_SLAB)));
    return min(min(heights.x, heights.y), slab.y);
}

// Adds the share of the slab that is left of an edge to its strip, and sorts that in among those before it.
//
// Sorting by area needs no tolerance: edges in the wrong order have next to nothing between them.
fn insert_strip(strips: ptr<function, array<u32, MAX_STRANDS>>, position: u32, edge: Edge, slab: vec2f) {
    let f = implicit(edge);
    let share = 1.0 - saturate(area_right(edge, f, slab, xs_at(edge, f, slab)) / max(slab.y - slab.x, TINY));
    let key = (u32(share * f32(STRIP_STEPS) + 0.5) << 8u) | (*strips)[position];
    var place = position;
    for (; place > 0u && (*strips)[max(place, 1u) - 1u] > key; place--) {
        (*strips)[place] = (*strips)[place - 1u];
    }
    (*strips)[place] = key;
}

// The coverage of a pixel in which edges meet. `left` has the winding numbers at its top left corner, and the edges
// that reach it end at the points in `near`, which lie from `span.x` to `span.y`.
fn swept_area(program: Program, left: Windings, span: vec2u, near: ptr<function, Points>) -> f32 {
    // The edges in one slab. The low 8 bits are the point, and the rest the share of the slab that is left of the edge.
    var strips: array<u32, MAX_STRANDS>;
    var area = 0.0;
    var slab = vec2f(0.0);
    while slab.y < 1.0 {
        slab = vec2f(slab.y, 1.0);
        var windings = left;
        var count = 0u;
        for (var word = span.x / 32u; word <= span.y / 32u; word++) {
            for (var bits = (*near)[word]; bits != 0u; bits &= bits - 1u) {
                let point = 32u * word + firstTrailingBit(bits);
                let edge = load_edge(program, point);
                let ends = vec2f(edge.a.y, edge.b.y);
                let ahead = select(slab.yy, ends, ends > slab.xx);
                slab.y = min(slab.y, min(ahead.x, ahead.y));
                let walls = wall_heights(edge);
                windings += only(edge.leaf, f32(slab.x >= walls.x) - f32(slab.x >= walls.y));
                if winding_step(edge, slab.x) != 0.0 {
                    strips[count] = point;
                    count++;
                }
            }
        }
        for (var i = 1u; i < count; i++) {
            let edge = load_edge(program, strips[i]);
            for (var j = 0u; j < i; j++) {
                slab.y = first_crossing(edge, load_edge(program, strips[j]), slab);
            }
        }
        for (var i = 0u; i < count; i++) {
            insert_strip(&strips, i, load_edge(program, strips[i]), slab);
        }
        var passed = 0u;
        var covered = 0.0;
        for (var i = 0u; i < count; i++) {
            let edge = load_edge(program, strips[i] & 255u);
            covered += evaluate(program, windings) * f32((strips[i] >> 8u) - passed);
            windings += only(edge.leaf, winding_step(edge, slab.x));
            passed = strips[i] >> 8u;
        }
        area += (slab.y - slab.x) * (covered + evaluate(program, windings) * f32(STRIP_STEPS - passed)) / f32(STRIP_STEPS);
    }
    return area;
}

fn program_area(index: u32, pixel: Pixel) -> f32 {
    let header = words[index];
    let program = Program(index, u32(header.x), vec2f(pixel.origin) - header.zw + pixel.corner);
    var left = Windings(words[index + 2u], words[index + 3u]);
    // Of the edges that reach the pixel: their first and last points, their leaves, and their mean winding number.
    var span = vec2u(0u);
    // Each edge is judged once. A compiler may round the same formula differently in another place.
    var near: Points;
    var leaves = 0u;
    var mean = 0.0;
    // Bits for their going right, down, left and up. A break in their chain sets all four.
    var ways = 0u;
    var before = words[index + PROGRAM_HEADER].xy - program.corner;
    for (var point = 1u; point < program.points; point++) {
        let end = words[index + PROGRAM_HEADER + point];
        let edge = Edge(before, end.xy - program.corner, end.z, u32(end.w));
        before = edge.b;
        if edge.leaf >= MAX_LEAVES || !meets_row(edge) {
            continue;
        }
        var xs = vec2f(0.0);
        if max(edge.a.x, edge.b.x) > 0.0 {
            xs = xs_in_row(edge);
        }
        if max(xs.x, xs.y) <= 0.0 {
            left += only(edge.leaf, winding_step(edge, 0.0));
        } else if min(xs.x, xs.y) < 1.0 {
            let chord = edge.b - edge.a;
            ways |= dot(vec4u(vec4f(chord, -chord) > vec4f(0.0)), vec4u(1u, 2u, 4u, 8u));
            ways |= select(15u, 0u, leaves == 0u || point == span.y + 1u);
            span = vec2u(select(span.x, point, leaves == 0u), point);
            near[point / 32u] |= 1u << (point % 32u);
            leaves |= 1u << edge.leaf;
            let ys = saturate(vec2f(min(edge.a.y, edge.b.y), max(edge.a.y, edge.b.y)));
            let walls = wall_heights(edge);
            mean += walls.y - walls.x - sign(chord.y) * area_right(edge, implicit(edge), ys, xs);
        }
    }
    if leaves == 0u {
        return evaluate(program, left);
    }
    // A chain that never turns back along one axis cannot cross itself, so it parts just two winding numbers.
    let is_plain = (ways & 5u) != 5u || (ways & 10u) != 10u;
    let is_simple = (leaves & (leaves - 1u)) == 0u && (leaves & u32(words[index + 1u].z)) != 0u;
    if !(is_plain || is_simple) {
        return settled(swept_area(program, left, span, &near));
    }
    let leaf = firstTrailingBit(leaves);
    let lower = floor(mean);
    let below = evaluate(program, left + only(leaf, lower));
    return settled(below + (evaluate(program, left + only(leaf, lower + 1.0)) - below) * (mean - lower));
}

// A driver that ended a loop early ends this one too. `count` is 2, but the compiler must not know that.
fn check_loops(count: u32) {
    var turns = 0u;
    while turns < count {
        turns++;
    }
    if turns != count {
        atomicStore(&status.unfinished, 1u);
    }
}

// One workgroup for each quarter of a tile that has a step which is swept. Some sources have stages of their own.
// The task names the step, and `end` is 2.
@compute @workgroup_size(TILE_PIXELS / 4u)
fn sweep(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let task = tasks[this_pass.first_sweep + group.y];
    let current = decoded(task.first);
    let pixel = locate(task.tile, group.x * (TILE_PIXELS / 4u) + lane);
    var coverage: f32;
    if current.source == EDGES {
        coverage = program_area(current.index, pixel);
    } else if current.source == SOFT_FIELD {
        coverage = soft_field(current.index, pixel);
    } else {
        return;
    }
    status.scratch[this_pass.first_mask + group.y * TILE_PIXELS + pixel.index] = bitcast<u32>(coverage);
    check_loops(task.end);
}
