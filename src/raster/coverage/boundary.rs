//! The coverage of a region whose boundary is known. It is added up in f64, since a pixel may have a million edges.

use kurbo::Rect;

use super::walk::{PixelPiece, walk};
use crate::base::tolerance::{NEARLY_EMPTY, NEARLY_FULL};
use crate::geometry::Segment;
use crate::records::{TILE, TILE_PIXELS, pixel_index};

/// The signed areas of edges that wind once round a region in some tiles. Level ones may be left out, and those on the
/// right.
pub struct BoundarySums {
    rect: Rect,
    changes: Vec<f64>,
}

impl BoundarySums {
    pub fn new(rect: Rect) -> Self {
        Self { rect, changes: vec![0.0; (rect.width() as usize + 2) * (rect.height() as usize + 1)] }
    }

    pub fn add(&mut self, edge: &Segment) {
        let (origin, width) = (self.rect.origin().to_vec2(), self.rect.width() as usize);
        let seen = Segment { from: edge.from - origin, to: edge.to - origin, ..*edge };
        walk(&seen, Segment::bulge, |PixelPiece { row, column, sign, heights: [above, below], area }| {
            let place = row as usize * (width + 2) + column as usize;
            self.changes[place] += f64::from(sign) * area;
            self.changes[place + 1] += f64::from(sign) * (below - above - area);
        });
    }

    /// Calls `emit` in order with the column, the row and the coverage of each tile.
    pub fn for_each_tile(&self, mut emit: impl FnMut([usize; 2], &[f32; TILE_PIXELS])) {
        let (changes, width) = (&self.changes, self.rect.width() as usize);
        let mut values = [0.0; TILE_PIXELS];
        for (row, band) in changes.chunks_exact(TILE * (width + 2)).enumerate() {
            let mut sums = [0.0; TILE];
            for column in 0..width / TILE {
                for (y, sum) in sums.iter_mut().enumerate() {
                    let own = &band[y * (width + 2) + column * TILE..][..TILE];
                    for (x, change) in own.iter().enumerate() {
                        *sum += change;
                        values[pixel_index(x, y)] = *sum as f32;
                    }
                }
                for value in &mut values {
                    *value =
                        if *value > 1.0 - NEARLY_FULL { 1.0 } else { *value * f32::from(*value >= NEARLY_EMPTY) + 0.0 };
                }
                emit([column, row], &values);
            }
        }
    }
}
