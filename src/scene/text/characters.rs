//! Takes set text apart into its characters. A ligature is cut into upright slices of equal width, one for each.

use std::borrow::Cow;
use std::sync::Arc;

use kurbo::{BezPath, Line, ParamCurve, PathEl, PathSeg, Point};
use rustc_hash::FxHashMap;
use unicode_bidi::{BidiClass, bidi_class};

use super::page::{PAGE, Page};
use super::runs::is_invisible;
use super::typeset::Typeset;
use crate::base::array::Dims;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::{Glyph, PlacedGlyph};

impl Typeset {
    /// With a last axis for the characters, as long as the longest string. Shorter ones end in empty elements.
    ///
    /// Axes of length 1 are put in front until there are `rank` before it.
    pub fn characters(&self, rank: usize, stop: &Stop) -> Result<Self> {
        let lengths = (0..self.dims.count()).map(|element| self.string(element).chars().count());
        let (longest, count) = (lengths.clone().max().unwrap_or(0), lengths.clone().sum::<usize>());
        let dims = Dims::new(&[&vec![1; rank - self.dims.rank()], self.dims.axes(), &[longest]].concat())?;
        Self::require_room(count, 3 * self.glyph_count(), 4 * count)?;
        // A string that fills several pages is split once for them all.
        let long = lengths.enumerate().filter(|&(_, length)| length > PAGE);
        let long = long.map(|(string, _)| stop.check().map(|()| (string, Split::new(self, string))));
        let long: FxHashMap<_, _> = long.collect::<Result<_>>()?;
        Self::from_pages(dims, |elements, page| {
            let mut slices = Slices::default();
            for string in elements.start / longest..elements.end.div_ceil(longest) {
                let first = string * longest;
                if first + self.string(string).len() <= elements.start {
                    continue;
                }
                let split = long.get(&string).map_or_else(|| Cow::Owned(Split::new(self, string)), Cow::Borrowed);
                for element in elements.start.max(first)..elements.end.min(first + split.characters.len()) {
                    split.add(element - first, &mut slices, page);
                    page.end_string(element, split.characters[element - first].encode_utf8(&mut [0; 4]));
                }
            }
            stop.check()
        })
    }
}

/// The slices that have been cut, by the address of their glyph and their sides.
type Slices = FxHashMap<(usize, [u64; 2]), Arc<Glyph>>;

/// One string.
#[derive(Clone)]
struct Split<'a> {
    characters: Vec<char>,
    glyphs: &'a [Arc<Glyph>],
    /// The glyphs of spacing characters, and those of marks. Each list is in the order of its characters.
    letters: Vec<PlacedGlyph>,
    marks: Vec<PlacedGlyph>,
}

impl<'a> Split<'a> {
    fn new(typeset: &'a Typeset, element: usize) -> Self {
        let (text, characters) = (typeset.text(element, 0.0), typeset.string(element).chars().collect::<Vec<_>>());
        let mut placed = text.placed.to_vec();
        placed.sort_by_key(|placed| placed.character);
        let (letters, marks) = placed
            .iter()
            .partition(|placed| characters.get(placed.character as usize).copied().is_some_and(is_spacing));
        Self { characters, glyphs: text.glyphs, letters, marks }
    }

    fn add(&self, index: usize, slices: &mut Slices, page: &mut Page) {
        let character = self.characters[index];
        let placed = if is_spacing(character) { &self.letters } else { &self.marks };
        let (up_to, after) = placed.split_at(placed.partition_point(|placed| placed.character as usize <= index));
        if let Some(cluster) = up_to.chunk_by(|a, b| a.character == b.character).next_back() {
            let first = cluster[0].character as usize;
            if is_spacing(character) {
                // A ligature is the letters from one that has glyphs to the next that has. Marks may lie between.
                let end = after.first().map_or(self.characters.len(), |next| next.character as usize);
                let letters = |end: usize| self.characters[first..end].iter().filter(|&&own| is_spacing(own)).count();
                let (count, before) = (letters(end), letters(index));
                let is_reversed = matches!(bidi_class(self.characters[first]), BidiClass::R | BidiClass::AL);
                self.add_slice(cluster, (if is_reversed { count - 1 - before } else { before }, count), slices, page);
            } else if first == index {
                self.add_slice(cluster, (0, 1), slices, page);
            }
        }
    }

    /// Adds one of `count` slices of a cluster, counted from the left.
    fn add_slice(&self, cluster: &[PlacedGlyph], (slice, count): (usize, usize), slices: &mut Slices, page: &mut Page) {
        let glyph = |placed: &PlacedGlyph| &self.glyphs[placed.glyph as usize];
        let shift = |placed: &PlacedGlyph| placed.at - cluster[0].at;
        let all =
            cluster.iter().map(|own| glyph(own).bounds + shift(own)).reduce(|a, b| a.union(b)).unwrap_or_default();
        for placed in cluster {
            let sides =
                [slice, slice + 1].map(|cut| all.x0 + all.width() * cut as f64 / count as f64 - shift(placed).x);
            let part = match count {
                1 => glyph(placed),
                _ => slices
                    .entry((Arc::as_ptr(glyph(placed)).addr(), sides.map(f64::to_bits)))
                    .or_insert_with(|| Arc::new(Glyph::new(sliced(&glyph(placed).outline, sides[0], sides[1])))),
            };
            page.place(part, PlacedGlyph { character: 0, ..*placed });
        }
    }
}

/// Whether a character has ink and room of its own, as spaces, accents and joiners do not.
fn is_spacing(character: char) -> bool {
    !(is_invisible(character) || matches!(bidi_class(character), BidiClass::NSM | BidiClass::BN))
}

/// What an outline encloses between two upright lines. Where a contour leaves them, it runs along one instead.
fn sliced(outline: &BezPath, left: f64, right: f64) -> BezPath {
    let mut path = BezPath::new();
    let within = |point: Point| Point::new(point.x.max(left).min(right), point.y);
    for contour in outline.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        let mut is_started = false;
        for segment in kurbo::segments(contour.iter().copied()) {
            let hull = kurbo::Shape::bounding_box(&segment).inflate(1.0, 1.0);
            let crossings = [left, right].map(|x| segment.intersect_line(Line::new((x, hull.y0), (x, hull.y1))));
            let mut cuts: Vec<_> =
                crossings.iter().flatten().map(|at| at.segment_t.clamp(0.0, 1.0)).chain([0.0, 1.0]).collect();
            cuts.sort_by(f64::total_cmp);
            for piece in
                cuts.windows(2).filter(|ends| ends[0] < ends[1]).map(|ends| segment.subsegment(ends[0]..ends[1]))
            {
                if !(left..=right).contains(&piece.eval(0.5).x) {
                    continue;
                }
                let (from, to) = (within(piece.start()), within(piece.end()));
                path.push(if std::mem::replace(&mut is_started, true) {
                    PathEl::LineTo(from)
                } else {
                    PathEl::MoveTo(from)
                });
                path.push(match piece {
                    PathSeg::Line(_) => PathEl::LineTo(to),
                    PathSeg::Quad(curve) => PathEl::QuadTo(curve.p1, to),
                    PathSeg::Cubic(curve) => PathEl::CurveTo(curve.p1, curve.p2, to),
                });
            }
        }
        path.extend(is_started.then_some(PathEl::ClosePath));
    }
    path
}
