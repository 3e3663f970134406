//! Arrays of gradients.

use crate::base::array::{Array, Dims};
use crate::base::choice::choices;
use crate::base::color::{Colors, Rgba};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::rule::{Rule, number};

choices! {
    GradientKind { Linear = "LinearGradient", Radial = "RadialGradient", Distance = "DistanceGradient" }
}

impl GradientKind {
    pub fn parameters(self) -> &'static [(&'static str, Rule)] {
        match self {
            Self::Linear => &[("x0", Rule::Finite), ("y0", Rule::Finite), ("x1", Rule::Finite), ("y1", Rule::Finite)],
            Self::Radial => &[("x", Rule::Finite), ("y", Rule::Finite), ("radius", Rule::SIZE)],
            Self::Distance => &[],
        }
    }

    pub fn stops_name(self) -> &'static str {
        if self == Self::Distance { "distances" } else { "stops" }
    }
}

#[derive(Debug, Clone)]
pub struct Gradient {
    pub(crate) kind: GradientKind,
    pub(crate) arguments: Vec<Array<f64>>,
    pub(crate) colors: Colors,
    pub(crate) stops: Array<f64>,
    /// The dims of `colors` and of `stops` without their last axis.
    pub(crate) lists: [Dims; 2],
    pub(crate) length: usize,
    pub(crate) dims: Dims,
}

impl Gradient {
    /// The last axis of `colors` and of `stops` runs along the gradient.
    pub fn new(kind: GradientKind, arguments: Vec<Array<f64>>, colors: Colors, stops: Array<f64>) -> Result<Self> {
        let Some((&length @ 2..=limits::STOPS, color_lists)) = colors.dims().axes().split_last() else {
            refuse!(
                "colors must list from 2 to {} colours, not an array of colours with shape {}",
                limits::STOPS,
                colors.dims()
            );
        };
        let Some((_, stop_lists)) = stops.dims().axes().split_last().filter(|(last, _)| **last == length) else {
            refuse!(
                "{} must have one value for each of {length} colours, not shape {}",
                kind.stops_name(),
                stops.dims()
            );
        };
        if arguments.len() != kind.parameters().len() {
            refuse!("the parts of a gradient do not fit together");
        }
        let lists = [Dims::new(color_lists)?, Dims::new(stop_lists)?];
        let mut gradient = Self { kind, arguments, colors, stops, lists, length, dims: Dims::SCALAR };
        gradient.dims = Dims::broadcast(gradient.named_dims())?;
        if gradient.dims.rank() == 0 {
            gradient.check(0)?;
        }
        Ok(gradient)
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    fn named_dims(&self) -> impl Iterator<Item = (&'static str, &Dims)> {
        let numbers = self.kind.parameters().iter().zip(&self.arguments).map(|(p, array)| (p.0, array.dims()));
        numbers.chain(["the lists of colors", "the lists of stops"].into_iter().zip(&self.lists))
    }

    pub(super) fn shorter_argument(&self) -> Option<(&'static str, &Dims)> {
        self.named_dims().find(|(_, dims)| (1..self.dims.rank()).contains(&dims.rank()))
    }

    pub fn numbers<const N: usize>(&self, element: usize) -> [f64; N] {
        std::array::from_fn(|i| self.arguments[i].at(&self.dims, element))
    }

    /// Where an element's colours start, and where its stops do.
    fn starts(&self, element: usize) -> [usize; 2] {
        self.lists.each_ref().map(|lists| lists.source(&self.dims, element) * self.length)
    }

    pub fn colors_and_stops(&self, element: usize) -> (&[Rgba], &[f64]) {
        let [colors, stops] = self.starts(element);
        (&self.colors.rgba.values()[colors..][..self.length], &self.stops.values()[stops..][..self.length])
    }

    fn stops_rule(&self) -> Rule {
        if self.kind == GradientKind::Distance { Rule::Finite } else { Rule::Share }
    }

    /// The axes along which elements may differ in whether they are valid and in range, or `None` if all are.
    pub(super) fn suspect_dims(&self) -> Option<Dims> {
        let numbers = self.kind.parameters().iter().zip(&self.arguments).map(|(p, array)| p.1.allows_all(array));
        let stops_rise = self.stops.values().chunks(self.length).all(<[f64]>::is_sorted);
        let sound =
            numbers.chain([self.colors.all_in_range(), stops_rise && self.stops_rule().allows_all(&self.stops)]);
        let mut parts = self.named_dims().zip(sound).filter_map(|(dims, sound)| (!sound).then_some(dims)).peekable();
        parts.peek()?;
        // Only the parts of an empty broadcast can be past the limit.
        Some(Dims::broadcast(parts).unwrap_or_else(|_| self.dims.clone()))
    }

    /// Checks one element, and returns whether its colours are in range.
    pub(super) fn check(&self, element: usize) -> Result<bool> {
        for ((name, rule), array) in self.kind.parameters().iter().zip(&self.arguments) {
            rule.check(name, array, &self.dims, element)?;
        }
        let [first_color, first_stop] = self.starts(element);
        let (name, rule, stops) = (self.kind.stops_name(), self.stops_rule(), self.stops.values());
        let mut in_range = true;
        for (color, stop) in (first_color..).zip(first_stop..).take(self.length) {
            in_range &= self.colors.check("colors", self.colors.dims(), color)?;
            rule.check(name, &self.stops, self.stops.dims(), stop)?;
            if stop > first_stop && stops[stop] < stops[stop - 1] {
                let (label, value) = (self.stops.dims().label(name, stop), number(stops[stop]));
                refuse!("{name} must not decrease, but {label} is {value}, after {}", number(stops[stop - 1]));
            }
        }
        Ok(in_range)
    }

    /// The gradients at some elements of `whole`, along one axis.
    pub(super) fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        let arguments = self.arguments.iter().map(|array| array.gather(whole, elements)).collect::<Result<_>>()?;
        let lists = || elements.iter().map(|&e| self.colors_and_stops(self.dims.source(whole, e as usize)));
        let dims = Dims::new(&[elements.len(), self.length])?;
        let colors = Array::new(dims.clone(), lists().flat_map(|list| list.0).copied().collect())?;
        let stops = Array::new(dims, lists().flat_map(|list| list.1).copied().collect())?;
        Self::new(self.kind, arguments, Colors::from_rgba(colors), stops)
    }
}
