//! A region's signed distance at every pixel: for a distance gradient, or of all that an image has.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use kurbo::Rect;

use super::field::{Field, Reading};
use super::primitive::{Primitive, measured_box};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::{lock, threads};
use crate::encoding::frame::{Cells, Grid, Settings, TileCell, View};
use crate::geometry::{Boolean, Geometry, PLANE, Tiling};
use crate::records::{BoxRecord, Records, Source, TILE};
use crate::scene::{Blend, Order, Scene};

/// The distance to a larger box is not smooth enough in f32, so that is measured from its edges.
const LARGEST_BOX: f64 = 128.0;
/// An image of more rows of tiles than the first goes to threads in strips of the second.
const STRIP_ROWS: (usize, usize) = (8, 4);

/// In the canvas's units.
pub enum Distances {
    Box(BoxRecord),
    /// With the pixels in which it is needed.
    Edges(Box<Field>, Rect),
}

impl Distances {
    /// For the pixels within `reach` of the region's bounding box.
    pub fn new(settings: &Settings, geometry: &Geometry, reach: f64) -> Result<Self> {
        if let Some((record, _)) =
            measured_box(geometry, settings.view, 1.0).filter(|found| found.1.size().max_side() <= LARGEST_BOX)
        {
            return Ok(Self::Box(record));
        }
        let field = Field::new(settings, geometry, &[Reading::Distance])?;
        let bounds = if reach.is_finite() { field.bounds(reach).inflate(1.0, 1.0) } else { settings.view.tiles() };
        Ok(Self::Edges(field.into(), bounds))
    }

    pub fn bytes(&self) -> usize {
        if let Self::Edges(field, _) = self { field.bytes() } else { 0 }
    }

    /// What a step measures in each tile of `wanted`, in order. A tile has no cell if the region has no boundary.
    pub fn cells(
        &self,
        is_wanted: &dyn Fn(Rect) -> bool,
        settings: &Settings,
        grid: &Grid,
        records: &mut Records,
    ) -> Cells {
        match self {
            Self::Edges(field, bounds) => field.cut(Reading::Distance, *bounds, is_wanted, settings, grid, records),
            Self::Box(_) => Cells::new(),
        }
    }

    /// The cell of every tile, if they all have the same.
    pub fn common_cell(&self, records: &mut Records) -> Option<TileCell> {
        let Self::Box(record) = self else { return None };
        let (source, index) = Primitive::Box(*record, Source::Box).store(records);
        Some(TileCell::One(source, index))
    }
}

/// The distances from all that is drawn in each image.
pub struct SceneDistances<'a> {
    scene: &'a Scene,
    order: Order<'a>,
    /// Those of the last few images that come in strips.
    recent: Mutex<VecDeque<(u32, Shared)>>,
}

/// One thread works it out while the others wait. That takes no other thread, so it cannot deadlock the pool.
type Shared = Arc<OnceLock<Result<Arc<Distances>>>>;

impl<'a> SceneDistances<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        Ok(Self { scene, order: Order::new(scene)?, recent: Mutex::default() })
    }

    /// How many rows of tiles are encoded together.
    pub fn strip_rows(view: &View) -> i32 {
        (if view.size[1] <= STRIP_ROWS.0 * TILE { STRIP_ROWS.0 } else { STRIP_ROWS.1 }) as i32
    }

    /// About what a strip costs to encode, where a small disc is 1.
    pub fn work(&self, view: &View) -> u64 {
        (view.columns.len() as u64).saturating_add(self.scene.work() / self.scene.sheet().images().max(1) as u64)
    }

    pub fn of(&self, settings: &Settings, image: u32) -> Result<Arc<Distances>> {
        let make = || self.measure(settings, image).map(Arc::new);
        if settings.view.size[1] <= STRIP_ROWS.0 * TILE {
            return make();
        }
        let mut recent = lock(&self.recent);
        let shared = recent.iter().find(|entry| entry.0 == image).map(|entry| entry.1.clone()).unwrap_or_else(|| {
            let shared = Shared::default();
            recent.push_front((image, shared.clone()));
            recent.truncate(2 * threads::available());
            shared
        });
        drop(recent);
        shared.get_or_init(make).clone()
    }

    fn measure(&self, settings: &Settings, image: u32) -> Result<Distances> {
        let tiling = settings.view.tiling();
        if !tiling.wraps() {
            return Distances::new(settings, &self.everything_drawn(image, &tiling)?, f64::INFINITY);
        }
        // Along an axis that wraps, the nearest point of the boundary is at most half a period away.
        let known = tiling.needed.inflate(tiling.period.x / 2.0, tiling.period.y / 2.0);
        let geometry = self.everything_drawn(image, &Tiling { needed: known.inflate(2.0, 2.0), ..tiling })?;
        let field = Field::within(
            settings,
            &tiling.cut_to(geometry, known.inflate(1.0, 1.0)),
            tiling.along_wrapped(known, PLANE),
        )?;
        Ok(Distances::Edges(field.into(), settings.view.tiles()))
    }

    fn everything_drawn(&self, image: u32, tiling: &Tiling) -> Result<Geometry<'a>> {
        let joined = |operation, mut operands: Vec<Geometry<'a>>| match operands.len() {
            0 | 1 => operands.pop().unwrap_or(Geometry::Empty),
            _ => Geometry::Boolean(operation, operands),
        };
        let (mut operation, mut operands, mut depth, mut count) = (Boolean::Union, Vec::new(), 0, 0);
        for run in self.order.stacked(image..image + 1)? {
            let call = &self.scene.calls()[run.call as usize];
            let own = if call.paint.blend == Blend::Erase { Boolean::Subtract } else { Boolean::Union };
            let elements = run.elements.map(|element| element as usize).filter(|&e| call.is_annotated(e));
            let mut elements = elements.peekable();
            while let Some(element) = elements.next() {
                if own != operation {
                    (operands, operation, depth) = (vec![joined(operation, operands)], own, depth + 1);
                    count = 1;
                }
                let mut regions = vec![call.annotated_region(element, tiling)?];
                // Draws in a row that share a clip are cut by it together.
                if let Some(clip) = &call.paint.clip {
                    let shares = |other: &usize| {
                        clip.dims().source(&call.dims, *other) == clip.dims().source(&call.dims, element)
                    };
                    let more = std::iter::from_fn(|| elements.next_if(shares)).take(limits::TREE_SIZE as usize);
                    for other in more {
                        regions.push(call.annotated_region(other, tiling)?);
                    }
                }
                count += regions.len() as u64;
                let union = joined(Boolean::Union, regions);
                operands.push(match call.clip(element, tiling)? {
                    Some(clip) => Geometry::boolean(Boolean::Intersect, [union, clip].into_iter()),
                    None => union,
                });
                if depth > limits::DEPTH || count > limits::TREE_SIZE {
                    refuse!(
                        "the scene exceeds the limits of distance(): {} draws per image, and {} switches between \
                         drawing and erasing",
                        limits::TREE_SIZE,
                        limits::DEPTH
                    );
                }
            }
        }
        Ok(joined(operation, operands))
    }
}
