//! Arrays of strings, set in a font. Once they are set they hold their glyphs, and need the font no more.

mod characters;
mod file;
mod font;
mod outlines;
mod runs;
mod shaping;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use file::FontData;
pub use font::Font;
pub use shaping::{Baseline, TextAlign};

use self::shaping::Typesetter;
use crate::base::array::Dims;
use crate::base::error::Result;
use crate::base::runtime::room::{require, reserve};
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
    pub fn push(&mut self, text: &str) -> Result<()> {
        reserve("the strings", &mut self.ends, 1)?;
        if self.joined.capacity() - self.joined.len() < text.len() {
            require("the strings", 2 * (self.joined.len() + text.len()))?;
        }
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.joined.len()
    }

    fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// The strings of consecutive elements, and the glyphs that they share. An empty one takes no memory.
#[derive(Debug, Default)]
pub struct Page {
    joined: String,
    glyphs: Vec<Arc<Glyph>>,
    /// The index of each of `glyphs`, by its address.
    indices: FxHashMap<usize, u32>,
    placed: Vec<PlacedGlyph>,
    entries: Vec<Entry>,
}

#[derive(Debug, Default, Clone, Copy)]
struct Entry {
    element: usize,
    /// Where its string ends in `joined`, and its glyphs in `placed`.
    text_end: usize,
    placed_end: usize,
    /// See [`clear_line_height`].
    clear_height: f64,
}

impl Page {
    /// Adds a glyph to the next string, unless it is blank. `placed.glyph` is ignored.
    #[inline]
    pub fn place(&mut self, glyph: &Arc<Glyph>, placed: PlacedGlyph) {
        if !glyph.is_blank {
            let index = self.indices.entry(Arc::as_ptr(glyph).addr()).or_insert_with(|| {
                self.glyphs.push(glyph.clone());
                self.glyphs.len() as u32 - 1
            });
            self.placed.push(PlacedGlyph { glyph: *index, ..placed });
        }
    }

    /// Ends the string that the glyphs since the last one show. Elements must rise.
    pub fn end_string(&mut self, element: usize, text: &str) {
        let placed = &self.placed[self.entries.last().map_or(0, |last| last.placed_end)..];
        if !(text.is_empty() && placed.is_empty()) {
            self.joined.push_str(text);
            let (text_end, placed_end) = (self.joined.len(), self.placed.len());
            self.entries.push(Entry {
                element,
                text_end,
                placed_end,
                clear_height: clear_line_height(&self.glyphs, placed),
            });
        }
    }

    /// The entry before an element's, and its own. They are the same if it has none.
    #[inline]
    fn bounds(&self, element: usize) -> [Entry; 2] {
        let index = match self.entries.get(element % PAGE) {
            Some(entry) if entry.element == element => Ok(element % PAGE),
            _ => self.entries.binary_search_by_key(&element, |entry| entry.element),
        };
        let before = |index: usize| index.checked_sub(1).map_or_else(Entry::default, |before| self.entries[before]);
        index.map_or_else(|_| Default::default(), |index| [before(index), self.entries[index]])
    }
}

#[derive(Debug)]
pub struct Typeset {
    dims: Dims,
    pages: Vec<Page>,
}

impl Typeset {
    /// `strings` has one for each element of `dims`.
    pub fn new(dims: Dims, strings: &Strings, font: &Font, anchor: (TextAlign, Baseline), stop: &Stop) -> Result<Self> {
        Self::require_room(dims.count().min(strings.bytes()), strings.joined.chars().count(), strings.bytes())?;
        Self::from_pages(dims.clone(), |mut elements, page| {
            let characters = elements.clone().map(|element| strings.get(element).chars().count()).sum();
            reserve("the glyphs", &mut page.placed, characters)?;
            let mut typesetter = Typesetter::new(font, anchor, stop);
            elements.try_for_each(|element| typesetter.add(strings, (&dims, element), page))
        })
    }

    /// For so many strings that are not empty, with so many glyphs and bytes in all.
    pub fn require_room(strings: usize, glyphs: usize, bytes: usize) -> Result<()> {
        require("the glyphs", strings * size_of::<Entry>() + glyphs * size_of::<PlacedGlyph>() + 2 * bytes).map(drop)
    }

    /// `fill` adds the strings of some elements to their page. Of several errors, the first is returned.
    pub fn from_pages(dims: Dims, fill: impl Fn(Range<usize>, &mut Page) -> Result<()> + Sync) -> Result<Self> {
        let pages = threads::map((0..dims.count()).step_by(PAGE).collect(), |first| {
            let mut page = Page::default();
            fill(first..dims.count().min(first + PAGE), &mut page)
                .map(|()| Page { indices: FxHashMap::default(), ..page })
        });
        Ok(Self { pages: pages.into_iter().collect::<Result<_>>()?, dims })
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    pub fn string(&self, element: usize) -> &str {
        let page = &self.pages[element / PAGE];
        let [before, own] = page.bounds(element);
        &page.joined[before.text_end..own.text_end]
    }

    #[inline]
    pub fn text(&self, element: usize, line_height: f64) -> Text<'_> {
        let page = &self.pages[element / PAGE];
        let [before, own] = page.bounds(element);
        let (placed, is_apart) = (&page.placed[before.placed_end..own.placed_end], line_height > own.clear_height);
        Text { glyphs: &page.glyphs, placed, line_height, is_apart }
    }

    pub fn glyph_count(&self) -> usize {
        self.pages.iter().map(|page| page.placed.len()).sum()
    }

    pub fn mean_glyph_count(&self) -> usize {
        self.glyph_count().div_ceil(self.dims.count().max(1))
    }
}
