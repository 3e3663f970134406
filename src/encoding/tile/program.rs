//! Writes a cell's edges and boolean tree as a shader takes them: see [`PROGRAM_HEADER`].

use kurbo::{Point, Rect, Vec2};

use crate::geometry::{Boolean, Csg, Leaf, Winding};
use crate::records::{MAX_LEAVES, MAX_POINTS, MAX_STRANDS, PEN_UP, PROGRAM_HEADER, Word};

/// A pixel's sweep takes about the square of its edges, so a shader is not given more vertices than this in one.
const MAX_CROWD: u8 = 24;
/// About how many loop turns each vertex in a pixel costs it.
const TURNS_PER_VERTEX: usize = 16;

/// A bit for each way that the leaves can be inside or outside.
type TruthTable = [u64; (1 << MAX_LEAVES) / 64];

/// Adds the program of a region that was clipped to `rect`, and returns its place, unless it is too much for a shader.
pub fn store(csg: &Csg, rect: Rect, words: &mut Vec<Word>) -> Option<usize> {
    let (mut leaves, mut edges) = (0, 0);
    csg.for_each_leaf(&mut |leaf| {
        (leaves, edges) = (leaves + usize::from(!leaf.edges.is_empty()), edges + leaf.edges.len())
    });
    if leaves > MAX_LEAVES || edges >= MAX_POINTS {
        return None;
    }
    let (index, origin) = (words.len(), rect.center().to_vec2());
    words.reserve(PROGRAM_HEADER + 2 * edges + 4);
    words.extend([[0.0; 4]; PROGRAM_HEADER]);
    let table = ProgramWriter { words, index, rect, origin, leaves: 0 }.tree(csg);
    let points = &words[index + PROGRAM_HEADER..];
    let crowd = if points.len() > usize::from(MAX_CROWD) { crowd(points) } else { 2 };
    if points.len() > MAX_POINTS || (edges > MAX_STRANDS && strands(points) > MAX_STRANDS) || crowd > MAX_CROWD {
        words.truncate(index);
        return None;
    }
    let work = points.len() + TURNS_PER_VERTEX * usize::from(crowd);
    words[index] = [points.len() as f32, work as f32, origin.x as f32, origin.y as f32];
    let as_word = |bits: &u64| [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16));
    words.extend(table[..(1usize << leaves).div_ceil(64)].iter().map(as_word));
    Some(index)
}

/// At least the largest number of points in one pixel, if there are at most [`MAX_POINTS`].
fn crowd(points: &[Word]) -> u8 {
    let mut counts = [0u8; 1024];
    let count = |&[x, y, ..]: &Word| {
        // Adding 1.5 times 2^23 leaves a number's whole part in its last bits.
        let [column, row] = [x, y].map(|value| (value - 0.5 + 12_582_912.0).to_bits() as usize % 32);
        counts[32 * row + column] = counts[32 * row + column].wrapping_add(1);
        counts[32 * row + column]
    };
    points.iter().map(count).fold(0, u8::max)
}

/// At least the largest number of edges at one height: the runs of them that all go up or all go down.
fn strands(points: &[Word]) -> usize {
    let step =
        |from: &Word, to: &Word| (i32::from(to[1] > from[1]) - i32::from(to[1] < from[1])) * i32::from(to[3] != PEN_UP);
    let starts = |three: &[Word]| {
        let (before, after) = (step(&three[0], &three[1]), step(&three[1], &three[2]));
        usize::from((after != 0) & (after != before))
    };
    1 + points.windows(3).map(starts).sum::<usize>()
}

struct ProgramWriter<'a> {
    words: &'a mut Vec<Word>,
    index: usize,
    rect: Rect,
    origin: Vec2,
    leaves: usize,
}

impl ProgramWriter<'_> {
    fn tree(&mut self, csg: &Csg) -> TruthTable {
        match csg {
            Csg::Leaf(leaf) if leaf.edges.is_empty() => [if leaf.backdrop == 1 { u64::MAX } else { 0 }; _],
            Csg::Leaf(leaf) => {
                self.leaf(leaf);
                self.leaves += 1;
                leaf_table(self.leaves - 1)
            }
            Csg::Boolean(operation, operands) => {
                let combined = operands.iter().map(|operand| self.tree(operand)).reduce(|a, b| {
                    std::array::from_fn(|i| match operation {
                        Boolean::Union => a[i] | b[i],
                        Boolean::Intersect => a[i] & b[i],
                        Boolean::Subtract => a[i] & !b[i],
                        Boolean::Xor => a[i] ^ b[i],
                    })
                });
                combined.unwrap_or_default()
            }
        }
    }

    /// A chain that ends on the left wall is led on down that wall, so that a shader needs no rule for walls.
    fn leaf(&mut self, leaf: &Leaf) {
        let (number, rect, origin) = (self.leaves, self.rect, self.origin);
        let [evenodd, positive, simple, _] = &mut self.words[self.index + 1];
        let bit = (1 << number) as f32;
        match leaf.rule {
            Winding::EvenOdd => *evenodd += bit,
            Winding::Simple => (*positive, *simple) = (*positive + bit, *simple + bit),
            Winding::Count | Winding::Positive => *positive += bit,
            Winding::NonZero => {}
        }
        self.words[self.index + 2 + number / 4][number % 4] = leaf.backdrop as f32;
        let word = |point: Point, curvature: f64, tag: f32| {
            [(point.x - origin.x) as f32, (point.y - origin.y) as f32, curvature as f32, tag]
        };
        let is_on_wall = |point: Point| point.x <= rect.x0 && point.y > rect.y0;
        let (foot, number) = (Point::new(rect.x0, rect.y1), number as f32);
        for chain in leaf.edges.chunk_by(|edge, next| edge.to == next.from) {
            let (start, end) = (chain[0].from, chain[chain.len() - 1].to);
            self.words.extend(is_on_wall(start).then(|| word(foot, 0.0, PEN_UP)));
            self.words.push(word(start, 0.0, if is_on_wall(start) { number } else { PEN_UP }));
            self.words.extend(chain.iter().map(|edge| word(edge.to, edge.curvature, number)));
            self.words.extend(is_on_wall(end).then(|| word(foot, 0.0, number)));
        }
    }
}

/// The table of one leaf alone.
fn leaf_table(leaf: usize) -> TruthTable {
    // For leaf n, runs of 2^n zeros and 2^n ones take turns.
    let within_word = || !(u64::MAX / ((1 << (1 << leaf)) + 1));
    std::array::from_fn(|word| if leaf < 6 { within_word() } else { u64::MAX * (word as u64 >> (leaf - 6) & 1) })
}
