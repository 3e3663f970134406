//! Writes the boundary that the host has found in a cell as a program, so that a pixel can be cut along it.

use kurbo::{Point, Rect};

use super::operand::LEAF_TABLES;
use crate::base::record::{Word, put};
use crate::encoding::frame::pixels_of;
use crate::geometry::{PEN_UP, Segment, Winding};
use crate::records::{Instance, Node, Program, READY_NODES};

pub struct BoundaryWriter<'a> {
    words: &'a mut Vec<Word>,
    first: usize,
    rect: Rect,
    at: Option<[f32; 2]>,
    /// Where chains end (1) and start (-1).
    ends: Vec<([f32; 2], i32)>,
}

impl<'a> BoundaryWriter<'a> {
    pub fn new(words: &'a mut Vec<Word>, rect: Rect) -> Self {
        Self { first: words.len(), words, rect, at: None, ends: Vec::new() }
    }

    /// Level edges may be left out, and those on the right wall.
    pub fn add(&mut self, edge: &Segment) {
        let seen =
            |point: Point| [point.x - self.rect.center().x, point.y - self.rect.center().y].map(|at| at as f32 + 0.0);
        let (from, to) = (seen(edge.from), seen(edge.to));
        if self.at != Some(from) {
            self.ends.extend(self.at.map(|at| (at, 1)).into_iter().chain([(from, -1)]));
            self.node(from, PEN_UP);
        }
        self.node(to, edge.curvature as f32);
        self.at = Some(to);
    }

    fn node(&mut self, at: [f32; 2], curvature: f32) {
        put(self.words, Node { at, curvature, parameter: 0.0 });
    }

    /// Closes the chains with level edges, and returns the program's place.
    pub fn finish(mut self) -> usize {
        let (mut ends, right) = (std::mem::take(&mut self.ends), self.rect.width() as f32);
        ends.extend(self.at.map(|at| (at, 1)));
        ends.sort_unstable_by(|(a, _), (b, _)| a[1].total_cmp(&b[1]).then(a[0].total_cmp(&b[0])));
        for level in ends.chunk_by(|a, b| a.0[1] == b.0[1]) {
            let mut rightward = 0;
            for (place, &(from, step)) in level.iter().enumerate() {
                let to = level.get(place + 1).map_or([right, from[1]], |next| next.0);
                rightward += step;
                for _ in (0..rightward.abs()).filter(|_| from != to) {
                    self.node(if rightward > 0 { from } else { to }, PEN_UP);
                    self.node(if rightward > 0 { to } else { from }, 0.0);
                }
            }
        }
        let ([low_table, high_table], rules) = (bytemuck::cast(LEAF_TABLES[0]), Winding::Simple as u32);
        let index = put(self.words, Program { instances: 1, leaves: 1, rules, work: 0, low_table, high_table });
        let (nodes, bounds, Point { x, y }) = ((index - self.first) as u32, pixels_of(self.rect), self.rect.center());
        let anchor = [x as i32, y as i32];
        put(
            self.words,
            Instance { bounds, anchor, first: nodes, nodes, fitting: READY_NODES, mark: 0, leaf: 0, sense: 1 },
        );
        index
    }
}
