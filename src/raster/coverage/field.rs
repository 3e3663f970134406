//! The signed distance from the edges of an outline, and its soft edge. `shaders/field.wgsl` has the same formulas.

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use super::distance::{SOFT_REACH, Sample, normal_cdf};
use crate::base::record::{Record, Word, read, read_all};
use crate::base::tolerance::SMOOTH_TURN;
use crate::raster::lanes::{Coverage, F, Mask, P, TINY, all, bits, each, settled};
use crate::records::{FAR, FieldEdge, FieldRecord, MAX_SOFT_SAMPLES};

/// In pixels.
const SHORT_EDGE: f32 = 2.5;

type NearEdges = SmallVec<[FieldEdge; 16]>;

/// Where points are, seen from the nearest point of an edge.
#[derive(Clone, Copy)]
struct Away<S: Simd> {
    distance: F<S>,
    direction: P<S>,
    /// The curvature of the line of equal distance.
    bend: F<S>,
}

impl<S: Simd> Away<S> {
    /// Whether an edge may be nearer than this one in rectangles about the points, and how far their directions are apart.
    ///
    /// It can be the nearest only between the normals at its ends, or in the wedge of the corner at its start. With no such
    /// corner, its whole circle may stand for it.
    #[inline(always)]
    fn may_lose_to(self, edge: &FieldEdge, at: P<S>, half: [f32; 2], radius: f32) -> (Mask<S>, F<S>) {
        let (slack, last) = ((self.distance + radius) * edge.turn, last_tangent(edge));
        let reach = |[x, y]: [f32; 2]| half[0] * x.abs() + half[1] * y.abs();
        let [along, beyond] = [projected(at - edge.a, edge.along), projected(at - edge.b, last)];
        let (first_reach, last_reach) = (slack + reach(edge.along), slack + reach(last));
        let faces = along.simd_ge(-first_reach) & (along.simd_le(first_reach) | beyond.simd_le(last_reach));
        if !faces.any_true() {
            return (faces, slack);
        }
        let Self { distance, direction, bend } = away(edge, at, edge.turn < SMOOTH_TURN);
        let slack = all(bend, 0.5 * radius * radius) / self.distance.max(TINY);
        let swing = self.direction.to(direction).squared().sqrt();
        let lead = ((swing + bend * radius) * radius + slack).min(2.0 * radius);
        (faces & distance.simd_le(self.distance * 1.000_001 + lead), swing)
    }
}

#[inline(always)]
fn projected<S: Simd>(seen: P<S>, [x, y]: [f32; 2]) -> F<S> {
    seen.x * x + seen.y * y
}

#[inline(always)]
fn last_tangent(&FieldEdge { a: [x0, y0], b: [x1, y1], along: [x, y], curvature, .. }: &FieldEdge) -> [f32; 2] {
    [x - curvature * (y1 - y0), y + curvature * (x1 - x0)]
}

/// The value of the edge's implicit equation, which is about the signed distance from its whole line or circle.
#[inline(always)]
fn side<S: Simd>(&FieldEdge { a: [x0, y0], along: [along_x, along_y], curvature, .. }: &FieldEdge, at: P<S>) -> F<S> {
    let seen = at - [x0, y0];
    seen.squared() * (0.5 * curvature) + seen.x * along_y - seen.y * along_x
}

/// With `is_endless`, from the edge's whole line or circle.
#[inline(always)]
fn away<S: Simd>(edge: &FieldEdge, at: P<S>, is_endless: bool) -> Away<S> {
    let FieldEdge { a, b, along: [along_x, along_y], curvature, .. } = *edge;
    let (seen, beyond, value) = (at - a, at - b, side(edge, at));
    let is_beside = match is_endless {
        true => Mask::splat(value.simd, true),
        false => projected(seen, edge.along).simd_gt(0.0) & projected(beyond, last_tangent(edge)).simd_lt(0.0),
    };
    let is_first = seen.squared().simd_le(beyond.squared());
    let gradient = seen * [curvature; 2] + [along_y, -along_x];
    let x = is_beside.select(gradient.x, is_first.select(seen.x, beyond.x));
    let toward = P { x, y: is_beside.select(gradient.y, is_first.select(seen.y, beyond.y)) };
    let length = toward.squared().sqrt();
    let (per_length, one) = (length.max(TINY).recip(), all(value, 1.0));
    let factor = is_beside.select(per_length.copysign(value), per_length);
    Away {
        distance: is_beside
            .select(if curvature == 0.0 { value.abs() } else { value.abs() * 2.0 / (length + 1.0) }, length),
        direction: P { x: toward.x * factor, y: toward.y * factor },
        bend: is_beside.select(one * curvature.abs(), one) * per_length,
    }
}

/// Whether an odd number of edges pass on the left.
#[inline(always)]
fn is_inside<S: Simd>(edges: &[FieldEdge], at: P<S>) -> Mask<S> {
    let mut inside = at.x.simd_lt(at.x);
    for edge @ &FieldEdge { a: [x0, y0], b: [x1, y1], .. } in edges {
        let is_right = at.x.simd_ge(x0.max(x1))
            | (at.x.simd_ge(x0.min(x1)) & (side(edge, at) * 1f32.copysign(y1 - y0)).simd_gt(0.0));
        inside ^= (at.y.simd_ge(y0) ^ at.y.simd_ge(y1)) & is_right;
    }
    inside
}

#[inline(always)]
fn least_distance<S: Simd>(edges: &[FieldEdge], at: P<S>) -> F<S> {
    let mut least = all(at.x, FAR);
    for edge in edges {
        least = least.min(away(edge, at, false).distance);
    }
    least
}

#[inline(always)]
fn nearest<S: Simd>(edges: &[FieldEdge], at: P<S>) -> Away<S> {
    let zero = all(at.x, 0.0);
    let mut best = Away { distance: zero + FAR, direction: P { x: zero + 1.0, y: zero }, bend: zero };
    for edge in edges {
        let Away { distance, direction, bend } = away(edge, at, false);
        let is_nearer = distance.simd_lt(best.distance);
        let direction = P {
            x: is_nearer.select(direction.x, best.direction.x),
            y: is_nearer.select(direction.y, best.direction.y),
        };
        best = Away { distance: best.distance.min(distance), direction, bend: is_nearer.select(bend, best.bend) };
    }
    best
}

/// A point of the boundary, and by how much at most it is further than the nearest. Of a short edge only the start is tried.
#[inline(always)]
fn nearly_nearest<S: Simd>(edges: &[FieldEdge], at: P<S>) -> (Away<S>, f32) {
    let (mut least, mut toward, mut longest) = (all(at.x, FAR * FAR), P::splat(at.x.simd, [1.0, 0.0]), 0f32);
    for edge @ &FieldEdge { a: [x0, y0], b: [x1, y1], .. } in edges {
        let seen = match (x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0) {
            squared if squared < SHORT_EDGE * SHORT_EDGE => {
                longest = if squared > longest { squared } else { longest };
                at - edge.a
            }
            _ => {
                let Away { distance, direction, .. } = away(edge, at, false);
                P { x: direction.x * distance, y: direction.y * distance }
            }
        };
        let is_nearer = seen.squared().simd_lt(least);
        least = least.min(seen.squared());
        toward = P { x: is_nearer.select(seen.x, toward.x), y: is_nearer.select(seen.y, toward.y) };
    }
    let (distance, per_length) = (least.sqrt(), least.sqrt().max(TINY).recip());
    (
        Away { distance, direction: P { x: toward.x * per_length, y: toward.y * per_length }, bend: per_length },
        longest.sqrt(),
    )
}

/// A field as the blocks of one tile see it.
struct TileField<'a, S: Simd> {
    edges: &'a [FieldEdge],
    /// The tile's corner from the record's origin in pixels, the size of a pixel, and what a distance is multiplied by.
    corner: [f32; 2],
    pixel: [f32; 2],
    units: f32,
    /// Half of a pixel's diagonal.
    radius: f32,
    /// The signed distance at the centre of each block. Unless it `is_exact`, it may be too near to 0.
    blocks: F<S>,
    /// For each edge, the blocks in which it may be the nearest.
    reached: SmallVec<[u16; 32]>,
    /// For the block that was entered last, those edges, and the edges that tell its inside if the boundary is near.
    near: NearEdges,
    passing: NearEdges,
}

impl<'a, S: Simd> TileField<'a, S> {
    #[inline(always)]
    fn new(simd: S, words: &'a [Word], origin: [i32; 2], is_exact: bool) -> Self {
        let FieldRecord { edges, origin: [x, y], pixel: [width, height], units, .. } = *read(words);
        let edges: &[FieldEdge] = read_all(&words[FieldRecord::WORDS..], edges);
        let (corner, pixel) = ([origin[0] as f32 - x, origin[1] as f32 - y], [width, height]);
        let (centres, radius) =
            ((P::block_centres(simd) + corner) * pixel, 0.5 * (width * width + height * height).sqrt());
        let (best, excess) = if is_exact { (nearest(edges, centres), 0.0) } else { nearly_nearest(edges, centres) };
        let (top, bottom) = (centres.y[0], centres.y[15]);
        let (least, mut reached) = ((best.distance - excess).max(0.0), SmallVec::with_capacity(edges.len()));
        for edge in edges {
            reached.push(bits(best.may_lose_to(edge, centres, [2.0 * width, 2.0 * height], 4.0 * radius).0));
        }
        let mut inside = Mask::splat(simd, false);
        for edge in edges
            .iter()
            .filter(|FieldEdge { a, b, .. }| (a[1] > top || b[1] > top) && (a[1] <= bottom || b[1] <= bottom))
        {
            inside ^= is_inside(std::slice::from_ref(edge), centres);
        }
        let blocks = inside.select(-least, least);
        Self { edges, corner, pixel, units, radius, blocks, reached, near: NearEdges::new(), passing: NearEdges::new() }
    }

    /// Returns the corners of the block's pixels, in pixels.
    #[inline(always)]
    fn enter(&mut self, block: usize) -> P<S> {
        self.near.clear();
        self.passing.clear();
        self.near.extend(
            self.edges.iter().zip(&self.reached).filter(|(_, blocks)| *blocks >> block & 1 == 1).map(|pair| *pair.0),
        );
        let corners = P::corners(self.blocks.simd, block) + self.corner;
        if self.is_crossed(block) {
            let [top, bottom] = [corners.y[0], corners.y[0] + 4.0].map(|y| y * self.pixel[1]);
            let right = (corners.x[0] + 4.0) * self.pixel[0];
            let passes = |FieldEdge { a, b, .. }: &&FieldEdge| {
                a[1].max(b[1]) > top && a[1].min(b[1]) < bottom && a[0].min(b[0]) < right
            };
            self.passing.extend(self.edges.iter().filter(passes).copied());
        }
        corners
    }

    #[inline(always)]
    fn is_crossed(&self, block: usize) -> bool {
        self.blocks[block].abs() <= 4.0 * self.radius
    }

    /// A distance at points of the block that was entered, with its sign and in its units.
    #[inline(always)]
    fn signed(&self, block: usize, at: P<S>, distance: F<S>) -> F<S> {
        let distance = (distance * self.units).min(f32::MAX);
        match self.is_crossed(block) {
            true => is_inside(&self.passing, at).select(-distance, distance),
            false => distance * 1f32.copysign(self.blocks[block]),
        }
    }
}

/// The distance at the centres of the wanted blocks' pixels. Its derivatives are right only `with_widths`.
#[inline(always)]
pub fn samples<S: Simd>(
    simd: S,
    words: &[Word],
    origin: [i32; 2],
    wanted: u16,
    with_widths: bool,
    samples: &mut [Sample<S>; 16],
) {
    let mut field = TileField::new(simd, words, origin, false);
    if with_widths {
        for block in each(wanted) {
            let at = (field.enter(block) + [0.5; 2]) * field.pixel;
            let Away { distance, direction, .. } = nearest(&field.near, at);
            samples[block] = Sample::new(field.signed(block, at, distance), direction);
        }
        return;
    }
    let (zero, crossed) = (F::splat(simd, 0.0), wanted & bits(field.blocks.abs().simd_le(4.0 * field.radius)));
    let (mut least, mut inside) = ([zero + FAR; 16], [zero.simd_lt(0.0); 16]);
    let corners = (P::corners(simd, 0) * [4.0; 2] + field.corner) * field.pixel;
    for (edge @ &FieldEdge { a: [x0, y0], b: [x1, y1], .. }, reached) in field.edges.iter().zip(&field.reached) {
        for block in each(wanted & reached) {
            least[block] =
                least[block].min(away(edge, (P::centres(simd, block) + field.corner) * field.pixel, false).distance);
        }
        if crossed == 0 {
            continue;
        }
        let far = corners + [4.0 * field.pixel[0], 4.0 * field.pixel[1]];
        for block in
            each(crossed & bits(corners.y.simd_lt(y0.max(y1)) & far.y.simd_gt(y0.min(y1)) & far.x.simd_gt(x0.min(x1))))
        {
            inside[block] ^=
                is_inside(std::slice::from_ref(edge), (P::centres(simd, block) + field.corner) * field.pixel);
        }
    }
    for block in each(wanted) {
        let distance = (least[block] * field.units).min(f32::MAX);
        samples[block].distance = match crossed >> block & 1 {
            1 => inside[block].select(-distance, distance),
            _ => distance * 1f32.copysign(field.blocks[block]),
        };
    }
}

/// Averages samples over each pixel. Each stands for a small square, whose own spread widens the edge a little.
#[inline(always)]
pub fn soft<S: Simd>(simd: S, words: &[Word], origin: [i32; 2], wanted: u16, coverage: &mut Coverage<S>) {
    let (mut field, level) = (TileField::new(simd, words, origin, true), read::<FieldRecord>(words).level);
    let (radius, units) = (field.radius, field.units);
    let (blocks, reach) = (field.blocks * units - level, SOFT_REACH + 4.0 * radius * units);
    coverage.full = wanted & bits(blocks.simd_le(-reach));
    coverage.cut = wanted & bits(blocks.abs().simd_lt(reach));
    for block in each(coverage.cut) {
        let corners = field.enter(block);
        let centres = (corners + [0.5; 2]) * field.pixel;
        let best = nearest(&field.near, centres);
        // How far the direction to the boundary may turn within a pixel. A sharp turn is a kink of the distance.
        let (mut turn, mut rivals, mut kept) = (best.bend * (2.0 * radius), all(best.bend, 0.0), 0);
        // On the boundary, directions do not tell of a kink. A corner does, or edges that have the pixel on different sides.
        let mut sides = [Mask::splat(simd, false); 2];
        for index in 0..field.near.len() {
            let edge = &field.near[index];
            let (is_rival, swing) = best.may_lose_to(edge, centres, field.pixel.map(|side| 0.5 * side), radius);
            (turn, rivals) = (is_rival.select(turn.max(swing), turn), is_rival.select(rivals + 1.0, rivals));
            let (is_outside, is_corner) =
                (side(edge, centres).simd_gt(0.0), Mask::splat(simd, edge.turn >= SMOOTH_TURN));
            sides =
                [sides[0] | (is_rival & (is_outside | is_corner)), sides[1] | (is_rival & (!is_outside | is_corner))];
            field.near[kept] = field.near[index];
            kept += usize::from(is_rival.any_true());
        }
        field.near.truncate(kept);
        let is_kinked = sides[0] & sides[1] & rivals.simd_gt(1.0) & best.distance.simd_lt(radius);
        let turn = is_kinked.select(all(turn, 2.0), turn).reduce_max();
        let count = sample_count(field.pixel[0].max(field.pixel[1]) * units, turn);
        let pitch = 1.0 / count as f32;
        let spread = (best.direction * field.pixel).squared() * ((units * pitch).powi(2) / 12.0);
        let sharpness = -(spread + 1.0).sqrt().recip();
        let mut sum = all(blocks, 0.0);
        for row in 0..count {
            for column in 0..count {
                let at = (corners + [(column as f32 + 0.5) * pitch, (row as f32 + 0.5) * pitch]) * field.pixel;
                sum += normal_cdf((field.signed(block, at, least_distance(&field.near, at)) - level) * sharpness);
            }
        }
        coverage.blocks[block] = settled(sum * (pitch * pitch));
    }
}

/// The samples along the side of a pixel that is `side` feathers long, which keep its error below 0.0016.
///
/// A kink where the direction turns by t costs up to `side t / 20 n²`. A smooth edge needs three for each feather.
#[inline(always)]
fn sample_count(side: f32, turn: f32) -> u32 {
    let squared = (9.0 * side * side).max(32.0 * side * turn).min(64.0 * side);
    (squared.sqrt().ceil() as u32).clamp(1, MAX_SOFT_SAMPLES)
}
