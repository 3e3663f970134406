//! True signed distances tile by tile: for soft edges, distance gradients and the distance itself.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use kurbo::{Affine, Point, Rect, Vec2};

use super::cells::Cell;
use super::primitive::{Placed, Primitive, box_record};
use super::work_unit::{Grid, Spot, View};
use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::geometry::Geometry;
use crate::geometry::polygons::{Field, TOLERANCE};
use crate::raster::records::{Action, Antialias, BoxRecord, Records, Source, TILE, TILE_PIXELS, pixel_index};
use crate::raster::{F, SOFT_REACH, normal_cdf};

/// Flattening for distances that are not turned into coverage.
const DISTANCE_TOLERANCE: f64 = 2e-3;
/// A larger box loses precision in f32.
const LARGEST_BOX: f64 = 2048.0;
/// Farther edges are measured in larger units, so that their squares fit in f32.
const FARTHEST_EDGE: f64 = 1e12;
/// The most samples along a pixel's side, in an engine and here.
const ENGINE_SAMPLES: f64 = 12.0;
const HOST_SAMPLES: usize = 32;

/// A region's signed distance, in the canvas's units.
pub enum DistanceField {
    Box(BoxRecord),
    Edges(EdgeField),
}

impl DistanceField {
    pub fn new(geometry: &Geometry, view: &View, stop: &Stop) -> Result<Self> {
        match closed_form(geometry, view, 1.0) {
            Some((record, _)) => Ok(Self::Box(record)),
            None => EdgeField::new(geometry, view, f64::INFINITY, DISTANCE_TOLERANCE, stop).map(Self::Edges),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Edges(edges) if edges.field.tree.is_empty())
    }

    /// What a step measures in one tile.
    pub(super) fn cell(&self, spot: Spot, records: &mut Records) -> Cell {
        match self {
            Self::Box(record) => {
                let (source, index) = Primitive::Box(*record, Source::Box).store(records);
                Cell::One(source, index)
            }
            Self::Edges(field) => {
                field.polygon(spot.rect(), records).lightened(records, spot, Antialias::Linear, Action::Measure)
            }
        }
    }
}

/// A box's record, in units of `length`, and its bounds in pixels.
fn closed_form(geometry: &Geometry, view: &View, length: f64) -> Option<(BoxRecord, Rect)> {
    let (shape, transform, scale) = geometry.as_round_box()?;
    let (transform, units) = (view.to_pixels * transform, scale / length);
    let (record, bounds) = (box_record(&shape, transform, units), shape.bounds(transform));
    let usable = |value: f32| (1e-12..1e12).contains(&value);
    let precise = bounds.size().max_side() <= 2.0 * LARGEST_BOX && bounds.center().to_vec2().hypot() < 1e6;
    (precise && usable(record.step_x[0].hypot(record.step_x[1])) && usable(record.step_y[0].hypot(record.step_y[1])))
        .then_some((record, bounds))
}

/// The soft edge of a box at distance `level`, if an engine can sample it finely enough.
pub fn soft_box(geometry: &Geometry, level: f64, feather: f64, view: &View) -> Option<Placed> {
    let (mut record, bounds) = closed_form(geometry, view, feather)?;
    let [per_x, _, _, per_y, ..] = view.to_pixels.as_coeffs().map(f64::abs);
    let (sigma, level) = (feather * per_x.min(per_y), level / feather);
    // A distance has kinks along the middle of a thin shape, and from each tight corner.
    let kinked = f64::from(record.radius) + level < 3.0;
    let thin = f64::from(record.half[0].min(record.half[1])) + level < 3.0;
    let samples = (if kinked { 8.0 / sigma.sqrt() } else { 3.0 / sigma }).ceil();
    if level.abs() > 1e6 || (samples > ENGINE_SAMPLES && (thin || sigma < 0.05)) {
        return None;
    }
    record.half = record.half.map(|half| half + level as f32);
    record.radius += level as f32;
    record.samples = samples.clamp(1.0, ENGINE_SAMPLES) as u32;
    let reach = (level + f64::from(SOFT_REACH)).max(0.0) * feather;
    let bounds = bounds.inflate(reach * per_x + 1.0, reach * per_y + 1.0);
    Some(Placed { primitive: Primitive::Box(record, Source::Soft), bounds, margin: SOFT_REACH })
}

/// Distances from an outline. Its working space is that of the pixels, stretched until circles are round.
pub struct EdgeField {
    field: Field,
    pixel: Vec2,
    bounds: Rect,
}

impl EdgeField {
    /// `reach`, in the canvas's units, is how far from the boundary distances are wanted.
    fn new(geometry: &Geometry, view: &View, reach: f64, tolerance: f64, stop: &Stop) -> Result<Self> {
        let [per_x, _, _, per_y, ..] = view.to_pixels.as_coeffs().map(f64::abs);
        let scale = per_x.max(per_y);
        let pixel = Vec2::new(scale / per_x, scale / per_y);
        let stretch = Affine::scale_non_uniform(pixel.x, pixel.y);
        let (into, clip) = (stretch * view.to_pixels, stretch.transform_rect_bbox(view.clip()));
        let bounds = geometry.rough_bounds(view.to_pixels).unwrap_or_default();
        let bounds = bounds.inflate(reach * per_x + 1.0, reach * per_y + 1.0);
        Ok(Self { field: Field::new(geometry, into, clip, reach * scale, tolerance, stop)?, pixel, bounds })
    }

    pub fn for_soft_edge(geometry: &Geometry, view: &View, level: f64, feather: f64, stop: &Stop) -> Result<Self> {
        Self::new(geometry, view, level.abs() + f64::from(SOFT_REACH) * feather, TOLERANCE, stop)
    }

    fn working(&self, area: Rect) -> Rect {
        Affine::scale_non_uniform(self.pixel.x, self.pixel.y).transform_rect_bbox(area)
    }

    /// A polygon for the distances at the centres of 16 x 16 cells that fill `area`.
    fn polygon(&self, area: Rect, records: &mut Records) -> Cell {
        let area = self.working(area);
        let (tree, pitch) = (&self.field.tree, area.size() / TILE as f64);
        let edges = tree.candidates(area.inflate(-pitch.width / 2.0, -pitch.height / 2.0));
        let row_inside = |row: usize| {
            let mut bits = 0u32;
            tree.crossings(area.y0 + (row as f64 + 0.5) * pitch.height, area.x1, |x| {
                bits ^= 0xffff << ((x - area.x0) / pitch.width + 0.5).clamp(0.0, TILE as f64) as u32;
            });
            f32::from(bits as u16)
        };
        let crossed = edges.iter().any(|&(a, b)| area.overlaps(Rect::from_points(a, b)));
        let rows: [f32; TILE] = if crossed { std::array::from_fn(row_inside) } else { [row_inside(0); TILE] };
        let index = records.words.len();
        let relative = |point: Point| point - area.origin();
        let shrink = edges.first().map_or(1.0, |edge| (FARTHEST_EDGE / relative(edge.0).hypot()).min(1.0));
        // With no edges, the distance must come out far in any units.
        let units = if edges.is_empty() { 1.0 } else { (self.field.scale * shrink).recip().min(f32::MAX.into()) };
        records
            .words
            .push([edges.len() as f64, pitch.width * shrink, pitch.height * shrink, units].map(|value| value as f32));
        records.words.extend_from_slice(rows.as_chunks().0);
        let edges = edges.into_iter().map(|(a, b)| [relative(a).x, relative(a).y, relative(b).x, relative(b).y]);
        records.words.extend(edges.map(|edge| edge.map(|value| (value * shrink) as f32)));
        Cell::One(Source::Polygon, index)
    }

    /// Whether the soft edge at `level` has ended over all of `area`: `Some(true)` if on the inside.
    fn side(&self, area: Rect, level: f64, feather: f64) -> Option<bool> {
        let (area, scale) = (self.working(area), self.field.scale);
        let reach = f64::from(SOFT_REACH) * feather * scale + area.size().to_vec2().hypot() / 2.0;
        let distance =
            self.field.tree.signed_distance(area.center(), 2.0 * reach + level.abs() * scale) - level * scale;
        (distance.abs() >= reach).then_some(distance < 0.0)
    }

    /// Masks of the soft edge at distance `level`.
    pub(super) fn soft_cells(
        &self,
        (level, feather): (f64, f64),
        grid: &Grid,
        stop: &Stop,
        records: &mut Records,
        mut emit: impl FnMut(&mut Records, Spot, Cell),
    ) {
        let mut spots = Vec::new();
        grid.for_each_within(self.bounds, |spot| spots.push(spot));
        let tiles = threads::map(spots, |spot| match self.side(spot.rect(), level, feather) {
            None if stop.check().is_ok() => Some((spot, Some(Box::new(self.soft_tile(spot, level, feather))))),
            Some(true) => Some((spot, None)),
            _ => None,
        });
        for (spot, values) in tiles.into_iter().flatten() {
            let cell = values.map_or(Cell::Solid, |values| Cell::mask(records, &values));
            emit(records, spot, cell);
        }
    }

    /// Averages samples over each pixel, as `raster::distance::soft_box` does.
    fn soft_tile(&self, spot: Spot, level: f64, feather: f64) -> [f32; TILE_PIXELS] {
        let sigma = feather * self.field.scale / self.pixel.x.max(self.pixel.y);
        let samples = ((8.0 / sigma.sqrt()).ceil().min(HOST_SAMPLES as f64) as usize).next_power_of_two();
        let pitch2 = (self.pixel / (self.field.scale * samples as f64)).hypot2();
        let sharpness = -(feather * feather + pitch2 / 24.0).sqrt().recip();
        let (mut sums, mut scratch, side) = ([0.0; TILE_PIXELS], Records::default(), TILE as f64 / samples as f64);
        for (column, row) in (0..samples * samples).map(|piece| (piece % samples, piece / samples)) {
            let area = Rect::from_origin_size(
                spot.rect().origin() + Vec2::new(column as f64, row as f64) * side,
                (side, side),
            );
            let alphas = match self.side(area, level, feather) {
                Some(false) => continue,
                Some(true) => [1.0; TILE_PIXELS],
                None => {
                    scratch.words.clear();
                    let distances =
                        self.polygon(area, &mut scratch).values(&scratch, spot, Antialias::Linear, Action::Measure);
                    soften(distances.map(|distance| ((f64::from(distance) - level) * sharpness) as f32))
                }
            };
            for (x, y) in (0..TILE_PIXELS).map(|sample| (sample % TILE, sample / TILE)) {
                sums[pixel_index((column * TILE + x) / samples, (row * TILE + y) / samples)] +=
                    alphas[pixel_index(x, y)];
            }
        }
        sums.map(|sum| sum / (samples * samples) as f32)
    }
}

fn soften(mut values: [f32; TILE_PIXELS]) -> [f32; TILE_PIXELS] {
    dispatch!(Level::new(), simd => {
        for streams in values.as_chunks_mut::<16>().0 {
            normal_cdf(F::load_array(simd, *streams)).store_array(streams);
        }
    });
    values
}
