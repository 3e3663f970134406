//! One render: what is to be encoded, and how.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use kurbo::Rect;

use super::distances::SceneDistances;
use super::draw;
use super::ink::Draw;
use super::part::Part;
use super::region::{Region, Regions};
use super::settings::Settings;
use super::texture::Reductions;
use super::work_unit::{Grid, View, WorkUnit};
use crate::base::array::Array;
use crate::base::color::{Rgba, working};
use crate::base::error::Result;
use crate::base::format::Format;
use crate::base::runtime::{Stop, lock};
use crate::geometry::edges::PathCache;
use crate::raster::SOFT_REACH;
use crate::raster::records::Antialias;
use crate::scene::{Call, Objects, Order, Picture, Run, Scene};

/// The most memory that goes to outlines which are needed again.
const CACHE_BYTES: usize = 192 << 20;
/// From this work on, a draw's regions are worth keeping.
const WORTH_KEEPING: u64 = 256;
/// Below this work, making a draw's edges takes little longer than finding that it is out of view.
const WORTH_BOUNDING: u64 = 4096;

pub struct Job<'a> {
    pub content: Content<'a>,
    pub images: Range<u32>,
    pub view: &'a View,
    pub antialias: Antialias,
    pub seamless: bool,
    pub linear_light: bool,
    pub format: Format,
    pub stop: &'a Stop,
    pub paths: PathCache,
    pub reductions: Reductions,
}

pub enum Content<'a> {
    Draws(Draws<'a>),
    /// A run's elements are strips of tiles.
    Distances(SceneDistances<'a>),
    /// One outline for each image, in pixels, to be painted white.
    Outlines(&'a [Region]),
}

pub struct Draws<'a> {
    scene: &'a Scene,
    pub(super) order: Order<'a>,
    cache: Mutex<Cache>,
    target: Target<'a>,
    texture_bytes: usize,
}

/// What the pixels of a scene stand for.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Colors,
    /// The id of the object on top. Draws that annotations do not see are left out.
    Ids(&'a Objects),
    /// Its label, in the same way.
    Labels,
}

impl Target<'_> {
    fn is_map(self) -> bool {
        !matches!(self, Self::Colors)
    }

    /// What a draw paints on a map.
    #[inline]
    fn number(self, call: &Call, run: &Run, element: usize) -> Option<f32> {
        match self {
            Self::Colors => None,
            Self::Ids(objects) => Some(objects.id(run.image, run.call, element as u32) as f32),
            Self::Labels => call.paint.label.as_ref().map(|labels| labels.at(&call.dims, element) as f32),
        }
    }
}

#[derive(Default)]
struct Cache {
    /// By call, element of the shape, stroke width and feather.
    regions: HashMap<(u32, usize, u64, u64), Arc<Regions>>,
    bytes: usize,
}

impl<'a> Content<'a> {
    pub fn draws(scene: &'a Scene, target: Target<'a>) -> Self {
        let texture_bytes = if target.is_map() { 0 } else { scene.texture_bytes() };
        Self::Draws(Draws { scene, order: Order::new(scene), cache: Mutex::default(), target, texture_bytes })
    }
}

impl Draws<'_> {
    pub(super) fn call(&self, run: &Run) -> &Call {
        &self.scene.calls()[run.call as usize]
    }

    /// Two threads may both work out what neither finds. Waiting instead could deadlock the pool.
    fn kept_regions(&self, settings: &Settings, run: &Run, element: usize) -> Result<Arc<Regions>> {
        let call = self.call(run);
        let [width, feather] =
            [&call.paint.stroke_width, &call.paint.feather].map(|a| a.at(&call.dims, element).to_bits());
        let key = (run.call, call.shape_element(element), width, feather);
        if let Some(regions) = lock(&self.cache).regions.get(&key) {
            return Ok(regions.clone());
        }
        let regions = Arc::new(Regions::of(settings, call, element, self.target.is_map())?);
        let mut cache = lock(&self.cache);
        if cache.bytes + regions.bytes() > CACHE_BYTES {
            *cache = Cache::default();
        }
        cache.bytes += regions.bytes();
        cache.regions.insert(key, regions.clone());
        Ok(regions)
    }
}

impl Job<'_> {
    pub fn result_bytes(&self) -> usize {
        self.images.len() * self.view.pixels() * self.format.pixel_bytes()
    }

    #[inline]
    fn settings(&self) -> Settings<'_> {
        let Self { view, antialias, seamless, linear_light, stop, ref paths, ref reductions, .. } = *self;
        Settings { view, antialias, seamless, linear_light, stop, paths, reductions }
    }

    /// The memory of all the stacks that it may show.
    pub fn texture_bytes(&self) -> usize {
        if let Content::Draws(draws) = &self.content { draws.texture_bytes } else { 0 }
    }

    /// Whether the engine cannot keep all the textures. Each draw then takes only the texels that it shows.
    fn crops_textures(&self, unit: &WorkUnit) -> bool {
        self.texture_bytes() > unit.resident_bytes / 8 * 7
    }

    /// The bytes of residents past which a draw list takes no more draws.
    pub(super) fn resident_budget(&self, unit: &WorkUnit) -> usize {
        // A seamless image cannot be painted in several lists.
        let is_divisible = !self.seamless || unit.images.len() > 1;
        if self.crops_textures(unit) && is_divisible { unit.resident_bytes / 16 } else { unit.resident_bytes }
    }

    /// Pixels that hold all that a draw can change.
    pub(super) fn rough_bounds(&self, call: &Call, element: usize) -> Option<Rect> {
        let [per_x, _, _, per_y, ..] = self.view.to_pixels.as_coeffs().map(f64::abs);
        let reach = call.band(element).map_or(0.0, |band| band.outer)
            + f64::from(SOFT_REACH) * call.paint.feather.at(&call.dims, element);
        let (geometry, then) = (call.geometry(element), self.view.to_pixels);
        let bounds = geometry.bounds_beside_long_operand(then).or_else(|| geometry.rough_bounds(then))?;
        Some(bounds.inflate(reach * per_x + 1.0, reach * per_y + 1.0))
    }

    /// Encodes from the front of `run` until the part has `bytes`, and leaves the rest of it.
    pub(super) fn encode(&self, run: &mut Run, unit: &WorkUnit, bytes: usize, part: &mut Part) -> Result<()> {
        let (grid, position) = (unit.grid(run.image), (run.image - self.images.start) as usize);
        let (settings, crops, budget) = (&self.settings(), self.crops_textures(unit), self.resident_budget(unit));
        let plain = match &self.content {
            Content::Draws(draws) if draws.target.is_map() && draws.call(run).paint.label.is_none() => {
                run.elements = 0..0;
                None
            }
            Content::Draws(draws) => {
                Some((draws.call(run), draws.target)).filter(|(call, _)| call.is_plain() && !crops)
            }
            _ => None,
        };
        while part.bytes() < bytes
            && part.records.residents.bytes < budget
            && let Some(element) = run.elements.next()
        {
            self.stop.check()?;
            if let Some((call, target)) = plain
                && (!call.is_used(element as usize)
                    || draw::encode_plain(
                        settings,
                        &Draw {
                            call,
                            element: element as usize,
                            number: target.number(call, run, element as usize),
                            window: None,
                        },
                        &grid,
                        part,
                    )
                    .is_some())
            {
                continue;
            }
            match &self.content {
                Content::Draws(draws) => self.encode_draw(draws, run, element as usize, &grid, crops, part)?,
                Content::Distances(all) => {
                    let (strip, height) = (element as i32, SceneDistances::strip_rows(self.view));
                    let rows = grid.rows.start.max(strip * height)..grid.rows.end.min((strip + 1) * height);
                    draw::encode_distances(settings, &*all.of(settings, run.image)?, rows, &grid, part);
                }
                Content::Outlines(regions) => draw::encode_white(settings, &regions[position], &grid, part),
            }
        }
        // A draw that saw the request may have left out tiles.
        self.stop.check()
    }

    #[inline(never)]
    fn encode_draw(
        &self,
        draws: &Draws,
        run: &Run,
        element: usize,
        grid: &Grid,
        crops: bool,
        part: &mut Part,
    ) -> Result<()> {
        let (call, settings) = (draws.call(run), &self.settings());
        if !call.is_used(element) || (call.paint.fill.is_none() && call.band(element).is_none()) {
            return Ok(());
        }
        let window = crops.then(|| self.rough_bounds(call, element).unwrap_or_default().intersect(grid.rect()));
        let draw = Draw { call, element, number: draws.target.number(call, run, element), window };
        if call.work >= WORTH_KEEPING {
            let misses = |bounds: Rect| bounds.is_finite() && !bounds.overlaps(grid.rect());
            let is_quick = call.work < WORTH_BOUNDING
                && settings.takes_edges()
                && matches!(call.paint.feather, Array::Scalar(0.0));
            if !is_quick && self.rough_bounds(call, element).is_none_or(misses) {
                return Ok(());
            }
            if let Some(regions) = Regions::of_crowd(settings, call, element, grid)? {
                return draw::encode(settings, &draw, &regions, grid, part);
            }
            let is_band = grid.rows.len() * crate::raster::records::TILE < self.view.rows.len();
            if is_band || call.draws > call.shape.dims().count() as u64 {
                return draw::encode(settings, &draw, &*draws.kept_regions(settings, run, element)?, grid, part);
            }
        }
        draw::encode(settings, &draw, &Regions::of(settings, call, element, draws.target.is_map())?, grid, part)
    }

    /// The premultiplied colour that an image starts from, unless it starts from a picture.
    pub fn background(&self, image: u32) -> Rgba {
        let scene = match &self.content {
            Content::Draws(Draws { scene, target: Target::Colors, .. }) => scene,
            Content::Draws(Draws { target: Target::Labels, .. }) => return [-1.0, -1.0, -1.0, 1.0],
            _ => return [0.0; 4],
        };
        let colors = scene.sheet().background.rgba.values();
        working(colors[if colors.len() == 1 { 0 } else { image as usize }], 1.0, self.linear_light)
    }

    /// The picture that images start from, with its width and height.
    pub fn picture(&self) -> Option<(&Picture, [usize; 2])> {
        let Content::Draws(Draws { scene, target: Target::Colors, .. }) = &self.content else { return None };
        Some((scene.sheet().picture.as_deref()?, [scene.sheet().width, scene.sheet().height]))
    }
}
