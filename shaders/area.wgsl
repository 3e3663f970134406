// The exact area of a pixel that a region covers. `src/raster/coverage/area.rs` has the same formulas.

// A coverage without the rounding noise that would tint an empty or a full pixel.
fn settled(coverage: f32) -> f32 {
    return select(select(coverage, 1.0, coverage > 1.0 - NEARLY_FULL), 0.0, coverage < NEARLY_EMPTY);
}

fn positive(point: vec2f) -> vec2f {
    return max(point, vec2f(0.0));
}

fn squared(point: vec2f) -> f32 {
    return dot(point, point);
}

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// The area between an arc of up to a quarter turn and its chord. See `Segment::bulge`.
fn bulge(chord2: f32, curvature: f32) -> f32 {
    let z = min(0.25 * curvature * curvature * chord2, 1.0);
    let series = (((z * 0.2499516 + 0.0037196) * z + 0.1817414) * z + 0.29858186) * z + 1.0;
    return curvature * chord2 * sqrt(chord2) * series / 12.0;
}

// Half the chord of a circle at this distance from its centre.
fn across(at: f32, radius: f32) -> f32 {
    return sqrt(max((radius - at) * (radius + at), 0.0));
}

// The area that a disc shares with a rectangle in its first quadrant: a polygon up to the chord
// and the segment beyond it, neither of which cancels in f32.
fn quadrant_area(low: vec2f, high: vec2f, radius: f32) -> f32 {
    let left = clamp(across(high.y, radius), low.x, high.x);
    let right = clamp(across(low.y, radius), low.x, high.x);
    let top = clamp(across(low.x, radius), low.y, high.y);
    let bottom = clamp(across(high.x, radius), low.y, high.y);
    let polygon = (left - low.x) * (high.y - low.y) + (right - left) * ((top - low.y) + (bottom - low.y)) * 0.5;
    return polygon + bulge(squared(vec2f(right - left, top - bottom)), 1.0 / radius);
}

// `corner` is the pixel's, from the disc's centre.
fn disc_area(corner: vec2f, radius: f32) -> f32 {
    let low = abs(corner + 0.5) - 0.5;
    let high = low + 1.0;
    if squared(positive(low)) >= radius * radius {
        return 0.0;
    }
    if squared(high) <= radius * radius {
        return 1.0;
    }
    var area = quadrant_area(positive(low), high, radius);
    // What lies across an axis is mirrored into the first quadrant too.
    if low.x < 0.0 {
        area += quadrant_area(vec2f(0.0, max(low.y, 0.0)), vec2f(-low.x, high.y), radius);
    }
    if low.y < 0.0 {
        area += quadrant_area(vec2f(max(low.x, 0.0), 0.0), vec2f(high.x, -low.y), radius);
        if low.x < 0.0 {
            area += quadrant_area(vec2f(0.0), -low, radius);
        }
    }
    return settled(area);
}

// The part of the unit square that lies to the right of an edge: positive if the edge runs up.
fn right_of_edge(start: vec2f, end: vec2f) -> f32 {
    let heights = saturate(vec2f(start.y, end.y));
    if heights.x == heights.y {
        return 0.0;
    }
    let xs = start.x + saturate((heights - start.y) / (end.y - start.y)) * (end.x - start.x);
    let low = min(xs.x, xs.y);
    let high = max(xs.x, xs.y);
    if high <= 0.0 {
        return heights.x - heights.y;
    }
    let left = -min(low, 0.0);
    let right = max(high, 1.0) - max(low, 1.0);
    let within = max(saturate(high) - saturate(low), 1e-20);
    let mean = (left + within * (1.0 - 0.5 * (saturate(low) + saturate(high)))) / (left + within + right);
    // A vertical edge needs no division, which would not be exact.
    return (heights.x - heights.y) * select(mean, 1.0 - saturate(low), low == high);
}

// In a box's frame a pixel is a parallelogram, whose sides are the columns of `frame`.
fn pixel_reach(frame: mat2x2f) -> vec2f {
    return 0.5 * (abs(frame[0]) + abs(frame[1]));
}

// The pixel's corners in turn, from its centre.
fn pixel_corner(frame: mat2x2f, turn: u32) -> vec2f {
    return frame * (vec2f(f32((turn + 1u) >> 1u & 1u), f32(turn >> 1u & 1u)) - 0.5);
}

// The share of the pixel that lies below `at` along each axis, measured from its centre.
fn share_below(frame: mat2x2f, at: vec2f) -> vec2f {
    let longer = max(abs(frame[0]), abs(frame[1]));
    let shorter = min(abs(frame[0]), abs(frame[1]));
    let depth = positive(pixel_reach(frame) - abs(at));
    let slanted = min(depth, shorter);
    let tail = (slanted * slanted * 0.5 / max(shorter, vec2f(TINY)) + (depth - slanted)) / longer;
    return select(1.0 - tail, tail, at < vec2f(0.0));
}

// The share of the pixel within a rectangle given from its centre, by Green's theorem.
fn share_between(frame: mat2x2f, given_low: vec2f, high: vec2f) -> f32 {
    let reach = pixel_reach(frame);
    let low = max(given_low, -reach);
    let size = positive(min(high, reach) - low);
    let scale = 1.0 / max(size, NEARLY_EMPTY * reach);
    var sum = 0.0;
    for (var turn = 0u; turn < 4u; turn++) {
        sum += right_of_edge((pixel_corner(frame, turn) - low) * scale, (pixel_corner(frame, turn + 1u) - low) * scale);
    }
    return sum * size.x * size.y / determinant(frame);
}

// An angle of at most a right angle, to f32's relative precision, which `atan2` need not have.
fn small_angle(toward: vec2f) -> f32 {
    let halved = vec2f(toward.x + length(toward), toward.y);
    let quarter = halved.y / max(halved.x + length(halved), TINY);
    let z = quarter * quarter;
    return quarter * ((((z * 0.08175199 - 0.1391348) * z + 0.19980824) * z - 0.33333023) * z + 1.0) * 4.0;
}

// The signed area that a quarter disc shares with the triangle from its centre to an edge.
fn fan(start: vec2f, side: vec2f, radius: f32) -> f32 {
    let rises = side >= vec2f(0.0);
    let crossing = saturate(select(start, -start, rises) / max(abs(side), vec2f(1e-20)));
    let firsts = select(vec2f(0.0), crossing, rises);
    let lasts = select(crossing, vec2f(1.0), rises);
    let first = max(firsts.x, firsts.y);
    let last = max(first, min(lasts.x, lasts.y));
    let turn = cross2(start, side);
    let nearest = -dot(start, side) / squared(side);
    let spread = across(abs(turn) / length(side), radius) / length(side);
    let enter = clamp(nearest - spread, first, last);
    let leave = clamp(nearest + spread, first, last);
    // The two sectors' angles add by multiplying them as complex numbers.
    let one = vec2f(dot(start + first * side, start + enter * side), turn * (enter - first));
    let two = vec2f(dot(start + leave * side, start + last * side), turn * (last - leave));
    let angle = small_angle(vec2f(one.x * two.x - one.y * two.y, one.x * two.y + one.y * two.x));
    return 0.5 * (turn * (leave - enter) + angle * radius * radius);
}

// The share of the pixel that rounding takes from a corner. `centre` is from the arc's centre.
fn share_in_notch(frame: mat2x2f, centre: vec2f, radius: f32) -> f32 {
    let far = centre + pixel_reach(frame);
    if any(far <= vec2f(0.0)) || squared(far) <= radius * radius {
        return 0.0;
    }
    var quarter = 0.0;
    var farthest = 0.0;
    for (var turn = 0u; turn < 4u; turn++) {
        let corner = pixel_corner(frame, turn);
        quarter += fan(centre + corner, pixel_corner(frame, turn + 1u) - corner, radius);
        farthest = max(farthest, squared(positive(centre + corner)));
    }
    let notch = share_between(frame, -centre, radius - centre) - quarter / determinant(frame);
    return select(0.0, notch, farthest > radius * radius);
}

// `corner` is the pixel's, from the box's centre.
fn box_area(shape: BoxRecord, corner: vec2f) -> f32 {
    let frame = mat2x2f(shape.step_x, shape.step_y);
    let centre = frame * (corner + 0.5);
    if any(abs(centre) - pixel_reach(frame) >= shape.half) {
        return 0.0;
    }
    let shares = share_below(frame, shape.half - centre) - share_below(frame, -shape.half - centre);
    var area = shares.x * shares.y;
    if all(shares < vec2f(1.0)) && (shape.step_x.y != 0.0 || shape.step_y.x != 0.0) {
        area = share_between(frame, -shape.half - centre, shape.half - centre);
    }
    if shape.radius > 0.0 {
        let core = shape.half - shape.radius;
        let outward = positive(abs(centre) - core);
        let support = 0.5 * abs((outward * sign(centre)) * frame);
        if length(outward) * (length(outward) - shape.radius) > support.x + support.y {
            return 0.0;
        }
        for (var quadrant = 0u; quadrant < 4u; quadrant++) {
            let mirror = 1.0 - 2.0 * vec2f(f32(quadrant & 1u), f32(quadrant >> 1u));
            area -= share_in_notch(mat2x2f(frame[0] * mirror, frame[1] * mirror), centre * mirror - core, shape.radius);
        }
    }
    return settled(area);
}
