//! A region's outline, in a space where its distances are those of the canvas.

use std::sync::OnceLock;

use kurbo::{Affine, Rect, Size};

use super::candidates::{Candidates, TangentEdge, cancel_pairs, drop_edge};
use crate::base::error::Result;
use crate::base::runtime::{Memo, once_made};
use crate::base::tolerance::{COARSEST_SOFT_FIT, DISTANCE_FIT, FIT, FIT_OF_FEATHER, TIP};
use crate::encoding::frame::Settings;
use crate::geometry::{Geometry, NOWHERE, PLANE, Precision, nearest_outline, union};
use crate::raster::SOFT_REACH;

/// What a field's steps give.
#[derive(Clone, Copy)]
pub enum Reading {
    /// The signed distance, everywhere.
    Distance,
    /// The same for the classic kinds of antialiasing, up to this far from the boundary.
    Classic(f64),
    /// The coverage of a soft edge at the distance `level`.
    Soft { level: f64, feather: f64 },
}

impl Reading {
    /// The least and the greatest signed distance that matter.
    pub(super) fn range(self) -> [f64; 2] {
        match self {
            Self::Distance => [f64::NEG_INFINITY, f64::INFINITY],
            Self::Classic(reach) => [-reach, reach],
            Self::Soft { level, feather } => [-1.0, 1.0].map(|side| level + side * f64::from(SOFT_REACH) * feather),
        }
    }
}

/// A field's edges in runs, which a cell chooses among until it is small.
pub(super) struct EdgeRuns {
    pub chords: Vec<TangentEdge>,
    /// The first edge of each, and the end of the last.
    pub starts: Vec<u32>,
    pub whole: Candidates,
}

/// Its working space is that of the pixels, stretched until the circles of its unit of length are round.
pub struct Field {
    pub(super) edges: Vec<TangentEdge>,
    runs: OnceLock<Option<Box<EdgeRuns>>>,
    /// The size of a pixel there, and of one unit.
    pub(super) pixel: Size,
    pub(super) unit: f64,
    /// The pixels that hold the edges.
    pub(super) bounds: Rect,
    pub(super) whole: Candidates,
    /// Those of large cells, by their tiles, the reach of the reading and whether they are runs.
    pub(super) kept: Memo<[u64; 6], Candidates, { 64 << 20 }>,
}

impl Field {
    /// In the canvas's units, for `readings` anywhere on the canvas.
    pub fn new(settings: &Settings, geometry: &Geometry, readings: &[Reading]) -> Result<Self> {
        Self::in_units(settings, geometry, readings, PLANE)
    }

    /// For the distance anywhere on the canvas, from the part of the boundary that is within some pixels round it.
    pub fn within(settings: &Settings, geometry: &Geometry, known: Rect) -> Result<Self> {
        Self::in_units(settings, geometry, &[Reading::Distance], known)
    }

    fn in_units(settings: &Settings, geometry: &Geometry, readings: &[Reading], known: Rect) -> Result<Self> {
        let [per_x, _, _, per_y, ..] = settings.view.to_pixels.as_coeffs().map(f64::abs);
        let unit = per_x.max(per_y);
        Self::stretched(settings, geometry, readings, Size::new(unit / per_x, unit / per_y), unit, known)
    }

    pub fn in_pixels(settings: &Settings, geometry: &Geometry, reading: Reading) -> Result<Self> {
        Self::stretched(settings, geometry, &[reading], Size::new(1.0, 1.0), 1.0, PLANE)
    }

    fn stretched(
        settings: &Settings,
        geometry: &Geometry,
        readings: &[Reading],
        pixel: Size,
        unit: f64,
        known: Rect,
    ) -> Result<Self> {
        let (Settings { view, paths, stop, .. }, stretch) =
            (settings, Affine::scale_non_uniform(pixel.width, pixel.height));
        let reach = readings.iter().flat_map(|reading| reading.range()).fold(0.0, |reach, end| end.abs().max(reach));
        let precision = match readings[0] {
            Reading::Distance => Precision { fit: FIT, tip: TIP, slack: DISTANCE_FIT },
            Reading::Classic(_) => Precision { fit: FIT, tip: TIP, slack: 0.0 },
            Reading::Soft { feather, .. } => {
                Precision::of_fit((FIT_OF_FEATHER * feather * unit).clamp(FIT, COARSEST_SOFT_FIT))
            }
        };
        let [clip, known, canvas] = [view.clip(), known, view.tiling().needed].map(|rect| stretched(rect, pixel));
        let outline =
            nearest_outline(geometry, stretch * view.to_pixels, [clip, known], reach * unit, precision, paths, stop)?;
        let (mut edges, mut wall, mut bounds) = (Vec::with_capacity(outline.edge_count()), Vec::new(), NOWHERE);
        for edge in outline.0.into_iter().flat_map(TangentEdge::all) {
            match edge.segment.bounds() {
                own if own.overlaps(known) => {
                    edges.push(edge);
                    bounds = union(bounds, own);
                }
                _ => drop_edge(&edge.segment, canvas, &mut wall),
            }
        }
        cancel_pairs(&mut wall);
        let Rect { x0, y0, x1, y1 } = bounds;
        let bounds = Rect::new(x0 / pixel.width, y0 / pixel.height, x1 / pixel.width, y1 / pixel.height);
        let whole = Candidates { edges: (0..edges.len() as u32).collect(), are_runs: false, wall, distance: [0.0; 2] };
        Ok(Self { edges, runs: OnceLock::new(), pixel, unit, bounds, whole, kept: Memo::default() })
    }

    /// If it has no boundary, whether all is inside.
    pub fn as_constant(&self) -> Option<bool> {
        self.edges.is_empty().then_some(!self.whole.wall.is_empty())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..])
    }

    /// The pixels within a distance of the edges' bounding box.
    pub fn bounds(&self, distance: f64) -> Rect {
        let reach = distance.max(0.0) * self.unit;
        self.bounds.inflate(reach / self.pixel.width, reach / self.pixel.height)
    }

    /// `None` if they would be hardly fewer than the edges.
    pub(super) fn runs(&self) -> Option<&EdgeRuns> {
        let make = || {
            let (mut chords, mut starts, mut rest) = (Vec::new(), vec![0], &self.edges[..]);
            while !rest.is_empty() {
                chords.push(TangentEdge::of_run(rest.split_off(..TangentEdge::run_length(rest))?));
                starts.push((self.edges.len() - rest.len()) as u32);
            }
            let edges = (0..chords.len() as u32).collect();
            let whole = Candidates { edges, are_runs: true, wall: self.whole.wall.clone(), ..self.whole };
            (2 * chords.len() < self.edges.len()).then(|| Box::new(EdgeRuns { chords, starts, whole }))
        };
        once_made(&self.runs, make).as_deref()
    }
}

/// From pixels to the working space.
#[inline]
pub(super) fn stretched(rect: Rect, pixel: Size) -> Rect {
    Rect::new(rect.x0 * pixel.width, rect.y0 * pixel.height, rect.x1 * pixel.width, rect.y1 * pixel.height)
}
