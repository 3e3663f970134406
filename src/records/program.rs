//! A region as both engines take it: instances of curves, and a boolean tree over the leaves that they make up.
//!
//! An engine makes nodes of the curves, with an arc from each node to the next. It adds up the signed areas of the
//! arcs, which gives each leaf's mean winding number in each pixel. That tells the coverage, unless chains of arcs meet
//! in the pixel. Such pixels are known by their marks, and are swept.

use crate::base::record::records;
use crate::geometry::Winding;

pub const MAX_LEAVES: usize = 8;
/// A shader sweeps so many edges of a pixel at once. The host takes a pixel that has more at one height.
pub const MAX_NEAR_EDGES: usize = 32;
/// A whole pixel, in the sums of signed areas. They are whole numbers, so their order does not matter.
pub const WHOLE_PIXEL: i32 = 1 << 22;
/// An arc for a piece of a curve may bend this many times as much as one that is monotone in x and in y. Next to a point
/// where x or y turns it must, to have the piece's area. What then overshoots its end has next to none.
pub const MOST_BEND: f32 = 1.4;
/// For [`Instance::fitting`].
pub const READY_NODES: u32 = u32::MAX;

/// In a pixel's marks: a chain has gone right, down, left and up there, so it may cross itself.
pub const ALL_WAYS: u32 = 15;
/// A chain has come in, and then another.
pub const ENTERED: u32 = 16;
pub const ENTERED_TWICE: u32 = 32;
/// The bits from this one up stand for instances.
pub const FIRST_MARK: u32 = 64;

records! {
    /// Its instances follow.
    pub struct Program {
        pub instances: u32,
        pub leaves: u32,
        /// Four bits for each leaf's [`Winding`].
        pub rules: u32,
        /// See [`Records::work`](super::Records::work).
        pub work: u32,
        /// The truth table, with a bit for each way that the leaves can be inside or outside.
        pub low_table: [u32; 4],
        pub high_table: [u32; 4],
    }

    /// Closed chains that add to the winding number of one leaf.
    pub struct Instance {
        /// The left, top, right and bottom of the pixels that it can change.
        pub bounds: [i32; 4],
        /// The origin of its nodes.
        pub anchor: [i32; 2],
        /// The place of its first node: so many words before the program if they are ready, or among the part's nodes.
        pub first: u32,
        pub nodes: u32,
        /// The place of its [`Fitting`], or [`READY_NODES`].
        pub fitting: u32,
        /// The marks that it may leave. Without [`ENTERED`], it winds only once round all that it holds.
        pub mark: u32,
        pub leaf: u32,
        /// The sign of what it adds.
        pub sense: i32,
    }

    /// How an engine makes an instance's nodes from [`CurveRecord`](crate::geometry::CurveRecord)s.
    pub struct Fitting {
        /// By columns.
        pub matrix: [f32; 4],
        pub shift: [f32; 2],
        pub first_curve: u32,
        pub curves: u32,
        /// See [`pen_shape`](crate::geometry::pen_shape) and [`density`](crate::geometry::density).
        pub pen: [f32; 3],
        pub density: u32,
        pub first_node: u32,
        pub nodes: u32,
        pub padding: [u32; 2],
    }

    /// The end of an edge that starts at the node before.
    pub struct Node {
        pub at: [f32; 2],
        /// [`PEN_UP`](crate::geometry::PEN_UP) if a contour starts here.
        pub curvature: f32,
        /// Its parameter, if it is made from a curve.
        pub parameter: f32,
    }
}

impl Program {
    #[inline(always)]
    pub fn rule(&self, leaf: usize) -> Winding {
        Winding::ALL[self.rules as usize >> (4 * leaf) & 15]
    }
}
