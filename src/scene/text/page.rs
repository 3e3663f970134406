//! How strings and their glyphs are kept.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::base::runtime::{require, reserve};
use crate::geometry::{Glyph, PlacedGlyph, clear_line_height};

/// The strings that one thread sets at a time.
pub const PAGE: usize = 512;

/// Many strings in one allocation.
#[derive(Debug, Default)]
pub struct Strings {
    pub(super) joined: String,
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

    pub fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// The strings of consecutive elements, and the glyphs that they share. An empty one takes no memory.
#[derive(Debug, Default)]
pub struct Page {
    pub(super) joined: String,
    pub(super) glyphs: Vec<Arc<Glyph>>,
    /// The index of each of `glyphs`, by its address.
    pub(super) indices: FxHashMap<usize, u32>,
    pub(super) placed: Vec<PlacedGlyph>,
    pub(super) entries: Vec<StringEntry>,
}

#[derive(Debug, Default, Clone, Copy)]
pub struct StringEntry {
    element: usize,
    /// Where its string ends in `joined`, and its glyphs in `placed`.
    pub(super) text_end: usize,
    pub(super) placed_end: usize,
    /// See [`clear_line_height`].
    pub(super) clear_height: f64,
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
            self.entries.push(StringEntry {
                element,
                text_end,
                placed_end,
                clear_height: clear_line_height(&self.glyphs, placed),
            });
        }
    }

    /// The entry before an element's, and its own. They are the same if it has none.
    #[inline]
    pub(super) fn bounds(&self, element: usize) -> [StringEntry; 2] {
        let index = match self.entries.get(element % PAGE) {
            Some(entry) if entry.element == element => Ok(element % PAGE),
            _ => self.entries.binary_search_by_key(&element, |entry| entry.element),
        };
        let before =
            |index: usize| index.checked_sub(1).map_or_else(StringEntry::default, |before| self.entries[before]);
        index.map_or_else(|_| Default::default(), |index| [before(index), self.entries[index]])
    }
}
