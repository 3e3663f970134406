//! Cuts text into lines, and a line into runs of one script and one direction.

use std::ops::Range;

use harfrust::{Direction, Script, Tag};
use unicode_bidi::{BidiClass, ParagraphBidiInfo, bidi_class};
use unicode_script::UnicodeScript;

use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::Stop;

/// Where Unicode's line breaking algorithm must break.
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// Characters of a line that are shaped together.
#[derive(Clone, Copy)]
pub struct TextRun<'a> {
    pub text: &'a str,
    /// How many characters of the line come before it.
    pub first: usize,
    pub direction: Direction,
    pub script: Option<Script>,
}

/// Each line, and the break that ends it. The last has none, and may be empty.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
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
pub fn for_each_run(line: &str, stop: &Stop, mut visit: impl FnMut(TextRun) -> Result<()>) -> Result<()> {
    let direction = Direction::LeftToRight;
    if line.is_ascii() {
        let script = line.bytes().any(|byte| byte.is_ascii_alphabetic()).then_some(Script::LATIN);
        return visit(TextRun { text: line, first: 0, direction, script });
    }
    if !has_right_to_left(line, stop)? {
        let mut first = 0;
        return for_each_script(line, stop, |bytes, script| {
            let text = &line[bytes];
            visit(TextRun { text, first, direction, script }).map(|()| first += text.chars().count())
        });
    }
    if line.len() > limits::BIDI_LINE_BYTES {
        refuse!(
            "a line with right-to-left characters has {} bytes, and the limit is {}; break it with newlines",
            line.len(),
            limits::BIDI_LINE_BYTES
        );
    }
    // Scripts are found first, so that digits have that of the words round them, whose direction is another.
    let mut scripts = Vec::new();
    for_each_script(line, stop, |bytes, script| {
        scripts.push((bytes, script));
        Ok(())
    })?;
    let starts: Vec<_> = line.char_indices().map(|(at, _)| at).collect();
    let (levels, stretches) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    for stretch in stretches {
        let direction = if levels[stretch.start].is_rtl() { Direction::RightToLeft } else { direction };
        let within = scripts.partition_point(|own| own.0.end <= stretch.start)
            ..scripts.partition_point(|own| own.0.start < stretch.end);
        let mut runs = scripts[within].iter().map(|(bytes, script)| {
            let start = bytes.start.max(stretch.start);
            let (text, first) = (&line[start..bytes.end.min(stretch.end)], starts.partition_point(|&at| at < start));
            TextRun { text, first, direction, script: *script }
        });
        match direction {
            Direction::RightToLeft => runs.rev().try_for_each(&mut visit)?,
            _ => runs.try_for_each(&mut visit)?,
        }
    }
    Ok(())
}

fn has_right_to_left(line: &str, stop: &Stop) -> Result<bool> {
    use BidiClass::{AL, AN, R, RLE, RLI, RLO};
    for character in line.chars() {
        stop.check()?;
        if matches!(bidi_class(character), R | AL | AN | RLE | RLI | RLO) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Digits, spaces and accents join the run that they are in.
fn for_each_script(
    line: &str,
    stop: &Stop,
    mut visit: impl FnMut(Range<usize>, Option<Script>) -> Result<()>,
) -> Result<()> {
    let (mut start, mut current) = (0, None);
    for (at, character) in line.char_indices() {
        stop.check()?;
        let Some(script) = script_of(character) else { continue };
        if let Some(before) = current.replace(script).filter(|&before| before != script) {
            visit(std::mem::replace(&mut start, at)..at, Some(before))?;
        }
    }
    visit(start..line.len(), current)
}

fn script_of(character: char) -> Option<Script> {
    use unicode_script::Script::{Common, Hiragana, Inherited, Katakana, Unknown};
    let script = match character.script() {
        Common | Inherited | Unknown => return None,
        // They are one script to OpenType.
        Hiragana => Katakana,
        script => script,
    };
    Script::from_iso15924_tag(Tag::from_u32(script.as_iso15924_tag()))
}

/// Whether a character is meant to be blank: a space, a control, one of Unicode's default ignorables, or a placeholder.
pub(super) fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(
            u32::from(character),
            0xad | 0x34f | 0x61c | 0x115f | 0x1160 | 0x17b4 | 0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
                | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0
                | 0xfff0..=0xfffc | 0x1bca0..=0x1bca3 | 0x1d159 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
        )
}
