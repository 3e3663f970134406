// The exact area of a pixel in which chains meet: one invocation for each such pixel.
//
// It is cut into slabs, at each height where an edge ends or two cross. In a slab the edges lie side by side, so walking
// them from left to right gives each strip between them its winding numbers. `src/raster/program/sweep.rs` does the same.

// Shares of a slab are whole numbers of this many steps.
const STRIP_STEPS = 8388608u;

// A winding number for each leaf. These are whole numbers, which f32 holds exactly.
alias Windings = mat2x4f;

// The edges that reach the pixel. FXC cannot store at a variable index of an array that is in a struct.
var<private> near_edges: array<Edge, MAX_NEAR_EDGES>;
var<private> loop_turns: u32;

// The winding numbers at the top left of some rows of the pixel, and how many edges reach those.
struct Gathered {
    left: Windings,
    count: u32,
}

fn only(leaf: u32, winding: f32) -> Windings {
    let low = select(vec4f(0.0), vec4f(winding), vec4u(leaf) == vec4u(0u, 1u, 2u, 3u));
    return Windings(low, select(vec4f(0.0), vec4f(winding), vec4u(leaf) == vec4u(4u, 5u, 6u, 7u)));
}

// 1 inside the program at `index`, and 0 outside.
fn evaluate(index: u32, windings: Windings) -> f32 {
    let rules = vec4u(load_program(index).rules) >> vec4u(0u, 4u, 8u, 12u);
    let low = share_inside(rules & vec4u(15u), vec4i(windings[0]) * WHOLE_PIXEL);
    let high = share_inside(rules >> vec4u(16u) & vec4u(15u), vec4i(windings[1]) * WHOLE_PIXEL);
    return truth(index, u32(dot(low + 16 * high, vec4i(1, 2, 4, 8)) / WHOLE_PIXEL));
}

// What passing an edge toward +x, just below height y, adds to the winding number.
fn winding_step(edge: Edge, y: f32) -> f32 {
    return f32(y >= edge.b.y) - f32(y >= edge.a.y);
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
fn insert_strip(strips: ptr<function, array<u32, MAX_NEAR_EDGES>>, position: u32, edge: Edge, slab: vec2f) {
    let f = implicit(edge);
    let share = 1.0 - saturate(area_right(edge, f, slab, xs_at(edge, f, slab)) / max(slab.y - slab.x, TINY));
    let key = (u32(share * f32(STRIP_STEPS) + 0.5) << 8u) | (*strips)[position];
    var place = position;
    for (; place > 0u && (*strips)[max(place, 1u) - 1u] > key; place--) {
        (*strips)[place] = (*strips)[place - 1u];
    }
    (*strips)[place] = key;
}

// Finds the edges of a program that reach the pixel at `corner` between two heights, and keeps as many as it can.
fn gather_edges(step: Decoded, corner: vec2i, band: vec2f) -> Gathered {
    var found: Gathered;
    for (var number = 0u; number < load_program(step.index).instances; number++) {
        let instance = instance_of(step, number);
        let count = select(0u, instance.nodes, reaches(instance, corner, 1));
        let anchor = vec2f(instance.anchor - corner);
        var start = vec2f(0.0);
        for (var node = 0u; node < count; node++) {
            let end = node_of(instance, node);
            let edge = edge_of(instance, start, end.xy + anchor, end.z);
            start = end.xy + anchor;
            let meets = max(edge.a.y, edge.b.y) > band.x && min(edge.a.y, edge.b.y) < band.y && min(edge.a.x, edge.b.x) < 1.0;
            if !meets || end.z >= PEN_UP || all(edge.a == edge.b) {
                continue;
            }
            var xs = vec2f(0.0);
            if max(edge.a.x, edge.b.x) > 0.0 {
                xs = xs_in_row(edge);
            }
            if max(xs.x, xs.y) <= 0.0 {
                found.left += only(edge.leaf, winding_step(edge, band.x));
            } else if min(xs.x, xs.y) < 1.0 {
                near_edges[found.count % MAX_NEAR_EDGES] = edge;
                found.count++;
            }
        }
        loop_turns += count;
    }
    return found;
}

// The area of the program at `index` between two heights.
fn swept_area(index: u32, found: Gathered, band: vec2f) -> f32 {
    // The edges in one slab. The low 8 bits are the edge, and the rest the share of the slab that is left of it.
    var strips: array<u32, MAX_NEAR_EDGES>;
    var area = 0.0;
    var slab = band.xx;
    while slab.y < band.y && loop_turns < this_pass.most_turns {
        slab = vec2f(slab.y, band.y);
        var windings = found.left;
        var count = 0u;
        for (var number = 0u; number < found.count; number++) {
            let edge = near_edges[number];
            let ends = vec2f(edge.a.y, edge.b.y);
            let ahead = select(slab.yy, ends, ends > slab.xx);
            slab.y = min(slab.y, min(ahead.x, ahead.y));
            // The count of the edges on the left changes only where one of them meets an edge that reaches the pixel.
            let passed = vec2f((vec2f(edge.a.x, edge.b.x) <= vec2f(0.0)) & (ends > band.xx) & (ends <= slab.xx));
            windings += only(edge.leaf, passed.x - passed.y);
            if winding_step(edge, slab.x) != 0.0 {
                strips[count] = number;
                count++;
            }
        }
        for (var i = 1u; i < count; i++) {
            for (var j = 0u; j < i; j++) {
                slab.y = first_crossing(near_edges[strips[i]], near_edges[strips[j]], slab);
            }
        }
        for (var i = 0u; i < count; i++) {
            insert_strip(&strips, i, near_edges[strips[i]], slab);
        }
        var passed = 0u;
        var covered = 0.0;
        for (var i = 0u; i < count; i++) {
            let edge = near_edges[strips[i] & 255u];
            covered += evaluate(index, windings) * f32((strips[i] >> 8u) - passed);
            windings += only(edge.leaf, winding_step(edge, slab.x));
            passed = strips[i] >> 8u;
        }
        area += (slab.y - slab.x) * (covered + evaluate(index, windings) * f32(STRIP_STEPS - passed)) / f32(STRIP_STEPS);
        loop_turns += found.count + (count + 1u) * (count + 1u);
    }
    return area;
}

@compute @workgroup_size(LIST_GROUP)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let place = id.y * LIST_COLUMNS + id.x;
    if place >= atomicLoad(&status.listed) {
        return;
    }
    let slot = status.scratch[place] / TILE_PIXELS;
    let own = staged(slot);
    let pixel = locate(own.tile, status.scratch[place] % TILE_PIXELS);
    // A pixel with too many edges is taken in bands.
    var area = 0.0;
    var top = 0.0;
    var height = 1.0;
    while top < 1.0 && loop_turns < this_pass.most_turns {
        let band = vec2f(top, min(top + height, 1.0));
        let found = gather_edges(own.step, pixel.origin + vec2i(pixel.corner), band);
        if found.count <= MAX_NEAR_EDGES {
            area += swept_area(own.step.index, found, band);
            top = band.y;
            height *= 2.0;
        } else if height > THINNEST_SLAB {
            height *= 0.25;
        } else {
            loop_turns = this_pass.most_turns;
        }
    }
    status.scratch[mask_place(slot, pixel.index)] = bitcast<u32>(settled(area));
    if loop_turns >= this_pass.most_turns || were_loops_cut() {
        status.scratch[this_pass.first_flag + slot] = 1u;
        atomicOr(&status.unfinished, this_pass.alarm);
    }
}
