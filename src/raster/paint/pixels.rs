//! A tile's premultiplied colours.

use fearless_simd::prelude::*;

use super::blend::{Color, splat};
use crate::base::color::Rgba;
use crate::raster::lanes::{F, Lanes, Mask, each};
use crate::records::{TILE, TILE_PIXELS, pixel_index};

/// Most blocks meet no edge and have one colour. Those share one vector, to be painted and stored together.
#[repr(C, align(64))]
#[derive(Clone, Copy)]
pub struct Pixels {
    /// For each block that is not flat, each channel's sixteen pixels.
    blocks: [[Lanes; 4]; 16],
    /// For each channel, its value in each flat block.
    flats: [Lanes; 4],
    /// A bit for each block that is flat.
    pub flat: u16,
}

impl Default for Pixels {
    fn default() -> Self {
        Self::clear()
    }
}

impl Pixels {
    #[inline(always)]
    pub fn clear() -> Self {
        Self { blocks: [[[0.0; 16]; 4]; 16], flats: [[0.0; 16]; 4], flat: u16::MAX }
    }

    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, color: Rgba) {
        store(splat(simd, color), &mut self.flats);
        self.flat = u16::MAX;
    }

    pub fn from_colors(colors: &[Rgba; TILE_PIXELS]) -> Self {
        let blocks = std::array::from_fn(|block| {
            std::array::from_fn(|channel| std::array::from_fn(|lane| colors[16 * block + lane][channel]))
        });
        Self { blocks, flat: 0, ..Self::clear() }
    }

    pub fn to_colors(&self) -> [Rgba; TILE_PIXELS] {
        std::array::from_fn(|index| self.color(index / 16, index % 16))
    }

    #[inline(always)]
    pub fn color(&self, block: usize, lane: usize) -> Rgba {
        let ([r, g, b, a], at) = if self.is_flat(block) { (&self.flats, block) } else { (&self.blocks[block], lane) };
        [r[at], g[at], b[at], a[at]]
    }

    /// Sets a pixel, by its place in the order of blocks.
    #[inline(always)]
    pub fn set_color(&mut self, place: usize, color: Rgba) {
        let block = place / 16 % 16;
        if self.is_flat(block) {
            self.blocks[block].iter_mut().zip(&self.flats).for_each(|(channel, flats)| *channel = [flats[block]; 16]);
            self.flat &= !(1 << block);
        }
        self.blocks[block].iter_mut().zip(color).for_each(|(channel, value)| channel[place % 16] = value);
    }

    /// Quicker than a plain copy, since most blocks are flat.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        (self.flats, self.flat) = (other.flats, other.flat);
        each(!other.flat).for_each(|block| self.blocks[block] = other.blocks[block]);
    }

    /// Sets a pixel of a block that is not flat.
    #[inline(always)]
    pub fn put(&mut self, x: usize, y: usize, color: Rgba) {
        let index = pixel_index(x, y);
        self.blocks[index / 16].iter_mut().zip(color).for_each(|(channel, value)| channel[index % 16] = value);
    }

    /// The colour of the whole tile, if it is known to have one.
    #[inline(always)]
    pub fn flat_color(&self) -> Option<Rgba> {
        let is_even = |lanes: &Lanes| lanes.iter().fold(true, |even, &value| even & (value == lanes[0]));
        (self.flat == u16::MAX && self.flats.iter().all(is_even)).then(|| self.color(0, 0))
    }

    /// Each channel of each row.
    #[inline(always)]
    pub fn write_rows(&self, rows: &mut [[Lanes; 4]; TILE]) {
        for block in 0..16 {
            for (channel, flats) in self.flats.iter().enumerate() {
                let lanes = if self.is_flat(block) { [flats[block]; 16] } else { self.blocks[block][channel] };
                for (y, four) in lanes.as_chunks::<4>().0.iter().enumerate() {
                    rows[block / 4 * 4 + y][channel].as_chunks_mut().0[block % 4] = *four;
                }
            }
        }
    }

    #[inline(always)]
    fn is_flat(&self, block: usize) -> bool {
        self.flat >> block & 1 == 1
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, block: usize) -> Color<S> {
        if self.is_flat(block) { splat(simd, self.color(block, 0)) } else { load(simd, &self.blocks[block]) }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, block: usize, color: Color<S>) {
        store(color, &mut self.blocks[block]);
        self.flat &= !(1 << block);
    }

    /// A lane for each block, which means nothing unless the block is flat.
    #[inline(always)]
    pub fn flats<S: Simd>(&self, simd: S) -> Color<S> {
        load(simd, &self.flats)
    }

    /// Makes these blocks flat, each with its lane of `colors`.
    #[inline(always)]
    pub fn set_flats<S: Simd>(&mut self, simd: S, blocks: u16, colors: Color<S>) {
        let (chosen, mut flats) = (Mask::from_bitmask(simd, blocks.into()), self.flats(simd));
        for (flat, color) in flats.iter_mut().zip(colors) {
            *flat = chosen.select(color, *flat);
        }
        store(flats, &mut self.flats);
        self.flat |= blocks;
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, [r, g, b, a]: &[Lanes; 4]) -> Color<S> {
    [F::load_array_ref(simd, r), F::load_array_ref(simd, g), F::load_array_ref(simd, b), F::load_array_ref(simd, a)]
}

#[inline(always)]
pub fn store<S: Simd>(color: Color<S>, channels: &mut [Lanes; 4]) {
    for (lanes, channel) in channels.iter_mut().zip(color) {
        channel.store_array(lanes);
    }
}
