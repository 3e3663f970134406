//! A region whose figures reach the engine as curves. Most do: all that are small, but for offsets that need a boundary.
//!
//! Growing a union grows each operand, and shrinking an intersection or a difference shrinks each, so their strokes stay
//! unresolved too. What is left to the host depends on the draw and the canvas alone, never on the work unit.

use kurbo::{Affine, Rect, Vec2};
use smallvec::SmallVec;

use super::exact::{halves, whole_tiles};
use super::program::{self, Operand, ProgramWriter, REACH, is_within, with_chains};
use crate::base::runtime::deeper;
use crate::encoding::frame::{Cells, Emit, Grid, Settings, TileBlock};
use crate::geometry::{
    Boolean, Centerline, Corners, Csg, Curve, Figure, Fit, Geometry, Join, NOWHERE, PLANE, Pen, SharedOutline,
    SharedOutlines, Winding, density, intersection, pen_shape, pieces_per_radian, similarity_scale, stretches, trace,
    union,
};
use crate::records::{Instance, Program, Records, Source, TILE};

/// A figure with more lines, curves or dashes is cut into cells first.
const MOST_VERTICES: usize = 512;
/// A program is halved if it has more instances than the first, and one tile takes no more than the second.
const INSTANCES: (usize, usize) = (26, 64);
/// Of a smaller em, in pixels, too many glyphs share a tile.
const SMALLEST_EM: f64 = 2.0;
const MOST_GLYPHS: usize = 1 << 20;

/// The programs of a region in one work unit, which are among the records already.
pub struct CurveRegion {
    programs: SmallVec<[(Grid, usize); 1]>,
    pub bounds: Rect,
}

impl CurveRegion {
    /// The region grown by `distance`, within a clip and within some pixels. `None` leaves it to the host.
    #[inline]
    pub fn new(
        settings: &Settings,
        (geometry, distance): (&Geometry, f64),
        clip: Option<&Csg>,
        within: Rect,
        grid: &Grid,
        records: &mut Records,
    ) -> Option<Self> {
        let mut walker = CurveWalker { settings, writer: ProgramWriter::new(records, grid) };
        let curves = walker.region(geometry, settings.view.to_pixels, distance, &mut None).and_then(|mut region| {
            if let Some(clip) = clip {
                let rect = clip.bounds().1.inflate(1.0, 1.0);
                region = region.combine(Boolean::Intersect, walker.writer.csg(clip, rect, &mut None)?);
            }
            let mut curves = Self { programs: SmallVec::new(), bounds: intersection(region.bounds, within) };
            if curves.bounds.x0 < curves.bounds.x1 && curves.bounds.y0 < curves.bounds.y1 {
                let (header, ProgramWriter { records, instances, .. }) =
                    (walker.writer.header(region), &mut walker.writer);
                curves.cut(whole_tiles(curves.bounds), header, instances, grid, records)?;
            }
            Some(curves)
        });
        if curves.as_ref().is_none_or(|curves| curves.programs.is_empty()) {
            walker.writer.take_back();
        }
        curves
    }

    /// Halves some tiles until they are few, and have few instances.
    #[inline]
    fn cut(
        &mut self,
        rect: Rect,
        header: Program,
        instances: &[Instance],
        grid: &Grid,
        records: &mut Records,
    ) -> Option<()> {
        let (wanted, side) = (grid.within(rect), (rect.x1 - rect.x0).max(rect.y1 - rect.y0));
        let is_apart = || instances.iter().all(|instance| instance.mark == instances[0].mark);
        let is_few = instances.len() <= INSTANCES.0 || (!grid.sweeps_in_shader && is_apart());
        if instances.is_empty() || (wanted.is_empty() && is_apart()) {
            return Some(());
        }
        if side == TILE as f64 || (is_few && side <= 2.0 * REACH + TILE as f64) {
            if !wanted.is_empty() {
                self.programs.push((wanted, ProgramWriter::write(records, grid, header, instances)));
            }
            return (instances.len() <= INSTANCES.1 || is_apart()).then_some(());
        }
        halves(rect).into_iter().try_for_each(|half| {
            let pixels = [half.x0, half.y0, half.x1, half.y1].map(|at| at as i32);
            let own: Vec<_> = instances.iter().copied().filter(|instance| is_within(instance, pixels)).collect();
            self.cut(half, header, &own, grid, records)
        })
    }

    #[inline(always)]
    pub fn block(&self, grid: &Grid) -> Option<TileBlock> {
        match &self.programs[..] {
            [] => Some(TileBlock { tiles: grid.part(0..0, 0..0), source: Source::Solid, index: 0 }),
            [(tiles, index)] if grid.sweeps_in_shader => {
                Some(TileBlock { tiles: grid.within(tiles.rect()), source: Source::Program, index: *index })
            }
            _ => None,
        }
    }

    /// Calls `emit` for each tile that the region may touch, in order.
    #[inline]
    pub fn cells(&self, records: &mut Records, mut emit: impl Emit) {
        if let [(grid, index)] = &self.programs[..] {
            return program::cells(*index, grid, records, emit);
        }
        let mut cells = Cells::new();
        for (grid, index) in &self.programs {
            program::cells(*index, grid, records, |_, spot, cell| cells.push((spot, cell)));
        }
        cells.sort_unstable_by_key(|cell| cell.0);
        cells.into_iter().for_each(|(spot, cell)| emit(records, spot, cell));
    }
}

struct CurveWalker<'a> {
    settings: &'a Settings<'a>,
    writer: ProgramWriter<'a>,
}

impl CurveWalker<'_> {
    /// The region grown by `distance`, and then moved by `then`. For `sum`, see [`ProgramWriter::leaf`].
    fn region(&mut self, geometry: &Geometry, then: Affine, distance: f64, sum: &mut Option<u32>) -> Option<Operand> {
        if distance != 0.0
            && let Some(figure) = geometry.offset_in_closed_form(distance, Corners::ROUND)
        {
            return self.region(&figure, then, 0.0, sum);
        }
        match *geometry {
            Geometry::Empty => Some(Operand::EMPTY),
            Geometry::Leaf(ref figure @ (Figure::Text(_) | Figure::Curve(_, _, Some(_))), own) => {
                self.shared(figure, own, then, distance, sum)
            }
            Geometry::Leaf(Figure::Box(shape), own)
                if distance == 0.0 && shape.is_disc() && similarity_scale(then * own).is_none() =>
            {
                let placed = then * own.pre_translate(shape.rect.center().to_vec2()).pre_scale(shape.radius);
                let (first, mark) = (self.writer.instances.len(), self.writer.new_mark());
                let bounds = self.writer.placed(
                    SharedOutline::circle(),
                    placed,
                    density(stretches(placed), 0.0),
                    [0.0; 3],
                    mark,
                )?;
                self.writer.leaf(first, Winding::Simple, bounds, sum)
            }
            Geometry::Boolean(operation, ref operands) if distributes(operation, distance) => deeper(|| {
                let mut all = None;
                let sum = if operation == Boolean::Union { sum } else { &mut None };
                for operand in operands {
                    // What is taken away is a union too, and grows as the rest shrinks.
                    let own = match (operation, all.is_some()) {
                        (Boolean::Union, _) => self.region(operand, then, distance, sum),
                        (Boolean::Subtract, true) => self.region(operand, then, -distance, sum),
                        _ => self.region(operand, then, distance, &mut None),
                    }?;
                    all = Some(all.map_or(own, |all: Operand| all.combine(operation, own)));
                }
                all
            }),
            Geometry::Offset { ref base, inner, outer, corners, transform } if distance == 0.0 => deeper(|| {
                let then = Some(then * transform).filter(|_| corners.join == Join::Round)?;
                let Some(inner) = inner else { return self.region(base, then, outer, sum) };
                let [outer, inner] = [outer, inner].map(|distance| self.region(base, then, distance, &mut None));
                Some(outer?.combine(Boolean::Subtract, inner?))
            }),
            Geometry::Leaf(..) | Geometry::Boolean(..) => self.drawn(geometry, then, distance, sum),
            Geometry::Offset { .. } | Geometry::Smooth { .. } => None,
        }
    }

    /// A figure with curves of its own, or the offset of any small region.
    #[inline]
    fn drawn(&mut self, geometry: &Geometry, then: Affine, distance: f64, sum: &mut Option<u32>) -> Option<Operand> {
        let (settings, first) = (self.settings, self.writer.instances.len());
        if matches!(geometry, Geometry::Leaf(figure, _) if !is_short(figure)) {
            return None;
        }
        let Some(mut rough) = geometry.rough_bounds(then) else { return Some(Operand::EMPTY) };
        if distance > 0.0 {
            let reach = distance * stretches(then).0;
            rough = rough.inflate(reach, reach);
        }
        (rough.width() + rough.height() < 8.0 * REACH).then_some(())?;
        if !rough.overlaps(settings.view.clip()) {
            return Some(Operand::EMPTY);
        }
        let (bounds, rule) = self.writer.drawn(
            rough.center(),
            #[inline(always)]
            |script| match geometry {
                Geometry::Leaf(figure, own) if distance == 0.0 => {
                    let (pen, rule) = trace(figure, then * *own, Fit::new(PLANE), script, settings.stop).ok()?;
                    let sense = pen.sense();
                    Some((pen.paper, sense, rule))
                }
                _ => {
                    let (pen, sense) = settings.builder().draw_grown((geometry, rough), distance, then, script)?;
                    Some((pen.paper, sense, if distance > 0.0 { Winding::Count } else { Winding::Positive }))
                }
            },
        )?;
        self.writer.leaf(first, rule, bounds, sum)
    }

    /// A path or a text that is moved by `own`, grown, and moved by `then`.
    fn shared(
        &mut self,
        figure: &Figure,
        own: Affine,
        then: Affine,
        distance: f64,
        sum: &mut Option<u32>,
    ) -> Option<Operand> {
        let (first, mark, transform) = (self.writer.instances.len(), self.writer.new_mark(), then * own);
        let stretched = stretches(transform);
        let add = |writer: &mut ProgramWriter, figure: &Figure, at: Vec2, mark: u32| {
            let Figure::Curve(Curve::Path(path), fill, Some(prepared)) = *figure else { return None };
            let outlines @ SharedOutlines { filled, is_simple, .. } =
                prepared.outlines(path, fill, self.settings.stop)?;
            if distance != 0.0 {
                let contours = is_simple.then(|| outlines.contours(path, distance < 0.0))??;
                let bounds = beside(writer, contours, own.pre_translate(at), then, distance)?;
                return Some((bounds, if distance > 0.0 { Winding::Count } else { Winding::Positive }));
            }
            let [width, _, _, height, x, y] = filled.frame.as_coeffs();
            let placed = transform * Affine::new([width, 0.0, 0.0, height, x + at.x, y + at.y]);
            let most = if width == height { stretched.0 * width } else { stretches(placed).0 };
            let bounds =
                writer.placed(filled, placed, density((most, 0.0), 0.0), [0.0; 3], with_chains(mark, !is_simple))?;
            let rule = if outlines.is_positive { Winding::Count } else { fill.into() };
            Some((bounds, if *is_simple { Winding::Simple } else { rule }))
        };
        let Figure::Text(text) = *figure else {
            let (bounds, rule) = add(&mut self.writer, figure, Vec2::ZERO, mark)?;
            return self.writer.leaf(first, rule, bounds, sum);
        };
        let suits = stretched.1 >= SMALLEST_EM && text.placed.len() <= MOST_GLYPHS;
        (suits && (text.is_apart || distance >= 0.0)).then_some(())?;
        let (mut all, expected) = (NOWHERE, if distance < 0.0 { Winding::Positive } else { Winding::Count });
        for (glyph, at) in text.iter().filter(|(glyph, _)| !glyph.is_blank) {
            let mark = if text.is_apart { mark } else { self.writer.new_mark() };
            let (bounds, rule) = add(&mut self.writer, &glyph.figure(), at, mark)?;
            all = (rule == expected || rule == Winding::Simple).then(|| union(all, bounds))?;
        }
        self.writer.leaf(first, expected, all, sum)
    }
}

/// Adds the curves at a distance from the contours of a shared path, and returns their bounds.
fn beside(
    writer: &mut ProgramWriter,
    contours: &[SharedOutline],
    own: Affine,
    then: Affine,
    distance: f64,
) -> Option<Rect> {
    let (radius, scale, mut all) = (distance.abs(), stretches(then).0, NOWHERE);
    let pen = pen_shape(radius, then).map(|factor| factor * own.determinant().signum() as f32);
    let (most, least) = stretches(own * contours.first()?.frame);
    let density = density((most * scale, least * scale), pieces_per_radian(radius * scale, then));
    // Nothing is left inside a contour that is narrower than the pen.
    for contour in contours.iter().filter(|own| !own.is_hollow || own.half.x.min(own.half.y) * most > radius) {
        let (own, mark) = (own * contour.frame, with_chains(writer.new_mark(), true));
        all = union(all, writer.placed(contour, then * own, density, pen, mark)?);
        // Where the pen covers all of a contour, its curves add up to nothing.
        if contour.is_hollow && contour.half.x.max(contour.half.y) * least <= radius {
            writer.drawn(then * own * contour.start, |script| {
                let mut pen = Pen::new(then, script);
                pen.circle(own * contour.start, radius);
                pen.close();
                let sense = pen.sense() * distance.signum();
                Some((pen.paper, sense, Winding::Simple))
            })?;
        }
    }
    Some(all)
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
