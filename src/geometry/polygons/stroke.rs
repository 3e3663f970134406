//! The region of a stroked line as SVG defines it: a rectangle for each segment, joins and caps.

use std::f64::consts::PI;

use kurbo::{ParamCurve, PathEl, PathSeg, Point, Vec2};

use super::contour::Outline;
use super::offset::{Corner, Side};
use super::overlay::Overlayer;
use super::pen::{Gauge, Pen};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::threads;
use crate::geometry::centerline;
use crate::geometry::{Boolean, Cap, Centerline, FillRule, Join, StrokeStyle};

/// A long line is outlined in runs of this many segments, so that most crossings are never found.
const RUN: usize = 64;

#[derive(Clone, Copy)]
struct Vertex {
    point: Point,
    /// Within a flattened curve, where the line has no corner to join.
    smooth: bool,
}

pub fn outline(line: Centerline, style: &StrokeStyle, pen: &mut Pen, overlayer: &Overlayer) -> Result<Outline> {
    let mut runs = Vec::new();
    let path = centerline::prepare(line, style)?;
    for subpath in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        let mut vertices = flatten(subpath, style, pen)?;
        let mut caps = style.cap;
        if let [only] = vertices[..] {
            for direction in [1.0, -1.0] {
                cap(pen, only.point, Vec2::new(direction, 0.0), style.width / 2.0, caps);
            }
            runs.push(pen.take()?);
        } else if subpath.last() == Some(&PathEl::ClosePath) && vertices.len() > 2 {
            // Going over the first segment again makes the last join.
            vertices.push(vertices[1]);
            caps = Cap::Butt;
        }
        // Runs share a segment, so each join lies inside one of them.
        for start in (0..vertices.len().saturating_sub(1)).step_by(RUN) {
            let end = (start + RUN + 2).min(vertices.len());
            let ends = [end == vertices.len(), start == 0].map(|is_end| if is_end { caps } else { Cap::Butt });
            let run = &mut vertices[start..end];
            for end_cap in ends {
                side_and_cap(pen, run, style, end_cap);
                run.reverse();
            }
            runs.push(pen.take()?);
        }
    }
    runs.retain(|run| !run.0.is_empty());
    let runs = threads::try_map(runs, |run| overlayer.fill(run, FillRule::NonZero))?;
    overlayer.combine(Boolean::Union, runs)
}

/// The vertices of one subpath in the figure's frame, with no point twice in a row.
fn flatten(subpath: &[PathEl], style: &StrokeStyle, pen: &Pen) -> Result<Vec<Vertex>> {
    let reach = style.reach() * pen.stretch();
    let gauge = Gauge::new(pen.gauge.view.inflate(reach, reach));
    let mut vertices: Vec<Vertex> = Vec::new();
    for segment in kurbo::segments(subpath.iter().copied()) {
        vertices.push(Vertex { point: segment.start(), smooth: false });
        if let PathSeg::Line(line) = segment {
            vertices.push(Vertex { point: line.p1, smooth: false });
            continue;
        }
        let curve = segment.to_cubic();
        gauge.flatten_cubic(pen.transform * curve, true, &mut |t, _| {
            vertices.push(Vertex { point: if t < 1.0 { curve.eval(t) } else { curve.p3 }, smooth: t < 1.0 });
        });
        if vertices.len() > limits::VERTICES {
            refuse!("a stroked path needs more than the limit of {} vertices", limits::VERTICES);
        }
    }
    if let (true, Some(&PathEl::MoveTo(point))) = (vertices.is_empty(), subpath.first()) {
        vertices.push(Vertex { point, smooth: false });
    }
    vertices.dedup_by(|next, kept| {
        let same = (next.point - kept.point).hypot2() == 0.0;
        kept.smooth &= next.smooth || !same;
        same
    });
    Ok(vertices)
}

/// Draws one side of a run and the cap at its far end.
fn side_and_cap(pen: &mut Pen, run: &[Vertex], style: &StrokeStyle, end_cap: Cap) {
    let half_width = style.width / 2.0;
    let mut before = Side::between(run[0].point, run[1].point);
    for pair in run[1..].windows(2) {
        let after = Side::between(pair[0].point, pair[1].point);
        let corner = Corner::new(pair[0].point, before, after, half_width);
        join(pen, &corner, if pair[0].smooth { Join::Round } else { style.join }, style.miter_limit);
        before = after;
    }
    cap(pen, run[run.len() - 1].point, before.direction, half_width, end_cap);
}

fn join(pen: &mut Pen, corner: &Corner, join: Join, miter_limit: f64) {
    if corner.sides_meet() {
        pen.line_to(corner.miter());
    } else if !corner.opens() {
        // By way of the vertex, so that the winding number counts the rectangles over a point.
        [corner.start(), corner.point, corner.end()].into_iter().for_each(|point| pen.line_to(point));
    } else if join == Join::Round {
        corner.round(pen);
    } else if join == Join::Miter && corner.miter_ratio() <= miter_limit {
        pen.line_to(corner.miter());
    } else {
        [corner.start(), corner.end()].into_iter().for_each(|point| pen.line_to(point));
    }
}

/// Draws round the end of a line that points along unit vector `forward`, from one side to the other.
pub fn cap(pen: &mut Pen, end: Point, forward: Vec2, half_width: f64, cap: Cap) {
    let side = -forward.turn_90();
    let ahead = match cap {
        Cap::Round => return pen.arc(end, half_width, side, -side, PI),
        Cap::Butt => end,
        Cap::Square => end + forward * half_width,
    };
    for (base, sign) in [(end, 1.0), (ahead, 1.0), (ahead, -1.0), (end, -1.0)] {
        pen.line_to(base + side * (sign * half_width));
    }
}
