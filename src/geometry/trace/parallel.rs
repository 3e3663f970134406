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
//! In the same way, a slight fold of a long contour with round joins need not go by way of its vertex.

use std::f64::consts::PI;

use kurbo::{Point, Vec2};

use super::chain::{Chain, Link};
use super::pen::{Paper, Pen};
use crate::base::tolerance::{CUSP, JOIN, LEAST_CORNER, ROUNDING};
use crate::geometry::curve::{Segment, greater, lesser};
use crate::geometry::region::{Cap, Join};

/// A closed chain of more links than this keeps one fold whole, so that more of the others can be cut short.
const SHORT_CHAIN: usize = 32;
/// The cosine of the largest fold that may be crossed directly, and how many times the link before it the distance must be.
/// With longer links few spokes cross, and they make the winding numbers deeper, which lets cells drop more.
const SLIGHT_FOLD: (f64, f64) = (0.87, 16.0);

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
    /// The same, but it goes straight across. Long spokes to the vertices would nearly all cross each other.
    Across,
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
        let may_cross = self.join == Join::Round && chain.links() > SHORT_CHAIN;
        let (_, has_crossed) = self.along(chain, (share, may_cross), Some(closing), pen);
        // Where the pen reaches all of a hole, its pieces add up to nothing.
        let (start, mut links) = (first.segment.from, (0..chain.links()).map(|number| chain.link(number)));
        let is_reached = |link: Link| start.distance(link.segment.from) <= 2.0 * self.distance + link.length_bound();
        if has_crossed && links.all(is_reached) {
            pen.circle(start, self.distance);
        }
    }

    /// Draws along one side of an open chain and back along the other. The chain ends up reversed.
    #[inline]
    pub fn open(&self, chain: &mut (impl Chain + ?Sized), [first_cap, last_cap]: [Cap; 2], pen: &mut Pen<impl Paper>) {
        pen.move_to(self.start(&chain.link(0)));
        for (is_back, own) in [(false, last_cap), (true, first_cap)] {
            if is_back {
                chain.turn_round();
            }
            match (self.along(chain, (1.0, false), None, pen).0, own) {
                ((end, forward), Cap::Round) => pen.join(end, [forward, -forward], self.distance),
                ((end, forward), _) => cap(pen, end, forward, self.distance, own),
            }
        }
    }

    /// Draws beside each link, and returns the end and the tangent there, and whether it went across a fold.
    ///
    /// `closing` is the corner before the first.
    #[inline(never)]
    fn along(
        &self,
        chain: &(impl Chain + ?Sized),
        (share, may_cross): (f64, bool),
        closing: Option<Corner>,
        pen: &mut Pen<impl Paper>,
    ) -> ((Point, Vec2), bool) {
        let (mut link, mut has_crossed) = (chain.link(0), false);
        for number in 1.. {
            let is_last = number == chain.links();
            let next = chain.link(if is_last { 0 } else { number });
            let corner = if is_last { closing.unwrap_or(Corner::End) } else { self.corner(&link, &next, share) };
            let corner = match corner {
                Corner::Fold if may_cross && self.is_slight(&link, &next) => {
                    has_crossed = true;
                    Corner::Across
                }
                corner => corner,
            };
            self.side(&link, corner, &next, pen);
            if is_last {
                break;
            }
            link = next;
        }
        ((link.segment.to, link.tangents[1]), has_crossed)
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
        // The arcs of one curve meet smoothly but for their fit and its rounding, which a wide pen enlarges.
        let is_arc = |link: &Link| link.curve.is_none() && link.segment.curvature != 0.0;
        let is_within_curve = || is_arc(before) && is_arc(after);
        if cosine > 0.0
            && ((sine * distance).abs() <= JOIN
                || (sine.abs() <= LEAST_CORNER && is_within_curve())
                || (sine * sine * distance <= 8.0 * JOIN && is_loose()))
        {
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
    fn is_slight(&self, before: &Link, after: &Link) -> bool {
        before.tangents[1].dot(after.tangents[0]) > SLIGHT_FOLD.0
            && SLIGHT_FOLD.1 * before.length_bound() < self.distance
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
            Corner::Open(Join::Bevel) | Corner::Across => {}
            Corner::Fold => pen.line_to(vertex),
        }
        pen.line_to(vertex + normal(b) * self.distance);
    }

    /// Draws to a tight link's centre of curvature, or along all that it has.
    fn centres<P: Paper>(&self, link: &Link, pen: &mut Pen<P>) {
        match link.spline() {
            Some((curve, _)) => {
                curve.follow_centres(self.distance, P::IS_POINTWISE, &mut |to, curvature| pen.arc_to(to, curvature))
            }
            None => pen.line_to(link.segment.from + link.tangents[0].turn_90() / link.segment.curvature),
        }
    }

    /// Draws the sectors that a pen sweeps on the far side of the centres of tight arcs, as contours of their own.
    ///
    /// The distance from a point there falls along the chain, either way. Unless it does so as far as two ends or corners
    /// that are not round, it has a minimum, whose piece has covered the point.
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
