//! An arc of SVG path data, as cubic Bézier curves.
//!
//! The ellipse is first stretched to a circle. There, the chord from an arc's start to a point an angle θ along it is
//! `2 r sin(θ/2)` long, and parallel to the tangent half way. So no centre is needed, whose rounding would swamp an
//! arc much shorter than its radius, and no length is squared, so any units do.

use std::f64::consts::TAU;

use kurbo::{PathEl, SvgArc, Vec2};

/// With this many curves to a full turn, they stray from the arc by 1e-9 of its radius.
const CURVES_PER_TURN: f64 = 32.208;

/// Calls `add` with the elements that follow `arc.from`. If the arc overflows, they are not finite.
pub fn for_each_element(arc: SvgArc, mut add: impl FnMut(PathEl)) {
    let SvgArc { from, to, radii, .. } = arc;
    if from == to {
        return;
    }
    if radii.x == 0.0 || radii.y == 0.0 {
        return add(PathEl::LineTo(to));
    }
    let major = radii.x.abs().max(radii.y.abs());
    let (aspect, axis) = (Vec2::new(radii.x.abs() / major, radii.y.abs() / major), Vec2::from_angle(arc.x_rotation));
    let chord = Vec2::new(axis.dot(to - from) / aspect.x, axis.cross(to - from) / aspect.y);
    let length = chord.x.hypot(chord.y);
    let along = Vec2::new(chord.x / length, chord.y / length);
    // As in SVG, a radius grows until the ends fit on the circle.
    let radius = major.max(length / 2.0);
    let small = 2.0 * (length / 2.0 / radius).asin();
    let (sweep, sense) = (if arc.large_arc { TAU - small } else { small }, if arc.sweep { 1.0 } else { -1.0 });
    // A step along the circle's tangent at an angle from the start, stretched back to the ellipse.
    let step = |angle: f64, radii: f64| {
        let step = Vec2::from_angle(sense * (angle - sweep / 2.0)).rotate_scale(along) * (radius * radii);
        axis.rotate_scale(Vec2::new(step.x * aspect.x, step.y * aspect.y))
    };
    let curves = (sweep / TAU * CURVES_PER_TURN).ceil().max(1.0);
    let (turn, mut at) = (sweep / curves, from);
    let arm = 4.0 / 3.0 * (turn / 4.0).tan();
    for index in (1..=curves as u32).map(f64::from) {
        let angle = index * turn;
        let end = if index == curves { to } else { from + step(angle / 2.0, 2.0 * (angle / 2.0).sin()) };
        add(PathEl::CurveTo(at + step(angle - turn, arm), end - step(angle, arm), end));
        at = end;
    }
}
