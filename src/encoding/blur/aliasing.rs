//! How crowded an image's edges are, which decides how fine the cells of its blur must be.
//!
//! A cell does not tell where in it an edge lies. Along a slanted edge the errors cancel, but along a level or upright
//! one they do not, and those of a grating add up. Hidden edges count too, so the answer errs toward finer cells.

use kurbo::{Point, Rect};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::base::tolerance::{CROWDING_FIT, LARGEST_BLUR_CELL};
use crate::encoding::frame::View;
use crate::geometry::{Builder, Geometry, PathCache, Segment, Tiling};
use crate::raster::convolve::{REACH, spread};
use crate::scene::{Call, Order, Run, Scene, chunks};

/// Within this sine of an axis, an edge's errors do not cancel under the blur.
const ALONG_AXIS: f64 = 0.08;
/// Nor do those at its ends, over this many cells.
const ENDS: f64 = 0.5;
/// Lengths are whole numbers of this many to a square's side, so their sums do not depend on the threads.
const STEPS: f64 = 1024.0;

pub struct Survey<'a> {
    scene: &'a Scene,
    order: Order<'a>,
    view: &'a View,
    stop: &'a Stop,
    paths: PathCache,
}

impl<'a> Survey<'a> {
    pub fn new(scene: &'a Scene, view: &'a View, stop: &'a Stop) -> Result<Self> {
        Ok(Self { scene, order: Order::new(scene)?, view, stop, paths: PathCache::default() })
    }

    /// The most edges that run along the axes through any square of four standard deviations.
    ///
    /// It is of the whole canvas, so that a region has the same cells.
    pub fn crowding(&self, image: u32, sigma: f64) -> Result<f64> {
        let mut runs = Vec::new();
        self.order.queued(image, &mut runs);
        let of_clips = self.of_clips(&runs, sigma)?;
        let chunks = chunks(runs, threads::available(), |run| self.scene.calls()[run.call as usize].work);
        let parts = threads::try_map(chunks, |runs| {
            let mut lengths = Lengths::new(self.view, sigma);
            for (call, element) in self.draws(&runs) {
                // A stroke's two sides run beside the shape's boundary.
                self.add(call.geometry(element), if call.band(element).is_some() { 2 } else { 1 }, &mut lengths)?;
            }
            Ok(lengths)
        })?;
        Ok(parts.into_iter().chain([of_clips]).reduce(Lengths::merged).map_or(0.0, |lengths| lengths.most()))
    }

    /// A clip counts once, however many draws share it.
    fn of_clips(&self, runs: &[Run], sigma: f64) -> Result<Lengths> {
        let (mut lengths, mut seen) = (Lengths::new(self.view, sigma), FxHashSet::default());
        for (call, element) in self.draws(runs) {
            if let Some(clip) = &call.paint.clip
                && let own = clip.dims().source(&call.dims, element)
                && seen.insert((clip.id(), own))
            {
                self.add(clip.element(own), 1, &mut lengths)?;
            }
        }
        Ok(lengths)
    }

    fn draws(&self, runs: &[Run]) -> impl Iterator<Item = (&Call, usize)> {
        let all = runs.iter().flat_map(|run| {
            run.elements.clone().map(|element| (&*self.scene.calls()[run.call as usize], element as usize))
        });
        all.filter(|&(call, element)| call.is_used(element))
    }

    fn add(&self, geometry: Geometry, times: u32, lengths: &mut Lengths) -> Result<()> {
        let builder = Builder::new(lengths.area, &self.paths, self.stop).with_tolerance(lengths.tolerance);
        let geometry = Tiling { needed: lengths.area, ..self.view.tiling() }.repeated(geometry)?;
        let region = builder.region(&geometry, self.view.to_pixels)?;
        region.for_each_leaf(&mut |leaf| leaf.edges.iter().for_each(|edge| lengths.add(edge, times)));
        Ok(())
    }
}

/// The length of edge along the axes in each square of two standard deviations.
struct Lengths {
    spread: f64,
    area: Rect,
    tolerance: f64,
    squares: FxHashMap<[i32; 2], u32>,
}

impl Lengths {
    fn new(view: &View, sigma: f64) -> Self {
        let (spread, area) = (spread(sigma), view.clip().inflate(REACH * sigma, REACH * sigma));
        // A power of two, so that images with different blurs share their fits.
        let tolerance = (CROWDING_FIT * LARGEST_BLUR_CELL * spread).log2().floor().exp2();
        Self { spread, area, tolerance, squares: FxHashMap::default() }
    }

    fn add(&mut self, edge: &Segment, times: u32) {
        let Rect { x0, y0, x1, y1 } = self.area;
        self.add_upright(edge, [y0, y1], times, Point::new);
        self.add_upright(&edge.transposed(), [x0, x1], times, |y, x| Point::new(x, y));
    }

    /// Adds the part of an edge that counts as upright, within some heights. `place` makes a point of its x and y.
    fn add_upright(&mut self, edge: &Segment, [top, bottom]: [f64; 2], times: u32, place: fn(f64, f64) -> Point) {
        // An edge is steepest at one of its ends.
        let [first, last] = edge.tangents().map(|tangent| tangent.x.abs());
        let (start, end) = if first <= last { (edge.from.y, edge.to.y) } else { (edge.to.y, edge.from.y) };
        let slack = ALONG_AXIS - first.min(last);
        let steep = if slack > 0.0 { slack / edge.curvature.abs() } else { 0.0 };
        let reach = steep.max(ENDS * LARGEST_BLUR_CELL * self.spread);
        let end = end.max(start - reach).min(start + reach);
        let (side, from, to) = (2.0 * self.spread, start.min(end).max(top), start.max(end).min(bottom));
        let pieces = ((to - from) / side).ceil();
        for piece in 0..pieces as u32 {
            let y = from + (to - from) * (f64::from(piece) + 0.5) / pieces;
            let at = place(edge.x_at(y), y);
            if self.area.contains(at) {
                let square = (at - self.area.origin()) / side;
                let sum = self.squares.entry([square.x as i32, square.y as i32]).or_default();
                *sum = sum.saturating_add(times * (STEPS * (to - from) / (side * pieces)).round() as u32);
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        for (square, length) in other.squares {
            let sum = self.squares.entry(square).or_default();
            *sum = sum.saturating_add(length);
        }
        self
    }

    /// The greatest sum of two by two squares, in edges that cross them.
    fn most(&self) -> f64 {
        let mut most = 0.0;
        for (&[x, y], &own) in &self.squares {
            // Each sum is found from its greatest square.
            if 4.0 * f64::from(own) > most {
                let length = |x, y| self.squares.get(&[x, y]).map_or(0.0, |&length| f64::from(length));
                for [u, v] in [[x - 1, y - 1], [x - 1, y + 1], [x + 1, y - 1], [x + 1, y + 1]] {
                    most = f64::max(most, f64::from(own) + length(u, y) + length(x, v) + length(u, v));
                }
            }
        }
        most / (2.0 * STEPS)
    }
}
