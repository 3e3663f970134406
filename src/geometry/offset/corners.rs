//! Tells the corners of an outline, which a miter or a bevel goes round, from the turns that only look like them.

use kurbo::common::solve_cubic;
use kurbo::{Affine, CubicBez, Ellipse, ParamCurve, PathEl, PathSeg, Point, Vec2};

use crate::base::runtime::deeper;
use crate::base::tolerance::{HAIRPIN, LEAST_CORNER, NEGLIGIBLE, ROUNDING, SHORTEST_SIDE, TINY_SIDES_FIT, TOUCH};
use crate::geometry::boolean::Outline;
use crate::geometry::curve::Segment;
use crate::geometry::query::EdgeTree;
use crate::geometry::region::{Figure, Geometry};
use crate::geometry::trace::{Link, simplify};

/// Edges that leave a point the same way are told apart by where they are this far on.
const AHEAD: f64 = 0.1;

/// The places where a curve turns so tightly that its edges cannot show it to be smooth, from the left.
pub struct Hairpins(Vec<(Point, f64)>);

impl Hairpins {
    /// Those of a region's leaves after `then`.
    pub fn of(geometry: &Geometry, then: Affine) -> Self {
        let mut all = Self(Vec::new());
        all.add_region(geometry, then);
        all.0.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        all
    }

    fn add_region(&mut self, geometry: &Geometry, then: Affine) {
        match geometry {
            Geometry::Leaf(Figure::Curve(curve, ..), own) => self.add_path(&curve.elements(), then * *own),
            Geometry::Leaf(Figure::Text(text), own) => {
                let placed = |at| then * *own * Affine::translate(at);
                text.iter().for_each(|(glyph, at)| self.add_path(glyph.outline.elements(), placed(at)));
            }
            Geometry::Leaf(Figure::Box(shape), own) if shape.is_disc() => {
                let ellipse = then * *own * Ellipse::new(shape.rect.center(), (shape.radius, shape.radius), 0.0);
                let (radii, angle) = ellipse.radii_and_rotation();
                let ends = [1.0, -1.0].map(|side| ellipse.center() + Vec2::from_angle(angle) * (side * radii.x));
                self.0.extend(
                    ends.into_iter().filter(|_| radii.y * radii.y < HAIRPIN * radii.x).map(|end| (end, HAIRPIN)),
                );
            }
            Geometry::Boolean(_, operands) => deeper(|| operands.iter().for_each(|own| self.add_region(own, then))),
            Geometry::Smooth { operands, transform, .. } => {
                deeper(|| operands.iter().for_each(|own| self.add_region(own, then * *transform)));
            }
            Geometry::Offset { base, transform, .. } => deeper(|| self.add_region(base, then * *transform)),
            Geometry::Empty | Geometry::Leaf(..) => {}
        }
    }

    fn add_path(&mut self, elements: &[PathEl], transform: Affine) {
        let curves = kurbo::segments(elements.iter().copied()).filter(|segment| !matches!(segment, PathSeg::Line(_)));
        for curve @ CubicBez { p0, p1, p2, p3 } in curves.map(|segment| transform * segment.to_cubic()) {
            // The velocity is three times a + b t + c t², and a hairpin is where it is least.
            let (a, b, c) = (p1 - p0, 2.0 * ((p2 - p1) - (p1 - p0)), (p3 - p0) - 3.0 * (p2 - p1));
            let c = if c.hypot2() < NEGLIGIBLE * b.hypot2() { Vec2::ZERO } else { c };
            let slowest = solve_cubic(a.dot(b), b.hypot2() + 2.0 * a.dot(c), 3.0 * b.dot(c), 2.0 * c.hypot2());
            for t in slowest.into_iter().filter(|t| (0.0..1.0).contains(t)) {
                let (at, radius) = (curve.eval(t), 3.0 * (a + b * t + c * t * t).hypot2() / (b + 2.0 * c * t).length());
                // The ends of the curve stay corners, also where a control point on one makes it the slowest place.
                let reach = HAIRPIN.min(0.5 * at.distance(p0).min(at.distance(p3)));
                self.0.extend((radius < HAIRPIN && reach > ROUNDING).then_some((at, reach)));
            }
        }
    }

    fn contains(&self, point: Point) -> bool {
        let near = &self.0[self.0.partition_point(|(at, _)| at.x < point.x - HAIRPIN)..];
        near.iter().take_while(|(at, _)| at.x <= point.x + HAIRPIN).any(|(at, reach)| at.distance(point) < *reach)
    }

    /// The links of an outline, which are smooth in hairpins and nowhere else.
    ///
    /// An edge that is too short to have a direction of its own is left out, since it would split a corner in two.
    pub fn links(&self, outline: Outline) -> Vec<Vec<Link>> {
        let contours = outline.0.iter().map(|contour| {
            let contour = without_tiny_sides(contour);
            let edges = contour.iter().filter(|edge| edge.chord().hypot2() > SHORTEST_SIDE * SHORTEST_SIDE);
            edges.map(|&edge| Link::new(edge, [edge.from, edge.to].map(|end| self.contains(end)))).collect::<Vec<_>>()
        });
        contours.filter(|links| !links.is_empty()).collect()
    }
}

/// With arcs in place of the runs of tiny sides that follow one. Each side would fold over all the others.
fn without_tiny_sides(contour: &[Segment]) -> Vec<Segment> {
    let is_tiny = |edge: &Segment| edge.curvature == 0.0 && edge.chord().hypot2() < HAIRPIN * HAIRPIN;
    let mut edges = Vec::with_capacity(contour.len());
    for run in contour.chunk_by(|edge, next| is_tiny(edge) && is_tiny(next) && edge.to == next.from) {
        if let [edge] = run {
            edges.push(*edge);
            continue;
        }
        let points: Vec<_> = [run[0].from].into_iter().chain(run.iter().map(|edge| edge.to)).collect();
        simplify(&points, 0.0, TINY_SIDES_FIT, |arc| arc.for_each_edge(|edge| edges.push(edge)));
    }
    edges
}

/// A corner, by its place and the tangents before and after it.
pub type Wedge = (Point, [Vec2; 2]);

/// Marks the corners that another part of the outline touches, and returns the corners that the outside has there.
///
/// Contours may be linked through such a point in either way. Growing a region joins its parts there, so what counts is
/// the next edge that leaves the point, going round through the outside.
pub fn pinches(contours: &mut [Vec<Link>]) -> Vec<Wedge> {
    let (tree, mut wedges) = (EdgeTree::new(contours), Vec::new());
    let turned = |tangent, edge: &Segment, sign: f64| {
        Vec2::from_angle(0.5 * sign * edge.curvature * edge.chord().length().min(AHEAD)).rotate_scale(tangent)
    };
    for contour in contours {
        for index in 0..contour.len() {
            let (Link { segment: own, tangents: [_, arriving], smooth: [_, is_smooth], .. }, next) =
                (contour[index], contour[(index + 1) % contour.len()]);
            if is_smooth || arriving.cross(next.tangents[0]) <= LEAST_CORNER {
                continue;
            }
            let before = turned(arriving, &own, -1.0);
            let turn = |leaving: Vec2| before.cross(leaving).atan2(before.dot(leaving));
            let mut least = (arriving.cross(next.tangents[0]).atan2(arriving.dot(next.tangents[0])), None);
            tree.for_each_near(own.to, TOUCH, |edge, first| {
                if (edge.to, first) != (next.segment.to, next.tangents[0]) && edge.to.distance(own.to) > TOUCH {
                    let leaving = first + (own.to - edge.from).turn_90() * edge.curvature;
                    let turn = turn(turned(leaving, edge, 1.0));
                    least = if turn < least.0 { (turn, Some(leaving.normalize())) } else { least };
                }
            });
            contour[index].is_pinched = least.1.is_some();
            wedges.extend(
                least.1.filter(|&leaving| arriving.cross(leaving) > 0.0).map(|leaving| (own.to, [arriving, leaving])),
            );
        }
    }
    wedges
}
