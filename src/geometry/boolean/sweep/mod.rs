//! Resolves a cell's leaves and booleans into edges that wind exactly once round the region.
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

use kurbo::{Point, Rect, Vec2};

pub use contours::{contours, is_sliver};
pub use overlay::Overlay;
pub use stacks::{BARE, Seen};

use self::active::{Halt, Sweep, SweepSettings};
use self::fill::Boundary;
use self::tree::boundary;
use super::cell::{Cell, cut_across, wall_steps};
use super::csg::{Csg, Leaf, Winding};
use crate::base::error::{Error, Result};
use crate::base::runtime::{Stop, deeper};
use crate::geometry::curve::Segment;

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
        SweepSettings { rect, sliver, may_give_up: true, stop },
        Above { edges: [usize::MAX; 2], gave_up: usize::MAX },
        emit,
    )
}

/// Calls `add` with edges that wind once round what a region has in its cell, also along all walls but the right one.
#[inline]
pub fn for_each_boundary_edge(
    csg: &Csg,
    rect: Rect,
    sliver: f64,
    stop: &Stop,
    mut add: impl FnMut(&Segment),
) -> Result<()> {
    let wall = |x: f64, top: f64, bottom: f64, step: i32| {
        let down = Segment::line(Point::new(x, top), Point::new(x, bottom));
        std::iter::repeat_n(if step > 0 { down.reversed() } else { down }, step.unsigned_abs() as usize)
    };
    if let Csg::Leaf(leaf @ Leaf { rule: Winding::Simple, .. }) = csg {
        let steps = [(rect.y0, leaf.backdrop)].into_iter().chain(wall_steps(&leaf.edges, rect));
        steps.flat_map(|(y, step)| wall(rect.x0, y, rect.y1, step)).for_each(|edge| add(&edge));
        leaf.edges.iter().for_each(add);
        return Ok(());
    }
    resolve(csg, rect, sliver, stop, &mut |part, Boundary { edges, walls: [left, right] }| {
        edges.iter().for_each(&mut add);
        for (x, steps, sign) in [(part.x0, left, 1), (part.x1, right, -1)].into_iter().filter(|side| side.0 < rect.x1) {
            let spans = steps.chunks(2).map(|span| (span[0].0, span.get(1).map_or(part.y1, |end| end.0)));
            spans.flat_map(|(top, bottom)| wall(x, top, bottom, sign)).for_each(|edge| add(&edge));
        }
    })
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
    let (axis, at) = cut_across(rect);
    let mut halves = Cell::split(csg, rect, axis, at).into_iter();
    halves.try_for_each(|half| {
        deeper(|| resolve_part(&half.csg, SweepSettings { rect: half.rect, ..settings }, above, emit))
    })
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
