//! The jobs that an engine does for a scene: its picture, its maps and masks, and its signed distance.

use std::ops::Range;

use crate::base::error::{Result, refuse};
use crate::base::format::{Channels, Format};
use crate::base::runtime::Stop;
use crate::encoding::{Content, Job, Region, SceneDistances, Target, View};
use crate::engine::Engine;
use crate::engine::gpu::{self, CudaBlock, CudaDevice};
use crate::geometry::edges::PathCache;
use crate::raster::records::Antialias;
use crate::scene::Scene;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub format: Format,
    pub antialias: Antialias,
    pub seamless: bool,
}

impl Options {
    pub const DEFAULT: Self = Self { format: Format::RGBA8, antialias: Antialias::Exact, seamless: false };

    pub fn check(&self, scene: &Scene) -> Result<()> {
        if self.seamless && self.antialias != Antialias::Exact {
            refuse!("seamless=True needs antialias=\"exact\"");
        }
        let drops_alpha = matches!(self.format.channels, Channels::Rgb | Channels::Gray) && !self.format.premultiplied;
        if drops_alpha && (!scene.is_opaque() || scene.erases()) {
            refuse!(
                "channels=\"rgb\" and \"gray\" need an opaque picture, but {}; \
                 pass premultiplied=True for the picture over black",
                if scene.is_opaque() { "a draw erases" } else { "this canvas has no opaque background" }
            );
        }
        Ok(())
    }
}

/// About what a job costs, where a small disc is 1. A draw might cover the whole view.
pub fn work(scene: &Scene, view: &View) -> u64 {
    scene.work().saturating_add(scene.draw_count().saturating_mul(view.pixels() as u64) >> 16)
}

/// Where a result goes, and what renders it.
pub enum Sink<'a> {
    /// It must have the size of the result.
    Host(Engine, &'a mut [u8]),
    Cuda(CudaDevice, &'a mut Option<CudaBlock>),
}

impl Sink<'_> {
    fn fill(self, job: &Job) -> Result<()> {
        match self {
            Self::Host(engine, out) => engine.render(job, out),
            Self::Cuda(device, out) => gpu::render_for_cuda(device, job).map(|block| *out = Some(block)),
        }
    }
}

fn images(scene: &Scene) -> Range<u32> {
    0..scene.sheet().images() as u32
}

/// A job whose grey is a plain number.
fn numbers_job<'a>(content: Content<'a>, images: Range<u32>, view: &'a View, stop: &'a Stop) -> Job<'a> {
    let (antialias, format, paths) = (Antialias::Exact, Format::NUMBERS, PathCache::default());
    Job {
        content,
        images,
        view,
        antialias,
        seamless: false,
        linear_light: false,
        format,
        stop,
        paths,
        reductions: Default::default(),
    }
}

pub fn picture(scene: &Scene, view: &View, options: Options, stop: &Stop, sink: Sink) -> Result<()> {
    let (Options { format, antialias, seamless }, linear_light) = (options, scene.sheet().linear_light);
    let plain = numbers_job(Content::draws(scene, Target::Colors), images(scene), view, stop);
    sink.fill(&Job { antialias, seamless, linear_light, format, ..plain })
}

/// The integer that `target` gives to what is on top at each pixel's centre.
pub fn map(scene: &Scene, target: Target, view: &View, stop: &Stop, sink: Sink) -> Result<()> {
    let plain = numbers_job(Content::draws(scene, target), images(scene), view, stop);
    sink.fill(&Job { antialias: Antialias::Off, format: Format::INTEGERS, ..plain })
}

/// An image with the coverage of each region.
pub fn masks(regions: &[Region], view: &View, stop: &Stop, sink: Sink) -> Result<()> {
    sink.fill(&numbers_job(Content::Outlines(regions), 0..regions.len() as u32, view, stop))
}

/// The signed distance from each pixel's centre to the boundary of all that is drawn.
pub fn distance(scene: &Scene, view: &View, stop: &Stop, sink: Sink) -> Result<()> {
    sink.fill(&numbers_job(Content::Distances(SceneDistances::new(scene)), images(scene), view, stop))
}
