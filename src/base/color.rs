//! Colours: straight-alpha RGBA, with 1 for full scale.

use std::sync::Arc;

use crate::base::array::{Array, Dims};
use crate::base::error::{Result, refuse};
use crate::base::rule::number;

pub type Rgba = [f32; 4];

/// How the user wrote the colours, which decides what is valid and how an error reads.
#[derive(Debug, Clone, Default)]
enum Spelling {
    #[default]
    Floats,
    Integers,
    Names(Arc<[String]>),
}

/// An array of colours. Wrong ones are kept until they are used, since `where` may skip them.
#[derive(Debug, Clone)]
pub struct Colors {
    pub rgba: Array<Rgba>,
    spelling: Spelling,
}

impl Colors {
    pub const BLACK: Self = Self::one([0.0, 0.0, 0.0, 1.0]);
    pub const TRANSPARENT: Self = Self::one([0.0; 4]);

    pub const fn one(rgba: Rgba) -> Self {
        Self::from_rgba(Array::Scalar(rgba))
    }

    pub const fn from_rgba(rgba: Array<Rgba>) -> Self {
        Self { rgba, spelling: Spelling::Floats }
    }

    /// From `channels` numbers for each element: grey, RGB or RGBA.
    pub fn from_numbers<T: Copy + Into<f64>>(
        dims: Dims,
        numbers: &[T],
        channels: usize,
        integers: bool,
    ) -> Result<Self> {
        let full_scale = if integers { 255.0 } else { 1.0 };
        let unit = |number: T| number.into() as f32 / full_scale;
        let rgba = match channels {
            1 => numbers.iter().map(|&v| [unit(v), unit(v), unit(v), 1.0]).collect(),
            3 => numbers.as_chunks().0.iter().map(|&[r, g, b]| [unit(r), unit(g), unit(b), 1.0]).collect(),
            _ => numbers.as_chunks().0.iter().map(|color: &[T; 4]| color.map(unit)).collect(),
        };
        Ok(Self {
            rgba: Array::new(dims, rgba)?,
            spelling: if integers { Spelling::Integers } else { Spelling::Floats },
        })
    }

    pub fn from_names(dims: Dims, names: Vec<String>) -> Result<Self> {
        let rgba: Vec<_> = names.iter().map(|name| parse_css(name).unwrap_or([f32::NAN; 4])).collect();
        let known = rgba.iter().all(|color| !color[3].is_nan());
        let spelling = if known { Spelling::Floats } else { Spelling::Names(names.into()) };
        Ok(Self { rgba: Array::new(dims, rgba)?, spelling })
    }

    pub fn dims(&self) -> &Dims {
        self.rgba.dims()
    }

    /// Whether every channel of every colour is from 0 to 1.
    pub fn all_in_range(&self) -> bool {
        self.rgba.values().as_flattened().iter().fold(true, |all, &value| all & (0.0..=1.0).contains(&value))
    }

    /// Checks the colour at `element` of `whole`, and returns whether it is in range.
    pub fn check(&self, name: &str, whole: &Dims, element: usize) -> Result<bool> {
        let source = self.dims().source(whole, element);
        let color = self.rgba.values()[source];
        let Some(&outside) = color.iter().find(|value| !(0.0..=1.0).contains(*value)) else { return Ok(true) };
        let label = || self.dims().label(name, source);
        match (&self.spelling, color.iter().find(|value| !value.is_finite())) {
            (Spelling::Names(names), _) => refuse!(
                "{} is not a CSS colour: {:?}; use a name such as \"tomato\", \"#rrggbb\", \"#rrggbbaa\" or \"rgb(...)\"",
                label(),
                names[source]
            ),
            (Spelling::Integers, _) => {
                refuse!(
                    "{} has integer channels, which must be from 0 to 255, not {}",
                    label(),
                    (outside * 255.0).round()
                )
            }
            (_, Some(&value)) => refuse!("{} must be finite, not {}", label(), number(value.into())),
            _ if !(0.0..=1.0).contains(&color[3]) => {
                refuse!("the alpha of {} must be from 0 to 1, not {:?}", label(), color[3])
            }
            _ => Ok(false),
        }
    }

    pub fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        self.rgba.gather(whole, elements).map(Self::from_rgba)
    }
}

pub fn parse_css(text: &str) -> Option<Rgba> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("none") {
        return Some([0.0; 4]);
    }
    let text = from_matplotlib(text).unwrap_or(text);
    // The parser would read "100" or "bad" as hexadecimal.
    if text.chars().all(|c| c.is_ascii_hexdigit()) {
        return None;
    }
    let color = csscolorparser::parse(text).ok()?.to_array();
    color.iter().all(|value| value.is_finite()).then(|| color.map(|value| value.clamp(0.0, 1.0)))
}

/// matplotlib's default cycle, which is Tableau's palette.
const CYCLE: [(&str, &str); 10] = [
    ("blue", "#1f77b4"),
    ("orange", "#ff7f0e"),
    ("green", "#2ca02c"),
    ("red", "#d62728"),
    ("purple", "#9467bd"),
    ("brown", "#8c564b"),
    ("pink", "#e377c2"),
    ("gray", "#7f7f7f"),
    ("olive", "#bcbd22"),
    ("cyan", "#17becf"),
];

/// The CSS for "C0", "tab:blue" or a letter. No style sheet changes them, so that a scene is the same anywhere.
fn from_matplotlib(text: &str) -> Option<&'static str> {
    Some(match text.as_bytes() {
        b"r" => "red",
        b"g" => "rgb(0%, 50%, 0%)",
        b"b" => "blue",
        b"c" => "rgb(0%, 75%, 75%)",
        b"m" => "rgb(75%, 0%, 75%)",
        b"y" => "rgb(75%, 75%, 0%)",
        b"k" => "black",
        b"w" => "white",
        // Longer ones are more likely hexadecimal without its sign.
        [b'C', last @ b'0'..=b'9'] | [b'C', b'1'..=b'9', last @ b'0'..=b'9'] => CYCLE[usize::from(last - b'0')].1,
        _ => {
            let name = text.split_once(':').filter(|(table, _)| table.eq_ignore_ascii_case("tab"))?.1;
            let name = name.to_ascii_lowercase().replace("grey", "gray");
            CYCLE.iter().find(|(own, _)| *own == name)?.1
        }
    })
}

/// From a stored sRGB value to linear light. The curve is continued past 1 and mirrored below 0.
pub fn decode(value: f32) -> f32 {
    let size = value.abs();
    if size <= 0.04045 { value / 12.92 } else { ((size + 0.055) / 1.055).powf(2.4).copysign(value) }
}

pub fn encode(light: f32) -> f32 {
    let size = light.abs();
    if size <= 0.003_130_8 { light * 12.92 } else { (1.055 * (size.powf(1.0 / 2.4) - 1.0) + 1.0).copysign(light) }
}

/// A colour as the engines blend it: premultiplied, and decoded if the canvas is in linear light.
#[inline]
pub fn working([r, g, b, a]: Rgba, opacity: f32, linear_light: bool) -> Rgba {
    premultiplied(if linear_light { [decode(r), decode(g), decode(b), a] } else { [r, g, b, a] }, opacity)
}

#[inline]
fn premultiplied([r, g, b, a]: Rgba, opacity: f32) -> Rgba {
    let alpha = a * opacity;
    [r * alpha, g * alpha, b * alpha, alpha]
}

/// See [`missing`](super::missing).
pub const MISSING_COLOR: Rgba = [f32::from_bits(0x7fc0_4d41); 4];

pub fn is_missing_color(color: Rgba) -> bool {
    color[3].to_bits() == MISSING_COLOR[3].to_bits()
}
