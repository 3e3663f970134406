//! The pixels that a tile starts from, on a canvas made from an array.

use super::job::Job;
use crate::base::color::{Rgba, encode, working};
use crate::raster::convolve::Sampling;
use crate::raster::records::{TILE, TILE_PIXELS, pixel_index};

impl Job<'_> {
    /// The picture's colours in one tile, as stored: with straight alpha, and not decoded.
    pub fn underlay(&self, image: u32, origin: [i32; 2]) -> Option<[Rgba; TILE_PIXELS]> {
        let (picture, [width, height]) = self.picture()?;
        // Along one axis, the source pixels under each of the tile's, and the share that each has.
        let [columns, rows] = [(0, width), (1, height)].map(|(axis, side)| {
            // In these units, both the borders of source pixels and those of ours are whole numbers.
            let Sampling { cells, pixels, margin } = self.view.sampling[axis];
            let (ours, theirs, last) = ((pixels * side) as i64, (cells * self.view.result_size[axis]) as i64, side - 1);
            std::array::from_fn::<_, TILE, _>(|index| {
                let low = (i64::from(origin[axis]) + index as i64 - margin as i64) * ours;
                // The pixels on the picture's border go on beyond it, where a blur looks.
                let source_at = |at: i64| ((at.max(0) / theirs) as usize).min(last);
                let border = move |source: usize| match source {
                    0 => low,
                    _ if source > last => low + ours,
                    _ => (source as i64 * theirs).clamp(low, low + ours),
                };
                let share = move |source: usize| (border(source + 1) - border(source)) as f64 / ours as f64;
                (source_at(low)..source_at(low + ours - 1) + 1, share)
            })
        });
        let pixel = |x: usize, y: usize| picture.pixel((image as usize * height + y) * width + x);
        let mut colors = [[0.0; 4]; TILE_PIXELS];
        for (y, (rows, row_share)) in rows.iter().enumerate() {
            for (x, (columns, column_share)) in columns.iter().enumerate() {
                colors[pixel_index(x, y)] = if rows.len() == 1 && columns.len() == 1 {
                    pixel(columns.start, rows.start)
                } else {
                    let sources = rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y)));
                    self.mean(sources.map(|(x, y)| (pixel(x, y), column_share(x) * row_share(y))))
                };
            }
        }
        Some(colors)
    }

    fn mean(&self, weighted: impl Iterator<Item = (Rgba, f64)>) -> Rgba {
        let mut sum = [0.0; 4];
        for (color, weight) in weighted {
            sum.iter_mut()
                .zip(working(color, 1.0, self.linear_light))
                .for_each(|(sum, value)| *sum += f64::from(value) * weight);
        }
        let straight = |channel: usize| if sum[3] > 0.0 { (sum[channel] / sum[3]) as f32 } else { 0.0 };
        let stored = |channel| if self.linear_light { encode(straight(channel)) } else { straight(channel) };
        [stored(0), stored(1), stored(2), sum[3] as f32]
    }
}
