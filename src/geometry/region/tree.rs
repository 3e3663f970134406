//! A region as a tree of operations on placed figures.

use kurbo::Affine;

use super::figure::{Corners, Figure, Join, RoundedBox};
use crate::base::choice::choices;
use crate::base::runtime::deeper;
use crate::geometry::curve::{flattens, similarity_scale};

choices! {
    /// A boolean operation. Over many operands, `Subtract` takes all the others from the first.
    Boolean { Union = "union", Intersect = "intersect", Subtract = "subtract", Xor = "xor" }
}

impl Boolean {
    /// Whether the result holds a point, from whether each operand does.
    #[inline]
    pub fn holds(self, mut each: impl Iterator<Item = bool>) -> bool {
        match self {
            Self::Union => each.any(|holds| holds),
            Self::Intersect => each.all(|holds| holds),
            Self::Subtract => each.next() == Some(true) && !each.any(|holds| holds),
            Self::Xor => each.filter(|&holds| holds).count() % 2 == 1,
        }
    }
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

impl Band {
    /// How far it lies from the boundary, on either side.
    pub fn reach(self) -> f64 {
        self.outer.max(-self.inner)
    }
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
        corners: Corners,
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
        if figure.is_empty() || flattens(transform) { Self::Empty } else { Self::Leaf(figure, transform) }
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
    pub fn offset(self, inner: Option<f64>, outer: f64, corners: Corners, transform: Affine) -> Self {
        match (self.offset_in_closed_form(outer, corners), inner) {
            _ if flattens(transform) || inner == Some(outer) => Self::Empty,
            (Some(Self::Empty), _) => Self::Empty,
            (Some(Self::Leaf(figure, own)), None) => Self::leaf(figure, transform * own),
            _ => Self::Offset { base: Box::new(self), inner, outer, corners, transform },
        }
    }

    /// See [`Geometry::Smooth`].
    pub fn smooth(operation: Boolean, operands: [Self; 2], radius: f64, transform: Affine) -> Self {
        if flattens(transform) {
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

    /// The region grown by `distance`, if that is a figure again.
    #[inline]
    pub fn offset_in_closed_form(&self, distance: f64, corners: Corners) -> Option<Self> {
        if let Self::Empty = self {
            return Some(Self::Empty);
        }
        let (shape, transform, scale) = self.as_round_box()?;
        let grown = match shape.offset(distance / scale) {
            grown if corners.join == Join::Round || shape.radius > 0.0 || distance <= 0.0 => grown,
            grown if corners.reach() >= std::f64::consts::SQRT_2 => RoundedBox { radius: 0.0, ..grown },
            _ => return None,
        };
        Some(Self::leaf(Figure::Box(grown), transform))
    }

    pub fn has_smooth_boolean(&self) -> bool {
        match self {
            Self::Empty | Self::Leaf(..) => false,
            Self::Boolean(_, operands) => deeper(|| operands.iter().any(Self::has_smooth_boolean)),
            Self::Offset { base, .. } => deeper(|| base.has_smooth_boolean()),
            Self::Smooth { .. } => true,
        }
    }
}
