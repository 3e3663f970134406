//! Runs a tile's steps on the CPU, sixteen pixels to a vector.
//!
//! A tile is sixteen blocks of 4 x 4 pixels. One vector operation sorts all the blocks into outside,
//! inside and cut, and closed forms run only on the cut ones. The CPU engine is built on this, and
//! the GPU engine leaves to it the few tiles that are too dense for one shader invocation.
//!
//! Functions that take vectors are always inlined, to be compiled for their caller's instruction set.

mod composite;
pub mod convolve;
mod coverage;
mod crossings;
mod lanes;
mod log;
mod machine;
mod paint;
mod program;
mod seam;
mod sweep;
mod tile;

use fearless_simd::{Level, dispatch};

pub use coverage::{BLUR_REACH, BoundarySums, SOFT_REACH, Scanner, Span};
pub use lanes::{F, each};
pub use paint::{Color, PLAIN_STEPS, Pixels, Residuals, splat};
pub use program::Summed;
pub use seam::paint;
pub use tile::Tile;

use crate::records::{Action, TILE_PIXELS};

/// The value that the last of a tile's steps gives each pixel: a distance if it measures, else a coverage.
pub fn values(tile: &Tile) -> [f32; TILE_PIXELS] {
    dispatch!(Level::new(), simd => {
        let mut machine = machine::Machine::new(simd, tile);
        for &step in tile.steps {
            machine.run(step, u16::MAX);
        }
        let measures = tile.steps.last().is_some_and(|step| step.action() == Action::Measure);
        let mut values = [[0.0; 16]; 16];
        for (block, lanes) in values.iter_mut().enumerate() {
            *lanes = if measures { *machine.measured[block] } else { *machine.coverage.block(block) };
        }
        bytemuck::cast(values)
    })
}
