//! Prepares a path or a glyph once, for all its draws.

use std::f64::consts::{FRAC_1_SQRT_2, PI};
use std::sync::OnceLock;

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape, Vec2};

use crate::base::runtime::{Stop, once, once_made};
use crate::base::tolerance::{MARGIN, SLIVER};
use crate::geometry::boolean::{Csg, Leaf, Outline, PLANE, Winding, boundary_edges, simplified};
use crate::geometry::curve::{Fit, bounding_box, stretches};
use crate::geometry::query::EdgeTree;
use crate::geometry::region::{FillRule, Prepared, SharedOutline, SharedOutlines};
use crate::geometry::trace::{Chain, Edges, Links, Paper, Pen, Script, path};

/// A longer path is left to the host.
const MOST_ELEMENTS: usize = 1024;
/// A path is examined at this size, in pixels, which is about the largest that it is drawn at.
pub(super) const SIZE: f64 = 128.0;
/// A flatter path is made square, so that f32 holds it along both axes.
const FLATTEST: f64 = 16.0;
/// The depth of a path is measured in so many cells along each side.
const CELLS: u32 = 24;

impl Prepared {
    /// `None` if the engines cannot share the path, or if the job was stopped.
    #[inline]
    pub fn outlines(&self, curves: &BezPath, rule: FillRule, stop: &Stop) -> Option<&SharedOutlines> {
        once(&self.0, || Some(prepared(curves, rule, stop)).filter(|_| stop.check().is_ok()).ok_or(())).ok()?.as_deref()
    }
}

impl SharedOutline {
    /// Of radius 1, for every ellipse.
    #[inline]
    pub fn circle() -> &'static Self {
        &Self::circles()[2]
    }

    /// The same as a contour that a pen draws along, to grow it or to shrink it.
    pub fn beside_circle(shrinks: bool) -> &'static [Self] {
        &Self::circles()[usize::from(shrinks)..][..1]
    }

    #[inline]
    fn circles() -> &'static [Self; 3] {
        static CIRCLES: OnceLock<[SharedOutline; 3]> = OnceLock::new();
        let make = |beside: Option<f64>| {
            let (mut words, frame, half) = (Vec::new(), Affine::IDENTITY, Vec2::splat(1.0));
            let (mut script, mut pen) = (Script::new(&mut words, Point::ZERO, true), Pen::new(frame, Links::default()));
            Links::ellipse(&mut pen, Point::ZERO, 1.0);
            let (mut chain, sense) = (pen.paper.links, beside.unwrap_or(1.0));
            if sense < 0.0 {
                chain.turn_round();
            }
            match beside {
                Some(_) => _ = script.beside(&chain),
                None => _ = Script::ellipse(&mut Pen::new(frame, script), Point::ZERO, 1.0),
            }
            Self { words, frame, half, radius: 1.0, start: Point::new(1.0, 0.0), sense, is_hollow: sense < 0.0 }
        };
        once_made(&CIRCLES, || [Some(1.0), Some(-1.0), None].map(make))
    }
}

impl SharedOutlines {
    /// Whether all of the path after `transform` is surely within a distance of its outline, as thin strokes of a letter are.
    pub fn is_within_reach(&self, transform: Affine, distance: f64) -> bool {
        let measure = || {
            let mut pen = Pen::new(
                Affine::scale(SIZE) * self.filled.frame.inverse(),
                Edges::new(Fit { tolerance: 1.0 / SIZE, ..Fit::new(PLANE) }, 0),
            );
            path(&mut pen, self.curves.iter(), &Stop::for_new_job()).ok()?;
            let Csg::Leaf(leaf) = pen.finish(Winding::Simple, false).ok()? else { return None };
            let chains = leaf.edges.chunk_by(|edge, next| edge.to == next.from).map(<[_]>::to_vec);
            let (tree, place) = (EdgeTree::of(Outline(chains.collect())), |cell| {
                ((f64::from(cell) + 0.5) / f64::from(CELLS) - 0.5) * SIZE
            });
            let depths = (0..CELLS * CELLS)
                .map(|cell| -tree.signed_distance(Point::new(place(cell % CELLS), place(cell / CELLS))));
            Some(depths.fold(0.0, f64::max) / SIZE + FRAC_1_SQRT_2 / f64::from(CELLS) + MARGIN)
        };
        let inradius = once_made(&self.inradius, || measure().unwrap_or(f64::INFINITY));
        inradius * stretches(transform * self.filled.frame).0 <= distance
    }

    /// The contours that a pen draws along to grow the path, or to shrink it. The path must be simple.
    #[inline]
    pub fn contours(&self, shrinks: bool) -> Option<&[SharedOutline]> {
        let make = || {
            subpaths(&self.curves)
                .filter(|own| own.bounding_box().area() > 0.0)
                .map(|own| self.contour(own, shrinks))
                .collect()
        };
        once_made(&self.beside[usize::from(shrinks)], make).as_deref()
    }

    fn contour(&self, elements: &[PathEl], shrinks: bool) -> Option<SharedOutline> {
        // A cusp is cut out at a size in pixels.
        let frame = self.filled.frame * Affine::scale(SIZE.recip());
        let mut own = frame.inverse() * BezPath::from_iter(elements.iter().copied().chain([PathEl::ClosePath]));
        let (mut pen, bounds) = (Pen::new(Affine::IDENTITY, Links::default()), own.bounding_box());
        own.apply_affine(Affine::translate(-bounds.center().to_vec2()));
        path(&mut pen, own.iter(), &Stop::for_new_job()).ok()?;
        let (mut chain, mut words, sense) = (pen.paper.links, Vec::new(), if shrinks { -1.0 } else { 1.0 });
        if self.filled.sense != sense {
            chain.turn_round();
        }
        chain.iter_mut().for_each(|link| link.scale(SIZE.recip()));
        let turned = Script::new(&mut words, Point::ZERO, true).beside(Some(&chain).filter(|chain| !chain.is_empty())?);
        let (half, is_hollow) = (bounds.size().to_vec2() / (2.0 * SIZE), own.area() * self.filled.sense * sense < 0.0);
        let frame = self.filled.frame * Affine::translate(bounds.center().to_vec2() / SIZE);
        // A loop that was too small to find would cost a whole turn.
        let is_sound = turned > if is_hollow { -3.0 * PI } else { PI };
        is_sound.then(|| SharedOutline {
            words,
            frame,
            half,
            radius: half.length(),
            start: chain[0].segment.from,
            sense,
            is_hollow,
        })
    }
}

fn subpaths(curves: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    curves.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

#[cold]
fn prepared(curves: &BezPath, rule: FillRule, stop: &Stop) -> Option<Box<SharedOutlines>> {
    let given = filled(curves, rule, stop)?;
    if given.is_simple || rule == FillRule::NonZero || subpaths(curves).count() == 1 {
        return Some(given);
    }
    let closed: Vec<BezPath> =
        subpaths(curves).map(|own| own.iter().copied().chain([PathEl::ClosePath]).collect()).collect();
    let turned = closed.iter().flat_map(|own| {
        let holds = |other: &&BezPath| {
            !std::ptr::eq(*other, own) && other.contains(own.elements()[0].end_point().unwrap_or_default())
        };
        let is_hole = closed.iter().filter(holds).count() % 2 == 1;
        if is_hole == (own.area() > 0.0) { own.reverse_subpaths() } else { own.clone() }
    });
    filled(&turned.collect(), rule, stop).filter(|turned| turned.is_simple).or(Some(given))
}

fn filled(curves: &BezPath, rule: FillRule, stop: &Stop) -> Option<Box<SharedOutlines>> {
    let bounds: Rect = Some(curves).filter(|curves| curves.elements().len() <= MOST_ELEMENTS)?.bounding_box();
    let [x, y] = [bounds.width(), bounds.height()];
    let [x, y] = if x.max(y) > FLATTEST * x.min(y) { [x, y] } else { [x.max(y); 2] };
    let frame = Affine::new([x, 0.0, 0.0, y, bounds.center().x, bounds.center().y]);
    let into = Some(frame.inverse()).filter(|into| into.is_finite() && into.determinant().is_normal())?;

    // At an odd angle, since a sweep does not see level edges.
    let mut pen = Pen::new(Affine::rotate(0.4) * Affine::scale(SIZE) * into, Edges::new(Fit::new(PLANE), 0));
    path(&mut pen, curves.iter(), stop).ok()?;
    let Csg::Leaf(mut leaf) = pen.finish(rule.into(), false).ok()? else { return None };
    let sense = -leaf.edges.iter().map(|edge| edge.area_right(0.0)).sum::<f64>().signum();
    let farthest =
        leaf.edges.iter().map(|edge| edge.from.to_vec2().length() + edge.curvature.abs() * edge.chord().hypot2() / 6.0);
    let radius = farthest.reduce(f64::max)? / SIZE + MARGIN;
    let is_simple = simplified(leaf.clone(), bounding_box(&leaf.edges), SLIVER, stop).ok()?.rule == Winding::Simple;
    if sense > 0.0 {
        leaf.reverse();
    }
    let negative = Csg::Leaf(Leaf { rule: Winding::Positive, ..leaf });
    let is_positive =
        is_simple || (rule == FillRule::NonZero && boundary_edges(negative, PLANE, SLIVER, stop).ok()?.is_empty());

    let mut words = Vec::new();
    let mut pen = Pen::new(into, Script::new(&mut words, Point::ZERO, true));
    path(&mut pen, curves.iter(), stop).ok()?;
    pen.close();
    let half = into.transform_rect_bbox(bounds).size().to_vec2() / 2.0;
    let filled = SharedOutline { words, frame, half, radius, start: Point::ZERO, sense, is_hollow: false };
    Some(Box::new(SharedOutlines {
        curves: curves.clone(),
        filled,
        is_simple,
        is_positive,
        beside: Default::default(),
        inradius: OnceLock::new(),
    }))
}
