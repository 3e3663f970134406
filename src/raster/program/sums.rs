//! Adds up the signed areas of pieces, and marks the pixels that they pass. `shaders/cover.wgsl` does the same job.
//!
//! A piece lies within two rows and two columns, and crosses each of the two inner borders at most once. The integral
//! of (1 - x) dy is needed only up to those crossings and to the end, and the areas in the four pixels are differences
//! of those three. Each pixel gets the area right of the piece, and the next pixel the rest of its height.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::pieces::{PieceRun, Pieces};
use crate::geometry::PEN_UP;
use crate::raster::lanes::{F, I, Mask, P, TINY, all, bits, each};
use crate::raster::sweep::{Arcs, integral};
use crate::records::{ALL_WAYS, ENTERED, ENTERED_TWICE, FIRST_MARK, TILE, WHOLE_PIXEL};

/// The columns left of the pixels, which take all that lies further left. There are as many on the right.
const GUARD: usize = 4;

/// A plane for each leaf and one for the marks, row by row, with a spare row above and below. All are 0 between uses.
#[derive(Default)]
pub struct Sums {
    cells: Vec<i32>,
    size: [usize; 2],
    stride: usize,
    plane: usize,
    leaves: usize,
    has_marks: bool,
    /// The last visit to each pixel that has marks, and for each visit the one before. None has the number 0.
    last_visits: Vec<u32>,
    visits: Vec<u32>,
}

impl Sums {
    pub fn start(&mut self, size: [usize; 2], leaves: usize, has_marks: bool) {
        (self.size, self.stride, self.leaves, self.has_marks) = (size, size[0] + 2 * GUARD, leaves, has_marks);
        self.plane = self.stride * (size[1] + 2);
        self.cells.resize(self.cells.len().max(self.plane * (leaves + 1)), 0);
        self.last_visits.resize(self.last_visits.len().max(self.plane), 0);
    }

    pub fn clear(&mut self) {
        self.cells[..self.plane * (self.leaves + usize::from(self.has_marks))].fill(0);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, pieces: &Pieces, run: &PieceRun) {
        let (size, stride, zero) = (self.size.map(|side| side as i32 as f32), self.stride, I::splat(simd, 0));
        let (sums, marks) = self.cells.split_at_mut(self.leaves * self.plane);
        let (sums, mut marks_before) = (&mut sums[run.leaf * self.plane..], zero);
        self.visits.resize(self.visits.len().max(2 * run.pieces.end), 0);
        let (last_visits, visits) = (&mut self.last_visits[..], &mut self.visits[..]);
        let mut mark = |place: i32, own: i32, visit: usize| {
            let (marks, last) = (&mut marks[place as usize], &mut last_visits[place as usize]);
            visits[visit] = std::mem::replace(last, visit as u32) * u32::from(*marks != 0);
            *marks |= own | (*marks & own & ENTERED as i32) << 1;
        };
        for first in run.pieces.clone().step_by(16) {
            let (from, to, curvature) = pieces.load(simd, first);
            let (is_edge, rises) = (curvature.simd_lt(PEN_UP), to.y.simd_lt(from.y));
            let (start, end) = (P { x: from.x.floor(), y: from.y.floor() }, P { x: to.x.floor(), y: to.y.floor() });
            let corner = P { x: start.x.min(end.x), y: start.y.min(end.y) };
            let (is_near, places) = place(corner + run.anchor, size, stride);
            if run.mark != 0 {
                // A node's pixel gets the marks of the pieces on both sides of it.
                let ways =
                    flag(to.x.simd_gt(from.x), 1) | flag(to.y.simd_gt(from.y), 2) | flag(to.x.simd_lt(from.x), 4);
                let leaving = is_edge.select(ways | flag(rises, 8) | FIRST_MARK.wrapping_neg() as i32, zero);
                let arriving = leaving | flag(is_edge & (start.x.simd_ne(end.x) | start.y.simd_ne(end.y)), ENTERED);
                let own = (marks_before.slide::<15>(arriving) | leaving) & run.mark as i32;
                let (is_near, places) = place(start + run.anchor, size, stride);
                for lane in each(bits(is_near & own.simd_ne(0))) {
                    mark(places[lane], own[lane], 2 * (first + lane - 1));
                }
                marks_before = arriving;
            }
            let wanted = is_edge & is_near;
            if !wanted.any_true() {
                continue;
            }
            // Each goes down from here on, and is seen from its top left pixel.
            let top = P { x: rises.select(to.x, from.x) - corner.x, y: from.y.min(to.y) - corner.y };
            let bottom = P { x: rises.select(from.x, to.x) - corner.x, y: from.y.max(to.y) - corner.y };
            let (areas, turns_first) = match run.is_bent {
                true => areas::<S, true>(top, bottom, rises.select(-curvature, curvature)),
                false => areas::<S, false>(top, bottom, curvature),
            };
            let whole = all(top.x, (run.sense * WHOLE_PIXEL) as f32);
            let scale = rises.select(whole, -whole);
            let upper = changes(areas[0], areas[1], bottom.y.min(1.0) - top.y, scale);
            let lower = changes(areas[2], areas[3], (bottom.y - 1.0).max(0.0), scale);
            for lane in each(bits(wanted)) {
                let (first, second) = sums[places[lane] as usize..][..stride + 3].split_at_mut(stride);
                for column in 0..3 {
                    first[column] = first[column].wrapping_add(upper[column][lane]);
                    second[column] = second[column].wrapping_add(lower[column][lane]);
                }
            }
            if run.mark != 0 {
                // The pixel that a piece passes between those of its ends.
                let steps = turns_first.select(bottom.x.floor(), top.x.floor() + stride as f32).to_int::<I<S>>();
                for lane in each(bits(wanted & start.x.simd_ne(end.x) & start.y.simd_ne(end.y))) {
                    let own = run.mark & (ENTERED | FIRST_MARK.wrapping_neg());
                    mark(places[lane] + steps[lane], own as i32, 2 * (first + lane) + 1);
                }
            }
        }
    }

    /// The sixteen rows of a tile in one plane.
    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S, plane: usize, [x, y]: [usize; 2]) -> impl Fn(usize) -> I<S> {
        let cells = &self.cells[plane * self.plane + (y + 1) * self.stride + GUARD + x..][..15 * self.stride + TILE];
        #[inline(always)]
        move |row| I::from_slice(simd, &cells[row * self.stride..][..TILE])
    }

    /// Gives the last column of `windings` what sixteen rows have left of their first pixels.
    #[inline(always)]
    pub fn start_rows(&self, leaf: usize, top: usize, windings: &mut [[i32; TILE]; TILE]) {
        for (y, row) in (top + 1..).zip(windings) {
            let guards = &self.cells[leaf * self.plane + y * self.stride..][..GUARD];
            row[TILE - 1] = guards.iter().fold(0, |sum, &cell| cell.wrapping_add(sum));
        }
    }

    /// Whether a tile has the same winding numbers all over, given the means in the tile before.
    #[inline(always)]
    pub fn is_even<S: Simd>(&self, simd: S, corner: [usize; 2], windings: &[[[i32; TILE]; TILE]]) -> bool {
        let mut any = I::splat(simd, 0);
        for plane in 0..self.leaves + usize::from(self.has_marks) {
            let rows = self.rows(simd, plane, corner);
            for y in 0..TILE {
                any |= rows(y);
            }
            if any.simd_ne(0).any_true() {
                return false;
            }
        }
        windings.iter().all(|rows| rows.iter().all(|row| row[TILE - 1] == rows[0][TILE - 1] & -WHOLE_PIXEL))
    }

    /// From a leaf's mean winding numbers in the tile before, to those in this one.
    #[inline(always)]
    pub fn run_on<S: Simd>(&self, simd: S, leaf: usize, corner: [usize; 2], windings: &mut [[i32; TILE]; TILE]) {
        let (rows, zero) = (self.rows(simd, leaf, corner), I::splat(simd, 0));
        for (y, row) in windings.iter_mut().enumerate() {
            let mut sum = rows(y);
            sum += zero.slide::<15>(sum);
            sum += zero.slide::<14>(sum);
            sum += zero.slide::<12>(sum);
            *row = *(sum + zero.slide::<8>(sum) + row[TILE - 1]);
        }
    }

    /// Calls `take` with each stretch of pieces that is in a pixel, from the last. Its first and last may be no edges.
    ///
    /// An even visit is of the end of the piece with half its number, and an odd one of that piece's middle.
    #[inline(always)]
    pub fn for_each_stretch(&self, [x, y]: [usize; 2], mut take: impl FnMut(Range<usize>)) {
        let (mut visit, mut taken) = (self.last_visits[(y + 1) * self.stride + GUARD + x] as usize, usize::MAX);
        while visit != 0 {
            let (is_end, last) = (visit.is_multiple_of(2), visit / 2);
            while is_end && self.visits[visit] as usize + 2 == visit {
                visit -= 2;
            }
            // The middle of another piece may have come between two ends.
            take(visit / 2..if is_end { taken.min(last + 2) } else { last + 1 });
            taken = if is_end { visit / 2 } else { taken };
            visit = self.visits[visit] as usize;
        }
    }

    /// For each row of a tile, a bit for each pixel in which chains may meet.
    #[inline(always)]
    pub fn meetings<S: Simd>(&self, simd: S, corner: [usize; 2]) -> [u16; TILE] {
        let mut meetings = [0; TILE];
        if self.has_marks {
            let rows = self.rows(simd, self.leaves, corner);
            for (y, meetings) in meetings.iter_mut().enumerate() {
                let (marks, ways) = (rows(y), ALL_WAYS as i32);
                let instances = marks & FIRST_MARK.wrapping_neg() as i32;
                let several = instances & (instances - 1) | marks & ENTERED_TWICE as i32;
                *meetings = bits(several.simd_ne(0) | (marks & ways).simd_eq(ways));
            }
        }
        meetings
    }
}

/// Whether the pixel with this corner is one of ours or before them, and its place in a plane.
#[inline(always)]
fn place<S: Simd>(P { x, y }: P<S>, [width, height]: [f32; 2], stride: usize) -> (Mask<S>, [i32; 16]) {
    let stride = stride as i32 as f32;
    let place = y.mul_add(stride, x.max(1.0 - GUARD as f32) + (stride + GUARD as f32));
    (x.simd_lt(width) & y.simd_lt(height) & y.simd_ge(-1.0), place.to_int::<I<S>>().to_array())
}

#[inline(always)]
fn flag<S: Simd>(is_set: Mask<S>, flag: u32) -> I<S> {
    is_set.select(I::splat(is_set.token(), flag as i32), I::splat(is_set.token(), 0))
}

/// What three sums of a row change by. They add up to exactly the height.
#[inline(always)]
fn changes<S: Simd>(left: F<S>, right: F<S>, height: F<S>, scale: F<S>) -> [[i32; 16]; 3] {
    // Without a height, the areas are 0 but for rounding.
    let scale = height.simd_gt(0.0).select(scale, all(scale, 0.0));
    let [left, right]: [I<S>; 2] =
        [(left * scale).round_ties_even().to_int(), (-right * scale).round_ties_even().to_int()];
    [left.to_array(), ((height * scale).to_int::<I<S>>() - left - right).to_array(), right.to_array()]
}

/// For each row, the integral of (1 - x) dy over the part left of x = 1 and over the part right of it. Also whether
/// the piece crosses that border first.
#[inline(always)]
fn areas<S: Simd, const BENT: bool>(from: P<S>, to: P<S>, curvature: F<S>) -> ([F<S>; 4], Mask<S>) {
    let (chord, half) = (from.to(to), curvature * 0.5);
    let (row_x, column_y) = if BENT {
        let arcs = Arcs::new(from, to, half);
        (arcs.x_at(all(half, 1.0)), arcs.y_at(1.0))
    } else {
        (
            from.x + (-from.y + 1.0) * chord.x / chord.y,
            from.y + (-from.x + 1.0) * chord.y / chord.x.abs().max(TINY).copysign(chord.x),
        )
    };
    let (left, right) = (from.x.min(to.x), from.x.max(to.x));
    let (crosses_row, crosses_column) = (to.y.simd_gt(1.0), right.simd_ge(1.0));
    let row = P { x: crosses_row.select(row_x.max(left).min(right), to.x), y: to.y.min(1.0) };
    let column = P {
        x: crosses_column.select(all(half, 1.0), to.x),
        y: crosses_column.select(column_y.max(from.y).min(to.y), to.y),
    };
    let curvature = BENT.then_some(curvature);
    let (to_row, to_column, whole) =
        (integral(from, row, curvature), integral(from, column, curvature), integral(from, to, curvature));
    // In each row, the part before the column's border and the part after it.
    let turns_first = column.y.simd_lt(row.y);
    let top_before = turns_first.select(to_column, to_row);
    let bottom_before = to_column - top_before;
    let (top_after, bottom_after) = (to_row - top_before, whole - to_row - bottom_before);
    let starts_right = crosses_column & chord.x.simd_lt(0.0);
    let areas = [
        starts_right.select(top_after, top_before),
        starts_right.select(top_before, top_after),
        starts_right.select(bottom_after, bottom_before),
        starts_right.select(bottom_before, bottom_after),
    ];
    (areas, turns_first)
}
