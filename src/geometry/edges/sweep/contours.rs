//! Links the pieces of a boundary into closed contours.

use kurbo::Point;

use crate::geometry::edges::segment::Segment;

/// Each run of joined edges is followed by the nearest run that is still free, so every contour closes.
///
/// The gaps are those of rounding, or level edges, which a sweep leaves out. Contours with no area are dropped.
pub fn contours(edges: &[Segment], sliver: f64) -> Vec<Vec<Segment>> {
    // A slanted key, because many runs start on the same wall of a cell.
    let key = |point: Point| 0.6 * point.x + 0.8 * point.y;
    let mut runs: Vec<_> = edges.chunk_by(|a, b| a.to == b.from).map(|run| (key(run[0].from), run)).collect();
    runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut is_free = vec![true; runs.len()];
    let mut contours = Vec::new();
    for first in 0..runs.len() {
        let (mut contour, mut current) = (Vec::new(), first);
        while is_free[first] {
            let run = runs[current].1;
            contour.extend_from_slice(run);
            let end = run[run.len() - 1].to;
            let middle = runs.partition_point(|run| run.0 < key(end));
            let (mut below, mut above, mut nearest) = (middle, middle, (f64::INFINITY, first));
            // Outward from the same key, until the keys alone differ by more than the best distance.
            loop {
                let gap = |index: usize| runs.get(index).map_or(f64::INFINITY, |run| (run.0 - key(end)).powi(2));
                let index = if gap(below.wrapping_sub(1)) < gap(above) { below - 1 } else { above };
                if gap(index) >= nearest.0 {
                    break;
                }
                (below, above) = (below.min(index), above.max(index + 1));
                let squared = runs[index].1[0].from.distance_squared(end);
                if is_free[index] && squared < nearest.0 {
                    nearest = (squared, index);
                }
            }
            current = nearest.1;
            is_free[current] = false;
        }
        contours.extend(Some(bridged(&contour, sliver)).filter(|contour| !is_sliver(contour, sliver)));
    }
    contours
}

/// The contour with its gaps closed, and without the edges that are too short to have a direction.
fn bridged(contour: &[Segment], sliver: f64) -> Vec<Segment> {
    let is_near = |a: Point, b: Point| a.distance_squared(b) <= 16.0 * sliver * sliver;
    let mut kept: Vec<Segment> = Vec::with_capacity(contour.len() + 2);
    for edge in contour.iter().filter(|edge| !is_near(edge.from, edge.to)) {
        kept.extend(
            kept.last().filter(|last| !is_near(last.to, edge.from)).map(|last| Segment::line(last.to, edge.from)),
        );
        kept.push(*edge);
    }
    if let [first, .., last] | [first @ last] = kept[..]
        && !is_near(last.to, first.from)
    {
        kept.push(Segment::line(last.to, first.from));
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
