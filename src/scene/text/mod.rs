//! Arrays of strings, set in a font. Once they are set they hold their glyphs, and need the font no more.

mod characters;
mod font;
mod shaping;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use font::{Font, FontData};
pub use shaping::{Baseline, TextAlign};

use self::shaping::Typesetter;
use crate::base::array::Dims;
use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::geometry::{Glyph, PlacedGlyph, Text, clear_line_height};

/// The strings that one thread sets at a time.
const PAGE: usize = 512;

/// Many strings in one allocation.
#[derive(Debug, Default)]
pub struct Strings {
    joined: String,
    ends: Vec<usize>,
}

impl Strings {
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn bytes(&self) -> usize {
        self.joined.len()
    }

    fn get(&self, index: usize) -> &str {
        &self.joined[between(&self.ends, index)]
    }
}

#[inline]
fn between(ends: &[usize], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]
}

/// Consecutive strings, and the glyphs that they share.
#[derive(Debug, Default)]
pub struct Page {
    strings: Strings,
    glyphs: Vec<Arc<Glyph>>,
    /// The index of each of `glyphs`, by its address.
    indices: FxHashMap<usize, u32>,
    placed: Vec<PlacedGlyph>,
    /// For each string, where its glyphs end in `placed`, and its [`clear_line_height`].
    ends: Vec<usize>,
    clear_heights: Vec<f64>,
}

impl Page {
    /// Adds a glyph to the next string, unless it is blank. `placed.glyph` is ignored.
    #[inline]
    pub fn place(&mut self, glyph: &Arc<Glyph>, placed: PlacedGlyph) {
        if !glyph.bounds.is_zero_area() {
            let index = self.indices.entry(Arc::as_ptr(glyph).addr()).or_insert_with(|| {
                self.glyphs.push(glyph.clone());
                self.glyphs.len() as u32 - 1
            });
            self.placed.push(PlacedGlyph { glyph: *index, ..placed });
        }
    }

    /// Ends the string that the glyphs since the last one show.
    pub fn end_string(&mut self, text: &str) {
        self.strings.push(text);
        self.ends.push(self.placed.len());
        self.clear_heights
            .push(clear_line_height(&self.glyphs, &self.placed[between(&self.ends, self.ends.len() - 1)]));
    }
}

#[derive(Debug)]
pub struct Typeset {
    dims: Dims,
    pages: Vec<Page>,
}

impl Typeset {
    /// `strings` has one for each element of `dims`.
    pub fn new(
        dims: Dims,
        strings: &Strings,
        font: &Font,
        (align, baseline): (TextAlign, Baseline),
        stop: &Stop,
    ) -> Result<Self> {
        Self::from_pages(dims.clone(), |mut elements, page| {
            let mut typesetter = Typesetter::new(font, align, baseline);
            elements.try_for_each(|element| stop.check().and_then(|()| typesetter.add(strings, (&dims, element), page)))
        })
    }

    /// `fill` must add one string to the page for each of the elements. Of several errors, the first is returned.
    pub fn from_pages(dims: Dims, fill: impl Fn(Range<usize>, &mut Page) -> Result<()> + Sync) -> Result<Self> {
        let pages = threads::map((0..dims.count()).step_by(PAGE).collect(), |first| {
            let mut page = Page::default();
            fill(first..dims.count().min(first + PAGE), &mut page).map(|()| page)
        });
        Ok(Self { pages: pages.into_iter().collect::<Result<_>>()?, dims })
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    pub fn string(&self, element: usize) -> &str {
        self.pages[element / PAGE].strings.get(element % PAGE)
    }

    #[inline]
    pub fn text(&self, element: usize, line_height: f64) -> Text<'_> {
        let (page, index) = (&self.pages[element / PAGE], element % PAGE);
        let (placed, is_apart) = (&page.placed[between(&page.ends, index)], line_height > page.clear_heights[index]);
        Text { glyphs: &page.glyphs, placed, line_height, is_apart }
    }

    pub fn mean_glyph_count(&self) -> usize {
        self.pages.iter().map(|page| page.placed.len()).sum::<usize>().div_ceil(self.dims.count().max(1))
    }
}
