//! The boundaries of regions that lie over each other, and of what shows of each.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use kurbo::Rect;
use rustc_hash::{FxHashMap, FxHasher};

use super::boundary::{boundary_and_closure, boundary_edges};
use super::csg::Csg;
use super::curved::CurvedStack;
use super::layers::Layers;
use super::pairwise::Arrangement;
use super::sweep::Overlay;
use super::visibility::{COVER, Cover, Visibility};
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::sliver_within;
use crate::geometry::curve::{Moments, Segment, rectangle};

/// Takes the edges in any order, with or without the level ones. Those that are `cut` lie where the work was divided, and cancel.
pub trait Tally: Default + Clone + Send {
    const NEEDS_VISIBLE: bool;
    const NEEDS_WHOLE: bool = !Self::NEEDS_VISIBLE;

    fn add_whole(&mut self, edge: &Segment, sliver: f64, is_cut: bool);
    fn add_visible(&mut self, edge: &Segment, sliver: f64, is_cut: bool);
    fn merge(&mut self, other: Self);

    /// If the moments of the whole object and of its visible part are all that it keeps, what makes it from those.
    const FROM_MOMENTS: Option<fn([Moments; 2]) -> Self> = None;

    /// Takes back all edges of the whole object.
    fn forget_whole(&mut self) {
        *self = Self::default();
    }

    /// An edge of the whole object, which may be one of its visible part too.
    #[inline]
    fn add(&mut self, edge: &Segment, sliver: f64, shows: bool) {
        self.add_whole(edge, sliver, false);
        if shows {
            self.add_visible(edge, sliver, false);
        }
    }
}

/// A batch has this many edges, or as many as the cover that it goes under, which is swept again with it.
const BATCH_EDGES: usize = 1 << 13;
/// While few edges cross, it has this many times as many.
const BATCH_GROWTH: usize = 8;
/// Of more layers than this, those that repeat a higher one are left out. A batch of more ends once their areas add up to
/// that of the rectangle.
const MANY_LAYERS: usize = 16;
/// Up to this many regions, of up to this many edges each, are compared pair by pair if they allow it.
const FEW: (usize, usize) = (24, 256);

#[derive(Default)]
pub struct Scratch {
    overlay: Overlay,
    arrangement: Arrangement,
    pub curved: CurvedStack,
}

/// A rectangle of a frame, in which regions lie over each other.
pub struct Stacking<'a> {
    pub rect: Rect,
    pub frame: Rect,
    /// Where the regions are right.
    pub view: Rect,
    pub stop: &'a Stop,
}

impl Stacking<'_> {
    /// Whether an edge lies where the frame was divided.
    pub fn is_cut(&self, edge: &Segment, cell: Rect) -> bool {
        let (x, frame) = (edge.from.x, self.frame);
        x == edge.to.x && (x == cell.x0 || x == cell.x1) && frame.x0 < x && x < frame.x1
    }

    /// Tallies the whole of one region.
    pub fn tally_whole(&self, region: Csg, sliver: f64, tally: &mut impl Tally) -> Result<()> {
        let mut layers = Layers::new(self.rect, sliver, true);
        let within = layers.push(COVER, boundary_edges(region, self.view, sliver, self.stop)?);
        within.into_iter().flatten().for_each(|edge| tally.add_whole(edge, sliver, self.is_cut(edge, self.rect)));
        Ok(())
    }

    /// Tallies `count` regions, from the top down. `region` gives the one at a place, and may widen the sliver. `row`
    /// tells which of `tallies` belongs to a place.
    pub fn tally<T: Tally>(
        &self,
        count: usize,
        mut region: impl FnMut(usize, &mut f64) -> Result<Csg>,
        Scratch { overlay, arrangement, .. }: &mut Scratch,
        tallies: &mut [T],
        row: &dyn Fn(usize) -> Option<usize>,
    ) -> Result<()> {
        let Self { rect, frame, view, .. } = *self;
        let mut batch = Layers::new(rect, sliver_within(frame), true);
        let mut cover = Cover::Partial(batch.emptied(rect));
        let mut boundary =
            |place, sliver: &mut f64| boundary_and_closure(region(place, sliver)?, view, *sliver, self.stop);
        let mut ready = Vec::new();
        if count <= FEW.0 && rect == frame {
            ready = (0..count).map(|place| boundary(place, &mut batch.sliver)).collect::<Result<_>>()?;
            arrangement.restart(batch.sliver);
            let is_plain = arrangement.push(&rectangle(frame), true).is_some()
                && ready.iter().all(|(edges, is_closed)| {
                    *is_closed && edges.len() <= FEW.1 && arrangement.push(edges, true).is_some()
                });
            if is_plain && add_pieces(arrangement, batch.sliver, tallies, row).is_some() {
                return Ok(());
            }
        }
        let (mut ready, mut area) = (ready.into_iter(), 0.0);
        let (mut room, mut twins) = (BATCH_EDGES, Twins::default());
        for place in 0..count {
            let (edges, _) = ready.next().map_or_else(|| boundary(place, &mut batch.sliver), Ok)?;
            let sliver = batch.sliver;
            if let Some(own) = batch.push(COVER + 1 + place as i32, edges) {
                if let Some(row) = row(place) {
                    own.iter().for_each(|edge| tallies[row].add_whole(edge, sliver, self.is_cut(edge, rect)));
                }
                let (is_needed, last) = (T::NEEDS_VISIBLE && !matches!(cover, Cover::Whole), batch.len() - 1);
                let repeats = count > MANY_LAYERS && is_needed && twins.repeats(batch.layer(last).1);
                if repeats || !is_needed {
                    batch.pop();
                } else {
                    area += batch.area(batch.layer(last).1);
                }
            }
            let has_more = place + 1 < count;
            if batch.edge_count() >= room || (area > rect.area() && batch.len() > MANY_LAYERS) || !has_more {
                area = 0.0;
                let show = |layer: i32, edge: &Segment, cell: Rect| {
                    if let Some(row) = row((layer - COVER - 1) as usize) {
                        tallies[row].add_visible(edge, sliver, self.is_cut(edge, cell));
                    }
                };
                let mut visibility = Visibility { overlay, has_more, is_crowded: false, stop: self.stop, show };
                visibility.add(&mut cover, &batch)?;
                room = BATCH_EDGES.max(cover.edge_count() * if visibility.is_crowded { 1 } else { BATCH_GROWTH });
                batch.restart(rect);
                if twins.edges.len() >= BATCH_EDGES {
                    twins = Twins::default();
                }
            }
        }
        Ok(())
    }
}

/// Tallies an arrangement of the frame and then the regions, from the top down, unless it declines.
fn add_pieces<T: Tally>(
    arrangement: &mut Arrangement,
    sliver: f64,
    tallies: &mut [T],
    row: impl Fn(usize) -> Option<usize>,
) -> Option<()> {
    arrangement.for_each_piece(|piece, leaf, windings| {
        // The regions on the outer side of the piece, by their places.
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

/// The latest layers, by a hash of their edges.
#[derive(Default)]
struct Twins {
    edges: Vec<Segment>,
    layers: FxHashMap<u64, Range<usize>>,
}

impl Twins {
    /// Whether a layer is the same as one of them. If not, it becomes one.
    fn repeats(&mut self, edges: &[Segment]) -> bool {
        let (mut hasher, first) = (FxHasher::default(), self.edges.len());
        edges.iter().for_each(|edge| [edge.from.x, edge.from.y].map(f64::to_bits).hash(&mut hasher));
        let twin = self.layers.entry(hasher.finish()).or_insert_with(|| {
            self.edges.extend_from_slice(edges);
            first..self.edges.len()
        });
        twin.start < first && self.edges[twin.clone()] == *edges
    }
}
