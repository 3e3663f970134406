//! The colour of a gradient at pixel centres.

use fearless_simd::prelude::*;

use super::blend::{Color, splat};
use crate::raster::lanes::{F, P, all, unit};
use crate::records::{Anchored, GRADIENT_HEADER, Pattern, Word};

#[inline(always)]
pub fn color<S: Simd>(words: &[Word], origin: [i32; 2], block: usize, measured: F<S>) -> Color<S> {
    let (ramp, count) = (words[0][0] as u32, words[0][1] as usize);
    if ramp == Pattern::RawDistance as u32 {
        return [measured, measured, measured, all(measured, 1.0)];
    }
    let [x, y, rest_x, rest_y] = words[1];
    let start = Anchored { whole: [x as i32, y as i32], rest: [rest_x, rest_y] };
    let at = (P::centres(measured.simd, block) + start.to(origin)) * [words[2][0], words[2][1]];
    let position = match ramp {
        _ if ramp == Pattern::Linear as u32 => at.x + at.y,
        _ if ramp == Pattern::Radial as u32 => at.squared().sqrt(),
        _ => measured,
    };
    let stops = &words[GRADIENT_HEADER..].as_chunks::<2>().0[..count];
    let (least, most) = (position.reduce_min(), position.reduce_max());
    let first = stops.partition_point(|stop| stop[0][0] <= least).saturating_sub(1);
    let mut color = splat(measured.simd, stops[first][1]);
    for (index, &[[start, per_length, ..], from]) in stops.iter().enumerate().skip(first) {
        if start > most {
            break;
        }
        let (reached, share) = (position.simd_ge(start), unit((position - start) * per_length));
        let to = stops[(index + 1).min(count - 1)][1];
        for channel in 0..4 {
            color[channel] = reached.select(share * (to[channel] - from[channel]) + from[channel], color[channel]);
        }
    }
    color
}
