//! One region in pixels, in the forms that can be cut into tiles.

use std::sync::Arc;

use kurbo::{Affine, Rect, Vec2};

use super::clips;
use crate::base::error::Result;
use crate::base::runtime::deeper;
use crate::encoding::blur::blurred::Blurred;
use crate::encoding::frame::{Cells, CutTiles, DynEmit, Emit, Grid, Settings, TileBlock, TileCell, View};
use crate::encoding::tile::{Exact, Field, PlacedPrimitive, Reading, block_cells, programs, tape};
use crate::geometry::{Boolean, Builder, Csg, Figure, Geometry, Outline, RoundedBox, Winding, similarity_scale};
use crate::records::{Antialias, Records};

pub enum Region {
    Empty,
    Primitive(PlacedPrimitive),
    Exact(Exact),
    /// Of one work unit, and right only with the records that they were written to.
    Block(TileBlock),
    Blocks(Vec<TileBlock>),
    /// The tiles of one work unit.
    Cut(Box<CutTiles>),
    Field(Arc<Field>, Reading),
    Blurred(Box<Blurred>),
    /// All the tiles that these pixels touch.
    Whole(Rect),
    /// Coverage that is no area of edges, times that of a clip.
    Clipped(Box<Region>, Arc<Exact>),
    /// Only where coverage comes from a distance.
    Tape(Boolean, Vec<Region>),
}

/// How far from an edge, in pixels, a pixel's centre can feel it.
fn margin(antialias: Antialias) -> f64 {
    if matches!(antialias, Antialias::Linear | Antialias::Smoothstep) { 0.75 } else { 0.0 }
}

#[inline(always)]
pub fn closed_form(settings: &Settings, shape: &RoundedBox, own: Affine) -> Option<PlacedPrimitive> {
    let (transform, margin) = (settings.view.to_pixels * own, margin(settings.antialias));
    match PlacedPrimitive::disc(shape, transform, margin) {
        // Whether a centre is on a straight edge is decided in f64, so that abutting shapes agree.
        None if settings.antialias == Antialias::Off => None,
        None => PlacedPrimitive::rounded_box(shape, transform, margin),
        disc => disc,
    }
}

/// What turns geometry into edges, unless distances are needed.
pub fn builder<'a>(settings: &'a Settings) -> Option<Builder<'a>> {
    settings.takes_edges().then(|| settings.builder())
}

impl Region {
    #[inline]
    pub fn of(settings: &Settings, geometry: &Geometry) -> Result<Self> {
        if let Geometry::Leaf(Figure::Box(shape), own) = geometry
            && let Some(placed) = closed_form(settings, shape, *own)
        {
            return Ok(Self::Primitive(placed));
        }
        Self::without_closed_form(settings, geometry)
    }

    /// The region grown by `distance`, as the engine can take it with no work by the host.
    #[inline(always)]
    pub fn for_engine(
        settings: &Settings,
        (geometry, distance): (&Geometry, f64),
        clip: Option<&Csg>,
        grid: &Grid,
        records: &mut Records,
    ) -> Option<Self> {
        if let (Geometry::Leaf(Figure::Box(shape), own), None) = (geometry, clip)
            && let Some(scale) = if distance == 0.0 { Some(1.0) } else { similarity_scale(*own) }
        {
            let shape = if distance == 0.0 { *shape } else { shape.offset(distance / scale) };
            if Figure::Box(shape).is_empty() {
                return Some(Self::Block(TileBlock::empty(grid)));
            }
            if let Some(placed) = closed_form(settings, &shape, *own) {
                return Some(placed.block(grid, records).map_or(Self::Primitive(placed), Self::Block));
            }
        }
        let mut more = Vec::new();
        let block = programs(settings, (geometry, distance), clip, grid, records, &mut more)?;
        Some(if more.is_empty() { Self::Block(block) } else { Self::Blocks(more) })
    }

    pub fn exact(view: &View, csg: Csg) -> Self {
        Exact::new(csg, view.tiles()).map_or(Self::Empty, Self::Exact)
    }

    /// See [`Blurred::new`].
    #[inline]
    pub fn blurred(settings: &Settings, geometry: &Geometry, sigma: Vec2, band: Option<f64>) -> Result<Self> {
        Ok(Blurred::new(settings, geometry, sigma, band)?.map_or(Self::Empty, |blurred| Self::Blurred(blurred.into())))
    }

    /// What an outline in pixels encloses.
    pub fn outlined(outline: Outline, view: &View) -> Self {
        Self::exact(view, Csg::whole(outline.into_edges(), Winding::Simple))
    }

    /// The distance in pixels, for the classic kinds of antialiasing.
    pub fn classic(settings: &Settings, geometry: &Geometry) -> Result<Self> {
        let reading = Reading::Classic(margin(settings.antialias));
        Ok(Self::Field(Field::in_pixels(settings, geometry, reading)?.into(), reading))
    }

    fn without_closed_form(settings: &Settings, geometry: &Geometry) -> Result<Self> {
        if let Some(builder) = builder(settings) {
            return Ok(Self::exact(settings.view, builder.region(geometry, settings.view.to_pixels)?));
        }
        Ok(match geometry {
            Geometry::Empty => Self::Empty,
            Geometry::Boolean(operation, operands) => {
                let operands = operands.iter().map(|operand| deeper(|| Self::of(settings, operand)));
                Self::Tape(*operation, operands.collect::<Result<_>>()?)
            }
            _ => Self::classic(settings, geometry)?,
        })
    }

    /// The same in one work unit, with its tiles ready to be copied. It must have no blocks.
    pub fn cut(&self, settings: &Settings, grid: &Grid) -> Self {
        match self {
            Self::Primitive(placed) => Self::Primitive(*placed),
            Self::Tape(operation, operands) => {
                Self::Tape(*operation, operands.iter().map(|operand| deeper(|| operand.cut(settings, grid))).collect())
            }
            Self::Clipped(region, clip) => Self::Clipped(region.cut(settings, grid).into(), clip.clone()),
            _ => {
                let mut records = Records::default();
                let cells = self.listed(settings, grid, &mut records);
                Self::Cut(Box::new(CutTiles { records, cells }))
            }
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Empty | Self::Primitive(_) | Self::Block(_) | Self::Blocks(_) | Self::Whole(_) => 0,
            Self::Blurred(blurred) => blurred.bytes(),
            Self::Exact(exact) => exact.bytes(),
            Self::Cut(cut) => size_of_val(&cut.records.words[..]) + size_of_val(&cut.cells[..]),
            Self::Field(field, _) => field.bytes(),
            Self::Clipped(region, clip) => region.bytes() + clip.bytes(),
            Self::Tape(_, operands) => {
                operands.iter().map(|operand| size_of::<Self>() + deeper(|| operand.bytes())).sum()
            }
        }
    }

    /// Calls `emit` for each tile that the region touches, in order.
    #[inline]
    pub fn cells(&self, settings: &Settings, grid: &Grid, records: &mut Records, mut emit: impl Emit) {
        match self {
            Self::Primitive(placed) => placed.cells(grid, records, emit),
            Self::Block(block) => block_cells(block, records, emit),
            _ => self.other_cells(settings, grid, records, &mut emit),
        }
    }

    fn listed(&self, settings: &Settings, grid: &Grid, records: &mut Records) -> Cells {
        let mut cells = Cells::new();
        self.other_cells(settings, grid, records, &mut |_, spot, cell| cells.push((spot, cell)));
        cells
    }

    fn other_cells(&self, settings: &Settings, grid: &Grid, records: &mut Records, mut emit: DynEmit) {
        match self {
            Self::Empty => {}
            Self::Primitive(placed) => placed.cells(grid, records, emit),
            Self::Exact(exact) => exact.cells(settings, grid, records, &mut emit),
            Self::Block(block) => block_cells(block, records, emit),
            Self::Blocks(blocks) => {
                let mut cells = Cells::new();
                blocks.iter().for_each(|block| block_cells(block, records, |_, spot, cell| cells.push((spot, cell))));
                cells.sort_unstable_by_key(|cell| cell.0);
                cells.into_iter().for_each(|(spot, cell)| emit(records, spot, cell));
            }
            Self::Blurred(blurred) => blurred.cells(settings, grid, records, emit),
            Self::Whole(bounds) => grid.for_each_within(*bounds, |spot| emit(records, spot, TileCell::Solid)),
            Self::Cut(cut) => cut.copy_to(records, emit),
            Self::Field(field, reading) => field.cells(*reading, settings, grid, records, emit),
            Self::Clipped(region, clip) => {
                clips::multiply(settings, region.listed(settings, grid, records), clip, grid, records, emit);
            }
            Self::Tape(operation, operands) => {
                let lists = operands.iter().map(|operand| deeper(|| operand.listed(settings, grid, records))).collect();
                tape::combine(*operation, lists).into_iter().for_each(|(spot, cell)| emit(records, spot, cell));
            }
        }
    }
}
