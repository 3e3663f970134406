//! Splits a draw list into dispatches and submissions that no driver cuts short.
//!
//! lavapipe silently ends an invocation's loops after 65,535 turns in all, and desktop drivers reset
//! the GPU after about two seconds in one submission.

use std::borrow::Cow;
use std::ops::Range;

use crate::encoding::{DrawList, Job};
use crate::records::{Step, Task};

/// In a task's tile: start from what the canvas holds, not from the background.
pub const RESUMES: u32 = 1 << 31;
/// With `records::MAX_WORK` turns a step, and the rest of the last draw, this stays under lavapipe's cap.
const STEPS_AT_ONCE: usize = 128;
/// A seamless pixel goes through all its steps twice at once, which must leave room under the cap for its sweep.
const MAX_SEAMLESS_WORK: u64 = 4096;
/// About how many times more a seamless tile can cost.
const SEAMLESS_COST: u64 = 4;
/// Loop turns of a whole tile in one submission.
const HARDWARE_WORK: u64 = 3_000_000;
const SOFTWARE_WORK: u64 = 30_000;
/// A pass ends once it has this many masks, of 1 KiB each.
const MAX_MASKS: usize = 24_000;

pub struct Pass {
    pub tasks: Range<u32>,
    /// These are swept first, into masks that the tasks read.
    pub sweeps: Range<u32>,
    pub ends_submission: bool,
}

pub struct Passes<'a> {
    pub tasks: Cow<'a, [Task]>,
    /// One for each step that is swept.
    pub sweeps: Vec<Task>,
    pub passes: Vec<Pass>,
    /// Seamless tiles that are too dense for a shader.
    pub for_host: Vec<u32>,
    /// Whether every tile is taken from the background through all its steps at once.
    pub is_whole: bool,
}

impl<'a> Passes<'a> {
    pub fn new(job: &Job, list: &DrawList<'a>, software: bool) -> Self {
        let budget = if software { SOFTWARE_WORK } else { HARDWARE_WORK };
        let resumes = !list.is_first || job.picture().is_some();
        let short = |task: &Task| (task.end - task.first) as usize <= STEPS_AT_ONCE;
        let is_whole = !resumes && !job.seamless && list.tasks.iter().all(short);
        let (fits, mut sweeps) = (!job.seamless && list.work <= budget, Vec::new());
        if is_whole && fits && list.swept == 0 {
            let pass = Pass { tasks: 0..list.tasks.len() as u32, sweeps: 0..0, ends_submission: false };
            return Self { tasks: list.tasks.into(), sweeps, passes: vec![pass], for_host: Vec::new(), is_whole };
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
        let (mut tasks, mut passes, mut spent) = (Vec::new(), Vec::<Pass>::new(), 0);
        // Each round takes the next steps of every tile that has any left.
        while !round.is_empty() {
            let mut start = (tasks.len(), sweeps.len());
            let mut end_pass = |start: &mut (usize, usize), end: (usize, usize), ends_submission| {
                let start = std::mem::replace(start, end);
                let [tasks, sweeps] = [(start.0, end.0), (start.1, end.1)].map(|(start, end)| start as u32..end as u32);
                passes.push(Pass { tasks, sweeps, ends_submission });
            };
            round.retain_mut(|task| {
                let all = steps(task);
                let count = (STEPS_AT_ONCE..all.len()).find(|&count| all[count - 1].ends_draw()).unwrap_or(all.len());
                tasks.push(Task {
                    end: task.first + count as u32,
                    first_mask: (sweeps.len() - start.1) as u32,
                    ..*task
                });
                let swept = (task.first..).zip(&all[..count]).filter(|(_, step)| step.source().is_swept());
                sweeps.extend(swept.map(|(first, _)| Task {
                    tile: task.tile & !RESUMES,
                    first,
                    end: 2,
                    first_mask: 0,
                }));
                if !(is_whole && fits) {
                    spent += work(&all[..count]) * if job.seamless && count > 1 { SEAMLESS_COST } else { 1 };
                }
                if spent > budget || sweeps.len() - start.1 >= MAX_MASKS {
                    end_pass(&mut start, (tasks.len(), sweeps.len()), spent > budget);
                    spent = if spent > budget { 0 } else { spent };
                }
                (task.tile, task.first) = (task.tile | RESUMES, task.first + count as u32);
                task.first < task.end
            });
            end_pass(&mut start, (tasks.len(), sweeps.len()), false);
            // However little it does, a dispatch takes some time.
            spent += budget / 1000;
        }
        passes.retain(|pass| !pass.tasks.is_empty());
        Self { tasks: tasks.into(), sweeps, passes, for_host, is_whole }
    }
}
