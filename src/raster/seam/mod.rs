//! Paints a tile so that each pixel is the average of the finished scene over it.
//!
//! The draws are blended in order, which is that average unless the edges of several meet in a pixel. Such a pixel's
//! draws are then read from the top down, and it is swept. In a crowd of opaque draws it is sampled instead.

mod average;
mod descent;
mod dots;
mod sampled;
mod stack;
mod swept;
mod washes;

use std::cell::Cell;

use self::descent::Descent;
use self::dots::Dots;
use self::sampled::CrowdSampler;
use self::swept::SeamSweeper;
use super::composite::paint_in_order;
use super::crossings::Crossings;
use super::log::StepLog;
use super::paint::{Pixels, Residuals};
use super::tile::Tile;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::records::may_have_seams;

/// The memory for a tile with more steps is given back.
const MANY_STEPS: usize = 4096;

thread_local! {
    static MENDER: Cell<Option<Box<Mender>>> = const { Cell::new(None) };
}

#[derive(Default)]
struct Mender {
    start: Pixels,
    descent: Descent,
    dots: Dots,
    sweeper: SeamSweeper,
    sampler: CrowdSampler,
}

/// Paints a tile's steps over `pixels`.
pub fn paint(tile: &Tile, pixels: &mut Pixels, residuals: &mut Residuals, stop: &Stop) -> Result<()> {
    if tile.steps.is_empty() {
        return Ok(());
    }
    if !may_have_seams(tile.seamless, tile.steps) {
        paint_in_order(tile, pixels, residuals, None);
        return Ok(());
    }
    let (mut mender, mut crossings) = (MENDER.take().unwrap_or_default(), Crossings::default());
    let Mender { start, descent, dots, sweeper, sampler } = &mut *mender;
    let has_dots = Dots::suit(tile);
    start.copy_from(pixels);
    paint_in_order(
        tile,
        pixels,
        residuals,
        Some((&mut crossings, descent.start(!has_dots && tile.steps.len() <= StepLog::STEPS))),
    );
    let [mut swept, sampled] = crossings.seams(tile.seamless);
    if has_dots && swept != [0; 16] {
        swept = dots.repaint(tile, swept, &mut sweeper.few, start, pixels);
    }
    if swept != [0; 16] {
        sweeper.repaint((tile, descent), swept, start, pixels, stop)?;
    }
    if sampled != [0; 16] {
        sampler.repaint((tile, descent), sampled, start, pixels, stop)?;
    }
    MENDER.set((tile.steps.len() <= MANY_STEPS).then_some(mender));
    Ok(())
}
