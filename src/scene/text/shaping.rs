//! From strings to glyphs in their places.
//!
//! A line is cut into runs of one direction, by Unicode's bidirectional algorithm, and those into runs of one script.
//! harfrust shapes each run, and they are laid side by side from the left.

use std::ops::Range;
use std::sync::Arc;

use harfrust::{Buffer, ClusterLevel, Direction, Script, ShapeOptions, ShapePlan, ShaperFont, Tag};
use kurbo::Vec2;
use unicode_bidi::ParagraphBidiInfo;
use unicode_script::UnicodeScript;

use super::font::{Font, damaged};
use super::{Page, Strings};
use crate::base::array::Dims;
use crate::base::choice::choices;
use crate::base::error::{Error, Result};
use crate::geometry::PlacedGlyph;

choices! {
    /// Which point of each line lies at x.
    TextAlign { Left = "left", Center = "center", Right = "right" }
}

choices! {
    /// Which height of the text lies at y.
    Baseline { Alphabetic = "alphabetic", Top = "top", Middle = "middle", Bottom = "bottom" }
}

/// Where Unicode's line breaking algorithm must break.
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// Bytes of a line that are shaped together.
struct Run {
    bytes: Range<usize>,
    direction: Direction,
    script: Option<Script>,
}

pub(super) struct Typesetter<'a> {
    font: &'a Font,
    shaper: ShaperFont<'a, 'a>,
    align: TextAlign,
    baseline: Baseline,
    buffer: Buffer,
    /// That of the last run.
    plan: Option<Arc<ShapePlan>>,
}

impl<'a> Typesetter<'a> {
    pub fn new(font: &'a Font, align: TextAlign, baseline: Baseline) -> Self {
        let mut buffer = Buffer::new();
        // An accent with a glyph of its own then counts as the character that it is.
        buffer.set_cluster_level(ClusterLevel::Characters);
        Self { font, shaper: ShaperFont::new(&font.shaper), align, baseline, buffer, plan: None }
    }

    /// Adds a string to `page`. It is at `element` of `dims`, which errors name.
    pub fn add(&mut self, strings: &Strings, (dims, element): (&Dims, usize), page: &mut Page) -> Result<()> {
        let (text, Font { ascent, descent, .. }) = (strings.get(element), self.font);
        let (drop, share) = match self.baseline {
            Baseline::Alphabetic => (0.0, 0.0),
            Baseline::Top => (*ascent, 0.0),
            Baseline::Middle => (0.5 * (ascent - descent), 0.5),
            Baseline::Bottom => (-descent, 1.0),
        };
        let (first_row, mut characters) = (-share * (lines(text).count() - 1) as f32, 0);
        for (row, (line, ending)) in lines(text).enumerate() {
            let first = page.placed.len();
            let start =
                PlacedGlyph { glyph: 0, character: characters, at: Vec2::new(0.0, drop), row: first_row + row as f32 };
            let width = self.add_line(line, start, page, || dims.label("text", element))?;
            let shift = match self.align {
                TextAlign::Left => 0.0,
                TextAlign::Center => 0.5 * width,
                TextAlign::Right => width,
            };
            page.placed[first..].iter_mut().for_each(|placed| placed.at.x -= shift);
            characters += (line.chars().count() + ending.chars().count()) as u32;
        }
        page.end_string(text);
        Ok(())
    }

    /// Returns its advance.
    fn add_line(&mut self, line: &str, start: PlacedGlyph, page: &mut Page, label: impl Fn() -> String) -> Result<f64> {
        let font = self.font;
        // Where each character starts, unless each is one byte.
        let offsets: Vec<_> =
            if line.is_ascii() { Vec::new() } else { line.char_indices().map(|(at, _)| at).collect() };
        let mut pen = 0i64;
        for_each_run(line, |run| {
            self.shape(line, &run)?;
            for (info, position) in self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions()) {
                let byte = info.cluster as usize;
                if info.glyph_id == 0 {
                    return Err(self.lacking(&line[byte..], &label()));
                }
                let at = Vec2::new((pen + i64::from(position.x_offset)) as f64, -f64::from(position.y_offset));
                let character = if offsets.is_empty() { byte } else { offsets.partition_point(|&at| at < byte) };
                let placed =
                    PlacedGlyph { character: start.character + character as u32, at: start.at + at / font.em, ..start };
                page.place(font.glyph(info.glyph_id)?, placed);
                pen += i64::from(position.x_advance);
            }
            Ok(())
        })?;
        Ok(pen as f64 / font.em)
    }

    fn shape(&mut self, line: &str, &Run { ref bytes, direction, script }: &Run) -> Result<()> {
        self.plan.take_if(|plan| (plan.direction(), plan.script()) != (direction, script));
        let plan = self.plan.get_or_insert_with(|| self.font.plan(direction, script));
        self.buffer.clear();
        line[bytes.clone()].char_indices().for_each(|(at, c)| self.buffer.push(c.into(), (bytes.start + at) as u32));
        self.buffer.set_direction(direction);
        self.buffer.set_script(script);
        harfrust::shape(&self.shaper, &mut self.buffer, ShapeOptions::new().plan(Some(plan)))
            .map_err(|error| damaged(&self.font.name, format!("it cannot shape text ({error})")))
    }

    /// `rest` starts with the cluster that has no glyph.
    fn lacking(&self, rest: &str, label: &str) -> Error {
        let lacked = rest.chars().find(|&c| self.shaper.nominal_glyph(c.into()).is_none_or(|id| id.to_u32() == 0));
        let lacked = lacked.or(rest.chars().next()).unwrap_or_default();
        let remedy = if lacked == '\t' { "use str.expandtabs for spaces" } else { "pass a font= that has it" };
        Error::Value(format!(
            "{label} has the character {lacked:?} (U+{:04X}), which the font {:?} lacks; {remedy}",
            u32::from(lacked),
            self.font.name
        ))
    }
}

/// Each line, and the break that ends it. The last has none, and may be empty.
fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((at, ending)) = text.match_indices(LINE_BREAKS).next() else { return Some((text, "")) };
        let ending = if text[at..].starts_with("\r\n") { "\r\n" } else { ending };
        rest = Some(&text[at + ending.len()..]);
        Some((&text[..at], ending))
    })
}

/// From the left.
fn for_each_run(line: &str, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
    if line.is_ascii() {
        let script = line.bytes().any(|byte| byte.is_ascii_alphabetic()).then_some(Script::LATIN);
        return visit(Run { bytes: 0..line.len(), direction: Direction::LeftToRight, script });
    }
    let (levels, stretches) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    for stretch in stretches {
        let direction = if levels[stretch.start].is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
        let mut runs = vec![Run { bytes: stretch.clone(), direction, script: None }];
        // Digits, spaces and accents join the run that they are in.
        for (at, script) in
            line[stretch.clone()].char_indices().filter_map(|(at, c)| Some((stretch.start + at, script_of(c)?)))
        {
            let last = runs.len() - 1;
            if *runs[last].script.get_or_insert(script) != script {
                runs[last].bytes.end = at;
                runs.push(Run { bytes: at..stretch.end, direction, script: Some(script) });
            }
        }
        if direction == Direction::RightToLeft {
            runs.reverse();
        }
        runs.into_iter().try_for_each(&mut visit)?;
    }
    Ok(())
}

fn script_of(character: char) -> Option<Script> {
    use unicode_script::Script::{Common, Inherited, Unknown};
    let script = Some(character.script()).filter(|script| !matches!(script, Common | Inherited | Unknown))?;
    Script::from_iso15924_tag(Tag::from_u32(script.as_iso15924_tag()))
}
