// Where a horizontal line enters and leaves a region. `src/raster/span.rs` has the same formulas.
//
// `start` is from the region's centre, and the span is from `start`. Its ends are equal if the line misses.

fn disc_span(start: vec2f, radius: f32) -> vec2f {
    return vec2f(-1.0, 1.0) * across(abs(start.y), radius) - start.x;
}

// Moves an end of a span that lies in a corner of the bounds onto the arc. A line that misses that
// arc misses the box, and then its ends pass each other.
fn round_off(shape: BoxRecord, local: vec2f, end: f32, side: f32) -> f32 {
    let core = shape.half - shape.radius;
    let at = local + end * shape.step_x;
    if any(abs(at) < core) {
        return end;
    }
    let from_centre = local - select(core, -core, at < vec2f(0.0));
    let along = normalize(shape.step_x);
    let aside = abs(cross2(from_centre, along));
    let crossing = (side * across(aside, shape.radius) - dot(from_centre, along)) / length(shape.step_x);
    return select(-side * FAR, crossing, aside < shape.radius);
}

fn box_span(shape: BoxRecord, start: vec2f) -> vec2f {
    let local = mat2x2f(shape.step_x, shape.step_y) * start;
    let pace = max(abs(shape.step_x), vec2f(1e-12));
    let ahead = select(-local, local, shape.step_x < vec2f(0.0));
    let enters = (ahead - shape.half) / pace;
    let leaves = (ahead + shape.half) / pace;
    var span = vec2f(max(enters.x, enters.y), min(leaves.x, leaves.y));
    if shape.radius > 0.0 && span.x < span.y {
        span = vec2f(round_off(shape, local, span.x, -1.0), round_off(shape, local, span.y, 1.0));
    }
    return vec2f(span.x, max(span.x, span.y));
}
