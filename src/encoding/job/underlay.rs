//! The pixels that a tile starts from, on a canvas made from an array.

use super::spec::Job;
use crate::base::color::{Rgba, encode, working};
use crate::raster::convolve::Sampling;
use crate::records::{TILE, TILE_PIXELS, pixel_index};

impl Job<'_> {
    /// The picture's colours in one tile, as stored: with straight alpha, and not decoded.
    pub fn underlay(&self, image: u32, origin: [i32; 2]) -> Option<[Rgba; TILE_PIXELS]> {
        let (picture, [width, height]) = self.picture()?;
        // Along one axis, the source pixels under each of the tile's, and the share that each has.
        let [columns, rows] = [(0, width), (1, height)].map(|(axis, side)| {
            // In these units, both the borders of source pixels and those of ours are whole numbers.
            let Sampling { cells, pixels, margin } = self.view.sampling[axis];
            let (ours, theirs) = ((pixels * side) as i64, (cells * self.view.result_size[axis]) as i64);
            // Beyond the picture, where a blur looks, it repeats or the pixels on its border go on.
            let wraps = [self.view.period.x, self.view.period.y][axis] > 0.0;
            let (first, last) = if wraps { (i64::MIN, i64::MAX) } else { (0, side as i64 - 1) };
            std::array::from_fn::<_, TILE, _>(|index| {
                let low = (i64::from(origin[axis]) + index as i64 - margin as i64) * ours;
                let source_at = |at: i64| at.div_euclid(theirs).clamp(first, last);
                let border = move |source: i64| match source {
                    _ if source == first => low,
                    _ if source > last => low + ours,
                    _ => (source * theirs).clamp(low, low + ours),
                };
                let share = move |source: i64| (border(source + 1) - border(source)) as f64 / ours as f64;
                (source_at(low)..source_at(low + ours - 1) + 1, share)
            })
        });
        let within =
            |at: i64, side: usize| if (at as usize) < side { at as usize } else { at.rem_euclid(side as i64) as usize };
        let pixel =
            |x: i64, y: i64| picture.pixel((image as usize * height + within(y, height)) * width + within(x, width));
        let mut colors = [[0.0; 4]; TILE_PIXELS];
        for (y, (rows, row_share)) in rows.iter().enumerate() {
            for (x, (columns, column_share)) in columns.iter().enumerate() {
                colors[pixel_index(x, y)] = if rows.end - rows.start == 1 && columns.end - columns.start == 1 {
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
