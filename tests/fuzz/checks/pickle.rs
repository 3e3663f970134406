//! Any bytes are refused with a `ValueError`, or give something that pickles again and can be used.

use sdfcanvas::base::array::Array;
use sdfcanvas::base::error::Result;
use sdfcanvas::base::runtime::Stop;
use sdfcanvas::geometry::{Align, FillRule, Geometry};
use sdfcanvas::output::measure;
use sdfcanvas::output::render::Options;
use sdfcanvas::records::{Antialias, Seamless};
use sdfcanvas::scene::shape::{Kind, Shape, parse_path_data};
use sdfcanvas::scene::{Gradient, Ink, Objects, Paint, Scene};
use sdfcanvas::stored;

use super::common::{accepted, canvas, has_slow_part, render};

/// What is larger than these is only read and written, since it may be slow by right.
const MAX_ELEMENTS: usize = 64;
const MAX_IMAGES: usize = 4;
const MAX_SIDE: usize = 128;
const MAX_WORK: u64 = 20_000;

pub fn check(input: &[u8]) {
    // The input has no room for options, so its sum chooses them.
    let sum = input.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte));
    let options = options(sum % 8);
    if let Some(scene) = round_trip(input, stored::read_scene, stored::write_scene) {
        use_scene(&scene, options.clone());
    }
    if let Some(shape) = round_trip(input, stored::read_shape, stored::write_shape) {
        use_shape(shape, paint(sum / 8 % 8), options.clone());
    }
    if let Some(gradient) = round_trip(input, stored::read_gradient, stored::write_gradient) {
        use_gradient(gradient, options);
    }
}

fn options(choice: u8) -> Options {
    match choice {
        0 => Options { antialias: Antialias::Off, ..Options::DEFAULT },
        1 => Options { antialias: Antialias::Linear, ..Options::DEFAULT },
        2 => Options { seamless: Seamless::Always, ..Options::DEFAULT },
        3 => Options { blur: Array::Scalar(4.0), ..Options::DEFAULT },
        _ => Options::DEFAULT,
    }
}

fn paint(choice: u8) -> Paint {
    match choice {
        0 => Paint { stroke: Paint::default().fill, stroke_align: Align::Center, ..Paint::default() },
        1 => Paint { feather: Array::Scalar(1.5), ..Paint::default() },
        _ => Paint::default(),
    }
}

/// The first writing may differ from the input, which can hold unused rows and padded integers.
fn round_trip<T>(input: &[u8], read: fn(&[u8]) -> Result<T>, write: fn(&T) -> Result<Vec<u8>>) -> Option<T> {
    let value = accepted(read(input))?;
    let bytes = write(&value).unwrap();
    assert_eq!(write(&read(&bytes).unwrap()).unwrap(), bytes);
    Some(value)
}

fn is_small(shape: &Shape) -> bool {
    let count = shape.dims().count();
    count <= MAX_ELEMENTS && shape.work().saturating_mul(count as u64) <= MAX_WORK && !any_element(shape, has_slow_part)
}

fn any_element(shape: &Shape, test: fn(&Geometry) -> bool) -> bool {
    (0..shape.dims().count()).any(|element| shape.check(element).is_ok() && test(&shape.element(element)))
}

fn use_scene(scene: &Scene, options: Options) {
    let sheet = scene.sheet();
    if !scene.calls().iter().all(|call| call.dims.count() <= MAX_ELEMENTS && is_small(&call.shape)) {
        return;
    }
    if let Some(last) = sheet.batch.and_then(|images| (images as u32).checked_sub(1)) {
        let (single, twice) = (scene.select(&[last], true).unwrap(), scene.select(&[last, last], false).unwrap());
        assert_eq!(twice.draw_count(), 2 * single.draw_count());
    } else if sheet.batch.is_none() {
        let both = Scene::stack(&[scene.clone().into(), scene.clone().into()]).unwrap();
        assert_eq!(both.draw_count(), 2 * scene.draw_count());
    }
    if sheet.images() <= MAX_IMAGES && sheet.width.max(sheet.height) <= MAX_SIDE && scene.work() <= MAX_WORK {
        assert!(Objects::new(scene).unwrap().rows.len() as u64 <= scene.draw_count());
        accepted(render(scene, options.clone()));
    }
}

fn use_shape(shape: Shape, paint: Paint, options: Options) {
    if !is_small(&shape) {
        return;
    }
    accepted(measure::all_bounds(&shape, &Stop::for_new_job(), &mut vec![[0.0; 4]; shape.dims().count()]));
    if let Some(scene) = accepted(canvas(shape, paint)) {
        use_scene(&scene, options.clone());
    }
}

fn use_gradient(gradient: Gradient, options: Options) {
    let triangle = parse_path_data("M2 2H22L9 21Z").unwrap();
    let shape = Shape::new(Kind::Path(triangle, FillRule::NonZero), Default::default(), Default::default()).unwrap();
    let paint = Paint { fill: Some(Ink::Gradient(gradient.into())), ..Paint::default() };
    if let Some(scene) = accepted(canvas(shape, paint)) {
        use_scene(&scene, options.clone());
    }
}
