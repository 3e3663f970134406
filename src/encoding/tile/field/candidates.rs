//! The edges that may be the nearest in a cell.
//!
//! Those that it drops on its left become heights, at which the side of the boundary changes.

use kurbo::{Point, Rect, Vec2};

use crate::base::tolerance::{NEGLIGIBLE, ROUNDING};
use crate::geometry::{Outline, Segment, greater, lesser};

/// A run has at most so many edges, is so long, and has its tangents so near to the first.
const RUN: (usize, f64, f64) = (8, 12.0, 0.7);
/// An arc lies within this share of its curvature times its squared chord from that chord.
const SAG: f64 = 0.15;
/// In pixels.
const FLAT: f64 = 0.25;

/// An edge, or the chord of a run of them.
#[derive(Clone, Copy)]
pub struct TangentEdge {
    pub segment: Segment,
    pub tangents: [Vec2; 2],
    /// How far the first is from the last of the edge before. For a run, how far any is from its own.
    pub turn: f64,
    /// What is added to a distance before `turn` multiplies it: the length of a run.
    extent: f64,
    /// How far it lies from its chord, and the inverse of that one's square.
    sag: f64,
    per_square: f64,
}

impl TangentEdge {
    /// The edges of one contour.
    pub fn all(contour: Vec<Segment>) -> impl Iterator<Item = Self> {
        let edges = Outline(vec![contour]).into_edges();
        let mut before = edges[edges.len() - 1].tangents()[1];
        edges.into_iter().map(move |segment| {
            let tangents = segment.tangents();
            let turn = (tangents[0] - std::mem::replace(&mut before, tangents[1])).length();
            let square = segment.chord().hypot2();
            Self {
                segment,
                tangents,
                turn,
                extent: 0.0,
                sag: SAG * segment.curvature.abs() * square,
                per_square: square.recip(),
            }
        })
    }

    /// How many of some edges, from the first on, make a run. That is monotone, as each of them is.
    pub fn run_length(edges: &[Self]) -> usize {
        let way = |edge: &Self| (edge.segment.chord().x > 0.0, edge.segment.chord().y > 0.0);
        let goes_on = |pair: &&[Self]| {
            let (first, own) = (&edges[0], &pair[1]);
            let is_straight =
                own.tangents.iter().all(|&tangent| (tangent - first.tangents[0]).hypot2() < RUN.2 * RUN.2);
            let is_short = own.segment.to.distance_squared(first.segment.from) < RUN.1 * RUN.1;
            pair[0].segment.to == own.segment.from && way(own) == way(first) && is_straight && is_short
        };
        if edges[0].turn > RUN.2 { 1 } else { 1 + edges.windows(2).take(RUN.0 - 1).take_while(goes_on).count() }
    }

    pub fn of_run(run: &[Self]) -> Self {
        let [first, .., last] = run else { return run[0] };
        let segment = Segment::line(first.segment.from, last.segment.to);
        let (tangents @ [along, _], mut turn, mut sag) = (segment.tangents(), 0.0, 0.0);
        for own in run {
            let [start, end] = [own.segment.from, own.segment.to].map(|end| along.cross(end - segment.from).abs());
            sag = greater(greater(start, end) + own.sag, sag);
            turn = greater(greater((own.tangents[0] - along).hypot2(), (own.tangents[1] - along).hypot2()), turn);
        }
        Self {
            segment,
            tangents,
            turn: turn.sqrt() + first.turn,
            extent: RUN.1,
            sag,
            per_square: segment.chord().hypot2().recip(),
        }
    }

    /// The step to `point` from the nearest point of its chord.
    #[inline(always)]
    fn beside_chord(&self, point: Point) -> Vec2 {
        let (chord, seen) = (self.segment.chord(), point - self.segment.from);
        seen - chord * lesser(greater(seen.dot(chord) * self.per_square, 0.0), 1.0)
    }

    /// The same from the edge itself, and by how much its length may be off. A flat one is taken for its chord.
    #[inline(always)]
    fn away(&self, point: Point) -> (Vec2, f64) {
        match (self.sag > FLAT) & (self.extent == 0.0) {
            true => (self.segment.away(self.tangents, point), 0.0),
            false => (self.beside_chord(point), self.sag),
        }
    }

    /// Whether a rectangle reaches the space between the normals at its ends, or the wedge of the corner at its start.
    ///
    /// From any other point, a neighbour of the edge is nearer.
    #[inline]
    fn faces(&self, centre: Point, half: Vec2) -> bool {
        let ([first, last], seen) = (self.tangents, centre - self.segment.from);
        let slack = (self.turn + ROUNDING) * (seen.x.abs() + seen.y.abs() + half.x + half.y + self.extent);
        let reach = |tangent: Vec2| half.x * tangent.x.abs() + half.y * tangent.y.abs() + slack;
        let (along, beyond) = (seen.dot(first), (centre - self.segment.to).dot(last));
        (along >= -reach(first)) & ((along <= reach(first)) | (beyond <= reach(last)))
    }
}

pub struct Candidates {
    /// The numbers of edges, or of runs.
    pub edges: Vec<u32>,
    pub are_runs: bool,
    /// The heights at which the edges that were dropped on its left start and end.
    pub wall: Vec<f64>,
    /// The least and the most that the distance from its centre can be.
    pub distance: [f64; 2],
}

impl Candidates {
    /// Those among them that may be the nearest within `reach` of some point of `rect`. `facing` is scratch space.
    ///
    /// The distance to a chord is at least its tangent plane, and that to the nearest point at most its own plus a
    /// known bend. An edge whose plane stays above that is never the nearest.
    pub fn within(&self, all: &[TangentEdge], rect: Rect, reach: f64, facing: &mut Vec<u32>) -> Self {
        let (centre, half) = (rect.center(), 0.5 * rect.size().to_vec2());
        // Which edges pass a test cannot be predicted, so the loops write each and count only those.
        let (mut count, mut nearest, mut widest) = (0, (f64::INFINITY, Vec2::ZERO, 0.0), 0.0);
        facing.resize(self.edges.len().max(facing.len()), 0);
        for &number in &self.edges {
            facing[count] = number;
            count += usize::from(all[number as usize].faces(centre, half));
        }
        for (away, error) in facing[..count].iter().map(|&number| all[number as usize].away(centre)) {
            nearest = if away.hypot2() < nearest.0 { (away.hypot2(), away, error) } else { nearest };
            widest = greater(error, widest);
        }
        let (least, radius) = (nearest.0.sqrt(), half.length());
        let most = (least + nearest.2) * (1.0 + NEGLIGIBLE);
        let limit = (most + 2.0 * radius).min(reach + radius) * (1.0 + NEGLIGIBLE);
        let direction = nearest.1 / least;
        let bend = if least > 0.25 * radius { radius * radius / (2.0 * least) } else { f64::INFINITY };
        let (mut edges, mut kept) = (vec![0; count], 0);
        for &number in &facing[..count] {
            let edge = &all[number as usize];
            let away = edge.beside_chord(centre);
            let length = away.length();
            let (least_own, swing) = (length - edge.sag, away - direction * length);
            let is_beaten = (least_own - most - bend) * length > half.x * swing.x.abs() + half.y * swing.y.abs();
            edges[kept] = number;
            kept += usize::from((least_own <= limit) & !is_beaten);
        }
        edges.truncate(kept);
        let mut wall: Vec<_> = self.wall.iter().filter(|&&y| y < rect.y1).map(|y| y.max(rect.y0)).collect();
        let (mut next, mut count) = (0, 0);
        for &number in &self.edges {
            let (Rect { x0, y0, y1, .. }, is_kept) =
                (all[number as usize].segment.bounds(), edges.get(next) == Some(&number));
            (next, facing[count]) = (next + usize::from(is_kept), number);
            count += usize::from(!is_kept & (y1 > rect.y0) & (y0 < rect.y1) & (x0 <= centre.x));
        }
        facing[..count].iter().for_each(|&number| drop_edge(&all[number as usize].segment, rect, &mut wall));
        cancel_pairs(&mut wall);
        Self { edges, are_runs: self.are_runs, wall, distance: [least - widest, most] }
    }
}

/// Notes the heights of an edge that does not enter `rect`, if it passes on the left.
#[inline]
pub fn drop_edge(edge: &Segment, rect: Rect, wall: &mut Vec<f64>) {
    let [from, to] = [edge.from.y, edge.to.y].map(|y| lesser(greater(y, rect.y0), rect.y1));
    if from != to && edge.is_left_of(Point::new(rect.center().x, from.min(to))) {
        // Most edges start where the last one ended.
        if wall.pop_if(|last| *last == from).is_none() && from < rect.y1 {
            wall.push(from);
        }
        wall.extend((to < rect.y1).then_some(to));
    }
}

/// Sorts heights, and keeps one of each that comes an odd number of times.
pub fn cancel_pairs(wall: &mut Vec<f64>) {
    wall.sort_unstable_by(f64::total_cmp);
    let mut kept = 0;
    for index in 0..wall.len() {
        if kept > 0 && wall[kept - 1] == wall[index] {
            kept -= 1;
        } else {
            (wall[kept], kept) = (wall[index], kept + 1);
        }
    }
    wall.truncate(kept);
}
