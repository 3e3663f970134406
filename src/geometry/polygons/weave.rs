//! Booleans of two outlines whose edges only cross plainly, as most do: the result follows one outline
//! up to a crossing, and then the other (Weiler and Atherton). In any doubt there is no result.

use kurbo::Point;

use super::chains::{Chain, Meeting, near_edges};
use super::contour::{self, Contour, Outline};
use crate::geometry::Boolean;

/// Placing the contours that cross nothing takes their number times the edges. Past this, a sweep is better.
const MAX_LONE_CONTOURS: usize = 32;

struct Crossing {
    point: Point,
    /// On each operand: the contour, the edge and the share of its length.
    places: [(usize, usize, f64); 2],
    /// The operand that the result leaves along.
    leaves_by: usize,
    /// On each operand, the crossing that follows.
    next: [usize; 2],
}

pub fn boolean(operation: Boolean, a: &[Contour], b: &[Contour], gap: f64) -> Option<Outline> {
    // Whether each operand's boundary is kept inside the other, or outside it.
    let (keeps_inside, holes) = match operation {
        Boolean::Union => ([false, false], None),
        Boolean::Intersect => ([true, true], None),
        Boolean::Subtract => ([false, true], Some(Outline::default().with_hole(Outline(b.to_vec())))),
        Boolean::Xor => return None,
    };
    let contours: Vec<_> = a.iter().chain(holes.as_ref().map_or(b, |holes| &holes.0)).collect();
    // Subtracting is intersecting with all that lies outside.
    let mut crossings = crossings(&contours, a.len(), operation != Boolean::Union, gap)?;
    let mut is_crossed = vec![false; contours.len()];
    for operand in 0..2 {
        link(&mut crossings, operand, gap)?;
        crossings.iter().for_each(|crossing| is_crossed[crossing.places[operand].0] = true);
    }
    let lone: Vec<_> = (0..contours.len()).filter(|&index| !is_crossed[index]).collect();
    if lone.len() > MAX_LONE_CONTOURS {
        return None;
    }
    let mut result = follow(&contours, &crossings);
    for index in lone {
        let operand = usize::from(index >= a.len());
        if encloses([b, a][operand], contours[index][0]) == keeps_inside[operand] {
            result.push(contours[index].clone());
        }
    }
    Some(Outline(result))
}

/// The first operand has the contours before `second`.
fn crossings(contours: &[&Contour], second: usize, intersects: bool, gap: f64) -> Option<Vec<Crossing>> {
    let mut found = Vec::new();
    let add = |a: &Chain, b: &Chain| {
        let (a, b) = if a.contour < second { (a, b) } else { (b, a) };
        let shares = match a.meet(b, gap) {
            Meeting::Apart => return Some(()),
            Meeting::Crossing(shares) => shares,
            Meeting::Doubtful => return None,
        };
        let ((from, to), (start, end)) = (a.ends(), b.ends());
        let near = from.lerp(to, shares[0]);
        // An upright edge stays exactly so.
        let point =
            Point::new(if start.x == end.x { end.x } else { near.x }, if start.y == end.y { end.y } else { near.y });
        let places = [(a.contour, a.edges.start, shares[0]), (b.contour, b.edges.start, shares[1])];
        let enters = (end - start).cross(to - from) > 0.0;
        found.push(Crossing { point, places, leaves_by: usize::from(enters != intersects), next: [0; 2] });
        Some(())
    };
    near_edges(contours, gap, |a, b| (a < second) != (b < second), add)?;
    Some(found)
}

/// Puts the crossings in order along one operand. They must lead in and out by turns, and lie apart.
fn link(crossings: &mut [Crossing], operand: usize, gap: f64) -> Option<()> {
    let mut order: Vec<_> = crossings.iter().map(|crossing| crossing.places[operand]).zip(0..).collect();
    order.sort_by(|(a, _), (b, _)| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)));
    for round in order.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        for (&(_, this), &(_, next)) in round.iter().zip(round.iter().cycle().skip(1)) {
            let (a, b): (&Crossing, &Crossing) = (&crossings[this], &crossings[next]);
            if a.leaves_by == b.leaves_by || a.point.distance_squared(b.point) <= gap * gap {
                return None;
            }
            crossings[this].next[operand] = next;
        }
    }
    Some(())
}

fn follow(contours: &[&Contour], crossings: &[Crossing]) -> Vec<Contour> {
    let (mut result, mut is_passed) = (Vec::new(), vec![false; crossings.len()]);
    for mut at in 0..crossings.len() {
        let mut points = Contour::new();
        while !std::mem::replace(&mut is_passed[at], true) {
            let Crossing { point, places, leaves_by, next } = crossings[at];
            at = next[leaves_by];
            let ((contour, first, from), (_, last, to)) = (places[leaves_by], crossings[at].places[leaves_by]);
            points.push(point);
            if (first, from) < (last, to) {
                points.extend(&contours[contour][first + 1..last + 1]);
            } else {
                points.extend(&contours[contour][first + 1..]);
                points.extend(&contours[contour][..last + 1]);
            }
        }
        result.extend((!points.is_empty()).then_some(points));
    }
    result
}

fn encloses(contours: &[Contour], point: Point) -> bool {
    let edges = contours.iter().flat_map(|points| contour::edges(points));
    let passing = edges.filter(|&(a, b)| (a.y <= point.y) != (b.y <= point.y));
    let on_right = passing.filter(|&(a, b)| ((b - a).cross(point - a) > 0.0) == (a.y < b.y));
    on_right.map(|(a, b)| if a.y < b.y { 1 } else { -1 }).sum::<i32>() > 0
}
