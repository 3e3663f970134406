//! The outline of where the bilinear interpolation of a grid of values is not negative.
//!
//! It is followed from cell to cell, as in marching squares. Within a cell it is an arc of a hyperbola.

use kurbo::{BezPath, Point, Vec2};
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::runtime::Growth;
use crate::base::tolerance::SHORTEST_LEVEL_ARC;

/// An arc whose slopes at its ends differ by up to the square of this is one cubic, within 4e-6 of its cell.
const WIDEST_RATIO: f64 = 2.001;

/// The column and the row of a value.
type LatticePoint = [isize; 2];

struct Lattice<'a, F> {
    xs: &'a [f64],
    ys: &'a [f64],
    value: F,
}

/// `value` takes a column and a row, which lie at `xs` and `ys`. Those must not fall, and the region ends at their ends.
pub fn outline(xs: &[f64], ys: &[f64], value: impl Fn(usize, usize) -> f64) -> Result<BezPath> {
    let mut growth = Growth::default();
    let (grid, mut path, mut passed) = (Lattice { xs, ys, value }, BezPath::new(), FxHashSet::default());
    for row in 0..ys.len() as isize {
        let mut was_inside = false;
        for column in 0..=xs.len() as isize {
            let is_inside = grid.at([column, row]) >= 0.0;
            if std::mem::replace(&mut was_inside, is_inside) && !is_inside && !passed.contains(&[column - 1, row]) {
                grid.follow([column - 1, row], &mut passed, &mut path, &mut growth)?;
            }
        }
    }
    Ok(path)
}

impl<F: Fn(usize, usize) -> f64> Lattice<'_, F> {
    /// A ring of nodes lies round the grid, outside the region and at no distance from its border.
    fn at(&self, [column, row]: LatticePoint) -> f64 {
        let is_within = (0..self.xs.len() as isize).contains(&column) && (0..self.ys.len() as isize).contains(&row);
        if is_within { (self.value)(column as usize, row as usize) } else { -1.0 }
    }

    fn place(&self, [column, row]: LatticePoint) -> Point {
        let along = |all: &[f64], index: isize| all[(index.max(0) as usize).min(all.len() - 1)];
        Point::new(along(self.xs, column), along(self.ys, row))
    }

    /// Adds the contour that passes to the right of `first`, and notes each node that it passes so.
    fn follow(
        &self,
        first: LatticePoint,
        passed: &mut FxHashSet<LatticePoint>,
        path: &mut BezPath,
        growth: &mut Growth,
    ) -> Result<()> {
        let moved = |[x, y]: LatticePoint, [dx, dy]: LatticePoint| [x + dx, y + dy];
        let (mut node, mut out, mut tracer) = (first, [1, 0], LineJoiner { path, at: None, waiting: None });
        loop {
            growth.check(
                "the edges",
                size_of_val(tracer.path.elements()) + 2 * passed.len() * size_of::<LatticePoint>(),
            )?;
            passed.extend((out == [1, 0]).then_some(node));
            // The contour enters a cell between `node` and the one `out` from it, and goes `ahead`.
            let ahead = [-out[1], out[0]];
            let corners = [node, moved(node, out), moved(node, ahead), moved(moved(node, out), ahead)];
            let values @ [own, beside, next, across] = corners.map(|corner| self.at(corner));
            let root = |from: f64, to: f64| from / (from - to);
            let exit;
            (node, out, exit) = match (next >= 0.0, across >= 0.0) {
                (true, false) => (corners[2], out, (root(next, across), 1.0)),
                (is_joined, true) if is_joined || own * across >= beside * next => {
                    (corners[3], ahead.map(|step| -step), (1.0, root(beside, across)))
                }
                _ => (node, ahead, (0.0, root(own, next))),
            };
            let [origin, u, v, _] = corners.map(|corner| self.place(corner));
            let cell = Square { origin, axes: [u - origin, v - origin], values };
            tracer.arc(&cell, Vec2::new(root(own, beside), 0.0), exit.into());
            if (node, out) == (first, [1, 0]) {
                tracer.close();
                return Ok(());
            }
        }
    }
}

/// In its own coordinates, a cell is the unit square.
struct Square {
    origin: Point,
    axes: [Vec2; 2],
    /// At (0, 0), (1, 0), (0, 1) and (1, 1).
    values: [f64; 4],
}

impl Square {
    fn place(&self, own: Vec2) -> Point {
        self.origin + self.axes[0] * own.x + self.axes[1] * own.y
    }

    /// How steep it is along the second axis. That is in proportion to the distance from an asymptote.
    fn slope(&self, own: Vec2) -> f64 {
        let [a, b, c, d] = self.values;
        ((c - a) * (1.0 - own.x) + (d - b) * own.x).abs()
    }
}

/// Joins the lines of a row or a column of cells into one.
struct LineJoiner<'a> {
    path: &'a mut BezPath,
    /// The end of the path, and that of a line which is yet to be added.
    at: Option<Point>,
    waiting: Option<Point>,
}

impl LineJoiner<'_> {
    fn arc(&mut self, cell: &Square, from: Vec2, to: Vec2) {
        if self.at.is_none() {
            self.path.move_to(*self.at.insert(cell.place(from)));
        }
        let (a, b, step) = (cell.slope(from), cell.slope(to), to - from);
        let is_flat = cell.axes[0].cross(cell.axes[1]) == 0.0 || step.x == 0.0 || step.y == 0.0;
        if is_flat || (a - b).abs() <= SHORTEST_LEVEL_ARC * a || step.length() <= SHORTEST_LEVEL_ARC {
            return self.line_to(cell.place(to));
        }
        let between = |a: f64, b: f64| from + Vec2::new(step.x * a, step.y * b) / (a + b);
        // Where the tangents at the ends meet, and where the tangent runs along the chord.
        let (corner, middle) = (between(a, b), between(a.sqrt(), b.sqrt()));
        if a.min(b) <= SHORTEST_LEVEL_ARC.powi(2) * a.max(b) {
            return [corner, to].into_iter().for_each(|own| self.line_to(cell.place(own)));
        }
        if a.max(b) > WIDEST_RATIO * a.min(b) {
            return [(from, middle), (middle, to)].into_iter().for_each(|(from, to)| self.arc(cell, from, to));
        }
        let reach = 4.0 / 3.0 * (a + b) / (a.sqrt() + b.sqrt()).powi(2);
        let [first, second, end] = [from.lerp(corner, reach), to.lerp(corner, reach), to].map(|own| cell.place(own));
        self.flush();
        self.path.curve_to(first, second, *self.at.insert(end));
    }

    fn line_to(&mut self, to: Point) {
        let is_in_line =
            |(at, end): (Point, Point)| (at.x == end.x && end.x == to.x) || (at.y == end.y && end.y == to.y);
        if !self.at.zip(self.waiting).is_some_and(is_in_line) {
            self.flush();
        }
        self.waiting = Some(to);
    }

    fn flush(&mut self) {
        if let Some(end) = self.waiting.take() {
            self.path.line_to(*self.at.insert(end));
        }
    }

    fn close(mut self) {
        self.flush();
        self.path.close_path();
    }
}
