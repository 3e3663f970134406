//! Arrays of strings, set in a font.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::font::Font;
use super::page::{PAGE, Page, StringEntry, Strings};
use super::shaping::{Baseline, TextAlign, Typesetter};
use crate::base::array::Dims;
use crate::base::error::Result;
use crate::base::runtime::{Stop, require, reserve, threads};
use crate::geometry::{PlacedGlyph, SetText};

#[derive(Debug)]
pub struct Typeset {
    pub(super) dims: Dims,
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
        require("the glyphs", strings * size_of::<StringEntry>() + glyphs * size_of::<PlacedGlyph>() + 2 * bytes)
            .map(drop)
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
    pub fn text(&self, element: usize, line_height: f64) -> SetText<'_> {
        let page = &self.pages[element / PAGE];
        let [before, own] = page.bounds(element);
        let (placed, is_apart) = (&page.placed[before.placed_end..own.placed_end], line_height > own.clear_height);
        SetText { glyphs: &page.glyphs, placed, line_height, is_apart }
    }

    pub fn glyph_count(&self) -> usize {
        self.pages.iter().map(|page| page.placed.len()).sum()
    }

    pub fn mean_glyph_count(&self) -> usize {
        self.glyph_count().div_ceil(self.dims.count().max(1))
    }
}
