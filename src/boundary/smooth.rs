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
use crate::error::{Result, refuse};
use crate::geometry::Boolean;
use crate::limits;
use crate::runtime::{Stop, threads};
use kurbo::{Point, Rect, Vec2};

/// How far each operand grows past the line halfway to the other, so that no crack stays between them.
const OVERLAP: f64 = 0.01;
/// How closely a root is found, as a share of the gauge's tolerance.
const ROOT_SHARE: f64 = 0.05;
const MOST_HALVINGS: u32 = 14;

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
    let moved = threads::try_map(vec![(0, 1), (1, 0)], |(own, other): (usize, usize)| {
        let tree = EdgeTree::new(&operands[other]);
        let depth = operands[own].bounds().unwrap_or_default().size().min_side() / 2.0 + 1.0;
        let longest = if signs[own] < 0.0 { depth.min(radius / 4.0) } else { radius / 4.0 };
        let fillet = Fillet {
            radius,
            longest,
            wanted,
            own_sign: signs[own],
            other: &tree,
            other_sign: signs[other],
            gauge,
            stop,
        };
        let contours = operands[own].0.iter().map(|contour| fillet.move_contour(contour));
        overlayer.fill_positive(Outline(contours.collect::<Result<_>>()?).clipped(gauge.view))
    })?;
    overlayer.combine(operation, moved)
}

struct Fillet<'a> {
    radius: f64,
    /// No ray needs to be longer.
    longest: f64,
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
    fn move_contour(&self, contour: &Contour) -> Result<Contour> {
        let normal = |(a, b): (Point, Point)| (b - a).normalize().turn_90() * -self.own_sign;
        let edges: Vec<_> = contour::edges(contour).filter(|(a, b)| a != b).collect();
        let mut moved = Vec::new();
        for (&(a, b), &next) in edges.iter().zip(edges.iter().cycle().skip(1)) {
            self.stop.check()?;
            let (from, to) = (normal((a, b)), normal(next));
            let turn = from.cross(to).atan2(from.dot(to));
            if self.misses((b, from), a.distance(b), turn) {
                moved.extend([a, b]);
                continue;
            }
            self.sweep(&|t| (a.lerp(b, t), from), a.distance(b), &mut moved);
            let last = moved[moved.len() - 1];
            if turn * self.own_sign > 0.0 {
                let fan = |t: f64| (b, Vec2::from_angle(turn * t).rotate_scale(from));
                self.sweep(&fan, turn.abs() * self.radius, &mut moved);
            } else if turn.abs() * last.distance(b) > a.distance(b).min(next.0.distance(next.1)) {
                // By way of the vertex, so that the winding number counts the strips over a point.
                moved.push(b);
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
        let aside = toward - normal * toward.dot(normal).clamp(0.0, self.longest);
        aside.hypot() > self.wanted.size().to_vec2().hypot() / 2.0 + shift + turn.abs() * self.longest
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
            if matters && halvings < MOST_HALVINGS && moved.len() <= limits::VERTICES {
                let middle_tip = self.tip(ray(middle));
                let too_long = stretch > (self.radius / 16.0).max(0.05);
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

    /// Where a ray leaves the smooth union, or passes into the other operand's half.
    fn tip(&self, (foot, normal): Ray) -> Point {
        let (k, tolerance) = (self.radius, ROOT_SHARE * self.gauge.tolerance);
        let at_foot = self.other_sign * self.other.signed_distance(foot, k);
        if at_foot <= -OVERLAP || at_foot.abs() >= k {
            return foot;
        }
        let other = |t: f64| self.other.distance(foot + normal * t, 2.0 * k);
        let field = |t: f64, other: f64| t.min(other) - (k - (t - other).abs()).max(0.0).powi(2) / (4.0 * k);
        // Both never fall as t grows, up to the first of their roots.
        let beyond = |t: f64| {
            let other = other(t);
            field(t, other).max(t - other - OVERLAP)
        };
        let longest = self.longest.min(foot.distance(self.wanted.center()) + self.wanted.size().max_side());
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
