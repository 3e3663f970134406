// The mean over a pixel of what changes only at edges: coverage where chains meet, and colour at a seam.
//
// It is cut into slabs, at each height where an edge ends or two cross. In a slab the edges lie side by side, so walking
// them from left to right gives each strip between them its winding numbers. `src/raster/sweep` does the same.

// Shares of a slab are whole numbers of this many steps.
const STRIP_STEPS = 8388608u;
// A layer is a step with edges in the pixel. An edge's leaf counts through eight for each.
const MAX_LAYERS = 16u;
// In place of a layer's program: it is a disc or a box.
const NO_PROGRAM = 0xffffffffu;

// What a sweep finds: the area of the first layer, the colour of the washes, or the samples of the first wash.
const FOR_AREA = 0u;
const FOR_COLOR = 1u;
const FOR_SAMPLES = 2u;

// A winding number for each leaf. These are whole numbers, which f32 holds exactly.
alias Windings = mat2x4f;

// The edges that reach the pixel. FXC cannot store at a variable index of an array that is in a struct.
var<private> near_edges: array<Edge, MAX_NEAR_EDGES + 1u>;
// For each layer, a byte for each leaf with 128 more than its winding number, and its program.
var<private> layer_windings: array<vec2u, MAX_LAYERS>;
var<private> layer_programs: array<u32, MAX_LAYERS>;
var<workgroup> band_areas: array<f32, LIST_GROUP>;
var<private> loop_turns: u32;

// A band of the pixel, how many edges and layers reach it, and a bit for each layer that holds its top left.
struct Gathered {
    band: vec2f,
    count: u32,
    layers: u32,
    inside: u32,
    // Of the step at hand: its winding numbers at the top left, and whether it has an edge.
    left: Windings,
    is_cut: bool,
}

fn nothing_gathered(band: vec2f) -> Gathered {
    return Gathered(band, 0u, 0u, 0u, Windings(), false);
}

fn has_turns(purpose: u32) -> bool {
    return loop_turns < select(this_pass.most_seam_turns, this_pass.most_turns, purpose == FOR_AREA);
}

fn only(leaf: u32, winding: f32) -> Windings {
    let low = select(vec4f(0.0), vec4f(winding), vec4u(leaf) == vec4u(0u, 1u, 2u, 3u));
    return Windings(low, select(vec4f(0.0), vec4f(winding), vec4u(leaf) == vec4u(4u, 5u, 6u, 7u)));
}

// Numbers far from 0 are brought nearer by even steps, which no rule can tell within a pixel.
fn winding_bytes(windings: vec4f) -> u32 {
    let odd = 2.0 * fract(0.5 * windings);
    return dot(vec4u(clamp(windings - odd, vec4f(-80.0), vec4f(80.0)) + odd + 128.0), vec4u(1u) << vec4u(0u, 8u, 16u, 24u));
}

// 1 inside the program at `index`, and 0 outside.
fn evaluate(index: u32, windings: vec2u) -> u32 {
    if index == NO_PROGRAM {
        return windings.x & 1u;
    }
    let rules = vec4u(load_program(index).rules) >> vec4u(0u, 4u, 8u, 12u);
    let shifts = vec4u(0u, 8u, 16u, 24u);
    let low = share_inside(rules & vec4u(15u), (vec4i(windings.xxxx >> shifts & vec4u(255u)) - 128) * WHOLE_PIXEL);
    let high = share_inside(rules >> vec4u(16u) & vec4u(15u), (vec4i(windings.yyyy >> shifts & vec4u(255u)) - 128) * WHOLE_PIXEL);
    return u32(truth(index, u32(dot(low + 16 * high, vec4i(1, 2, 4, 8)) / WHOLE_PIXEL)));
}

// Adds to the winding number of a leaf, and returns its layer.
fn wind(purpose: u32, leaf: u32, step: f32) -> u32 {
    let layer = select(leaf / 8u, 0u, purpose == FOR_AREA);
    let change = bitcast<u32>(i32(step)) << (leaf % 4u * 8u);
    layer_windings[layer] += select(vec2u(change, 0u), vec2u(0u, change), (leaf & 4u) != 0u);
    return layer;
}

// The bits of the layers, after one's winding numbers have changed.
fn with_layer(inside: u32, layer: u32) -> u32 {
    return (inside & ~(1u << layer)) | (evaluate(layer_programs[layer], layer_windings[layer]) << layer);
}

// What passing an edge toward +x, just below height y, adds to the winding number.
fn winding_step(edge: Edge, y: f32) -> f32 {
    return f32(y >= edge.b.y) - f32(y >= edge.a.y);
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

// Keeps an edge if it reaches the band. With no room left, the band ends above the edge that starts lowest.
fn gather_edge(found: ptr<function, Gathered>, edge: Edge) {
    let low = min(edge.a, edge.b);
    let high = max(edge.a, edge.b);
    if high.y <= (*found).band.x || low.y >= (*found).band.y || low.x >= 1.0 || all(low == high) {
        return;
    }
    var xs = vec2f(low.x, high.x);
    if high.x > 0.0 && (low.y < 0.0 || high.y > 1.0) {
        xs = xs_in_row(edge);
    }
    if max(xs.x, xs.y) <= 0.0 {
        (*found).left += only(edge.leaf, winding_step(edge, (*found).band.x));
    } else if min(xs.x, xs.y) < 1.0 {
        var place = (*found).count;
        (*found).is_cut = true;
        if place == MAX_NEAR_EDGES {
            var lowest = low.y;
            for (var other = 0u; other < MAX_NEAR_EDGES; other++) {
                let top = min(near_edges[other].a.y, near_edges[other].b.y);
                place = select(place, other, top > lowest);
                lowest = max(lowest, top);
            }
            (*found).band.y = min((*found).band.y, lowest);
            loop_turns += MAX_NEAR_EDGES;
        }
        near_edges[place] = Edge(edge.a, edge.b, edge.curvature, 8u * (*found).layers + edge.leaf);
        (*found).count = min((*found).count + 1u, MAX_NEAR_EDGES);
    }
}

// See `row_groups` in `cover.wgsl`.
fn row_groups_of(slot: u32, pixel: Pixel) -> u32 {
    return status.scratch[mask_place(slot, TILE_PIXELS + u32(pixel.corner.y))];
}

// Finds the edges of a program that reach the pixel at `corner`, in as much of the band as there is room for.
fn gather_program(found: ptr<function, Gathered>, step: Decoded, corner: vec2i, groups: u32) {
    for (var number = 0u; number < load_program(step.index).instances; number++) {
        let instance = instance_of(step, number);
        let anchor = vec2f(instance.anchor - corner);
        let present = extractBits(groups, 0u, min((instance.nodes + NODE_GROUP - 1u) / NODE_GROUP, 32u));
        var rest = select(0u, present, reaches(instance, corner, 1));
        var first = NODE_GROUP * firstTrailingBit(rest);
        while rest != 0u {
            var start = node_of(instance, min(max(first, 1u), instance.nodes) - 1u).xy + anchor;
            for (var node = first; node < min(first + NODE_GROUP, instance.nodes); node++) {
                let end = node_of(instance, node);
                if end.z < PEN_UP {
                    gather_edge(found, edge_of(instance, start, end.xy + anchor, end.z));
                }
                start = end.xy + anchor;
            }
            first += 32u * NODE_GROUP;
            if first >= instance.nodes {
                rest &= rest - 1u;
                first = NODE_GROUP * firstTrailingBit(rest);
            }
            loop_turns += NODE_GROUP + 1u;
        }
    }
    }

// Makes the next layer of the step at hand, which has the program at `index`.
fn end_layer(found: ptr<function, Gathered>, index: u32) {
    let layer = (*found).layers;
    layer_programs[layer] = index;
    layer_windings[layer] = vec2u(winding_bytes((*found).left[0]), winding_bytes((*found).left[1]));
    (*found).inside = with_layer((*found).inside, layer);
    (*found).layers++;
}

// Adds a strip to the sums. It lies right of `edge`, and has these layers before that and after.
fn add_strip(purpose: u32, sums: ptr<function, vec4f>, edge: Edge, slab: vec2f, inside: vec2u, steps: u32) {
    let area = (slab.y - slab.x) * f32(steps) / f32(STRIP_STEPS);
    if purpose == FOR_AREA {
        (*sums).x += f32(inside.y) * area;
    } else if purpose == FOR_COLOR && steps > 0u {
        *sums += washed(inside.y) * area;
    } else if purpose == FOR_SAMPLES && is_washed(0u, inside.x) != is_washed(0u, inside.y) {
        flip_samples(edge, slab);
    }
}

// Leaves the layers' winding numbers as they are at the bottom of the band.
fn swept(purpose: u32, found: Gathered) -> vec4f {
    let band = found.band;
    // The edges in one slab. The low 8 bits are the edge, and the rest the share of the slab that is left of it.
    var strips: array<u32, MAX_NEAR_EDGES>;
    var sums = vec4f(0.0);
    var slab = band.xx;
    var at_side = found.inside;
    while slab.y < band.y && has_turns(purpose) {
        let above = slab.x;
        slab = vec2f(slab.y, band.y);
        var count = 0u;
        for (var number = 0u; number < found.count; number++) {
            let edge = near_edges[number];
            let ends = vec2f(edge.a.y, edge.b.y);
            let ahead = select(slab.yy, ends, ends > slab.xx);
            slab.y = min(slab.y, min(ahead.x, ahead.y));
            // The count of the edges on the left changes only where one of them meets an edge that reaches the pixel.
            let passed = vec2f((vec2f(edge.a.x, edge.b.x) <= vec2f(0.0)) & (ends > vec2f(above)) & (ends <= slab.xx));
            if passed.x != passed.y {
                at_side = with_layer(at_side, wind(purpose, edge.leaf, passed.x - passed.y));
            }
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
        var edge = Edge(vec2f(-1.0, 0.0), vec2f(-1.0, 1.0), 0.0, 0u);
        // No wash lies left of the wall.
        var inside = vec2u(~(wash_rules[0] >> 16u), at_side);
        var passed = 0u;
        for (var i = 0u; i <= count; i++) {
            let next = select(STRIP_STEPS << 8u, strips[min(i, MAX_NEAR_EDGES - 1u)], i < count);
            add_strip(purpose, &sums, edge, slab, inside, (next >> 8u) - passed);
            passed = next >> 8u;
            if i < count {
                edge = near_edges[next & 255u];
                inside = vec2u(inside.y, with_layer(inside.y, wind(purpose, edge.leaf, winding_step(edge, slab.x))));
            }
        }
        for (var i = 0u; i < count; i++) {
            let own = near_edges[strips[i] & 255u];
            wind(purpose, own.leaf, -winding_step(own, slab.x));
        }
        loop_turns += found.count + (count + 1u) * (count + 2u);
    }
    return sums;
}

// The pixels that `cover` has listed.
@compute @workgroup_size(LIST_GROUP)
fn sweep(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let place = group.y * LIST_COLUMNS + (group.x * LIST_GROUP + lane) / BANDS;
    let is_listed = place < atomicLoad(&status.lists[0]);
    let entry = select(0u, status.scratch[place], is_listed);
    let slot = entry / TILE_PIXELS;
    let own = staged(slot);
    let pixel = locate(own.tile, entry % TILE_PIXELS);
    let groups = row_groups_of(slot, pixel);
    var band = vec2f(f32(lane % BANDS), f32(lane % BANDS + u32(is_listed))) / f32(BANDS);
    var area = 0.0;
    while band.x < band.y && has_turns(FOR_AREA) {
        var found = nothing_gathered(band);
        gather_program(&found, own.step, pixel.origin + vec2i(pixel.corner), groups);
        end_layer(&found, own.step.index);
        area += swept(FOR_AREA, found).x;
        loop_turns = select(this_pass.most_turns, loop_turns, found.band.y > band.x);
        band.x = found.band.y;
    }
    if !has_turns(FOR_AREA) || were_loops_cut() {
        status.scratch[this_pass.first_flag + slot] = 1u;
        atomicOr(&status.unfinished, this_pass.alarm);
    }
    band_areas[lane] = area;
    workgroupBarrier();
    if is_listed && lane % BANDS == 0u {
        for (var other = 1u; other < BANDS; other++) {
            area += band_areas[lane + other];
        }
        status.scratch[mask_place(slot, pixel.index)] = bitcast<u32>(settled(area));
    }
}
