//! The region of a stroked line as SVG defines it: what the line's normals sweep out, its joins and its caps.

use kurbo::{Affine, CubicBez, PathEl, PathSeg, Point, Vec2};

use super::chain::{Chain, Link};
use super::edges::too_many_edges;
use super::parallel::{Parallel, cap};
use super::pen::{Paper, Pen};
use super::{centerline, polyline};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::runtime::{Stop, require, reserve};
use crate::geometry::curve::{Fit, Segment, Spline, is_gap, merge_arcs};
use crate::geometry::region::{Cap, Centerline, Figure, Join, StrokeStyle};

/// Each link of a chain gives an edge on either side.
const MAX_LINKS: usize = limits::EDGES / 2;

/// Draws the stroke enlarged by `scale`, which brings its units to about a pixel. `fit` is in those units.
pub fn stroke(
    line: Centerline,
    style: &StrokeStyle,
    scale: f64,
    fit: Fit,
    pen: &mut Pen<impl Paper>,
    stop: &Stop,
) -> Result<()> {
    let Centerline::Points(points) = line else { return unbroken(line, style, scale, fit, pen, stop) };
    if style.closed
        && !style.has_pieces
        && let Some(gap) = points.iter().position(is_gap)
    {
        // A ring with a gap is an open line that starts there.
        let opened = [&points[gap..], &points[..gap]].concat();
        return stroke(Centerline::Points(&opened), &StrokeStyle { closed: false, ..*style }, scale, fit, pen, stop);
    }
    let mut runs = points.split(is_gap).filter(|run| !run.is_empty());
    runs.try_for_each(|run| unbroken(Centerline::Points(run), style, scale, fit, pen, stop))
}

fn unbroken<P: Paper>(
    line: Centerline,
    style: &StrokeStyle,
    scale: f64,
    fit: Fit,
    pen: &mut Pen<P>,
    stop: &Stop,
) -> Result<()> {
    let beside = Parallel { distance: style.width / 2.0 * scale, join: style.join, miter_limit: style.miter_limit };
    let mut chain = Vec::new();
    if let (Centerline::Points(points), []) = (line, style.dash) {
        let is_long = style.join == Join::Round && Figure::Stroke(line, *style).is_long();
        let links = if is_long { 2 * points.len().min(MAX_LINKS) } else { 0 };
        let _room = require("the edges", size_of_val(points) + links * size_of::<Link>())?;
        let mut points = centerline::distinct(points, style);
        if !is_long {
            return straight(beside, &mut points, scale, (style.closed, style.caps()), pen);
        }
        points.iter_mut().for_each(|point| *point = Affine::scale(scale) * *point);
        let margin = if style.closed || style.caps() == [Cap::Round; 2] { 0.0 } else { 2.0 * beside.distance };
        pen.fitted |= polyline::simplify(&points, margin, fit.tolerance, |segment| {
            let is_added = segment.from != segment.to && chain.len() <= MAX_LINKS;
            chain.extend(is_added.then(|| Link::new(segment, [false; 2])))
        });
        stop.check()?;
        return draw(beside, &mut chain[..], points[0], (style.closed, style.caps()), pen);
    }
    let (path, mut points, mut arcs) = (centerline::prepare(line, style)?, Vec::new(), Vec::new());
    pen.paper.reserve(6 * path.elements().len());
    for subpath in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        let closed = subpath.last() == Some(&PathEl::ClosePath);
        if !subpath.iter().any(|element| matches!(element, PathEl::QuadTo(..) | PathEl::CurveTo(..))) {
            points.clear();
            reserve("the edges", &mut points, subpath.len().max(8))?;
            points.extend(
                subpath.iter().map(|element| element.end_point().or(subpath[0].end_point()).unwrap_or_default()),
            );
            straight(beside, &mut points, scale, (closed, style.caps()), pen).and_then(|()| stop.check())?;
            continue;
        }
        // With round caps and joins, what lies beyond a centre of curvature is nearer to another part of the line.
        let is_exposed = style.join != Join::Round || (!closed && style.cap != Cap::Round);
        let evolute_reach = if is_exposed { beside.distance } else { 0.0 };
        let fit = Fit { lever: fit.lever + beside.distance, evolute_reach, ..fit };
        chain.clear();
        reserve("the edges", &mut chain, subpath.len().clamp(10, MAX_LINKS))?;
        let start = Affine::scale(scale) * subpath[0].end_point().unwrap_or_default();
        let end = Affine::scale(scale) * subpath[subpath.len() - 1].end_point().unwrap_or_default();
        let is_covered = |element: &PathEl| {
            element
                .end_point()
                .is_none_or(|point| (Affine::scale(scale) * point).distance(start) <= 2.0 * beside.distance)
        };
        let mut may_be_covered = subpath.iter().all(is_covered);
        let is_under_pen = P::TAKES_PARALLELS && closed && may_be_covered;
        add_links(subpath, scale, &mut chain, stop, |curve, chain| {
            // Only a bend from which the line stays under the pen, as far as an end or a corner, can be exposed.
            let exposed @ [first, last] = if style.join == Join::Round { [start, end] } else { [curve.p0, curve.p3] };
            may_be_covered |= style.join != Join::Round && first.distance(last) <= 2.0 * beside.distance;
            if !P::TAKES_PARALLELS {
                arcs.clear();
                Fit { exposed, ..fit }.add(&curve, &mut arcs);
                merge_arcs(&mut arcs);
                reserve("the edges", chain, arcs.len() + 1)?;
                chain.extend(arcs.iter().map(|&arc| Link::new(arc, [true; 2])));
                return Ok(());
            }
            let is_near = |a: Point, b| a.distance_squared(b) <= 4.0 * beside.distance * beside.distance;
            let shows = |part: &Spline| {
                is_under_pen || (is_exposed && (is_near(part.start(), first) || is_near(part.end, last)))
            };
            Spline::cubic(curve).for_each_even_part(&|part| !shows(part), &mut |part, turning| match shows(&part) {
                true => part.split_at_radius(turning, beside.distance, |part, turning, tight| {
                    chain.push(Link::curved(part, turning, if shows(&part) { tight } else { 0.0 }))
                }),
                false => chain.push(Link::curved(part, turning, 0.0)),
            });
            Ok(())
        })?;
        pen.fitted = true;
        draw(beside, &mut chain[..], start, (closed, style.caps()), pen)?;
        if may_be_covered && (is_exposed || is_under_pen) && chain.iter().any(|link| link.segment.curvature != 0.0) {
            beside.beyond_centres(&chain, pen);
            chain.turn_round();
            beside.beyond_centres(&chain, pen);
        }
    }
    Ok(())
}

/// Draws a line through some points, which are yet to be enlarged.
#[inline]
fn straight(
    beside: Parallel,
    points: &mut Vec<Point>,
    scale: f64,
    ends: (bool, [Cap; 2]),
    pen: &mut Pen<impl Paper>,
) -> Result<()> {
    if scale != 1.0 {
        points.iter_mut().for_each(|point| *point = Affine::scale(scale) * *point);
    }
    points.dedup();
    let start = points[0];
    draw(beside, &mut points[..], start, ends, pen)
}

/// Draws both sides of a chain, which ends up reversed.
#[inline]
fn draw(
    beside: Parallel,
    chain: &mut (impl Chain + ?Sized),
    start: Point,
    (closed, caps): (bool, [Cap; 2]),
    pen: &mut Pen<impl Paper>,
) -> Result<()> {
    pen.paper.reserve(6 * chain.links() + 8);
    match chain.links() {
        0 => dot(start, beside.distance, caps[0], pen),
        links if links > MAX_LINKS => return Err(too_many_edges()),
        _ if closed => {
            beside.closed(chain, pen);
            chain.turn_round();
            beside.closed(chain, pen);
        }
        _ => beside.open(chain, caps, pen),
    }
    Ok(())
}

/// `add_curve` adds the links of a curve.
fn add_links(
    subpath: &[PathEl],
    scale: f64,
    chain: &mut Vec<Link>,
    stop: &Stop,
    mut add_curve: impl FnMut(CubicBez, &mut Vec<Link>) -> Result<()>,
) -> Result<()> {
    for segment in kurbo::segments(subpath.iter().map(|&element| Affine::scale(scale) * element)) {
        match segment {
            PathSeg::Line(line) if line.p0 == line.p1 => {}
            PathSeg::Line(line) => chain.push(Link::new(Segment::line(line.p0, line.p1), [false; 2])),
            curve => {
                stop.check()?;
                let first = chain.len();
                add_curve(curve.to_cubic(), chain)?;
                chain[first..].first_mut().into_iter().for_each(|link| link.smooth[0] = false);
                chain[first..].last_mut().into_iter().for_each(|link| link.smooth[1] = false);
            }
        }
        if chain.len() > MAX_LINKS {
            return Err(too_many_edges());
        }
    }
    Ok(())
}

/// A line of no length: its two caps, along x.
fn dot(centre: Point, half_width: f64, caps: Cap, pen: &mut Pen<impl Paper>) {
    if caps != Cap::Butt {
        pen.move_to(centre - Vec2::new(0.0, half_width));
        [1.0, -1.0].into_iter().for_each(|x| cap(pen, centre, Vec2::new(x, 0.0), half_width, caps));
    }
}
