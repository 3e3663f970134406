// The true average of a pixel that several draws cover in part: one workgroup for each such pixel,
// one invocation for each horizontal line across it. `src/raster/seam.rs` does the same.

const LINES = 256u;
const LINE_OFFSET = 0.4963;
const SHORTEST_PIECE = 2e-5;
// The host paints a tile with more steps itself.
const MAX_STRATA = 128u;

// What each of the tile's steps is to this pixel, and the positions of those that touch it.
var<workgroup> coverages: array<f32, MAX_STRATA>;
var<workgroup> colors: array<vec4f, MAX_STRATA>;
var<workgroup> strata: array<u32, MAX_STRATA>;
var<workgroup> stratum_count: u32;
var<workgroup> sums: array<vec4f, LINES>;
var<workgroup> listed: u32;

// Whether `at`, from the pixel's corner, is in a step's region, and the next x at which that changes.
fn side_and_next(current: Decoded, pixel: Pixel, at: vec2f) -> vec2f {
    if current.source == POLYGON {
        var found = vec2f(0.0, 1.0);
        let first = current.index + POLYGON_HEADER;
        for (var i = first; i < first + u32(words[current.index].x); i++) {
            let edge = words[i] - pixel.corner.xyxy;
            if (at.y >= edge.y) != (at.y >= edge.w) {
                let x = edge.x + (at.y - edge.y) * ((edge.z - edge.x) / (edge.w - edge.y));
                found = select(vec2f(found.x, min(found.y, x)), vec2f(1.0 - found.x, found.y), x <= at.x);
            }
        }
        return found;
    }
    var span: vec2f;
    if current.source == DISC {
        let disc = discs[current.index];
        span = disc_span(seen_from(disc.centre, pixel) + vec2f(0.0, at.y), disc.radius);
    } else {
        let shape = boxes[current.index];
        span = box_span(shape, seen_from(shape.centre, pixel) + vec2f(0.0, at.y));
    }
    let passed = span <= vec2f(at.x);
    return vec2f(f32(passed.x && !passed.y), select(span.x, select(span.y, 1.0, passed.y), passed.x));
}

fn weigh_step(task: Task, offset: u32, pixel: Pixel) {
    let current = decoded(task.first + offset);
    coverages[offset] = 0.0;
    if current.action == MEASURE {
        return;
    }
    // A draw's steps are at most a measure, a hold and a paint.
    var measured = 0.0;
    for (var back = min(offset, 2u); back > 0u; back--) {
        let earlier = decoded(task.first + offset - back);
        if earlier.action == MEASURE && is_gradient(paints[current.paint]) {
            measured = step_sample(earlier, pixel).x;
        }
    }
    coverages[offset] = step_coverage(current, pixel);
    colors[offset] = step_color(current, pixel, measured);
}

fn list_strata(task: Task) {
    var count = 0u;
    var holding = false;
    for (var offset = 0u; offset < task.end - task.first; offset++) {
        let action = decoded(task.first + offset).action;
        let touches = coverages[offset] > 0.0;
        if !holding && coverages[offset] == 1.0 && colors[offset].a == 1.0 && (action == NORMAL || action == COVER) {
            count = 0u;
        }
        strata[count] = offset;
        count = select(count - u32(holding), count + 1u, touches);
        holding = touches && action == HOLD;
    }
    stratum_count = count;
}

fn line_mean(task: Task, pixel: Pixel, y: f32, under: vec4f) -> vec4f {
    // Transparency is summed, not alpha, so that an opaque pixel stays exactly so.
    var sum = vec4f(0.0);
    var x = 0.0;
    while x < 1.0 {
        var color = under;
        var next = 1.0;
        var held = 0.0;
        var held_color = vec4f(0.0);
        for (var stratum = 0u; stratum < stratum_count; stratum++) {
            let offset = strata[stratum];
            let current = decoded(task.first + offset);
            var coverage = coverages[offset];
            if coverage < 1.0 && current.source <= POLYGON {
                let found = side_and_next(current, pixel, vec2f(x + SHORTEST_PIECE, y));
                coverage = found.x;
                next = min(next, found.y);
            }
            if current.action == HOLD {
                held = coverage;
                held_color = colors[offset];
                continue;
            }
            let inner = min(held, coverage);
            color = composite(current.action, colors[offset] * (coverage - inner), held_color * inner, color);
            held = 0.0;
        }
        sum += vec4f(color.rgb, 1.0 - color.a) * (next - x);
        x = next;
    }
    return sum;
}

@compute @workgroup_size(LINES)
fn mend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) row: u32) {
    if row == 0u {
        listed = atomicLoad(&status.seam_count);
    }
    let slot = group.y * SEAM_COLUMNS + group.x;
    if slot >= workgroupUniformLoad(&listed) {
        return;
    }
    let task = tasks[status.scratch[slot] / TILE_PIXELS];
    let tile = task.tile & ~RESUMES;
    let pixel = locate(tile, status.scratch[slot] % TILE_PIXELS);
    if row < task.end - task.first {
        weigh_step(task, row, pixel);
    }
    workgroupBarrier();
    if row == 0u {
        list_strata(task);
    }
    workgroupBarrier();
    let under = working_color(starting_bits(task, pixel.index));
    sums[row] = line_mean(task, pixel, (f32(row) + LINE_OFFSET) / f32(LINES), under);
    workgroupBarrier();
    if row < 16u {
        for (var i = row + 16u; i < LINES; i += 16u) {
            sums[row] += sums[i];
        }
    }
    workgroupBarrier();
    storageBarrier();
    if row == 0u {
        var mean = vec4f(0.0);
        for (var i = 0u; i < 16u; i++) {
            mean += sums[i] / f32(LINES);
        }
        canvas[tile * TILE_PIXELS + pixel.index] = canvas_bits(vec4f(mean.rgb, saturate(1.0 - mean.a)));
    }
}
