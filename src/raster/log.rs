//! The values that some steps gave, kept so that seams can go through them again from the top down.

use fearless_simd::prelude::*;

use super::lanes::{F, Lanes, each};
use super::machine::Machine;
use crate::records::{Action, Step};

#[derive(Clone, Copy)]
pub struct LoggedStep {
    pub step: Step,
    /// See [`Coverage`](super::lanes::Coverage). One that measures has all blocks cut.
    pub full: u16,
    pub cut: u16,
    first: u32,
}

#[derive(Default)]
pub struct StepLog {
    pub steps: Vec<LoggedStep>,
    values: Vec<Lanes>,
}

impl StepLog {
    /// It holds no more at once.
    pub const STEPS: usize = 2048;

    pub fn clear(&mut self) {
        self.steps.clear();
        self.values.clear();
    }

    /// Keeps the step that a machine has just run.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, step: Step, machine: &Machine<S>) {
        let (full, cut, blocks) = match step.is(Action::Measure) {
            true => (0, u16::MAX, &machine.measured),
            false => (machine.coverage.full, machine.coverage.cut, &machine.coverage.blocks),
        };
        self.steps.push(LoggedStep { step, full, cut, first: self.values.len() as u32 });
        for block in each(cut) {
            self.values.push(*blocks[block]);
        }
    }

    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, &LoggedStep { full, cut, first, .. }: &LoggedStep, block: usize) -> F<S> {
        match cut >> block & 1 {
            0 => F::splat(simd, (full >> block & 1).into()),
            _ => F::load_array_ref(simd, &self.values[(first + (cut & !(u16::MAX << block)).count_ones()) as usize]),
        }
    }
}
