//! Keeps the edges that many draws share: paths, which are slow to fit, and the parts of long operands.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use kurbo::{Affine, Rect};

use crate::base::error::Result;
use crate::base::runtime::lock;
use crate::geometry::boolean::Csg;
use crate::geometry::curve::{Curve, Fit};
use crate::geometry::region::{Centerline, Figure, FitSize, Glyph, GlyphFit};

/// All is forgotten when the paths have more edges than this.
const MAX_EDGES: usize = 1 << 21;

/// A path's leaf and whether it has fitted curves, or `None` for one that is not kept.
pub type CachedPath = Arc<Option<(Csg, bool)>>;

/// For one job. Paths are known by their addresses, so it must not outlive the job's scene.
#[derive(Default)]
pub struct PathCache(Mutex<Paths>);

#[derive(Default)]
struct Paths {
    entries: HashMap<PathKey, CachedPath>,
    /// By address.
    glyphs: HashMap<(usize, FitSize), Arc<GlyphFit>>,
    edges: usize,
}

impl PathCache {
    /// Two threads may both fit what neither finds. Waiting instead could deadlock the pool.
    pub(super) fn get(&self, key: PathKey, trace: impl FnOnce() -> Result<Option<(Csg, bool)>>) -> Result<CachedPath> {
        if let Some(entry) = lock(&self.0).entries.get(&key) {
            return Ok(entry.clone());
        }
        let entry = Arc::new(trace()?);
        let edges = entry.as_ref().as_ref().map_or(0, |(csg, _)| csg.edge_count());
        lock(&self.0).with_room_for(edges).entries.insert(key, entry.clone());
        Ok(entry)
    }

    pub(super) fn glyph(
        &self,
        glyph: &Glyph,
        size: FitSize,
        fit: impl FnOnce() -> Result<GlyphFit>,
    ) -> Result<Arc<GlyphFit>> {
        let key = (std::ptr::from_ref(glyph).addr(), size);
        if let Some(fit) = lock(&self.0).glyphs.get(&key) {
            return Ok(fit.clone());
        }
        let fit = Arc::new(fit()?);
        Ok(lock(&self.0).with_room_for(fit.weight()).glyphs.entry(key).or_insert(fit).clone())
    }
}

impl Paths {
    fn with_room_for(&mut self, edges: usize) -> &mut Self {
        if self.edges + 8 + edges > MAX_EDGES {
            *self = Self::default();
        }
        self.edges += 8 + edges;
        self
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct PathKey([u64; 7], [u64; 6], [u64; 6], Option<[u64; 4]>);

impl PathKey {
    /// For a figure of points or of a path, or for its part in a rectangle.
    pub fn new(figure: &Figure, transform: Affine, fit: Fit, part: Option<Rect>) -> Self {
        let of_points = |points: &[[f64; 2]]| (points.as_ptr().addr(), points.len());
        let of_curve = |curve| match curve {
            Curve::Path(path) => (std::ptr::from_ref(path).addr(), 0),
            Curve::Cubics(points) => of_points(points),
        };
        let ((address, length), [options, dash, width, miter_limit, dash_offset]) = match *figure {
            Figure::Curve(curve, rule) => (of_curve(curve), [rule as u64, 0, 0, 0, 0]),
            Figure::Polygon(points, rule) => (of_points(points), [rule as u64, 0, 0, 0, 0]),
            Figure::Stroke(line, style) => {
                let line = match line {
                    Centerline::Curve(curve) => of_curve(curve),
                    Centerline::Points(points) => of_points(points),
                };
                let options = 1 << 8 | (style.cap as u64) << 4 | (style.join as u64) << 1 | u64::from(style.closed);
                let [width, miter_limit, dash_offset] =
                    [style.width, style.miter_limit, style.dash_offset].map(f64::to_bits);
                (line, [options, style.dash.as_ptr().addr() as u64, width, miter_limit, dash_offset])
            }
            _ => unreachable!("only points and paths are kept"),
        };
        let Fit { tolerance, lever, view: Rect { x0, y0, x1, y1 }, .. } = fit;
        Self(
            [address as u64, length as u64, options, dash, width, miter_limit, dash_offset],
            transform.as_coeffs().map(f64::to_bits),
            [tolerance, lever, x0, y0, x1, y1].map(f64::to_bits),
            part.map(|Rect { x0, y0, x1, y1 }| [x0, y0, x1, y1].map(f64::to_bits)),
        )
    }
}
