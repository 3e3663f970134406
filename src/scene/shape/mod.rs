//! Arrays of shapes: immutable trees whose arguments broadcast.
//!
//! Nothing is expanded. [`Shape::element`] works out one element's geometry when it is needed.

mod check;
mod element;
mod features;
mod kind;
mod masked;
mod members;
mod path_data;
mod points;
mod svg_arc;

use std::sync::Arc;

use smallvec::SmallVec;

pub use features::{FeaturePart, Features, wound_made_valid};
pub use kind::{Kind, MITER_LIMIT, StrokeLine};
pub use path_data::parse_path_data;
pub use points::{Curves, Points};

use self::members::KeptMembers;
use crate::base::array::{Array, Dims};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::geometry::{Boolean, Prepared};

pub type Arguments = SmallVec<[Array<f64>; 6]>;
pub type Operands = SmallVec<[Shape; 2]>;

#[derive(Clone)]
pub struct Shape(Arc<ShapeNode>);

struct ShapeNode {
    kind: Kind,
    /// As [`Kind::parameters`] lists them.
    arguments: Arguments,
    operands: Operands,
    dims: Dims,
    /// For `UnionAll`, the dims before the axis is merged.
    unmerged: Option<Box<Dims>>,
    /// See [`Shape::suspect_dims`].
    suspect: Option<Box<Dims>>,
    /// An argument in the tree that is not scalar and has fewer axes than its neighbours, and their dims.
    shorter: Option<Arc<[(&'static str, Dims); 2]>>,
    /// The operator at the top of the tree, below any transforms.
    chain: Option<Boolean>,
    depth: u32,
    size: u64,
    work: u64,
    /// For a path.
    prepared: Prepared,
    /// For a large union.
    members: KeptMembers<Arc<ShapeNode>>,
}

impl Shape {
    /// Checks that the arguments broadcast and that the tree is within limits. Values are checked on use.
    pub fn new(kind: Kind, arguments: Arguments, operands: Operands) -> Result<Self> {
        kind.check_structure(arguments.len(), &operands.iter().map(Shape::dims).collect::<SmallVec<[_; 2]>>())?;
        let named = || {
            let numbers = kind.parameters().iter().zip(&arguments).map(|(p, array)| (p.0, array.dims()));
            let broadcast = operands.iter().filter(|_| !matches!(kind, Kind::Pick(_)));
            let shapes = ["the shape", "the other shape"].into_iter().zip(broadcast.map(Shape::dims));
            shapes.chain(kind.own_dims()).chain(numbers)
        };
        let mut dims = Dims::broadcast(named())?;
        let mut shorter = (operands.iter().find_map(|operand| operand.0.shorter.clone())).or_else(|| {
            let short = named().find(|(_, own)| (1..dims.rank()).contains(&own.rank()));
            short.map(|(name, own)| Arc::new([(name, own.clone()), ("the shape's other arguments", dims.clone())]))
        });
        let (mut unmerged, mut copies) = (None, 1);
        if let Kind::UnionAll { axis, .. } = kind {
            if axis >= dims.rank() {
                refuse!("axis {axis} is out of range for an array of shapes with shape {dims}");
            }
            let mut axes = dims.axes().to_vec();
            copies = axes.remove(axis) as u64;
            unmerged = Some(Box::new(std::mem::replace(&mut dims, Dims::new(&axes)?)));
        }
        if dims.rank() == 0 || matches!(kind, Kind::Pick(_)) {
            shorter = None;
        }
        let chain = if kind.only_places() { operands[0].0.chain } else { kind.operator() };
        let depths = operands.iter().enumerate().map(|(position, operand)| {
            let continues = kind.only_places() || continues_chain(chain, operand.0.chain, position);
            operand.0.depth + u32::from(!continues)
        });
        let depth = depths.max().unwrap_or(0);
        // An axis of an empty array can have any length.
        let size = copies.saturating_mul(operands.iter().map(|operand| operand.0.size).sum()).saturating_add(1);
        if depth > limits::DEPTH {
            refuse!(
                "the shape's operations are nested deeper than the limit of {} levels (a chain of one operator counts \
                 as one level)",
                limits::DEPTH
            );
        }
        if size > limits::TREE_SIZE {
            refuse!(
                "the shape is built from {size} shapes and operations, counting a reused one at each use, and the \
                 limit is {}",
                limits::TREE_SIZE
            );
        }
        let work = kind.work(&arguments) + copies * operands.iter().map(Shape::work).sum::<u64>();
        let (suspect, prepared) = (None, Prepared::default());
        let node = ShapeNode {
            kind,
            arguments,
            operands,
            dims,
            unmerged,
            suspect,
            shorter,
            chain,
            depth,
            size,
            work,
            prepared,
            members: KeptMembers::new(),
        };
        let mut shared = Arc::new(node);
        if let Some(suspect) = shared.find_suspect_dims() {
            Arc::get_mut(&mut shared).expect("it is new").suspect = Some(Box::new(suspect));
        }
        Ok(Self(shared))
    }

    /// Applies an operation that has one operand.
    pub fn apply(&self, kind: Kind, arguments: Arguments) -> Result<Self> {
        Self::new(kind, arguments, [self.clone()].into_iter().collect())
    }

    /// The shapes at some elements of `whole`, along one axis. A single shape stays one.
    pub fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        if self.dims().rank() == 0 {
            return Ok(self.clone());
        }
        let picks = elements.iter().map(|&element| self.dims().source(whole, element as usize) as u32).collect();
        self.apply(Kind::Pick(Array::new(Dims::new(&[elements.len()])?, picks)?), Arguments::new())
    }

    pub fn combine(&self, operation: Boolean, other: &Self) -> Result<Self> {
        Self::new(Kind::Boolean(operation), Arguments::new(), [self.clone(), other.clone()].into())
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    #[inline]
    pub fn kind_below_transforms(&self) -> &Kind {
        let mut shape = self;
        while shape.kind().only_places() {
            shape = &shape.operands()[0];
        }
        shape.kind()
    }

    pub fn arguments(&self) -> &[Array<f64>] {
        &self.0.arguments
    }

    pub fn operands(&self) -> &[Shape] {
        &self.0.operands
    }

    /// A number that only this shape and its clones have, for as long as one of them lives.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn dims(&self) -> &Dims {
        &self.0.dims
    }

    /// The axes along which elements may differ in whether they are valid, or `None` if all values are valid.
    pub fn suspect_dims(&self) -> Option<&Dims> {
        self.0.suspect.as_deref()
    }

    /// An argument that only broadcasts by gaining leading axes, and what it broadcasts to; or nothing.
    pub fn uneven_arguments(&self) -> impl Iterator<Item = (&'static str, &Dims)> {
        self.0.shorter.as_deref().into_iter().flatten().map(|(name, dims)| (*name, dims))
    }

    /// The shapes and operations in one element.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// About what one element costs to encode, where a lone disc is 1.
    pub fn work(&self) -> u64 {
        self.0.work
    }
}

/// Whether an operand's own operands can join its parent's: `(a - b) - c`, but not `a - (b - c)`.
fn continues_chain(parent: Option<Boolean>, operand: Option<Boolean>, position: usize) -> bool {
    parent.is_some() && parent == operand && (parent != Some(Boolean::Subtract) || position == 0)
}

impl ShapeNode {
    /// Calls `visit` with each operand's element that takes part in `element`.
    #[inline(always)]
    fn for_each_operand<'a>(&'a self, element: usize, mut visit: impl FnMut(&'a Arc<ShapeNode>, usize)) {
        match (&self.kind, &self.unmerged) {
            (Kind::Pick(indices), _) => visit(&self.operands[0].0, indices.values()[element] as usize),
            (Kind::UnionAll { axis, mask }, Some(whole)) => {
                let operand = &self.operands[0].0;
                let (length, stride) = (whole.axes()[*axis], whole.axes()[axis + 1..].iter().product::<usize>());
                let first = element / stride * stride * length + element % stride;
                for at in (0..length).map(|i| first + i * stride).filter(|&at| mask.at(whole, at)) {
                    visit(operand, operand.dims.source(whole, at));
                }
            }
            _ => self.operands.iter().for_each(|operand| visit(&operand.0, operand.dims().source(&self.dims, element))),
        }
    }
}

impl Drop for ShapeNode {
    /// A chain may be a million nodes long, so it is taken apart without recursion.
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.operands);
        while let Some(shape) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(shape.0) {
                orphans.append(&mut node.operands);
            }
        }
    }
}
