//! The true average of a pixel that several draws cover in part.
//!
//! Along each of many horizontal lines the pixel is cut exactly where any edge crosses, and the
//! draws are composited piece by piece. Abutting draws cross at the same place, so nothing leaks.

use fearless_simd::prelude::*;

use super::blend::{composite, scaled, splat};
use super::lanes::{COUNTING, F, P, all, each};
use super::machine::{Machine, Tile};
use super::pixels::Pixels;
use super::span::{self, Span};
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::raster::records::{Action, POLYGON_HEADER, Source, Step};

/// A horizontal edge is placed within half of one in this many.
const LINES: usize = 256;
/// Almost a half, so that no line runs along an edge at a round coordinate.
const LINE_OFFSET: f32 = 0.4963;
/// Crossings closer than this count as one.
const SHORTEST_PIECE: f32 = 2e-5;
/// With more edges than this in a pixel, pieces are made longer, so that time stays in proportion to them.
const CROWD: usize = 512;

/// One step, as one pixel sees it.
struct Stratum {
    step: Step,
    color: Rgba,
    /// If it is not `cut`, the share of the pixel that it covers evenly.
    coverage: f32,
    cut: bool,
}

/// Repaints the pixels of `block` whose bits are set in `shared`.
#[inline(always)]
pub fn mend<S: Simd>(
    simd: S,
    tile: &Tile,
    block: usize,
    shared: u16,
    start: &Pixels,
    pixels: &mut Pixels,
    stop: &Stop,
) -> Result<()> {
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut machine, mut log) = (Machine::new(simd, tile), Vec::new());
            for &step in tile.steps {
                if machine.run(step, 1 << block) {
                    log.push((step, machine.coverage.block(block), machine.color(step, block)));
                }
            }
            let mut pixel = Pixel { strata: Vec::new(), edges: Vec::new(), spans: Vec::new(), ends: Vec::new() };
            for lane in each(shared) {
                pixel.strata.clear();
                for &(step, coverage, [r, g, b, a]) in &log {
                    pixel.add(step, coverage[lane], [r[lane], g[lane], b[lane], a[lane]]);
                }
                let corner = [(block % 4 * 4 + lane % 4) as f32, (block / 4 * 4 + lane / 4) as f32];
                let color = pixel.average(simd, tile, corner, start.color(block, lane), stop)?;
                pixels.set_color(simd, block, lane, color);
            }
            Ok(())
        },
    )
}

struct Pixel<S: Simd> {
    strata: Vec<Stratum>,
    /// The edges of cut polygons that reach the pixel or lie left of it, with their stratum.
    edges: Vec<(usize, [f32; 4])>,
    /// The stretches of the current lines over which a cut stratum changes sides, and where each stratum's end.
    spans: Vec<Span<S>>,
    ends: Vec<usize>,
}

impl<S: Simd> Pixel<S> {
    #[inline(always)]
    fn add(&mut self, step: Step, coverage: f32, color: Rgba) {
        let holding = self.strata.last().is_some_and(|last| last.step.action() == Action::Hold);
        if coverage == 0.0 {
            self.strata.truncate(self.strata.len() - usize::from(holding));
            return;
        }
        if coverage == 1.0 && color[3] == 1.0 && !holding && matches!(step.action(), Action::Normal | Action::Cover) {
            self.strata.clear();
        }
        let cut = coverage < 1.0 && matches!(step.source(), Source::Disc | Source::Box | Source::Polygon);
        self.strata.push(Stratum { step, color, coverage, cut });
    }

    #[inline(always)]
    fn average(&mut self, simd: S, tile: &Tile, corner: [f32; 2], under: Rgba, stop: &Stop) -> Result<Rgba> {
        self.gather_edges(tile, corner);
        let zero = F::splat(simd, 0.0);
        let (mut sums, mut least_alpha) = ([zero; 4], all(zero, 1.0));
        for first in (0..LINES).step_by(16) {
            stop.check()?;
            self.find_spans(
                tile,
                corner,
                (F::load_array(simd, COUNTING) + (first as f32 + LINE_OFFSET)) * (1.0 / LINES as f32),
            );
            let shortest = if self.spans.len() > CROWD { 1.0 / 512.0 } else { SHORTEST_PIECE };
            let mut x = zero;
            while x.simd_lt(1.0).any_true() {
                let (color, next) = self.piece(x + shortest, under);
                for channel in 0..4 {
                    sums[channel] += color[channel] * (next - x);
                }
                (x, least_alpha) = (next, least_alpha.min(color[3]));
            }
        }
        let mut mean = [0.0; 4];
        for channel in 0..4 {
            mean[channel] = sums[channel].reduce_sum() / LINES as f32;
        }
        // Rounding must not make an opaque pixel translucent.
        mean[3] = mean[3].max(least_alpha.reduce_min()).min(1.0);
        Ok(mean)
    }

    #[inline(always)]
    fn gather_edges(&mut self, tile: &Tile, [left, top]: [f32; 2]) {
        self.edges.clear();
        for (position, &Stratum { step, cut, .. }) in self.strata.iter().enumerate() {
            if cut && step.source() == Source::Polygon {
                let words = &tile.parts[step.part()].words[step.index as usize..];
                let edges = words[POLYGON_HEADER..][..words[0][0] as usize].iter();
                let edges = edges.map(|&[x0, y0, x1, y1]| [x0 - left, y0 - top, x1 - left, y1 - top]);
                let near = edges.filter(|&[x0, y0, x1, y1]| y0.max(y1) > 0.0 && y0.min(y1) < 1.0 && x0.min(x1) < 1.0);
                self.edges.extend(near.map(|edge| (position, edge)));
            }
        }
    }

    #[inline(always)]
    fn find_spans(&mut self, tile: &Tile, corner: [f32; 2], y: F<S>) {
        self.spans.clear();
        self.ends.clear();
        let (start, beyond) = (P { x: all(y, 0.0), y } + corner, all(y, 2.0));
        let mut edges = self.edges.iter().peekable();
        for (position, &Stratum { step, cut, .. }) in self.strata.iter().enumerate() {
            let (records, index) = (tile.parts[step.part()], step.index as usize);
            if cut && step.source() == Source::Disc {
                self.spans.push(span::disc(&records.discs[index], start + records.discs[index].centre.to(tile.origin)));
            } else if cut && step.source() == Source::Box {
                let shape = &records.boxes[index];
                self.spans.push(span::rounded_box(shape, start + shape.centre.to(tile.origin)));
            }
            while let Some(&(_, [x0, y0, x1, y1])) = edges.next_if(|edge| edge.0 == position) {
                let crosses = y.simd_ge(y0) ^ y.simd_ge(y1);
                self.spans.push((crosses.select((y - y0) * ((x1 - x0) / (y1 - y0)) + x0, beyond), beyond));
            }
            self.ends.push(self.spans.len());
        }
    }

    /// The colour at `x` on each line, and where it next changes.
    #[inline(always)]
    fn piece(&self, x: F<S>, under: Rgba) -> ([F<S>; 4], F<S>) {
        let (mut color, mut next, mut first) = (splat(x.simd, under), all(x, 1.0), 0);
        let mut held: Option<(Rgba, F<S>)> = None;
        for (stratum, &end) in self.strata.iter().zip(&self.ends) {
            let mut coverage = all(x, if stratum.cut { 0.0 } else { stratum.coverage });
            for &(enter, leave) in &self.spans[first..end] {
                let (entered, left) = (enter.simd_le(x), leave.simd_le(x));
                coverage = (entered ^ left).select(-coverage + 1.0, coverage);
                next = next.min(entered.select(left.select(next, leave), enter));
            }
            first = end;
            if stratum.step.action() == Action::Hold {
                held = Some((stratum.color, coverage));
                continue;
            }
            let mut within = None;
            if let Some((fill, inner)) = held.take() {
                within = Some(scaled(splat(x.simd, fill), inner.min(coverage)));
                coverage -= inner.min(coverage);
            }
            color = composite(stratum.step.action(), scaled(splat(x.simd, stratum.color), coverage), within, color);
        }
        (color, next)
    }
}
