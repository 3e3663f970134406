//! Sweeps many regions that lie over each other. A gap is then the stack of the layers that cover it.

use rustc_hash::FxHashMap;

use super::fill::Fill;
use crate::geometry::curve::Segment;

/// The stack of no layers.
pub const BARE: i32 = 0;
/// A sweep may give up after this many stacks, and this many more for each strand that has started.
const STACKS: (usize, usize) = (1024, 32);

/// Each stack is a layer on top of another stack, and is kept once. Layers count from 1, from the top down.
#[derive(Default)]
pub struct Stacks {
    /// Stack n is at n - 1.
    nodes: Vec<(i32, i32)>,
    numbers: FxHashMap<(i32, i32), i32>,
    lifted: Vec<i32>,
}

impl Stacks {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.numbers.clear();
    }

    /// How many there are, with the bare one.
    pub fn count(&self) -> usize {
        self.nodes.len() + 1
    }

    #[inline]
    fn node(&self, stack: i32) -> Option<(i32, i32)> {
        self.nodes.get((stack as usize).wrapping_sub(1)).copied()
    }

    /// From the top down.
    pub fn layers(&self, stack: i32) -> impl Iterator<Item = i32> {
        std::iter::successors(self.node(stack), |&(_, below)| self.node(below)).map(|(layer, _)| layer)
    }

    #[inline]
    fn on_top(&mut self, layer: i32, below: i32) -> i32 {
        *self.numbers.entry((layer, below)).or_insert_with(|| {
            self.nodes.push((layer, below));
            self.nodes.len() as i32
        })
    }

    /// The stack with `layer` put in, or taken out if it was there.
    #[inline]
    fn toggled(&mut self, mut stack: i32, layer: i32) -> i32 {
        while let Some((above, below)) = self.node(stack).filter(|node| node.0 < layer) {
            self.lifted.push(above);
            stack = below;
        }
        stack = match self.node(stack) {
            Some((top, below)) if top == layer => below,
            _ => self.on_top(layer, stack),
        };
        while let Some(above) = self.lifted.pop() {
            stack = self.on_top(above, stack);
        }
        stack
    }
}

/// What counts as one region among layers.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    /// All that has the same layer on top. The region is that layer, or 0 for none.
    Top,
    /// All that has the same stack. The region is that stack.
    Whole,
}

/// An edge, directed down, with the regions to its left and right.
pub type Border = (Segment, [i32; 2]);

/// A strand's step is its layer, with either sign.
pub(super) struct Layered<'a> {
    pub stacks: &'a mut Stacks,
    pub seen: Seen,
    pub borders: &'a mut Vec<Border>,
}

impl Fill for Layered<'_> {
    const STEPS_ADD_UP: bool = false;

    #[inline]
    fn pass(&mut self, gap: i32, step: i32) -> i32 {
        self.stacks.toggled(gap, step.abs())
    }

    #[inline]
    fn region(&self, gap: i32) -> i32 {
        if self.seen == Seen::Top { self.stacks.node(gap).map_or(BARE, |node| node.0) } else { gap }
    }

    #[inline]
    fn show(&mut self, edges: impl DoubleEndedIterator<Item = Segment>, sides: [i32; 2]) {
        edges.for_each(|edge| self.borders.push((edge, sides)));
    }

    fn is_crowded(&self, strands: usize) -> bool {
        self.stacks.nodes.len() > STACKS.0 + STACKS.1 * strands
    }
}
