//! Placing shapes so that enough of each shows.
//!
//! A part of a shape is lost if another hides it, or if it lies over one of too similar a colour. Shapes go in from the
//! top down, and what each loses is bounded by the overlap of the discs round them.

use kurbo::Point;

use super::palette::{Rgb, contrast};
use super::random::Sequence;

const SPOTS_PER_TURN: usize = 4;
/// After this many turns in a row without room, a scene is full.
const MAX_FAILURES: usize = 96;
/// After each such turn, a shape keeps this share of its radius above the minimum.
const SHRINKING: f64 = 0.85;

pub struct Rules {
    pub size: [f64; 2],
    /// The minimum and the maximum.
    pub radius: [f64; 2],
    pub min_visible: f64,
    pub min_contrast: f64,
}

#[derive(Clone, Copy)]
pub struct Circumcircle {
    pub centre: Point,
    pub radius: f64,
    /// Of the shape in it, at radius 1.
    pub unit_area: f64,
    pub fill: Rgb,
}

/// The shapes of one scene that have found room, from the top down.
pub struct Composition<'a> {
    rules: &'a Rules,
    /// Each with the area that it may yet lose.
    placed: Vec<(Circumcircle, f64)>,
    turn: usize,
}

/// Of two discs that overlap, with radii `a` and `b`: the sum of two circular segments.
fn shared_area(a: f64, b: f64, distance: f64) -> f64 {
    let distance = distance.max(1e-12);
    let segment = |own: f64, other: f64| {
        let cosine = ((distance * distance + (own - other) * (a + b)) / (2.0 * distance * own)).clamp(-1.0, 1.0);
        own * own * (cosine.acos() - cosine * (1.0 - cosine * cosine).sqrt())
    };
    segment(a, b) + segment(b, a)
}

impl<'a> Composition<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, placed: Vec::new(), turn: 0 }
    }

    /// Finds a centre for a disc, and shrinks it if need be. `spots` has the numbers for each turn of the scene.
    pub fn place(&mut self, mut disc: Circumcircle, mut spots: impl FnMut(usize) -> Sequence) -> Option<Circumcircle> {
        let Rules { size: [width, height], radius: [smallest, _], .. } = *self.rules;
        for _ in 0..MAX_FAILURES {
            let random = spots(self.turn);
            self.turn += 1;
            for spot in 0..SPOTS_PER_TURN {
                let along = |side: f64, position| disc.radius + random.uniform(position) * (side - 2.0 * disc.radius);
                disc.centre = Point::new(along(width, spot), along(height, SPOTS_PER_TURN + spot));
                if self.add(disc).is_some() {
                    return Some(disc);
                }
            }
            disc.radius = smallest + (disc.radius - smallest) * SHRINKING;
        }
        None
    }

    /// Puts a disc under the others, unless it or one of them would lose too much.
    fn add(&mut self, new: Circumcircle) -> Option<()> {
        let Rules { min_visible, min_contrast, .. } = *self.rules;
        let (mut hidden, mut blended) = (0.0, Vec::new());
        for (index, &(upper, spare)) in self.placed.iter().enumerate().take_while(|_| min_visible > 0.0) {
            let (squared, reach) = (new.centre.distance_squared(upper.centre), new.radius + upper.radius);
            if squared < reach * reach {
                let shared = shared_area(new.radius, upper.radius, squared.sqrt());
                let shared = shared.min(upper.unit_area * (upper.radius * upper.radius));
                hidden += shared;
                if contrast(new.fill, upper.fill) < min_contrast {
                    blended.push((shared <= spare).then_some((index, shared))?);
                }
            }
        }
        let spare = (1.0 - min_visible) * new.unit_area * (new.radius * new.radius) - hidden;
        (spare >= 0.0).then(|| {
            blended.into_iter().for_each(|(index, shared)| self.placed[index].1 -= shared);
            self.placed.push((new, spare));
        })
    }
}
