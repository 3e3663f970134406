//! One render: what is to be encoded, and how.

use std::ops::Range;

use crate::base::array::Array;
use crate::base::color::{Rgba, working};
use crate::base::error::Result;
use crate::base::format::Format;
use crate::base::runtime::Stop;
use crate::encoding::blur::specks::Specks;
use crate::encoding::frame::{Part, Reductions, Settings, View, WorkUnit};
use crate::encoding::lower::{Region, steps};
use crate::encoding::route::{Draws, Target};
use crate::encoding::tile::SceneDistances;
use crate::geometry::PathCache;
use crate::raster::convolve::Sampling;
use crate::records::{Antialias, Seamless};
use crate::scene::{Picture, Run, Scene};

/// See [`Scene::work`].
const HUGE_WORK: u64 = 50_000;

pub struct Job<'a> {
    pub content: Content<'a>,
    pub images: Range<u32>,
    pub view: &'a View,
    pub antialias: Antialias,
    pub seamless: Seamless,
    pub linear_light: bool,
    pub blur: Option<&'a Blur<'a>>,
    pub format: Format,
    pub stop: &'a Stop,
    pub paths: PathCache,
    pub reductions: Reductions,
}

pub enum Content<'a> {
    Draws(Draws<'a>),
    /// A run's elements are strips of tiles.
    Distances(SceneDistances<'a>),
    /// One outline for each image, in pixels, to be painted white.
    Outlines(&'a [Region]),
}

impl<'a> Content<'a> {
    pub fn draws(scene: &'a Scene, target: Target<'a>) -> Result<Self> {
        Draws::new(scene, target, &[]).map(Self::Draws)
    }

    /// For the cells of a blur. `specks` has those of each image.
    pub fn cells(scene: &'a Scene, specks: &'a [Specks]) -> Result<Self> {
        Draws::new(scene, Target::Colors, specks).map(Self::Draws)
    }
}

impl Job<'_> {
    pub fn result_bytes(&self) -> usize {
        self.images.len() * self.view.pixels() * self.format.pixel_bytes()
    }

    #[inline]
    pub(super) fn settings(&self) -> Settings<'_> {
        let Self { view, antialias, seamless, linear_light, stop, ref paths, ref reductions, .. } = *self;
        Settings { view, antialias, seamless, linear_light, stop, paths, reductions }
    }

    /// The job that paints the cells of its layers.
    pub fn for_layers(&self) -> Job<'_> {
        Job {
            content: Content::Outlines(&[]),
            images: 0..1,
            antialias: Antialias::Exact,
            seamless: Seamless::Never,
            blur: None,
            paths: PathCache::default(),
            reductions: Reductions::default(),
            ..*self
        }
    }

    pub fn sampling(&self, image: u32) -> Option<Sampling> {
        self.blur?.samplings[image as usize]
    }

    /// Whether so many colours may be blended into one pixel of an image.
    pub fn has_more_draws_than(&self, count: usize, image: u32) -> bool {
        matches!(&self.content, Content::Draws(draws @ Draws { target: Target::Colors, .. })
            if draws.order.has_more_than(count, image))
    }

    /// The memory of all the stacks that it may show.
    pub fn texture_bytes(&self) -> usize {
        if let Content::Draws(draws) = &self.content { draws.texture_bytes } else { 0 }
    }

    /// Whether the engine cannot keep all the textures. Each draw then takes only the texels that it shows.
    fn crops_textures(&self, unit: &WorkUnit) -> bool {
        self.texture_bytes() > unit.resident_bytes / 8 * 7
    }

    /// No image has more draws.
    pub fn most_draws(&self) -> usize {
        if let Content::Draws(draws) = &self.content { draws.order.most_draws } else { 1 }
    }

    /// Whether one draw takes so long to encode that no wait for the GPU counts beside it.
    pub fn has_huge_draw(&self) -> bool {
        matches!(&self.content, Content::Draws(draws) if draws.scene.calls().iter().any(|call| call.work > HUGE_WORK))
    }

    /// The bytes of residents past which a draw list for these tiles takes no more draws.
    pub(super) fn resident_budget(&self, area: &WorkUnit) -> usize {
        // A seamless tile should be in one list.
        let is_divisible = self.seamless == Seamless::Never || area.tiles() > 1;
        if self.crops_textures(area) && is_divisible { area.resident_bytes / 16 } else { area.resident_bytes }
    }

    /// Encodes from the front of `run` until the part has `bytes`, and leaves the rest of it. `area` is in `unit`.
    pub(super) fn encode(
        &self,
        run: &mut Run,
        [unit, area]: [&WorkUnit; 2],
        bytes: usize,
        part: &mut Part,
    ) -> Result<()> {
        let (settings, grid) = (&self.settings(), &unit.grid(run.image).part(area.tile_rows(), area.tile_columns()));
        part.set_limits(bytes, self.resident_budget(area));
        match &self.content {
            Content::Draws(draws) => draws.encode(settings, run, grid, self.crops_textures(unit), part)?,
            Content::Distances(all) => {
                while !part.is_full()
                    && let Some(strip) = run.elements.next()
                {
                    self.stop.check()?;
                    let (strip, height) = (strip as i32, SceneDistances::strip_rows(self.view));
                    let rows = grid.rows.start.max(strip * height)..grid.rows.end.min((strip + 1) * height);
                    steps::encode_distances(settings, &*all.of(settings, run.image)?, rows, grid, part);
                }
            }
            Content::Outlines(regions) => {
                if !part.is_full() && run.elements.next().is_some() {
                    steps::encode_number(settings, &regions[(run.image - self.images.start) as usize], 1.0, grid, part);
                }
            }
        }
        // A draw that saw the request may have left out tiles.
        self.stop.check()
    }

    /// The premultiplied colour that an image starts from, unless it starts from a picture.
    pub fn background(&self, image: u32) -> Rgba {
        let scene = match &self.content {
            Content::Draws(Draws { scene, target: Target::Colors, .. }) => scene,
            Content::Draws(Draws { target: Target::Labels(_), .. }) => return [-1.0, -1.0, -1.0, 1.0],
            _ => return [0.0; 4],
        };
        let colors = scene.sheet().background.rgba.values();
        working(colors[if colors.len() == 1 { 0 } else { image as usize }], 1.0, self.linear_light)
    }

    /// The picture that images start from, with its width and height.
    pub fn picture(&self) -> Option<(&Picture, [usize; 2])> {
        let Content::Draws(Draws { scene, target: Target::Colors, .. }) = &self.content else { return None };
        Some((scene.sheet().picture.as_deref()?, [scene.sheet().width, scene.sheet().height]))
    }
}

pub struct Blur<'a> {
    /// In pixels: one for all images, or one for each.
    pub sigmas: &'a Array<f64>,
    /// From [`samplings`](super::windows::samplings).
    pub samplings: Vec<Option<Sampling>>,
    /// For each sampling in use, the job in those cells.
    pub sharp: Vec<Job<'a>>,
}
