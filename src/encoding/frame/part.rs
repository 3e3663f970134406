//! What one thread makes of some consecutive draws.

use super::cells::TileCell;
use crate::records::{Action, Records, Source, Step};

/// A work unit's tiles are sorted in up to this many groups of neighbours, each on a thread of its own.
pub const GROUPS: usize = 32;
/// A step has 17 bits for its paint, and one more draw may have a paint for each tile of its work unit.
const MAX_PAINTS: usize = 1 << 16;

/// Aligned, so that two threads' parts share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Part {
    pub records: Records,
    pub marks: Marks,
    /// It is full with this many bytes of its own, or of residents.
    limits: [usize; 2],
}

/// Steps with their tiles, in the order of the draws.
#[derive(Default)]
pub struct Marks {
    pub groups: [Vec<(u32, Step)>; GROUPS],
    /// A tile's group is its number shifted right by this.
    shift: u32,
    pub count: usize,
    pub work: u64,
    /// A bit for each source in use that [`is_swept`](Source::is_swept).
    pub swept: u32,
}

impl Part {
    pub fn reset(&mut self, shift: u32) {
        let Records { discs, boxes, words, paints, residents } = &mut self.records;
        residents.clear();
        discs.clear();
        boxes.clear();
        words.clear();
        paints.clear();
        self.marks.groups.iter_mut().for_each(Vec::clear);
        (self.marks.shift, self.marks.count, self.marks.work, self.marks.swept) = (shift, 0, 0, 0);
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
        self.records.arrays().iter().map(|array| array.len()).sum::<usize>()
            + self.marks.count * size_of::<(u32, Step)>()
    }

    pub fn reserved_bytes(&self) -> usize {
        let Records { discs, boxes, words, paints, .. } = &self.records;
        let marks: usize = self.marks.groups.iter().map(Vec::capacity).sum();
        24 * discs.capacity() + 48 * boxes.capacity() + 16 * (words.capacity() + paints.capacity()) + 12 * marks
    }
}

impl Marks {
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
        self.swept |= u32::from(source.is_swept()) << source as u32;
        self.push(records, tile, source, Step::new(source, index, action, paint));
    }

    #[inline(always)]
    pub fn push(&mut self, records: &Records, tile: u32, source: Source, step: Step) {
        self.groups[(tile >> self.shift) as usize].push((tile, step));
        self.count += 1;
        self.work += u64::from(records.work(source, step.index as usize));
    }
}
