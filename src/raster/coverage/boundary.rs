//! The coverage of a region whose boundary is known. It is added up in f64, since a pixel may have a million edges.

use kurbo::Rect;

use super::walk::{PixelPiece, walk};
use crate::base::tolerance::{NEARLY_EMPTY, NEARLY_FULL};
use crate::geometry::Segment;
use crate::records::{TILE, TILE_PIXELS, pixel_index};

/// Calls `emit` in order with the column, the row and the coverage of each tile of `rect`.
///
/// `edges` gives edges within it that wind once round the region. Level ones may be left out, and those on the right.
pub fn boundary_coverage(
    rect: Rect,
    edges: impl FnOnce(&mut dyn FnMut(&Segment)),
    mut emit: impl FnMut([usize; 2], &[f32; TILE_PIXELS]),
) {
    let (origin, width, height) = (rect.origin().to_vec2(), rect.width() as usize, rect.height() as usize);
    let mut changes = vec![0.0; (width + 2) * (height + 1)];
    edges(&mut |edge| {
        let seen = Segment { from: edge.from - origin, to: edge.to - origin, ..*edge };
        walk(&seen, Segment::bulge, |PixelPiece { row, column, sign, heights: [above, below], area }| {
            let place = row as usize * (width + 2) + column as usize;
            changes[place] += f64::from(sign) * area;
            changes[place + 1] += f64::from(sign) * (below - above - area);
        });
    });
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
