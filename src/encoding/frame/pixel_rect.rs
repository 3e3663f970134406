//! Rectangles of whole pixels.

use kurbo::Rect;

use crate::base::tolerance::MARGIN;
use crate::geometry::{greater, lesser};

/// The left, top, right and bottom of some pixels.
pub type PixelRect = [i32; 4];

/// The nearest whole number, if it is one of an `i32`. Adding shifts the fraction out, which is quicker than a cast.
#[inline(always)]
pub fn rounded(value: f64) -> i32 {
    (value + (3u64 << 51) as f64).to_bits() as i32
}

/// The pixels that some bounds may touch.
#[inline(always)]
pub fn pixels_over(Rect { x0, y0, x1, y1 }: Rect) -> PixelRect {
    let (near, slack) = (|value: f64| rounded(lesser(greater(value, -1e9), 1e9)), 0.5 + MARGIN);
    [near(x0 - slack), near(y0 - slack), near(x1 + slack), near(y1 + slack)]
}

/// Those of whole pixels.
#[inline]
pub fn pixels_of(Rect { x0, y0, x1, y1 }: Rect) -> PixelRect {
    [x0 as i32, y0 as i32, x1 as i32, y1 as i32]
}

/// If they do not meet, it is inside out.
#[inline(always)]
pub fn common(a: PixelRect, b: PixelRect) -> PixelRect {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]
}

pub const NO_PIXELS: PixelRect = [1 << 30, 1 << 30, -1 << 30, -1 << 30];

#[inline(always)]
pub fn around(a: PixelRect, b: PixelRect) -> PixelRect {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}
