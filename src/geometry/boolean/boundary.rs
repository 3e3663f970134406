//! Resolves leaves and booleans into edges that wind exactly once round their region.
//!
//! [`resolve`] is the one way to do so. The other functions put what it finds into the forms that are wanted.

use kurbo::{Rect, Vec2};

use super::cell::{Cell, wall, wall_steps};
use super::csg::{Csg, Leaf, Winding};
use super::pairwise::plain_boundary;
use super::sweep::{Boundary, sweep};
use crate::base::error::Result;
use crate::base::runtime::{Stop, reserve};
use crate::base::tolerance::{MARGIN, sliver_within};
use crate::geometry::curve::{Segment, rectangle};
use crate::geometry::region::Boolean;

/// Calls `emit` with the boundary in each of some rectangles that tile `rect`. Edges nearer than `sliver` coincide.
///
/// Returns whether the level edges are among them.
#[inline]
pub fn resolve(csg: &Csg, rect: Rect, sliver: f64, stop: &Stop, emit: &mut dyn FnMut(Rect, Boundary)) -> Result<bool> {
    let Some(edges) = plain_boundary(csg, sliver) else { return sweep(csg, rect, sliver, stop, emit).map(|()| false) };
    emit(rect, Boundary { edges, walls: Default::default() });
    Ok(true)
}

/// The edges along the walls of a part of `rect`, but not along the right wall of that.
fn walls(part: Rect, [left, right]: &[Vec<(f64, i32)>; 2], rect: Rect) -> impl Iterator<Item = Segment> {
    let sides = [(part.x0, left, 1), (part.x1, right, -1)].into_iter().filter(move |side| side.0 < rect.x1);
    sides.flat_map(move |(x, steps, sign)| {
        steps.chunks(2).flat_map(move |span| wall(x, span[0].0, span.get(1).map_or(part.y1, |end| end.0), sign))
    })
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
    if let Csg::Leaf(leaf @ Leaf { rule: Winding::Simple, .. }) = csg {
        let steps = [(rect.y0, leaf.backdrop)].into_iter().chain(wall_steps(&leaf.edges, rect));
        steps.flat_map(|(y, step)| wall(rect.x0, y, rect.y1, step)).for_each(|edge| add(&edge));
        leaf.edges.iter().for_each(add);
        return Ok(());
    }
    let emit = &mut |part, found: Boundary| {
        found.edges.iter().for_each(&mut add);
        walls(part, &found.walls, rect).for_each(|edge| add(&edge));
    };
    resolve(csg, rect, sliver, stop, emit).map(drop)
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

/// Edges that wind once round a whole region, which are right within `view`. Level ones may be left out.
pub fn boundary_edges(csg: Csg, view: Rect, sliver: f64, stop: &Stop) -> Result<Vec<Segment>> {
    Ok(boundary_and_closure(csg, view, sliver, stop)?.0)
}

/// [`boundary_edges`], and whether the level ones are among them.
pub fn boundary_and_closure(csg: Csg, view: Rect, sliver: f64, stop: &Stop) -> Result<(Vec<Segment>, bool)> {
    let (bounds, extent) = csg.bounds();
    let cell = match csg {
        _ if !(bounds.overlaps(view) && bounds.x0 < bounds.x1) => return Ok((Vec::new(), true)),
        Csg::Leaf(Leaf { edges, rule: Winding::Simple, .. }) => return Ok((edges, true)),
        csg if is_near(extent, view) => Cell { rect: extent.inflate(1.0, 1.0), csg },
        csg => cut_off(csg, extent, view),
    };
    collected(cell, sliver.max(sliver_within(extent.intersect(view))), true, stop)
}

/// All that [`resolve`] finds in a cell.
pub fn collected(Cell { rect, csg }: Cell, sliver: f64, with_walls: bool, stop: &Stop) -> Result<(Vec<Segment>, bool)> {
    let mut edges = Vec::new();
    let is_closed = resolve(&csg, rect, sliver, stop, &mut |part, found| {
        // Crossings can leave far more edges than a region was made from.
        if edges.is_empty() {
            edges = found.edges;
        } else if let Err(cause) = reserve("the edges", &mut edges, found.edges.len()) {
            return stop.fail(cause);
        } else {
            edges.extend(found.edges);
        }
        edges.extend(walls(part, &found.walls, rect).filter(|_| with_walls));
    })?;
    stop.check().map(|()| (edges, is_closed))
}

/// Whether edges need not be cut down to a view.
pub fn is_near(extent: Rect, view: Rect) -> bool {
    view.inflate(4096.0, 4096.0).contains_rect(extent)
}

/// What a region has within `rect`, in a larger cell, so that its boundary closes.
pub fn cut_off(csg: Csg, extent: Rect, rect: Rect) -> Cell {
    let rect = rect.intersect(extent.inflate(1.0, 1.0));
    let window = Csg::whole(rectangle(rect).into(), Winding::Simple);
    let margin = 1.0 + MARGIN * rect.size().max_side();
    Cell::clip(&Csg::boolean(Boolean::Intersect, [csg, window]), extent.union(rect), rect.inflate(margin, margin))
}
