//! Paints a tile's draws, one over another.

use fearless_simd::prelude::*;

use super::lanes::{Coverage, F, all, bits, each};
use super::machine::Machine;
use super::paint::{Color, Pixels, Residuals, Sampler, composite, scaled, splat};
use super::seam;
use super::tile::Tile;
use crate::base::color::Rgba;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::records::{Action, Step, StepPaint};

/// A step whose paint goes with the next one's, and its coverage.
type Held<'a, S> = Option<&'a (Step, Coverage<S>)>;

#[inline(always)]
pub fn paint<S: Simd>(simd: S, tile: &Tile, pixels: &mut Pixels, residuals: &mut Residuals, stop: &Stop) -> Result<()> {
    if tile.steps.is_empty() {
        return Ok(());
    }
    if !tile.seamless {
        paint_in_turn(simd, tile, pixels, residuals, None);
        return Ok(());
    }
    let (start, mut crossings) = (*pixels, [F::splat(simd, 0.0); 16]);
    paint_in_turn(simd, tile, pixels, residuals, Some(&mut crossings));
    let mut shared = [0; 16];
    for (shared, crossings) in shared.iter_mut().zip(crossings) {
        *shared = bits(crossings.simd_gt(1.0));
    }
    seam::mend(simd, tile, shared, &start, pixels, stop)
}

/// With `crossings`, also counts for each pixel the visible draws that cover only part of it.
#[inline(always)]
fn paint_in_turn<S: Simd>(
    simd: S,
    tile: &Tile,
    pixels: &mut Pixels,
    residuals: &mut Residuals,
    mut crossings: Option<&mut [F<S>; 16]>,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut machine = Machine::new(simd, tile);
            let mut held: Option<(Step, Coverage<S>)> = None;
            for &step in tile.steps {
                if !machine.run(step, u16::MAX) {
                    continue;
                }
                if step.action() == Action::Hold {
                    held = Some((step, machine.coverage));
                    continue;
                }
                let paint = tile.paint_of(step);
                if let Some(crossings) = &mut crossings {
                    count_crossings(
                        step,
                        paint.is_opaque(),
                        &machine.coverage,
                        held.as_ref().map(|held| &held.1),
                        pixels,
                        crossings,
                    );
                }
                match (step.action(), &held, paint) {
                    _ if residuals.count(step.action()) => {
                        paint_compensated(simd, &machine, step, held.as_ref(), pixels, residuals);
                        held = None;
                    }
                    (Action::Normal | Action::Cover, None, StepPaint::Color(flat)) => {
                        paint_flat(simd, flat, &machine.coverage, pixels)
                    }
                    (Action::Normal | Action::Cover, None, StepPaint::Pattern(place))
                        if paint_texture(simd, tile, (step, place), &machine.coverage, pixels) => {}
                    _ => {
                        paint_any(simd, &machine, step, held.as_ref(), pixels);
                        held = None;
                    }
                }
            }
        },
    );
}

#[inline(always)]
fn paint_flat<S: Simd>(simd: S, flat: Rgba, coverage: &Coverage<S>, pixels: &mut Pixels) {
    let color = splat(simd, flat);
    let flat_after = if flat[3] == 1.0 { coverage.full } else { coverage.full & pixels.flat };
    if flat_after != 0 {
        let over = if flat[3] == 1.0 { color } else { composite(Action::Normal, color, None, pixels.flats(simd)) };
        pixels.set_flats(simd, flat_after, over);
    }
    for block in each(coverage.full & !flat_after) {
        pixels.set(block, composite(Action::Normal, color, None, pixels.get(simd, block)));
    }
    for block in each(coverage.cut) {
        pixels.set(
            block,
            composite(Action::Normal, scaled(color, coverage.blocks[block]), None, pixels.get(simd, block)),
        );
    }
}

/// Returns whether the pattern at `place` is a texture.
#[inline(never)]
fn paint_texture<S: Simd>(
    simd: S,
    tile: &Tile,
    (step, place): (Step, usize),
    coverage: &Coverage<S>,
    pixels: &mut Pixels,
) -> bool {
    simd.vectorize(
        #[inline(always)]
        || {
            let Some(sampler) = Sampler::new(tile.parts[step.part()], place, tile.origin) else { return false };
            let (hidden, is_usual) = (if sampler.hides() { coverage.full } else { 0 }, sampler.is_usual());
            for block in each(coverage.full | coverage.cut) {
                let color = if is_usual { sampler.usual_color(simd, block) } else { sampler.color(simd, block) };
                if hidden >> block & 1 == 1 {
                    pixels.set(block, color);
                } else {
                    pixels.set(
                        block,
                        composite(Action::Normal, scaled(color, coverage.block(block)), None, pixels.get(simd, block)),
                    );
                }
            }
            true
        },
    )
}

#[inline(always)]
fn paint_any<S: Simd>(simd: S, machine: &Machine<S>, step: Step, held: Held<S>, pixels: &mut Pixels) {
    for block in each(machine.coverage.full | machine.coverage.cut) {
        let (source, within) = coats(machine, step, held, block);
        pixels.set(block, composite(step.action(), source, within, pixels.get(simd, block)));
    }
}

#[inline(never)]
fn paint_compensated<S: Simd>(
    simd: S,
    machine: &Machine<S>,
    step: Step,
    held: Held<S>,
    pixels: &mut Pixels,
    residuals: &mut Residuals,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            for block in each(machine.coverage.full | machine.coverage.cut) {
                let (coats, under) = (coats(machine, step, held, block), pixels.get(simd, block));
                pixels.set(block, residuals.composite(block, step.action(), coats, under));
            }
        },
    );
}

/// What a step paints in a block, and what the step that it holds does.
#[inline(always)]
fn coats<S: Simd>(machine: &Machine<S>, step: Step, held: Held<S>, block: usize) -> (Color<S>, Option<Color<S>>) {
    let (mut outer, mut within) = (machine.coverage.block(block), None);
    if let Some((inner_step, inner)) = held {
        let inner = inner.block(block).min(outer);
        within = Some(scaled(machine.color(*inner_step, block), inner));
        outer -= inner;
    }
    (scaled(machine.color(step, block), outer), within)
}

/// Counts a draw that is about to be painted. From two on, the average of a pixel needs its parts.
#[inline(always)]
fn count_crossings<S: Simd>(
    step: Step,
    opaque: bool,
    outer: &Coverage<S>,
    inner: Option<&Coverage<S>>,
    pixels: &Pixels,
    crossings: &mut [F<S>; 16],
) {
    let has_edges = step.source().has_edges();
    for block in each(outer.full | outer.cut) {
        let (count, share) = (crossings[block], outer.block(block));
        let (zero, one) = (all(count, 0.0), all(count, 1.0));
        let mut partly = if has_edges { share * (-share + 1.0) } else { zero };
        if let Some(inner) = inner {
            partly += inner.block(block) * (-inner.block(block) + 1.0);
        }
        let count = count + partly.simd_gt(0.0).select(one, zero);
        crossings[block] = match step.action() {
            Action::Normal | Action::Cover if opaque && inner.is_none() => share.simd_eq(1.0).select(zero, count),
            // These do not commute with averaging, so one edge is already too many.
            Action::Darken | Action::Lighten => partly.simd_gt(0.0).select(count, count * 2.0),
            Action::Add => pixels.get(count.simd, block)[3].simd_lt(1.0).select(count * 2.0, count),
            _ => count,
        }
        .min(2.0);
    }
}
