//! Divides a seamless work unit whose draws are too many for one draw list, so that each tile has all its own in one.

use std::ops::Range;

use super::spec::Job;
use crate::base::error::{Result, refuse};
use crate::encoding::frame::WorkUnit;
use crate::geometry::Axis;
use crate::records::{Seamless, TILE};
use crate::scene::{Run, split};

/// Some tiles of a work unit, and draws that may reach them.
pub struct Area {
    pub tiles: WorkUnit,
    pub runs: Vec<Run>,
    /// Whether the draws that are known to miss the tiles are left out.
    pub is_sorted: bool,
    /// Whether an earlier list had draws of its tile.
    pub is_continued: bool,
}

impl Area {
    pub fn draws(&self) -> usize {
        self.runs.iter().map(|run| run.elements.len()).sum()
    }

    /// About `count` smaller ones, in order. A lone tile has its draws halved, which depends on that tile alone.
    pub fn divided(self, job: &Job, count: usize) -> Result<Vec<Self>> {
        let (draws, Self { tiles, runs, is_sorted, is_continued }) = (self.draws(), self);
        let (images, rows, columns) = (tiles.images.clone(), tiles.tile_rows(), tiles.tile_columns());
        if images.len() > 1 {
            let each = images.len().div_ceil(count) as u32;
            let groups = runs.chunk_by(|a, b| (a.image - images.start) / each == (b.image - images.start) / each);
            let area = |runs: &[Run]| {
                let tiles = WorkUnit { images: runs[0].image..runs[runs.len() - 1].image + 1, ..tiles.clone() };
                Self { tiles, runs: runs.to_vec(), is_sorted, is_continued }
            };
            return Ok(groups.map(area).collect());
        }
        if tiles.tiles() == 1 && is_sorted {
            if job.seamless == Seamless::Always {
                refuse!(
                    "seamless=True supports up to about a million discs or 300,000 other draws in a square of {TILE} x \
                     {TILE} pixels, and this scene has more; leave it at \"auto\""
                );
            }
            let halves = split(runs, draws.div_ceil(2) as u64, |_| 1).into_iter().zip([is_continued, true]);
            return Ok(halves
                .map(|(runs, is_continued)| Self { tiles: tiles.clone(), runs, is_sorted, is_continued })
                .collect());
        }
        let (axis, all) = if rows.len() > 1 { (Axis::Y, rows) } else { (Axis::X, columns) };
        let band = |own: Range<usize>| match axis {
            Axis::X => WorkUnit { columns: own, ..tiles.clone() },
            Axis::Y => WorkUnit { rows: own, ..tiles.clone() },
        };
        let (each, end) = (all.len().div_ceil(count), all.end as usize);
        let bands =
            (all.start as usize..end).step_by(each).map(|first| band(first * TILE..end.min(first + each) * TILE));
        let bands: Vec<_> = bands.collect();
        let areas = job.sorted(runs, &bands, axis)?.into_iter().zip(bands).filter(|(runs, _)| !runs.is_empty());
        Ok(areas.map(|(runs, tiles)| Self { tiles, runs, is_sorted: true, is_continued }).collect())
    }
}
