//! A blurred draw whose colour varies, or that has a feather too.
//!
//! The host paints it alone in fine cells and blurs that. Each pixel then has the mean colour of the draw round it, and
//! takes that with the draw's exact coverage, which conserves the light of shapes that are smaller than a cell. A feather
//! leaves no edge to be exact about, so then the blurred cells are taken as they are.

use kurbo::{Rect, Vec2};

use super::effects::{Regions, times_clip};
use super::region::Region;
use super::steps;
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::record::put;
use crate::base::tolerance::LEAST_COVERAGE;
use crate::encoding::frame::{Cells, Grid, Part, Settings, Spot, TileCell, WorkUnit};
use crate::encoding::paint::ink::{self, Draw};
use crate::raster::convolve::{Kernel, Sampling};
use crate::raster::{self, Pixels, Tile};
use crate::records::{Action, Antialias, GradientRecord, Pattern, Seamless, Step, StepPaint, TILE, TILE_PIXELS};

/// The side of the blocks that are painted together, in tiles, where a pixel is one cell.
const BLOCK: usize = 24;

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
    let mut layer = Layer {
        regions: Regions::sharp(&fine, call, element, false, None)?,
        settings: fine,
        kernels,
        part: Part::default(),
    };
    let sides = view.sampling.map(|sampling| (BLOCK / sampling.cells) as i32);
    let block_of = |spot: Spot| (spot.row / sides[1], spot.column / sides[0]);
    cells.sort_by_key(|cell| block_of(cell.0));
    // Under opaque paint, alpha is the coverage times the opacity.
    let opacity = call
        .paint
        .inks()
        .all(|(_, ink)| ink.is_opaque_at(&call.dims, element))
        .then(|| call.paint.opacity.at(&call.dims, element) as f32);
    let own = Draw { window: None, clip: None, ..*draw };
    for block in cells.chunk_by(|a, b| block_of(a.0) == block_of(b.0)) {
        settings.stop.check()?;
        let colors = layer.blurred(&own, block)?;
        let white = (!is_feathered && opacity.is_none())
            .then(|| layer.blurred(&Draw { number: Some(1.0), ..own }, block))
            .transpose()?;
        for (index, ((spot, cell), mut colors)) in block.iter().zip(colors).enumerate() {
            for (pixel, color) in colors.iter_mut().enumerate().filter(|_| !is_feathered) {
                let coverage = white.as_ref().map_or(color[3] / opacity.unwrap_or(1.0), |white| white[index][pixel][3]);
                *color = if coverage > LEAST_COVERAGE { color.map(|value| value / coverage) } else { [0.0; 4] };
                color[3] = color[3].clamp(0.0, 1.0);
            }
            if colors.iter().any(|color| color[3] > 0.0) {
                add(settings, draw, (*spot, cell.clone()), &colors, grid, part);
            }
        }
    }
    Ok(())
}

fn add(
    settings: &Settings,
    draw: &Draw,
    (spot, cell): (Spot, TileCell),
    colors: &[Rgba; TILE_PIXELS],
    grid: &Grid,
    part: &mut Part,
) {
    let Part { records, marks, .. } = part;
    let cell = steps::ready(settings, records, spot, cell);
    let paint = ink::store_paint(StepPaint::Pattern(records.words.len()), records);
    put(&mut records.words, GradientRecord { pattern: Pattern::Ready as u32, ..Default::default() });
    records.words.extend_from_slice(colors);
    marks.add(records, grid.number(spot), cell, steps::blend(draw), paint.index);
}

/// One draw, in fine cells.
struct Layer<'a> {
    settings: Settings<'a>,
    regions: Regions,
    kernels: [Kernel; 2],
    part: Part,
}

impl Layer<'_> {
    /// The premultiplied colours of some tiles, which are in order and near each other.
    fn blurred(&mut self, draw: &Draw, tiles: &[(Spot, TileCell)]) -> Result<Vec<[Rgba; TILE_PIXELS]>> {
        let [across, down] = &self.kernels;
        let pixels = |first: i32, last: i32| first as usize * TILE..(last as usize + 1) * TILE;
        let all = || tiles.iter().map(|tile| tile.0);
        let columns =
            pixels(all().map(|spot| spot.column).min().unwrap_or(0), all().map(|spot| spot.column).max().unwrap_or(0));
        let rows = pixels(tiles[0].0.row, tiles[tiles.len() - 1].0.row);
        let (columns, rows) = (across.cells(&columns), down.cells(&rows));
        let unit = WorkUnit { images: 0..1, columns, rows, sweeps_in_shader: false, resident_bytes: usize::MAX };
        // All its tiles are in one group.
        self.part.reset(31);
        steps::encode_blended(&self.settings, draw, &self.regions, Action::Normal, &unit.grid(0), &mut self.part)?;
        let marks = &mut self.part.marks.groups[0];
        marks.sort_by_key(|mark| mark.0);
        let mut painted = vec![Pixels::clear(); unit.tiles()];
        for marks in marks.chunk_by(|a, b| a.0 == b.0) {
            let (tile, steps): (usize, Vec<Step>) = (marks[0].0 as usize, marks.iter().map(|mark| mark.1).collect());
            let (parts, origin) = (&[&self.part.records], unit.locate(tile).1);
            let own = Tile { steps: &steps, parts, origin, antialias: Antialias::Exact, seamless: Seamless::Never };
            raster::paint(&own, &mut painted[tile], &mut Default::default(), self.settings.stop)?;
        }
        let (source, mut found) = (unit.painted(&painted), Vec::with_capacity(tiles.len()));
        for run in tiles.chunk_by(|a, b| (a.0.row, a.0.column + 1) == (b.0.row, b.0.column)) {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let blurred =
                source.blurred([across, down], &pixels(first.column, last.column), &pixels(first.row, first.row));
            found.extend(blurred.iter().map(Pixels::to_colors));
        }
        Ok(found)
    }
}
