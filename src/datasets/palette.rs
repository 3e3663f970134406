//! Choosing colours at random.

use super::random::Sequence;

pub type Rgb = [u8; 3];

const BLACK_AND_WHITE: [Rgb; 2] = [[0; 3], [255; 3]];
/// How many colours of all are tried, before black and white.
const RANDOM_CANDIDATES: usize = 8;

/// The difference in Rec. 601 luma, from 0 to 1. It lasts in a grey image.
#[inline]
pub fn contrast(a: Rgb, b: Rgb) -> f64 {
    // Whole numbers are the same on every machine.
    let luma = |[r, g, b]: Rgb| 299 * u32::from(r) + 587 * u32::from(g) + 114 * u32::from(b);
    f64::from(luma(a).abs_diff(luma(b))) / 255_000.0
}

/// The colours to choose from. An empty list stands for all.
pub struct Palette(pub Vec<Rgb>);

impl Palette {
    #[inline]
    pub(super) fn choose(&self, random: Sequence, position: usize) -> Rgb {
        if !self.0.is_empty() {
            return self.0[random.below(self.0.len(), position)];
        }
        let [_, rgb @ ..] = (random.below(1 << 24, position) as u32).to_be_bytes();
        rgb
    }

    /// The colours that are always among the candidates of [`Self::choose_allowed`].
    pub(super) fn sure_candidates(&self) -> &[Rgb] {
        if self.0.is_empty() { &BLACK_AND_WHITE } else { &self.0 }
    }

    /// The first colour that is allowed, of candidates in a random order. Each `slot` has an order of its own.
    pub(super) fn choose_allowed(&self, random: Sequence, slot: usize, allows: impl Fn(Rgb) -> bool) -> Option<Rgb> {
        if self.0.is_empty() {
            let tried = (0..RANDOM_CANDIDATES).map(|index| self.choose(random, slot * RANDOM_CANDIDATES + index));
            return tried.chain(BLACK_AND_WHITE).find(|&color| allows(color));
        }
        let allowed = self.0.iter().zip(slot * self.0.len()..).filter(|(color, _)| allows(**color));
        let ranked = allowed.map(|(&color, position)| (random.uniform(position), color));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|first| first.1)
    }
}
