//! A blurred region as a sum over points of its boundary.
//!
//! Let k be the Gaussian averaged over a pixel, and F its integral. A pixel at (u, v) gets the integral of
//! k(x - u) k(y - v) over the region. By Green's theorem that is the integral of F(x - u) k(y - v) dy round its
//! boundary. Along an upright line this has a closed form, and other edges are cut into pieces of about a standard
//! deviation, for Gauss-Legendre quadrature. The error is then below 0.000001.

use kurbo::{Point, Vec2};

use crate::geometry::edges::Segment;
use crate::raster::BLUR_REACH;
use crate::raster::records::Term;

/// The longest piece along each axis, in standard deviations.
const STEP: f64 = 1.25;

/// Each rule's nodes above 0 with their weights, and the longest piece that it serves: its length in standard
/// deviations, plus twice its turn. The nodes below 0 mirror these, so one at 0 has half its weight here.
const RULES: [(&[(f64, f64)], f64); 3] = [
    (&[(0.577_350_269_189_625_8, 1.0)], 0.25),
    (&[(0.0, 4.0 / 9.0), (0.774_596_669_241_483_4, 5.0 / 9.0)], 0.8),
    (
        &[(0.339_981_043_584_856_3, 0.652_145_154_862_546_1), (0.861_136_311_594_052_6, 0.347_854_845_137_453_85)],
        f64::INFINITY,
    ),
];

#[derive(Clone, Copy)]
pub struct Node {
    pub at: Point,
    pub weight: f64,
    pub term: Term,
}

/// The nodes of edges that wind once round a region. A `fineness` above 1 takes more, for a smaller error.
pub fn nodes(edges: &[Segment], sigma: Vec2, fineness: f64) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(4 * edges.len());
    for edge in edges.iter().filter(|edge| edge.from.y != edge.to.y) {
        if edge.from.x == edge.to.x && edge.chord().y.abs() > sigma.y {
            nodes.extend([(edge.from, -1.0), (edge.to, 1.0)].map(|(at, weight)| Node {
                at,
                weight,
                term: Term::Corner,
            }));
            continue;
        }
        let mut rest = *edge;
        loop {
            let cut = next_cut(&rest, sigma, fineness);
            let piece = Segment { to: cut.unwrap_or(rest.to), ..rest };
            let length = Vec2::new(piece.chord().x / sigma.x, piece.chord().y / sigma.y).length();
            along(&piece, length, fineness, |at, weight| nodes.push(Node { at, weight, term: Term::Point }));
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

/// Calls `visit` with points of a piece, and their weights in an integral over y. `length` is as in [`RULES`].
#[inline]
pub fn along(piece: &Segment, length: f64, fineness: f64, mut visit: impl FnMut(Point, f64)) {
    let (middle, half) = (piece.from.midpoint(piece.to), 0.5 * piece.chord());
    let sine = (piece.curvature * half.length()).clamp(-1.0, 1.0);
    let rule = RULES.iter().find(|rule| (length + 4.0 * sine.abs()) * fineness <= rule.1).unwrap_or(&RULES[2]).0;
    let (angle, end_cosine) = (sine.asin(), (1.0 - sine * sine).sqrt());
    for &(node, weight) in rule {
        // In halves of the chord, along it and across it: the point, and its derivative.
        let [along, across, speed, drift] = if sine.abs() < 1e-7 {
            [node, 0.0, 1.0, 0.0]
        } else {
            let (sin, cos) = (angle * node).sin_cos();
            [sin, end_cosine - cos, angle * cos, angle * sin].map(|value| value / sine)
        };
        let sides = if node == 0.0 { &[(0.0, 2.0)][..] } else { &[(-1.0, 1.0), (1.0, 1.0)] };
        for &(side, copies) in sides {
            let at = middle + half * (side * along) + half.turn_90() * across;
            visit(at, copies * weight * (half.y * speed + half.x * side * drift));
        }
    }
}
