//! The scenes of `RandomShapes`.

use std::f64::consts::TAU;

use kurbo::Point;

use super::palette::{Palette, Rgb, contrast};
use super::placement::{Circumcircle, Composition, Rules};
use super::random::Purpose;
use crate::base::error::{Result, refuse};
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
    /// Each scene's background, and a row for each shape. Colours without contrast are refused even for no scenes.
    pub fn choose(&self, scenes: &[u64], stop: &Stop) -> Result<(Vec<Rgb>, Vec<ShapeRow>)> {
        self.check_contrast()?;
        let together = SHAPES_AT_ONCE.div_ceil(self.count[1].max(1));
        let some = scenes.chunks(together).zip((0..).step_by(together)).collect();
        // In order, so that an error names the first scene that has one.
        let found = threads::map(some, |(scenes, first)| self.choose_some(scenes, first, stop));
        let (backgrounds, rows): (Vec<_>, Vec<_>) = found.into_iter().collect::<Result<_>>()?;
        Ok((backgrounds.concat(), rows.concat()))
    }

    fn stands_out(&self, color: Rgb, background: Rgb) -> bool {
        contrast(color, background) >= self.rules.min_contrast
    }

    fn is_usable_background(&self, background: Rgb) -> bool {
        self.colors.sure_candidates().iter().any(|&color| self.stands_out(color, background))
    }

    /// Every listed background must be usable. For random ones, either black or white will do.
    fn check_contrast(&self) -> Result<()> {
        let candidates = self.background.sure_candidates();
        if self.background.0.is_empty() && candidates.iter().any(|&color| self.is_usable_background(color)) {
            return Ok(());
        }
        if let Some(unusable) = candidates.iter().find(|&&color| !self.is_usable_background(color)) {
            refuse!(
                "no colour in colors differs enough in brightness from the background {unusable:?} for \
                 min_contrast={}; change the colours or lower min_contrast",
                self.rules.min_contrast
            );
        }
        Ok(())
    }

    fn choose_some(&self, scenes: &[u64], first: usize, stop: &Stop) -> Result<(Vec<Rgb>, Vec<ShapeRow>)> {
        let Self { seed, ref rules, count: [fewest, most], .. } = *self;
        let purposes = ["background", "count", "kind", "color", "radius", "angle"].map(|name| Purpose::new(seed, name));
        let (mut backgrounds, mut rows, mut turns) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &scene) in (first..).zip(scenes) {
            let [background, count, kind, color, radius, angle] = purposes.map(|purpose| purpose.of(scene));
            let background = self.background.choose_allowed(background, 0, |color| self.is_usable_background(color));
            let background = background.expect("the contrast was checked");
            let mut spots = |turn: usize| {
                turns.extend((turns.len()..=turn).map(|turn| Purpose::new(seed, &format!("spots {turn}"))));
                turns[turn].of(scene)
            };
            let mut arrangement = Composition::new(rules);
            for slot in 0..fewest + count.below(most - fewest + 1, 0) {
                stop.check()?;
                let (kind, [smallest, largest]) = (kind.below(self.unit_areas.len(), slot), rules.radius);
                let fill = self.colors.choose_allowed(color, slot, |color| self.stands_out(color, background));
                let disc = Circumcircle {
                    centre: Point::ZERO,
                    radius: smallest + (largest - smallest) * radius.uniform(slot),
                    unit_area: self.unit_areas[kind],
                    fill: fill.expect("the background is usable"),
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
