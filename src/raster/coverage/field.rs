//! The signed distance from the edges of an outline, and its soft edge. `shaders/field.wgsl` has the same formulas.

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use super::distance::{SOFT_REACH, Sample, normal_cdf};
use crate::base::record::{Record, Word, read, read_all};
use crate::raster::lanes::{Coverage, F, Mask, P, TINY, all, bits, each, settled};
use crate::records::{FAR, FieldEdge, FieldRecord, MAX_SOFT_SAMPLES};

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
    /// Whether another edge may be nearer than this one within `radius`, and how far their directions are apart.
    #[inline(always)]
    fn may_lose_to(self, Self { distance, direction, bend }: Self, radius: f32) -> (Mask<S>, F<S>) {
        let slack = all(bend, 0.5 * radius * radius) / self.distance.max(TINY);
        let swing = P { x: direction.x - self.direction.x, y: direction.y - self.direction.y }.squared().sqrt();
        let lead = ((swing + bend * radius) * radius + slack).min(2.0 * radius);
        (distance.simd_le(self.distance * 1.000_001 + lead), swing)
    }
}

/// The value of the edge's implicit equation, which is about the signed distance from its whole line or circle.
#[inline(always)]
fn side<S: Simd>(&FieldEdge { a: [x0, y0], along: [along_x, along_y], curvature, .. }: &FieldEdge, at: P<S>) -> F<S> {
    let seen = at - [x0, y0];
    seen.squared() * (0.5 * curvature) + seen.x * along_y - seen.y * along_x
}

#[inline(always)]
fn away<S: Simd>(edge: &FieldEdge, at: P<S>) -> Away<S> {
    let FieldEdge { a: [x0, y0], b: [x1, y1], along: [along_x, along_y], curvature, .. } = *edge;
    let (seen, beyond, value) = (at - [x0, y0], at - [x1, y1], side(edge, at));
    let last = [along_x - curvature * (y1 - y0), along_y + curvature * (x1 - x0)];
    let is_beside =
        (seen.x * along_x + seen.y * along_y).simd_gt(0.0) & (beyond.x * last[0] + beyond.y * last[1]).simd_lt(0.0);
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
        least = least.min(away(edge, at).distance);
    }
    least
}

#[inline(always)]
fn nearest<S: Simd>(edges: &[FieldEdge], at: P<S>) -> Away<S> {
    let zero = all(at.x, 0.0);
    let mut best = Away { distance: zero + FAR, direction: P { x: zero + 1.0, y: zero }, bend: zero };
    for edge in edges {
        let Away { distance, direction, bend } = away(edge, at);
        let is_nearer = distance.simd_lt(best.distance);
        let direction = P {
            x: is_nearer.select(direction.x, best.direction.x),
            y: is_nearer.select(direction.y, best.direction.y),
        };
        best = Away { distance: best.distance.min(distance), direction, bend: is_nearer.select(bend, best.bend) };
    }
    best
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
    /// The signed distance at the centre of each block.
    blocks: F<S>,
    /// For each edge, the blocks in which it may be the nearest.
    reached: SmallVec<[u16; 32]>,
    /// For the block that was entered last, those edges, and the edges that tell its inside if the boundary is near.
    near: NearEdges,
    passing: NearEdges,
}

impl<'a, S: Simd> TileField<'a, S> {
    #[inline(always)]
    fn new(simd: S, words: &'a [Word], origin: [i32; 2]) -> Self {
        let FieldRecord { edges, origin: [x, y], pixel: [width, height], units, .. } = *read(words);
        let edges: &[FieldEdge] = read_all(&words[FieldRecord::WORDS..], edges);
        let (corner, pixel) = ([origin[0] as f32 - x, origin[1] as f32 - y], [width, height]);
        let (centres, radius) =
            ((P::block_centres(simd) + corner) * pixel, 0.5 * (width * width + height * height).sqrt());
        let best = nearest(edges, centres);
        let (least, mut reached) = (best.distance, SmallVec::with_capacity(edges.len()));
        for edge in edges {
            reached.push(bits(best.may_lose_to(away(edge, centres), 4.0 * radius).0));
        }
        let blocks = is_inside(edges, centres).select(-least, least);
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
    let mut field = TileField::new(simd, words, origin);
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
                least[block].min(away(edge, (P::centres(simd, block) + field.corner) * field.pixel).distance);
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
    let (mut field, level) = (TileField::new(simd, words, origin), read::<FieldRecord>(words).level);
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
        for index in 0..field.near.len() {
            let (is_rival, swing) = best.may_lose_to(away(&field.near[index], centres), radius);
            (turn, rivals) = (is_rival.select(turn.max(swing), turn), is_rival.select(rivals + 1.0, rivals));
            field.near[kept] = field.near[index];
            kept += usize::from(is_rival.any_true());
        }
        field.near.truncate(kept);
        let turn = (rivals.simd_gt(1.0) & best.distance.simd_lt(radius)).select(all(turn, 2.0), turn).reduce_max();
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
