//! Finds what shows of regions that lie over each other, from the top down.
//!
//! The regions come in batches. A tree of cells keeps the boundary of all that earlier batches cover, and each cell
//! sweeps its part of a batch under that. A crowded cell is halved, and a covered one takes no more work, so the time
//! follows the edges that come near to showing.

use kurbo::Rect;

use super::cell::halves;
use super::layers::Layers;
use super::sweep::{BARE, Overlay, Seen};
use crate::base::error::Result;
use crate::base::runtime::{Stop, deeper};
use crate::geometry::curve::Segment;

/// The layer of what is covered already. Those of a batch come after it.
pub const COVER: i32 = 1;
/// A cell with more edges than this is halved, unless that cuts many of them.
const MANY_EDGES: usize = 1024;
const FEW_LAYERS: usize = 4;
/// No smaller cell is halved.
const SMALLEST_CELL: f64 = 1.0 / 256.0;

pub enum Cover {
    /// With the layer [`COVER`], or none.
    Partial(Layers),
    Whole,
    Halved(Box<[(Rect, Cover); 2]>),
}

pub struct Visibility<'a, F> {
    pub overlay: &'a mut Overlay,
    /// Whether more batches will come.
    pub has_more: bool,
    /// Whether a sweep has given up.
    pub is_crowded: bool,
    pub stop: &'a Stop,
    /// Gets a layer, an edge of what shows of it, and the cell that the edge is in. Walls are among the edges.
    pub show: F,
}

impl Cover {
    pub fn edge_count(&self) -> usize {
        match self {
            Self::Partial(layers) => layers.edge_count(),
            Self::Whole => 0,
            Self::Halved(halves) => halves.iter().map(|half| half.1.edge_count()).sum(),
        }
    }
}

/// What layers have in a part of their cell, down to the first that fills it.
fn within(layers: &Layers, rect: Rect) -> Layers {
    let mut part = layers.emptied(rect);
    for (layer, edges) in layers.iter() {
        part.push(layer, edges.iter().copied());
        if part.ends_full() {
            break;
        }
    }
    part
}

fn covered_by(layers: Layers) -> Cover {
    if layers.ends_full() { Cover::Whole } else { Cover::Partial(layers) }
}

impl<F: FnMut(i32, &Segment, Rect)> Visibility<'_, F> {
    /// Puts a batch of closed layers under a cover of the same cell.
    pub fn add(&mut self, cover: &mut Cover, batch: &Layers) -> Result<()> {
        self.add_below(cover, batch, [usize::MAX; 2])
    }

    /// `above` has the numbers of edges in the last two cells that this one was cut from.
    fn add_below(&mut self, cover: &mut Cover, batch: &Layers, above: [usize; 2]) -> Result<()> {
        self.stop.check()?;
        let covered = match cover {
            _ if batch.is_empty() => return Ok(()),
            Cover::Whole => return Ok(()),
            Cover::Partial(covered) => covered,
            Cover::Halved(_) => return self.add_to_halves(cover, batch, None, above),
        };
        let (edges, may_halve) =
            (covered.edge_count() + batch.edge_count(), batch.rect.size().max_side() > SMALLEST_CELL);
        let (cells, mut cut) = (halves(batch.rect), None);
        let cut_up = || [&*covered, batch].map(|layers| cells.map(|rect| within(layers, rect)));
        // Later batches are cut there too, so a cut that parts little is not worth making.
        let is_sparse = may_halve && edges > MANY_EDGES && {
            let [covers, parts] = cut.insert(cut_up());
            let [first, second] = [0, 1].map(|side| covers[side].edge_count() + parts[side].edge_count());
            first + second <= edges / 8 * 9 + 32 && first.min(second) >= edges / 16
        };
        // Edges that run together stay together, however small the cell.
        let is_thinning = may_halve && edges <= above[1] / 4 * 3;
        if !is_sparse && self.overlay.run(&[covered, batch], Seen::Top, is_thinning || batch.len() > 1, self.stop)? {
            *cover = self.report(batch);
            return Ok(());
        }
        self.is_crowded |= !is_sparse;
        // Smaller cells would have as many crossings. With fewer layers at once, most would be hidden first.
        let is_deep = batch.len() > FEW_LAYERS && batch.edge_count() > covered.edge_count();
        if is_sparse || (is_thinning && !is_deep) {
            let [covers, parts] = cut.unwrap_or_else(cut_up);
            *cover = Cover::Halved(covers.map(|half| (half.rect, covered_by(half))).into());
            return self.add_to_halves(cover, batch, Some(parts), [edges, above[0]]);
        }
        let has_more = std::mem::replace(&mut self.has_more, true);
        for range in [0..batch.len() / 2, batch.len() / 2..batch.len()] {
            let mut some = batch.emptied(batch.rect);
            range
                .map(|index| batch.layer(index))
                .for_each(|(layer, edges)| some.push_cut(layer, edges.iter().copied()));
            deeper(|| self.add_below(cover, &some, [0; 2]))?;
        }
        self.has_more = has_more;
        Ok(())
    }

    fn add_to_halves(
        &mut self,
        cover: &mut Cover,
        batch: &Layers,
        parts: Option<[Layers; 2]>,
        above: [usize; 2],
    ) -> Result<()> {
        let Cover::Halved(halves) = cover else { return Ok(()) };
        let mut parts = parts.into_iter().flatten();
        for (rect, half) in halves.iter_mut() {
            let part = parts.next();
            if !matches!(half, Cover::Whole) {
                deeper(|| self.add_below(half, &part.unwrap_or_else(|| within(batch, *rect)), above))?;
            }
        }
        if halves.iter().all(|half| matches!(half.1, Cover::Whole)) {
            *cover = Cover::Whole;
        }
        Ok(())
    }

    /// Passes on the borders that the sweep found, and returns the new cover.
    fn report(&mut self, batch: &Layers) -> Cover {
        for (edge, [left, right]) in &self.overlay.borders {
            if *left > COVER {
                (self.show)(*left, edge, batch.rect);
            }
            if *right > COVER {
                (self.show)(*right, &edge.reversed(), batch.rect);
            }
        }
        if !self.has_more {
            return Cover::Whole;
        }
        let runs = self.overlay.borders.chunk_by(|a, b| a.1 == b.1 && a.0.to == b.0.from);
        let mut edges = Vec::new();
        for run in runs {
            match run[0].1 {
                [BARE, _] => edges.extend(run.iter().rev().map(|border| border.0.reversed())),
                [_, BARE] => edges.extend(run.iter().map(|border| border.0)),
                _ => {}
            }
        }
        let mut covered = batch.emptied(batch.rect);
        covered.push(COVER, edges);
        covered_by(covered)
    }
}
