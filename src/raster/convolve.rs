//! A Gaussian blur of painted pixels. `shaders/convolve.wgsl` has the same formulas.
//!
//! A pixel's value does not say where in it an edge lies, and under a narrow blur that shows. So what is to be blurred
//! is painted in cells of at most a quarter of the blur, and each pixel is a weighted sum of those.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{F, Lanes};
use super::paint::{Pixels, load};
use crate::base::tolerance::{FINEST_BLUR_CELL, LARGEST_BLUR_CELL};
use crate::records::TILE;

/// In standard deviations. What lies beyond has a weight of 0.00006.
pub const REACH: f64 = 4.0;
/// So many edges may lie together in the largest cells. More take finer ones: an edge's error goes with a cell's area.
const MOST_EDGES: f64 = 4.0;
/// [`LARGEST_BLUR_CELL`] for a paint, and its least cells to a pixel. These keep a texture of noise within 0.002.
const PAINT_CELLS: (f64, usize) = (0.175, 3);
/// A wide blur takes cells of several pixels, but at least this many to a standard deviation.
const CELLS_IN_WIDE_BLUR: f64 = 12.0;

/// The standard deviation of a blur and a pixel together. A blur below 0.5 has no bound, and takes the cells of that.
pub fn spread(sigma: f64) -> f64 {
    (sigma.max(0.5).powi(2) + 1.0 / 12.0).sqrt()
}

/// How one axis is cut into cells: `cells` of them to so many `pixels`. One of the two is 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub cells: usize,
    pub pixels: usize,
    /// The cells before the canvas, and after it. They are whole tiles.
    pub margin: usize,
}

impl Sampling {
    pub const PIXELS: Self = Self { cells: 1, pixels: 1, margin: 0 };

    /// For a blur in pixels, with up to so many `edges` along the axes in four standard deviations.
    pub fn of(sigma: f64, edges: f64) -> Self {
        Self::within(
            (LARGEST_BLUR_CELL * (MOST_EDGES / edges).sqrt()).clamp(FINEST_BLUR_CELL, LARGEST_BLUR_CELL),
            1,
            sigma,
        )
    }

    /// With cells of at most this share of the blur, and at least so many to a pixel unless the blur is wide.
    fn within(share: f64, cells: usize, sigma: f64) -> Self {
        let wanted = (share * spread(sigma)).recip();
        let pixels = 1 << ((sigma / CELLS_IN_WIDE_BLUR.max(share.recip())) as usize).max(1).ilog2();
        let plain =
            Self { cells: (wanted.ceil() as usize).max(if pixels == 1 { cells } else { 1 }), pixels, margin: 0 };
        Self { margin: plain.lead(sigma).next_multiple_of(TILE), ..plain }
    }

    /// Cells to a pixel.
    pub fn scale(self) -> f64 {
        self.cells as f64 / self.pixels as f64
    }

    /// How many cells a blur reaches.
    fn lead(self, sigma: f64) -> usize {
        (REACH * sigma * self.scale()).ceil() as usize
    }

    /// The cells of so many pixels, and both margins.
    pub fn length(self, pixels: usize) -> usize {
        (pixels * self.cells).div_ceil(self.pixels) + 2 * self.margin
    }
}

/// The weights along one axis.
pub struct Kernel {
    pub sampling: Sampling,
    /// A pixel takes its own cells, and this many on each side.
    pub lead: usize,
    /// A row of [`Self::stride`] for each pixel of a cell.
    pub weights: Vec<f32>,
}

impl Kernel {
    /// For cells that hold the mean of a picture. That mean has spread it, and taking a cell for even does so again.
    pub fn new(sampling: Sampling, sigma: f64) -> Self {
        Self::narrowed(sampling, sigma, 2.0)
    }

    /// For cells that hold a paint's colour at their centres.
    pub fn for_paint(sigma: f64) -> Self {
        Self::narrowed(Sampling::within(PAINT_CELLS.0, PAINT_CELLS.1, sigma), sigma, 1.0)
    }

    /// Less the variance of so many `spreads` over a cell.
    fn narrowed(sampling: Sampling, sigma: f64, spreads: f64) -> Self {
        let mut kernel = Self { sampling, lead: sampling.lead(sigma), weights: Vec::new() };
        let cell = sampling.scale().recip();
        let rest = (sigma * sigma - spreads * cell * cell / 12.0).max(1e-18).sqrt();
        // The Gaussian, integrated twice.
        let ramp = |t: f64| t * normal_cdf(t / rest) + rest * normal_density(t / rest);
        for pixel in 0..sampling.pixels {
            let beyond = |tap: usize| {
                let border = pixel as f64 - (tap as f64 - kernel.lead as f64) * cell;
                ramp(border + 1.0) - ramp(border)
            };
            let shares: Vec<_> = (0..=kernel.taps()).map(beyond).collect();
            let total = shares[0] - shares[kernel.taps()];
            kernel.weights.extend(shares.windows(2).map(|pair| ((pair[0] - pair[1]).max(0.0) / total) as f32));
            kernel.weights.resize((pixel + 1) * kernel.stride(), 0.0);
        }
        kernel
    }

    pub fn taps(&self) -> usize {
        2 * self.lead + self.sampling.cells
    }

    /// The taps, and zeros up to whole vectors.
    pub fn stride(&self) -> usize {
        self.taps().next_multiple_of(16)
    }

    #[inline]
    pub fn first_cell(&self, pixel: usize) -> usize {
        pixel / self.sampling.pixels * self.sampling.cells + self.sampling.margin - self.lead
    }

    /// Those that some pixels take.
    pub fn cells(&self, pixels: &Range<usize>) -> Range<usize> {
        self.first_cell(pixels.start)..self.first_cell(pixels.end - 1) + self.taps()
    }

    #[inline]
    fn weights_of(&self, pixel: usize) -> &[f32] {
        &self.weights[pixel % self.sampling.pixels * self.stride()..][..self.stride()]
    }
}

pub fn normal_cdf(x: f64) -> f64 {
    0.5 * libm::erfc(-x * std::f64::consts::FRAC_1_SQRT_2)
}

pub fn normal_density(x: f64) -> f64 {
    (-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt()
}

/// Painted tiles of cells, row by row.
#[derive(Clone, Copy)]
pub struct Painted<'a> {
    pub tiles: &'a [Pixels],
    /// The column and the row of the first tile, and how many are in a row.
    pub first: [usize; 2],
    pub columns: usize,
}

impl Painted<'_> {
    /// The tiles of some pixels, whose rows lie in one row of tiles. The kernels are for x and y.
    pub fn blurred(self, kernels: [&Kernel; 2], columns: &Range<usize>, rows: &Range<usize>) -> Vec<Pixels> {
        dispatch!(Level::new(), simd => self.blurred_with(simd, kernels, columns, rows))
    }

    /// Sums are of differences from the middle cell, so that a flat colour stays exactly as it is.
    #[inline(always)]
    fn blurred_with<S: Simd>(
        self,
        simd: S,
        [across, down]: [&Kernel; 2],
        columns: &Range<usize>,
        rows: &Range<usize>,
    ) -> Vec<Pixels> {
        let tiles_over = |cells: Range<usize>| cells.start / TILE..cells.end.div_ceil(TILE);
        let (tile_columns, tile_rows) = (tiles_over(across.cells(columns)), tiles_over(down.cells(rows)));
        // For each row of pixels and each channel, the cells after the blur along y. One more vector pads each.
        let length = tile_columns.len() + 1;
        let mut lines: Vec<Lanes> = vec![[0.0; 16]; 4 * rows.len() * length];
        let mut strip = vec![[[[0.0; 16]; 4]; TILE]; tile_rows.len()];
        for (place, column) in tile_columns.clone().enumerate() {
            let tile = |row: usize| &self.tiles[(row - self.first[1]) * self.columns + column - self.first[0]];
            let flat = tile(tile_rows.start).flat_color();
            if let Some(color) = flat.filter(|_| tile_rows.clone().all(|row| tile(row).flat_color() == flat)) {
                (0..4 * rows.len()).for_each(|line| lines[line * length + place] = [color[line % 4]; 16]);
                continue;
            }
            tile_rows.clone().zip(&mut strip).for_each(|(row, out)| tile(row).write_rows(out));
            for (line, row) in rows.clone().enumerate() {
                let cells = &strip.as_flattened()[down.first_cell(row) - tile_rows.start * TILE..][..down.taps()];
                let middle = load(simd, &cells[down.lead]);
                let mut sums = [F::splat(simd, 0.0); 4];
                for (cell, &weight) in cells.iter().zip(down.weights_of(row)) {
                    for channel in 0..4 {
                        sums[channel] =
                            (F::load_array_ref(simd, &cell[channel]) - middle[channel]).mul_add(weight, sums[channel]);
                    }
                }
                for channel in 0..4 {
                    (sums[channel] + middle[channel]).store_array(&mut lines[(4 * line + channel) * length + place]);
                }
            }
        }
        let mut tiles = vec![Pixels::from_colors(&[[0.0; 4]; _]); tiles_over(columns.clone()).len()];
        for column in columns.clone() {
            let (first, weights) = (across.first_cell(column) - tile_columns.start * TILE, across.weights_of(column));
            for (row, lines) in rows.clone().zip(lines.as_flattened().chunks_exact(4 * 16 * length)) {
                let mut color = [0.0; 4];
                for (value, line) in color.iter_mut().zip(lines.chunks_exact(16 * length)) {
                    let (cells, mut sum) = (&line[first..][..weights.len()], F::splat(simd, 0.0));
                    for (some, weights) in cells.as_chunks().0.iter().zip(weights.as_chunks().0) {
                        sum = (F::load_array_ref(simd, some) - cells[across.lead])
                            .mul_add(F::load_array_ref(simd, weights), sum);
                    }
                    *value = sum.reduce_sum() + cells[across.lead];
                }
                color[3] = color[3].clamp(0.0, 1.0);
                tiles[column / TILE - columns.start / TILE].put(column % TILE, row % TILE, color);
            }
        }
        tiles
    }
}
