//! The regions of one draw, with its stroke, feather, blur and clip.

use std::sync::Arc;

use kurbo::{Affine, Vec2};

use super::region::{Region, builder};
use crate::base::error::Result;
use crate::base::tolerance::FINEST_FEATHER;
use crate::encoding::blur::blurred;
use crate::encoding::frame::{Grid, Settings};
use crate::encoding::tile::{Crowd, Distances, Exact, Field, MANY_LEAVES, Reading, soft_box};
use crate::geometry::{Band, Boolean, Corners, Csg, Geometry, stretches};
use crate::raster::SOFT_REACH;
use crate::scene::Call;

/// All the geometry of one draw.
pub struct Regions {
    pub outer: Region,
    /// For a stroke, what its band encloses.
    pub inner: Option<Region>,
    /// For a distance gradient.
    pub distances: Option<Arc<Distances>>,
}

impl Regions {
    /// With `plain`, leaves out all that only colours need. `clip` is the draw's, if it cuts the draw.
    ///
    /// A blurred draw must have flat colours, and no feather.
    #[inline]
    pub fn of(settings: &Settings, call: &Call, element: usize, plain: bool, clip: Option<&Csg>) -> Result<Self> {
        match (!plain && call.paint.has_blur()).then(|| blurred::sigma(settings, call, element)).transpose()? {
            Some(Some(sigma)) => Self::blurred(settings, call, element, sigma, clip),
            _ => Self::sharp(settings, call, element, plain, clip),
        }
    }

    pub fn blurred(settings: &Settings, call: &Call, element: usize, sigma: Vec2, clip: Option<&Csg>) -> Result<Self> {
        let (whole, band) = (call.painted_region(element), call.band(element));
        let regions = match band.filter(|_| call.paint.fill.is_some()) {
            None => (Region::blurred(settings, &whole, sigma, None)?, band.map(|_| Region::Empty)),
            Some(band) => {
                let width = Some((band.outer - band.inner) * stretches(settings.view.to_pixels).1);
                let inner = if band.inner == 0.0 {
                    call.geometry(element)
                } else {
                    call.geometry(element).offset(None, band.inner, Corners::ROUND, Affine::IDENTITY)
                };
                (
                    Region::blurred(settings, &whole, sigma, width)?,
                    Some(Region::blurred(settings, &inner, sigma, width)?),
                )
            }
        };
        let (outer, inner) = times_clip(settings, regions, clip);
        Ok(Self { outer, inner, distances: None })
    }

    /// Without its blur.
    #[inline]
    pub fn sharp(settings: &Settings, call: &Call, element: usize, plain: bool, clip: Option<&Csg>) -> Result<Self> {
        let (geometry, band) = (call.geometry(element), call.band(element));
        let geometry = settings.takes_edges().then(|| geometry.uncut()).flatten().unwrap_or(&geometry);
        // With one number for the fill and the stroke, the line between them does not show.
        let merged =
            (plain && band.is_some() && call.paint.fill.is_some()).then(|| call.painted(geometry.clone(), element));
        let (geometry, band) = merged.as_ref().map_or((geometry, band), |merged| (merged, None));
        let feather = if plain { 0.0 } else { call.paint.feather.at(&call.dims, element) };
        let is_soft = feather > 0.0 && feather * stretches(settings.view.to_pixels).0 >= FINEST_FEATHER;
        let needs_distances = !plain && call.paint.has_distance_gradient();
        // Regions are large, and the way below would copy them several times.
        if band.is_none() && clip.is_none() && !is_soft && !needs_distances {
            return Ok(Self { outer: Region::of(settings, geometry)?, inner: None, distances: None });
        }
        let (outer, inner) = match (band, clip) {
            _ if is_soft => times_clip(settings, soft(settings, geometry, band, feather)?, clip),
            (_, Some(clip)) if settings.takes_edges() => intersected(settings, geometry, band, clip)?,
            (None, _) => times_clip(settings, (Region::of(settings, geometry)?, None), clip),
            (Some(band), _) => times_clip(settings, banded(settings, geometry, band)?, clip),
        };
        let reach = band.map_or(0.0, |band| band.outer) + f64::from(SOFT_REACH) * feather;
        let distances = needs_distances.then(|| Distances::new(settings, geometry, reach));
        Ok(Self { outer, inner, distances: distances.transpose()?.map(Arc::new) })
    }

    /// The tiles of a draw with hard edges in one work unit, if it has so many leaves that it is cut in pieces.
    pub fn of_crowd(settings: &Settings, call: &Call, element: usize, grid: &Grid) -> Result<Option<Self>> {
        if call.shape.size() <= MANY_LEAVES as u64 || !settings.takes_edges() {
            return Ok(None);
        }
        let geometry = call.geometry(element);
        // A smooth boolean cannot be pruned, so every piece would work all of it out.
        if geometry.leaf_count() <= MANY_LEAVES || geometry.has_smooth_boolean() {
            return Ok(None);
        }
        let (outer, inner) = match call.band(element) {
            None => Crowd { settings, grid, distances: [0.0] }.cut(&geometry).map(|[outer]| (outer, None))?,
            Some(band) => {
                let [outer, inner] = Crowd { settings, grid, distances: [band.outer, band.inner] }.cut(&geometry)?;
                (outer, Some(inner))
            }
        };
        Ok(Some(Self {
            outer: Region::Cut(outer.into()),
            inner: inner.map(|inner| Region::Cut(inner.into())),
            distances: None,
        }))
    }

    /// The same in one work unit, for draws that share it.
    pub fn cut(&self, settings: &Settings, grid: &Grid) -> Self {
        let cut = |region: &Region| region.cut(settings, grid);
        Self { outer: cut(&self.outer), inner: self.inner.as_ref().map(cut), distances: self.distances.clone() }
    }

    /// About how much memory this takes.
    pub fn bytes(&self) -> usize {
        let distances = self.distances.as_ref().map_or(0, |distances| distances.bytes());
        size_of::<Self>() + self.outer.bytes() + self.inner.as_ref().map_or(0, Region::bytes) + distances
    }
}

fn banded(settings: &Settings, geometry: &Geometry, band: Band) -> Result<(Region, Option<Region>)> {
    if let [Some(outer), Some(inner)] =
        [band.outer, band.inner].map(|level| geometry.offset_in_closed_form(level, Corners::ROUND))
    {
        return Ok((Region::of(settings, &outer)?, Some(Region::of(settings, &inner)?)));
    }
    if let Some(builder) = builder(settings) {
        if band.outer == 0.0 {
            let [inner] = builder.offsets(geometry, [band.inner], Corners::ROUND, settings.view.to_pixels)?;
            return Ok((Region::of(settings, geometry)?, Some(Region::exact(settings.view, inner))));
        }
        let [outer, inner] =
            builder.offsets(geometry, [band.outer, band.inner], Corners::ROUND, settings.view.to_pixels)?;
        return Ok((Region::exact(settings.view, outer), Some(Region::exact(settings.view, inner))));
    }
    let grown = |level| {
        let (base, corners, transform) = (Box::new(geometry.clone()), Corners::ROUND, Affine::IDENTITY);
        Region::classic(settings, &Geometry::Offset { base, inner: None, outer: level, corners, transform })
    };
    Ok((grown(band.outer)?, Some(grown(band.inner)?)))
}

/// A draw's outer and inner regions within a clip, as edges, so that their coverage is exact.
fn intersected(
    settings: &Settings,
    geometry: &Geometry,
    band: Option<Band>,
    clip: &Csg,
) -> Result<(Region, Option<Region>)> {
    let (builder, then) = (settings.builder(), settings.view.to_pixels);
    let clipped = |csg| Region::exact(settings.view, Csg::boolean(Boolean::Intersect, [csg, clip.clone()]));
    let Some(band) = band else { return Ok((clipped(builder.region(geometry, then)?), None)) };
    let [outer, inner] = builder.offsets(geometry, [band.outer, band.inner], Corners::ROUND, then)?.map(clipped);
    Ok((outer, Some(inner)))
}

#[inline]
pub(super) fn times_clip(
    settings: &Settings,
    regions: (Region, Option<Region>),
    clip: Option<&Csg>,
) -> (Region, Option<Region>) {
    let Some(clip) = clip else { return regions };
    let Some(clip) = Exact::new(clip.clone(), settings.view.tiles()).map(Arc::new) else {
        return (Region::Empty, None);
    };
    let clipped = |region| Region::Clipped(Box::new(region), clip.clone());
    (clipped(regions.0), regions.1.map(clipped))
}

fn soft(
    settings: &Settings,
    geometry: &Geometry,
    band: Option<Band>,
    feather: f64,
) -> Result<(Region, Option<Region>)> {
    let (outer, inner) = band.map_or((0.0, None), |band| (band.outer, Some(band.inner)));
    let in_closed_form = |level| soft_box(geometry, level, feather, settings.view).map(Region::Primitive);
    if let (Some(outer), inner @ (None | Some(Some(_)))) = (in_closed_form(outer), inner.map(in_closed_form)) {
        return Ok((outer, inner.flatten()));
    }
    let at = |level| Reading::Soft { level, feather };
    let field = Arc::new(Field::new(settings, geometry, &[at(outer), at(inner.unwrap_or(outer))])?);
    Ok((Region::Field(field.clone(), at(outer)), inner.map(|level| Region::Field(field, at(level)))))
}
