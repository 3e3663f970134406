//! Splits a draw list into dispatches and submissions that no driver cuts short.
//!
//! lavapipe silently ends an invocation's loops after 65,535 turns in all, and desktop drivers reset
//! the GPU after about two seconds in one submission.

use std::borrow::Cow;
use std::ops::Range;

use super::uniforms::RESUMES;
use crate::encoding::{DrawList, Job};
use crate::records::{Step, Task};

/// With `records::MAX_WORK` turns a step, and the rest of the last draw, this stays under lavapipe's cap.
const STEPS_AT_ONCE: usize = 128;
/// A seamless pixel goes through all its steps twice at once, which must leave room under the cap for its sweep.
const MAX_SEAMLESS_WORK: u64 = 4096;
/// About how many times more a seamless tile can cost.
const SEAMLESS_COST: u64 = 4;
/// Loop turns of a whole tile in one submission.
const HARDWARE_WORK: u64 = 3_000_000;
const SOFTWARE_WORK: u64 = 30_000;
pub struct Pass {
    pub tasks: Range<u32>,
    /// Earlier stages make the masks in these, which the tasks then read.
    pub slots: Range<u32>,
    pub ends_submission: bool,
}

pub struct Passes<'a> {
    pub tasks: Cow<'a, [Task]>,
    pub passes: Vec<Pass>,
    /// Seamless tiles that are too dense for a shader.
    pub for_host: Vec<u32>,
    /// Whether every tile is taken from the background through all its steps at once.
    pub is_whole: bool,
}

impl<'a> Passes<'a> {
    pub fn new(job: &Job, list: &DrawList<'a>, software: bool, most_slots: usize) -> Self {
        let budget = if software { SOFTWARE_WORK } else { HARDWARE_WORK };
        let resumes = !list.is_first || job.picture().is_some();
        let short = |task: &Task| (task.end - task.first) as usize <= STEPS_AT_ONCE;
        let is_whole = !resumes && !job.seamless && list.tasks.iter().all(short);
        let most_slots = most_slots.max(STEPS_AT_ONCE) as u32;
        if is_whole && list.work <= budget {
            // Each step's slot is its own place.
            let (mut passes, mut start) = (Vec::new(), 0);
            while let rest @ [Task { first, .. }, ..] = &list.tasks[start..] {
                let count = rest.partition_point(|task| list.staged == 0 || task.end - first <= most_slots);
                let slots = *first..if list.staged == 0 { *first } else { rest[count - 1].end };
                passes.push(Pass { tasks: start as u32..(start + count) as u32, slots, ends_submission: false });
                start += count;
            }
            return Self { tasks: list.tasks.into(), passes, for_host: Vec::new(), is_whole };
        }
        let steps = |task: &Task| &list.steps[task.first as usize..task.end as usize];
        let work = |steps: &[Step]| -> u64 {
            steps.iter().map(|step| u64::from(list.parts[step.part()].work(step.source(), step.index as usize))).sum()
        };
        let needed = list.tasks.iter().filter(|task| !resumes || task.first < task.end);
        let (for_host, mut round): (Vec<Task>, Vec<_>) =
            needed.partition(|task| job.seamless && (!short(task) || work(steps(task)) > MAX_SEAMLESS_WORK));
        let for_host = for_host.iter().map(|task| task.tile).collect();
        round.iter_mut().for_each(|task: &mut Task| task.tile |= if resumes { RESUMES } else { 0 });
        let (mut tasks, mut passes, mut spent, mut slots) = (Vec::new(), Vec::<Pass>::new(), 0, 0);
        // Each round takes the next steps of every tile that has any left.
        while !round.is_empty() {
            let mut start = (tasks.len() as u32, slots);
            let mut end_pass = |start: &mut (u32, u32), end: (u32, u32), ends_submission| {
                let start = std::mem::replace(start, end);
                passes.push(Pass { tasks: start.0..end.0, slots: start.1..end.1, ends_submission });
            };
            round.retain_mut(|task| {
                let all = steps(task);
                let count = (STEPS_AT_ONCE..all.len()).find(|&count| all[count - 1].ends_draw()).unwrap_or(all.len());
                tasks.push(Task { end: task.first + count as u32, first_slot: slots, ..*task });
                if list.staged != 0 {
                    slots += all[..count]
                        .iter()
                        .rposition(|step| step.source().is_staged())
                        .map_or(0, |last| last as u32 + 1);
                }
                spent += work(&all[..count]) * if job.seamless && count > 1 { SEAMLESS_COST } else { 1 };
                if spent > budget || slots - start.1 >= most_slots {
                    end_pass(&mut start, (tasks.len() as u32, slots), spent > budget);
                    spent = if spent > budget { 0 } else { spent };
                }
                (task.tile, task.first) = (task.tile | RESUMES, task.first + count as u32);
                task.first < task.end
            });
            end_pass(&mut start, (tasks.len() as u32, slots), false);
            // However little it does, a dispatch takes some time.
            spent += budget / 1000;
        }
        passes.retain(|pass| !pass.tasks.is_empty());
        Self { tasks: tasks.into(), passes, for_host, is_whole }
    }

    /// The tile and the step whose mask is in a slot.
    pub fn step_in(&self, slot: u32) -> (u32, usize) {
        let task = self.tasks[self.tasks.partition_point(|task| task.first_slot <= slot) - 1];
        (task.tile & !RESUMES, (task.first + slot - task.first_slot) as usize)
    }
}
