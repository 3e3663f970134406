//! Arrays of point lists, for polygons, strokes, Bézier curves and keypoints.

use std::sync::Arc;

use kurbo::BezPath;

use crate::base::array::Dims;
use crate::base::error::{Result, refuse};
use crate::base::missing::is_missing;
use crate::base::runtime::reserved_vec;
use crate::geometry::cubics;

#[derive(Debug, Clone)]
pub struct Points {
    pub lists: Dims,
    /// The number of points that each list has room for. If they are ragged, that of the longest.
    pub length: usize,
    pub values: Vec<[f64; 2]>,
    /// For ragged lists, where each starts in `values`, and where the last one ends.
    pub starts: Option<Vec<usize>>,
}

impl Points {
    /// The first `used` points of the list at `element` of `whole`.
    #[inline]
    pub fn list(&self, whole: &Dims, element: usize, used: usize) -> &[[f64; 2]] {
        let list = self.lists.source(whole, element);
        match &self.starts {
            None => &self.values[list * self.length..][..used],
            Some(starts) => &self.values[starts[list]..starts[list + 1].min(starts[list] + used)],
        }
    }

    /// The lists at some elements of `whole`, along one axis. They must not be ragged. A lone one stays so.
    pub fn gather(self: &Arc<Self>, whole: &Dims, elements: &[u32]) -> Result<Arc<Self>> {
        if self.lists.rank() == 0 {
            return Ok(self.clone());
        }
        let mut values = reserved_vec("the points", elements.len().saturating_mul(self.length))?;
        elements.iter().for_each(|&element| values.extend(self.list(whole, element as usize, self.length)));
        Ok(Arc::new(Self { lists: Dims::new(&[elements.len()])?, length: self.length, values, starts: None }))
    }

    /// An empty array of lists can claim any length, so this goes by the values.
    pub(super) fn mean_length(&self) -> usize {
        self.values.len().div_ceil(self.lists.count().max(1))
    }

    /// Only a damaged pickle can make this false.
    pub fn is_sound(&self) -> bool {
        match &self.starts {
            None => self.lists.count().checked_mul(self.length) == Some(self.values.len()),
            Some(starts) => {
                starts.len() == self.lists.count() + 1
                    && starts.is_sorted()
                    && starts.last() == Some(&self.values.len())
                    && self.length <= self.values.len()
            }
        }
    }
}

/// Lists of the control points of cubic curves that lie end to end.
#[derive(Debug, Clone)]
pub struct Curves {
    pub points: Points,
    pub closed: bool,
    /// A lone list as a path, so that it is fitted once however often it is drawn.
    pub(crate) path: Option<BezPath>,
}

impl Curves {
    pub fn new(points: Points, closed: bool) -> Result<Self> {
        if !points.is_sound() {
            refuse!("the parts of a shape do not fit together");
        }
        let list = |index| points.list(&points.lists, index, points.length);
        let lists = if points.starts.is_some() { points.lists.count() } else { points.lists.count().min(1) };
        let is_padding = |list: &[[f64; 2]]| matches!(list, &[[x, _]] if is_missing(x));
        let is_wrong = |count: usize| count > 0 && count % 3 != usize::from(!closed);
        if let Some(index) = (0..lists).find(|&index| is_wrong(list(index).len()) && !is_padding(list(index))) {
            let name = if points.starts.is_some() { points.lists.label("points", index) } else { "points".into() };
            refuse!(
                "{name} must have 3k + 1 points for k cubic curves, or 3k with closed=True, but has {} with closed={}",
                list(index).len(),
                if closed { "True" } else { "False" }
            );
        }
        let path = (points.lists.count() == 1).then(|| cubics(list(0)).collect()).filter(BezPath::is_finite);
        Ok(Self { points, closed, path })
    }
}
