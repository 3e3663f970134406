//! Booleans with filleted creases.
//!
//! The smooth union is where `min(a, b) - max(k - |a - b|, 0)^2 / 4k < 0`. Along a normal that
//! leaves one operand, this never falls while that operand is the nearer. So each operand grows by
//! a distance that varies along its boundary, found by one root search for each normal, and the
//! result is the plain union of the two. Corners and hairlines stay exact, which no grid could give.
//! The other operations are this on the complements.

use super::contour::{self, Contour, Outline};
use super::overlay::Overlayer;
use super::pen::Gauge;
use super::tree::EdgeTree;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::{Stop, threads};
use crate::geometry::Boolean;
use kurbo::{Point, Rect, Vec2};

/// The least that each operand grows past the line halfway to the other, so that no crack stays between them.
const OVERLAP: f64 = 0.01;
/// How closely a root is found, as a share of the gauge's tolerance.
const ROOT_SHARE: f64 = 0.05;
const MAX_HALVINGS: u32 = 14;
/// A vertex that turns by less, in radians, is taken for part of a curve.
const GENTLE_TURN: f64 = 0.2;

pub fn smooth(
    operation: Boolean,
    operands: [Outline; 2],
    radius: f64,
    gauge: Gauge,
    overlayer: &Overlayer,
    stop: &Stop,
) -> Result<Outline> {
    // No point moves by more than a quarter of the radius.
    if radius / 4.0 < ROOT_SHARE * gauge.tolerance {
        return overlayer.combine(operation, operands.into());
    }
    let signs = match operation {
        Boolean::Union | Boolean::Xor => [1.0, 1.0],
        Boolean::Intersect => [-1.0, -1.0],
        Boolean::Subtract => [-1.0, 1.0],
    };
    // An operand that shrinks holds the whole result.
    let shrinking = operands.iter().zip(signs).filter(|(_, sign)| *sign < 0.0);
    let wanted = shrinking
        .fold(gauge.view, |wanted, (own, _)| wanted.intersect(own.bounds().unwrap_or_default().inflate(1.0, 1.0)));
    let trees = operands.each_ref().map(EdgeTree::new);
    let moved = threads::try_map(vec![(0, 1), (1, 0)], |(own, other): (usize, usize)| {
        let (own_sign, other_sign) = (signs[own], signs[other]);
        let fillet = Fillet { radius, wanted, own_sign, other: &trees[other], other_sign, gauge, stop };
        let contours = operands[own].0.iter().filter(|contour| !fillet.swallows(contour));
        let contours = contours.map(|contour| fillet.move_contour(contour)).collect::<Result<_>>()?;
        let mut moved = overlayer.fill_positive(Outline(contours).clipped(gauge.view))?;
        moved.0.retain(|contour| !fillet.is_inside_out(contour, &trees[own]));
        Ok(moved)
    })?;
    overlayer.combine(operation, moved)
}

struct Fillet<'a> {
    radius: f64,
    /// The result is empty, or not asked for, outside it.
    wanted: Rect,
    /// 1 for the region, -1 for its complement.
    own_sign: f64,
    other: &'a EdgeTree,
    other_sign: f64,
    gauge: Gauge<'a>,
    stop: &'a Stop,
}

/// A point of the boundary and a unit normal there.
type Ray = (Point, Vec2);

impl Fillet<'_> {
    /// Whether a contour closes up altogether. Its rays would all cross each other.
    fn swallows(&self, contour: &Contour) -> bool {
        let (k, bounds) = (self.radius, contour::bounds(contour));
        let farthest = || self.other.distance(bounds.center(), k) + bounds.size().to_vec2().hypot() / 2.0;
        contour::signed_area(contour) * self.own_sign < 0.0
            && bounds.size().min_side() / 2.0 < (1.0 - farthest() / k).max(0.0).powi(2) * k / 4.0
    }

    /// Whether this is what a contour leaves where all its rays pass each other: it lies wholly in the fillet.
    fn is_inside_out(&self, contour: &Contour, own: &EdgeTree) -> bool {
        let (k, margin) = (self.radius, 4.0 * self.gauge.tolerance);
        let is_buried = |&point: &Point| {
            let other = self.other_sign * self.other.signed_distance(point, k);
            other > 0.0 && self.beyond(own.distance(point, k), other) < -margin
        };
        contour::signed_area(contour) * self.own_sign < 0.0
            && contour::bounds(contour).size().max_side() <= k / 2.0
            && contour.iter().all(is_buried)
            && contour.iter().any(|&point| own.distance(point, k) > margin)
    }

    fn move_contour(&self, contour: &Contour) -> Result<Contour> {
        let normal = |(a, b): (Point, Point)| (b - a).normalize().turn_90() * -self.own_sign;
        let edges: Vec<_> = contour::edges(contour).filter(|(a, b)| a != b).collect();
        let (mut moved, mut mitre) = (Vec::new(), None);
        for (&(a, b), &next) in edges.iter().zip(edges.iter().cycle().skip(1)) {
            self.stop.check()?;
            let (from, to) = (normal((a, b)), normal(next));
            let turn = from.cross(to).atan2(from.dot(to));
            let first = moved.len();
            if self.misses((b, from), a.distance(b), turn) {
                moved.extend([a, b]);
                mitre = None;
                continue;
            }
            self.sweep(&|t| (a.lerp(b, t), from), a.distance(b), &mut moved);
            let last = moved[moved.len() - 1];
            let precedes = |p: Point, q: Point| (q - p).dot(b - a) > 0.0;
            if let Some(mitre) = mitre.take() {
                let passed = moved[first..moved.len() - 1].iter().take_while(|&&tip| !precedes(mitre, tip)).count();
                moved.drain(first..first + passed);
            }
            let (overlap, shorter) = (turn.abs() * last.distance(b), a.distance(b).min(next.0.distance(next.1)));
            if turn * self.own_sign > 0.0 {
                let fan = |t: f64| (b, Vec2::from_angle(turn * t).rotate_scale(from));
                self.sweep(&fan, turn.abs() * self.radius, &mut moved);
            } else if overlap > shorter / 2.0 {
                let following = self.tip((b, to));
                if turn.abs() < GENTLE_TURN && following.distance(last) < 3.0 * overlap {
                    // A mitre. Near the centre of a curve, the ways round by its vertices would all cross.
                    let meeting = b + (last.midpoint(following) - b) / (turn / 2.0).cos().powi(2);
                    moved.truncate(first + moved[first..].iter().take_while(|&&tip| precedes(tip, meeting)).count());
                    moved.push(*mitre.insert(meeting));
                } else if overlap > shorter {
                    // By way of the vertex, so that the winding number counts the strips over a point.
                    moved.push(b);
                }
            }
            if moved.len() > limits::VERTICES {
                refuse!("a smooth boolean needs more than the limit of {} vertices", limits::VERTICES);
            }
        }
        Ok(moved)
    }

    /// Whether no ray reaches the wanted part, if its foot is within `shift` of this one's and its angle within `turn`.
    fn misses(&self, (foot, normal): Ray, shift: f64, turn: f64) -> bool {
        let toward = self.wanted.center() - foot;
        let aside = toward - normal * toward.dot(normal).clamp(0.0, self.radius / 4.0);
        aside.hypot() > self.wanted.size().to_vec2().hypot() / 2.0 + shift + turn.abs() * self.radius / 4.0
    }

    /// Follows the tips of a family of rays whose feet or tips travel about `length`.
    fn sweep(&self, ray: &impl Fn(f64) -> Ray, length: f64, moved: &mut Contour) {
        let mut pending = vec![(1.0, self.tip(ray(1.0)), 0)];
        let (mut t, mut tip) = (0.0, self.tip(ray(0.0)));
        moved.push(tip);
        while let Some(&(end, end_tip, halvings)) = pending.last() {
            let (middle, stretch) = ((t + end) / 2.0, (end - t) * length);
            let foot = ray(middle).0;
            let reach = self.radius + stretch;
            let matters =
                self.gauge.view.inflate(reach, reach).contains(foot) && self.other.distance(foot, reach) < reach;
            if matters && halvings < MAX_HALVINGS && moved.len() <= limits::VERTICES {
                let middle_tip = self.tip(ray(middle));
                // Between buried feet, a short stretch may come out of the other operand.
                let may_surface = middle_tip == foot && {
                    let travel = foot.distance(ray(end).0);
                    (OVERLAP..travel).contains(&(-self.other_sign * self.other.signed_distance(foot, travel)))
                };
                let too_long = may_surface || stretch > (self.radius / 16.0).max(0.05);
                let height = (middle_tip - tip).cross((end_tip - tip).normalize()).abs();
                let slack = 2.0 * middle_tip.distance(tip.midpoint(end_tip));
                if too_long || self.gauge.wants_split(tip, end_tip, height, slack) {
                    let halvings = halvings + u32::from(!too_long);
                    pending.last_mut().into_iter().for_each(|last| last.2 = halvings);
                    pending.push((middle, middle_tip, halvings));
                    continue;
                }
            }
            moved.push(end_tip);
            (t, tip) = (end, end_tip);
            pending.pop();
        }
    }

    /// Negative within the smooth union and this operand's half, by the distances from both. Along a ray it never
    /// falls.
    fn beyond(&self, own: f64, other: f64) -> f64 {
        let field = own.min(other) - (self.radius - (own - other).abs()).max(0.0).powi(2) / (4.0 * self.radius);
        // More than a chord of any curve that can close up, yet the field falls by less than the tolerance over it.
        let overlap = OVERLAP.max(1.8 * (self.radius * self.gauge.tolerance).sqrt());
        field.max(own - other - overlap)
    }

    /// Where a ray leaves the smooth union, or passes into the other operand's half.
    fn tip(&self, (foot, normal): Ray) -> Point {
        let (k, tolerance) = (self.radius, ROOT_SHARE * self.gauge.tolerance);
        let at_foot = self.other_sign * self.other.signed_distance(foot, k);
        if at_foot <= -OVERLAP || at_foot.abs() >= k {
            return foot;
        }
        let beyond = |t: f64| self.beyond(t, self.other.distance(foot + normal * t, 2.0 * k));
        let longest = (k / 4.0).min(foot.distance(self.wanted.center()) + self.wanted.size().max_side());
        let (mut low, mut high) = ((0.0, beyond(0.0)), (longest, beyond(longest)));
        if high.1 < 0.0 {
            return foot + normal * longest;
        }
        for round in 0..64 {
            // False position, with a bisection now and then in case one end sticks.
            let share = if round % 3 == 2 || low.1 == high.1 { 0.5 } else { low.1 / (low.1 - high.1) };
            let t = low.0 + (high.0 - low.0) * share.clamp(0.0, 1.0);
            let value = beyond(t);
            if value.abs() < tolerance * 0.01 || high.0 - low.0 < tolerance {
                return foot + normal * t;
            }
            *(if value < 0.0 { &mut low } else { &mut high }) = (t, value);
        }
        foot + normal * low.0
    }
}
