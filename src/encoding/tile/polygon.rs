//! Cuts lines into a polygon for each tile, at a cost in proportion to the lines and the tiles.

use std::ops::Range;

use kurbo::{Point, Rect};

use crate::encoding::frame::{Emit, Grid, Spot, TileCell};
use crate::records::{MAX_WORK, Records, Source, TILE, Word};

const SIDE: f64 = TILE as f64;
/// Within a tile, f32 holds multiples of the inverse of this exactly, so the ends of edges match up.
const STEPS_PER_PIXEL: f64 = (1 << 18) as f64;

/// Items for tiles, gathered in any order and read in the order of the tiles.
struct Buckets<T> {
    items: Vec<T>,
    runs: Vec<(Spot, Range<usize>)>,
}

impl<T: Copy> Buckets<T> {
    fn new() -> Self {
        Self { items: Vec::new(), runs: Vec::new() }
    }

    #[inline]
    fn push(&mut self, spot: Spot, item: T) {
        match self.runs.last_mut() {
            Some((last, run)) if *last == spot => run.end += 1,
            _ => self.runs.push((spot, self.items.len()..self.items.len() + 1)),
        }
        self.items.push(item);
    }

    /// Calls `visit` for each tile that has items, with them and the column of the next such tile in its row.
    fn for_each_tile(mut self, grid: &Grid, mut visit: impl FnMut(Spot, &[T], i32)) {
        self.runs.sort_by_key(|run| run.0);
        let (mut tiles, mut items) = (self.runs.chunk_by(|a, b| a.0 == b.0).peekable(), Vec::new());
        while let Some(runs) = tiles.next() {
            let spot = runs[0].0;
            items.clear();
            runs.iter().for_each(|run| items.extend_from_slice(&self.items[run.1.clone()]));
            let next = tiles.peek().map(|runs| runs[0].0).filter(|next| next.row == spot.row);
            visit(spot, &items, next.map_or(grid.columns.end, |next| next.column));
        }
    }
}

/// The part of an edge, which runs toward +x, from `low` to `high` in x.
#[inline]
fn within(a: Point, b: Point, low: f64, high: f64) -> (Point, Point) {
    let at = |x: f64| Point::new(x, (a.y + (x - a.x) / (b.x - a.x) * (b.y - a.y)).clamp(a.y.min(b.y), a.y.max(b.y)));
    (if a.x < low { at(low) } else { a }, if b.x > high { at(high) } else { b })
}

/// The column of tiles that holds `x`. Outlines end a little left of the canvas, within column -1.
///
/// The floor comes first, because any arithmetic on `x` could round it across a border, and
/// `within` would then cut away all of an upright edge that lies just short of it.
#[inline]
fn column_at(x: f64) -> i32 {
    (x.floor() as i32).div_euclid(TILE as i32)
}

/// Cuts an edge to each tile that it touches, also the tiles left of the grid.
/// The pieces keep its direction, and their ends do not depend on it.
#[inline]
fn cut(grid: &Grid, (from, to): (Point, Point), mut piece: impl FnMut(Spot, Point, Point)) {
    let swapped = |p: Point| Point::new(p.y, p.x);
    let ordered = |a: Point, b: Point| if a.x <= b.x { (a, b, false) } else { (b, a, true) };
    let (top, bottom, rises) = ordered(swapped(from), swapped(to));
    for row in Grid::touched(&grid.rows, top.x, bottom.x) {
        let y = f64::from(row) * SIDE;
        let (upper, lower) = within(top, bottom, y, y + SIDE);
        let (left, right, runs_left) = ordered(swapped(upper), swapped(lower));
        let [first, last] = [left.x, right.x].map(column_at);
        for column in first..grid.columns.end.min(last + 1) {
            let x = f64::from(column) * SIDE;
            let (a, b) = within(left, right, x, x + SIDE);
            let [a, b] = [a, b].map(|p| Point::new(p.x - x, p.y - y));
            if rises == runs_left { piece(Spot { row, column }, a, b) } else { piece(Spot { row, column }, b, a) }
        }
    }
}

fn store(records: &mut Records, edges: impl Iterator<Item = Word>) -> TileCell {
    let index = records.words.len();
    records.words.push([0.0; 4]);
    records.words.extend(edges);
    records.words[index][0] = (records.words.len() - index - 1) as f32;
    TileCell::One(Source::Polygon, index)
}

/// Polygons for exact coverage, from lines that wind once round a region. Level ones may be left out.
pub fn area_cells(
    lines: impl Iterator<Item = (Point, Point)>,
    grid: &Grid,
    records: &mut Records,
    mut emit: impl Emit,
) {
    let snap = |value: f64| f64::from((value * STEPS_PER_PIXEL + 0.5) as i32) as f32 / STEPS_PER_PIXEL as f32;
    let mut buckets = Buckets::new();
    // Most edges of a curve lie well within the same tile as the last, and need no cutting.
    let mut last = (Spot { row: 0, column: 0 }, Rect::ZERO);
    for (from, to) in lines {
        let mut add = |spot, a: Point, b: Point| {
            let piece = [snap(a.x), snap(a.y), snap(b.x), snap(b.y)];
            if piece[1] != piece[3] {
                buckets.push(spot, piece);
            }
        };
        let (spot, tile) = last;
        let is_within = |p: Point| (tile.x0 < p.x) & (p.x < tile.x1) & (tile.y0 < p.y) & (p.y < tile.y1);
        if is_within(from) && is_within(to) {
            add(spot, from - tile.origin().to_vec2(), to - tile.origin().to_vec2());
        } else {
            cut(grid, (from, to), |spot, a, b| {
                last = (spot, spot.rect());
                add(spot, a, b);
            });
        }
    }
    let mut wall = TileWall::default();
    let mut row = None;
    buckets.for_each_tile(grid, |spot, edges, next| {
        if row.replace(spot.row) != Some(spot.row) {
            wall.changes.clear();
        }
        if spot.column >= grid.columns.start {
            let cell = store(records, wall.edges().chain(edges.iter().copied()));
            emit(records, spot, cell);
        }
        wall.pass(edges);
        let mut shared = None;
        for column in (grid.columns.start.max(spot.column + 1)..next).take_while(|_| !wall.changes.is_empty()) {
            let cell = match (&wall.changes[..], &shared) {
                ([(0.0, 1)], _) => TileCell::Solid,
                (changes, Some(cell)) if changes.len() < MAX_WORK as usize / 2 => TileCell::clone(cell),
                _ => shared.insert(store(records, wall.edges())).clone(),
            };
            emit(records, Spot { column, ..spot }, cell);
        }
    });
}

/// The winding number down the left side of a tile.
#[derive(Default)]
struct TileWall {
    /// Each height at which it changes, and by how much.
    changes: Vec<(f32, i32)>,
}

impl TileWall {
    /// Moves on to the right of these edges.
    fn pass(&mut self, edges: &[Word]) {
        for &[_, from, _, to] in edges {
            // Most edges start where the last one ended.
            if self.changes.pop_if(|last| *last == (from, 1)).is_none() {
                self.changes.push((from, -1));
            }
            self.changes.push((to, 1));
        }
        self.changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.changes.dedup_by(|next, kept| {
            kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        self.changes.retain(|&(y, change)| change != 0 && y < TILE as f32);
    }

    fn edges(&self) -> impl Iterator<Item = Word> + '_ {
        self.changes.iter().flat_map(|&(y, change)| {
            let edge = if change > 0 { [0.0, TILE as f32, 0.0, y] } else { [0.0, y, 0.0, TILE as f32] };
            std::iter::repeat_n(edge, change.unsigned_abs() as usize)
        })
    }
}
