//! The pieces of the [coverage matrix](super::coverage).

use std::ops::Range;
use std::sync::OnceLock;

use crate::raster::Span;

/// How much of each object counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    Visible,
    Whole,
    /// The same, for a use that needs [`Block::union`].
    WholeAndUnion,
}

/// The pixels that an object covers in a block.
pub struct Footprint {
    /// The object's row in the annotations.
    pub object: usize,
    /// Row by row, from the block's corner. There is at least one.
    pub spans: Vec<Span>,
}

/// A rectangle of one image. Together, the blocks have each pixel of the view once.
pub struct Block {
    pub image: usize,
    /// In the view.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub footprints: Vec<Footprint>,
    /// Footprints that do not overlap and cover what the objects do, where [`Self::footprints`] are not such.
    pub union: Option<Vec<Footprint>>,
}

/// For each share, the blocks of each image.
pub type Kept = [OnceLock<Vec<Vec<Block>>>; 3];

impl Block {
    pub fn bytes(&self) -> usize {
        let all = self.footprints.iter().chain(self.union.iter().flatten());
        all.map(|own| size_of::<Footprint>() + size_of_val(&own.spans[..])).sum::<usize>() + size_of::<Self>()
    }
}
