//! From strings to glyphs in their places.
//!
//! harfrust shapes each [run](super::runs) of a line, and they are laid side by side from the left.

use std::ops::Range;
use std::sync::Arc;

use harfrust::{Buffer, ClusterLevel, Direction, ShapeOptions, ShapePlan, ShaperFont};
use kurbo::Vec2;

use super::font::{Font, damaged};
use super::page::{Page, Strings};
use super::runs::{TextRun, for_each_run, is_invisible, lines};
use crate::base::array::Dims;
use crate::base::choice::choices;
use crate::base::error::{Error, Result};
use crate::base::runtime::Stop;
use crate::geometry::PlacedGlyph;

choices! {
    /// Which point of each line lies at x.
    TextAlign { Left = "left", Center = "center", Right = "right" }
}

choices! {
    /// Which height of the text lies at y.
    Baseline { Alphabetic = "alphabetic", Top = "top", Middle = "middle", Bottom = "bottom" }
}

/// A long run is shaped so many characters at a time, which bounds the memory and lets it be stopped.
const PIECE: usize = 1 << 14;
/// Those pieces overlap by up to twice this, which is farther than any font looks for context.
const CONTEXT: usize = 256;
/// The glyphs of one character lie within so many of each other.
const CLUSTER: usize = 8;

pub(super) struct Typesetter<'a> {
    font: &'a Font,
    shaper: ShaperFont<'a, 'a>,
    align: TextAlign,
    baseline: Baseline,
    stop: &'a Stop,
    buffer: Buffer,
    /// Those in the buffer. A glyph's cluster is an index into them.
    characters: Vec<char>,
    /// That of the last run.
    plan: Option<Arc<ShapePlan>>,
}

/// Where the next glyph of a line goes.
struct Cursor<'a> {
    page: &'a mut Page,
    /// Of the line.
    start: PlacedGlyph,
    /// In the font's units.
    pen: i64,
    /// What errors call the string.
    label: &'a dyn Fn() -> String,
}

/// Blank glyphs in a row that a font has put for visible characters. It draws a ligature over them, from one side.
#[derive(Clone, Copy)]
struct Spacers {
    /// The first of those characters, and its place in the string.
    character: char,
    first: u32,
    left: f64,
    right: f64,
}

impl<'a> Typesetter<'a> {
    pub fn new(font: &'a Font, (align, baseline): (TextAlign, Baseline), stop: &'a Stop) -> Self {
        let (mut buffer, shaper) = (Buffer::new(), ShaperFont::new(&font.shaper));
        // An accent with a glyph of its own then counts as the character that it is.
        buffer.set_cluster_level(ClusterLevel::Characters);
        Self { font, shaper, align, baseline, stop, buffer, characters: Vec::new(), plan: None }
    }

    /// Adds a string to `page`. It is at `element` of `dims`, which errors name.
    pub fn add(&mut self, strings: &Strings, (dims, element): (&Dims, usize), page: &mut Page) -> Result<()> {
        let (text, Font { ascent, descent, em, .. }, stop) = (strings.get(element), self.font, self.stop);
        let (drop, share) = match self.baseline {
            Baseline::Alphabetic => (0.0, 0.0),
            Baseline::Top => (*ascent, 0.0),
            Baseline::Middle => (0.5 * (ascent - descent), 0.5),
            Baseline::Bottom => (-descent, 1.0),
        };
        let first_row = if share == 0.0 { 0.0 } else { -share * (lines(text).count() - 1) as f32 };
        let mut characters = 0;
        for (row, (line, ending)) in lines(text).enumerate() {
            stop.check()?;
            let first = page.placed.len();
            let start =
                PlacedGlyph { glyph: 0, character: characters, at: Vec2::new(0.0, drop), row: first_row + row as f32 };
            let mut cursor = Cursor { page, start, pen: 0, label: &|| dims.label("text", element) };
            for_each_run(line, stop, |run| self.add_run(run, &mut cursor))?;
            let shift = match (self.align, cursor.pen as f64 / em) {
                (TextAlign::Left, _) => 0.0,
                (TextAlign::Center, width) => 0.5 * width,
                (TextAlign::Right, width) => width,
            };
            page.placed[first..].iter_mut().for_each(|placed| placed.at.x -= shift);
            characters += (line.chars().count() + ending.chars().count()) as u32;
        }
        page.end_string(element, text);
        Ok(())
    }

    fn add_run(&mut self, mut run: TextRun, cursor: &mut Cursor) -> Result<()> {
        // A limit keeps those from the right short.
        let (most, mut done) = (if run.direction == Direction::LeftToRight { PIECE } else { usize::MAX }, 0);
        loop {
            let mut rest = run.text.chars();
            self.characters.clear();
            self.characters.extend(rest.by_ref().take(most));
            self.shape(run)?;
            if rest.as_str().is_empty() {
                return self.place(run.first, done..usize::MAX, cursor);
            }
            // The next piece starts at a glyph before the cut, which gives it the same context.
            let near_end = PIECE - 2 * CONTEXT..PIECE - CONTEXT;
            let glyphs = self.buffer.glyph_infos().iter().filter(|info| near_end.contains(&(info.cluster as usize)));
            let cut = glyphs.clone().max_by_key(|info| (!info.unsafe_to_break(), info.cluster));
            let [next, cut] = [glyphs.min_by_key(|info| info.cluster), cut]
                .map(|info| info.map_or(near_end.end, |info| info.cluster as usize));
            self.place(run.first, done..cut, cursor)?;
            let bytes = self.characters[..next].iter().map(|character| character.len_utf8()).sum();
            (run.text, run.first, done) = (&run.text[bytes..], run.first + next, cut - next);
            self.stop.check()?;
        }
    }

    fn shape(&mut self, TextRun { direction, script, .. }: TextRun) -> Result<()> {
        self.plan.take_if(|plan| (plan.direction(), plan.script()) != (direction, script));
        let plan = self.plan.get_or_insert_with(|| self.font.plan(direction, script));
        self.buffer.clear();
        (0..).zip(&self.characters).for_each(|(cluster, &character)| self.buffer.push(character.into(), cluster));
        self.buffer.set_direction(direction);
        self.buffer.set_script(script);
        harfrust::shape(&self.shaper, &mut self.buffer, ShapeOptions::new().plan(Some(plan)))
            .map_err(|error| damaged(&self.font.name, format!("it cannot shape text ({error})")))
    }

    /// Places the buffer's glyphs for some of its characters, before which the line has `first`.
    fn place(&self, first: usize, wanted: Range<usize>, cursor: &mut Cursor) -> Result<()> {
        let (font, start, earlier) = (self.font, cursor.start, cursor.page.placed.len());
        let mut spacers: Option<Spacers> = None;
        let glyphs = self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions()).enumerate();
        for (index, (info, position)) in glyphs.filter(|(_, (info, _))| wanted.contains(&(info.cluster as usize))) {
            let cluster = info.cluster as usize;
            if info.glyph_id == 0 {
                return Err(self.lacking(&self.characters[cluster..], cursor));
            }
            let (glyph, left) = (font.glyph(info.glyph_id)?, cursor.pen as f64 / font.em);
            let at = Vec2::new((cursor.pen + i64::from(position.x_offset)) as f64, -f64::from(position.y_offset));
            let (character, at) = (start.character + (first + cluster) as u32, start.at + at / font.em);
            let mut placed = PlacedGlyph { character, at, ..start };
            cursor.pen += i64::from(position.x_advance);
            if glyph.is_blank && self.stands_in(index, cursor)? && position.x_advance > 0 {
                let right = cursor.pen as f64 / font.em;
                let own = spacers.get_or_insert(Spacers {
                    character: self.characters[cluster],
                    first: character,
                    left,
                    right,
                });
                (own.first, own.right) = (own.first.min(character), right);
            } else if let Some(spacers) = spacers.take() {
                let next = (!glyph.is_blank).then_some((&mut placed.character, glyph.bounds.x0 + at.x));
                self.share_ligature(spacers, earlier, next, cursor)?;
            }
            cursor.page.place(glyph, placed);
        }
        spacers.map_or(Ok(()), |spacers| self.share_ligature(spacers, earlier, None, cursor))
    }

    /// Whether the blank glyph at `index` is all that a visible character has, because the font has replaced its own.
    fn stands_in(&self, index: usize, cursor: &Cursor) -> Result<bool> {
        let (infos, font) = (self.buffer.glyph_infos(), self.font);
        let (own, character) = (&infos[index], self.characters[infos[index].cluster as usize]);
        let mut near = infos[index.saturating_sub(CLUSTER)..].iter().take(2 * CLUSTER);
        if is_invisible(character)
            || near.any(|info| info.cluster == own.cluster && font.glyph(info.glyph_id).is_ok_and(|own| !own.is_blank))
        {
            return Ok(false);
        }
        let is_nominal = self.shaper.nominal_glyph(character.into()).is_some_and(|id| id.to_u32() == own.glyph_id);
        match (font.is_colored(own.glyph_id), is_nominal) {
            (true, _) => Err(self.refusal(character, "has only in colour", cursor)),
            // What a private character looks like is the font's to say.
            (_, true) if !matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..) => {
                Err(self.refusal(character, "has no outline for", cursor))
            }
            _ => Ok(!is_nominal),
        }
    }

    /// Gives the spacers' characters to the glyph that reaches farther over them: the last one placed from `earlier` on,
    /// or the `next`, which comes with the left of its ink.
    fn share_ligature(
        &self,
        spacers: Spacers,
        earlier: usize,
        next: Option<(&mut u32, f64)>,
        cursor: &mut Cursor,
    ) -> Result<()> {
        let Page { glyphs, placed, .. } = &mut *cursor.page;
        let last = placed[earlier..]
            .last_mut()
            .map(|last| (glyphs[last.glyph as usize].bounds.x1 + last.at.x - spacers.left, &mut last.character));
        let next = next.map(|(character, left)| (spacers.right - left, character));
        match last.into_iter().chain(next).filter(|(reach, _)| *reach > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, character)) => *character = spacers.first.min(*character),
            None => return Err(self.refusal(spacers.character, "has no outline for", cursor)),
        }
        Ok(())
    }

    /// `rest` starts with the cluster that has no glyph.
    fn lacking(&self, rest: &[char], cursor: &Cursor) -> Error {
        let lacked = rest.iter().find(|&&c| self.shaper.nominal_glyph(c.into()).is_none_or(|id| id.to_u32() == 0));
        self.refusal(*lacked.unwrap_or(&rest[0]), "lacks", cursor)
    }

    fn refusal(&self, character: char, fault: &str, cursor: &Cursor) -> Error {
        let remedy = if character == '\t' { "use str.expandtabs for spaces" } else { "pass a font= that has it" };
        Error::Value(format!(
            "{} has the character {character:?} (U+{:04X}), which the font {:?} {fault}; {remedy}",
            (cursor.label)(),
            u32::from(character),
            self.font.name
        ))
    }
}
