//! Segments are checked against the formulas of a circle. Regions are checked at random points, against what their
//! definitions say of those points.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use kurbo::{Affine, BezPath, CubicBez, Line, ParamCurveNearest, Point, Rect, Shape, Vec2};

use super::boolean::{plain_boundary, sweep};
use super::curve::Fit;
use super::region::{Boolean, Cap, Centerline, Corners, Figure, FillRule, Geometry, Join, RoundedBox, StrokeStyle};
use super::trace::polyline;
use crate::base::runtime::Stop;
use crate::base::tolerance::SLIVER;

use super::*;

const VIEW: Rect = Rect::new(0.0, 0.0, 32.0, 32.0);

fn arc(centre: Point, radius: f64, start: f64, sweep: f64) -> Segment {
    let [from, to] = [start, start + sweep].map(|angle| centre + Vec2::from_angle(angle) * radius);
    Segment { from, to, curvature: sweep.signum() / radius }
}

#[test]
fn the_bulge_is_the_area_of_a_circular_segment() {
    for sweep in [1e-3, 0.1, 0.7, FRAC_PI_2, -FRAC_PI_2] {
        let expected = 4.5 * (sweep - sweep.sin());
        assert!((arc(Point::ZERO, 3.0, 0.4, sweep).bulge() / expected - 1.0).abs() < 3e-5, "{sweep}");
    }
}

#[test]
fn an_arc_is_cut_into_monotone_edges_on_its_circle() {
    let centre = Point::new(5.0, -2.0);
    for (start, sweep) in
        (0..48).flat_map(|step| [-1.5, 0.3, FRAC_PI_2].map(|sweep| (f64::from(step) * PI / 24.0, sweep)))
    {
        let whole = arc(centre, 7.0, start, sweep);
        let mut at = whole.from;
        whole.for_each_edge(|edge| {
            assert_eq!(std::mem::replace(&mut at, edge.to), edge.from);
            let [first, last] = [edge.from, edge.to].map(|end| end - centre);
            assert!(first.x * last.x > -1e-6 && first.y * last.y > -1e-6, "{edge:?} leaves its quadrant");
            let y = 0.3 * edge.from.y + 0.7 * edge.to.y;
            assert!((Point::new(edge.x_at(y), y).distance(centre) - 7.0).abs() < 1e-9);
        });
        assert_eq!(at, whole.to);
    }
}

#[test]
fn circles_and_lines_cross_where_they_should() {
    let (first, second) = (arc(Point::ZERO, 5.0, 0.1, 1.0), arc(Point::new(6.0, 0.0), 5.0, 2.0, 1.0));
    let upright = Segment::line(Point::new(3.0, 9.0), Point::new(3.0, 1.0));
    for found in [first.crossings(&second), first.crossings(&upright), upright.crossings(&second)] {
        for expected in [Point::new(3.0, 4.0), Point::new(3.0, -4.0)] {
            assert!(found.iter().any(|point| point.distance(expected) < 1e-9), "{found:?}");
        }
    }
}

#[test]
fn fitted_arcs_join_up_and_stay_near_their_curve() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let [a, b, c, d] = [(); 4].map(|()| Point::new(400.0 * rng.f64(), 400.0 * rng.f64()));
        let (curve, mut arcs, mut at) = (CubicBez::new(a, b, c, d), Vec::new(), a);
        Fit { tolerance: 1e-3, view: PLANE, lever: 0.0, ..Fit::new(PLANE) }.add(&curve, &mut arcs);
        for arc in &arcs {
            assert!(std::mem::replace(&mut at, arc.to).distance(arc.from) < 1e-9);
            let half_angle = (0.5 * arc.curvature * arc.chord().hypot()).asin();
            let middle = arc.from.midpoint(arc.to) - arc.chord().turn_90() * (0.5 * (half_angle / 2.0).tan());
            // Stretches of less than a pixel may stray farther, to both sides.
            let bound = 1.2e-3 / (0.7 * arc.chord().hypot()).min(1.0);
            assert!(curve.nearest(middle, 1e-9).distance_sq.sqrt() < bound, "seed {seed}");
        }
        assert!(at.distance(d) < 1e-9);
    }
}

/// Even seeds give whole numbers, so that edges coincide and touch.
struct Dice(Rng, bool);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed), seed.is_multiple_of(2))
    }

    fn number(&mut self, limit: f64) -> f64 {
        let number = limit * self.0.f64();
        if self.1 { 4.0 * (number / 4.0).round() } else { number }
    }

    fn points(&mut self) -> Vec<[f64; 2]> {
        (0..self.0.usize(3..9)).map(|_| [self.number(40.0) - 4.0, self.number(40.0) - 4.0]).collect()
    }

    fn tree<'a>(&mut self, depth: u32, polygon: &'a [[f64; 2]]) -> Geometry<'a> {
        if depth > 0 && self.0.u8(..4) > 0 {
            let operation = [Boolean::Union, Boolean::Intersect, Boolean::Subtract, Boolean::Xor][self.0.usize(..4)];
            return Geometry::Boolean(operation, (0..self.0.u8(2..5)).map(|_| self.tree(depth - 1, polygon)).collect());
        }
        let place =
            Affine::translate((self.number(32.0), self.number(32.0))) * Affine::rotate(self.number(8.0) * TAU / 16.0);
        let [a, b] = [(); 2].map(|()| 4.0 + self.number(12.0));
        match self.0.u8(..4) {
            0 => Geometry::Leaf(Figure::Polygon(polygon, FillRule::NonZero), Affine::IDENTITY),
            1 => Geometry::Leaf(Figure::Box(RoundedBox::disc(a)), place),
            _ => Geometry::Leaf(Figure::Box(RoundedBox::new(Rect::new(-a, -b, a, b), self.number(6.0))), place),
        }
    }
}

fn ring(points: &[[f64; 2]]) -> impl Iterator<Item = Line> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| Line::new((a[0], a[1]), (b[0], b[1])))
}

fn distance(lines: impl Iterator<Item = Line>, point: Point) -> f64 {
    lines.map(|line| line.nearest(point, 0.0).distance_sq).fold(f64::INFINITY, f64::min).sqrt()
}

fn contains(geometry: &Geometry, point: Point) -> bool {
    match geometry {
        Geometry::Leaf(Figure::Box(shape), place) => shape.signed_distance(place.inverse() * point) < 0.0,
        Geometry::Leaf(Figure::Polygon(points, _), _) => {
            BezPath::from_path_segments(ring(points).map(Into::into)).contains(point)
        }
        Geometry::Boolean(operation, operands) => {
            let inside: Vec<_> = operands.iter().map(|operand| contains(operand, point)).collect();
            let count = inside.iter().filter(|&&inside| inside).count();
            match operation {
                Boolean::Union => count > 0,
                Boolean::Intersect => count == inside.len(),
                Boolean::Subtract => inside[0] && count == 1,
                Boolean::Xor => count % 2 == 1,
            }
        }
        _ => unreachable!("the tests make no other kind"),
    }
}

fn region(geometry: &Geometry) -> Csg {
    Builder::new(VIEW, &PathCache::default(), &Stop::for_new_job()).region(geometry, Affine::IDENTITY).unwrap()
}

fn random_points(seed: u64) -> impl Iterator<Item = Point> {
    let mut rng = Rng::with_seed(seed);
    (0..200).map(move |_| Point::new(32.0 * rng.f64(), 32.0 * rng.f64()))
}

fn winding(edges: &[Segment], point: Point) -> i32 {
    let is_left = |edge: &&Segment| (edge.from.y < point.y) != (edge.to.y < point.y) && edge.x_at(point.y) < point.x;
    edges.iter().filter(is_left).map(winding_step).sum()
}

/// Checks that the boundary winds once round just the points that `expected` picks. Returns how many it picked.
fn check(geometry: &Geometry, seed: u64, expected: impl Fn(Point) -> bool) -> usize {
    let (csg, stop) = (region(geometry), Stop::for_new_job());
    let whole = Cell::clip(&csg, csg.bounds().1, VIEW);
    let mut parts = Vec::new();
    for Cell { rect, csg } in Cell::split(&whole.csg, VIEW, ([Axis::X, Axis::Y][seed as usize / 2 % 2], 16.0)) {
        sweep(&csg, rect, SLIVER, &stop, &mut |rect, boundary| parts.push((rect, boundary))).unwrap();
    }
    let is_inside = |&point: &Point| {
        let (_, boundary) = parts.iter().find(|(rect, _)| rect.contains(point)).unwrap();
        let down_the_wall: i32 = boundary.walls[0].iter().filter(|step| step.0 < point.y).map(|step| step.1).sum();
        let winding = down_the_wall + winding(&boundary.edges, point);
        assert_eq!(winding, i32::from(expected(point)), "seed {seed}, at {point}");
        winding == 1
    };
    random_points(seed).filter(is_inside).count()
}

#[test]
fn a_tree_holds_the_points_that_its_booleans_say() {
    let inside = (0..1000).map(|seed| {
        let mut dice = Dice::new(seed);
        let polygon = dice.points();
        let tree = dice.tree(3, &polygon);
        check(&tree, seed, |point| contains(&tree, point))
    });
    assert!(inside.sum::<usize>() > 20_000);
}

#[test]
fn an_arrangement_agrees_with_the_booleans_or_declines() {
    let mut taken = [0; 2];
    for seed in 0..4000 {
        let mut dice = Dice::new(seed);
        let polygon = dice.points();
        let tree = dice.tree(2, &polygon);
        let Some(edges) = plain_boundary(&region(&tree), SLIVER) else { continue };
        taken[usize::from(dice.1)] += 1;
        for point in random_points(seed) {
            assert_eq!(winding(&edges, point), i32::from(contains(&tree, point)), "seed {seed}, at {point}");
        }
    }
    assert!(taken.iter().all(|&count| count > 300), "{taken:?}");
}

#[test]
fn a_smooth_boolean_holds_the_points_that_its_formula_says() {
    let mut inside = 0;
    for seed in 0..600 {
        let mut dice = Dice::new(seed);
        let polygon = [[2.0, 3.0], [30.0, 9.0], [14.0, 14.0], [9.0, 29.0]];
        let (operands, radius) = ([(); 2].map(|()| dice.tree(0, &polygon)), 0.5 + dice.number(16.0));
        // The signs that make each operation a union.
        let (operation, signs) =
            [(Boolean::Union, [1.0, 1.0]), (Boolean::Subtract, [-1.0, 1.0]), (Boolean::Intersect, [-1.0, -1.0])]
                [seed as usize % 3];
        let csg = region(&Geometry::smooth(operation, operands.clone(), radius, Affine::IDENTITY));
        let edges = boundary_edges(csg, VIEW, SLIVER, &Stop::for_new_job()).unwrap();
        for point in random_points(seed) {
            let [a, b] = [0, 1].map(|side| match &operands[side] {
                Geometry::Leaf(Figure::Box(shape), place) => {
                    signs[side] * shape.signed_distance(place.inverse() * point)
                }
                other => {
                    signs[side] * distance(ring(&polygon), point) * if contains(other, point) { -1.0 } else { 1.0 }
                }
            });
            let value = signs[0] * (a.min(b) - (radius - (a - b).abs()).max(0.0).powi(2) / (4.0 * radius));
            if value.abs() > 0.002 {
                assert_eq!(winding(&edges, point), i32::from(value < 0.0), "seed {seed}, at {point}");
                inside += usize::from(value < 0.0);
            }
        }
    }
    assert!(inside > 20_000, "{inside}");
}

#[test]
fn moments_give_the_area_and_centroid_of_a_sector() {
    let (centre, radius, start) = (Point::new(40.0, -7.0), 9.0, 0.3);
    for sweep in [0.01, 0.06, 0.07, 0.5, 1.5] {
        let (rim, mut moments) = (arc(centre, radius, start, sweep), Moments::default());
        for side in [Segment::line(centre, rim.from), rim, Segment::line(rim.to, centre)] {
            side.for_each_edge(|edge| moments.add(&edge, 0.0));
        }
        let reach = 4.0 * radius * (sweep / 2.0).sin() / (3.0 * sweep);
        assert!((moments.area() - radius * radius * sweep / 2.0).abs() < 1e-9, "{sweep}");
        let centroid = centre + Vec2::from_angle(start + sweep / 2.0) * reach;
        assert!(moments.centroid().unwrap().distance(centroid) < 1e-8, "{sweep}");
    }
}

#[test]
fn a_long_operand_cuts_a_small_one_as_a_whole() {
    let inside = (0..300).map(|seed| {
        let mut dice = Dice::new(seed);
        let points: Vec<_> =
            (0..50).flat_map(|_| dice.points()).map(|point| point.map(|at| 9.0 * at - 150.0)).collect();
        let centre = Affine::translate((dice.number(32.0), dice.number(32.0)));
        let small = Geometry::Leaf(Figure::Box(RoundedBox::disc(6.0)), centre);
        let long = Geometry::Leaf(Figure::Polygon(&points, FillRule::NonZero), Affine::IDENTITY);
        let tree = Geometry::Boolean([Boolean::Intersect, Boolean::Subtract][seed as usize / 2 % 2], vec![small, long]);
        check(&tree, seed, |point| contains(&tree, point))
    });
    assert!(inside.sum::<usize>() > 1000);
}

#[test]
fn a_round_stroke_holds_the_points_near_its_line() {
    let inside = (0..1000).map(|seed| {
        let mut dice = Dice::new(seed);
        let (points, width, closed) = (dice.points(), 1.0 + dice.number(16.0), seed % 3 == 0);
        let style = StrokeStyle {
            has_pieces: false,
            ends: [None; 2],
            width,
            cap: Cap::Round,
            join: Join::Round,
            closed,
            miter_limit: 4.0,
            dash: &[],
            dash_offset: 0.0,
        };
        let stroke = Geometry::Leaf(Figure::Stroke(Centerline::Points(&points), style), Affine::IDENTITY);
        check(&stroke, seed, |point| {
            distance(ring(&points).take(points.len() - usize::from(!closed)), point) < width / 2.0
        })
    });
    assert!(inside.sum::<usize>() > 20_000);
}

#[test]
fn close_points_become_few_arcs_that_pass_them_all() {
    let place = |t: f64| Point::new(200.0 * (3.0 * t).sin() + 30.0 * (11.0 * t).cos(), 150.0 * (2.0 * t).cos());
    let points: Vec<_> = (0..100_000).map(|step| place(f64::from(step) * 2e-5)).collect();
    let (mut at, mut count) = (0, 0);
    polyline::simplify(&points, 1.0, 4e-5, |arc| {
        assert_eq!(arc.from, points[at]);
        let chord = arc.chord();
        let depth = (arc.curvature.powi(-2) - chord.hypot2() / 4.0).sqrt().copysign(arc.curvature);
        let centre = arc.from.midpoint(arc.to) + chord.turn_90().normalize() * depth;
        while points[at] != arc.to {
            assert!(points[at] == arc.from || (points[at].distance(centre) - arc.curvature.abs().recip()).abs() < 4e-5);
            at += 1;
        }
        count += 1;
    });
    assert_eq!(at, points.len() - 1);
    assert!(count < 5000, "{count}");
}

#[test]
fn an_offset_holds_the_points_within_its_distance() {
    let inside = (0..1000).map(|seed| {
        let mut dice = Dice::new(seed);
        // Round a centre in order, so that all of the ring is boundary.
        let (count, roughness) = [(8, 12.0), (40, 12.0), (40, 0.1)][seed as usize % 3];
        let spoke = |step| Vec2::from_angle(f64::from(step) * TAU / f64::from(count)) * (4.0 + dice.number(roughness));
        let points: Vec<_> = (0..count).map(spoke).map(|spoke| [16.0 + spoke.x, 16.0 + spoke.y]).collect();
        let (polygon, reach) =
            (Geometry::Leaf(Figure::Polygon(&points, FillRule::NonZero), Affine::IDENTITY), dice.number(14.0) - 6.0);
        check(&polygon.clone().offset(None, reach, Corners::ROUND, Affine::IDENTITY), seed, |point| {
            distance(ring(&points), point) * if contains(&polygon, point) { -1.0 } else { 1.0 } < reach
        })
    });
    assert!(inside.sum::<usize>() > 20_000);
}

#[test]
fn a_line_that_doubles_back_stays_near_itself() {
    let points = [
        [54.0, -3.552_713_678_800_499_4e-15],
        [16.0, -3.552_713_678_800_498_6e-15],
        [39.5, -3.552_713_678_800_499e-15],
    ];
    let style = StrokeStyle {
        has_pieces: false,
        ends: [None; 2],
        width: 0.125,
        cap: Cap::Butt,
        join: Join::Miter,
        closed: false,
        miter_limit: 4.0,
        dash: &[],
        dash_offset: 0.0,
    };
    let stroke = Geometry::Leaf(Figure::Stroke(Centerline::Points(&points), style), Affine::IDENTITY);
    let (paths, stop) = (PathCache::default(), Stop::for_new_job());
    for scale in (1..200).map(|step| Affine::scale(f64::from(step) / 100.0)) {
        let (bounds, _) = Builder::new(VIEW, &paths, &stop).region(&stroke, scale).unwrap().bounds();
        assert!(scale.transform_rect_bbox(Rect::new(15.9, -0.1, 54.1, 0.1)).contains_rect(bounds), "{bounds:?}");
    }
}
