//! The mean colour of a pixel with too many edges for its slabs.
//!
//! A sweep line over the edges of all the draws gives the area of each stack of them, and each stack is composited. Where
//! that would take too long, the cell is halved. Draws that fill a half then merge, or hide those below.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::stack::{Coat, DrawStack, PixelDraw};
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::{FAINT_CELL, FAINT_DRAWS, NEGLIGIBLE, SEAM_SLIVER};
use crate::geometry::{BARE, Layers, Overlay, Seen, Segment, halves};
use crate::raster::lanes::{F, Lanes};
use crate::raster::paint::{composite, scaled, splat};
use crate::records::Action;

/// Of more draws than this, only those in a stack are composited for it.
const MANY_DRAWS: usize = 64;

/// The draws that show in a rectangle of a pixel.
#[derive(Default)]
pub struct Subpixel {
    stack: DrawStack,
    layers: Layers,
    /// How much the draws with edges can change the colour, together.
    weight: f32,
}

impl Subpixel {
    /// `edges` gives those that wind once round each layer of the draws.
    pub fn of<'a>(rect: kurbo::Rect, draws: &[PixelDraw], edges: impl Fn(usize) -> &'a [Segment]) -> Self {
        let mut cell = Self { layers: Layers::new(rect, SEAM_SLIVER, false), ..Self::default() };
        for draw in draws {
            let mut cut =
                |coat: Coat| if coat.layer == 0 { coat } else { cell.coat(coat.color, edges(coat.layer as usize - 1)) };
            let outer = cut(draw.outer);
            let held = if outer.coverage > 0.0 { cut(draw.held) } else { continue };
            let strength = |coat: Coat| {
                coat.color.iter().fold(0.0, |most: f32, value| most.max(value.abs())) * f32::from(coat.layer > 0)
            };
            cell.weight += match draw.action {
                // These modes do not commute with averaging.
                Action::Darken | Action::Lighten | Action::Add => 1.0,
                _ => (strength(outer) + strength(held)) * (1.0 - cell.stack.hidden).sqrt(),
            };
            if !cell.stack.push(PixelDraw { outer, held, ..*draw }) {
                break;
            }
        }
        cell
    }

    #[inline]
    fn coat(&mut self, color: Rgba, edges: &[Segment]) -> Coat {
        let layer = self.layers.len() as i32 + 1;
        if self.layers.push(layer, edges.iter().copied()).is_none() {
            Coat::default()
        } else if self.layers.ends_full() {
            self.layers.pop();
            Coat { color, coverage: 1.0, layer: 0 }
        } else {
            Coat { color, coverage: 1.0, layer }
        }
    }
}

/// Places among a cell's draws.
struct DrawIndex {
    /// Of those whose outer coat covers the cell evenly.
    even: Vec<usize>,
    of_layer: Vec<usize>,
}

impl DrawIndex {
    fn new(cell: &Subpixel) -> Self {
        let mut index = Self { even: Vec::new(), of_layer: vec![0; cell.layers.len() + 1] };
        for (place, PixelDraw { outer, held, .. }) in cell.stack.draws.iter().enumerate() {
            index.even.extend((outer.layer == 0).then_some(place));
            [outer, held].iter().for_each(|coat| index.of_layer[coat.layer as usize] = place);
        }
        index
    }

    /// The draws that reach a stack of some of `layers`, in their order.
    fn draws(&self, cell: &Subpixel, layers: &[i32]) -> Vec<PixelDraw> {
        let mut places = self.even.clone();
        places.extend(layers.iter().map(|&layer| self.of_layer[layer as usize]));
        places.sort();
        places.dedup();
        places.into_iter().map(|place| cell.stack.draws[place]).collect()
    }
}

/// Keeps its memory from one pixel to the next.
#[derive(Default)]
pub struct Averager {
    overlay: Overlay,
    /// Of each stack of layers.
    areas: Vec<f64>,
    /// For each layer, its coverage in each of the stacks that are composited together.
    lanes: Vec<Lanes>,
    /// The layers in those stacks.
    present: Vec<i32>,
    /// The last is that of the transparency, so that an opaque pixel stays exactly so.
    sums: [f64; 4],
}

impl Averager {
    /// The mean of a whole pixel.
    pub fn mean(&mut self, pixel: &Subpixel, under: Rgba, stop: &Stop) -> Result<Rgba> {
        self.sums = [0.0; 4];
        self.add(pixel, under, stop)?;
        let [r, g, b, clear] = self.sums;
        Ok([r, g, b, (1.0 - clear).clamp(0.0, 1.0)].map(|value| value as f32))
    }

    fn add(&mut self, cell: &Subpixel, under: Rgba, stop: &Stop) -> Result<()> {
        let (layers, rect) = (&cell.layers, cell.layers.rect);
        self.lanes.clear();
        if layers.is_empty() || (layers.len() > 8 && (cell.weight < FAINT_DRAWS || rect.area() < FAINT_CELL)) {
            self.lanes.extend(
                layers.iter().map(|(_, edges)| [(layers.area(edges) / rect.area()).clamp(0.0, 1.0) as f32; 16]),
            );
            self.composite(&cell.stack.draws, under, &[rect.area()]);
            return Ok(());
        }
        if !self.overlay.run(&[layers], Seen::Whole, rect.area() >= FAINT_CELL, stop)? {
            let part = |half| Subpixel::of(half, &cell.stack.draws, |layer| layers.layer(layer).1);
            return halves(rect).into_iter().try_for_each(|half| self.add(&part(half), under, stop));
        }
        self.areas.clear();
        self.areas.resize(self.overlay.stacks.count(), 0.0);
        self.areas[BARE as usize] = rect.area();
        for (edge, [left, right]) in &self.overlay.borders {
            let area = edge.area_right(rect.x1);
            self.areas[*left as usize] -= area;
            self.areas[*right as usize] += area;
        }
        self.lanes.resize(layers.len(), [0.0; 16]);
        let (mut areas, mut count) = ([0.0; 16], 0);
        let index = (cell.stack.draws.len() > MANY_DRAWS).then(|| DrawIndex::new(cell));
        for stack in 0..self.areas.len() {
            if self.areas[stack] > NEGLIGIBLE * rect.area() {
                for layer in self.overlay.stacks.layers(stack as i32) {
                    let lanes = &mut self.lanes[layer as usize - 1];
                    self.present.extend((*lanes == [0.0; 16]).then_some(layer));
                    lanes[count] = 1.0;
                }
                (areas[count], count) = (self.areas[stack], count + 1);
            }
            if count == 16 || stack + 1 == self.areas.len() {
                let some = index.as_ref().map(|index| index.draws(cell, &self.present));
                self.composite(some.as_ref().unwrap_or(&cell.stack.draws), under, &areas[..std::mem::take(&mut count)]);
                self.present.drain(..).for_each(|layer| self.lanes[layer as usize - 1] = [0.0; 16]);
                stop.check()?;
            }
        }
        Ok(())
    }

    /// Adds the colour of each of the first lanes, times its area.
    fn composite(&mut self, draws: &[PixelDraw], under: Rgba, areas: &[f64]) {
        let colors = dispatch!(Level::new(), simd => composited(simd, draws, &self.lanes, under));
        for (lane, area) in areas.iter().enumerate() {
            let [r, g, b, a] = colors.each_ref().map(|channel| f64::from(channel[lane]));
            self.sums.iter_mut().zip([r, g, b, 1.0 - a]).for_each(|(sum, value)| *sum += value * area);
        }
    }
}

#[inline(always)]
fn composited<S: Simd>(simd: S, draws: &[PixelDraw], lanes: &[Lanes], under: Rgba) -> [Lanes; 4] {
    let mut color = splat(simd, under);
    for PixelDraw { action, outer, held } in draws.iter().rev() {
        let mut coverages = [F::splat(simd, 0.0); 2];
        for (coverage, coat) in coverages.iter_mut().zip([outer, held]) {
            *coverage = if coat.layer == 0 {
                F::splat(simd, coat.coverage)
            } else {
                F::load_array_ref(simd, &lanes[coat.layer as usize - 1])
            };
        }
        let inner = coverages[1].min(coverages[0]);
        let within = if held.coverage > 0.0 { Some(scaled(splat(simd, held.color), inner)) } else { None };
        color = composite(*action, scaled(splat(simd, outer.color), coverages[0] - inner), within, color);
    }
    [*color[0], *color[1], *color[2], *color[3]]
}
