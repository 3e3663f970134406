//! Keeps the edges that many draws share: paths, which are slow to fit, long operands and long offsets.

use kurbo::Affine;
use smallvec::SmallVec;

use crate::base::runtime::{Memo, deeper};
use crate::geometry::boolean::{Clip, Csg, Outline};
use crate::geometry::curve::{Curve, Fit};
use crate::geometry::region::{Centerline, Figure, Geometry, RoundedBox};

/// For one job. Paths and glyphs are known by their addresses, so it must not outlive the job's scene.
#[derive(Default)]
pub struct PathCache {
    /// A path's leaf and whether it has fitted curves, or `None` for one that is not kept.
    pub(super) paths: Memo<RegionName, Option<(Csg, bool)>, { 80 << 20 }>,
    pub(super) operands: Memo<RegionName, Clip, { 400 << 20 }>,
    /// Of long offsets, by the bits of their tips' tolerance too, and whether each has fitted curves.
    pub(super) outlines: Memo<(RegionName, Option<u64>), (Outline, bool), { 16 << 20 }>,
}

/// The same only for the same edges.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct RegionName(SmallVec<[u64; 32]>);

impl RegionName {
    pub fn new(geometry: &Geometry, then: Affine, Fit { tolerance, lever, view, .. }: Fit) -> Self {
        let mut name = Self::default();
        name.add_region(geometry);
        name.add(&[], &then.as_coeffs());
        name.add(&[], &[tolerance, lever, view.x0, view.y0, view.x1, view.y1]);
        name
    }

    fn add(&mut self, codes: &[usize], numbers: &[f64]) {
        self.0.extend(codes.iter().map(|&code| code as u64).chain(numbers.iter().map(|number| number.to_bits())));
    }

    fn add_region(&mut self, geometry: &Geometry) {
        match geometry {
            Geometry::Empty => self.add(&[0], &[]),
            Geometry::Leaf(figure, transform) => {
                self.add(&[1], &transform.as_coeffs());
                self.add_figure(figure);
            }
            Geometry::Boolean(operation, operands) => {
                self.add(&[2, *operation as usize, operands.len()], &[]);
                deeper(|| operands.iter().for_each(|operand| self.add_region(operand)));
            }
            Geometry::Offset { base, inner, outer, corners, transform } => {
                self.add(&[3, corners.join as usize], &[inner.unwrap_or(f64::NAN), *outer, corners.miter_limit]);
                self.add(&[], &transform.as_coeffs());
                deeper(|| self.add_region(base));
            }
            Geometry::Smooth { operation, operands, radius, transform } => {
                self.add(&[4, *operation as usize], &[*radius]);
                self.add(&[], &transform.as_coeffs());
                deeper(|| operands.iter().for_each(|operand| self.add_region(operand)));
            }
        }
    }

    fn add_figure(&mut self, figure: &Figure) {
        let of_curve = |curve| match curve {
            Curve::Path(path) => [std::ptr::from_ref(path).addr(), 0],
            Curve::Cubics(points) => place(points),
        };
        match *figure {
            Figure::Box(RoundedBox { rect, radius }) => self.add(&[0], &[rect.x0, rect.y0, rect.x1, rect.y1, radius]),
            Figure::Regular { radius, sides, corner_radius } => self.add(&[1, sides], &[radius, corner_radius]),
            Figure::Star { radius, inner_radius, points } => self.add(&[2, points], &[radius, inner_radius]),
            Figure::Pie { radius, sweep } => self.add(&[3], &[radius, sweep]),
            Figure::Arc { radius, sweep, width, cap } => self.add(&[4, cap as usize], &[radius, sweep, width]),
            Figure::Polygon(points, rule) => self.add([[5, rule as usize], place(points)].as_flattened(), &[]),
            Figure::Curve(curve, rule, _) => self.add([[6, rule as usize], of_curve(curve)].as_flattened(), &[]),
            Figure::Stroke(line, style) => {
                let (is_curve, line) = match line {
                    Centerline::Curve(curve) => (true, of_curve(curve)),
                    Centerline::Points(points) => (false, place(points)),
                };
                let options =
                    [[7, is_curve.into()], [style.closed.into(), style.join as usize], line, place(style.dash)];
                self.add(options.as_flattened(), &[style.width, style.miter_limit, style.dash_offset]);
                self.add(&[style.has_pieces.into(), style.caps()[0] as usize, style.caps()[1] as usize], &[]);
            }
            Figure::Text(text) => self.add([[8, 0], place(text.placed)].as_flattened(), &[text.line_height]),
        }
    }
}

fn place<T>(items: &[T]) -> [usize; 2] {
    [items.as_ptr().addr(), items.len()]
}
