//! The steps of one draw, in each tile that it touches.

use super::cells::{Cell, Cells};
use super::field::DistanceField;
use super::ink::{self, Draw, Stored};
use super::part::{Marks, Part};
use super::region::{Region, Regions, closed_form};
use super::settings::Settings;
use super::work_unit::{Grid, Spot};
use crate::geometry::Figure;
use crate::raster::records::{Action, Paint, Records, Source, Step};
use crate::scene::Blend;

struct Writer<'a> {
    grid: &'a Grid,
    marks: &'a mut Marks,
    blend: Action,
    distances: Option<&'a DistanceField>,
}

impl Writer<'_> {
    #[inline]
    fn fill(&mut self, settings: &Settings, records: &mut Records, region: &Region, paint: Stored) {
        region.cells(settings, self.grid, records, |records, spot, cell| {
            let cell = ready(settings, records, spot, cell);
            self.paint(records, spot, None, cell, paint);
        });
    }

    /// Paints `cell`, with another paint where `held` is.
    #[inline]
    fn paint(&mut self, records: &mut Records, spot: Spot, held: Option<(Cell, Stored)>, cell: Cell, paint: Stored) {
        let tile = self.grid.number(spot);
        if let Some(distances) = self.distances {
            let measured = distances.cell(spot, records);
            self.marks.add(records, tile, measured, Action::Measure, 0);
        }
        let covers = matches!((&cell, &held), (Cell::Solid, None)) && paint.opaque && self.blend == Action::Normal;
        if let Some((cell, paint)) = held {
            self.marks.add(records, tile, cell, Action::Hold, paint.index);
        }
        self.marks.add(records, tile, cell, if covers { Action::Cover } else { self.blend }, paint.index);
    }
}

/// Seamless pixels need the edges themselves, however many.
#[inline]
fn ready(settings: &Settings, records: &mut Records, spot: Spot, cell: Cell) -> Cell {
    match cell {
        Cell::Solid | Cell::One(Source::Disc | Source::Box | Source::Edges, _) => cell,
        _ if settings.seamless => cell,
        _ => cell.lightened(records, spot, settings.antialias, Action::Normal),
    }
}

/// Encodes a draw of a call that [`Call::is_plain`](crate::scene::Call::is_plain), unless it has no closed form.
///
/// This is what [`encode`] would do, in a third of the time.
#[inline(always)]
pub fn encode_plain(settings: &Settings, draw: &Draw, grid: &Grid, Part { records, marks }: &mut Part) -> Option<()> {
    let (shape, own) = draw.call.shape.plain_element(draw.call.shape_element(draw.element))?;
    let placed = closed_form(settings, &shape, own).filter(|_| !Figure::Box(shape).is_empty())?;
    let paint = ink::store(settings, draw, draw.call.paint.fill.as_ref(), records);
    placed.cells(
        grid,
        records,
        #[inline(always)]
        |records, spot, cell| {
            let (source, index, action) = match cell {
                Cell::One(source, index) => (source, index, Action::Normal),
                _ => (Source::Solid, 0, if paint.opaque { Action::Cover } else { Action::Normal }),
            };
            marks.push(records, grid.number(spot), source, Step::new(source, index, action, paint.index));
        },
    );
    Some(())
}

#[inline]
pub fn encode(settings: &Settings, draw: &Draw, regions: &Regions, grid: &Grid, part: &mut Part) {
    let (Part { records, marks }, call) = (part, draw.call);
    let blend = match call.paint.blend {
        _ if draw.id.is_some() => Action::Normal,
        Blend::Normal => Action::Normal,
        Blend::Add => Action::Add,
        Blend::Multiply => Action::Multiply,
        Blend::Screen => Action::Screen,
        Blend::Darken => Action::Darken,
        Blend::Lighten => Action::Lighten,
        Blend::Erase => Action::Erase,
    };
    let mut writer = Writer { grid, marks, blend, distances: regions.distances.as_deref() };
    let fill = ink::store(settings, draw, call.paint.fill.as_ref(), records);
    let Some(inner) = &regions.inner else {
        return writer.fill(settings, records, &regions.outer, fill);
    };
    let stroke = ink::store(settings, draw, call.paint.stroke.as_ref(), records);
    let mut paint = |records: &mut Records, spot, outer, inner| match inner {
        Some(Cell::Solid) if call.paint.fill.is_some() => writer.paint(records, spot, None, outer, fill),
        Some(Cell::Solid) => {}
        inner => writer.paint(records, spot, inner.map(|inner| (inner, fill)), outer, stroke),
    };
    if let (Region::Primitive(outer), Region::Primitive(inner)) = (&regions.outer, inner) {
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
    regions.outer.cells(settings, grid, records, |records, spot, cell| {
        while cells.next_if(|inner| inner.0 < spot).is_some() {}
        let (outer, inner) = (ready(settings, records, spot, cell), cells.next_if(|inner| inner.0 == spot));
        paint(records, spot, outer, inner.map(|inner| inner.1));
    });
}

/// Paints one row of tiles with the distance itself.
pub fn encode_distances(distances: &DistanceField, row: i32, grid: &Grid, part: &mut Part) {
    let Part { records, marks } = part;
    let paint = ink::store_raw_distance(records);
    let mut writer = Writer { grid, marks, blend: Action::Normal, distances: Some(distances) };
    grid.columns.clone().for_each(|column| writer.paint(records, Spot { row, column }, None, Cell::Solid, paint));
}

pub fn encode_white(settings: &Settings, region: &Region, grid: &Grid, part: &mut Part) {
    let Part { records, marks } = part;
    let white = ink::store_paint(Paint::number(1.0), records);
    Writer { grid, marks, blend: Action::Normal, distances: None }.fill(settings, records, region, white);
}
