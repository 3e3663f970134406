//! Resolves a cell's leaves and booleans into edges that wind exactly once round the region.
//!
//! Every boolean of regions that wind 0 or 1 is a rule on the sum of their winding numbers, so one kind of sweep
//! serves the whole tree, from the leaves up. A crowded cell is halved first, which drops what lies deep inside.

mod active;
mod contours;
mod order;

use std::cell::RefCell;

use kurbo::{Rect, Vec2};

pub use active::Boundary;
pub use contours::{contours, is_sliver};

use self::active::{Halt, Settings, Sweep};
use super::cell::{Axis, Cell, wall_steps};
use super::csg::{Csg, Leaf, Winding};
use super::segment::Segment;
use crate::base::error::{Error, Result};
use crate::base::runtime::{Stop, deeper};
use crate::geometry::Boolean;

/// A cell with more edges than this is halved until it is `LARGE_CELL` across.
const MANY_EDGES: usize = 4096;
const LARGE_CELL: f64 = 8.0;
/// A cell with more edges than this is halved if its corner lies under several layers of a leaf.
const SOME_EDGES: usize = 24;
const DEEP: i32 = 3;
/// No smaller cell is halved.
const SMALLEST_CELL: f64 = 1.0 / 256.0;
/// A thread keeps the memory of a sweep of up to this many edges.
const KEPT_EDGES: usize = 1 << 14;

thread_local! {
    static SWEEP: RefCell<Sweep> = RefCell::default();
}

/// Calls `emit` with the boundary in each of some rectangles that tile `rect`. Edges nearer than `sliver` coincide.
pub fn resolve(csg: &Csg, rect: Rect, sliver: f64, stop: &Stop, emit: &mut dyn FnMut(Rect, Boundary)) -> Result<()> {
    resolve_part(
        csg,
        Settings { rect, sliver, may_give_up: true, stop },
        Above { edges: [usize::MAX; 2], gave_up: usize::MAX },
        emit,
    )
}

/// Numbers of edges in the cells that a cell was cut from.
#[derive(Clone, Copy)]
struct Above {
    /// In the last two, the smaller first.
    edges: [usize; 2],
    /// In the last one whose sweep gave up.
    gave_up: usize,
}

fn resolve_part(csg: &Csg, settings: Settings, mut above: Above, emit: &mut dyn FnMut(Rect, Boundary)) -> Result<()> {
    let rect = settings.rect;
    let size = rect.size().max_side();
    // Far from the origin, f64 cannot tell the halves of a small cell apart.
    let may_give_up = size > SMALLEST_CELL.max(1e-9 * (rect.x0.abs() + rect.y0.abs()));
    let (mut edges, mut depth) = (0, 0);
    csg.for_each_leaf(&mut |leaf| {
        edges += leaf.edges.len();
        depth = depth.max(if leaf.rule == Winding::EvenOdd { 0 } else { leaf.backdrop.abs() });
    });
    let is_crowded = (edges > MANY_EDGES && size > LARGE_CELL)
        || (edges > SOME_EDGES && (depth >= DEEP || edges > above.gave_up / 4));
    // Edges that run together stay together, however small the cell.
    let is_thinning = edges <= above.edges[1] / 4 * 3;
    if !(may_give_up && is_crowded && is_thinning) {
        let outcome = SWEEP.with_borrow_mut(|sweep| {
            let outcome = boundary(csg, sweep, Settings { may_give_up, ..settings });
            if sweep.capacity() > KEPT_EDGES {
                *sweep = Sweep::default();
            }
            outcome
        });
        match outcome {
            Ok(found) => {
                emit(rect, found);
                return Ok(());
            }
            Err(Halt::Stopped) => return Err(Error::Interrupted),
            Err(Halt::Crowded) => above.gave_up = edges,
        }
    }
    settings.stop.check()?;
    above.edges = [edges, above.edges[0]];
    let (axis, at) = if rect.width() > rect.height() { (Axis::X, rect.center().x) } else { (Axis::Y, rect.center().y) };
    let mut halves = Cell::split(csg, rect, axis, at).into_iter();
    halves
        .try_for_each(|half| deeper(|| resolve_part(&half.csg, Settings { rect: half.rect, ..settings }, above, emit)))
}

fn boundary(csg: &Csg, sweep: &mut Sweep, settings: Settings) -> std::result::Result<Boundary, Halt> {
    let add_leaf = |sweep: &mut Sweep, leaf: &Leaf, weight| {
        let corner = (leaf.backdrop != 0).then_some((settings.rect.y0, leaf.backdrop));
        sweep.add(&leaf.edges, corner.into_iter().chain(wall_steps(&leaf.edges, settings.rect)), weight);
    };
    let (operation, operands) = match csg {
        Csg::Boolean(operation, operands) => (*operation, operands),
        Csg::Leaf(leaf) => {
            sweep.clear();
            add_leaf(sweep, leaf, 1);
            return sweep.run(leaf.rule, settings);
        }
    };
    // One operand of a difference or an intersection may wind any number of times, if the others outweigh it.
    let heaviest = |operand: &Csg| match operand {
        Csg::Leaf(leaf) if matches!(leaf.rule, Winding::Count | Winding::Positive) => {
            Some(leaf.backdrop.abs() + 2 * leaf.edges.len() as i32)
        }
        _ => None,
    };
    let may_outweigh = matches!(operation, Boolean::Subtract | Boolean::Intersect) && is_light(csg);
    let first_winds = heaviest(&operands[0]).filter(|_| may_outweigh);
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
    sweep.run(if operation == Boolean::Xor { Winding::EvenOdd } else { Winding::Positive }, settings)
}

/// Whether the product of two of its winding numbers surely fits an `i32`.
fn is_light(csg: &Csg) -> bool {
    let Csg::Boolean(_, operands) = csg else { return true };
    let turns = |operand: &Csg| match operand {
        Csg::Leaf(leaf) => leaf.backdrop.unsigned_abs() as usize + 2 * leaf.edges.len(),
        Csg::Boolean(..) => 1,
    };
    operands.iter().map(turns).sum::<usize>() < 1 << 14
}

/// The leaf with the rule [`Winding::Simple`], if a sweep shows that it winds once round all that it holds.
pub fn simplified(mut leaf: Leaf, rect: Rect, sliver: f64, stop: &Stop) -> Result<Leaf> {
    // Every edge must be part of the boundary, and all must go the same way round.
    let totals = |edges: &[Segment]| {
        let each =
            edges.iter().map(|e| Vec2::new(e.chord().y.abs(), e.from.midpoint(e.to).x * e.chord().y + e.bulge()));
        each.fold(Vec2::ZERO, |sum, one| sum + one)
    };
    let mut found = Vec2::ZERO;
    resolve(&Csg::Leaf(leaf.clone()), rect, sliver, stop, &mut |_, boundary| found += totals(&boundary.edges))?;
    let own = totals(&leaf.edges);
    if (found.x - own.x).abs() <= sliver && (found.y - own.y.abs()).abs() <= 10.0 * sliver {
        if own.y < 0.0 {
            leaf.reverse();
        }
        leaf.rule = Winding::Simple;
    }
    Ok(leaf)
}
