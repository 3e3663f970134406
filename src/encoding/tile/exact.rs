//! Cuts a region of edges into tiles.
//!
//! A region is halved until each cell is small and light enough to be a program. A tile that is too crowded for one is
//! swept here into a mask. A picture without antialiasing gets the centres inside each cell instead. The cuts
//! depend on the region and the canvas alone, never on the work unit.

use kurbo::{Point, Rect};

use super::boundary::BoundaryWriter;
use super::centres;
use super::program::{self, ProgramWriter};
use crate::base::record::put;
use crate::base::runtime::threads;
use crate::base::tolerance::SLIVER;
use crate::encoding::frame::{
    Cells, CutTiles, DynEmit, Emit, Grid, Route, Settings, Spot, TileBlock, TileCell, pixels_of,
};
use crate::geometry::{Axis, Cell, Csg, Segment, for_each_boundary_edge, sides_of};
use crate::raster::BoundarySums;
use crate::records::{Antialias, MaskRecord, Records, Seamless, Source, TILE};

const SIDE: f64 = TILE as f64;
/// A region is left whole up to this size in pixels, which keeps its coordinates within 0.000004 in f32.
const WHOLE: f64 = 144.0;
/// The size of the cells of a larger one, and of those that can be programs.
const PIECE: (f64, f64) = (64.0, 256.0);
/// The halves of a cell with more edges than this go to different threads.
const MANY_EDGES: usize = 2048;
/// Each tile of a shader's program goes through all its edges. It has up to so many, and so many times its tiles.
const SHADER_EDGES: (usize, usize) = (512, 16384);

pub struct Exact {
    csg: Csg,
    /// The whole tiles that the edges were clipped to, or that hold them all.
    rect: Rect,
    /// The whole tiles that the region may touch.
    touched: Rect,
}

pub fn whole_tiles(rect: Rect) -> Rect {
    // The bounds are near the canvas here, so casts can do the rounding, which is quicker.
    let floor = |value: f64| f64::from((value as i32 - i32::from(value < f64::from(value as i32))) & -(TILE as i32));
    Rect::new(floor(rect.x0), floor(rect.y0), -floor(-rect.x1), -floor(-rect.y1))
}

/// A line between whole tiles, across their longer side.
fn middle(rect: Rect) -> (Axis, f64) {
    let Point { x, y } = rect.origin() + (rect.size() / (2.0 * SIDE)).floor().to_vec2() * SIDE;
    if rect.width() > rect.height() { (Axis::X, x) } else { (Axis::Y, y) }
}

pub fn halves(rect: Rect) -> [Rect; 2] {
    sides_of(rect, middle(rect))
}

impl Exact {
    /// The region within `canvas`, which is whole tiles, unless nothing is there.
    #[inline]
    pub fn new(csg: Csg, canvas: Rect) -> Option<Self> {
        let (bounds, extent) = csg.bounds();
        let visible = bounds.intersect(canvas);
        if !(visible.x0 < visible.x1 && visible.y0 < visible.y1) {
            return None;
        }
        let touched = whole_tiles(visible);
        if extent.size().max_side() <= WHOLE - 2.0 * SIDE {
            return Some(Self { csg, rect: whole_tiles(extent), touched });
        }
        let csg = if touched.contains_rect(extent) { csg } else { Cell::clip(&csg, extent, touched).csg };
        Some(Self { csg, rect: touched, touched })
    }

    pub fn bytes(&self) -> usize {
        self.csg.edge_count() * size_of::<Segment>()
    }

    /// Calls `emit` for each tile that the region touches, in order.
    #[inline]
    pub fn cells(&self, settings: &Settings, grid: &Grid, records: &mut Records, emit: &mut impl Emit) {
        let cutter = EdgeCutter { wanted: self.touched.intersect(grid.rect()), grid, settings };
        if cutter.wanted.is_zero_area() || cutter.whole(&self.csg, self.rect, WHOLE, records, emit) {
            return;
        }
        let mut cells = Cells::new();
        cutter.halves(Cell::split(&self.csg, self.rect, middle(self.rect)), records, &mut cells);
        cells.sort_unstable_by_key(|cell| cell.0);
        cells.into_iter().for_each(|(spot, cell)| emit(records, spot, cell));
    }
}

struct EdgeCutter<'a> {
    wanted: Rect,
    grid: &'a Grid,
    settings: &'a Settings<'a>,
}

impl EdgeCutter<'_> {
    /// Emits a cell's tiles, unless it must be halved first. Only a program can be more than `largest` across.
    #[inline]
    fn whole(&self, csg: &Csg, rect: Rect, largest: f64, records: &mut Records, emit: &mut impl Emit) -> bool {
        let (side, tiles) = (rect.size().max_side(), self.grid.within(pixels_of(rect.intersect(self.wanted))));
        let antialias = self.settings.antialias;
        match csg.as_constant() {
            Some(false) => {}
            Some(true) => tiles.for_each(|spot| emit(records, spot, TileCell::Solid)),
            None if antialias == Antialias::Exact && self.program(csg, rect, &tiles, records, emit) => {}
            None if side > largest => return false,
            None if antialias == Antialias::Off && rect.width() > f64::from(centres::RowBits::BITS) => return false,
            None if antialias == Antialias::Off => self.centres(csg, rect, &tiles, records, emit),
            None if side > SIDE && (tiles.sweeps_in_shader || csg.edge_count() > MANY_EDGES) => return false,
            None => self.resolved(csg, rect, &tiles, records, emit),
        }
        true
    }

    /// Emits a cell's tiles if it can be a program.
    fn program(&self, csg: &Csg, rect: Rect, tiles: &Grid, records: &mut Records, emit: DynEmit) -> bool {
        let (edges, count) = (csg.edge_count(), (rect.area() / (SIDE * SIDE)) as usize);
        let most = if tiles.sweeps_in_shader { SHADER_EDGES.0.min(SHADER_EDGES.1 / count) } else { MANY_EDGES };
        // The CPU engine goes through every pixel of a cell, so that of a few long edges is better halved.
        let is_sparse = !tiles.sweeps_in_shader && count > 32 + 4 * edges;
        if rect.size().max_side() > PIECE.1 || edges > most || is_sparse {
            return false;
        }
        let mut writer = ProgramWriter::new(records, tiles);
        let Some(region) = writer.csg(csg, rect, &mut None) else {
            writer.take_back();
            return false;
        };
        let index = writer.write(&region);
        if !tiles.sweeps_in_shader || count <= 16 {
            program::cells(&TileBlock { tiles: tiles.clone(), source: Source::Program, index }, records, emit);
            return true;
        }
        // In a large cell most tiles have no edge, and need no shader.
        let mut crossed = [0u32; PIECE.1 as usize / TILE];
        let within = |low: f64, high: f64| Grid::touched(&(0..(PIECE.1 / SIDE) as i32), low, high);
        csg.for_each_leaf(&mut |leaf| {
            for edge in &leaf.edges {
                let Rect { y0, y1, .. } = edge.bounds();
                for row in within(y0 - rect.y0, y1 - rect.y0) {
                    let top = rect.y0 + f64::from(row) * SIDE;
                    let Rect { x0, x1, .. } = if y0 == y1 { *edge } else { edge.between(top, top + SIDE) }.bounds();
                    within(x0 - rect.x0, x1 - rect.x0).for_each(|column| crossed[row as usize] |= 1 << column);
                }
            }
        });
        let mut is_inside = None;
        tiles.for_each(|spot| {
            let [column, row] = [spot.column - (rect.x0 / SIDE) as i32, spot.row - (rect.y0 / SIDE) as i32];
            let is_crossed = crossed[row as usize] >> column & 1 == 1;
            is_inside.take_if(|_| is_crossed || spot.column == tiles.columns.start);
            if is_crossed {
                emit(records, spot, TileCell::One(Source::Program, index));
            } else if *is_inside.get_or_insert_with(|| csg.holds(rect, spot.rect().center())) {
                emit(records, spot, TileCell::Solid);
            }
        });
        true
    }

    /// Emits the masks of a cell from its boundary, which seams need too. A job that is stopped gets only some of that.
    fn resolved(&self, csg: &Csg, rect: Rect, tiles: &Grid, records: &mut Records, emit: DynEmit) {
        Route::SweepLine.count(1);
        let mut sums = BoundarySums::new(rect);
        let mut writer =
            (self.settings.seamless != Seamless::Never).then(|| BoundaryWriter::new(&mut records.words, rect));
        _ = for_each_boundary_edge(csg, rect, SLIVER, self.settings.stop, |edge| {
            sums.add(edge);
            writer.iter_mut().for_each(|writer| writer.add(edge));
        });
        let (program, mask) = (writer.map(BoundaryWriter::finish), MaskRecord { cut: 0xffff, ..Default::default() });
        sums.for_each_tile(|[column, row], values| {
            let spot =
                Spot { row: (rect.y0 / SIDE) as i32 + row as i32, column: (rect.x0 / SIDE) as i32 + column as i32 };
            if tiles.rows.contains(&spot.row) && tiles.columns.contains(&spot.column) && *values != [0.0; _] {
                let cell = match *values == [1.0; _] {
                    true => TileCell::Solid,
                    false => TileCell::stored(records, mask, values.as_chunks().0, program),
                };
                emit(records, spot, cell);
            }
        });
    }

    fn centres(&self, csg: &Csg, rect: Rect, tiles: &Grid, records: &mut Records, emit: DynEmit) {
        let inside = centres::inside(csg, rect);
        tiles.for_each(|spot| {
            let (top, left) = ((spot.rect().y0 - rect.y0) as usize, (spot.rect().x0 - rect.x0) as u32);
            match std::array::from_fn::<_, TILE, _>(|row| (inside[top + row] >> left) as u16) {
                bits if bits == [0; TILE] => {}
                bits if bits == [u16::MAX; TILE] => emit(records, spot, TileCell::Solid),
                bits => {
                    let index = put(&mut records.words, bits.map(u32::from));
                    emit(records, spot, TileCell::One(Source::Centres, index));
                }
            }
        });
    }

    fn halves(&self, [first, second]: [Cell; 2], records: &mut Records, cells: &mut Cells) {
        if threads::available() == 1 || first.csg.edge_count().min(second.csg.edge_count()) <= MANY_EDGES {
            return [first, second].into_iter().for_each(|half| self.cut(half, records, cells));
        }
        let mut other = CutTiles::default();
        threads::join(|| self.cut(first, records, cells), || self.cut(second, &mut other.records, &mut other.cells));
        other.copy_to(records, &mut |_, spot, cell| cells.push((spot, cell)));
    }

    fn cut(&self, Cell { rect, csg }: Cell, records: &mut Records, cells: &mut Cells) {
        if rect.intersect(self.wanted).is_zero_area()
            || self.settings.stop.check().is_err()
            || self.whole(&csg, rect, PIECE.0, records, &mut |_, spot, cell| cells.push((spot, cell)))
        {
            return;
        }
        let halves = Cell::split(&csg, rect, middle(rect));
        drop(csg);
        self.halves(halves, records, cells);
    }
}
