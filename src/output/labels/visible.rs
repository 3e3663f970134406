//! Goes through the objects of every image, and adds up the edges of each and of what shows of it.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use kurbo::Rect;
use rustc_hash::{FxHashMap, FxHasher};

use super::annotator::Annotator;
use super::parts::Division;
use super::surveyor::{SeenDraw, Surveyor};
use super::tally::Tally;
use crate::base::error::Result;
use crate::base::runtime::room::filled_vec;
use crate::base::runtime::{Stop, threads};
use crate::base::tolerance::sliver_within;
use crate::geometry::{
    Arrangement, Boolean, COVER, Cover, Csg, Layers, Overlay, Segment, Visibility, boundary_edges, rectangle,
};

/// A batch has this many edges, or as many as the cover that it goes under, which is swept again with it.
const BATCH_EDGES: usize = 1 << 13;
/// While few edges cross, it has this many times as many.
const BATCH_GROWTH: usize = 8;
/// In a batch of more layers than this, those that repeat a higher one are left out.
const MANY_LAYERS: usize = 16;
/// Up to this many draws, of up to this many edges each, are compared pair by pair if they allow it.
const FEW: (usize, usize) = (24, 256);
/// About how much work goes to a thread at a time, where a small disc is 1.
const WORK_AT_ONCE: u64 = 256;

#[derive(Default)]
pub struct Scratch {
    overlay: Overlay,
    arrangement: Arrangement,
}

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

    /// Whether an edge lies where the frame was divided.
    fn is_cut(&self, edge: &Segment, cell: Rect) -> bool {
        let (x, frame) = (edge.from.x, self.annotator.frame());
        x == edge.to.x && (x == cell.x0 || x == cell.x1) && frame.x0 < x && x < frame.x1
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
        if !self.annotator.objects.has_groups() {
            return self.survey_draws(rect, draws, scratch, tallies, &row);
        }
        let mut places: Vec<_> = (0..draws.len()).filter(|&place| draws[place].id > 0).collect();
        places.sort_by_key(|&place| draws[place].id);
        let (objects, mut rows) = (places.chunk_by(|&a, &b| draws[a].id == draws[b].id), vec![None; draws.len()]);
        objects.clone().for_each(|own| own.iter().for_each(|&place| rows[place] = row(own[0])));
        self.survey_draws(rect, draws, scratch, tallies, &|place| rows[place])?;

        // What shows of a group's draws adds up, but whole ones overlap.
        let (view, mut clipper) = (self.annotator.view.clip(), self.clipper());
        for own in objects.filter(|own| T::NEEDS_WHOLE && own.len() > 1) {
            let Some(tally) = rows[own[0]].map(|row| &mut tallies[row]) else { continue };
            let mut sliver = sliver_within(self.annotator.frame());
            let regions = own.iter().map(|&place| self.region(&draws[place], &mut clipper, &mut sliver));
            let union = Csg::boolean(Boolean::Union, regions.collect::<Result<Vec<_>>>()?);
            let mut layers = Layers::new(rect, sliver, true);
            let within = layers.push(COVER, boundary_edges(union, view, sliver, self.stop)?.0);
            tally.forget_whole();
            within.into_iter().flatten().for_each(|edge| tally.add_whole(edge, sliver, self.is_cut(edge, rect)));
        }
        Ok(())
    }

    fn survey_draws<T: Tally>(
        &self,
        rect: Rect,
        draws: &[SeenDraw],
        Scratch { overlay, arrangement }: &mut Scratch,
        tallies: &mut [T],
        row: &dyn Fn(usize) -> Option<usize>,
    ) -> Result<()> {
        let (view, frame) = (&self.annotator.view, self.annotator.frame());
        let mut batch = Layers::new(rect, sliver_within(frame), true);
        let mut cover = Cover::Partial(batch.emptied(rect));
        let mut clipper = self.clipper();
        let mut boundary = |draw: &SeenDraw, sliver: &mut f64| {
            let region = self.region(draw, &mut clipper, sliver)?;
            boundary_edges(region, view.clip(), *sliver, self.stop)
        };
        let mut ready = Vec::new();
        if draws.len() <= FEW.0 && rect == frame {
            ready = draws.iter().map(|draw| boundary(draw, &mut batch.sliver)).collect::<Result<_>>()?;
            arrangement.restart(batch.sliver);
            let is_plain = arrangement.push(&rectangle(frame), true).is_some()
                && ready.iter().all(|(edges, is_closed)| {
                    *is_closed && edges.len() <= FEW.1 && arrangement.push(edges, true).is_some()
                });
            if is_plain && add_pieces(arrangement, batch.sliver, tallies, row).is_some() {
                return Ok(());
            }
        }
        let mut ready = ready.into_iter();
        let (mut room, mut twins) = (BATCH_EDGES, FxHashMap::default());
        for (place, draw) in draws.iter().enumerate() {
            let (edges, _) = ready.next().map_or_else(|| boundary(draw, &mut batch.sliver), Ok)?;
            let sliver = batch.sliver;
            if let Some(own) = batch.push(COVER + 1 + place as i32, edges) {
                if let Some(row) = row(place) {
                    own.iter().for_each(|edge| tallies[row].add_whole(edge, sliver, self.is_cut(edge, rect)));
                }
                let (is_needed, last) = (T::NEEDS_VISIBLE && !matches!(cover, Cover::Whole), batch.len() - 1);
                let repeats = draws.len() > MANY_LAYERS && is_needed && {
                    let twin = *twins.entry(hashed(batch.layer(last).1)).or_insert(last);
                    twin < last && batch.layer(twin).1 == batch.layer(last).1
                };
                if repeats || !is_needed {
                    batch.pop();
                }
            }
            let has_more = place + 1 < draws.len();
            if batch.edge_count() >= room || !has_more {
                let show = |layer: i32, edge: &Segment, cell: Rect| {
                    if let Some(row) = row((layer - COVER - 1) as usize) {
                        tallies[row].add_visible(edge, sliver, self.is_cut(edge, cell));
                    }
                };
                let mut visibility = Visibility { overlay, has_more, is_crowded: false, stop: self.stop, show };
                visibility.add(&mut cover, &batch)?;
                room = BATCH_EDGES.max(cover.edge_count() * if visibility.is_crowded { 1 } else { BATCH_GROWTH });
                batch.restart(rect);
                twins.clear();
            }
        }
        Ok(())
    }
}

/// Tallies an arrangement of the frame and then the draws, from the top down, unless it declines.
fn add_pieces<T: Tally>(
    arrangement: &mut Arrangement,
    sliver: f64,
    tallies: &mut [T],
    row: impl Fn(usize) -> Option<usize>,
) -> Option<()> {
    arrangement.for_each_piece(|piece, leaf, windings| {
        // The draws on the outer side of the piece, by their places.
        let mut outside = (0..windings.len() - 1).filter(|&place| windings[place + 1] > 0);
        let Some(own) = leaf.checked_sub(1) else {
            for (depth, place) in outside.enumerate() {
                row(place).into_iter().for_each(|row| tallies[row].add(piece, sliver, depth == 0));
            }
            return;
        };
        if windings[0] > 0 {
            let top = outside.next();
            let shows = top.is_none_or(|top| top > own);
            row(own).into_iter().for_each(|row| tallies[row].add(piece, sliver, shows));
            top.filter(|_| shows)
                .and_then(&row)
                .into_iter()
                .for_each(|row| tallies[row].add_visible(&piece.reversed(), sliver, false));
        }
    })
}

fn hashed(edges: &[Segment]) -> u64 {
    let mut hasher = FxHasher::default();
    edges.iter().for_each(|edge| [edge.from.x, edge.from.y].map(f64::to_bits).hash(&mut hasher));
    hasher.finish()
}
