//! Encodes a work unit's draws on many threads, and sorts their steps into a list for each tile.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::areas::Area;
use super::spec::Job;
use super::windows::Window;
use crate::base::choice::Choice;
use crate::base::error::Result;
use crate::base::runtime::clock::{Stage, timed};
use crate::base::runtime::threads;
use crate::encoding::frame::{GROUPS, LayerCells, Marks, Part, Route, WorkUnit};
use crate::records::residents::Resident;
use crate::records::{Action, MAX_PARTS, Records, Seamless, Step, Task};
use crate::scene::{Run, split};

/// A part stops at the draw that takes it past this.
const PART_BYTES: usize = 2 << 20;
/// The most memory of a draw list, which a seamless tile may have all to itself.
pub const MOST_LIST_BYTES: usize = 96 << 20;
/// No draw that shows takes less.
const LEAST_DRAW_BYTES: usize = 36;
/// A work unit with fewer tiles than this is sorted in one piece.
const MIN_GROUP_BITS: u32 = 9;

/// As many consecutive draws of a work unit as are in memory at once.
pub struct DrawList<'a> {
    pub parts: Vec<&'a Records>,
    pub steps: &'a [Step],
    /// One for each tile of the work unit, in order.
    pub tasks: &'a [Task],
    /// About how many loop turns one pixel of every tile takes, together.
    pub work: u64,
    /// A bit for each source in use that [`is_staged`](crate::records::Source::is_staged).
    pub staged: u32,
    pub is_first: bool,
    pub is_last: bool,
    /// Whether an earlier list may have had steps in its tiles.
    pub is_continued: bool,
    /// In a blurred picture, what its steps paint in place of the work unit.
    pub window: Option<&'a Window<'a>>,
    /// What a shader paints first, each with the number of its part.
    pub layers: Vec<(usize, &'a LayerCells)>,
    /// If its steps paint such cells in place of the work unit, those.
    pub cells: Option<&'a LayerCells>,
}

impl<'a> DrawList<'a> {
    pub fn of_layers(cells: &'a LayerCells) -> Self {
        let LayerCells { part: Part { records, marks: Marks { work, staged, .. }, .. }, steps, tasks, .. } = cells;
        Self {
            parts: vec![records],
            steps,
            tasks,
            work: *work,
            staged: *staged,
            is_first: true,
            is_last: false,
            is_continued: false,
            window: None,
            layers: Vec::new(),
            cells: Some(cells),
        }
    }

    /// The pixel at the top left of a tile.
    pub fn origin(&self, unit: &WorkUnit, tile: usize) -> [i32; 2] {
        self.cells.map_or_else(|| unit.locate(tile).1, |cells| [0, 1].map(|axis| cells.origins[tile][axis] as i32))
    }

    /// Whether the work unit is finished with it.
    pub fn ends_unit(&self) -> bool {
        self.is_last && self.window.is_none_or(|window| window.is_last)
    }
}

enum Slot {
    Waiting(Vec<Run>),
    Encoded(Box<Part>),
}

/// Keeps its memory from one work unit to the next.
#[derive(Default)]
pub struct Encoder {
    /// What is yet to be queued, with the next at the end.
    areas: Vec<Area>,
    queue: VecDeque<Slot>,
    #[expect(clippy::vec_box, reason = "parts are large, and move between here and the queue")]
    parts: Vec<Box<Part>>,
    #[expect(clippy::vec_box, reason = "as above")]
    spare: Vec<Box<Part>>,
    steps: Vec<Step>,
    tasks: Vec<Task>,
    started: bool,
}

impl Encoder {
    pub fn start(&mut self, unit: &WorkUnit, runs: Vec<Run>) {
        self.areas = vec![Area { tiles: unit.clone(), runs, is_sorted: false, is_continued: false }];
        (self.queue, self.started) = (VecDeque::new(), false);
    }

    /// The next draw list, of about `bytes` at most. The first comes even if there are no draws.
    pub fn next(&mut self, job: &Job, unit: &WorkUnit, bytes: usize) -> Result<DrawList<'_>> {
        self.spare.extend(self.parts.drain(..).rev());
        let is_continued = if job.seamless == Seamless::Never {
            self.areas.pop().into_iter().for_each(|area| self.enqueue(job, area.runs));
            self.fill(job, [unit; 2], bytes, None).map(|()| self.started)?
        } else {
            self.fill_with_area(job, unit, bytes)?
        };
        timed(Stage::Sort, || self.sort(unit.tiles(), group_bits(unit)));
        Ok(DrawList {
            parts: self.parts.iter().map(|part| &part.records).collect(),
            steps: &self.steps,
            tasks: &self.tasks,
            work: self.parts.iter().map(|part| part.marks.work).sum(),
            staged: self.parts.iter().fold(0, |staged, part| staged | part.marks.staged),
            is_first: !std::mem::replace(&mut self.started, true),
            is_last: self.queue.is_empty() && self.areas.is_empty(),
            is_continued,
            window: None,
            layers: (0..)
                .zip(&self.parts)
                .flat_map(|(own, part)| part.layers.iter().map(move |cells| (own, cells)))
                .collect(),
            cells: None,
        })
    }

    fn enqueue(&mut self, job: &Job, runs: Vec<Run>) {
        let chunks = job.chunks(runs, (3 * threads::available()).min(MAX_PARTS / 2));
        self.queue = chunks.into_iter().map(Slot::Waiting).collect();
    }

    /// Takes all the draws of the next area, which is divided until they fit. Returns whether it is continued.
    fn fill_with_area(&mut self, job: &Job, unit: &WorkUnit, bytes: usize) -> Result<bool> {
        while let Some(area) = self.areas.pop() {
            let (is_tile, mut expected) = (area.tiles.tiles() == 1, area.draws() * LEAST_DRAW_BYTES);
            let bytes = if is_tile { MOST_LIST_BYTES } else { bytes };
            if expected <= bytes {
                self.enqueue(job, area.runs.clone());
                let work = self.waiting_work(job);
                self.fill(job, [unit, &area.tiles], bytes, (!is_tile).then_some(work))?;
                if self.queue.is_empty() {
                    return Ok(area.is_continued);
                }
                expected = self.expected_bytes(job, work);
                let encoded = self
                    .queue
                    .drain(..)
                    .filter_map(|slot| if let Slot::Encoded(part) = slot { Some(part) } else { None });
                self.spare.extend(self.parts.drain(..).chain(encoded));
            }
            self.areas.extend(area.divided(job, (2 * expected).div_ceil(bytes).max(4))?.into_iter().rev());
        }
        Ok(false)
    }

    fn waiting_work(&self, job: &Job) -> u64 {
        let runs = self.queue.iter().flat_map(|slot| if let Slot::Waiting(runs) = slot { &runs[..] } else { &[] });
        runs.map(|run| job.work(run).max(1) * run.elements.len() as u64).sum()
    }

    /// What so much work will come to, by the parts so far. The draw that overfills a part is not taken as typical.
    fn expected_bytes(&self, job: &Job, work: u64) -> usize {
        let queued =
            self.queue.iter().filter_map(|slot| if let Slot::Encoded(part) = slot { Some(part) } else { None });
        let bytes: usize = self.parts.iter().chain(queued).map(|part| part.bytes().min(2 * PART_BYTES)).sum();
        (bytes as f64 * work as f64 / (work - self.waiting_work(job)).max(1) as f64) as usize
    }

    /// Takes parts from the queue while they fit. With all the `work` of the queue, it stops once that is unlikely to.
    fn fill(&mut self, job: &Job, tiles @ [_, area]: [&WorkUnit; 2], bytes: usize, work: Option<u64>) -> Result<()> {
        let (mut taken, mut largest, mut residents, mut resident_bytes) = (0, 0, FxHashSet::default(), 0);
        while let Some(slot) = self.queue.pop_front() {
            match slot {
                Slot::Encoded(part) => {
                    let new = part.records.residents.slots.iter().filter(|resident| residents.insert(resident.key()));
                    (taken, resident_bytes) =
                        (taken + part.bytes(), resident_bytes + new.map(Resident::bytes).sum::<usize>());
                    // One huge draw is in memory anyway, and each smaller area would encode it again.
                    largest = work.map_or(0, |_| part.bytes().max(largest));
                    let fits = taken <= (bytes + largest).min(MOST_LIST_BYTES)
                        && self.parts.len() < MAX_PARTS
                        && resident_bytes <= job.resident_budget(area);
                    if !fits && !self.parts.is_empty() {
                        self.queue.push_front(Slot::Encoded(part));
                        break;
                    }
                    self.parts.push(part);
                }
                Slot::Waiting(_) => {
                    self.queue.push_front(slot);
                    if work.is_some_and(|work| taken >= PART_BYTES && self.expected_bytes(job, work) > bytes) {
                        break;
                    }
                    let count = (bytes / PART_BYTES).clamp(1, 3 * threads::available());
                    timed(Stage::Encode, || self.encode_front(job, tiles, count))?;
                }
            }
        }
        Ok(())
    }

    /// Encodes what waits among the first `count` slots. What overflows a part waits again, in pieces that should fit.
    fn encode_front(&mut self, job: &Job, tiles: [&WorkUnit; 2], count: usize) -> Result<()> {
        let front = self.queue.drain(..count.min(self.queue.len()));
        let mut spare = |slot: &Slot| matches!(slot, Slot::Waiting(_)).then(|| self.spare.pop().unwrap_or_default());
        let front: Vec<_> = front.map(|slot| (spare(&slot), slot)).collect();
        let encoded = threads::try_map(front, |(part, slot)| {
            let (mut part, mut runs) = match (part, slot) {
                (Some(part), Slot::Waiting(runs)) => (part, runs),
                (_, slot) => return Ok(vec![slot]),
            };
            part.reset(group_bits(tiles[0]));
            let mut fitted = 0;
            for run in &mut runs {
                let waiting = run.elements.len();
                job.encode(run, tiles, PART_BYTES, &mut part)?;
                fitted += (waiting - run.elements.len()) as u64;
            }
            for (&(_, route), count) in
                Route::NAMES.iter().zip(std::mem::take(&mut part.routes)).filter(|pair| pair.1 > 0)
            {
                route.count(count);
            }
            let rest = split(runs, fitted - fitted / 16, |_| 1).into_iter().map(Slot::Waiting);
            Ok([Slot::Encoded(part)].into_iter().chain(rest).collect())
        })?;
        encoded.into_iter().flatten().rev().for_each(|slot| self.queue.push_front(slot));
        Ok(())
    }

    /// A counting sort, which keeps the order of the draws.
    fn sort(&mut self, tiles: usize, shift: u32) {
        let parts = &self.parts;
        self.steps.resize(parts.iter().map(|part| part.marks.count).sum(), Step::default());
        self.tasks.resize(tiles, Task::default());
        let (mut unclaimed, mut first_step, mut groups) = (&mut self.steps[..], 0, Vec::new());
        for (group, tasks) in self.tasks.chunks_mut(1 << shift).enumerate() {
            let count: usize = parts.iter().map(|part| part.marks.groups[group].len()).sum();
            groups.push((group, tasks, unclaimed.split_off_mut(..count).unwrap_or_default(), first_step));
            first_step += count as u32;
        }
        threads::map(groups, |(group, tasks, steps, first_step)| {
            let first_tile = (group as u32) << shift;
            let marks = || parts.iter().map(|part| &part.marks.groups[group]);
            tasks.fill(Task::default());
            marks().flatten().for_each(|&(tile, _)| tasks[(tile - first_tile) as usize].end += 1);
            let mut next = first_step;
            for (tile, task) in (first_tile..).zip(tasks.iter_mut()) {
                (*task, next) = (Task { tile, first: next, end: next, first_slot: next }, next + task.end);
            }
            for (part, marks) in marks().enumerate() {
                for &(tile, step) in marks {
                    let task = &mut tasks[(tile - first_tile) as usize];
                    if step.is(Action::Cover) {
                        (task.first, task.first_slot) = (task.end, task.end);
                    }
                    steps[(task.end - first_step) as usize] = step.in_part(part);
                    task.end += 1;
                }
            }
        });
    }

    /// Lets go of the job's images, so that an idle encoder does not keep them alive.
    pub fn finish(&mut self) {
        self.parts.iter_mut().chain(&mut self.spare).for_each(|part| {
            part.records.residents.clear();
            part.records.read_back.take();
            part.layers.clear();
        });
    }

    pub fn reserved_bytes(&self) -> usize {
        let parts = self.parts.iter().chain(&self.spare).map(|part| part.reserved_bytes());
        parts.sum::<usize>() + size_of::<Step>() * self.steps.capacity() + size_of::<Task>() * self.tasks.capacity()
    }
}

/// A tile's group is its number shifted right by this.
fn group_bits(unit: &WorkUnit) -> u32 {
    unit.tiles().div_ceil(GROUPS).next_power_of_two().ilog2().max(MIN_GROUP_BITS)
}
