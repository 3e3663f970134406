//! Smaller copies of the textures that are drawn much reduced.

use crate::base::color::working;
use crate::base::error::Result;
use crate::base::runtime::{Memo, filled_vec};
use crate::scene::Stack;

/// The reduced copies of one job's images, by stack, image and size. They are premultiplied, and in the job's kind of
/// light.
pub type Reductions = Memo<(u64, usize, [usize; 2]), Stack, { 128 << 20 }>;

/// Each texel is the mean of the area that it covers.
pub fn reduced(stack: &Stack, image: usize, [width, height]: [usize; 2], linear_light: bool) -> Result<Stack> {
    // The old texels under a new one, and the share that each has.
    let under = |new: usize, new_side: usize, side: usize| {
        let (low, high) = (new * side, (new + 1) * side);
        let share = move |old: usize| (high.min((old + 1) * new_side) - low.max(old * new_side)) as f64 / side as f64;
        (low / new_side..high.div_ceil(new_side)).map(move |old| (old, share(old)))
    };
    let mut colors = filled_vec("the reduced textures", width * height, [0.0; 4])?;
    let (mut sums, first) = (vec![[0.0; 4]; stack.width], image * stack.height * stack.width);
    let add =
        |sum: &mut [f64; 4], color: [f64; 4], share: f64| *sum = std::array::from_fn(|c| sum[c] + color[c] * share);
    for (row, colors) in colors.chunks_mut(width).enumerate() {
        sums.fill([0.0; 4]);
        for (old, share) in under(row, height, stack.height) {
            for (texel, sum) in (first + old * stack.width..).zip(&mut sums) {
                add(sum, working(stack.color(texel), 1.0, linear_light).map(f64::from), share);
            }
        }
        for (column, color) in colors.iter_mut().enumerate() {
            let mut sum = [0.0; 4];
            under(column, width, stack.width).for_each(|(old, share)| add(&mut sum, sums[old], share));
            *color = sum.map(|value| value as f32);
        }
    }
    Stack::of_colors(&colors, [width, height])
}
