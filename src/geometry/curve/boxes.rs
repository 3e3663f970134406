//! Finds which of many rectangles reach another.

use kurbo::Rect;
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::linear::{greater, lesser};

/// The tree's own arithmetic stays finite within this.
const FARTHEST: f64 = 1e30;

pub struct BoxTree(StaticAABB2DIndex<f32>);

impl BoxTree {
    /// The memory for each rectangle, while the tree is made.
    pub const BYTES: usize = 32;

    /// A side that is NaN lies infinitely far out.
    pub fn new(rects: impl ExactSizeIterator<Item = Rect>) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(rects.len());
        for [x0, y0, x1, y1] in rects.map(widened) {
            builder.add(x0, y0, x1, y1);
        }
        Self(builder.build().expect("it has all its rectangles, and they are finite"))
    }

    /// In order, the numbers of those that touch `rect`, or would after rounding to f32.
    pub fn near(&self, rect: Rect) -> Vec<usize> {
        let [x0, y0, x1, y1] = widened(rect);
        let mut found = self.0.query(x0, y0, x1, y1);
        found.sort_unstable();
        found
    }
}

fn widened(Rect { x0, y0, x1, y1 }: Rect) -> [f32; 4] {
    let [x0, y0] = [x0, y0].map(|low| (lesser(greater(low, -FARTHEST), FARTHEST) as f32).next_down());
    let [x1, y1] = [x1, y1].map(|high| (greater(lesser(high, FARTHEST), -FARTHEST) as f32).next_up());
    [x0, y0, x1.max(x0), y1.max(y0)]
}
