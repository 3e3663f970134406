//! The short way to the seams of a scatter plot: a pixel's discs are found sixteen at a time, and need no outlines.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::descent::{column_and_row, places};
use super::washes::{FEW_LAYERS, FEW_WASHES, FewSeams, Wash};
use crate::base::color::Rgba;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{F, Lanes, P, bits, each};
use crate::raster::paint::Pixels;
use crate::raster::sweep::{FEW_EDGES, LEAF_BITS, PixelEdge};
use crate::raster::tile::Tile;
use crate::records::{Action, Source, StepPaint, WHOLE_PIXEL};

/// Each pixel looks at them all.
const MOST_DOTS: usize = 1024;

#[derive(Default)]
pub struct Dots {
    /// The centres, from the tile's corner, and the radii of each sixteen steps. A solid one has no end.
    discs: Vec<[Lanes; 3]>,
    colors: Vec<Rgba>,
    /// For each pixel and each sixteen steps, a bit for each step that shows there, and for each that cuts it.
    touches: Vec<[u16; 2]>,
    /// The pixels with each number of edges, and where their touches start.
    by_edges: [Vec<(usize, usize)>; FEW_EDGES + 1],
}

impl Dots {
    /// Whether a tile has only discs and solid draws, in plain colours that blend in the normal way.
    pub fn suit(tile: &Tile) -> bool {
        tile.steps.len() <= MOST_DOTS
            && tile.steps.iter().all(|&step| {
                matches!((step.source(), step.action()), (Source::Disc | Source::Solid, Action::Normal | Action::Cover))
                    && matches!(tile.paint_of(step), StepPaint::Color(_))
            })
    }

    /// Returns the pixels that have too many edges for this.
    pub fn repaint(
        &mut self,
        tile: &Tile,
        seams: PixelSet,
        few: &mut FewSeams,
        start: &Pixels,
        pixels: &mut Pixels,
    ) -> PixelSet {
        self.load(tile);
        dispatch!(Level::new(), simd => {
            let left = self.sort(simd, &seams);
            for count in (0..=FEW_EDGES).rev() {
                while let Some((place, first)) = self.by_edges[count].pop() {
                    few.start(simd, Action::Normal, pixels);
                    self.add(place, first, start.color(place / 16, place % 16), few);
                }
            }
            few.flush(simd, pixels);
            left
        })
    }

    fn load(&mut self, tile: &Tile) {
        self.discs.clear();
        self.colors.clear();
        self.discs.resize(tile.steps.len().div_ceil(16), [[0.0; 16]; 3]);
        for (number, &step) in tile.steps.iter().enumerate() {
            let StepPaint::Color(color) = tile.paint_of(step) else { continue };
            let disc = (step.source() == Source::Disc).then(|| &tile.parts[step.part()].discs[step.index as usize]);
            let ([x, y], radius) =
                disc.map_or(([0.0; 2], f32::INFINITY), |disc| (disc.centre.to(tile.origin), disc.radius));
            let fields = [-x, -y, if color[3] > 0.0 { radius } else { 0.0 }];
            self.discs[number / 16].iter_mut().zip(fields).for_each(|(field, value)| field[number % 16] = value);
            self.colors.push(color);
        }
    }

    /// Finds the pixels' touches, and returns those that have too many.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S, seams: &PixelSet) -> PixelSet {
        let mut left = [0; 16];
        self.touches.clear();
        for place in places(seams) {
            let (corner, first) = (column_and_row(place).map(|at| at as i32 as f32), self.touches.len());
            let (mut washes, mut layers, mut edges) = (0, 0, 0);
            for (vector, [xs, ys, radii]) in self.discs.iter().enumerate().rev() {
                let (centres, radii) = (P::load(simd, xs, ys) - corner, F::load_array_ref(simd, radii));
                let apart = (centres - [0.5; 2]).abs();
                let mut shown = bits((apart - [0.5; 2]).positive().squared().simd_lt(radii * radii));
                let full = bits((apart + [0.5; 2]).squared().simd_le(radii * radii));
                let hider = each(shown & full).filter(|lane| self.colors[16 * vector + lane][3] == 1.0).last();
                shown &= u16::MAX << hider.unwrap_or(0);
                // A pixel on an axis of a disc has the quarters on both sides of that.
                let (cut, [wide, tall]) = (shown & !full, [bits(apart.x.simd_le(0.5)), bits(apart.y.simd_le(0.5))]);
                edges += [cut, cut & wide, cut & tall, cut & wide & tall].map(u16::count_ones).iter().sum::<u32>();
                (washes, layers) = (washes + shown.count_ones(), layers + cut.count_ones());
                self.touches.push([shown, cut]);
                if hider.is_some() {
                    break;
                }
            }
            self.touches.resize(first + self.discs.len(), [0; 2]);
            match self.by_edges.get_mut(edges as usize) {
                Some(own) if washes as usize <= FEW_WASHES && layers as usize <= FEW_LAYERS => own.push((place, first)),
                _ => left[place / 16] |= 1 << (place % 16),
            }
        }
        left
    }

    #[inline(always)]
    fn add(&self, place: usize, first: usize, mut under: Rgba, few: &mut FewSeams) {
        let [column, row] = column_and_row(place);
        let (mut washes, mut leaf, mut count) = (0, 0, 0);
        let touches = self.touches[first..][..self.discs.len()].iter().rev();
        for (vector, (&[shown, cut], [xs, ys, radii])) in touches.zip(&self.discs).enumerate() {
            for lane in each(shown) {
                let (color, is_cut) = (self.colors[16 * vector + lane], cut >> lane & 1 == 1);
                if !is_cut && washes == 0 {
                    under = std::array::from_fn(|channel| under[channel] * (1.0 - color[3]) + color[channel]);
                    continue;
                }
                let (x, y, radius) = (xs[lane] - column as i32 as f32, ys[lane] - row as i32 as f32, radii[lane]);
                // See `PixelEdge` for what holds the corner.
                let mask = if is_cut { 1 << (LEAF_BITS * leaf) } else { 0 };
                few.set_wash(
                    washes,
                    Wash { action: Action::Normal, color, mask, wanted: mask * i32::from((y > 0.0) | (x >= radius)) },
                );
                let (sides, halves) =
                    (u16::from(x >= 0.0) | u16::from(x < 1.0) << 1, u16::from(y > 0.0) | u16::from(y < 1.0) << 2);
                for quarter in each(sides * halves * u16::from(is_cut)) {
                    let (side, lower) = ((quarter as i32 & 1) * 2 - 1, (quarter as i32 >> 1) as f32);
                    let (out, half_curvature) = (side as f32 * radius, 0.5 / (side as f32 * radius));
                    let top = [x + out * lower, y + radius * (lower - 1.0)];
                    let bottom = [x + out * (1.0 - lower), y + radius * lower];
                    few.edges.set(count, PixelEdge { top, bottom, half_curvature, step: -side * WHOLE_PIXEL, leaf });
                    count += 1;
                }
                (washes, leaf) = (washes + 1, leaf + u32::from(is_cut));
            }
        }
        few.finish(place, count, washes, under);
    }
}
