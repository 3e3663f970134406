//! Sweeps a boolean tree, from the leaves up.
//!
//! Every boolean of regions that wind 0 or 1 is a rule on the sum of their winding numbers, so one kind of sweep serves
//! the whole tree. An operand that may wind more often is swept by itself first.

use super::active::{Halt, Sweep, SweepSettings};
use super::fill::{Boundary, Windings};
use crate::base::runtime::deeper;
use crate::geometry::boolean::cell::wall_steps;
use crate::geometry::boolean::csg::{Csg, Leaf, Winding};
use crate::geometry::region::Boolean;

/// The product of two winding numbers below this fits an `i32`.
const MAX_WEIGHT: usize = 1 << 14;

pub fn boundary(csg: &Csg, sweep: &mut Sweep, settings: SweepSettings) -> Result<Boundary, Halt> {
    let add_leaf = |sweep: &mut Sweep, leaf: &Leaf, weight| {
        let corner = (leaf.backdrop != 0).then_some((settings.rect.y0, leaf.backdrop));
        sweep.add(&leaf.edges, corner.into_iter().chain(wall_steps(&leaf.edges, settings.rect)), weight);
    };
    let (operation, operands) = match csg {
        Csg::Boolean(operation, operands) => (*operation, operands),
        Csg::Leaf(leaf) => {
            sweep.clear();
            add_leaf(sweep, leaf, 1);
            return run(sweep, leaf.rule, settings);
        }
    };
    // One operand of a difference or an intersection may wind any number of times, if the others outweigh it.
    let may_outweigh = matches!(operation, Boolean::Subtract | Boolean::Intersect)
        && matches!(&operands[0], Csg::Leaf(Leaf { rule: Winding::Count | Winding::Positive, .. }))
        && operands.iter().map(max_winding).sum::<usize>() < MAX_WEIGHT;
    let first_winds = may_outweigh.then(|| max_winding(&operands[0]) as i32);
    let others = first_winds.unwrap_or(1) * if operation == Boolean::Subtract { -1 } else { 1 };
    let weight = |position: usize| if position == 0 { 1 } else { others };
    let mut terms = Vec::with_capacity(operands.len());
    for (position, operand) in operands.iter().enumerate() {
        let is_minuend = operation == Boolean::Subtract && position == 0;
        terms.push(match operand {
            Csg::Leaf(leaf) if position == 0 && first_winds.is_some() => Ok(leaf),
            Csg::Leaf(leaf) if leaf.adds_up_in(if is_minuend { Boolean::Intersect } else { operation }) => Ok(leaf),
            _ => Err(deeper(|| boundary(operand, sweep, settings))?),
        });
    }
    sweep.clear();
    for (position, term) in terms.iter().enumerate() {
        match term {
            Ok(leaf) => add_leaf(sweep, leaf, weight(position)),
            Err(resolved) => sweep.add(&resolved.edges, resolved.walls[0].iter().copied(), weight(position)),
        }
    }
    if operation == Boolean::Intersect {
        sweep.add(&[], [(settings.rect.y0, 1 - operands.len() as i32)].into_iter(), others);
    }
    run(sweep, if operation == Boolean::Xor { Winding::EvenOdd } else { Winding::Positive }, settings)
}

fn run(sweep: &mut Sweep, rule: Winding, settings: SweepSettings) -> Result<Boundary, Halt> {
    let mut fill = Windings::new(rule, settings.rect, sweep.edge_count());
    sweep.run(&mut fill, settings).map(|()| fill.found)
}

/// A bound on an operand's winding number. A boolean is swept first, and then winds once.
fn max_winding(operand: &Csg) -> usize {
    match operand {
        Csg::Leaf(leaf) => leaf.backdrop.unsigned_abs() as usize + 2 * leaf.edges.len(),
        Csg::Boolean(..) => 1,
    }
}
