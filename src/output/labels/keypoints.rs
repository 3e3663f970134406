//! Where the objects' keypoints are, and whether they show.
//!
//! Keypoints often lie on edges: at a corner of their own object, or where a later one abuts it. So each is judged by a
//! small ring of probes round it. It shows if its object is on top at any probe. If the object is under none, as for the
//! centre of a ring, it shows unless draws above the one that gave it cover all the probes.

use std::f64::consts::TAU;
use std::ops::Range;

use kurbo::{Point, Rect, Vec2};

use super::annotator::Annotator;
use super::surveyor::{SeenDraw, Surveyor};
use crate::base::error::Result;
use crate::base::runtime::{Stop, filled_vec, reserved_vec, threads};
use crate::base::tolerance::{PROBE_RADIUS, SLIVER};
use crate::geometry::{EdgeTree, Outline};

/// x and y from the corner of the view, and COCO's flag.
pub type Keypoint = [f64; 3];
const COVERED: f64 = 1.0;
const VISIBLE: f64 = 2.0;

/// A bit for each probe.
type Probes = u16;
/// A node of the tree with no more keypoints than this is a leaf.
const LEAF_POINTS: usize = 16;

/// A keypoint whose flag is being found, as the draws go by from the top down.
struct Query {
    point: Point,
    /// Its index among the image's keypoints.
    slot: usize,
    id: u32,
    /// The places of the draw that gave it, and of its object's lowest draw.
    giver: usize,
    lowest: usize,
    /// The probes in the view that no other object has covered so far.
    open: Probes,
    /// Whether a probe has been found to lie in its own object, under another.
    is_on_object: bool,
    /// Whether one was still open at the draw that gave it.
    is_clear_above_giver: bool,
}

impl Query {
    /// Takes in a draw that covers some probes, and returns the flag once that is settled.
    fn meet(&mut self, place: usize, id: u32, covered: Probes) -> Option<f64> {
        if id == self.id && covered & self.open != 0 {
            return Some(VISIBLE);
        }
        self.is_on_object |= id == self.id && covered != 0;
        self.open &= if id == self.id { Probes::MAX } else { !covered };
        self.is_clear_above_giver &= place > self.giver || self.open != 0;
        (self.open == 0 && !self.is_clear_above_giver).then_some(COVERED)
    }

    /// The flag after the object's lowest draw, if it is not settled before.
    fn last_flag(&self) -> f64 {
        if self.is_clear_above_giver && !self.is_on_object { VISIBLE } else { COVERED }
    }

    /// The probes for which something holds.
    fn probes(&self, holds: impl Fn(Point) -> bool) -> Probes {
        // Half a step keeps them off edges that are level, upright or diagonal.
        let offset = |bit: u32| Vec2::from_angle((f64::from(bit) + 0.5) * TAU / f64::from(Probes::BITS)) * PROBE_RADIUS;
        (0..Probes::BITS).fold(0, |probes, bit| probes | Probes::from(holds(self.point + offset(bit))) << bit)
    }
}

/// A k-d tree of the queries that are not settled.
enum Tree {
    Leaf(Vec<Query>),
    Halves(Box<[(Rect, Tree); 2]>),
}

impl Tree {
    /// With the bounds of all probes.
    fn new(mut queries: Vec<Query>) -> (Rect, Self) {
        let around =
            queries.iter().map(|query| Rect::from_center_size(query.point, (2.0 * PROBE_RADIUS, 2.0 * PROBE_RADIUS)));
        let bounds = around.reduce(|a, b| a.union(b)).unwrap_or_default();
        if queries.len() <= LEAF_POINTS {
            return (bounds, Self::Leaf(queries));
        }
        let along = |query: &Query| if bounds.width() > bounds.height() { query.point.x } else { query.point.y };
        let middle = queries.len() / 2;
        queries.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
        let second = queries.split_off(middle);
        queries.shrink_to_fit();
        (bounds, Self::Halves(Box::new([Self::new(queries), Self::new(second)])))
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Leaf(queries) if queries.is_empty())
    }

    fn has_any_in(&self, rect: Rect) -> bool {
        match self {
            Self::Leaf(queries) => queries.iter().any(|query| rect.contains(query.point)),
            Self::Halves(halves) => halves.iter().any(|(bounds, half)| bounds.overlaps(rect) && half.has_any_in(rect)),
        }
    }

    /// Asks `keeps` about each query, except those within bounds that `reaches` rules out.
    fn retain(&mut self, reaches: &dyn Fn(Rect) -> bool, keeps: &mut dyn FnMut(&mut Query) -> bool) {
        match self {
            Self::Leaf(queries) => queries.retain_mut(keeps),
            Self::Halves(halves) => {
                let reached = halves.iter_mut().filter(|(bounds, half)| !half.is_empty() && reaches(*bounds));
                reached.for_each(|(_, half)| half.retain(reaches, keeps));
                if halves.iter().all(|(_, half)| half.is_empty()) {
                    *self = Self::Leaf(Vec::new());
                }
            }
        }
    }
}

impl Annotator {
    /// `out` has zeros for the scene's number of keypoints for each object. Those of no keypoint in the view stay.
    pub fn keypoints(&self, stop: &Stop, mut out: &mut [Keypoint]) -> Result<()> {
        let surveyor = Surveyor::new(self, stop)?;
        let count = |image: u32| self.objects.of_image(image).len() * self.scene.keypoint_count;
        let groups = self.image_groups(0).map(|group| {
            let own = out.split_off_mut(..group.clone().map(count).sum()).unwrap_or_default();
            (group, own)
        });
        threads::try_map(groups.collect(), |(mut group, mut rest): (Range<u32>, &mut [Keypoint])| {
            group.try_for_each(|image| match rest.split_off_mut(..count(image)).unwrap_or_default() {
                [] => Ok(()),
                own => surveyor.keypoints(image, own),
            })
        })
        .map(drop)
    }

    /// In the pixels of the whole canvas. `None` if it is not in the view, whose sides count as in it.
    fn placed(&self, [x, y]: [f64; 2]) -> Option<Point> {
        let (point, frame, period) = (self.view.to_pixels * Point::new(x, y), self.frame(), self.view.period);
        let along = |value: f64, low: f64, high: f64, period: f64| {
            let is_within = |value: &f64| (low - SLIVER..=high + SLIVER).contains(value);
            [value, value.rem_euclid(period)].into_iter().find(is_within).map(|value| value.clamp(low, high))
        };
        Some(Point::new(along(point.x, frame.x0, frame.x1, period.x)?, along(point.y, frame.y0, frame.y1, period.y)?))
    }
}

impl Surveyor<'_> {
    fn keypoints(&self, image: u32, out: &mut [Keypoint]) -> Result<()> {
        let (view, frame, draws) = (&self.annotator.view, self.annotator.frame(), self.draws_of(image)?);
        let queries = self.queries(&draws, out.len())?;
        for query in &queries {
            out[query.slot] = [query.point.x - frame.x0, query.point.y - frame.y0, 0.0];
        }
        let ((_, mut tree), mut clipper) = (Tree::new(queries), self.clipper());
        for (place, draw) in draws.iter().enumerate() {
            self.stop.check()?;
            let geometry = self.call(draw).annotated_region(draw.element as usize, &view.tiling())?;
            let Some(bounds) =
                geometry.rough_bounds(view.to_pixels).map(|own| own.inflate(2.0 * PROBE_RADIUS, 2.0 * PROBE_RADIUS))
            else {
                continue;
            };
            if bounds.is_finite() && !tree.has_any_in(bounds) {
                continue;
            }
            let edges = EdgeTree::of(Outline::of(self.region(draw, &mut clipper, &mut 0.0)?, view.clip(), self.stop)?);
            // A long thin draw has large bounds, and comes near few of the keypoints in them.
            let reaches = |rect: Rect| {
                rect.overlaps(bounds) && edges.signed_distance(rect.center()) <= 0.5 * (rect.width() + rect.height())
            };
            tree.retain(&reaches, &mut |query| {
                let flag = if place > query.lowest {
                    Some(query.last_flag())
                } else if bounds.contains(query.point) {
                    let covered = match edges.signed_distance(query.point) {
                        distance if distance > PROBE_RADIUS => 0,
                        distance if distance < -PROBE_RADIUS => Probes::MAX,
                        _ => query.probes(|probe| frame.contains(probe) && edges.signed_distance(probe) < 0.0),
                    };
                    query.meet(place, draw.id, covered)
                } else {
                    None
                };
                flag.map(|flag| out[query.slot][2] = flag).is_none()
            });
        }
        tree.retain(&|_| true, &mut |query| {
            out[query.slot][2] = query.last_flag();
            false
        });
        Ok(())
    }

    /// One for each keypoint in the view. In a group, each comes from the first draw in the queue that gives it.
    fn queries(&self, draws: &[SeenDraw], slots: usize) -> Result<Vec<Query>> {
        let (count, frame) = (self.annotator.scene.keypoint_count, self.annotator.frame());
        let mut places: Vec<_> = (0..draws.len()).filter(|&place| draws[place].id > 0).collect();
        places.sort_unstable_by_key(|&place| (draws[place].id, draws[place].call, draws[place].element));
        let (mut queries, mut is_given) = (reserved_vec("the labels", slots)?, filled_vec("the labels", count, false)?);
        for own in places.chunk_by(|&a, &b| draws[a].id == draws[b].id) {
            let (id, lowest) = (draws[own[0]].id, own.iter().copied().max().unwrap_or_default());
            is_given.fill(false);
            for &giver in own {
                let call = self.call(&draws[giver]);
                let Some(lists) = &call.paint.keypoints else { continue };
                for (index, given) in
                    lists.list(&call.dims, draws[giver].element as usize, lists.length).iter().enumerate()
                {
                    if given.iter().any(|value| value.is_nan()) || std::mem::replace(&mut is_given[index], true) {
                        continue;
                    }
                    let Some(point) = self.annotator.placed(*given) else { continue };
                    let (slot, open) = ((id as usize - 1) * count + index, Probes::MAX);
                    let mut query =
                        Query { point, slot, id, giver, lowest, open, is_on_object: false, is_clear_above_giver: true };
                    if !frame.inflate(-PROBE_RADIUS, -PROBE_RADIUS).contains(point) {
                        query.open = query.probes(|probe| frame.contains(probe));
                    }
                    queries.push(query);
                }
            }
        }
        Ok(queries)
    }
}
