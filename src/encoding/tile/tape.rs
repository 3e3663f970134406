//! Booleans of signed distances by min and max, keeping in each tile only the operands that matter there.

use crate::encoding::frame::{Cells, TileCell, side_by_side};
use crate::geometry::Boolean;
use crate::records::{Action, Source, Step};

pub fn combine(operation: Boolean, mut operands: Vec<Cells>) -> Cells {
    if operands.len() <= 1 {
        return operands.pop().unwrap_or_default();
    }
    let (middle, inner) = match operation {
        Boolean::Subtract => (1, Boolean::Union),
        _ => (operands.len() / 2, operation),
    };
    let rest = operands.split_off(middle);
    let mut cells = Cells::new();
    side_by_side(combine(inner, operands), combine(inner, rest), |spot, a, b| {
        cells.extend(pair(operation, a, b).map(|cell| (spot, cell)));
    });
    cells
}

fn pair(operation: Boolean, a: Option<TileCell>, b: Option<TileCell>) -> Option<TileCell> {
    use Boolean::{Intersect, Subtract, Union, Xor};
    use TileCell::Solid;
    match (operation, a, b) {
        (Intersect | Subtract, None, _) | (Intersect, _, None) => None,
        (Subtract, _, Some(Solid)) | (Xor, Some(Solid), Some(Solid)) => None,
        (_, only, None) | (_, None, only) => only,
        (Union, Some(Solid), _) | (Union, _, Some(Solid)) => Some(Solid),
        (Intersect, Some(Solid), other) | (Intersect, other, Some(Solid)) => other,
        (_, Some(a), Some(b)) => {
            let source = match operation {
                Union => Source::Union,
                Intersect => Source::Intersect,
                Subtract => Source::Subtract,
                Xor => Source::Xor,
            };
            let (mut tape, second) = (a.into_tape(), b.into_tape());
            tape.depth = tape.depth.max(second.depth + 1);
            tape.steps.extend(second.steps);
            tape.steps.push(Step::new(source, 0, Action::Push, 0));
            Some(TileCell::Tape(Box::new(tape)))
        }
    }
}
