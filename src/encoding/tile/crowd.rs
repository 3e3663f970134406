//! Cuts a region of very many leaves into tiles, a piece of the canvas at a time.
//!
//! Each piece gets only the leaves that can reach it, so the edges of all the leaves are never in memory together, and
//! the pieces spread over the threads. The pieces depend on the region and the canvas alone, never on the work unit.

use kurbo::Rect;

use super::exact::{Exact, halves};
use crate::base::error::Result;
use crate::base::runtime::threads;
use crate::encoding::frame::{CutTiles, Grid, Settings};
use crate::geometry::{Builder, Corners, Geometry};
use crate::records::TILE;

/// A piece with more leaves than this is halved.
pub const MANY_LEAVES: usize = 1024;

pub struct Crowd<'a, const N: usize> {
    pub settings: &'a Settings<'a>,
    pub grid: &'a Grid,
    /// The region is grown by each of these.
    pub distances: [f64; N],
}

impl<const N: usize> Crowd<'_, N> {
    pub fn cut(&self, geometry: &Geometry) -> Result<[CutTiles; N]> {
        let mut cuts = self.piece(geometry, self.settings.view.tiles(), usize::MAX)?;
        cuts.iter_mut().for_each(CutTiles::sort);
        Ok(cuts)
    }

    /// `before` is the number of leaves in the piece that this one is half of.
    fn piece(&self, geometry: &Geometry, rect: Rect, before: usize) -> Result<[CutTiles; N]> {
        let (settings, mut cuts) = (self.settings, std::array::from_fn(|_| CutTiles::default()));
        if rect.intersect(self.grid.rect()).is_zero_area() {
            return Ok(cuts);
        }
        let [per_x, _, _, per_y, ..] = settings.view.to_pixels.as_coeffs().map(f64::abs);
        let reach = self.distances.iter().fold(0.0, |reach, distance| distance.abs().max(reach));
        let view = rect.inflate(2.0, 2.0);
        let geometry = geometry.within(view.inflate(reach * per_x, reach * per_y), settings.view.to_pixels);
        let (leaves, size) = (geometry.leaf_count(), rect.size().max_side());
        let is_worth_halving = leaves < before / 4 * 3 || size > 16.0 * TILE as f64;
        if leaves > MANY_LEAVES && size > TILE as f64 && is_worth_halving {
            let [first, second] = halves(rect);
            let half = |rect| self.piece(&geometry, rect, leaves);
            let (first, second) = threads::join(|| half(first), || half(second));
            cuts = first?;
            cuts.iter_mut().zip(second?).for_each(|(cut, other)| cut.append(other));
            return Ok(cuts);
        }
        let grown = Builder::new(view, settings.paths, settings.stop).offsets(
            &geometry,
            self.distances,
            Corners::ROUND,
            settings.view.to_pixels,
        )?;
        for (CutTiles { records, cells }, csg) in cuts.iter_mut().zip(grown) {
            if let Some(exact) = Exact::new(csg, rect) {
                exact.cells(settings, self.grid, records, &mut |_, spot, cell| cells.push((spot, cell)));
            }
        }
        Ok(cuts)
    }
}
