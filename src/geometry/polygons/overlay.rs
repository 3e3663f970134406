//! Polygon booleans: by `weave` where edges only cross plainly, else by `i_overlay` on a fixed grid of integers.

use i_overlay::core::fill_rule::FillRule as Winding;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;
use kurbo::{Point, Rect};

use super::contour::{self, Contour, Outline};
use super::{chains, weave};
use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::geometry::{Boolean, FillRule};

/// Works out booleans of outlines that lie within a known rectangle.
#[derive(Clone, Copy)]
pub struct Overlayer<'a> {
    /// A power of two, so that a point already on the grid stays where it is.
    steps_per_unit: f64,
    stop: &'a Stop,
}

impl<'a> Overlayer<'a> {
    pub fn new(within: Rect, stop: &'a Stop) -> Self {
        let reach = [within.x0, within.y0, within.x1, within.y1].into_iter().fold(1.0, |a: f64, b| a.max(b.abs()));
        Self { steps_per_unit: (59.0 - reach.log2().ceil()).min(30.0).exp2(), stop }
    }

    /// The region that contours, which may cross, enclose under `rule`.
    pub fn fill(&self, mut drawn: Outline, rule: FillRule) -> Result<Outline> {
        if self.is_one_loop(&drawn) {
            if drawn.area() < 0.0 {
                drawn.0[0].reverse();
            }
            return Ok(drawn);
        }
        let winding = if rule == FillRule::NonZero { Winding::NonZero } else { Winding::EvenOdd };
        self.run(&drawn.0, &[], OverlayRule::Subject, winding)
    }

    /// The region where contours wind a positive number of times.
    pub fn fill_positive(&self, drawn: Outline) -> Result<Outline> {
        if self.is_one_loop(&drawn) && drawn.area() > 0.0 {
            return Ok(drawn);
        }
        self.run(&drawn.0, &[], OverlayRule::Subject, Winding::Positive)
    }

    /// Whether this is one contour that encloses something and never meets itself.
    fn is_one_loop(&self, drawn: &Outline) -> bool {
        drawn.0.len() == 1 && chains::keeps_clear(&drawn.0, self.doubt())
    }

    /// Edges that come nearer than this without plainly crossing are left to `i_overlay`.
    fn doubt(&self) -> f64 {
        1024.0 / self.steps_per_unit
    }

    pub fn combine(&self, operation: Boolean, mut operands: Vec<Outline>) -> Result<Outline> {
        if operation == Boolean::Subtract && !operands.is_empty() {
            let rest = self.combine(Boolean::Union, operands.split_off(1))?;
            return self.pair(operation, operands.remove(0), rest);
        }
        let centre = |outline: &Outline| outline.bounds().unwrap_or_default().center();
        self.by_halves(operation, &mut operands.into_iter().map(|o| (centre(&o), o)).collect::<Vec<_>>())
    }

    /// Merges neighbours first, so that buried edges go before they meet many others.
    fn by_halves(&self, operation: Boolean, operands: &mut [(Point, Outline)]) -> Result<Outline> {
        if operands.len() <= 1 {
            return Ok(operands.first_mut().map(|only| std::mem::take(&mut only.1)).unwrap_or_default());
        }
        let spread = contour::bounds(&operands.iter().map(|operand| operand.0).collect::<Vec<_>>());
        let along = |centre: Point| if spread.width() > spread.height() { centre.x } else { centre.y };
        operands.sort_by(|a, b| along(a.0).total_cmp(&along(b.0)));
        let (low, high) = operands.split_at_mut(operands.len() / 2);
        let (low, high) = threads::join(|| self.by_halves(operation, low), || self.by_halves(operation, high));
        self.pair(operation, low?, high?)
    }

    /// Only contours that reach the other operand's bounds go through the overlay.
    fn pair(&self, operation: Boolean, a: Outline, b: Outline) -> Result<Outline> {
        let (a_bounds, b_bounds) = (a.bounds(), b.bounds());
        let split = |outline: Outline, other: Option<Rect>| -> (Vec<Contour>, Vec<Contour>) {
            let other = other.map(|rect| rect.inflate(1e-8, 1e-8));
            outline.0.into_iter().partition(|c| other.is_some_and(|rect| rect.overlaps(contour::bounds(c))))
        };
        let ((a_near, a_far), (b_near, b_far)) = (split(a, b_bounds), split(b, a_bounds));
        let (rule, keeps_a, keeps_b) = match operation {
            Boolean::Union => (OverlayRule::Union, true, true),
            Boolean::Intersect => (OverlayRule::Intersect, false, false),
            Boolean::Subtract => (OverlayRule::Difference, true, false),
            Boolean::Xor => (OverlayRule::Xor, true, true),
        };
        let mut result = Outline::default();
        if a_near.is_empty() || b_near.is_empty() {
            result.0.extend(a_near.into_iter().filter(|_| keeps_a).chain(b_near.into_iter().filter(|_| keeps_b)));
        } else if let Some(woven) = weave::boolean(operation, &a_near, &b_near, self.doubt()) {
            self.stop.check()?;
            result = woven;
        } else {
            result = self.run(&a_near, &b_near, rule, Winding::Positive)?;
        }
        result.0.extend(a_far.into_iter().filter(|_| keeps_a).chain(b_far.into_iter().filter(|_| keeps_b)));
        Ok(result)
    }

    fn run(&self, subject: &[Contour], clip: &[Contour], rule: OverlayRule, winding: Winding) -> Result<Outline> {
        self.stop.check()?;
        let snap = |value: f64| (value * self.steps_per_unit).round() as i64;
        let mut overlay = Overlay::<i64>::new(subject.iter().chain(clip).map(Vec::len).sum());
        for (contours, role) in [(subject, ShapeType::Subject), (clip, ShapeType::Clip)] {
            for contour in contours {
                overlay.add_path_iter(contour.iter().map(|p| IntPoint::new(snap(p.x), snap(p.y))), role);
            }
        }
        let step = self.steps_per_unit.recip();
        let contours = overlay.overlay(rule, winding).into_iter().flatten();
        let unsnap = |p: IntPoint<i64>| Point::new(p.x as f64 * step, p.y as f64 * step);
        Ok(Outline(contours.map(|contour| contour.into_iter().map(unsnap).collect()).collect()))
    }
}

#[cfg(test)]
mod tests {
    use kurbo::Vec2;

    use super::*;

    /// A wavy ring, or on a coarse grid, one whose edges often touch and overlap those of another.
    fn ring(overlayer: &Overlayer, seed: u32, on_grid: bool) -> Outline {
        let noise = |i: u32| (f64::from(seed * 977 + i) * 12.9898).sin();
        let wavy = |radius: f64| {
            let reach = |i: u32| Vec2::from_angle(f64::from(i) * 0.52) * radius * (1.0 + 0.5 * noise(i + 2));
            let points = (0..12).map(|i| Point::new(6.0 * noise(0), 6.0 * noise(1)) + reach(i));
            points.map(|point| if on_grid { point.round() } else { point }).collect()
        };
        overlayer.run(&[wavy(9.0), wavy(3.0)], &[], OverlayRule::Subject, Winding::EvenOdd).unwrap()
    }

    #[test]
    fn weaving_agrees_with_i_overlay() {
        let stop = Stop::for_new_job();
        let (overlayer, mut woven) = (Overlayer::new(Rect::new(-32.0, -32.0, 32.0, 32.0), &stop), 0);
        let rules = [
            (Boolean::Union, OverlayRule::Union),
            (Boolean::Intersect, OverlayRule::Intersect),
            (Boolean::Subtract, OverlayRule::Difference),
        ];
        for (seed, (operation, rule)) in (0..1200).zip(rules.into_iter().cycle()) {
            let [a, b] = [2 * seed, 2 * seed + 1].map(|own| ring(&overlayer, own, seed % 2 == 1).0);
            let Some(found) = weave::boolean(operation, &a, &b, overlayer.doubt()) else { continue };
            let expected = overlayer.run(&a, &b, rule, Winding::Positive).unwrap();
            let apart = overlayer.run(&found.0, &expected.0, OverlayRule::Xor, Winding::NonZero).unwrap();
            assert!(apart.area() < 1e-6 && (found.area() - expected.area()).abs() < 1e-6, "seed {seed}");
            woven += 1;
        }
        assert!((600..1200).contains(&woven), "{woven} were woven");
    }
}
