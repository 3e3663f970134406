//! Cuts a line into dashes.
//!
//! kurbo's `dash` is not used because a dash of no length must keep its direction, for square caps.

use kurbo::{Affine, BezPath, ParamCurve, ParamCurveArclen, PathEl, PathSeg};
use smallvec::SmallVec;

use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::tolerance::{NUDGE, ROUNDING};
use crate::geometry::curve::rounding_length;
use crate::geometry::region::{Cap, StrokeStyle};

/// Where a dash starts and ends along its line.
type DashSpan = (f64, f64);

/// The dashes of some subpaths. All are counted before any is cut out, so that too many are refused quickly.
///
/// The pattern has an even number of lengths, on and off in turn, and a positive sum.
pub fn dashed(subpaths: impl Iterator<Item = Vec<PathEl>>, style: &StrokeStyle) -> Result<BezPath> {
    let (mut counted, mut room) = (SmallVec::<[_; 1]>::new(), limits::REPEATS);
    for subpath in subpaths {
        // The part dashes at a subpath's two ends do not count.
        room += 2;
        let line = Measured::new(&subpath);
        let Some(spans) = spans(&line, style, room) else {
            refuse!(
                "dash cuts a line into more than the limit of {} dashes; use longer dashes or gaps",
                limits::REPEATS
            );
        };
        room -= spans.len();
        counted.push((subpath, line, spans));
    }
    let mut dashes = BezPath::with_capacity(counted.iter().map(|own| own.0.len() + 2 * own.2.len()).sum());
    for (subpath, line, mut spans) in counted {
        // A dash of no length is only its caps.
        spans.retain(|(start, end)| style.cap != Cap::Butt || start < end);
        add_dashes(&subpath, &line, spans, &mut dashes);
    }
    Ok(dashes)
}

fn add_dashes(subpath: &[PathEl], line: &Measured, mut spans: Vec<DashSpan>, dashes: &mut BezPath) {
    let closed = subpath.last() == Some(&PathEl::ClosePath);
    let wraps = closed && spans.first().is_some_and(|s| s.0 == 0.0) && spans[spans.len() - 1].1 == line.length;
    if line.length == 0.0 || (wraps && spans.len() == 1) {
        return dashes.extend(subpath.iter().copied().filter(|_| !spans.is_empty()));
    }
    // A dash that runs through the start of a closed path has a join there, not two caps.
    let first = wraps.then(|| spans.remove(0));
    for span in spans {
        line.copy(span, true, dashes);
    }
    if let Some(span) = first {
        line.copy(span, false, dashes);
    }
}

/// The dashes of a line, or `None` if there are more than `room`.
fn spans(line: &Measured, style: &StrokeStyle, room: usize) -> Option<Vec<DashSpan>> {
    let period = style.dash.iter().sum::<f64>().min(f64::MAX);
    let in_whole_repeats = (line.length / period).floor() * (style.dash.len() / 2) as f64;
    if in_whole_repeats.is_nan() || in_whole_repeats > room as f64 {
        return None;
    }
    // A negative phase stays negative, since adding a long period would round it away.
    let (phase, mut spans) = (style.dash_offset % period, Vec::with_capacity(in_whole_repeats as usize + 2));
    // How far each length of the pattern starts from its start, and from its end.
    let running = |sum: &mut f64, length: &f64| Some(std::mem::replace(sum, *sum + length));
    let from_start: SmallVec<[_; 8]> = style.dash.iter().scan(0.0, running).collect();
    let from_end: SmallVec<[_; 8]> = style.dash.iter().rev().chain(&[0.0]).scan(0.0, running).collect();
    for repeat in -i32::from(phase < 0.0).. {
        // Each is measured from the nearest whole repeat, so that neither a long line nor a long pattern blurs it.
        let place = |index: usize| match repeat {
            -1 => -phase - from_end[style.dash.len() - index].min(f64::MAX),
            _ => f64::from(repeat) * period - phase + from_start[index],
        };
        for index in (0..style.dash.len()).step_by(2) {
            let (start, end) = (line.snapped(place(index), style.width), line.snapped(place(index + 1), style.width));
            // Far from the origin, a place long past the end may still snap back onto the line.
            if place(index) > 0.0 && start.max(place(index)) >= line.length {
                return Some(spans);
            }
            if end > 0.0 || start == 0.0 {
                spans.push((start.max(0.0), end.min(line.length)));
            }
            if spans.len() > room {
                return None;
            }
        }
    }
    None
}

struct Measured {
    /// Each segment that has a length, with the distances to its start and its end.
    segments: Vec<(PathSeg, f64, f64)>,
    length: f64,
    /// The larger coordinate of its start.
    start_size: f64,
}

impl Measured {
    fn new(subpath: &[PathEl]) -> Self {
        let (mut segments, mut length) = (Vec::with_capacity(subpath.len()), 0.0);
        for segment in kurbo::segments(subpath.iter().copied()) {
            let end = length
                + match segment {
                    PathSeg::Line(line) => line.length(),
                    curve => normalized(curve, |unit, size| unit.arclen(ROUNDING) * size),
                };
            if end > length {
                segments.push((segment, length, end));
            }
            length = end;
        }
        let start = subpath[0].end_point().unwrap_or_default();
        Self { segments, length, start_size: start.x.abs().max(start.y.abs()) }
    }

    /// A distance along the line, moved onto a vertex if only rounding parts them. Otherwise a dash that ends
    /// on a corner might turn it, and gain a join.
    #[inline(always)]
    fn snapped(&self, distance: f64, width: f64) -> f64 {
        // No coordinate up to here is larger than the start's plus the distance.
        let noise = rounding_length(self.start_size + distance.abs(), width);
        let next = self.segments.partition_point(|&(_, start, _)| start < distance - noise);
        let vertex = self.segments.get(next).map_or(self.length, |&(_, start, _)| start);
        if (vertex - distance).abs() <= noise { vertex } else { distance }
    }

    fn copy(&self, (from, to): (f64, f64), mut lifts_pen: bool, into: &mut BezPath) {
        let to = to.max(from + self.length * NUDGE);
        let first = self.segments.partition_point(|&(.., end)| end <= from);
        for &(segment, start, end) in self.segments[first..].iter().take_while(|&&(_, start, _)| start < to) {
            let parameter = |at: f64| match at {
                _ if at <= start => 0.0,
                _ if at >= end => 1.0,
                _ if matches!(segment, PathSeg::Line(_)) => (at - start) / (end - start),
                _ => normalized(segment, |unit, size| unit.inv_arclen((at - start) / size, ROUNDING)),
            };
            let (t0, t1) = (parameter(from), parameter(to));
            let piece = segment.subsegment(t0..t1.max(t0 + NUDGE));
            if std::mem::take(&mut lifts_pen) {
                into.move_to(piece.start());
            }
            into.push(piece.as_path_el());
        }
    }
}

/// Measures a curve that is moved to the origin and scaled to a size of 1, given the size that it had.
///
/// kurbo halves a curve until its estimate of the error is small. Where squares overflow or underflow, that never is.
fn normalized(segment: PathSeg, measure: impl FnOnce(PathSeg, f64) -> f64) -> f64 {
    // Halved first, so that no difference overflows.
    let half = Affine::scale(0.5) * segment;
    let moved = Affine::translate(-half.start().to_vec2()) * half;
    let points = match moved {
        PathSeg::Cubic(curve) => [curve.p1, curve.p2, curve.p3],
        PathSeg::Quad(curve) => [curve.p1, curve.p2, curve.p2],
        PathSeg::Line(line) => [line.p1; 3],
    };
    let size = points.iter().fold(f64::MIN_POSITIVE, |size, point| size.max(point.x.abs()).max(point.y.abs()));
    measure(Affine::scale(size.recip()) * moved, 2.0 * size)
}
