//! Cuts a region of edges into tiles.
//!
//! A small region is not cut at all: every tile under it gets the same program. A larger one is halved until its
//! cells are small. Where there is no shader, or a tile is too much for one, the cell is swept here into masks.
//! A large cell with a few long lines needs neither: each tile gets its pieces of them.
//! A seamless picture gets the boundary of each cell instead, and one without antialiasing the centres inside it.
//! The cuts depend on the region and the canvas alone, never on the work unit.

use std::cell::RefCell;
use std::ops::Range;

use kurbo::{Point, Rect};

use super::{centres, polygon, program};
use crate::base::runtime::threads;
use crate::base::tolerance::SLIVER;
use crate::encoding::frame::{Cells, CutTiles, DynEmit, Emit, Grid, Settings, Spot, TileCell};
use crate::geometry::{Axis, Cell, Csg, Segment, for_each_boundary_edge, sides_of};
use crate::raster::{Accumulator, TileCoverage};
use crate::records::{ARCS_HEADER, Action, Antialias, Records, Source, TILE, Word};

const SIDE: f64 = TILE as f64;
/// A region is left whole up to this size in pixels, which keeps its coordinates within 0.000004 in f32.
const WHOLE: f64 = 144.0;
/// The size of the cells of a larger one.
const PIECE: f64 = 64.0;
/// A cell is sparse if it is this many pixels across for each of its edges.
const SPARSE: f64 = 8.0;
/// The halves of a cell with more edges than this go to different threads.
const MANY_EDGES: usize = 2048;
/// In a seamless picture, several tiles share no more edges than this.
const SHARED_ARCS: usize = 96;

thread_local! {
    static ACCUMULATOR: RefCell<Accumulator> = RefCell::default();
}

/// Lends this thread's sums, started on whole tiles. `sum` must finish them.
#[inline]
pub fn with_accumulator<T>(rect: Rect, sum: impl FnOnce(&mut Accumulator) -> T) -> T {
    // Taken, not borrowed, so that a panic leaves no sums behind.
    let mut sums = ACCUMULATOR.take();
    sums.start(rect);
    let outcome = sum(&mut sums);
    ACCUMULATOR.set(sums);
    outcome
}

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
        if cutter.wanted.is_zero_area()
            || (self.rect.size().max_side() <= WHOLE && cutter.whole(&self.csg, self.rect, records, emit))
            || cutter.sparse(&self.csg, self.rect, records, emit)
        {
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
    /// The rows and the columns of the wanted tiles in `rect`.
    fn tiles(&self, rect: Rect) -> [Range<i32>; 2] {
        let Rect { x0, y0, x1, y1 } = rect.intersect(self.wanted).scale_from_origin(SIDE.recip());
        [y0 as i32..y1 as i32, x0 as i32..x1 as i32]
    }

    /// Emits a cell's tiles, unless it must be halved first.
    #[inline]
    fn whole(&self, csg: &Csg, rect: Rect, records: &mut Records, emit: &mut impl Emit) -> bool {
        let is_one_tile = rect.size().max_side() == SIDE;
        let shared = match csg.as_constant() {
            Some(false) => return true,
            Some(true) => Some(TileCell::Solid),
            None if self.settings.antialias == Antialias::Off => {
                let fits = rect.width() <= f64::from(centres::RowBits::BITS);
                if fits {
                    self.centres(csg, rect, records, emit);
                }
                return fits;
            }
            None if self.settings.seamless && !is_one_tile && csg.edge_count() > SHARED_ARCS => return false,
            None if self.settings.seamless => Some(self.arcs(csg, rect, &mut records.words)),
            None if self.grid.sweeps_in_shader => {
                program::store(csg, rect, &mut records.words).map(|at| TileCell::One(Source::Edges, at))
            }
            None => None,
        };
        let [rows, columns] = self.tiles(rect);
        match shared {
            Some(cell) => {
                for row in rows {
                    columns.clone().for_each(|column| emit(records, Spot { row, column }, cell.clone()));
                }
            }
            None if !is_one_tile && (self.grid.sweeps_in_shader || csg.edge_count() > MANY_EDGES) => return false,
            None => self.masks(csg, rect, &mut |row, column, coverage| {
                let spot =
                    Spot { row: (rect.y0 / SIDE) as i32 + row as i32, column: (rect.x0 / SIDE) as i32 + column as i32 };
                let cell = match coverage {
                    _ if !(rows.contains(&spot.row) && columns.contains(&spot.column)) => return,
                    TileCoverage::Empty => return,
                    TileCoverage::Full => TileCell::Solid,
                    TileCoverage::Partial(values) => TileCell::mask(records, values),
                };
                emit(records, spot, cell);
            }),
        }
        true
    }

    /// Calls `add` with edges that wind once round a cell's region. A job that is stopped gets only some, and then ends.
    #[inline]
    fn boundary(&self, csg: &Csg, rect: Rect, add: impl FnMut(&Segment)) {
        _ = for_each_boundary_edge(csg, rect, SLIVER, self.settings.stop, add);
    }

    /// Writes the boundary itself: see [`ARCS_HEADER`].
    fn arcs(&self, csg: &Csg, rect: Rect, words: &mut Vec<Word>) -> TileCell {
        let (index, origin) = (words.len(), rect.center());
        // Heights get one spacing that f32 holds everywhere in the cell, so that their differences are exact.
        let rounder = 1.5 * 2f64.powi(27) * f64::from((rect.height() as u32).next_power_of_two());
        let seen =
            |point: Point| [point.x - origin.x, point.y - origin.y + rounder - rounder].map(|value| value as f32);
        words.push([0.0, origin.x as f32, origin.y as f32, 0.0]);
        self.boundary(csg, rect, |edge| {
            let ([x0, y0], [x1, y1]) = (seen(edge.from), seen(edge.to));
            if y0 != y1 {
                words.extend([[x0, y0, x1, y1], [edge.curvature as f32, 0.0, 0.0, 0.0]]);
            }
        });
        words[index][0] = ((words.len() - index - ARCS_HEADER) / 2) as f32;
        TileCell::One(Source::Arcs, index)
    }

    fn centres(&self, csg: &Csg, rect: Rect, records: &mut Records, emit: DynEmit) {
        let (inside, [rows, columns]) = (centres::inside(csg, rect), self.tiles(rect));
        for spot in rows.flat_map(|row| columns.clone().map(move |column| Spot { row, column })) {
            let (top, left) = ((spot.rect().y0 - rect.y0) as usize, (spot.rect().x0 - rect.x0) as u32);
            match std::array::from_fn::<_, TILE, _>(|row| (inside[top + row] >> left) as u16) {
                bits if bits == [0; TILE] => {}
                bits if bits == [u16::MAX; TILE] => emit(records, spot, TileCell::Solid),
                bits => {
                    let index = records.words.len();
                    records.words.extend_from_slice(bits.map(f32::from).as_chunks().0);
                    emit(records, spot, TileCell::One(Source::Centres, index));
                }
            }
        }
    }

    fn masks(&self, csg: &Csg, rect: Rect, emit: &mut dyn FnMut(usize, usize, TileCoverage)) {
        with_accumulator(rect, |sums| {
            self.boundary(csg, rect, |edge| sums.add(edge));
            sums.finish(emit);
        });
    }

    /// Emits a large cell's tiles if it has only a few lines. Following those is quicker than halving the cell.
    fn sparse(&self, csg: &Csg, rect: Rect, records: &mut Records, emit: DynEmit) -> bool {
        let (size, mut is_straight) = (rect.size().max_side(), true);
        let is_plain = self.settings.antialias == Antialias::Exact && !self.settings.seamless;
        if !is_plain || size <= PIECE || csg.edge_count() as f64 * SPARSE > size {
            return false;
        }
        csg.for_each_leaf(&mut |leaf| is_straight &= leaf.edges.iter().all(|edge| edge.curvature == 0.0));
        if is_straight {
            let (mut lines, [rows, columns]) = (Vec::new(), self.tiles(rect));
            // Just outside the cell, a wall makes whole tiles solid without being an edge of the first.
            let outside = |point: Point| Point::new(point.x - 1.0, point.y);
            self.boundary(csg, rect, |&Segment { from, to, .. }| {
                lines.push(if from.x.max(to.x) <= rect.x0 { (outside(from), outside(to)) } else { (from, to) });
            });
            polygon::area_cells(lines.into_iter(), &self.grid.part(rows, columns), records, |records, spot, cell| {
                let cell = cell.lightened(records, spot, Antialias::Exact, Action::Normal);
                emit(records, spot, cell);
            });
        }
        is_straight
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
        let is_small = rect.size().max_side() <= PIECE || csg.as_constant().is_some();
        if rect.intersect(self.wanted).is_zero_area()
            || self.settings.stop.check().is_err()
            || (is_small && self.whole(&csg, rect, records, &mut |_, spot, cell| cells.push((spot, cell))))
            || self.sparse(&csg, rect, records, &mut |_, spot, cell| cells.push((spot, cell)))
        {
            return;
        }
        let halves = Cell::split(&csg, rect, middle(rect));
        drop(csg);
        self.halves(halves, records, cells);
    }
}
