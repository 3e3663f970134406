//! What the host needs to paint one tile.

use crate::records::{Antialias, Records, Seamless, Step, StepPaint};

/// One tile's work.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub steps: &'a [Step],
    pub parts: &'a [&'a Records],
    /// The pixel at the top left.
    pub origin: [i32; 2],
    pub antialias: Antialias,
    pub seamless: Seamless,
}

impl Tile<'_> {
    #[inline(always)]
    pub fn paint_of(&self, step: Step) -> StepPaint {
        self.parts[step.part()].paints[step.paint()].get()
    }
}
