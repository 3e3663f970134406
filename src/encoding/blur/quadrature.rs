//! A blurred region as a sum over points of its boundary.
//!
//! Let k be the Gaussian averaged over a pixel, and F its integral. A pixel at (u, v) gets the integral of
//! k(x - u) k(y - v) over the region. By Green's theorem that is the integral of F(x - u) k(y - v) dy round its
//! boundary. Along an upright line this has a closed form, and other edges are cut into pieces of about a standard
//! deviation, for Gauss-Legendre quadrature.

use std::ops::Range;

use kurbo::common::{GAUSS_LEGENDRE_COEFFS_3, GAUSS_LEGENDRE_COEFFS_4};
use kurbo::{Point, Vec2};

use crate::base::tolerance::{BLUR_NOISE, NEGLIGIBLE};
use crate::encoding::frame::Spot;
use crate::geometry::Segment;
use crate::raster::BLUR_REACH;
use crate::raster::convolve::{normal_cdf, normal_density};
use crate::records::{TILE, TILE_PIXELS, Term, pixel_index};

/// The longest piece along each axis, in standard deviations.
const STEP: f64 = 1.25;
/// The longest of equal pieces, by the chord.
const LONGEST_PIECE: f64 = 1.4;
/// Of half the turn of one piece.
const MOST_SINE: f64 = 0.25;

/// Beyond these many standard deviations, f64 sees no change.
const LIVE: Range<f64> = -8.0..8.0;

/// Each rule's weights and nodes, and the longest piece that it serves: its length in standard deviations, plus twice its
/// turn.
const RULES: [(&[(f64, f64)], f64); 3] = [
    (&[(1.0, -0.577_350_269_189_625_8), (1.0, 0.577_350_269_189_625_8)], 0.25),
    (GAUSS_LEGENDRE_COEFFS_3, 0.8),
    (GAUSS_LEGENDRE_COEFFS_4, f64::INFINITY),
];

#[derive(Clone, Copy)]
pub struct QuadratureNode {
    pub at: Point,
    pub weight: f64,
    pub term: Term,
}

/// The nodes of edges that wind once round a region. A `fineness` above 1 takes more, for a smaller error.
pub fn nodes(edges: &[Segment], sigma: Vec2, fineness: f64) -> Vec<QuadratureNode> {
    let mut nodes = Vec::with_capacity(8 * edges.len());
    for edge in edges.iter().filter(|edge| edge.from.y != edge.to.y) {
        if edge.from.x == edge.to.x && edge.chord().y.abs() > sigma.y {
            nodes.extend([(edge.from, -1.0), (edge.to, 1.0)].map(|(at, weight)| QuadratureNode {
                at,
                weight,
                term: Term::Corner,
            }));
            continue;
        }
        // A wide blur is as smooth everywhere, so the pieces can be equal, which takes no roots.
        if BLUR_REACH * sigma.x.min(sigma.y) >= 0.5 {
            let length = Vec2::new(edge.chord().x / sigma.x, edge.chord().y / sigma.y).length();
            let count = (length * fineness / LONGEST_PIECE).ceil().max(1.0);
            along(edge, count as usize, length / count, fineness, |at, weight| {
                nodes.push(QuadratureNode { at, weight, term: Term::Point })
            });
            continue;
        }
        let mut rest = *edge;
        loop {
            let cut = next_cut(&rest, sigma, fineness);
            let piece = Segment { to: cut.unwrap_or(rest.to), ..rest };
            let length = Vec2::new(piece.chord().x / sigma.x, piece.chord().y / sigma.y).length();
            along(&piece, 1, length, fineness, |at, weight| {
                nodes.push(QuadratureNode { at, weight, term: Term::Point })
            });
            let Some(cut) = cut else { break };
            rest.from = cut;
        }
    }
    nodes
}

/// Where the first piece of an edge ends, unless that is the whole edge.
fn next_cut(edge: &Segment, sigma: Vec2, fineness: f64) -> Option<Point> {
    let ahead = |from: f64, to: f64, sigma: f64| {
        // Far from the borders of pixels, k is flat and F is straight.
        let (sense, zone) = ((to - from).signum(), BLUR_REACH * sigma);
        let within = if zone < 0.5 { (from * sense).rem_euclid(1.0) } else { 0.0 };
        let step = (STEP * sigma / fineness).max(if within >= zone { 1.0 - zone - within } else { 0.0 });
        let next = from + sense * step;
        ((to - from).abs() > step && next != from).then_some(next)
    };
    let by_x = ahead(edge.from.x, edge.to.x, sigma.x).map(|x| Point::new(x, edge.y_at(x)));
    let by_y = ahead(edge.from.y, edge.to.y, sigma.y).map(|y| Point::new(edge.x_at(y), y));
    by_x.into_iter().chain(by_y).min_by(|a, b| (*a - edge.from).hypot2().total_cmp(&(*b - edge.from).hypot2()))
}

/// Calls `visit` with points of an edge, and their weights in an integral over y. It is cut into `count` pieces or more,
/// whose `length` is as in [`RULES`].
#[inline]
pub fn along(edge: &Segment, count: usize, length: f64, fineness: f64, mut visit: impl FnMut(Point, f64)) {
    let (middle, half) = (edge.from.midpoint(edge.to), 0.5 * edge.chord());
    let sine = (edge.curvature * half.length()).clamp(-1.0, 1.0);
    let count = count.max(1 + (sine.abs() / MOST_SINE) as usize);
    let share = (count as f64).recip();
    let rule =
        RULES.iter().find(|rule| (length + 4.0 * sine.abs() * share) * fineness <= rule.1).unwrap_or(&RULES[2]).0;
    // The parameter is the tangent of half the angle from the arc's middle, over that at its end. So a line is no exception.
    let (tangent, aside) = (sine / (1.0 + (1.0 - sine * sine).sqrt()), half.turn_90());
    let stretch = 1.0 + tangent * tangent;
    for centre in (0..count as u32).map(|piece| (2.0 * f64::from(piece) + 1.0) * share - 1.0) {
        for (weight, place) in rule.iter().map(|&(weight, node)| (weight, centre + node * share)) {
            let squared = (place * tangent).powi(2);
            let scale = (1.0 + squared).recip();
            let at = middle + (half * (place * stretch) + aside * (tangent * (place * place - 1.0))) * scale;
            let rise = (half.y * (1.0 - squared) + aside.y * (2.0 * tangent * place)) * stretch * scale * scale;
            visit(at, weight * share * rise);
        }
    }
}

/// What an engine would make of the nodes in one tile, but in f64. `None` if that is nothing.
pub fn sum(nodes: &[QuadratureNode], sigma: Vec2, spot: Spot) -> Option<[f32; TILE_PIXELS]> {
    let (corner, mut sums, mut noise) = (spot.rect().origin(), [[0.0; TILE]; TILE], 0.0);
    let (tile, reach) = (spot.rect(), sigma * LIVE.end);
    let matters = |node: &&QuadratureNode| {
        node.at.x > tile.x0 - reach.x
            && node.at.y > tile.y0 - reach.y
            && (node.term == Term::Corner || node.at.y < tile.y1 + reach.y)
    };
    for node in nodes.iter().filter(matters) {
        let across = profile(node.at.x - corner.x, sigma.x, true);
        let down = profile(node.at.y - corner.y, sigma.y, node.term == Term::Corner);
        for (row, factor) in sums.iter_mut().zip(down).filter(|(_, factor)| *factor != 0.0) {
            row.iter_mut().zip(across).for_each(|(sum, other)| *sum += node.weight * factor * other);
        }
        noise += NEGLIGIBLE * node.weight.abs() / sigma.y.max(1.0);
    }
    let floor = noise.max(BLUR_NOISE * sums.as_flattened().iter().fold(0.0, |most: f64, &sum| most.max(sum)));
    let mut values = [0.0; TILE_PIXELS];
    for (at, &sum) in sums.as_flattened().iter().enumerate().filter(|(_, sum)| **sum > floor) {
        values[pixel_index(at % TILE, at / TILE)] = if sum > 1.0 - BLUR_NOISE { 1.0 } else { sum as f32 };
    }
    values.iter().any(|&value| value > 0.0).then_some(values)
}

/// F, or else k, for each pixel along a tile. `at` is from the tile's corner.
fn profile(at: f64, sigma: f64, is_cumulative: bool) -> [f64; TILE] {
    // Each is a difference between a pixel's borders.
    let borders: [f64; TILE + 1] = std::array::from_fn(|border| {
        let (seen, size) = (at - border as f64, (at - border as f64) / sigma);
        let below = if LIVE.contains(&size) { normal_cdf(size) } else { f64::from(size > 0.0) };
        match is_cumulative {
            true => seen * below + if LIVE.contains(&size) { sigma * normal_density(size) } else { 0.0 },
            false => below,
        }
    });
    std::array::from_fn(|pixel| borders[pixel] - borders[pixel + 1])
}
