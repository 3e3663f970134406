//! The contours of each kind of figure.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use kurbo::{PathEl, PathSeg, Point, Vec2};

use super::parallel::cap;
use super::pen::Pen;
use crate::base::error::Result;
use crate::base::runtime::{Stop, require};
use crate::geometry::boolean::Winding;
use crate::geometry::curve::is_gap;
use crate::geometry::region::{Cap, Figure, RoundedBox};

const ALONG_X: Vec2 = Vec2::new(1.0, 0.0);

/// Draws any figure but a stroke or text, and returns which winding numbers are inside it.
#[inline]
pub fn trace(figure: &Figure, pen: &mut Pen, stop: &Stop) -> Result<Winding> {
    match *figure {
        Figure::Box(shape) => rounded_box(pen, shape),
        Figure::Regular { radius, sides, corner_radius } => regular(pen, radius, sides, corner_radius),
        Figure::Star { radius, inner_radius, points } => star(pen, radius, inner_radius, points),
        Figure::Pie { radius, sweep } => pie(pen, radius, ALONG_X, sweep),
        Figure::Arc { radius, sweep, width, cap } => return Ok(arc(pen, radius, sweep, width / 2.0, cap)),
        Figure::Polygon(points, rule) => {
            polygon(pen, points);
            return Ok(rule.into());
        }
        Figure::Curve(curve, rule) => {
            require("the edges", curve.element_count() * size_of::<PathEl>())?;
            return path(pen, &curve.elements(), stop).map(|()| rule.into());
        }
        Figure::Stroke(..) | Figure::Text(_) => unreachable!("the builder draws these"),
    }
    Ok(Winding::Simple)
}

fn rounded_box(pen: &mut Pen, shape: RoundedBox) {
    let core = shape.core();
    if shape.is_disc() {
        return pen.circle(shape.rect.center(), shape.radius);
    }
    let mut from = ALONG_X;
    pen.move_to(Point::new(core.x1, core.y1) + from * shape.radius);
    for corner in [(core.x1, core.y1), (core.x0, core.y1), (core.x0, core.y0), (core.x1, core.y0)].map(Point::from) {
        pen.line_to(corner + from * shape.radius);
        if shape.radius > 0.0 {
            pen.turn(corner, shape.radius, [from, from.turn_90()], FRAC_PI_2);
        }
        from = from.turn_90();
    }
}

/// Unit vectors from +x on, each turned by `step` from the last.
fn spokes(step: f64) -> impl Iterator<Item = Vec2> {
    let (turn, mut spoke) = (Vec2::from_angle(step), ALONG_X);
    (0..).map(move |index| {
        // Rounding would build up over many turns.
        let fresh = if index % 64 == 63 { Vec2::from_angle(step * f64::from(index)) } else { spoke };
        spoke = turn.rotate_scale(fresh);
        fresh
    })
}

fn regular(pen: &mut Pen, radius: f64, sides: usize, corner_radius: f64) {
    let half = Vec2::from_angle(PI / sides as f64);
    let corner_radius = corner_radius.min(radius * half.x);
    let to_corner = radius - corner_radius / half.x;
    for (index, middle) in spokes(TAU / sides as f64).take(sides).enumerate() {
        let (centre, from) = ((middle * to_corner).to_point(), Vec2::new(half.x, -half.y).rotate_scale(middle));
        let start = centre + from * corner_radius;
        if index == 0 {
            pen.move_to(start)
        } else {
            pen.line_to(start)
        }
        pen.turn(centre, corner_radius, [from, half.rotate_scale(middle)], TAU / sides as f64);
    }
}

fn star(pen: &mut Pen, radius: f64, inner_radius: f64, points: usize) {
    pen.move_to(Point::new(radius, 0.0));
    for (spoke, reach) in spokes(PI / points as f64).zip([radius, inner_radius].into_iter().cycle()).take(2 * points) {
        pen.line_to((spoke * reach).to_point());
    }
}

fn pie(pen: &mut Pen, radius: f64, from: Vec2, sweep: f64) {
    pen.move_to(Point::ZERO);
    pen.line_to((from * radius).to_point());
    pen.turn(Point::ZERO, radius, [from, Vec2::from_angle(sweep).rotate_scale(from)], sweep);
}

fn arc(pen: &mut Pen, radius: f64, sweep: f64, half_width: f64, ends: Cap) -> Winding {
    let (outer, inner) = (radius + half_width, radius - half_width);
    if sweep >= TAU {
        pen.circle(Point::ZERO, outer);
        pen.move_to(Point::new(inner.max(0.0), 0.0));
        pen.turn(Point::ZERO, inner.max(0.0), [ALONG_X; 2], -TAU);
        return Winding::Simple;
    }
    let end = Vec2::from_angle(sweep);
    pen.move_to(Point::new(outer, 0.0));
    pen.turn(Point::ZERO, outer, [ALONG_X, end], sweep);
    cap(pen, (end * radius).to_point(), end.turn_90(), half_width, ends);
    pen.turn(Point::ZERO, inner.max(0.0), [end, ALONG_X], -sweep);
    pen.line_to(Point::new(inner, 0.0));
    cap(pen, Point::new(radius, 0.0), -ALONG_X.turn_90(), half_width, ends);
    if inner < 0.0 {
        // A pen wider than the circle reaches past its centre, and sweeps a pie there too.
        pie(pen, -inner, -ALONG_X, sweep);
    }
    if inner >= 0.0 && ends == Cap::Butt { Winding::Simple } else { Winding::Count }
}

fn polygon(pen: &mut Pen, points: &[[f64; 2]]) {
    pen.reserve(points.len());
    for ([x, y], rest) in points.split(is_gap).filter_map(<[_]>::split_first) {
        pen.move_to(Point::new(*x, *y));
        rest.iter().for_each(|&[x, y]| pen.line_to(Point::new(x, y)));
    }
}

fn path(pen: &mut Pen, elements: &[PathEl], stop: &Stop) -> Result<()> {
    for subpath in elements.chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        pen.move_to(subpath[0].end_point().unwrap_or_default());
        for segment in kurbo::segments(subpath.iter().copied()) {
            stop.check()?;
            match segment {
                PathSeg::Line(line) => pen.line_to(line.p1),
                curve => pen.cubic(curve.to_cubic()),
            }
        }
    }
    Ok(())
}
