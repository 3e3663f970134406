//! Where the members of a large union lie, so that a small shape which it cuts takes only those near it.

use std::sync::OnceLock;

use kurbo::Affine;

use crate::geometry::BoxTree;

/// A union of fewer shapes and operations is taken whole, and so is any in a longer array.
pub const LARGE_UNION: u64 = 64;
pub const MOST_UNIONS: usize = 1 << 16;

/// For each element of a node. They are filled in on first use.
pub type KeptMembers<Node> = OnceLock<Box<[OnceLock<Box<UnionMembers<Node>>>]>>;

/// In the frame of their union.
pub struct UnionMembers<Node> {
    pub elements: Vec<(Node, usize, Affine)>,
    pub bounds: BoxTree,
}
