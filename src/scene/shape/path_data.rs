//! SVG path data, read by `svgtypes`.
//!
//! Its own simplifier, and kurbo's, turn arcs into curves too coarsely for exact coverage.

use kurbo::{BezPath, PathEl, Point, SvgArc, Vec2};
use svgtypes::{PathParser, PathSegment};

use super::svg_arc;
use crate::base::error::{Result, refuse};
use crate::base::runtime::Growth;

pub fn parse_path_data(data: &str) -> Result<BezPath> {
    let (mut builder, mut growth) = (PathBuilder::default(), Growth::default());
    for (index, segment) in PathParser::from(data).enumerate() {
        match segment {
            Ok(segment) => builder.add(segment),
            Err(error) => refuse!("d is not SVG path data: {error}, after {index} valid segments"),
        }
        growth.check("the segments", size_of_val(builder.path.elements()))?;
        if !builder.at.is_finite() {
            refuse!("d has a number that is not finite, in segment {}", index + 1);
        }
    }
    if !builder.path.is_finite() {
        refuse!("d has a control point or a radius that is not finite");
    }
    Ok(builder.path)
}

#[derive(Default)]
struct PathBuilder {
    path: BezPath,
    start: Point,
    at: Point,
    /// The last control point, if the last segment was a cubic; if it was a quadratic.
    controls: (Option<Point>, Option<Point>),
}

impl PathBuilder {
    fn add(&mut self, segment: PathSegment) {
        use PathSegment as S;
        let at = self.at;
        let point = |x, y| if segment.is_abs() { Point::new(x, y) } else { at + Vec2::new(x, y) };
        let mirrored = |control: Option<Point>| control.map_or(at, |control| at + (at - control));
        let (cubic, quadratic) = std::mem::take(&mut self.controls);
        match segment {
            S::MoveTo { x, y, .. } => self.push(PathEl::MoveTo(point(x, y))),
            S::LineTo { x, y, .. } => self.push(PathEl::LineTo(point(x, y))),
            S::HorizontalLineTo { x, .. } => self.push(PathEl::LineTo(Point::new(point(x, 0.0).x, at.y))),
            S::VerticalLineTo { y, .. } => self.push(PathEl::LineTo(Point::new(at.x, point(0.0, y).y))),
            S::CurveTo { x1, y1, x2, y2, x, y, .. } => {
                self.push(PathEl::CurveTo(point(x1, y1), point(x2, y2), point(x, y)))
            }
            S::SmoothCurveTo { x2, y2, x, y, .. } => {
                self.push(PathEl::CurveTo(mirrored(cubic), point(x2, y2), point(x, y)))
            }
            S::Quadratic { x1, y1, x, y, .. } => self.push(PathEl::QuadTo(point(x1, y1), point(x, y))),
            S::SmoothQuadratic { x, y, .. } => self.push(PathEl::QuadTo(mirrored(quadratic), point(x, y))),
            S::EllipticalArc { rx, ry, x_axis_rotation, large_arc, sweep, x, y, .. } => {
                let (to, x_rotation) = (point(x, y), x_axis_rotation.to_radians());
                let arc = SvgArc { from: at, to, radii: Vec2::new(rx, ry), x_rotation, large_arc, sweep };
                svg_arc::for_each_element(arc, |element| self.push(element));
                self.controls = (None, None);
            }
            S::ClosePath { .. } => self.push(PathEl::ClosePath),
        }
    }

    fn push(&mut self, element: PathEl) {
        let reopens = self.path.elements().last() == Some(&PathEl::ClosePath);
        match element {
            PathEl::MoveTo(point) => self.start = point,
            PathEl::ClosePath if reopens => return,
            _ if reopens => self.path.move_to(self.start),
            _ => {}
        }
        match element {
            PathEl::CurveTo(_, control, _) => self.controls.0 = Some(control),
            PathEl::QuadTo(control, _) => self.controls.1 = Some(control),
            _ => {}
        }
        self.at = element.end_point().unwrap_or(self.start);
        self.path.push(element);
    }
}
