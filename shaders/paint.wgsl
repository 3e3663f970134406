// Colours and compositing. `src/raster/paint/gradient.rs` and `blend.rs` have the same formulas.

fn gradient_stop(index: u32, number: u32) -> GradientStop {
    return load_gradient_stop(index + GRADIENT_RECORD_WORDS + number * GRADIENT_STOP_WORDS);
}

fn gradient_color(index: u32, pixel: Pixel, measured: f32) -> vec4f {
    let ramp = load_gradient_record(index);
    if ramp.pattern == RAW_DISTANCE_PATTERN {
        return vec4f(vec3f(measured), 1.0);
    }
    let at = (seen_from(ramp.start, pixel) + 0.5) * ramp.factors;
    let position = select(select(measured, length(at), ramp.pattern == RADIAL_PATTERN), at.x + at.y, ramp.pattern == LINEAR_PATTERN);
    var low = 0u;
    var high = ramp.stops - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if gradient_stop(index, middle).position <= position {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    let stop = gradient_stop(index, low);
    let after = gradient_stop(index, min(low + 1u, ramp.stops - 1u)).color;
    return stop.color + saturate((position - stop.position) * stop.per_length) * (after - stop.color);
}

// See `PaintRecord`.
fn is_pattern(paint: vec4f) -> bool {
    return paint.a < 0.0;
}

fn step_color(current: Decoded, pixel: Pixel, measured: f32) -> vec4f {
    let paint = paints[current.paint];
    if !is_pattern(paint) {
        return paint;
    }
    let index = current.first_word + u32(paint.x);
    if words[index].x == TEXTURE_PATTERN {
        return texture_color(index, current.first_word, pixel);
    }
    if words[index].x == READY_PATTERN {
        return bitcast<vec4f>(words[index + GRADIENT_RECORD_WORDS + pixel.index]);
    }
    if words[index].x == LAYERED_PATTERN {
        return nodes[current.first_node + load_gradient_record(index).stops + pixel.index];
    }
    return gradient_color(index, pixel, measured);
}

// What a source adds to a pixel, which is in proportion to its coverage in every mode.
fn change(mode: u32, source: vec4f, under: vec4f) -> vec4f {
    switch mode {
        case ADD: { return source; }
        case MULTIPLY: { return source * under + source * (1.0 - under.a) - under * source.a; }
        case SCREEN: { return source - source * under; }
        case DARKEN: { return source - max(source * under.a, under * source.a); }
        case LIGHTEN: { return source - min(source * under.a, under * source.a); }
        case ERASE: { return -under * source.a; }
        default: { return source - under * source.a; }
    }
}

// Paints one draw: `source`, and `held` on a separate part of the pixel.
fn composite(mode: u32, source: vec4f, held: vec4f, under: vec4f) -> vec4f {
    let whole = source + held;
    // What an opaque draw hides must leave no trace, not even in rounding.
    if mode == NORMAL || mode == COVER {
        let over = select(under + (whole - under * whole.a), whole, whole.a >= 1.0);
        return vec4f(over.rgb, clamp(over.a, under.a, 1.0));
    }
    if mode == ERASE && whole.a >= 1.0 {
        return vec4f(0.0);
    }
    let mixed = under + change(mode, held, under) + change(mode, source, under);
    return vec4f(mixed.rgb, clamp(mixed.a, select(under.a, 0.0, mode == ERASE), 1.0));
}

// The same, adding in what rounding took from the draws before, and leaving in `residual` what it takes from this one.
// `ones` has all bits set. No compiler can know that, and so none simplifies the residual to zero.
fn composite_compensated(mode: u32, source: vec4f, held: vec4f, under: vec4f, residual: ptr<function, vec4f>, ones: u32) -> vec4f {
    let is_hiding = (mode == NORMAL || mode == COVER || mode == ERASE) && source.a + held.a >= 1.0;
    if is_hiding {
        *residual = vec4f(0.0);
        return composite(mode, source, held, under);
    }
    let wanted = as_rounded(change(mode, held, under) + change(mode, source, under) + *residual, ones);
    let mixed = as_rounded(under + wanted, ones);
    let lost = wanted - as_rounded(mixed - under, ones);
    // After an overflow it is no number.
    *residual = select(vec4f(0.0), lost, abs(lost) < abs(mixed));
    return vec4f(mixed.rgb, clamp(mixed.a, select(under.a, 0.0, mode == ERASE), 1.0));
}

fn as_rounded(value: vec4f, ones: u32) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(value) & vec4u(ones));
}

// What a task's pixel starts from.
fn starting_bits(task: Task, index: u32) -> vec4u {
    let tile = task.tile & ~RESUMES;
    if task.tile >= RESUMES {
        return canvas[tile * TILE_PIXELS + index];
    }
    return bitcast<vec4u>(paints[2u * (tile / this_pass.tiles_per_image)]);
}

fn working_color(bits: vec4u) -> vec4f {
    return working(bits, this_pass.linear_light == 1u);
}
