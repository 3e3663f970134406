//! The draws that annotations see, and their regions.

use super::annotator::Annotator;
use crate::base::error::Result;
use crate::base::runtime::{Memo, Stop, reserved_vec};
use crate::base::tolerance::{FIT, LABEL_FIT};
use crate::encoding::{Clipper, Clips};
use crate::geometry::{Boolean, Builder, Csg, PathCache, Segment, Winding, closed_boundary};
use crate::scene::{Call, Order};

/// From this work on, the boundary of a shape that many draws share is kept.
const WORTH_KEEPING: u64 = 4096;

/// A call, the element of its shape, and its stroke's width.
type SharedDraw = (u32, usize, u64);

/// A draw that annotations see.
#[derive(Clone, Copy)]
pub struct SeenDraw {
    pub call: u32,
    pub element: u32,
    /// 0 if it is no object.
    pub id: u32,
}

pub struct Surveyor<'a> {
    pub annotator: &'a Annotator,
    pub order: Order<'a>,
    paths: PathCache,
    clips: Clips,
    shared: Memo<SharedDraw, (Csg, bool), { 128 << 20 }>,
    pub stop: &'a Stop,
}

impl<'a> Surveyor<'a> {
    pub fn new(annotator: &'a Annotator, stop: &'a Stop) -> Result<Self> {
        let order = Order::new(&annotator.scene)?;
        Ok(Self {
            annotator,
            order,
            paths: PathCache::default(),
            clips: Clips::default(),
            shared: Memo::default(),
            stop,
        })
    }

    pub fn call(&self, draw: &SeenDraw) -> &Call {
        &self.annotator.scene.calls()[draw.call as usize]
    }

    /// A draw's region within its clip, in pixels.
    ///
    /// Where fitted curves only touch, they leave specks. So from the first of them on, `sliver` is as wide as those.
    #[inline]
    pub fn region(&self, draw: &SeenDraw, clipper: &mut Clipper, sliver: &mut f64) -> Result<Csg> {
        let (view, call, element) = (&self.annotator.view, self.call(draw), draw.element as usize);
        let builder = Builder::new(view.clip(), &self.paths, self.stop).with_tolerance(LABEL_FIT);
        let build = || builder.region(&call.annotated_region(element, &view.tiling())?, view.to_pixels);
        let is_shared = call.work >= WORTH_KEEPING && call.repeats_shape() && !call.may_be_cut_out();
        let (mut csg, is_fitted) = if is_shared {
            let key =
                (draw.call, call.shape_element(element), call.paint.stroke_width.at(&call.dims, element).to_bits());
            let resolve = || -> Result<_> {
                Ok((
                    Csg::whole(closed_boundary(build()?, view.clip(), self.stop)?, Winding::Simple),
                    builder.has_fitted(),
                ))
            };
            self.shared.get(key, |kept| kept.0.edge_count() * size_of::<Segment>(), resolve)?.as_ref().clone()
        } else {
            (build()?, false)
        };
        if call.paint.clip.is_some() && csg.as_constant().is_none() {
            let clip = clipper.near(call, element, Some(csg.bounds().1.inflate(1.0, 1.0)), &builder)?;
            csg = Csg::boolean(Boolean::Intersect, [csg, clip]);
        }
        *sliver = if is_fitted || builder.has_fitted() { FIT } else { *sliver };
        Ok(csg)
    }

    pub fn clipper(&self) -> Clipper<'_> {
        Clipper::new(&self.clips, &self.annotator.view)
    }

    /// From the top down.
    pub fn draws_of(&self, image: u32) -> Result<Vec<SeenDraw>> {
        let (scene, objects) = (&self.annotator.scene, &self.annotator.objects);
        let runs = self.order.stacked(image..image + 1)?;
        let mut draws = reserved_vec("the labels", runs.iter().map(|run| run.elements.len()).sum())?;
        for run in runs.into_iter().rev() {
            let call = &scene.calls()[run.call as usize];
            let seen = run.elements.rev().filter(|&element| call.is_annotated(element as usize));
            draws.extend(seen.map(|element| SeenDraw {
                call: run.call,
                element,
                id: objects.id(image, run.call, element),
            }));
        }
        Ok(draws)
    }
}
