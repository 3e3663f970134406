//! The draws that annotations count as objects.

use std::ops::Range;

use super::{Order, Scene};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::memory::reserved_vec;

#[derive(Debug, Clone, Copy)]
pub struct Object {
    pub image: u32,
    pub call: u32,
    pub element: u32,
    /// From 1 in each image.
    pub id: u32,
    pub label: i32,
    pub key: i64,
}

/// Image by image, in queue order.
pub struct Objects {
    pub rows: Vec<Object>,
    /// Where each image's rows start, and where the last one's end.
    starts: Vec<usize>,
}

impl Objects {
    pub fn new(scene: &Scene) -> Result<Self> {
        if scene.draw_count() > limits::ELEMENTS as u64 {
            refuse!("annotate takes up to the limit of {} draws, not {}", limits::ELEMENTS, scene.draw_count());
        }
        let labelled = scene.calls.iter().filter(|call| call.paint.label.is_some());
        let mut rows = reserved_vec("the labels", labelled.map(|call| call.draws as usize).sum())?;
        let (order, mut starts, mut runs) = (Order::new(scene), vec![0], Vec::new());
        for image in 0..scene.sheet.images() as u32 {
            order.queued(image, &mut runs);
            let first = rows.len();
            for run in runs.drain(..) {
                let call = &scene.calls[run.call as usize];
                let Some(labels) = &call.paint.label else { continue };
                for element in run.elements.filter(|&element| call.is_used(element as usize)) {
                    let (label, key) = (
                        labels.at(&call.dims, element as usize) as i32,
                        call.paint.key.at(&call.dims, element as usize),
                    );
                    let id = (rows.len() - first + 1) as u32;
                    rows.extend((label >= 0).then_some(Object { image, call: run.call, element, id, label, key }));
                }
            }
            if rows.len() - first > limits::OBJECTS {
                refuse!("image {image} has more objects than the limit of {}", limits::OBJECTS);
            }
            starts.push(rows.len());
        }
        Ok(Self { rows, starts })
    }

    /// Which rows belong to an image.
    pub fn of_image(&self, image: u32) -> Range<usize> {
        self.starts[image as usize]..self.starts[image as usize + 1]
    }

    /// A draw's id, or 0 if it is no object.
    pub fn id(&self, image: u32, call: u32, element: u32) -> u32 {
        let rows = &self.rows[self.of_image(image)];
        rows.binary_search_by_key(&(call, element), |row| (row.call, row.element)).map_or(0, |at| rows[at].id)
    }
}
