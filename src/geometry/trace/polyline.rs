//! Replaces runs of close points with arcs, so that a finely sampled curve costs what the curve would.
//!
//! With round joins, a stroke is all that lies within half its width of the line. Moving the line a little then moves
//! the stroke no farther. That fails only beside a flat cap, so the points near the ends are kept.

use kurbo::Point;

use crate::geometry::curve::Segment;

/// An arc is tried over this many segments first, and then over twice as many for as long as it fits.
const SHORTEST_RUN: usize = 4;
/// Curvature times chord, for an arc of a twelfth of a turn.
const MAX_TURN: f64 = 0.5;

/// Calls `emit` with segments that join up, and that stay within `tolerance` of the points, which must all differ from
/// their neighbours. Those within `margin` of an end are kept. Returns whether any points were left out.
pub fn simplify(points: &[Point], margin: f64, tolerance: f64, mut emit: impl FnMut(Segment)) -> bool {
    let is_near = |end: Point| move |point: &&Point| point.distance_squared(end) <= margin * margin;
    let (Some(&start), Some(&end)) = (points.first(), points.last()) else { return false };
    let first = points.iter().take_while(is_near(start)).count();
    let free = first..points.len().saturating_sub(1 + points.iter().rev().take_while(is_near(end)).count());
    let (mut at, mut is_changed) = (0, false);
    while at + 1 < points.len() {
        let (mut segment, mut run) = (Segment::line(points[at], points[at + 1]), 1);
        while let longer = SHORTEST_RUN.max(2 * run)
            && free.contains(&at)
            && free.contains(&(at + longer))
            && let Some(arc) = arc_through(&points[at..=at + longer], tolerance)
        {
            (segment, run, is_changed) = (arc, longer, true);
        }
        emit(segment);
        at += run;
    }
    is_changed
}

/// The arc through the first, the middle and the last point, if all the line runs along it.
fn arc_through(points: &[Point], tolerance: f64) -> Option<Segment> {
    let arc = Segment::through(points[0], points[points.len() / 2], points[points.len() - 1]);
    let (chord, curvature) = (arc.chord(), arc.curvature);
    let [tangent, _] = arc.tangents();
    let follows = |pair: &[Point]| {
        // The middle of a step lies inside the arc through its ends.
        let step = pair[1] - pair[0];
        let gap = arc.side_distance(tangent, pair[1]).abs() + curvature.abs() * step.hypot2() / 8.0;
        (gap <= 0.5 * tolerance) & (step.dot(chord) > 0.0)
    };
    (curvature.abs() * chord.hypot() <= MAX_TURN && points.windows(2).all(follows)).then_some(arc)
}
