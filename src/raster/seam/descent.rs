//! Goes through the draws that touch some pixels of a tile, from the top down.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::stack::{Coat, PixelDraw};
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::raster::composite::cut_pixels;
use crate::raster::crossings::PixelSet;
use crate::raster::lanes::{Coverage, bits, each};
use crate::raster::machine::Machine;
use crate::raster::program::{Chains, StepOutline};
use crate::raster::sweep::PixelEdge;
use crate::raster::tile::Tile;
use crate::records::Action;

#[derive(Default)]
pub struct Descent {
    /// Of the draw at hand, and of what it holds.
    outlines: [StepOutline; 2],
}

/// A draw in one pixel. A coat's layer is 1 if it has edges there.
pub struct Touch<'a> {
    /// The pixel's place in the order of blocks.
    pub pixel: usize,
    pub draw: PixelDraw,
    pub level: Level,
    outlines: &'a mut [StepOutline; 2],
}

impl Touch<'_> {
    /// Adds the edges of the outer coat or of the held one.
    #[inline]
    pub fn gather(&mut self, coat: usize, edges: &mut Vec<PixelEdge>) -> Chains {
        let (block, lane, coverage) =
            (self.pixel / 16, self.pixel % 16, [self.draw.outer, self.draw.held][coat].coverage);
        self.outlines[coat].gather(self.level, [block % 4 * 4 + lane % 4, block / 4 * 4 + lane / 4], coverage, edges)
    }
}

/// The places of some pixels, in the order of blocks.
pub fn places(pixels: PixelSet) -> impl Iterator<Item = usize> {
    (0..16).flat_map(move |block| each(pixels[block]).map(move |lane| 16 * block + lane))
}

impl Descent {
    /// `visit` returns whether any lower draw can still show in the pixel.
    pub fn run(
        &mut self,
        tile: &Tile,
        open: PixelSet,
        stop: &Stop,
        visit: &mut dyn FnMut(Touch) -> bool,
    ) -> Result<()> {
        dispatch!(Level::new(), simd => self.descend(simd, tile, open, stop, visit))
    }

    #[inline(always)]
    fn descend<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        mut open: PixelSet,
        stop: &Stop,
        visit: &mut dyn FnMut(Touch) -> bool,
    ) -> Result<()> {
        let (mut machine, mut inner) = (Machine::new(simd, tile), Coverage::empty(simd));
        let mut wanted = (0..16).fold(0, |blocks, block| blocks | u16::from(open[block] != 0) << block);
        for steps in tile.steps.split_inclusive(|step| step.ends_draw()).rev() {
            let (mut held, outer, mut is_loaded) = (None, steps[steps.len() - 1], [false; 2]);
            for &step in steps {
                if machine.run(step, wanted) && step.is(Action::Hold) {
                    (held, inner) = (Some(step), machine.coverage);
                }
            }
            for block in each(machine.coverage.full | machine.coverage.cut) {
                let share = machine.coverage.block(block);
                let lanes = open[block] & bits(share.simd_gt(0.0));
                if lanes == 0 {
                    continue;
                }
                // For each coat: its colour's channels and its coverage, and the pixels that it cuts.
                let (mut values, mut cuts) = ([[[0.0; 16]; 5]; 2], [0; 2]);
                for (coat, step) in [Some(outer), held].into_iter().flatten().enumerate() {
                    let (coverage, [r, g, b, a]) = ([&machine.coverage, &inner][coat], machine.color(step, block));
                    let own = coverage.block(block);
                    (values[coat], cuts[coat]) = ([*r, *g, *b, *a, *own], lanes & cut_pixels(step, own));
                    if cuts[coat] != 0 && !std::mem::replace(&mut is_loaded[coat], true) {
                        self.outlines[coat].load(simd, tile.parts[step.part()], step, tile.origin, coverage.cut);
                    }
                }
                for lane in each(lanes) {
                    let coat = |coat: usize| {
                        let [r, g, b, a, coverage] = values[coat].each_ref().map(|values| values[lane]);
                        Coat { color: [r, g, b, a], coverage, layer: i32::from(cuts[coat] >> lane & 1) }
                    };
                    let draw = PixelDraw { action: outer.action(), outer: coat(0), held: coat(1) };
                    let touch =
                        Touch { pixel: 16 * block + lane, draw, level: simd.level(), outlines: &mut self.outlines };
                    if draw.outer.color[3] + draw.held.color[3] > 0.0 && !visit(touch) {
                        open[block] &= !(1 << lane);
                    }
                }
                wanted &= !(u16::from(open[block] == 0) << block);
            }
            stop.check()?;
            if wanted == 0 {
                break;
            }
        }
        Ok(())
    }
}
