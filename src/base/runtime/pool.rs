//! Memory of dead results and of idle workers, kept for the next job.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::process::{PerProcess, lock};

/// The most that a pool keeps.
pub const IDLE_BYTES: usize = 704 << 20;
pub const IDLE_BLOCKS: usize = 8;

pub struct Pool<T>(PerProcess<Mutex<VecDeque<(usize, T)>>>);

impl<T: Send + 'static> Pool<T> {
    #[expect(clippy::new_without_default, reason = "only statics hold one")]
    pub const fn new() -> Self {
        Self(PerProcess::new())
    }

    /// The latest block that suits, and has at least `bytes` but not far more.
    pub fn take(&self, bytes: usize, suits: impl Fn(&T) -> bool) -> Option<T> {
        let mut idle = lock(self.0.get());
        let fits = |(size, block): &(usize, T)| (bytes..=bytes + bytes / 4).contains(size) && suits(block);
        idle.iter().rposition(fits).and_then(|position| idle.remove(position)).map(|(_, block)| block)
    }

    /// Keeps a block, and returns those for which there is no room.
    pub fn keep(&self, bytes: usize, block: T) -> Vec<T> {
        if bytes > IDLE_BYTES {
            return vec![block];
        }
        let (mut idle, mut surplus) = (lock(self.0.get()), Vec::new());
        idle.push_back((bytes, block));
        while idle.len() > IDLE_BLOCKS || idle.iter().map(|(size, _)| size).sum::<usize>() > IDLE_BYTES {
            surplus.extend(idle.pop_front().map(|(_, block)| block));
        }
        surplus
    }

    pub fn drain(&self) -> Vec<T> {
        lock(self.0.get()).drain(..).map(|(_, block)| block).collect()
    }
}

/// Workers' scratch memory, where any one serves as well as another.
#[derive(Default)]
pub struct Idle<T>(Mutex<VecDeque<T>>);

impl<T: Default> Idle<T> {
    pub fn take(&self) -> T {
        lock(&self.0).pop_back().unwrap_or_default()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// The oldest make room, since the latest suit the jobs that are being run.
    pub fn keep(&self, item: T, bytes: impl Fn(&T) -> usize, most_bytes: usize) {
        if bytes(&item) <= most_bytes {
            let mut idle = lock(&self.0);
            idle.push_back(item);
            while idle.iter().map(&bytes).sum::<usize>() > most_bytes {
                idle.pop_front();
            }
        }
    }
}
