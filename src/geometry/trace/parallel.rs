//! The curve that runs at a distance beside a chain of segments: one side of a stroke, or the edge of a grown region.
//!
//! Picture the pieces that the distance sweeps out: a rectangle beside each line, a ring sector beside each arc, and a
//! wedge at each corner that opens. Where two pieces meet, their borders cancel. What is left is the chain itself and
//! the curve drawn here, so that curve adds to the winding number the count of pieces over each point. Its loops are
//! never removed; the fill rule deals with them.
//!
//! Beyond its centres of curvature, a curve's piece counts as -1. The distance from such a point has a maximum on the
//! curve, and so a minimum on either side of that, which each count as 1. That fails only where an end or a corner that
//! is not round comes first, or where the pen covers a whole contour. There a link is marked as tight, and counts as 1.

use std::f64::consts::PI;

use kurbo::{Point, Vec2};

use super::pen::{Paper, Pen};
use crate::base::tolerance::{CUSP, JOIN, ROUNDING};
use crate::geometry::curve::{Segment, Spline, greater, lesser};
use crate::geometry::region::{Cap, Join};

/// A closed chain of more links than this keeps one fold whole, so that more of the others can be cut short.
const SHORT_CHAIN: usize = 32;

/// A segment of a chain, or an even part of a curve.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// A curve has its chord here. The curvature is then infinite if a pen reaches its centres, and else 0.
    pub segment: Segment,
    pub tangents: [Vec2; 2],
    /// Whether its start and its end lie within a curve, where any turn is joined round.
    pub smooth: [bool; 2],
    /// Whether the corner at its end has no join. That holds for one direction only.
    pub is_pinched: bool,
    /// The lengths of a curve's first and last legs, its weight and its turning.
    curve: Option<[f32; 4]>,
}

impl Link {
    #[inline(always)]
    pub fn new(segment: Segment, smooth: [bool; 2]) -> Self {
        Self { segment, tangents: segment.tangents(), smooth, is_pinched: false, curve: None }
    }

    /// `tight` is the sign of the curvature if a pen reaches the centres, and else 0.
    #[inline]
    pub fn curved(curve: Spline, turning: f64, tight: f64) -> Self {
        if turning == 0.0 {
            let tangents = [curve.tangents()[0]; 2];
            return Self { tangents, ..Self::new(Segment::line(curve.start(), curve.end), [true; 2]) };
        }
        let (tangents @ [first, last], curvature) = (curve.tangents(), if tight == 0.0 { 0.0 } else { tight / 0.0 });
        let numbers = [curve.legs[0].dot(first), curve.legs[2].dot(last), curve.weight, turning];
        let segment = Segment { from: curve.start(), to: curve.end, curvature };
        Self { segment, tangents, smooth: [true; 2], is_pinched: false, curve: Some(numbers.map(|value| value as f32)) }
    }

    /// Its curve and the turning of that, if it is one.
    #[inline]
    pub fn spline(&self) -> Option<(Spline, f64)> {
        let [first, last, weight, turning] = self.curve?.map(f64::from);
        let (first, last) = (self.tangents[0] * first, self.tangents[1] * last);
        Some((
            Spline { end: self.segment.to, legs: [first, self.segment.chord() - first - last, last], weight },
            turning,
        ))
    }

    /// Enlarges a line or a curve about the origin.
    pub fn scale(&mut self, factor: f64) {
        [&mut self.segment.from, &mut self.segment.to]
            .into_iter()
            .for_each(|end| *end = (end.to_vec2() * factor).to_point());
        self.curve.iter_mut().flat_map(|numbers| &mut numbers[..2]).for_each(|leg| *leg *= factor as f32);
    }

    #[inline]
    fn is_straight(&self) -> bool {
        self.segment.curvature == 0.0 && self.curve.is_none()
    }

    #[inline(always)]
    fn reversed(&self) -> Self {
        let ([first, last], [start, end]) = (self.tangents, self.smooth);
        let curve = self.curve.map(|[first, last, weight, turning]| [last, first, weight, turning]);
        Self {
            segment: self.segment.reversed(),
            tangents: [-last, -first],
            smooth: [end, start],
            is_pinched: false,
            curve,
        }
    }
}

/// Those of contours whose every turn is joined round.
pub fn smooth_links(contours: &[Vec<Segment>]) -> Vec<Vec<Link>> {
    contours.iter().map(|contour| contour.iter().map(|&edge| Link::new(edge, [true; 2])).collect()).collect()
}

/// Links end to end. Those between points are made as they are needed, which spares them all that a curve needs.
pub trait Chain {
    fn links(&self) -> usize;
    fn link(&self, number: usize) -> Link;
    fn turn_round(&mut self);
}

impl Chain for [Link] {
    fn links(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn link(&self, number: usize) -> Link {
        self[number]
    }

    fn turn_round(&mut self) {
        self.reverse();
        self.iter_mut().for_each(|link| *link = link.reversed());
    }
}

/// Each must differ from the next.
impl Chain for [Point] {
    fn links(&self) -> usize {
        self.len() - 1
    }

    #[inline(always)]
    fn link(&self, number: usize) -> Link {
        Link::new(Segment::line(self[number], self[number + 1]), [false; 2])
    }

    fn turn_round(&mut self) {
        self.reverse();
    }
}

/// The outer side of a contour that winds +1.
#[inline]
fn normal(tangent: Vec2) -> Vec2 {
    -tangent.turn_90()
}

/// One plus the cosine of a turn, without its cancellation where the chain doubles back.
#[inline]
fn straightness(before: Vec2, after: Vec2) -> f64 {
    0.5 * (before + after).hypot2()
}

#[derive(Debug, Clone, Copy)]
pub struct Parallel {
    /// Positive, in units of about a pixel.
    pub distance: f64,
    pub join: Join,
    pub miter_limit: f64,
}

#[derive(Clone, Copy)]
enum Corner {
    /// The two sides run on into each other.
    Smooth,
    /// Both sides are lines, which end where they cross.
    Meet(Point),
    /// The sides overlap. The curve goes by way of the vertex.
    Fold,
    Open(Join),
    End,
}

impl Parallel {
    /// Where the curve beside a link starts.
    #[inline(always)]
    fn start(&self, link: &Link) -> Point {
        link.segment.from + normal(link.tangents[0]) * self.distance
    }

    /// Draws the contour beside a closed chain.
    pub fn closed(&self, chain: &(impl Chain + ?Sized), pen: &mut Pen<impl Paper>) {
        let [first, last] = [chain.link(0), chain.link(chain.links() - 1)];
        let (share, closing_share) = if chain.links() > SHORT_CHAIN { (1.0, 0.0) } else { (0.5, 0.5) };
        let closing = self.corner(&last, &first, closing_share);
        pen.move_to(match closing {
            Corner::Meet(point) => point,
            Corner::Smooth => last.segment.to + normal(last.tangents[1]) * self.distance,
            _ => self.start(&first),
        });
        self.along(chain, share, Some(closing), pen);
    }

    /// Draws along one side of an open chain and back along the other. The chain ends up reversed.
    #[inline]
    pub fn open(&self, chain: &mut (impl Chain + ?Sized), caps: Cap, pen: &mut Pen<impl Paper>) {
        pen.move_to(self.start(&chain.link(0)));
        for is_back in [false, true] {
            if is_back {
                chain.turn_round();
            }
            match (self.along(chain, 1.0, None, pen), caps) {
                ((end, forward), Cap::Round) => pen.join(end, [forward, -forward], self.distance),
                ((end, forward), _) => cap(pen, end, forward, self.distance, caps),
            }
        }
    }

    /// Draws beside each link, and returns the end and the tangent there. `closing` is the corner before the first.
    #[inline(never)]
    fn along(
        &self,
        chain: &(impl Chain + ?Sized),
        share: f64,
        closing: Option<Corner>,
        pen: &mut Pen<impl Paper>,
    ) -> (Point, Vec2) {
        let mut link = chain.link(0);
        for number in 1.. {
            let is_last = number == chain.links();
            let next = chain.link(if is_last { 0 } else { number });
            let corner = if is_last { closing.unwrap_or(Corner::End) } else { self.corner(&link, &next, share) };
            self.side(&link, corner, &next, pen);
            if is_last {
                break;
            }
            link = next;
        }
        (link.segment.to, link.tangents[1])
    }

    /// Cutting a fold short takes away a kite where two rectangles overlap. It may reach along `share` of each.
    ///
    /// A point in several kites of a row is in one more rectangle, so it stays covered, unless the row goes all round a
    /// closed chain. To prevent that, kites either keep to their halves or leave out one corner.
    #[inline(always)]
    fn corner(&self, before: &Link, after: &Link, share: f64) -> Corner {
        let (a, b, distance) = (before.tangents[1], after.tangents[0], self.distance);
        let (sine, cosine) = (a.cross(b), a.dot(b));
        // A curve's first piece may start from further along its tangent, which costs only the square of the turn.
        let is_loose = || before.curve.or(after.curve).is_some() && !self.is_tight(before) && !self.is_tight(after);
        if cosine > 0.0 && ((sine * distance).abs() <= JOIN || (sine * sine * distance <= 8.0 * JOIN && is_loose())) {
            return Corner::Smooth;
        }
        if before.is_pinched {
            return Corner::Fold;
        }
        let join = if before.smooth[1] || after.smooth[0] { Join::Round } else { self.join };
        // At a cusp, rounding decides the sign of the turn. A round join does no harm on either side.
        // Within a curve it also stands for the normals of the tiny part that was left out there.
        let is_cusp =
            || (before.smooth[1] && before.curve.is_some()) || sine >= if join == Join::Round { -CUSP } else { 0.0 };
        let opens = sine > 0.0 || (cosine < 0.0 && is_cusp());
        let (straightness, is_mitered) = (straightness(a, b), join == Join::Miter && self.is_within_limit(a, b));
        if before.is_straight() && after.is_straight() {
            let shorter = || lesser(before.segment.chord().dot(a), after.segment.chord().dot(b));
            let meet = match opens {
                true => is_mitered || (cosine > 0.0 && sine * sine * distance <= 8.0 * JOIN),
                false => {
                    // The kite is `distance` times the tangent of half the turn long, or times the sine if that is
                    // more.
                    let squared = 0.5 * (a - b).hypot2() * (distance * greater(straightness, 1.0)).powi(2);
                    squared <= (share * shorter()).powi(2) * straightness
                }
            };
            if meet {
                return Corner::Meet(self.miter(before.segment.to, a, b));
            }
        }
        match join {
            _ if !opens => Corner::Fold,
            Join::Miter if !is_mitered => Corner::Open(Join::Bevel),
            join => Corner::Open(join),
        }
    }

    #[inline]
    fn is_within_limit(&self, before: Vec2, after: Vec2) -> bool {
        // Round numbers put corners exactly at the limit, where rounding must not decide.
        2.0 - ROUNDING <= self.miter_limit * self.miter_limit * straightness(before, after)
    }

    /// Draws the miter or the bevel of a corner that opens, as a contour of its own.
    pub fn wedge(&self, vertex: Point, [before, after]: [Vec2; 2], pen: &mut Pen<impl Paper>) {
        pen.move_to(vertex);
        pen.line_to(vertex + normal(before) * self.distance);
        if self.join == Join::Miter && self.is_within_limit(before, after) {
            pen.line_to(self.miter(vertex, before, after));
        }
        pen.line_to(vertex + normal(after) * self.distance);
    }

    #[inline]
    fn miter(&self, vertex: Point, before: Vec2, after: Vec2) -> Point {
        let middle = normal(before + after);
        vertex + middle * (2.0 * self.distance / middle.hypot2())
    }

    /// Whether the distance reaches the centre of an arc, where its sector ends.
    #[inline]
    fn is_tight(&self, link: &Link) -> bool {
        1.0 + self.distance * link.segment.curvature <= ROUNDING
    }

    /// Draws beside one link, and round the corner after it.
    #[inline(always)]
    fn side(&self, link: &Link, corner: Corner, next: &Link, pen: &mut Pen<impl Paper>) {
        let Segment { to: vertex, curvature, .. } = link.segment;
        let (a, b) = (link.tangents[1], next.tangents[0]);
        let end = vertex + normal(a) * self.distance;
        match corner {
            Corner::Meet(point) => return pen.line_to(point),
            _ if link.is_straight() => pen.line_to(end),
            Corner::Smooth if self.is_tight(link) && self.is_tight(next) => self.centres(link, pen),
            _ if self.is_tight(link) => {
                self.centres(link, pen);
                pen.line_to(end);
            }
            _ => match link.spline() {
                Some((curve, turning)) => pen.parallel(curve, turning, self.distance, end),
                None => pen.arc_to(end, curvature / (1.0 + self.distance * curvature)),
            },
        }
        match corner {
            Corner::Smooth | Corner::Meet(_) | Corner::End => return,
            Corner::Open(Join::Round) => return pen.join(vertex, [a, b], self.distance),
            Corner::Open(Join::Miter) => pen.line_to(self.miter(vertex, a, b)),
            Corner::Open(Join::Bevel) => {}
            Corner::Fold => pen.line_to(vertex),
        }
        pen.line_to(vertex + normal(b) * self.distance);
    }

    /// Draws to a tight link's centre of curvature, or along all that it has.
    fn centres(&self, link: &Link, pen: &mut Pen<impl Paper>) {
        match link.spline() {
            Some((curve, _)) => curve.follow_centres(self.distance, &mut |to, curvature| pen.arc_to(to, curvature)),
            None => pen.line_to(link.segment.from + link.tangents[0].turn_90() / link.segment.curvature),
        }
    }

    /// Draws the sectors that a pen sweeps on the far side of the centres of tight arcs, as contours of their own.
    pub fn beyond_centres(&self, chain: &[Link], pen: &mut Pen<impl Paper>) {
        let continues = |a: &Link, b: &Link| {
            self.is_tight(a) && self.is_tight(b) && matches!(self.corner(a, b, 1.0), Corner::Smooth)
        };
        for run in chain.chunk_by(continues).filter(|run| self.is_tight(&run[0])) {
            let last = &run[run.len() - 1];
            pen.move_to(self.start(&run[0]));
            run.iter().for_each(|link| self.centres(link, pen));
            pen.line_to(last.segment.to + normal(last.tangents[1]) * self.distance);
            for link in run.iter().rev() {
                let (end, radius) = (self.start(link), self.distance + link.segment.curvature.recip());
                match link.reversed().spline() {
                    Some((curve, turning)) => pen.parallel(curve, turning, -self.distance, end),
                    None => pen.arc_to(end, if radius > 0.0 { radius.recip() } else { 0.0 }),
                }
            }
        }
    }
}

/// Draws round the end of a line that points along unit vector `forward`, from one side to the other.
#[inline]
pub fn cap(pen: &mut Pen<impl Paper>, end: Point, forward: Vec2, half_width: f64, cap: Cap) {
    let side = normal(forward);
    match cap {
        Cap::Round => return pen.turn(end, half_width, [side, -side], PI),
        Cap::Square => [side, -side].into_iter().for_each(|side| pen.line_to(end + (forward + side) * half_width)),
        Cap::Butt => {}
    }
    pen.line_to(end - side * half_width);
}
