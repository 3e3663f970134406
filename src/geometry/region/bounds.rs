//! Where a region lies, and which of its leaves can be left out there.

use kurbo::{Affine, Point, Rect};

use super::figure::{Centerline, Figure, StrokeStyle};
use super::tree::{Boolean, Geometry};
use crate::base::runtime::deeper;
use crate::base::tolerance::ROUNDING;
use crate::geometry::curve::{Segment, is_gap, length};

/// Long leaves are looked for this many operations down.
const LONG_DEPTH: u32 = 3;

impl Geometry<'_> {
    pub fn leaf_count(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Leaf(..) => 1,
            Self::Boolean(_, operands) => deeper(|| operands.iter().map(Self::leaf_count).sum()),
            Self::Offset { base, .. } => deeper(|| base.leaf_count()),
            Self::Smooth { operands, .. } => deeper(|| operands.iter().map(Self::leaf_count).sum()),
        }
    }

    /// The same region within `rect`, after `then`, without the leaves that cannot reach it.
    pub fn within(&self, rect: Rect, then: Affine) -> Self {
        match self {
            Self::Leaf(
                figure
                @ Figure::Stroke(Centerline::Points(points), style @ StrokeStyle { dash: [], closed: false, .. }),
                own,
            ) if figure.is_long() => {
                let near = (then * *own).inverse().transform_rect_bbox(rect).inflate(style.reach(), style.reach());
                let pieces = stretches_within(points, near)
                    .map(|piece| Self::Leaf(Figure::Stroke(Centerline::Points(piece), *style), *own));
                if near.is_finite() { Self::boolean(Boolean::Union, pieces) } else { self.clone() }
            }
            Self::Leaf(figure, transform) => {
                let bounds = figure.rough_bounds(then * *transform);
                // Bounds that are not finite stay, and are reported later.
                if bounds.is_finite() && !bounds.overlaps(rect) { Self::Empty } else { self.clone() }
            }
            Self::Boolean(operation, operands) => {
                deeper(|| Self::boolean(*operation, operands.iter().map(|operand| operand.within(rect, then))))
            }
            Self::Offset { base, inner, outer, corners, transform } => {
                let reach = outer.abs().max(inner.map_or(0.0, f64::abs)) * corners.reach();
                let near = (then * *transform).inverse().transform_rect_bbox(rect).inflate(reach, reach);
                deeper(|| base.within(near, Affine::IDENTITY)).offset(*inner, *outer, *corners, *transform)
            }
            Self::Empty | Self::Smooth { .. } => self.clone(),
        }
    }

    #[inline]
    pub fn has_long_leaf(&self) -> bool {
        self.has_long_leaf_within(LONG_DEPTH)
    }

    #[inline]
    pub fn is_long_offset(&self) -> bool {
        matches!(self, Self::Offset { .. }) && self.has_long_leaf()
    }

    fn has_long_leaf_within(&self, depth: u32) -> bool {
        let any = |operands: &[Self]| depth > 0 && operands.iter().any(|own| own.has_long_leaf_within(depth - 1));
        match self {
            Self::Empty => false,
            Self::Leaf(figure, _) => figure.is_long(),
            Self::Boolean(_, operands) => any(operands),
            Self::Offset { base, .. } => any(std::slice::from_ref(base)),
            Self::Smooth { operands, .. } => any(&operands[..]),
        }
    }

    /// If this is a short operand that is cut by a long one, bounds that come from the short one alone.
    #[inline]
    pub fn bounds_beside_long_operand(&self, then: Affine) -> Option<Rect> {
        let Self::Boolean(operation, operands) = self else { return None };
        let holding = match operation {
            Boolean::Intersect => &operands[..],
            Boolean::Subtract => &operands[..1],
            Boolean::Union | Boolean::Xor => return None,
        };
        operands.iter().find(|operand| operand.has_long_leaf())?;
        holding.iter().find(|operand| !operand.has_long_leaf())?.rough_bounds(then)
    }

    /// A rectangle that holds the region after `then`, or `None` if it is surely empty.
    pub fn rough_bounds(&self, then: Affine) -> Option<Rect> {
        match self {
            Self::Empty => None,
            Self::Leaf(figure, transform) => Some(figure.rough_bounds(then * *transform)),
            Self::Boolean(operation, operands) => deeper(|| {
                let mut bounds = operands.iter().map(|operand| operand.rough_bounds(then));
                match operation {
                    Boolean::Union | Boolean::Xor => bounds.flatten().reduce(|a, b| a.union(b)),
                    Boolean::Intersect => bounds.reduce(|a, b| Some(a?.intersect(b?)))?,
                    Boolean::Subtract => bounds.next()?,
                }
            }),
            Self::Offset { base, outer, corners, transform, .. } => {
                let bounds = deeper(|| base.rough_bounds(Affine::IDENTITY))?;
                let reach = outer.max(0.0) * corners.reach();
                Some((then * *transform).transform_rect_bbox(bounds.inflate(reach, reach)))
            }
            Self::Smooth { operands, radius, transform, .. } => {
                let bounds = deeper(|| operands.each_ref().map(|operand| operand.rough_bounds(Affine::IDENTITY)));
                let bounds = bounds.into_iter().flatten().reduce(|a, b| a.union(b))?;
                Some((then * *transform).transform_rect_bbox(bounds.inflate(radius / 4.0, radius / 4.0)))
            }
        }
    }

    /// What a leaf that is cut by a round box comes to, if it lies wholly inside that box or wholly outside.
    ///
    /// Of many small shapes that share one clip, few cross its edge.
    #[inline]
    pub fn uncut(&self) -> Option<&Self> {
        let Self::Boolean(operation @ (Boolean::Intersect | Boolean::Subtract), operands) = self else { return None };
        let [first @ Self::Leaf(..), second @ Self::Leaf(..)] = &operands[..] else { return None };
        let is_within = |leaf: &Self, clip: &Self| {
            let (shape, transform, scale) = clip.as_round_box()?;
            // The bounds of a long leaf would cost each draw that shares it all of its points.
            let bounds = Some(leaf).filter(|leaf| !leaf.has_long_leaf())?.rough_bounds(Affine::IDENTITY)?;
            let distance = shape.signed_distance(transform.inverse() * bounds.center()) * scale;
            // The margin is far above the rounding of the distance.
            let reach = 0.5 * length(bounds.width(), bounds.height()) + ROUNDING * shape.rect.size().max_side() * scale;
            (distance.abs() > reach).then_some(distance < 0.0)
        };
        let is_intersection = *operation == Boolean::Intersect;
        match is_within(first, second) {
            Some(within) => Some(if within == is_intersection { first } else { &Self::Empty }),
            None if is_intersection => {
                is_within(second, first).map(|within| if within { second } else { &Self::Empty })
            }
            None => None,
        }
    }
}

/// The stretches of a line whose segments may reach `rect`. Where the line is cut, the end lies outside that.
fn stretches_within(points: &[[f64; 2]], rect: Rect) -> impl Iterator<Item = &[[f64; 2]]> {
    points.split(is_gap).flat_map(move |run| {
        // A lone point counts as a segment.
        let reaches = move |first: usize| {
            let [from, to] = [first, (first + 1).min(run.len() - 1)].map(|at| Point::new(run[at][0], run[at][1]));
            Segment::line(from, to).bounds().overlaps(rect)
        };
        let (mut next, segments) = (0, run.len().saturating_sub(1).max(run.len().min(1)));
        std::iter::from_fn(move || {
            let start = (next..segments).find(|&first| reaches(first))?;
            next = (start..segments).find(|&first| !reaches(first)).unwrap_or(segments);
            Some(&run[start..run.len().min(next + 1)])
        })
    })
}
