//! The colour of a strip, from the layers that hold it, and the pixels that are swept sixteen at a time.

use fearless_simd::prelude::*;

use crate::base::color::Rgba;
use crate::raster::lanes::{I, Lanes, Mask, all, settled};
use crate::raster::paint::{Color, Pixels, composite, load, scaled, splat};
use crate::raster::sweep::{AT_CORNER, FewEdges, Filling, LEAF_BITS};
use crate::records::Action;

/// The most washes and layers of a pixel that is swept with others.
pub const FEW_WASHES: usize = 12;
pub const FEW_LAYERS: usize = (i32::BITS / LEAF_BITS) as usize;

/// A colour that is blended where the bits `mask` of a strip's state are `wanted`.
#[derive(Clone, Copy)]
pub struct Wash {
    pub action: Action,
    pub color: Rgba,
    pub mask: i32,
    pub wanted: i32,
}

/// Pixels that are swept together. Their washes have one action.
#[derive(Default)]
pub struct FewSeams {
    pub edges: FewEdges,
    colors: FewColors,
    places: [usize; 16],
}

#[derive(Default)]
struct FewColors {
    action: Option<Action>,
    unders: [Lanes; 4],
    /// Each pixel's lowest wash, its next and so on. A missing one is clear.
    washes: [([Lanes; 4], [[i32; 16]; 2]); FEW_WASHES],
    most: usize,
}

#[inline(always)]
pub fn washed<S: Simd>(simd: S, washes: &[Wash], state: I<S>, under: Rgba) -> Color<S> {
    let mut color = splat(simd, under);
    for wash in washes {
        color = blended(wash.action, splat(simd, wash.color), (state & wash.mask).simd_eq(wash.wanted), color);
    }
    color
}

#[inline(always)]
fn blended<S: Simd>(action: Action, color: Color<S>, is_in: Mask<S>, mut under: Color<S>) -> Color<S> {
    if action != Action::Normal {
        return composite(action, scaled(color, is_in.select(all(color[0], 1.0), all(color[0], 0.0))), None, under);
    }
    let clearness = -color[3] + 1.0;
    for channel in 0..4 {
        under[channel] = is_in.select(under[channel].mul_add(clearness, color[channel]), under[channel]);
    }
    under
}

impl FewSeams {
    /// Makes room for a pixel whose washes have this action.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, action: Action, pixels: &mut Pixels) {
        if self.edges.count == 16 || self.colors.action != Some(action) {
            self.flush(simd, pixels);
        }
        self.colors.action = Some(action);
    }

    /// Gives that pixel a wash, by its number from the bottom.
    #[inline(always)]
    pub fn set_wash(&mut self, number: usize, wash: Wash) {
        let (lane, (channels, [mask, wanted])) = (self.edges.count % 16, &mut self.colors.washes[number % FEW_WASHES]);
        channels.iter_mut().zip(wash.color).for_each(|(channel, value)| channel[lane] = value);
        (mask[lane], wanted[lane]) = (wash.mask, wash.wanted);
    }

    /// It has so many edges and washes.
    #[inline(always)]
    pub fn finish(&mut self, place: usize, edges: usize, washes: usize, under: Rgba) {
        let lane = self.edges.push(edges);
        self.colors.unders.iter_mut().zip(under).for_each(|(channel, value)| channel[lane] = value);
        (self.colors.most, self.places[lane]) = (washes.max(self.colors.most), place);
    }

    /// In place of [`Self::finish`].
    pub fn abandon(&mut self) {
        self.colors
            .washes
            .iter_mut()
            .flat_map(|wash| &mut wash.0)
            .for_each(|channel| channel[self.edges.count % 16] = 0.0);
    }

    #[inline(never)]
    pub fn flush<S: Simd>(&mut self, simd: S, pixels: &mut Pixels) {
        let (Some(action), count @ 1..) = (self.colors.action, self.edges.count) else { return };
        simd.vectorize(
            #[inline(always)]
            || {
                let mut washed = Washed { few: &self.colors, action, base: splat(simd, [0.0; 4]) };
                washed.base = washed.value(I::splat(simd, AT_CORNER));
                let ([r, g, b, a], base) = (self.edges.means(simd, &mut washed), washed.base);
                let [r, g, b, a] = [*(r + base[0]), *(g + base[1]), *(b + base[2]), *settled(a + base[3])];
                for (lane, &place) in self.places[..count].iter().enumerate() {
                    pixels.set_color(place, [r[lane], g[lane], b[lane], a[lane]]);
                }
                for (channels, _) in &mut self.colors.washes[..std::mem::take(&mut self.colors.most)] {
                    *channels = [[0.0; 16]; 4];
                }
            },
        );
    }
}

struct Washed<'a, S: Simd> {
    few: &'a FewColors,
    action: Action,
    /// Colours count from that at the corner, so that a pixel of one colour has exactly that.
    base: Color<S>,
}

impl<S: Simd> Filling<S, 4> for Washed<'_, S> {
    #[inline(always)]
    fn value(&self, state: I<S>) -> Color<S> {
        let (simd, mut color) = (state.simd, load(state.simd, &self.few.unders));
        for (own, [mask, wanted]) in &self.few.washes[..self.few.most] {
            let is_in = (state & I::load_array_ref(simd, mask)).simd_eq(I::load_array_ref(simd, wanted));
            color = blended(self.action, load(simd, own), is_in, color);
        }
        [color[0] - self.base[0], color[1] - self.base[1], color[2] - self.base[2], color[3] - self.base[3]]
    }
}
