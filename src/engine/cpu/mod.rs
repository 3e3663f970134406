//! The native engine: `raster` for each tile, on all threads.

mod store;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use crate::base::color::working;
use crate::base::error::Result;
use crate::base::runtime::clock::{Stage, timed};
use crate::base::runtime::pool::Idle;
use crate::base::runtime::{PerProcess, threads};
use crate::encoding::{Job, Layer, Window};
use crate::engine::schedule::{self, Lane, Plan, Planes, split_rows};
use crate::raster::records::{Action, Paint, TILE, Task};
use crate::raster::{self, Pixels, Tile};

/// The memory that idle lanes may keep.
const IDLE_BYTES: usize = 80 << 20;

static IDLE: PerProcess<Idle<CpuLane>> = PerProcess::new();

/// The widest vector instructions that this processor has.
pub fn instruction_set() -> String {
    let level = format!("{:?}", Level::new());
    level.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default().to_lowercase()
}

pub fn render(job: &Job, out: &mut [u8]) -> Result<()> {
    let plan = Plan {
        group_tiles: 512,
        image_tiles: 1 << 14,
        lanes: if job.view.pixels() > 1 << 18 { 4 } else { usize::MAX },
        sweeps_in_shader: false,
    };
    let keep = |lane| IDLE.get().keep(lane, |lane| size_of::<Pixels>() * lane.carried.capacity(), IDLE_BYTES);
    schedule::run(job, out, &plan, || IDLE.get().take(), keep)
}

#[derive(Default)]
struct CpuLane {
    /// Every tile of a window that has more than one layer.
    carried: Vec<Pixels>,
}

/// One row of tiles.
struct Strip<'a> {
    image: u32,
    rows: Range<usize>,
    tasks: &'a [Task],
    carried: &'a mut [Pixels],
    out: Planes<'a>,
}

impl Lane for CpuLane {
    type Byte = u8;

    fn paint(&mut self, job: &Job, window: &Window, layer: &Layer, out: &mut Planes) -> Result<()> {
        let carried = if layer.is_first && layer.is_last { 0 } else { window.tiles() };
        self.carried.resize(carried.max(self.carried.len()), Pixels::clear());
        let images: Vec<Planes> = match &mut out[..] {
            [all] => {
                all.chunks_mut(all.len() / window.images.len()).map(|image| [image].into_iter().collect()).collect()
            }
            planes => vec![planes.iter_mut().map(|plane| &mut **plane).collect()],
        };
        let columns = window.tile_columns().len();
        let (mut tasks, mut carried, mut strips) =
            (layer.tasks.chunks(columns), self.carried[..carried].chunks_mut(columns), Vec::new());
        for (image, out) in window.images.clone().zip(images) {
            for ((rows, out), tasks) in split_rows(job, window, out, 1).zip(&mut tasks) {
                strips.push(Strip { image, rows, tasks, carried: carried.next().unwrap_or_default(), out });
            }
        }
        let paint = |strip: Strip| dispatch!(Level::new(), simd => strip.paint(simd, job, window, layer));
        // With many windows, the lanes keep all threads busy already.
        let is_busy = job.images.len() >= 4 * threads::available() * window.images.len() && window.tiles() <= 1024;
        timed(Stage::Cpu, || {
            if is_busy { strips.into_iter().try_for_each(paint) } else { threads::try_map(strips, paint).map(drop) }
        })
    }
}

impl Strip<'_> {
    #[inline(always)]
    fn paint<S: Simd>(mut self, simd: S, job: &Job, window: &Window, layer: &Layer) -> Result<()> {
        let (background, (_, [left, top])) = (job.background(self.image), window.locate(self.tasks[0].tile as usize));
        let (mut own, mut writer) = (Pixels::clear(), store::Writer::new(job, window, &self.rows));
        let is_whole = layer.is_first && layer.is_last && job.picture().is_none();
        for (column, task) in self.tasks.iter().enumerate() {
            job.stop.check()?;
            let origin = [left + (column * TILE) as i32, top];
            let steps = &layer.steps[task.first as usize..task.end as usize];
            let tile = Tile { steps, parts: &layer.parts, origin, antialias: job.antialias, seamless: job.seamless };
            let flat = match *steps {
                [] => Some(background),
                [step] if step.is(Action::Cover) => match tile.paint_of(step) {
                    Paint::Color(color) => Some(color),
                    Paint::Gradient(_) => None,
                },
                _ => None,
            };
            if let (Some(color), true) = (flat, is_whole) {
                writer.flat(simd, color, origin, &mut self.out);
                continue;
            }
            let backdrop = (job.picture().is_some() && (layer.is_first || layer.is_last))
                .then(|| backdrop(job, self.image, origin))
                .flatten();
            let pixels = self.carried.get_mut(column).unwrap_or(&mut own);
            match &backdrop {
                Some(backdrop) if layer.is_first => *pixels = backdrop[1],
                None if layer.is_first => pixels.fill(simd, background),
                _ => {}
            }
            raster::paint(&tile, pixels, job.stop)?;
            if layer.is_last {
                writer.tile(simd, pixels, backdrop.as_deref(), origin, &mut self.out);
            }
        }
        Ok(())
    }
}

/// A picture's pixels in one tile, as stored and as blended.
#[inline(never)]
fn backdrop(job: &Job, image: u32, origin: [i32; 2]) -> Option<Box<[Pixels; 2]>> {
    let stored = job.backdrop(image, origin)?;
    let blended = stored.map(|color| working(color, 1.0, job.linear_light));
    Some(Box::new([Pixels::from_colors(&stored), Pixels::from_colors(&blended)]))
}
