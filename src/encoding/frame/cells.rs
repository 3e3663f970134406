//! What a region is within one tile.

use super::work_unit::{Grid, Spot};
use crate::base::record::{Word, put};
use crate::raster::{self, Tile};
use crate::records::{
    Action, Antialias, FieldRecord, MAX_FIELD_EDGES, MAX_WORK, MaskRecord, Records, STACK_DEPTH, Seamless, Source,
    Step, TILE_PIXELS,
};

/// The most steps in a tape that a shader runs.
const LONGEST_TAPE: usize = 32;

/// A tile that a region does not touch has no cell.
#[derive(Clone)]
pub enum TileCell {
    Solid,
    One(Source, usize),
    Tape(Box<Tape>),
}

/// Steps that all push, in postfix order.
#[derive(Clone)]
pub struct Tape {
    pub steps: Vec<Step>,
    pub depth: u32,
}

impl TileCell {
    pub fn into_tape(self) -> Tape {
        let single = |source, index| Tape { steps: vec![Step::new(source, index, Action::Push, 0)], depth: 1 };
        match self {
            Self::Solid => single(Source::Solid, 0),
            Self::One(source, index) => single(source, index),
            Self::Tape(tape) => *tape,
        }
    }

    pub fn mask(records: &mut Records, values: &[f32; TILE_PIXELS]) -> Self {
        Self::stored(records, MaskRecord { cut: 0xffff, ..Default::default() }, values.as_chunks().0, None)
    }

    /// A mask, with the place of the program that has its edges.
    #[inline]
    pub fn stored(records: &mut Records, mask: MaskRecord, values: &[Word], program: Option<usize>) -> Self {
        let back = program.map_or(0, |program| records.words.len() - program);
        let index = put(&mut records.words, MaskRecord { program: back as u32, ..mask });
        records.words.extend_from_slice(values);
        Self::One(if program.is_some() { Source::Outlined } else { Source::Mask }, index)
    }

    /// The cell, or a mask with its values under `action` if it is too much for one shader invocation.
    #[inline]
    pub fn lightened(self, records: &mut Records, spot: Spot, antialias: Antialias, action: Action) -> Self {
        let is_light = match &self {
            Self::Solid => true,
            Self::One(source @ (Source::MeasuredField | Source::SoftField), index) => {
                let field = records.get::<FieldRecord>(*index);
                field.edges as usize
                    <= if *source == Source::SoftField { field.most_soft_edges() } else { MAX_FIELD_EDGES }
            }
            Self::One(source, index) => records.work(*source, *index) <= MAX_WORK,
            Self::Tape(tape) => {
                let work =
                    || tape.steps.iter().map(|step| records.work(step.source(), step.index as usize)).sum::<u32>();
                tape.steps.len() <= LONGEST_TAPE && tape.depth <= STACK_DEPTH && work() <= MAX_WORK
            }
        };
        if is_light { self } else { self.into_mask(records, spot, antialias, action) }
    }

    #[cold]
    fn into_mask(self, records: &mut Records, spot: Spot, antialias: Antialias, action: Action) -> Self {
        let values = self.values(records, spot, antialias, action);
        Self::mask(records, &values)
    }

    pub fn values(self, records: &Records, spot: Spot, antialias: Antialias, action: Action) -> [f32; TILE_PIXELS] {
        let mut steps = self.into_tape().steps;
        if let Some(last) = steps.last_mut() {
            *last = Step::new(last.source(), last.index as usize, action, 0);
        }
        raster::values(&Tile {
            steps: &steps,
            parts: &[records],
            origin: spot.origin(),
            antialias,
            seamless: Seamless::Never,
        })
    }
}

/// Tiles that all have one record. That costs a shader a little, and spares the host a look at each.
pub struct TileBlock {
    pub tiles: Grid,
    pub source: Source,
    pub index: usize,
}

impl TileBlock {
    #[inline(always)]
    pub fn empty(grid: &Grid) -> Self {
        Self { tiles: grid.part(0..0, 0..0), source: Source::Solid, index: 0 }
    }
}

/// Takes each cell of a region, in the order of their tiles.
pub trait Emit: FnMut(&mut Records, Spot, TileCell) {}
impl<F: FnMut(&mut Records, Spot, TileCell)> Emit for F {}
pub type DynEmit<'a> = &'a mut dyn FnMut(&mut Records, Spot, TileCell);

/// Cells in the order of their tiles.
pub type Cells = Vec<(Spot, TileCell)>;

/// Cells with records of their own, as one thread cuts them. Their records are only words.
#[derive(Default)]
pub struct CutTiles {
    pub records: Records,
    pub cells: Cells,
}

impl CutTiles {
    pub fn sort(&mut self) {
        self.cells.sort_unstable_by_key(|cell| cell.0);
    }

    pub fn append(&mut self, other: Self) {
        other.copy_to(&mut self.records, &mut |_, spot, cell| self.cells.push((spot, cell)));
    }

    /// Adds the words to `records`, and calls `emit` with each cell as it then is.
    pub fn copy_to(&self, records: &mut Records, emit: DynEmit) {
        let start = records.words.len();
        records.words.extend_from_slice(&self.records.words);
        for (spot, cell) in &self.cells {
            let moved = if let TileCell::One(source, index) = *cell {
                TileCell::One(source, start + index)
            } else {
                cell.clone()
            };
            emit(records, *spot, moved);
        }
    }
}

/// Goes through the tiles that either list has, in order.
pub fn side_by_side(a: Cells, b: Cells, mut visit: impl FnMut(Spot, Option<TileCell>, Option<TileCell>)) {
    let (mut a, mut b) = (a.into_iter().peekable(), b.into_iter().peekable());
    while let Some(spot) = [a.peek(), b.peek()].into_iter().flatten().map(|cell| cell.0).min() {
        let [left, right] = [&mut a, &mut b].map(|cells| cells.next_if(|cell| cell.0 == spot).map(|cell| cell.1));
        visit(spot, left, right);
    }
}
