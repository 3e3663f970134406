//! Cuts a field into cells, and writes the record of each.

use std::convert::Infallible;

use kurbo::{Point, Rect, Vec2};

use super::candidates::{Candidates, TangentEdge, cancel_pairs, drop_edge};
use super::outline::{Field, Reading, stretched};
use crate::base::record::{Record, edit, put};
use crate::base::runtime::{Stop, require, reserve};
use crate::base::tolerance::FIELD_ROUNDING;
use crate::encoding::frame::{Cells, DynEmit, Grid, Settings, TileCell};
use crate::encoding::tile::exact::{halves, whole_tiles};
use crate::geometry::Segment;
use crate::records::{FAR, FieldEdge, FieldRecord, MAX_FIELD_EDGES, Records, Source, TILE};

const SIDE: f64 = TILE as f64;
/// A field up to this size in pixels may be one cell. The cells of a larger one are smaller, which is more precise.
const WHOLE: f64 = 128.0;
const PIECE: f64 = 32.0;
/// A cell of several tiles has at most this many edges, for a shader that goes through all of them and for the host.
const FEW_EDGES: (usize, usize) = (96, 12);
/// What a cell keeps of more edges than this is remembered, since each strip of an image needs it again.
const MANY_EDGES: usize = 4096;
/// Edges within so many pixels of a cell are precise in f32 as they are.
const NEAR_EDGES: f64 = 320.0;
/// Farther edges are measured in larger units, so that their squares fit in f32.
const FARTHEST_EDGE: f64 = 1e12;

impl Field {
    /// Calls `emit` in order for each tile in which a reading is not all outside.
    pub fn cells(&self, reading: Reading, settings: &Settings, grid: &Grid, records: &mut Records, emit: DynEmit) {
        let (bounds, wanted) = (self.bounds(reading.range()[1]), grid.rect());
        let is_wanted = |rect: Rect| !rect.intersect(wanted).is_zero_area();
        for (spot, cell) in self.cut(reading, bounds, &is_wanted, settings, grid, records) {
            emit(records, spot, cell);
        }
    }

    /// The cells, in order, of the tiles in `bounds` that are wanted. They depend on neither the grid nor the wish.
    pub fn cut(
        &self,
        reading: Reading,
        bounds: Rect,
        is_wanted: &dyn Fn(Rect) -> bool,
        settings: &Settings,
        grid: &Grid,
        records: &mut Records,
    ) -> Cells {
        let visible = bounds.intersect(settings.view.tiles());
        if self.edges.is_empty() || !(visible.x0 < visible.x1 && visible.y0 < visible.y1) {
            return Cells::new();
        }
        let root = whole_tiles(visible);
        // The heights on a cell's left take the place of some edges.
        let max_edges = match reading {
            _ if !grid.sweeps_in_shader => FEW_EDGES.1,
            Reading::Classic(_) => FEW_EDGES.0,
            Reading::Distance => MAX_FIELD_EDGES / 8 * 7,
            Reading::Soft { .. } => self.record(reading, root, 1.0).most_soft_edges() / 8 * 7,
        };
        let max_side = if root.size().max_side() <= WHOLE { WHOLE } else { PIECE };
        let (cells, stop) = (Cells::with_capacity(16), settings.stop);
        let mut cutter = FieldCutter {
            field: self,
            reading,
            max_edges,
            max_side,
            is_wanted,
            grid,
            stop,
            records,
            cells,
            scratch: Vec::new(),
        };
        let span = stretched(root.union(self.bounds), self.pixel).size().to_vec2().length();
        let is_few = self.edges.len() <= max_edges && self.whole.wall.is_empty() && grid.sweeps_in_shader;
        if is_few && span <= NEAR_EDGES && root.size().max_side() <= WHOLE && !matches!(reading, Reading::Classic(_)) {
            // The shader chooses among them all.
            if is_wanted(root) {
                cutter.store(root, &self.whole, span);
            }
        } else {
            cutter.cut(root, self.runs().map_or(&self.whole, |runs| &runs.whole));
        }
        cutter.cells.sort_unstable_by_key(|cell| cell.0);
        cutter.cells
    }

    /// That of a cell without its edges. Their lengths are multiplied by `shrink`.
    fn record(&self, reading: Reading, tiles: Rect, shrink: f64) -> FieldRecord {
        let (level, length) = match reading {
            Reading::Soft { level, feather } => (level / feather, feather * self.unit),
            _ => (0.0, self.unit),
        };
        FieldRecord {
            level: level as f32,
            origin: narrowed(tiles.center().to_vec2()),
            pixel: narrowed(self.pixel.to_vec2() * shrink),
            units: (length * shrink).recip().min(f32::MAX.into()) as f32,
            ..Default::default()
        }
    }
}

struct FieldCutter<'a> {
    field: &'a Field,
    reading: Reading,
    max_edges: usize,
    max_side: f64,
    is_wanted: &'a dyn Fn(Rect) -> bool,
    grid: &'a Grid,
    stop: &'a Stop,
    records: &'a mut Records,
    cells: Cells,
    scratch: Vec<u32>,
}

impl FieldCutter<'_> {
    /// `above` are the candidates of a cell that holds `tiles`.
    fn cut(&mut self, tiles: Rect, above: &Candidates) {
        if !(self.is_wanted)(tiles) || self.stop.check().is_err() {
            return;
        }
        if let Err(cause) = require("the edges", above.edges.len() * size_of::<Segment>()) {
            return self.stop.fail(cause);
        }
        let (field, rect) = (self.field, stretched(tiles, self.field.pixel));
        let (centre, radius) = (rect.center(), 0.5 * rect.size().to_vec2().length());
        let [low, high] = self.reading.range().map(|end| end * field.unit);
        let reach = high.max(-low);
        let runs = above.are_runs.then(|| field.runs()).flatten();
        let all = runs.map_or(&field.edges, |runs| &runs.chords);
        let mut choose = || above.within(all, rect, reach, &mut self.scratch);
        let (own, kept);
        let near @ &Candidates { distance: [least, most], .. } = if above.edges.len() > MANY_EDGES {
            let key = [tiles.x0, tiles.y0, tiles.x1, tiles.y1, reach, above.are_runs.into()].map(f64::to_bits);
            let bytes = |own: &Candidates| 4 * own.edges.capacity() + 8 * own.wall.capacity();
            Ok(kept) = field.kept.get::<Infallible>(key, bytes, || Ok(choose()));
            &*kept
        } else {
            own = choose();
            &own
        };
        if reach.is_finite() && (least > radius + high.min(-low).max(0.0) || high < 0.0 || low > 0.0) {
            let left = near.wall.iter().filter(|&&y| y <= centre.y).count()
                + near.edges.iter().filter(|&&edge| all[edge as usize].segment.is_left_of(centre)).count();
            let [lowest, highest] = match left % 2 {
                // The centre may lie between a run and its chord.
                _ if least < 0.0 => [-most, most],
                0 => [least, most],
                _ => [-most, -least],
            };
            if lowest - radius >= high {
                return;
            } else if highest + radius <= low {
                return self.emit(tiles, TileCell::Solid);
            }
        }
        let members =
            |&own: &u32| runs.map_or(own..own + 1, |runs| runs.starts[own as usize]..runs.starts[own as usize + 1]);
        let (size, count) = (tiles.size().max_side(), near.edges.iter().map(|own| members(own).len()).sum::<usize>());
        if size > SIDE && (size > self.max_side || count > self.max_edges) {
            for half in halves(tiles) {
                // A half of a crowded square drops too few edges to pay for choosing them.
                match count > 4 * self.max_edges && half.size().max_side() == size {
                    true => halves(half).into_iter().for_each(|quarter| self.cut(quarter, near)),
                    false => self.cut(half, near),
                }
            }
        } else if near.are_runs {
            let mut edges = Vec::with_capacity(count);
            near.edges.iter().for_each(|own| edges.extend(members(own)));
            self.cut(tiles, &Candidates { edges, are_runs: false, wall: near.wall.clone(), ..*near });
        } else {
            self.store(tiles, near, most + 2.0 * radius);
        }
    }

    /// Writes a cell's record, and emits its tiles.
    ///
    /// No part of an edge is the nearest that is further than `reach` from its centre.
    fn store(&mut self, tiles: Rect, near: &Candidates, reach: f64) {
        if let Err(cause) = reserve("the edges", &mut self.records.words, FieldRecord::WORDS + 3 * near.edges.len()) {
            return self.stop.fail(cause);
        }
        let rect = stretched(tiles, self.field.pixel);
        let (words, edges, mut wall) = (&mut self.records.words, &near.edges, near.wall.clone());
        let shrink = if edges.is_empty() { 1.0 } else { (FARTHEST_EDGE / reach).min(1.0) };
        let (index, centre) = (put(words, self.field.record(self.reading, tiles, shrink)), rect.center());
        let seen = |point: Point| [point.x - centre.x, point.y - centre.y].map(|value| (value * shrink) as f32);
        let [near, precise] =
            [1.0, 1.5].map(|factor| Rect::from_center_size(centre, (2.0 * factor * reach, 2.0 * factor * reach)));
        for &edge in edges {
            let TangentEdge { segment: whole, tangents: [mut tangent, _], turn, .. } = self.field.edges[edge as usize];
            let mut edge = whole;
            // Far ends would cost precision.
            if !precise.contains_rect(whole.bounds()) {
                edge = whole.between(near.y0, near.y1).transposed().between(near.x0, near.x1).transposed();
                tangent += (edge.from - whole.from).turn_90() * whole.curvature;
                [Segment { to: edge.from, ..whole }, Segment { from: edge.to, ..whole }]
                    .iter()
                    .for_each(|rest| drop_edge(rest, rect, &mut wall));
            }
            let ([a, b], curvature) = ([edge.from, edge.to].map(seen), (edge.curvature / shrink) as f32);
            let rounding = FIELD_ROUNDING * (4.0 + curvature.abs() * (a[0].abs() + a[1].abs()));
            put(
                words,
                FieldEdge { a, b, along: narrowed(tangent), curvature, turn: (turn as f32 + rounding).min(2.0) },
            );
        }
        cancel_pairs(&mut wall);
        for span in wall.chunks(2) {
            let [top, bottom] = [span.first(), span.get(1)].map(|y| y.map_or(FAR, |&y| seen(Point::new(0.0, y))[1]));
            put(words, FieldEdge { a: [-FAR, top], b: [-FAR, bottom], along: [0.0, 1.0], ..Default::default() });
        }
        let edges = (words.len() - index - FieldRecord::WORDS) / FieldEdge::WORDS;
        edit::<FieldRecord>(&mut words[index..]).edges = edges as u32;
        let source = match self.reading {
            Reading::Distance => Source::MeasuredField,
            Reading::Classic(_) => Source::Field,
            Reading::Soft { .. } => Source::SoftField,
        };
        self.emit(tiles, TileCell::One(source, index));
    }

    fn emit(&mut self, tiles: Rect, cell: TileCell) {
        self.grid.for_each_within(tiles.inflate(-1.0, -1.0), |spot| self.cells.push((spot, cell.clone())));
    }
}

#[inline]
fn narrowed(Vec2 { x, y }: Vec2) -> [f32; 2] {
    [x as f32, y as f32]
}
