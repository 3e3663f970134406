// Blurs a window's cells into the pixels of its work unit: along x, and then along y.
// `src/raster/convolve.rs` has the same formulas.

@group(0) @binding(0) var<uniform> convolution: ConvolutionUniform;
// For each image, the lead of its kernel and where its weights start. Then the bits of those.
@group(0) @binding(1) var<storage, read> kernels: array<u32>;
@group(0) @binding(2) var<storage, read> cell_canvas: array<vec4u>;
// For each image and each row of cells, the window's columns after the blur along x.
@group(0) @binding(3) var<storage, read_write> between: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> pixel_canvas: array<vec4u>;

fn place_in(tiles: Tiles, image: u32, point: vec2u) -> u32 {
    let at = point - tiles.origin;
    let tile = image * tiles.per_image + (at.y >> 4u) * tiles.columns + (at.x >> 4u);
    return tile * 256u + pixel_index(at);
}

// The cells that a pixel takes along one axis.
struct Taps {
    first: u32,
    lead: u32,
    count: u32,
    weights: u32,
}

fn taps_of(image: u32, pixel: u32) -> Taps {
    let lead = kernels[2u * image];
    let count = 2u * lead + convolution.cells;
    let first = pixel / convolution.pixels * convolution.cells + convolution.margin - lead;
    return Taps(first, lead, count, kernels[2u * image + 1u] + pixel % convolution.pixels * ((count + 15u) & ~15u));
}

// The column, the row and the image of an invocation.
fn position(id: vec3u, groups: vec3u, rows: u32) -> vec3u {
    let number = id.y * groups.x * GROUP_PIXELS + id.x;
    let line = number / convolution.size.x;
    return vec3u(number % convolution.size.x, line % rows, line / rows);
}

fn cell_color(image: u32, cell: vec2u) -> vec4f {
    return working(cell_canvas[place_in(convolution.cell_tiles, image, cell)], convolution.linear_light == 1u);
}

// Sums are of differences from the middle cell, so that a flat colour stays exactly as it is.
@compute @workgroup_size(GROUP_PIXELS)
fn blur_across(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let at = position(id, groups, convolution.rows);
    if at.z >= convolution.images {
        return;
    }
    let taps = taps_of(at.z, convolution.corner.x + at.x);
    let row = convolution.first_row + at.y;
    let middle = cell_color(at.z, vec2u(taps.first + taps.lead, row));
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < taps.count; tap++) {
        sum += (cell_color(at.z, vec2u(taps.first + tap, row)) - middle) * bitcast<f32>(kernels[taps.weights + tap]);
    }
    between[(at.z * convolution.rows + at.y) * convolution.size.x + at.x] = sum + middle;
}

@compute @workgroup_size(GROUP_PIXELS)
fn blur_down(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let at = position(id, groups, convolution.size.y);
    if at.z >= convolution.images {
        return;
    }
    let taps = taps_of(at.z, convolution.corner.y + at.y);
    let first = (at.z * convolution.rows + taps.first - convolution.first_row) * convolution.size.x + at.x;
    let middle = between[first + taps.lead * convolution.size.x];
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < taps.count; tap++) {
        sum += (between[first + tap * convolution.size.x] - middle) * bitcast<f32>(kernels[taps.weights + tap]);
    }
    let color = sum + middle;
    pixel_canvas[place_in(convolution.pixel_tiles, at.z, convolution.corner + at.xy)] = canvas_bits(vec4f(color.rgb, saturate(color.a)));
}
