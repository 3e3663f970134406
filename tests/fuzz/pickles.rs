//! Damaged pickles, and short ones that stand for a great deal.

use std::sync::Arc;

use kurbo::{BezPath, PathEl, Point};
use sdfcanvas::base::array::{Array, Dims};
use sdfcanvas::base::color::Colors;
use sdfcanvas::geometry::{Cap, FillRule};
use sdfcanvas::output::render::Options;
use sdfcanvas::scene::shape::{Kind, Points, Shape};
use sdfcanvas::scene::{Gradient, GradientKind, Ink, Paint, Picture, Samples, Scene, Sheet};
use sdfcanvas::stored::{read_scene, read_shape, write_scene, write_shape};

use crate::assert_refused;
use crate::checks::common::{accepted, canvas, render};
use crate::checks::pickle::check;
use crate::memory::within_megabytes;

fn full<T: Copy>(axes: &[usize], value: T) -> Array<T> {
    let dims = Dims::new(axes).unwrap();
    Array::new(dims.clone(), vec![value; dims.count()]).unwrap()
}

fn leaf<const N: usize>(kind: Kind, arguments: [Array<f64>; N]) -> Shape {
    Shape::new(kind, arguments.into_iter().collect(), Default::default()).unwrap()
}

fn disc() -> Shape {
    leaf(Kind::Circle, [5.0, 5.0, 3.0].map(Array::Scalar))
}

fn sheet() -> Sheet {
    canvas(disc(), Paint::default()).unwrap().sheet().clone()
}

/// The bytes with the last `old` in them replaced.
fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).rposition(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

/// A pickled circle whose x has these axes, and this many zeros.
fn circle_with_axes(axes: &[u64], values: usize) -> Vec<u8> {
    let (version, rows, circle, arguments, dense, scalar, operands) = (1u8, 1u8, 0u8, 3u8, 1u8, (0u8, 1.0), 0u8);
    let x = (dense, axes, vec![0.0; values]);
    postcard::to_stdvec(&(version, rows, circle, arguments, x, scalar, scalar, operands)).unwrap()
}

#[test]
fn bytes_after_the_end_are_damage() {
    // Otherwise a count of calls that damage has lowered would drop draws without a word.
    let bytes = write_scene(&canvas(disc(), Paint::default()).unwrap()).unwrap();
    assert!(read_scene(&bytes).is_ok());
    assert_refused(read_scene(&[&bytes[..], &[0]].concat()), "damaged");
}

#[test]
fn a_close_is_followed_by_a_move() {
    let (start, line) = (PathEl::MoveTo(Point::ZERO), PathEl::LineTo(Point::new(4.0, 5.0)));
    let read = |next| {
        let path = BezPath::from_vec(vec![start, line, PathEl::ClosePath, next]);
        read_shape(&write_shape(&leaf(Kind::Path(path, FillRule::NonZero), [])).unwrap())
    };
    assert!(read(start).is_ok());
    assert_refused(read(line), "damaged");
    assert_refused(read(PathEl::ClosePath), "damaged");
}

#[test]
fn an_array_has_only_axes_that_numpy_could_give_it() {
    // Each operation on a shape copies its axes, so many of both would take memory by their product.
    assert!(read_shape(&circle_with_axes(&[1; 64], 1)).is_ok());
    assert_refused(read_shape(&circle_with_axes(&[1; 65], 1)), "damaged");
    assert!(read_shape(&circle_with_axes(&[0, isize::MAX as u64], 0)).is_ok());
    assert_refused(read_shape(&circle_with_axes(&[0, 1 << 63], 0)), "damaged");
}

#[test]
fn a_union_along_a_huge_axis_of_an_empty_array_is_past_the_limit() {
    let circles = read_shape(&circle_with_axes(&[0, 1 << 62], 0)).unwrap();
    let four_parts = (0..3).fold(circles, |shape, _| {
        shape.apply(Kind::Translate, [0.0; 2].map(Array::Scalar).into_iter().collect()).unwrap()
    });
    assert_refused(
        four_parts.apply(Kind::UnionAll { axis: 1, mask: Array::Scalar(true) }, Default::default()),
        "limit",
    );
}

#[test]
fn no_lists_of_a_huge_length_are_little_work() {
    // The work came to 0 by overflow, and bounds divide by it.
    let points = Points { lists: Dims::new(&[0]).unwrap(), length: (1 << 62) - 8, values: Vec::new(), starts: None };
    let shape = leaf(Kind::Polygon(Box::new(points), FillRule::NonZero), [Array::Scalar(0.0)]);
    assert!((1..100).contains(&shape.work()));
    check(&write_shape(&shape).unwrap());
}

#[test]
fn the_background_under_a_picture_is_checked() {
    let picture = Some(Arc::new(Picture { channels: 1, samples: Samples::U8(vec![7; 24 * 24]) }));
    let scene = |background| Scene::new(Sheet { picture: picture.clone(), background, ..sheet() });
    assert!(scene(Colors::TRANSPARENT).is_ok());
    // Selecting or stacking images reads their colours.
    assert_refused(scene(Colors::from_rgba(full(&[0], [0.0; 4]))), "background");
}

#[test]
fn the_search_for_a_far_boundary_ends_at_the_reach_of_a_huge_feather() {
    let far = leaf(Kind::Circle, [2.0, 2e215, 1.5].map(Array::Scalar));
    let scene = canvas(far, Paint { feather: Array::Scalar(1e140), ..Paint::default() }).unwrap();
    assert_eq!(render(&scene, Options::DEFAULT).unwrap(), [0.0; 24 * 24]);
}

#[test]
fn the_tip_of_a_huge_ellipse_is_not_fitted_finer_than_its_rounding() {
    let mut scene = Scene::new(Sheet { extent: [0.0, 24.0, -2.3999999999999992e-178, 0.0], ..sheet() }).unwrap();
    scene.draw(leaf(Kind::Circle, [9.0, 10.0, 10.0].map(Array::Scalar)), Paint::default()).unwrap();
    within_megabytes(16, || accepted(render(&scene, Options::DEFAULT)));
}

#[test]
fn a_curve_whose_squares_overflow_is_not_halved_for_ever() {
    // The band brings all of the ellipse into view.
    let ellipse = leaf(Kind::Ellipse, [0.0, 0.0, 1e170, 2e170, 0.0].map(Array::Scalar));
    let paint = Paint { stroke: Paint::default().fill, stroke_width: Array::Scalar(1e171), ..Paint::default() };
    assert_refused(within_megabytes(16, || render(&canvas(ellipse, paint)?, Options::DEFAULT)), "overflow");
}

#[test]
fn a_round_cap_whose_place_overflows_is_refused() {
    let line = leaf(Kind::Line(Cap::Round), [3e294, 4.0, f64::MIN, 0.0, 3.0].map(Array::Scalar));
    assert_refused(canvas(line, Paint::default()).and_then(|scene| render(&scene, Options::DEFAULT)), "overflow");
}

/// Four arrays of 100 along these axes broadcast to the limit of 100 million elements.
fn along<T: Copy>(axis: usize, values: impl Fn(usize) -> T) -> Array<T> {
    let axes: Vec<_> = (0..4).map(|each| if each == axis { 100 } else { 1 }).collect();
    Array::new(Dims::new(&axes).unwrap(), (0..100).map(values).collect()).unwrap()
}

/// Reads 200 calls of 100 million elements, first whole and then with the very last opacity damaged.
fn read_huge_calls(x: Array<f64>, paint: Paint, draws: u64) {
    let shape = leaf(Kind::Circle, [x, along(1, |_| 1.0), along(2, |_| 1.0)]);
    let paint = Paint { opacity: along(3, |_| 0.75), ..paint };
    within_megabytes(16, || {
        let mut scene = Scene::new(Sheet { batch: Some(100), ..sheet() }).unwrap();
        (0..200).for_each(|_| scene.draw(shape.clone(), paint.clone()).unwrap());
        let bytes = write_scene(&scene).unwrap();
        assert_eq!(read_scene(&bytes).unwrap().draw_count(), 200 * draws);
        let damaged = replaced(&bytes, &0.75f64.to_le_bytes(), &f64::NAN.to_le_bytes());
        assert_refused(read_scene(&damaged), "opacity[0, 0, 0, 99]");
    });
}

#[test]
fn huge_calls_with_where_are_read_by_their_arrays() {
    let x = along(0, |at| if at == 7 { f64::NAN } else { 1.0 });
    read_huge_calls(x, Paint { mask: along(0, |at| at != 7), ..Paint::default() }, 99_000_000);
}

#[test]
fn huge_calls_with_a_gradient_are_read_by_their_arrays() {
    let (arguments, stops) = ((0..4).map(|axis| along(axis, |at| at as f64)).collect(), full(&[2], 0.5));
    let colors = Colors::from_rgba(full(&[2], [2.0, 0.0, 0.0, 1.0]));
    let fill = Some(Ink::Gradient(Gradient::new(GradientKind::Linear, arguments, colors, stops).unwrap().into()));
    read_huge_calls(along(0, |_| 1.0), Paint { fill, ..Paint::default() }, 100_000_000);
}

#[test]
fn huge_calls_with_images_are_read_by_their_arrays() {
    let image = Some(along(2, |at| at as f64));
    read_huge_calls(along(0, |_| 1.0), Paint { image, ..Paint::default() }, 100_000_000);
}
