//! The copies of a region on a periodic canvas.

use kurbo::{Affine, Rect, Vec2};

use super::figure::{Figure, RoundedBox};
use super::tree::{Boolean, Geometry};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::deeper;

/// How a canvas repeats, in pixels.
#[derive(Debug, Clone, Copy)]
pub struct Tiling {
    /// 0 along an axis that does not wrap.
    pub period: Vec2,
    /// Where the copies must be complete.
    pub needed: Rect,
    /// It keeps the axes.
    pub to_pixels: Affine,
}

/// The copies of one region that reach [`Tiling::needed`].
#[derive(Debug, Clone, Copy)]
pub struct Copies {
    pub tiling: Tiling,
    /// In periods. A far shape is more of them away than an integer holds.
    first: [f64; 2],
    counts: [u32; 2],
}

impl Tiling {
    #[inline]
    pub fn wraps(&self) -> bool {
        self.period != Vec2::ZERO
    }

    /// For regions that show from `reach` away, in the canvas's units.
    pub fn widened(self, reach: f64) -> Self {
        let [per_x, _, _, per_y, ..] = self.to_pixels.as_coeffs().map(f64::abs);
        Self { needed: self.needed.inflate(reach * per_x, reach * per_y), ..self }
    }

    /// `wrapped` along the axes that wrap, and `other` along the rest.
    pub fn along_wrapped(&self, wrapped: Rect, other: Rect) -> Rect {
        let [x, y] = [self.period.x, self.period.y].map(|period| if period > 0.0 { wrapped } else { other });
        Rect::new(x.x0, y.y0, x.x1, y.y1)
    }

    /// Whether the copies of some bounds keep clear of each other.
    #[inline]
    pub fn keeps_apart(&self, bounds: Rect) -> bool {
        let is_clear = |length: f64, period: f64| period == 0.0 || length <= period;
        is_clear(bounds.width(), self.period.x) && is_clear(bounds.height(), self.period.y)
    }

    /// So many periods, in pixels.
    #[inline]
    pub fn shift(&self, steps: Vec2) -> Vec2 {
        Vec2::new(steps.x * self.period.x, steps.y * self.period.y)
    }

    /// Bounds that are not finite have one copy, and are reported when its edges are made.
    #[inline]
    pub fn copies(&self, bounds: Rect) -> Result<Copies> {
        let along = |period: f64, low: f64, high: f64| {
            if period == 0.0 || !bounds.is_finite() {
                [0.0; 2]
            } else {
                [(low / period).ceil(), (high / period).floor()]
            }
        };
        let [left, right] = along(self.period.x, self.needed.x0 - bounds.x1, self.needed.x1 - bounds.x0);
        let [top, bottom] = along(self.period.y, self.needed.y0 - bounds.y1, self.needed.y1 - bounds.y0);
        let counts = [right - left + 1.0, bottom - top + 1.0].map(|count| count as u32);
        if u64::from(counts[0]) * u64::from(counts[1]) > limits::COPIES {
            refuse!(
                "on a canvas with wrap, a shape or a clip spans {} x {} periods, including its stroke and blur, which \
                 exceeds the limit of {} periods in total",
                counts[0],
                counts[1],
                limits::COPIES
            );
        }
        Ok(Copies { tiling: *self, first: [left, top], counts })
    }

    /// The union of a region's copies, which is right within [`Self::needed`].
    #[inline]
    pub fn repeated<'a>(&self, geometry: Geometry<'a>) -> Result<Geometry<'a>> {
        match self.wraps().then(|| geometry.rough_bounds(self.to_pixels)).flatten() {
            Some(bounds) => Ok(self.copies(bounds)?.of(geometry)),
            None => Ok(geometry),
        }
    }

    /// What a region has within `window`, along the axes that wrap.
    pub fn cut_to<'a>(&self, geometry: Geometry<'a>, window: Rect) -> Geometry<'a> {
        let bounds = geometry.rough_bounds(self.to_pixels).filter(|bounds| self.wraps() && bounds.is_finite());
        let Some(bounds) = bounds else { return geometry };
        let rect = self.along_wrapped(window, bounds.inflate(1.0 + bounds.width(), 1.0 + bounds.height()));
        let window = Geometry::leaf(Figure::Box(RoundedBox { rect, radius: 0.0 }), self.to_pixels.inverse());
        Geometry::boolean(Boolean::Intersect, [geometry, window].into_iter())
    }
}

impl Copies {
    pub fn count(&self) -> u64 {
        u64::from(self.counts[0] * self.counts[1])
    }

    /// How many periods each lies from the original.
    #[inline]
    pub fn steps(&self) -> impl Iterator<Item = Vec2> + use<> {
        let Self { first: [left, top], counts: [columns, rows], .. } = *self;
        (0..rows).flat_map(move |y| (0..columns).map(move |x| Vec2::new(left + f64::from(x), top + f64::from(y))))
    }

    /// Their union.
    pub fn of<'a>(&self, geometry: Geometry<'a>) -> Geometry<'a> {
        if self.first == [0.0; 2] && self.counts == [1; 2] {
            return geometry;
        }
        let Tiling { needed, to_pixels, .. } = self.tiling;
        let (bounds, [per_x, _, _, per_y, ..]) =
            (geometry.rough_bounds(to_pixels).unwrap_or_default(), to_pixels.as_coeffs());
        // A row of copies takes its part first, so that each copy need not go through the whole.
        let mut row = (f64::NAN, Geometry::Empty);
        let copies = self.steps().map(|steps| {
            let shift = self.tiling.shift(steps);
            let window = self.tiling.along_wrapped(needed - shift, bounds);
            if self.counts[0] > 2 && row.0 != steps.y {
                let (x0, x1) = (bounds.x0 - needed.width(), bounds.x1 + needed.width());
                row = (steps.y, geometry.within(Rect { x0, x1, ..window }, to_pixels));
            }
            let shown = if self.counts[0] > 2 { &row.1 } else { &geometry }.within(window, to_pixels);
            shown.moved(Vec2::new(shift.x / per_x, shift.y / per_y))
        });
        Geometry::boolean(Boolean::Union, copies)
    }
}

impl Geometry<'_> {
    fn moved(mut self, shift: Vec2) -> Self {
        match &mut self {
            Self::Empty => {}
            Self::Leaf(_, transform) | Self::Offset { transform, .. } | Self::Smooth { transform, .. } => {
                *transform = transform.then_translate(shift);
            }
            Self::Boolean(_, operands) => {
                *operands = deeper(|| operands.drain(..).map(|operand| operand.moved(shift)).collect());
            }
        }
        self
    }
}
