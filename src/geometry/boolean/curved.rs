//! The measures and the contours of regions that lie over each other, from their curves and with no fit.
//!
//! It finds where the leaves' curves cross, and walks along each chain with the winding numbers beside it. Like the
//! [pairwise](super::pairwise) way it declines all but plain crossings, and also work that grows faster than the curves.

use std::ops::Range;

use kurbo::{Point, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::csg::{Winding, winding_step};
use crate::base::runtime::{Stop, deeper};
use crate::base::tolerance::{CUSP_REACH, FARTHEST_PLAIN, FIT, MARGIN, SLIVER, sliver_within};
use crate::geometry::curve::{
    CrossingSearch, CurveCrossing, CurveSpan, Moments, MonotoneCurve, NOWHERE, Segment, including, overlap, rectangle,
    union,
};
use crate::geometry::region::Boolean;

/// For each curve, it may compare so many pairs of boxes, and so many of stretches.
const BUDGET: (usize, usize) = (1024, 48);
/// So many curves in a row are passed over together.
const RUN: usize = 8;
/// Curves so many apart in a chain may be the two branches of a cusp.
const NEARLY_NEXT: usize = 4;
/// Curves that come within this many slivers are declined.
const CLEARANCE: f64 = 4.0;
/// Where along a curve its winding numbers are counted. It is off the middle, where shapes often touch.
const PROBE: f64 = 0.381_966;

/// A region, by the numbers of its leaves.
pub enum LeafTree {
    Union(Range<usize>),
    Boolean(Boolean, Vec<LeafTree>),
}

impl LeafTree {
    fn holds(&self, inside: &[usize]) -> bool {
        match self {
            Self::Union(leaves) => inside.iter().any(|leaf| leaves.contains(leaf)),
            Self::Boolean(operation, operands) => {
                operation.holds(operands.iter().map(|own| deeper(|| own.holds(inside))))
            }
        }
    }
}

struct CurvedLeaf {
    curves: Range<usize>,
    bounds: Rect,
    /// The place of its region.
    place: usize,
    /// The winding numbers are multiplied by the second before the rule takes them.
    rule: (Winding, i32),
    /// Whether it is known not to cross itself.
    is_simple: bool,
}

struct Passage {
    curve: usize,
    parameter: f64,
    point: Point,
    /// The other curve's leaf, and what passing here adds to its winding number.
    leaf: usize,
    step: i32,
}

/// The winding number of each leaf that has one.
type LeafWindings = SmallVec<[(usize, i32); 8]>;

fn wind(windings: &mut LeafWindings, leaf: usize, step: i32) {
    match windings.iter().position(|own| own.0 == leaf) {
        Some(place) if windings[place].1 == -step => _ = windings.swap_remove(place),
        Some(place) => windings[place].1 += step,
        None => windings.extend((step != 0).then_some((leaf, step))),
    }
}

/// Keeps its memory from one use to the next. Leaf 0 is the frame.
#[derive(Default)]
pub struct CurvedStack {
    /// Those after the last leaf's are for the next one.
    pub curves: Vec<MonotoneCurve>,
    /// From the top down.
    pub regions: Vec<LeafTree>,
    leaves: Vec<CurvedLeaf>,
    passages: Vec<Passage>,
    /// The pairs of leaves whose bounds overlap, each in both orders.
    neighbours: Vec<(usize, usize)>,
    /// It goes by the largest leaf.
    clearance: f64,
}

impl CurvedStack {
    pub fn restart(&mut self, frame: Rect) {
        self.curves.clear();
        self.regions.clear();
        self.leaves.clear();
        self.curves.extend(rectangle(frame).map(|side| MonotoneCurve::line(side.from, side.to)));
        self.leaves.push(CurvedLeaf {
            curves: 0..4,
            bounds: frame,
            place: usize::MAX,
            rule: (Winding::NonZero, 1),
            is_simple: true,
        });
    }

    pub fn frame(&self) -> Rect {
        self.leaves[0].bounds
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    /// Makes a leaf of the latest curves, for the next region, unless they lie outside the frame. `None` declines.
    pub fn end_leaf(&mut self, rule: (Winding, i32), is_simple: bool) -> Option<()> {
        let curves = self.leaves.last()?.curves.end..self.curves.len();
        let ends = || self.curves[curves.clone()].iter().map(|curve| curve.chord.to);
        ends().all(|end| end.x.abs() < FARTHEST_PLAIN && end.y.abs() < FARTHEST_PLAIN).then_some(())?;
        let bounds = ends().fold(NOWHERE, including).inflate(MARGIN, MARGIN);
        match !curves.is_empty() && bounds.overlaps(self.frame()) {
            true => self.leaves.push(CurvedLeaf { curves, bounds, place: self.regions.len(), rule, is_simple }),
            false => self.curves.truncate(curves.start),
        }
        Some(())
    }

    /// For each region, the moments of all that it has in the frame and of what shows of that. `None` declines.
    pub fn measure(&mut self, stop: &Stop) -> Option<Vec<[Moments; 2]>> {
        let mut found = vec![[Moments::default(); 2]; self.regions.len()];
        self.for_each_piece(stop, |_, roles, curves| {
            let mut sum = Moments::default();
            curves.iter().for_each(|curve| sum.add_curve(curve));
            for &(place, part, is_reversed) in roles {
                found[place][part].merge(&if is_reversed { sum.reversed() } else { sum });
            }
        })?;
        // A sliver has no box.
        let is_wide = |own: &Moments| own.bounds().is_none_or(|box_| own.area() > FIT * (box_.width() + box_.height()));
        found.as_flattened().iter().all(is_wide).then_some(found)
    }

    /// The pieces that bound the regions or what shows of them, each with the range of its curves. `None` declines.
    pub fn pieces(&mut self, curves: &mut Vec<MonotoneCurve>, stop: &Stop) -> Option<Vec<(Roles, Range<usize>)>> {
        let mut pieces = Vec::new();
        let found = self.for_each_piece(stop, |_, roles, own| {
            pieces.push((roles.clone(), curves.len()..curves.len() + own.len()));
            curves.extend_from_slice(own);
        });
        found.map(|()| pieces)
    }

    /// Contours that wind once round what the union of the regions has in the frame. `None` declines.
    pub fn contours(&mut self, stop: &Stop) -> Option<Vec<Vec<MonotoneCurve>>> {
        let (mut pieces, mut all) = (FxHashMap::default(), Vec::new());
        let (name, mut is_plain) = (|point: Point| [point.x, point.y].map(|at| (at + 0.0).to_bits()), true);
        self.for_each_piece(stop, |leaf, roles, curves| {
            // Any other piece is hidden, or lies over another region.
            if leaf == 0 || roles.len() == 2 {
                let first = all.len();
                match roles[0].2 {
                    true => all.extend(curves.iter().rev().map(MonotoneCurve::reversed)),
                    false => all.extend_from_slice(curves),
                }
                is_plain &= pieces.insert(name(all[first].chord.from), first..all.len()).is_none();
            }
        })?;
        let mut contours = Vec::new();
        for start in all.iter().map(|curve| curve.chord.from).filter(|_| is_plain) {
            let (mut contour, mut at) = (Vec::new(), start);
            while let Some(piece) = pieces.remove(&name(at)) {
                at = all[piece.end - 1].chord.to;
                contour.extend_from_slice(&all[piece]);
            }
            (at == start).then_some(())?;
            contours.extend(Some(contour).filter(|contour| !contour.is_empty()));
        }
        is_plain.then_some(contours)
    }

    /// Calls `visit` with each piece between two crossings that bounds a region, after its leaf and its roles.
    fn for_each_piece(&mut self, stop: &Stop, mut visit: impl FnMut(usize, &Roles, &[MonotoneCurve])) -> Option<()> {
        let slivers = self.leaves[1..].iter().map(|leaf| sliver_within(leaf.bounds));
        self.clearance = CLEARANCE * slivers.fold(SLIVER, f64::max);
        self.find_passages(stop)?;
        let mut piece = Vec::new();
        for (leaf, CurvedLeaf { curves, .. }) in self.leaves.iter().enumerate() {
            stop.check().ok()?;
            let mut first = curves.start;
            while first < curves.end {
                let start = self.curves[first].chord.from;
                let last = (first..curves.end).find(|&curve| self.curves[curve].chord.to == start)?;
                self.walk(leaf, first..last + 1, &mut piece, |roles, curves| visit(leaf, roles, curves))?;
                first = last + 1;
            }
        }
        Some(())
    }

    fn find_passages(&mut self, stop: &Stop) -> Option<()> {
        let Self { curves, leaves, passages, neighbours, clearance, .. } = self;
        let (mut boxes, mut budget) = (BUDGET.0 * curves.len(), BUDGET.1 * curves.len());
        let mut order: Vec<_> = (0..leaves.len()).collect();
        order.sort_unstable_by(|&a, &b| leaves[a].bounds.x0.total_cmp(&leaves[b].bounds.x0));
        passages.clear();
        neighbours.clear();
        // Most curves are compared with none, and some with many.
        let (mut spans, mut span_of) = (Vec::with_capacity(curves.len().min(256)), vec![u32::MAX; curves.len()]);
        let mut cross = |pair: [usize; 2], leaves: [usize; 2], joints, cusp| {
            let found = |CurveCrossing { parameters, point, enters }| {
                passages.extend([0, 1].map(|side| {
                    let step = if enters == (side == 0) { 1 } else { -1 };
                    Passage { curve: pair[side], parameter: parameters[side], point, leaf: leaves[1 - side], step }
                }));
            };
            let mut search = CrossingSearch { clearance: *clearance, budget, cusp, found };
            let [first, second] = pair.map(|curve| {
                if span_of[curve] == u32::MAX {
                    span_of[curve] = spans.len() as u32;
                    spans.push(CurveSpan::of(&curves[curve]));
                }
                span_of[curve] as usize
            });
            search.compare(&spans[first], &spans[second], joints).map(|()| budget = search.budget)
        };
        let bounds = |curve: usize| (curve, curves[curve].chord.bounds().inflate(*clearance, *clearance));
        let mut near = [Vec::new(), Vec::new()];
        for (position, &leaf) in order.iter().enumerate() {
            let own = &leaves[leaf];
            stop.check().ok()?;
            for &other in order[position + 1..].iter().take_while(|&&other| leaves[other].bounds.x0 <= own.bounds.x1) {
                boxes = boxes.checked_sub(1)?;
                if !own.bounds.overlaps(leaves[other].bounds) {
                    continue;
                }
                neighbours.extend([(leaf, other), (other, leaf)]);
                let pair = [leaf.min(other), leaf.max(other)];
                for (side, list) in near.iter_mut().enumerate() {
                    let (mine, theirs) = (&leaves[pair[side]], leaves[pair[1 - side]].bounds);
                    boxes = boxes.checked_sub(mine.curves.len())?;
                    list.clear();
                    list.extend(mine.curves.clone().map(bounds).filter(|curve| overlap(curve.1, theirs)));
                }
                for_each_pair(&near[0], &near[1], &mut boxes, |first, second| {
                    cross([first, second], pair, [false; 2], None)
                })?;
            }
            if own.is_simple {
                continue;
            }
            near[0].clear();
            near[0].extend(own.curves.clone().map(bounds));
            let has_parallels = curves[own.curves.clone()].iter().any(|own| own.curve.is_parallel());
            for_each_pair(&near[0], &near[0], &mut boxes, |late, early| {
                let ([from, to], [start, end]) =
                    [late, early].map(|own| [curves[own].chord.from, curves[own].chord.to]).into();
                let opens_chain = early == own.curves.start || curves[early - 1].chord.to != start;
                let joints = [early + 1 == late && end == from, opens_chain && to == start];
                if joints[0] != joints[1] && curves[late].goes_on_from(&curves[early], *clearance) {
                    return Some(());
                }
                let is_next = late - early <= NEARLY_NEXT && end.distance_squared(from) < CUSP_REACH * CUSP_REACH;
                let cusp = is_next.then_some(from).or(joints[1].then_some(to)).filter(|_| has_parallels);
                cross([late, early], [leaf; 2], joints, cusp)
            })?;
        }
        neighbours.sort_unstable();
        passages.sort_unstable_by(|a, b| a.curve.cmp(&b.curve).then(a.parameter.total_cmp(&b.parameter)));
        let is_apart = |[a, b]: &[Passage; 2]| a.curve != b.curve || a.point.distance(b.point) > *clearance;
        passages.windows(2).all(|pair| pair.try_into().is_ok_and(is_apart)).then_some(())
    }

    fn passages_of(&self, curve: usize) -> &[Passage] {
        let rest = &self.passages[self.passages.partition_point(|own| own.curve < curve)..];
        &rest[..rest.iter().take_while(|own| own.curve == curve).count()]
    }

    /// The winding numbers on the outer side of a curve's start. It must not be level.
    fn windings_beside(&self, leaf: usize, curve: usize) -> Option<LeafWindings> {
        let (own @ MonotoneCurve { range: [start, end], .. }, mut windings) =
            (&self.curves[curve], LeafWindings::new());
        let end = self.passages_of(curve).first().map_or(*end, |first| first.parameter);
        let point = own.curve.at(start + PROBE * (end - start)).0;
        let others = &self.neighbours[self.neighbours.partition_point(|pair| pair.0 < leaf)..];
        for other in others.iter().take_while(|pair| pair.0 == leaf).map(|pair| pair.1).chain([leaf]) {
            let CurvedLeaf { curves, bounds, .. } = &self.leaves[other];
            let mut winding = if other == leaf { winding_step(&own.chord).min(0) } else { 0 };
            let curves = if bounds.contains(point) || other == leaf { curves.clone() } else { 0..0 };
            for number in curves.filter(|&number| number != curve) {
                let passing = &self.curves[number];
                winding += winding_step(&passing.chord) * i32::from(passing.is_left_of(point, 0.25 * self.clearance)?);
            }
            wind(&mut windings, other, winding);
        }
        Some(windings)
    }

    /// Goes along a closed chain. `piece` is empty, and is left so.
    fn walk(
        &self,
        leaf: usize,
        chain: Range<usize>,
        piece: &mut Vec<MonotoneCurve>,
        mut visit: impl FnMut(&Roles, &[MonotoneCurve]),
    ) -> Option<()> {
        let height = |curve: usize| self.curves[curve].chord.chord().y.abs();
        let first =
            chain.clone().max_by(|&a, &b| height(a).total_cmp(&height(b))).filter(|&tallest| height(tallest) > FIT)?;
        let mut windings = self.windings_beside(leaf, first)?;
        let (mut roles, at_start) = (self.roles(leaf, &windings), windings.clone());
        let mut end = |roles: &Roles, piece: &mut Vec<_>| {
            if !roles.is_empty() {
                visit(roles, piece);
            }
            piece.clear();
        };
        for part in [first..chain.end, chain.start..first] {
            let mut passages =
                self.passages[self.passages.partition_point(|own| own.curve < part.start)..].iter().peekable();
            for curve in part {
                let mut rest = self.curves[curve];
                while let Some(&Passage { parameter, point, leaf: other, step, .. }) =
                    passages.next_if(|own| own.curve == curve)
                {
                    piece.push(MonotoneCurve {
                        range: [rest.range[0], parameter],
                        chord: Segment { to: point, ..rest.chord },
                        ..rest
                    });
                    end(&roles, piece);
                    wind(&mut windings, other, step);
                    (roles, rest.range[0], rest.chord.from) = (self.roles(leaf, &windings), parameter, point);
                }
                piece.push(rest);
            }
        }
        end(&roles, piece);
        // A crossing in the gap of a loose joint may have been missed.
        (windings.len() == at_start.len() && windings.iter().all(|own| at_start.contains(own))).then_some(())
    }

    /// What a piece of a leaf bounds, if it has these winding numbers on its outer side.
    fn roles(&self, leaf: usize, outer: &LeafWindings) -> Roles {
        let inside = |windings: &LeafWindings| -> SmallVec<[usize; 8]> {
            let holds = |&&(leaf, winding): &&(usize, i32)| {
                let (rule, sense) = self.leaves[leaf].rule;
                rule.is_inside(sense * winding)
            };
            windings.iter().filter(holds).map(|own| own.0).collect()
        };
        let (own, outside, mut inner) = (self.leaves[leaf].place, inside(outer), outer.clone());
        let places = outside.iter().filter(|&&other| other > 0).map(|&other| self.leaves[other].place);
        let others = places.filter(|&place| place != own && self.regions[place].holds(&outside));
        if leaf == 0 {
            let mut places: SmallVec<[usize; 8]> = others.collect();
            places.sort_unstable();
            places.dedup();
            return places
                .iter()
                .map(|&place| (place, 0, false))
                .chain(places.first().map(|&top| (top, 1, false)))
                .collect();
        }
        wind(&mut inner, leaf, 1);
        let is_reversed = self.regions[own].holds(&outside);
        if !outside.contains(&0) || is_reversed == self.regions[own].holds(&inside(&inner)) {
            return Roles::new();
        }
        let mut roles = Roles::from_slice(&[(own, 0, is_reversed)]);
        match others.min() {
            Some(top) if top < own => {}
            under => {
                roles.extend([(own, 1, is_reversed)].into_iter().chain(under.map(|under| (under, 1, !is_reversed))))
            }
        }
        roles
    }
}

/// Visits the pairs of curves whose boxes overlap. Of one list, each comes with those before it. `None` declines.
#[inline]
fn for_each_pair(
    first: &[(usize, Rect)],
    second: &[(usize, Rect)],
    budget: &mut usize,
    mut visit: impl FnMut(usize, usize) -> Option<()>,
) -> Option<()> {
    let is_one = std::ptr::eq(first, second);
    for (number, run) in second.chunks(RUN).enumerate() {
        let bounds = run.iter().fold(NOWHERE, |all, own| union(all, own.1));
        let others = if is_one { &first[number * RUN..] } else { first };
        *budget = budget.checked_sub(others.len())?;
        for &(curve, rect) in others.iter().filter(|own| overlap(own.1, bounds)) {
            *budget = budget.checked_sub(run.len())?;
            for &(other, _) in run.iter().filter(|other| overlap(rect, other.1) & (!is_one | (other.0 < curve))) {
                visit(curve, other)?;
            }
        }
    }
    Some(())
}

/// Each region that a piece bounds: its place, 0 for the whole or 1 for what shows, and whether it lies on the outer side.
pub type Roles = SmallVec<[(usize, usize, bool); 4]>;
