//! Tallies curved draws from their curves, which is quicker than to fit them and sweep the edges.

use kurbo::Rect;

use super::surveyor::{SeenDraw, Surveyor};
use crate::base::tolerance::{FIT, LABEL_FIT, MARGIN};
use crate::geometry::{CurvedStack, Fit, Geometry, PLANE, Stacking, Tally, fitted, needs_fit, stack_regions};

/// More draws in one rectangle, or a clip of more work, are measured from their edges.
const MOST_DRAWS: usize = 1024;
const LIGHT_CLIP: u64 = 16;

/// Which of the tallies belongs to each place among the draws.
type Row<'a> = &'a dyn Fn(usize) -> Option<usize>;

impl Surveyor<'_> {
    /// Returns the places of the draws that are left, from the top down, unless that is all of them.
    ///
    /// A stack declines a draw that it cannot take, or two that touch. Then only the draws round those are left.
    pub fn tally_curves<T: Tally>(
        &self,
        stacking: &Stacking,
        draws: &[SeenDraw],
        stack: &mut CurvedStack,
        tallies: &mut [T],
        row: Row,
    ) -> Option<Vec<usize>> {
        let (regions, then) = (self.geometries(draws)?, self.annotator.view.to_pixels);
        let needs: Vec<_> = regions.iter().map(|region| needs_fit(region, then)).collect();
        needs.contains(&Some(true)).then_some(())?;
        let mut tally = |places: &[usize]| {
            places.iter().try_fold(false, |any, &place| Some(any | needs[place]?)).filter(|&any| any)?;
            stack_regions(stack, places.iter().map(|&place| &regions[place]), then, stacking.rect, self.stop)?;
            tally_stack(stack, stacking, tallies, &|place| row(places[place]))
        };
        if tally(&Vec::from_iter(0..draws.len())).is_some() {
            return Some(Vec::new());
        }
        let bounds = regions.iter().map(|region| region.rough_bounds(then).unwrap_or_default().inflate(MARGIN, MARGIN));
        let clusters = Some(clusters(&bounds.collect::<Vec<_>>())).filter(|clusters| clusters.len() > 1)?;
        let mut left: Vec<_> = clusters.into_iter().filter(|places| tally(places).is_none()).flatten().collect();
        left.sort_unstable();
        Some(left)
    }

    /// Each within its clip, unless there are too many.
    fn geometries(&self, draws: &[SeenDraw]) -> Option<Vec<Geometry<'_>>> {
        let geometry = |draw: &SeenDraw| {
            let (call, element, tiling) = (self.call(draw), draw.element as usize, &self.annotator.view.tiling());
            match &call.paint.clip {
                // A clip of many parts is prepared once, for the other way.
                Some(clip) => (clip.work() <= LIGHT_CLIP).then(|| call.clipped_region(element, tiling).ok())?,
                None => call.annotated_region(element, tiling).ok(),
            }
        };
        (draws.len() <= MOST_DRAWS).then(|| draws.iter().map(geometry).collect())?
    }
}

/// If it declines, it has tallied nothing.
fn tally_stack<T: Tally>(stack: &mut CurvedStack, stacking: &Stacking, tallies: &mut [T], row: Row) -> Option<()> {
    if let Some(make) = T::FROM_MOMENTS {
        let found = stack.measure(stacking.stop)?.into_iter().enumerate();
        found
            .filter_map(|(place, moments)| Some((row(place)?, moments)))
            .for_each(|(row, own)| tallies[row].merge(make(own)));
        return Some(());
    }
    let (mut curves, fit) = (Vec::new(), Fit { tolerance: LABEL_FIT, ..Fit::new(PLANE) });
    let pieces = stack.pieces(&mut curves, stacking.stop)?.into_iter().filter_map(|(mut roles, range)| {
        roles.retain(|&mut (place, part, _)| [T::NEEDS_WHOLE, T::NEEDS_VISIBLE][part] && row(place).is_some());
        (!roles.is_empty())
            .then(|| Some((roles, stacking.stop.check().and_then(|()| fitted(&curves[range], fit)).ok()?)))
    });
    for (roles, edges) in pieces.collect::<Option<Vec<_>>>()? {
        for (place, part, is_reversed) in roles {
            let (tally, add) = (&mut tallies[row(place)?], [T::add_whole, T::add_visible][part]);
            let mut add = |edge| add(tally, &edge, FIT, stacking.is_cut(&edge, stacking.rect));
            match is_reversed {
                true => edges.iter().rev().for_each(|edge| add(edge.reversed())),
                false => edges.iter().copied().for_each(add),
            }
        }
    }
    Some(())
}

/// The numbers of the rectangles in each set that overlaps link together, in order.
fn clusters(bounds: &[Rect]) -> Vec<Vec<usize>> {
    let (mut unseen, mut found) = (Vec::from_iter(0..bounds.len()), Vec::new());
    // Bounds that are not finite may reach any others.
    let meet = |a: Rect, b: Rect| a.overlaps(b) || !(a.is_finite() && b.is_finite());
    while let Some(first) = unseen.pop() {
        let (mut cluster, mut searched) = (vec![first], 0);
        while let Some(&own) = cluster.get(searched) {
            cluster.extend(unseen.extract_if(.., |other| meet(bounds[own], bounds[*other])));
            searched += 1;
        }
        cluster.sort_unstable();
        found.push(cluster);
    }
    found
}
