//! Version 2 of the pickle format: a value of version 1, and then [`Additions`] to it.
//!
//! What needs no additions is still written as version 1, which earlier releases read. The rules of [`v1`](super::v1)
//! hold here too, except that a variant may be added to the end of an enum until the version is released.

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub struct Additions {
    /// By row of the shapes, in rising order.
    pub shapes: Vec<(usize, ShapeAddition)>,
}

impl Additions {
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
pub enum ShapeAddition {
    /// Where each point list of a polygon or a stroke starts, and where the last one ends.
    Ragged(Vec<usize>),
    /// A NaN among the points of a stroke lifts the pen.
    Gaps,
    /// The points of a polygon or a stroke control cubic curves.
    Bezier { closed: bool },
}
