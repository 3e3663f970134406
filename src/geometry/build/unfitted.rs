//! Puts regions on a [`CurvedStack`], with their curves as they are.

use kurbo::Affine;

use crate::base::runtime::{Stop, deeper};
use crate::geometry::boolean::{CurvedStack, LeafTree, PLANE, Winding};
use crate::geometry::curve::{Curve, Fit, similarity_scale};
use crate::geometry::region::{Boolean, Centerline, Figure, Geometry};
use crate::geometry::trace::{Monotones, trace};

/// A stack takes no more curves, no figure of more vertices, and no more operands that are booleans themselves.
const MOST_CURVES: usize = 1 << 19;
const MOST_VERTICES: usize = 256;
const MOST_OPERANDS: usize = 32;

/// Whether the edges of a region would have to be fitted after `then`. `None` if no stack can take it.
pub fn needs_fit(geometry: &Geometry, then: Affine) -> Option<bool> {
    match geometry {
        Geometry::Empty | Geometry::Leaf(Figure::Polygon(..) | Figure::Star { .. }, _) => Some(false),
        Geometry::Leaf(Figure::Curve(..) | Figure::Text(_), _) => Some(true),
        Geometry::Leaf(Figure::Stroke(Centerline::Curve(_), _), _)
        | Geometry::Offset { .. }
        | Geometry::Smooth { .. } => None,
        Geometry::Leaf(Figure::Box(shape), _) if shape.radius == 0.0 => Some(false),
        Geometry::Leaf(_, own) => Some(similarity_scale(then * *own).is_none()),
        Geometry::Boolean(_, operands) => {
            deeper(|| operands.iter().try_fold(false, |any, operand| Some(any | needs_fit(operand, then)?)))
        }
    }
}

/// Adds the leaves of a region after `then`, which [`needs_fit`] has accepted. `None` declines.
pub fn stack_curves(stack: &mut CurvedStack, geometry: &Geometry, then: Affine, stop: &Stop) -> Option<LeafTree> {
    let first = stack.leaf_count();
    match geometry {
        Geometry::Leaf(Figure::Text(text), own) => {
            let transform = then * *own;
            for (glyph, at) in text.iter().filter(|(glyph, _)| !glyph.is_blank) {
                let bounds = transform.transform_rect_bbox(glyph.bounds + at);
                if !bounds.is_finite() || bounds.overlaps(stack.frame()) {
                    add_figure(stack, &glyph.figure(), transform * Affine::translate(at), stop)?;
                }
            }
        }
        Geometry::Leaf(figure, own) => add_figure(stack, figure, then * *own, stop)?,
        Geometry::Boolean(operation, operands) => {
            let trees = operands.iter().map(|operand| deeper(|| stack_curves(stack, operand, then, stop)));
            let trees = trees.collect::<Option<Vec<_>>>()?;
            if *operation != Boolean::Union || trees.iter().any(|tree| matches!(tree, LeafTree::Boolean(..))) {
                return (trees.len() <= MOST_OPERANDS).then_some(LeafTree::Boolean(*operation, trees));
            }
        }
        _ => {}
    }
    Some(LeafTree::Union(first..stack.leaf_count()))
}

fn add_figure(stack: &mut CurvedStack, figure: &Figure, transform: Affine, stop: &Stop) -> Option<()> {
    let is_dashed = matches!(figure, Figure::Stroke(_, style) if !style.dash.is_empty());
    let is_short = figure.vertex_count() <= if matches!(figure, Figure::Stroke(..)) { 64 } else { MOST_VERTICES };
    (is_short && !is_dashed && stack.curves.len() < MOST_CURVES).then_some(())?;
    let (_, rule) = trace(figure, transform, Fit::new(PLANE), Monotones(&mut stack.curves), stop).ok()?;
    let is_simple = match *figure {
        Figure::Curve(Curve::Path(path), fill, Some(prepared)) => {
            prepared.outlines(path, fill, stop).is_some_and(|own| own.is_simple)
        }
        _ => figure.is_one_simple_contour(),
    };
    stack.end_leaf(rule == Winding::EvenOdd, is_simple)
}
