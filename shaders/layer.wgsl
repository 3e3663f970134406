// Blurs a layer's cells into the colours of one tile. `src/encoding/lower/layer.rs` has the same formulas.

@group(0) @binding(0) var<storage, read> blurs: array<LayerBlur>;
@group(0) @binding(1) var<storage, read> weights: array<f32>;
@group(0) @binding(2) var<storage, read> cells: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> colors: array<vec4f>;

// Some rows of cells after the blur along x, at each column of the tile.
var<workgroup> blurred_rows: array<vec4f, TILE_PIXELS>;

fn cell_color(blur: LayerBlur, first_tile: u32, at: vec2u) -> vec4f {
    return cells[(first_tile + at.y / TILE * blur.columns + at.x / TILE) * TILE_PIXELS + pixel_index(at)];
}

fn first_cell(blur: LayerBlur, pixel: vec2u) -> vec2u {
    return vec2u(vec2i((blur.corner + pixel) / blur.pixels * blur.cells) + blur.first_cell);
}

// Sums are of differences from the middle cell, so that a flat colour stays exactly as it is.
fn mean_color(blur: LayerBlur, first_tile: u32, pixel: vec2u) -> vec4f {
    let taps = 2u * blur.lead + blur.cells;
    let first = first_cell(blur, pixel);
    let kernels = blur.weights + (blur.corner + pixel) % blur.pixels * ((taps + 15u) & vec2u(~15u));
    let middle = cell_color(blur, first_tile, first + blur.lead);
    let end = first_cell(blur, vec2u(TILE - 1u)).y + taps.y;
    var sum = vec4f(0.0);
    for (var top = first_cell(blur, vec2u(0u)).y; top < end; top += TILE) {
        let row = min(top + pixel.y, end - 1u);
        let own = cell_color(blur, first_tile, vec2u(first.x + blur.lead.x, row));
        var across = vec4f(0.0);
        for (var tap = 0u; tap < taps.x; tap++) {
            across += (cell_color(blur, first_tile, vec2u(first.x + tap, row)) - own) * weights[kernels.x + tap];
        }
        blurred_rows[pixel.y * TILE + pixel.x] = across + own;
        workgroupBarrier();
        for (var line = 0u; line < TILE; line++) {
            // Above the first tap it wraps round.
            let tap = top + line - first.y;
            if tap < taps.y {
                sum += (blurred_rows[line * TILE + pixel.x] - middle) * weights[kernels.y + tap];
            }
        }
        workgroupBarrier();
    }
    return vec4f(sum.rgb + middle.rgb, saturate(sum.a + middle.a));
}

// One workgroup for each tile.
@compute @workgroup_size(TILE_PIXELS)
fn blur_layer(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let blur = blurs[group.x];
    let pixel = vec2u(lane % TILE, lane / TILE);
    var color = mean_color(blur, blur.first_tile, pixel);
    var alpha = color.a;
    if blur.first_alpha_tile != blur.first_tile {
        alpha = mean_color(blur, blur.first_alpha_tile, pixel).a;
    }
    if blur.opacity > 0.0 {
        let coverage = alpha / blur.opacity;
        color = select(vec4f(0.0), color / coverage, coverage > LEAST_COVERAGE);
    }
    colors[blur.first_color + pixel_index(pixel)] = vec4f(color.rgb, saturate(color.a));
}
