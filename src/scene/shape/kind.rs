//! The kinds of shape and operation, and the arguments of each.

use std::sync::Arc;

use kurbo::BezPath;

use super::points::{Curves, Points};
use crate::base::array::{Array, Dims};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::rule::Rule;
use crate::geometry::{Align, Boolean, Cap, FillRule, Join};
use crate::scene::text::Typeset;

#[derive(Debug, Clone)]
pub enum StrokeLine {
    Points(Points),
    /// A NaN among these lifts the pen.
    Gapped(Points),
    Bezier(Curves),
    Path(BezPath),
}

#[derive(Debug, Clone)]
pub enum Kind {
    Circle,
    Box,
    BoxFromCorners,
    Line(Cap),
    Ellipse,
    RegularPolygon,
    Star,
    Pie,
    Arc(Cap),
    Polygon(Box<Points>, FillRule),
    /// Polygons of several rings each, with a NaN between one ring and the next.
    Rings(Box<Points>, FillRule),
    Path(BezPath, FillRule),
    Bezier(Box<Curves>, FillRule),
    /// `dash` has an even number of lengths.
    Stroke {
        line: Box<StrokeLine>,
        cap: Cap,
        join: Join,
        closed: bool,
        dash: Vec<f64>,
    },
    /// With [`Sheet::text_axes`](crate::scene::Sheet::text_axes), or ones.
    Text(Arc<Typeset>, [f64; 2]),
    Boolean(Boolean),
    UnionAll {
        axis: usize,
        mask: Array<bool>,
    },
    /// The operand's elements at these positions.
    Pick(Array<u32>),
    Translate,
    Rotate,
    Scale,
    /// 3 x 3, row by row.
    Matrix(Box<Array<[f64; 9]>>),
    Offset(Join),
    Outline(Align),
    Smooth(Boolean),
}

pub type Parameter = (&'static str, Rule);

const fn any(name: &'static str) -> Parameter {
    (name, Rule::Finite)
}

const fn size(name: &'static str) -> Parameter {
    (name, Rule::SIZE)
}

const fn count(name: &'static str, least: i64) -> Parameter {
    (name, Rule::Whole(least, limits::REPEATS as i64))
}

pub const MITER_LIMIT: Parameter = ("miter_limit", Rule::AtLeast(1.0));
/// The upper bound is that of the point list at hand.
const LENGTHS: Parameter = ("lengths", Rule::Whole(0, 0));

impl Kind {
    /// The numeric arguments, in order.
    #[rustfmt::skip]
    pub fn parameters(&self) -> &'static [Parameter] {
        match self {
            Self::Circle => const { &[any("x"), any("y"), size("radius")] },
            Self::Box => const { &[any("x"), any("y"), size("width"), size("height"), size("corner_radius"), any("angle")] },
            Self::BoxFromCorners => const { &[any("x0"), any("y0"), any("x1"), any("y1"), size("corner_radius"), any("angle")] },
            Self::Line(_) => const { &[any("x0"), any("y0"), any("x1"), any("y1"), size("width")] },
            Self::Ellipse => const { &[any("x"), any("y"), size("rx"), size("ry"), any("angle")] },
            Self::RegularPolygon => const { &[any("x"), any("y"), size("radius"), count("sides", 3), any("angle"), size("corner_radius")] },
            Self::Star => const { &[any("x"), any("y"), size("radius"), size("inner_radius"), count("points", 2), any("angle")] },
            Self::Pie => const { &[any("x"), any("y"), size("radius"), any("start"), any("stop")] },
            Self::Arc(_) => const { &[any("x"), any("y"), size("radius"), any("start"), any("stop"), size("width")] },
            Self::Polygon(..) | Self::Rings(..) | Self::Bezier(..) => &[LENGTHS],
            Self::Stroke { .. } => const { &[LENGTHS, size("width"), MITER_LIMIT, any("dash_offset")] },
            Self::Text(..) => const { &[any("x"), any("y"), size("size"), any("angle"), size("line_height")] },
            Self::Translate => const { &[any("dx"), any("dy")] },
            Self::Rotate => const { &[any("angle"), any("about[0]"), any("about[1]")] },
            Self::Scale => const { &[any("sx"), any("sy"), any("about[0]"), any("about[1]")] },
            Self::Offset(Join::Miter) => const { &[any("distance"), MITER_LIMIT] },
            Self::Offset(_) => const { &[any("distance")] },
            Self::Outline(_) => const { &[size("width")] },
            Self::Smooth(_) => const { &[size("radius")] },
            Self::Path(..) | Self::Boolean(_) | Self::UnionAll { .. } | Self::Pick(_) | Self::Matrix(_) => &[],
        }
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = Parameter> {
        let most = self.points().map_or(0, |points| points.length as i64);
        let resolve = move |&(name, rule)| (name, if name == LENGTHS.0 { Rule::Whole(0, most) } else { rule });
        self.parameters().iter().map(resolve)
    }

    pub fn points(&self) -> Option<&Points> {
        match self {
            Self::Polygon(points, _) | Self::Rings(points, _) => Some(points),
            Self::Bezier(curves, _) => Some(&curves.points),
            Self::Stroke { line, .. } => match &**line {
                StrokeLine::Points(points) | StrokeLine::Gapped(points) => Some(points),
                StrokeLine::Bezier(curves) => Some(&curves.points),
                StrokeLine::Path(_) => None,
            },
            _ => None,
        }
    }

    fn path(&self) -> Option<&BezPath> {
        match self {
            Self::Path(path, _) => Some(path),
            Self::Stroke { line, .. } => match &**line {
                StrokeLine::Path(path) => Some(path),
                _ => None,
            },
            _ => None,
        }
    }

    /// The name and dims of an array that the kind itself holds.
    pub(super) fn own_dims(&self) -> Option<(&'static str, &Dims)> {
        match self {
            Self::UnionAll { mask, .. } => Some(("where", mask.dims())),
            Self::Pick(indices) => Some(("the index", indices.dims())),
            Self::Text(typeset, _) => Some(("text", typeset.dims())),
            Self::Matrix(matrix) => Some(("matrix", matrix.dims())),
            _ => self.points().map(|points| ("points (without its last two axes)", &points.lists)),
        }
    }

    /// Whether this only moves or selects its operand.
    pub(super) fn only_places(&self) -> bool {
        matches!(self, Self::Pick(_) | Self::Translate | Self::Rotate | Self::Scale | Self::Matrix(_))
    }

    pub(super) fn operator(&self) -> Option<Boolean> {
        match self {
            Self::Boolean(operation) => Some(*operation),
            Self::UnionAll { .. } => Some(Boolean::Union),
            _ => None,
        }
    }

    pub(super) fn work(&self, arguments: &[Array<f64>]) -> u64 {
        // A value that is out of range is refused later, unless it is masked.
        let largest = |position: usize| arguments[position].values().iter().fold(0.0, |most, count| count.max(most));
        let with_corners = |position| 32 + 4 * (largest(position) as u64).clamp(8, limits::REPEATS as u64);
        match self {
            Self::Circle | Self::Box | Self::BoxFromCorners | Self::Line(_) | Self::Ellipse => 1,
            _ if self.only_places() => 1,
            Self::RegularPolygon => with_corners(3),
            Self::Star => with_corners(4),
            Self::Pie => 64,
            Self::Text(typeset, _) => 16 + 48 * typeset.mean_glyph_count() as u64,
            Self::Polygon(points, _) | Self::Rings(points, _) => 32 + 4 * points.mean_length() as u64,
            _ => {
                let points = self.points().map_or(self.path().map_or(0, |p| p.elements().len()), Points::mean_length);
                // Two points can make a million dashes.
                let is_dashed = matches!(self, Self::Stroke { dash, .. } if !dash.is_empty());
                1024 * (1 + u64::from(is_dashed)) + 64 * points as u64
            }
        }
    }

    /// Checks what the rest of the code relies on, which only a damaged pickle can break.
    pub(super) fn check_structure(&self, arguments: usize, operands: &[&Dims]) -> Result<()> {
        let wanted = match self {
            Self::Boolean(_) | Self::Smooth(_) => 2,
            Self::UnionAll { .. } | Self::Offset(_) | Self::Outline(_) => 1,
            _ => usize::from(self.only_places()),
        };
        let sound = arguments == self.parameters().len()
            && operands.len() == wanted
            && self.points().is_none_or(Points::is_sound)
            && self.path().is_none_or(BezPath::is_finite)
            && match self {
                Self::Pick(indices) => indices.values().iter().all(|&i| (i as usize) < operands[0].count()),
                Self::Stroke { dash, .. } => dash.len() % 2 == 0,
                Self::Text(_, axes) => axes.iter().all(|factor| factor.is_normal()),
                _ => true,
            };
        if !sound {
            refuse!("the parts of a shape do not fit together");
        }
        Ok(())
    }
}
