//! Counts the draws whose edges cross each pixel of a tile, to find where blending in order is not the average.
//!
//! `shaders/shade.wgsl` has the same rules.

use crate::raster::lanes::each;
use crate::records::{MAX_SWEPT_DRAWS, Seamless};

/// A bit for each pixel of each block.
pub type PixelSet = [u16; 16];

/// What a draw does to the pixels of a block, with a bit for each.
#[derive(Clone, Copy, Default)]
pub struct BlockCuts {
    /// Its edge is in the pixel.
    pub cuts: u16,
    /// It is opaque, and blends in the normal way.
    pub is_opaque: u16,
    pub hides: u16,
    /// Its result is not the average if the pixel is cut already, and even if it is not.
    pub mixes: u16,
    pub bends: u16,
}

/// Of the draws since the last that hid a pixel, with a bit for each pixel.
#[derive(Clone, Copy, Default)]
struct Counts {
    is_cut: u16,
    is_seam: u16,
    /// At least one opaque draw cuts it, and at least two.
    opaque: [u16; 2],
    /// The cuts after the first, in binary. The last digit stays set.
    more: [u16; MAX_SWEPT_DRAWS.ilog2() as usize + 1],
}

#[derive(Default)]
pub struct Crossings {
    blocks: [Counts; 16],
    /// A bit for each block that may have cut pixels.
    pub cut: u16,
}

impl Crossings {
    #[inline(always)]
    pub fn hide(&mut self, blocks: u16) {
        each(blocks & self.cut).for_each(|block| self.blocks[block] = Counts::default());
        self.cut &= !blocks;
    }

    #[inline(always)]
    pub fn add(&mut self, block: usize, BlockCuts { cuts, is_opaque, hides, mixes, bends }: BlockCuts) {
        let Counts { is_cut, is_seam, opaque, more } = &mut self.blocks[block];
        self.cut |= 1 << block;
        if *is_cut & (hides | cuts | mixes) != 0 {
            (*is_cut, *is_seam) = (*is_cut & !hides, (*is_seam | *is_cut & mixes) & !hides);
            *opaque = [opaque[0] & !hides, (opaque[1] | opaque[0] & cuts & is_opaque) & !hides];
            let (mut carry, [digits @ .., last]) = (*is_cut & cuts, more);
            for digit in digits {
                (*digit, carry) = ((*digit ^ carry) & !hides, *digit & carry);
            }
            *last = (*last | carry) & !hides;
        }
        (*is_cut, *is_seam, opaque[0]) = (*is_cut | cuts, *is_seam | bends, opaque[0] | cuts & is_opaque);
    }

    /// The pixels to sweep, and those to sample.
    pub fn seams(&self, seamless: Seamless) -> [PixelSet; 2] {
        let crowded = |Counts { more: [.., last], .. }| if seamless == Seamless::Auto { last } else { 0 };
        [
            self.blocks.map(|own| own.is_seam & !crowded(own)),
            self.blocks.map(|own| own.is_seam & crowded(own) & own.opaque[1]),
        ]
    }
}
