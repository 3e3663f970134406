//! The objects of a scene in one view, and the maps of them that an engine renders.

use std::sync::Arc;

use kurbo::Rect;

use super::block::Kept;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::{Stop, threads};
use crate::encoding::{Target, View};
use crate::output::render::{self, Sink};
use crate::scene::{Objects, Scene};

pub struct Annotator {
    pub scene: Arc<Scene>,
    pub view: View,
    pub objects: Objects,
    pub(super) kept: Kept,
}

impl Annotator {
    pub fn new(scene: Arc<Scene>, view: View) -> Result<Self> {
        Ok(Self { objects: Objects::new(&scene)?, scene, view, kept: Default::default() })
    }

    pub(super) fn images(&self) -> std::ops::Range<u32> {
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
}
