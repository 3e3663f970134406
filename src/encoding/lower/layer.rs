//! A blurred draw whose colour varies, or that has a feather too.
//!
//! An engine paints it alone in fine cells and blurs that. Each pixel then has the mean colour of the draw round it, and
//! takes that with the draw's exact coverage, which conserves the light of shapes that are smaller than a cell. A feather
//! leaves no edge to be exact about, so then the blurred cells are taken as they are.

use std::ops::Range;

use kurbo::{Rect, Vec2};

use super::effects::{Regions, times_clip};
use super::region::Region;
use super::steps;
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::record::put;
use crate::base::tolerance::LEAST_COVERAGE;
use crate::encoding::frame::{Cells, Grid, LayerCells, Part, Settings, Spot, TileCell, WorkUnit};
use crate::encoding::paint::ink::{self, Draw};
use crate::raster::convolve::{Kernel, Sampling};
use crate::raster::{self, Pixels, Tile};
use crate::records::{
    Action, Antialias, GradientRecord, LayerBlur, Pattern, Records, Seamless, Step, StepPaint, TILE, TILE_PIXELS, Task,
};

/// The side of the blocks that are painted together, in tiles, where a pixel is one cell.
const BLOCK: usize = 24;
/// A shader takes layers together up to so many tiles of cells, reads of those, and bytes of textures.
const BATCH: (usize, usize, usize) = (8192, 1 << 29, 32 << 20);

/// `bounds` are the pixels that the draw may reach.
pub fn encode(settings: &Settings, draw: &Draw, sigma: Vec2, bounds: Rect, grid: &Grid, part: &mut Part) -> Result<()> {
    let Draw { call, element, clip, .. } = *draw;
    let is_feathered = call.paint.feather.at(&call.dims, element) > 0.0;
    let region = match is_feathered {
        true => Region::Whole(bounds),
        false => Region::blurred(settings, &call.painted_region(element), sigma, None)?,
    };
    let mut cells = Cells::new();
    times_clip(settings, (region, None), clip)
        .0
        .cells(settings, grid, &mut part.records, |_, spot, cell| cells.push((spot, cell)));
    if cells.is_empty() {
        return Ok(());
    }
    let kernels = [sigma.x, sigma.y].map(|sigma| {
        if is_feathered { Kernel::new(Sampling::of(sigma, 0.0), sigma) } else { Kernel::for_paint(sigma) }
    });
    let view = settings.view.sampled(kernels.each_ref().map(|kernel| kernel.sampling));
    let fine = Settings { view: &view, antialias: Antialias::Exact, seamless: Seamless::Never, ..*settings };
    let regions = Regions::sharp(&fine, call, element, false, None)?;
    let sides = view.sampling.map(|sampling| (BLOCK / sampling.cells) as i32);
    let block_of = |spot: Spot| (spot.row / sides[1], spot.column / sides[0]);
    cells.sort_by_key(|cell| block_of(cell.0));
    // Under opaque paint, alpha is the coverage times the opacity.
    let opacity = call
        .paint
        .inks()
        .all(|(_, ink)| ink.is_opaque_at(&call.dims, element))
        .then(|| call.paint.opacity.at(&call.dims, element) as f32);
    let layer =
        Layer { settings: fine, draw, regions, kernels, opacity: if is_feathered { Some(0.0) } else { opacity } };
    let mut scratch = Part::default();
    for block in cells.chunk_by(|a, b| block_of(a.0) == block_of(b.0)) {
        settings.stop.check()?;
        let places = match grid.sweeps_in_shader {
            true => layer.for_shader(block, part)?,
            false => layer.blurred(block, &mut scratch, &mut part.records)?,
        };
        for ((spot, cell), place) in block.iter().zip(places).filter_map(|(tile, place)| Some((tile, place?))) {
            let Part { records, marks, .. } = part;
            let (cell, paint) = (steps::ready(settings, records, *spot, cell.clone()), StepPaint::Pattern(place));
            let paint = ink::store_paint(paint, records).index;
            marks.add(records, grid.number(*spot), cell, steps::blend(draw), paint);
        }
    }
    Ok(())
}

/// One draw, in fine cells.
struct Layer<'a> {
    settings: Settings<'a>,
    draw: &'a Draw<'a>,
    regions: Regions,
    kernels: [Kernel; 2],
    /// See [`LayerBlur::opacity`]. Without it, the coverage is that of the draw in white.
    opacity: Option<f32>,
}

/// Some tiles, which are in order and near each other.
type CellBlock<'a> = &'a [(Spot, TileCell)];

/// The pixels of the tiles from one to another.
fn pixels(first: i32, last: i32) -> Range<usize> {
    first as usize * TILE..(last as usize + 1) * TILE
}

impl Layer<'_> {
    /// The cells that a block takes.
    fn unit(&self, block: CellBlock, sweeps_in_shader: bool) -> WorkUnit {
        let ([across, down], all) = (&self.kernels, || block.iter().map(|tile| tile.0.column));
        let columns = across.cells(&pixels(all().min().unwrap_or(0), all().max().unwrap_or(0)));
        let rows = down.cells(&pixels(block[0].0.row, block[block.len() - 1].0.row));
        WorkUnit { images: 0..1, columns, rows, sweeps_in_shader, resident_bytes: usize::MAX }
    }

    /// Calls `each` with the steps of every tile of cells, in order.
    fn encode(
        &self,
        unit: &WorkUnit,
        is_white: bool,
        part: &mut Part,
        mut each: impl FnMut(&Records, &[Step], [i32; 2]) -> Result<()>,
    ) -> Result<()> {
        let grid = unit.grid(0);
        let window = self.draw.window.map(|_| grid.rect());
        let draw = Draw { number: is_white.then_some(1.0), window, clip: None, ..*self.draw };
        part.marks.ungroup();
        steps::encode_blended(&self.settings, &draw, &self.regions, Action::Normal, &grid, part)?;
        let (marks, mut steps) = (&mut part.marks.groups[0], Vec::new());
        marks.sort_by_key(|mark| mark.0);
        let mut marks = marks.drain(..).peekable();
        (0..unit.tiles()).try_for_each(|tile| {
            steps.clear();
            steps.extend(std::iter::from_fn(|| marks.next_if(|mark| mark.0 as usize == tile)).map(|mark| mark.1));
            each(&part.records, &steps, unit.locate(tile).1)
        })
    }

    /// Leaves the cells to a shader, and returns the place of each tile's pattern.
    fn for_shader(&self, block: CellBlock, Part { records, layers, .. }: &mut Part) -> Result<Vec<Option<usize>>> {
        let (unit, [across, down]) = (self.unit(block, true), &self.kernels);
        let copies = 1 + usize::from(self.opacity.is_none());
        let reads = copies * block.len() * TILE * across.taps() * down.cells(&(0..TILE)).len();
        let has_room = |own: &LayerCells| {
            own.tasks.len() + copies * unit.tiles() <= BATCH.0
                && own.reads + reads <= BATCH.1
                && own.part.records.residents.bytes <= BATCH.2
        };
        if !layers.last().is_some_and(has_room) {
            layers.push(LayerCells::default());
        }
        let LayerCells { part, steps, tasks, origins, blurs, weights, reads: all_reads } =
            layers.last_mut().expect("one was added");
        let (first_tile, origin) = (tasks.len() as u32, unit.locate(0).1);
        for is_white in [false, true].into_iter().take(copies) {
            self.encode(&unit, is_white, part, |_, own, [x, y]| {
                let first = steps.len() as u32;
                tasks.push(Task { tile: tasks.len() as u32, first, end: first + own.len() as u32, first_slot: first });
                steps.extend_from_slice(own);
                origins.push([x as f32, y as f32, 0.0, 0.0]);
                Ok(())
            })?;
        }
        let each = |number: fn(&Kernel) -> usize| self.kernels.each_ref().map(|kernel| number(kernel) as u32);
        let common = LayerBlur {
            cells: each(|kernel| kernel.sampling.cells),
            pixels: each(|kernel| kernel.sampling.pixels),
            lead: each(|kernel| kernel.lead),
            first_cell: [across.first_cell(0) as i32 - origin[0], down.first_cell(0) as i32 - origin[1]],
            weights: [0, across.weights.len()].map(|before| (weights.len() + before) as u32),
            first_tile,
            columns: unit.tile_columns().len() as u32,
            first_alpha_tile: first_tile + ((copies - 1) * unit.tiles()) as u32,
            opacity: self.opacity.unwrap_or(1.0),
            ..Default::default()
        };
        weights.extend(across.weights.iter().chain(&down.weights));
        *all_reads += reads;
        let pattern = |(spot, _): &(Spot, TileCell)| {
            let first_color = records.nodes;
            records.nodes += TILE_PIXELS as u32;
            blurs.push(LayerBlur { corner: spot.origin().map(|at| at as u32), first_color, ..common });
            let pattern = Pattern::Layered as u32;
            Some(put(&mut records.words, GradientRecord { pattern, stops: first_color, ..Default::default() }))
        };
        Ok(block.iter().map(pattern).collect())
    }

    /// Works out the colours, and returns the place of each tile's pattern unless that is clear.
    fn blurred(&self, block: CellBlock, scratch: &mut Part, records: &mut Records) -> Result<Vec<Option<usize>>> {
        let white = self.opacity.is_none().then(|| self.means(block, true, scratch)).transpose()?;
        let pattern = |(tile, mut colors): (usize, [Rgba; TILE_PIXELS])| {
            for (pixel, color) in colors.iter_mut().enumerate().filter(|_| self.opacity != Some(0.0)) {
                let coverage =
                    white.as_ref().map_or(color[3], |white| white[tile][pixel][3]) / self.opacity.unwrap_or(1.0);
                *color = if coverage > LEAST_COVERAGE { color.map(|value| value / coverage) } else { [0.0; 4] };
                color[3] = color[3].clamp(0.0, 1.0);
            }
            colors.iter().any(|color| color[3] > 0.0).then(|| {
                let place =
                    put(&mut records.words, GradientRecord { pattern: Pattern::Ready as u32, ..Default::default() });
                records.words.extend_from_slice(&colors);
                place
            })
        };
        Ok(self.means(block, false, scratch)?.into_iter().enumerate().map(pattern).collect())
    }

    /// The premultiplied colours of a block's tiles.
    fn means(&self, block: CellBlock, is_white: bool, scratch: &mut Part) -> Result<Vec<[Rgba; TILE_PIXELS]>> {
        let (unit, [across, down]) = (self.unit(block, false), &self.kernels);
        let mut painted = vec![Pixels::clear(); unit.tiles()];
        let mut tiles = painted.iter_mut();
        scratch.reset(0);
        self.encode(&unit, is_white, scratch, |records, steps, origin| {
            let own = Tile { steps, parts: &[records], origin, antialias: Antialias::Exact, seamless: Seamless::Never };
            let pixels = tiles.next().filter(|_| !steps.is_empty());
            pixels.map_or(Ok(()), |pixels| raster::paint(&own, pixels, &mut Default::default(), self.settings.stop))
        })?;
        let (source, mut found) = (unit.painted(&painted), Vec::with_capacity(block.len()));
        for run in block.chunk_by(|a, b| (a.0.row, a.0.column + 1) == (b.0.row, b.0.column)) {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let blurred =
                source.blurred([across, down], &pixels(first.column, last.column), &pixels(first.row, first.row));
            found.extend(blurred.iter().map(Pixels::to_colors));
        }
        Ok(found)
    }
}
