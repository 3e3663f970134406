//! The leaves of a region, each in a frame of its own.

use kurbo::{Affine, Point, Rect, Vec2};

use super::prepared::Prepared;
use super::text::{Glyph, SetText};
use crate::base::choice::choices;
use crate::geometry::curve::{Curve, greater, hull, length, lesser, mapped_bounds};

choices! {
    /// How a line ends, as in SVG.
    Cap { Butt = "butt", Round = "round", Square = "square" }
}

choices! {
    /// How a stroke turns a corner, as in SVG.
    Join { Round = "round", Miter = "miter", Bevel = "bevel" }
}

choices! {
    /// Which winding numbers are inside, as in SVG.
    FillRule { NonZero = "nonzero", EvenOdd = "evenodd" }
}

/// How a grown region or a stroke goes round the outside of a corner.
#[derive(Debug, Clone, Copy)]
pub struct Corners {
    pub join: Join,
    /// A miter that would reach more than this many times the distance from its corner is a bevel.
    pub miter_limit: f64,
}

impl Corners {
    pub const ROUND: Self = Self { join: Join::Round, miter_limit: 1.0 };

    /// How far a join can lie from its corner, in distances.
    pub fn reach(self) -> f64 {
        if self.join == Join::Miter { self.miter_limit } else { 1.0 }
    }
}

/// Discs, ellipses, boxes and lines are all this, under some transform.
#[derive(Debug, Clone, Copy)]
pub struct RoundedBox {
    pub rect: Rect,
    /// At most half the shorter side.
    pub radius: f64,
}

impl RoundedBox {
    #[inline]
    pub fn new(rect: Rect, radius: f64) -> Self {
        Self { rect, radius: greater(lesser(lesser(rect.width(), rect.height()) / 2.0, radius), 0.0) }
    }

    #[inline]
    pub fn disc(radius: f64) -> Self {
        Self { rect: Rect::new(-radius, -radius, radius, radius), radius }
    }

    #[inline]
    pub fn is_disc(&self) -> bool {
        self.rect.width() == 2.0 * self.radius && self.rect.height() == 2.0 * self.radius
    }

    /// The rectangle through the centres of the corners.
    pub fn core(&self) -> Rect {
        self.rect.inflate(-self.radius, -self.radius)
    }

    #[inline]
    pub fn offset(&self, distance: f64) -> Self {
        Self::new(self.rect.inflate(distance, distance), self.radius + distance)
    }

    /// The exact bounds after `transform`.
    #[inline(always)]
    pub fn bounds(&self, transform: Affine) -> Rect {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let reach = Vec2::new(Vec2::new(a, c).hypot(), Vec2::new(b, d).hypot()) * self.radius;
        mapped_bounds(transform, self.core()).inflate(reach.x, reach.y)
    }

    pub fn signed_distance(&self, point: Point) -> f64 {
        let core = self.core();
        let beyond = Vec2::new((core.x0 - point.x).max(point.x - core.x1), (core.y0 - point.y).max(point.y - core.y1));
        length(beyond.x.max(0.0), beyond.y.max(0.0)) + beyond.x.max(beyond.y).min(0.0) - self.radius
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Centerline<'a> {
    /// A NaN among them lifts the pen.
    Points(&'a [[f64; 2]]),
    Curve(Curve<'a>),
}

#[derive(Debug, Clone, Copy)]
pub struct StrokeStyle<'a> {
    pub width: f64,
    pub cap: Cap,
    pub join: Join,
    pub closed: bool,
    /// Whether each piece between gaps is a line of its own, and so is closed on its own.
    pub has_pieces: bool,
    /// The caps of its start and its end, where those lie within a longer line.
    pub ends: [Option<Cap>; 2],
    pub miter_limit: f64,
    /// Lengths on and off in turn; empty for a solid line.
    pub dash: &'a [f64],
    pub dash_offset: f64,
}

impl StrokeStyle<'_> {
    /// At the start and at the end.
    #[inline]
    pub fn caps(&self) -> [Cap; 2] {
        self.ends.map(|own| own.unwrap_or(self.cap))
    }

    /// How far the stroke can lie from its centre line.
    pub fn reach(&self) -> f64 {
        let corners = Corners { join: self.join, miter_limit: self.miter_limit };
        self.width / 2.0 * corners.reach().max(std::f64::consts::SQRT_2)
    }
}

/// Round figures are centred on the origin. Their first vertex, or their start, lies along +x.
#[derive(Debug, Clone, Copy)]
pub enum Figure<'a> {
    Box(RoundedBox),
    Regular {
        radius: f64,
        sides: usize,
        corner_radius: f64,
    },
    Star {
        radius: f64,
        inner_radius: f64,
        points: usize,
    },
    /// `sweep` is less than a full turn.
    Pie {
        radius: f64,
        sweep: f64,
    },
    /// `sweep` is at most a full turn.
    Arc {
        radius: f64,
        sweep: f64,
        width: f64,
        cap: Cap,
    },
    /// A NaN among the points ends a ring.
    Polygon(&'a [[f64; 2]], FillRule),
    /// A path that many draws can share comes with the place for that.
    Curve(Curve<'a>, FillRule, Option<&'a Prepared>),
    Stroke(Centerline<'a>, StrokeStyle<'a>),
    Text(SetText<'a>),
}

impl Figure<'_> {
    /// Whether the sizes alone show that there is no area.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match *self {
            Self::Box(RoundedBox { rect, .. }) => rect.x1 <= rect.x0 || rect.y1 <= rect.y0,
            Self::Regular { radius, .. } => radius == 0.0,
            Self::Star { radius, inner_radius, .. } => radius == 0.0 || inner_radius == 0.0,
            Self::Pie { radius, sweep } => radius == 0.0 || sweep == 0.0,
            Self::Arc { sweep, width, cap, .. } => width == 0.0 || (sweep == 0.0 && cap == Cap::Butt),
            Self::Polygon(points, _) => points.len() < 3,
            Self::Text(text) => text.placed.is_empty(),
            Self::Curve(Curve::Path(path), ..) => path.is_empty(),
            Self::Curve(curve, ..) => curve.element_count() < 2,
            Self::Stroke(Centerline::Points(points), style) => points.is_empty() || style.width == 0.0,
            Self::Stroke(Centerline::Curve(curve), style) => curve.element_count() < 2 || style.width == 0.0,
        }
    }

    /// Whether the kind and the sizes show that the boundary is one contour that does not touch itself.
    pub fn is_one_simple_contour(&self) -> bool {
        match *self {
            Self::Box(_) | Self::Regular { .. } | Self::Star { .. } => true,
            // The two sides of a nearly full pie may coincide.
            Self::Pie { sweep, .. } => sweep < 6.0,
            _ => false,
        }
    }

    /// Whether it has so many points that going through them takes longer than drawing a small shape.
    #[inline]
    pub fn is_long(&self) -> bool {
        self.vertex_count() > 128 && matches!(self, Self::Polygon(..) | Self::Curve(..) | Self::Stroke(..))
    }

    /// About how many lines and curves it is made from.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        match *self {
            Self::Polygon(points, _) | Self::Stroke(Centerline::Points(points), _) => points.len(),
            Self::Curve(curve, ..) | Self::Stroke(Centerline::Curve(curve), _) => curve.element_count(),
            Self::Regular { sides: count, .. } | Self::Star { points: count, .. } => 2 * count,
            Self::Text(text) => 32 * text.placed.len(),
            Self::Box(_) | Self::Pie { .. } | Self::Arc { .. } => 4,
        }
    }

    #[inline]
    pub fn rough_bounds(&self, transform: Affine) -> Rect {
        let around = |radius| RoundedBox::disc(radius).rect;
        let own = match *self {
            Self::Box(shape) => return shape.bounds(transform),
            Self::Regular { radius, .. } | Self::Pie { radius, .. } => around(radius),
            Self::Star { radius, inner_radius, .. } => around(radius.max(inner_radius)),
            Self::Arc { radius, width, .. } => around(radius + width),
            Self::Polygon(points, _) => hull(points),
            Self::Curve(curve, ..) => curve.hull(),
            Self::Text(text) => text.bounds(),
            Self::Stroke(Centerline::Points(points), style) => hull(points).inflate(style.reach(), style.reach()),
            Self::Stroke(Centerline::Curve(curve), style) => curve.hull().inflate(style.reach(), style.reach()),
        };
        mapped_bounds(transform, own)
    }
}

impl Glyph {
    pub fn figure(&self) -> Figure<'_> {
        Figure::Curve(Curve::Path(&self.outline), FillRule::NonZero, Some(&self.prepared))
    }
}
