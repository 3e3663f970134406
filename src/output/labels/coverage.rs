//! Coverage as a sparse matrix of objects by pixels, which is made and used a rectangle of an image at a time.
//!
//! A small matrix is kept for the next use. A large one is never in memory whole.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use kurbo::Rect;

use super::annotator::Annotator;
use super::block::{Block, Footprint, Share};
use super::parts::{Division, ImagePart};
use super::surveyor::{SeenDraw, Surveyor};
use super::tally::KeptEdges;
use crate::base::error::Result;
use crate::base::runtime::{Stop, filled_vec, reserved_vec, threads};
use crate::geometry::Scratch;
use crate::raster::Scanner;

/// A larger matrix is made again for each use.
const KEPT_BYTES: usize = 128 << 20;
/// How many objects go to a thread at a time.
const OBJECTS_AT_ONCE: usize = 32;

/// What is done with a block on any thread. It returns what is then done in the order of the image's blocks, so that
/// sums do not depend on the threads.
pub type BlockTask<'a> = &'a (dyn Fn(&Block) -> Result<InOrder<'a>> + Sync);
pub type InOrder<'a> = Option<Box<dyn FnOnce() + Send + 'a>>;

impl Annotator {
    pub(super) fn for_each_block(&self, share: Share, stop: &Stop, task: BlockTask) -> Result<()> {
        if self.view.pixels() == 0 {
            return Ok(());
        }
        let (kept, surveyor) = (self.kept[share as usize].get(), Surveyor::new(self, stop)?);
        let (at_once, bytes) = (4 * threads::available(), AtomicUsize::new(0));
        let again = |blocks: &[Block]| {
            blocks.chunks(at_once).try_for_each(|some| {
                threads::try_map(some.iter().collect(), task)?.into_iter().flatten().for_each(|then| then());
                stop.check()
            })
        };
        let anew = |image: u32| {
            let division = if share == Share::Visible { Division::Pixels } else { Division::ShortOutlines };
            let mut blocks = Vec::new();
            for some in surveyor.parts_of(image, division)?.chunks(at_once) {
                let done = threads::try_map(some.iter().collect(), |part| {
                    let block = surveyor.block(image, part, share)?;
                    let has_room = bytes.fetch_add(block.bytes(), Ordering::Relaxed) <= KEPT_BYTES;
                    Ok((task(&block)?, has_room.then_some(block)))
                })?;
                for (then, block) in done {
                    then.into_iter().for_each(|then| then());
                    blocks.extend(block);
                }
            }
            Ok(blocks)
        };
        let each =
            |image: u32| kept.map_or_else(|| anew(image), |kept| again(&kept[image as usize]).and(Ok(Vec::new())));
        let groups = self.image_groups(self.view.pixels() as u64 / 256).collect();
        let made = threads::try_map(groups, |group: Range<u32>| group.map(each).collect::<Result<Vec<_>>>())?;
        if bytes.into_inner() <= KEPT_BYTES {
            self.kept[share as usize].get_or_init(|| made.into_iter().flatten().collect());
        }
        Ok(())
    }
}

impl Surveyor<'_> {
    fn block(&self, image: u32, &(rect, ref draws): &ImagePart, share: Share) -> Result<Block> {
        // What is no object only matters by hiding one.
        let objects = || draws.iter().copied().filter(|draw| draw.id > 0).collect::<Vec<_>>();
        let footprints = match share {
            Share::Visible => self.footprints::<true>(image, rect, draws)?,
            _ => self.footprints::<false>(image, rect, &objects())?,
        };
        let union = (share == Share::WholeAndUnion).then(|| self.footprints::<true>(image, rect, &objects()));
        let Rect { x0, y0, x1, y1 } = rect - self.annotator.frame().origin().to_vec2();
        let (columns, rows) = (x0 as usize..x1 as usize, y0 as usize..y1 as usize);
        Ok(Block { image: image as usize, columns, rows, footprints, union: union.transpose()? })
    }

    fn footprints<const VISIBLE: bool>(&self, image: u32, rect: Rect, draws: &[SeenDraw]) -> Result<Vec<Footprint>> {
        let mut edges = filled_vec("the labels", draws.len(), KeptEdges::<VISIBLE, true>::default())?;
        self.survey(rect, draws, &mut Scratch::default(), &mut edges, |place| (draws[place].id > 0).then_some(place))?;
        let first = self.annotator.objects.of_image(image).start;
        let some = draws.chunks(OBJECTS_AT_ONCE).zip(edges.chunks_mut(OBJECTS_AT_ONCE)).collect();
        let found = threads::try_map(some, |(draws, edges): (&[_], &mut [KeptEdges<VISIBLE, true>])| {
            let (mut scanner, mut found) = (Scanner::default(), Vec::with_capacity(draws.len()));
            for (draw, edges) in draws.iter().zip(edges) {
                self.stop.check()?;
                let scanned = scanner.spans(&std::mem::take(edges).edges, rect);
                if !scanned.is_empty() {
                    let mut spans = reserved_vec("the weights", scanned.len())?;
                    spans.extend_from_slice(scanned);
                    found.push(Footprint { object: first + draw.id as usize - 1, spans });
                }
            }
            Ok(found)
        })?;
        Ok(found.into_iter().flatten().collect())
    }
}
