//! The order in which each image's draws are painted.

use std::ops::Range;

use super::Scene;
use super::run::Run;
use crate::base::error::Result;
use crate::base::runtime::{require, reserve};

pub struct Order<'a> {
    scene: &'a Scene,
    /// The calls that have a row of elements for every image.
    rows: Vec<u32>,
    /// The draws of all other calls, by image and then in queue order.
    listed: Vec<Run>,
    has_z: bool,
    /// No image has more draws.
    pub most_draws: usize,
}

impl<'a> Order<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        let (mut rows, mut listed) = (Vec::new(), Vec::new());
        for (index, call) in (0..).zip(&scene.calls) {
            match call.listed() {
                Some(pairs) => {
                    pairs
                        .iter()
                        .try_for_each(|&(image, element)| Run::push_draw(&mut listed, image, index, element))?;
                }
                None => rows.push(index),
            }
        }
        require("the draws", size_of_val(&listed[..]))?;
        listed.sort_by_key(|run| run.image);
        let has_z = scene.calls.iter().any(|call| call.paint.z.values().iter().any(|&z| z != 0.0));
        let in_rows = rows.iter().filter_map(|&call| scene.calls[call as usize].row(0)).map(|row| row.len());
        let lists = listed.chunk_by(|a, b| a.image == b.image);
        let longest_list = lists.map(|runs| runs.iter().map(|run| run.elements.len()).sum()).max().unwrap_or(0);
        Ok(Self { most_draws: in_rows.sum::<usize>() + longest_list, scene, rows, listed, has_z })
    }

    fn runs(&self, image: u32) -> impl Iterator<Item = Run> + Clone {
        let row =
            move |&call: &u32| self.scene.calls[call as usize].row(image).map(|elements| Run { image, call, elements });
        let listed = &self.listed[self.listed.partition_point(|run| run.image < image)..];
        self.rows.iter().filter_map(row).chain(listed.iter().take_while(move |run| run.image == image).cloned())
    }

    /// One image's draws, in the order in which they were queued.
    pub fn queued(&self, image: u32, runs: &mut Vec<Run>) {
        let first = runs.len();
        runs.extend(self.runs(image));
        runs[first..].sort_by_key(|run| run.call);
    }

    /// Whether an image has more than so many draws that are not skipped.
    pub fn has_more_than(&self, count: usize, image: u32) -> bool {
        let all = self.runs(image).flat_map(|run| run.elements.map(move |element| (run.call, element as usize)));
        self.most_draws > count
            && all.filter(|&(call, element)| self.scene.calls[call as usize].is_used(element)).nth(count).is_some()
    }

    /// The draws of some images, each image's from the bottom up.
    pub fn stacked(&self, images: Range<u32>) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        images.for_each(|image| self.queued(image, &mut runs));
        if !self.has_z {
            return Ok(runs);
        }
        let mut pieces = Vec::new();
        for run in runs {
            let call = &self.scene.calls[run.call as usize];
            // Adding zero makes -0 equal to 0 in the total order.
            let z = |element: u32| call.paint.z.at(&call.dims, element as usize) + 0.0;
            let length = if call.paint.z.dims().count() == 1 { run.elements.len().max(1) } else { 1 };
            reserve("the draws", &mut pieces, run.elements.len() / length)?;
            for start in run.elements.clone().step_by(length) {
                pieces.push((z(start), Run { elements: start..start + length as u32, ..run }));
            }
        }
        require("the draws", size_of_val(&pieces[..]))?;
        pieces.sort_by(|a, b| a.1.image.cmp(&b.1.image).then(a.0.total_cmp(&b.0)));
        Ok(pieces.into_iter().map(|piece| piece.1).collect())
    }
}
