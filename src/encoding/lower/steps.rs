//! The steps of one draw, in each tile that it touches.

use std::ops::Range;

use kurbo::Rect;

use super::effects::Regions;
use super::region::Region;
use crate::base::error::Result;
use crate::encoding::frame::{Cells, Grid, Marks, Part, Settings, Spot, TileCell};
use crate::encoding::paint::ink::{self, Draw, Stored};
use crate::encoding::tile::Distances;
use crate::records::{Action, Antialias, Records, Source, StepPaint, TILE};
use crate::scene::Blend;

/// A cell with its paint, and another paint where `held` is.
struct Painting {
    spot: Spot,
    held: Option<(TileCell, Stored)>,
    cell: TileCell,
    paint: Stored,
}

struct StepWriter<'a> {
    grid: &'a Grid,
    marks: &'a mut Marks,
    blend: Action,
    /// For a draw that needs its distances, the steps that wait until all its tiles are known.
    waiting: Option<Vec<Painting>>,
}

impl StepWriter<'_> {
    #[inline]
    fn fill(&mut self, settings: &Settings, records: &mut Records, region: &Region, paint: Stored) {
        region.cells(settings, self.grid, records, |records, spot, cell| {
            let cell = ready(settings, records, spot, cell);
            self.paint(records, Painting { spot, held: None, cell, paint });
        });
    }

    #[inline]
    fn paint(&mut self, records: &mut Records, painting: Painting) {
        if let Some(waiting) = &mut self.waiting {
            return waiting.push(painting);
        }
        let (tile, Painting { held, cell, paint, .. }) = (self.grid.number(painting.spot), painting);
        let covers = matches!((&cell, &held), (TileCell::Solid, None)) && paint.opaque && self.blend == Action::Normal;
        if let Some((cell, paint)) = held {
            self.marks.add(records, tile, cell, Action::Hold, paint.index);
        }
        self.marks.add(records, tile, cell, if covers { Action::Cover } else { self.blend }, paint.index);
    }

    /// Writes the steps that wait, which are in order, each after one that measures the distance in its tile.
    fn measure(&mut self, settings: &Settings, records: &mut Records, distances: &Distances) {
        let waiting = self.waiting.take().unwrap_or_default();
        let is_wanted = |rect: Rect| {
            let [left, top, right, bottom] = [rect.x0, rect.y0, rect.x1, rect.y1].map(|at| at as i32 / TILE as i32);
            (top.max(self.grid.rows.start)..bottom.min(self.grid.rows.end)).any(|row| {
                let next = waiting.get(waiting.partition_point(|painting| painting.spot < Spot { row, column: left }));
                next.is_some_and(|next| next.spot < Spot { row, column: right })
            })
        };
        let common = distances.common_cell(records);
        let mut cells = distances.cells(&is_wanted, settings, self.grid, records).into_iter().peekable();
        for painting @ Painting { spot, .. } in waiting {
            while cells.next_if(|measured| measured.0 < spot).is_some() {}
            // With no boundary there is nothing but rounding to paint.
            let Some(measured) =
                cells.next_if(|measured| measured.0 == spot).map(|measured| measured.1).or(common.clone())
            else {
                continue;
            };
            let measured = measured.lightened(records, spot, Antialias::Linear, Action::Measure);
            self.marks.add(records, self.grid.number(spot), measured, Action::Measure, 0);
            self.paint(records, painting);
        }
    }
}

/// The cell as an engine can take it.
#[inline]
pub fn ready(settings: &Settings, records: &mut Records, spot: Spot, cell: TileCell) -> TileCell {
    match cell {
        TileCell::Solid
        | TileCell::One(Source::Disc | Source::Box | Source::Mask | Source::Outlined | Source::Program, _) => cell,
        _ => cell.lightened(records, spot, settings.antialias, Action::Normal),
    }
}

#[inline]
pub fn blend(draw: &Draw) -> Action {
    match draw.call.paint.blend {
        _ if draw.number.is_some() => Action::Normal,
        Blend::Normal => Action::Normal,
        Blend::Add => Action::Add,
        Blend::Multiply => Action::Multiply,
        Blend::Screen => Action::Screen,
        Blend::Darken => Action::Darken,
        Blend::Lighten => Action::Lighten,
        Blend::Erase => Action::Erase,
    }
}

#[inline]
pub fn encode(settings: &Settings, draw: &Draw, regions: &Regions, grid: &Grid, part: &mut Part) -> Result<()> {
    encode_blended(settings, draw, regions, blend(draw), grid, part)
}

#[inline(never)]
pub fn encode_blended(
    settings: &Settings,
    draw: &Draw,
    regions: &Regions,
    blend: Action,
    grid: &Grid,
    part: &mut Part,
) -> Result<()> {
    let Part { records, marks, .. } = part;
    let fill = ink::store(settings, draw, draw.call.paint.fill.as_ref(), records)?;
    let stroke = regions.inner.as_ref().map(|_| ink::store(settings, draw, draw.call.paint.stroke.as_ref(), records));
    let (paint, inner) = (stroke.transpose()?.unwrap_or(fill), regions.inner.as_ref());
    let mut writer = StepWriter { grid, marks, blend, waiting: regions.distances.as_ref().map(|_| Vec::new()) };
    match inner {
        Some(inner) => paint_band(settings, draw, [(&regions.outer, paint), (inner, fill)], &mut writer, records),
        None => writer.fill(settings, records, &regions.outer, fill),
    }
    if let Some(distances) = &regions.distances {
        writer.measure(settings, records, distances);
    }
    Ok(())
}

#[inline]
fn paint_band(
    settings: &Settings,
    draw: &Draw,
    [(outer, stroke), (inner, fill)]: [(&Region, Stored); 2],
    writer: &mut StepWriter,
    records: &mut Records,
) {
    let (call, grid) = (draw.call, writer.grid);
    let mut paint = |records: &mut Records, spot, cell, inner| match inner {
        Some(TileCell::Solid) if call.paint.fill.is_none() => {}
        Some(TileCell::Solid) => writer.paint(records, Painting { spot, held: None, cell, paint: fill }),
        inner => writer.paint(records, Painting { spot, held: inner.map(|inner| (inner, fill)), cell, paint: stroke }),
    };
    if let (Region::Primitive(outer), Region::Primitive(inner)) = (outer, inner) {
        let mut stored = None;
        return outer.cells(grid, records, |records, spot, cell| {
            let within = inner.cell(spot, &mut stored, records).map(|cell| ready(settings, records, spot, cell));
            let cell = ready(settings, records, spot, cell);
            paint(records, spot, cell, within);
        });
    }
    let mut cells = Cells::with_capacity(16);
    inner
        .cells(settings, grid, records, |records, spot, cell| cells.push((spot, ready(settings, records, spot, cell))));
    let mut cells = cells.into_iter().peekable();
    outer.cells(settings, grid, records, |records, spot, cell| {
        while cells.next_if(|inner| inner.0 < spot).is_some() {}
        let (outer, inner) = (ready(settings, records, spot, cell), cells.next_if(|inner| inner.0 == spot));
        paint(records, spot, outer, inner.map(|inner| inner.1));
    });
}

/// Paints some rows of tiles with the distance itself.
pub fn encode_distances(settings: &Settings, distances: &Distances, rows: Range<i32>, grid: &Grid, part: &mut Part) {
    let (Part { records, marks, .. }, strip) = (part, grid.part(rows, grid.columns.clone()));
    if let Distances::Edges(field, _) = distances
        && let Some(is_inside) = field.as_constant()
    {
        let infinity = ink::store_paint(StepPaint::number(if is_inside { f32::MIN } else { f32::MAX }), records);
        return strip.for_each_within(grid.rect(), |spot| {
            marks.add(records, grid.number(spot), TileCell::Solid, Action::Cover, infinity.index)
        });
    }
    let paint = ink::store_raw_distance(records);
    let mut add = |records: &mut Records, spot, cell: TileCell| {
        let cell = cell.lightened(records, spot, Antialias::Linear, Action::Measure);
        marks.add(records, grid.number(spot), cell, Action::Measure, 0);
        marks.add(records, grid.number(spot), TileCell::Solid, Action::Normal, paint.index);
    };
    if let Some(cell) = distances.common_cell(records) {
        return strip.for_each_within(grid.rect(), |spot| add(records, spot, cell.clone()));
    }
    let is_wanted = |rect: Rect| !rect.intersect(strip.rect()).is_zero_area();
    distances
        .cells(&is_wanted, settings, &strip, records)
        .into_iter()
        .for_each(|(spot, cell)| add(records, spot, cell));
}

/// Paints a region with a plain number.
pub fn encode_number(settings: &Settings, region: &Region, number: f32, grid: &Grid, part: &mut Part) {
    let Part { records, marks, .. } = part;
    let paint = ink::store_paint(StepPaint::number(number), records);
    StepWriter { grid, marks, blend: Action::Normal, waiting: None }.fill(settings, records, region, paint);
}
