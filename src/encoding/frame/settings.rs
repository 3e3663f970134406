//! What a draw's steps depend on, besides the draw.

use super::reductions::Reductions;
use super::work_unit::View;
use crate::base::runtime::Stop;
use crate::geometry::{Builder, PathCache};
use crate::records::{Antialias, Seamless};

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub view: &'a View,
    pub antialias: Antialias,
    pub seamless: Seamless,
    pub linear_light: bool,
    pub stop: &'a Stop,
    pub paths: &'a PathCache,
    pub reductions: &'a Reductions,
}

impl<'a> Settings<'a> {
    /// What turns geometry into edges that are right all over the view.
    #[inline]
    pub fn builder(&self) -> Builder<'a> {
        Builder::new(self.view.clip(), self.paths, self.stop).for_centres(self.antialias == Antialias::Off)
    }

    /// Whether regions can stay edges and a tree. The classic kinds of coverage need the distance from each leaf.
    pub fn takes_edges(&self) -> bool {
        matches!(self.antialias, Antialias::Exact | Antialias::Off)
    }
}
