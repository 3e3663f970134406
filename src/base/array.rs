//! Immutable arrays that broadcast by NumPy's rules, without being expanded.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::error::{Result, refuse};
use crate::base::limits;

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
        let values = (0..dims.count).map(value).collect();
        Self::new(dims, values)
    }

    /// The values at some elements of `whole`, along one axis. A scalar stays one.
    pub fn gather(&self, whole: &Dims, elements: &[u32]) -> Result<Self> {
        if let Self::Scalar(_) = self {
            return Ok(self.clone());
        }
        let values = elements.iter().map(|&element| self.at(whole, element as usize));
        Self::new(Dims::new(&[elements.len()])?, values.collect())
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
}
