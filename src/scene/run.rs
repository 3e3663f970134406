//! Runs of draws, and how they are shared out.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::runtime::reserve;

/// Consecutive elements of one call on one image. `where` may skip some.
#[derive(Debug, Clone)]
pub struct Run {
    pub image: u32,
    pub call: u32,
    pub elements: Range<u32>,
}

impl Run {
    /// Appends one draw to `runs`, lengthening the last run if it can.
    pub fn push_draw(runs: &mut Vec<Run>, image: u32, call: u32, element: u32) -> Result<()> {
        match runs.last_mut() {
            Some(last) if (last.image, last.call, last.elements.end) == (image, call, element) => {
                last.elements.end += 1
            }
            _ => {
                reserve("the draws", runs, 1)?;
                runs.push(Run { image, call, elements: element..element + 1 });
            }
        }
        Ok(())
    }
}

/// Splits runs into at most about `most` lists of equal work, none too small to be worth a thread.
pub fn chunks(runs: Vec<Run>, most: usize, work: impl Fn(&Run) -> u64) -> Vec<Vec<Run>> {
    let total: u64 = runs.iter().map(|run| work(run) * run.elements.len() as u64).sum();
    split(runs, total.div_ceil(most as u64).max(1024), work)
}

/// Splits runs into lists that each weigh about `share`.
pub fn split(runs: Vec<Run>, share: u64, weight: impl Fn(&Run) -> u64) -> Vec<Vec<Run>> {
    let (mut chunks, mut room): (Vec<Vec<Run>>, u64) = (Vec::new(), 0);
    for mut run in runs {
        while !run.elements.is_empty() {
            if room == 0 {
                chunks.push(Vec::new());
                room = share;
            }
            let (start, each) = (run.elements.start, weight(&run).max(1));
            let count = room.div_ceil(each).min(run.elements.len() as u64);
            run.elements.start += count as u32;
            room = room.saturating_sub(count * each);
            chunks
                .last_mut()
                .into_iter()
                .for_each(|chunk| chunk.push(Run { elements: start..run.elements.start, ..run }));
        }
    }
    chunks
}
