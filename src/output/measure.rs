//! Questions about a shape that need no canvas: its area, bounds and contours, and distances from it.

use kurbo::{Affine, Point, Rect, Size};

use crate::base::array::{Array, Dims};
use crate::base::error::{Result, refuse};
use crate::base::missing::is_missing;
use crate::base::rule::{Rule, number};
use crate::base::runtime::{Stop, threads};
use crate::base::tolerance::{FINEST_CONTOUR, FIT, USUAL_CONTOUR};
use crate::geometry::{
    Builder, CurvedStack, EdgeTree, Figure, Geometry, Moments, Outline, PLANE, PathCache, Polygon, Precision,
    bounding_box, flattened, nearest_outline, needs_fit, simplified, stack_regions,
};
use crate::scene::shape::Shape;

/// With no pixels to go by, a shape is worked on at a scale where its size lies in this range.
const WORKING_SIZES: (f64, f64) = (256.0, 65536.0);
/// Its shorter side is made about this long, which a tolerance in the units of the other axis could swallow.
const WORKING_WIDTH: f64 = 64.0;
/// Distances cannot be stretched, so there a shape may be made this long. Rounding then comes to the tolerance.
const LONGEST: f64 = 1e9;
/// The working size for that, at which the fit takes a small share of it in all but the least contours.
const USUAL_LENGTH: f64 = 4096.0;
/// For its area, a shape is enlarged this much. The fit then takes a small share of the bound in its own units.
const AREA_SCALE: f64 = 64.0;
/// How many points go to a thread at a time.
const POINTS_AT_ONCE: usize = 4096;

/// The map to a working space about the middle of a region, with the region's bounds there.
///
/// `scales` gives those of x and y, for the region's size.
fn working_space(geometry: &Geometry, scales: impl FnOnce(Size) -> [f64; 2]) -> Result<Option<(Affine, Rect)>> {
    // Rounding leaves a subnormal side where a coordinate was meant to be 0.
    let is_flat = |bounds: &Rect| bounds.width().abs() < f64::MIN_POSITIVE || bounds.height().abs() < f64::MIN_POSITIVE;
    let Some(bounds) = geometry.rough_bounds(Affine::IDENTITY).filter(|bounds| !is_flat(bounds)) else {
        return Ok(None);
    };
    let [x, y] = scales(bounds.size());
    let into = Affine::scale_non_uniform(x, y) * Affine::translate(-bounds.center().to_vec2());
    if !(into.is_finite() && into.determinant().is_normal()) {
        refuse!("a shape is too large or too small to measure in float64");
    }
    Ok(Some((into, into.transform_rect_bbox(bounds).inflate(1.0, 1.0))))
}

fn natural_length(own: f64) -> f64 {
    own.clamp(WORKING_SIZES.0, WORKING_SIZES.1)
}

/// Scales that make a region `length` long or more, and wide enough. They keep circles round where they can.
fn scales(size: Size, length: f64) -> [f64; 2] {
    let even = (WORKING_WIDTH / size.min_side()).min(WORKING_SIZES.1 / size.max_side()).max(length / size.max_side());
    [size.width, size.height].map(|side| if 2.0 * side * even < WORKING_WIDTH { WORKING_WIDTH / side } else { even })
}

/// The whole boundary in a working space, and the map back from there.
fn outline(geometry: &Geometry, scales: impl FnOnce(Size) -> [f64; 2], stop: &Stop) -> Result<(Outline, Affine)> {
    let Some((into, view)) = working_space(geometry, scales)? else { return Ok(Default::default()) };
    Ok((Builder::new(view, &PathCache::default(), stop).outline(geometry, into)?, into.inverse()))
}

/// The moments in a working space, and the map back from there. They come from the curves themselves where they can.
fn moments(geometry: &Geometry, fitting: impl FnOnce(Size) -> [f64; 2], stop: &Stop) -> Result<(Moments, Affine)> {
    let (mut stack, regions) = (CurvedStack::default(), std::slice::from_ref(geometry));
    if let Ok(Some((into, view))) = working_space(geometry, |size| scales(size, USUAL_LENGTH))
        && needs_fit(geometry, into) == Some(true)
        && let Some(found) = stack_regions(&mut stack, regions, into, view, stop).and_then(|()| stack.measure(stop))
    {
        return Ok((found[0][0], into.inverse()));
    }
    outline(geometry, fitting, stop).map(|(outline, back)| (outline.moments(), back))
}

/// The area to about a millionth, which is enough to compare it with a part of itself.
pub fn rough_area(geometry: &Geometry, stop: &Stop) -> Result<f64> {
    area_at(geometry, |_| WORKING_SIZES.0, stop)
}

/// The area, worked out at a scale where the region is about as long as `length` says for its size.
fn area_at(geometry: &Geometry, length: fn(Size) -> f64, stop: &Stop) -> Result<f64> {
    match *geometry {
        Geometry::Leaf(Figure::Box(shape), transform) => {
            let notches = (4.0 - std::f64::consts::PI) * shape.radius * shape.radius;
            Ok((shape.rect.area() - notches) * transform.determinant().abs())
        }
        // Its own arcs are exact, and stretched ones would have to be fitted.
        Geometry::Leaf(figure, transform) if transform != Affine::IDENTITY => {
            Ok(area_at(&Geometry::Leaf(figure, Affine::IDENTITY), length, stop)? * transform.determinant().abs())
        }
        _ => {
            // A power of two rounds no coordinate.
            let (moments, back) =
                moments(geometry, |size| scales(size, length(size)).map(|own| own.log2().floor().exp2()), stop)?;
            Ok(moments.area() * back.determinant())
        }
    }
}

pub fn bounds(geometry: &Geometry, stop: &Stop) -> Result<Option<Rect>> {
    match geometry {
        Geometry::Leaf(Figure::Box(shape), transform) => Ok(Some(shape.bounds(*transform))),
        _ => {
            let (moments, back) = moments(geometry, |size| scales(size, natural_length(size.max_side())), stop)?;
            Ok(moments.bounds().map(|bounds| back.transform_rect_bbox(bounds)))
        }
    }
}

/// An element whose values have been checked, or `None` if it is masked.
fn checked(shape: &Shape, element: usize) -> Result<Option<Geometry<'_>>> {
    match shape.check(element) {
        Err(_) if shape.is_masked(element) => Ok(None),
        outcome => outcome.map(|()| Some(shape.element(element))),
    }
}

/// Fills `out` with what `measure` gives for each element. It gets `None` for a masked one.
fn measure_all<T: Send>(
    shape: &Shape,
    stop: &Stop,
    out: &mut [T],
    measure: impl Fn(Option<Geometry>) -> Result<T> + Sync,
) -> Result<()> {
    let together = (4096 / shape.work() as usize).max(1);
    threads::try_map(out.chunks_mut(together).enumerate().collect(), |(chunk, rows)| {
        (chunk * together..).zip(rows).try_for_each(|(element, row)| {
            *row = measure(checked(shape, element)?)?;
            stop.check()
        })
    })
    .map(drop)
}

/// Each element's x0, y0, x1 and y1; NaN for an empty or a masked one.
pub fn all_bounds(shape: &Shape, stop: &Stop, out: &mut [[f64; 4]]) -> Result<()> {
    measure_all(shape, stop, out, |geometry| {
        Ok(bounds(&geometry.unwrap_or(Geometry::Empty), stop)?.map_or([f64::NAN; 4], |r| [r.x0, r.y0, r.x1, r.y1]))
    })
}

/// Each element's area; NaN for a masked one.
pub fn all_areas(shape: &Shape, stop: &Stop, out: &mut [f64]) -> Result<()> {
    let length = |size: Size| (AREA_SCALE * size.max_side()).clamp(USUAL_LENGTH, WORKING_SIZES.1);
    measure_all(shape, stop, out, |geometry| geometry.map_or(Ok(f64::NAN), |own| area_at(&own, length, stop)))
}

pub fn contours(shape: &Shape, tolerance: Option<f64>, stop: &Stop) -> Result<Vec<Polygon>> {
    if shape.dims().count() != 1 {
        refuse!(
            "contours needs one shape, not an array of shapes with shape {}; index it, or merge it with union_all()",
            shape.dims()
        );
    }
    if let Some(tolerance) = tolerance.filter(|tolerance| !(*tolerance > 0.0 && tolerance.is_finite())) {
        refuse!("tolerance must be finite and positive, not {}", number(tolerance));
    }
    let geometry = checked(shape, 0)?.unwrap_or(Geometry::Empty);
    let size = geometry.rough_bounds(Affine::IDENTITY).map_or(0.0, |bounds| bounds.size().max_side());
    if let Some(tolerance) = tolerance.filter(|&tolerance| tolerance < FINEST_CONTOUR * size) {
        refuse!("tolerance must be at least {FINEST_CONTOUR:e} times the shape's size, not {}", number(tolerance));
    }
    // Fitting takes a small share of the tolerance, since offsets and fillets each add its error again.
    let length = tolerance.map_or(USUAL_LENGTH, |tolerance| (50.0 * FIT * size / tolerance).max(natural_length(size)));
    let (outline, back) = outline(&geometry, |size| scales(size, length), stop)?;
    let [per_x, _, _, per_y, ..] = back.as_coeffs();
    let polygons = outline.0.iter().map(|contour| {
        let own = bounding_box(contour);
        let (x, y) =
            tolerance.map_or((own.size() * USUAL_CONTOUR).into(), |tolerance| (tolerance / per_x, tolerance / per_y));
        // In these units the tolerance is 1.
        let units = Affine::translate(own.origin().to_vec2()) * Affine::scale_non_uniform(x, y);
        let (into, out) = (units.inverse(), back * units);
        let fine: Polygon = flattened(contour, 0.1 * x.min(y).max(FIT)).into_iter().map(|point| into * point).collect();
        simplified(&fine, 0.7).into_iter().map(|point| out * point).collect()
    });
    Ok(polygons.collect())
}

/// The signed distance at each element of `dims`, to which the shape and the points broadcast. NaN where any is masked.
pub fn distances(shape: &Shape, [x, y]: [&Array<f64>; 2], dims: &Dims, stop: &Stop, out: &mut [f64]) -> Result<()> {
    if let Err(error) = Rule::Finite.check_all("x", x).and_then(|()| Rule::Finite.check_all("y", y)) {
        if ![x, y].iter().any(|array| array.values().iter().copied().any(is_missing)) {
            return Err(error);
        }
        let [some_x, some_y] = [x, y].map(|array| array.map(|value| if is_missing(value) { 0.0 } else { value }));
        distances(shape, [&some_x, &some_y], dims, stop, out)?;
        let is_masked = |at| is_missing(x.at(dims, at)) || is_missing(y.at(dims, at));
        out.iter_mut().enumerate().filter(|(at, _)| is_masked(*at)).for_each(|(_, distance)| *distance = f64::NAN);
        return Ok(());
    }
    let point = |at: u32| Point::new(x.at(dims, at as usize), y.at(dims, at as usize));
    let element = |at: u32| shape.dims().source(dims, at as usize);
    let mut order: Vec<u32> = (0..out.len() as u32).collect();
    order.sort_by_key(|&at| element(at));
    let mut sorted = vec![f64::NAN; out.len()];
    let each = (out.len() / shape.dims().count().max(1)).max(1);
    let together = each * (POINTS_AT_ONCE / (each + shape.work() as usize)).max(1);
    threads::try_map(order.chunks(together).zip(sorted.chunks_mut(together)).collect(), |(positions, found)| {
        positions.chunks(each).zip(found.chunks_mut(each)).try_for_each(|(positions, found)| {
            let geometry = checked(shape, element(positions[0]))?;
            geometry.map_or(Ok(()), |geometry| distances_from(&geometry, positions, point, stop, found))
        })
    })?;
    order.iter().zip(sorted).for_each(|(&at, distance)| out[at as usize] = distance);
    Ok(())
}

fn distances_from(
    geometry: &Geometry,
    positions: &[u32],
    point: impl Fn(u32) -> Point + Sync,
    stop: &Stop,
    out: &mut [f64],
) -> Result<()> {
    let mut fill = |distance: &(dyn Fn(Point) -> f64 + Sync)| {
        let chunks = positions.chunks(POINTS_AT_ONCE).zip(out.chunks_mut(POINTS_AT_ONCE)).collect();
        let measure = |(positions, out): (&[u32], &mut [f64])| {
            positions.iter().zip(out).try_for_each(|(&at, out)| stop.check().map(|()| *out = distance(point(at))))
        };
        threads::try_map(chunks, measure).map(drop)
    };
    if let Some((shape, transform, scale)) = geometry.as_round_box() {
        let back = transform.inverse();
        return fill(&|point| shape.signed_distance(back * point) * scale);
    }
    let scale = |size: Size| {
        let (long, short) = (size.max_side(), size.min_side());
        [(natural_length(long) / long).max(WORKING_WIDTH / short).max(1.0).min(LONGEST / long); 2]
    };
    let Some((into, _)) = working_space(geometry, scale)? else {
        return fill(&|_| f64::INFINITY);
    };
    let start = into * point(positions[0]);
    let view = positions.iter().fold(Rect::from_points(start, start), |view, &at| view.union_pt(into * point(at)));
    let outline = nearest_outline(
        geometry,
        into,
        [view, PLANE],
        f64::INFINITY,
        Precision::of_fit(FIT),
        &PathCache::default(),
        stop,
    )?;
    let (tree, scale) = (EdgeTree::of(outline), into.as_coeffs()[0]);
    fill(&|point| tree.signed_distance(into * point) / scale)
}
