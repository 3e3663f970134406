//! Optical flow and occlusion, for clips whose objects move by known affine maps.
//!
//! A batch holds the frames of each clip in turn, and every frame of a clip has the same objects in the same order. Both
//! results are those of each pixel's centre, from the geometry: nothing is looked up in the next frame's pixels.

use std::ops::Range;

use kurbo::{Affine, Point, Rect};

use super::annotator::Annotator;
use super::surveyor::Surveyor;
use crate::base::error::{Result, refuse};
use crate::base::runtime::{Stop, threads};
use crate::base::tolerance::{FIT, SLIVER};
use crate::geometry::{Builder, PathCache, Segment, boundary_edges};

/// From one frame to the next.
struct Transition<'a> {
    image: u32,
    /// The id at each pixel of the first.
    ids: &'a [i32],
    /// In pixels, for the background and then for each id.
    motions: &'a [Affine],
}

pub struct Sequences<'a> {
    annotator: &'a Annotator,
    steps: Vec<Transition<'a>>,
}

impl<'a> Sequences<'a> {
    /// `motions` has `layers` maps for each step of each clip.
    pub fn new(
        annotator: &'a Annotator,
        ids: &'a [i32],
        motions: &'a [Affine],
        [frames, layers]: [usize; 2],
    ) -> Result<Self> {
        let (images, pixels) = (annotator.images(), annotator.view.pixels());
        let has_room = images.clone().all(|image| annotator.objects.of_image(image).len() < layers);
        if frames < 2 || !has_room || motions.len() * frames != images.len() * (frames - 1) * layers || pixels == 0 {
            refuse!("motions must have a matrix for the background and for each object, at each step of each clip");
        }
        let firsts = images.zip(ids.chunks(pixels)).filter(|(image, _)| *image as usize % frames != frames - 1);
        let steps =
            firsts.zip(motions.chunks(layers.max(1))).map(|((image, ids), motions)| Transition { image, ids, motions });
        Ok(Self { annotator, steps: steps.collect() })
    }

    /// Fills `out` with what `each` makes of every pixel's centre and of where that goes.
    fn fill<T>(&self, step: &Transition, out: &mut [T], each: impl Fn(Point, Point) -> T) {
        let width = self.annotator.view.columns.len();
        for (row, (ids, mut rest)) in step.ids.chunks(width).zip(out.chunks_mut(width)).enumerate() {
            for run in ids.chunk_by(|a, b| a == b) {
                let (first, motion) = ((width - rest.len()) as i32, step.motions.get(run[0] as usize));
                let motion = motion.copied().unwrap_or_default();
                for (index, out) in rest.split_off_mut(..run.len()).unwrap_or_default().iter_mut().enumerate() {
                    let centre = Point::new(f64::from(first + index as i32) + 0.5, row as f64 + 0.5);
                    *out = each(centre, motion * centre);
                }
            }
        }
    }

    fn for_each_step<T: Send>(
        &self,
        out: &mut [T],
        job: impl Fn(&Transition, &mut [T]) -> Result<()> + Sync,
    ) -> Result<()> {
        let steps = self.steps.iter().zip(out.chunks_mut(self.annotator.view.pixels())).collect();
        threads::try_map(steps, |(step, out)| job(step, out)).map(drop)
    }

    /// How far each pixel's centre moves, along x and y.
    pub fn flow(&self, stop: &Stop, out: &mut [[f32; 2]]) -> Result<()> {
        self.for_each_step(out, |step, out| {
            self.fill(step, out, |from, to| [(to.x - from.x) as f32, (to.y - from.y) as f32]);
            stop.check()
        })
    }

    /// 1 where a pixel's centre moves out of the image or under a higher object, and else 0.
    pub fn occluded(&self, stop: &Stop, out: &mut [u8]) -> Result<()> {
        let Annotator { view, .. } = self.annotator;
        let (surveyor, paths, frame) =
            (Surveyor::new(self.annotator, stop)?, PathCache::default(), self.annotator.frame());
        let builder = || Builder::new(view.clip(), &paths, stop).with_tolerance(FIT / 2.0);
        self.for_each_step(out, |step, out| {
            self.fill(step, out, |_, to| u8::from((to.x < 0.0) | (to.x > frame.x1) | (to.y < 0.0) | (to.y > frame.y1)));
            let next = surveyor.draws_of(step.image + 1)?;
            let regions: Vec<_> =
                next.iter().map(|draw| surveyor.call(draw).painted_region(draw.element as usize)).collect();
            // Each object from the top down, and then the background. What will hide it is taken back by its motion.
            for (depth, id) in next.iter().map(|draw| draw.id).chain([0]).enumerate() {
                let back = step.motions[id as usize].inverse() * view.to_pixels;
                let own = regions.get(depth).map_or(Some(frame), |own| own.rough_bounds(back));
                let meets = |bounds: Rect| own.is_some_and(|own| own.overlaps(bounds));
                for higher in regions[..depth].iter().filter(|higher| higher.rough_bounds(back).is_some_and(meets)) {
                    let edges = boundary_edges(builder().region(higher, back)?, view.clip(), SLIVER, stop)?;
                    for span in centres_within(&edges, view.columns.len(), view.rows.len()) {
                        let pixels = out[span.clone()].iter_mut().zip(&step.ids[span]);
                        pixels.for_each(|(out, &top)| *out |= u8::from(top == id as i32));
                    }
                }
                stop.check()?;
            }
            Ok(())
        })
    }
}

/// The stretches of pixels, counted through all rows, whose centres lie within edges that wind once.
fn centres_within(edges: &[Segment], width: usize, height: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let first_from = |at: f64, end: usize| ((at - 0.5).ceil() as usize).min(end);
    let mut crossings = Vec::new();
    for edge in edges {
        let Rect { y0, y1, .. } = edge.bounds();
        let rows = first_from(y0, height)..first_from(y1, height);
        crossings.extend(rows.map(|row| row * width + first_from(edge.x_at(row as f64 + 0.5), width)));
    }
    crossings.sort_unstable();
    (0..crossings.len() / 2).map(move |pair| crossings[2 * pair]..crossings[2 * pair + 1])
}
