//! Cuts an instance's curves into arcs that are shorter than a pixel, sixteen to a vector.
//!
//! `shaders/fit.wgsl` has the same formulas, and makes only as many arcs as the tolerance asks for.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::base::record::{Word, read, read_all};
use crate::base::tolerance::SHORTEST_PIECE;
use crate::geometry::{CurveRecord, PEN_UP, TURNS};
use crate::raster::lanes::{COUNTING, F, P, TINY, all};
use crate::raster::sweep::PixelEdge;
use crate::records::{Fitting, Instance, MOST_BEND, Node, READY_NODES, WHOLE_PIXEL};

/// Along either axis. It leaves room for rounding.
const LONGEST: f32 = 0.995;
/// The room for more than this is given back.
const MANY_PIECES: usize = 1 << 18;

/// The end of each piece, from its instance's anchor, and its curvature or [`PEN_UP`]. It starts at the end before.
#[derive(Default)]
pub struct Pieces {
    xs: Vec<f32>,
    ys: Vec<f32>,
    curvatures: Vec<f32>,
    /// Whether it is of the same line or arc as the piece before.
    continues: Vec<bool>,
    count: usize,
    /// The last end.
    at: [f32; 2],
    is_bent: bool,
    /// If not, the pieces are only as short as the tolerance asks.
    are_short: bool,
}

/// The pieces of one instance. The last are spare, so that they fill whole vectors.
pub struct PieceRun {
    pub pieces: Range<usize>,
    /// The instance's anchor, from the corner of the first tile.
    pub anchor: [f32; 2],
    pub leaf: usize,
    pub sense: i32,
    pub mark: u32,
    /// Whether any has a curvature, in view or not.
    pub is_bent: bool,
}

/// A curve in pixels.
struct PlacedCurve {
    end: [f32; 2],
    legs: [[f32; 2]; 3],
    weight: f32,
    /// Times the curve's side.
    pen: Option<[f32; 3]>,
}

impl Pieces {
    pub fn restart(&mut self, are_short: bool) {
        // Room for the start of the first.
        (self.count, self.are_short) = (16, are_short);
    }

    pub fn is_worth_keeping(&self) -> bool {
        self.xs.len() <= MANY_PIECES
    }

    /// The starts, the ends and the curvatures of sixteen pieces.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> (P<S>, P<S>, F<S>) {
        let (xs, ys) = (&self.xs[first - 1..][..17], &self.ys[first - 1..][..17]);
        (P::load(simd, xs, ys), P::load(simd, &xs[1..], &ys[1..]), F::from_slice(simd, &self.curvatures[first..][..16]))
    }

    #[inline(always)]
    pub fn end(&self, piece: usize) -> ([f32; 2], f32) {
        ([self.xs[piece], self.ys[piece]], self.curvatures[piece])
    }

    /// Adds some pieces as a pixel sees them. Those of one line or arc become one edge again.
    #[inline(always)]
    pub fn gather(&self, pieces: Range<usize>, run: &PieceRun, [x, y]: [usize; 2], edges: &mut Vec<PixelEdge>) {
        let (x, y, mut start) = (x as i32 as f32 - run.anchor[0], y as i32 as f32 - run.anchor[1], pieces.start - 1);
        for end in pieces.clone().filter(|&end| end + 1 == pieces.end || !self.continues[end + 1]) {
            let start = std::mem::replace(&mut start, end);
            let rises = self.ys[end] < self.ys[start];
            let (top, bottom, sign) = if rises { (end, start, -1) } else { (start, end, 1) };
            edges.push(PixelEdge {
                top: [self.xs[top] - x, self.ys[top] - y],
                bottom: [self.xs[bottom] - x, self.ys[bottom] - y],
                half_curvature: 0.5 * self.curvatures[end] * sign as f32,
                step: -sign * run.sense * WHOLE_PIXEL,
                leaf: run.leaf as u32,
            });
            edges.truncate(edges.len() - usize::from(self.curvatures[end] >= PEN_UP));
        }
    }

    /// Adds a closed chain that winds once, and fits one vector with its start.
    #[inline(always)]
    pub fn add_ring<S: Simd>(&mut self, ends: P<S>, curvatures: F<S>, anchor: [f32; 2]) -> PieceRun {
        self.store(self.count, ends, curvatures, false);
        self.count += 16;
        PieceRun { pieces: self.count - 16..self.count, anchor, leaf: 0, sense: 1, mark: 0, is_bent: true }
    }

    /// Adds an instance of the program at `index`, as far as it matters to some pixels, which count from `corner`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        (words, index): (&[Word], usize),
        instance: &Instance,
        corner: [i32; 2],
        pixels: [i32; 4],
    ) -> PieceRun {
        let (first, anchor) = (self.count, [0, 1].map(|axis| (instance.anchor[axis] - corner[axis]) as f32));
        let view = [0, 1, 2, 3].map(|side| pixels[side] as f32 - anchor[side % 2]);
        if instance.fitting == READY_NODES {
            for node in read_all::<Node>(&words[index - instance.first as usize..], instance.nodes) {
                self.edge(simd, node.at, node.curvature, view);
            }
        } else {
            self.fit(simd, words, read(&words[instance.fitting as usize..]), view);
        }
        self.store(self.count, P::splat(simd, self.at), F::splat(simd, PEN_UP), false);
        self.count = (self.count + 1).next_multiple_of(16);

        let Instance { leaf, sense, mark, .. } = *instance;
        PieceRun {
            pieces: first..self.count,
            anchor,
            leaf: leaf as usize,
            sense,
            mark,
            is_bent: std::mem::take(&mut self.is_bent),
        }
    }

    #[inline(always)]
    fn fit<S: Simd>(&mut self, simd: S, words: &[Word], fitting: &Fitting, view: [f32; 4]) {
        let ([a, b, c, d], mut nodes) = (fitting.matrix, 0);
        let mapped = |[x, y]: [f32; 2]| [a * x + c * y, b * x + d * y];
        for record in read_all::<CurveRecord>(&words[fitting.first_curve as usize..], fitting.curves) {
            let ([x, y], before) = (mapped(record.end), nodes);
            let (centre, legs) =
                ([x + fitting.shift[0], y + fitting.shift[1]], [record.first_leg, record.middle_leg, record.last_leg]);
            let pen = (record.side != 0.0).then(|| fitting.pen.map(|factor| factor * record.side));
            let end = match pen {
                Some(pen) => {
                    let end = rim(pen, P::splat(simd, mapped(record.last_leg))) + centre;
                    [end.x[0], end.y[0]]
                }
                None => centre,
            };
            nodes = record.node_count(fitting.density) as u32;
            match nodes - before {
                1 => self.edge(simd, end, record.bend, view),
                count => {
                    let curve = PlacedCurve { end: centre, legs: legs.map(mapped), weight: record.bend, pen };
                    match !self.are_short && curve.misses(view) {
                        true => self.edge(simd, end, 0.0, view),
                        false => self.curve(simd, &curve, end, count - TURNS),
                    }
                }
            }
        }
    }

    /// Ends become multiples of the sums' unit, so that those hold heights exactly.
    #[inline(always)]
    fn store<S: Simd>(&mut self, first: usize, ends: P<S>, curvatures: F<S>, continues: bool) {
        if self.xs.len() < first + 16 {
            self.grow(2 * first);
        }
        let (P { x, y }, unit) = (ends * [WHOLE_PIXEL as f32; 2], 1.0 / WHOLE_PIXEL as f32);
        (x.round_ties_even() * unit).store_slice(&mut self.xs[first..][..16]);
        (y.round_ties_even() * unit).store_slice(&mut self.ys[first..][..16]);
        curvatures.store_slice(&mut self.curvatures[first..][..16]);
        self.continues[first..][..16].fill(continues);
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        [&mut self.xs, &mut self.ys, &mut self.curvatures].into_iter().for_each(|all| all.resize(length, 0.0));
        self.continues.resize(length, false);
    }

    #[inline(always)]
    fn edge<S: Simd>(&mut self, simd: S, end: [f32; 2], curvature: f32, [_, top, right, bottom]: [f32; 4]) {
        let (start, counting) = (std::mem::replace(&mut self.at, end), F::load_array(simd, COUNTING));
        self.is_bent |= (curvature != 0.0) & (curvature != PEN_UP);
        let misses = ((start[1] < top - 1.0) & (end[1] < top - 1.0))
            | ((start[0] > right) & (end[0] > right))
            | ((start[1] > bottom) & (end[1] > bottom));
        let [x, y] = [end[0] - start[0], end[1] - start[1]];
        if misses | !self.are_short | (curvature == PEN_UP) | ((x.abs() < LONGEST) & (y.abs() < LONGEST)) {
            self.store(self.count, P::splat(simd, end), all(counting, if misses { PEN_UP } else { curvature }), false);
            self.count += 1;
            return;
        }
        let (mut reach, mut squared_sine, mut cosine) = (if x.abs() > y.abs() { x.abs() } else { y.abs() }, 0.0, 1.0);
        if curvature != 0.0 {
            squared_sine = (0.25 * curvature * curvature * (x * x + y * y)).min(0.75);
            cosine = (1.0 - squared_sine).sqrt();
            reach = (x * x + y * y).sqrt() / cosine;
        }
        let count = (reach * LONGEST.recip()) as i32 + 1;
        for first in (0..count).step_by(16) {
            // The share of the chord that is left, and the arc's height over the chord as a share of that.
            let left = (-counting + (count - 1 - first) as f32) * (count as f32).recip();
            let mut ends = P { x: left.mul_add(-x, end[0]), y: left.mul_add(-y, end[1]) };
            if curvature != 0.0 {
                let from_middle = left.mul_add(2.0, -1.0);
                let slant = (from_middle * from_middle).mul_add(-squared_sine, 1.0).max(0.0).sqrt();
                let height = left * (-left + 1.0) * (curvature * (x * x + y * y).sqrt()) / (slant + cosine);
                ends = P { x: height.mul_add(y, ends.x), y: height.mul_add(-x, ends.y) };
            }
            self.store(self.count + first as usize, ends, all(left, curvature), true);
        }
        self.continues[self.count] = false;
        self.count += count as usize;
    }

    /// `least` steps keep it within the tolerance.
    #[inline(always)]
    fn curve<S: Simd>(&mut self, simd: S, curve: &PlacedCurve, end: [f32; 2], least: u32) {
        let (start, counting) = (std::mem::replace(&mut self.at, end), F::load_array(simd, COUNTING));
        self.is_bent = true;
        let ((turns, turn_count), larger) = (curve.turns(), |a: f32, b: f32| if a > b.abs() { a } else { b.abs() });
        let speed = curve.legs.as_flattened().iter().fold(0.0, |most, &leg| larger(most, leg)) * 3.0;
        let reach = larger(larger(0.0, end[0] - start[0]), end[1] - start[1]) * 1.25;
        let short = (larger(speed, reach) * LONGEST.recip()) as u32 + 1;
        let mut steps = least.max(if self.are_short { short } else { 1 }) as f32;
        loop {
            let (count, step) = (steps as usize + turn_count, steps.recip());
            let (mut before, mut longest) = (all(counting, 0.0), all(counting, 0.0));
            let mut starts = P::splat(simd, start);
            for first in (0..count).step_by(16) {
                // The equal steps, merged with the turns.
                let number = counting + (first as i32 + 1) as f32;
                let mut t = number * step;
                for (passed, &turn) in turns[..turn_count].iter().enumerate() {
                    t = t.min(((number - (passed as i32 + 1) as f32) * step).max(turn));
                }
                let (is_end, t) = (number.simd_ge(count as i32 as f32), t.min(1.0));
                let (to, middle) = (curve.point(t), curve.point((before.slide::<15>(t) + t) * 0.5));
                let to = P { x: is_end.select(all(t, end[0]), to.x), y: is_end.select(all(t, end[1]), to.y) };
                let from = P { x: starts.x.slide::<15>(to.x), y: starts.y.slide::<15>(to.y) };
                longest = longest.max((to.x - from.x).abs().max((to.y - from.y).abs()));
                self.store(self.count + first, to, curvature(from, middle, to, curve.pen.is_some()), false);
                (before, starts) = (t, to);
            }
            if !self.are_short || !longest.simd_gt(LONGEST).any_true() || count > MANY_PIECES {
                self.count += count;
                return;
            }
            steps = (steps * longest.reduce_max() * 1.1).ceil();
        }
    }
}

impl PlacedCurve {
    /// Whether it keeps to one side of some pixels, so that its chord winds round them alike.
    #[inline(always)]
    fn misses(&self, view: [f32; 4]) -> bool {
        [0, 1].into_iter().any(|axis| {
            let [first, middle, last] = self.legs.map(|leg| leg[axis]);
            let hull = [0.0, last, last + middle, last + middle + first].map(|back| self.end[axis] - back);
            let reach = self.pen.map_or(0.0, |pen| pen[2 * axis].abs().sqrt()) + 0.01;
            hull.iter().all(|at| at + reach < view[axis]) || hull.iter().all(|at| at - reach > view[axis + 2])
        })
    }
    /// The parameters at which x or y turns back, in order, and how many there are.
    #[inline(always)]
    fn turns(&self) -> ([f32; TURNS as usize], usize) {
        let (mut turns, mut count) = ([1.0; TURNS as usize], 0);
        for axis in 0..2 {
            let [first, middle, last] = self.legs.map(|leg| leg[axis]);
            if (first * middle >= 0.0) & (middle * last >= 0.0) & (first * last >= 0.0) {
                continue;
            }
            let (a, b) = (first + last - 2.0 * middle, middle - first);
            let q = -b - (middle * middle - first * last).sqrt().copysign(b);
            for root in [q / a, first / q].into_iter().filter(|root| 0.0 < *root && *root < 1.0) {
                turns[count] = root;
                count += 1;
            }
        }
        if count > 1 {
            turns.sort_unstable_by_key(|turn| turn.to_bits());
        }
        (turns, count)
    }

    #[inline(always)]
    fn point<S: Simd>(&self, t: F<S>) -> P<S> {
        let s = -t + 1.0;
        let (inner, of_first) = (s * t * (3.0 * self.weight), s * s * s);
        let mut shares = [of_first, inner.mul_add(s, of_first), inner + of_first];
        if self.weight != 1.0 {
            let per_sum = (s * t).mul_add(3.0 * self.weight - 3.0, 1.0).recip();
            shares = [shares[0] * per_sum, shares[1] * per_sum, shares[2] * per_sum];
        }
        let out = match self.pen {
            Some(pen) => rim(pen, self.sum([s * s, s * t * 2.0, t * t])),
            None => P::splat(t.simd, [0.0; 2]),
        };
        self.sum(shares).to(out) + self.end
    }

    /// Of so much of each leg.
    #[inline(always)]
    fn sum<S: Simd>(&self, [a, b, c]: [F<S>; 3]) -> P<S> {
        let [first, middle, last] = self.legs;
        P {
            x: a.mul_add(first[0], b.mul_add(middle[0], c * last[0])),
            y: a.mul_add(first[1], b.mul_add(middle[1], c * last[1])),
        }
    }
}

/// From the centre of a pen to where its rim has this tangent.
#[inline(always)]
fn rim<S: Simd>([xx, xy, yy]: [f32; 3], tangent: P<S>) -> P<S> {
    let scale = tangent.x.abs().max(tangent.y.abs()).max(TINY).approximate_recip();
    let normal = P { x: tangent.y * scale, y: -tangent.x * scale };
    let out = normal.mapped([xx, xy], [xy, yy]);
    let factor = out.dot(normal).abs().max(TINY).sqrt().recip();
    P { x: out.x * factor, y: out.y * factor }
}

/// Of the arc that stands for a piece. See [`MOST_BEND`].
#[inline(always)]
fn curvature<S: Simd>(from: P<S>, middle: P<S>, to: P<S>, is_parallel: bool) -> F<S> {
    let (before, after, chord) = (from.to(middle), middle.to(to), from.to(to));
    let squared = chord.squared().max(SHORTEST_PIECE * SHORTEST_PIECE);
    // The circle through the three points is right for the rim of a pen. Where the speed varies much, as by a cusp,
    // the parabola's area is nearer, and that comes from taking the middle point as halfway.
    let least =
        if is_parallel { squared * (100.0 * SHORTEST_PIECE * SHORTEST_PIECE) } else { squared * squared * 0.0576 };
    let lengths = (before.squared() * after.squared()).max(least) * squared;
    let monotone = chord.x.abs().min(chord.y.abs()) * (2.0 * MOST_BEND) / squared;
    ((before.x * after.y - before.y * after.x) * 2.0 / lengths.sqrt()).min(monotone).max(-monotone)
}
