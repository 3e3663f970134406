//! The steps of a draw whose edges the engine makes. Most are such, so this does no more than it must.

use super::effects::Regions;
use super::region::{Region, closed_form};
use super::steps::{self, blend};
use crate::base::error::Result;
use crate::encoding::frame::{Grid, Part, Settings, TileBlock, TileCell};
use crate::encoding::paint::ink::{self, Draw};
use crate::geometry::{Csg, Figure, Geometry};
use crate::records::{Action, Records, Source, Step};
use crate::scene::Ink;

/// Encodes a lone circle or box with a fill and nothing else, unless it has no closed form or fails.
///
/// This is what [`encode`] would do, in half the time.
#[inline(always)]
pub fn encode_plain(
    settings: &Settings,
    draw: &Draw,
    grid: &Grid,
    Part { records, marks, .. }: &mut Part,
) -> Option<()> {
    let (shape, own) = draw.call.shape.plain_element(draw.call.shape_element(draw.element))?;
    let placed = closed_form(settings, &shape, own).filter(|_| !Figure::Box(shape).is_empty())?;
    let paint = ink::store(settings, draw, draw.call.paint.fill.as_ref(), records).ok()?;
    let blend = blend(draw);
    if let Some(block) = placed.block(grid, records) {
        marks.push_all(records, grid, &block, blend, paint.index);
        return Some(());
    }
    placed.cells(
        grid,
        records,
        #[inline(always)]
        |records, spot, cell| {
            let (source, index, action) = match cell {
                TileCell::One(source, index) => (source, index, blend),
                _ => (Source::Solid, 0, if paint.opaque && blend == Action::Normal { Action::Cover } else { blend }),
            };
            marks.push(records, grid.number(spot), source, Step::new(source, index, action, paint.index));
        },
    );
    Some(())
}

/// Encodes a draw with hard edges, unless the host must make those. Returns whether it has closed forms alone.
#[inline(always)]
pub fn encode(settings: &Settings, draw: &Draw, grid: &Grid, part: &mut Part) -> Option<Result<bool>> {
    let (&Draw { call, element, clip, .. }, records) = (draw, &mut part.records);
    let (geometry, band) = (call.geometry(element), call.band(element));
    let geometry = geometry.uncut().unwrap_or(&geometry);
    let outer = Region::for_engine(settings, (geometry, band.map_or(0.0, |band| band.outer)), clip, grid, records)?;
    let is_closed = !matches!(outer, Region::Blocks(_) | Region::Block(TileBlock { source: Source::Program, .. }));
    let inner = match band {
        Some(band) => {
            let within = if let Region::Block(block) = &outer { &block.tiles } else { grid };
            Some(inner_region(settings, (geometry, band.inner), clip, within, records)?)
        }
        None => None,
    };
    let (fill, stroke) = (call.paint.fill.as_ref(), call.paint.stroke.as_ref());
    let done = match (outer, inner) {
        (Region::Block(outer), None) if grid.sweeps_in_shader => {
            paint(settings, draw, (&outer, fill, blend(draw)), grid, part)
        }
        (Region::Block(outer), Some(Region::Block(inner))) if grid.sweeps_in_shader => {
            let coats = [(&inner, fill, Action::Hold), (&outer, stroke, blend(draw))];
            coats.into_iter().try_for_each(|coat| paint(settings, draw, coat, grid, part))
        }
        (outer, inner) => steps::encode(settings, draw, &Regions { outer, inner, distances: None }, grid, part),
    };
    Some(done.map(|()| is_closed))
}

#[inline(always)]
fn paint(
    settings: &Settings,
    draw: &Draw,
    (block, ink, action): (&TileBlock, Option<&Ink>, Action),
    grid: &Grid,
    Part { records, marks, .. }: &mut Part,
) -> Result<()> {
    ink::store(settings, draw, ink, records).map(|paint| marks.push_all(records, grid, block, action, paint.index))
}

/// Apart, so that the code of a draw with no stroke stays short.
#[inline(never)]
fn inner_region(
    settings: &Settings,
    region: (&Geometry, f64),
    clip: Option<&Csg>,
    grid: &Grid,
    records: &mut Records,
) -> Option<Region> {
    Region::for_engine(settings, region, clip, grid, records)
}
