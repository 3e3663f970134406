//! Warnings for calls that are valid, but hardly what their authors meant.
//!
//! Each check starts from the arrays' shapes, so that other calls do not pay for a look at their values.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use super::keywords::Keywords;
use crate::base::array::{Array, Dims};
use crate::base::color::Colors;
use crate::python::convert::Any;
use crate::python::runtime::errors::warn;
use crate::scene::shape::{Kind, Shape};
use crate::scene::{Blend, Call, Ink, Paint};

pub fn check_call(py: Python, call: &Call, batch: Option<usize>, options: Option<&Keywords>) -> PyResult<()> {
    if let (Kind::Line(_) | Kind::Arc(_) | Kind::Stroke { .. }, Some(options)) = (call.shape.kind(), options)
        && options.contains("stroke_width")?
        && !options.contains("stroke")?
    {
        return warn(py, "stroke_width= has no effect without stroke=; for the thickness of a line, pass width=");
    }
    // With `image=`, no axis is the image's.
    let images = batch.filter(|_| call.paint.image.is_none());
    if call.draws == 0 || (call.dims.count() == 1 && !matches!(images, Some(3 | 4))) {
        return Ok(());
    }
    let draws = &call.dims;
    for (name, ink) in call.paint.inks() {
        if let (Ink::Colors(colors), Some(options)) = (ink, options)
            && could_be_greys(colors, images, draws)
            && let Some(given) = options.get_item(name)?
        {
            check_one_color(name, &given, colors, images, draws)?;
        }
    }
    repeats(call, usize::from(images.is_some()))
        .or_else(|| values_for_parts(call, usize::from(images.is_some())))
        .or_else(|| shared_keypoints(call))
        .map_or(Ok(()), |message| warn(py, &message))
}

fn could_be_greys(colors: &Colors, images: Option<usize>, draws: &Dims) -> bool {
    colors.dims().rank() == 0 && [images, draws.axes().last().copied()].iter().any(|count| matches!(count, Some(3 | 4)))
}

/// Three or four numbers are one colour, also where there are as many images or draws to take one each.
///
/// A tuple is how a colour is written. So is a list of valid channels, and an array of them unless it matches a batch.
pub fn check_one_color(name: &str, given: &Any, colors: &Colors, images: Option<usize>, draws: &Dims) -> PyResult<()> {
    if !could_be_greys(colors, images, draws) || given.is_instance_of::<PyTuple>() || given.is_instance_of::<PyString>()
    {
        return Ok(());
    }
    let Ok(count) = given.len() else { return Ok(()) };
    let is_odd = !colors.all_in_range() || given.hasattr("iloc")?;
    // On a batch, all arguments must have as many axes.
    let more_axes = if images.is_some() { draws.rank().saturating_sub(1) } else { 0 };
    let (each, index) = match (images == Some(count), draws.axes().last() == Some(&count)) {
        (true, _) if is_odd || !given.is_instance_of::<PyList>() => {
            ("image", format!(":{}", ", None".repeat(more_axes)))
        }
        (_, true) if is_odd => ("draw", format!("{}:", "None, ".repeat(more_axes))),
        _ => return Ok(()),
    };
    let greys = if more_axes == 0 { "values".into() } else { format!("np.asarray(values)[{index}]") };
    let message = format!(
        "{name} has {count} numbers, which are read as one colour for all {count} {each}s; for one grey per {each}, \
         write sc.gray({greys}), or for a single colour, write tuple(values)"
    );
    warn(given.py(), &message)
}

/// OpenCV's contours are (P, 1, 2), which reads as P lists of one point.
pub fn check_points(py: Python, kind: &Kind, dots_may_be_meant: bool) -> PyResult<()> {
    let Some(points) =
        kind.points().filter(|points| points.length == 1 && points.starts.is_none() && !dots_may_be_meant)
    else {
        return Ok(());
    };
    let Some(&count @ 2..) = points.lists.axes().last() else { return Ok(()) };
    let mended = if points.lists.count() == count { "reshape(-1, 2)" } else { "squeeze(-2)" };
    let message = format!(
        "the shape of points ends in ({count}, 1, 2), which is read as {count} lists of one point each; for an OpenCV \
         contour, write points.{mended}"
    );
    warn(py, &message)
}

/// What to say if a point for each draw reads as many points that all draws share.
fn shared_keypoints(Call { paint, dims, .. }: &Call) -> Option<String> {
    let points = paint.keypoints.as_ref().filter(|points| points.lists.rank() == 0 && paint.group.is_none())?;
    (points.length > 1 && dims.axes() == [points.length]).then(|| {
        format!(
            "keypoints has shape ({0}, 2), so each of the {0} draws gets all {0} points; for one point per draw, \
             write keypoints[:, None]",
            points.length
        )
    })
}

/// The length that an argument has along an axis of the broadcast.
fn length_along(own: &Dims, whole: &Dims, axis: usize) -> usize {
    (axis + own.rank()).checked_sub(whole.rank()).map_or(1, |own_axis| own.axes()[own_axis])
}

/// What to say if draws of the call hide each other wholly. Axes before `first_axis` run over images.
fn repeats(call: &Call, first_axis: usize) -> Option<String> {
    let Call { shape, paint, dims, .. } = call;
    if shape.dims().count() == dims.count() && !matches!(shape.kind(), Kind::Stroke { .. }) {
        return None;
    }
    let varies = |own: &Dims, axis| length_along(own, dims, axis) > 1;
    // These make the draws of one shape differ in what they cover.
    let reach = [paint.stroke_width.dims(), paint.feather.dims(), paint.blur.dims(), paint.mask.dims()];
    let reach = reach.into_iter().chain(paint.image.iter().map(Array::dims)).chain(paint.clip.iter().map(Shape::dims));
    let mut axes =
        (first_axis..dims.rank()).filter(|&axis| varies(dims, axis) && !reach.clone().any(|own| varies(own, axis)));
    let repeated: Vec<_> = axes.clone().filter(|&axis| !varies(shape.dims(), axis)).collect();
    let count: usize = repeated.iter().map(|&axis| dims.axes()[axis]).product();
    let spanned = |own: &Dims| repeated.iter().filter(|&&axis| varies(own, axis)).count();
    if let Some((name, ink)) = paint.inks().find(|(_, ink)| matches!(ink, Ink::Colors(_)) && spanned(ink.dims()) >= 2) {
        return Some(format!(
            "{name} has colours of shape {}, so one shape is drawn {count} times, each in one flat colour. To paint \
             the shape with an image, write {name}=sc.Texture(image). To draw over an image, use \
             sc.Canvas.from_array(image)",
            ink.dims()
        ));
    }
    if let Some((name, _)) = paint.dims().find(|(_, own)| spanned(own) > 0) {
        return (is_opaque(paint) && values_for_parts(call, first_axis).is_none()).then(|| {
            format!(
                "{name} has {count} values for one shape, which is drawn {count} times in one place, so only the top \
                 one shows; give each value a shape of its own (for GeoJSON, with sc.geometries(features))"
            )
        });
    }
    let count = dims.axes()[axes.find(|&axis| widths_hide_each_other(call, axis))?];
    is_opaque(paint).then(|| {
        format!(
            "width has {count} values for one line, which is drawn {count} times in one place, so only the widest \
             shows; for a width at each point, draw {SEGMENTS}, (width[:-1] + width[1:]) / 2, \
             cap=\"round\").union_all()"
        )
    })
}

/// The start of the code for a polyline's segments.
const SEGMENTS: &str = "sc.Line(x[:-1], y[:-1], x[1:], y[1:]";

/// What to say if one argument alone has a value for each corner, side or point of a shape, and so repeats the shape.
fn values_for_parts(Call { shape, paint, dims, .. }: &Call, first_axis: usize) -> Option<String> {
    let kind = shape.kind();
    let (parts, what) = match (kind, shape.arguments()) {
        (Kind::Box | Kind::BoxFromCorners, _) => (4, "corner or side"),
        (Kind::RegularPolygon, &[_, _, _, Array::Scalar(sides), ..]) => (sides as usize, "corner or side"),
        (Kind::Star, &[_, _, _, _, Array::Scalar(points), _]) => (points as usize, "point"),
        (Kind::Polygon(..), _) => (kind.points()?.length, "corner or side"),
        (Kind::Stroke { .. }, _) => (kind.points()?.length, "point or segment"),
        _ => return None,
    };
    let is_line = matches!(kind, Kind::Stroke { .. });
    let has_as_many = |count: usize| count > 1 && (count == parts || (is_line && count + 1 == parts));
    let arguments =
        kind.parameters().iter().zip(shape.arguments()).map(|(parameter, array)| (parameter.0, array.dims()));
    let all = || arguments.clone().chain(kind.points().map(|points| ("points", &points.lists))).chain(paint.dims());
    // Adding draws up in one place has its uses.
    let mut axes =
        (first_axis..dims.rank()).filter(|&axis| has_as_many(dims.axes()[axis]) && paint.blend != Blend::Add);
    let (name, count) = axes.find_map(|axis| {
        let mut varying = all().filter(|(_, own)| length_along(own, dims, axis) > 1);
        let (name, _) = varying.next().filter(|_| varying.next().is_none())?;
        let is_for_parts =
            matches!(name, "corner_radius" | "inner_radius" | "stroke_width" | "opacity" | "fill" | "stroke");
        is_for_parts.then_some((name, dims.axes()[axis]))
    })?;
    let advice = match name {
        // Butt caps hardly overlap, so they lay down the line's own ink.
        "opacity" | "fill" if is_line => format!(
            "for one per segment, draw {SEGMENTS}, width) with {name}={name}{}",
            if count == parts { "[:-1]" } else { "" }
        ),
        _ => "pass one value".into(),
    };
    Some(format!(
        "{name} has {count} values for one shape, which is drawn {count} times in one place, and does not give a value \
         to each {what}; {advice}"
    ))
}

/// Whether one line is stroked with several widths along this axis, and not as a road's casing is: narrower on wider,
/// in another colour.
fn widths_hide_each_other(Call { shape, paint, dims, .. }: &Call, axis: usize) -> bool {
    let (Kind::Stroke { .. }, [lengths, width, rest @ ..]) = (shape.kind(), shape.arguments()) else { return false };
    let varies = |own: &Dims| length_along(own, dims, axis) > 1;
    let line = rest.iter().chain([lengths]).map(Array::dims).chain(shape.kind().points().map(|points| &points.lists));
    if { line }.any(varies) || varies(paint.z.dims()) {
        return false;
    }
    let stride: usize = dims.axes()[axis + 1..].iter().product();
    let mut widths = (0..dims.axes()[axis]).map(|index| width.at(dims, index * stride));
    let top = widths.next_back().unwrap_or_default();
    widths.all(|under| under <= top) || !paint.dims().any(|(_, own)| varies(own))
}

fn is_opaque(paint: &Paint) -> bool {
    paint.blend == Blend::Normal
        && paint.opacity.values().iter().all(|&opacity| opacity == 1.0)
        && paint.feather.values().iter().chain(paint.blur.values()).all(|&softness| softness == 0.0)
        && paint.inks().all(|(_, ink)| ink.is_opaque())
}
