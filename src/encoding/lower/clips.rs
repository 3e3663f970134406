//! The clips of one job, each prepared once however many draws share it.

use std::sync::Arc;

use kurbo::Rect;

use crate::base::error::Result;
use crate::base::runtime::Memo;
use crate::encoding::frame::{Cells, DynEmit, Grid, Settings, TileCell, View, side_by_side};
use crate::encoding::tile::Exact;
use crate::geometry::{Builder, Clip, Csg};
use crate::records::{Action, Antialias, Records, Seamless};
use crate::scene::Call;

/// The id of a shape, and one of its elements.
type ClipKey = (usize, usize);

/// Shapes are known by their addresses, so it must not outlive the job's scene.
pub type Clips = Memo<ClipKey, Clip, { 200 << 20 }>;

/// One thread's way to the clips. It keeps the last, so that draws which share that take no lock.
pub struct Clipper<'a> {
    all: &'a Clips,
    view: &'a View,
    last: Option<(ClipKey, Arc<Clip>)>,
}

impl<'a> Clipper<'a> {
    pub fn new(all: &'a Clips, view: &'a View) -> Self {
        Self { all, view, last: None }
    }

    /// A draw's clip as far as it matters within `bounds`, in pixels. It is a constant if it does not cut them.
    ///
    /// Every `builder` must be made alike, for the whole view.
    #[inline]
    pub fn near(&mut self, call: &Call, element: usize, bounds: Option<Rect>, builder: &Builder) -> Result<Csg> {
        let (Some(shape), view) = (&call.paint.clip, self.view.clip()) else { return Ok(Csg::constant(true)) };
        // Bounds that are not finite are reported when the draw's own edges are made.
        let needed = match bounds {
            Some(bounds) if !bounds.is_finite() => view,
            Some(bounds) if bounds.overlaps(view) => bounds.intersect(view),
            _ => return Ok(Csg::constant(false)),
        };
        let key = (shape.id(), shape.dims().source(&call.dims, element));
        let prepare = || builder.clip(&self.view.tiling().repeated(shape.element(key.1))?, self.view.to_pixels);
        // Where each draw has its own, none is worth keeping. A lone one may be shared with other calls.
        if (2..=shape.dims().count() as u64).contains(&call.draws) {
            return Ok(builder.part_of_clip(&prepare()?, needed));
        }
        self.last.take_if(|last| last.0 != key);
        let (_, clip) = match &mut self.last {
            Some(last) => last,
            none => none.insert((key, self.all.get(key, Clip::bytes, prepare)?)),
        };
        Ok(builder.part_of_clip(clip, needed))
    }
}

/// Emits the cells within a clip. Where its edge crosses one, the two coverages are multiplied.
pub(super) fn multiply(
    settings: &Settings,
    cells: Cells,
    clip: &Exact,
    grid: &Grid,
    records: &mut Records,
    emit: DynEmit,
) {
    let antialias = if settings.antialias == Antialias::Off { Antialias::Off } else { Antialias::Exact };
    let (mut own, mut within) = (Records::default(), Cells::new());
    let exact = Settings { antialias, seamless: Seamless::Never, ..*settings };
    clip.cells(&exact, &grid.on_host(), &mut own, &mut |_, spot, cell| within.push((spot, cell)));
    side_by_side(cells, within, |spot, cell, within| match (cell, within) {
        (Some(cell), Some(TileCell::Solid)) => emit(records, spot, cell),
        (Some(cell), Some(within)) => {
            let values = cell.values(records, spot, settings.antialias, Action::Normal);
            let shares = within.values(&own, spot, antialias, Action::Normal);
            let cell = TileCell::mask(records, &std::array::from_fn(|pixel| values[pixel] * shares[pixel]));
            emit(records, spot, cell);
        }
        _ => {}
    });
}
