//! A line that scribbles over the same ground in short steps, without the steps that lie deep inside it.
//!
//! With round joins its stroke is the union of each step's capsule. A fine grid has a bit for each cell that is surely
//! inside one. A step whose capsule has only such cells is left out, and so is any detour of the others' edges among
//! them. That may leave holes, but their edges lie in such cells too, where no edge of the whole stroke does.

use kurbo::{Affine, Point, Rect, Vec2};

use super::builder::Builder;
use crate::base::error::Result;
use crate::base::runtime::{filled_vec, reserve};
use crate::geometry::boolean::{Csg, Outline, Winding, is_near};
use crate::geometry::curve::{NOWHERE, Segment, including, mapped_bounds, union};
use crate::geometry::region::{Cap, Centerline, Figure, StrokeStyle};

/// Cells to the pen's radius, and the most of them between two points that stand for a step.
const RADIUS: f64 = 16.0;
const SPACING: f64 = 0.6 * RADIUS;
/// The most bytes of a grid.
const MOST_BYTES: f64 = (192 << 20) as f64;
/// The grid pays if the steps are on average no longer than so many radii, and it leaves no more than this share.
const PAYOFF: (f64, f64) = (8.0, 0.7);
/// No pen reaches further from its cell.
const MARGIN: usize = RADIUS as usize + 4;

/// For each row round a cell, from the top, the bits of some cells from `MARGIN` on its left.
type Stamp = [u64; 2 * MARGIN + 1];

fn stamp(holds: impl Fn(f64, f64) -> bool) -> Stamp {
    let away = |place: usize| place.abs_diff(MARGIN) as f64;
    std::array::from_fn(|row| (0..=2 * MARGIN).map(|column| u64::from(holds(away(column), away(row))) << column).sum())
}

struct CoverGrid {
    to_cells: Affine,
    /// In bytes.
    stride: usize,
    bits: Vec<u8>,
}

impl CoverGrid {
    /// `None` if it would be too large.
    fn new(bounds: Rect, radius: f64) -> Result<Option<Self>> {
        let Vec2 { x: width, y: height } =
            bounds.size().to_vec2() * (RADIUS / radius) + Vec2::splat(2.0 * MARGIN as f64 + 2.0);
        let (stride, to_cells) =
            (width / 8.0 + 9.0, Affine::scale(RADIUS / radius) * Affine::translate(-bounds.origin().to_vec2()));
        let bits =
            (stride * height <= MOST_BYTES).then(|| filled_vec("the edges", stride as usize * height as usize, 0));
        Ok(bits.transpose()?.map(|bits| Self { to_cells, stride: stride as usize, bits }))
    }

    /// The first byte of the stamp and its shift, for points along a step from its start on. The end is not one.
    fn places(&self, from: Point, to: Point) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (from, to, stride) = (self.to_cells * from, self.to_cells * to, self.stride);
        let count = 1 + (from.distance(to) / SPACING) as u32;
        (0..count).map(move |number| {
            let Point { x, y } = from.lerp(to, f64::from(number) / f64::from(count));
            (y as usize * stride + x as usize / 8, x as usize % 8)
        })
    }

    fn word(&self, byte: usize) -> u64 {
        u64::from_le_bytes(self.bits[byte..][..8].try_into().expect("it has eight bytes"))
    }

    fn add(&mut self, stamp: &Stamp, (byte, shift): (usize, usize)) {
        for (row, bits) in stamp.iter().enumerate().filter(|(_, bits)| **bits != 0) {
            let (byte, word) = (byte + row * self.stride, self.word(byte + row * self.stride) | bits << shift);
            self.bits[byte..][..8].copy_from_slice(&word.to_le_bytes());
        }
    }

    fn has(&self, stamp: &Stamp, (byte, shift): (usize, usize)) -> bool {
        stamp
            .iter()
            .enumerate()
            .fold(0, |bare, (row, bits)| bare | bits << shift & !self.word(byte + row * self.stride))
            == 0
    }

    /// Whether it has all the cells that a small rectangle touches.
    fn holds(&self, rect: Rect) -> bool {
        let Rect { x0, y0, x1, y1 } = mapped_bounds(self.to_cells, rect) + Vec2::splat(MARGIN as f64);
        let ([left, top, right, bottom], rows) =
            ([x0, y0, x1, y1].map(|at| at as usize), self.bits.len() / self.stride);
        if !(x0 >= 0.0 && y0 >= 0.0 && right < 8 * (self.stride - 8) && bottom < rows && right - left < 56) {
            return false;
        }
        let bits = ((2 << (right - left)) - 1) << (left % 8);
        (top..=bottom).all(|row| self.word(row * self.stride + left / 8) & bits == bits)
    }

    /// Adds closed chains to `kept`, with one line for each stretch that is buried. `back` takes them to its own frame.
    fn shorten(&self, edges: &[Segment], back: Affine, kept: &mut Vec<Segment>) {
        for edge in edges {
            let mut edge = *edge;
            while let Some(last) = kept.pop_if(|last| {
                last.to == edge.from && self.holds(mapped_bounds(back, union(last.bounds(), edge.bounds())))
            }) {
                edge = Segment::line(last.from, edge.to);
            }
            kept.extend((edge.from != edge.to).then_some(edge));
        }
    }
}

impl Builder<'_> {
    /// The stroke of some open lines with round joins, unless too little of it is buried.
    pub(super) fn scribble(
        &self,
        lines: &[Vec<[f64; 2]>],
        style: StrokeStyle,
        transform: Affine,
    ) -> Result<Option<Csg>> {
        let (point, radius) = (|&[x, y]: &[f64; 2]| Point::new(x, y), style.width / 2.0);
        let steps =
            || lines.iter().flat_map(|line| line.windows(2)).map(|step| point(&step[0]).distance(point(&step[1])));
        let bounds = lines.iter().flatten().map(point).fold(NOWHERE, including);
        let is_in_view = is_near(transform.transform_rect_bbox(bounds.inflate(radius, radius)), self.fit.view);
        if !is_in_view || steps().sum::<f64>() > PAYOFF.0 * radius * steps().count() as f64 {
            return Ok(None);
        }
        let Some(mut grid) = CoverGrid::new(bounds, radius)? else { return Ok(None) };
        // A point lies anywhere in its cell. One more tenth of a cell is for rounding and for the fit.
        let inside = stamp(|x, y| (x + 1.0).hypot(y + 1.0) <= RADIUS - 0.1);
        let touched = stamp(|x, y| (x - 1.0).max(0.0).hypot((y - 1.0).max(0.0)) <= RADIUS.hypot(SPACING / 2.0) + 0.1);
        // Beside a flat cap, a capsule may stick out of the stroke.
        let middles = lines.iter().map(|line| {
            let is_far = |end: &[f64; 2], own: &[f64; 2]| {
                style.cap == Cap::Round || point(end).distance(point(own)) > style.width
            };
            let first = line.iter().position(|own| is_far(&line[0], own)).unwrap_or(line.len());
            first..line.iter().rposition(|own| is_far(&line[line.len() - 1], own)).map_or(0, |last| last + 1).max(first)
        });
        let middles: Vec<_> = middles.collect();
        for step in lines.iter().zip(&middles).flat_map(|(line, middle)| line[middle.clone()].windows(2)) {
            self.stop.check()?;
            grid.places(point(&step[0]), point(&step[1])).for_each(|place| grid.add(&inside, place));
        }
        let (mut kept, mut count) = (Vec::new(), 0);
        for (line, middle) in lines.iter().zip(middles) {
            let shows = |number: usize| {
                let [from, to] = [point(&line[number]), point(&line[number + 1])];
                let is_middle = middle.start <= number && number + 1 < middle.end;
                !(is_middle && grid.places(from, to).chain(grid.places(to, to)).all(|place| grid.has(&touched, place)))
            };
            let showing = (0..line.len() - 1)
                .map(|number| self.stop.check().map(|()| shows(number)))
                .collect::<Result<Vec<_>>>()?;
            let mut first = 0;
            for run in showing.chunk_by(|a, b| a == b) {
                if run[0] {
                    kept.push((&line[first..=first + run.len()], [first > 0, first + run.len() < showing.len()]));
                    count += run.len();
                }
                first += run.len();
            }
            kept.extend(showing.is_empty().then_some((&line[..], [false; 2])));
        }
        if count as f64 > PAYOFF.1 * steps().count() as f64 {
            return Ok(None);
        }
        let (mut edges, back) = (Vec::new(), transform.inverse());
        for (points, is_cut) in kept {
            let style = StrokeStyle { ends: is_cut.map(|is_cut| is_cut.then_some(Cap::Round)), ..style };
            if let Csg::Leaf(leaf) = self.traced(&Figure::Stroke(Centerline::Points(points), style), transform)? {
                reserve("the edges", &mut edges, leaf.edges.len())?;
                grid.shorten(&leaf.edges, back, &mut edges);
            }
        }
        let Outline(mut contours) = Outline::of(Csg::whole(edges, Winding::Positive), self.fit.view, self.stop)?;
        let is_buried = |edge: &&Segment| grid.holds(Rect::ZERO + (back * edge.from).to_vec2());
        contours.retain(|contour| 2 * contour.iter().filter(is_buried).count() < contour.len());
        Ok(Some(Csg::whole(Outline(contours).into_edges(), Winding::Simple)))
    }
}
