//! Discs and boxes that the engines handle in closed form.

use kurbo::{Affine, Rect};

use crate::base::record::put;
use crate::base::tolerance::{ROUNDING, SMALLEST_PRIMITIVE, SQUARE_PIXELS};
use crate::encoding::frame::{Emit, Grid, Spot, TileBlock, TileCell, View, pixels_over};
use crate::geometry::{Geometry, RoundedBox, greater, similarity_scale, stretches};
use crate::raster::SOFT_REACH;
use crate::records::{Anchored, BoxRecord, Disc, Records, Source, TILE};

/// Larger or flatter ones lose precision in f32, and become edges.
const LARGEST_DISC: f64 = 512.0;
const LARGEST_BOX: f64 = 192.0;
const FLATTEST_BOX: f64 = 32.0;
const LARGEST_MEASURED_BOX: f64 = 2048.0;
/// The width and the height together.
const LARGEST_BLOCK: f64 = 112.0;
const HALF_TILE: f32 = TILE as f32 / 2.0;
/// Along each side of a pixel, for a soft box.
const MAX_BOX_SAMPLES: f64 = 12.0;

#[derive(Clone, Copy)]
pub enum Primitive {
    Disc(Disc),
    Box(BoxRecord, Source),
}

/// A primitive, and the pixels that it may touch.
#[derive(Clone, Copy)]
pub struct PlacedPrimitive {
    pub primitive: Primitive,
    pub bounds: Rect,
    /// How far from the boundary, in the primitive's units, coverage is neither 0 nor 1.
    pub margin: f32,
}

/// The record of a box whose frame has `units` for each of the shape's own.
#[inline(always)]
fn box_record(shape: &RoundedBox, transform: Affine, units: f64) -> BoxRecord {
    let centre = transform * shape.rect.center();
    let [a, b, c, d, ..] = transform.as_coeffs();
    let factor = units / transform.determinant();
    BoxRecord {
        centre: Anchored::new(centre.x, centre.y),
        step_x: [(d * factor) as f32, (-b * factor) as f32],
        step_y: [(-c * factor) as f32, (a * factor) as f32],
        half: [(shape.rect.width() / 2.0 * units) as f32, (shape.rect.height() / 2.0 * units) as f32],
        radius: (shape.radius * units) as f32,
        samples: 0,
    }
}

/// A box's record, in units of `length`, and its bounds in pixels.
pub fn measured_box(geometry: &Geometry, view: &View, length: f64) -> Option<(BoxRecord, Rect)> {
    let (shape, transform, scale) = geometry.as_round_box()?;
    let (transform, units) = (view.to_pixels * transform, scale / length);
    let (record, bounds) = (box_record(&shape, transform, units), shape.bounds(transform));
    let usable = |value: f32| (1e12f32.recip()..1e12).contains(&value);
    let precise = bounds.size().max_side() <= 2.0 * LARGEST_MEASURED_BOX && bounds.center().to_vec2().hypot() < 1e6;
    (precise && usable(record.step_x[0].hypot(record.step_x[1])) && usable(record.step_y[0].hypot(record.step_y[1])))
        .then_some((record, bounds))
}

/// The soft edge of a box at distance `level`, if pixels are square and the same few samples will do for each.
pub fn soft_box(geometry: &Geometry, level: f64, feather: f64, view: &View) -> Option<PlacedPrimitive> {
    let (mut record, bounds) = measured_box(geometry, view, feather)?;
    let [per_x, _, _, per_y, ..] = view.to_pixels.as_coeffs().map(f64::abs);
    let (sigma, level) = (feather * per_x.min(per_y), level / feather);
    // A distance has kinks along the middle of a thin shape, and from each tight corner.
    let kinked = f64::from(record.radius) + level < 3.0;
    let thin = f64::from(record.half[0].min(record.half[1])) + level < 3.0;
    let samples = (if kinked { 8.0 / sigma.sqrt() } else { 3.0 / sigma }).ceil();
    if level.abs() > 1e6
        || (per_x - per_y).abs() > SQUARE_PIXELS * per_x
        || (samples > MAX_BOX_SAMPLES && (thin || sigma < 0.05))
    {
        return None;
    }
    record.half = record.half.map(|half| half + level as f32);
    record.radius += level as f32;
    record.samples = samples.clamp(1.0, MAX_BOX_SAMPLES) as u32;
    let reach = (level + f64::from(SOFT_REACH)).max(0.0) * feather;
    let bounds = bounds.inflate(reach * per_x + 1.0, reach * per_y + 1.0);
    Some(PlacedPrimitive { primitive: Primitive::Box(record, Source::Soft), bounds, margin: SOFT_REACH })
}

impl PlacedPrimitive {
    #[inline(always)]
    pub fn disc(shape: &RoundedBox, transform: Affine, margin: f64) -> Option<Self> {
        let radius = shape.radius * shape.is_disc().then(|| similarity_scale(transform))??;
        let centre = transform * shape.rect.center();
        ((SMALLEST_PRIMITIVE..=LARGEST_DISC).contains(&radius) && centre.is_finite()).then(|| Self {
            primitive: Primitive::Disc(Disc {
                centre: Anchored::new(centre.x, centre.y),
                radius: radius as f32,
                padding: 0.0,
            }),
            bounds: Rect::from_points(centre, centre).inflate(radius + margin, radius + margin),
            margin: margin as f32,
        })
    }

    /// Only a box that is not squashed has distances, which a margin asks for, and corners that are arcs.
    #[inline(always)]
    pub fn rounded_box(shape: &RoundedBox, transform: Affine, margin: f64) -> Option<Self> {
        let (most, least) = stretches(transform);
        let flatness = if margin > 0.0 || shape.radius > 0.0 { 1.0 + ROUNDING } else { FLATTEST_BOX };
        let half = greater(shape.rect.width(), shape.rect.height()) / 2.0 * most;
        let bounds = shape.bounds(transform).inflate(margin, margin);
        let fits = (SMALLEST_PRIMITIVE..=LARGEST_BOX).contains(&half) && most <= flatness * least;
        (fits && bounds.is_finite() && transform.determinant().is_normal()).then(|| Self {
            primitive: Primitive::Box(box_record(shape, transform, most), Source::Box),
            bounds,
            margin: margin as f32,
        })
    }

    #[inline(always)]
    pub fn cells(&self, grid: &Grid, records: &mut Records, mut emit: impl Emit) {
        let mut stored = None;
        grid.for_each_within(
            self.bounds,
            #[inline(always)]
            |spot| {
                if let Some(cell) = self.cell(spot, &mut stored, records) {
                    emit(records, spot, cell);
                }
            },
        );
    }

    /// Unless it is so large that many of its tiles are empty or solid.
    #[inline(always)]
    pub fn block(&self, grid: &Grid, records: &mut Records) -> Option<TileBlock> {
        let is_small = self.bounds.width() + self.bounds.height() <= LARGEST_BLOCK;
        let tiles =
            (grid.sweeps_in_shader && self.margin == 0.0 && is_small).then(|| grid.within(pixels_over(self.bounds)))?;
        let (source, index) = if tiles.is_empty() { (Source::Solid, 0) } else { self.primitive.store(records) };
        Some(TileBlock { tiles, source, index })
    }

    /// What it is in one tile. Its record is written when first needed, and then kept in `stored`.
    #[inline(always)]
    pub fn cell(&self, spot: Spot, stored: &mut Option<(Source, usize)>, records: &mut Records) -> Option<TileCell> {
        let (nearest, farthest) = self.primitive.distances(spot);
        if farthest <= -self.margin {
            return Some(TileCell::Solid);
        }
        let (source, index) =
            (nearest <= self.margin).then(|| *stored.get_or_insert_with(|| self.primitive.store(records)))?;
        Some(TileCell::One(source, index))
    }
}

impl Primitive {
    #[inline(always)]
    pub fn store(&self, records: &mut Records) -> (Source, usize) {
        match *self {
            Self::Disc(disc) => {
                records.discs.push(disc);
                (Source::Disc, records.discs.len() - 1)
            }
            Self::Box(shape, source) => (source, put(&mut records.words, shape)),
        }
    }

    /// Bounds on the signed distance over a tile, in the primitive's units.
    #[inline(always)]
    fn distances(&self, spot: Spot) -> (f32, f32) {
        let (beyond, reach, radius) = match self {
            Self::Disc(disc) => {
                (disc.centre.to(spot.origin()).map(|at| (at + HALF_TILE).abs()), [HALF_TILE; 2], disc.radius)
            }
            Self::Box(shape, _) => {
                let [x, y] = shape.centre.to(spot.origin()).map(|at| at + HALF_TILE);
                let beyond = |axis: usize| {
                    (x * shape.step_x[axis] + y * shape.step_y[axis]).abs() - (shape.half[axis] - shape.radius)
                };
                let reach = |axis: usize| HALF_TILE * (shape.step_x[axis].abs() + shape.step_y[axis].abs());
                ([beyond(0), beyond(1)], [reach(0), reach(1)], shape.radius)
            }
        };
        // A comparison is quicker than `max`, which has to mind NaN.
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let distance = |x: f32, y: f32| {
            (larger(x, 0.0).powi(2) + larger(y, 0.0).powi(2)).sqrt() - larger(-larger(x, y), 0.0) - radius
        };
        (distance(beyond[0] - reach[0], beyond[1] - reach[1]), distance(beyond[0] + reach[0], beyond[1] + reach[1]))
    }
}
