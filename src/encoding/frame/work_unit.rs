//! Which pixels are wanted, and which tiles hold them.

use std::ops::Range;

use kurbo::{Affine, Rect, Vec2};

use super::pixel_rect::PixelRect;
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::rule::number;
use crate::base::tolerance::SINGLE;
use crate::geometry::Tiling;
use crate::raster::Pixels;
use crate::raster::convolve::{Painted, Sampling};
use crate::records::TILE;
use crate::scene::Sheet;

/// A canvas at some resolution, and the part of it to render.
#[derive(Debug, Clone)]
pub struct View {
    /// The width and height of the whole canvas.
    pub size: [usize; 2],
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    pub to_pixels: Affine,
    /// See [`Tiling::period`].
    pub period: Vec2,
    /// If its pixels are the cells of a blur: how they lie in the pixels of the result, and the size of that.
    pub sampling: [Sampling; 2],
    pub result_size: [usize; 2],
}

impl View {
    pub fn new(sheet: &Sheet, scale: f64, region: Option<[i64; 4]>) -> Result<Self> {
        let exact = [sheet.width, sheet.height].map(|side| side as f64 * scale);
        if !exact.iter().all(|side| (1.0..=limits::SIDE as f64).contains(&side.round())) {
            refuse!(
                "scale must keep the width and height between 1 and the limit of {} pixels, but is {}",
                limits::SIDE,
                number(scale)
            );
        }
        if exact.iter().any(|side| (side - side.round()).abs() > SINGLE * side) {
            refuse!("scale must give a whole number of pixels, but {scale} gives {} x {}", exact[0], exact[1]);
        }
        let [width, height] = exact.map(|side| side.round() as i64);
        let [x0, y0, x1, y1] = region.unwrap_or([0, 0, width, height]);
        if !(0 <= x0 && x0 <= x1 && x1 <= width && 0 <= y0 && y0 <= y1 && y1 <= height) {
            refuse!(
                "region must be (x0, y0, x1, y1) with 0 <= x0 <= x1 <= {width} and 0 <= y0 <= y1 <= {height}, not \
                 ({x0}, {y0}, {x1}, {y1})"
            );
        }
        let (columns, rows) = (x0 as usize..x1 as usize, y0 as usize..y1 as usize);
        Ok(Self { columns, rows, ..Self::whole(sheet, width as usize, height as usize) })
    }

    /// All of the canvas, at any size.
    pub fn whole(sheet: &Sheet, width: usize, height: usize) -> Self {
        let (size, to_pixels) = ([width, height], sheet.to_pixels(width, height));
        let [x, y] = [0, 1].map(|axis| if sheet.wrap[axis] { size[axis] as f64 } else { 0.0 });
        let (period, sampling) = (Vec2::new(x, y), [Sampling::PIXELS; 2]);
        Self { size, columns: 0..width, rows: 0..height, to_pixels, period, sampling, result_size: size }
    }

    /// All of it and a margin, in the cells of a blur.
    pub fn sampled(&self, sampling @ [x, y]: [Sampling; 2]) -> Self {
        // Its last tiles may be painted whole.
        let size @ [width, height] = [0, 1].map(|axis| sampling[axis].length(self.size[axis].next_multiple_of(TILE)));
        let to_cells = Affine::new([x.scale(), 0.0, 0.0, y.scale(), x.margin as f64, y.margin as f64]);
        Self {
            size,
            columns: 0..width,
            rows: 0..height,
            to_pixels: to_cells * self.to_pixels,
            period: Vec2::new(self.period.x * x.scale(), self.period.y * y.scale()),
            sampling,
            result_size: self.size,
        }
    }

    /// The copies that show in the whole canvas or just beside it.
    #[inline]
    pub fn tiling(&self) -> Tiling {
        let needed = Rect::new(0.0, 0.0, self.size[0] as f64, self.size[1] as f64).inflate(2.0, 2.0);
        Tiling { period: self.period, needed, to_pixels: self.to_pixels }
    }

    /// In one image.
    pub fn pixels(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    /// All tiles of the whole canvas.
    pub fn tiles(&self) -> Rect {
        let [width, height] = self.size.map(|side| side.next_multiple_of(TILE) as f64);
        Rect::new(0.0, 0.0, width, height)
    }

    /// Those and a margin, so that clipping to it shows in no pixel.
    pub fn clip(&self) -> Rect {
        self.tiles().inflate(2.0, 2.0)
    }
}

/// The same pixels of consecutive images. Tiles are numbered image by image, and row by row.
#[derive(Debug, Clone)]
pub struct WorkUnit {
    pub images: Range<u32>,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// Whether the engine takes programs. If not, encoding makes masks of them.
    pub sweeps_in_shader: bool,
    /// The bytes of [residents](crate::records::residents) that the engine can hold at once.
    pub resident_bytes: usize,
}

fn tiles_over(pixels: &Range<usize>) -> Range<i32> {
    (pixels.start / TILE) as i32..pixels.end.div_ceil(TILE) as i32
}

impl WorkUnit {
    pub fn tile_columns(&self) -> Range<i32> {
        tiles_over(&self.columns)
    }

    pub fn tile_rows(&self) -> Range<i32> {
        tiles_over(&self.rows)
    }

    pub fn tiles_per_image(&self) -> usize {
        self.tile_columns().len() * self.tile_rows().len()
    }

    pub fn tiles(&self) -> usize {
        self.tiles_per_image() * self.images.len()
    }

    pub fn pixels(&self) -> usize {
        self.images.len() * self.rows.len() * self.columns.len()
    }

    /// A tile's image, and the pixel at its top left.
    pub fn locate(&self, tile: usize) -> (u32, [i32; 2]) {
        let (image, within) = (tile / self.tiles_per_image(), (tile % self.tiles_per_image()) as i32);
        let (columns, rows) = (self.tile_columns(), self.tile_rows());
        let at = [columns.start + within % columns.len() as i32, rows.start + within / columns.len() as i32];
        (self.images.start + image as u32, at.map(|tiles| tiles * TILE as i32))
    }

    /// The tiles of one of its images.
    pub fn painted<'a>(&self, tiles: &'a [Pixels]) -> Painted<'a> {
        Painted {
            tiles,
            first: [self.columns.start / TILE, self.rows.start / TILE],
            columns: self.tile_columns().len(),
        }
    }

    pub fn grid(&self, image: u32) -> Grid {
        let (columns, rows) = (self.tile_columns(), self.tile_rows());
        let (first, stride) =
            ((image - self.images.start) as i32 * self.tiles_per_image() as i32, columns.len() as i32);
        let origin = first - rows.start * stride - columns.start;
        Grid { origin, stride, columns, rows, sweeps_in_shader: self.sweeps_in_shader }
    }
}

/// A tile, by its row and column in the whole canvas. The order is that of their numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub row: i32,
    pub column: i32,
}

impl Spot {
    #[inline]
    pub fn origin(self) -> [i32; 2] {
        [self.column * TILE as i32, self.row * TILE as i32]
    }

    pub fn rect(self) -> Rect {
        let [x, y] = self.origin().map(f64::from);
        Rect::new(x, y, x + TILE as f64, y + TILE as f64)
    }
}

/// The tiles of one image that lie in a work unit.
#[derive(Clone)]
pub struct Grid {
    /// The number that the first tile of the canvas would have, and what one more row adds.
    origin: i32,
    pub stride: i32,
    pub columns: Range<i32>,
    pub rows: Range<i32>,
    pub sweeps_in_shader: bool,
}

impl Grid {
    #[inline]
    pub fn number(&self, spot: Spot) -> u32 {
        (self.origin + spot.row * self.stride + spot.column) as u32
    }

    /// The tiles of `tiles` that meet the stretch from `low` to `high` along one axis.
    #[inline]
    pub fn touched(tiles: &Range<i32>, low: f64, high: f64) -> Range<i32> {
        // Casts saturate and round toward zero, which is down for all that is not cut off.
        let last = if high < 0.0 { -1 } else { (high / TILE as f64) as i32 };
        tiles.start.max((low / TILE as f64) as i32)..tiles.end.min(last.saturating_add(1))
    }

    #[inline(always)]
    pub fn for_each_within(&self, Rect { x0, y0, x1, y1 }: Rect, visit: impl FnMut(Spot)) {
        self.part(Self::touched(&self.rows, y0, y1), Self::touched(&self.columns, x0, x1)).for_each(visit);
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Spot)) {
        for row in self.rows.clone() {
            for column in self.columns.clone() {
                visit(Spot { row, column });
            }
        }
    }

    /// Those of its tiles that have some of these pixels.
    #[inline(always)]
    pub fn within(&self, [left, top, right, bottom]: PixelRect) -> Self {
        let among = |own: &Range<i32>, low: i32, high: i32| {
            own.start.max(low >> TILE.ilog2())..own.end.min((high + TILE as i32 - 1) >> TILE.ilog2())
        };
        self.part(among(&self.rows, top, bottom), among(&self.columns, left, right))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() || self.columns.is_empty()
    }

    #[inline]
    pub fn pixels(&self) -> PixelRect {
        [self.columns.start, self.rows.start, self.columns.end, self.rows.end].map(|tiles| tiles * TILE as i32)
    }

    /// Some of its tiles.
    #[inline]
    pub fn part(&self, rows: Range<i32>, columns: Range<i32>) -> Self {
        Self { rows, columns, ..*self }
    }

    /// The same tiles, for steps that the host is to run.
    pub fn on_host(&self) -> Self {
        Self { sweeps_in_shader: false, ..self.clone() }
    }

    pub fn rect(&self) -> Rect {
        let [x0, y0, x1, y1] = self.pixels().map(f64::from);
        Rect::new(x0, y0, x1, y1)
    }
}
