//! Text is stored as it was set, with its glyphs, so that it opens the same without its font.

use std::sync::Arc;

use kurbo::Vec2;
use rustc_hash::FxHashMap;

use super::read::{self, damaged};
use super::{v1, v2, write};
use crate::base::error::Result;
use crate::base::runtime::room::require;
use crate::geometry::{Glyph, PlacedGlyph};
use crate::scene::shape::Kind;
use crate::scene::text::Typeset;

/// No font has an outline that reaches this many ems from its origin.
const LARGEST_GLYPH: f64 = 1e4;

/// Each glyph once.
#[derive(Default)]
pub struct GlyphTable {
    pub outlines: Vec<Vec<v1::PathElement>>,
    /// By address.
    indices: FxHashMap<usize, usize>,
}

impl GlyphTable {
    pub fn text(&mut self, typeset: &Typeset, stretch: [f64; 2]) -> Result<v2::Text> {
        let (strings, glyphs) = (typeset.dims().count(), typeset.glyph_count());
        require("the glyphs", strings * size_of::<(String, Vec<u8>)>() + 2 * glyphs * size_of::<v2::PlacedGlyph>())?;
        let strings = (0..typeset.dims().count()).map(|element| {
            let text = typeset.text(element, 0.0);
            let placed = text.placed.iter().map(|&PlacedGlyph { glyph, character, at, row }| v2::PlacedGlyph {
                glyph: self.index(&text.glyphs[glyph as usize]),
                character,
                at: [at.x, at.y],
                row,
            });
            (typeset.string(element).to_owned(), placed.collect())
        });
        Ok(v2::Text { strings: strings.collect(), axes: typeset.dims().axes().to_vec(), stretch })
    }

    fn index(&mut self, glyph: &Arc<Glyph>) -> usize {
        *self.indices.entry(Arc::as_ptr(glyph).addr()).or_insert_with(|| {
            self.outlines.push(write::path(&glyph.outline));
            self.outlines.len() - 1
        })
    }
}

pub fn read_glyphs(outlines: Vec<Vec<v1::PathElement>>) -> Result<Vec<Arc<Glyph>>> {
    let each = outlines.into_iter().map(|elements| {
        let outline = read::path(elements)?;
        if !outline.is_finite() || outline.control_box().union_pt((0.0, 0.0)).size().max_side() > LARGEST_GLYPH {
            return Err(damaged("a glyph is too large"));
        }
        Ok(Arc::new(Glyph::new(outline)))
    });
    each.collect()
}

pub fn read_text(stored: v2::Text, glyphs: &[Arc<Glyph>]) -> Result<Kind> {
    let dims = read::dims(&stored.axes)?;
    if dims.count() != stored.strings.len() {
        return Err(damaged("some strings of a text are missing"));
    }
    let typeset = Typeset::from_pages(dims, |elements, page| {
        for (element, (string, placed)) in elements.clone().zip(&stored.strings[elements]) {
            for &v2::PlacedGlyph { glyph, character, at: [x, y], row } in placed {
                let glyph = glyphs.get(glyph).filter(|_| x.is_finite() && y.is_finite() && row.is_finite());
                let glyph = glyph.ok_or_else(|| damaged("a glyph lacks its outline or its place"))?;
                page.place(glyph, PlacedGlyph { glyph: 0, character, at: Vec2::new(x, y), row });
            }
            page.end_string(element, string);
        }
        Ok(())
    })?;
    Ok(Kind::Text(typeset.into(), stored.stretch))
}
