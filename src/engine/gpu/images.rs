//! What the shaders know of each image of a work unit.

use crate::base::color::Rgba;
use crate::encoding::{Job, WorkUnit};

pub struct Images {
    /// The first of the shaders' paints: each image's background, and then any flags.
    pub paints: Vec<Rgba>,
    /// Where those flags start, which tell the images that have textures. It is 0 if all or none have.
    pub first_textured: u32,
    /// The variants of shading that are needed. Code for textures would slow the images that have none.
    pub textured: &'static [bool],
}

impl Images {
    pub fn new(job: &Job, unit: &WorkUnit) -> Self {
        let mut paints: Vec<_> = unit.images.clone().map(|image| job.background(image)).collect();
        let flags: Vec<_> = unit.images.clone().map(|image| job.has_textures(image)).collect();
        if !(flags.contains(&false) && flags.contains(&true)) {
            return Self { paints, first_textured: 0, textured: if flags[0] { &[true] } else { &[false] } };
        }
        paints.extend(flags.iter().map(|&flag| [f32::from(flag); 4]));
        Self { paints, first_textured: flags.len() as u32, textured: &[false, true] }
    }
}
