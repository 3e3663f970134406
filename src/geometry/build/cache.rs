//! Keeps the edges that many draws share: paths, which are slow to fit, and long operands.

use kurbo::{Affine, Rect};

use crate::base::runtime::Memo;
use crate::geometry::boolean::{Clip, Csg};
use crate::geometry::curve::{Curve, Fit};
use crate::geometry::region::{Centerline, Figure};

/// For one job. Paths and glyphs are known by their addresses, so it must not outlive the job's scene.
#[derive(Default)]
pub struct PathCache {
    /// A path's leaf and whether it has fitted curves, or `None` for one that is not kept.
    pub(super) paths: Memo<PathKey, Option<(Csg, bool)>, { 80 << 20 }>,

    pub(super) operands: Memo<PathKey, Clip, { 400 << 20 }>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct PathKey([u64; 7], [u64; 6], [u64; 6]);

impl PathKey {
    /// For a figure of points or of a path.
    pub fn new(figure: &Figure, transform: Affine, fit: Fit) -> Self {
        let of_points = |points: &[[f64; 2]]| (points.as_ptr().addr(), points.len());
        let of_curve = |curve| match curve {
            Curve::Path(path) => (std::ptr::from_ref(path).addr(), 0),
            Curve::Cubics(points) => of_points(points),
        };
        let ((address, length), [options, dash, width, miter_limit, dash_offset]) = match *figure {
            Figure::Curve(curve, rule, _) => (of_curve(curve), [rule as u64, 0, 0, 0, 0]),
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
        )
    }
}
