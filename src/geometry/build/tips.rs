//! The places in a region whose curves need a finer fit.

use kurbo::Rect;

use crate::base::tolerance::MARGIN;
use crate::geometry::curve::BoxTree;

pub struct Tips {
    tolerances: Vec<f64>,
    tree: BoxTree,
}

impl Tips {
    /// Each comes with its tolerance.
    pub fn new(tips: &[(Rect, f64)]) -> Self {
        let tree = BoxTree::new(tips.iter().map(|tip| tip.0.inflate(MARGIN, MARGIN)));
        Self { tolerances: tips.iter().map(|tip| tip.1).collect(), tree }
    }

    pub fn finest(&self, bounds: Rect) -> Option<f64> {
        self.tree.near(bounds).into_iter().map(|tip| self.tolerances[tip]).reduce(f64::min)
    }
}
