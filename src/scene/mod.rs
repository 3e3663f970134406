//! What a canvas holds: its size, its background and the calls queued on it. Plain data.

mod call;
mod cut_out;
mod gradient;
mod objects;
mod order;
mod paint;
mod picture;
mod places;
mod run;
pub mod shape;
mod stack;
pub mod text;
mod texture;

use std::sync::Arc;

use kurbo::Affine;
use rustc_hash::FxHashMap;

pub use call::Call;
pub use gradient::{Gradient, GradientKind};
pub use objects::{Object, Objects};
pub use order::Order;
pub use paint::{Blend, Ink, NO_GROUP, Paint};
pub use picture::{Picture, Samples};
pub use run::{Run, chunks, split};
pub use stack::{Stack, TexelFormat};
pub use texture::{Filter, Texture, Wrap};

use self::places::Places;
use self::shape::Shape;
use crate::base::array::{Array, Dims};
use crate::base::color::Colors;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::tolerance::ROUNDING;

/// Everything about a canvas but its draws.
#[derive(Debug, Clone)]
pub struct Sheet {
    pub width: usize,
    pub height: usize,
    pub batch: Option<usize>,
    /// Left, right, bottom, top.
    pub extent: [f64; 4],
    pub background: Colors,
    /// Pixels that stand in for the background colour.
    pub picture: Option<Arc<Picture>>,
    pub linear_light: bool,
    /// Whether it is periodic along x, and along y.
    pub wrap: [bool; 2],
}

impl Sheet {
    /// One transparent image, in the units of its pixels.
    pub fn new(width: usize, height: usize) -> Self {
        let (extent, background) = ([0.0, width as f64, height as f64, 0.0], Colors::TRANSPARENT);
        Self { width, height, batch: None, extent, background, picture: None, linear_light: false, wrap: [false; 2] }
    }

    pub fn images(&self) -> usize {
        self.batch.unwrap_or(1)
    }

    /// From the canvas's units to the pixels of a picture of this size.
    pub fn to_pixels(&self, width: usize, height: usize) -> Affine {
        let [left, right, bottom, top] = self.extent;
        let (mut x, mut y) = (width as f64 / (right - left), height as f64 / (bottom - top));
        // Far from the origin, as on a map, the rounding of the extent would make square pixels oblong.
        let rounding = |a: f64, b: f64| f64::EPSILON * a.abs().max(b.abs()) / (a - b).abs();
        let (of_x, of_y) = (rounding(left, right), rounding(top, bottom));
        if (x.abs() - y.abs()).abs() <= (of_x + of_y).min(ROUNDING) * x.abs().min(y.abs()) {
            (x, y) = if of_x <= of_y { (x, x.copysign(y)) } else { (y.copysign(x), y) };
        }
        Affine::new([x, 0.0, 0.0, y, -left * x, -top * y])
    }

    /// What x and y are multiplied by to give text its own proportions, upright. Its size is then measured along y.
    pub fn text_axes(&self) -> [f64; 2] {
        let [x, _, _, y, ..] = self.to_pixels(self.width, self.height).as_coeffs();
        [y.abs() / x, y.signum()]
    }

    /// Returns whether the background is in range.
    fn check(&self) -> Result<bool> {
        for (name, side) in [("width", self.width), ("height", self.height)] {
            if !(1..=limits::SIDE).contains(&side) {
                refuse!("{name} must be from 1 to the limit of {}, not {side}", limits::SIDE);
            }
        }
        if self.images() > limits::IMAGES {
            refuse!("batch must be at most the limit of {}, not {}", limits::IMAGES, self.images());
        }
        let to_pixels = self.to_pixels(self.width, self.height);
        if !to_pixels.is_finite() || !to_pixels.determinant().is_normal() {
            refuse!(
                "extent must be finite (left, right, bottom, top) with left != right and bottom != top, not {:?}",
                self.extent
            );
        }
        let size = [self.images(), self.height, self.width];
        let picture_in_range = self.picture.as_ref().map_or(Ok(true), |picture| picture.check(size))?;
        let dims = self.background.dims();
        match (dims.axes(), self.batch) {
            ([], _) | ([1], Some(_)) => {}
            (&[colors], Some(images)) if colors == images => {}
            (_, None) => refuse!("background must be one colour, not an array of colours with shape {dims}"),
            (_, Some(images)) => {
                refuse!(
                    "background must be one colour or one for each of {images} images, not an array of colours with \
                     shape {dims}"
                )
            }
        }
        (0..dims.count())
            .try_fold(picture_in_range, |all, image| Ok(self.background.check("background", dims, image)? && all))
    }
}

#[derive(Clone)]
pub struct Scene {
    sheet: Sheet,
    background_in_range: bool,
    calls: Vec<Arc<Call>>,
    /// The most that any call gave each draw, also one with no draws. So an image without objects knows it too.
    pub keypoint_count: usize,
    pub places: Places,
}

impl Scene {
    pub fn new(sheet: Sheet) -> Result<Self> {
        Ok(Self {
            background_in_range: sheet.check()?,
            sheet,
            calls: Vec::new(),
            keypoint_count: 0,
            places: Places::default(),
        })
    }

    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    pub fn calls(&self) -> &[Arc<Call>] {
        &self.calls
    }

    /// Queues each element of a stored or selected call as a draw, or none if any is wrong.
    pub fn draw(&mut self, shape: Shape, paint: Paint) -> Result<()> {
        self.push(Call::again(shape, paint, self.sheet.batch)?);
        Ok(())
    }

    /// Queues a call that was made for a batch of this scene's length.
    pub fn push(&mut self, call: Arc<Call>) {
        if let Some(keypoints) = &call.paint.keypoints {
            self.keypoint_count = self.keypoint_count.max(keypoints.length);
        }
        if call.draws > 0 {
            self.calls.push(call);
            self.places = Places::default();
        }
    }

    pub fn clear(&mut self) {
        self.calls.clear();
        (self.keypoint_count, self.places) = Default::default();
    }

    /// The draws of all images together.
    pub fn draw_count(&self) -> u64 {
        self.calls.iter().fold(0, |count, call| count.saturating_add(call.draws))
    }

    /// About what the draws cost to encode, where a lone disc is 1.
    pub fn work(&self) -> u64 {
        self.calls.iter().fold(0, |work, call| work.saturating_add(call.draws.saturating_mul(call.work)))
    }

    /// Whether integer output holds every colour without clipping.
    pub fn colors_in_range(&self) -> bool {
        self.background_in_range && self.calls.iter().all(|call| call.colors_in_range)
    }

    /// The memory of all the stacks that textures draw from.
    pub fn texture_bytes(&self) -> usize {
        let stacks = self.calls.iter().flat_map(|call| call.paint.textures()).map(|texture| &texture.stack);
        stacks.map(|stack| (stack.id, stack.bytes())).collect::<FxHashMap<_, _>>().into_values().sum()
    }

    pub fn is_opaque(&self) -> bool {
        let opaque_colors = || self.sheet.background.rgba.values().iter().all(|color| color[3] == 1.0);
        self.sheet.picture.as_ref().map_or_else(opaque_colors, |picture| picture.is_opaque())
    }

    /// Whether any draw was given a `key`, as far as that can be told from the default.
    pub fn has_keys(&self) -> bool {
        self.calls.iter().any(|call| !matches!(call.paint.key, Array::Scalar(0)))
    }

    pub fn erases(&self) -> bool {
        self.calls.iter().any(|call| call.paint.blend == Blend::Erase)
    }

    /// Single canvases of one size as a batch, if they differ in nothing but their draws and background colours.
    pub fn stack(scenes: &[Arc<Self>]) -> Result<Self> {
        let Some(first) = scenes.first().map(|scene| &scene.sheet) else {
            refuse!("there are no canvases to make a batch of")
        };
        let settings = |sheet: &Sheet| {
            (
                sheet.width,
                sheet.height,
                sheet.extent,
                sheet.linear_light,
                sheet.wrap,
                sheet.batch,
                sheet.picture.as_ref().map(|p| p.kind()),
            )
        };
        if first.batch.is_some() || scenes.iter().any(|scene| settings(&scene.sheet) != settings(first)) {
            refuse!(
                "to form a batch, the canvases must each be a single image, with the same size, extent, wrap, \
                 linear_light and kind of background"
            );
        }
        let colors = scenes.iter().map(|scene| scene.sheet.background.rgba.values()[0]).collect();
        let background = Colors::from_rgba(Array::new(Dims::new(&[scenes.len()])?, colors)?);
        let picture = Picture::join(scenes.iter().filter_map(|scene| scene.sheet.picture.as_deref())).map(Arc::new);
        let mut batch = Self::new(Sheet { batch: Some(scenes.len()), background, picture, ..first.clone() })?;
        for (image, scene) in (0..).zip(scenes) {
            batch.calls.extend(scene.calls.iter().map(|call| Arc::new(call.on_image(image))));
            batch.keypoint_count = batch.keypoint_count.max(scene.keypoint_count);
        }
        Ok(batch)
    }

    /// Some images of a batch: as a batch, or with `single`, the one image as a canvas of its own.
    pub fn select(&self, images: &[u32], single: bool) -> Result<Self> {
        let all = Dims::new(&[self.sheet.images()])?;
        let background = match single {
            true => Colors::one(self.sheet.background.rgba.at(&all, images[0] as usize)),
            false => self.sheet.background.gather(&all, images)?,
        };
        let batch = (!single).then_some(images.len());
        let picture = self.sheet.picture.as_ref().map(|p| Arc::new(p.select(images, self.sheet.images())));
        let mut scene = Self::new(Sheet { batch, background, picture, ..self.sheet.clone() })?;
        scene.keypoint_count = self.keypoint_count;
        for call in &self.calls {
            if let Some((shape, paint)) = call.select(images, single)? {
                scene.draw(shape, paint)?;
            }
        }
        Ok(scene)
    }
}
