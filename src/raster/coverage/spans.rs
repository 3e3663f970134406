//! The coverage of one region in f64, as runs of pixels that have the same value.
//!
//! It adds up the same signed areas as [`boundary`](super::boundary), but only in the pixels that edges cross. So
//! time and memory follow the region's outline, not its area or its bounding box.

use kurbo::{Point, Rect};

use super::walk::{PixelPiece, walk};
use crate::base::tolerance::{LAST_PLACES, ON_BORDER};
use crate::geometry::{Segment, exact_bulge};

/// A whole pixel. Sums are whole numbers, so those of a closed boundary cancel exactly.
const ONE: f64 = (1u64 << 56) as f64;

/// Pixels side by side, counted from the corner of a rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub row: u32,
    pub column: u32,
    pub length: u32,
    /// Above 0, and at most 1.
    pub coverage: f64,
}

/// What the edges in a pixel add to its coverage, and to that of the pixels on its right.
#[derive(Clone, Copy)]
struct PixelArea {
    /// The row, and then the column.
    place: u64,
    own: i64,
    right: i64,
}

#[derive(Default)]
pub struct Scanner {
    cells: Vec<PixelArea>,
    spans: Vec<Span>,
}

impl Scanner {
    /// The covered pixels, row by row, of edges that wind once round a region in `rect`. Level edges may be missing.
    pub fn spans(&mut self, edges: &[Segment], rect: Rect) -> &[Span] {
        let placed =
            |at: f64, low: f64, high: f64| match (at.clamp(low, high) - low, f64::from((at - low + 0.5) as u32)) {
                (at, border) if (at - border).abs() <= ON_BORDER => border,
                (at, _) => at,
            };
        let point = |point: Point| Point::new(placed(point.x, rect.x0, rect.x1), placed(point.y, rect.y0, rect.y1));
        self.cells.clear();
        for edge in edges {
            let edge = Segment { from: point(edge.from), to: point(edge.to), ..*edge };
            walk(&edge, exact_bulge, |PixelPiece { row, column, sign, heights, area }| {
                let [above, below, area] =
                    [heights[0], heights[1], area].map(|value| i64::from(sign) * (value * ONE) as i64);
                let cell = PixelArea { place: (row as u64) << 32 | column as u64, own: area, right: below - above };
                match self.cells.last_mut() {
                    // An edge starts in the pixel where the last one ended.
                    Some(last) if last.place == cell.place => {
                        (last.own, last.right) = (last.own.wrapping_add(cell.own), last.right.wrapping_add(cell.right))
                    }
                    _ => self.cells.push(cell),
                }
            });
        }
        self.cells.sort_unstable_by_key(|cell| cell.place);
        self.spans.clear();
        let width = rect.width() as u32;
        for cells in self.cells.chunk_by(|a, b| a.place >> 32 == b.place >> 32) {
            let (row, mut next, mut carried) = ((cells[0].place >> 32) as u32, 0, 0i64);
            for cells in cells.chunk_by(|a, b| a.place == b.place) {
                let column = cells[0].place as u32;
                push(&mut self.spans, row, next..column, carried);
                next = width.min(column + 1);
                push(
                    &mut self.spans,
                    row,
                    column..next,
                    cells.iter().fold(carried, |sum, cell| sum.wrapping_add(cell.own)),
                );
                carried = cells.iter().fold(carried, |sum, cell| sum.wrapping_add(cell.right));
            }
        }
        &self.spans
    }
}

#[inline]
fn push(spans: &mut Vec<Span>, row: u32, columns: std::ops::Range<u32>, sum: i64) {
    let coverage = sum as f64 / ONE;
    if columns.is_empty() || coverage < LAST_PLACES {
        return;
    }
    let (coverage, length) = (if coverage > 1.0 - LAST_PLACES { 1.0 } else { coverage }, columns.end - columns.start);
    match spans.last_mut() {
        Some(last) if (last.row, last.column + last.length, last.coverage) == (row, columns.start, coverage) => {
            last.length += length
        }
        _ => spans.push(Span { row, column: columns.start, length, coverage }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::rectangle;

    fn of_box(sides: Rect) -> Vec<(u32, u32, u32, f64)> {
        let mut scanner = Scanner::default();
        let spans = scanner.spans(&rectangle(sides), Rect::new(10.0, 20.0, 18.0, 28.0));
        spans.iter().map(|span| (span.row, span.column, span.length, span.coverage)).collect()
    }

    #[test]
    fn a_box_has_one_span_for_each_value_in_a_row() {
        let expected = [(1, 2, 1, 0.125), (1, 3, 5, 0.25), (2, 2, 1, 0.5), (2, 3, 5, 1.0)];
        assert_eq!(of_box(Rect::new(12.5, 21.75, 18.0, 23.0)), expected);
    }

    #[test]
    fn rounding_leaves_no_speck_in_the_next_pixel() {
        assert_eq!(of_box(Rect::new(11.0, 21.0, 14.0, 22.0).inflate(1e-8, 1e-8)), [(1, 1, 3, 1.0)]);
    }
}
