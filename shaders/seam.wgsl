// The true average of a pixel that several draws cover in part: one invocation for each such pixel.
//
// The edges of all its draws are swept in slabs, as `sweep.wgsl` sweeps those of one program, and the draws are
// composited anew for each strip between two edges. A pixel that is too crowded for that flags its tile for the host,
// where `src/raster/seam.rs` paints it.

const MAX_LAYERS = 24u;
// Loop turns of one pixel. lavapipe counts those of several invocations together.
const MAX_SEAM_TURNS = 6000u;

// The steps that show in a pixel, from the bottom up, and their edges. An edge's leaf is its layer.
struct Seam {
    layer_count: u32,
    edge_count: u32,
    // A bit for each layer that the edges which are not kept leave inside, all down the left wall.
    left: u32,
    is_crowded: bool,
}

// Its arrays. FXC cannot store at a variable index of one that is in a struct.
var<private> layer_colors: array<vec4f, MAX_LAYERS>;
var<private> layer_actions: array<u32, MAX_LAYERS>;
// The share of the pixel that a layer covers evenly, or a negative number if it has edges.
var<private> layer_coverages: array<f32, MAX_LAYERS>;

fn meets_row(edge: Edge) -> bool {
    return max(edge.a.y, edge.b.y) > 0.0 && min(edge.a.y, edge.b.y) < 1.0 && min(edge.a.x, edge.b.x) < 1.0;
}

fn arcs_edge(index: u32, number: u32, pixel: Pixel) -> Edge {
    let corner = vec2f(pixel.origin) - load_arcs_record(index).origin + pixel.corner;
    let edge = load_field_edge(index + ARCS_RECORD_WORDS + number * FIELD_EDGE_WORDS);
    return Edge(edge.a - corner, edge.b - corner, edge.curvature, 0u);
}

fn arcs_area(index: u32, pixel: Pixel) -> f32 {
    var area = 0.0;
    for (var number = 0u; number < load_arcs_record(index).edges; number++) {
        let edge = arcs_edge(index, number, pixel);
        if meets_row(edge) {
            let ys = saturate(vec2f(min(edge.a.y, edge.b.y), max(edge.a.y, edge.b.y)));
            var right = ys.y - ys.x;
            if max(edge.a.x, edge.b.x) > 0.0 {
                right = area_right(edge, implicit(edge), ys, xs_in_row(edge));
            }
            area += sign(edge.a.y - edge.b.y) * right;
        }
    }
    return settled(area);
}

// One edge of a step that has them, from the pixel's corner.
fn step_edge(current: Decoded, number: u32, pixel: Pixel) -> Edge {
    let turn = vec2u(number, number + 1u);
    switch current.source {
        case DISC: {
            let disc = discs[current.index];
            let centre = -seen_from(disc.centre, pixel);
            let xs = (vec2f(turn % 4u == vec2u(0u)) - vec2f(turn == vec2u(2u))) * disc.radius + centre.x;
            let ys = (vec2f(turn == vec2u(1u)) - vec2f(turn == vec2u(3u))) * disc.radius + centre.y;
            return Edge(vec2f(xs.x, ys.x), vec2f(xs.y, ys.y), 1.0 / disc.radius, 0u);
        }
        case BOX: {
            let shape = load_box_record(current.index);
            let half = shape.half / cross2(shape.step_x, shape.step_y);
            let sides = mat2x2f(vec2f(shape.step_y.y, -shape.step_x.y) * half.x, vec2f(-shape.step_y.x, shape.step_x.x) * half.y);
            let centre = -seen_from(shape.centre, pixel);
            return Edge(centre + 2.0 * pixel_corner(sides, turn.x), centre + 2.0 * pixel_corner(sides, turn.y), 0.0, 0u);
        }
        default: { return arcs_edge(current.index, number, pixel); }
    }
}

// Keeps an edge of the next layer if it reaches the pixel, and its heights if it passes on the left.
fn add_edge(seam: ptr<function, Seam>, given: Edge) {
    if !meets_row(given) || given.a.y == given.b.y {
        return;
    }
    var edge = Edge(given.a, given.b, given.curvature, (*seam).layer_count);
    let xs = xs_in_row(edge);
    if min(xs.x, xs.y) >= 1.0 {
        return;
    }
    if max(xs.x, xs.y) <= 0.0 {
        edge = Edge(vec2f(0.0, saturate(edge.a.y)), vec2f(0.0, saturate(edge.b.y)), 0.0, edge.leaf);
        let last = near_edges[max((*seam).edge_count, 1u) - 1u];
        if (*seam).edge_count > 0u && last.leaf == edge.leaf && last.curvature == 0.0 && last.a.x == 0.0 && all(last.b == edge.a) {
            edge.a = last.a;
            (*seam).edge_count--;
        }
        let height = abs(edge.b.y - edge.a.y);
        if height == 0.0 || height == 1.0 {
            (*seam).left ^= u32(height) << edge.leaf;
            return;
        }
    }
    if (*seam).edge_count == MAX_NEAR_EDGES {
        (*seam).is_crowded = true;
        return;
    }
    near_edges[(*seam).edge_count] = edge;
    (*seam).edge_count++;
}

fn gather(seam: ptr<function, Seam>, task: Task, pixel: Pixel) {
    var measured = 0.0;
    var is_holding = false;
    for (var position = task.first; position < task.end; position++) {
        let current = decoded(position);
        if current.action == MEASURE {
            measured = step_sample(current, pixel).x;
            continue;
        }
        let coverage = step_coverage(current, pixel, task.first_slot - this_pass.first_slot + position - task.first);
        if coverage == 0.0 {
            // What a stroke holds is within it, so this leaves it no area.
            if is_holding {
                layer_actions[(*seam).layer_count - 1u] = MEASURE;
            }
            is_holding = false;
            continue;
        }
        let color = step_color(current, pixel, measured);
        if !is_holding && coverage == 1.0 && color.a == 1.0 && (current.action == NORMAL || current.action == COVER) {
            (*seam).layer_count = 0u;
            (*seam).edge_count = 0u;
            (*seam).left = 0u;
            (*seam).is_crowded = false;
        }
        if (*seam).layer_count == MAX_LAYERS {
            (*seam).is_crowded = true;
            (*seam).layer_count--;
        }
        let is_cut = coverage < 1.0 && is_among(SOURCES_WITH_EDGES, current.source);
        if is_cut {
            var count = 4u;
            if current.source == ARCS {
                count = load_arcs_record(current.index).edges;
            }
            for (var number = 0u; number < count; number++) {
                add_edge(seam, step_edge(current, number, pixel));
            }
        }
        layer_colors[(*seam).layer_count] = color;
        layer_actions[(*seam).layer_count] = current.action;
        layer_coverages[(*seam).layer_count] = select(coverage, -1.0, is_cut);
        (*seam).layer_count++;
        is_holding = current.action == HOLD;
    }
}

// The colour where the layers with these bits are inside, with its transparency in place of its alpha. Sums of that
// keep an opaque pixel exactly so.
fn strip_color(seam: ptr<function, Seam>, inside: u32, under: vec4f) -> vec4f {
    var color = under;
    var held = 0.0;
    var held_color = vec4f(0.0);
    for (var layer = 0u; layer < (*seam).layer_count; layer++) {
        let action = layer_actions[layer];
        let coverage = select(layer_coverages[layer], f32(inside >> layer & 1u), layer_coverages[layer] < 0.0);
        if action < HOLD {
            let inner = min(held, coverage);
            color = composite(action, layer_colors[layer] * (coverage - inner), held_color * inner, color);
        }
        held = select(0.0, coverage, action == HOLD);
        held_color = layer_colors[layer];
    }
    return vec4f(color.rgb, 1.0 - color.a);
}

fn seam_mean(seam: ptr<function, Seam>, under: vec4f) -> vec4f {
    // The edges in one slab. The low 8 bits are the edge, and the rest the share of the slab that is left of it.
    var strips: array<u32, MAX_NEAR_EDGES>;
    var sum = vec4f(0.0);
    var slab = vec2f(0.0);
    var turns = 0u;
    while slab.y < 1.0 && !(*seam).is_crowded {
        slab = vec2f(slab.y, 1.0);
        var count = 0u;
        for (var number = 0u; number < (*seam).edge_count; number++) {
            let edge = near_edges[number];
            let ends = vec2f(edge.a.y, edge.b.y);
            let ahead = select(slab.yy, ends, ends > slab.xx);
            slab.y = min(slab.y, min(ahead.x, ahead.y));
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
        var inside = (*seam).left;
        var passed = 0u;
        for (var i = 0u; i <= count; i++) {
            let strip = select(STRIP_STEPS << 8u, strips[min(i, MAX_NEAR_EDGES - 1u)], i < count);
            if strip >> 8u > passed {
                sum += strip_color(seam, inside, under) * ((slab.y - slab.x) * f32((strip >> 8u) - passed) / f32(STRIP_STEPS));
            }
            inside ^= 1u << near_edges[strip & 255u].leaf;
            passed = strip >> 8u;
        }
        turns += (*seam).edge_count + (count + 1u) * (count + (*seam).layer_count);
        (*seam).is_crowded = turns > MAX_SEAM_TURNS;
    }
    return vec4f(sum.rgb, saturate(1.0 - sum.a));
}

@compute @workgroup_size(LIST_GROUP)
fn mend(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.y * LIST_COLUMNS + id.x;
    if slot >= atomicLoad(&status.listed) {
        return;
    }
    let task = tasks[status.scratch[slot] / TILE_PIXELS];
    let tile = task.tile & ~RESUMES;
    let pixel = locate(tile, status.scratch[slot] % TILE_PIXELS);
    var seam: Seam;
    gather(&seam, task, pixel);
    let mean = seam_mean(&seam, working_color(starting_bits(task, pixel.index)));
    canvas[tile * TILE_PIXELS + pixel.index] = canvas_bits(mean);
    if seam.is_crowded {
        status.scratch[this_pass.first_flag + tile] = 1u;
    }
    check_loops();
}
