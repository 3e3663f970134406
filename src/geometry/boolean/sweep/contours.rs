//! Links the pieces of a boundary into closed contours.
//!
//! A sweep leaves out level edges. At any height as many pieces end as start, and the level edges there lead from the
//! first end to the first start, from the second to the second, and so on from left to right.

use kurbo::Point;

use crate::geometry::curve::Segment;

/// Where a run of joined edges starts or ends.
#[derive(Clone, Copy)]
struct End {
    point: Point,
    run: u32,
    is_start: bool,
}

/// Heights within `sliver` count as one, so a level sliver or crack vanishes. So does a contour with no area.
pub fn contours(edges: &[Segment], sliver: f64) -> Vec<Vec<Segment>> {
    let is_tall = |edge: &Segment| edge.chord().y.abs() > sliver;
    let runs = edges.chunk_by(|a, b| a.to == b.from && is_tall(a) && is_tall(b));
    let runs: Vec<_> = runs.filter(|run| is_tall(&run[0])).collect();
    let mut following = successors(&runs, sliver);
    let (mut contours, mut contour) = (Vec::new(), Vec::with_capacity(edges.len().min(256)));
    for mut current in 0..runs.len() {
        contour.clear();
        while let Some(next) = following[current].take() {
            contour.extend_from_slice(runs[current]);
            current = next as usize;
        }
        if !contour.is_empty() {
            contours.extend(Some(bridged(&contour, sliver)).filter(|contour| !is_sliver(contour, sliver)));
        }
    }
    contours
}

/// For each run, the one that follows it.
fn successors(runs: &[&[Segment]], sliver: f64) -> Vec<Option<u32>> {
    let mut ends = Vec::with_capacity(2 * runs.len());
    for (run, edges) in (0..).zip(runs) {
        ends.push(End { point: edges[0].from, run, is_start: true });
        ends.push(End { point: edges[edges.len() - 1].to, run, is_start: false });
    }
    ends.sort_unstable_by(|a, b| a.point.y.total_cmp(&b.point.y));
    let (mut following, mut first, mut surplus) = (vec![None; runs.len()], 0, 0);
    for last in 0..ends.len() {
        surplus += if ends[last].is_start { 1 } else { -1 };
        if surplus == 0 && ends.get(last + 1).is_none_or(|next| next.point.y - ends[last].point.y > sliver) {
            let level = &mut ends[first..=last];
            level.sort_unstable_by(|a, b| a.is_start.cmp(&b.is_start).then(a.point.x.total_cmp(&b.point.x)));
            let (arriving, leaving) = level.split_at(level.len() / 2);
            arriving.iter().zip(leaving).for_each(|(end, start)| following[end.run as usize] = Some(start.run));
            first = last + 1;
        }
    }
    following
}

/// The contour with its gaps closed, and without the edges that are too short to have a direction.
fn bridged(contour: &[Segment], sliver: f64) -> Vec<Segment> {
    let is_near = |a: Point, b: Point| a.distance_squared(b) <= 16.0 * sliver * sliver;
    let mut kept: Vec<Segment> = Vec::with_capacity(contour.len() + 2);
    let mut at = contour[0].from;
    for edge in contour.iter().copied().chain([Segment::line(at, at)]) {
        for next in [Segment::line(at, edge.from), edge] {
            if !is_near(next.from, next.to) {
                kept.push(next);
                at = next.to;
            }
        }
    }
    kept
}

/// Whether a contour is on average no wider than `sliver`.
pub fn is_sliver(contour: &[Segment], sliver: f64) -> bool {
    let Some(origin) = contour.first().map(|edge| edge.from) else { return true };
    let (mut area, mut length, mut at) = (0.0, 0.0, origin);
    for edge in contour {
        area += 0.5 * ((at - origin).cross(edge.from - origin) + (edge.from - origin).cross(edge.to - origin));
        area += if edge.curvature == 0.0 { 0.0 } else { edge.bulge() };
        length += edge.chord().x.abs() + edge.chord().y.abs();
        at = edge.to;
    }
    area.abs() <= 0.5 * sliver * length
}
