//! Cuts a region's outline into the edges that can be the nearest in each tile.
//!
//! That gives the engines its true signed distance, for soft edges, distance gradients, the classic kinds of
//! antialiasing and the distance itself. A cell is halved until it is small and has few edges. Those that it drops
//! on its left become heights, at which the side of the boundary changes.

use kurbo::{Affine, Point, Rect, Size, Vec2};

use super::exact::{halves, whole_tiles};
use crate::base::error::Result;
use crate::base::record::{Record, edit, put};
use crate::base::runtime::{Stop, require, reserve};
use crate::base::tolerance::{COARSEST_SOFT_FIT, FIT, FIT_OF_FEATHER, NEGLIGIBLE};
use crate::encoding::frame::{Cells, DynEmit, Grid, Settings, TileCell};
use crate::geometry::{Geometry, PLANE, Segment, bounding_box, nearest_outline};
use crate::raster::SOFT_REACH;
use crate::records::{FAR, FieldEdge, FieldRecord, MAX_SOFT_EDGES, Records, Source, TILE};

const SIDE: f64 = TILE as f64;
/// A field up to this size in pixels may be one cell. The cells of a larger one are smaller, which is more precise.
const WHOLE: f64 = 128.0;
const PIECE: f64 = 32.0;
/// A cell of several tiles has at most this many edges, for a shader and for the host.
const FEW_EDGES: (usize, usize) = (96, 12);
/// Farther edges are measured in larger units, so that their squares fit in f32.
const FARTHEST_EDGE: f64 = 1e12;

/// What a field's steps give.
#[derive(Clone, Copy)]
pub enum Reading {
    /// The signed distance, which must be right up to this far from the boundary.
    Distance(f64),
    /// The coverage of a soft edge at the distance `level`.
    Soft { level: f64, feather: f64 },
}

impl Reading {
    /// The least and the greatest signed distance that matter.
    fn range(self) -> [f64; 2] {
        match self {
            Self::Distance(reach) => [-reach, reach],
            Self::Soft { level, feather } => [-1.0, 1.0].map(|side| level + side * f64::from(SOFT_REACH) * feather),
        }
    }
}

#[derive(Clone, Copy)]
struct TangentEdge {
    segment: Segment,
    tangents: [Vec2; 2],
}

/// Its working space is that of the pixels, stretched until the circles of its unit of length are round.
pub struct Field {
    edges: Vec<TangentEdge>,
    /// The size of a pixel there, and of one unit.
    pixel: Size,
    unit: f64,
    /// The pixels that hold the edges.
    bounds: Rect,
    /// The heights of edges that are left out, as for [`FieldCutter::cut`].
    wall: Vec<f64>,
}

impl Field {
    /// In the canvas's units, for `readings` anywhere on the canvas.
    pub fn new(settings: &Settings, geometry: &Geometry, readings: &[Reading]) -> Result<Self> {
        Self::in_units(settings, geometry, readings, PLANE)
    }

    /// For the distance anywhere on the canvas, from the part of the boundary that is within some pixels round it.
    pub fn within(settings: &Settings, geometry: &Geometry, known: Rect) -> Result<Self> {
        Self::in_units(settings, geometry, &[Reading::Distance(f64::INFINITY)], known)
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
        let tolerance = match readings[0] {
            Reading::Soft { feather, .. } => (FIT_OF_FEATHER * feather * unit).clamp(FIT, COARSEST_SOFT_FIT),
            Reading::Distance(_) => FIT,
        };
        let [clip, known, canvas] = [view.clip(), known, view.tiling().needed].map(|rect| stretched(rect, pixel));
        let outline =
            nearest_outline(geometry, stretch * view.to_pixels, [clip, known], reach * unit, tolerance, paths, stop)?;
        let (mut edges, mut wall) = (outline.into_edges(), Vec::new());
        edges
            .extract_if(.., |edge| !edge.bounds().overlaps(known))
            .for_each(|edge| drop_edge(&edge, canvas, &mut wall));
        cancel_pairs(&mut wall);
        let Rect { x0, y0, x1, y1 } = bounding_box(&edges);
        let bounds = Rect::new(x0 / pixel.width, y0 / pixel.height, x1 / pixel.width, y1 / pixel.height);
        Ok(Self {
            edges: edges.into_iter().map(|segment| TangentEdge { segment, tangents: segment.tangents() }).collect(),
            pixel,
            unit,
            bounds,
            wall,
        })
    }

    /// If it has no boundary, whether all is inside.
    pub fn as_constant(&self) -> Option<bool> {
        self.edges.is_empty().then_some(!self.wall.is_empty())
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
        let max_edges = match reading {
            _ if !grid.sweeps_in_shader => FEW_EDGES.1,
            Reading::Distance(_) => FEW_EDGES.0,
            Reading::Soft { .. } => MAX_SOFT_EDGES - 4,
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
            aways: Vec::new(),
        };
        cutter.cut(root, &self.edges, &self.wall);
        cutter.cells.sort_unstable_by_key(|cell| cell.0);
        cutter.cells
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
    aways: Vec<Vec2>,
}

impl FieldCutter<'_> {
    /// `wall` has the heights at which the edges that were dropped left of `tiles` start and end.
    fn cut(&mut self, tiles: Rect, edges: &[TangentEdge], wall: &[f64]) {
        if !(self.is_wanted)(tiles) || self.stop.check().is_err() {
            return;
        }
        if let Err(cause) = require("the edges", 2 * size_of_val(edges)) {
            return self.stop.fail(cause);
        }
        let Field { pixel, unit, .. } = *self.field;
        let rect = stretched(tiles, pixel);
        let (centre, radius) = (rect.center(), 0.5 * rect.size().to_vec2().length());
        let [low, high] = self.reading.range().map(|end| end * unit);
        let mut wall: Vec<_> = wall.iter().filter(|&&y| y < rect.y1).map(|y| y.max(rect.y0)).collect();
        let (near, least) = self.candidates(edges, rect, high.max(-low), &mut wall);
        if least > radius + high.min(-low).max(0.0) || high < 0.0 || low > 0.0 {
            let left = wall.iter().filter(|&&y| y <= centre.y).count()
                + near.iter().filter(|edge| edge.segment.is_left_of(centre)).count();
            let distance = if left % 2 == 1 { -least } else { least };
            if distance - radius >= high {
                return;
            } else if distance + radius <= low {
                return self.emit(tiles, TileCell::Solid);
            }
        }
        let size = tiles.size().max_side();
        if size > SIDE && (size > self.max_side || near.len() > self.max_edges) {
            cancel_pairs(&mut wall);
            return halves(tiles).into_iter().for_each(|half| self.cut(half, &near, &wall));
        }
        if let Err(cause) = reserve("the edges", &mut self.records.words, FieldRecord::WORDS + 3 * near.len()) {
            return self.stop.fail(cause);
        }
        let cell = self.store(tiles, rect, &near, least + 2.0 * radius, wall);
        self.emit(tiles, cell);
    }

    /// The edges that may be the nearest within `reach` of some point of `rect`, and the distance from its centre.
    ///
    /// The distance to a chord is at least its tangent plane, and that to the nearest point at most its own plus a
    /// known bend. An edge whose plane stays above that is never the nearest.
    fn candidates(
        &mut self,
        edges: &[TangentEdge],
        rect: Rect,
        reach: f64,
        wall: &mut Vec<f64>,
    ) -> (Vec<TangentEdge>, f64) {
        let (centre, half) = (rect.center(), 0.5 * rect.size().to_vec2());
        self.aways.clear();
        self.aways.extend(edges.iter().map(|edge| edge.segment.away(edge.tangents, centre)));
        let nearest = self.aways.iter().copied().reduce(|a, b| if b.hypot2() < a.hypot2() { b } else { a });
        let nearest = nearest.unwrap_or(Vec2::new(f64::INFINITY, 0.0));
        let (least, radius) = (nearest.length(), half.length());
        let limit = (least + 2.0 * radius).min(reach + radius) * (1.0 + NEGLIGIBLE);
        let is_beaten = |edge: &Segment| {
            let (chord, seen) = (edge.chord(), centre - edge.from);
            let away = seen - chord * (seen.dot(chord) / chord.hypot2()).clamp(0.0, 1.0);
            let lead = away.length() - 0.15 * edge.curvature.abs() * chord.hypot2() - least * (1.0 + NEGLIGIBLE);
            let swing = away.normalize() - nearest / least;
            lead > half.x * swing.x.abs() + half.y * swing.y.abs() + radius * radius / (2.0 * least)
        };
        let mut near = Vec::with_capacity(edges.len());
        for (edge, away) in edges.iter().zip(&self.aways) {
            if away.hypot2() <= limit * limit
                && !(edges.len() > self.max_edges.max(32) && least > 0.25 * radius && is_beaten(&edge.segment))
            {
                near.push(*edge);
            } else {
                drop_edge(&edge.segment, rect, wall);
            }
        }
        (near, least)
    }

    /// Writes a cell's record. No part of an edge is the nearest that is further than `reach` from its centre.
    fn store(&mut self, tiles: Rect, rect: Rect, edges: &[TangentEdge], reach: f64, mut wall: Vec<f64>) -> TileCell {
        let (words, &Field { pixel, unit, .. }) = (&mut self.records.words, self.field);
        let (index, centre, shrink) = (words.len(), rect.center(), (FARTHEST_EDGE / reach).min(1.0));
        let shrink = if edges.is_empty() { 1.0 } else { shrink };
        let (source, level, length) = match self.reading {
            Reading::Distance(_) => (Source::Field, 0.0, unit),
            Reading::Soft { level, feather } => (Source::SoftField, level / feather, feather * unit),
        };
        let narrowed = |x: f64, y: f64| [x as f32, y as f32];
        let (origin, units) =
            (narrowed(tiles.center().x, tiles.center().y), (length * shrink).recip().min(f32::MAX.into()) as f32);
        let pixel = narrowed(pixel.width * shrink, pixel.height * shrink);
        put(words, FieldRecord { level: level as f32, origin, pixel, units, ..Default::default() });
        let seen = |point: Point| [point.x - centre.x, point.y - centre.y].map(|value| (value * shrink) as f32);
        let [near, precise] =
            [1.0, 1.5].map(|factor| Rect::from_center_size(centre, (2.0 * factor * reach, 2.0 * factor * reach)));
        for &TangentEdge { segment: whole, tangents: [mut tangent, _] } in edges {
            let mut edge = whole;
            // Far ends would cost precision.
            if !precise.contains_rect(whole.bounds()) {
                edge = whole.between(near.y0, near.y1).transposed().between(near.x0, near.x1).transposed();
                tangent += (edge.from - whole.from).turn_90() * whole.curvature;
                [Segment { to: edge.from, ..whole }, Segment { from: edge.to, ..whole }]
                    .iter()
                    .for_each(|rest| drop_edge(rest, rect, &mut wall));
            }
            let (along, curvature) = (narrowed(tangent.x, tangent.y), (edge.curvature / shrink) as f32);
            put(words, FieldEdge { a: seen(edge.from), b: seen(edge.to), along, curvature, padding: 0.0 });
        }
        cancel_pairs(&mut wall);
        for span in wall.chunks(2) {
            let [top, bottom] = [span.first(), span.get(1)].map(|y| y.map_or(FAR, |&y| seen(Point::new(0.0, y))[1]));
            put(words, FieldEdge { a: [-FAR, top], b: [-FAR, bottom], along: [0.0, 1.0], ..Default::default() });
        }
        let edges = (words.len() - index - FieldRecord::WORDS) / FieldEdge::WORDS;
        edit::<FieldRecord>(&mut words[index..]).edges = edges as u32;
        TileCell::One(source, index)
    }

    fn emit(&mut self, tiles: Rect, cell: TileCell) {
        self.grid.for_each_within(tiles.inflate(-1.0, -1.0), |spot| self.cells.push((spot, cell.clone())));
    }
}

/// From pixels to the working space.
#[inline]
fn stretched(rect: Rect, pixel: Size) -> Rect {
    Rect::new(rect.x0 * pixel.width, rect.y0 * pixel.height, rect.x1 * pixel.width, rect.y1 * pixel.height)
}

/// Notes the heights of an edge that does not enter `rect`, if it passes on the left.
#[inline]
fn drop_edge(edge: &Segment, rect: Rect, wall: &mut Vec<f64>) {
    let [from, to] = [edge.from.y, edge.to.y].map(|y| y.clamp(rect.y0, rect.y1));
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
