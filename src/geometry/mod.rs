//! One region of the plane, in f64: what a single element of a shape stands for.

pub mod edges;
mod figure;
mod linear;
pub mod polygons;
mod rounding;

use kurbo::{Affine, Rect};

pub use figure::{Cap, Centerline, Figure, FillRule, Join, RoundedBox, StrokeStyle};
pub use linear::{length, similarity_scale, stretches};
pub use rounding::{is_same_point, rounding_length};

use crate::base::choice::choices;
use crate::base::runtime::deeper;

choices! {
    /// A boolean operation. Over many operands, `Subtract` takes all the others from the first.
    Boolean { Union = "union", Intersect = "intersect", Subtract = "subtract", Xor = "xor" }
}

choices! {
    /// Where a band lies against the boundary that it follows.
    Align { Inside = "inside", Center = "center", Outside = "outside" }
}

/// A range of signed distances from a boundary.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Band {
    pub inner: f64,
    pub outer: f64,
}

impl Align {
    pub fn band(self, width: f64) -> Band {
        let outer = match self {
            Self::Inside => 0.0,
            Self::Center => width / 2.0,
            Self::Outside => width,
        };
        Band { inner: outer - width, outer }
    }
}

#[derive(Debug, Clone)]
pub enum Geometry<'a> {
    Empty,
    Leaf(Figure<'a>, Affine),
    Boolean(Boolean, Vec<Geometry<'a>>),
    /// The points within `outer` of `base` but not within `inner`, measured before `transform`.
    Offset {
        base: Box<Geometry<'a>>,
        inner: Option<f64>,
        outer: f64,
        transform: Affine,
    },
    /// A boolean whose creases are filleted by `radius`, measured before `transform`.
    Smooth {
        operation: Boolean,
        operands: Box<[Geometry<'a>; 2]>,
        radius: f64,
        transform: Affine,
    },
}

impl<'a> Geometry<'a> {
    /// A placed figure, or nothing if the transform flattens it.
    #[inline]
    pub fn leaf(figure: Figure<'a>, transform: Affine) -> Self {
        if figure.is_empty() || linear::flattens(transform) { Self::Empty } else { Self::Leaf(figure, transform) }
    }

    /// Combines operands, without the empty ones.
    #[inline]
    pub fn boolean(operation: Boolean, operands: impl Iterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for operand in operands {
            match (operand, operation) {
                (Self::Empty, Boolean::Intersect) => return Self::Empty,
                (Self::Empty, Boolean::Subtract) if kept.is_empty() => return Self::Empty,
                (Self::Empty, _) => {}
                (operand, _) => kept.push(operand),
            }
        }
        if kept.len() > 1 { Self::Boolean(operation, kept) } else { kept.pop().unwrap_or(Self::Empty) }
    }

    /// See [`Geometry::Offset`].
    pub fn offset(self, inner: Option<f64>, outer: f64, transform: Affine) -> Self {
        match (self.offset_in_closed_form(outer), inner) {
            _ if linear::flattens(transform) || inner == Some(outer) => Self::Empty,
            (Some(Self::Empty), _) => Self::Empty,
            (Some(Self::Leaf(figure, own)), None) => Self::leaf(figure, transform * own),
            _ => Self::Offset { base: Box::new(self), inner, outer, transform },
        }
    }

    /// See [`Geometry::Smooth`].
    pub fn smooth(operation: Boolean, operands: [Self; 2], radius: f64, transform: Affine) -> Self {
        if linear::flattens(transform) {
            return Self::Empty;
        }
        Self::Smooth { operation, operands: Box::new(operands), radius, transform }
    }

    /// The box, its transform and that one's scale, if the corners stay round, so that distances have a closed form.
    #[inline]
    pub fn as_round_box(&self) -> Option<(RoundedBox, Affine, f64)> {
        match self {
            Self::Leaf(Figure::Box(shape), transform) => Some((*shape, *transform, similarity_scale(*transform)?)),
            _ => None,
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
            let ((shape, transform, scale), bounds) = (clip.as_round_box()?, leaf.rough_bounds(Affine::IDENTITY)?);
            let distance = shape.signed_distance(transform.inverse() * bounds.center()) * scale;
            // The margin is far above the rounding of the distance.
            let reach = 0.5 * length(bounds.width(), bounds.height()) + 1e-9 * shape.rect.size().max_side() * scale;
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

    /// The region grown by `distance`, if that is a figure again.
    #[inline]
    pub fn offset_in_closed_form(&self, distance: f64) -> Option<Self> {
        if let Self::Empty = self {
            return Some(Self::Empty);
        }
        let (shape, transform, scale) = self.as_round_box()?;
        Some(Self::leaf(Figure::Box(shape.offset(distance / scale)), transform))
    }

    pub fn has_smooth_boolean(&self) -> bool {
        match self {
            Self::Empty | Self::Leaf(..) => false,
            Self::Boolean(_, operands) => deeper(|| operands.iter().any(Self::has_smooth_boolean)),
            Self::Offset { base, .. } => deeper(|| base.has_smooth_boolean()),
            Self::Smooth { .. } => true,
        }
    }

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
            Self::Offset { base, inner, outer, transform } => {
                let reach = outer.abs().max(inner.map_or(0.0, f64::abs));
                let near = (then * *transform).inverse().transform_rect_bbox(rect).inflate(reach, reach);
                deeper(|| base.within(near, Affine::IDENTITY)).offset(*inner, *outer, *transform)
            }
            Self::Empty | Self::Smooth { .. } => self.clone(),
        }
    }

    /// If this is a short operand that is cut by a long leaf, bounds that come from the short one alone.
    #[inline]
    pub fn bounds_beside_long_operand(&self, then: Affine) -> Option<Rect> {
        let Self::Boolean(operation, operands) = self else { return None };
        let is_long = |operand: &&Self| matches!(operand, Self::Leaf(figure, _) if figure.is_long());
        let holding = match operation {
            Boolean::Intersect => &operands[..],
            Boolean::Subtract => &operands[..1],
            Boolean::Union | Boolean::Xor => return None,
        };
        operands.iter().find(is_long)?;
        holding.iter().find(|operand| !is_long(operand))?.rough_bounds(then)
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
            Self::Offset { base, outer, transform, .. } => {
                let bounds = deeper(|| base.rough_bounds(Affine::IDENTITY))?;
                Some((then * *transform).transform_rect_bbox(bounds.inflate(outer.max(0.0), outer.max(0.0))))
            }
            Self::Smooth { operands, radius, transform, .. } => {
                let bounds = deeper(|| operands.each_ref().map(|operand| operand.rough_bounds(Affine::IDENTITY)));
                let bounds = bounds.into_iter().flatten().reduce(|a, b| a.union(b))?;
                Some((then * *transform).transform_rect_bbox(bounds.inflate(radius / 4.0, radius / 4.0)))
            }
        }
    }
}
