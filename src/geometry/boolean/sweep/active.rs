//! The sweep line: finds the parts of edges that have the region on one side only.
//!
//! This is Bentley and Ottmann's sweep, over strands. The strands that the line crosses are kept in order, each with
//! the gap to its right, such as a winding number. A strand shows while the [`Fill`] differs on its two sides.
//! Neighbours that coincide form a group, and only its first can show, so slivers and cracks vanish.
//!
//! The order is never trusted to rounding at a crossing. Each pair of neighbours is compared in the middle of the
//! stretch ahead, and swapped if it is wrong there. So the list repairs itself, and no case is special.

use std::cmp::Ordering;

use kurbo::Rect;

use super::fill::Fill;
use super::heights::Heights;
use super::order::{Strand, compare};
use crate::base::runtime::Stop;
use crate::geometry::boolean::csg::{strands, winding_step};
use crate::geometry::curve::Segment;

/// Why a sweep gave up.
#[derive(Debug, PartialEq)]
pub enum Halt {
    /// So many strands cross that smaller cells would be quicker.
    Crowded,
    Stopped,
}

/// What the sweep knows of a strand that its line crosses.
#[derive(Clone, Copy, Default)]
struct State {
    /// Where in `active` it was last seen.
    position: u32,
    /// To its right.
    gap: i32,
    /// Whether it coincides with its right neighbour.
    tied: bool,
    /// The height at which it must be looked at again.
    until: f64,
    /// The regions to its left and right while it shows, and else [`HIDDEN`].
    shown: [i32; 2],
    /// The height since which that has held, and its edge there.
    since: (f64, usize),
}

/// Keeps its memory from one sweep to the next.
#[derive(Default)]
pub struct Sweep {
    /// All directed down.
    edges: Vec<Segment>,
    strands: Vec<Strand>,
    states: Vec<State>,
    /// Changes of the winding number down the left wall.
    wall: Vec<(f64, i32)>,
    active: Vec<u32>,
    events: Heights,
    /// Strands to compare with their right neighbours.
    pending: Vec<u32>,
    /// The positions in `active` of the strands that end at this height.
    ended: Vec<usize>,
    /// The positions in `active` that changed at this height.
    dirty: (usize, usize),
    /// How far strands have been searched for since all positions were last noted.
    searched: usize,
}

#[derive(Clone, Copy)]
pub struct SweepSettings<'a> {
    pub rect: Rect,
    pub sliver: f64,
    pub may_give_up: bool,
    pub stop: &'a Stop,
}

const HIDDEN: [i32; 2] = [0; 2];
/// A sweep may give up after this many crossings, and this many more for each strand that has started.
const CROSSINGS: (usize, usize) = (256, 4);
/// Noting all positions anew costs about as much as searching the whole list this many times.
const SEARCHES: usize = 8;

impl Sweep {
    pub fn clear(&mut self) {
        self.edges.clear();
        self.strands.clear();
        self.wall.clear();
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The memory that it keeps, counted in edges.
    pub fn capacity(&self) -> usize {
        self.edges.capacity()
    }

    /// Adds edges and the steps down the left wall, with their winding numbers multiplied by `weight`.
    pub fn add(&mut self, edges: &[Segment], wall: impl Iterator<Item = (f64, i32)>, weight: i32) {
        self.wall.extend(wall.map(|(y, step)| (y, step * weight)));
        for strand in strands(edges) {
            let (first, step) = (self.edges.len(), winding_step(&strand[0]));
            match step {
                0 => continue,
                1 => self.edges.extend(strand.iter().rev().map(Segment::reversed)),
                _ => self.edges.extend_from_slice(strand),
            }
            self.strands.push(Strand::new(&self.edges, first, step * weight));
        }
    }

    pub fn run<F: Fill>(&mut self, fill: &mut F, settings: SweepSettings) -> Result<(), Halt> {
        let edges = &self.edges;
        self.strands.sort_unstable_by(|a, b| a.start_order(b, edges));
        if F::STEPS_ADD_UP {
            self.strands.dedup_by(|next, kept| kept.absorb(next, edges));
        }
        self.wall.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.states.clear();
        self.states.resize(self.strands.len(), State::default());
        self.active.clear();
        self.ended.clear();
        self.events.clear();
        let (mut started, mut walled, mut base, mut swaps) = (0, 0, 0, 0);
        loop {
            let next_event = self.next_event().map(|strand| self.states[strand].until);
            let heights = [next_event, self.strands.get(started).map(|s| s.top), self.wall.get(walled).map(|w| w.0)];
            let Some(y) = heights.into_iter().flatten().reduce(f64::min) else { return Ok(()) };
            self.dirty = (usize::MAX, 0);
            self.pending.clear();
            while let Some(&(_, step)) = self.wall.get(walled).filter(|step| step.0 <= y) {
                (base, walled, self.dirty.0) = (base + step, walled + 1, 0);
            }
            while let Some(strand) = self.next_event().filter(|&strand| self.states[strand].until <= y) {
                self.events.pop();
                self.states[strand].until = f64::NAN;
                if self.strands[strand].bottom <= y {
                    let position = self.position(strand);
                    self.ended.push(position);
                    self.show(strand, HIDDEN, y, fill);
                } else {
                    self.pending.push(strand as u32)
                }
                settings.stop.check().map_err(|_| Halt::Stopped)?;
            }
            self.remove_ended();
            let mut last = None;
            while self.strands.get(started).is_some_and(|strand| strand.top <= y) {
                last = Some(self.insert(started, y, last));
                started += 1;
                settings.stop.check().map_err(|_| Halt::Stopped)?;
            }
            while let Some(strand) = self.pending.pop() {
                swaps += usize::from(self.settle(strand as usize, y, settings.sliver));
                if settings.may_give_up && swaps > CROSSINGS.0 + CROSSINGS.1 * started {
                    return Err(Halt::Crowded);
                }
                settings.stop.check().map_err(|_| Halt::Stopped)?;
            }
            self.rewind(base, y, fill, settings.may_give_up.then_some(started))?;
            fill.reach(y, [base, self.active.last().map_or(base, |&strand| self.states[strand as usize].gap)]);
        }
    }

    /// The strand with the earliest event that still holds.
    #[inline]
    fn next_event(&mut self) -> Option<usize> {
        self.events.first(|strand| self.states[strand].until)
    }

    /// How many active strands are left of `x`, or on it. At least `known` are, if that is given.
    #[inline]
    fn rank(&mut self, x: f64, y: f64, known: Option<usize>) -> usize {
        let mut is_left = |&other: &u32| self.strands[other as usize].x_at(&self.edges, y) <= x;
        let Some(mut first) = known else { return self.active.partition_point(is_left) };
        let mut reach = 1;
        while self.active.get(first + reach - 1).is_some_and(&mut is_left) {
            (first, reach) = (first + reach, 2 * reach);
        }
        first + self.active[first..self.active.len().min(first + reach - 1)].partition_point(is_left)
    }

    /// Searches outward from where the strand was last seen.
    #[inline]
    fn position(&mut self, strand: usize) -> usize {
        let (active, wanted, guess) = (&self.active, strand as u32, self.states[strand].position as usize);
        if active.get(guess) == Some(&wanted) {
            return guess;
        }
        let mut reach = 8;
        loop {
            let first = guess.min(active.len()).saturating_sub(reach);
            // Whole chunks are compared in vector registers.
            let mut chunks = active[first..active.len().min(guess + reach)].chunks(16);
            if let Some(chunk) =
                chunks.position(|chunk| chunk.iter().fold(false, |any, &other| any | (other == wanted)))
            {
                let start = first + 16 * chunk;
                let position = start + active[start..].iter().take_while(|&&other| other != wanted).count();
                self.states[strand].position = position as u32;
                self.searched += reach;
                if self.searched > SEARCHES * active.len() {
                    self.renumber();
                }
                return position;
            }
            assert!(reach < active.len() + guess, "the strand is active");
            reach *= 8;
        }
    }

    #[cold]
    fn renumber(&mut self) {
        self.searched = 0;
        for (position, &strand) in self.active.iter().enumerate() {
            self.states[strand as usize].position = position as u32;
        }
    }

    #[inline]
    fn mark_at(&mut self, position: usize) {
        self.states[self.active[position] as usize].position = position as u32;
        self.pending.push(self.active[position]);
    }

    /// Notes a change just before `position`, so the strand there has a new left neighbour.
    #[inline]
    fn disturb(&mut self, position: usize) {
        self.dirty = (self.dirty.0.min(position.saturating_sub(1)), self.dirty.1.max(position + 1));
        if let Some(left) = position.checked_sub(1) {
            self.mark_at(left);
        }
    }

    /// Returns its position. Strands of one height start from left to right, so it goes after the `last` of them.
    fn insert(&mut self, strand: usize, y: f64, last: Option<usize>) -> usize {
        let position = self.rank(self.edges[self.strands[strand].edge].from.x, y, last.map(|last| last + 1));
        self.dirty.1 += usize::from(position < self.dirty.1);
        self.active.insert(position, strand as u32);
        self.states[strand].until = f64::NAN;
        self.disturb(position);
        self.mark_at(position);
        position
    }

    /// In one pass, since all may end together at the bottom of the cell.
    #[inline]
    fn remove_ended(&mut self) {
        self.ended.sort_unstable();
        for gone in 0..self.ended.len() {
            let (position, next) = (self.ended[gone], self.ended.get(gone + 1).map_or(self.active.len(), |&next| next));
            self.active.copy_within(position + 1..next, position - gone);
            self.disturb(position - gone);
        }
        self.active.truncate(self.active.len() - self.ended.len());
        self.ended.clear();
    }

    /// Compares a strand with its right neighbour, and returns whether they had to be swapped.
    fn settle(&mut self, strand: usize, y: f64, sliver: f64) -> bool {
        let bottom = self.strands[strand].bottom;
        if bottom <= y {
            return false;
        }
        let position = self.position(strand);
        let (order, until) = match self.active.get(position + 1) {
            Some(&right) => compare(&mut self.strands, [strand, right as usize], &self.edges, y, sliver),
            None => (Ordering::Less, bottom),
        };
        if order == Ordering::Greater {
            self.active.swap(position, position + 1);
            self.disturb(position);
            self.dirty.1 = self.dirty.1.max(position + 2);
            self.mark_at(position);
            self.mark_at(position + 1);
            return true;
        }
        let (state, until) = (&mut self.states[strand], until.min(bottom));
        if std::mem::replace(&mut state.tied, order == Ordering::Equal) != state.tied {
            self.dirty = (self.dirty.0.min(position), self.dirty.1.max(position + 2));
        }
        if std::mem::replace(&mut state.until, until) != until {
            self.events.push(until, strand);
        }
        false
    }

    /// Works out the gaps from the first change on, until they are the old ones again. It may give up if it is told how
    /// many strands have `started`.
    fn rewind(&mut self, base: i32, y: f64, fill: &mut impl Fill, started: Option<usize>) -> Result<(), Halt> {
        let mut position = self.dirty.0.min(self.active.len());
        while position > 0 && self.states[self.active[position - 1] as usize].tied {
            position -= 1;
        }
        let mut gap = position.checked_sub(1).map_or(base, |left| self.states[self.active[left] as usize].gap);
        while position < self.active.len() {
            let (first, left, mut unchanged) = (position, fill.region(gap), position >= self.dirty.1);
            loop {
                let strand = self.active[position] as usize;
                gap = fill.pass(gap, self.strands[strand].step);
                if started.is_some_and(|started| fill.is_crowded(started)) {
                    return Err(Halt::Crowded);
                }
                unchanged &= std::mem::replace(&mut self.states[strand].gap, gap) == gap;
                if position > first {
                    self.show(strand, HIDDEN, y, fill);
                }
                position += 1;
                if !self.states[strand].tied {
                    break;
                }
            }
            let right = fill.region(gap);
            self.show(self.active[first] as usize, if left == right { HIDDEN } else { [left, right] }, y, fill);
            if unchanged {
                break;
            }
        }
        Ok(())
    }

    /// Sets how a strand shows from here on, and puts out the part of it that showed until here.
    #[inline]
    fn show(&mut self, strand: usize, shown: [i32; 2], y: f64, fill: &mut impl Fill) {
        let state = &mut self.states[strand];
        if state.shown == shown {
            return;
        }
        let last = self.strands[strand].advance(&self.edges, y);
        let (top, first) = std::mem::replace(&mut state.since, (y, last));
        let was = std::mem::replace(&mut state.shown, shown);
        if was != HIDDEN {
            fill.show(
                self.edges[first..=last].iter().filter(|edge| edge.from.y < y).map(|edge| edge.between(top, y)),
                was,
            );
        }
    }
}
