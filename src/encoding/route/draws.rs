//! Goes through a scene's draws, and chooses the way in which each is encoded.

use std::ops::Range;

use kurbo::Rect;

use super::periodic::{self, PeriodicCopy};
use super::plan::CallPlan;
use super::reach::rough_bounds;
use crate::base::array::Array;
use crate::base::error::Result;
use crate::base::runtime::{Memo, collected};
use crate::encoding::blur::blurred;
use crate::encoding::blur::specks::{self, Specks};
use crate::encoding::frame::{Grid, Part, Route, Settings};
use crate::encoding::lower::{Clipper, Clips, Region, Regions, direct, layer, steps};
use crate::encoding::paint::ink::Draw;
use crate::geometry::{Boolean, Csg};
use crate::records::{Antialias, TILE};
use crate::scene::{Call, Objects, Order, Run, Scene};

/// The most memory that goes to outlines which are needed again.
const CACHE_BYTES: usize = 192 << 20;
/// And to their tiles.
const TILES_BYTES: usize = 64 << 20;
/// From this work on, a draw's regions are worth keeping.
const WORTH_KEEPING: u64 = 256;
/// Below this work, making a draw's edges takes little longer than finding that it is out of view.
const WORTH_BOUNDING: u64 = 4096;

/// What the pixels of a scene stand for.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Colors,
    /// The id of the object on top. Draws that annotations do not see are left out.
    Ids(&'a Objects),
    /// Its label, in the same way.
    Labels(&'a Objects),
}

impl Target<'_> {
    fn is_map(self) -> bool {
        !matches!(self, Self::Colors)
    }

    #[inline(always)]
    fn shows(self, call: &Call, element: usize) -> bool {
        if self.is_map() { call.is_annotated(element) } else { call.is_used(element) }
    }

    /// What a draw paints on a map.
    #[inline]
    fn number(self, run: &Run, element: usize) -> Option<f32> {
        match self {
            Self::Colors => None,
            Self::Ids(objects) => Some(objects.id(run.image, run.call, element as u32) as f32),
            Self::Labels(objects) => {
                Some(objects.label(run.image, objects.id(run.image, run.call, element as u32)) as f32)
            }
        }
    }
}

pub struct Draws<'a> {
    pub scene: &'a Scene,
    pub order: Order<'a>,
    pub target: Target<'a>,
    pub texture_bytes: usize,
    /// One for each call.
    plans: Vec<CallPlan>,
    /// For each image, if the picture is blurred.
    specks: &'a [Specks],
    cache: Memo<RegionKey, Regions, CACHE_BYTES>,
    /// The same in the tiles of a work unit, by their columns and rows.
    tiles: Memo<(RegionKey, [Range<i32>; 2]), Regions, TILES_BYTES>,
    clips: Clips,
}

/// A call, the elements of its shape and its clip, its stroke width, feather and blur, and which copies it stands for.
type RegionKey = (u32, [usize; 2], [u64; 3], [u64; 3]);

impl<'a> Draws<'a> {
    pub fn new(scene: &'a Scene, target: Target<'a>, specks: &'a [Specks]) -> Result<Self> {
        let (order, texture_bytes) = (Order::new(scene)?, if target.is_map() { 0 } else { scene.texture_bytes() });
        let plans = collected("the calls", scene.calls().iter().map(|call| CallPlan::new(call, target.is_map())))?;
        Ok(Self {
            scene,
            order,
            target,
            texture_bytes,
            plans,
            specks,
            cache: Memo::default(),
            tiles: Memo::default(),
            clips: Clips::default(),
        })
    }

    pub fn call(&self, run: &Run) -> &Call {
        &self.scene.calls()[run.call as usize]
    }

    /// Encodes from the front of `run` until the part is full. With `crops`, a draw takes only the texels that it shows.
    pub fn encode(&self, settings: &Settings, run: &mut Run, grid: &Grid, crops: bool, part: &mut Part) -> Result<()> {
        let (call, plan) = (self.call(run), self.plans[run.call as usize]);
        if self.target.is_map() && !plan.is_labelled {
            run.elements = 0..0;
        }
        let (crops, wraps) = (crops && plan.has_textures, settings.view.tiling().wraps());
        let specks = self.specks.get(run.image as usize).filter(|specks| !specks.is_empty());
        if plan.is_whole && !crops && !wraps && specks.is_none() {
            return self.encode_whole(settings, run, grid, part);
        }
        let may_be_cut_out = self.target.is_map() && call.may_be_cut_out();
        let mut clipper = Clipper::new(&self.clips, settings.view);
        while !part.is_full()
            && let Some(element) = run.elements.next().map(|element| element as usize)
        {
            settings.stop.check()?;
            if !self.target.shows(call, element) {
                continue;
            }
            let number = self.target.number(run, element);
            if may_be_cut_out && let Some(region) = call.cut_out(element)? {
                let (view, builder) = (settings.view, settings.builder());
                let region = view.tiling().repeated(region)?;
                let clip = clipper.near(call, element, region.rough_bounds(view.to_pixels), &builder)?;
                let csg = Csg::boolean(Boolean::Intersect, [builder.region(&region, view.to_pixels)?, clip]);
                steps::encode_number(settings, &Region::exact(view, csg), number.unwrap_or_default(), grid, part);
                continue;
            }
            let is_speck = specks.is_some_and(|specks| specks.contains(&(run.call, element as u32)));
            let mut encode = |PeriodicCopy { call, view, window: own }: PeriodicCopy| {
                let (moved, bounds) = (&Settings { view, ..*settings }, || rough_bounds(view, call, element));
                let window = crops.then(|| bounds().unwrap_or_default().intersect(grid.rect()));
                let draw = Draw { call, element, number, window, clip: None };
                if call.paint.clip.is_some() || own.is_some() {
                    let clip = periodic::within(clipper.near(call, element, bounds(), &settings.builder())?, own);
                    match clip.as_constant() {
                        Some(true) => {}
                        Some(false) => return Ok(()),
                        None => {
                            return self.encode_draw(moved, run.call, &Draw { clip: Some(&clip), ..draw }, grid, part);
                        }
                    }
                }
                if is_speck {
                    let sigma = specks::sigma(moved, call, element)?;
                    return steps::encode(
                        moved,
                        &draw,
                        &Regions::blurred(moved, call, element, sigma, None)?,
                        grid,
                        part,
                    );
                }
                if plan.is_plain && call.copies.is_none() && direct::encode_plain(moved, &draw, grid, part).is_some() {
                    part.routes[Route::ClosedForm as usize] += 1;
                    return Ok(());
                }
                self.encode_draw(moved, run.call, &draw, grid, part)
            };
            match wraps {
                true => periodic::for_each_piece(settings.view, call, element, number.is_some(), &mut encode)?,
                false => encode(PeriodicCopy { call, view: settings.view, window: None })?,
            }
        }
        Ok(())
    }

    /// The same for most calls, in a loop that is tight enough for millions of dots.
    #[inline(never)]
    fn encode_whole(&self, settings: &Settings, run: &mut Run, grid: &Grid, part: &mut Part) -> Result<()> {
        let (call, CallPlan { is_plain, .. }) = (self.call(run), self.plans[run.call as usize]);
        while !part.is_full()
            && let Some(element) = run.elements.next().map(|element| element as usize)
        {
            settings.stop.check()?;
            let draw = || Draw { call, element, number: self.target.number(run, element), window: None, clip: None };
            if !self.target.shows(call, element) {
                continue;
            }
            match is_plain && direct::encode_plain(settings, &draw(), grid, part).is_some() {
                true => part.routes[Route::ClosedForm as usize] += 1,
                false => self.encode_draw(settings, run.call, &draw(), grid, part)?,
            }
        }
        Ok(())
    }

    /// `index` is that of the draw's call.
    #[inline(never)]
    fn encode_draw(&self, settings: &Settings, index: u32, draw: &Draw, grid: &Grid, part: &mut Part) -> Result<()> {
        let Draw { call, element, .. } = *draw;
        if call.paint.fill.is_none() && call.band(element).is_none() {
            return Ok(());
        }
        let plan = self.plans[index as usize];
        let is_hard = plan.is_hard(call, element);
        if is_hard
            && plan.is_small
            && settings.antialias == Antialias::Exact
            && let Some(is_closed) = direct::encode(settings, draw, grid, part)
        {
            part.routes[if is_closed? { Route::ClosedForm } else { Route::Curves } as usize] += 1;
            return Ok(());
        }
        self.encode_on_host(settings, index, draw, is_hard, grid, part)
    }

    #[inline(never)]
    fn encode_on_host(
        &self,
        settings: &Settings,
        index: u32,
        draw: &Draw,
        is_hard: bool,
        grid: &Grid,
        part: &mut Part,
    ) -> Result<()> {
        let Draw { call, element, clip, .. } = *draw;
        part.routes[Route::Host as usize] += 1;
        if call.paint.has_blur()
            && !self.target.is_map()
            && !call.is_flat(element)
            && let Some(sigma) = blurred::sigma(settings, call, element)?
        {
            let bounds = rough_bounds(settings.view, call, element)
                .map(|bounds| if bounds.is_finite() { bounds } else { grid.rect() });
            let bounds = bounds.filter(|bounds| bounds.overlaps(grid.rect()));
            return bounds.map_or(Ok(()), |bounds| layer::encode(settings, draw, sigma, bounds, grid, part));
        }
        if call.work >= WORTH_KEEPING {
            let misses = |bounds: Rect| bounds.is_finite() && !bounds.overlaps(grid.rect());
            let is_quick = call.work < WORTH_BOUNDING
                && settings.takes_edges()
                && matches!(call.paint.feather, Array::Scalar(0.0));
            if !is_quick && rough_bounds(settings.view, call, element).is_none_or(misses) {
                return Ok(());
            }
            let key = region_key(settings, index, draw);
            let crowd = || match clip.is_none() && is_hard {
                true => Regions::of_crowd(settings, call, element, grid),
                false => Ok(None),
            };
            // Two threads may both work out what neither finds. Waiting instead could deadlock the pool.
            let kept = || {
                self.cache.get(key, Regions::bytes, || Regions::of(settings, call, element, self.target.is_map(), clip))
            };
            if call.repeats_shape() {
                let cut = || crowd()?.map_or_else(|| Ok(Regions::cut(&*kept()?, settings, grid)), Ok);
                let tiles = self.tiles.get((key, [grid.columns.clone(), grid.rows.clone()]), Regions::bytes, cut)?;
                return steps::encode(settings, draw, &tiles, grid, part);
            }
            if let Some(regions) = crowd()? {
                return steps::encode(settings, draw, &regions, grid, part);
            }
            if grid.rows.len() * TILE < settings.view.rows.len() {
                return steps::encode(settings, draw, &*kept()?, grid, part);
            }
        }
        steps::encode(settings, draw, &Regions::of(settings, call, element, self.target.is_map(), clip)?, grid, part)
    }
}

/// `index` is that of the draw's call.
fn region_key(settings: &Settings, index: u32, &Draw { call, element, .. }: &Draw) -> RegionKey {
    let lengths =
        [&call.paint.stroke_width, &call.paint.feather, &call.paint.blur].map(|a| a.at(&call.dims, element).to_bits());
    let of_clip = call.paint.clip.as_ref().map_or(0, |clip| clip.dims().source(&call.dims, element));
    let (shift, margin) =
        (settings.view.to_pixels.translation(), call.copies.as_ref().map_or(0.0, |copies| copies.tiling.needed.x0));
    (index, [call.shape_element(element), of_clip], lengths, [shift.x, shift.y, margin].map(f64::to_bits))
}
