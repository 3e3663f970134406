//! Puts regions on a [`CurvedStack`], with their curves as they are.

use kurbo::{Affine, Rect};

use crate::base::runtime::{Stop, deeper};
use crate::geometry::boolean::{Csg, CurvedStack, LeafTree, Outline, PLANE, Winding, is_sliver};
use crate::geometry::curve::{Curve, Fit, MonotoneCurve, similarity_scale};
use crate::geometry::region::{Boolean, Centerline, Figure, Geometry};
use crate::geometry::trace::{Edges, Monotones, Paper, Pen, trace};

/// A stack takes no more curves, no figure of more vertices, and no more operands that are booleans themselves.
const MOST_CURVES: usize = 1 << 19;
const MOST_VERTICES: usize = 256;
const MOST_OPERANDS: usize = 32;

/// Starts a stack anew with some regions after `then`, from the top down. `None` declines, also if none needs a fit.
pub fn stack_regions(
    stack: &mut CurvedStack,
    regions: &[Geometry],
    then: Affine,
    frame: Rect,
    stop: &Stop,
) -> Option<()> {
    regions.iter().try_fold(false, |any, own| Some(any | needs_fit(own, then)?)).filter(|&any| any)?;
    stack.restart(frame);
    regions.iter().try_for_each(|region| stack_curves(stack, region, then, stop).map(|tree| stack.regions.push(tree)))
}

/// The outline of what a region has within the fit's view. Only the curves that are part of it are fitted, and their
/// crossings are exact. `None` declines.
pub fn exact_outline(geometry: &Geometry, then: Affine, fit: Fit, stop: &Stop) -> Option<Outline> {
    let regions = match geometry {
        Geometry::Leaf(figure, _) if figure.is_one_simple_contour() => return None,
        Geometry::Boolean(Boolean::Union, operands) => operands,
        _ => std::slice::from_ref(geometry),
    };
    let mut stack = CurvedStack::default();
    stack_regions(&mut stack, regions, then, fit.view, stop)?;
    let contours = stack.contours(stop)?.into_iter().map(|contour| {
        let mut pen = Pen::new(Affine::IDENTITY, Edges::new(Fit { lever: f64::INFINITY, ..fit }, 6 * contour.len()));
        pen.move_to(contour[0].chord.from);
        for curve @ &MonotoneCurve { chord, is_segment, .. } in &contour {
            if is_segment { pen.arc_to(chord.to, chord.curvature) } else { Edges::curve(&mut pen, curve, chord.to) }
        }
        let Csg::Leaf(leaf) = stop.check().and_then(|()| pen.finish(Winding::Simple, false)).ok()? else { return None };
        Some(leaf.edges).filter(|edges| !is_sliver(edges, 2.0 * fit.tolerance))
    });
    contours.collect::<Option<_>>().map(Outline)
}

/// Whether the edges of a region would have to be fitted after `then`. `None` if no stack can take it.
fn needs_fit(geometry: &Geometry, then: Affine) -> Option<bool> {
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
fn stack_curves(stack: &mut CurvedStack, geometry: &Geometry, then: Affine, stop: &Stop) -> Option<LeafTree> {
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
    let (_, rule) = trace(figure, transform, Fit::new(PLANE), Monotones::new(&mut stack.curves), stop).ok()?;
    let is_simple = match *figure {
        Figure::Curve(Curve::Path(path), fill, Some(prepared)) => {
            prepared.outlines(path, fill, stop).is_some_and(|own| own.is_simple)
        }
        _ => figure.is_one_simple_contour(),
    };
    stack.end_leaf(rule == Winding::EvenOdd, is_simple)
}
