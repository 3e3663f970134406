//! What each kind of shape means: one element's arguments, as geometry.

use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use kurbo::{Affine, Point, Rect, Vec2};
use smallvec::SmallVec;

use super::kind::{Kind, StrokeLine};
use super::members::{LARGE_UNION, MOST_UNIONS, UnionMembers};
use super::points::Curves;
use super::{Shape, ShapeNode, continues_chain};
use crate::base::runtime::{deeper, once_made};
use crate::base::tolerance::{MARGIN, ROUNDING};
use crate::geometry::{
    Boolean, BoxTree, Cap, Centerline, Corners, Curve, Figure, Geometry, Join, RoundedBox, StrokeStyle, is_same_point,
    length,
};

/// A tree of so few needs no care for the stack.
const FEW_NODES: u64 = 16;

/// An element of a node, and the transforms above it.
#[derive(Clone, Copy)]
struct PlacedElement<'a> {
    node: &'a Arc<ShapeNode>,
    element: usize,
    transform: Affine,
}

impl Shape {
    /// The geometry of one element, whose values must be valid.
    #[inline]
    pub fn element(&self, element: usize) -> Geometry<'_> {
        PlacedElement { node: &self.0, element, transform: Affine::IDENTITY }.geometry()
    }

    /// The transforms at the top of one element's tree, together.
    #[inline]
    pub fn transform(&self, element: usize) -> Affine {
        PlacedElement { node: &self.0, element, transform: Affine::IDENTITY }.below_transforms().transform
    }

    /// The same as [`Self::element`], in less time, if this is a circle or a box itself. It may be empty.
    #[inline(always)]
    pub fn plain_element(&self, element: usize) -> Option<(RoundedBox, Affine)> {
        PlacedElement { node: &self.0, element, transform: Affine::IDENTITY }.circle_or_box()
    }
}

impl<'a> PlacedElement<'a> {
    #[inline(always)]
    fn numbers<const N: usize>(&self) -> [f64; N] {
        let mut numbers = [0.0; N];
        for (number, array) in numbers.iter_mut().zip(&self.node.arguments[..N]) {
            *number = array.at(&self.node.dims, self.element);
        }
        numbers
    }

    fn for_each_operand(&self, transform: Affine, mut visit: impl FnMut(Self)) {
        self.node.for_each_operand(self.element, |node, element| visit(Self { node, element, transform }));
    }

    /// Descends through transforms and picks, gathering them.
    #[inline(always)]
    fn below_transforms(mut self) -> Self {
        while self.node.kind.only_places() {
            let (node, element) = (self.node, self.element);
            self.transform = self.placing();
            self.node = &node.operands[0].0;
            self.element = match &node.kind {
                Kind::Pick(indices) => indices.values()[element] as usize,
                _ => self.node.dims.source(&node.dims, element),
            };
        }
        self
    }

    /// The transforms above, and then this node's own.
    #[inline(always)]
    fn placing(&self) -> Affine {
        let about = |x, y, linear: Affine| match (x, y) {
            (0.0, 0.0) => linear,
            _ => Affine::translate((x, y)) * linear * Affine::translate((-x, -y)),
        };
        self.transform
            * match &self.node.kind {
                Kind::Translate => Affine::translate(<(f64, f64)>::from(self.numbers())),
                Kind::Rotate => {
                    let [angle, x, y] = self.numbers();
                    about(x, y, pose(0.0, 0.0, angle))
                }
                Kind::Scale => {
                    let [sx, sy, x, y] = self.numbers();
                    about(x, y, Affine::scale_non_uniform(sx, sy))
                }
                Kind::Matrix(matrices) => {
                    let [a, c, x, b, d, y, ..] = matrices.at(&self.node.dims, self.element);
                    Affine::new([a, b, c, d, x, y])
                }
                _ => Affine::IDENTITY,
            }
    }

    #[inline]
    fn geometry(self) -> Geometry<'a> {
        let this = self.below_transforms();
        match (&this.node.kind, this.node.chain) {
            // Most are of two operands that are no links of its chain.
            (Kind::Boolean(_), Some(operation))
                if this.node.size <= FEW_NODES
                    && this.node.operands.iter().all(|own| own.0.chain != Some(operation)) =>
            {
                let operand = |Shape(node): &'a Shape| {
                    Self { node, element: node.dims.source(&this.node.dims, this.element), ..this }.geometry()
                };
                let operands = vec![operand(&this.node.operands[0]), operand(&this.node.operands[1])];
                match operands[..] {
                    [Geometry::Empty, _] | [_, Geometry::Empty] => Geometry::boolean(operation, operands.into_iter()),
                    _ => Geometry::Boolean(operation, operands),
                }
            }
            (_, Some(operation)) => deeper(|| this.boolean(operation)),
            (&Kind::Offset(join), _) => {
                let miter_limit = if join == Join::Miter { this.numbers::<2>()[1] } else { 1.0 };
                this.offset(None, this.numbers::<1>()[0], Corners { join, miter_limit })
            }
            (Kind::Outline(align), _) => {
                let band = align.band(this.numbers::<1>()[0]);
                this.offset(Some(band.inner), band.outer, Corners::ROUND)
            }
            (Kind::Smooth(operation), _) => {
                Geometry::smooth(*operation, this.unplaced_operands(), this.numbers::<1>()[0], this.transform)
            }
            _ => {
                let (figure, own) = this.figure();
                Geometry::leaf(figure, this.transform * own)
            }
        }
    }

    fn offset(&self, inner: Option<f64>, outer: f64, corners: Corners) -> Geometry<'a> {
        let [base] = self.unplaced_operands();
        base.offset(inner, outer, corners, self.transform)
    }

    /// The operands before the transforms above, where this node's lengths are measured.
    fn unplaced_operands<const N: usize>(&self) -> [Geometry<'a>; N] {
        let (mut operands, mut position) = ([const { Geometry::Empty }; N], 0);
        self.for_each_operand(Affine::IDENTITY, |operand| {
            operands[position] = deeper(|| operand.geometry());
            position += 1;
        });
        operands
    }

    /// The operands of a whole chain of one operator.
    fn chained(self, operation: Boolean) -> impl Iterator<Item = Self> {
        let mut pending = SmallVec::<[_; 4]>::new();
        pending.push((self, 0));
        std::iter::from_fn(move || {
            loop {
                let (placed, position) = pending.pop()?;
                if !continues_chain(Some(operation), placed.node.chain, position) {
                    return Some(placed);
                }
                let (link, first) = (placed.below_transforms(), pending.len());
                link.for_each_operand(link.transform, |operand| pending.push((operand, pending.len() - first)));
                pending[first..].reverse();
            }
        })
    }

    fn boolean(self, operation: Boolean) -> Geometry<'a> {
        let is_shared = |operand: &Self| {
            operand.node.chain == Some(Boolean::Union) && operand.node.size >= LARGE_UNION && {
                let count = operand.below_transforms().node.dims.count();
                count == 1 || count < self.node.dims.count().min(MOST_UNIONS)
            }
        };
        let may_cut = matches!(operation, Boolean::Intersect | Boolean::Subtract) && self.node.size > LARGE_UNION;
        if !may_cut {
            return Geometry::boolean(operation, self.chained(operation).map(Self::geometry));
        }
        let operands: Vec<_> = self.chained(operation).collect();
        let holding = if operation == Boolean::Subtract { &operands[..1] } else { &operands[..] };
        let holder = holding.iter().position(|own| !is_shared(own)).filter(|_| operands.iter().any(is_shared));
        let mut held = holder.map(|holder| operands[holder].geometry());
        let needed = held.as_ref().and_then(|held| held.rough_bounds(Affine::IDENTITY));
        let each = operands.iter().enumerate().map(|(position, operand)| match needed {
            Some(needed) if is_shared(operand) => operand.below_transforms().union_within(needed),
            _ => held.take_if(|_| Some(position) == holder).unwrap_or_else(|| operand.geometry()),
        });
        Geometry::boolean(operation, each)
    }

    /// A union without the members that cannot reach `rect`.
    fn union_within(self, rect: Rect) -> Geometry<'a> {
        let all = once_made(&self.node.members, || (0..self.node.dims.count()).map(|_| OnceLock::new()).collect());
        let UnionMembers { elements, bounds } = &**once_made(&all[self.element], || {
            let members: Vec<_> = Self { transform: Affine::IDENTITY, ..self }.chained(Boolean::Union).collect();
            let bounds = members.iter().map(|own| own.geometry().rough_bounds(Affine::IDENTITY).unwrap_or_default());
            let elements = members.iter().map(|own| (own.node.clone(), own.element, own.transform)).collect();
            Box::new(UnionMembers { elements, bounds: BoxTree::new(bounds) })
        });
        let rect = self.transform.inverse().transform_rect_bbox(rect);
        let near = bounds.near(rect.inflate(MARGIN * rect.width(), MARGIN * rect.height())).into_iter().map(|member| {
            let (node, element, own) = &elements[member];
            Self { node, element: *element, transform: self.transform * *own }.geometry()
        });
        Geometry::boolean(Boolean::Union, near)
    }

    #[inline(always)]
    fn circle_or_box(&self) -> Option<(RoundedBox, Affine)> {
        match self.node.kind {
            Kind::Circle => {
                let [x, y, radius] = self.numbers();
                Some((RoundedBox::disc(radius), Affine::translate((x, y))))
            }
            Kind::Box => {
                let [x, y, width, height, radius, angle] = self.numbers();
                Some((RoundedBox::new(Rect::from_center_size(Point::ZERO, (width, height)), radius), pose(x, y, angle)))
            }
            _ => None,
        }
    }

    /// A leaf's figure, and where its own arguments put it.
    #[inline(always)]
    fn figure(&self) -> (Figure<'a>, Affine) {
        if let Some((shape, own)) = self.circle_or_box() {
            return (Figure::Box(shape), own);
        }
        let Self { node, element, .. } = *self;
        // A first vertex that lies along +x in the figure's frame points to -y at angle 0.
        let upright = |x, y, angle| {
            let [cos, sin, ..] = pose(x, y, angle).as_coeffs();
            Affine::new([sin, -cos, cos, sin, x, y])
        };
        match &node.kind {
            Kind::BoxFromCorners => {
                let [x0, y0, x1, y1, radius, angle] = self.numbers();
                let rect = Rect::new(x0, y0, x1, y1).abs();
                let turn = if angle == 0.0 { Affine::IDENTITY } else { Affine::rotate_about(angle, rect.center()) };
                (Figure::Box(RoundedBox::new(rect, radius)), turn)
            }
            Kind::Line(cap) => line(self.numbers(), *cap),
            Kind::Ellipse => {
                let [x, y, rx, ry, angle] = self.numbers();
                let [cos, sin, ..] = pose(x, y, angle).as_coeffs();
                (Figure::Box(RoundedBox::disc(1.0)), Affine::new([cos * rx, sin * rx, -sin * ry, cos * ry, x, y]))
            }
            Kind::RegularPolygon => {
                let [x, y, radius, sides, angle, corner_radius] = self.numbers();
                (Figure::Regular { radius, sides: sides as usize, corner_radius }, upright(x, y, angle))
            }
            Kind::Star => {
                let [x, y, radius, inner_radius, points, angle] = self.numbers();
                (Figure::Star { radius, inner_radius, points: points as usize }, upright(x, y, angle))
            }
            Kind::Pie => {
                let [x, y, radius, start, stop] = self.numbers();
                match sweep(start, stop) {
                    TAU => (Figure::Box(RoundedBox::disc(radius)), Affine::translate((x, y))),
                    sweep => (Figure::Pie { radius, sweep }, pose(x, y, start)),
                }
            }
            Kind::Arc(cap) => {
                let [x, y, radius, start, stop, width] = self.numbers();
                (Figure::Arc { radius, sweep: sweep(start, stop), width, cap: *cap }, pose(x, y, start))
            }
            Kind::Polygon(points, rule) | Kind::Rings(points, rule) => {
                let [used] = self.numbers();
                (Figure::Polygon(points.list(&node.dims, element, used as usize), *rule), Affine::IDENTITY)
            }
            Kind::Path(path, rule) => (Figure::Curve(Curve::Path(path), *rule, Some(&node.prepared)), Affine::IDENTITY),
            Kind::Bezier(curves, rule) => (Figure::Curve(self.curve(curves), *rule, None), Affine::IDENTITY),
            Kind::Stroke { line, cap, join, closed, dash } => {
                let [used, width, miter_limit, dash_offset] = self.numbers();
                let has_pieces = matches!(**line, StrokeLine::Gapped(_));
                let line = match &**line {
                    StrokeLine::Points(points) | StrokeLine::Gapped(points) => {
                        Centerline::Points(points.list(&node.dims, element, used as usize))
                    }
                    StrokeLine::Bezier(curves) => Centerline::Curve(self.curve(curves)),
                    StrokeLine::Path(path) => Centerline::Curve(Curve::Path(path)),
                };
                let style = StrokeStyle {
                    width,
                    cap: *cap,
                    join: *join,
                    closed: *closed,
                    has_pieces,
                    ends: [None; 2],
                    miter_limit,
                    dash,
                    dash_offset,
                };
                (Figure::Stroke(line, style), Affine::IDENTITY)
            }
            Kind::Text(typeset, [along_x, along_y]) => {
                let [x, y, size, angle, line_height] = self.numbers();
                let text = typeset.text(typeset.dims().source(&node.dims, element), line_height);
                // It is mirrored before it turns, so that its angle has the same sense as any shape's.
                let mirror = Affine::scale_non_uniform(size.copysign(*along_x), size.copysign(*along_y));
                let stretch = Affine::new([along_x.abs(), 0.0, 0.0, along_y.abs(), x, y]);
                (Figure::Text(text), stretch * pose(0.0, 0.0, angle) * mirror)
            }
            operation => unreachable!("{operation:?} is no leaf"),
        }
    }

    fn curve(&self, Curves { points, path, .. }: &'a Curves) -> Curve<'a> {
        let own = || Curve::Cubics(points.list(&self.node.dims, self.element, points.length));
        path.as_ref().map_or_else(own, Curve::Path)
    }
}

#[inline]
fn pose(x: f64, y: f64, angle: f64) -> Affine {
    let (sin, cos) = if angle == 0.0 { (0.0, 1.0) } else { angle.sin_cos() };
    Affine::new([cos, sin, -sin, cos, x, y])
}

/// The turn from `start` to `stop`, with exactly `TAU` for a full one.
fn sweep(start: f64, stop: f64) -> f64 {
    if (stop - start).abs() >= TAU - ROUNDING { TAU } else { (stop - start).rem_euclid(TAU) }
}

fn line([x0, y0, x1, y1, width]: [f64; 5], cap: Cap) -> (Figure<'static>, Affine) {
    // Measured from the end nearer the origin, which a far end would otherwise blur.
    let (a, b) = (Vec2::new(x0, y0), Vec2::new(x1, y1));
    let (start, step) = if a.hypot2() <= b.hypot2() { (a, b - a) } else { (b, a - b) };
    let length = length(step.x, step.y);
    let is_dot = is_same_point(a.to_point(), b.to_point(), width);
    let (length, along) = if is_dot { (0.0, Vec2::new(1.0, 0.0)) } else { (length, step / length) };
    let beyond = if cap == Cap::Butt { 0.0 } else { width / 2.0 };
    let rect = Rect::new(-beyond, -width / 2.0, length + beyond, width / 2.0);
    let shape = RoundedBox::new(rect, if cap == Cap::Round { width / 2.0 } else { 0.0 });
    (Figure::Box(shape), Affine::new([along.x, along.y, -along.y, along.x, start.x, start.y]))
}
