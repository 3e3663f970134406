//! Splits a draw list into dispatches and submissions that no driver cuts short.
//!
//! lavapipe silently ends an invocation's loops after 65,535 turns in all, and desktop drivers reset
//! the GPU after about two seconds in one submission.

use std::borrow::Cow;
use std::ops::Range;

use super::uniforms::RESUMES;
use crate::encoding::{DrawList, Job};
use crate::records::{Seamless, Step, Task, may_have_seams};

/// With `records::MAX_WORK` turns a step, and the rest of the last draw, this stays under lavapipe's cap.
const STEPS_AT_ONCE: usize = 128;
/// About how many times their shading the seams of a tile cost, and those of one with a crowd of steps.
const SEAM_COST: (u64, u64) = (1, 2);
/// Loop turns of a whole tile in one submission.
const HARDWARE_WORK: u64 = 3_000_000;
const SOFTWARE_WORK: u64 = 30_000;

pub struct Pass {
    pub tasks: Range<u32>,
    /// Earlier stages make the masks in these, which the tasks then read.
    pub slots: Range<u32>,
    pub ends_submission: bool,
    /// The most steps of a tile that it finishes and that may have seams, or 0.
    pub deepest: usize,
}

pub struct Passes<'a> {
    /// They start with those of the draw list, which have all the steps of each tile.
    pub tasks: Cow<'a, [Task]>,
    pub passes: Vec<Pass>,

    /// Whether every tile is taken from the background through all its steps at once.
    pub is_whole: bool,
}

impl<'a> Passes<'a> {
    pub fn new(job: &Job, list: &DrawList<'a>, software: bool, most_slots: usize) -> Self {
        let budget = if software { SOFTWARE_WORK } else { HARDWARE_WORK };
        let resumes = !list.is_first || job.picture().is_some();
        let steps = |task: &Task| &list.steps[task.first as usize..task.end as usize];
        let depth = |task: &Task| if may_have_seams(job.seamless, steps(task)) { steps(task).len() } else { 0 };
        let longest = |tasks: &[Task]| tasks.iter().map(|task| task.end - task.first).max().unwrap_or(0) as usize;
        let is_whole = !resumes && longest(list.tasks) <= STEPS_AT_ONCE;
        let (most_slots, is_seamless) = (most_slots.max(STEPS_AT_ONCE) as u32, job.seamless != Seamless::Never);
        if is_whole && list.work * (1 + SEAM_COST.0 * u64::from(is_seamless)) <= budget {
            // Each step's slot is its own place.
            let (mut passes, mut start) = (Vec::new(), 0);
            while let rest @ [Task { first, .. }, ..] = &list.tasks[start..] {
                let count = rest.partition_point(|task| list.staged == 0 || task.end - first <= most_slots);
                let slots = *first..if list.staged == 0 { *first } else { rest[count - 1].end };
                let deepest = match longest(&rest[..count]) {
                    deepest @ 2.. if is_seamless => deepest,
                    _ => rest[..count].iter().map(depth).max().unwrap_or(0),
                };
                passes.push(Pass {
                    tasks: start as u32..(start + count) as u32,
                    slots,
                    ends_submission: false,
                    deepest,
                });
                start += count;
            }
            return Self { tasks: list.tasks.into(), passes, is_whole };
        }
        let work = |steps: &[Step]| -> u64 {
            steps.iter().map(|step| u64::from(list.parts[step.part()].work(step.source(), step.index as usize))).sum()
        };
        let needed = list.tasks.iter().filter(|task| !resumes || task.first < task.end);
        let mut waiting: Vec<_> =
            needed.map(|&task| Task { tile: task.tile | if resumes { RESUMES } else { 0 }, ..task }).collect();
        let rounds = |task: &Task| steps(task).len().div_ceil(STEPS_AT_ONCE).max(1);
        waiting.sort_by_key(rounds);
        let (mut tasks, mut passes, mut spent, mut slots) = (list.tasks.to_vec(), Vec::<Pass>::new(), 0, 0);
        // Each round takes the next steps of some tiles. All end in the last, so that their seams are mended together.
        let mut round = Vec::new();
        for left in (1..=waiting.last().map_or(0, rounds)).rev() {
            round.extend(waiting.drain(waiting.partition_point(|task| rounds(task) < left)..));
            let (mut start, mut deepest) = ((tasks.len() as u32, slots), 0);
            let mut end_pass = |start: &mut (u32, u32), end: (u32, u32), ends_submission, deepest| {
                let start = std::mem::replace(start, end);
                passes.push(Pass { tasks: start.0..end.0, slots: start.1..end.1, ends_submission, deepest });
            };
            round.retain_mut(|task| {
                let (all, whole) = (steps(task), &list.tasks[(task.tile & !RESUMES) as usize]);
                let count = (STEPS_AT_ONCE..all.len()).find(|&count| all[count - 1].ends_draw()).unwrap_or(all.len());
                tasks.push(Task { end: task.first + count as u32, first_slot: slots, ..*task });
                if list.staged != 0 {
                    slots += all[..count]
                        .iter()
                        .rposition(|step| step.source().is_staged())
                        .map_or(0, |last| last as u32 + 1);
                }
                spent += work(&all[..count]);
                if count == all.len() && depth(whole) > 0 {
                    spent += work(steps(whole)) * if task.first == whole.first { SEAM_COST.0 } else { SEAM_COST.1 };
                    deepest = depth(whole).max(deepest);
                }
                if spent > budget || slots - start.1 >= most_slots {
                    end_pass(&mut start, (tasks.len() as u32, slots), spent > budget, std::mem::take(&mut deepest));
                    spent = if spent > budget { 0 } else { spent };
                }
                (task.tile, task.first) = (task.tile | RESUMES, task.first + count as u32);
                task.first < task.end
            });
            end_pass(&mut start, (tasks.len() as u32, slots), false, deepest);
            // However little it does, a dispatch takes some time.
            spent += budget / 1000;
        }
        passes.retain(|pass| !pass.tasks.is_empty());
        Self { tasks: tasks.into(), passes, is_whole }
    }

    /// The tile and the step whose mask is in a slot.
    pub fn step_in(&self, slot: u32) -> (u32, usize) {
        let tasks = &self.tasks[self.passes[0].tasks.start as usize..];
        let task = tasks[tasks.partition_point(|task| task.first_slot <= slot) - 1];
        (task.tile & !RESUMES, (task.first + slot - task.first_slot) as usize)
    }
}
