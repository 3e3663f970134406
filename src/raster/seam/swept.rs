//! Repaints pixels with their exact averages: each strip between two edges has one colour.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use kurbo::{Point, Rect};

use super::average::{Averager, Subpixel};
use super::descent::{Descent, Touch, places};
use super::stack::{Coat, DrawStack, PixelDraw};
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::Segment;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{I, Lanes, Mask, all, settled};
use crate::raster::paint::{Color, Pixels, composite, load, scaled, splat};
use crate::raster::program::Chains;
use crate::raster::sweep::{AT_CORNER, FEW_EDGES, FewEdges, Filling, LEAF_BITS, PixelEdge, PixelSweep, add_wall};
use crate::raster::tile::Tile;
use crate::records::{Action, Seamless, TILE_PIXELS, WHOLE_PIXEL};

/// Beyond so many edges or layers in a pixel, a sweep line is quicker than slabs.
const MOST_EDGES: usize = 64;
const MOST_LAYERS: usize = 24;
/// The most washes of a pixel that is swept with others.
const FEW_WASHES: usize = 8;
/// The most draws that are kept at once, for all pixels together.
const MOST_DRAWS: usize = 1 << 20;

/// A pixel's draws, and the edges of their layers. An edge's leaf is its layer, less 1.
#[derive(Default)]
struct Seam {
    stack: DrawStack,
    edges: Vec<PixelEdge>,
    layers: Vec<Chains>,
}

/// A colour that is blended where the bits `mask` of a strip's state are `wanted`.
#[derive(Clone, Copy)]
struct Wash {
    action: Action,
    color: Rgba,
    mask: i32,
    wanted: i32,
}

/// Pixels that are swept together. Their washes have one action.
#[derive(Default)]
struct FewSeams {
    edges: FewEdges,
    action: Option<Action>,
    unders: [Lanes; 4],
    /// Each pixel's lowest wash, its next and so on. A missing one is clear.
    washes: [([Lanes; 4], [[i32; 16]; 2]); FEW_WASHES],
    most: usize,
    places: [usize; 16],
}

#[derive(Default)]
pub struct SeamSweeper {
    seams: Vec<Seam>,
    /// The pixels with each number of edges. The last has all that have more than a few.
    by_edges: [Vec<usize>; FEW_EDGES + 2],
    washes: Vec<Wash>,
    few: FewSeams,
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
        let merges = |action| {
            tile.seamless == Seamless::Auto
                && !matches!(
                    action,
                    Action::Multiply | Action::Screen | Action::Darken | Action::Lighten | Action::Erase
                )
        };
        let at_once = MOST_DRAWS / (1 + tile.steps.iter().filter(|step| !merges(step.action())).count()) + 1;
        let (mut waiting, level) = (places(all).peekable(), Level::new());
        self.seams.resize_with(TILE_PIXELS, Seam::default);
        while waiting.peek().is_some() {
            let mut open = [0; 16];
            waiting.by_ref().take(at_once).for_each(|place| open[place / 16] |= 1 << (place % 16));
            descent.run(tile, open, stop, &mut |touch| self.seams[touch.pixel].add(touch))?;
            places(open).for_each(|place| self.by_edges[self.seams[place].edges.len().min(FEW_EDGES + 1)].push(place));
            // Those that are swept together should take about as long.
            for count in (0..FEW_EDGES + 2).rev() {
                while let Some(place) = self.by_edges[count].pop() {
                    self.sweep(level, place, start.color(place / 16, place % 16), pixels, stop)?;
                    self.seams[place].clear();
                }
            }
        }
        self.few.flush(level, pixels);
        Ok(())
    }

    #[inline]
    fn sweep(&mut self, level: Level, place: usize, under: Rgba, pixels: &mut Pixels, stop: &Stop) -> Result<()> {
        let (seam, washes) = (&self.seams[place], &mut self.washes);
        if seam.edges.len() <= FEW_EDGES
            && let Some(under) = seam.washes(LEAF_BITS, under, washes)
            && let [Wash { action, .. }, ..] = washes[..]
            && washes.len() <= FEW_WASHES
            && washes.iter().all(|wash| wash.action == action)
        {
            if self.few.edges.count == 16 || self.few.action != Some(action) {
                self.few.flush(level, pixels);
            }
            self.few.push(&seam.edges, washes, under, place);
            return Ok(());
        }
        let is_light = seam.edges.len() <= MOST_EDGES && seam.layers.len() <= MOST_LAYERS;
        let color = match is_light.then(|| seam.washes(1, under, washes)).flatten() {
            Some(under) => dispatch!(level, simd => seam.mean(simd, &mut self.sweep, washes, under)),
            None => self.averager.mean(&dispatch!(level, simd => seam.cell(simd, &mut self.sweep)), under, stop)?,
        };
        pixels.set_color(place, color);
        Ok(())
    }
}

impl Seam {
    #[inline]
    fn add(&mut self, mut touch: Touch) -> bool {
        let mut draw = touch.draw;
        for (number, coat) in [&mut draw.outer, &mut draw.held].into_iter().enumerate().filter(|coat| coat.1.layer != 0)
        {
            let first = self.edges.len();
            let chains = touch.gather(number, &mut self.edges);
            if self.edges.len() == first {
                *coat = Coat { coverage: coat.coverage.round_ties_even(), layer: 0, ..*coat };
                continue;
            }
            self.edges[first..].iter_mut().for_each(|edge| edge.leaf = self.layers.len() as u32);
            self.layers.push(chains);
            *coat = Coat { coverage: 1.0, layer: self.layers.len() as i32, ..*coat };
        }
        self.stack.push(draw)
    }

    fn clear(&mut self) {
        if self.stack.draws.capacity() + self.edges.capacity() > 16 * MOST_EDGES {
            *self = Self::default();
        }
        self.stack.clear();
        self.edges.clear();
        self.layers.clear();
    }

    /// Lists the washes from the bottom up, for states with so many bits for each layer, the lowest of which tells
    /// whether it differs from the corner. Returns the colour under them, unless a draw cannot be put so.
    #[inline]
    fn washes(&self, spacing: u32, mut under: Rgba, washes: &mut Vec<Wash>) -> Option<Rgba> {
        washes.clear();
        for draw @ &PixelDraw { action, outer, held } in self.stack.draws.iter().rev() {
            if draw.is_even() {
                let color = draw.mean_color();
                match action {
                    Action::Normal if washes.is_empty() => {
                        under = std::array::from_fn(|channel| under[channel] * (1.0 - color[3]) + color[channel]);
                    }
                    // These are not linear, so a soft stroke and its fill do not add up.
                    Action::Darken | Action::Lighten if held.coverage % 1.0 != 0.0 => return None,
                    _ => washes.push(Wash { action, color, mask: 0, wanted: 0 }),
                }
                continue;
            }
            // Its bit, and that bit where the layer is.
            let [(outer_bit, in_outer), (held_bit, in_held)] = [outer, held].map(|Coat { layer, .. }| {
                let Some(Chains { corner, .. }) = self.layers.get((layer as usize).wrapping_sub(1)) else {
                    return (0, 0);
                };
                let bit = 1 << (spacing * (layer as u32 - 1));
                (bit, if corner & WHOLE_PIXEL == 0 { bit } else { 0 })
            });
            let mask = outer_bit | held_bit;
            let shown = [
                (outer, in_held ^ held_bit, held_bit != 0 || held.coverage == 0.0),
                (held, in_held, held.coverage > 0.0),
            ];
            for (Coat { color, .. }, wanted, is_shown) in shown {
                if is_shown && color[3] * outer.coverage > 0.0 {
                    washes.push(Wash { action, color, mask, wanted: wanted | in_outer });
                }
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
                let rule = (
                    #[inline(always)]
                    |layer, winding| parity(layer, winding),
                    #[inline(always)]
                    |inside: I<S>| inside.to_float(),
                );
                sweep.boundary(simd, &[corner], rule, &mut own);
            }
            segments.extend(own.drain(..).map(segment));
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
    let monotone = (to.x - from.x).abs().min(to.y - from.y) / (to - from).hypot2();
    let down = Segment { from, to, curvature: 2.0 * f64::from(half_curvature).min(monotone).max(-monotone) };
    if step > 0 { down.reversed() } else { down }
}

#[inline(always)]
fn washed<S: Simd>(simd: S, washes: &[Wash], state: I<S>, under: Rgba) -> Color<S> {
    let mut color = splat(simd, under);
    for wash in washes {
        color = blended(wash.action, splat(simd, wash.color), (state & wash.mask).simd_eq(wash.wanted), color);
    }
    color
}

#[inline(always)]
fn blended<S: Simd>(action: Action, color: Color<S>, is_in: Mask<S>, mut under: Color<S>) -> Color<S> {
    if action != Action::Normal {
        return composite(action, scaled(color, is_in.select(all(color[0], 1.0), all(color[0], 0.0))), None, under);
    }
    let clearness = -color[3] + 1.0;
    for channel in 0..4 {
        under[channel] = is_in.select(under[channel].mul_add(clearness, color[channel]), under[channel]);
    }
    under
}

impl FewSeams {
    #[inline]
    fn push(&mut self, edges: &[PixelEdge], washes: &[Wash], under: Rgba, place: usize) {
        let lane = self.edges.push(edges);
        self.unders.iter_mut().zip(under).for_each(|(channel, value)| channel[lane] = value);
        for ((channels, [mask, wanted]), wash) in self.washes.iter_mut().zip(washes) {
            channels.iter_mut().zip(wash.color).for_each(|(channel, value)| channel[lane] = value);
            (mask[lane], wanted[lane], self.action) = (wash.mask, wash.wanted, Some(wash.action));
        }
        (self.most, self.places[lane]) = (self.most.max(washes.len()), place);
    }

    #[inline(never)]
    fn flush(&mut self, level: Level, pixels: &mut Pixels) {
        let Some(action) = self.action.take() else { return };
        let colors = dispatch!(level, simd => {
            let mut washed = Washed { few: self, action, base: splat(simd, [0.0; 4]) };
            washed.base = washed.value(I::splat(simd, AT_CORNER));
            let ([r, g, b, a], base) = (self.edges.means(simd, &mut washed), washed.base);
            [*(r + base[0]), *(g + base[1]), *(b + base[2]), *settled(a + base[3])]
        });
        for (lane, &place) in self.places[..self.edges.count].iter().enumerate() {
            pixels.set_color(place, colors.each_ref().map(|channel| channel[lane]));
        }
        self.edges.clear();
        self.washes[..std::mem::take(&mut self.most)].fill(Default::default());
    }
}

struct Washed<'a, S: Simd> {
    few: &'a FewSeams,
    action: Action,
    /// Colours count from that at the corner, so that a pixel of one colour has exactly that.
    base: Color<S>,
}

impl<S: Simd> Filling<S, 4> for Washed<'_, S> {
    #[inline(always)]
    fn value(&self, state: I<S>) -> Color<S> {
        let (simd, mut color) = (state.simd, load(state.simd, &self.few.unders));
        for (own, [mask, wanted]) in &self.few.washes[..self.few.most] {
            let is_in = (state & I::load_array_ref(simd, mask)).simd_eq(I::load_array_ref(simd, wanted));
            color = blended(self.action, load(simd, own), is_in, color);
        }
        [color[0] - self.base[0], color[1] - self.base[1], color[2] - self.base[2], color[3] - self.base[3]]
    }
}
