//! Annotations: which object is where, and how much of it shows.
//!
//! Maps and masks are rendered by an engine. Areas, boxes, polygons and the weights of fields and sums come from the
//! edges of the visible parts, in f64, so they are finer than a pixel and the same on every engine.

mod centroids;
pub mod coco;
mod coverage;
mod flow;
mod keypoints;
mod parts;
mod polygons;
mod products;
pub mod rle;
mod tally;
mod visible;
pub mod yolo;

use std::sync::Arc;

pub use flow::Clips;
pub use keypoints::Keypoint;
use kurbo::Rect;
pub use products::{Reduction, Sparse};
pub use tally::{Measures, corners};

use self::tally::Edges;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::room::{filled_vec, require};
use crate::base::runtime::{Stop, threads};
use crate::encoding::{Region, Target, View};
use crate::geometry::edges::{Csg, Outline, Winding, sliver_within};
use crate::geometry::{Boolean, Geometry};
use crate::output::measure;
use crate::output::render::{self, Sink};
use crate::scene::{Objects, Scene};

/// Two fits of one shape differ in area by less than this share.
const AREA_NOISE: f64 = 1e-5;
/// About what a simple object takes while its outline is exported.
const OUTLINE_BYTES: usize = 1000;

pub struct Annotator {
    pub scene: Arc<Scene>,
    pub view: View,
    pub objects: Objects,
    kept: coverage::Kept,
}

impl Annotator {
    pub fn new(scene: Arc<Scene>, view: View) -> Result<Self> {
        Ok(Self { objects: Objects::new(&scene)?, scene, view, kept: Default::default() })
    }

    fn images(&self) -> std::ops::Range<u32> {
        0..self.scene.sheet().images() as u32
    }

    /// The view, in the pixels of the whole canvas.
    pub fn frame(&self) -> Rect {
        let View { columns, rows, .. } = &self.view;
        Rect::new(columns.start as f64, rows.start as f64, columns.end as f64, rows.end as f64)
    }

    /// The id of the object on top at each pixel's centre, or 0.
    pub fn instances(&self, stop: &Stop, sink: Sink) -> Result<()> {
        render::map(&self.scene, Target::Ids(&self.objects), &self.view, stop, sink)
    }

    /// The same as [`Self::classes`], for a result that the host cannot read.
    pub fn rendered_classes(&self, stop: &Stop, sink: Sink) -> Result<()> {
        if let Some(object) = self.objects.rows.iter().find(|object| object.label as usize >= limits::OBJECTS) {
            refuse!(
                "with device=\"cuda\", classes needs every label to be below the limit of {}, not {}",
                limits::OBJECTS,
                object.label
            );
        }
        render::map(&self.scene, Target::Labels(&self.objects), &self.view, stop, sink)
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

    /// In the pixels of the whole canvas.
    pub fn measures(&self, stop: &Stop) -> Result<Vec<Measures>> {
        self.tally(stop)
    }

    /// The share of each object that lies outside the view.
    pub fn truncations(&self, measures: &[Measures], stop: &Stop) -> Result<Vec<f64>> {
        let mut out = filled_vec("the labels", measures.len(), 0.0)?;
        let (frame, to_pixels) = (self.frame(), self.view.to_pixels);
        // On a periodic canvas, an object is what one cell has of it.
        let tiling = self.view.tiling();
        let cell = Rect::from_origin_size((0.0, 0.0), tiling.period.to_size());
        let rows = self.objects.rows.chunks(256).zip(measures.chunks(256)).zip(out.chunks_mut(256));
        let some = threads::try_map(rows.collect(), |((objects, measures), out)| {
            objects.iter().zip(measures).zip(out).try_for_each(|((object, measures), out)| {
                let draws = self.objects.draws(object).map(|(call, element)| (&self.scene.calls()[call], element));
                let mut may_be_cut = false;
                for (call, element) in draws.clone() {
                    let bounds = call.annotated_region(element, &tiling)?.rough_bounds(to_pixels);
                    let bounds = bounds.map(|bounds| tiling.along_wrapped(cell.intersect(bounds), bounds));
                    may_be_cut |= bounds.is_some_and(|bounds| !frame.contains_rect(bounds));
                }
                if !may_be_cut {
                    return stop.check();
                }
                let regions = draws.map(|(call, element)| call.clipped_region(element, &tiling));
                let union = Geometry::boolean(Boolean::Union, regions.collect::<Result<Vec<_>>>()?.into_iter());
                let geometry = tiling.cut_to(union, cell);
                let whole = measure::rough_area(&geometry, stop)? * to_pixels.determinant().abs();
                let outside = whole - measures.full.area();
                // An object that no side of the view cuts may still have a piece wholly outside.
                let is_clear =
                    measures.full.bounds().is_some_and(|bounds| frame.inflate(-1e-6, -1e-6).contains_rect(bounds));
                let is_whole = outside <= AREA_NOISE * whole
                    || (is_clear
                        && measure::bounds(&geometry, stop)?
                            .is_none_or(|all| frame.contains_rect(to_pixels.transform_rect_bbox(all))));
                *out = if is_whole { 0.0 } else { outside / whole };
                stop.check()
            })
        });
        some.and(Ok(out))
    }

    /// What `each` makes of every object's outline, or of that of its visible part.
    fn map_outlines<const VISIBLE: bool, T: Send>(
        &self,
        stop: &Stop,
        each: impl Fn(Outline) -> T + Sync,
    ) -> Result<Vec<T>> {
        require("the outlines", self.objects.rows.len() * OUTLINE_BYTES)?;
        let sliver = sliver_within(self.frame());
        let all = self.tally::<Edges<VISIBLE>>(stop)?.into_iter().zip(&self.objects.rows).collect();
        threads::try_map(all, |(edges, object)| {
            stop.check()?;
            let mut outline = edges.outline(sliver);
            // The draws of a group show side by side, and the borders between them are not the object's.
            if VISIBLE && self.objects.draws(object).nth(1).is_some() {
                outline = Outline::of(Csg::whole(outline.into_edges(), Winding::Positive), self.view.clip(), stop)?;
            }
            Ok(each(outline))
        })
    }

    /// Each object's coverage, one image each.
    pub fn masks(&self, visible: bool, stop: &Stop, sink: Sink) -> Result<()> {
        let region = |outline| Region::outlined(outline, &self.view);
        let regions = if visible {
            self.map_outlines::<true, _>(stop, region)?
        } else {
            self.map_outlines::<false, _>(stop, region)?
        };
        render::masks(&regions, &self.view, stop, sink)
    }

    /// Each object's polygons, from the corner of the view.
    pub fn coco_masks(&self, stop: &Stop) -> Result<Vec<coco::Mask>> {
        self.map_outlines::<true, _>(stop, |outline| coco::Mask::outlined(&outline, self.frame()))
    }

    /// Each object's polygon or oriented box, as a YOLO label file has it after the class.
    pub fn yolo_outlines(&self, task: yolo::Task, stop: &Stop) -> Result<Vec<Option<String>>> {
        self.map_outlines::<true, _>(stop, |outline| yolo::outlined(task, &outline, self.frame()))
    }
}
