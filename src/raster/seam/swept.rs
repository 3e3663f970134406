//! Repaints pixels with their exact averages: each strip between two edges has one colour.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use kurbo::{Point, Rect};

use super::average::{Averager, Subpixel};
use super::descent::{Descent, Visitor, column_and_row, places};
use super::stack::{DrawStack, PixelDraw};
use super::washes::{FEW_LAYERS, FEW_WASHES, FewSeams, Wash, washed};
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::Segment;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{I, settled};
use crate::raster::paint::{Pixels, splat};
use crate::raster::program::{Chains, StepOutline};
use crate::raster::sweep::{FEW_EDGES, LEAF_BITS, PixelEdge, PixelSweep, add_wall};
use crate::raster::tile::Tile;
use crate::records::{Action, Seamless, Step, TILE_PIXELS, WHOLE_PIXEL};

/// Beyond so many edges or layers in a pixel, a sweep line is quicker than slabs.
const MOST_EDGES: usize = 64;
const MOST_LAYERS: usize = 24;
/// A pixel with more edges than the first is swept with others only if the second has as many.
const WORTH_SHARING: (usize, usize) = (6, 4);
/// The most draws that are kept at once, for all pixels together.
const MOST_DRAWS: usize = 1 << 20;

/// A pixel's draws, and the edges of their layers. An edge's leaf is its layer, less 1.
#[derive(Default)]
struct Seam {
    stack: DrawStack,
    edges: Vec<PixelEdge>,
    layers: Vec<Chains>,
}

#[derive(Default)]
pub struct SeamSweeper {
    seams: Vec<Seam>,
    /// The pixels with each number of edges. The last has all that have more than a few.
    by_edges: [Vec<usize>; FEW_EDGES + 2],
    washes: Vec<Wash>,
    pub few: FewSeams,
    sweep: PixelSweep,
    averager: Averager,
}

impl SeamSweeper {
    pub fn repaint(
        &mut self,
        (tile, descent): (&Tile, &mut Descent),
        all: PixelSet,
        start: &Pixels,
        pixels: &mut Pixels,
        stop: &Stop,
    ) -> Result<()> {
        dispatch!(Level::new(), simd => self.repaint_with(simd, (tile, descent), all, start, pixels, stop))
    }

    #[inline(always)]
    fn repaint_with<S: Simd>(
        &mut self,
        simd: S,
        (tile, descent): (&Tile, &mut Descent),
        mut waiting: PixelSet,
        start: &Pixels,
        pixels: &mut Pixels,
        stop: &Stop,
    ) -> Result<()> {
        let merges = |step: &&Step| {
            tile.seamless == Seamless::Auto && !(Action::Multiply..=Action::Erase).contains(&step.action())
        };
        let is_short = tile.steps.len() * TILE_PIXELS <= MOST_DRAWS;
        let kept = if is_short { 0 } else { tile.steps.len() - tile.steps.iter().filter(merges).count() };
        self.seams.resize_with(TILE_PIXELS, Seam::default);
        while waiting != [0; 16] {
            let mut open = std::mem::take(&mut waiting);
            if kept > 0 {
                places(&open)
                    .skip(MOST_DRAWS.div_ceil(kept))
                    .for_each(|place| waiting[place / 16] |= 1 << (place % 16));
                open = std::array::from_fn(|block| open[block] ^ waiting[block]);
            }
            descent.run(simd, (tile, 0..tile.steps.len()), open, &mut self.seams, stop)?;
            places(&open).for_each(|place| self.by_edges[self.seams[place].edges.len().min(FEW_EDGES + 1)].push(place));
            // Those that are swept together should take about as long.
            let several = self.by_edges[WORTH_SHARING.0 + 1..=FEW_EDGES].iter().map(Vec::len).sum::<usize>();
            let few = if several >= WORTH_SHARING.1 { FEW_EDGES } else { WORTH_SHARING.0 };
            for count in (0..FEW_EDGES + 2).rev() {
                while let Some(place) = self.by_edges[count].pop() {
                    let under = start.color(place / 16, place % 16);
                    if count > few || !self.sweep_with_others(simd, place, under, pixels) {
                        pixels.set_color(place, self.sweep_alone(simd.level(), place, under, stop)?);
                    }
                    self.seams[place].clear();
                }
            }
        }
        self.few.flush(simd, pixels);
        Ok(())
    }

    /// Returns whether it could.
    #[inline(always)]
    fn sweep_with_others<S: Simd>(&mut self, simd: S, place: usize, under: Rgba, pixels: &mut Pixels) -> bool {
        let (seam, few) = (&self.seams[place], &mut self.few);
        let Some(&PixelDraw { action, .. }) = seam.stack.draws.iter().find(|draw| !draw.is_even()) else {
            return false;
        };
        if seam.layers.len() > FEW_LAYERS {
            return false;
        }
        few.start(simd, action, pixels);
        let (mut count, mut is_alike) = (0, true);
        let under = seam.washes(LEAF_BITS, under, |wash| {
            few.set_wash(count, wash);
            (count, is_alike) = (count + 1, is_alike & (wash.action == action));
        });
        let under = under.filter(|_| is_alike && count <= FEW_WASHES);
        match under {
            Some(under) => {
                let edges = few.edges.set_all(&seam.edges);
                few.finish(place, edges, count, under);
            }
            None => few.abandon(),
        }
        under.is_some()
    }

    #[inline(never)]
    fn sweep_alone(&mut self, level: Level, place: usize, under: Rgba, stop: &Stop) -> Result<Rgba> {
        let (seam, washes) = (&self.seams[place], &mut self.washes);
        washes.clear();
        let is_light = seam.edges.len() <= MOST_EDGES && seam.layers.len() <= MOST_LAYERS;
        match is_light.then(|| seam.washes(1, under, |wash| washes.push(wash))).flatten() {
            Some(under) => Ok(dispatch!(level, simd => seam.mean(simd, &mut self.sweep, washes, under))),
            None => self.averager.mean(&dispatch!(level, simd => seam.cell(simd, &mut self.sweep)), under, stop),
        }
    }
}

impl Visitor for Vec<Seam> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, place: usize, mut draw: PixelDraw, outlines: &mut [StepOutline; 2]) -> bool {
        let (seam, pixel) = (&mut self[place], column_and_row(place));
        if draw.outer.layer != 0 {
            (draw.outer.coverage, draw.outer.layer) =
                seam.add_layer(simd, &mut outlines[0], pixel, draw.outer.coverage);
        }
        if draw.held.layer != 0 {
            (draw.held.coverage, draw.held.layer) = seam.add_layer(simd, &mut outlines[1], pixel, draw.held.coverage);
        }
        seam.stack.push(draw)
    }
}

impl Seam {
    /// Returns the coverage and the layer of its coat.
    #[inline(always)]
    fn add_layer<S: Simd>(
        &mut self,
        simd: S,
        outline: &mut StepOutline,
        pixel: [usize; 2],
        coverage: f32,
    ) -> (f32, i32) {
        let first = self.edges.len();
        let chains = outline.gather(simd, pixel, coverage, &mut self.edges);
        if self.edges.len() == first {
            return (coverage.round_ties_even(), 0);
        }
        self.edges[first..].iter_mut().for_each(|edge| edge.leaf = self.layers.len() as u32);
        self.layers.push(chains);
        (1.0, self.layers.len() as i32)
    }

    #[inline(always)]
    fn clear(&mut self) {
        if self.stack.draws.capacity() + self.edges.capacity() > 16 * MOST_EDGES {
            *self = Self::default();
        }
        self.stack.clear();
        self.edges.clear();
        self.layers.clear();
    }

    /// Gives the washes from the bottom up, for states with so many bits for each layer, the lowest of which tells
    /// whether it differs from the corner. Returns the colour under them, unless a draw cannot be put so.
    #[inline(always)]
    fn washes(&self, spacing: u32, mut under: Rgba, mut take: impl FnMut(Wash)) -> Option<Rgba> {
        let mut is_lowest = true;
        for draw @ &PixelDraw { action, outer, held } in self.stack.draws.iter().rev() {
            if draw.is_even() {
                let color = draw.mean_color();
                match action {
                    Action::Normal if is_lowest => {
                        under = std::array::from_fn(|channel| under[channel] * (1.0 - color[3]) + color[channel]);
                    }
                    // These are not linear, so a soft stroke and its fill do not add up.
                    Action::Darken | Action::Lighten if held.coverage % 1.0 != 0.0 => return None,
                    _ => take(Wash { action, color, mask: 0, wanted: 0 }),
                }
                is_lowest &= action == Action::Normal;
                continue;
            }
            is_lowest = false;
            // Its bit, and that bit where the layer is.
            let bits = |layer: i32| {
                let Some(Chains { corner, .. }) = self.layers.get((layer as usize).wrapping_sub(1)) else {
                    return (0, 0);
                };
                (
                    1 << (spacing * (layer as u32 - 1)),
                    i32::from(corner & WHOLE_PIXEL == 0) << (spacing * (layer as u32 - 1)),
                )
            };
            let ((outer_bit, in_outer), (held_bit, in_held)) = (bits(outer.layer), bits(held.layer));
            let mask = outer_bit | held_bit;
            if outer.coverage > 0.0 && (held_bit != 0 || held.coverage == 0.0) {
                take(Wash { action, color: outer.color, mask, wanted: in_outer | in_held ^ held_bit });
            }
            if outer.coverage * held.coverage * held.color[3] > 0.0 {
                take(Wash { action, color: held.color, mask, wanted: in_outer | in_held });
            }
        }
        Some(under)
    }

    #[inline(always)]
    fn mean<S: Simd>(&self, simd: S, sweep: &mut PixelSweep, washes: &[Wash], under: Rgba) -> Rgba {
        sweep.start(simd, &self.edges, self.layers.len().max(1));
        let base = washed(simd, washes, I::splat(simd, 0), under);
        let mut sums = splat(simd, [0.0; 4]);
        sweep.for_each_strip(
            simd,
            &[0; MOST_LAYERS],
            #[inline(always)]
            |layer, winding| parity(layer, winding),
            #[inline(always)]
            |strips| {
                let color = washed(simd, washes, strips.inside, under);
                for channel in 0..4 {
                    sums[channel] = (color[channel] - base[channel]).mul_add(strips.area, sums[channel]);
                }
            },
        );
        let alpha = settled(base[3] + sums[3].reduce_sum())[0];
        [base[0][0] + sums[0].reduce_sum(), base[1][0] + sums[1].reduce_sum(), base[2][0] + sums[2].reduce_sum(), alpha]
    }

    /// The pixel as a sweep line takes it.
    #[inline(always)]
    fn cell<S: Simd>(&self, simd: S, sweep: &mut PixelSweep) -> Subpixel {
        let (mut segments, mut ends, mut own) = (Vec::new(), vec![0], Vec::new());
        for (edges, &Chains { corner, is_oriented }) in self.edges.chunk_by(|a, b| a.leaf == b.leaf).zip(&self.layers) {
            own.extend(edges.iter().map(|edge| PixelEdge { leaf: 0, ..*edge }));
            if is_oriented {
                add_wall(&mut own, corner);
            } else {
                sweep.start(simd, &own, 1);
                own.clear();
                sweep.boundary(
                    simd,
                    &[corner],
                    #[inline(always)]
                    |layer, winding| parity(layer, winding),
                    #[inline(always)]
                    |inside| inside.to_float(),
                    &mut own,
                );
            }
            own.drain(..).for_each(|edge| segment(edge).for_each_edge(|part| segments.push(part)));
            ends.push(segments.len());
        }
        Subpixel::of(Rect::new(0.0, 0.0, 1.0, 1.0), &self.stack.draws, |layer| &segments[ends[layer]..ends[layer + 1]])
    }
}

#[inline(always)]
fn parity<S: Simd>(layer: usize, winding: I<S>) -> I<S> {
    (winding >> WHOLE_PIXEL.ilog2() & 1) << layer as u32
}

fn segment(PixelEdge { top, bottom, half_curvature, step, .. }: PixelEdge) -> Segment {
    let [from, to] = [top, bottom].map(|[x, y]| Point::new(x.into(), y.into()));
    let down = Segment { from, to, curvature: 2.0 * f64::from(half_curvature) };
    if step > 0 { down.reversed() } else { down }
}
