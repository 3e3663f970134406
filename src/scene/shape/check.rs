//! Finds the wrong value in a shape, and says where it is.

use smallvec::SmallVec;

use super::kind::{Kind, StrokeLine};
use super::{Shape, ShapeNode};
use crate::base::array::Dims;
use crate::base::error::{Result, refuse};
use crate::base::missing::is_missing;
use crate::base::rule::{Rule, number};
use crate::base::tolerance::SINGLE;

/// The last row may carry the rounding of an inversion.
fn is_affine(matrix: &[f64; 9]) -> bool {
    let off = matrix[6].abs() + matrix[7].abs() + (matrix[8] - 1.0).abs();
    matrix.iter().all(|value| value.is_finite()) && off < SINGLE
}

impl Kind {
    /// Whether a coordinate of its points may have this value.
    fn allows_coordinate(&self) -> impl Fn(f64) -> bool {
        let (has_gaps, lifts_pen) = match self {
            Self::Stroke { line, .. } => {
                (matches!(**line, StrokeLine::Gapped(_)), matches!(**line, StrokeLine::Points(_)))
            }
            _ => (matches!(self, Self::Rings(..)), false),
        };
        move |value| value.is_finite() | (has_gaps & value.is_nan()) | (lifts_pen & is_missing(value))
    }
}

impl Shape {
    /// Checks the values that one element is made of.
    pub fn check(&self, element: usize) -> Result<()> {
        let mut pending: SmallVec<[_; 8]> = smallvec::smallvec![(&*self.0, element)];
        while let Some((node, element)) = pending.pop() {
            if node.suspect.is_some() {
                node.check_own(element)?;
                node.for_each_operand(element, |operand, at| pending.push((operand, at)));
            }
        }
        Ok(())
    }
}

impl ShapeNode {
    /// Broadcasts the dims of the arrays that hold a wrong value, and of those that decide whether it is used.
    pub(super) fn find_suspect_dims(&self) -> Option<Dims> {
        let mut parts = SmallVec::<[&Dims; 4]>::new();
        for ((_, rule), array) in self.kind.rules().zip(&self.arguments) {
            if !rule.allows_all(array) {
                parts.push(array.dims());
            }
        }
        self.operands.iter().filter_map(Shape::suspect_dims).for_each(|dims| parts.push(dims));
        if let Some(points) = self.kind.points()
            && !points.values.as_flattened().iter().copied().all(self.kind.allows_coordinate())
        {
            parts.extend([&points.lists, self.arguments[0].dims()]);
        }
        match &self.kind {
            Kind::Matrix(matrices) if !matrices.values().iter().all(is_affine) => parts.push(matrices.dims()),
            // A wrong pattern spoils all elements alike.
            Kind::Stroke { dash, .. } if !dash.iter().all(|&length| Rule::SIZE.allows(length)) => {
                return Some(Dims::SCALAR);
            }
            _ if parts.is_empty() => return None,
            Kind::Pick(_) => return Some(self.dims.clone()),
            Kind::UnionAll { mask, .. } => parts.push(mask.dims()),
            _ => {}
        }
        let mut suspect = Dims::broadcast(parts.into_iter().map(|dims| ("", dims)));
        if let (Kind::UnionAll { axis, .. }, Ok(unmerged)) = (&self.kind, &suspect)
            && let Some(axis) = (axis + unmerged.rank()).checked_sub(self.dims.rank() + 1)
        {
            suspect = Dims::new(&[&unmerged.axes()[..axis], &unmerged.axes()[axis + 1..]].concat());
        }
        // Only the parts of an empty broadcast can be past the limit.
        Some(suspect.unwrap_or_else(|_| self.dims.clone()))
    }

    fn check_own(&self, element: usize) -> Result<()> {
        for ((name, rule), array) in self.kind.rules().zip(&self.arguments) {
            rule.check(name, array, &self.dims, element)?;
        }
        if let Some(points) = self.kind.points() {
            let used = points.list(&self.dims, element, self.arguments[0].at(&self.dims, element) as usize);
            let allows = self.kind.allows_coordinate();
            if let Some(at) = used.as_flattened().iter().position(|&value| !allows(value)) {
                let mut index = points.lists.unravel(points.lists.source(&self.dims, element));
                index.extend([at / 2, at % 2]);
                let value = used[at / 2][at % 2];
                let is_track =
                    matches!(&self.kind, Kind::Stroke { line, .. } if matches!(**line, StrokeLine::Points(_)));
                let hint = if is_track && value.is_nan() { "; to break the line there, pass gaps=True" } else { "" };
                refuse!("points{index:?} must be finite, not {}{hint}", number(value));
            }
        }
        match &self.kind {
            Kind::Matrix(matrices) if !is_affine(&matrices.at(&self.dims, element)) => refuse!(
                "{} must be finite and affine, with a last row of (0, 0, 1), not {:?}",
                matrices.dims().label("matrix", matrices.dims().source(&self.dims, element)),
                matrices.at(&self.dims, element).as_chunks::<3>().0,
            ),
            Kind::Stroke { dash, .. } => match dash.iter().position(|&length| !Rule::SIZE.allows(length)) {
                Some(at) => refuse!("dash[{at}] must be finite and not negative, not {}", number(dash[at])),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::base::array::Array;
    use crate::geometry::Boolean;

    /// All axes are 3 or 1 long, so that any two arrays broadcast.
    fn array<T: Copy>(rng: &mut Rng, mut value: impl FnMut(&mut Rng) -> T) -> Array<T> {
        let dims = Dims::new(&(0..rng.usize(..4)).map(|_| 1 + 2 * rng.usize(..2)).collect::<Vec<_>>()).unwrap();
        Array::new(dims.clone(), (0..dims.count()).map(|_| value(rng)).collect()).unwrap()
    }

    fn tree(rng: &mut Rng, depth: u32) -> Shape {
        if depth == 0 {
            let arguments = (0..3).map(|_| array(rng, |rng| if rng.u8(..20) == 0 { f64::NAN } else { 1.0 })).collect();
            return Shape::new(Kind::Circle, arguments, Default::default()).unwrap();
        }
        let below = tree(rng, depth - 1);
        let (rank, count) = (below.dims().rank(), below.dims().count() as u32);
        let kind = match rng.u8(..4) {
            0 => Kind::Pick(array(rng, |rng| rng.u32(..count))),
            1 | 2 if rank > 0 => Kind::UnionAll { axis: rng.usize(..rank), mask: array(rng, Rng::bool) },
            _ => return below.combine(Boolean::Xor, &tree(rng, 0)).unwrap(),
        };
        below.apply(kind, Default::default()).unwrap()
    }

    #[test]
    fn validity_varies_only_along_the_suspect_axes() {
        for seed in 0..3000 {
            let shape = tree(&mut Rng::with_seed(seed), seed as u32 % 4);
            let Some(suspect) = shape.suspect_dims() else { continue };
            let mut verdicts = vec![None; suspect.count()];
            for element in 0..shape.dims().count() {
                let is_valid = shape.check(element).is_ok();
                assert_eq!(
                    *verdicts[suspect.source(shape.dims(), element)].get_or_insert(is_valid),
                    is_valid,
                    "{seed}"
                );
            }
        }
    }
}
