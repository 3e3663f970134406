//! A glyph as edges, at each half octave of size. The fits stay with the glyph, for all later jobs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use kurbo::Point;

use crate::base::runtime::unique_id;
use crate::base::tolerance::ROUNDING;
use crate::geometry::curve::{Segment, bounding_box};

/// The em of the smallest fit, in pixels, and how many sizes there are.
const SMALLEST_EM: f64 = 8.0;
const SIZES: usize = 11;
/// The fits of all glyphs together keep up to this much. Further ones last for one job.
const MAX_KEPT_BYTES: usize = 80 << 20;
/// A larger glyph, in the pixels of its fit, loses precision in f32.
pub const LARGEST_GLYPH: f64 = 160.0;
const LONGEST_PIECE: f64 = 0.98;

static KEPT_BYTES: AtomicUsize = AtomicUsize::new(0);

/// One of the sizes at which glyphs are fitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FitSize(usize);

impl FitSize {
    /// The least that serves for an em of so many pixels. A larger glyph is fitted as any path is.
    #[inline]
    pub fn at_least(em: f64) -> Option<Self> {
        let size = (2.0 * (em / SMALLEST_EM).log2() - ROUNDING).ceil().max(0.0);
        (em.is_normal() && size < SIZES as f64).then_some(Self(size as usize))
    }

    /// In pixels.
    #[inline]
    pub fn em(self) -> f64 {
        SMALLEST_EM * f64::from(1 << (self.0 / 2)) * if self.0 % 2 == 1 { std::f64::consts::SQRT_2 } else { 1.0 }
    }
}

/// A glyph at one [`FitSize`].
#[derive(Debug)]
pub struct GlyphFit {
    pub id: u64,
    /// They wind once round the glyph, even if its contours overlap.
    pub edges: Vec<Segment>,
    /// The same for the engines, from the middle of its bounding box, in pieces that are shorter than a pixel. Each is
    /// (x, y, curvature, 1) if it ends a piece that starts at the point before, and else (x, y, 0, 0). Such points fill
    /// the list up to a multiple of 16.
    pub points: Vec<[f32; 4]>,
}

impl GlyphFit {
    pub fn new(edges: Vec<Segment>, centre: Point) -> Self {
        let word = |point: Point, curvature: f64, ends| {
            [point.x - centre.x, point.y - centre.y, curvature, ends].map(|value| value as f32)
        };
        let mut points = Vec::new();
        // The engines take no larger glyph as points.
        if bounding_box(&edges).size().max_side() <= 2.0 * LARGEST_GLYPH {
            for chain in edges.chunk_by(|edge, next| edge.to == next.from) {
                points.push(word(chain[0].from, 0.0, 0.0));
                chain.iter().for_each(|edge| shorten(*edge, &mut |to| points.push(word(to, edge.curvature, 1.0))));
            }
        }
        points.resize(points.len().next_multiple_of(16), [0.0; 4]);
        Self { id: unique_id(), edges, points }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.edges[..]) + size_of_val(&self.points[..])
    }
}

/// Calls `emit` with the end of each piece of an edge.
fn shorten(edge: Segment, emit: &mut dyn FnMut(Point)) {
    let (chord, length) = (edge.chord(), edge.chord().length());
    if edge.curvature == 0.0 || length <= LONGEST_PIECE {
        let pieces = (length / LONGEST_PIECE).ceil();
        (1..pieces as u32).for_each(|piece| emit(edge.from + chord * (f64::from(piece) / pieces)));
        return emit(edge.to);
    }
    let sine = 0.5 * edge.curvature * length;
    let middle =
        edge.from.midpoint(edge.to) - chord.turn_90() * (0.5 * sine / (1.0 + (1.0 - sine * sine).max(0.0).sqrt()));
    shorten(Segment { to: middle, ..edge }, emit);
    shorten(Segment { from: middle, ..edge }, emit);
}

#[derive(Debug, Default)]
pub struct GlyphFits([OnceLock<Arc<GlyphFit>>; SIZES]);

impl GlyphFits {
    #[inline]
    pub fn get(&self, size: FitSize) -> Option<&Arc<GlyphFit>> {
        self.0[size.0].get()
    }

    /// Keeps a fit, if there is room.
    pub fn offer(&self, size: FitSize, fit: &Arc<GlyphFit>) {
        let has_room = KEPT_BYTES.load(Ordering::Relaxed) + fit.bytes() <= MAX_KEPT_BYTES;
        if has_room && self.0[size.0].set(fit.clone()).is_ok() {
            KEPT_BYTES.fetch_add(fit.bytes(), Ordering::Relaxed);
        }
    }
}

impl Drop for GlyphFits {
    fn drop(&mut self) {
        KEPT_BYTES.fetch_sub(self.0.iter().filter_map(|fit| Some(fit.get()?.bytes())).sum(), Ordering::Relaxed);
    }
}
