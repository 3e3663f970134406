//! The jobs that an engine does for a scene: its picture, its maps and masks, and its signed distance.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::base::array::Array;
use crate::base::error::{Result, refuse};
use crate::base::format::{Channels, Format};
use crate::base::limits;
use crate::base::rule::{Rule, number};
use crate::base::runtime::Stop;
use crate::encoding::{Blur, Content, Job, Region, SceneDistances, Target, View, specks, windows};
use crate::engine::Engine;
use crate::engine::gpu::{self, CudaBlock, CudaDevice};
use crate::geometry::PathCache;
use crate::raster::convolve::Sampling;
use crate::records::{Antialias, Seamless};
use crate::scene::{Blend, Scene};

#[derive(Debug, Clone)]
pub struct Options {
    pub format: Format,
    pub antialias: Antialias,
    pub seamless: Seamless,
    /// In the result's pixels: one for all images, or one for each.
    pub blur: Array<f64>,
}

impl Options {
    pub const DEFAULT: Self =
        Self { format: Format::RGBA8, antialias: Antialias::Exact, seamless: Seamless::Auto, blur: Array::Scalar(0.0) };

    pub fn check(&self, scene: &Scene) -> Result<()> {
        if self.seamless == Seamless::Always && self.antialias != Antialias::Exact {
            refuse!("seamless=True needs antialias=\"exact\"");
        }
        self.check_blur(scene.sheet().batch)?;
        let drops_alpha = matches!(self.format.channels, Channels::Rgb | Channels::Gray) && !self.format.premultiplied;
        if drops_alpha && (!scene.is_opaque() || scene.erases()) {
            refuse!(
                "channels=\"rgb\" and \"gray\" need an opaque image, but {}; use channels=\"rgba\", or pass \
                 premultiplied=True to get the image over black",
                if scene.is_opaque() { "a draw has blend=\"erase\"" } else { "this canvas has no opaque background" }
            );
        }
        Ok(())
    }

    fn check_blur(&self, batch: Option<usize>) -> Result<()> {
        let dims = self.blur.dims();
        match (dims.axes(), batch) {
            ([], _) => {}
            (&[count, ..], Some(images)) if count == dims.count() && (count == 1 || count == images) => {}
            (_, None) => refuse!("blur must be one number, not an array of shape {dims}"),
            (_, Some(images)) => {
                refuse!("blur must be one number or one for each of {images} images, not an array of shape {dims}")
            }
        }
        Rule::SIZE.check_all("blur", &self.blur)?;
        if let Some(at) = self.blur.values().iter().position(|&sigma| sigma > limits::BLUR) {
            refuse!(
                "{} must be at most the limit of {} pixels, not {}",
                dims.label("blur", at),
                limits::BLUR,
                number(self.blur.values()[at])
            );
        }
        if self.antialias != Antialias::Exact && self.blur.values().iter().any(|&sigma| sigma > 0.0) {
            refuse!("blur needs antialias=\"exact\"");
        }
        Ok(())
    }

    /// About how many times as many tiles are painted as the view has.
    pub fn oversampling(&self, view: &View) -> u64 {
        let cost =
            |sigma| windows::cost((sigma > 0.0).then(|| Sampling::of(sigma, 0.0)), view.columns.len(), view.rows.len());
        self.blur.values().first().map_or(1, |&sigma| cost(sigma).div_ceil(cost(0.0).max(1)).max(1) as u64)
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
        seamless: Seamless::Never,
        linear_light: false,
        blur: None,
        format,
        stop,
        paths,
        reductions: Default::default(),
    }
}

pub fn picture(scene: &Scene, view: &View, options: &Options, stop: &Stop, sink: Sink) -> Result<()> {
    let (&Options { format, antialias, seamless, ref blur }, linear_light) = (options, scene.sheet().linear_light);
    // Sums on an opaque background are the average as they are.
    let is_sum = scene.is_opaque() && scene.calls().iter().all(|call| call.paint.blend == Blend::Add);
    let seamless = if is_sum || antialias != Antialias::Exact { Seamless::Never } else { seamless };
    let samplings = windows::samplings(scene, view, blur, stop)?;
    let in_use: FxHashSet<_> = samplings.iter().flatten().collect();
    let views: Vec<_> = in_use.into_iter().map(|&sampling| view.sampled([sampling; 2])).collect();
    let specks = specks::find(scene, view, &samplings, stop)?;
    let job = |content, view| Job {
        antialias,
        seamless,
        linear_light,
        format,
        ..numbers_job(content, images(scene), view, stop)
    };
    let sharp = views.iter().map(|view| Ok(job(Content::cells(scene, &specks)?, view))).collect::<Result<_>>()?;
    let blur = Blur { sigmas: blur, samplings, sharp };
    sink.fill(&Job {
        blur: Some(&blur).filter(|_| !views.is_empty()),
        ..job(Content::draws(scene, Target::Colors)?, view)
    })
}

/// The integer that `target` gives to what is on top at each pixel's centre.
pub fn map(scene: &Scene, target: Target, view: &View, stop: &Stop, sink: Sink) -> Result<()> {
    let plain = numbers_job(Content::draws(scene, target)?, images(scene), view, stop);
    sink.fill(&Job { antialias: Antialias::Off, format: Format::INTEGERS, ..plain })
}

/// An image with the coverage of each region.
pub fn masks(regions: &[Region], view: &View, stop: &Stop, sink: Sink) -> Result<()> {
    sink.fill(&numbers_job(Content::Outlines(regions), 0..regions.len() as u32, view, stop))
}

/// The signed distance from each pixel's centre to the boundary of all that is drawn.
pub fn distance(scene: &Scene, view: &View, stop: &Stop, sink: Sink) -> Result<()> {
    sink.fill(&numbers_job(Content::Distances(SceneDistances::new(scene)?), images(scene), view, stop))
}
