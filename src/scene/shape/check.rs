//! Finds the wrong value in a shape, and says where it is.

use super::{Kind, Node, Shape};
use crate::base::array::Array;
use crate::base::error::{Result, refuse};
use crate::base::rule::{Rule, number};

/// Whether all of one node's values are valid, whichever elements are used.
pub(super) fn all_valid(kind: &Kind, arguments: &[Array<f64>]) -> bool {
    kind.rules().zip(arguments).all(|((_, rule), array)| rule.allows_all(array))
        && kind.points().is_none_or(|points| points.values.as_flattened().iter().all(|value| value.is_finite()))
        && match kind {
            Kind::Matrix(matrices) => matrices.values().iter().all(is_affine),
            Kind::Stroke { dash, .. } => dash.iter().all(|&length| Rule::SIZE.allows(length)),
            _ => true,
        }
}

/// The last row may carry the rounding of an inversion.
fn is_affine(matrix: &[f64; 9]) -> bool {
    let off = matrix[6].abs() + matrix[7].abs() + (matrix[8] - 1.0).abs();
    matrix.iter().all(|value| value.is_finite()) && off < 1e-6
}

impl Shape {
    /// Checks the values that one element is made of.
    pub fn check(&self, element: usize) -> Result<()> {
        let mut pending: smallvec::SmallVec<[_; 8]> = smallvec::smallvec![(&*self.0, element)];
        while let Some((node, element)) = pending.pop() {
            if !node.valid {
                node.check_own(element)?;
                node.for_each_operand(element, |operand, at| pending.push((operand, at)));
            }
        }
        Ok(())
    }
}

impl Node {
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
