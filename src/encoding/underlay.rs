//! The pixels that a tile starts from, on a canvas made from an array.

use super::job::Job;
use crate::base::color::{Rgba, encode, working};
use crate::raster::records::{TILE, TILE_PIXELS, pixel_index};

impl Job<'_> {
    /// The picture's colours in one tile, as stored: with straight alpha, and not decoded.
    pub fn underlay(&self, image: u32, origin: [i32; 2]) -> Option<[Rgba; TILE_PIXELS]> {
        let (picture, [width, height]) = self.picture()?;
        // Along one axis, the source pixels under each of the tile's, and the share that each has.
        let [columns, rows] = [(0, width), (1, height)].map(|(axis, side)| {
            let size = self.view.size[axis];
            let under = |pixel: usize| (pixel.min(size - 1) * side, (pixel.min(size - 1) + 1) * side);
            let spans: [_; TILE] = std::array::from_fn(|i| under(origin[axis] as usize + i));
            spans.map(|(low, high)| {
                let share =
                    move |source: usize| (high.min((source + 1) * size) - low.max(source * size)) as f64 / side as f64;
                (low / size..high.div_ceil(size), share)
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
