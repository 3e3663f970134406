//! Grows one operand of a smooth union into its half of the fillets.
//!
//! Outside both operands, at distances a and b from them, `min(a, b) - max(k - |a - b|, 0)² / 4k < 0` comes to
//! `√a + √b < √k`. Go along a normal of this operand, so that a is the way gone. The sum rises until the other operand
//! is the nearer, and from there to a = k/4 it stays below √k. So each normal has one length, from 0 to k/4, up to
//! which it lies in the smooth union, and every point of that which is nearer to this operand lies on one of them.
//!
//! The curve through the tips of the normals is then drawn as an [offset](crate::geometry::trace::parallel) is, with its loops left in.
//! Where the length is 0 or k/4 that curve is exact. In between it is sampled, and fitted with arcs.
//!
//! Across a gap of just k/2 the two halves only abut, and fitted arcs would leave pinholes between them. So all normals
//! are drawn a little longer, which makes the halves overlap.

use kurbo::{Point, Rect, Vec2};

use super::normals::{Normals, Ray};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::Stop;
use crate::base::tolerance::{CUSP, FEW_PLACES, ROUNDING, SHORTEST_BIARC, SHORTEST_TRAVEL};
use crate::geometry::curve::{Segment, biarc_through, greater, lesser};
use crate::geometry::query::{EdgeTree, from_box};
use crate::geometry::trace::{Edges, Link, Pen};

/// How long a normal is: nothing, anything in between, or the most. A tip at which that changes has two of these bits.
const BARE: u8 = 1;
const CURVED: u8 = 2;
const CAPPED: u8 = 4;
/// How much further than a step in their parameter a point of the rays may move.
const PACE: f64 = 1.3;
/// The longest normal is drawn longer by this share of the tolerance.
const OVERLAP: f64 = 0.5;

pub struct Fillet<'a> {
    /// The k of the formula.
    pub radius: f64,
    pub other: &'a EdgeTree,
    /// Whether the other operand is the outside of its outline.
    pub is_other_reversed: bool,
    /// If so, no two parts of it are ever equally near.
    pub is_other_convex: bool,
    pub tolerance: f64,
    /// The curve need be right only in here.
    pub view: Rect,
    pub stop: &'a Stop,
}

/// The end of one normal.
#[derive(Clone, Copy)]
struct Tip {
    at: f64,
    kinds: u8,
    foot: Point,
    point: Point,
    tangent: Vec2,
    /// The square root of its length.
    root: f64,
    /// How far the foot is from getting a fillet, and how far the normal is from being capped. Only a bare tip is sure to
    /// have the first, and only a capped one the second.
    slack: f64,
    excess: f64,
}

/// Whether contours enclose one convex region.
pub fn is_convex(contours: &[Vec<Link>]) -> bool {
    let [links] = contours else { return false };
    let turns = |(link, next): (&Link, &Link)| {
        link.segment.curvature >= 0.0
            && link.tangents[1].cross(next.tangents[0]) > -ROUNDING
            && link.tangents[1].dot(next.tangents[0]) > -0.999
    };
    links.iter().zip(links.iter().cycle().skip(1)).all(turns)
}

impl Fillet<'_> {
    /// Draws the contour through the tips of the normals of `contour`.
    pub fn draw(&self, contour: &[Link], pen: &mut Pen<Edges>) -> Result<()> {
        let longest = self.radius / 4.0;
        // No point past the centre of an arc is nearest to that arc.
        let length = |link: &Link| match link.segment.curvature {
            curvature if curvature * longest * self.stretch() < -1.0 => -(curvature * self.stretch()).recip(),
            _ => longest,
        };
        let mut tracer = FilletTracer {
            fillet: self,
            normals: Normals::default(),
            samples: Vec::new(),
            exact: None,
            is_started: false,
            long_halvings: 0,
            pen,
        };
        tracer.normals.restart(length(&contour[0]));
        for (index, link) in contour.iter().enumerate() {
            let next = contour.get(index + 1).unwrap_or(&contour[0]);
            let (a, b, vertex) = (link.tangents[1], next.tangents[0], link.segment.to);
            let (sine, cosine) = (a.cross(b), a.dot(b));
            let is_smooth = cosine > 0.0 && (sine * longest).abs() <= 0.1 * self.tolerance;
            // At a cusp, rounding decides the sign of the turn. A fan does no harm on either side.
            let opens = !is_smooth && (sine > 0.0 || (cosine < 0.0 && sine >= -CUSP));
            tracer.normals.push_edge(link);
            if opens {
                tracer.continue_with(longest)?;
                tracer.normals.push_fan(vertex, a, b);
            }
            if !(opens || is_smooth) || index + 1 == contour.len() {
                tracer.run()?;
                tracer.normals.restart(length(next));
            } else {
                tracer.continue_with(length(next))?;
            }
            // The normals of two edges overlap here, so the curve goes by way of the vertex.
            if !(opens || is_smooth) {
                tracer.pen.line_to(vertex);
            }
        }
        Ok(())
    }

    /// The other operand counts as this much nearer, so that rounding does not decide between equal operands, or across
    /// a gap of just k/2.
    #[inline]
    fn margin(&self) -> f64 {
        ROUNDING * (1.0 + self.radius)
    }

    /// What the length of each normal is multiplied by when it is drawn.
    #[inline]
    fn stretch(&self) -> f64 {
        1.0 + OVERLAP * self.tolerance * 4.0 / self.radius
    }

    #[inline]
    fn drawn(&self, tip: &Tip) -> Point {
        tip.foot.lerp(tip.point, self.stretch())
    }

    /// The signed distance from the other operand.
    #[inline]
    fn distance(&self, point: Point) -> f64 {
        self.other.signed_distance(point) * if self.is_other_reversed { -1.0 } else { 1.0 }
    }
}

struct FilletTracer<'a> {
    fillet: &'a Fillet<'a>,
    normals: Normals,
    /// The stretch that is not drawn yet: points with their tangents, or the parameters and the length of exact normals.
    samples: Vec<(Point, Vec2)>,
    exact: Option<([f64; 2], f64)>,
    is_started: bool,
    /// How many stretches were halved that were long for the radius: up to four for each radius of fillet.
    long_halvings: usize,
    pen: &'a mut Pen<Edges>,
}

impl FilletTracer<'_> {
    /// Draws the normals so far, if those to come have another length.
    fn continue_with(&mut self, length: f64) -> Result<()> {
        if length != self.normals.length {
            self.run()?;
            self.normals.restart(length);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let (first, last) = (self.tip(0.0), self.tip(self.normals.end()));
        if std::mem::replace(&mut self.is_started, true) {
            self.pen.line_to(self.fillet.drawn(&first))
        } else {
            self.pen.move_to(self.fillet.drawn(&first))
        }
        self.trace(&first, &last)?;
        self.flush();
        Ok(())
    }

    /// Not positive if the whole normal lies in the smooth union.
    #[inline]
    fn excess(&self, Ray { foot, normal }: Ray) -> f64 {
        let (radius, length) = (self.fillet.radius, self.normals.length);
        self.fillet.distance(foot + normal * length) - (radius.sqrt() - length.sqrt()).powi(2) - self.fillet.margin()
    }

    #[inline]
    fn slack(&self, ray: Ray) -> f64 {
        self.fillet.other.away(ray.foot).length() - self.fillet.radius
    }

    fn tip(&self, at: f64) -> Tip {
        let ray @ Ray { foot, normal } = self.normals.ray(at);
        let excess = self.excess(ray);
        let tip = Tip { at, kinds: BARE, foot, point: foot, tangent: normal.turn_90(), root: 0.0, slack: 0.0, excess };
        if excess <= 0.0 {
            return Tip { kinds: CAPPED, point: foot + normal * self.normals.length, ..tip };
        }
        let away = self.fillet.other.away(foot);
        let slack = away.length() - self.fillet.radius;
        if slack >= 0.0 {
            return Tip { slack, ..tip };
        }
        self.root(at, ray, 0.0, away, 60).unwrap_or_else(|close| close)
    }

    /// The tip halfway between two. Between curved ones it is most likely curved too, and near their mean.
    fn middle(&self, a: &Tip, b: &Tip) -> Tip {
        let (at, root_radius) = (0.5 * (a.at + b.at), self.fillet.radius.sqrt());
        if a.kinds & b.kinds == CURVED {
            let (ray, s) = (self.normals.ray(at), 0.5 * (a.root + b.root));
            let away = self.fillet.other.away(ray.foot + ray.normal * (s * s));
            // A root is one only outside the other operand, as it is if `a` is nearer to it than to that.
            let is_outside = |tip: &Tip| tip.point.distance_squared(a.point) < (root_radius - a.root).powi(4);
            if let Some(tip) = self.root(at, ray, s, away, 3).ok().filter(is_outside) {
                return tip;
            }
        }
        self.tip(at)
    }

    /// Where a ray leaves the smooth union, or else how near it came in so many rounds.
    ///
    /// This is Newton's method in s = √a, from a guess whose point is `away` from the other operand. Each round takes b
    /// to be linear in a, and solves `b = (√k - s)²`.
    #[inline]
    fn root(
        &self,
        at: f64,
        Ray { foot, normal }: Ray,
        mut s: f64,
        mut away: Vec2,
        rounds: u32,
    ) -> std::result::Result<Tip, Tip> {
        let (radius, root_radius) = (self.fillet.radius, self.fillet.radius.sqrt());
        let (mut low, mut high, mut is_found) = (0.0, self.normals.length.sqrt(), false);
        for _ in 0..rounds {
            let distance = away.length() - self.fillet.margin();
            *(if distance < (root_radius - s).powi(2) { &mut low } else { &mut high }) = s;
            let slope = away.dot(normal) / away.length();
            let room = radius - (distance - slope * s * s);
            let next = room / (root_radius + greater(radius - (1.0 - slope) * room, 0.0).sqrt());
            let is_within = (low..=high).contains(&next);
            let next = if is_within { next } else { 0.5 * (low + high) };
            is_found = is_within && (next * next - s * s).abs() <= 0.5 * self.fillet.tolerance;
            s = next;
            if is_found {
                break;
            }
            away = self.fillet.other.away(foot + normal * (s * s));
        }
        let (point, tangent) = (foot + normal * (s * s), self.tangent(normal, s, away));
        let tip = Tip { at, kinds: CURVED, foot, point, tangent, root: s, slack: 0.0, excess: 0.0 };
        if is_found { Ok(tip) } else { Err(tip) }
    }

    /// Across the gradient of `√a + √b`.
    #[inline]
    fn tangent(&self, normal: Vec2, root_a: f64, away: Vec2) -> Vec2 {
        let gradient = normal * (self.fillet.radius.sqrt() - root_a) + away * (root_a / away.length());
        (if gradient.hypot2() > 0.0 { gradient.normalize() } else { normal }).turn_90()
    }

    /// The tip between two that have no kind in common, at which a curved stretch starts or ends.
    fn transition(&self, a: &Tip, b: &Tip) -> Tip {
        let Fillet { radius, tolerance, other, .. } = *self.fillet;
        let (excess, slack) = (|at| self.excess(self.normals.ray(at)), |at| self.slack(self.normals.ray(at)));
        if a.kinds == CAPPED || b.kinds == CAPPED {
            let ends = [a, b].map(|tip| (tip.at, if tip.kinds & CAPPED != 0 { tip.excess } else { excess(tip.at) }));
            let at = zero_between(ends, 0.01 * self.fillet.margin(), excess);
            let (Ray { foot, normal }, root) = (self.normals.ray(at), self.normals.length.sqrt());
            let point = foot + normal * self.normals.length;
            let tangent = self.tangent(normal, root, other.away(point));
            return Tip { at, kinds: CURVED | CAPPED, foot, point, tangent, root, slack: 0.0, excess: 0.0 };
        }
        // A fillet grows with the square of the slack, so this need not be close.
        let close = 0.02 * (radius * tolerance).sqrt();
        let ends = [a, b].map(|tip| (tip.at, if tip.kinds & BARE != 0 { tip.slack } else { slack(tip.at) }));
        let at = zero_between(ends, close, slack);
        let Ray { foot, normal } = self.normals.ray(at);
        Tip {
            at,
            kinds: BARE | CURVED,
            foot,
            point: foot,
            tangent: normal.turn_90(),
            root: 0.0,
            slack: 0.0,
            excess: 0.0,
        }
    }

    /// Follows the tips from `a` to `b`, halving the stretch until it is sure to hide nothing.
    fn trace(&mut self, a: &Tip, b: &Tip) -> Result<()> {
        let Fillet { radius, tolerance, view, stop, .. } = *self.fillet;
        let (travel, kinds) = (PACE * (b.at - a.at), a.kinds & b.kinds);
        stop.check()?;
        if from_box(view, a.foot).length() + from_box(view, b.foot).length() > travel + 2.0 * self.normals.length {
            self.flush();
            self.pen.line_to(a.foot);
            self.normals.draw_parallel(a.at, b.at, 0.0, self.pen);
            self.pen.line_to(self.fillet.drawn(b));
            return Ok(());
        }
        if travel <= SHORTEST_TRAVEL + FEW_PLACES * b.at {
            self.add_samples([a, b]);
            return Ok(());
        }
        let height = || 0.25 * travel * self.normals.turn(a.at, b.at);
        // Along a line, a distance dips below two of its values by no more than its curvature allows.
        let least_slack = || lesser(a.slack, b.slack) - 0.25 * travel * travel / radius - height();
        // That from a convex region does not rise above them.
        let is_held = || self.fillet.is_other_convex && greater(a.excess, b.excess) + height() <= 0.0;
        if kinds & BARE != 0 && (a.slack + b.slack >= travel || least_slack() >= -(radius * tolerance).sqrt()) {
            self.add_exact(a, b, 0.0);
        } else if kinds & CAPPED != 0 && (a.excess + b.excess <= -travel || is_held()) {
            self.add_exact(a, b, self.normals.length);
        } else {
            let middle = if kinds == 0 { self.transition(a, b) } else { self.middle(a, b) };
            let (three, is_short) = ([a, &middle, b], travel <= 0.65 * radius);
            self.long_halvings += usize::from(!is_short && kinds & middle.kinds != 0);
            if self.long_halvings > 4 * limits::FILLET_RADII {
                refuse!(
                    "the two shapes of a smooth boolean operation stay within radius of each other for longer than \
                     the limit of {} times radius; use the plain operation (|, & or -) instead",
                    limits::FILLET_RADII
                );
            }
            match kinds & middle.kinds {
                CAPPED if is_short && self.stays_capped(three) => self.add_exact(a, b, self.normals.length),
                CURVED if is_short && self.is_gentle(three) => self.add_samples(three),
                _ => return self.trace(a, &middle).and_then(|()| self.trace(&middle, b)),
            }
        }
        Ok(())
    }

    /// Whether one part of the other operand is the nearest all the way between three tips.
    fn has_one_neighbour(&self, tips: [&Tip; 3]) -> bool {
        let Fillet { radius, tolerance, other, is_other_convex, .. } = *self.fillet;
        if is_other_convex {
            return true;
        }
        let (points, aways) = (tips.map(|tip| tip.point), tips.map(|tip| other.away(tip.point)));
        let steps = [0, 2].map(|end| points[end] - points[1]);
        let span = greater(steps[0].hypot2(), steps[1].hypot2());
        // Where the nearest point jumps, the curve has a corner, which a biarc could round and still pass the tips.
        let jumps = |half: usize| (steps[half] - aways[2 * half] + aways[1]).hypot2() > 2.0 * steps[half].hypot2();
        let turn = |half: usize| (aways[2 * half].normalize() - aways[1].normalize()).length();
        if (jumps(0) || jumps(1)) && (turn(0) - turn(1)).abs() * span.sqrt() > 8.0 * tolerance {
            return false;
        }
        // A part that is nearly the nearest at a tip may be so between two.
        let lead = 4.0 * span / radius;
        let leads = |(point, away): (Point, Vec2)| {
            other.second_distance(point, away, away.length() + 2.0 * lead) > away.length() + lead
        };
        lead <= 4.0 * tolerance || points.into_iter().zip(aways).all(leads)
    }

    fn stays_capped(&self, tips @ [a, middle, b]: [&Tip; 3]) -> bool {
        let bend = (middle.excess - 0.5 * (a.excess + b.excess)).abs();
        // A normal that leaves the other operand behind is shortened by less than its excess, and any other by far more.
        let leaves = || self.fillet.other.away(middle.point).dot(middle.point - middle.foot) > 0.0;
        let peak = tips
            .iter()
            .filter(|tip| tip.kinds == CAPPED)
            .fold(f64::NEG_INFINITY, |peak, tip| greater(tip.excess, peak))
            + 2.0 * bend;
        (peak <= 0.0 || (peak <= self.fillet.tolerance && leaves())) && self.has_one_neighbour(tips)
    }

    /// Whether a biarc, or a line of no length, follows the tips.
    fn is_gentle(&self, tips @ [a, middle, b]: [&Tip; 3]) -> bool {
        let (tolerance, chord) = (self.fillet.tolerance, b.point - a.point);
        let is_speck = greater(middle.point.distance_squared(a.point), middle.point.distance_squared(b.point))
            <= tolerance * tolerance;
        let is_central = ((middle.point - a.point).dot(chord) / chord.hypot2() - 0.5).abs() <= 0.25;
        let fits = || fitted(&tips.map(|tip| (tip.point, tip.tangent)), tolerance).is_some();
        is_speck || (is_central && fits() && self.has_one_neighbour(tips))
    }

    fn add_exact(&mut self, a: &Tip, b: &Tip, length: f64) {
        match &mut self.exact {
            Some(([_, end], before)) if *before == length => *end = b.at,
            _ => {
                self.flush();
                self.exact = Some(([a.at, b.at], length));
            }
        }
    }

    fn add_samples<const N: usize>(&mut self, tips: [&Tip; N]) {
        if self.exact.is_some() {
            self.flush();
        }
        self.samples.pop();
        self.samples.extend(tips.map(|tip| (self.fillet.drawn(tip), tip.tangent)));
    }

    /// Draws what is waiting. Each biarc takes in as many samples as it can.
    fn flush(&mut self) {
        if let Some(([start, end], length)) = self.exact.take() {
            self.normals.draw_parallel(start, end, length * self.fillet.stretch(), self.pen);
        }
        let mut rest = &self.samples[..];
        while rest.len() > 1 {
            let fit = |count: usize| Some((count, fitted(rest.get(..count)?, self.fillet.tolerance)?));
            // Each try goes through all its samples, so the counts must grow by a factor.
            let pairs = std::iter::successors(Some(1), |pairs| Some(pairs + 1 + pairs / 4));
            let longer = pairs.map(|pairs| 2 * pairs + 1).map_while(fit).last();
            let (count, arcs) = longer.or_else(|| fit(2)).unwrap_or((2, [Segment::line(rest[0].0, rest[1].0); 2]));
            arcs.iter().for_each(|arc| self.pen.arc_to(arc.to, arc.curvature));
            rest = &rest[count - 1..];
        }
        self.samples.clear();
    }
}

/// The biarc from the first of some points with tangents to the last, if it passes the others and is no speck.
///
/// A biarc that is turned by an angle where it meets the curve strays by about 0.15 of that times its length.
fn fitted(samples: &[(Point, Vec2)], tolerance: f64) -> Option<[Segment; 2]> {
    let [first, between @ .., last] = samples else { return None };
    let chord = Some(last.0 - first.0).filter(|chord| chord.hypot2() > SHORTEST_BIARC * tolerance * tolerance)?;
    let arcs = biarc_through(*first, *last)?;
    let passes = |&(point, tangent): &(Point, Vec2)| {
        let (arc, leaving) = match (point - arcs[0].to).dot(chord) < 0.0 {
            true => (arcs[0], first.1),
            false => (arcs[1].reversed(), -last.1),
        };
        let own = leaving + (point - arc.from).turn_90() * arc.curvature;
        arc.side_distance(leaving, point).abs() + 0.15 * own.cross(tangent).abs() * chord.length() <= tolerance
    };
    between.iter().all(passes).then_some(arcs)
}

/// Where a function comes within `close` of 0, between two parameters with their values, by the Illinois method.
fn zero_between([mut kept, mut last]: [(f64, f64); 2], close: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..100 {
        let share = last.1 / (last.1 - kept.1);
        let at = last.0 + (kept.0 - last.0) * if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) };
        if at == last.0 || at == kept.0 {
            return at;
        }
        let value = function(at);
        if value.abs() <= close {
            return at;
        }
        kept = if (value > 0.0) == (last.1 > 0.0) { (kept.0, 0.5 * kept.1) } else { last };
        last = (at, value);
    }
    last.0
}
