//! The sweep line, which finds the boundary of any cell.
//!
//! A crowded cell is halved first, which drops what lies deep inside.

mod active;
mod contours;
mod fill;
mod heights;
mod order;
mod overlay;
mod stacks;
mod tree;

use std::cell::RefCell;

use kurbo::Rect;

pub use contours::{contours, is_sliver};
pub use fill::Boundary;
pub use overlay::Overlay;
pub use stacks::{BARE, Seen};

use self::active::{Halt, Sweep, SweepSettings};
use self::tree::boundary;
use super::cell::{Cell, cut_across};
use super::csg::{Csg, Winding};
use crate::base::error::{Error, Result};
use crate::base::runtime::{Stop, deeper};
use crate::base::tolerance::ROUNDING;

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

/// See [`resolve`](super::boundary::resolve).
pub fn sweep(csg: &Csg, rect: Rect, sliver: f64, stop: &Stop, emit: &mut dyn FnMut(Rect, Boundary)) -> Result<()> {
    resolve_part(
        csg,
        SweepSettings { rect, sliver, may_give_up: true, stop },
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

fn resolve_part(
    csg: &Csg,
    settings: SweepSettings,
    mut above: Above,
    emit: &mut dyn FnMut(Rect, Boundary),
) -> Result<()> {
    let rect = settings.rect;
    let size = rect.size().max_side();
    // Far from the origin, f64 cannot tell the halves of a small cell apart.
    let may_give_up = size > SMALLEST_CELL.max(ROUNDING * (rect.x0.abs() + rect.y0.abs()));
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
            let outcome = boundary(csg, sweep, SweepSettings { may_give_up, ..settings });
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
    let mut halves = Cell::split(csg, rect, cut_across(rect)).into_iter();
    halves.try_for_each(|half| {
        deeper(|| resolve_part(&half.csg, SweepSettings { rect: half.rect, ..settings }, above, emit))
    })
}
