// Runs a tile's steps: for each pixel, in order.

override ANTIALIAS: u32 = EXACT;

// It shades the images that keep residuals, or else the others.
override COMPENSATES: bool = false;

fn mask_value(index: u32, pixel: Pixel) -> f32 {
    let mask = load_mask_record(index);
    let block = 1u << (pixel.index / 16u);
    if (mask.cut & block) == 0u {
        return f32((mask.full & block) != 0u);
    }
    let first = index + MASK_RECORD_WORDS + 4u * countOneBits(mask.cut & (block - 1u));
    return bitcast<f32>(words[first + pixel.index / 4u % 4u][pixel.index % 4u]);
}

// The signed distance of a step that is no boolean.
fn step_sample(current: Decoded, pixel: Pixel) -> vec2f {
    if (ANTIALIAS == LINEAR || ANTIALIAS == SMOOTHSTEP) && current.source == FIELD {
        return field_sample(current.index, pixel);
    }
    switch current.source {
        case DISC: {
            let disc = discs[current.index];
            return disc_sample(ANTIALIAS, seen_from(disc.centre, pixel) + 0.5, disc.radius);
        }
        case BOX: {
            let shape = load_box_record(current.index);
            return box_sample(shape, seen_from(shape.centre, pixel) + 0.5);
        }
        case MASK: { return vec2f(mask_value(current.index, pixel), 1.0); }
        default: { return vec2f(-FAR, 1.0); }
    }
}

// The distance that a step measures. If it is staged, that is in this slot of the pass.
fn step_distance(current: Decoded, pixel: Pixel, slot: u32) -> f32 {
    if current.source == MEASURED_FIELD {
        return bitcast<f32>(status.scratch[mask_place(slot, pixel.index)]);
    }
    return step_sample(current, pixel).x;
}

// The coverage of a step that is no boolean. If it is staged, that is the mask in this slot of the pass.
fn step_coverage(current: Decoded, pixel: Pixel, slot: u32) -> f32 {
    let source = current.source;
    if source == SOLID {
        return 1.0;
    }
    if ANTIALIAS == EXACT && source == DISC {
        let disc = discs[current.index];
        return disc_area(seen_from(disc.centre, pixel), disc.radius);
    }
    if ANTIALIAS == EXACT && source == BOX {
        let shape = load_box_record(current.index);
        return box_area(shape, seen_from(shape.centre, pixel));
    }
    if is_among(STAGED_SOURCES, source) {
        return bitcast<f32>(status.scratch[mask_place(slot, pixel.index)]);
    }
    if ANTIALIAS == OFF && source == CENTRES {
        let row = u32(pixel.corner.y);
        return f32(words[current.index + row / 4u][row % 4u] >> u32(pixel.corner.x) & 1u);
    }
    if source == SOFT {
        let shape = load_box_record(current.index);
        return soft_box(shape, seen_from(shape.centre, pixel));
    }
    if ANTIALIAS == EXACT || source == MASK {
        return mask_value(current.index, pixel);
    }
    return sample_coverage(ANTIALIAS, step_sample(current, pixel));
}

// Counts a draw that is about to be painted, as `src/raster/crossings.rs` does. Since the last draw that hid the pixel,
// `before` has how many cut it, how many of those are opaque, and whether blending in order has missed the average.
// The pairs are of the draw and of what it holds.
fn counted(before: vec3u, mode: u32, shares: vec2f, alphas: vec2f, have_edges: vec2<bool>, under_alpha: f32) -> vec3u {
    let is_normal = mode == NORMAL || mode == COVER;
    let is_opaque = alphas >= vec2f(1.0 - NEARLY_FULL);
    if is_normal && shares.x == 1.0 && ((shares.y == 0.0 && is_opaque.x) || (shares.y == 1.0 && is_opaque.y)) {
        return vec3u(0u);
    }
    let most = max(alphas.x, alphas.y);
    let cuts = most > 0.0 && any(have_edges & (fract(shares) > vec2f(0.0)));
    // A sum is the average, but for its alpha, which stops at 1.
    let is_limited = mode == ADD && under_alpha < 1.0;
    let mixes = (cuts && mode != ADD) || (most > 0.0 && (is_limited || mode == DARKEN || mode == LIGHTEN));
    let is_seam = (mixes && before.x > 0u) || (is_limited && cuts && under_alpha + most > 1.0);
    return before + vec3u(vec3(cuts, cuts && is_normal && any(is_opaque), is_seam));
}

// Keeps a pixel's counts for its tile's next task, or after the last lists the pixel if it is a seam.
fn list_seam(task_index: u32, task: Task, index: u32, counts: vec3u) {
    let tile = task.tile & ~RESUMES;
    let is_crowded = counts.x > MAX_SWEPT_DRAWS && this_pass.seamless == AUTO_SEAMLESS;
    if task.end != tasks[tile].end {
        status.scratch[this_pass.first_count + tile * TILE_PIXELS + index] = dot(min(counts, vec3u(255u)), vec3u(1u, 256u, 65536u));
    } else if counts.z > 0u && (!is_crowded || counts.y > 1u) {
        let list = u32(is_crowded);
        let place = list_place(list, list_more(list, 1u));
        status.scratch[place] = task_index * TILE_PIXELS + index;
    }
}

// A workgroup shades one or all of a tile's quarters. With all, four times as many tiles are under way at once, which
// hides the wait for their records.
@compute @workgroup_size(TILE_PIXELS / 4u)
fn shade(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let task_index = this_pass.first_task + group.x;
    let task = tasks[task_index];
    let tile = task.tile & ~RESUMES;
    let first = locate(tile, lane);
    let keeps_residuals = u32(paints[2u * (tile / this_pass.tiles_per_image) + 1u].x);
    let quarters = select(0u, 4u, (keeps_residuals == 1u) == COMPENSATES);
    for (var quarter = group.y; quarter < quarters; quarter += groups.y) {
        let pixel = Pixel(first.origin, first.corner + vec2f(0.0, f32(4u * quarter)), lane + quarter * (TILE_PIXELS / 4u));
        shade_pixel(task_index, task, pixel);
    }
    if packing.fused == 1u && group.x == groups.x - 1u && lane == 0u {
        status.serial = packing.serial;
    }
}

fn shade_pixel(task_index: u32, task: Task, pixel: Pixel) {
    let tile = task.tile & ~RESUMES;
    let index = pixel.index;
    let start = starting_bits(task, index);
    let under = working_color(start);

    var color = under;
    let ones = 0u - u32(paints[2u * (tile / this_pass.tiles_per_image) + 1u].x);
    let residual_place = this_pass.first_residual + tile * TILE_PIXELS + index;
    var residual = vec4f(0.0);
    if COMPENSATES && task.tile >= RESUMES {
        residual = bitcast<vec4f>(canvas[residual_place]);
    }
    var measured = 0.0;
    var held = 0.0;
    var held_color = vec4f(0.0);
    var stack: array<vec2f, STACK_DEPTH>;
    var depth = 0u;
    let has_seams = ANTIALIAS == EXACT && this_pass.seamless != NEVER_SEAMLESS;
    var held_has_edges = false;
    var counts = vec3u(0u);
    if has_seams && task.tile >= RESUMES && task.first != tasks[tile].first {
        counts = vec3u(status.scratch[this_pass.first_count + tile * TILE_PIXELS + index]) >> vec3u(0u, 8u, 16u) & vec3u(255u);
    }
    var position = task.first;
    for (; position < task.end; position++) {
        let current = decoded(position);
        let slot = task.first_slot - this_pass.first_slot + position - task.first;
        if current.action == MEASURE {
            measured = step_distance(current, pixel, slot);
            continue;
        }
        var coverage: f32;
        if (ANTIALIAS == LINEAR || ANTIALIAS == SMOOTHSTEP) && (current.action == PUSH || is_among(COMBINING_SOURCES, current.source)) {
            if is_among(COMBINING_SOURCES, current.source) {
                depth -= 2u;
                stack[depth] = combined(current.source, stack[depth], stack[depth + 1u]);
            } else {
                stack[depth] = step_sample(current, pixel);
            }
            if current.action == PUSH {
                depth++;
                continue;
            }
            coverage = sample_coverage(ANTIALIAS, stack[depth]);
        } else {
            coverage = step_coverage(current, pixel, slot);
        }
        if coverage > 0.0 {
            let paint = step_color(current, pixel, measured);
            let has_edges = is_among(SOURCES_WITH_EDGES, current.source);
            if current.action == HOLD {
                held_has_edges = has_edges;
                held = coverage;
                held_color = paint;
                continue;
            }
            let inner = min(held, coverage);
            if has_seams {
                let alphas = vec2f(paint.a, select(0.0, held_color.a, inner > 0.0));
                counts = counted(counts, current.action, vec2f(coverage, inner), alphas, vec2(has_edges, held_has_edges), color.a);
            }
            let source = paint * (coverage - inner);
            if !COMPENSATES {
                color = composite(current.action, source, held_color * inner, color);
            } else {
                color = composite_compensated(current.action, source, held_color * inner, color, &residual, ones);
            }
        }
        held = 0.0;
    }
    if position != task.end {
        atomicOr(&status.unfinished, 1u);
    }
    let bits = select(canvas_bits(color), start, all(color == under));
    if has_seams && (counts.z > 0u || packing.fused == 0u) {
        list_seam(task_index, task, index, counts);
    }
    if packing.fused == 1u {
        pack_tile(tile, pixel, bits);
    } else {
        canvas[tile * TILE_PIXELS + index] = bits;
        if COMPENSATES {
            canvas[residual_place] = bitcast<vec4u>(residual);
        }
    }
}
