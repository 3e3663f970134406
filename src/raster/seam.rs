//! Repaints the pixels of a tile that several draws cover in part, each with its true [average](super::average).

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use kurbo::Rect;

use super::average::{Averager, Coat, PixelDraw, Subpixel};
use super::coverage::arcs;
use super::lanes::{Lanes, each};
use super::machine::Machine;
use super::paint::Pixels;
use super::tile::Tile;
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::Segment;
use crate::records::Action;

/// A tile with more steps than this is mended a block at a time, which takes less memory.
const MANY_STEPS: usize = 256;

thread_local! {
    static MENDER: RefCell<Mender> = RefCell::default();
}

/// A step that touches a block.
struct Touch {
    action: Action,
    /// Its place among the tile's steps.
    position: usize,
    coverage: Lanes,
    color: [Lanes; 4],
    /// Among the tile's edges. A soft step has none.
    edges: Range<usize>,
}

#[derive(Default)]
struct Mender {
    blocks: [Vec<Touch>; 16],
    edges: Vec<Segment>,
    cell: Subpixel,
    averager: Averager,
}

/// `shared` has a bit for each of those pixels, block by block.
#[inline(always)]
pub fn mend<S: Simd>(
    simd: S,
    tile: &Tile,
    shared: [u16; 16],
    start: &Pixels,
    pixels: &mut Pixels,
    stop: &Stop,
) -> Result<()> {
    let mut waiting = (0..16).fold(0u16, |blocks, block| blocks | u16::from(shared[block] != 0) << block);
    if waiting == 0 {
        return Ok(());
    }
    let mut mender = MENDER.take();
    while waiting != 0 {
        let wanted = if tile.steps.len() > MANY_STEPS { 1 << waiting.trailing_zeros() } else { waiting };
        mender.log(simd, tile, wanted);
        for block in each(wanted) {
            for lane in each(shared[block]) {
                pixels.set_color(simd, block, lane, mender.pixel(block, lane, start.color(block, lane), stop)?);
            }
            mender.blocks[block].clear();
        }
        waiting &= !wanted;
    }
    if tile.steps.len() <= MANY_STEPS {
        MENDER.set(mender);
    }
    Ok(())
}

impl Mender {
    #[inline(always)]
    fn log<S: Simd>(&mut self, simd: S, tile: &Tile, wanted: u16) {
        let mut machine = Machine::new(simd, tile);
        self.edges.clear();
        for (position, &step) in tile.steps.iter().enumerate() {
            if !machine.run(step, wanted) {
                continue;
            }
            let first = self.edges.len();
            if machine.coverage.cut != 0 && step.source().has_edges() {
                arcs::add_edges(tile, step, &mut self.edges);
            }
            for block in each(machine.coverage.full | machine.coverage.cut) {
                let ([r, g, b, a], coverage) = (machine.color(step, block), *machine.coverage.block(block));
                let (action, edges) = (step.action(), first..self.edges.len());
                self.blocks[block].push(Touch { action, position, coverage, color: [*r, *g, *b, *a], edges });
            }
        }
    }

    #[inline(never)]
    fn pixel(&mut self, block: usize, lane: usize, under: Rgba, stop: &Stop) -> Result<Rgba> {
        let corner = ((block % 4 * 4 + lane % 4) as f64, (block / 4 * 4 + lane / 4) as f64);
        self.cell.restart(Rect::from_origin_size(corner, (1.0, 1.0)));
        let mut touches = self.blocks[block].iter().rev().peekable();
        while let Some(touch) = touches.next() {
            let held = touches.next_if(|held| held.action == Action::Hold && held.position + 1 == touch.position);
            if touch.action == Action::Hold || touch.coverage[lane] == 0.0 {
                continue;
            }
            let mut coat = |touch: &Touch| {
                let (color, coverage) = (touch.color.each_ref().map(|channel| channel[lane]), touch.coverage[lane]);
                match 0.0 < coverage && coverage < 1.0 && !touch.edges.is_empty() {
                    true => self.cell.coat(color, &self.edges[touch.edges.clone()]),
                    false => Coat { color, coverage, layer: 0 },
                }
            };
            let draw = PixelDraw { action: touch.action, outer: coat(touch), held: held.map(coat).unwrap_or_default() };
            if !self.cell.push(draw) {
                break;
            }
        }
        self.averager.mean(&self.cell, under, stop)
    }
}
