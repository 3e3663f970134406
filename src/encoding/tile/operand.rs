//! Booleans of a program's leaves, as truth tables.

use crate::encoding::frame::{NO_PIXELS, PixelRect, around, common};
use crate::geometry::Boolean;
use crate::records::MAX_LEAVES;

/// The truth table of each leaf alone.
pub const LEAF_TABLES: [[u64; 4]; MAX_LEAVES] = {
    let (mut tables, mut bit) = ([[0; 4]; MAX_LEAVES], 0);
    while bit < MAX_LEAVES << MAX_LEAVES {
        let (leaf, state) = (bit >> MAX_LEAVES, bit % (1 << MAX_LEAVES));
        tables[leaf][state / 64] |= (state as u64 >> leaf & 1) << (state % 64);
        bit += 1;
    }
    tables
};

/// A part of the boolean tree.
#[derive(Clone, Copy)]
pub struct Operand {
    /// A bit for each way that the leaves can be inside or outside.
    pub table: [u64; (1 << MAX_LEAVES) / 64],
    pub bounds: PixelRect,
}

impl Operand {
    pub const EMPTY: Self = Self { table: [0; _], bounds: NO_PIXELS };

    #[inline(always)]
    pub fn combine(&mut self, operation: Boolean, other: &Self) {
        let mut with = |bits: fn(u64, u64) -> u64| {
            self.table.iter_mut().zip(other.table).for_each(|(own, other)| *own = bits(*own, other))
        };
        match operation {
            Boolean::Union => with(|a, b| a | b),
            Boolean::Xor => with(|a, b| a ^ b),
            Boolean::Intersect => with(|a, b| a & b),
            Boolean::Subtract => return with(|a, b| a & !b),
        }
        self.bounds = if operation == Boolean::Intersect { common } else { around }(self.bounds, other.bounds);
    }
}
