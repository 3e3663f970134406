//! Elements that are made of a masked value. As in NumPy, whatever is computed from one is masked too.

use super::kind::Kind;
use super::{Shape, ShapeNode};
use crate::base::missing::is_missing;

impl Shape {
    pub fn is_masked(&self, element: usize) -> bool {
        let mut pending: smallvec::SmallVec<[_; 8]> = smallvec::smallvec![(&*self.0, element)];
        while let Some((node, element)) = pending.pop() {
            if node.suspect.is_some() {
                if node.has_masked_value(element) {
                    return true;
                }
                node.for_each_operand(element, |operand, at| pending.push((operand, at)));
            }
        }
        false
    }
}

impl ShapeNode {
    fn has_masked_value(&self, element: usize) -> bool {
        self.arguments.iter().any(|array| is_missing(array.at(&self.dims, element)))
            || matches!(&self.kind, Kind::Matrix(all) if all.at(&self.dims, element).into_iter().any(is_missing))
    }
}
