//! Writes a [`Program`]: its instances, its leaves and their truth table.

use kurbo::{Affine, Point, Rect};
use smallvec::SmallVec;

use crate::base::record::{Record, edit, put};
use crate::base::runtime::deeper;
use crate::base::tolerance::MARGIN;
use crate::encoding::frame::{Emit, Grid, Spot, TileCell};
use crate::geometry::{
    Boolean, Csg, CurveRecord, Leaf, NOWHERE, PEN_UP, Paper, Script, Segment, SharedOutline, Winding, intersection,
    lesser, union,
};
use crate::raster::Summed;
use crate::records::{
    ALL_WAYS, ENTERED, FIRST_MARK, Fitting, Instance, MAX_LEAVES, MAX_NEAR_EDGES, Node, Program, READY_NODES, Records,
    Source,
};

/// No node is further from its anchor, in pixels. That keeps f32 within 0.000008.
pub const REACH: f64 = 136.0;
/// Of one instance. Each of its tiles goes through them all.
const MOST_NODES: u32 = 8192;
/// So few curves are never too many for one pixel.
const FEW_CURVES: usize = 128;
/// The marks of an instance that may overlap itself.
const CHAINS: u32 = ALL_WAYS | ENTERED;

/// The truth table of each leaf alone.
const LEAF_TABLES: [[u64; 4]; MAX_LEAVES] = {
    let (mut tables, mut bit) = ([[0; 4]; MAX_LEAVES], 0);
    while bit < MAX_LEAVES << MAX_LEAVES {
        let (leaf, state) = (bit >> MAX_LEAVES, bit % (1 << MAX_LEAVES));
        tables[leaf][state / 64] |= (state as u64 >> leaf & 1) << (state % 64);
        bit += 1;
    }
    tables
};

/// A part of the boolean tree.
#[derive(Clone, Copy)]
pub struct Operand {
    /// A bit for each way that the leaves can be inside or outside.
    table: [u64; (1 << MAX_LEAVES) / 64],
    pub bounds: Rect,
}

impl Operand {
    pub const EMPTY: Self = Self { table: [0; _], bounds: NOWHERE };

    #[inline]
    pub fn combine(self, operation: Boolean, other: Self) -> Self {
        let with = |bits: fn(u64, u64) -> u64| [0, 1, 2, 3].map(|word| bits(self.table[word], other.table[word]));
        let (table, bounds) = match operation {
            Boolean::Union => (with(|a, b| a | b), union(self.bounds, other.bounds)),
            Boolean::Xor => (with(|a, b| a ^ b), union(self.bounds, other.bounds)),
            Boolean::Intersect => (with(|a, b| a & b), intersection(self.bounds, other.bounds)),
            Boolean::Subtract => (with(|a, b| a & !b), self.bounds),
        };
        Self { table, bounds }
    }
}

/// Its methods return `None` for what is too much for a program. All that it wrote must then be taken back.
pub struct ProgramWriter<'a> {
    pub records: &'a mut Records,
    grid: &'a Grid,
    /// Until they are written, a mark has a number from [`FIRST_MARK`] up. Those with the same number do not overlap.
    pub instances: SmallVec<[Instance; 8]>,
    marks: u32,
    header: Program,
    /// The lengths of the records when it began.
    start: (usize, usize, u32),
}

impl<'a> ProgramWriter<'a> {
    #[inline]
    pub fn new(records: &'a mut Records, grid: &'a Grid) -> Self {
        let start = (records.words.len(), records.fittings.len(), records.nodes);
        Self { records, grid, instances: SmallVec::new(), marks: 0, header: Program::default(), start }
    }

    #[cold]
    pub fn take_back(&mut self) {
        let (Records { words, fittings, nodes, outlines, .. }, start) = (&mut *self.records, self.start);
        if words.len() > start.0 {
            outlines.retain(|_, place| (*place as usize) < start.0);
        }
        words.truncate(start.0);
        fittings.truncate(start.1);
        *nodes = start.2;
    }

    /// Makes a leaf of the instances from `first` on. `sum` is one that counts the parts of a union that holds them.
    #[inline]
    pub fn leaf(&mut self, first: usize, rule: Winding, bounds: Rect, sum: &mut Option<u32>) -> Option<Operand> {
        let (counts, new) = (matches!(rule, Winding::Simple | Winding::Count), self.header.leaves);
        let leaf = if counts { *sum.get_or_insert(new) } else { new };
        if leaf == new {
            self.header.rules |= (rule as u32).checked_shl(4 * leaf)?;
            self.header.leaves += 1;
        }
        self.instances[first..].iter_mut().for_each(|instance| instance.leaf = leaf);
        let table = LEAF_TABLES[leaf as usize];
        Some(Operand { table, bounds })
    }

    /// A mark for instances that do not overlap each other.
    #[inline]
    pub fn new_mark(&mut self) -> u32 {
        self.marks += FIRST_MARK;
        self.marks
    }

    /// Adds the instance that `draw` writes about a point. It returns its paper, its sense and its rule.
    #[inline(always)]
    pub fn drawn(
        &mut self,
        centre: Point,
        draw: impl FnOnce(Script) -> Option<(Script, f64, Winding)>,
    ) -> Option<(Rect, Winding)> {
        let (anchor, first) = ([centre.x as i32, centre.y as i32], self.records.words.len());
        let origin = Point::new(anchor[0].into(), anchor[1].into());
        let (mut script, sense, rule) = draw(Script::new(&mut self.records.words, origin, false))?;
        script.finish();
        let Script { has_curves, pen, bounds, .. } = script;
        let mark = self.new_mark();
        let curves: &[CurveRecord] = bytemuck::cast_slice(&self.records.words[first..]);
        let Some(&CurveRecord { nodes, .. }) = curves.last() else { return Some((NOWHERE, rule)) };
        let is_sound = Rect::from_center_size(origin, (2.0 * REACH, 2.0 * REACH)).contains_rect(bounds)
            && curves.iter().map(|curve| curve.end[0] + curve.end[1] + curve.middle_leg[0]).sum::<f32>().is_finite();
        let is_light = curves.len() <= FEW_CURVES || !is_crowded(curves);
        (is_sound && is_light && nodes <= MOST_NODES).then_some(())?;
        let mark = if rule == Winding::Simple { mark } else { mark | CHAINS };
        let (first_curve, curves, sense) = (first as u32, curves.len() as u32, sense as i32);
        let mut instance = Instance {
            bounds: pixels(bounds),
            anchor,
            first: first_curve,
            nodes,
            fitting: READY_NODES,
            mark,
            leaf: 0,
            sense,
        };
        if has_curves {
            let matrix = [1.0, 0.0, 0.0, 1.0];
            self.fit(&mut instance, Fitting { matrix, first_curve, curves, pen, ..Default::default() });
        } else {
            // The first word of an edge is its node.
            let words = &mut self.records.words[first..];
            (1..curves as usize).for_each(|node| words[node] = words[node * CurveRecord::WORDS]);
            self.records.words.truncate(first + curves as usize * Node::WORDS);
        }
        self.instances.push(instance);
        Some((bounds, rule))
    }

    /// Adds a shared outline after `transform`, as a pen of this shape draws beside it, and returns its bounds.
    #[inline]
    pub fn placed(
        &mut self,
        outline: &SharedOutline,
        transform: Affine,
        density: u32,
        pen: [f32; 3],
        mark: u32,
    ) -> Option<Rect> {
        let ([a, b, c, d, x, y], half) = (transform.as_coeffs(), outline.half);
        let reach = |along_x: f64, along_y: f64, pen: f32| {
            let of_circle = outline.radius * (along_x * along_x + along_y * along_y).sqrt();
            lesser(along_x.abs() * half.x + along_y.abs() * half.y, of_circle) + f64::from(pen.abs().sqrt())
        };
        let [width, height] = [reach(a, c, pen[0]), reach(b, d, pen[2])];
        let curves: &[CurveRecord] = bytemuck::cast_slice(&outline.words);
        let (nodes, is_light) = (
            curves.last()?.node_count(density),
            curves.len() <= 2 * FEW_CURVES || curves.len() as f64 <= 32.0 * lesser(width, height),
        );
        (width < REACH && height < REACH && x.abs() + y.abs() < 1e9 && is_light && nodes <= MOST_NODES.into())
            .then_some(())?;
        let (bounds, anchor) = (Rect::new(x - width, y - height, x + width, y + height), [x as i32, y as i32]);
        let sense = (outline.sense * transform.determinant().signum()) as i32;
        let mut instance =
            Instance { bounds: pixels(bounds), anchor, nodes: nodes as u32, mark, sense, ..Default::default() };
        if is_within(&instance, self.grid.pixels()) {
            let Records { words, outlines, .. } = &mut *self.records;
            let first_curve = *outlines.entry(outline.words.as_ptr().addr()).or_insert_with(|| {
                words.extend_from_slice(&outline.words);
                (words.len() - outline.words.len()) as u32
            });
            let (matrix, shift) = (
                [a, b, c, d].map(|factor| factor as f32),
                [(x - f64::from(anchor[0])) as f32, (y - f64::from(anchor[1])) as f32],
            );
            let curves = curves.len() as u32;
            self.fit(&mut instance, Fitting { matrix, shift, first_curve, curves, pen, density, ..Default::default() });
        }
        self.instances.push(instance);
        Some(bounds)
    }

    #[inline(always)]
    fn fit(&mut self, instance: &mut Instance, fitting: Fitting) {
        let Records { words, fittings, nodes, .. } = &mut *self.records;
        instance.first = *nodes;
        instance.fitting = put(words, Fitting { first_node: *nodes, nodes: instance.nodes, ..fitting }) as u32;
        if self.grid.sweeps_in_shader {
            fittings.push(instance.fitting);
            *nodes += instance.nodes;
        }
    }

    /// Adds a region of edges, which is whole or was cut to `rect`.
    pub fn csg(&mut self, csg: &Csg, rect: Rect, sum: &mut Option<u32>) -> Option<Operand> {
        match csg {
            _ if csg.as_constant() == Some(true) => Some(Operand { table: [u64::MAX; _], bounds: rect }),
            Csg::Leaf(leaf) if leaf.edges.is_empty() => Some(Operand::EMPTY),
            Csg::Leaf(leaf) => {
                let (first, backdrop) = (self.instances.len(), leaf.backdrop);
                let backdrop = if leaf.rule == Winding::EvenOdd { backdrop & 1 } else { backdrop };
                (backdrop.unsigned_abs() as usize <= FEW_CURVES).then_some(())?;
                self.drawn(rect.center(), |script| Some((chains(leaf, backdrop, rect, script), 1.0, leaf.rule)))?;
                self.instances[first].bounds = pixels(rect);
                self.leaf(first, leaf.rule, rect, sum)
            }
            Csg::Boolean(operation, operands) => {
                let mut each = operands.iter().map(|operand| deeper(|| self.csg(operand, rect, &mut None)));
                let first = each.next()??;
                each.try_fold(first, |all, operand| Some(all.combine(*operation, operand?)))
            }
        }
    }

    /// Writes the program of a region, with those of some instances that the work unit needs, and returns its place.
    #[inline]
    pub fn write(records: &mut Records, grid: &Grid, header: Program, instances: &[Instance]) -> usize {
        let (index, wanted) = (put(&mut records.words, header), grid.pixels());
        let is_plain = instances.iter().all(|instance| instance.mark == instances[0].mark & !CHAINS);
        let (mut count, mut nodes, mut bit, mut last) = (0, 0, FIRST_MARK / 2, 0);
        for instance in instances {
            // Those that share the last bit are told apart as the chains of one are.
            bit <<= u32::from(std::mem::replace(&mut last, instance.mark & !CHAINS) != last && bit < 1 << 31);
            let mark = bit | if bit == 1 << 31 { CHAINS } else { instance.mark & CHAINS };
            if is_within(instance, wanted) {
                let first =
                    if instance.fitting == READY_NODES { index as u32 - instance.first } else { instance.first };
                put(&mut records.words, Instance { first, mark: if is_plain { 0 } else { mark }, ..*instance });
                (count, nodes) = (count + 1, nodes + instance.nodes);
            }
        }
        let written: &mut Program = edit(&mut records.words[index..]);
        (written.instances, written.work) = (count, 6 + nodes / 32);
        index
    }

    /// What the programs of a region have in common.
    #[inline]
    pub fn header(&self, region: Operand) -> Program {
        let [low_table, high_table] = bytemuck::cast(region.table);
        Program { low_table, high_table, ..self.header }
    }
}

/// Whether an instance counts its chains, as one must that may overlap itself.
pub fn with_chains(mark: u32, may_overlap: bool) -> u32 {
    mark | if may_overlap { CHAINS } else { 0 }
}

/// Those that some bounds may touch. They are near the canvas here, so casts can do the rounding, which is quicker.
#[inline(always)]
fn pixels(Rect { x0, y0, x1, y1 }: Rect) -> [i32; 4] {
    let floor = |value: f64| value as i32 - i32::from(value < f64::from(value as i32));
    [floor(x0 - MARGIN), floor(y0 - MARGIN), floor(x1 + MARGIN) + 1, floor(y1 + MARGIN) + 1]
}

#[inline(always)]
pub fn is_within(instance: &Instance, [left, top, right, bottom]: [i32; 4]) -> bool {
    let [x0, y0, x1, y1] = instance.bounds;
    (x0 < right) & (x1 > left) & (y0 < bottom) & (y1 > top)
}

/// Whether both a row and a column of pixels have far more curves than a shader sweeps at once.
fn is_crowded(curves: &[CurveRecord]) -> bool {
    (0..2).all(|axis| {
        let mut changes = [0i16; 2 * REACH as usize + 3];
        for pair in curves.windows(2).filter(|pair| pair[1].bend != PEN_UP) {
            let [from, to] = [0, 1].map(|end| ((pair[end].end[axis] + REACH as f32) as usize).min(changes.len() - 2));
            changes[from.min(to)] += 1;
            changes[from.max(to) + 1] -= 1;
        }
        let running = |count: &mut i16, change: &i16| Some(std::mem::replace(count, *count + change));
        changes.iter().scan(0, running).any(|count| count > 2 * MAX_NEAR_EDGES as i16)
    })
}

/// A chain that ends on the left wall is led on down beside that wall, and one that starts on the top wall comes in
/// from above, so that an engine needs no rule for walls.
fn chains<'a>(leaf: &Leaf, backdrop: i32, rect: Rect, mut script: Script<'a>) -> Script<'a> {
    let (outside, is_on_wall) =
        (|y| Point::new(rect.x0 - 1.0, y), |point: Point| point.x <= rect.x0 && point.y > rect.y0);
    let line_to = |script: &mut Script, to| script.edge(Segment::line(to, to));
    for _ in 0..backdrop.abs() {
        script.start(outside(if backdrop > 0 { rect.y1 } else { rect.y0 }));
        line_to(&mut script, outside(if backdrop > 0 { rect.y0 } else { rect.y1 }));
    }
    for chain in leaf.edges.chunk_by(|edge, next| edge.to == next.from) {
        let (start, end) = (chain[0].from, chain[chain.len() - 1].to);
        match start {
            _ if start == end => script.start(start),
            _ if is_on_wall(start) => {
                script.start(outside(rect.y1));
                [outside(start.y), start].into_iter().for_each(|to| line_to(&mut script, to));
            }
            _ if start.y <= rect.y0 => {
                script.start(Point::new(start.x, rect.y0 - 1.0));
                line_to(&mut script, start);
            }
            _ => script.start(start),
        }
        chain.iter().for_each(|edge| script.edge(*edge));
        if start != end && is_on_wall(end) {
            [outside(end.y), outside(rect.y1)].into_iter().for_each(|to| line_to(&mut script, to));
        }
    }
    script
}

/// Calls `emit` in order for the tiles of `grid` under a program. The host makes their masks at once.
#[inline]
pub fn cells(index: usize, grid: &Grid, records: &mut Records, mut emit: impl Emit) {
    if grid.sweeps_in_shader {
        return grid.for_each(|spot| emit(records, spot, TileCell::One(Source::Program, index)));
    }
    let [left, top, ..] = grid.pixels();
    let summed = Summed::new(&records.words, index, [left, top], [grid.columns.len(), grid.rows.len()]);
    summed.masks(&mut |[column, row], mask, values| {
        let cell = if mask.full == 0xffff {
            TileCell::Solid
        } else {
            TileCell::stored(records, mask, bytemuck::cast_slice(values))
        };
        emit(records, Spot { row: grid.rows.start + row as i32, column: grid.columns.start + column as i32 }, cell);
    });
}
