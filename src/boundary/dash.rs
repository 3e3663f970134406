//! Cuts a path into dashes.
//!
//! kurbo's `dash` is not used because a dash of no length must keep its direction, for square caps.

use kurbo::{BezPath, ParamCurve, ParamCurveArclen, PathEl, PathSeg};

/// `pattern` has an even number of lengths, on and off in turn, and a positive sum.
pub fn dashed(path: &BezPath, pattern: &[f64], offset: f64) -> BezPath {
    let mut dashes = BezPath::new();
    for subpath in path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))) {
        let line = Measured::new(subpath);
        let mut spans = spans(line.length, pattern, offset);
        let closed = subpath.last() == Some(&PathEl::ClosePath);
        let wraps = closed && spans.first().is_some_and(|s| s.0 == 0.0) && spans[spans.len() - 1].1 == line.length;
        if line.length == 0.0 || (wraps && spans.len() == 1) {
            dashes.extend(subpath.iter().copied().filter(|_| !spans.is_empty()));
            continue;
        }
        // A dash that runs through the start of a closed path has a join there, not two caps.
        let first = wraps.then(|| spans.remove(0));
        for span in spans {
            line.copy(span, true, &mut dashes);
        }
        if let Some(span) = first {
            line.copy(span, false, &mut dashes);
        }
    }
    dashes
}

/// Where each dash starts and ends, along a line of this length.
fn spans(length: f64, pattern: &[f64], offset: f64) -> Vec<(f64, f64)> {
    let mut start = -offset.rem_euclid(pattern.iter().sum());
    let mut spans = Vec::new();
    for pair in pattern.chunks_exact(2).cycle() {
        let end = start + pair[0];
        if start > 0.0 && start >= length {
            break;
        }
        if end > 0.0 || start == 0.0 {
            spans.push((start.max(0.0), end.min(length)));
        }
        start = end + pair[1];
    }
    spans
}

struct Measured {
    /// Each segment that has a length, with the distances to its start and its end.
    segments: Vec<(PathSeg, f64, f64)>,
    length: f64,
}

impl Measured {
    fn new(subpath: &[PathEl]) -> Self {
        let (mut segments, mut length) = (Vec::new(), 0.0);
        for segment in kurbo::segments(subpath.iter().copied()) {
            let end = length + segment.arclen(accuracy(segment));
            if end > length {
                segments.push((segment, length, end));
            }
            length = end;
        }
        Self { segments, length }
    }

    fn copy(&self, (from, to): (f64, f64), mut lifts_pen: bool, into: &mut BezPath) {
        let to = to.max(from + self.length * 1e-10);
        let first = self.segments.partition_point(|&(.., end)| end <= from);
        for &(segment, start, end) in self.segments[first..].iter().take_while(|&&(_, start, _)| start < to) {
            let parameter = |at: f64| match at {
                _ if at <= start => 0.0,
                _ if at >= end => 1.0,
                _ => segment.inv_arclen(at - start, accuracy(segment)),
            };
            let (t0, t1) = (parameter(from), parameter(to));
            let piece = segment.subsegment(t0..t1.max(t0 + 1e-10));
            if std::mem::take(&mut lifts_pen) {
                into.move_to(piece.start());
            }
            into.push(piece.as_path_el());
        }
    }
}

fn accuracy(segment: PathSeg) -> f64 {
    let curve = segment.to_cubic();
    1e-9 * ((curve.p1 - curve.p0).hypot() + (curve.p2 - curve.p1).hypot() + (curve.p3 - curve.p2).hypot())
}
