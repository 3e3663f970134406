//! Splits a layer into dispatches and submissions that no driver cuts short.
//!
//! lavapipe silently ends an invocation's loops after 65,535 turns in all, and desktop drivers reset
//! the GPU after about two seconds in one submission.

use std::borrow::Cow;
use std::ops::Range;

use crate::lowering::{Job, Layer};
use crate::records::{Step, Task};

/// In a task's tile: start from what the canvas holds, not from the background.
pub const RESUMES: u32 = 1 << 31;
/// With `records::MOST_WORK` turns a step, and the rest of the last draw, this stays under lavapipe's cap.
const STEPS_AT_ONCE: usize = 128;
/// A seamless line is gone over once for each edge that crosses it, so this squared must stay under the cap.
const MOST_SEAMLESS_WORK: u64 = 240;
/// About how many times more a seamless tile can cost.
const SEAMLESS_COST: u64 = 64;
/// Loop turns of a whole tile in one submission.
const HARDWARE_WORK: u64 = 3_000_000;
const SOFTWARE_WORK: u64 = 30_000;

pub struct Pass {
    pub tasks: Range<u32>,
    pub ends_submission: bool,
}

pub struct Passes<'a> {
    pub tasks: Cow<'a, [Task]>,
    pub passes: Vec<Pass>,
    /// Seamless tiles that are too dense for a shader.
    pub for_host: Vec<Task>,
    /// Whether one pass takes every tile from the background through all its steps.
    pub is_whole: bool,
}

impl<'a> Passes<'a> {
    pub fn new(job: &Job, layer: &Layer<'a>, software: bool) -> Self {
        let budget = if software { SOFTWARE_WORK } else { HARDWARE_WORK };
        let resumes = !layer.is_first || job.picture().is_some();
        let short = |task: &Task| (task.end - task.first) as usize <= STEPS_AT_ONCE;
        if !resumes && !job.seamless && layer.work <= budget && layer.tasks.iter().all(short) {
            let pass = Pass { tasks: 0..layer.tasks.len() as u32, ends_submission: false };
            return Self { tasks: layer.tasks.into(), passes: vec![pass], for_host: Vec::new(), is_whole: true };
        }
        let steps = |task: &Task| &layer.steps[task.first as usize..task.end as usize];
        let work = |steps: &[Step]| -> u64 {
            steps.iter().map(|step| u64::from(layer.parts[step.part()].work(step.source(), step.index as usize))).sum()
        };
        let needed = layer.tasks.iter().filter(|task| !resumes || task.first < task.end);
        let (for_host, mut round): (Vec<_>, Vec<_>) =
            needed.partition(|task| job.seamless && work(steps(task)) > MOST_SEAMLESS_WORK);
        round.iter_mut().for_each(|task: &mut Task| task.tile |= if resumes { RESUMES } else { 0 });
        let (mut tasks, mut passes, mut spent) = (Vec::new(), Vec::<Pass>::new(), 0);
        // Each round takes the next steps of every tile that has any left.
        while !round.is_empty() {
            let mut start = tasks.len() as u32;
            let mut end_pass = |end: usize, ends_submission| {
                passes.push(Pass { tasks: std::mem::replace(&mut start, end as u32)..end as u32, ends_submission });
            };
            round.retain_mut(|task| {
                let all = steps(task);
                let count = (STEPS_AT_ONCE..all.len()).find(|&count| all[count - 1].ends_draw()).unwrap_or(all.len());
                tasks.push(Task { end: task.first + count as u32, ..*task });
                spent += work(&all[..count]) * if job.seamless && count > 1 { SEAMLESS_COST } else { 1 };
                if spent > budget {
                    end_pass(tasks.len(), true);
                    spent = 0;
                }
                (task.tile, task.first) = (task.tile | RESUMES, task.first + count as u32);
                task.first < task.end
            });
            end_pass(tasks.len(), false);
            // However little it does, a dispatch takes some time.
            spent += budget / 1000;
        }
        passes.retain(|pass| !pass.tasks.is_empty());
        Self { tasks: tasks.into(), passes, for_host, is_whole: false }
    }
}
