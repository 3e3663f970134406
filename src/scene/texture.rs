//! Arrays of textures: images from one stack, each moved to its place.

use std::sync::Arc;

use kurbo::Affine;

use super::shape::{Arguments, Kind, Operands, Shape};
use super::stack::Stack;
use crate::base::array::{Array, Dims};
use crate::base::choice::choices;
use crate::base::error::Result;
use crate::base::missing::is_missing;
use crate::base::rule::Rule;

choices! {
    /// What lies beyond a texture's edges.
    Wrap { Repeat = "repeat", Mirror = "mirror", Clamp = "clamp", None = "none" }
}

choices! {
    Filter { Linear = "linear", Nearest = "nearest" }
}

#[derive(Clone)]
pub struct Texture {
    pub stack: Arc<Stack>,
    pub index: Array<f64>,
    /// A stand-in leaf under the texture's transforms, so that they broadcast and are checked as a shape's are.
    pub placement: Shape,
    pub wrap: Wrap,
    pub filter: Filter,
    pub(crate) dims: Dims,
}

impl Texture {
    /// The placement of a texture that has not been moved.
    pub fn unmoved() -> Result<Shape> {
        Shape::new(Kind::Circle, [0.0; 3].map(Array::Scalar).into_iter().collect(), Operands::new())
    }

    pub fn new(stack: Arc<Stack>, index: Array<f64>, placement: Shape, wrap: Wrap, filter: Filter) -> Result<Self> {
        let dims =
            Dims::broadcast([("index", index.dims()), ("the texture's transforms", placement.dims())].into_iter())?;
        let texture = Self { stack, index, placement, wrap, filter, dims };
        if texture.index.dims().rank() == 0 && !is_missing(texture.index.values()[0]) {
            texture.index_rule().check_all("index", &texture.index)?;
        }
        Ok(texture)
    }

    /// Under one more transform.
    pub fn moved(&self, kind: Kind, arguments: Arguments) -> Result<Self> {
        Self::new(
            self.stack.clone(),
            self.index.clone(),
            self.placement.apply(kind, arguments)?,
            self.wrap,
            self.filter,
        )
    }

    pub fn with_index(&self, index: Array<f64>) -> Result<Self> {
        Self::new(self.stack.clone(), index, self.placement.clone(), self.wrap, self.filter)
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    /// The image at `element` of `whole`, and the map from its texels to the canvas's units.
    #[inline]
    pub fn at(&self, whole: &Dims, element: usize) -> (usize, Affine) {
        let transform = self.placement.transform(self.placement.dims().source(whole, element));
        (self.index.at(whole, element) as usize, transform)
    }

    /// Whether one image of the stack, wrapped, is opaque everywhere.
    #[inline]
    pub fn is_opaque(&self, image: usize) -> bool {
        self.wrap != Wrap::None && self.stack.opaque[image]
    }

    /// The image that a value of `index` picks. One that is masked or skipped may pick none.
    pub fn image(&self, index: f64) -> Option<usize> {
        self.index_rule().allows(index).then_some(index as usize)
    }

    fn index_rule(&self) -> Rule {
        Rule::Whole(0, self.stack.images as i64 - 1)
    }

    /// An argument that only broadcasts by gaining leading axes.
    pub(super) fn shorter_argument(&self) -> Option<(&'static str, &Dims)> {
        let mut own = [("index", self.index.dims()), ("the texture's transforms", self.placement.dims())].into_iter();
        self.placement
            .uneven_arguments()
            .next()
            .or_else(|| own.find(|(_, dims)| (1..self.dims.rank()).contains(&dims.rank())))
    }

    /// The axes along which elements may differ in whether they are valid and in range, or `None` if all are.
    pub(super) fn suspect_dims(&self) -> Option<Dims> {
        let index = (!self.index_rule().allows_all(&self.index)).then(|| self.index.dims());
        let scalar = Dims::SCALAR;
        let parts =
            index.into_iter().chain(self.placement.suspect_dims()).chain((!self.stack.is_in_range).then_some(&scalar));
        let mut parts = parts.map(|dims| ("", dims)).peekable();
        parts.peek()?;
        Some(Dims::broadcast(parts).unwrap_or_else(|_| self.dims.clone()))
    }

    /// Checks the texture at `element` of `whole`, and returns whether its colours are in range.
    pub(super) fn check(&self, whole: &Dims, element: usize) -> Result<bool> {
        self.index_rule().check("index", &self.index, whole, element)?;
        self.placement.check(self.placement.dims().source(whole, element)).and(Ok(self.stack.is_in_range))
    }

    pub(super) fn is_masked(&self, whole: &Dims, element: usize) -> bool {
        is_missing(self.index.at(whole, element))
            || self.placement.is_masked(self.placement.dims().source(whole, element))
    }

    /// The textures at some elements of `whole`, along one axis.
    pub(super) fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        let (index, placement) = (self.index.gather(whole, elements)?, self.placement.gather(whole, elements)?);
        Self::new(self.stack.clone(), index, placement, self.wrap, self.filter)
    }
}
