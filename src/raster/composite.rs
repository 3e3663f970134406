//! Paints a tile's draws, one over another.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::crossings::{BlockCuts, Crossings};
use super::lanes::{Coverage, F, bits, each};
use super::log::StepLog;
use super::machine::Machine;
use super::paint::{Color, Pixels, Residuals, Sampler, composite, scaled, splat};
use super::tile::Tile;
use crate::base::color::Rgba;
use crate::base::tolerance::NEARLY_FULL;
use crate::records::{Action, MAX_SWEPT_DRAWS, Source, Step, StepPaint};

const READ_AHEAD: usize = 32;

/// A step whose paint goes with the next one's, and its coverage.
type Held<'a, S> = Option<&'a (Step, Coverage<S>)>;

/// What finds a tile's seams, and a log for its steps if they are few enough.
pub type SeamWatch<'a> = Option<(&'a mut Crossings, Option<&'a mut StepLog>)>;

/// It is not generic, so that its large body is compiled once.
pub fn paint_in_order(tile: &Tile, pixels: &mut Pixels, residuals: &mut Residuals, watch: SeamWatch) {
    dispatch!(Level::new(), simd => paint(simd, tile, pixels, residuals, watch))
}

#[inline(always)]
fn paint<S: Simd>(simd: S, tile: &Tile, pixels: &mut Pixels, residuals: &mut Residuals, mut watch: SeamWatch) {
    let mut machine = Machine::new(simd, tile);
    let mut held: Option<(Step, Coverage<S>)> = None;
    for (position, &step) in tile.steps.iter().enumerate() {
        if position % READ_AHEAD == 0 && tile.steps.len() - position > MAX_SWEPT_DRAWS {
            // In a crowd each record is a cache miss. Read together, they wait for memory at the same time.
            let touched =
                tile.steps[position..].iter().take(READ_AHEAD).filter(|step| step.source() == Source::Disc).map(
                    |&step| {
                        // Its two ends may lie in two cache lines.
                        let disc = &tile.parts[step.part()].discs[step.index as usize];
                        disc.centre.whole[0] as u32
                            ^ disc.radius.to_bits()
                            ^ u32::from(matches!(tile.paint_of(step), StepPaint::Color(_)))
                    },
                );
            std::hint::black_box(touched.fold(0, |all, own| all | own));
        }
        let covers = machine.run(step, u16::MAX);
        if let Some((_, Some(log))) = &mut watch {
            log.add(step, &machine);
        }
        if !covers {
            continue;
        }
        if step.action() == Action::Hold {
            held = Some((step, machine.coverage));
            continue;
        }
        let kind = (step.action(), &held, tile.paint_of(step));
        match (&mut watch, kind) {
            (None, _) => {}
            (Some((crossings, _)), (Action::Normal | Action::Cover, None, StepPaint::Color(flat))) => {
                count_flat(step, flat, &machine.coverage, crossings)
            }
            (Some((crossings, _)), _) => count_any(simd, (tile, &machine), step, held.as_ref(), pixels, crossings),
        }
        match kind {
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

/// The pixels in which a step has an edge, given its coverage.
#[inline(always)]
pub fn cut_pixels<S: Simd>(step: Step, coverage: F<S>) -> u16 {
    if step.source().has_edges() { bits(coverage.simd_gt(0.0) & coverage.simd_lt(1.0)) } else { 0 }
}

/// [`count_any`] for a plain colour.
#[inline(always)]
fn count_flat<S: Simd>(step: Step, flat: Rgba, coverage: &Coverage<S>, crossings: &mut Crossings) {
    let is_opaque = if flat[3] == 1.0 { u16::MAX } else { 0 };
    crossings.hide(coverage.full & is_opaque);
    for block in each(if flat[3] > 0.0 { coverage.cut } else { 0 }) {
        let (cuts, hides) = (cut_pixels(step, coverage.blocks[block]), bits(coverage.blocks[block].simd_ge(1.0)));
        crossings.add(block, BlockCuts { cuts, is_opaque, hides: hides & is_opaque, mixes: cuts, bends: 0 });
    }
}

/// Counts a draw that is about to be painted.
#[inline(never)]
fn count_any<S: Simd>(
    simd: S,
    (tile, machine): (&Tile, &Machine<S>),
    step: Step,
    held: Held<S>,
    pixels: &Pixels,
    crossings: &mut Crossings,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let (outer, none) = (&machine.coverage, F::splat(simd, 0.0));
            let alpha_of = |step| match tile.paint_of(step) {
                StepPaint::Color(flat) => Some(flat[3]),
                // Without a crowd, a pattern's alpha can only spare a sweep, which is not worth reading it.
                StepPaint::Pattern(_) => (tile.steps.len() <= MAX_SWEPT_DRAWS).then_some(1.0 - 2.0 * NEARLY_FULL),
            };
            let inner_step = held.map_or(step, |held| held.0);
            let known = [(step, alpha_of(step)), (inner_step, held.map_or(Some(0.0), |_| alpha_of(inner_step)))];
            for block in each(outer.cut | outer.full & (crossings.cut | held.map_or(0, |held| held.1.cut))) {
                let (share, mut inner, mut alphas) = (outer.block(block), none, [none; 2]);
                let mut cuts = cut_pixels(step, share);
                for (alpha, (own, known)) in alphas.iter_mut().zip(known) {
                    *alpha = if let Some(known) = known { none + known } else { machine.color(own, block)[3] };
                }
                if let Some((inner_step, coverage)) = held {
                    inner = coverage.block(block).min(share);
                    cuts |= cut_pixels(*inner_step, inner);
                }
                let most = alphas[0].max(alphas[1]);
                let (cuts, touches) = (cuts & bits(most.simd_gt(0.0)), bits(share.simd_gt(0.0) & most.simd_gt(0.0)));
                let mut crossing = BlockCuts { cuts, mixes: cuts, ..Default::default() };
                match step.action() {
                    Action::Normal | Action::Cover => {
                        let even = inner.simd_eq(1.0).select(alphas[1], inner.simd_eq(0.0).select(alphas[0], none));
                        crossing.is_opaque = bits(most.simd_ge(1.0 - NEARLY_FULL));
                        crossing.hides = bits(share.simd_ge(1.0) & even.simd_ge(1.0 - NEARLY_FULL));
                    }
                    Action::Darken | Action::Lighten => crossing.mixes = touches,
                    // A sum is the average, but for its alpha, which stops at 1.
                    Action::Add => {
                        let under = pixels.get(simd, block)[3];
                        crossing.mixes = touches & bits(under.simd_lt(1.0));
                        crossing.bends = crossing.mixes & cuts & bits((under + most).simd_gt(1.0));
                    }
                    _ => {}
                }
                crossings.add(block, crossing);
            }
        },
    );
}
