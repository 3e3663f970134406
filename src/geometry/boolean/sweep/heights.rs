//! The queue of heights at which strands must be looked at again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A strand's older entries are not removed when it gets a new one. They are skipped when they come up.
#[derive(Default)]
pub struct Heights(BinaryHeap<Reverse<(u64, u32)>>);

impl Heights {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn push(&mut self, y: f64, strand: usize) {
        self.0.push(Reverse((sortable(y), strand as u32)));
    }

    /// The topmost strand whose entry is at the height that `current` gives for it.
    #[inline]
    pub fn first(&mut self, current: impl Fn(usize) -> f64) -> Option<usize> {
        loop {
            let &Reverse((y, strand)) = self.0.peek()?;
            if sortable(current(strand as usize)) == y {
                return Some(strand as usize);
            }
            self.0.pop();
        }
    }

    /// Removes the entry that [`Self::first`] found.
    #[inline]
    pub fn pop(&mut self) {
        self.0.pop();
    }
}

/// A key that sorts as the number does.
#[inline]
fn sortable(y: f64) -> u64 {
    let bits = (y + 0.0).to_bits();
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}
