//! The edges of a step in single pixels, which a seam needs once the step's mask is made.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::pieces::{PieceRun, Pieces};
use super::truth::{inside, truth};
use crate::base::record::{Record, read_all};
use crate::base::tolerance::GRAZING;
use crate::geometry::{PEN_UP, Winding};
use crate::raster::lanes::{F, I, P, bits, each};
use crate::raster::sweep::{PixelEdge, PixelSweep};
use crate::records::{
    ALL_WAYS, Anchored, BoxRecord, Instance, MAX_LEAVES, MaskRecord, Program, Records, Source, Step, WHOLE_PIXEL,
};

/// What a step's edges in a pixel mean. It holds the points where their winding number is odd.
#[derive(Clone, Copy)]
pub struct Chains {
    /// See [`PixelEdge`].
    pub corner: i32,
    /// Whether that number is only ever 0 or 1.
    pub is_oriented: bool,
}

#[derive(Default)]
pub struct StepOutline {
    pieces: Pieces,
    runs: Vec<PieceRun>,
    /// Unless the edges wind once round the region as they are.
    program: Option<Program>,
    sweep: PixelSweep,
}

impl StepOutline {
    /// Starts on a step that [has edges](Source::has_edges), in these blocks of the tile at `origin`.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, records: &Records, step: Step, origin: [i32; 2], blocks: u16) {
        let mut index = step.index as usize;
        self.pieces.restart(false);
        self.runs.clear();
        self.program = None;
        match step.source() {
            Source::Disc => {
                let (disc, along) = (records.discs[index], [[1.0, 0.0], [0.0, 1.0]]);
                return self.add_box(simd, (disc.centre, origin), along, [0.0; 2], disc.radius);
            }
            Source::Box => {
                let BoxRecord { centre, step_x: [a, b], step_y: [c, d], half, radius, .. } = *records.get(index);
                let area = a * d - b * c;
                let along = [[d / area, -b / area], [-c / area.abs(), a / area.abs()]];
                return self.add_box(simd, (centre, origin), along, half.map(|half| half - radius), radius);
            }
            Source::Outlined => index -= records.get::<MaskRecord>(index).program as usize,
            _ => {}
        }
        let program: Program = *records.get(index);
        let instances: &[Instance] = read_all(&records.words[index + Program::WORDS..], program.instances);
        let columns = (blocks | blocks >> 4 | blocks >> 8 | blocks >> 12) & 15;
        let view = [columns.trailing_zeros(), blocks.trailing_zeros() / 4, columns.ilog2() + 1, blocks.ilog2() / 4 + 1];
        let view = view.map(|blocks| 4 * blocks as i32);
        for leaf in 0..program.leaves {
            for instance in instances.iter().filter(|instance| instance.leaf == leaf) {
                let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| instance.bounds[side] - origin[side % 2]);
                if left < view[2] && top < view[3] && right > view[0] && bottom > view[1] {
                    self.runs.push(self.pieces.add(simd, (&records.words, index), instance, origin, view));
                }
            }
        }
        let counts = matches!(program.rule(0), Winding::Simple | Winding::Count) && program.low_table[0] & 3 == 2;
        let is_simple = program.leaves == 1 && counts && instances.iter().all(|instance| instance.mark == 0);
        self.program = (!is_simple).then_some(program);
    }

    /// A box from `-core` to `core` along two axes, grown by `radius`. `shaders/seam.wgsl` has the same formulas.
    #[inline(always)]
    fn add_box<S: Simd>(
        &mut self,
        simd: S,
        (centre, origin): (Anchored, [i32; 2]),
        along: [[f32; 2]; 2],
        core: [f32; 2],
        radius: f32,
    ) {
        let [mut u, mut v] = [0, 1].map(|axis| along[axis].map(|step| step * core[axis]));
        let (mut normal @ [x, y], turned) = (along[0], |[x, y]: [f32; 2]| [-y, x]);
        // Where x or y turns back on the corner.
        let mut extreme = if x * y > 0.0 || y == 0.0 { [0.0, x.signum()] } else { [-y.signum(), 0.0] };
        let (mut ends, mut curvatures) = ([[0.0; 16]; 2], [PEN_UP; 16]);
        for corner in 0..4 {
            for (number, out) in [normal, extreme, turned(normal)].into_iter().enumerate() {
                let node = 1 + 3 * corner + number;
                curvatures[node] = if number == 0 { 0.0 } else { radius.recip().min(PEN_UP / 2.0) };
                (0..2).for_each(|axis| ends[axis][node] = centre.rest[axis] + (u[axis] + v[axis] + radius * out[axis]));
            }
            (u, v, normal, extreme) = (v, u.map(|step| -step), turned(normal), turned(extreme));
        }
        (ends[0][0], ends[1][0]) = (ends[0][12], ends[1][12]);
        let anchor = [0, 1].map(|axis| (centre.whole[axis] - origin[axis]) as f32);
        self.runs.push(self.pieces.add_ring(
            P::load(simd, &ends[0], &ends[1]),
            F::load_array(simd, curvatures),
            anchor,
        ));
    }

    /// Adds the edges at which the step starts or ends in a pixel, of which it has this share.
    #[inline(never)]
    pub fn gather(&mut self, level: Level, pixel: [usize; 2], coverage: f32, edges: &mut Vec<PixelEdge>) -> Chains {
        dispatch!(level, simd => {
            let first = edges.len();
            let (corners, is_one_chain) = self.find(simd, pixel, edges);
            let Some(program) = &self.program else { return Chains { corner: corners[0], is_oriented: true } };
            // The mask was made from shorter pieces, one of which may graze the pixel.
            if is_one_chain && (GRAZING..1.0 - GRAZING).contains(&coverage) {
                let mut leaves = I::splat(simd, 0);
                for (leaf, &corner) in corners.iter().enumerate().take(program.leaves as usize) {
                    leaves |= inside(program, leaf, I::splat(simd, corner));
                }
                return Chains { corner: truth(program, leaves)[0] as i32 * WHOLE_PIXEL, is_oriented: false };
            }
            self.sweep.start(simd, &edges[first..], program.leaves as usize);
            edges.truncate(first);
            self.sweep.boundary(
                simd,
                &corners,
                (#[inline(always)] |leaf, winding| inside(program, leaf, winding), #[inline(always)] |leaves| truth(program, leaves)),
                edges,
            );
            Chains { corner: 0, is_oriented: true }
        })
    }

    /// Adds the edges that reach a pixel. Returns the leaves' winding numbers at its corner, and whether the edges are
    /// one chain that cannot cross itself.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, [x, y]: [usize; 2], edges: &mut Vec<PixelEdge>) -> ([i32; MAX_LEAVES], bool) {
        let (mut corners, mut chains, mut ways, mut last) = ([0; MAX_LEAVES], 0, 0, None);
        for run in &self.runs {
            let (shift, leaf) =
                ([run.anchor[0] - x as i32 as f32, run.anchor[1] - y as i32 as f32], run.leaf % MAX_LEAVES);
            for first in run.pieces.clone().step_by(16) {
                let (from, to, curvature) = self.pieces.load(simd, first);
                let (from, to) = (from + shift, to + shift);
                let is_edge = curvature.simd_lt(PEN_UP) & (from.x.simd_ne(to.x) | from.y.simd_ne(to.y));
                let in_row = bits(is_edge & from.y.max(to.y).simd_gt(0.0) & from.y.min(to.y).simd_lt(1.0));
                if in_row == 0 {
                    continue;
                }
                let (rises, mut left) = (bits(to.y.simd_lt(from.y)), bits(from.x.max(to.x).simd_lt(0.0)));
                for lane in each(in_row & !left & bits(from.x.min(to.x).simd_lt(1.0))) {
                    let (start, end) = ([from.x[lane], from.y[lane]], [to.x[lane], to.y[lane]]);
                    let (top, bottom, sign) = if rises >> lane & 1 == 1 { (end, start, -1) } else { (start, end, 1) };
                    let (half_curvature, step) = (0.5 * curvature[lane] * sign as f32, -sign * run.sense * WHOLE_PIXEL);
                    let edge = PixelEdge { top, bottom, half_curvature, step, leaf: leaf as u32 };
                    let [is_left, is_right] = passes_by(&edge);
                    left |= u16::from(is_left | (top[0] < 0.0) & !is_right) << lane;
                    if !(is_left | is_right) {
                        edges.push(edge);
                        chains += u32::from(last.replace((run.pieces.start, end)) != Some((run.pieces.start, start)));
                        let went = [end[0] > start[0], end[1] > start[1], end[0] < start[0], end[1] < start[1]];
                        ways |= went.into_iter().fold(0, |ways, went| ways << 1 | u32::from(went));
                    }
                }
                let passed = in_row & left & bits(from.y.min(to.y).simd_le(0.0));
                let count = (passed & rises).count_ones() as i32 - (passed & !rises).count_ones() as i32;
                corners[leaf] += count * run.sense * WHOLE_PIXEL;
            }
        }
        (corners, chains == 1 && ways != ALL_WAYS)
    }
}

/// Whether an edge whose bounds meet the pixel keeps well to its left, and well to its right.
#[inline(always)]
fn passes_by(&PixelEdge { top: [x0, y0], bottom: [x1, y1], half_curvature: half, .. }: &PixelEdge) -> [bool; 2] {
    let (width, height) = (x1 - x0, y1 - y0);
    let per_length = ((width * width + height * height).recip() - half * half).abs().sqrt();
    // How far a point within its bounds is on its right.
    let right = |x: f32, y: f32| {
        half * ((x - x0) * (x - x1) + (y - y0) * (y - y1)) + per_length * (height * (x - x0) - width * (y - y0))
    };
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let (upper, lower) = (larger(y0, 0.0), -larger(-y1, -1.0));
    let ([west, near], [east, far]) = if width > 0.0 { ([x0, lower], [x1, upper]) } else { ([x1, upper], [x0, lower]) };
    [right(larger(west, 0.0), near) > GRAZING, right(-larger(-east, -1.0), far) < -GRAZING]
}
