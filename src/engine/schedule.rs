//! Cuts a job into work units, and feeds them to an engine on several streams at once.
//!
//! Each stream encodes a work unit, paints it and writes it out. With several streams, one's encoding
//! overlaps another's shading and a third's copying.

use std::ops::Range;
use std::sync::Mutex;

use smallvec::SmallVec;

use crate::base::error::Result;
use crate::base::runtime::pool::Idle;
use crate::base::runtime::{PerProcess, lock, threads};
use crate::encoding::{DrawList, Encoder, Job, MOST_LIST_BYTES, WorkUnit, windows};
use crate::raster::convolve::Sampling;
use crate::records::{Seamless, TILE};
use crate::scene::Run;

/// The memory for the draws of seamless tiles on all streams together, and about the most that one draw takes there.
const CROWD_BYTES: (usize, usize) = (4 * MOST_LIST_BYTES, 1200);
/// Even a lone stream takes only a share, so that its encoder is small enough to keep.
const MIN_SHARES: usize = 3;
/// The memory that idle encoders may keep.
const IDLE_BYTES: usize = 160 << 20;

static IDLE: PerProcess<Idle<Encoder>> = PerProcess::new();

/// A work unit's part of the result: all of it, or a slice for each plane if it has only some rows of an image.
pub type Planes<'a, Byte = u8> = SmallVec<[&'a mut [Byte]; 4]>;

/// An engine's state for one work unit at a time.
pub trait Stream {
    /// `u8`, or `()` for a result that the host does not write.
    type Byte: Send;

    /// Paints a draw list over the earlier ones, and writes the work unit out if the list ends it.
    fn paint(&mut self, job: &Job, unit: &WorkUnit, list: &DrawList, out: &mut Planes<Self::Byte>) -> Result<()>;

    /// Waits for whatever [`Self::paint`] left running.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

/// How an engine likes its work cut up.
#[derive(Clone, Copy)]
pub struct Plan {
    /// Small images are grouped up to this many tiles.
    pub group_tiles: usize,
    /// An image of more tiles is cut into bands.
    pub image_tiles: usize,
    /// A blurred picture is painted in windows of up to this [`windows::cost`].
    pub window_tiles: usize,
    pub streams: usize,
    /// See [`WorkUnit::sweeps_in_shader`].
    pub sweeps_in_shader: bool,
    /// The most masks that one pass of a GPU has room for.
    pub slots: usize,
    /// Whether the host waits after each sweep of chains or seams, to take the tiles that were too crowded for the shader.
    pub stands_by: bool,
    /// See [`WorkUnit::resident_bytes`].
    pub resident_bytes: usize,
}

impl Plan {
    /// How many images like this one, with this blur, make a work unit.
    fn images_together(&self, image: &WorkUnit, sampling: Option<Sampling>) -> usize {
        let fitting = match sampling {
            None => self.group_tiles / image.tiles(),
            Some(_) => {
                self.group_tiles.min(self.window_tiles) / windows::cost(sampling, image.columns.len(), image.rows.len())
            }
        };
        // Four images together are whole words, which a shader can write in place.
        if fitting < 4 { fitting.max(1) } else { fitting / 4 * 4 }
    }

    /// The rows of tiles in each band of one of so many images, unless it is painted whole.
    fn band_rows(&self, image: &WorkUnit, sampling: Option<Sampling>, images: usize) -> Option<usize> {
        let has_room = |columns: usize, rows| {
            sampling.is_none() || windows::cost(sampling, image.columns.len().min(columns), rows) <= self.window_tiles
        };
        // Windows should be about square, since their margins are painted twice. But the bands of one image must end
        // before those of the next start, so in a batch narrow windows are better.
        let narrowest = if images > 1 { (4 * TILE).min(image.rows.len()) } else { image.rows.len() };
        if image.tiles() <= self.image_tiles && has_room(narrowest, image.rows.len()) {
            return None;
        }
        let mut tile_rows = (self.image_tiles / 2 / image.tile_columns().len()).max(1);
        while tile_rows > 1 && !has_room(tile_rows * TILE, tile_rows * TILE) {
            tile_rows = tile_rows * 3 / 4;
        }
        Some(tile_rows)
    }
}

/// What one stream may take at once.
#[derive(Clone, Copy)]
struct Limits {
    list_bytes: usize,
    window_tiles: usize,
}

struct Assignment<'a, Byte> {
    unit: WorkUnit,
    out: Planes<'a, Byte>,
    runs: Option<Vec<Run>>,
}

pub fn release_memory() {
    IDLE.get().clear();
}

pub fn run<L: Stream>(
    job: &Job,
    out: &mut [L::Byte],
    plan: &Plan,
    open: impl Fn() -> L + Sync,
    close: impl Fn(L) + Sync,
) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    let whole = |images| WorkUnit {
        images,
        columns: job.view.columns.clone(),
        rows: job.view.rows.clone(),
        sweeps_in_shader: plan.sweeps_in_shader,
        resident_bytes: plan.resident_bytes,
    };
    let (image_bytes, mut rest, mut groups) = (out.len() / job.images.len(), out, Vec::new());
    let mut first = job.images.start;
    while first < job.images.end {
        let (image, sampling) = (whole(first..first + 1), job.sampling(first));
        let next = (first..job.images.end).take(plan.images_together(&image, sampling));
        let count = if job.blur.is_none() {
            next.len()
        } else {
            next.take_while(|&other| job.sampling(other) == sampling).count()
        };
        let out = rest.split_off_mut(..count * image_bytes).unwrap_or_default();
        let piece =
            Assignment { unit: whole(first..first + count as u32), out: [out].into_iter().collect(), runs: None };
        match plan.band_rows(&image, sampling, job.images.len()) {
            None => groups.push(piece),
            Some(tile_rows) => run_pieces(job, piece.into_bands(job, tile_rows)?, plan, &open, &close)?,
        }
        first += count as u32;
    }
    run_pieces(job, groups, plan, &open, &close)
}

fn run_pieces<L: Stream>(
    job: &Job,
    mut pieces: Vec<Assignment<L::Byte>>,
    plan: &Plan,
    open: &(impl Fn() -> L + Sync),
    close: &(impl Fn(L) + Sync),
) -> Result<()> {
    let of_tile = if job.seamless == Seamless::Never { 0 } else { job.most_draws() * CROWD_BYTES.1 };
    let streams = plan.streams.min(threads::available()).min(pieces.len());
    let streams = streams.min(CROWD_BYTES.0 / of_tile.clamp(1, MOST_LIST_BYTES));
    let limits = Limits { list_bytes: MOST_LIST_BYTES / streams.max(MIN_SHARES), window_tiles: plan.window_tiles };
    pieces.reverse();
    let waiting = Mutex::new(pieces);
    let next = || lock(&waiting).pop();
    let results = threads::map(vec![(); streams], |()| {
        let (mut stream, mut encoder) = (open(), IDLE.get().take());
        let painted =
            std::iter::from_fn(next).try_for_each(|piece| piece.paint(job, &mut stream, &mut encoder, limits));
        // Also after an error, so that nothing writes to the result once the job has ended.
        painted.inspect_err(|_| lock(&waiting).clear()).and(stream.flush())?;
        close(stream);
        encoder.finish();
        IDLE.get().keep(encoder, Encoder::reserved_bytes, IDLE_BYTES);
        Ok(())
    });
    results.into_iter().collect()
}

impl<Byte> Assignment<'_, Byte> {
    fn paint(
        mut self,
        job: &Job,
        stream: &mut impl Stream<Byte = Byte>,
        encoder: &mut Encoder,
        limits: Limits,
    ) -> Result<()> {
        let mut runs = self.runs.take().map_or_else(|| job.runs(&self.unit), Ok)?;
        let blur = job.blur.filter(|_| job.sampling(self.unit.images.start).is_some());
        let kernels = blur.map(|blur| blur.kernels(&self.unit)).unwrap_or_default();
        let windows = blur.map(|blur| blur.windows(&self.unit, &kernels, limits.window_tiles)).unwrap_or_default();
        for window in windows.iter().map(Some).chain(blur.is_none().then_some(None)) {
            let (shaded, unit) = window.map_or((job, &self.unit), |window| (window.job, &window.unit));
            encoder.start(unit, if window.is_some() { runs.clone() } else { std::mem::take(&mut runs) });
            loop {
                job.stop.check()?;
                let list = DrawList { window, ..encoder.next(shaded, unit, limits.list_bytes)? };
                stream.paint(job, &self.unit, &list, &mut self.out)?;
                if list.is_last {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Cuts one image's rows into bands of this many rows of tiles.
    fn into_bands(self, job: &Job, tile_rows: usize) -> Result<Vec<Self>> {
        let bands = split_rows(job, &self.unit, self.out, tile_rows);
        let (units, outs): (Vec<_>, Vec<_>) =
            bands.map(|(rows, out)| (WorkUnit { rows, ..self.unit.clone() }, out)).unzip();
        let runs = job.runs_of_bands(&units)?;
        Ok(units
            .into_iter()
            .zip(outs)
            .zip(runs)
            .map(|((unit, out), runs)| Self { unit, out, runs: Some(runs) })
            .collect())
    }
}

/// Cuts one image's part of the result at every `tile_rows` rows of tiles.
pub fn split_rows<'a, Byte>(
    job: &Job,
    unit: &WorkUnit,
    mut out: Planes<'a, Byte>,
    tile_rows: usize,
) -> impl Iterator<Item = (Range<usize>, Planes<'a, Byte>)> + use<'a, Byte> {
    let row_bytes = unit.columns.len() * job.format.pixel_bytes() / job.format.planes();
    if out.len() < job.format.planes() {
        out = out.remove(0).chunks_mut(row_bytes * unit.rows.len()).collect();
    }
    let all = unit.rows.clone();
    unit.tile_rows().step_by(tile_rows).map(move |tile_row| {
        let top = tile_row as usize * TILE;
        let rows = top.max(all.start)..(top + tile_rows * TILE).min(all.end);
        let planes =
            out.iter_mut().map(|plane| plane.split_off_mut(..rows.len() * row_bytes).unwrap_or_default()).collect();
        (rows, planes)
    })
}
