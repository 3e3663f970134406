//! Writes the record of a texture: where each pixel lies in it, and which texels that takes.

use std::ops::Range;

use kurbo::{Affine, Point, Rect, Vec2};

use crate::base::error::Result;
use crate::base::record::put;
use crate::base::tolerance::SINGLE;
use crate::encoding::frame::{Settings, reduced};
use crate::records::{MAX_TAPS, Pattern, Records, TextureRecord};
use crate::scene::{Filter, Stack, Texture, Wrap};

/// A pixel that covers more texels than this along an axis reads a reduced copy of the image.
const WIDEST_FOOTPRINT: f64 = 8.0;
/// Far beyond any image, and still finite in f32 when it is multiplied by a pixel's place.
const FARTHEST: f64 = 1e18;

/// One texture of an array, and where it is needed.
pub struct PlacedTexture<'a> {
    pub texture: &'a Texture,
    pub image: usize,
    /// From texels to the canvas's units.
    pub transform: Affine,
    pub opacity: f32,
    /// If only the texels under some pixels are to go to a GPU, those pixels.
    pub window: Option<Rect>,
}

impl PlacedTexture<'_> {
    /// Returns the record's place and whether it is opaque, or `None` if the transform flattens the texture.
    #[inline]
    pub fn store(self, settings: &Settings, records: &mut Records) -> Result<Option<(usize, bool)>> {
        let (Texture { stack, wrap, filter, .. }, to_pixels) = (self.texture, settings.view.to_pixels * self.transform);
        let mut to_texels = to_pixels.inverse();
        if !to_texels.is_finite() {
            return Ok(None);
        }
        let (whole, mut footprint) = ([stack.width, stack.height], footprint(to_texels, *filter));
        let size = [0, 1].map(|axis| match footprint[axis] / WIDEST_FOOTPRINT {
            ..=1.0 => whole[axis],
            excess => whole[axis].div_ceil((excess.min(1e9).ceil() as usize).next_power_of_two()),
        });
        let is_opaque = self.texture.is_opaque(self.image);
        let mut flags = TextureRecord::OPAQUE * u32::from(is_opaque);
        let reduction;
        let (source, image) = if size == whole {
            flags += TextureRecord::STRAIGHT * u32::from(!stack.opaque[self.image])
                + TextureRecord::DECODES * u32::from(settings.linear_light);
            (stack, self.image)
        } else {
            let factors = [0, 1].map(|axis| size[axis] as f64 / whole[axis] as f64);
            to_texels = Affine::scale_non_uniform(factors[0], factors[1]) * to_texels;
            footprint = [0, 1].map(|axis| footprint[axis] * factors[axis]);
            let reduce = || reduced(stack, self.image, size, settings.linear_light);
            reduction = settings.reductions.get((stack.id, self.image, size), Stack::bytes, reduce)?;
            (&reduction, 0)
        };
        let axes = [0, 1].map(|axis| TextureAxis::new(size[axis], footprint[axis], *wrap));
        // Coordinates are most precise near the anchor, so that is as near to the texture's middle as the canvas allows.
        let middle = to_pixels * Point::new(stack.width as f64 / 2.0, stack.height as f64 / 2.0);
        let anchor =
            [(middle.x, 0), (middle.y, 1)].map(|(at, axis)| (at as usize).min(settings.view.size[axis]) as f64);
        let at_anchor = to_texels * Point::new(anchor[0], anchor[1]);
        let [a, b, c, d, ..] = to_texels.as_coeffs();
        let mut start = [axes[0].wrapped(at_anchor.x), axes[1].wrapped(at_anchor.y)];
        if *filter == Filter::Nearest {
            // A centre on the border of two texels takes the later one, however f32 rounds it.
            let [width, height] = settings.view.size.map(|side| side as f64);
            let spans = [a.abs() * width + c.abs() * height, b.abs() * width + d.abs() * height];
            start = [0, 1]
                .map(|axis| start[axis] + (f64::from(f32::EPSILON) * (spans[axis] + start[axis].abs())).min(0.01));
        }
        let needed = self.window.map(|window| to_texels.transform_rect_bbox(window));
        let [columns, rows] = needed.map_or([0..size[0] as u32, 0..size[1] as u32], |needed| {
            [axes[0].needed(needed.x0, needed.x1), axes[1].needed(needed.y0, needed.y1)]
        });
        let crop = [columns.start, rows.start, columns.len() as u32, rows.len() as u32];
        let narrowed = |values: [f64; 2]| values.map(|value| value.clamp(-FARTHEST, FARTHEST) as f32);
        let record = TextureRecord {
            pattern: Pattern::Texture as u32,
            slot: records.residents.slot(source, image, crop) as u32,
            wrap: *wrap as u32,
            flags: flags + source.format as u32,
            anchor: narrowed(anchor),
            at_anchor: narrowed(start),
            step_x: narrowed([a, b]),
            step_y: narrowed([c, d]),
            size: size.map(|side| side as f32),
            footprint: narrowed([axes[0].footprint, axes[1].footprint]),
            taps: [axes[0].taps(), axes[1].taps()],
            opacity: self.opacity,
            crop_width: crop[2] as f32,
            crop_corner: [crop[0] as f32, crop[1] as f32],
            padding: [0.0; 2],
        };
        Ok(Some((put(&mut records.words, record), is_opaque && self.opacity == 1.0)))
    }
}

/// How many texels a pixel spans along each of the texture's axes. It does not change as the texture turns.
#[inline]
fn footprint(to_texels: Affine, filter: Filter) -> [f64; 2] {
    let [a, b, c, d, ..] = to_texels.as_coeffs();
    [Vec2::new(a, c), Vec2::new(b, d)].map(|row| match row.hypot2() {
        _ if filter == Filter::Nearest => 0.0,
        // A turn alone, but for rounding.
        ..=1.000_001 => 1.0,
        squared => squared.sqrt().min(FARTHEST),
    })
}

/// One axis of an image.
struct TextureAxis {
    size: f64,
    footprint: f64,
    wrap: Wrap,
}

impl TextureAxis {
    #[inline]
    fn new(size: usize, footprint: f64, wrap: Wrap) -> Self {
        // One texel that repeats is the same everywhere.
        let is_constant = size == 1 && wrap != Wrap::None;
        Self { size: size as f64, footprint: if is_constant { footprint.min(1.0) } else { footprint }, wrap }
    }

    #[inline]
    fn period(&self) -> Option<f64> {
        match self.wrap {
            Wrap::Repeat => Some(self.size),
            Wrap::Mirror => Some(2.0 * self.size),
            Wrap::Clamp | Wrap::None => None,
        }
    }

    #[inline]
    fn wrapped(&self, at: f64) -> f64 {
        self.period().filter(|period| at.abs() > *period).map_or(at, |period| at % period)
    }

    #[inline]
    fn taps(&self) -> f32 {
        (self.footprint.min(MAX_TAPS as f64 - 1.0) as f32).ceil() + 1.0
    }

    /// The texels that pixels read whose centres lie from `low` to `high`.
    fn needed(&self, low: f64, high: f64) -> Range<u32> {
        // A margin for the taps, and for the rounding of f32.
        let margin = 0.5 * self.footprint + 2.0 + SINGLE * self.size.max(high - low);
        let (low, high) = ((low - margin).floor(), (high + margin).ceil());
        let turn = if self.period().is_some() { (low / self.size).floor() } else { 0.0 };
        let (low, high) = (low - turn * self.size, high - turn * self.size);
        let (low, high) = match self.wrap {
            Wrap::Repeat | Wrap::Mirror if !(0.0 <= low && high <= self.size) => (0.0, self.size),
            Wrap::Mirror if turn % 2.0 != 0.0 => (self.size - high, self.size - low),
            _ => (low, high),
        };
        let first = low.max(0.0).min(self.size - 1.0);
        first as u32..high.min(self.size).max(first + 1.0) as u32
    }
}
