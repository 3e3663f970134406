//! Annotations: which object is where, and how much of it shows.
//!
//! Maps and masks are rendered by an engine. Areas, boxes and polygons come from the outlines of
//! the visible parts, in f64, and so are finer than a pixel.

pub mod coco;
pub mod rle;
mod visible;
pub mod yolo;

use std::sync::Arc;

use kurbo::{Affine, Rect};

use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::encoding::{Content, Region, Target, View};
use crate::engine::Engine;
use crate::geometry::polygons::{Outline, TOLERANCE};
use crate::output::measure;
use crate::output::render;
use crate::raster::records::Antialias;
use crate::scene::{Objects, Scene};
use visible::Stack;

/// Flattening for measures. It keeps areas exact, and sharp tips are worked out again more finely.
const MEASURE_TOLERANCE: f64 = 2e-3;
/// Two flattenings of one shape differ in area by less than this share.
const AREA_NOISE: f64 = 1e-5;

pub struct Annotator {
    pub scene: Arc<Scene>,
    pub view: View,
    pub engine: Engine,
    pub objects: Objects,
}

/// In the pixels of the view. Boxes and centroids of nothing are NaN.
#[derive(Debug, Clone, Copy)]
pub struct Measures {
    pub area: f64,
    pub bounds: [f64; 4],
    pub centroid: [f64; 2],
    pub full_area: f64,
    pub full_bounds: [f64; 4],
    pub truncation: f64,
}

impl Annotator {
    pub fn new(scene: Arc<Scene>, view: View, engine: Engine) -> Result<Self> {
        Ok(Self { objects: Objects::new(&scene)?, scene, view, engine })
    }

    fn images(&self) -> std::ops::Range<u32> {
        0..self.scene.sheet().images() as u32
    }

    /// The view, in the pixels of the whole canvas.
    fn frame(&self) -> Rect {
        let View { columns, rows, .. } = &self.view;
        Rect::new(columns.start as f64, rows.start as f64, columns.end as f64, rows.end as f64)
    }

    fn in_frame(&self, outline: Outline) -> Outline {
        outline.transformed(Affine::translate(-self.frame().origin().to_vec2()))
    }

    /// The id of the object on top at each pixel's centre, or 0.
    pub fn instances(&self, stop: &Stop, out: &mut [i32]) -> Result<()> {
        let (content, numbers) =
            (Content::draws(&self.scene, Target::Ids(&self.objects)), bytemuck::cast_slice_mut(out));
        render::numbers(content, self.images(), &self.view, Antialias::Off, self.engine, stop, numbers)?;
        threads::map(out.chunks_mut(1 << 16).collect(), |ids| {
            // Past 2^52, the low bits of an f64 are a whole number. Unlike a cast, this is vectorised.
            ids.iter_mut().for_each(|id| *id = (f64::from(f32::from_bits(*id as u32)) + 2f64.powi(52)).to_bits() as i32)
        });
        Ok(())
    }

    /// The label of each pixel's instance, or -1.
    pub fn classes(&self, instances: &[i32], out: &mut [i32]) {
        let pixels = self.view.pixels().max(1);
        threads::map(
            instances.chunks(pixels).zip(out.chunks_mut(pixels)).zip(self.images()).collect(),
            |((ids, labels), image)| {
                let rows = &self.objects.rows[self.objects.of_image(image)];
                let label = |id: i32| rows.get((id as usize).wrapping_sub(1)).map_or(-1, |row| row.label);
                labels.iter_mut().zip(ids).for_each(|(out, &id)| *out = label(id));
            },
        );
    }

    /// Calls `each` with the stack of its image and its place there, for every object in the order of the rows.
    fn map_objects<T: Send>(
        &self,
        tolerance: f64,
        stop: &Stop,
        each: impl Fn(&Stack, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let order = crate::scene::Order::new(&self.scene);
        let images = threads::try_map(self.images().collect(), |image| {
            let stack = Stack::new(self, &order, image, tolerance, stop)?;
            threads::try_map(stack.objects(), |place| each(&stack, place))
        })?;
        Ok(images.into_iter().flatten().collect())
    }

    pub fn measures(&self, stop: &Stop) -> Result<Vec<Measures>> {
        let corners = |outline: &Outline| outline.bounds().map_or([f64::NAN; 4], |r| [r.x0, r.y0, r.x1, r.y1]);
        self.map_objects(MEASURE_TOLERANCE, stop, |stack, place| {
            let (full, visible) = (self.in_frame(stack.full(place)?), self.in_frame(stack.visible(place)?));
            let (geometry, full_area) = (stack.geometry(place), full.area());
            let in_view = |bounds: Option<Rect>| bounds.is_none_or(|bounds| self.frame().contains_rect(bounds));
            let inner = self.frame().size().to_rect().inflate(-1e-6, -1e-6);
            let to_pixels = |bounds: Rect| self.view.to_pixels.transform_rect_bbox(bounds);
            // An object that no edge cuts may still have a piece wholly outside.
            let is_within = in_view(geometry.rough_bounds(self.view.to_pixels))
                || (full.bounds().is_some_and(|bounds| inner.contains_rect(bounds))
                    && in_view(measure::bounds(&geometry, stop)?.map(to_pixels)));
            let whole = match is_within {
                true => full_area,
                false => measure::area(&geometry, stop)? * self.view.to_pixels.determinant().abs(),
            };
            Ok(Measures {
                area: visible.area().min(full_area),
                bounds: corners(&visible),
                centroid: <(f64, f64)>::from(visible.centroid()).into(),
                full_area,
                full_bounds: corners(&full),
                truncation: if whole > 0.0 {
                    Some(1.0 - full_area / whole).filter(|share| *share > AREA_NOISE).unwrap_or(0.0)
                } else {
                    0.0
                },
            })
        })
    }

    /// Each object's coverage, one image each.
    pub fn masks(&self, visible: bool, stop: &Stop, out: &mut [f32]) -> Result<()> {
        let outline = |stack: &Stack, place| if visible { stack.visible(place) } else { stack.full(place) };
        let regions = self.map_objects(TOLERANCE, stop, |stack, place| outline(stack, place).map(Region::Outline))?;
        render::numbers(
            Content::Outlines(&regions),
            0..regions.len() as u32,
            &self.view,
            Antialias::Exact,
            self.engine,
            stop,
            out,
        )
    }

    /// Each object's line of a YOLO label file, without its class.
    pub fn yolo_lines(&self, task: yolo::Task, stop: &Stop) -> Result<Vec<Option<String>>> {
        let size = self.frame().size();
        self.map_objects(MEASURE_TOLERANCE, stop, |stack, place| {
            Ok(yolo::numbers(task, &self.in_frame(stack.visible(place)?), size))
        })
    }
}
