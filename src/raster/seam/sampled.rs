//! Repaints pixels that a crowd of opaque draws crosses, from thousands of samples. Each is a bit, which the first
//! opaque draw from the top takes. `shaders/crowd.wgsl` does the same job.
//!
//! A row of samples slants from its top to its bottom, so that no two samples are level. It starts at a random column
//! and wraps round, so that no hatching keeps step with the rows, and is shifted by its own share of a sample, so that
//! few lie one above another. Draws that share an edge share out its samples.

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::descent::{Descent, Visitor, column_and_row, places};
use super::stack::PixelDraw;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::NEARLY_FULL;
use crate::raster::composite::paint_in_order;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{COUNTING, F, I, Lanes, P, TINY, unit};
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

/// For each row of a band: the x of its top, and the samples that lie a pixel further left than it would put them.
#[derive(Clone, Copy)]
struct RowLayout {
    starts: Lanes,
    wrapped: SampleBand,
}

static LAYOUT: LazyLock<[RowLayout; MOST_BANDS]> = LazyLock::new(|| {
    std::array::from_fn(|band| {
        let rows: [u32; 16] = std::array::from_fn(|lane| (16 * band + lane) as u32);
        let column = |row: u32| (row * row).wrapping_mul(ROW_MIXER) >> 27;
        let shift = |row: u32| ((row as f32 * ROW_SHIFT).fract() - 0.5 + column(row) as f32) / 32.0;
        RowLayout {
            starts: rows.map(|row| shift(row) + (row % 2) as f32),
            wrapped: rows.map(|row| if row % 2 == 1 { !(-1 << column(row)) } else { -2 << (31 - column(row)) }),
        }
    })
});

/// Rows run right and left in turn.
#[inline(always)]
fn way(row: usize) -> f32 {
    [1.0, -1.0][row % 2]
}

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
    let [first, last] = [top[1], bottom[1]].map(|y| ((y * rows / 16.0) as usize).min(samples.bands - 1));
    let (bands, layout) = ((u64::MAX << first) & (u64::MAX >> (63 - last)) & !samples.closed, &*LAYOUT);
    let (ways, height) = (F::load_array(simd, std::array::from_fn(way)), rows.recip());
    let slope = (bottom[0] - top[0]) / (bottom[1] - top[1]).max(TINY);
    let arcs = match half_curvature {
        0.0 => None,
        _ => Some(Arcs::new(P::splat(simd, top), P::splat(simd, bottom), F::splat(simd, half_curvature))),
    };
    let straight_pace = away_from_zero(ways - slope * height).recip();
    for band in each_band(bands) {
        let (row, RowLayout { starts, wrapped }) =
            (F::load_array(simd, COUNTING) + (16 * band as i32) as f32, layout[band]);
        // Where the edge enters and leaves each row, as shares of its height.
        let [enters, leaves] = [unit(-row + top[1] * rows), unit(-row + bottom[1] * rows)];
        let y = ((row + enters) * height).max(top[1]).min(bottom[1]);
        // Where the edge is at first, and the share of the height in which the samples gain a pixel on it.
        let (x, pace) = match &arcs {
            None => ((y - top[1]).mul_add(slope, top[0]), straight_pace),
            Some(arcs) => {
                let (x, last) = (arcs.x_at(y), arcs.x_at(((row + leaves) * height).max(top[1]).min(bottom[1])));
                (x, (leaves - enters) / away_from_zero((leaves - enters).mul_add(ways, x - last)))
            }
        };
        let crossing = (x - enters.mul_add(ways, F::load_array(simd, starts))).mul_add(pace, enters);
        let (wrapped, end) = (I::load_array(simd, wrapped), pace.simd_gt(0.0).select(leaves, enters));
        let flipped = samples_from(crossing.max(enters).min(leaves)) & !wrapped
            | samples_from((crossing + pace).max(enters).min(leaves)) & wrapped;
        own[band][coat] = *(I::load_array(simd, own[band][coat]) ^ flipped ^ samples_from(end));
    }
    bands
}

#[inline(always)]
fn away_from_zero<S: Simd>(value: F<S>) -> F<S> {
    (value.abs() + TINY).copysign(value)
}

/// Those of a row that lie below a share of its height.
#[inline(always)]
fn samples_from<S: Simd>(share: F<S>) -> I<S> {
    let count: I<S> = share.mul_add(32.0, 0.5).to_int();
    I::splat(share.simd, -1) << (count >> 1) << (count - (count >> 1))
}
