//! Text for a shader, at a cost that follows its glyphs and not their edges: see [`PLACED_GLYPH`].

use kurbo::{Affine, Rect};
use smallvec::SmallVec;

use super::cells::{Cell, Cells};
use super::settings::Settings;
use super::work_unit::{Grid, Spot};
use crate::base::error::Result;
use crate::geometry::edges::FitSize;
use crate::geometry::{Text, similarity_scale};
use crate::raster::records::{Antialias, PLACED_GLYPH, Records, Source};

/// Of a smaller em, in pixels, too many glyphs share a tile.
const SMALLEST_EM: f64 = 2.0;
/// A larger glyph, in pixels, loses precision in f32.
const LARGEST_GLYPH: f64 = 144.0;

/// The tiles of text under `transform`, unless it must become edges as other shapes do.
pub fn cells(
    settings: &Settings,
    text: Text,
    transform: Affine,
    grid: &Grid,
    records: &mut Records,
) -> Result<Option<Cells>> {
    let transform = settings.view.to_pixels * transform;
    let suits = grid.sweeps_in_shader && settings.antialias == Antialias::Exact && !settings.seamless && text.is_apart;
    let em = similarity_scale(transform).filter(|&em| suits && em >= SMALLEST_EM && transform.is_finite());
    let is_small = |em: &f64| text.iter().all(|(glyph, _)| glyph.bounds.size().max_side() * em <= LARGEST_GLYPH);
    let Some(size) = em.filter(is_small).and_then(FitSize::at_least) else { return Ok(None) };
    let (first_word, [a, b, c, d, ..]) = (records.words.len(), transform.as_coeffs());
    records.words.push([a, b, c, d].map(|factor| (factor / size.em()) as f32));
    // Each tile of each glyph, and the glyph's number.
    let mut touches = SmallVec::<[(Spot, u32); 64]>::new();
    for (glyph, at) in text.iter() {
        // The margin is for the fit.
        let bounds = transform.transform_rect_bbox(glyph.bounds + at).inflate(1e-3, 1e-3);
        if !bounds.overlaps(grid.rect()) {
            continue;
        }
        let number = ((records.words.len() - first_word) / PLACED_GLYPH) as u32;
        grid.for_each_within(bounds, |spot| touches.push((spot, number)));
        let slot = records.residents.glyph(&*glyph.fit(size, settings.paths, settings.stop)?);
        let pixels @ Rect { x0, y0, x1, y1 } = bounds.expand();
        let centre = transform * (glyph.bounds.center() + at) - pixels.origin();
        records.words.extend(
            [[x0, y0, x1, y1], [slot as f64, centre.x, centre.y, 0.0]].map(|word| word.map(|value| value as f32)),
        );
    }
    touches.sort_unstable_by_key(|&(spot, number)| u64::from(grid.number(spot)) << 32 | u64::from(number));
    let cells = touches.chunk_by(|a, b| a.0 == b.0).map(|tile| {
        records.words.push([first_word as f32, tile[0].1 as f32, tile[tile.len() - 1].1 as f32 + 1.0, 0.0]);
        (tile[0].0, Cell::One(Source::Glyphs, records.words.len() - 1))
    });
    let mut all = Cells::with_capacity(touches.len());
    all.extend(cells);
    Ok(Some(all))
}
