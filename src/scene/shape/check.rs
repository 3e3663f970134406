//! Finds the wrong value in a shape, and says where it is.

use smallvec::SmallVec;

use super::{Kind, Node, Shape};
use crate::base::array::Dims;
use crate::base::error::{Result, refuse};
use crate::base::rule::{Rule, number};

/// The last row may carry the rounding of an inversion.
fn is_affine(matrix: &[f64; 9]) -> bool {
    let off = matrix[6].abs() + matrix[7].abs() + (matrix[8] - 1.0).abs();
    matrix.iter().all(|value| value.is_finite()) && off < 1e-6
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

impl Node {
    /// Broadcasts the dims of the arrays that hold a wrong value, and of those that decide whether it is used.
    pub(super) fn find_suspect_dims(&self) -> Option<Dims> {
        let wrong = self.kind.rules().zip(&self.arguments).filter(|((_, rule), array)| !rule.allows_all(array));
        let mut parts: SmallVec<[&Dims; 4]> = wrong.map(|(_, array)| array.dims()).collect();
        parts.extend(self.operands.iter().filter_map(Shape::suspect_dims));
        if let Some(points) = self.kind.points()
            && !points.values.as_flattened().iter().all(|value| value.is_finite())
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
            if let Some(at) = used.as_flattened().iter().position(|value| !value.is_finite()) {
                let mut index = points.lists.unravel(points.lists.source(&self.dims, element));
                index.extend([at / 2, at % 2]);
                refuse!("points{index:?} must be finite, not {}", number(used[at / 2][at % 2]));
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
