//! The coverage of a [`Program`], for all the pixels of a few tiles at once.
//!
//! Its curves become `pieces` shorter than a pixel, whose signed areas add up to `sums`. A running sum along each row
//! then gives the mean winding numbers, and the pixels where chains meet are swept.

mod meetings;
mod outline;
mod pieces;
mod sums;
mod truth;

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};

use self::meetings::Meetings;
pub use self::outline::{Chains, StepOutline};
use self::pieces::{PieceRun, Pieces};
use self::sums::Sums;

use crate::base::record::{Record, Word, edit, read, read_all};
use crate::raster::lanes::{Lanes, bits, each, settled};
use crate::raster::sweep::PixelEdge;
use crate::records::{Instance, MaskRecord, Program, TILE};

thread_local! {
    /// Taken, not borrowed, so that a panic leaves no sums behind.
    static SCRATCH: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

#[derive(Default)]
struct Workspace {
    pieces: Pieces,
    runs: Vec<PieceRun>,
    sums: Sums,
    /// The mean winding numbers of each leaf, in the tile at hand.
    windings: Vec<[[i32; TILE]; TILE]>,
    /// The run of each sixteen pieces.
    owners: Vec<usize>,
    edges: Vec<PixelEdge>,
    meetings: Meetings,
    /// The tiles that are not empty, with where their rows start in `values` unless they are solid.
    tiles: Vec<([usize; 2], Option<usize>)>,
    values: Vec<Lanes>,
}

/// A program whose areas are added up.
pub struct Summed {
    scratch: Box<Workspace>,
    program: Program,
    tiles: [usize; 2],
}

/// A tile's column and row among those that were asked for, its mask, and the values of that.
pub type TakeMask<'a> = &'a mut dyn FnMut([usize; 2], MaskRecord, &[Lanes]);

impl Summed {
    /// For so many columns and rows of tiles from the pixel `corner` on.
    pub fn new(words: &[Word], index: usize, corner: [i32; 2], tiles: [usize; 2]) -> Self {
        let (mut scratch, program) = (SCRATCH.take().unwrap_or_default(), *read::<Program>(&words[index..]));
        let instances: &[Instance] = read_all(&words[index + Program::WORDS..], program.instances);
        let (Workspace { pieces, runs, sums, owners, .. }, size) = (&mut *scratch, tiles.map(|tiles| tiles * TILE));
        pieces.restart(true);
        runs.clear();
        owners.clear();
        sums.start(size, program.leaves as usize, instances.iter().any(|instance| instance.mark != 0));
        dispatch!(Level::new(), simd => for leaf in 0..program.leaves {
            for instance in instances.iter().filter(|instance| instance.leaf == leaf) {
                let run = pieces.add(simd, (words, index), instance, corner, [0, 0, size[0] as i32, size[1] as i32]);
                owners.resize(run.pieces.end / 16, runs.len());
                runs.push(run);
            }
        });
        dispatch!(Level::new(), simd => for run in runs.iter() {
            sums.add(simd, pieces, run);
        });
        Self { scratch, program, tiles }
    }

    /// Calls `take` in order for each tile that is not empty.
    pub fn masks(mut self, take: TakeMask) {
        dispatch!(Level::new(), simd => self.finish(simd, take));
        self.scratch.sums.clear();
        SCRATCH.set(self.scratch.pieces.is_worth_keeping().then_some(self.scratch));
    }

    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S, take: TakeMask) {
        let (program, leaves) = (&self.program, self.program.leaves as usize);
        let (scratch, mut blocks) = (&mut *self.scratch, [[0.0; 16]; 16]);
        let mut kept = std::mem::take(&mut scratch.windings);
        kept.resize(kept.len().max(leaves), [[0; TILE]; TILE]);
        let windings = &mut kept[..leaves];
        scratch.values.clear();
        for row in 0..self.tiles[1] {
            for (leaf, windings) in windings.iter_mut().enumerate() {
                scratch.sums.start_rows(leaf, row * TILE, windings);
            }
            for column in 0..self.tiles[0] {
                let (corner, first) = ([column * TILE, row * TILE], scratch.values.len());
                if scratch.sums.is_even(simd, corner, windings) {
                    let is_solid = truth::coverage(simd, program, windings, 0)[TILE - 1] == 1.0;
                    scratch.tiles.extend(is_solid.then_some(([column, row], None)));
                    continue;
                }
                for (leaf, windings) in windings.iter_mut().enumerate() {
                    scratch.sums.run_on(simd, leaf, corner, windings);
                }
                for y in 0..TILE {
                    scratch.values.push(*truth::coverage(simd, program, windings, y));
                }
                scratch.tiles.push(([column, row], Some(first)));
                let meetings = scratch.sums.meetings(simd, corner);
                if meetings != [0; TILE] {
                    scratch.mend(simd, program, corner, meetings, windings);
                }
            }
        }
        scratch.meetings.finish(simd, program, scratch.values.as_flattened_mut());
        scratch.windings = kept;
        for (tile, first) in scratch.tiles.drain(..) {
            let (mask, count) = match first.and_then(|first| scratch.values[first..].first_chunk()) {
                Some(rows) => packed(simd, rows, &mut blocks),
                None => (MaskRecord { full: 0xffff, ..Default::default() }, 0),
            };
            if mask.full | mask.cut != 0 {
                take(tile, mask, &blocks[..count]);
            }
        }
    }
}

impl Workspace {
    /// Sweeps the pixels of the last tile that have a bit in `meetings`, or leaves them with others to be swept.
    #[inline(never)]
    fn mend<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        corner: [usize; 2],
        meetings: [u16; TILE],
        windings: &[[[i32; TILE]; TILE]],
    ) {
        let Self { pieces, runs, sums, owners, edges, meetings: swept, values, .. } = self;
        let (first_row, values) = (values.len() - TILE, values.as_flattened_mut());
        for (y, meetings) in meetings.into_iter().enumerate() {
            for x in each(meetings) {
                let pixel = [corner[0] + x, corner[1] + y];
                edges.clear();
                sums.for_each_stretch(pixel, |own| {
                    pieces.gather(own.clone(), &runs[owners[own.start / 16]], pixel, edges)
                });
                let (means, target) = (windings.iter().map(|rows| rows[y][x]), (first_row + y) * TILE + x);
                swept.add(simd, program, (edges, means), (values, target));
            }
        }
    }
}

/// The mask of one tile, whose top left pixel is `corner`, and the values of that.
#[inline(never)]
pub fn tile_mask(words: &[Word], index: usize, corner: [i32; 2]) -> Vec<Word> {
    let mut found = vec![Word::default(); MaskRecord::WORDS];
    Summed::new(words, index, corner, [1; 2]).masks(&mut |_, mask, values| {
        *edit(&mut found) = mask;
        found.extend_from_slice(bytemuck::cast_slice(values));
    });
    found
}

/// The mask of a tile's rows, and how many of `blocks` it has filled.
#[inline(always)]
fn packed<S: Simd>(simd: S, rows: &[Lanes; TILE], blocks: &mut [Lanes; 16]) -> (MaskRecord, usize) {
    let (mut mask, mut count) = (MaskRecord::default(), 0);
    for block in 0..16 {
        let (rows, x) = (&rows[block / 4 * 4..], block % 4 * 4);
        let upper = f32x4::from_slice(simd, &rows[0][x..][..4]).combine(f32x4::from_slice(simd, &rows[1][x..][..4]));
        let lower = f32x4::from_slice(simd, &rows[2][x..][..4]).combine(f32x4::from_slice(simd, &rows[3][x..][..4]));
        let values = settled(upper.combine(lower));
        let (is_full, is_empty) = (bits(values.simd_eq(1.0)) == u16::MAX, bits(values.simd_gt(0.0)) == 0);
        blocks[count & 15] = *values;
        count += usize::from(!(is_full | is_empty));
        mask.full |= u32::from(is_full) << block;
        mask.cut |= u32::from(!(is_full | is_empty)) << block;
    }
    (mask, count)
}
