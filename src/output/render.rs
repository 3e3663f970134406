//! The jobs that an engine does for a scene: its picture, and its signed distance.

use std::ops::Range;

use crate::base::error::{Result, refuse};
use crate::base::format::{Channels, Format};
use crate::base::limits;
use crate::base::runtime::{Stop, threads};
use crate::encoding::{Content, DistanceField, Job, Target, View};
use crate::engine::Engine;
use crate::engine::gpu::{self, CudaBlock, CudaDevice};
use crate::geometry::edges::PathCache;
use crate::geometry::{Boolean, Geometry};
use crate::raster::records::Antialias;
use crate::scene::{Blend, Order, Scene};

/// How many images have their distance fields in memory at once, for each thread.
const FIELDS_AT_ONCE: usize = 32;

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

/// Fills `out`, which must have the size of the result.
pub fn picture(
    scene: &Scene,
    view: &View,
    options: Options,
    engine: Engine,
    stop: &Stop,
    out: &mut [u8],
) -> Result<()> {
    engine.render(&picture_job(scene, view, options, stop), out)
}

pub fn picture_for_cuda(
    scene: &Scene,
    view: &View,
    options: Options,
    device: CudaDevice,
    stop: &Stop,
) -> Result<CudaBlock> {
    gpu::render_for_cuda(device, &picture_job(scene, view, options, stop))
}

fn picture_job<'a>(scene: &'a Scene, view: &'a View, options: Options, stop: &'a Stop) -> Job<'a> {
    let Options { format, antialias, seamless } = options;
    let (images, linear_light) = (0..scene.sheet().images() as u32, scene.sheet().linear_light);
    Job {
        content: Content::draws(scene, Target::Colors),
        images,
        view,
        antialias,
        seamless,
        linear_light,
        format,
        stop,
        paths: PathCache::default(),
    }
}

/// Renders content whose grey is a plain number.
pub fn numbers(
    content: Content,
    images: Range<u32>,
    view: &View,
    antialias: Antialias,
    engine: Engine,
    stop: &Stop,
    out: &mut [f32],
) -> Result<()> {
    let job = Job {
        content,
        images,
        view,
        antialias,
        seamless: false,
        linear_light: false,
        format: Format::NUMBERS,
        stop,
        paths: PathCache::default(),
    };
    engine.render(&job, bytemuck::cast_slice_mut(out))
}

/// The signed distance from each pixel's centre to the boundary of all that is drawn.
pub fn distance(scene: &Scene, view: &View, engine: Engine, stop: &Stop, out: &mut [f32]) -> Result<()> {
    let (order, pixels) = (Order::new(scene), view.pixels().max(1));
    let together = FIELDS_AT_ONCE * threads::available();
    for (out, first) in out.chunks_mut(together * pixels).zip((0..).step_by(together)) {
        let images = first..first + (out.len() / pixels) as u32;
        let field = |image| DistanceField::new(&everything_drawn(scene, &order, image)?, view, stop);
        let fields = threads::try_map(images.clone().collect(), field)?;
        numbers(Content::Distances(&fields), images, view, Antialias::Exact, engine, stop, out)?;
        for (image, _) in out.chunks_mut(pixels).zip(&fields).filter(|(_, field)| field.is_empty()) {
            image.fill(f32::INFINITY);
        }
    }
    Ok(())
}

fn everything_drawn<'a>(scene: &'a Scene, order: &Order, image: u32) -> Result<Geometry<'a>> {
    let joined = |operation, mut operands: Vec<Geometry<'a>>| match operands.len() {
        0 | 1 => operands.pop().unwrap_or(Geometry::Empty),
        _ => Geometry::Boolean(operation, operands),
    };
    let (mut operation, mut operands, mut depth) = (Boolean::Union, Vec::new(), 0);
    for run in order.stacked(image..image + 1) {
        let call = &scene.calls()[run.call as usize];
        let own = if call.paint.blend == Blend::Erase { Boolean::Subtract } else { Boolean::Union };
        for element in
            run.elements.map(|element| element as usize).filter(|&e| call.paint.label.is_some() && call.is_used(e))
        {
            if own != operation {
                (operands, operation, depth) = (vec![joined(operation, operands)], own, depth + 1);
            }
            operands.push(call.painted_region(element));
            if depth > limits::DEPTH || operands.len() as u64 > limits::TREE_SIZE {
                refuse!(
                    "distance takes up to the limits of {} draws in an image, and {} changes between drawing and erasing",
                    limits::TREE_SIZE,
                    limits::DEPTH
                );
            }
        }
    }
    Ok(joined(operation, operands))
}
