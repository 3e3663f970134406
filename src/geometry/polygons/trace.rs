//! The contours of each kind of figure.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use kurbo::{BezPath, PathEl, PathSeg, Point, Vec2};

use super::contour::Outline;
use super::overlay::Overlayer;
use super::pen::Pen;
use super::stroke;
use crate::base::error::Result;
use crate::geometry::{Cap, Figure, FillRule, RoundedBox};

const ALONG_X: Vec2 = Vec2::new(1.0, 0.0);

pub fn trace(figure: &Figure, pen: &mut Pen, overlayer: &Overlayer) -> Result<Outline> {
    // The rule is `None` for a figure that cannot cross itself.
    let mut rule = None;
    match *figure {
        Figure::Box(shape) => rounded_box(pen, shape),
        Figure::Regular { radius, sides, corner_radius } => regular(pen, radius, sides, corner_radius),
        Figure::Star { radius, inner_radius, points } => {
            for (i, reach) in [radius, inner_radius].into_iter().cycle().take(2 * points).enumerate() {
                pen.line_to((Vec2::from_angle(PI * i as f64 / points as f64) * reach).to_point());
            }
        }
        Figure::Pie { radius, sweep } => pie(pen, radius, ALONG_X, sweep),
        Figure::Arc { radius, sweep, width, cap } => {
            arc(pen, radius, sweep, width / 2.0, cap);
            rule = Some(FillRule::NonZero);
        }
        Figure::Polygon(points, fill_rule) => {
            points.iter().for_each(|&[x, y]| pen.line_to(Point::new(x, y)));
            rule = Some(fill_rule);
        }
        Figure::Path(data, fill_rule) => {
            path(pen, data);
            rule = Some(fill_rule);
        }
        Figure::Stroke(line, style) => return stroke::outline(line, &style, pen, overlayer),
    }
    let drawn = pen.take()?;
    match rule {
        Some(rule) => overlayer.fill(drawn, rule),
        None => Ok(drawn),
    }
}

fn rounded_box(pen: &mut Pen, shape: RoundedBox) {
    if shape.is_disc() {
        return pen.arc(shape.rect.center(), shape.radius, ALONG_X, ALONG_X, TAU);
    }
    let core = shape.core();
    let mut from = ALONG_X;
    for corner in [(core.x1, core.y1), (core.x0, core.y1), (core.x0, core.y0), (core.x1, core.y0)] {
        pen.arc(corner.into(), shape.radius, from, from.turn_90(), FRAC_PI_2);
        from = from.turn_90();
    }
}

fn regular(pen: &mut Pen, radius: f64, sides: usize, corner_radius: f64) {
    let half_turn = PI / sides as f64;
    let corner_radius = corner_radius.min(radius * half_turn.cos());
    let to_corner = radius - corner_radius / half_turn.cos();
    for i in 0..sides {
        let [from, middle, to] = [-1.0, 0.0, 1.0].map(|k| Vec2::from_angle((2.0 * i as f64 + k) * half_turn));
        pen.arc((middle * to_corner).to_point(), corner_radius, from, to, 2.0 * half_turn);
    }
}

fn pie(pen: &mut Pen, radius: f64, from: Vec2, sweep: f64) {
    pen.line_to(Point::ZERO);
    pen.arc(Point::ZERO, radius, from, Vec2::from_angle(sweep).rotate_scale(from), sweep);
}

fn arc(pen: &mut Pen, radius: f64, sweep: f64, half_width: f64, cap: Cap) {
    let inner = radius - half_width;
    if sweep >= TAU {
        pen.arc(Point::ZERO, radius + half_width, ALONG_X, ALONG_X, TAU);
        pen.close();
        return pen.arc(Point::ZERO, inner.max(0.0), ALONG_X, ALONG_X, -TAU);
    }
    let end = Vec2::from_angle(sweep);
    pen.arc(Point::ZERO, radius + half_width, ALONG_X, end, sweep);
    stroke::cap(pen, (end * radius).to_point(), end.turn_90(), half_width, cap);
    pen.arc(Point::ZERO, inner.max(0.0), end, ALONG_X, -sweep);
    stroke::cap(pen, Point::new(radius, 0.0), -ALONG_X.turn_90(), half_width, cap);
    if inner < 0.0 {
        // A pen wider than the circle reaches past its centre, and sweeps a pie there too.
        pen.close();
        pie(pen, -inner, -ALONG_X, sweep);
    }
}

fn path(pen: &mut Pen, data: &BezPath) {
    for subpath in data.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        for segment in kurbo::segments(subpath.iter().copied()) {
            match segment {
                PathSeg::Line(line) => [line.p0, line.p1].into_iter().for_each(|point| pen.line_to(point)),
                curve => pen.cubic(curve.to_cubic()),
            }
        }
        pen.close();
    }
}
