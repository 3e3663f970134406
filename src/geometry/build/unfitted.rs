//! Puts regions on a [`CurvedStack`], with their curves as they are.

use kurbo::{Affine, Rect};

use crate::base::runtime::{Stop, deeper};
use crate::geometry::boolean::{CurvedStack, LeafTree, PLANE, Winding};
use crate::geometry::curve::{Curve, Fit, Moments, MonotoneCurve, bounding_box, similarity_scale};
use crate::geometry::offset::{Frame, Offsetter};
use crate::geometry::region::{Boolean, Centerline, Corners, Figure, Geometry, Join};
use crate::geometry::trace::{Links, Monotones, Paper, Pen, trace};

/// A stack takes no more curves, no figure of more vertices, and no more operands that are booleans themselves.
const MOST_CURVES: usize = 1 << 19;
const MOST_VERTICES: usize = 256;
const MOST_OPERANDS: usize = 32;

/// Starts a stack anew with some regions after `then`, from the top down. `None` declines.
pub fn stack_regions<'a>(
    stack: &mut CurvedStack,
    regions: impl IntoIterator<Item = &'a Geometry<'a>>,
    then: Affine,
    frame: Rect,
    stop: &Stop,
) -> Option<()> {
    stack.restart(Some(frame).filter(Rect::is_finite)?);
    let mut regions = regions.into_iter();
    regions.try_for_each(|region| stack_curves(stack, region, then, stop).map(|tree| stack.regions.push(tree)))
}

/// Contours that wind once round what a region has within `view`, after `then`. `None` declines.
pub fn curved_contours(geometry: &Geometry, then: Affine, view: Rect, stop: &Stop) -> Option<Vec<Vec<MonotoneCurve>>> {
    let regions = match geometry {
        Geometry::Boolean(Boolean::Union, operands) => operands,
        _ => std::slice::from_ref(geometry),
    };
    let mut stack = CurvedStack::default();
    stack_regions(&mut stack, regions, then, view, stop)?;
    stack.contours(stop)
}

/// Draws the curve at a signed distance from some contours, as [`Offsetter::draw`] does. `None` declines.
pub fn draw_beside(contours: &[Vec<MonotoneCurve>], distance: f64, pen: &mut Pen<impl Paper>) -> Option<()> {
    contours.iter().flatten().all(|own| !own.curve.is_parallel()).then_some(())?;
    // Nothing is left inside a contour that is narrower than the pen, and its parallel would not show that.
    let is_gone = |contour: &[MonotoneCurve]| {
        let mut moments = Moments::default();
        bounding_box(contour.iter().map(|own| &own.chord)).size().min_side() <= 2.0 * distance.abs() && {
            contour.iter().for_each(|curve| moments.add_curve(curve));
            (moments.area() > 0.0) == (distance < 0.0)
        }
    };
    let links = contours.iter().filter(|contour| !is_gone(contour)).map(|contour| {
        let mut pen = Pen::new(Affine::IDENTITY, Links::default());
        pen.move_to(contour[0].chord.from);
        pen.follow(contour);
        pen.paper.links
    });
    Offsetter::of_links(links.filter(|links| !links.is_empty()).collect()).draw(distance, pen);
    Some(())
}

/// Whether the edges of a region would have to be fitted after `then`. `None` if no stack can take it.
pub fn needs_fit(geometry: &Geometry, then: Affine) -> Option<bool> {
    match geometry {
        Geometry::Empty | Geometry::Leaf(Figure::Polygon(..) | Figure::Star { .. }, _) => Some(false),
        Geometry::Leaf(Figure::Curve(..) | Figure::Text(_) | Figure::Stroke(Centerline::Curve(_), _), _) => Some(true),
        Geometry::Offset { base, corners: Corners { join: Join::Round, .. }, transform, .. } => {
            deeper(|| Some(needs_fit(base, Affine::IDENTITY)? | similarity_scale(then * *transform).is_none()))
        }
        Geometry::Offset { .. } | Geometry::Smooth { .. } => None,
        Geometry::Leaf(Figure::Box(shape), _) if shape.radius == 0.0 => Some(false),
        Geometry::Leaf(_, own) => Some(similarity_scale(then * *own).is_none()),
        Geometry::Boolean(_, operands) => {
            deeper(|| operands.iter().try_fold(false, |any, operand| Some(any | needs_fit(operand, then)?)))
        }
    }
}

/// Adds the leaves of a region after `then`. `None` declines.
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
        &Geometry::Offset { ref base, inner, outer, corners: Corners { join: Join::Round, .. }, transform } => {
            let frame = Frame::new(then * transform, stack.frame(), outer.abs().max(inner.map_or(0.0, f64::abs)));
            let mut contours = None;
            let mut grown = |distance: f64| {
                if let Some(own) = base.offset_in_closed_form(distance, Corners::ROUND) {
                    return stack_curves(stack, &own, then * transform, stop);
                } else if distance == 0.0 {
                    return stack_curves(stack, base, then * transform, stop);
                }
                let contours =
                    contours.get_or_insert_with(|| curved_contours(base, frame.into, frame.surroundings, stop));
                let (first, mut pen) = (stack.leaf_count(), Pen::new(frame.back, Monotones::new(&mut stack.curves)));
                draw_beside(contours.as_ref()?, distance * frame.scale, &mut pen)?;
                pen.close();
                pen.paper.finish();
                let sense = (pen.sense() * distance.signum()) as i32;
                stack.end_leaf((Winding::Positive, sense), false).map(|()| LeafTree::Union(first..stack.leaf_count()))
            };
            return deeper(|| match inner {
                Some(inner) => Some(LeafTree::Boolean(Boolean::Subtract, vec![grown(outer)?, grown(inner)?])),
                None => grown(outer),
            });
        }
        Geometry::Offset { .. } | Geometry::Smooth { .. } => return None,
        Geometry::Empty => {}
    }
    Some(LeafTree::Union(first..stack.leaf_count()))
}

fn add_figure(stack: &mut CurvedStack, figure: &Figure, transform: Affine, stop: &Stop) -> Option<()> {
    let is_dashed = matches!(figure, Figure::Stroke(_, style) if !style.dash.is_empty());
    let is_short = figure.vertex_count() <= if matches!(figure, Figure::Stroke(..)) { 64 } else { MOST_VERTICES };
    (is_short && !is_dashed && stack.curves.len() < MOST_CURVES).then_some(())?;
    let (mut pen, rule) = trace(figure, transform, Fit::new(PLANE), Monotones::new(&mut stack.curves), stop).ok()?;
    pen.paper.finish();
    let is_simple = match *figure {
        Figure::Curve(Curve::Path(path), fill, Some(prepared)) => {
            prepared.outlines(path, fill, stop).is_some_and(|own| own.is_simple)
        }
        _ => figure.is_one_simple_contour(),
    };
    stack.end_leaf((if rule == Winding::EvenOdd { rule } else { Winding::NonZero }, 1), is_simple)
}
