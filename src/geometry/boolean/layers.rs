//! Several regions within one cell, which lie over each other.
//!
//! Each is edges that wind once round it, without the level ones. What an edge has beyond a side of the cell is moved
//! onto that wall, where the parts that go up and down cancel. So a layer that fills the cell is just its walls.

use kurbo::Rect;
use smallvec::SmallVec;

use super::cell::wall;
use crate::geometry::curve::Segment;

/// The heights at which a wall's edges start or end, with what that adds to the count of those that go down.
type Wall = SmallVec<[(f64, i32); 8]>;

#[derive(Default)]
pub struct Layers {
    pub rect: Rect,
    /// Edges nearer than this coincide, also with a wall.
    pub sliver: f64,
    /// Whether the right wall has edges too. Areas do not need them.
    is_closed: bool,
    edges: Vec<Segment>,
    /// From the top down, each layer's number and where its edges end. Numbers rise, from 1 or more.
    ends: Vec<(i32, usize)>,
}

impl Layers {
    pub fn new(rect: Rect, sliver: f64, is_closed: bool) -> Self {
        Self { rect, sliver, is_closed, ..Self::default() }
    }

    /// With no layers, and otherwise the same.
    pub fn emptied(&self, rect: Rect) -> Self {
        Self::new(rect, self.sliver, self.is_closed)
    }

    pub fn restart(&mut self, rect: Rect) {
        self.rect = rect;
        self.edges.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The number and the edges of the layer at a place from the top.
    #[inline]
    pub fn layer(&self, index: usize) -> (i32, &[Segment]) {
        let ((layer, end), start) = (self.ends[index], index.checked_sub(1).map_or(0, |above| self.ends[above].1));
        (layer, &self.edges[start..end])
    }

    pub fn iter(&self) -> impl Iterator<Item = (i32, &[Segment])> {
        (0..self.len()).map(|index| self.layer(index))
    }

    /// Whether the bottom layer fills the cell.
    #[inline]
    pub fn ends_full(&self) -> bool {
        let Rect { x0, y0, x1, y1 } = self.rect;
        let is_wall = |edge: &Segment, x: f64| edge.bounds() == Rect::new(x, y0, x, y1);
        match self.len().checked_sub(1).map(|last| self.layer(last).1) {
            Some([left]) => !self.is_closed && is_wall(left, x0),
            Some([left, right]) => self.is_closed && is_wall(left, x0) && is_wall(right, x1),
            _ => false,
        }
    }

    /// Takes away the bottom layer.
    pub fn pop(&mut self) {
        self.ends.pop();
        self.edges.truncate(self.ends.last().map_or(0, |last| last.1));
    }

    /// Adds a layer at the bottom whose edges are cut to the cell already.
    pub fn push_cut(&mut self, layer: i32, edges: impl IntoIterator<Item = Segment>) {
        self.edges.extend(edges);
        self.end(layer);
    }

    fn end(&mut self, layer: i32) -> Option<&[Segment]> {
        let start = self.ends.last().map_or(0, |last| last.1);
        (self.edges.len() > start).then(|| {
            self.ends.push((layer, self.edges.len()));
            &self.edges[start..]
        })
    }

    /// Adds what a region has in the cell as the bottom layer, and returns its edges if it has any.
    #[inline]
    pub fn push(&mut self, layer: i32, edges: impl IntoIterator<Item = Segment>) -> Option<&[Segment]> {
        let (rect, mut walls) = (self.rect, [Wall::new(), Wall::new()]);
        let (left, right) = (rect.x0 + self.sliver, rect.x1 - self.sliver);
        for edge in edges {
            let Rect { x0, y0, x1, y1 } = edge.bounds();
            if !(y0 < y1 && y1 > rect.y0 && y0 < rect.y1) {
                continue;
            }
            if x0 > left && x1 < right && y0 >= rect.y0 && y1 <= rect.y1 {
                self.edges.push(edge);
            } else {
                self.add(edge, &mut walls);
            }
        }
        let [left, right] = &mut walls;
        self.add_wall(rect.x0, left);
        self.add_wall(rect.x1, right);
        self.end(layer)
    }

    #[inline]
    fn add(&mut self, edge: Segment, walls: &mut [Wall; 2]) {
        let (Rect { x0, y0, x1, y1 }, is_closed) = (self.rect, self.is_closed);
        let mut onto = |side: usize, from: f64, to: f64| {
            if from != to && (side == 0 || is_closed) {
                // Most edges start where the last one ended.
                let from = from.clamp(y0, y1);
                match walls[side].last() == Some(&(from, -1)) {
                    true => _ = walls[side].pop(),
                    false => walls[side].push((from, 1)),
                }
                walls[side].push((to.clamp(y0, y1), -1));
            }
        };
        let side = |edge: &Segment| match edge.bounds() {
            bounds if bounds.x1 <= x0 + self.sliver => Some(0),
            bounds => (bounds.x0 >= x1 - self.sliver).then_some(1),
        };
        let part = if side(&edge).is_some() { edge } else { edge.between(y0, y1) };
        if let Some(side) = side(&part) {
            return onto(side, part.from.y, part.to.y);
        }
        let within = part.transposed().between(x0, x1).transposed();
        onto(usize::from(part.from.x > x1), part.from.y, within.from.y);
        onto(usize::from(part.to.x > x1), within.to.y, part.to.y);
        if within.from.y != within.to.y {
            self.edges.push(within);
        }
    }

    #[inline]
    fn add_wall(&mut self, x: f64, ends: &mut Wall) {
        ends.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut top, mut count) = (0.0, 0);
        for steps in ends.chunk_by(|a, b| a.0 == b.0) {
            let (y, step) = (steps[0].0, steps.iter().map(|step| step.1).sum::<i32>());
            if step != 0 {
                self.edges.extend(wall(x, top, y, -count));
                (top, count) = (y, count + step);
            }
        }
    }

    /// The area of a layer.
    pub fn area(&self, edges: &[Segment]) -> f64 {
        edges.iter().map(|edge| -edge.area_right(self.rect.x1)).sum()
    }
}
