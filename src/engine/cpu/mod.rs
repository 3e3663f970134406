//! The native engine: `raster` for each tile, on all threads.

mod store;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::schedule::{self, Plan, Planes, Stream, split_rows};
use crate::base::color::working;
use crate::base::error::Result;
use crate::base::runtime::clock::{Stage, timed};
use crate::base::runtime::pool::Idle;
use crate::base::runtime::{PerProcess, threads};
use crate::encoding::{DrawList, Job, Window, WorkUnit};
use crate::raster::{self, Pixels, Residuals, Tile};
use crate::records::{Action, StepPaint, TILE, Task};

/// The memory that idle streams may keep.
const IDLE_BYTES: usize = 80 << 20;

static IDLE: PerProcess<Idle<CpuStream>> = PerProcess::new();

/// The widest vector instructions that this processor has.
pub fn instruction_set() -> String {
    let level = format!("{:?}", Level::new());
    level.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default().to_lowercase()
}

pub fn release_memory() {
    IDLE.get().clear();
}

pub fn render(job: &Job, out: &mut [u8]) -> Result<()> {
    let plan = Plan {
        group_tiles: 512,
        image_tiles: 1 << 14,
        window_tiles: 2048,
        streams: if job.view.pixels() > 1 << 18 && job.blur.is_none() { 4 } else { usize::MAX },
        sweeps_in_shader: false,
        slots: 0,
        stands_by: false,
        resident_bytes: usize::MAX,
    };
    let keep = |stream| IDLE.get().keep(stream, |stream| size_of::<Pixels>() * stream.carried.capacity(), IDLE_BYTES);
    schedule::run(job, out, &plan, || IDLE.get().take(), keep)
}

#[derive(Default)]
struct CpuStream {
    /// Every tile of a work unit that has more than one draw list, or of a window.
    carried: Vec<Pixels>,
    /// One for each of those, until the last draw list.
    residuals: Vec<Residuals>,
}

/// One row of tiles.
struct Strip<'a, 'b> {
    image: u32,
    rows: Range<usize>,
    tasks: &'a [Task],
    carried: &'a mut [Pixels],
    residuals: &'a mut [Residuals],
    out: Planes<'b>,
}

impl Stream for CpuStream {
    type Byte = u8;

    fn paint(&mut self, job: &Job, unit: &WorkUnit, list: &DrawList, out: &mut Planes) -> Result<()> {
        // With many work units, the streams keep all threads busy already.
        let is_busy = job.images.len() >= 4 * threads::available() * unit.images.len() && unit.tiles() <= 1024;
        let Some(window) = list.window else { return self.shade(job, unit, list, strips_of(job, unit, out), is_busy) };
        let strips = window
            .unit
            .images
            .clone()
            .flat_map(|image| window.unit.tile_rows().map(move |_| (image, 0..0, Planes::new())));
        self.shade(window.job, &window.unit, list, strips, is_busy)?;
        if !list.is_last {
            return Ok(());
        }
        let blur = |strip| {
            job.stop.check().map(|()| dispatch!(Level::new(), simd => self.blur(simd, job, unit, window, strip)))
        };
        timed(Stage::Cpu, || for_each(strips_of(job, unit, out).collect(), is_busy, blur))
    }
}

/// An image, the rows of one of its rows of tiles, and their part of the result.
type StripOut<'a> = (u32, Range<usize>, Planes<'a>);

fn strips_of<'a>(job: &'a Job, unit: &'a WorkUnit, out: &'a mut Planes) -> impl Iterator<Item = StripOut<'a>> {
    let images: Vec<Planes> = match &mut out[..] {
        [all] => all.chunks_mut(all.len() / unit.images.len()).map(|image| [image].into_iter().collect()).collect(),
        planes => vec![planes.iter_mut().map(|plane| &mut **plane).collect()],
    };
    let strips = |(image, out)| split_rows(job, unit, out, 1).map(move |(rows, out)| (image, rows, out));
    unit.images.clone().zip(images).flat_map(strips)
}

fn for_each<T: Send>(items: Vec<T>, is_busy: bool, each: impl Fn(T) -> Result<()> + Sync + Send) -> Result<()> {
    if is_busy { items.into_iter().try_for_each(each) } else { threads::try_map(items, each).map(drop) }
}

impl CpuStream {
    fn shade<'a>(
        &mut self,
        job: &Job,
        unit: &WorkUnit,
        list: &DrawList,
        outs: impl Iterator<Item = StripOut<'a>>,
        is_busy: bool,
    ) -> Result<()> {
        let carried = if list.is_first && list.is_last && list.window.is_none() { 0 } else { unit.tiles() };
        self.carried.resize(carried.max(self.carried.len()), Pixels::clear());
        let columns = unit.tile_columns().len();
        if list.is_first {
            self.residuals = vec![Residuals::default(); if list.is_last { 0 } else { unit.tiles() }];
        }
        let (mut carried, mut residuals) =
            (self.carried[..carried].chunks_mut(columns), self.residuals.chunks_mut(columns));
        let strips = outs.zip(list.tasks.chunks(columns)).map(|((image, rows, out), tasks)| Strip {
            image,
            rows,
            tasks,
            carried: carried.next().unwrap_or_default(),
            residuals: residuals.next().unwrap_or_default(),
            out,
        });
        let paint = |strip: Strip| dispatch!(Level::new(), simd => strip.paint(simd, job, unit, list));
        timed(Stage::Cpu, || for_each(strips.collect(), is_busy, paint))?;
        if list.is_last {
            self.residuals = Vec::new();
        }
        Ok(())
    }

    /// Writes out a window's part of a strip, from the cells that are carried.
    #[inline(always)]
    fn blur<S: Simd>(&self, simd: S, job: &Job, unit: &WorkUnit, window: &Window, (image, rows, mut out): StripOut) {
        let place = (image - unit.images.start) as usize;
        let cells = window.unit.painted(&self.carried[place * window.unit.tiles_per_image()..]);
        let (tiles, mut writer) = (
            cells.blurred([window.kernel(place); 2], &window.columns, &rows),
            store::StripWriter::new(job, unit, &rows),
        );
        for (column, pixels) in (window.columns.start / TILE..).zip(&tiles) {
            writer.tile(simd, pixels, None, [column * TILE, rows.start / TILE * TILE].map(|at| at as i32), &mut out);
        }
    }
}

impl Strip<'_, '_> {
    #[inline(always)]
    fn paint<S: Simd>(mut self, simd: S, job: &Job, unit: &WorkUnit, list: &DrawList) -> Result<()> {
        let (background, (_, [left, top])) = (job.background(self.image), unit.locate(self.tasks[0].tile as usize));
        let (mut own, mut writer) = (Pixels::clear(), store::StripWriter::new(job, unit, &self.rows));
        let writes = list.is_last && list.window.is_none();
        let is_whole = list.is_first && writes && job.picture().is_none();
        for (column, task) in self.tasks.iter().enumerate() {
            job.stop.check()?;
            let origin = [left + (column * TILE) as i32, top];
            let steps = &list.steps[task.first as usize..task.end as usize];
            let tile = Tile { steps, parts: &list.parts, origin, antialias: job.antialias, seamless: job.seamless };
            let flat = match *steps {
                [] => Some(background),
                [step] if step.is(Action::Cover) => match tile.paint_of(step) {
                    StepPaint::Color(color) => Some(color),
                    StepPaint::Pattern(_) => None,
                },
                _ => None,
            };
            if let (Some(color), true) = (flat, is_whole) {
                writer.flat(simd, color, origin, &mut self.out);
                continue;
            }
            let underlay = (job.picture().is_some() && (list.is_first || writes))
                .then(|| underlay(job, self.image, origin))
                .flatten();
            let pixels = self.carried.get_mut(column).unwrap_or(&mut own);
            match &underlay {
                Some(underlay) if list.is_first => *pixels = underlay[1],
                None if list.is_first => pixels.fill(simd, background),
                _ => {}
            }
            raster::paint(
                &tile,
                pixels,
                self.residuals.get_mut(column).unwrap_or(&mut Residuals::default()),
                job.stop,
            )?;
            if writes {
                writer.tile(simd, pixels, underlay.as_deref(), origin, &mut self.out);
            }
        }
        Ok(())
    }
}

/// A picture's pixels in one tile, as stored and as blended.
#[inline(never)]
fn underlay(job: &Job, image: u32, origin: [i32; 2]) -> Option<Box<[Pixels; 2]>> {
    let stored = job.underlay(image, origin)?;
    let blended = stored.map(|color| working(color, 1.0, job.linear_light));
    Some(Box::new([Pixels::from_colors(&stored), Pixels::from_colors(&blended)]))
}
