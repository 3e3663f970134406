//! Replaces runs of arcs that meet smoothly with fewer, where a coarser fit will do.
//!
//! Booleans are resolved on a fine fit, which places their corners. Those stay where they are.

use kurbo::{Point, Vec2};

use super::fit::{Biarc, hides_steps};
use super::linear::greater;
use super::segment::Segment;
use crate::base::tolerance::SMOOTH_TURN;

/// The lengths of the runs that are tried.
const RUNS: [usize; 3] = [6, 4, 3];

/// For a chain of edges. It moves by up to about `tolerance`, and keeps its tangents at the ends of each run.
pub fn coarsened(edges: &[Segment], tolerance: f64) -> Vec<Segment> {
    let tangents: Vec<_> = edges.iter().map(Segment::tangents).collect();
    let way = |edge: &Segment| (edge.to.x > edge.from.x, edge.to.y > edge.from.y);
    let goes_on = |&last: &usize| {
        let is_smooth = (tangents[last - 1][1] - tangents[last][0]).hypot2() < f64::from(SMOOTH_TURN).powi(2);
        is_smooth && way(&edges[last - 1]) == way(&edges[last]) && edges[last].curvature != 0.0
    };
    let (mut kept, mut first, mut end) = (Vec::with_capacity(edges.len()), 0, 0);
    while first < edges.len() {
        if first == end {
            end +=
                1 + (first + 1..edges.len()).take_while(|last| edges[first].curvature != 0.0 && goes_on(last)).count();
        }
        let is_hidden =
            |count: usize| hides_steps(edges[first].curvature, edges[first + count - 1].to - edges[first].from);
        let mut runs = RUNS.into_iter().filter(|&count| first + count <= end && is_hidden(count));
        let biarc = |count: usize| {
            let ends = [tangents[first][0], tangents[first + count - 1][1]];
            Some((count, biarc_along(&edges[first..first + count], ends, tolerance)?))
        };
        let (count, arcs) = runs.find_map(biarc).map_or((1, None), |(count, arcs)| (count, Some(arcs)));
        kept.extend_from_slice(arcs.as_ref().map_or(&edges[first..=first], |arcs| arcs));
        first += count;
    }
    kept
}

/// Two edges that pass near the end and the middle of each in a run.
#[inline]
fn biarc_along(run: &[Segment], [first, last]: [Vec2; 2], tolerance: f64) -> Option<[Segment; 2]> {
    let biarc = Biarc::new((run[0].from, first), (run[run.len() - 1].to, last))?;
    let is_near = |point: Point| biarc.side_distance(point).abs() <= tolerance;
    let middle = |edge: &Segment| {
        let (chord, half) = (edge.chord(), 0.5 * edge.curvature);
        let cosine = greater(1.0 - half * half * chord.hypot2(), 0.0).sqrt();
        edge.from.midpoint(edge.to) - chord.turn_90() * (0.5 * half * chord.length() / (1.0 + cosine))
    };
    let fits = run[1..].iter().all(|edge| is_near(edge.from)) && run.iter().all(|edge| is_near(middle(edge)));
    (fits && biarc.arcs.iter().all(Segment::is_edge)).then_some(biarc.arcs)
}
