//! Where the draws of a large image lie, for one that is rendered a part at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use kurbo::Rect;

use super::run::Run;
use crate::base::error::Result;
use crate::base::runtime::{once, require, reserved_vec};
use crate::geometry::BoxTree;

/// The tree is made for this many draws, and takes up to 320 MB.
const DRAWS: std::ops::RangeInclusive<u64> = 2048..=10_000_000;
/// Making it takes about as long as passing over all the draws for this many parts.
const PARTS_WITHOUT: u32 = 3;

#[derive(Default)]
pub struct Places {
    parts: AtomicU32,
    /// The call and the element of each draw, from the bottom up, and their bounds.
    tree: OnceLock<(Vec<[u32; 2]>, BoxTree)>,
}

/// A scene is copied in order to change it.
impl Clone for Places {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Places {
    /// Those of `count` draws that may reach `rect`, or `None` if it is better to go through them all.
    ///
    /// `stacked` lists them all, and `bounds` gives those of a call's element. Neither may differ from call to call.
    pub fn near(
        &self,
        (rect, count): (Rect, u64),
        stacked: impl FnOnce() -> Result<Vec<Run>>,
        bounds: impl Fn([u32; 2]) -> Result<Option<Rect>>,
    ) -> Result<Option<Vec<Run>>> {
        if !DRAWS.contains(&count)
            || (self.tree.get().is_none() && self.parts.fetch_add(1, Ordering::Relaxed) < PARTS_WITHOUT)
        {
            return Ok(None);
        }
        let (draws, tree) = once(&self.tree, || -> Result<_> {
            let (mut draws, mut rects) =
                (reserved_vec("the draws", count as usize)?, reserved_vec("the draws", count as usize)?);
            for draw in stacked()?.into_iter().flat_map(|run| run.elements.map(move |element| [run.call, element])) {
                if let Some(own) = bounds(draw)? {
                    draws.push(draw);
                    rects.push(own);
                }
            }
            let _room = require("the draws", rects.len() * BoxTree::BYTES)?;
            Ok((draws, BoxTree::new(rects.into_iter())))
        })?;
        let mut runs = Vec::new();
        tree.near(rect)
            .into_iter()
            .try_for_each(|place| Run::push_draw(&mut runs, 0, draws[place][0], draws[place][1]))?;
        Ok(Some(runs))
    }
}
