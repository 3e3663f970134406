//! The edges of a step in single pixels, which a seam needs once the step's mask is made.

use fearless_simd::prelude::*;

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
    /// Each is one vector.
    runs: Vec<PieceRun>,
    /// Unless the edges wind once round the region as they are.
    program: Option<Program>,
    sweep: PixelSweep,
}

impl StepOutline {
    /// Starts on a step that [has edges](Source::has_edges), for the pixels from the left to the bottom of `view` in the
    /// tile at `origin`.
    #[inline(never)]
    pub fn load<S: Simd>(&mut self, simd: S, records: &Records, step: Step, origin: [i32; 2], view: [i32; 4]) {
        simd.vectorize(
            #[inline(always)]
            || self.load_by_source(simd, records, step, origin, view),
        );
    }

    #[inline(always)]
    fn load_by_source<S: Simd>(&mut self, simd: S, records: &Records, step: Step, origin: [i32; 2], view: [i32; 4]) {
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
        for leaf in 0..program.leaves {
            for instance in instances.iter().filter(|instance| instance.leaf == leaf) {
                let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| instance.bounds[side] - origin[side % 2]);
                if left < view[2] && top < view[3] && right > view[0] && bottom > view[1] {
                    let run = self.pieces.add(simd, (&records.words, index), instance, origin, view);
                    self.keep_in_rows(simd, &run, view);
                }
            }
        }
        let counts = matches!(program.rule(0), Winding::Simple | Winding::Count) && program.low_table[0] & 3 == 2;
        let is_simple = program.leaves == 1 && counts && instances.iter().all(|instance| instance.mark == 0);
        self.program = (!is_simple).then_some(program);
    }

    /// Keeps each vector of a run that has an edge in the view or left of it.
    #[inline(always)]
    fn keep_in_rows<S: Simd>(&mut self, simd: S, run: &PieceRun, view: [i32; 4]) {
        let [_, top, right, bottom] = [0, 1, 2, 3].map(|side| view[side] as f32 - run.anchor[side % 2]);
        for first in run.pieces.clone().step_by(16) {
            let (from, to, curvature) = self.pieces.load(simd, first);
            let in_rows = from.y.max(to.y).simd_ge(top) & from.y.min(to.y).simd_le(bottom);
            if (in_rows & from.x.min(to.x).simd_le(right) & curvature.simd_lt(PEN_UP)).any_true() {
                self.runs.push(PieceRun { pieces: first..first + 16, ..*run });
            }
        }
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
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, pixel: [usize; 2], coverage: f32, edges: &mut Vec<PixelEdge>) -> Chains {
        let first = edges.len();
        let mut corners = self.find(simd, pixel, edges);
        // The bounds of a long edge meet many pixels that it misses. A lone one cannot miss.
        if edges.len() > first + 1 {
            let mut kept = first;
            for place in first..edges.len() {
                let edge @ PixelEdge { top: [x, y], step, leaf, .. } = edges[place];
                let [is_left, is_right] = passes_by(&edge);
                let counts = i32::from(is_left & (x >= 0.0)) - i32::from(is_right & (x < 0.0));
                corners[leaf as usize % MAX_LEAVES] += step * counts * i32::from(y <= 0.0);
                (edges[kept], kept) = (edge, kept + usize::from(!(is_left | is_right)));
            }
            edges.truncate(kept);
        }
        let Some(program) = &self.program else { return Chains { corner: corners[0], is_oriented: true } };
        // The mask was made from shorter pieces, one of which may graze the pixel.
        if !(is_one_chain(&edges[first..]) && (GRAZING..1.0 - GRAZING).contains(&coverage)) {
            resolve(simd, &mut self.sweep, (program, &corners), edges, first);
            return Chains { corner: 0, is_oriented: true };
        }
        let mut leaves = I::splat(simd, 0);
        for (leaf, &corner) in corners.iter().enumerate().take(program.leaves as usize) {
            leaves |= inside(program, leaf, I::splat(simd, corner));
        }
        Chains { corner: truth(program, leaves)[0] as i32 * WHOLE_PIXEL, is_oriented: false }
    }

    /// Adds the edges whose bounds meet a pixel, and returns the leaves' winding numbers at its corner.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, [x, y]: [usize; 2], edges: &mut Vec<PixelEdge>) -> [i32; MAX_LEAVES] {
        let mut corners = [0; MAX_LEAVES];
        for run in &self.runs {
            let (shift, whole) =
                ([run.anchor[0] - x as i32 as f32, run.anchor[1] - y as i32 as f32], run.sense * WHOLE_PIXEL);
            let first = run.pieces.start;
            let (from, to, curvature) = self.pieces.load(simd, first);
            let (from, to) = (from + shift, to + shift);
            let is_edge = curvature.simd_lt(PEN_UP) & (from.x.simd_ne(to.x) | from.y.simd_ne(to.y));
            let in_row = is_edge & from.y.max(to.y).simd_gt(0.0) & from.y.min(to.y).simd_lt(1.0);
            let (rises, is_left) = (to.y.simd_lt(from.y), from.x.max(to.x).simd_lt(0.0));
            let passed = bits(in_row & from.y.min(to.y).simd_le(0.0) & rises.select(to.x, from.x).simd_lt(0.0));
            let rises = bits(rises);
            corners[run.leaf % MAX_LEAVES] +=
                whole * (2 * (passed & rises).count_ones() as i32 - passed.count_ones() as i32);
            for lane in each(bits(in_row & !is_left & from.x.min(to.x).simd_lt(1.0))) {
                let (is_up, end) = (usize::from(rises >> lane & 1), first + lane);
                let seen = |piece| [0, 1].map(|axis| self.pieces.end(piece).0[axis] + shift[axis]);
                let (top, bottom, sign) = (seen(end - 1 + is_up), seen(end - is_up), 1 - 2 * is_up as i32);
                let half_curvature = 0.5 * self.pieces.end(end).1 * sign as f32;
                edges.push(PixelEdge { top, bottom, half_curvature, step: -sign * whole, leaf: run.leaf as u32 });
            }
        }
        corners
    }
}

/// Whether edges join up as a chain that cannot cross itself, since it does not go both ways along both axes.
#[inline(always)]
fn is_one_chain(edges: &[PixelEdge]) -> bool {
    let ends = |edge: &PixelEdge| if edge.step < 0 { [edge.top, edge.bottom] } else { [edge.bottom, edge.top] };
    let ways = |[[x0, y0], [x1, y1]]: [[f32; 2]; 2]| {
        u32::from(x1 > x0) | u32::from(y1 > y0) << 1 | u32::from(x1 < x0) << 2 | u32::from(y1 < y0) << 3
    };
    // Those of an instance whose sense is negative come in reverse.
    let joins = |after: usize| edges.windows(2).all(|pair| ends(&pair[1 - after])[1] == ends(&pair[after])[0]);
    edges.iter().all(|edge| edge.leaf == edges[0].leaf)
        && (joins(1) || joins(0))
        && edges.iter().fold(0, |all, edge| all | ways(ends(edge))) != ALL_WAYS
}

/// Replaces a program's edges from `first` on with those parts of them that are its boundary.
#[inline(never)]
fn resolve<S: Simd>(
    simd: S,
    sweep: &mut PixelSweep,
    (program, corners): (&Program, &[i32]),
    edges: &mut Vec<PixelEdge>,
    first: usize,
) {
    sweep.start(simd, &edges[first..], program.leaves as usize);
    edges.truncate(first);
    simd.vectorize(
        #[inline(always)]
        || {
            sweep.boundary(
                simd,
                corners,
                #[inline(always)]
                |leaf, winding| inside(program, leaf, winding),
                #[inline(always)]
                |leaves| truth(program, leaves),
                edges,
            )
        },
    );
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
