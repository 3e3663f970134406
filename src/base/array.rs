//! Immutable arrays that broadcast by NumPy's rules, without being expanded.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::collected;

/// The lengths of an array's axes. Elements are numbered in C order.
#[derive(Debug, Clone, PartialEq)]
pub struct Dims {
    axes: SmallVec<[usize; 2]>,
    count: usize,
}

static SCALAR: Dims = Dims::SCALAR;

impl Dims {
    pub const SCALAR: Self = Self { axes: SmallVec::new_const(), count: 1 };

    pub fn new(axes: &[usize]) -> Result<Self> {
        let count = axes.iter().fold(1usize, |count, &axis| count.saturating_mul(axis));
        let dims = Self { axes: axes.into(), count };
        if count > limits::ELEMENTS {
            refuse!("shape {dims} has more elements than the limit of {}", limits::ELEMENTS);
        }
        Ok(dims)
    }

    pub fn axes(&self) -> &[usize] {
        &self.axes
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Broadcasts named arguments together. The error names two that clash.
    pub fn broadcast<'a>(arguments: impl Iterator<Item = (&'static str, &'a Dims)>) -> Result<Self> {
        // From the last axis to the first: each length, and the argument that set it.
        let mut axes: SmallVec<[(usize, &str, &Dims); 4]> = SmallVec::new();
        for (name, dims) in arguments {
            for (i, &length) in dims.axes.iter().rev().enumerate() {
                match axes.get(i) {
                    None => axes.push((length, name, dims)),
                    Some((1, ..)) => axes[i] = (length, name, dims),
                    Some(&(known, ..)) if length == known || length == 1 => {}
                    Some((_, other, other_dims)) => {
                        refuse!("{other} of shape {other_dims} and {name} of shape {dims} do not broadcast together")
                    }
                }
            }
        }
        Self::new(&axes.iter().rev().map(|axis| axis.0).collect::<SmallVec<[usize; 4]>>())
    }

    /// Which of our elements stands at `element` when we are broadcast to `whole`.
    #[inline]
    pub fn source(&self, whole: &Dims, element: usize) -> usize {
        if self.count == whole.count { element } else { self.repeated_source(whole, element) }
    }

    fn repeated_source(&self, whole: &Dims, element: usize) -> usize {
        let (mut rest, mut source, mut stride) = (element, 0, 1);
        for (&own, &length) in self.axes.iter().rev().zip(whole.axes.iter().rev()) {
            if own != 1 {
                source += rest % length * stride;
                stride *= own;
            }
            rest /= length;
        }
        source
    }

    /// The first element of `whole` at which our `element` stands when we are broadcast to it.
    pub fn first_in(&self, whole: &Dims, element: usize) -> usize {
        let (mut rest, mut first, mut stride) = (element, 0, 1);
        for (&own, &length) in self.axes.iter().rev().zip(whole.axes.iter().rev()) {
            first += rest % own * stride;
            (rest, stride) = (rest / own, stride * length);
        }
        first
    }

    /// The axes along which both vary. The two must broadcast together, and not be empty.
    fn shared(&self, other: &Dims) -> Self {
        let lengths = self.axes.iter().rev().zip(other.axes.iter().rev()).map(|(own, other)| *own.min(other));
        let axes: SmallVec<_> = lengths.rev().collect();
        Self { count: axes.iter().product(), axes }
    }

    /// An element's index on each axis.
    pub fn unravel(&self, mut element: usize) -> Vec<usize> {
        let mut index = vec![0; self.rank()];
        for (i, &length) in index.iter_mut().zip(&self.axes).rev() {
            (*i, element) = (element % length, element / length);
        }
        index
    }

    /// An element as Python would write it, such as `radius[2, 5]`.
    pub fn label(&self, name: &str, element: usize) -> String {
        match self.rank() {
            0 => name.to_owned(),
            _ => format!("{name}{:?}", self.unravel(element)),
        }
    }
}

impl fmt::Display for Dims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&tuple(&self.axes))
    }
}

/// Lengths as Python writes a tuple.
pub fn tuple(axes: &[usize]) -> String {
    let lengths: Vec<_> = axes.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if axes.len() == 1 { "," } else { "" })
}

/// One value or many. Cloning shares them.
#[derive(Debug, Clone)]
pub enum Array<T> {
    Scalar(T),
    Dense(Arc<Dense<T>>),
}

#[derive(Debug)]
pub struct Dense<T> {
    dims: Dims,
    values: Vec<T>,
}

impl<T: Copy> Array<T> {
    pub fn new(dims: Dims, values: Vec<T>) -> Result<Self> {
        if dims.count != values.len() {
            refuse!("{} values do not fill shape {dims}", values.len());
        }
        Ok(match dims.rank() {
            0 => Self::Scalar(values[0]),
            _ => Self::Dense(Arc::new(Dense { dims, values })),
        })
    }

    pub fn dims(&self) -> &Dims {
        match self {
            Self::Scalar(_) => &SCALAR,
            Self::Dense(dense) => &dense.dims,
        }
    }

    pub fn values(&self) -> &[T] {
        match self {
            Self::Scalar(value) => std::slice::from_ref(value),
            Self::Dense(dense) => &dense.values,
        }
    }

    /// The value at `element` when broadcast to `whole`.
    #[inline(always)]
    pub fn at(&self, whole: &Dims, element: usize) -> T {
        match self {
            Self::Scalar(value) => *value,
            Self::Dense(dense) => dense.values[dense.dims.source(whole, element)],
        }
    }

    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Array<U> {
        match self {
            Self::Scalar(value) => Array::Scalar(convert(*value)),
            Self::Dense(dense) => {
                let values = dense.values.iter().map(|&value| convert(value)).collect();
                Array::Dense(Arc::new(Dense { dims: dense.dims.clone(), values }))
            }
        }
    }

    /// The value for each element of `dims`.
    pub fn from_fn(dims: Dims, value: impl FnMut(usize) -> T) -> Result<Self> {
        let values = collected("the values", (0..dims.count).map(value))?;
        Self::new(dims, values)
    }

    /// The values at some elements of `whole`, along one axis. A scalar stays one.
    pub fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        if let Self::Scalar(_) = self {
            return Ok(self.clone());
        }
        let values = elements.iter().map(|&element| self.at(whole, element as usize));
        Self::new(Dims::new(&[elements.len()])?, collected("the values", values)?)
    }
}

/// Masks. These take time by the size of the arrays, and not by that of their broadcast, which may be far larger.
impl Array<bool> {
    /// How many elements of `whole` the mask keeps.
    pub fn count_in(&self, whole: &Dims) -> usize {
        self.values().iter().filter(|&&kept| kept).count() * (whole.count / self.dims().count.max(1))
    }

    /// For each element of `part` that the mask keeps anywhere, visits an element of `whole` where it stands.
    #[inline]
    pub fn for_each_kept(&self, part: &Dims, whole: &Dims, visit: impl FnMut(usize) -> Result<()>) -> Result<()> {
        if part.count == whole.count || whole.count == 0 {
            return (0..whole.count).filter(|&element| self.at(whole, element)).try_for_each(visit);
        }
        let shared = self.dims().shared(part);
        let mut kept = vec![false; shared.count];
        for (element, &value) in self.values().iter().enumerate() {
            kept[shared.source(self.dims(), element)] |= value;
        }
        let elements = (0..part.count).filter(|&element| kept[shared.source(part, element)]);
        elements.map(|element| part.first_in(whole, element)).try_for_each(visit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_and_a_row_make_a_table() {
        let (column, row) = (Dims::new(&[2, 1]).unwrap(), Dims::new(&[3]).unwrap());
        let table = Dims::broadcast([("a", &column), ("b", &row)].into_iter()).unwrap();
        assert_eq!(table.axes(), [2, 3]);
        let sources = |dims: &Dims| (0..6).map(|i| dims.source(&table, i)).collect::<Vec<_>>();
        assert_eq!(sources(&column), [0, 0, 0, 1, 1, 1]);
        assert_eq!(sources(&row), [0, 1, 2, 0, 1, 2]);
        assert_eq!(table.label("x", 5), "x[1, 2]");
    }

    #[test]
    fn each_element_that_a_mask_keeps_is_visited_once() {
        let (whole, mut rng) = (Dims::new(&[3, 2, 4]).unwrap(), fastrand::Rng::with_seed(0));
        for _ in 0..500 {
            let [part, mask] = [(); 2].map(|()| {
                let axes: Vec<_> = whole.axes().iter().map(|&length| if rng.bool() { length } else { 1 }).collect();
                Dims::new(&axes[rng.usize(..=3)..]).unwrap()
            });
            let mask = Array::new(mask.clone(), (0..mask.count()).map(|_| rng.u8(..3) == 0).collect()).unwrap();
            let mut expected: Vec<_> =
                (0..24).filter(|&e| mask.at(&whole, e)).map(|e| part.source(&whole, e)).collect();
            assert_eq!(mask.count_in(&whole), expected.len());
            expected.sort_unstable();
            expected.dedup();
            let mut visited = Vec::new();
            let visit = |element| {
                visited.push(part.source(&whole, element));
                Ok(())
            };
            mask.for_each_kept(&part, &whole, visit).unwrap();
            assert_eq!(visited, expected);
        }
    }
}
