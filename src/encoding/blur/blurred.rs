//! The exact coverage of a region through a Gaussian, cut into tiles: see [`quadrature`].

use kurbo::{Point, Rect, Vec2};

use super::quadrature::{self, QuadratureNode};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::record::put;
use crate::base::runtime::{require, reserve};
use crate::base::tolerance::{
    BLUR_FLOOR, COARSEST_BLUR_FIT, FINEST_BLUR, FIT, FIT_OF_BLUR, SPECK_COVARIANCE, SPECK_END, SPECK_SIZE,
    SPECK_VARIANCE, THIN_REGION,
};
use crate::encoding::frame::{Cells, Emit, Grid, Settings, Spot, TileCell};
use crate::encoding::tile::{halves, whole_tiles};
use crate::geometry::{Builder, Figure, Geometry, Leaf, Segment, Winding, bounding_box, closed_boundary, leaf_within};
use crate::raster::BLUR_REACH;
use crate::records::{BlurTerm, BlurredRecord, Records, Source, Term};
use crate::scene::Call;

/// Tiles up to this many pixels across share their terms, if there are no more than so many, for the host and a shader.
const SHARED: [(f64, usize); 2] = [(64.0, 192), (96.0, 768)];
/// A cell is not halved below this many pixels. Finding its terms again would take longer than passing over some.
const SMALLEST_CELL: f64 = 32.0;

/// A draw's blur along x and y, in pixels, if it has one.
#[inline]
pub fn sigma(settings: &Settings, call: &Call, element: usize) -> Result<Option<Vec2>> {
    let blur = call.paint.blur.at(&call.dims, element);
    let [per_x, _, _, per_y, ..] = settings.view.to_pixels.as_coeffs().map(f64::abs);
    if blur * per_x.max(per_y) < FINEST_BLUR {
        return Ok(None);
    }
    let [x, y] = settings.view.sampling.map(|sampling| sampling.scale());
    if (blur * per_x / x).max(blur * per_y / y) > limits::BLUR {
        refuse!("blur={blur} is more than the limit of {} pixels, once converted from canvas units", limits::BLUR);
    }
    Ok(Some(Vec2::new((blur * per_x).max(0.1 * FINEST_BLUR), (blur * per_y).max(0.1 * FINEST_BLUR))))
}

pub struct Blurred {
    sigma: Vec2,
    /// The pixels that it reaches.
    bounds: Rect,
    form: Form,
}

enum Form {
    /// All of the area at one point. The blur is widened by the shape's own spread.
    Speck {
        at: Point,
        area: f64,
    },
    Edges {
        leaf: Leaf,
        is_thin: bool,
    },
}

impl Blurred {
    /// `None` if it is empty. With `band`, it is one side of a stroke so many pixels wide, and the other is subtracted.
    #[inline]
    pub fn new(settings: &Settings, geometry: &Geometry, sigma: Vec2, band: Option<f64>) -> Result<Option<Self>> {
        if let Some(speck) = band.is_none().then(|| Self::of_box(settings, geometry, sigma)).flatten() {
            return Ok(Some(speck));
        }
        let reach = sigma * BLUR_REACH;
        let view = settings.view.clip().inflate(reach.x, reach.y);
        let boundary = |tolerance| {
            let builder = Builder::new(view, settings.paths, settings.stop).with_tolerance(tolerance);
            let csg = builder.region(geometry, settings.view.to_pixels)?;
            closed_boundary(csg, view, settings.stop).map(|edges| (edges, builder.has_fitted()))
        };
        let allowed = |thickness: f64| (FIT_OF_BLUR * thickness.min(band.unwrap_or(f64::INFINITY))).max(FIT);
        let coarse = allowed(sigma.x.min(sigma.y).max(1.0)).min(COARSEST_BLUR_FIT);
        let (mut edges, is_fitted) = boundary(coarse)?;
        if is_fitted && allowed(thickness(&edges)) < coarse {
            edges = boundary(allowed(thickness(&edges)))?.0;
        }
        let mut leaf = Leaf { edges, rule: Winding::Simple, backdrop: 0 };
        let mut bounds = bounding_box(&leaf.edges);
        if !leaf.edges.is_empty() && !view.contains_rect(bounds) {
            leaf = leaf_within(&leaf, view);
            bounds = if leaf.backdrop == 1 { view } else { bounding_box(&leaf.edges) };
        }
        if leaf.edges.is_empty() && leaf.backdrop != 1 {
            return Ok(None);
        }
        let is_tiny = bounds.width() <= SPECK_SIZE * sigma.x && bounds.height() <= SPECK_SIZE * sigma.y;
        if let Some(speck) =
            (is_tiny && band.is_none()).then(|| Self::of_edges(&leaf.edges, bounds.center(), sigma)).flatten()
        {
            return Ok(Some(speck));
        }
        let thickness = if leaf.edges.is_empty() { f64::INFINITY } else { thickness(&leaf.edges) };
        let is_thin =
            thickness.min(band.unwrap_or(f64::INFINITY)) < (THIN_REGION.0 * sigma.x.max(sigma.y)).max(THIN_REGION.1);
        Ok(Some(Self { sigma, bounds: bounds.inflate(reach.x, reach.y), form: Form::Edges { leaf, is_thin } }))
    }

    /// A small disc, ellipse or box with sharp corners, from its moments in closed form.
    #[inline]
    fn of_box(settings: &Settings, geometry: &Geometry, sigma: Vec2) -> Option<Self> {
        let Geometry::Leaf(Figure::Box(shape), own) = geometry else { return None };
        let (transform, (width, height)) = (settings.view.to_pixels * *own, shape.rect.size().into());
        let (share, spread) = match shape.radius {
            0.0 => (1.0, 1.0 / 12.0),
            _ => shape.is_disc().then_some((std::f64::consts::FRAC_PI_4, 1.0 / 16.0))?,
        };
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (x, y) = (Vec2::new(a * width, c * height), Vec2::new(b * width, d * height));
        let variance = Vec2::new(x.hypot2(), y.hypot2()) * spread;
        let is_small =
            variance.x <= SPECK_VARIANCE * sigma.x * sigma.x && variance.y <= SPECK_VARIANCE * sigma.y * sigma.y;
        is_small.then(|| {
            Self::speck(transform * shape.rect.center(), share * x.cross(y).abs(), variance, x.dot(y) * spread, sigma)
        })?
    }

    /// Any tiny region, from its moments about `centre`.
    fn of_edges(edges: &[Segment], centre: Point, sigma: Vec2) -> Option<Self> {
        let mut sums = [0.0; 6];
        for edge in edges {
            quadrature::along(edge, 1, f64::INFINITY, 1.0, |at, weight| {
                let Vec2 { x, y } = at - centre;
                let integrands = [1.0, x / 2.0, y, x * x / 3.0, y * y, x * y / 2.0];
                sums.iter_mut().zip(integrands).for_each(|(sum, integrand)| *sum += weight * x * integrand);
            });
        }
        let [_, x, y, xx, yy, xy] = sums.map(|sum| sum / sums[0]);
        (sums[0] > 0.0).then(|| {
            Self::speck(centre + Vec2::new(x, y), sums[0], Vec2::new(xx - x * x, yy - y * y), xy - x * y, sigma)
        })?
    }

    #[inline]
    fn speck(at: Point, area: f64, variance: Vec2, covariance: f64, sigma: Vec2) -> Option<Self> {
        let is_upright = covariance.abs() <= SPECK_COVARIANCE * sigma.x * sigma.y && at.is_finite();
        let sigma = Vec2::new(
            (sigma.x * sigma.x + variance.x.max(0.0)).sqrt(),
            (sigma.y * sigma.y + variance.y.max(0.0)).sqrt(),
        );
        let reach = sigma * SPECK_END.0;
        is_upright.then(|| Self {
            sigma,
            bounds: Rect::from_points(at - reach, at + reach),
            form: Form::Speck { at, area },
        })
    }

    pub fn bytes(&self) -> usize {
        if let Form::Edges { leaf, .. } = &self.form { size_of_val(&leaf.edges[..]) } else { 0 }
    }

    /// Calls `emit` for each tile that it reaches, in order.
    #[inline]
    pub fn cells(&self, settings: &Settings, grid: &Grid, records: &mut Records, mut emit: impl Emit) {
        if !self.bounds.overlaps(grid.rect()) {
            return;
        }
        match self.form {
            Form::Speck { at, area } => {
                let peak = area * (0.4 / self.sigma.x).min(1.0) * (0.4 / self.sigma.y).min(1.0);
                let cell = self.store(
                    &[QuadratureNode { at, weight: area, term: Term::Dot }],
                    at.round(),
                    SPECK_END.1 * peak,
                    records,
                );
                grid.for_each_within(self.bounds, |spot| emit(records, spot, cell.clone()));
            }
            Form::Edges { ref leaf, is_thin } => {
                let mut cutter = BlurCutter { blurred: self, is_thin, settings, grid, records, cells: Cells::new() };
                cutter.cut(leaf, whole_tiles(self.bounds.intersect(settings.view.tiles())));
                let mut cells = cutter.cells;
                cells.sort_unstable_by_key(|cell| cell.0);
                cells.into_iter().for_each(|(spot, cell)| emit(records, spot, cell));
            }
        }
    }

    #[inline]
    fn store(&self, nodes: &[QuadratureNode], origin: Point, floor: f64, records: &mut Records) -> TileCell {
        let (terms, narrowed) = (nodes.len() as u32, |Vec2 { x, y }| [x as f32, y as f32]);
        let [corner, sigma] = [origin.to_vec2(), self.sigma].map(narrowed);
        let index = put(
            &mut records.words,
            BlurredRecord { terms, least: floor as f32, origin: corner, sigma, padding: [0.0; 2] },
        );
        for node in nodes {
            put(
                &mut records.words,
                BlurTerm { at: narrowed(node.at - origin), weight: node.weight as f32, term: node.term as u32 },
            );
        }
        TileCell::One(Source::Blurred, index)
    }
}

/// Twice the area over the perimeter, or 0 with no edges.
fn thickness(edges: &[Segment]) -> f64 {
    let Some(first) = edges.first() else { return 0.0 };
    let area: f64 = edges.iter().map(|edge| -edge.area_right(first.from.x)).sum();
    2.0 * area / edges.iter().map(|edge| edge.chord().length()).sum::<f64>()
}

struct BlurCutter<'a> {
    blurred: &'a Blurred,
    is_thin: bool,
    settings: &'a Settings<'a>,
    grid: &'a Grid,
    records: &'a mut Records,
    cells: Cells,
}

impl BlurCutter<'_> {
    /// The cuts depend on the region and the canvas alone, never on the work unit.
    fn cut(&mut self, whole: &Leaf, tiles: Rect) {
        if tiles.intersect(self.grid.rect()).is_zero_area() || self.settings.stop.check().is_err() {
            return;
        }
        if let Err(cause) =
            require("the edges", whole.edges.len() * (size_of::<Segment>() + 8 * size_of::<QuadratureNode>()))
        {
            return self.settings.stop.fail(cause);
        }
        let (&Blurred { sigma, bounds, .. }, side) = (self.blurred, tiles.size().max_side());
        let reach = sigma * BLUR_REACH;
        let (window, own) = (tiles.inflate(reach.x, reach.y), bounds.inflate(-reach.x, -reach.y));
        let part = (!window.contains_rect(own)).then(|| leaf_within(whole, window));
        let leaf = part.as_ref().unwrap_or(whole);
        if leaf.edges.is_empty() {
            return if leaf.backdrop == 1 {
                self.emit(tiles, |_, _| Some(TileCell::Solid))
            };
        }
        // Halves that are smaller than the blur would have nearly the same edges.
        let is_smallest = side <= SMALLEST_CELL.max(reach.x.min(reach.y));
        let shared = SHARED[usize::from(self.grid.sweeps_in_shader && !self.is_thin)];
        let may_share = side <= shared.0 && leaf.edges.len() <= shared.1 / 3;
        let nodes = (is_smallest || may_share)
            .then(|| quadrature::nodes(&leaf.edges, sigma, if self.is_thin { 3.0 } else { 1.0 }));
        match nodes.filter(|nodes| is_smallest || nodes.len() <= shared.1) {
            None => halves(tiles).into_iter().for_each(|half| self.cut(leaf, half)),
            Some(nodes) if self.is_thin => self.emit(tiles, |records, spot| {
                quadrature::sum(&nodes, sigma, spot).map(|values| TileCell::mask(records, &values))
            }),
            Some(nodes) => {
                if let Err(cause) = reserve("the edges", &mut self.records.words, nodes.len() + 2) {
                    return self.settings.stop.fail(cause);
                }
                let floor = (BLUR_FLOOR.1 * (0.4 * own.height() / sigma.y).min(1.0)).max(BLUR_FLOOR.0);
                let cell = self.blurred.store(&nodes, tiles.center(), floor, self.records);
                self.emit(tiles, |_, _| Some(cell.clone()));
            }
        }
    }

    fn emit(&mut self, tiles: Rect, mut cell: impl FnMut(&mut Records, Spot) -> Option<TileCell>) {
        self.grid.for_each_within(tiles.inflate(-1.0, -1.0), |spot| {
            self.cells.extend(cell(self.records, spot).map(|cell| (spot, cell)))
        });
    }
}
