//! Text whose glyphs do not touch. Their fits are placed as they are, which is far quicker than making edges of them.
//!
//! A shader gets a record for each glyph: see [`PLACED_GLYPH`]. The host adds their areas up into masks.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use smallvec::SmallVec;

use super::exact::{whole_tiles, with_accumulator};
use crate::base::error::Result;
use crate::base::tolerance::MARGIN;
use crate::encoding::frame::{Cells, Grid, Settings, Spot, TileCell};
use crate::geometry::{FitSize, Glyph, GlyphFit, LARGEST_GLYPH, SetText, similarity_scale};
use crate::raster::{GlyphPlacement, TileCoverage};
use crate::records::{Antialias, PLACED_GLYPH, Records, Source, TILE};

/// Of a smaller em, in pixels, too many glyphs share a tile.
const SMALLEST_EM: f64 = 2.0;
/// The host sums a text of up to this many pixels in one piece.
const LARGEST_TEXT: f64 = (1 << 20) as f64;

/// A text in pixels.
pub struct Glyphs<'a> {
    settings: &'a Settings<'a>,
    grid: &'a Grid,
    text: SetText<'a>,
    transform: Affine,
    size: FitSize,
}

impl<'a> Glyphs<'a> {
    /// `None` if it must become edges, as other shapes do. That never depends on the work unit.
    #[inline]
    pub fn new(settings: &'a Settings<'a>, text: SetText<'a>, transform: Affine, grid: &'a Grid) -> Option<Self> {
        let transform = settings.view.to_pixels * transform;
        let suits =
            settings.antialias == Antialias::Exact && !settings.seamless && text.is_apart && transform.is_finite();
        let size = FitSize::at_least(similarity_scale(transform).filter(|&em| suits && em >= SMALLEST_EM)?)?;
        let is_small = text.iter().all(|(glyph, _)| glyph.bounds.size().max_side() * size.em() <= LARGEST_GLYPH);
        let has_room = grid.sweeps_in_shader
            || transform.transform_rect_bbox(text.bounds()).inflate(1.0, 1.0).area() <= LARGEST_TEXT;
        (is_small && has_room).then_some(Self { settings, grid, text, transform, size })
    }

    #[inline]
    pub fn cells(&self, records: &mut Records) -> Result<Cells> {
        if self.grid.sweeps_in_shader { self.for_shader(records) } else { self.masks(records) }
    }

    #[inline]
    fn matrix(&self) -> [f32; 4] {
        let [a, b, c, d, ..] = self.transform.as_coeffs();
        [a, b, c, d].map(|factor| (factor / self.size.em()) as f32)
    }

    /// Each glyph that reaches the work unit, with the whole pixels that hold it, and its centre from their corner.
    #[inline]
    fn in_view(&self) -> impl Iterator<Item = (&'a Glyph, Rect, [f32; 2])> {
        let view = self.grid.rect();
        self.text.iter().filter_map(move |(glyph, at)| {
            // The margin is for the fit.
            let bounds = self.transform.transform_rect_bbox(glyph.bounds + at).inflate(MARGIN, MARGIN);
            let pixels = bounds.overlaps(view).then(|| whole_pixels(bounds))?;
            let centre = bounds.center() - pixels.origin();
            Some((glyph, pixels, [centre.x as f32, centre.y as f32]))
        })
    }

    #[inline]
    fn with_fit<T>(&self, glyph: &Glyph, then: impl FnOnce(&Arc<GlyphFit>) -> T) -> Result<T> {
        glyph.fit(self.size, self.settings.paths, self.settings.stop).map(|fit| then(&fit))
    }

    fn for_shader(&self, records: &mut Records) -> Result<Cells> {
        let first_word = records.words.len();
        records.words.push(self.matrix());
        // Each tile of each glyph, and the glyph's number.
        let mut touches = SmallVec::<[(Spot, u32); 64]>::new();
        for (number, (glyph, pixels, [x, y])) in (0..).zip(self.in_view()) {
            self.grid.for_each_within(pixels.inflate(-0.5, -0.5), |spot| touches.push((spot, number)));
            let slot = self.with_fit(glyph, |fit| records.residents.glyph(fit))?;
            let words: [_; PLACED_GLYPH] =
                [[pixels.x0, pixels.y0, pixels.x1, pixels.y1].map(|at| at as f32), [slot as f32, x, y, 0.0]];
            records.words.extend(words);
        }
        touches.sort_unstable_by_key(|&(spot, number)| u64::from(self.grid.number(spot)) << 32 | u64::from(number));
        let mut cells = Cells::with_capacity(touches.len());
        for tile in touches.chunk_by(|a, b| a.0 == b.0) {
            cells.push((tile[0].0, TileCell::One(Source::Glyphs, records.words.len())));
            records.words.push([first_word as f32, tile[0].1 as f32, tile[tile.len() - 1].1 as f32 + 1.0, 0.0]);
        }
        Ok(cells)
    }

    fn masks(&self, records: &mut Records) -> Result<Cells> {
        let (mut cells, matrix) = (Cells::new(), self.matrix());
        let Some(rect) = self.in_view().map(|glyph| glyph.1).reduce(|a, b| a.union(b)).map(whole_tiles) else {
            return Ok(cells);
        };
        with_accumulator(rect, |sums| {
            let added = self.in_view().try_for_each(|(glyph, pixels, centre)| {
                self.with_fit(glyph, |fit| {
                    sums.add_glyph(fit, GlyphPlacement { matrix, corner: pixels.origin(), centre })
                })
            });
            let [left, top] = [rect.x0, rect.y0].map(|at| at as i32 / TILE as i32);
            sums.finish(&mut |row, column, coverage| {
                let spot = Spot { row: top + row as i32, column: left + column as i32 };
                match coverage {
                    _ if !(self.grid.rows.contains(&spot.row) && self.grid.columns.contains(&spot.column)) => {}
                    TileCoverage::Empty => {}
                    TileCoverage::Full => cells.push((spot, TileCell::Solid)),
                    TileCoverage::Partial(values) => cells.push((spot, TileCell::mask(records, values))),
                }
            });
            added
        })?;
        Ok(cells)
    }
}

/// The bounds are near the canvas here, so casts can do the rounding, which is quicker.
#[inline]
fn whole_pixels(Rect { x0, y0, x1, y1 }: Rect) -> Rect {
    let floor = |value: f64| f64::from(value as i32 - i32::from(value < f64::from(value as i32)));
    Rect::new(floor(x0), floor(y0), -floor(-x1), -floor(-y1))
}
