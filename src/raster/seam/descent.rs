//! Goes through the draws that touch some pixels of a tile, from the top down.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::stack::{Coat, PixelDraw};
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::raster::composite::cut_pixels;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{F, Lanes, bits, each};
use crate::raster::log::{LoggedStep, StepLog};
use crate::raster::machine::Machine;
use crate::raster::program::StepOutline;
use crate::raster::tile::Tile;
use crate::records::{Action, StepPaint};

#[derive(Default)]
pub struct Descent {
    log: StepLog,
    /// Whether that has all the tile's steps.
    is_logged: bool,
    /// Of the draw at hand and of what it holds: the edges, and the colour's channels and the coverage in a block.
    outlines: [StepOutline; 2],
    values: [[Lanes; 5]; 2],
}

pub trait Visitor {
    /// Takes a draw in the pixel with this place in the order of blocks, and returns whether a lower one can show
    /// there. A coat's layer is 1 if it has edges in the pixel, which its outline then gives.
    fn visit<S: Simd>(&mut self, simd: S, place: usize, draw: PixelDraw, outlines: &mut [StepOutline; 2]) -> bool;
}

/// The places of some pixels, in the order of blocks.
#[inline(always)]
pub fn places(pixels: &PixelSet) -> impl Iterator<Item = usize> {
    each(blocks_of(pixels)).flat_map(move |block| each(pixels[block]).map(move |lane| 16 * block + lane))
}

#[inline(always)]
pub fn column_and_row(place: usize) -> [usize; 2] {
    [place / 16 % 4 * 4 + place % 4, place / 64 * 4 + place / 4 % 4]
}

#[inline(always)]
fn blocks_of(pixels: &PixelSet) -> u16 {
    (0..16).fold(0, |blocks, block| blocks | u16::from(pixels[block] != 0) << block)
}

/// The left, top, right and bottom of those pixels that are in some blocks.
#[inline(always)]
fn bounds(pixels: &PixelSet, blocks: u16) -> [i32; 4] {
    let (mut columns, mut rows) = (0u16, 0u64);
    for block in each(blocks) {
        let own = pixels[block];
        columns |= ((own | own >> 4 | own >> 8 | own >> 12) & 15) << (block % 4 * 4);
        rows |= u64::from(own) << (block / 4 * 16);
    }
    [columns.trailing_zeros(), rows.trailing_zeros() / 4, 16 - columns.leading_zeros(), 16 - rows.leading_zeros() / 4]
        .map(|side| side as i32)
}

impl Descent {
    /// The log that painting a tile must fill, if it does. Otherwise its steps are run again.
    pub fn start(&mut self, is_logged: bool) -> Option<&mut StepLog> {
        self.log.clear();
        self.is_logged = is_logged;
        is_logged.then_some(&mut self.log)
    }

    /// For some of the tile's steps.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        (tile, mut steps): (&Tile, Range<usize>),
        mut open: PixelSet,
        visitor: &mut impl Visitor,
        stop: &Stop,
    ) -> Result<()> {
        while !steps.is_empty() && open != [0; 16] {
            let (mut own, low) = (steps.clone(), steps.end.saturating_sub(StepLog::STEPS).max(steps.start));
            steps.end = steps.start;
            if !self.is_logged {
                steps.end =
                    (own.start..low).rfind(|&last| tile.steps[last].ends_draw()).map_or(own.start, |last| last + 1);
                self.log_again(simd, &Tile { steps: &tile.steps[steps.end..own.end], ..*tile }, blocks_of(&open));
                own = 0..own.end - steps.end;
            }
            self.descend(simd, tile, own, &mut open, visitor);
            stop.check()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn log_again<S: Simd>(&mut self, simd: S, tile: &Tile, wanted: u16) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut machine = Machine::new(simd, tile);
                self.log.clear();
                for &step in tile.steps {
                    machine.run(step, wanted);
                    self.log.add(step, &machine);
                }
            },
        );
    }

    #[inline(always)]
    fn descend<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        logged: Range<usize>,
        open: &mut PixelSet,
        visitor: &mut impl Visitor,
    ) {
        let (Self { log, outlines, values, .. }, mut wanted) = (self, blocks_of(open));
        for draw in log.steps[logged].split_inclusive(|own| own.step.ends_draw()).rev() {
            let [before @ .., outer] = draw else { continue };
            let (held, mut is_loaded) = (before.last().filter(|held| held.step.is(Action::Hold)), [false; 2]);
            for block in each((outer.full | outer.cut) & wanted) {
                let (mut lanes, mut cuts) = (open[block] & bits(log.block(simd, outer, block).simd_gt(0.0)), [0; 2]);
                if lanes == 0 {
                    continue;
                }
                values[1][3..].fill([0.0; 16]);
                for (coat, own @ &LoggedStep { step, cut, .. }) in [Some(outer), held].into_iter().flatten().enumerate()
                {
                    match tile.paint_of(step) {
                        StepPaint::Color(flat) => {
                            values[coat].iter_mut().zip(flat).for_each(|(all, one)| *all = [one; 16])
                        }
                        _ => pattern(tile, (own, block), log.block(simd, &draw[0], block), &mut values[coat]),
                    }
                    let coverage = log.block(simd, own, block);
                    (values[coat][4], cuts[coat]) = (*coverage, lanes & cut_pixels(step, coverage));
                    if cuts[coat] != 0 && !std::mem::replace(&mut is_loaded[coat], true) {
                        outlines[coat].load(
                            simd,
                            tile.parts[step.part()],
                            step,
                            tile.origin,
                            bounds(open, cut & wanted),
                        );
                    }
                }
                lanes &= bits((F::load_array(simd, values[0][3]) + F::load_array(simd, values[1][3])).simd_gt(0.0));
                for lane in each(lanes) {
                    let coat = |coat: usize| {
                        let [r, g, b, a, coverage] = &values[coat];
                        let (color, layer) = ([r[lane], g[lane], b[lane], a[lane]], i32::from(cuts[coat] >> lane & 1));
                        Coat { color, coverage: coverage[lane], layer }
                    };
                    let held = if held.is_some() { coat(1) } else { Coat::default() };
                    let draw = PixelDraw { action: outer.step.action(), outer: coat(0), held };
                    open[block] &= !(u16::from(!visitor.visit(simd, 16 * block + lane, draw, outlines)) << lane);
                }
                wanted &= !(u16::from(open[block] == 0) << block);
            }
            if wanted == 0 {
                break;
            }
        }
    }
}

#[inline(never)]
fn pattern<S: Simd>(tile: &Tile, (own, block): (&LoggedStep, usize), measured: F<S>, channels: &mut [Lanes; 5]) {
    measured.simd.vectorize(
        #[inline(always)]
        || {
            let [r, g, b, a] = tile.color(own.step, block, measured);
            channels[..4].copy_from_slice(&[*r, *g, *b, *a]);
        },
    );
}
