//! Writes a [`Program`]: its instances, its leaves and their truth table.

use kurbo::{Affine, Point, Rect};

use super::operand::{LEAF_TABLES, Operand};
use crate::base::record::{Record, Word, edit, put, read};
use crate::base::runtime::deeper;
use crate::encoding::frame::{
    Emit, Grid, NO_PIXELS, PixelRect, Spot, TileBlock, TileCell, around, pixels_over, rounded,
};
use crate::geometry::{
    Csg, CurveRecord, Leaf, PEN_UP, Paper, Script, Segment, SharedOutline, Winding, Written, lesser,
};
use crate::raster::Summed;
use crate::records::{
    ALL_WAYS, ENTERED, FIRST_MARK, Fitting, Instance, MAX_NEAR_EDGES, Node, Program, READY_NODES, Records,
};

/// No node is further from its anchor, in pixels. That keeps f32 within 0.000008.
pub const REACH: f64 = 136.0;
/// Of one instance. Each of its tiles goes through them all.
const MOST_NODES: u32 = 8192;
/// So few curves are never too many for one pixel.
const FEW_CURVES: usize = 128;
/// The marks of an instance that may overlap itself.
const CHAINS: u32 = ALL_WAYS | ENTERED;

/// Its methods return `None` for what is too much for a program. All that it wrote must then be taken back.
pub struct ProgramWriter<'a> {
    pub records: &'a mut Records,
    pub grid: &'a Grid,
    /// Until they are written, a mark has a number from [`FIRST_MARK`] up. Those with the same number do not overlap.
    marks: u32,
    leaves: u32,
    rules: u32,
    /// The lengths of the records when it began.
    start: (usize, usize, u32),
}

impl<'a> ProgramWriter<'a> {
    #[inline]
    pub fn new(records: &'a mut Records, grid: &'a Grid) -> Self {
        let start = (records.words.len(), records.fittings.len(), records.nodes);
        records.instances.clear();
        Self { records, grid, marks: 0, leaves: 0, rules: 0, start }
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
    #[inline(always)]
    pub fn leaf(&mut self, first: usize, rule: Winding, sum: &mut Option<u32>) -> Option<Operand> {
        let counts = matches!(rule, Winding::Simple | Winding::Count);
        let (leaf, mut bounds) = (if counts { *sum.get_or_insert(self.leaves) } else { self.leaves }, NO_PIXELS);
        if leaf == self.leaves {
            self.rules |= (rule as u32).checked_shl(4 * leaf)?;
            self.leaves += 1;
        }
        for instance in &mut self.records.instances[first..] {
            (instance.leaf, bounds) = (leaf, around(bounds, instance.bounds));
        }
        Some(Operand { table: LEAF_TABLES[leaf as usize], bounds })
    }

    /// A mark for instances that do not overlap each other.
    #[inline]
    pub fn new_mark(&mut self) -> u32 {
        self.marks += FIRST_MARK;
        self.marks
    }

    /// A paper for an instance that lies about a point.
    #[inline(always)]
    pub fn paper(&mut self, centre: Point) -> Script<'_> {
        Script::new(&mut self.records.words, Point::new(rounded(centre.x).into(), rounded(centre.y).into()), false)
    }

    /// Adds the instance that was written on such a paper.
    #[inline]
    pub fn drawn(&mut self, written: &Written, sense: f64, rule: Winding) -> Option<()> {
        let Written { origin, first, nodes, has_curves, pen, bounds, .. } = *written;
        if nodes == 0 {
            return Some(());
        }
        let (words, stride) = (&self.records.words[first..], if has_curves { CurveRecord::WORDS } else { Node::WORDS });
        let (seen, count) = (bounds - origin, words.len() / stride);
        let is_near = (seen.x0 >= -REACH) & (seen.y0 >= -REACH) & (seen.x1 <= REACH) & (seen.y1 <= REACH);
        (is_near && nodes <= MOST_NODES && (count <= FEW_CURVES || !is_crowded(words, stride))).then_some(())?;
        let (first, mark) = (first as u32, with_chains(self.new_mark(), rule != Winding::Simple));
        let (bounds, anchor, sense) = (pixels_over(bounds), [rounded(origin.x), rounded(origin.y)], rounded(sense));
        let mut instance = Instance { bounds, anchor, first, nodes, fitting: READY_NODES, mark, leaf: 0, sense };
        if has_curves {
            let (matrix, curves) = ([1.0, 0.0, 0.0, 1.0], count as u32);
            self.fit(&mut instance, Fitting { matrix, first_curve: first, curves, pen, ..Default::default() });
        }
        self.records.instances.push(instance);
        Some(())
    }

    /// Adds a shared outline after `transform`, as a pen of this shape draws beside it.
    #[inline(always)]
    pub fn placed(
        &mut self,
        outline: &SharedOutline,
        transform: Affine,
        density: u32,
        pen: [f32; 3],
        mark: u32,
    ) -> Option<()> {
        let ([a, b, c, d, x, y], half) = (transform.as_coeffs(), outline.half);
        let reach = |along_x: f64, along_y: f64, pen: f32| {
            let of_circle = outline.radius * (along_x * along_x + along_y * along_y).sqrt();
            lesser(along_x.abs() * half.x + along_y.abs() * half.y, of_circle) + f64::from(pen.abs().sqrt())
        };
        let (width, height) = (reach(a, c, pen[0]), reach(b, d, pen[2]));
        let last: &CurveRecord = read(&outline.words[outline.words.len().checked_sub(CurveRecord::WORDS)?..]);
        let curves = outline.words.len() as u32 / CurveRecord::WORDS as u32;
        let is_light = curves as usize <= 2 * FEW_CURVES || f64::from(curves) <= 32.0 * lesser(width, height);
        let (nodes, is_near) = (last.node_count(density), x.abs() + y.abs() < 1e9);
        (width < REACH && height < REACH && is_near && is_light && nodes <= MOST_NODES.into()).then_some(())?;
        let (bounds, anchor) =
            (pixels_over(Rect::new(x - width, y - height, x + width, y + height)), [rounded(x), rounded(y)]);
        let sense = if outline.sense * transform.determinant() < 0.0 { -1 } else { 1 };
        let mut instance = Instance { bounds, anchor, nodes: nodes as u32, mark, sense, ..Default::default() };
        if is_within(&instance, self.grid.pixels()) {
            let Records { words, outlines, .. } = &mut *self.records;
            let first_curve = *outlines.entry(outline.words.as_ptr().addr()).or_insert_with(|| {
                words.extend_from_slice(&outline.words);
                (words.len() - outline.words.len()) as u32
            });
            let matrix = [a as f32, b as f32, c as f32, d as f32];
            let shift = [(x - f64::from(anchor[0])) as f32, (y - f64::from(anchor[1])) as f32];
            self.fit(&mut instance, Fitting { matrix, shift, first_curve, curves, pen, density, ..Default::default() });
        }
        self.records.instances.push(instance);
        Some(())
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
            _ if csg.as_constant() == Some(true) => Some(Operand { table: [u64::MAX; _], bounds: pixels_over(rect) }),
            Csg::Leaf(leaf) if leaf.edges.is_empty() => Some(Operand::EMPTY),
            Csg::Leaf(leaf) => {
                let (first, backdrop) = (self.records.instances.len(), leaf.backdrop);
                let backdrop = if leaf.rule == Winding::EvenOdd { backdrop & 1 } else { backdrop };
                (backdrop.unsigned_abs() as usize <= FEW_CURVES).then_some(())?;
                let mut script = self.paper(rect.center());
                chains(leaf, backdrop, rect, &mut script);
                let written = script.finish();
                self.drawn(&written, 1.0, leaf.rule)?;
                self.records.instances[first].bounds = pixels_over(rect);
                self.leaf(first, leaf.rule, sum)
            }
            Csg::Boolean(operation, operands) => {
                let mut each = operands.iter().map(|operand| deeper(|| self.csg(operand, rect, &mut None)));
                let mut all = each.next()??;
                each.try_for_each(|operand| operand.map(|operand| all.combine(*operation, &operand)))?;
                Some(all)
            }
        }
    }

    /// Writes the program of a region, with those of its instances that the work unit needs, and returns its place.
    #[inline(always)]
    pub fn write(&mut self, region: &Operand) -> usize {
        let (Self { records: Records { words, instances, .. }, grid, leaves, rules, .. }, table) = (self, region.table);
        let (wanted, leaves, rules, [low_table, high_table]) = (grid.pixels(), *leaves, *rules, bytemuck::cast(table));
        let index = put(words, Program { instances: 0, leaves, rules, work: 0, low_table, high_table });
        let is_plain = instances.iter().all(|instance| instance.mark == instances[0].mark & !CHAINS);
        let (mut count, mut nodes, mut bit, mut last) = (0, 0, FIRST_MARK / 2, 0);
        for instance in &*instances {
            // Those that share the last bit are told apart as the chains of one are.
            bit <<= u32::from(std::mem::replace(&mut last, instance.mark & !CHAINS) != last && bit < 1 << 31);
            let mark = bit | if bit == 1 << 31 { CHAINS } else { instance.mark & CHAINS };
            if is_within(instance, wanted) {
                let first =
                    if instance.fitting == READY_NODES { index as u32 - instance.first } else { instance.first };
                put(words, Instance { first, mark: if is_plain { 0 } else { mark }, ..*instance });
                (count, nodes) = (count + 1, nodes + instance.nodes);
            }
        }
        let written: &mut Program = edit(&mut words[index..]);
        (written.instances, written.work) = (count, 6 + nodes / 32);
        index
    }
}

/// Whether an instance counts its chains, as one must that may overlap itself.
pub fn with_chains(mark: u32, may_overlap: bool) -> u32 {
    mark | if may_overlap { CHAINS } else { 0 }
}

#[inline(always)]
pub fn is_within(instance: &Instance, [left, top, right, bottom]: PixelRect) -> bool {
    let [x0, y0, x1, y1] = instance.bounds;
    (x0 < right) & (x1 > left) & (y0 < bottom) & (y1 > top)
}

/// Whether both a row and a column of pixels have far more monotone runs than a shader sweeps at once.
///
/// Each curve starts with the word of a node, and takes so many.
fn is_crowded(words: &[Word], stride: usize) -> bool {
    (0..2).all(|axis| {
        let mut changes = [0i16; 2 * REACH as usize + 3];
        let mut ends = words.iter().step_by(stride).map(|word| (word[axis], word[2] == PEN_UP)).peekable();
        let mut at = 0.0;
        while let Some((mut end, is_start)) = ends.next() {
            let (start, rises) = (at, end > at);
            while let Some(next) = ends.next_if(|next| !is_start && !next.1 && (next.0 > end) == rises) {
                end = next.0;
            }
            let [from, to] = [start, end].map(|end| ((end + REACH as f32) as usize).min(changes.len() - 2));
            changes[from.min(to)] += i16::from(!is_start);
            changes[from.max(to) + 1] -= i16::from(!is_start);
            at = end;
        }
        let running = |count: &mut i16, change: &i16| Some(std::mem::replace(count, *count + change));
        changes.iter().scan(0, running).any(|count| count > 2 * MAX_NEAR_EDGES as i16)
    })
}

/// A chain that ends on the left wall is led on down beside that wall, and one that starts on the top wall comes in
/// from above, so that an engine needs no rule for walls.
fn chains(leaf: &Leaf, backdrop: i32, rect: Rect, script: &mut Script) {
    let (outside, is_on_wall) =
        (|y| Point::new(rect.x0 - 1.0, y), |point: Point| point.x <= rect.x0 && point.y > rect.y0);
    let line_to = |script: &mut Script, to| script.edge(Segment::line(to, to));
    for _ in 0..backdrop.abs() {
        script.start(outside(if backdrop > 0 { rect.y1 } else { rect.y0 }));
        line_to(script, outside(if backdrop > 0 { rect.y0 } else { rect.y1 }));
    }
    for chain in leaf.edges.chunk_by(|edge, next| edge.to == next.from) {
        let (start, end) = (chain[0].from, chain[chain.len() - 1].to);
        match start {
            _ if start == end => script.start(start),
            _ if is_on_wall(start) => {
                script.start(outside(rect.y1));
                [outside(start.y), start].into_iter().for_each(|to| line_to(script, to));
            }
            _ if start.y <= rect.y0 => {
                script.start(Point::new(start.x, rect.y0 - 1.0));
                line_to(script, start);
            }
            _ => script.start(start),
        }
        chain.iter().for_each(|edge| script.edge(*edge));
        if start != end && is_on_wall(end) {
            [outside(end.y), outside(rect.y1)].into_iter().for_each(|to| line_to(script, to));
        }
    }
}

/// Calls `emit` in order for the tiles of a block. The host makes the masks of a program at once.
#[inline]
pub fn cells(&TileBlock { tiles: ref grid, source, index }: &TileBlock, records: &mut Records, mut emit: impl Emit) {
    if grid.sweeps_in_shader || grid.is_empty() {
        return grid.for_each(|spot| emit(records, spot, TileCell::One(source, index)));
    }
    let [left, top, ..] = grid.pixels();
    let summed = Summed::new(&records.words, index, [left, top], [grid.columns.len(), grid.rows.len()]);
    summed.masks(&mut |[column, row], mask, values| {
        let cell = if mask.full == 0xffff {
            TileCell::Solid
        } else {
            TileCell::stored(records, mask, bytemuck::cast_slice(values), Some(index))
        };
        emit(records, Spot { row: grid.rows.start + row as i32, column: grid.columns.start + column as i32 }, cell);
    });
}
