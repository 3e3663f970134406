//! The scenes of `DeadLeaves`, whose draws are all discs and so are queued here.

use super::palette::{Palette, Rgb};
use super::random::Purpose;
use crate::base::array::{Array, Dims};
use crate::base::color::Colors;
use crate::base::error::Result;
use crate::base::runtime::{Stop, reserved_vec, threads};
use crate::scene::shape::{Kind, Operands, Shape};
use crate::scene::{Ink, Paint, Scene, Sheet};

/// Most leaves fall in the margin. A table of this many radii rules them out, without a power for each.
const QUANTILES: usize = 64;
/// So many are ruled in or out at a time.
const BLOCK: usize = 256;

pub struct LeafRecipe {
    pub seed: u64,
    pub size: [usize; 2],
    /// How many fall, on the image and a margin of the largest radius.
    pub count: usize,
    /// The minimum and the maximum.
    pub radius: [f64; 2],
    pub exponent: f64,
    pub colors: Palette,
}

#[derive(Clone, Copy)]
struct DeadLeaf {
    /// x, y and the radius.
    disc: [f64; 3],
    color: Rgb,
}

fn colors(dims: Dims, mut color: impl FnMut(usize) -> Rgb) -> Result<Colors> {
    let opaque = |[r, g, b]: Rgb| [r, g, b, u8::MAX].map(|byte| f32::from(byte) / 255.0);
    Array::from_fn(dims, |at| opaque(color(at))).map(Colors::from_rgba)
}

impl LeafRecipe {
    pub fn draw(&self, scenes: &[u64], stop: &Stop) -> Result<Scene> {
        Dims::new(&[scenes.len(), self.count])?;
        let [ground, purposes @ ..] =
            ["background", "x", "y", "radius", "color"].map(|name| Purpose::new(self.seed, name));
        let radius_at = self.inverse_distribution();
        let ceilings = std::array::from_fn(|step| radius_at((step + 1) as f64 / QUANTILES as f64) * (1.0 + 1e-9));
        let fallen = threads::try_map(scenes.to_vec(), |scene| {
            stop.check().and_then(|()| self.fall(purposes, scene, &radius_at, &ceilings))
        })?;

        // Each image has a row, whose end is not used.
        let length = fallen.iter().map(Vec::len).max().unwrap_or_default();
        let dims = Dims::new(&[scenes.len(), length])?;
        let padded = || fallen.iter().flat_map(|own| (0..length).map(|slot| own.get(slot)));
        let argument = |axis: usize| {
            Array::new(dims.clone(), padded().map(|leaf| leaf.map_or(0.0, |leaf| leaf.disc[axis])).collect())
        };
        let shape = Shape::new(Kind::Circle, (0..3).map(argument).collect::<Result<_>>()?, Operands::new())?;
        let mut fills = padded().map(|leaf| leaf.map_or([0; 3], |leaf| leaf.color));
        let fill = Some(Ink::Colors(colors(dims.clone(), |_| fills.next().unwrap_or_default())?));
        let mask = Array::new(dims.clone(), padded().map(|leaf| leaf.is_some()).collect())?;

        let [width, height] = self.size;
        let background = colors(Dims::new(&[scenes.len()])?, |image| self.colors.choose(ground.of(scenes[image]), 0))?;
        let mut scene = Scene::new(Sheet { batch: Some(scenes.len()), background, ..Sheet::new(width, height) })?;
        scene.draw(shape, Paint { fill, mask, ..Paint::default() })?;
        Ok(scene)
    }

    /// The radius at a quantile.
    fn inverse_distribution(&self) -> impl Fn(f64) -> f64 + Sync + use<> {
        let ([smallest, largest], power) = (self.radius, 1.0 - self.exponent);
        let (low, high) = (smallest.powf(power), largest.powf(power));
        move |quantile| match power {
            0.0 => smallest * (largest / smallest).powf(quantile),
            // The default, for which a root is several times as quick as a power.
            -2.0 => (low + quantile * (high - low)).sqrt().recip(),
            _ => (low + quantile * (high - low)).powf(1.0 / power),
        }
    }

    /// The leaves that reach the image. `ceilings` has the largest radius in each stretch of quantiles.
    fn fall(
        &self,
        purposes: [Purpose; 4],
        scene: u64,
        radius_at: impl Fn(f64) -> f64,
        ceilings: &[f64; QUANTILES],
    ) -> Result<Vec<DeadLeaf>> {
        let ([across, down, radii, colors], margin) = (purposes.map(|purpose| purpose.of(scene)), self.radius[1]);
        let ([width, height], mut leaves) =
            (self.size.map(|side| side as f64), reserved_vec("the leaves", self.count)?);
        let mut near = [(0, [0.0; 4]); BLOCK];
        for first in (0..self.count).step_by(BLOCK) {
            // Without a branch, which would be guessed wrongly for many leaves.
            let mut kept = 0;
            for leaf in first..self.count.min(first + BLOCK) {
                let x = across.uniform(leaf) * (width + 2.0 * margin) - margin;
                let y = down.uniform(leaf) * (height + 2.0 * margin) - margin;
                let (beside, below) = (x - x.max(0.0).min(width), y - y.max(0.0).min(height));
                let (squared, quantile) = (beside * beside + below * below, radii.uniform(leaf));
                let ceiling = ceilings[(quantile * QUANTILES as f64) as i32 as usize];
                near[kept] = (leaf, [x, y, squared, quantile]);
                kept += usize::from(squared < ceiling * ceiling);
            }
            for &(leaf, [x, y, squared, quantile]) in &near[..kept] {
                let radius = radius_at(quantile);
                if squared < radius * radius {
                    leaves.push(DeadLeaf { disc: [x, y, radius], color: self.colors.choose(colors, leaf) });
                }
            }
        }
        leaves.shrink_to_fit();
        Ok(leaves)
    }
}
