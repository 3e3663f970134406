//! The contours of each kind of figure.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use kurbo::{Affine, CubicBez, PathEl, Point, QuadBez, Vec2};

use super::parallel::cap;
use super::pen::{Paper, Pen};
use super::stroke::stroke;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::boolean::{PLANE, Winding};
use crate::geometry::curve::{Curve, Fit, is_gap, similarity_scale, stretches};
use crate::geometry::region::{Cap, Figure, RoundedBox};

const ALONG_X: Vec2 = Vec2::new(1.0, 0.0);

/// Draws any figure but text, and returns the pen and which winding numbers are inside.
#[inline(always)]
pub fn trace<P: Paper>(
    figure: &Figure,
    transform: Affine,
    fit: Fit,
    paper: P,
    stop: &Stop,
) -> Result<(Pen<P>, Winding)> {
    let scale = if let Figure::Stroke(..) = figure { stretches(transform).0 } else { 1.0 };
    let transform = if scale == 1.0 { transform } else { transform * Affine::scale(scale.recip()) };
    let (mut own, mut rule) = (Pen::new(transform, paper), Winding::Simple);
    let pen = &mut own;
    match *figure {
        Figure::Box(shape) => rounded_box(pen, shape),
        Figure::Regular { radius, sides, corner_radius } => regular(pen, radius, sides, corner_radius),
        Figure::Star { radius, inner_radius, points } => star(pen, radius, inner_radius, points),
        Figure::Pie { radius, sweep } => pie(pen, radius, ALONG_X, sweep),
        Figure::Arc { radius, sweep, width, cap } => rule = arc(pen, radius, sweep, width / 2.0, cap),
        Figure::Polygon(points, fill) => {
            polygon(pen, points);
            rule = fill.into();
        }
        Figure::Curve(curve, fill, _) => {
            match curve {
                Curve::Path(elements) => path(pen, elements.iter(), stop)?,
                Curve::Cubics(points) => cubics(pen, points, stop)?,
            }
            rule = fill.into();
        }
        Figure::Stroke(line, style) => {
            let reach = style.reach() * scale;
            let view = if fit.view.is_finite() { transform.inverse().transform_rect_bbox(fit.view) } else { PLANE };
            // A stroke that is then stretched is fitted twice.
            let tolerance = fit.tolerance * if similarity_scale(transform).is_some() { 1.0 } else { 0.5 };
            stroke(line, &style, scale, Fit { tolerance, view: view.inflate(reach, reach), ..fit }, pen, stop)?;
            rule = Winding::Count;
        }
        Figure::Text(_) => unreachable!("text is drawn glyph by glyph"),
    }
    pen.close();
    Ok((own, rule))
}

fn rounded_box(pen: &mut Pen<impl Paper>, shape: RoundedBox) {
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

/// Unit vectors from +x on, each turned by `step` from the last. `turn` is the second.
fn spokes(step: f64, turn: Vec2) -> impl Iterator<Item = Vec2> {
    let mut spoke = ALONG_X;
    (0..).map(move |index| {
        // Rounding would build up over many turns.
        let fresh = if index % 64 == 63 { Vec2::from_angle(step * f64::from(index)) } else { spoke };
        spoke = turn.rotate_scale(fresh);
        fresh
    })
}

fn regular(pen: &mut Pen<impl Paper>, radius: f64, sides: usize, corner_radius: f64) {
    let half = Vec2::from_angle(PI / sides as f64);
    let corner_radius = corner_radius.min(radius * half.x);
    let to_corner = radius - corner_radius / half.x;
    for (index, middle) in spokes(TAU / sides as f64, half.rotate_scale(half)).take(sides).enumerate() {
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

fn star(pen: &mut Pen<impl Paper>, radius: f64, inner_radius: f64, points: usize) {
    pen.move_to(Point::new(radius, 0.0));
    let step = PI / points as f64;
    for (index, spoke) in spokes(step, Vec2::from_angle(step)).take(2 * points).enumerate() {
        pen.line_to((spoke * [radius, inner_radius][index % 2]).to_point());
    }
}

fn pie(pen: &mut Pen<impl Paper>, radius: f64, from: Vec2, sweep: f64) {
    pen.move_to(Point::ZERO);
    pen.line_to((from * radius).to_point());
    pen.turn(Point::ZERO, radius, [from, Vec2::from_angle(sweep).rotate_scale(from)], sweep);
}

fn arc(pen: &mut Pen<impl Paper>, radius: f64, sweep: f64, half_width: f64, ends: Cap) -> Winding {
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

fn polygon(pen: &mut Pen<impl Paper>, points: &[[f64; 2]]) {
    pen.paper.reserve(points.len());
    for ([x, y], rest) in points.split(is_gap).filter_map(<[_]>::split_first) {
        pen.move_to(Point::new(*x, *y));
        rest.iter().for_each(|&[x, y]| pen.line_to(Point::new(x, y)));
    }
}

/// See [`Curve::Cubics`].
fn cubics(pen: &mut Pen<impl Paper>, points: &[[f64; 2]], stop: &Stop) -> Result<()> {
    let point = |index: usize| Point::from(<(f64, f64)>::from(*points.get(index).unwrap_or(&points[0])));
    pen.move_to(point(0));
    for first in (1..points.len() - 1).step_by(3) {
        pen.cubic(CubicBez::new(pen.own, point(first), point(first + 1), point(first + 2)));
        stop.check()?;
    }
    Ok(())
}

pub fn path(pen: &mut Pen<impl Paper>, mut elements: impl Iterator<Item = PathEl>, stop: &Stop) -> Result<()> {
    let mut start = Point::ZERO;
    elements.try_for_each(|element| {
        match element {
            PathEl::MoveTo(point) => {
                pen.move_to(point);
                start = point;
            }
            PathEl::LineTo(point) => pen.line_to(point),
            PathEl::QuadTo(control, end) => pen.cubic(QuadBez::new(pen.own, control, end).raise()),
            PathEl::CurveTo(first, second, end) => pen.cubic(CubicBez::new(pen.own, first, second, end)),
            PathEl::ClosePath => pen.line_to(start),
        }
        stop.check()
    })
}
