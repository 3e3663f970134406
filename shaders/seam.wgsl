// What `sweep.wgsl` needs for a pixel in which the edges of several draws meet: its draws, read from the top down.
//
// A pixel that is too much for this flags its tile for the host, where `src/raster/seam` paints it.

const MAX_WASHES = 24u;

// A colour that is blended where some layers are and others are not, from the top down. The rule has a bit for each
// layer that matters, and 16 bits higher for each that must be there.
var<private> wash_colors: array<vec4f, MAX_WASHES>;
var<private> wash_rules: array<u32, MAX_WASHES>;
var<private> wash_actions: array<u32, MAX_WASHES>;
var<private> wash_count: u32;
// The colour under the washes. Colours count from that of the first strip, so that a pixel of one colour has exactly that.
var<private> under_washes: vec4f;
var<private> base_color: vec4f;
var<private> has_base: bool;
var<workgroup> band_colors: array<vec4f, LIST_GROUP>;

// A draw in a band of a pixel. The pairs are of its outer coat and of what that holds.
struct PixelDraw {
    action: u32,
    colors: mat2x4f,
    // What each covers evenly, or 1 and the bit of its layer.
    shares: vec2f,
    bits: vec2u,
}

// A pixel that `shade` has listed, with its tile's last task.
struct Seam {
    task: Task,
    tile: u32,
    pixel: Pixel,
}

// Of a step of its last task.
fn slot_of(seam: Seam, position: u32) -> u32 {
    return seam.task.first_slot - this_pass.first_slot + position - seam.task.first;
}

fn give_up() {
    loop_turns = this_pass.most_seam_turns;
}

fn starting_color(seam: Seam) -> vec4f {
    let kept = this_pass.first_start + seam.tile * TILE_PIXELS + seam.pixel.index;
    return working_color(bitcast<vec4u>(paints[select(kept, 2u * (seam.tile / this_pass.tiles_per_image), this_pass.first_start == 0u)]));
}

// A box from `-core` to `core` along two axes, grown by `radius`. `src/raster/program/outline.rs` has the same formulas.
fn gather_box(found: ptr<function, Gathered>, centre: vec2f, along: mat2x2f, core: vec2f, radius: f32) {
    var u = along[0] * core.x;
    var v = along[1] * core.y;
    var normal = along[0];
    // Where x or y turns back on the corner.
    var extreme = select(vec2f(-sign(normal.y), 0.0), vec2f(0.0, sign(normal.x)), normal.x * normal.y > 0.0 || normal.y == 0.0);
    let first = centre + (u + v + radius * normal);
    var start = first;
    for (var node = 1u; node <= 12u; node++) {
        if node % 3u == 2u {
            normal = vec2f(-normal.y, normal.x);
        } else if node % 3u == 0u {
            let before = u;
            u = v;
            v = -before;
            extreme = vec2f(-extreme.y, extreme.x);
        }
        let end = select(centre + (u + v + radius * select(normal, extreme, node % 3u == 1u)), first, node == 12u);
        gather_edge(found, Edge(start, end, select(1.0 / max(radius, TINY), 0.0, node % 3u == 0u || radius == 0.0), 0u));
        start = end;
    }
    loop_turns += 12u;
}

fn disc_misses(disc: Disc, pixel: Pixel, band: vec2f) -> bool {
    let corner = seen_from(disc.centre, pixel);
    return squared(clamp(vec2f(0.0), corner + vec2f(0.0, band.x), corner + vec2f(1.0, band.y))) >= disc.radius * disc.radius;
}

// The share of the band that a step covers evenly. It is 1 for a step with edges there, which becomes the next layer.
fn gather_step(found: ptr<function, Gathered>, seam: Seam, position: u32) -> f32 {
    var step = decoded(position);
    if step.source == DISC && disc_misses(discs[step.index], seam.pixel, (*found).band) {
        return 0.0;
    }
    // The masks of the tile's earlier tasks are gone.
    var coverage = 0.5;
    let slot = slot_of(seam, position);
    if position >= seam.task.first || !is_among(STAGED_SOURCES, step.source) {
        coverage = step_coverage(step, seam.pixel, slot);
    } else if step.source != PROGRAM {
        give_up();
    }
    if fract(coverage) == 0.0 || !is_among(SOURCES_WITH_EDGES, step.source) {
        return coverage;
    }
    if (*found).layers == MAX_LAYERS {
        give_up();
        return coverage;
    }
    (*found).left = Windings();
    (*found).is_cut = false;
    if step.source == PROGRAM || step.source == OUTLINED {
        var groups = ~0u;
        if step.source == PROGRAM && position >= seam.task.first {
            groups = row_groups_of(slot, seam.pixel);
        }
        step.index -= select(0u, load_mask_record(step.index).program, step.source == OUTLINED);
        gather_program(found, step, seam.pixel.origin + vec2i(seam.pixel.corner), groups);
    } else {
        var shape: BoxRecord;
        if step.source == DISC {
            let disc = discs[step.index];
            shape = BoxRecord(disc.centre, vec2f(1.0, 0.0), vec2f(0.0, 1.0), vec2f(disc.radius), disc.radius, 0u);
        } else {
            shape = load_box_record(step.index);
        }
        let area = cross2(shape.step_x, shape.step_y);
        let along = mat2x2f(vec2f(shape.step_y.y, -shape.step_x.y) / area, vec2f(-shape.step_y.x, shape.step_x.x) / abs(area));
        gather_box(found, -seen_from(shape.centre, seam.pixel), along, shape.half - shape.radius, shape.radius);
        step.index = NO_PROGRAM;
    }
    end_layer(found, step.index);
    if (*found).is_cut {
        return 1.0;
    }
    (*found).layers--;
    return f32((*found).inside >> (*found).layers & 1u);
}

// Whether a step is sure to end no draw that touches the pixel. Most steps of a crowded tile are such.
fn misses(seam: Seam, position: u32) -> bool {
    let step = decoded(position);
    var is_apart = false;
    if step.source == DISC {
        is_apart = disc_misses(discs[step.index], seam.pixel, vec2f(0.0, 1.0));
    } else if step.source == PROGRAM && position >= seam.task.first {
        is_apart = status.scratch[mask_place(slot_of(seam, position), seam.pixel.index)] == 0u;
    } else if step.source == PROGRAM {
        let corner = seam.pixel.origin + vec2i(seam.pixel.corner);
        is_apart = (load_program(step.index).instances == 1u) & !reaches(instance_of(step, 0u), corner, 1);
    }
    return is_apart || step.action >= HOLD;
}

fn has_draws_under(seam: Seam, position: u32) -> bool {
    return position > tasks[seam.tile].first && has_turns(FOR_COLOR);
}

// The next draw under `position` that may touch the pixel. All its bands find the same, which keeps them in step.
fn next_draw(found: ptr<function, Gathered>, seam: Seam, position: ptr<function, u32>) -> PixelDraw {
    var draw: PixelDraw;
    let bottom = tasks[seam.tile].first;
    var top = *position - 1u;
    while top > bottom && misses(seam, top) {
        top--;
    }
    loop_turns += 2u * (*position - top);
    var coats = u32(decoded(top).action < HOLD);
    for (*position = top; *position > bottom && decoded(*position - 1u).action >= HOLD; *position -= 1u) {
        coats += u32(decoded(*position - 1u).action == HOLD);
    }
    for (var coat = 0u; coat < coats && (coat == 0u || draw.shares.x > 0.0); coat++) {
        let layer = (*found).layers;
        let share = gather_step(found, seam, top - coat);
        let bit = ((*found).layers - layer) << layer;
        draw.shares = select(vec2f(share, 0.0), vec2f(draw.shares.x, share), coat == 1u);
        draw.bits = select(vec2u(bit, 0u), vec2u(draw.bits.x, bit), coat == 1u);
    }
    if draw.shares.x > 0.0 {
        var measured = 0.0;
        let below = decoded(*position);
        if below.action == MEASURE && below.source == MEASURED_FIELD && *position < seam.task.first {
            give_up();
        } else if below.action == MEASURE {
            measured = step_distance(below, seam.pixel, slot_of(seam, *position));
        }
        for (var coat = 0u; coat < coats; coat++) {
            let color = step_color(decoded(top - coat), seam.pixel, measured);
            draw.colors = mat2x4f(select(color, draw.colors[0], coat == 1u), color * f32(coat));
        }
        draw.action = select(decoded(top).action, NORMAL, decoded(top).action == COVER);
    }
    return draw;
}

fn even_color(draw: PixelDraw) -> vec4f {
    let inner = min(draw.shares.x, draw.shares.y);
    return draw.colors * vec2f(draw.shares.x - inner, inner);
}

// Whether a coat of a draw with edges shows anywhere.
fn is_shown(draw: PixelDraw, coat: u32) -> bool {
    return select(draw.colors[0].a > 0.0 && (draw.bits.y != 0u || draw.shares.y == 0.0), draw.colors[1].a * draw.shares.y > 0.0, coat == 1u);
}

fn wash_rule(draw: PixelDraw, coat: u32) -> u32 {
    return draw.bits.x | draw.bits.y | ((draw.bits.x | (draw.bits.y * coat)) << 16u);
}

fn is_washed(wash: u32, inside: u32) -> bool {
    return (inside & wash_rules[wash] & 0xffffu) == wash_rules[wash] >> 16u;
}

// Even colours in a row become one, if they are all blended in the normal way or all added.
fn add_wash(action: u32, color: vec4f, rule: u32) {
    let last = max(wash_count, 1u) - 1u;
    if wash_count > 0u && (rule | wash_rules[last]) == 0u && action == wash_actions[last] && action <= ADD {
        wash_colors[last] += color * select(1.0, 1.0 - wash_colors[last].a, action == NORMAL);
        // The host takes a sum that would drift.
        loop_turns += this_pass.most_seam_turns / PLAIN_STEPS;
    } else if wash_count < MAX_WASHES {
        wash_colors[wash_count] = color;
        wash_rules[wash_count] = rule;
        wash_actions[wash_count] = action;
        wash_count++;
    } else {
        give_up();
    }
}

// The colour where the layers with these bits are, less the base.
fn washed(inside: u32) -> vec4f {
    var color = under_washes;
    for (var wash = wash_count; wash > 0u; wash--) {
        if is_washed(wash - 1u, inside) {
            color = composite(wash_actions[wash - 1u], wash_colors[wash - 1u], vec4f(0.0), color);
        }
    }
    loop_turns += wash_count;
    base_color = select(color, base_color, has_base);
    has_base = true;
    return color - base_color;
}

fn gather_washes(found: ptr<function, Gathered>, seam: Seam) {
    var position = seam.task.end;
    wash_count = 0u;
    while has_draws_under(seam, position) {
        let draw = next_draw(found, seam, &position);
        if draw.shares.x == 0.0 {
            continue;
        }
        if any(draw.bits != vec2u(0u)) {
            for (var coat = 0u; coat < 2u; coat++) {
                if is_shown(draw, coat) {
                    add_wash(draw.action, select(draw.colors[0], draw.colors[1], coat == 1u), wash_rule(draw, coat));
                }
            }
            continue;
        }
        // These are not linear, so a soft stroke and its fill do not add up.
        if (draw.action == DARKEN || draw.action == LIGHTEN) && fract(draw.shares.y) > 0.0 {
            give_up();
        }
        add_wash(draw.action, even_color(draw), 0u);
        if draw.action == NORMAL && wash_colors[wash_count - 1u].a >= 1.0 - NEARLY_FULL {
            wash_colors[wash_count - 1u].a = 1.0;
            break;
        }
    }
}

fn swept_band(seam: Seam, band: vec2f) -> vec4f {
    under_washes = starting_color(seam);
    var sums = vec4f(0.0);
    var top = band.x;
    while top < band.y && has_turns(FOR_COLOR) {
        var found = nothing_gathered(vec2f(top, band.y));
        gather_washes(&found, seam);
        sums += swept(FOR_COLOR, found);
        if found.band.y <= top {
            give_up();
        }
        top = found.band.y;
    }
    return base_color + sums / (band.y - band.x);
}

// Repaints the pixels of a list, each with the mean of its bands' colours. An invocation has one band.
fn mend_listed(list: u32, bands: u32, group: vec3u, lane: u32) {
    let number = group.y * LIST_COLUMNS + (group.x * LIST_GROUP + lane) / bands;
    let is_listed = number < atomicLoad(&status.lists[2u * list]);
    let entry = select(0u, status.scratch[list_place(list, number)], is_listed);
    let task = tasks[entry / TILE_PIXELS];
    let seam = Seam(task, task.tile & ~RESUMES, locate(task.tile & ~RESUMES, entry % TILE_PIXELS));
    let band = (f32(lane % bands) + vec2f(0.0, 1.0)) / f32(bands);
    var color = vec4f(0.0);
    if is_listed {
        if list == 0u {
            color = swept_band(seam, band);
        } else {
            color = sampled_band(seam, band);
        }
        if !has_turns(FOR_COLOR) || were_loops_cut() {
            status.scratch[this_pass.first_tile_flag + seam.tile] = 1u;
            atomicOr(&status.unfinished, this_pass.alarm);
            color.a = -FAR;
        }
    }
    band_colors[lane] = color;
    workgroupBarrier();
    if is_listed && lane % bands == 0u {
        var sum = vec4f(0.0);
        for (var other = 1u; other < bands; other++) {
            sum += band_colors[lane + other] - color;
        }
        if color.a > -1.0 && sum.a > -f32(bands) {
            repaint(seam.tile, seam.pixel, color + sum / f32(bands));
        }
    }
}

@compute @workgroup_size(LIST_GROUP)
fn mend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    mend_listed(0u, BANDS, group, lane);
}

@compute @workgroup_size(LIST_GROUP)
fn sample_crowd(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    mend_listed(1u, CROWD_BANDS, group, lane);
}
