//! A region whose figures reach the engine as curves. Most do: all that are small, but for offsets that need a boundary.
//!
//! Growing a union grows each operand, and shrinking an intersection or a difference shrinks each, so their strokes stay
//! unresolved too. What is left to the host depends on the draw and the canvas alone, never on the work unit.

use kurbo::{Affine, BezPath, Point, Rect, Vec2};

use super::exact::{halves, whole_tiles};
use super::operand::Operand;
use super::program::{ProgramWriter, REACH, is_within, with_chains};
use crate::base::runtime::deeper;
use crate::encoding::frame::{Grid, PixelRect, Settings, TileBlock, common, pixels_of};
use crate::geometry::{
    Boolean, Centerline, Corners, Csg, Curve, Figure, FillRule, Fit, Geometry, Join, PLANE, Pen, Prepared,
    SharedOutline, SharedOutlines, Winding, density, pen_shape, pieces_per_radian, similarity_scale, stretches, trace,
};
use crate::records::{Instance, Records, Source, TILE};

/// A figure with more lines, curves or dashes is cut into cells first.
const MOST_VERTICES: usize = 512;
/// A program is halved if it has more instances than the first, and one tile takes no more than the second.
const INSTANCES: (usize, usize) = (26, 64);
/// Of a smaller em, in pixels, too many glyphs share a tile.
const SMALLEST_EM: f64 = 2.0;
const MOST_GLYPHS: usize = 1 << 20;

/// A flatter ellipse, or any with a pen that is not round, needs fewer arcs beside it if they are made for it alone.
const FLATTEST_SHARED: f64 = 4.0;

/// Writes the programs of a region that is grown by `distance`, within a clip. `None` leaves it to the host.
///
/// Most have one, which is returned. Any others go to `more`.
#[inline(always)]
pub fn programs(
    settings: &Settings,
    (geometry, distance): (&Geometry, f64),
    clip: Option<&Csg>,
    grid: &Grid,
    records: &mut Records,
    more: &mut Vec<TileBlock>,
) -> Option<TileBlock> {
    let mut walker = CurveWalker { settings, writer: ProgramWriter::new(records, grid) };
    let block = walker.region(geometry, &settings.view.to_pixels, distance, &mut None).and_then(|mut region| {
        if let Some(clip) = clip {
            region.combine(Boolean::Intersect, &walker.writer.csg(clip, clip.bounds().1.inflate(1.0, 1.0), &mut None)?);
        }
        let [width, height] = settings.view.size;
        let canvas = [0, 0, width.next_multiple_of(TILE) as i32, height.next_multiple_of(TILE) as i32];
        match common(region.bounds, canvas) {
            [left, top, right, bottom] if left >= right || top >= bottom => Some(TileBlock::empty(grid)),
            bounds if walker.is_whole(bounds) => Some(walker.block(&region, bounds)),
            bounds => {
                let [x0, y0, x1, y1] = bounds.map(f64::from);
                walker.cut(&region, whole_tiles(Rect::new(x0, y0, x1, y1)), more).map(|()| TileBlock::empty(grid))
            }
        }
    });
    if block.as_ref().is_none_or(|block| block.tiles.is_empty() && more.is_empty()) {
        walker.writer.take_back();
    }
    block
}

struct CurveWalker<'a> {
    settings: &'a Settings<'a>,
    writer: ProgramWriter<'a>,
}

fn is_apart(instances: &[Instance]) -> bool {
    instances.iter().all(|instance| instance.mark == instances[0].mark)
}

impl CurveWalker<'_> {
    /// Whether some pixels are few, and have few instances.
    #[inline(always)]
    fn is_whole(&self, [left, top, right, bottom]: PixelRect) -> bool {
        let ProgramWriter { records: Records { instances, .. }, grid, .. } = &self.writer;
        let is_few = instances.len() <= INSTANCES.0 || (!grid.sweeps_in_shader && is_apart(instances));
        is_few && (right - left).max(bottom - top) <= 2 * REACH as i32 + TILE as i32
    }

    #[inline(always)]
    fn block(&mut self, region: &Operand, bounds: PixelRect) -> TileBlock {
        let tiles = self.writer.grid.within(bounds);
        TileBlock {
            index: if tiles.is_empty() { 0 } else { self.writer.write(region) },
            tiles,
            source: Source::Program,
        }
    }

    /// Halves some tiles until each part [is whole](Self::is_whole).
    #[cold]
    fn cut(&mut self, region: &Operand, rect: Rect, blocks: &mut Vec<TileBlock>) -> Option<()> {
        let (bounds, instances) = (pixels_of(rect), &self.writer.records.instances);
        if instances.is_empty() || (self.writer.grid.within(bounds).is_empty() && is_apart(instances)) {
            return Some(());
        }
        if rect.size().max_side() == TILE as f64 || self.is_whole(bounds) {
            (instances.len() <= INSTANCES.1 || is_apart(instances)).then_some(())?;
            blocks.extend(Some(self.block(region, bounds)).filter(|block| !block.tiles.is_empty()));
            return Some(());
        }
        let all = std::mem::take(&mut self.writer.records.instances);
        halves(rect).into_iter().try_for_each(|half| {
            self.writer.records.instances = all.iter().copied().filter(|own| is_within(own, pixels_of(half))).collect();
            self.cut(region, half, blocks)
        })
    }

    /// The region grown by `distance`, and then moved by `then`. For `sum`, see [`ProgramWriter::leaf`].
    #[inline(always)]
    fn region(&mut self, geometry: &Geometry, then: &Affine, distance: f64, sum: &mut Option<u32>) -> Option<Operand> {
        let first = self.writer.records.instances.len();
        let rule = match geometry {
            Geometry::Leaf(figure @ (Figure::Text(_) | Figure::Curve(_, _, Some(_))), own) => {
                self.shared(figure, own, then, distance)
            }
            Geometry::Leaf(figure, own) if distance == 0.0 => self.figure(figure, *then * *own),
            _ => return self.composed(geometry, then, distance, sum),
        }?;
        self.writer.leaf(first, rule, sum)
    }

    /// The same for all but a lone leaf that needs no boundary.
    #[inline(never)]
    fn composed(
        &mut self,
        geometry: &Geometry,
        then: &Affine,
        distance: f64,
        sum: &mut Option<u32>,
    ) -> Option<Operand> {
        if distance != 0.0
            && let Some(figure) = geometry.offset_in_closed_form(distance, Corners::ROUND)
        {
            return self.region(&figure, then, 0.0, sum);
        }
        match *geometry {
            Geometry::Empty => Some(Operand::EMPTY),
            Geometry::Boolean(operation, ref operands) if distributes(operation, distance) => deeper(|| {
                let (mut all, mut taken) = (Operand::EMPTY, None);
                for (position, operand) in operands.iter().enumerate() {
                    // What is taken away is a union too, and grows as the rest shrinks.
                    let (distance, sum) = match operation {
                        Boolean::Union => (distance, &mut *sum),
                        Boolean::Subtract if position > 0 => (-distance, &mut taken),
                        _ => (distance, &mut None),
                    };
                    let own = self.region(operand, then, distance, sum)?;
                    if position == 0 { all = own } else { all.combine(operation, &own) }
                }
                Some(all)
            }),
            Geometry::Offset { ref base, inner, outer, corners, transform } if distance == 0.0 => deeper(|| {
                let then = Some(*then * transform).filter(|_| corners.join == Join::Round)?;
                let Some(inner) = inner else { return self.region(base, &then, outer, sum) };
                let mut band = self.region(base, &then, outer, &mut None)?;
                band.combine(Boolean::Subtract, &self.region(base, &then, inner, &mut None)?);
                Some(band)
            }),
            Geometry::Leaf(..) | Geometry::Boolean(..) => {
                let first = self.writer.records.instances.len();
                self.grown(geometry, *then, distance)?;
                self.writer.leaf(first, if distance > 0.0 { Winding::Count } else { Winding::Positive }, sum)
            }
            Geometry::Offset { .. } | Geometry::Smooth { .. } => None,
        }
    }

    /// Whether something with these bounds shows, if it is small enough.
    #[inline(always)]
    fn shows(&self, rough: Rect) -> Option<bool> {
        (rough.width() + rough.height() < 8.0 * REACH).then(|| rough.overlaps(self.settings.view.clip()))
    }

    /// Adds a figure with curves of its own, or an ellipse, and returns its rule.
    #[inline(never)]
    fn figure(&mut self, figure: &Figure, transform: Affine) -> Option<Winding> {
        if let Some(placed) = ellipse(figure, transform) {
            let (density, mark) = (density(stretches(placed), 0.0), self.writer.new_mark());
            return self
                .writer
                .placed(SharedOutline::circle(), placed, density, [0.0; 3], mark)
                .map(|()| Winding::Simple);
        }
        let rough = is_short(figure).then(|| figure.rough_bounds(transform))?;
        if !self.shows(rough)? {
            return Some(Winding::Simple);
        }
        let paper = self.writer.paper(rough.center());
        let (mut pen, rule) = trace(figure, transform, Fit::new(PLANE), paper, self.settings.stop).ok()?;
        let (sense, written) = (pen.sense(), pen.paper.finish());
        self.writer.drawn(&written, sense, rule).map(|()| rule)
    }

    /// Adds the offset of any small region.
    #[inline]
    fn grown(&mut self, geometry: &Geometry, then: Affine, distance: f64) -> Option<()> {
        if let Geometry::Leaf(figure, own) = geometry {
            let is_round = |&own: &Affine| {
                stretches(own).0 <= FLATTEST_SHARED * stretches(own).1 && similarity_scale(then).is_some()
            };
            if let Some(own) = ellipse(figure, *own).filter(is_round) {
                return beside(&mut self.writer, SharedOutline::beside_circle(distance < 0.0), own, then, distance);
            }
            is_short(figure).then_some(())?;
        }
        let reach = if distance > 0.0 { distance * stretches(then).0 } else { 0.0 };
        let Some(rough) = geometry.rough_bounds(then).map(|rough| rough.inflate(reach, reach)) else { return Some(()) };
        if !self.shows(rough)? {
            return Some(());
        }
        let paper = self.writer.paper(rough.center());
        let (sense, written) = self.settings.builder().draw_grown((geometry, rough), distance, then, paper)?;
        self.writer.drawn(&written, sense, Winding::Count)
    }

    /// Adds a path or a text that is moved by `own`, grown, and moved by `then`, and returns its rule.
    #[inline(never)]
    fn shared(&mut self, figure: &Figure, own: &Affine, then: &Affine, distance: f64) -> Option<Winding> {
        let (mark, transform) = (self.writer.new_mark(), *then * *own);
        let (stretched, counting) =
            (stretches(transform), if distance < 0.0 { Winding::Positive } else { Winding::Count });
        let [a, b, c, d, ..] = transform.as_coeffs();
        let add =
            |writer: &mut ProgramWriter, (path, fill, prepared): (&BezPath, FillRule, &Prepared), at: Vec2, mark| {
                let outlines @ SharedOutlines { filled, is_simple, .. } =
                    prepared.outlines(path, fill, self.settings.stop)?;
                if distance != 0.0 {
                    let contours = is_simple.then(|| outlines.contours(distance < 0.0))??;
                    let is_gone = distance < 0.0
                        && matches!(figure, Figure::Text(_))
                        && outlines.is_within_reach(*own, -distance);
                    return (is_gone || beside(writer, contours, own.pre_translate(at), *then, distance).is_some())
                        .then_some(counting);
                }
                let [width, _, _, height, x, y] = filled.frame.as_coeffs();
                let Point { x, y } = transform * Point::new(x + at.x, y + at.y);
                let placed = Affine::new([a * width, b * width, c * height, d * height, x, y]);
                let most = if width == height { stretched.0 * width } else { stretches(placed).0 };
                writer.placed(filled, placed, density((most, 0.0), 0.0), [0.0; 3], with_chains(mark, !is_simple))?;
                let rule = if outlines.is_positive { Winding::Count } else { fill.into() };
                Some(if *is_simple { Winding::Simple } else { rule })
            };
        let text = match *figure {
            Figure::Curve(Curve::Path(path), fill, Some(prepared)) => {
                return add(&mut self.writer, (path, fill, prepared), Vec2::ZERO, mark);
            }
            Figure::Text(text) => text,
            _ => return None,
        };
        let suits = stretched.1 >= SMALLEST_EM && text.placed.len() <= MOST_GLYPHS;
        (suits && (text.is_apart || distance >= 0.0)).then_some(())?;
        for (glyph, at) in text.iter().filter(|(glyph, _)| !glyph.is_blank) {
            let mark = if text.is_apart { mark } else { self.writer.new_mark() };
            let rule = add(&mut self.writer, (&glyph.outline, FillRule::NonZero, &glyph.prepared), at, mark)?;
            (rule == counting || rule == Winding::Simple).then_some(())?;
        }
        Some(counting)
    }
}

/// What takes the unit circle to a figure after `transform`, if that is an ellipse and no circle.
#[inline(always)]
fn ellipse(figure: &Figure, transform: Affine) -> Option<Affine> {
    let Figure::Box(shape) = figure else { return None };
    let ([a, b, c, d, ..], r) = (transform.as_coeffs(), shape.radius);
    (shape.is_disc() && similarity_scale(transform).is_none()).then(|| {
        let centre = transform * shape.rect.center();
        Affine::new([a * r, b * r, c * r, d * r, centre.x, centre.y])
    })
}

/// Adds the curves at a distance from the contours of a shared path.
fn beside(
    writer: &mut ProgramWriter,
    contours: &[SharedOutline],
    own: Affine,
    then: Affine,
    distance: f64,
) -> Option<()> {
    let (radius, scale) = (distance.abs(), stretches(then).0);
    let pen = pen_shape(radius, then).map(|factor| factor * own.determinant().signum() as f32);
    let (most, least) = stretches(own * contours.first()?.frame);
    let density = density((most * scale, least * scale), pieces_per_radian(radius * scale, then));
    // Nothing is left inside a contour that is narrower than the pen.
    for contour in contours.iter().filter(|own| !own.is_hollow || own.half.x.min(own.half.y) * most > radius) {
        let (own, mark) = (own * contour.frame, with_chains(writer.new_mark(), true));
        writer.placed(contour, then * own, density, pen, mark)?;
        // Where the pen covers all of a contour, its curves add up to nothing.
        if contour.is_hollow && contour.half.x.max(contour.half.y) * least <= radius {
            let mut pen = Pen::new(then, writer.paper(then * own * contour.start));
            pen.circle(own * contour.start, radius);
            pen.close();
            let (sense, written) = (pen.sense() * distance.signum(), pen.paper.finish());
            writer.drawn(&written, sense, Winding::Simple)?;
        }
    }
    Some(())
}

/// Whether the offset of a boolean is that boolean of its operands' offsets.
fn distributes(operation: Boolean, distance: f64) -> bool {
    match operation {
        Boolean::Union => distance >= 0.0,
        Boolean::Intersect | Boolean::Subtract => distance <= 0.0,
        Boolean::Xor => distance == 0.0,
    }
}

#[inline]
fn is_short(figure: &Figure) -> bool {
    let dashes = || match *figure {
        Figure::Stroke(line, style) if !style.dash.is_empty() => {
            let hull = match line {
                Centerline::Points(points) => Curve::Cubics(points).hull(),
                Centerline::Curve(curve) => curve.hull(),
            };
            let longest = (hull.width() + hull.height()) * figure.vertex_count() as f64;
            longest / style.dash.iter().sum::<f64>() * style.dash.len() as f64
        }
        _ => 0.0,
    };
    figure.vertex_count() <= MOST_VERTICES && dashes() <= 8.0 * MOST_VERTICES as f64
}
