//! Goes down an edge, pixel by pixel, for the signed areas that coverage is added up from.

use kurbo::{Point, Rect, Vec2};

use crate::geometry::{Segment, greater, lesser};

/// The piece of an edge in one pixel.
pub struct PixelPiece {
    pub row: i32,
    pub column: i32,
    /// What passing the edge toward +x adds to the winding number.
    pub sign: i32,
    /// Of its upper and its lower end, from the top of the pixel.
    pub heights: [f64; 2],
    /// Between it and the pixel's right side.
    pub area: f64,
}

/// The edge must have no negative coordinate. `bulge` gives the area between an arc and its chord.
#[inline(always)]
pub fn walk(edge: &Segment, bulge: impl Fn(&Segment) -> f64, visit: impl FnMut(PixelPiece)) {
    let (edge, sign) = if edge.to.y < edge.from.y { (edge.reversed(), 1) } else { (*edge, -1) };
    if edge.from.y == edge.to.y {
        return;
    }
    if edge.curvature == 0.0 {
        let (from, chord) = (edge.from, edge.chord());
        let (across, down) = (chord.x / chord.y, chord.y / chord.x);
        descend(&edge, sign, |y| from.x + (y - from.y) * across, |x| from.y + (x - from.x) * down, |_, _| 0.0, visit);
    } else {
        let ([tangent, _], transposed) = (edge.tangents(), edge.transposed());
        let y_at = |x| transposed.arc_x_at(Vec2::new(tangent.y, tangent.x), x);
        descend(
            &edge,
            sign,
            |y| edge.arc_x_at(tangent, y),
            y_at,
            |from, to| bulge(&Segment { from, to, ..edge }),
            visit,
        );
    }
}

#[inline(always)]
fn descend(
    edge: &Segment,
    sign: i32,
    x_at: impl Fn(f64) -> f64,
    y_at: impl Fn(f64) -> f64,
    bulge: impl Fn(Point, Point) -> f64,
    mut visit: impl FnMut(PixelPiece),
) {
    let (mut at, end, Rect { x0: left, x1: right, .. }) = (edge.from, edge.to, edge.bounds());
    let (mut row, mut column) = (at.y as i32, at.x as i32);
    loop {
        let top = f64::from(row);
        let is_last = end.y <= top + 1.0;
        let exit = if is_last { end } else { Point::new(lesser(greater(x_at(top + 1.0), left), right), top + 1.0) };
        let last_column = exit.x as i32;
        loop {
            let toward = (last_column - column).signum();
            let border = f64::from(column + i32::from(toward > 0));
            let to = if toward == 0 { exit } else { Point::new(border, lesser(greater(y_at(border), at.y), exit.y)) };
            let area = (to.y - at.y) * (f64::from(column + 1) - 0.5 * (at.x + to.x)) - bulge(at, to);
            visit(PixelPiece { row, column, sign, heights: [at.y - top, to.y - top], area });
            (at, column) = (to, column + toward);
            if toward == 0 {
                break;
            }
        }
        if is_last {
            return;
        }
        row += 1;
    }
}
