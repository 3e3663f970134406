//! One render: what is to be lowered, and how.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use kurbo::Rect;

use super::draw;
use super::field::DistanceField;
use super::ink::Draw;
use super::part::Part;
use super::region::{Region, Regions};
use super::window::{Grid, View, Window};
use crate::base::array::Array;
use crate::base::color::{Rgba, working};
use crate::base::error::Result;
use crate::base::format::Format;
use crate::base::runtime::{Stop, lock, threads};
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
}

pub enum Content<'a> {
    Draws(Draws<'a>),
    /// One field for each image. A run's elements are rows of tiles.
    Distances(&'a [DistanceField]),
    /// One outline for each image, in pixels, to be painted white.
    Outlines(&'a [Region]),
}

pub struct Draws<'a> {
    scene: &'a Scene,
    order: Order<'a>,
    cache: Mutex<Cache>,
    paths: PathCache,
    /// If given, each draw that annotations see is painted with its id as a grey, and nothing else is.
    ids: Option<&'a Objects>,
}

#[derive(Default)]
struct Cache {
    /// By call, element of the shape, stroke width and feather.
    regions: HashMap<(u32, usize, u64, u64), Arc<Regions>>,
    bytes: usize,
}

impl<'a> Content<'a> {
    pub fn draws(scene: &'a Scene, ids: Option<&'a Objects>) -> Self {
        Self::Draws(Draws {
            scene,
            order: Order::new(scene),
            cache: Mutex::default(),
            paths: PathCache::default(),
            ids,
        })
    }
}

impl Draws<'_> {
    fn call(&self, run: &Run) -> &Call {
        &self.scene.calls()[run.call as usize]
    }

    /// Two threads may both work out what neither finds. Waiting instead could deadlock the pool.
    fn kept_regions(&self, job: &Job, run: &Run, element: usize) -> Result<Arc<Regions>> {
        let call = self.call(run);
        let [width, feather] =
            [&call.paint.stroke_width, &call.paint.feather].map(|a| a.at(&call.dims, element).to_bits());
        let key = (run.call, call.shape_element(element), width, feather);
        if let Some(regions) = lock(&self.cache).regions.get(&key) {
            return Ok(regions.clone());
        }
        let regions = Arc::new(Regions::of(job, call, element, self.ids.is_some())?);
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

    /// Whether regions can stay edges and a tree. The other kinds of coverage need their polygons.
    pub(super) fn takes_edges(&self) -> bool {
        self.antialias == Antialias::Exact && !self.seamless
    }

    pub(super) fn paths(&self) -> Option<&PathCache> {
        if let Content::Draws(draws) = &self.content { Some(&draws.paths) } else { None }
    }

    /// What there is to lower in a window, from the bottom up.
    pub fn runs(&self, window: &Window) -> Vec<Run> {
        let rows = window.tile_rows();
        let elements = match &self.content {
            Content::Draws(draws) => return draws.order.stacked(window.images.clone()),
            Content::Distances(_) => rows.start as u32..rows.end as u32,
            Content::Outlines(_) => 0..1,
        };
        window.images.clone().map(|image| Run { image, call: 0, elements: elements.clone() }).collect()
    }

    /// The runs of windows that lie one below another in one image, each with only the draws that may reach it.
    pub fn runs_of_bands(&self, bands: &[Window]) -> Result<Vec<Vec<Run>>> {
        let Content::Draws(draws) = &self.content else {
            return Ok(bands.iter().map(|band| self.runs(band)).collect());
        };
        let chunks = self.chunks(self.runs(&bands[0]), 4 * threads::available());
        let sorted = threads::try_map(chunks, |chunk| {
            let mut lists = vec![Vec::new(); bands.len()];
            for run in chunk {
                let call = draws.call(&run);
                for element in run.elements.clone().filter(|&element| call.is_used(element as usize)) {
                    self.stop.check()?;
                    let Some(bounds) = self.rough_bounds(call, element as usize) else { continue };
                    // Bounds that are not finite must reach a window, where they are reported.
                    let first = bands.partition_point(|band| (band.rows.end as f64) < bounds.y0);
                    let end =
                        bands.len() - bands.iter().rev().take_while(|band| band.rows.start as f64 > bounds.y1).count();
                    lists[first..end.max(first)]
                        .iter_mut()
                        .for_each(|list| Run::push_draw(list, run.image, run.call, element));
                }
            }
            Ok(lists)
        })?;
        let mut lists = vec![Vec::new(); bands.len()];
        for chunk in sorted {
            lists.iter_mut().zip(chunk).for_each(|(list, runs)| list.extend(runs));
        }
        Ok(lists)
    }

    /// Pixels that hold all that a draw can change.
    fn rough_bounds(&self, call: &Call, element: usize) -> Option<Rect> {
        let [per_x, _, _, per_y, ..] = self.view.to_pixels.as_coeffs().map(f64::abs);
        let reach = call.band(element).map_or(0.0, |band| band.outer)
            + f64::from(SOFT_REACH) * call.paint.feather.at(&call.dims, element);
        let (geometry, then) = (call.geometry(element), self.view.to_pixels);
        let bounds = geometry.bounds_beside_long_operand(then).or_else(|| geometry.rough_bounds(then))?;
        Some(bounds.inflate(reach * per_x + 1.0, reach * per_y + 1.0))
    }

    fn work(&self, run: &Run) -> u64 {
        match &self.content {
            Content::Draws(draws) => draws.call(run).work,
            Content::Distances(_) | Content::Outlines(_) => self.view.columns.len() as u64,
        }
    }

    /// Splits runs into at most about `most` lists of equal work, none too small to be worth a thread.
    pub(super) fn chunks(&self, runs: Vec<Run>, most: usize) -> Vec<Vec<Run>> {
        let total: u64 = runs.iter().map(|run| self.work(run) * run.elements.len() as u64).sum();
        split(runs, total.div_ceil(most as u64).max(1024), |run| self.work(run))
    }

    /// Lowers from the front of `run` until the part has `bytes`, and leaves the rest of it.
    pub(super) fn lower(&self, run: &mut Run, window: &Window, bytes: usize, part: &mut Part) -> Result<()> {
        let (grid, position) = (window.grid(run.image), (run.image - self.images.start) as usize);
        let plain = match &self.content {
            Content::Draws(draws @ Draws { ids: None, .. }) => Some(draws.call(run)).filter(|call| call.is_plain()),
            _ => None,
        };
        while part.bytes() < bytes
            && let Some(element) = run.elements.next()
        {
            self.stop.check()?;
            if let Some(call) = plain
                && (!call.is_used(element as usize)
                    || draw::lower_plain(self, &Draw { call, element: element as usize, id: None }, &grid, part)
                        .is_some())
            {
                continue;
            }
            match &self.content {
                Content::Draws(draws) => self.lower_draw(draws, run, element as usize, &grid, part)?,
                Content::Distances(fields) => draw::lower_distances(&fields[position], element as i32, &grid, part),
                Content::Outlines(regions) => draw::lower_white(self, &regions[position], &grid, part),
            }
        }
        // A draw that saw the request may have left out tiles.
        self.stop.check()
    }

    #[inline(never)]
    fn lower_draw(&self, draws: &Draws, run: &Run, element: usize, grid: &Grid, part: &mut Part) -> Result<()> {
        let call = draws.call(run);
        let unseen = draws.ids.is_some() && call.paint.label.is_none();
        if unseen || !call.is_used(element) || (call.paint.fill.is_none() && call.band(element).is_none()) {
            return Ok(());
        }
        let id = draws.ids.map(|objects| objects.id(run.image, run.call, element as u32));
        let draw = Draw { call, element, id };
        if call.work >= WORTH_KEEPING {
            let misses = |bounds: Rect| bounds.is_finite() && !bounds.overlaps(grid.rect());
            let is_quick =
                call.work < WORTH_BOUNDING && self.takes_edges() && matches!(call.paint.feather, Array::Scalar(0.0));
            if !is_quick && self.rough_bounds(call, element).is_none_or(misses) {
                return Ok(());
            }
            if let Some(regions) = Regions::of_crowd(self, call, element, grid)? {
                draw::lower(self, &draw, &regions, grid, part);
                return Ok(());
            }
            let is_band = grid.rows.len() * crate::raster::records::TILE < self.view.rows.len();
            if is_band || call.draws > call.shape.dims().count() as u64 {
                draw::lower(self, &draw, &*draws.kept_regions(self, run, element)?, grid, part);
                return Ok(());
            }
        }
        draw::lower(self, &draw, &Regions::of(self, call, element, id.is_some())?, grid, part);
        Ok(())
    }

    /// The premultiplied colour that an image starts from, unless it starts from a picture.
    pub fn background(&self, image: u32) -> Rgba {
        let Content::Draws(Draws { scene, ids: None, .. }) = &self.content else { return [0.0; 4] };
        let colors = scene.sheet().background.rgba.values();
        working(colors[if colors.len() == 1 { 0 } else { image as usize }], 1.0, self.linear_light)
    }

    /// The picture that images start from, with its width and height.
    pub fn picture(&self) -> Option<(&Picture, [usize; 2])> {
        let Content::Draws(Draws { scene, ids: None, .. }) = &self.content else { return None };
        Some((scene.sheet().picture.as_deref()?, [scene.sheet().width, scene.sheet().height]))
    }
}

/// Splits runs into lists that each weigh about `share`.
pub fn split(runs: Vec<Run>, share: u64, weight: impl Fn(&Run) -> u64) -> Vec<Vec<Run>> {
    let (mut chunks, mut room): (Vec<Vec<Run>>, u64) = (Vec::new(), 0);
    for mut run in runs {
        while !run.elements.is_empty() {
            if room == 0 {
                chunks.push(Vec::new());
                room = share;
            }
            let (start, each) = (run.elements.start, weight(&run).max(1));
            let count = room.div_ceil(each).min(run.elements.len() as u64);
            run.elements.start += count as u32;
            room = room.saturating_sub(count * each);
            chunks
                .last_mut()
                .into_iter()
                .for_each(|chunk| chunk.push(Run { elements: start..run.elements.start, ..run }));
        }
    }
    chunks
}
