//! The scenes of `RandomShapes`.

use std::f64::consts::TAU;

use kurbo::Point;

use super::palette::{Palette, Rgb, contrast};
use super::placement::{Circumcircle, Composition, Rules};
use super::random::Purpose;
use crate::base::error::{Error, Result, refuse};
use crate::base::runtime::{Stop, threads};

/// About how many shapes go to a thread at a time.
const SHAPES_AT_ONCE: usize = 512;

pub struct ShapeRecipe {
    pub seed: u64,
    pub rules: Rules,
    /// The minimum and the maximum.
    pub count: [usize; 2],
    /// For each kind, its area at radius 1.
    pub unit_areas: Vec<f64>,
    pub colors: Palette,
    pub background: Palette,
}

/// Its scene's index, its slot from the top, its kind, x, y, radius, angle, red, green and blue.
pub type ShapeRow = [f64; 10];

impl ShapeRecipe {
    /// Each scene's background, and a row for each shape.
    pub fn choose(&self, scenes: &[u64], stop: &Stop) -> Result<(Vec<Rgb>, Vec<ShapeRow>)> {
        let together = SHAPES_AT_ONCE.div_ceil(self.count[1].max(1));
        let some = scenes.chunks(together).zip((0..).step_by(together)).collect();
        // In order, so that an error names the first scene that has one.
        let found = threads::map(some, |(scenes, first)| self.choose_some(scenes, first, stop));
        let (backgrounds, rows): (Vec<_>, Vec<_>) = found.into_iter().collect::<Result<_>>()?;
        Ok((backgrounds.concat(), rows.concat()))
    }

    fn choose_some(&self, scenes: &[u64], first: usize, stop: &Stop) -> Result<(Vec<Rgb>, Vec<ShapeRow>)> {
        let Self { seed, ref rules, count: [fewest, most], .. } = *self;
        let purposes = ["background", "count", "kind", "color", "radius", "angle"].map(|name| Purpose::new(seed, name));
        let (mut backgrounds, mut rows, mut turns) = (Vec::new(), Vec::new(), Vec::new());
        let stands_out = |a: Rgb, b: Rgb| contrast(a, b) >= rules.min_contrast;
        for (index, &scene) in (first..).zip(scenes) {
            let [background, count, kind, color, radius, angle] = purposes.map(|purpose| purpose.of(scene));
            let has_color = |behind| self.colors.sure_candidates().iter().any(|&color| stands_out(color, behind));
            let no_contrast = || {
                Error::Value(
                    "no colour in colors differs from the background by at least min_contrast; lower min_contrast, or \
                     change colors or background"
                        .into(),
                )
            };
            let background = self.background.choose_allowed(background, 0, has_color).ok_or_else(no_contrast)?;
            let mut spots = |turn: usize| {
                turns.extend((turns.len()..=turn).map(|turn| Purpose::new(seed, &format!("spots {turn}"))));
                turns[turn].of(scene)
            };
            let mut arrangement = Composition::new(rules);
            for slot in 0..fewest + count.below(most - fewest + 1, 0) {
                stop.check()?;
                let (kind, [smallest, largest]) = (kind.below(self.unit_areas.len(), slot), rules.radius);
                let fill = self.colors.choose_allowed(color, slot, |color| stands_out(color, background));
                let disc = Circumcircle {
                    centre: Point::ZERO,
                    radius: smallest + (largest - smallest) * radius.uniform(slot),
                    unit_area: self.unit_areas[kind],
                    fill: fill.ok_or_else(no_contrast)?,
                };
                let Some(Circumcircle { centre: Point { x, y }, radius, fill, .. }) =
                    arrangement.place(disc, &mut spots)
                else {
                    if slot < fewest {
                        refuse!(
                            "scene {scene} has no room for {fewest} shapes; reduce count, radius or min_visible, pass \
                             overlap=True, or increase size"
                        );
                    }
                    break;
                };
                let ([r, g, b], angle) = (fill.map(f64::from), TAU * angle.uniform(slot));
                rows.push([index as f64, slot as f64, kind as f64, x, y, radius, angle, r, g, b]);
            }
            backgrounds.push(background);
        }
        Ok((backgrounds, rows))
    }
}
