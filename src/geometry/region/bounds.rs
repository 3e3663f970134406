//! Where a region lies, and which of its leaves can be left out there.

use kurbo::{Affine, Rect};

use super::tree::{Boolean, Geometry};
use crate::base::runtime::deeper;
use crate::base::tolerance::ROUNDING;
use crate::geometry::curve::length;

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
    fn is_long_leaf(&self) -> bool {
        matches!(self, Self::Leaf(figure, _) if figure.is_long())
    }

    /// If this is a short operand that is cut by a long leaf, bounds that come from the short one alone.
    #[inline]
    pub fn bounds_beside_long_operand(&self, then: Affine) -> Option<Rect> {
        let Self::Boolean(operation, operands) = self else { return None };
        let holding = match operation {
            Boolean::Intersect => &operands[..],
            Boolean::Subtract => &operands[..1],
            Boolean::Union | Boolean::Xor => return None,
        };
        operands.iter().find(|operand| operand.is_long_leaf())?;
        holding.iter().find(|operand| !operand.is_long_leaf())?.rough_bounds(then)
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
            let bounds = Some(leaf).filter(|leaf| !leaf.is_long_leaf())?.rough_bounds(Affine::IDENTITY)?;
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
