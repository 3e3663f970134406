//! The pictures that notebooks show: quick, of a modest size, and on a chequerboard.

use kurbo::Rect;

use super::export::png_file;
use super::measure;
use super::render::{self, Options, Sink};
use crate::base::array::{Array, Dims};
use crate::base::color::Colors;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::encoding::View;
use crate::engine::Engine;
use crate::geometry::Align;
use crate::scene::shape::{Arguments, Kind, Shape};
use crate::scene::{Call, Ink, Paint, Scene, Sheet};

/// One image is enlarged to at least about the first of these sides, and reduced to at most the second.
const SINGLE_SIDES: (usize, usize) = (256, 1024);
const SHEET_SIDES: (usize, usize) = (96, 128);
const SHEET_COLUMNS: usize = 6;
const SHEET_IMAGES: usize = 24;
const GAP: usize = 4;
const SHAPES_SHOWN: usize = 2000;

/// A PNG of a canvas, or of the first images of a batch. It never wakes the GPU.
pub fn of_scene(scene: &Scene, stop: &Stop) -> Result<Vec<u8>> {
    let sheet = scene.sheet();
    let (count, (least, most)) =
        sheet.batch.map_or((1, SINGLE_SIDES), |images| (images.min(SHEET_IMAGES), SHEET_SIDES));
    let first = sheet.batch.map(|_| scene.select(&(0..count as u32).collect::<Vec<_>>(), false)).transpose()?;
    let longer = sheet.width.max(sheet.height);
    let [width, height] = [sheet.width, sheet.height].map(|side| (side * most.min(longer)).div_ceil(longer));
    let mut pixels = vec![[0u8; 4]; count * width * height];
    let view = View::whole(sheet, width, height);
    let sink = Sink::Host(Engine::Cpu, pixels.as_flattened_mut());
    render::picture(first.as_ref().unwrap_or(scene), &view, &Options::DEFAULT, stop, sink)?;

    let zoom = (least / longer).max(1);
    let (columns, pitch) = (count.clamp(1, SHEET_COLUMNS), [width * zoom + GAP, height * zoom + GAP]);
    let size = [columns * pitch[0] - GAP, count.max(1).div_ceil(columns) * pitch[1] - GAP];
    let shown = (0..size[0] * size[1]).map(|at| {
        let (x, y) = (at % size[0], at / size[0]);
        let (image, x, y) = (y / pitch[1] * columns + x / pitch[0], x % pitch[0], y % pitch[1]);
        if image >= count || x >= width * zoom || y >= height * zoom {
            return [0; 4];
        }
        let [r, g, b, alpha] = pixels[(image * height + y / zoom) * width + x / zoom].map(usize::from);
        let square = if (x / 8 + y / 8) % 2 == 0 { 255 } else { 224 };
        let [r, g, b] = [r, g, b].map(|value| ((value * alpha + square * (255 - alpha) + 127) / 255) as u8);
        [r, g, b, 255]
    });
    png_file::encode(shown.collect::<Vec<_>>().as_flattened(), size, 4)
}

/// A PNG of the first elements of a shape, together, in a frame that fits them.
pub fn of_shape(shape: &Shape, stop: &Stop) -> Result<Vec<u8>> {
    let count = shape.dims().count().min(SHAPES_SHOWN);
    let shown =
        shape.apply(Kind::Pick(Array::new(Dims::new(&[count])?, (0..count as u32).collect())?), Arguments::new())?;
    let mut bounds = vec![[0.0; 4]; count];
    measure::all_bounds(&shown, stop, &mut bounds)?;
    let rects = bounds.into_iter().map(|[x0, y0, x1, y1]| Rect::new(x0, y0, x1, y1)).filter(Rect::is_finite);
    let all = rects.reduce(|a, b| a.union(b)).unwrap_or(Rect::new(0.0, 0.0, 1.0, 1.0));
    let unit = all.size().max_side() / (SINGLE_SIDES.0 - 16) as f64;
    let [width, height] = [all.width(), all.height()].map(|side| (side / unit).round() as usize + 16);
    let frame = Rect::from_center_size(all.center(), (width as f64 * unit, height as f64 * unit));
    let extent = [frame.x0, frame.x1, frame.y1, frame.y0];
    let mut scene = Scene::new(Sheet { extent, ..Sheet::new(width, height) })?;
    let blue = Colors::one([0.12, 0.47, 0.71, if count == 1 { 1.0 } else { 0.6 }]);
    // A hairline round it keeps a long thin shape in sight.
    let is_thin = count == 1
        && !shown.is_masked(0)
        && measure::rough_area(&shown.element(0), stop)? < all.size().max_side() * unit;
    let stroke = is_thin.then(|| Ink::Colors(blue.clone()));
    let call = Call::new(
        shown,
        Paint {
            stroke,
            stroke_width: Array::Scalar(unit),
            stroke_align: Align::Center,
            fill: Some(Ink::Colors(blue)),
            ..Paint::default()
        },
        None,
    )?;
    scene.push(call);
    of_scene(&scene, stop)
}
