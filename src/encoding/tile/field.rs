//! Cuts a region's outline into the edges that can be the nearest in each tile.
//!
//! That gives the engines its true signed distance, for soft edges, distance gradients, the classic kinds of
//! antialiasing and the distance itself. A cell is halved until it is small and has few edges, and the engine then chooses
//! among those. The edges that it drops on its left become heights, at which the side of the boundary changes.

use std::convert::Infallible;

use kurbo::{Affine, Point, Rect, Size, Vec2};

use super::exact::{halves, whole_tiles};
use crate::base::error::Result;
use crate::base::record::{Record, edit, put};
use crate::base::runtime::{Memo, Stop, require, reserve};
use crate::base::tolerance::{
    COARSEST_SOFT_FIT, DISTANCE_FIT, FIELD_ROUNDING, FIT, FIT_OF_FEATHER, NEGLIGIBLE, ROUNDING, TIP,
};
use crate::encoding::frame::{Cells, DynEmit, Grid, Settings, TileCell};
use crate::geometry::{Geometry, NOWHERE, Outline, PLANE, Precision, Segment, greater, lesser, nearest_outline, union};
use crate::raster::SOFT_REACH;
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

/// What a field's steps give.
#[derive(Clone, Copy)]
pub enum Reading {
    /// The signed distance, everywhere.
    Distance,
    /// The same for the classic kinds of antialiasing, up to this far from the boundary.
    Classic(f64),
    /// The coverage of a soft edge at the distance `level`.
    Soft { level: f64, feather: f64 },
}

impl Reading {
    /// The least and the greatest signed distance that matter.
    fn range(self) -> [f64; 2] {
        match self {
            Self::Distance => [f64::NEG_INFINITY, f64::INFINITY],
            Self::Classic(reach) => [-reach, reach],
            Self::Soft { level, feather } => [-1.0, 1.0].map(|side| level + side * f64::from(SOFT_REACH) * feather),
        }
    }
}

#[derive(Clone, Copy)]
struct TangentEdge {
    segment: Segment,
    tangents: [Vec2; 2],
    /// How far the first is from the last of the edge before.
    turn: f64,
}

impl TangentEdge {
    /// The edges of one contour.
    fn all(contour: Vec<Segment>) -> impl Iterator<Item = Self> {
        let edges = Outline(vec![contour]).into_edges();
        let mut before = edges[edges.len() - 1].tangents()[1];
        edges.into_iter().map(move |segment| {
            let tangents = segment.tangents();
            Self { segment, tangents, turn: (tangents[0] - std::mem::replace(&mut before, tangents[1])).length() }
        })
    }

    /// Whether a rectangle reaches the space between the normals at its ends, or the wedge of the corner at its start.
    ///
    /// From any other point, a neighbour of the edge is nearer.
    #[inline]
    fn faces(&self, centre: Point, half: Vec2) -> bool {
        let ([first, last], seen) = (self.tangents, centre - self.segment.from);
        let slack = (self.turn + ROUNDING) * (seen.x.abs() + seen.y.abs() + half.x + half.y);
        let reach = |tangent: Vec2| half.x * tangent.x.abs() + half.y * tangent.y.abs() + slack;
        let (along, beyond) = (seen.dot(first), (centre - self.segment.to).dot(last));
        (along >= -reach(first)) & ((along <= reach(first)) | (beyond <= reach(last)))
    }
}

/// The edges that may be the nearest in a cell.
struct Candidates {
    edges: Vec<u32>,
    /// The heights at which the edges that were dropped on its left start and end.
    wall: Vec<f64>,
    /// The distance from its centre.
    least: f64,
}

/// Its working space is that of the pixels, stretched until the circles of its unit of length are round.
pub struct Field {
    edges: Vec<TangentEdge>,
    /// The size of a pixel there, and of one unit.
    pixel: Size,
    unit: f64,
    /// The pixels that hold the edges.
    bounds: Rect,
    whole: Candidates,
    /// Those of large cells, by their tiles and the reach of the reading.
    kept: Memo<[u64; 5], Candidates, { 64 << 20 }>,
}

impl Field {
    /// In the canvas's units, for `readings` anywhere on the canvas.
    pub fn new(settings: &Settings, geometry: &Geometry, readings: &[Reading]) -> Result<Self> {
        Self::in_units(settings, geometry, readings, PLANE)
    }

    /// For the distance anywhere on the canvas, from the part of the boundary that is within some pixels round it.
    pub fn within(settings: &Settings, geometry: &Geometry, known: Rect) -> Result<Self> {
        Self::in_units(settings, geometry, &[Reading::Distance], known)
    }

    fn in_units(settings: &Settings, geometry: &Geometry, readings: &[Reading], known: Rect) -> Result<Self> {
        let [per_x, _, _, per_y, ..] = settings.view.to_pixels.as_coeffs().map(f64::abs);
        let unit = per_x.max(per_y);
        Self::stretched(settings, geometry, readings, Size::new(unit / per_x, unit / per_y), unit, known)
    }

    pub fn in_pixels(settings: &Settings, geometry: &Geometry, reading: Reading) -> Result<Self> {
        Self::stretched(settings, geometry, &[reading], Size::new(1.0, 1.0), 1.0, PLANE)
    }

    fn stretched(
        settings: &Settings,
        geometry: &Geometry,
        readings: &[Reading],
        pixel: Size,
        unit: f64,
        known: Rect,
    ) -> Result<Self> {
        let (Settings { view, paths, stop, .. }, stretch) =
            (settings, Affine::scale_non_uniform(pixel.width, pixel.height));
        let reach = readings.iter().flat_map(|reading| reading.range()).fold(0.0, |reach, end| end.abs().max(reach));
        let precision = match readings[0] {
            Reading::Distance => Precision { fit: FIT, tip: TIP, slack: DISTANCE_FIT },
            Reading::Classic(_) => Precision { fit: FIT, tip: TIP, slack: 0.0 },
            Reading::Soft { feather, .. } => {
                Precision::of_fit((FIT_OF_FEATHER * feather * unit).clamp(FIT, COARSEST_SOFT_FIT))
            }
        };
        let [clip, known, canvas] = [view.clip(), known, view.tiling().needed].map(|rect| stretched(rect, pixel));
        let outline =
            nearest_outline(geometry, stretch * view.to_pixels, [clip, known], reach * unit, precision, paths, stop)?;
        let (mut edges, mut wall, mut bounds) = (Vec::with_capacity(outline.edge_count()), Vec::new(), NOWHERE);
        for edge in outline.0.into_iter().flat_map(TangentEdge::all) {
            match edge.segment.bounds() {
                own if own.overlaps(known) => {
                    edges.push(edge);
                    bounds = union(bounds, own);
                }
                _ => drop_edge(&edge.segment, canvas, &mut wall),
            }
        }
        cancel_pairs(&mut wall);
        let Rect { x0, y0, x1, y1 } = bounds;
        let bounds = Rect::new(x0 / pixel.width, y0 / pixel.height, x1 / pixel.width, y1 / pixel.height);
        let whole = Candidates { edges: (0..edges.len() as u32).collect(), wall, least: 0.0 };
        Ok(Self { edges, pixel, unit, bounds, whole, kept: Memo::default() })
    }

    /// If it has no boundary, whether all is inside.
    pub fn as_constant(&self) -> Option<bool> {
        self.edges.is_empty().then_some(!self.whole.wall.is_empty())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..])
    }

    /// The pixels within a distance of the edges' bounding box.
    pub fn bounds(&self, distance: f64) -> Rect {
        let reach = distance.max(0.0) * self.unit;
        self.bounds.inflate(reach / self.pixel.width, reach / self.pixel.height)
    }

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
            squares: Vec::new(),
        };
        let span = stretched(root.union(self.bounds), self.pixel).size().to_vec2().length();
        let is_few = self.edges.len() <= max_edges && self.whole.wall.is_empty() && grid.sweeps_in_shader;
        if is_few && span <= NEAR_EDGES && root.size().max_side() <= WHOLE && !matches!(reading, Reading::Classic(_)) {
            // The shader chooses among them all.
            if is_wanted(root) {
                cutter.store(root, &self.whole, span);
            }
        } else {
            cutter.cut(root, &self.whole);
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
    /// The squared distance to each edge, or NaN.
    squares: Vec<f64>,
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
        let (own, kept);
        let near @ &Candidates { least, .. } = if above.edges.len() > MANY_EDGES {
            let key = [tiles.x0, tiles.y0, tiles.x1, tiles.y1, reach].map(f64::to_bits);
            let bytes = |own: &Candidates| 4 * own.edges.capacity() + 8 * own.wall.capacity();
            Ok(kept) = field.kept.get::<Infallible>(key, bytes, || Ok(self.candidates(above, rect, reach)));
            &*kept
        } else {
            own = self.candidates(above, rect, reach);
            &own
        };
        if reach.is_finite() && (least > radius + high.min(-low).max(0.0) || high < 0.0 || low > 0.0) {
            let left = near.wall.iter().filter(|&&y| y <= centre.y).count()
                + near.edges.iter().filter(|&&edge| field.edges[edge as usize].segment.is_left_of(centre)).count();
            let distance = if left % 2 == 1 { -least } else { least };
            if distance - radius >= high {
                return;
            } else if distance + radius <= low {
                return self.emit(tiles, TileCell::Solid);
            }
        }
        let size = tiles.size().max_side();
        if size > SIDE && (size > self.max_side || near.edges.len() > self.max_edges) {
            return halves(tiles).into_iter().for_each(|half| self.cut(half, near));
        }
        self.store(tiles, near, least + 2.0 * radius);
    }

    /// The edges that may be the nearest within `reach` of some point of `rect`.
    ///
    /// The distance to a chord is at least its tangent plane, and that to the nearest point at most its own plus a
    /// known bend. An edge whose plane stays above that is never the nearest.
    fn candidates(&mut self, above: &Candidates, rect: Rect, reach: f64) -> Candidates {
        let (centre, half, all) = (rect.center(), 0.5 * rect.size().to_vec2(), &self.field.edges[..]);
        let mut nearest = (f64::INFINITY, Vec2::ZERO);
        self.squares.clear();
        self.squares.extend(above.edges.iter().map(|&edge| match &all[edge as usize] {
            edge if edge.faces(centre, half) => {
                let away = edge.segment.away(edge.tangents, centre);
                nearest = if away.hypot2() < nearest.0 { (away.hypot2(), away) } else { nearest };
                away.hypot2()
            }
            _ => f64::NAN,
        }));
        let (least, radius) = (nearest.0.sqrt(), half.length());
        let limit = (least + 2.0 * radius).min(reach + radius) * (1.0 + NEGLIGIBLE);
        let (direction, bend) = (nearest.1 / least, radius * radius / (2.0 * least));
        let is_beaten = |edge: &Segment| {
            let (chord, seen) = (edge.chord(), centre - edge.from);
            let away = seen - chord * (seen.dot(chord) / chord.hypot2()).clamp(0.0, 1.0);
            let length = away.length();
            let lead = length - 0.15 * edge.curvature.abs() * chord.hypot2() - least * (1.0 + NEGLIGIBLE);
            let swing = away - direction * length;
            (lead - bend) * length > half.x * swing.x.abs() + half.y * swing.y.abs()
        };
        let may_be_beaten = above.edges.len() > self.max_edges.max(32) && least > 0.25 * radius;
        let mut wall: Vec<_> = above.wall.iter().filter(|&&y| y < rect.y1).map(|y| y.max(rect.y0)).collect();
        let mut edges = Vec::with_capacity(above.edges.len());
        for (&number, &square) in above.edges.iter().zip(&self.squares) {
            let edge = &all[number as usize].segment;
            match square <= limit * limit && !(may_be_beaten && square > (least + bend).powi(2) && is_beaten(edge)) {
                true => edges.push(number),
                false => drop_edge(edge, rect, &mut wall),
            }
        }
        cancel_pairs(&mut wall);
        Candidates { edges, wall, least }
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
            let TangentEdge { segment: whole, tangents: [mut tangent, _], turn } = self.field.edges[edge as usize];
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

/// From pixels to the working space.
#[inline]
fn stretched(rect: Rect, pixel: Size) -> Rect {
    Rect::new(rect.x0 * pixel.width, rect.y0 * pixel.height, rect.x1 * pixel.width, rect.y1 * pixel.height)
}

/// Notes the heights of an edge that does not enter `rect`, if it passes on the left.
#[inline]
fn drop_edge(edge: &Segment, rect: Rect, wall: &mut Vec<f64>) {
    let [from, to] = [edge.from.y, edge.to.y].map(|y| lesser(greater(y, rect.y0), rect.y1));
    if from != to && edge.is_left_of(Point::new(rect.center().x, from.min(to))) {
        // Most edges start where the last one ended.
        if wall.pop_if(|last| *last == from).is_none() && from < rect.y1 {
            wall.push(from);
        }
        wall.extend((to < rect.y1).then_some(to));
    }
}

/// Sorts heights, and keeps one of each that comes an odd number of times.
fn cancel_pairs(wall: &mut Vec<f64>) {
    wall.sort_unstable_by(f64::total_cmp);
    let mut kept = 0;
    for index in 0..wall.len() {
        if kept > 0 && wall[kept - 1] == wall[index] {
            kept -= 1;
        } else {
            (wall[kept], kept) = (wall[index], kept + 1);
        }
    }
    wall.truncate(kept);
}
