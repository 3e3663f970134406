//! The draws that show in a pixel or in a part of one, from the top down.

use crate::base::color::Rgba;
use crate::base::tolerance::NEARLY_FULL;
use crate::records::Action;

/// The area of a draw, or of what its stroke holds, in one colour.
#[derive(Clone, Copy, Default)]
pub struct Coat {
    pub color: Rgba,
    /// The share of the cell that it covers. It does so evenly, unless it is a layer.
    pub coverage: f32,
    /// From 1, if it has edges in the cell.
    pub layer: i32,
}

#[derive(Clone, Copy)]
pub struct PixelDraw {
    pub action: Action,
    pub outer: Coat,
    pub held: Coat,
}

impl PixelDraw {
    #[inline]
    pub fn is_even(&self) -> bool {
        self.outer.layer == 0 && self.held.layer == 0
    }

    /// What it paints, spread evenly over the cell.
    #[inline]
    pub fn mean_color(&self) -> Rgba {
        let Self { outer, held, .. } = *self;
        let inner = if held.coverage < outer.coverage { held.coverage } else { outer.coverage };
        std::array::from_fn(|channel| outer.color[channel] * (outer.coverage - inner) + held.color[channel] * inner)
    }
}

/// Even draws in a row become one, if they are all blended in the normal way or all added.
#[derive(Default)]
pub struct DrawStack {
    pub draws: Vec<PixelDraw>,
    /// The share of the light that the even draws so far stop.
    pub hidden: f32,
    /// The colour of the last draw if it is such a row, which may be too long for f32.
    merged: [f64; 4],
}

impl DrawStack {
    #[inline]
    pub fn clear(&mut self) {
        self.draws.clear();
        self.hidden = 0.0;
    }

    /// Puts a draw under the others, and returns whether any further one could show.
    #[inline(always)]
    pub fn push(&mut self, draw: PixelDraw) -> bool {
        let action = if draw.action == Action::Cover { Action::Normal } else { draw.action };
        if !(draw.is_even() && matches!(action, Action::Normal | Action::Add)) {
            self.draws.push(PixelDraw { action, ..draw });
            return true;
        }
        let (own, is_normal) = (draw.mean_color(), action == Action::Normal);
        let above = self.draws.pop_if(|last| last.is_even() && last.action == action).map_or([0.0; 4], |_| self.merged);
        let shown = if is_normal { 1.0 - above[3] } else { 1.0 };
        self.merged = std::array::from_fn(|channel| above[channel] + f64::from(own[channel]) * shown);
        let mut color = self.merged.map(|value| value as f32);
        self.hidden += (1.0 - self.hidden) * own[3] * f32::from(is_normal);
        // What is left out counts as opaque, so that a pixel over an opaque draw stays so.
        let is_last = is_normal && color[3] >= 1.0 - NEARLY_FULL;
        color[3] = if is_last { 1.0 } else { color[3] };
        self.draws.push(PixelDraw { action, outer: Coat { color, coverage: 1.0, layer: 0 }, held: Coat::default() });
        !is_last
    }
}
