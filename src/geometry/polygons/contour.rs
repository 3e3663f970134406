//! Closed polygons.

use kurbo::{Affine, Point, Rect, Vec2};

/// A closed polygon whose last point joins its first. Its area is positive round a region and
/// negative round a hole.
pub type Contour = Vec<Point>;

/// The contours of one region.
#[derive(Debug, Clone, Default)]
pub struct Outline(pub Vec<Contour>);

impl Outline {
    pub fn edges(&self) -> impl Iterator<Item = (Point, Point)> + '_ {
        self.0.iter().flat_map(|contour| edges(contour))
    }

    pub fn vertex_count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.0.iter().map(|contour| bounds(contour)).reduce(|a, b| a.union(b))
    }

    pub fn area(&self) -> f64 {
        self.0.iter().fold(0.0, |area, contour| area + signed_area(contour))
    }

    pub fn perimeter(&self) -> f64 {
        self.0.iter().map(|contour| perimeter(contour)).sum()
    }

    /// NaN if there is no area.
    pub fn centroid(&self) -> Point {
        let origin = self.edges().next().unwrap_or_default().0;
        let moments = self.edges().map(|(a, b)| ((a - origin) + (b - origin)) * (a - origin).cross(b - origin));
        origin + moments.sum::<Vec2>() / (6.0 * self.area())
    }

    /// The vertices where the outline turns so far that the cosine is below `-cosine`.
    pub fn sharp_vertices(&self, cosine: f64) -> impl Iterator<Item = Point> + '_ {
        self.0.iter().flat_map(move |contour| {
            let following = edges(contour).skip(1).chain(edges(contour).take(1));
            edges(contour).zip(following).filter_map(move |((a, b), (_, c))| {
                let along = (b - a).dot(c - b);
                (along < 0.0 && along * along > cosine * cosine * (b - a).hypot2() * (c - b).hypot2()).then_some(b)
            })
        })
    }

    pub fn transformed(mut self, transform: Affine) -> Self {
        for contour in &mut self.0 {
            contour.iter_mut().for_each(|point| *point = transform * *point);
            if transform.determinant() < 0.0 {
                contour.reverse();
            }
        }
        self
    }

    /// Cuts out a region that lies wholly inside this one.
    pub fn with_hole(mut self, hole: Self) -> Self {
        self.0.extend(hole.0.into_iter().map(|contour| contour.into_iter().rev().collect()));
        self
    }

    /// The same region within `rect`, and nothing outside it.
    pub fn clipped(self, rect: Rect) -> Self {
        let clipped = self.0.into_iter().map(|contour| clip(contour, rect));
        Self(clipped.filter(|contour| contour.len() >= 3).collect())
    }
}

pub fn edges(contour: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    contour.iter().copied().zip(contour.iter().skip(1).chain(contour.first()).copied())
}

pub fn bounds(contour: &[Point]) -> Rect {
    let nothing = Rect::new(f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY);
    // Unlike `f64::min` and `max`, these are one instruction each.
    let (low, high) = (|a, b| if a < b { a } else { b }, |a, b| if a > b { a } else { b });
    contour.iter().fold(nothing, |r, p| Rect::new(low(p.x, r.x0), low(p.y, r.y0), high(p.x, r.x1), high(p.y, r.y1)))
}

pub fn perimeter(contour: &[Point]) -> f64 {
    edges(contour).map(|(a, b)| a.distance(b)).sum()
}

pub fn signed_area(contour: &[Point]) -> f64 {
    edges(contour).map(|(a, b)| (a - contour[0]).cross(b - contour[0])).sum::<f64>() / 2.0
}

/// Douglas and Peucker's simplification of a closed contour, to at least three points.
pub fn simplified(contour: &[Point], tolerance: f64) -> Contour {
    let (mut kept, mut start, mut ends) = (Vec::new(), 0, vec![contour.len()]);
    while let Some(&end) = ends.last() {
        let (from, chord) = (contour[start], contour[end % contour.len()] - contour[start]);
        let per_length2 = chord.hypot2().max(f64::MIN_POSITIVE).recip();
        let stray = |step: Vec2| (step - chord * (step.dot(chord) * per_length2).clamp(0.0, 1.0)).hypot2();
        let strays = (start + 1..end).map(|at| (stray(contour[at] - from), at));
        match strays.reduce(|a, b| if b.0 > a.0 { b } else { a }) {
            Some((distance2, at)) if distance2 > tolerance * tolerance => ends.push(at),
            _ => {
                kept.push(contour[std::mem::replace(&mut start, end)]);
                ends.pop();
            }
        }
    }
    if kept.len() >= 3 { kept } else { contour.to_vec() }
}

/// Sutherland and Hodgman's clipping, which keeps the winding number of every point in `rect`.
fn clip(contour: Contour, rect: Rect) -> Contour {
    let own = bounds(&contour);
    if rect.contains_rect(own) {
        return contour;
    }
    if !rect.overlaps(own) {
        return Vec::new();
    }
    let swapped = |contour: Contour| contour.into_iter().map(|p| Point::new(p.y, p.x)).collect::<Contour>();
    let between = |contour: Contour, low, high| cut(&cut(&contour, low, 1.0), high, -1.0);
    swapped(between(swapped(between(contour, rect.x0, rect.x1)), rect.y0, rect.y1))
}

/// Keeps the side of the vertical line at `x` toward which `side` points.
fn cut(contour: &[Point], x: f64, side: f64) -> Contour {
    let inside = |point: Point| (point.x - x) * side >= 0.0;
    let mut kept = Vec::new();
    for (a, b) in edges(contour) {
        if inside(a) {
            kept.push(a);
        }
        if inside(a) != inside(b) {
            // From the nearer end: that is precise, and the same for an edge that two shapes share.
            let (near, far) = if ((a.x - x).abs(), a.x) < ((b.x - x).abs(), b.x) { (a, b) } else { (b, a) };
            kept.push(Point::new(x, near.y + (x - near.x) / (far.x - near.x) * (far.y - near.y)));
        }
    }
    kept
}

/// Andrew's monotone chain.
pub fn convex_hull(mut points: Vec<Point>) -> Contour {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).cross(point - b) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
