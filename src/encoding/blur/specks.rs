//! The draws that are small beside the cells of a picture's blur.
//!
//! A cell's mean does not tell where in it a draw lies, so a speck or a hairline would move to its middle. Blurred by
//! about half a cell, it shares its light among the cells round it and keeps its centroid. That blends rightly only where no
//! other draw's edge is near, so those are looked for first.

use kurbo::{Point, Rect, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blurred;
use crate::base::error::Result;
use crate::base::runtime::{Stop, collected, threads};
use crate::base::tolerance::FAINT_SPECKS;
use crate::encoding::frame::{Settings, View};
use crate::geometry::{Builder, Geometry, PathCache};
use crate::raster::convolve::Sampling;
use crate::scene::{Blend, Call, Order, Scene};

/// A speck's blur, in cells. It leaves its centroid within 0.006 of a cell, and lowers its blurred peak by 1.3%.
const SIGMA: f64 = 0.45;
/// A draw is a speck up to this many cells in width or in height.
const LARGEST: f64 = 4.0;
/// Draws are looked for in squares of this many cells, which is as far as that blur reaches.
const SQUARE: f64 = 2.0;

/// The call and the element of each in one image.
pub type Specks = FxHashSet<(u32, u32)>;

/// The blur of a speck, in cells.
pub fn sigma(settings: &Settings, call: &Call, element: usize) -> Result<Vec2> {
    let own = blurred::sigma(settings, call, element)?.unwrap_or_default();
    Ok(Vec2::new(own.x.max(SIGMA), own.y.max(SIGMA)))
}

/// For each image that has a sampling. They are those of the whole canvas, so that a region has the same.
pub fn find(scene: &Scene, view: &View, samplings: &[Option<Sampling>], stop: &Stop) -> Result<Vec<Specks>> {
    if samplings.is_empty() {
        return Ok(Vec::new());
    }
    let (order, paths) = (Order::new(scene)?, PathCache::default());
    threads::try_map(collected("the images", (0..samplings.len() as u32).zip(samplings))?, |(image, &sampling)| {
        let Some(sampling) = sampling else { return Ok(Specks::default()) };
        let mut search =
            Search { view: view.sampled([sampling; 2]), hidden: FxHashMap::default(), paths: &paths, stop };
        let runs = order.stacked(image..image + 1)?;
        let draws = runs.iter().rev().flat_map(|run| run.elements.clone().rev().map(|element| (run.call, element)));
        let draws = draws.map(|(call, element)| ((call, element), &*scene.calls()[call as usize], element as usize));
        search.run(draws.filter(|&(_, call, element)| call.is_used(element)))
    })
}

struct Search<'a> {
    view: View,
    /// The area that specks hide in each square. It is infinite where another draw has an edge.
    hidden: FxHashMap<[i32; 2], f32>,
    paths: &'a PathCache,
    stop: &'a Stop,
}

impl Search<'_> {
    /// Takes the draws from the top down.
    fn run<'a>(&mut self, draws: impl Iterator<Item = ((u32, u32), &'a Call, usize)> + Clone) -> Result<Specks> {
        if !draws.clone().any(|(_, call, element)| self.bounds(call, element).is_some()) {
            return Ok(Specks::default());
        }
        let (mut specks, mut dense, mut clips) = (Specks::default(), Vec::new(), FxHashSet::default());
        for (key, call, element) in draws {
            self.stop.check()?;
            let hides = call.paint.blend != Blend::Add;
            if let Some(clip) = &call.paint.clip
                && hides
                && clips.insert((clip.id(), clip.dims().source(&call.dims, element)))
            {
                self.add_edges(call.clip(element, &self.view.tiling())?)?;
            }
            let Some(bounds) = self.bounds(call, element) else {
                if hides {
                    self.add_edges(Some(self.view.tiling().repeated(call.painted_region(element))?))?;
                    self.add_edges(call.band(element).map(|_| call.geometry(element)))?;
                }
                continue;
            };
            let is_clear = self.is_clear(bounds, 0.0)?;
            let each = if hides { (bounds.width().min(SQUARE) * bounds.height().min(SQUARE)) as f32 } else { 0.0 };
            let own: Vec<_> = if hides { self.squares(bounds)?.collect() } else { Vec::new() };
            own.iter().for_each(|&square| *self.hidden.entry(square).or_default() += each);
            match (is_clear, each <= FAINT_SPECKS) {
                (true, true) => drop(specks.insert(key)),
                (true, false) => dense.push((key, bounds, each * own.len() as f32)),
                _ => {}
            }
        }
        // One that hides what is under it must be clear of the edges there too.
        for (key, bounds, own) in dense {
            specks.extend(self.is_clear(bounds, own * 1.0001)?.then_some(key));
        }
        Ok(specks)
    }

    /// Those of a draw, if it is small enough for a speck and has nothing to spread it.
    fn bounds(&self, call: &Call, element: usize) -> Option<Rect> {
        let [per_x, _, _, per_y, ..] = self.view.to_pixels.as_coeffs().map(f64::abs);
        let is_sharp = call.is_flat(element) && call.paint.blur.at(&call.dims, element) * per_x.min(per_y) < SIGMA;
        let bounds = is_sharp.then(|| call.painted_region(element).rough_bounds(self.view.to_pixels))??;
        let is_apart = self.view.tiling().keeps_apart(bounds.inflate(2.0 * SQUARE, 2.0 * SQUARE));
        (bounds.is_finite() && bounds.size().min_side() <= LARGEST && is_apart).then_some(bounds)
    }

    /// Whether no more than `own` is hidden round some bounds.
    fn is_clear(&self, bounds: Rect, own: f32) -> Result<bool> {
        let mut near = self.squares(bounds.inflate(SQUARE, SQUARE))?.filter_map(|square| self.hidden.get(&square));
        Ok(near.try_fold(0.0, |sum, area| Some(sum + area).filter(|&sum| sum <= own + FAINT_SPECKS)).is_some())
    }

    /// Those that some bounds and their copies reach in the view.
    fn squares(&self, bounds: Rect) -> Result<impl Iterator<Item = [i32; 2]> + use<>> {
        let (tiling, area) = (self.view.tiling(), self.view.clip());
        let copies = tiling.copies(bounds)?.steps().map(move |steps| bounds + tiling.shift(steps));
        Ok(copies.filter(move |copy| copy.overlaps(area)).map(move |copy| copy.intersect(area)).flat_map(|copy| {
            let ([left, top], [right, bottom]) = (square(copy.origin()), square(Point::new(copy.x1, copy.y1)));
            (top..=bottom).flat_map(move |y| (left..=right).map(move |x| [x, y]))
        }))
    }

    fn add_edges(&mut self, geometry: Option<Geometry>) -> Result<()> {
        let (Some(geometry), area) = (geometry, self.view.clip()) else { return Ok(()) };
        let region =
            Builder::new(area, self.paths, self.stop).with_tolerance(0.1).region(&geometry, self.view.to_pixels)?;
        region.for_each_leaf(&mut |leaf| {
            for edge in leaf.edges.iter().filter(|edge| edge.bounds().overlaps(area)) {
                let own = edge.bounds().intersect(area);
                for row in square(own.origin())[1]..=square(Point::new(own.x1, own.y1))[1] {
                    let part = edge.between(f64::from(row) * SQUARE, f64::from(row + 1) * SQUARE).bounds();
                    let [left, right] =
                        [part.x0, part.x1].map(|x| square(Point::new(x.clamp(area.x0, area.x1), 0.0))[0]);
                    self.hidden.extend((left..=right).map(|column| ([column, row], f32::INFINITY)));
                }
            }
        });
        Ok(())
    }
}

fn square(point: Point) -> [i32; 2] {
    [point.x, point.y].map(|at| (at / SQUARE).floor() as i32)
}
