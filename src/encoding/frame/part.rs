//! What one thread makes of some consecutive draws.

use super::cells::{TileBlock, TileCell};
use super::routes::Route;
use super::work_unit::{Grid, Spot};
use crate::base::choice::Choice;
use crate::base::record::Word;
use crate::records::{Action, LayerBlur, Records, Source, Step, Task};

/// A work unit's tiles are sorted in up to this many groups of neighbours, each on a thread of its own.
pub const GROUPS: usize = 32;
/// A step has 17 bits for its paint, and one more draw may have a paint for each tile of its work unit.
const MAX_PAINTS: usize = 1 << 16;

/// What a node counts for. Only a GPU holds them, and it has more room for them than the host for records.
const NODE_BYTES: usize = 4;

/// Aligned, so that two threads' parts share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Part {
    pub records: Records,
    pub marks: Marks,
    /// How many draws have taken each [`Route`] and are yet to be counted.
    pub routes: [u32; Route::NAMES.len()],
    /// For a shader to paint before the steps.
    pub layers: Vec<LayerCells>,
    /// It is full with this many bytes of its own, or of residents.
    limits: [usize; 2],
}

/// Some layers in fine cells, with records of their own, and the tiles of colours that are blurred from them.
#[derive(Default)]
pub struct LayerCells {
    pub part: Part,
    /// A task for each tile of cells, and the corner of that.
    pub steps: Vec<Step>,
    pub tasks: Vec<Task>,
    pub origins: Vec<Word>,
    pub blurs: Vec<LayerBlur>,
    pub weights: Vec<f32>,
    /// How many cells the blurs read.
    pub reads: usize,
}

impl LayerCells {
    fn bytes(&self) -> usize {
        let own = [size_of_val(&self.steps[..]), 2 * size_of_val(&self.tasks[..]), size_of_val(&self.blurs[..])];
        self.part.bytes() + own.iter().sum::<usize>() + size_of_val(&self.weights[..])
    }
}

/// Steps with their tiles, in the order of the draws.
#[derive(Default)]
pub struct Marks {
    pub groups: [Vec<(u32, Step)>; GROUPS],
    /// A tile's group is its number shifted right by this.
    shift: u32,
    pub count: usize,
    pub work: u64,
    /// A bit for each source in use that [`is_staged`](Source::is_staged).
    pub staged: u32,
}

impl Part {
    pub fn reset(&mut self, shift: u32) {
        self.records.clear();
        self.layers.clear();
        self.marks.groups.iter_mut().for_each(Vec::clear);
        (self.marks.shift, self.marks.count, self.marks.work, self.marks.staged) = (shift, 0, 0, 0);
    }

    pub fn set_limits(&mut self, bytes: usize, resident_bytes: usize) {
        self.limits = [bytes, resident_bytes];
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        (self.bytes() >= self.limits[0])
            | (self.records.residents.bytes >= self.limits[1])
            | (self.records.paints.len() >= MAX_PAINTS)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let [discs, words, paints] = self.records.arrays();
        discs.len()
            + words.len()
            + paints.len()
            + self.marks.count * size_of::<(u32, Step)>()
            + self.records.nodes as usize * NODE_BYTES
            + if self.layers.is_empty() { 0 } else { self.layers.iter().map(LayerCells::bytes).sum() }
    }

    pub fn reserved_bytes(&self) -> usize {
        let Records { discs, words, paints, .. } = &self.records;
        let marks: usize = self.marks.groups.iter().map(Vec::capacity).sum();
        24 * discs.capacity() + 16 * (words.capacity() + paints.capacity()) + 12 * marks
    }
}

impl Marks {
    /// Puts the steps of all tiles in the first group from now on.
    pub fn ungroup(&mut self) {
        self.shift = u32::BITS - 1;
    }

    #[inline]
    pub fn add(&mut self, records: &Records, tile: u32, cell: TileCell, action: Action, paint: usize) {
        let (source, index) = match cell {
            TileCell::Solid => (Source::Solid, 0),
            TileCell::One(source, index) => (source, index),
            TileCell::Tape(mut tape) => {
                let last = tape.steps.pop().unwrap_or_default();
                tape.steps.into_iter().for_each(|step| self.push(records, tile, step.source(), step));
                (last.source(), 0)
            }
        };
        self.staged |= u32::from(source.is_staged()) << source as u32;
        self.push(records, tile, source, Step::new(source, index, action, paint));
    }

    /// Gives the same step to all of a block's tiles.
    #[inline(always)]
    pub fn push_all(&mut self, records: &Records, grid: &Grid, block: &TileBlock, action: Action, paint: usize) {
        let TileBlock { tiles: Grid { columns, rows, .. }, source, index } = block;
        let (width, height) = (columns.end - columns.start, rows.end - rows.start);
        if (width <= 0) | (height <= 0) {
            return;
        }
        let (width, step) = (width as u32, Step::new(*source, *index, action, paint));
        let first = grid.number(Spot { row: rows.start, column: columns.start });
        let (stride, count) = (grid.stride as u32, width as usize * height as usize);
        let firsts = (0..height as u32).map(|row| first + row * stride);
        if width <= 4 && first >> self.shift == (first + (height as u32 - 1) * stride + width - 1) >> self.shift {
            // Writing too many costs less than a branch that cannot be predicted.
            let group = &mut self.groups[(first >> self.shift) as usize];
            for first in firsts {
                group.extend_from_slice(&[(first, step), (first + 1, step), (first + 2, step), (first + 3, step)]);
                group.truncate(group.len() - (4 - width as usize));
            }
        } else {
            let tiles = firsts.flat_map(|first| first..first + width);
            tiles.for_each(|tile| self.groups[(tile >> self.shift) as usize].push((tile, step)));
        }
        self.count += count;
        self.work += u64::from(records.work(*source, *index)) * count as u64;
        self.staged |= u32::from(source.is_staged()) << *source as u32;
    }

    #[inline(always)]
    pub fn push(&mut self, records: &Records, tile: u32, source: Source, step: Step) {
        self.groups[(tile >> self.shift) as usize].push((tile, step));
        self.count += 1;
        self.work += u64::from(records.work(source, step.index as usize));
    }
}
