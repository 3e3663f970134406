//! Finds the pixel centres that a region holds. This is done in f64, so that abutting shapes agree.
//!
//! A row of a cell is one number, with a bit for each pixel. A leaf's winding numbers are kept in binary, with one such
//! number for each digit, so an edge changes all the pixels on its right at once.

use kurbo::Rect;

use crate::base::runtime::deeper;
use crate::base::tolerance::CENTRE_NUDGE;
use crate::geometry::{Boolean, Csg, Leaf, Winding, wall_steps, winding_step};

pub type RowBits = u128;

/// The rows of a region that was clipped to `rect`, which is no wider than a row.
pub fn inside(csg: &Csg, rect: Rect) -> Vec<RowBits> {
    let (operation, operands) = match csg {
        Csg::Leaf(leaf) => return inside_leaf(leaf, rect),
        Csg::Boolean(operation, operands) => (operation, operands),
    };
    let combined = operands.iter().map(|operand| deeper(|| inside(operand, rect))).reduce(|mut rows, others| {
        rows.iter_mut().zip(others).for_each(|(row, other)| match operation {
            Boolean::Union => *row |= other,
            Boolean::Intersect => *row &= other,
            Boolean::Subtract => *row &= !other,
            Boolean::Xor => *row ^= other,
        });
        rows
    });
    combined.unwrap_or_default()
}

fn inside_leaf(leaf: &Leaf, rect: Rect) -> Vec<RowBits> {
    let digits = match leaf.rule {
        Winding::Simple | Winding::EvenOdd => 1,
        // Each strand adds at most one, and so does each of its ends on the wall.
        _ => {
            (leaf.backdrop.unsigned_abs() as usize + leaf.strands().count() + wall_steps(&leaf.edges, rect).count())
                .ilog2() as usize
                + 2
        }
    };
    let height = rect.height() as usize;
    let mut windings = vec![0; height * digits];
    for digit in (0..digits).filter(|digit| leaf.backdrop >> digit & 1 == 1) {
        windings[digit..].iter_mut().step_by(digits).for_each(|row| *row = RowBits::MAX);
    }
    let mut add = |row: usize, mut carry: RowBits, step: i32| {
        for digit in &mut windings[row * digits..][..digits] {
            *digit ^= carry;
            carry &= if step > 0 { !*digit } else { *digit };
            if carry == 0 {
                break;
            }
        }
    };
    let first_row_from = |y: f64| ((y - rect.y0 + (0.5 - CENTRE_NUDGE.1)) as u32 as usize).min(height);
    for (y, step) in wall_steps(&leaf.edges, rect) {
        (first_row_from(y)..height).for_each(|row| add(row, RowBits::MAX, step));
    }
    for edge in &leaf.edges {
        let (bounds, step) = (edge.bounds(), winding_step(edge));
        let rows = first_row_from(bounds.y0)..first_row_from(bounds.y1);
        let mut add_at = |x_at: &dyn Fn(f64) -> f64| {
            for row in rows.clone() {
                let x = x_at(rect.y0 + f64::from(row as u32) + (0.5 + CENTRE_NUDGE.1));
                add(row, RowBits::MAX.unbounded_shl((x - rect.x0 + (0.5 - CENTRE_NUDGE.0)) as u32), step);
            }
        };
        let (from, chord) = (edge.from, edge.chord());
        if edge.curvature == 0.0 {
            let slope = chord.x / chord.y;
            add_at(&|y| from.x + (y - from.y) * slope);
        } else if !rows.is_empty() {
            let [tangent, _] = edge.tangents();
            add_at(&|y| edge.arc_x_at(tangent, y));
        }
    }
    if digits == 1 {
        return windings;
    }
    let is_inside = |number: &[RowBits]| {
        let is_nonzero = number.iter().fold(0, |any, digit| any | digit);
        if leaf.rule == Winding::NonZero { is_nonzero } else { is_nonzero & !number[digits - 1] }
    };
    windings.chunks(digits).map(is_inside).collect()
}
