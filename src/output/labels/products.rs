//! The [coverage matrix](super::coverage) times values for the objects, times a raster, and on its own.

use std::ops::Range;
use std::sync::Mutex;

use super::annotator::Annotator;
use super::block::{Block, Footprint, Share};
use crate::base::error::Result;
use crate::base::runtime::{Stop, filled_vec, lock, threads};
use crate::base::strided::Strided;
use crate::base::tolerance::ROUNDING;
use crate::raster::Span;

/// About how many values are added up at a time, so that they stay in the cache.
const VALUES_AT_ONCE: usize = 1 << 14;
/// How many of an object's spans go to a thread at a time.
const SPANS_AT_ONCE: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    Sum,
    Mean,
}

/// A matrix in compressed rows. The columns within a row are in no order.
pub struct Sparse {
    /// Where each row starts, and where the last one ends.
    pub starts: Vec<i64>,
    pub columns: Vec<i64>,
    pub values: Vec<f64>,
}

fn share(visible: bool) -> Share {
    if visible { Share::Visible } else { Share::Whole }
}

impl Annotator {
    /// Each pixel's mean of the objects' values, and of the background where there is no object. `None` is 0.
    pub fn field<T: Send>(
        &self,
        (values, background): (&Strided, Option<&Strided>),
        visible: bool,
        stop: &Stop,
        (out, convert): (&mut [T], impl Fn(f64) -> T + Sync),
    ) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        let (channels, height) = (values.channels(), self.view.rows.len());
        let row_length = self.view.columns.len() * channels;
        // Blocks lie side by side, so threads share the result's rows.
        let rows_per_lock = VALUES_AT_ONCE.div_ceil(row_length);
        let stripes: Vec<_> = out.chunks_mut(rows_per_lock * row_length).map(Mutex::new).collect();
        let share = if !visible && background.is_some() { Share::WholeAndUnion } else { share(visible) };
        self.for_each_block(share, stop, &|block| {
            let length = block.columns.len() * channels;
            let step = VALUES_AT_ONCE.div_ceil(length);
            threads::try_map((0..block.rows.len()).step_by(step).collect(), |first| {
                let rows = first..block.rows.len().min(first + step);
                let sums = band(block, rows.clone(), values, background)?;
                for (row, sums) in (block.image * height + block.rows.start + first..).zip(sums.chunks(length)) {
                    let start = row % rows_per_lock * row_length + block.columns.start * channels;
                    let stripe = &mut lock(&stripes[row / rows_per_lock])[start..][..length];
                    stripe.iter_mut().zip(sums).for_each(|(out, &sum)| *out = convert(sum));
                }
                stop.check()
            })?;
            Ok(None)
        })
    }

    /// For each object and channel, the raster's values that are not NaN, weighted by coverage.
    pub fn reduce(&self, raster: &Strided, how: Reduction, visible: bool, stop: &Stop, out: &mut [f64]) -> Result<()> {
        if out.is_empty() {
            return Ok(());
        }
        out.fill(0.0);
        let channels = raster.channels();
        let mut areas = filled_vec("the means", if how == Reduction::Mean { out.len() } else { 0 }, 0.0)?;
        let totals = Mutex::new([&mut *out, &mut areas]);
        self.for_each_block(share(visible), stop, &|block| {
            let pieces = block
                .footprints
                .iter()
                .flat_map(|own| own.spans.chunks(SPANS_AT_ONCE).map(|spans| (own.object, spans)));
            let found = threads::try_map(pieces.collect(), |(object, spans)| {
                Ok((object, weighted(block, spans, raster, stop)?))
            })?;
            let totals = &totals;
            Ok(Some(Box::new(move || {
                for (side, total) in lock(totals).iter_mut().enumerate().filter(|(_, total)| !total.is_empty()) {
                    for (object, sums) in &found {
                        total[object * channels..].iter_mut().zip(sums).for_each(|(total, sums)| *total += sums[side]);
                    }
                }
            })))
        })?;
        out.iter_mut().zip(areas).for_each(|(sum, area)| *sum /= area);
        Ok(())
    }

    /// A row for each object, and a column for each pixel of its image.
    pub fn weights(&self, visible: bool, stop: &Stop) -> Result<Sparse> {
        let counts = Mutex::new(filled_vec("the weights", self.objects.rows.len() + 1, 0)?);
        self.for_each_block(share(visible), stop, &|block| {
            let mut counts = lock(&counts);
            for Footprint { object, spans } in &block.footprints {
                counts[object + 1] += spans.iter().map(|span| i64::from(span.length)).sum::<i64>();
            }
            Ok(None)
        })?;
        // Each row's start is kept one place later, where filling the row moves it on to the next row's.
        let (mut starts, mut total) = (std::mem::take(&mut *lock(&counts)), 0);
        starts.iter_mut().for_each(|count| (*count, total) = (total, total + *count));
        let (columns, values) =
            (filled_vec("the weights", total as usize, 0)?, filled_vec("the weights", total as usize, 0.0)?);
        let matrix = Mutex::new(Sparse { starts, columns, values });
        self.for_each_block(share(visible), stop, &|block| {
            let Sparse { starts, columns, values } = &mut *lock(&matrix);
            for Footprint { object, spans } in &block.footprints {
                for span in spans {
                    let [_, row, column] = corner(block, span);
                    let (at, length) = (starts[object + 1] as usize, span.length as usize);
                    let first = (row * self.view.columns.len() + column) as i64;
                    columns[at..at + length].iter_mut().zip(first..).for_each(|(out, pixel)| *out = pixel);
                    values[at..at + length].fill(span.coverage);
                    starts[object + 1] += length as i64;
                }
            }
            Ok(None)
        })?;
        Ok(matrix.into_inner().expect("no task has panicked"))
    }
}

/// The image, row and column of a span's first pixel.
fn corner(block: &Block, span: &Span) -> [usize; 3] {
    [block.image, block.rows.start + span.row as usize, block.columns.start + span.column as usize]
}

/// Adds `value`, weighted, to the pixels that a footprint has in some rows of a block.
#[inline]
fn add(spans: &[Span], rows: &Range<usize>, value: &[f64], sums: &mut [f64]) {
    let (channels, length) = (value.len(), sums.len() / rows.len());
    for span in spans {
        let start = (span.row as usize - rows.start) * length + span.column as usize * channels;
        let sums = &mut sums[start..][..span.length as usize * channels];
        match value {
            [value] => sums.iter_mut().for_each(|sum| *sum += span.coverage * value),
            _ => sums.chunks_exact_mut(channels).for_each(|sums| {
                sums.iter_mut().zip(value).for_each(|(sum, value)| *sum += span.coverage * value);
            }),
        }
    }
}

/// Each footprint's object and its spans in some rows, if it has any.
fn in_rows<'a>(footprints: &'a [Footprint], rows: &Range<usize>) -> impl Iterator<Item = (usize, &'a [Span])> {
    footprints.iter().filter_map(|Footprint { object, spans }| {
        let reaches = (spans[0].row as usize) < rows.end && spans[spans.len() - 1].row as usize >= rows.start;
        let first_from = |row: usize| spans.partition_point(|span| (span.row as usize) < row);
        reaches.then(|| (*object, &spans[first_from(rows.start)..first_from(rows.end)]))
    })
}

/// The field in some rows of a block.
fn band(block: &Block, rows: Range<usize>, values: &Strided, background: Option<&Strided>) -> Result<Vec<f64>> {
    let (width, channels) = (block.columns.len(), values.channels());
    let (mut sums, mut value) = (filled_vec("the values", rows.len() * width * channels, 0.0)?, vec![0.0; channels]);
    for (object, spans) in in_rows(&block.footprints, &rows) {
        values.read([0, 0, object], &mut value);
        add(spans, &rows, &value, &mut sums);
    }
    let Some(background) = background else { return Ok(sums) };
    let (mut covered, mut behind) = (vec![0.0; rows.len() * width], filled_vec("the values", width * channels, 0.0)?);
    let union = block.union.as_ref().unwrap_or(&block.footprints);
    in_rows(union, &rows).for_each(|(_, spans)| add(spans, &rows, &[1.0], &mut covered));
    for ((row, sums), covered) in rows.zip(sums.chunks_mut(width * channels)).zip(covered.chunks(width)) {
        if covered.iter().all(|&covered| covered > 1.0 - ROUNDING) {
            continue;
        }
        background.read([block.image, block.rows.start + row, block.columns.start], &mut behind);
        let pixels = sums.chunks_mut(channels).zip(behind.chunks(channels)).zip(covered);
        for ((sums, behind), &covered) in pixels.filter(|&(_, &covered)| covered <= 1.0 - ROUNDING) {
            for (sum, &behind) in sums.iter_mut().zip(behind) {
                *sum = if behind.is_nan() && covered > 0.0 { *sum / covered } else { *sum + (1.0 - covered) * behind };
            }
        }
    }
    Ok(sums)
}

/// For each channel, the weighted sum of the raster under some spans, and the sum of the weights.
fn weighted(block: &Block, spans: &[Span], raster: &Strided, stop: &Stop) -> Result<Vec<[f64; 2]>> {
    let channels = raster.channels();
    let (mut sums, mut values, step) = (vec![[0.0; 2]; channels], Vec::new(), VALUES_AT_ONCE.div_ceil(channels));
    // Spans that touch are read together.
    for run in spans.chunk_by(|a, b| (a.row, a.column + a.length) == (b.row, b.column)) {
        let ([image, row, first], last) = (corner(block, &run[0]), &run[run.len() - 1]);
        let length = (last.column + last.length - run[0].column) as usize;
        let mut weights = run.iter().flat_map(|span| std::iter::repeat_n(span.coverage, span.length as usize));
        for start in (0..length).step_by(step) {
            stop.check()?;
            values.resize(step.min(length - start) * channels, 0.0);
            raster.read([image, row, first + start], &mut values);
            let add = |[sum, area]: &mut [f64; 2], value: f64, weight: f64| {
                if !value.is_nan() {
                    (*sum, *area) = (*sum + weight * value, *area + weight);
                }
            };
            match &mut sums[..] {
                [only] => {
                    let mut own = *only;
                    values.iter().zip(&mut weights).for_each(|(&value, weight)| add(&mut own, value, weight));
                    *only = own;
                }
                sums => values.chunks_exact(channels).zip(&mut weights).for_each(|(values, weight)| {
                    sums.iter_mut().zip(values).for_each(|(sums, &value)| add(sums, value, weight));
                }),
            }
        }
    }
    Ok(sums)
}
