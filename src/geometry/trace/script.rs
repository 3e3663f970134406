//! The paper of the engines, on which curves stay curves.

use kurbo::{Affine, Point, Rect, Vec2};

use super::chain::Link;
use super::pen::{Paper, Pen};
use crate::base::record::{Record, Word, edit, put, records};
use crate::base::tolerance::{CUSP, NUDGE, SHARED_JOIN};
use crate::geometry::curve::{
    NOWHERE, Parametric, Segment, Spline, greater, including, rim_matrix, similarity_scale, union,
};

/// In place of a curvature: no edge leads here.
pub const PEN_UP: f32 = 1e18;
/// Besides its equal steps, a curve is cut at each of up to so many points where x or y turns back.
pub const TURNS: u32 = 4;
/// A [`CurveRecord::share`] times a density is in units of 2 to the minus this many nodes.
pub const SHARE_BITS: u32 = 12;
const SHARE_UNITS: f32 = 16.0;
/// In a shared outline's pieces, what each radian counts for.
const SHARE_OF_TURNING: f64 = 0.4;

records! {
    /// A curve, which an engine makes several nodes of. If it has only one, it is an edge or the start of a contour.
    pub struct CurveRecord {
        pub end: [f32; 2],
        /// A curve's [weight](Spline::weight), an edge's curvature, or [`PEN_UP`].
        pub bend: f32,
        /// The nodes up to its end, but for those of `share`.
        pub nodes: u32,
        pub first_leg: [f32; 2],
        pub middle_leg: [f32; 2],
        pub last_leg: [f32; 2],
        /// 1 or -1 if it is moved along its normal to the rim of a pen, and else 0.
        pub side: f32,
        /// In a shared outline, the nodes up to its end that grow with a placing's [`density`].
        pub share: u32,
    }
}

impl CurveRecord {
    /// All the nodes up to its end.
    #[inline(always)]
    pub fn node_count(&self, density: u32) -> u64 {
        u64::from(self.nodes) + ((u64::from(self.share) * u64::from(density)) >> SHARE_BITS)
    }
}

/// For a shared outline that is stretched by these factors, and drawn along by a pen that takes so many
/// [`pieces_per_radian`].
#[inline]
pub fn density((most, least): (f64, f64), per_radian: f64) -> u32 {
    let beside = || greater((most * most / least).sqrt(), most / least * per_radian / SHARE_OF_TURNING);
    ((if per_radian > 0.0 { beside() } else { most.sqrt() }) as f32 * ((1 << SHARE_BITS) as f32 / SHARE_UNITS) + 1.0)
        as u32
}

/// What a pen adds to a curve's pieces, if it is round and has `radius` before `transform`, which does not enlarge it.
#[inline]
pub fn pieces_per_radian(radius: f64, transform: Affine) -> f64 {
    // The rim of a pen that is not round is itself a curve.
    radius.sqrt() * if similarity_scale(transform).is_some() { 1.0 } else { 4.0 }
}

/// [`rim_matrix`] for an engine.
#[inline]
pub fn pen_shape(radius: f64, transform: Affine) -> [f32; 3] {
    rim_matrix(radius, transform).map(|value| value as f32)
}

/// Writes [`CurveRecord`]s. Until there is a curve it writes only their first words, which are nodes.
pub struct Script<'a> {
    words: &'a mut Vec<Word>,
    written: Written,
    is_shared: bool,
    /// Where the contour starts in `words`, once it has curves.
    start: usize,
    share: u32,
    /// Whether any record has a side.
    has_sides: bool,
    /// The bounds of the curves that have parallels, which are all of one pen.
    beside: Rect,
    per_radian: Option<f64>,
    /// Of all points, which is NaN if one is.
    sum: Vec2,
}

#[derive(Clone, Copy)]
pub struct Written {
    pub origin: Vec2,
    /// The place of its first word.
    pub first: usize,
    pub nodes: u32,
    pub has_curves: bool,
    /// The [`pen_shape`] of its parallels.
    pub pen: [f32; 3],
    pub bounds: Rect,
}

#[inline(always)]
fn narrowed(vector: Vec2) -> [f32; 2] {
    [vector.x as f32, vector.y as f32]
}

impl<'a> Script<'a> {
    #[inline]
    pub fn new(words: &'a mut Vec<Word>, origin: Point, is_shared: bool) -> Self {
        let (origin, first) = (origin.to_vec2(), words.len());
        let written = Written { origin, first, nodes: 0, has_curves: is_shared, pen: [0.0; 3], bounds: NOWHERE };
        Self {
            words,
            written,
            is_shared,
            start: 0,
            share: 0,
            has_sides: false,
            beside: NOWHERE,
            per_radian: None,
            sum: Vec2::ZERO,
        }
    }

    #[inline(always)]
    pub fn finish(&mut self) -> Written {
        self.end_contour();
        let Written { pen, bounds, .. } = &mut self.written;
        if self.has_sides {
            *bounds = union(*bounds, self.beside.inflate(pen[0].abs().sqrt().into(), pen[2].abs().sqrt().into()));
        }
        bounds.x0 += 0.0 * (self.sum.x + self.sum.y);
        self.written
    }

    /// If it ends beside a curve, it starts with the same sum, which an engine then rounds alike.
    #[inline(always)]
    fn end_contour(&mut self) {
        if self.has_sides {
            let place = self.words.len() - CurveRecord::WORDS;
            let CurveRecord { end, last_leg, side, .. } = *edit(&mut self.words[place..]);
            let first: &mut CurveRecord = edit(&mut self.words[self.start..]);
            (first.end, first.last_leg, first.side) = (end, last_leg, side);
        }
    }

    #[inline(always)]
    fn point(&mut self, at: Point, bend: f32, last_leg: Vec2, side: f32) {
        let Written { origin, nodes, bounds, has_curves, .. } = &mut self.written;
        (*nodes, *bounds, self.sum) = (nodes.saturating_add(1), including(*bounds, at), self.sum + at.to_vec2());
        let end @ [x, y] = narrowed(at.to_vec2() - *origin);
        if *has_curves {
            let (nodes, share, last_leg) = (*nodes, self.share, narrowed(last_leg));
            put(self.words, CurveRecord { end, bend, nodes, last_leg, side, share, ..Default::default() });
        } else {
            self.words.push([x, y, bend, 0.0]);
        }
    }

    /// Makes records of the nodes so far.
    fn widen(&mut self) {
        let Written { first, nodes, .. } = self.written;
        self.words.resize(first + nodes as usize * CurveRecord::WORDS, [0.0; 4]);
        for node in (0..nodes).rev() {
            let [x, y, bend, _] = self.words[first + node as usize];
            *edit(&mut self.words[first + node as usize * CurveRecord::WORDS..]) =
                CurveRecord { end: [x, y], bend, nodes: node + 1, ..Default::default() };
        }
        self.written.has_curves = true;
    }

    /// `more` pieces grow with a shared outline's density, as the curve's own do.
    #[inline(always)]
    fn spline(&mut self, mut curve: Spline, turning: f64, more: f64, side: f32) {
        // No piece beside a curve turns by more than about a third of a radian.
        let (pieces, least) = (curve.pieces() + more as f32, 3.0 * turning as f32);
        let own = if self.is_shared {
            least - 2.0
        } else if least > pieces {
            least
        } else {
            pieces
        };
        if self.is_shared {
            self.share = self.share.saturating_add((pieces * SHARE_UNITS + 1.0) as u32);
        }
        if side != 0.0 && (curve.legs[0] == Vec2::ZERO || curve.legs[2] == Vec2::ZERO) {
            let [first, last] = curve.tangents().map(|tangent| tangent * (NUDGE * NUDGE.sqrt()));
            (curve.legs[0], curve.legs[2]) = (curve.legs[0] + first, curve.legs[2] + last);
        }
        self.record(curve, own as u32, side);
    }

    /// With so many more pieces than the least.
    #[inline(always)]
    fn record(&mut self, Spline { end, legs: [first, middle, last], weight }: Spline, more: u32, side: f32) {
        if !self.written.has_curves {
            self.widen();
        }
        let Written { nodes, origin, .. } = &mut self.written;
        *nodes = nodes.saturating_add(more.saturating_add(1 + TURNS));
        (self.has_sides, self.sum) = (self.has_sides | (side != 0.0), self.sum + end.to_vec2() + middle);
        let (first_leg, middle_leg, last_leg) = (narrowed(first), narrowed(middle), narrowed(last));
        let (end, bend, nodes, share) = (narrowed(end.to_vec2() - *origin), weight as f32, *nodes, self.share);
        put(self.words, CurveRecord { end, bend, nodes, first_leg, middle_leg, last_leg, side, share });
    }

    /// Notes that a pen goes within some bounds. Returns its [`pieces_per_radian`].
    #[inline(always)]
    fn use_pen(&mut self, bounds: Rect, radius: f64, transform: Affine) -> f64 {
        self.beside = union(self.beside, bounds);
        *self.per_radian.get_or_insert_with(|| {
            self.written.pen = pen_shape(radius, transform);
            pieces_per_radian(radius, transform)
        })
    }

    /// Writes a closed chain for a round pen of any size to draw beside, and returns how far its tangent turns in all.
    ///
    /// Each corner is a curve of no size. On its inner side the pen goes backward, which keeps the winding number at
    /// the count of separate stretches of the chain that the pen can touch from a point.
    pub fn beside(&mut self, chain: &[Link]) -> f64 {
        let (angle, mut turned) = (|a: Vec2, b: Vec2| a.cross(b).atan2(a.dot(b)), 0.0);
        self.start(chain[0].segment.from);
        for (link, next) in chain.iter().zip(chain.iter().cycle().skip(1)) {
            let (end, [first, a], b) = (link.segment.to, link.tangents, next.tangents[0]);
            match link.spline() {
                Some((curve, turning)) => self.spline(curve, turning, SHARE_OF_TURNING * turning, 1.0),
                None => self.point(end, 0.0, a, 1.0),
            }
            // At a cusp, rounding decides the sign of the turn. Going round does no harm on either side.
            let sense = if a.cross(b) >= -CUSP { 1.0 } else { -1.0 };
            let turn = if a.dot(b) < 0.0 { angle(a, b).abs() * sense } else { angle(a, b) };
            if turn.abs() > SHARED_JOIN {
                self.spline(corner(end, [a, b], sense), 0.0, SHARE_OF_TURNING * turn.abs(), 1.0);
            }
            turned += angle(first, a) + turn;
        }
        self.has_sides = true;
        self.end_contour();
        turned
    }
}

impl Paper for Script<'_> {
    const TAKES_PARALLELS: bool = true;

    #[inline(always)]
    fn start(&mut self, at: Point) {
        self.end_contour();
        let Written { first, nodes, has_curves, .. } = self.written;
        self.start = if has_curves { self.words.len() } else { first + nodes as usize * CurveRecord::WORDS };
        self.point(at, PEN_UP, Vec2::ZERO, 0.0);
    }

    #[inline(always)]
    fn edge(&mut self, edge: Segment) {
        self.point(edge.to, edge.curvature as f32, Vec2::ZERO, 0.0);
    }

    #[inline(always)]
    fn curve(pen: &mut Pen<Self>, curve: &impl Parametric, end: Point) {
        let curve = Spline { end, ..curve.spline() };
        pen.paper.written.bounds = union(pen.paper.written.bounds, curve.bounds());
        pen.paper.spline(curve, 0.0, 0.0, 0.0);
    }

    #[inline(always)]
    fn parallel(&mut self, curve: Spline, turning: f64, distance: f64, transform: Affine, _: [Point; 2]) {
        let more = turning * self.use_pen(curve.bounds(), distance.abs(), transform);
        self.spline(curve, turning, more, 1f32.copysign(distance as f32));
    }

    #[inline(always)]
    fn join(&mut self, vertex: Point, tangents @ [before, after]: [Vec2; 2], radius: f64, transform: Affine) -> bool {
        let corner = corner(vertex, tangents, 1.0).mapped(transform);
        let per_radian = self.use_pen(including(NOWHERE, corner.end), radius, transform);
        // It turns by at most π/2 times this, and not evenly.
        self.record(corner, (2.0 * (before - after).hypot2().sqrt() * greater(per_radian, 3.0)) as u32, 1.0);
        true
    }
}

/// A curve of no size whose tangent turns from one to another, with a `sense`.
#[inline(always)]
fn corner(end: Point, [before, after]: [Vec2; 2], sense: f64) -> Spline {
    // At a cusp it can be well over a half turn.
    let ahead = (before - after).turn_90() * sense;
    let middle = if before.dot(after) < 0.0 { ahead * 0.6 } else { (before + after) * 0.5 + ahead * 0.25 };
    Spline { end, legs: [before * NUDGE, middle * NUDGE, after * NUDGE], weight: 1.0 }
}
