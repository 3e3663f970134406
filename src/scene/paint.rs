//! The paint options of one call.

use std::sync::Arc;

use super::gradient::{Gradient, GradientKind};
use super::shape::{Points, Shape};
use super::texture::{Texture, Wrap};
use crate::base::array::{Array, Dims};
use crate::base::choice::choices;
use crate::base::color::{Colors, is_missing_color};
use crate::base::error::Result;
use crate::base::missing::is_missing;
use crate::base::rule::Rule;
use crate::geometry::Align;

choices! {
    /// How a draw mixes with what is under it, as in W3C Compositing.
    Blend {
        Normal = "normal",
        Add = "add",
        Multiply = "multiply",
        Screen = "screen",
        Darken = "darken",
        Lighten = "lighten",
        Erase = "erase",
    }
}

/// A missing group. It is what NumPy makes of a NaN, and its own code for a missing time.
pub const NO_GROUP: i64 = i64::MIN;

/// What a fill or a stroke is painted with.
#[derive(Clone)]
pub enum Ink {
    Colors(Colors),
    Gradient(Arc<Gradient>),
    Texture(Arc<Texture>),
}

impl Ink {
    pub fn dims(&self) -> &Dims {
        match self {
            Self::Colors(colors) => colors.dims(),
            Self::Gradient(gradient) => gradient.dims(),
            Self::Texture(texture) => texture.dims(),
        }
    }

    /// The axes along which elements may differ in whether they are valid and in range, or `None` if all are.
    pub(super) fn suspect_dims(&self) -> Option<Dims> {
        match self {
            Self::Colors(colors) => (!colors.all_in_range()).then(|| colors.dims().clone()),
            Self::Gradient(gradient) => gradient.suspect_dims(),
            Self::Texture(texture) => texture.suspect_dims(),
        }
    }

    /// Checks the ink at `element` of `whole`, and returns whether its colours are in range.
    pub(super) fn check(&self, name: &str, whole: &Dims, element: usize) -> Result<bool> {
        match self {
            Self::Colors(colors) => colors.check(name, whole, element),
            Self::Gradient(gradient) => gradient.check(gradient.dims().source(whole, element)),
            Self::Texture(texture) => texture.check(whole, element),
        }
    }

    fn is_masked(&self, whole: &Dims, element: usize) -> bool {
        match self {
            Self::Colors(colors) => is_missing_color(colors.rgba.at(whole, element)),
            Self::Texture(texture) => texture.is_masked(whole, element),
            Self::Gradient(gradient) => {
                let (colors, stops) = gradient.colors_and_stops(gradient.dims().source(whole, element));
                let numbers = gradient.arguments.iter().map(|array| array.at(whole, element));
                numbers.chain(stops.iter().copied()).any(is_missing) || colors.iter().copied().any(is_missing_color)
            }
        }
    }

    fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        Ok(match self {
            Self::Colors(colors) => Self::Colors(colors.gather(whole, elements)?),
            _ if self.dims().rank() == 0 => self.clone(),
            Self::Texture(texture) => Self::Texture(Arc::new(texture.gather(whole, elements)?)),
            Self::Gradient(gradient) => Self::Gradient(Arc::new(gradient.gather(whole, elements)?)),
        })
    }

    /// Whether the ink at `element` of `whole` is opaque everywhere.
    pub fn is_opaque_at(&self, whole: &Dims, element: usize) -> bool {
        match self {
            Self::Colors(colors) => colors.rgba.at(whole, element)[3] == 1.0,
            Self::Gradient(gradient) => {
                gradient.colors_and_stops(gradient.dims().source(whole, element)).0.iter().all(|color| color[3] == 1.0)
            }
            Self::Texture(texture) => texture.is_opaque(texture.index.at(whole, element) as usize),
        }
    }

    /// Whether every element is opaque everywhere.
    pub fn is_opaque(&self) -> bool {
        let colors = match self {
            Self::Colors(colors) => colors,
            Self::Gradient(gradient) => &gradient.colors,
            Self::Texture(texture) => return texture.stack.is_opaque && texture.wrap != Wrap::None,
        };
        colors.rgba.values().iter().all(|color| color[3] == 1.0)
    }

    #[inline]
    pub fn follows_distance(&self) -> bool {
        matches!(self, Self::Gradient(gradient) if gradient.kind == GradientKind::Distance)
    }
}

#[derive(Clone)]
pub struct Paint {
    pub fill: Option<Ink>,
    pub stroke: Option<Ink>,
    pub stroke_width: Array<f64>,
    pub stroke_align: Align,
    pub opacity: Array<f64>,
    pub blend: Blend,
    pub feather: Array<f64>,
    pub blur: Array<f64>,
    pub clip: Option<Shape>,
    pub z: Array<f64>,
    /// `where`.
    pub mask: Array<bool>,
    pub image: Option<Array<f64>>,
    /// `None` if annotations and distances do not see the draws.
    pub label: Option<Array<f64>>,
    pub key: Array<i64>,
    /// The draws of one image with the same number are one object, unless that is [`NO_GROUP`].
    pub group: Option<Array<i64>>,
    /// In the canvas's units. The lists are of one length, and a NaN is a point that is not given.
    pub keypoints: Option<Arc<Points>>,
}

impl Default for Paint {
    fn default() -> Self {
        Self {
            fill: Some(Ink::Colors(Colors::BLACK)),
            stroke: None,
            stroke_width: Array::Scalar(1.0),
            stroke_align: Align::Inside,
            opacity: Array::Scalar(1.0),
            blend: Blend::Normal,
            feather: Array::Scalar(0.0),
            blur: Array::Scalar(0.0),
            clip: None,
            z: Array::Scalar(0.0),
            mask: Array::Scalar(true),
            image: None,
            label: Some(Array::Scalar(0.0)),
            key: Array::Scalar(0),
            group: None,
            keypoints: None,
        }
    }
}

impl Paint {
    pub fn inks(&self) -> impl Iterator<Item = (&'static str, &Ink)> {
        [("fill", &self.fill), ("stroke", &self.stroke)]
            .into_iter()
            .filter_map(|(name, ink)| Some((name, ink.as_ref()?)))
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.inks().filter_map(|(_, ink)| if let Ink::Texture(texture) = ink { Some(&**texture) } else { None })
    }

    pub(super) fn numbers(&self, images: usize) -> impl Iterator<Item = (&'static str, Rule, &Array<f64>)> {
        let image = self.image.as_ref().map(|image| ("image", Rule::Whole(0, images as i64 - 1), image));
        let label = self.label.as_ref().map(|label| ("label", Rule::Whole(-1, i64::from(i32::MAX) - 1), label));
        let always = [
            ("stroke_width", Rule::SIZE, &self.stroke_width),
            ("opacity", Rule::Share, &self.opacity),
            ("feather", Rule::SIZE, &self.feather),
            ("blur", Rule::SIZE, &self.blur),
            ("z", Rule::Finite, &self.z),
        ];
        always.into_iter().chain(image).chain(label)
    }

    pub(super) fn is_masked(&self, whole: &Dims, element: usize) -> bool {
        self.numbers(0).any(|(_, _, array)| is_missing(array.at(whole, element)))
            || self.inks().any(|(_, ink)| ink.is_masked(whole, element))
            || self.clip.as_ref().is_some_and(|clip| clip.is_masked(clip.dims().source(whole, element)))
    }

    /// The name and dims of each option that broadcasts.
    pub fn dims(&self) -> impl Iterator<Item = (&'static str, &Dims)> {
        let inks = self.inks().map(|(name, ink)| (name, ink.dims()));
        let numbers = self.numbers(0).map(|(name, _, array)| (name, array.dims()));
        let clip = self.clip.as_ref().map(|clip| ("clip", clip.dims()));
        let group = self.group.as_ref().map(|group| ("group", group.dims()));
        let keypoints = self.keypoints.as_ref().map(|points| ("keypoints (without its last two axes)", &points.lists));
        let always = [("where", self.mask.dims()), ("key", self.key.dims())];
        inks.chain(numbers).chain(clip).chain(always).chain(group).chain(keypoints)
    }

    /// An argument of a gradient or a texture that only broadcasts by gaining leading axes.
    pub(super) fn shorter_argument(&self) -> Option<(&'static str, &Dims)> {
        self.inks().find_map(|(_, ink)| match ink {
            Ink::Gradient(gradient) => gradient.shorter_argument(),
            Ink::Texture(texture) => texture.shorter_argument(),
            Ink::Colors(_) => None,
        })
    }

    #[inline]
    pub fn has_distance_gradient(&self) -> bool {
        self.inks().any(|(_, ink)| ink.follows_distance())
    }

    #[inline]
    pub fn has_blur(&self) -> bool {
        !matches!(self.blur, Array::Scalar(0.0))
    }

    /// Whether painting takes distances from the shape's boundary.
    pub fn needs_distances(&self) -> bool {
        self.stroke.is_some() || !matches!(self.feather, Array::Scalar(0.0)) || self.has_distance_gradient()
    }

    /// The paint of some elements of `whole`, none of them skipped, along one axis.
    pub(super) fn gather(&self, whole: &Dims, elements: &[u32], image: Option<Array<f64>>) -> Result<Self> {
        let ink = |ink: &Option<Ink>| ink.as_ref().map(|ink| ink.gather(whole, elements)).transpose();
        Ok(Self {
            fill: ink(&self.fill)?,
            stroke: ink(&self.stroke)?,
            stroke_width: self.stroke_width.gather(whole, elements)?,
            stroke_align: self.stroke_align,
            opacity: self.opacity.gather(whole, elements)?,
            blend: self.blend,
            feather: self.feather.gather(whole, elements)?,
            blur: self.blur.gather(whole, elements)?,
            clip: self.clip.as_ref().map(|clip| clip.gather(whole, elements)).transpose()?,
            z: self.z.gather(whole, elements)?,
            mask: Array::Scalar(true),
            image,
            label: self.label.as_ref().map(|label| label.gather(whole, elements)).transpose()?,
            key: self.key.gather(whole, elements)?,
            group: self.group.as_ref().map(|group| group.gather(whole, elements)).transpose()?,
            keypoints: self.keypoints.as_ref().map(|points| points.gather(whole, elements)).transpose()?,
        })
    }
}
