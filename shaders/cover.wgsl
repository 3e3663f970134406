// The mask of a program in one tile, and a list of its pixels in which chains meet.
//
// The invocations share out the edges, so no pixel looks at an edge that misses it. Each adds signed areas to sums that
// the workgroup shares, as `src/raster/program/sums.rs` does.

const COVER_LANES = 64u;

// Row by row. A pixel's mean winding number is the sum of its row up to it.
var<workgroup> area_changes: array<atomic<i32>, TILE_PIXELS>;
var<workgroup> pixel_marks: array<atomic<u32>, TILE_PIXELS>;
// The groups of nodes whose edges are in each row. The sweep of a pixel reads only those.
var<workgroup> row_groups: array<atomic<u32>, TILE>;

fn fixed_point(value: f32) -> i32 {
    return i32(floor(value * f32(WHOLE_PIXEL) + 0.5));
}

// `given` is seen from the corner of the tile. Of its rows, this takes one in `rows.y` from number `rows.x` on.
fn accumulate(given: Edge, rows: vec2f, mark: u32, group: u32) {
    let low = min(given.a, given.b);
    let high = max(given.a, given.b);
    let chord = given.b - given.a;
    let marks = mark & (~ALL_WAYS | dot(vec4u(vec4f(chord, -chord) > vec4f(0.0)), vec4u(1u, 2u, 4u, 8u)));
    let last_row = select(min(floor(high.y), f32(TILE) - 1.0), -1.0, low.x >= f32(TILE));
    for (var row = max(floor(low.y), 0.0) + rows.x; row <= last_row; row += rows.y) {
        // An edge that rounds to a point here may have a height in the sweep, which has an origin of its own.
        atomicOr(&row_groups[u32(row)], group);
        if all(low == high) {
            break;
        }
        let in_row = Edge(given.a - vec2f(0.0, row), given.b - vec2f(0.0, row), given.curvature, 0u);
        let ys = saturate(vec2f(min(in_row.a.y, in_row.b.y), max(in_row.a.y, in_row.b.y)));
        var xs = vec2f(-1.0);
        if high.x >= 0.0 {
            xs = xs_in_row(in_row);
        }
        let last = floor(max(xs.x, xs.y));
        var before = 0;
        for (var column = max(floor(min(xs.x, xs.y)), 0.0); column <= min(max(last + 1.0, 0.0), f32(TILE) - 1.0); column += 1.0) {
            let place = u32(row) * TILE + u32(column);
            var right = fixed_point(ys.y) - fixed_point(ys.x);
            if column <= last {
                let edge = Edge(in_row.a - vec2f(column, 0.0), in_row.b - vec2f(column, 0.0), given.curvature, 0u);
                right = fixed_point(area_right(edge, implicit(edge), ys, xs - column));
                if mark != 0u {
                    let own = marks & select(~0u, ~ENTERED, all(floor(given.a) == vec2f(column, row)));
                    if (atomicOr(&pixel_marks[place], own) & own & ENTERED) != 0u {
                        atomicOr(&pixel_marks[place], ENTERED_TWICE);
                    }
                }
            }
            atomicAdd(&area_changes[place], i32(-sign(chord.y)) * (right - before));
            before = right;
        }
    }
}

// One workgroup for each slot.
@compute @workgroup_size(COVER_LANES)
fn cover(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let own = staged(group.x);
    if own.step.source != PROGRAM {
        return;
    }
    let program = load_program(own.step.index);
    let origin = locate(own.tile, 0u).origin;
    // An invocation finishes four pixels of a row.
    let first = 4u * lane;
    atomicStore(&row_groups[lane % TILE], 0u);
    for (var place = first; place < first + 4u; place++) {
        atomicStore(&area_changes[place], 0);
        atomicStore(&pixel_marks[place], 0u);
    }
    // The sums of the leaves so far, the leaves that hold most of a pixel, and the one whose edge is in it, with the rest.
    var passed = vec4i(0);
    var inside = vec4u(0u);
    var crossed = vec4u(0u);
    var rest = vec4i(0);
    for (var leaf = 0u; leaf < program.leaves; leaf++) {
        workgroupBarrier();
        for (var number = 0u; number < program.instances; number++) {
            let instance = instance_of(own.step, number);
            let count = select(0u, instance.nodes, instance.leaf == leaf && reaches(instance, origin, i32(TILE)));
            let anchor = vec2f(instance.anchor - origin);
            // Few edges are long ones, and several invocations share each.
            let shift = clamp(countLeadingZeros(max(instance.nodes, 3u) - 2u), 25u, 29u) - 25u;
            let rows = vec2f(f32(extractBits(lane, 0u, shift)), f32(1u << shift));
            for (var node = (lane >> shift) + 1u; node < count; node += COVER_LANES >> shift) {
                let end = node_of(instance, node);
                if end.z < PEN_UP {
                    let edge = edge_of(instance, node_of(instance, node - 1u).xy + anchor, end.xy + anchor, end.z);
                    accumulate(edge, rows, instance.mark, 1u << (node / NODE_GROUP % 32u));
                }
            }
        }
        workgroupBarrier();
        var sums = vec4i(0);
        for (var column = 0u; column < TILE; column++) {
            let change = atomicLoad(&area_changes[first / TILE * TILE + column]);
            sums += select(vec4i(0), vec4i(change), vec4u(column) <= first % TILE + vec4u(0u, 1u, 2u, 3u));
        }
        let shares = share_inside(vec4u(program.rules >> (4u * leaf) & 15u), sums - passed);
        let lesser = min(shares, WHOLE_PIXEL - shares);
        inside |= vec4u(shares > vec4i(WHOLE_PIXEL / 2)) << vec4u(leaf);
        crossed = select(crossed, vec4u(1u << leaf), lesser > rest);
        rest = max(rest, lesser);
        passed = sums;
    }
    let pixel = pixel_index(vec2u(first % TILE, first / TILE));
    var meetings = 0u;
    for (var i = 0u; i < 4u; i++) {
        let most = truth(own.step.index, inside[i]);
        let coverage = most + (truth(own.step.index, inside[i] ^ crossed[i]) - most) * f32(rest[i]) / f32(WHOLE_PIXEL);
        let marks = atomicLoad(&pixel_marks[first + i]);
        let meets = countOneBits(marks / FIRST_MARK) > 1u || (marks & ENTERED_TWICE) != 0u || (marks & ALL_WAYS) == ALL_WAYS;
        meetings |= u32(meets) << i;
        status.scratch[mask_place(group.x, pixel + i)] = bitcast<u32>(settled(coverage));
    }
    if lane < TILE {
        status.scratch[mask_place(group.x, TILE_PIXELS + lane)] = atomicLoad(&row_groups[lane]);
    }
    if meetings != 0u {
        var place = list_more(0u, countOneBits(meetings));
        for (; meetings != 0u; meetings &= meetings - 1u) {
            status.scratch[place] = group.x * TILE_PIXELS + pixel + firstTrailingBit(meetings);
            place++;
        }
    }
    check_loops();
}
