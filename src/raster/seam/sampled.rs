//! Repaints pixels that a crowd of opaque draws crosses, from thousands of samples. Each is a bit, which the first
//! opaque draw from the top takes. `shaders/crowd.wgsl` does the same job.
//!
//! A row of samples slants from its top to its bottom, so that no two samples are level. It starts at a random column
//! and wraps round, so that no hatching keeps step with the rows, and is shifted by its own share of a sample, so that
//! few lie one above another. Draws that share an edge share out its samples.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::descent::{Descent, Visitor, column_and_row, places};
use super::stack::PixelDraw;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::NEARLY_FULL;
use crate::raster::composite::paint_in_order;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{COUNTING, F, I, P, TINY, unit};
use crate::raster::paint::Pixels;
use crate::raster::program::StepOutline;
use crate::raster::sweep::{Arcs, PixelEdge, add_wall};
use crate::raster::tile::Tile;
use crate::records::{Action, ROW_MIXER, ROW_SHIFT, SAMPLE_ROWS, TILE_PIXELS, WHOLE_PIXEL};

/// Sixteen rows of 32 samples.
type SampleBand = [i32; 16];

const MOST_BANDS: usize = SAMPLE_ROWS / 16;
/// A pixel has so many bands at first, and then so many for each so many draws that show.
const BANDS: usize = 8;
const SHOWN_DRAWS: usize = 12;
/// An edge of a lesser slope may run along a row, and counts for two more draws.
const ALONG_ROWS: f32 = 4.0 / (16 * BANDS) as f32;

#[derive(Clone, Copy, Default)]
struct SampledPixel {
    bands: usize,
    /// Where they are kept, from the first opaque edge on, and a bit for each band whose samples are all taken.
    first: Option<usize>,
    closed: u64,
    /// The share of the pixel that the opaque draws so far take, and of the light on the rest that the others stop.
    taken: f64,
    dimmed: f64,
    sum: [f64; 3],
    shown: usize,
}

#[derive(Default)]
pub struct CrowdSampler {
    pixels: Vec<SampledPixel>,
    taken: Vec<SampleBand>,
    /// The samples of a draw's two coats. They are clear between draws.
    own: Vec<[SampleBand; 2]>,
    edges: Vec<PixelEdge>,
}

impl CrowdSampler {
    /// Each row of draws that blend in the normal way is sampled. Others are blended in order between those.
    pub fn repaint(
        &mut self,
        (tile, descent): (&Tile, &mut Descent),
        crowded: PixelSet,
        under: &mut Pixels,
        pixels: &mut Pixels,
        stop: &Stop,
    ) -> Result<()> {
        self.pixels.resize(TILE_PIXELS, SampledPixel::default());
        self.own.resize(MOST_BANDS, Default::default());
        let mut rest = tile.steps;
        while let Some(first) = rest.iter().find(|step| step.ends_draw()) {
            let is_normal = |action| matches!(action, Action::Normal | Action::Cover);
            let other =
                rest.iter().position(|step| step.ends_draw() && is_normal(step.action()) != is_normal(first.action()));
            let last = rest[..other.unwrap_or(rest.len())].iter().rposition(|step| step.ends_draw());
            let start = tile.steps.len() - rest.len();
            let row = Tile { steps: rest.split_off(..=last.unwrap_or(0)).unwrap_or_default(), ..*tile };
            if !is_normal(first.action()) || row.steps.len() == 1 {
                paint_in_order(&row, under, &mut Default::default(), None);
                continue;
            }
            places(&crowded).for_each(|place| self.pixels[place] = SampledPixel { bands: BANDS, ..Default::default() });
            self.taken.clear();
            self.sample(descent, (tile, start..start + row.steps.len()), crowded, stop)?;
            let mut finer = [0; 16];
            for place in places(&crowded) {
                let bands = (self.pixels[place].shown.div_ceil(SHOWN_DRAWS) * BANDS).min(MOST_BANDS);
                if bands > BANDS {
                    self.pixels[place] = SampledPixel { bands, ..Default::default() };
                    finer[place / 16] |= 1 << (place % 16);
                }
            }
            self.sample(descent, (tile, start..start + row.steps.len()), finer, stop)?;
            for place in places(&crowded) {
                let (own, below) = (self.pixels[place], under.color(place / 16, place % 16).map(f64::from));
                let clearness = if own.is_open() { own.clearness() } else { 0.0 };
                let [r, g, b] = [0, 1, 2].map(|channel| own.sum[channel] + below[channel] * clearness);
                under.set_color(place, [r, g, b, 1.0 - (1.0 - below[3]) * clearness].map(|value| value as f32));
            }
        }
        places(&crowded).for_each(|place| pixels.set_color(place, under.color(place / 16, place % 16)));
        Ok(())
    }

    #[inline(never)]
    fn sample(
        &mut self,
        descent: &mut Descent,
        steps: (&Tile, Range<usize>),
        open: PixelSet,
        stop: &Stop,
    ) -> Result<()> {
        dispatch!(Level::new(), simd => descent.run(simd, steps, open, self, stop))
    }
}

impl Visitor for CrowdSampler {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, place: usize, draw: PixelDraw, outlines: &mut [StepOutline; 2]) -> bool {
        let samples = &mut self.pixels[place];
        let (coats, light) = ([draw.outer, draw.held], 1.0 - samples.dimmed);
        let is_opaque = coats.map(|coat| coat.color[3] >= 1.0 - NEARLY_FULL && coat.coverage > 0.0);
        if draw.is_even() || is_opaque == [false; 2] {
            let color = draw.mean_color().map(f64::from);
            samples.sum = std::array::from_fn(|channel| samples.sum[channel] + color[channel] * samples.clearness());
            samples.dimmed += light * color[3];
            return samples.is_open();
        }
        let first = *samples.first.get_or_insert_with(|| {
            self.taken.resize(self.taken.len() + samples.bands, [0; 16]);
            self.taken.len() - samples.bands
        });
        let (mut touched, mut weight) = (0, 1);
        for (number, coat) in coats.iter().enumerate().filter(|coat| coat.1.coverage > 0.0) {
            self.edges.clear();
            let corner = match coat.layer {
                0 => WHOLE_PIXEL,
                _ => outlines[number].gather(simd, column_and_row(place), coat.coverage, &mut self.edges).corner,
            };
            add_wall(&mut self.edges, corner);
            for edge @ PixelEdge { top, bottom, .. } in &self.edges {
                weight += 2 * usize::from(bottom[1] - top[1] < ALONG_ROWS * (bottom[0] - top[0]).abs());
                touched |= flip(simd, edge, samples, &mut self.own, number);
            }
        }
        let (mut counts, taken) = ([0; 2], &mut self.taken[first..]);
        for band in each_band(touched) {
            let ([outer, held], mut before) = (std::mem::take(&mut self.own[band]), I::load_array(simd, taken[band]));
            let (free, held) = (I::load_array(simd, outer) & !before, I::load_array(simd, held));
            for (coat, own) in [free & !held, free & held].into_iter().enumerate() {
                if own.simd_ne(0).any_true() {
                    counts[coat] +=
                        bytemuck::cast::<_, [u64; 8]>(*own).iter().map(|bits| bits.count_ones()).sum::<u32>();
                    before |= own & -i32::from(is_opaque[coat]);
                }
            }
            taken[band] = *before;
            samples.closed |= u64::from(before.simd_eq(-1).all_true()) << band;
        }
        let mut stopped = 0.0;
        for ((coat, count), is_opaque) in coats.iter().zip(counts).zip(is_opaque).filter(|own| own.0.1 > 0) {
            let (share, color) = (f64::from(count) / (512 * samples.bands) as f64, coat.color.map(f64::from));
            samples.sum.iter_mut().zip(color).for_each(|(sum, value)| *sum += value * share * light);
            samples.shown += weight * usize::from(is_opaque);
            *(if is_opaque { &mut samples.taken } else { &mut stopped }) +=
                share * if is_opaque { 1.0 } else { color[3] };
        }
        if stopped > 0.0 {
            samples.dimmed += light * stopped / (1.0 - samples.taken);
        }
        samples.is_open()
    }
}

impl SampledPixel {
    fn clearness(&self) -> f64 {
        (1.0 - self.taken) * (1.0 - self.dimmed)
    }

    fn is_open(&self) -> bool {
        self.clearness() > NEARLY_FULL.into()
    }
}

fn each_band(mut bands: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let band = (bands != 0).then(|| bands.trailing_zeros() as usize)?;
        bands &= bands - 1;
        Some(band)
    })
}

/// Flips a coat's samples that are right of an edge, and returns a bit for each band that it has changed.
#[inline(always)]
fn flip<S: Simd>(simd: S, edge: &PixelEdge, samples: &SampledPixel, own: &mut [[SampleBand; 2]], coat: usize) -> u64 {
    let (PixelEdge { top, bottom, half_curvature, .. }, rows) = (*edge, (16 * samples.bands) as f32);
    let arcs = Arcs::new(P::splat(simd, top), P::splat(simd, bottom), F::splat(simd, half_curvature));
    let [first, last] = [top[1], bottom[1]].map(|y| ((y * rows / 16.0) as usize).min(samples.bands - 1));
    let bands = (u64::MAX << first) & (u64::MAX >> (63 - last)) & !samples.closed;
    for band in each_band(bands) {
        let row = F::load_array(simd, COUNTING) + (16 * band as i32) as f32;
        let (number, shift): (I<S>, _) = (row.to_int(), row * ROW_SHIFT);
        let (start, is_odd) = ((number * number * ROW_MIXER as i32) >> 27 & 31, (number & 1).simd_eq(1));
        let shift = (shift - shift.floor() - 0.5 + start.to_float::<F<S>>()) * (1.0 / 32.0);
        // Where the edge enters and leaves each row, as shares of its height, and how far its samples are on the right
        // there before they wrap.
        let shares = [unit(-row + top[1] * rows), unit(-row + bottom[1] * rows)];
        let mut rights = shares;
        for right in &mut rights {
            let y = ((row + *right) * rows.recip()).max(top[1]).min(bottom[1]);
            *right = is_odd.select(-*right + 1.0, *right) + shift - arcs.x_at(y);
        }
        let wrapped = is_odd.select(!(I::splat(simd, -1) << start), I::splat(simd, -2) << (-start + 31));
        let flipped = right_of(shares, rights, 0.0) & !wrapped | right_of(shares, rights, 1.0) & wrapped;
        own[band][coat] = *(I::load_array(simd, own[band][coat]) ^ flipped);
    }
    bands
}

/// The samples between two shares of a row's height that are more than `least` on the right.
#[inline(always)]
fn right_of<S: Simd>([enters, leaves]: [F<S>; 2], [first, last]: [F<S>; 2], least: f32) -> I<S> {
    let crossing = ((first - least) * ((leaves - enters) / ((first - last).abs() + TINY).copysign(first - last))
        + enters)
        .max(enters)
        .min(leaves);
    samples_from(first.simd_gt(least).select(enters, crossing))
        ^ samples_from(last.simd_gt(least).select(leaves, crossing))
}

/// Those of a row that lie below a share of its height.
#[inline(always)]
fn samples_from<S: Simd>(share: F<S>) -> I<S> {
    let count: I<S> = share.mul_add(32.0, 0.5).to_int();
    I::splat(share.simd, -1) << (count >> 1) << (count - (count >> 1))
}
