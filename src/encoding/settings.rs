//! What a draw's steps depend on, besides the draw.

use super::texture::Reductions;
use super::work_unit::View;
use crate::base::runtime::Stop;
use crate::geometry::edges::PathCache;
use crate::raster::records::Antialias;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub view: &'a View,
    pub antialias: Antialias,
    pub seamless: bool,
    pub linear_light: bool,
    pub stop: &'a Stop,
    pub paths: &'a PathCache,
    pub reductions: &'a Reductions,
}

impl Settings<'_> {
    /// Whether regions can stay edges and a tree. The classic kinds of coverage need the distance from each leaf.
    pub fn takes_edges(&self) -> bool {
        matches!(self.antialias, Antialias::Exact | Antialias::Off)
    }
}
