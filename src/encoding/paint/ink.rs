//! Writes the paints of a draw.

use kurbo::{Point, Rect, Vec2};

use super::texture;
use crate::base::color::working;
use crate::base::error::Result;
use crate::base::record::put;
use crate::encoding::frame::Settings;
use crate::geometry::Csg;
use crate::records::{Anchored, FAR, GradientRecord, GradientStop, PaintRecord, Pattern, Records, StepPaint};
use crate::scene::{Call, Gradient, GradientKind, Ink, Texture};

/// A paint among a part's records.
#[derive(Clone, Copy)]
pub struct Stored {
    pub index: usize,
    pub opaque: bool,
}

/// One element of a call.
pub struct Draw<'a> {
    pub call: &'a Call,
    pub element: usize,
    /// In a map of ids or labels, what stands in for all of its paint.
    pub number: Option<f32>,
    /// See [`texture::PlacedTexture::window`].
    pub window: Option<Rect>,
    /// The part of its clip that is near it, if that cuts it.
    pub clip: Option<&'a Csg>,
}

/// No ink is transparent.
#[inline(always)]
pub fn store(
    settings: &Settings,
    draw @ &Draw { call, element, number, .. }: &Draw,
    ink: Option<&Ink>,
    records: &mut Records,
) -> Result<Stored> {
    let opacity = call.paint.opacity.at(&call.dims, element) as f32;
    let paint = match (ink, number) {
        (None, _) => StepPaint::Color([0.0; 4]),
        (_, Some(number)) => StepPaint::number(number),
        (Some(Ink::Colors(colors)), _) => {
            StepPaint::Color(working(colors.rgba.at(&call.dims, element), opacity, settings.linear_light))
        }
        (Some(Ink::Gradient(gradient)), _) => {
            let place = records.words.len();
            store_gradient(settings, gradient, gradient.dims().source(&call.dims, element), opacity, records);
            StepPaint::Pattern(place)
        }
        (Some(Ink::Texture(texture)), _) => return store_texture(settings, draw, texture, opacity, records),
    };
    Ok(store_paint(paint, records))
}

fn store_texture(
    settings: &Settings,
    draw: &Draw,
    texture: &Texture,
    opacity: f32,
    records: &mut Records,
) -> Result<Stored> {
    let (image, transform) = texture.at(&draw.call.dims, draw.element);
    Ok(
        match (texture::PlacedTexture { texture, image, transform, opacity, window: draw.window })
            .store(settings, records)?
        {
            Some((place, opaque)) => Stored { opaque, ..store_paint(StepPaint::Pattern(place), records) },
            None => store_paint(StepPaint::Color([0.0; 4]), records),
        },
    )
}

#[inline]
pub fn store_paint(paint: StepPaint, records: &mut Records) -> Stored {
    let record = PaintRecord::new(paint);
    // A crowd often has one colour, which then stays in the cache.
    if !records.paints.last().is_some_and(|last| last.is(record)) {
        records.paints.push(record);
    }
    Stored { index: records.paints.len() - 1, opaque: paint.is_opaque() }
}

pub fn store_raw_distance(records: &mut Records) -> Stored {
    let place = put(&mut records.words, GradientRecord { pattern: Pattern::RawDistance as u32, ..Default::default() });
    store_paint(StepPaint::Pattern(place), records)
}

fn store_gradient(settings: &Settings, gradient: &Gradient, element: usize, opacity: f32, records: &mut Records) {
    let (mut colors, mut stops) = gradient.colors_and_stops(element);
    let [per_x, _, _, per_y, ..] = settings.view.to_pixels.as_coeffs();
    let (ramp, start, factors) = match gradient.kind {
        GradientKind::Linear => {
            let [x0, y0, x1, y1] = gradient.numbers(element);
            let step = Vec2::new(x1 - x0, y1 - y0);
            (Pattern::Linear, Point::new(x0, y0), step / step.hypot2())
        }
        GradientKind::Radial => {
            let [x, y, radius] = gradient.numbers(element);
            (Pattern::Radial, Point::new(x, y), Vec2::splat(radius.recip()))
        }
        GradientKind::Distance => (Pattern::Distance, Point::ZERO, Vec2::ZERO),
    };
    if !factors.is_finite() {
        // As in SVG, a gradient of no length has its last colour.
        (colors, stops) = (&colors[colors.len() - 1..], &stops[stops.len() - 1..]);
    }
    let bounded = |value: f64, most: f32| if value.is_nan() { 0.0 } else { (value as f32).clamp(-most, most) };
    let start = settings.view.to_pixels * start;
    let Anchored { whole, rest } = Anchored::new(start.x, start.y);
    let start = Anchored { whole, rest: rest.map(|rest| bounded(rest.into(), 1e9)) };
    let factors = [bounded(factors.x / per_x, 1e6), bounded(factors.y / per_y, 1e6)];
    put(&mut records.words, GradientRecord { pattern: ramp as u32, stops: stops.len() as u32, factors, start });
    for (index, (&color, &position)) in colors.iter().zip(stops).enumerate() {
        let per_length = bounded(stops.get(index + 1).map_or(0.0, |next| (next - position).recip()), FAR);
        let (position, color) = (bounded(position, FAR), working(color, opacity, settings.linear_light));
        put(&mut records.words, GradientStop { position, per_length, padding: [0.0; 2], color });
    }
}
