//! Cuts a region of edges into tiles, for exact coverage.
//!
//! A small region is not cut at all: every tile under it gets the same program. A larger one is halved until its
//! cells are small. Where there is no shader, or a tile is too much for one, the cell is swept here into masks.
//! The cuts depend on the region and the canvas alone, never on the work unit.

use std::cell::RefCell;
use std::ops::Range;

use kurbo::{Point, Rect};

use super::cells::{Cell, Cells, Cut};
use super::program;
use super::work_unit::{Grid, Spot};
use crate::base::runtime::{Stop, threads};
use crate::geometry::edges::{self, Axis, Boundary, Csg, SLIVER, Winding, resolve, wall_steps};
use crate::raster::records::{Records, Source, TILE};
use crate::raster::{Accumulator, TileCoverage};

const SIDE: f64 = TILE as f64;
/// A region is left whole up to this size in pixels, which keeps its coordinates within 0.000004 in f32.
const WHOLE: f64 = 144.0;
/// The size of the cells of a larger one.
const PIECE: f64 = 64.0;
/// The halves of a cell with more edges than this go to different threads.
const MANY_EDGES: usize = 2048;

thread_local! {
    static ACCUMULATOR: RefCell<Accumulator> = RefCell::default();
}

pub struct Exact {
    csg: Csg,
    /// The whole tiles that the edges were clipped to, or that hold them all.
    rect: Rect,
    /// The whole tiles that the region may touch.
    touched: Rect,
}

fn whole_tiles(rect: Rect) -> Rect {
    // The bounds are near the canvas here, so casts can do the rounding, which is quicker.
    let floor = |value: f64| f64::from((value as i32 - i32::from(value < f64::from(value as i32))) & -(TILE as i32));
    Rect::new(floor(rect.x0), floor(rect.y0), -floor(-rect.x1), -floor(-rect.y1))
}

/// Cuts whole tiles across their longer side.
pub fn halves(rect: Rect) -> [Rect; 2] {
    let Point { x, y } = rect.origin() + (rect.size() / (2.0 * SIDE)).floor().to_vec2() * SIDE;
    match rect.width() > rect.height() {
        true => [Rect { x1: x, ..rect }, Rect { x0: x, ..rect }],
        false => [Rect { y1: y, ..rect }, Rect { y0: y, ..rect }],
    }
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
        let csg = if touched.contains_rect(extent) { csg } else { edges::Cell::clip(&csg, extent, touched).csg };
        Some(Self { csg, rect: touched, touched })
    }

    pub fn bytes(&self) -> usize {
        self.csg.edge_count() * size_of::<edges::Segment>()
    }

    /// Calls `emit` for each tile that the region touches, in order.
    #[inline]
    pub fn cells(
        &self,
        grid: &Grid,
        stop: &Stop,
        records: &mut Records,
        emit: &mut impl FnMut(&mut Records, Spot, Cell),
    ) {
        let cutter = Cutter { wanted: self.touched.intersect(grid.rect()), in_shader: grid.sweeps_in_shader, stop };
        if cutter.wanted.is_zero_area()
            || (self.rect.size().max_side() <= WHOLE && cutter.whole(&self.csg, self.rect, records, emit))
        {
            return;
        }
        let mut cells = Cells::new();
        cutter.halves(cutter.split(&self.csg, self.rect), records, &mut cells);
        cells.sort_unstable_by_key(|cell| cell.0);
        cells.into_iter().for_each(|(spot, cell)| emit(records, spot, cell));
    }
}

struct Cutter<'a> {
    wanted: Rect,
    in_shader: bool,
    stop: &'a Stop,
}

impl Cutter<'_> {
    /// The rows and the columns of the wanted tiles in `rect`.
    fn tiles(&self, rect: Rect) -> [Range<i32>; 2] {
        let Rect { x0, y0, x1, y1 } = rect.intersect(self.wanted).scale_from_origin(SIDE.recip());
        [y0 as i32..y1 as i32, x0 as i32..x1 as i32]
    }

    /// Emits a cell's tiles, unless it must be halved first.
    #[inline]
    fn whole(
        &self,
        csg: &Csg,
        rect: Rect,
        records: &mut Records,
        emit: &mut impl FnMut(&mut Records, Spot, Cell),
    ) -> bool {
        let is_one_tile = rect.size().max_side() == SIDE;
        let shared = match csg.as_constant() {
            Some(false) => return true,
            Some(true) => Some(Cell::Solid),
            None if self.in_shader => {
                program::store(csg, rect, &mut records.words).map(|at| Cell::One(Source::Edges, at))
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
            None if !is_one_tile && (self.in_shader || csg.edge_count() > MANY_EDGES) => return false,
            None => self.masks(csg, rect, &mut |row, column, coverage| {
                let spot =
                    Spot { row: (rect.y0 / SIDE) as i32 + row as i32, column: (rect.x0 / SIDE) as i32 + column as i32 };
                let cell = match coverage {
                    _ if !(rows.contains(&spot.row) && columns.contains(&spot.column)) => return,
                    TileCoverage::Empty => return,
                    TileCoverage::Full => Cell::Solid,
                    TileCoverage::Partial(values) => Cell::mask(records, values),
                };
                emit(records, spot, cell);
            }),
        }
        true
    }

    /// A job that is stopped gets some of the coverage, and then ends.
    fn masks(&self, csg: &Csg, rect: Rect, emit: &mut dyn FnMut(usize, usize, TileCoverage)) {
        // Taken, not borrowed, so that a panic leaves no sums behind.
        let mut sums = ACCUMULATOR.take();
        sums.start(rect);
        match csg {
            Csg::Leaf(leaf) if leaf.rule == Winding::Simple => {
                let steps = [(rect.y0, leaf.backdrop)].into_iter().chain(wall_steps(&leaf.edges, rect));
                steps.for_each(|(y, step)| sums.add_wall(rect.x0, y, rect.y1, step));
                leaf.edges.iter().for_each(|edge| sums.add(edge));
            }
            _ => {
                _ = resolve(csg, rect, SLIVER, self.stop, &mut |part, Boundary { edges, walls: [left, right] }| {
                    edges.iter().for_each(|edge| sums.add(edge));
                    for (x, steps, sign) in [(part.x0, left, 1), (part.x1, right, -1)] {
                        for span in steps.chunks(2) {
                            sums.add_wall(x, span[0].0, span.get(1).map_or(part.y1, |end| end.0), sign);
                        }
                    }
                });
            }
        }
        sums.finish(emit);
        ACCUMULATOR.set(sums);
    }

    fn split(&self, csg: &Csg, rect: Rect) -> [edges::Cell; 2] {
        let [first, _] = halves(rect);
        let (axis, at) = if first.x1 < rect.x1 { (Axis::X, first.x1) } else { (Axis::Y, first.y1) };
        edges::Cell::split(csg, rect, axis, at)
    }

    fn halves(&self, [first, second]: [edges::Cell; 2], records: &mut Records, cells: &mut Cells) {
        if threads::available() == 1 || first.csg.edge_count().min(second.csg.edge_count()) <= MANY_EDGES {
            return [first, second].into_iter().for_each(|half| self.cut(half, records, cells));
        }
        let mut other = Cut::default();
        threads::join(|| self.cut(first, records, cells), || self.cut(second, &mut other.records, &mut other.cells));
        other.copy_to(records, &mut |_, spot, cell| cells.push((spot, cell)));
    }

    fn cut(&self, edges::Cell { rect, csg }: edges::Cell, records: &mut Records, cells: &mut Cells) {
        let is_small = rect.size().max_side() <= PIECE || csg.as_constant().is_some();
        if rect.intersect(self.wanted).is_zero_area()
            || self.stop.check().is_err()
            || (is_small && self.whole(&csg, rect, records, &mut |_, spot, cell| cells.push((spot, cell))))
        {
            return;
        }
        let halves = self.split(&csg, rect);
        drop(csg);
        self.halves(halves, records, cells);
    }
}
