//! Finds the borders between the parts into which layers cut a cell.

use super::active::{Halt, Sweep, SweepSettings};
use super::stacks::{Border, Layered, Seen, Stacks};
use crate::base::error::{Error, Result};
use crate::base::runtime::Stop;
use crate::geometry::boolean::layers::Layers;

/// Keeps its memory from one cell to the next.
#[derive(Default)]
pub struct Overlay {
    sweep: Sweep,
    pub stacks: Stacks,
    pub borders: Vec<Border>,
}

impl Overlay {
    /// Sweeps sets of layers of one cell together, and returns whether it found the borders.
    ///
    /// With `may_give_up` it does not, if smaller cells or fewer layers would be quicker.
    pub fn run(&mut self, layers: &[&Layers], seen: Seen, may_give_up: bool, stop: &Stop) -> Result<bool> {
        self.sweep.clear();
        self.stacks.clear();
        self.borders.clear();
        // Of strands that coincide, those that enter come first, from the bottom up. Each then changes only the top.
        layers
            .iter()
            .flat_map(|some| some.iter())
            .for_each(|(layer, edges)| self.sweep.add(edges, std::iter::empty(), -layer));
        let mut fill = Layered { stacks: &mut self.stacks, seen, borders: &mut self.borders };
        let sliver = layers.iter().fold(0.0, |widest, some| some.sliver.max(widest));
        match self.sweep.run(&mut fill, SweepSettings { rect: layers[0].rect, sliver, may_give_up, stop }) {
            Ok(()) => Ok(true),
            Err(Halt::Crowded) => Ok(false),
            Err(Halt::Stopped) => Err(Error::Interrupted),
        }
    }
}
