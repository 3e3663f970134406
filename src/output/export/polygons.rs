//! A visible part as polygons, for formats that have neither curves nor holes.

use kurbo::Point;

use crate::base::tolerance::{POLYGON_FIT, POLYGON_ROUGHNESS};
use crate::geometry::{Outline, Polygon, flattened, simplified};

/// A piece or a hole is bridged to the largest, or to one of this many that lie near it.
const NEIGHBOURS: usize = 6;

/// A polygon for each piece and each hole.
pub fn rings(visible: &Outline) -> Vec<Polygon> {
    let perimeter: f64 = visible.0.iter().flatten().map(|edge| edge.chord().length()).sum();
    let tolerance = (POLYGON_ROUGHNESS * visible.moments().area() / perimeter).clamp(POLYGON_FIT.0, POLYGON_FIT.1);
    visible.0.iter().map(|contour| simplified(&flattened(contour, 0.2 * tolerance), 0.8 * tolerance)).collect()
}

/// All pieces and holes as one polygon, joined by short bridges of no width.
pub fn one_ring(mut rings: Vec<Polygon>) -> Polygon {
    if rings.len() == 1 {
        return rings.remove(0);
    }
    let largest = (0..rings.len()).rev().max_by_key(|&ring| rings[ring].len()).unwrap_or(0);
    rings.swap(0, largest);
    rings[1..].sort_by_cached_key(|ring| z_order(ring[0]));
    // For each ring, its vertices at which bridges leave, with the ring and the vertex that each leads to.
    let mut bridges = vec![Vec::new(); rings.len()];
    for (index, ring) in rings.iter().enumerate().skip(1) {
        // A few vertices are enough to find a short bridge.
        let some = |ring: &Polygon, count: usize| (0..ring.len()).step_by(ring.len().div_ceil(count));
        let hosts = [0].into_iter().chain(index.saturating_sub(NEIGHBOURS).max(1)..index);
        let starts =
            hosts.flat_map(|host| some(&rings[host], if host == 0 { 64 } else { 8 }).map(move |vertex| (host, vertex)));
        let pairs = starts.flat_map(|(host, i)| some(ring, 8).map(move |j| (host, i, j)));
        let measured = pairs.map(|pair @ (host, i, j)| (rings[host][i].distance_squared(ring[j]), pair));
        let (host, i, j) = measured.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        bridges[host].push((i, index, j));
    }
    bridges.iter_mut().for_each(|bridges| bridges.sort_unstable());
    enum Move {
        /// Round a ring, from a vertex and back to it.
        Round(usize, usize),
        To(Point),
    }
    let (mut joined, mut pending) = (Vec::new(), vec![Move::Round(0, 0)]);
    while let Some(next) = pending.pop() {
        match next {
            Move::To(point) => joined.push(point),
            Move::Round(index, start) => {
                let (ring, bridges) = (&rings[index], &bridges[index]);
                pending.push(Move::To(ring[start]));
                for vertex in (start..ring.len()).chain(0..start).rev() {
                    let leaving = bridges[bridges.partition_point(|bridge| bridge.0 < vertex)..].iter();
                    for &(_, other, end) in leaving.take_while(|bridge| bridge.0 == vertex) {
                        pending.extend([Move::To(ring[vertex]), Move::Round(other, end)]);
                    }
                    pending.push(Move::To(ring[vertex]));
                }
            }
        }
    }
    joined.pop();
    joined
}

/// A key that keeps most near pixels together, from the bits of their row and column in turn.
fn z_order(point: Point) -> u64 {
    let spread = |value: f64| (0..20).fold(0, |bits, bit| bits | (value as u64 >> bit & 1) << (2 * bit));
    spread(point.x) | spread(point.y) << 1
}
