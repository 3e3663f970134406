//! Goes through the objects of every image, and adds up the edges of each and of what shows of it.

use std::ops::Range;

use kurbo::Rect;

use super::annotator::Annotator;
use super::parts::Division;
use super::surveyor::{SeenDraw, Surveyor};
use crate::base::error::Result;
use crate::base::runtime::{Stop, filled_vec, threads};
use crate::base::tolerance::sliver_within;
use crate::geometry::{Boolean, Csg, Scratch, Stacking, Tally};

/// About how much work goes to a thread at a time, where a small disc is 1.
const WORK_AT_ONCE: u64 = 256;

impl Annotator {
    /// Runs of images that are each worth a thread. `extra` is each image's work besides its draws.
    pub(super) fn image_groups(&self, extra: u64) -> impl Iterator<Item = Range<u32>> {
        let images = self.images();
        let work = self.scene.work().saturating_add(extra * images.len() as u64);
        let together = (WORK_AT_ONCE * images.len() as u64 / work.max(1)).clamp(1, 1024) as u32;
        images.clone().step_by(together as usize).map(move |first| first..images.end.min(first + together))
    }

    /// One for each object, in the pixels of the whole canvas.
    pub(super) fn tally<T: Tally>(&self, stop: &Stop) -> Result<Vec<T>> {
        let surveyor = Surveyor::new(self, stop)?;
        let mut tallies = filled_vec("the labels", self.objects.rows.len(), T::default())?;
        let mut rest = &mut tallies[..];
        let groups = self.image_groups(0).map(|group| {
            let count = self.objects.of_image(group.end - 1).end - self.objects.of_image(group.start).start;
            (group, rest.split_off_mut(..count).unwrap_or_default())
        });
        threads::try_map(groups.collect(), |(mut group, mut rest)| {
            let mut scratch = Scratch::default();
            group.try_for_each(|image| {
                let own = rest.split_off_mut(..self.objects.of_image(image).len()).unwrap_or_default();
                if own.is_empty() || self.view.pixels() == 0 {
                    Ok(())
                } else {
                    surveyor.image(image, &mut scratch, own)
                }
            })
        })?;
        Ok(tallies)
    }
}

impl Surveyor<'_> {
    /// `tallies` has one for each of the image's objects.
    fn image<T: Tally>(&self, image: u32, scratch: &mut Scratch, tallies: &mut [T]) -> Result<()> {
        let parts = self.parts_of(image, Division::Any)?;
        if let [(rect, draws)] = &parts[..] {
            return self.survey(*rect, draws, scratch, tallies, |place| (draws[place].id as usize).checked_sub(1));
        }
        // Parts are added in their order, so that the sums do not depend on the threads.
        for some in parts.chunks(4 * threads::available()) {
            let found = threads::try_map(some.iter().collect(), |(rect, draws)| {
                let mut own = filled_vec("the labels", draws.len(), T::default())?;
                self.survey(*rect, draws, &mut Scratch::default(), &mut own, |place| {
                    (draws[place].id > 0).then_some(place)
                })?;
                Ok(own)
            })?;
            for (draw, tally) in some.iter().flat_map(|part| &part.1).zip(found.into_iter().flatten()) {
                if draw.id > 0 {
                    tallies[draw.id as usize - 1].merge(tally);
                }
            }
        }
        Ok(())
    }

    /// `row` tells which of `tallies` belongs to each place in `draws`. A group is tallied at its top draw's place.
    pub fn survey<T: Tally>(
        &self,
        rect: Rect,
        draws: &[SeenDraw],
        scratch: &mut Scratch,
        tallies: &mut [T],
        row: impl Fn(usize) -> Option<usize>,
    ) -> Result<()> {
        let (frame, mut clipper) = (self.annotator.frame(), self.clipper());
        let stacking = Stacking { rect, frame, view: self.annotator.view.clip(), stop: self.stop };
        let mut region = |place: usize, sliver: &mut f64| self.region(&draws[place], &mut clipper, sliver);
        let mut tally = |tallies: &mut [T], row: &dyn Fn(usize) -> Option<usize>| match self.tally_curves(
            &stacking,
            draws,
            &mut scratch.curved,
            tallies,
            row,
        ) {
            None => stacking.tally(draws.len(), &mut region, scratch, tallies, row),
            Some(left) if left.is_empty() => Ok(()),
            Some(left) => {
                let region = |place: usize, sliver: &mut f64| region(left[place], sliver);
                stacking.tally(left.len(), region, scratch, tallies, &|place| row(left[place]))
            }
        };
        if !self.annotator.objects.has_groups() {
            return tally(tallies, &row);
        }
        let mut places: Vec<_> = (0..draws.len()).filter(|&place| draws[place].id > 0).collect();
        places.sort_by_key(|&place| draws[place].id);
        let (objects, mut rows) = (places.chunk_by(|&a, &b| draws[a].id == draws[b].id), vec![None; draws.len()]);
        objects.clone().for_each(|own| own.iter().for_each(|&place| rows[place] = row(own[0])));
        tally(tallies, &|place| rows[place])?;

        // What shows of a group's draws adds up, but whole ones overlap.
        for own in objects.filter(|own| T::NEEDS_WHOLE && own.len() > 1) {
            let Some(tally) = rows[own[0]].map(|row| &mut tallies[row]) else { continue };
            let mut sliver = sliver_within(frame);
            let regions = own.iter().map(|&place| region(place, &mut sliver));
            let union = Csg::boolean(Boolean::Union, regions.collect::<Result<Vec<_>>>()?);
            tally.forget_whole();
            stacking.tally_whole(union, sliver, tally)?;
        }
        Ok(())
    }
}
