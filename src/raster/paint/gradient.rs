//! The colour of a gradient at pixel centres.

use fearless_simd::prelude::*;

use super::blend::{Color, splat};
use crate::base::record::{Record, Word, read, read_all};
use crate::raster::lanes::{F, P, all, unit};
use crate::records::{GradientRecord, GradientStop, Pattern};

#[inline(always)]
pub fn color<S: Simd>(words: &[Word], origin: [i32; 2], block: usize, measured: F<S>) -> Color<S> {
    let GradientRecord { pattern: ramp, stops, factors, start } = *read(words);
    if ramp == Pattern::RawDistance as u32 {
        return [measured, measured, measured, all(measured, 1.0)];
    }
    let at = (P::centres(measured.simd, block) + start.to(origin)) * factors;
    let position = match ramp {
        _ if ramp == Pattern::Linear as u32 => at.x + at.y,
        _ if ramp == Pattern::Radial as u32 => at.squared().sqrt(),
        _ => measured,
    };
    let stops: &[GradientStop] = read_all(&words[GradientRecord::WORDS..], stops);
    let (least, most) = (position.reduce_min(), position.reduce_max());
    let first = stops.partition_point(|stop| stop.position <= least).saturating_sub(1);
    let mut color = splat(measured.simd, stops[first].color);
    for (index, &GradientStop { position: start, per_length, color: from, .. }) in stops.iter().enumerate().skip(first)
    {
        if start > most {
            break;
        }
        let (reached, share) = (position.simd_ge(start), unit((position - start) * per_length));
        let to = stops[(index + 1).min(stops.len() - 1)].color;
        for channel in 0..4 {
            color[channel] = reached.select(share * (to[channel] - from[channel]) + from[channel], color[channel]);
        }
    }
    color
}
