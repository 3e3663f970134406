//! Gathers the rings, lines and points of map features into one array of shapes, with an element for each feature.

use kurbo::{BezPath, Point};

use super::kind::{Kind, StrokeLine};
use super::points::Points;
use super::{Operands, Shape};
use crate::base::array::{Array, Dims};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::missing::is_missing;
use crate::base::rule::Rule;
use crate::base::runtime::{Stop, reserved_vec, threads};
use crate::geometry::{Boolean, Cap, FillRule, Join, is_gap, signed_area, valid};

/// So many go to a thread at a time.
const FEATURES_AT_ONCE: usize = 64;

/// What a run of points is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FeaturePart {
    /// The outer ring of a polygon.
    Shell,
    Hole,
    Line,
    /// Each on its own.
    Points,
}

/// Turns a ring so that shells wind positively and holes negatively. The nonzero rule then gives their polygon.
fn wind(part: FeaturePart, ring: &mut [Point]) {
    if (signed_area(ring) < 0.0) == (part == FeaturePart::Shell) {
        ring.reverse();
    }
}

/// One list of points for each feature, with a NaN between its runs.
#[derive(Default)]
struct Lists {
    values: Vec<[f64; 2]>,
    starts: Vec<usize>,
    /// Room that is taken with the first run, since growing may copy the values and leave the old ones resident.
    expected: usize,
}

impl Lists {
    fn add(&mut self, feature: usize, run: &[Point]) -> Result<()> {
        if self.starts.is_empty() {
            self.values = reserved_vec("the geometries", self.expected.min(limits::ELEMENTS))?;
        }
        if self.values.len() + run.len() >= limits::ELEMENTS {
            refuse!("objects has more points than the limit of {}", limits::ELEMENTS);
        }
        if self.starts.len() > feature {
            self.values.push([f64::NAN; 2]);
        }
        self.starts.resize(feature + 1, self.values.len());
        self.values.extend(run.iter().map(|point| [point.x, point.y]));
        Ok(())
    }

    /// `None` if no feature has any.
    fn finish(mut self, lists: &Dims) -> Option<Points> {
        self.starts.resize(lists.count() + 1, self.values.len());
        self.values.shrink_to_fit();
        let length = self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().filter(|&length| length > 0)?;
        Some(Points { lists: lists.clone(), length, values: self.values, starts: Some(self.starts) })
    }
}

pub struct Features {
    dims: Dims,
    rings: Lists,
    lines: Lists,
    dots: Lists,
    /// Where each hole starts among the values of `rings`.
    holes: Vec<usize>,
}

impl Features {
    /// `expected` is the number of points of all features, or 0 if that is not known.
    pub fn new(dims: Dims, expected: usize) -> Self {
        let lists = || Lists { expected, ..Lists::default() };
        Self { dims, rings: lists(), lines: lists(), dots: lists(), holes: Vec::new() }
    }

    /// Features must come in order.
    pub fn add(&mut self, feature: usize, part: FeaturePart, run: &mut [Point]) -> Result<()> {
        if let Some(Point { x, y }) = run.iter().find(|point| !point.is_finite()) {
            refuse!("the points of {} must be finite, not ({x}, {y})", self.dims.label("objects", feature));
        }
        match part {
            _ if run.is_empty() => Ok(()),
            FeaturePart::Points => run.chunks(1).try_for_each(|dot| self.dots.add(feature, dot)),
            FeaturePart::Line => self.lines.add(feature, run),
            FeaturePart::Shell | FeaturePart::Hole => {
                wind(part, run);
                let is_closed = run.len() > 1 && run.first() == run.last();
                let ring = &run[..run.len() - usize::from(is_closed)];
                self.rings.add(feature, ring)?;
                self.holes.extend((part == FeaturePart::Hole).then_some(self.rings.values.len() - ring.len()));
                Ok(())
            }
        }
    }

    /// About what it costs to finish, where a small disc is 1.
    pub fn work(&self) -> u64 {
        self.rings.values.len() as u64
    }

    /// The rings of all features.
    pub fn into_path(self, stop: &Stop) -> Result<BezPath> {
        let rings = self.rings.finish(&self.dims).map(|rings| made_valid(rings, &self.holes, stop)).transpose()?;
        let mut path = BezPath::new();
        for (&[x, y], rest) in rings.iter().flat_map(|rings| rings.values.split(is_gap)).filter_map(<[_]>::split_first)
        {
            path.move_to((x, y));
            rest.iter().for_each(|&[x, y]| path.line_to((x, y)));
            path.close_path();
        }
        Ok(path)
    }

    /// Lines are stroked with `width`, and points become discs of `radius`.
    pub fn finish(self, width: Option<Array<f64>>, radius: Option<Array<f64>>, stop: &Stop) -> Result<Shape> {
        let Self { dims, rings, lines, dots, holes } = self;
        let given = [("width", &width), ("radius", &radius)].map(|(name, size)| Some((name, size.as_ref()?.dims())));
        Dims::broadcast([("objects", &dims)].into_iter().chain(given.into_iter().flatten()))?;
        let mut shapes = Vec::new();
        shapes.extend(rings.finish(&dims).map(|rings| polygons(made_valid(rings, &holes, stop)?)).transpose()?);
        if let Some(lines) = lines.finish(&dims) {
            let width = sizes("width", width, "a line", &lines)?;
            shapes.push(strokes(lines, width)?);
        }
        if let Some(dots) = dots.finish(&dims) {
            let radius = sizes("radius", radius, "a point", &dots)?;
            shapes.push(discs(dots, radius)?);
        }
        let Some(first) = shapes.pop() else {
            return polygons(Points { lists: dims, length: 0, values: Vec::new(), starts: None });
        };
        shapes.iter().try_fold(first, |all, shape| all.combine(Boolean::Union, shape))
    }
}

/// [`made_valid`] for rings whose parts are known only by the way that they [`wind`], as in a pickle.
pub fn wound_made_valid(rings: Points) -> Result<Points> {
    let (mut holes, Some(starts)) = (Vec::new(), rings.starts.as_ref().filter(|_| rings.is_sound())) else {
        return Ok(rings);
    };
    for ends in starts.windows(2) {
        let mut start = ends[0];
        for ring in rings.values[ends[0]..ends[1]].split(is_gap) {
            let points = || ring.iter().map(|&[x, y]| Point::new(x, y)).collect::<Vec<_>>();
            holes.extend((start > ends[0] && signed_area(&points()) <= 0.0).then_some(start));
            start += ring.len() + 1;
        }
    }
    made_valid(rings, &holes, &Stop::for_new_job())
}

/// With each invalid polygon replaced by the rings of its [`valid::repaired`] region.
fn made_valid(mut all: Points, holes: &[usize], stop: &Stop) -> Result<Points> {
    let Some(starts) = &mut all.starts else { return Ok(all) };
    let firsts = (0..starts.len() - 1).step_by(FEATURES_AT_ONCE).collect();
    let repairs = threads::try_map(firsts, |first| {
        let mut repairs = Vec::new();
        for ends in starts[first..].windows(2).take(FEATURES_AT_ONCE) {
            // The nonzero rule is right for a lone ring, whatever its course.
            let gaps: Vec<_> = (ends[0]..ends[1]).filter(|&at| is_gap(&all.values[at])).collect();
            let last = (!gaps.is_empty()).then_some(ends[1]);
            let mut start = ends[0];
            for end in gaps.into_iter().filter(|gap| holes.binary_search(&(gap + 1)).is_err()).chain(last) {
                repairs.extend(valid::repaired(&all.values[start..end], stop)?.map(|rings| (start..end, rings)));
                start = end + 1;
            }
        }
        Ok(repairs)
    })?;
    let repairs: Vec<_> = repairs.into_iter().flatten().collect();
    if repairs.is_empty() {
        return Ok(all);
    }
    let added: usize = repairs.iter().map(|(_, rings)| rings.len()).sum();
    let (mut values, mut copied) = (reserved_vec("the geometries", all.values.len() + added)?, 0);
    let mut repairs = repairs.into_iter().peekable();
    for start in starts.iter_mut() {
        while let Some((range, rings)) = repairs.next_if(|(range, _)| range.start < *start) {
            values.extend(all.values[copied..range.start].iter().chain(&rings));
            copied = range.end;
        }
        values.extend(&all.values[copied..*start]);
        copied = std::mem::replace(start, values.len());
    }
    let length = starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
    Ok(Points { length, values, ..all })
}

/// The width or radius of each feature. One that is of no use may be anything. It becomes 0, as does a missing one, so
/// that the feature keeps its row.
fn sizes(name: &'static str, given: Option<Array<f64>>, what: &str, points: &Points) -> Result<Array<f64>> {
    let is_used = |whole: &Dims, element| !points.list(whole, element, 1).is_empty();
    let Some(given) = given else {
        let first = (0..points.lists.count()).find(|&feature| is_used(&points.lists, feature)).unwrap_or_default();
        refuse!("{} has {what}, which has no area; pass {name}=", points.lists.label("objects", first));
    };
    let dims = Dims::broadcast([("objects", &points.lists), (name, given.dims())].into_iter())?;
    let counts = |element| is_used(&dims, element) && !is_missing(given.at(&dims, element));
    (0..dims.count())
        .filter(|&element| counts(element))
        .try_for_each(|element| Rule::SIZE.check(name, &given, &dims, element))?;
    Array::from_fn(dims.clone(), |element| if counts(element) { given.at(&dims, element) } else { 0.0 })
}

fn leaf<const N: usize>(kind: Kind, arguments: [Array<f64>; N]) -> Result<Shape> {
    Shape::new(kind, arguments.into_iter().collect(), Operands::new())
}

fn polygons(rings: Points) -> Result<Shape> {
    let length = Array::Scalar(rings.length as f64);
    leaf(Kind::Rings(rings.into(), FillRule::NonZero), [length])
}

/// All points within half the width of the lines.
fn strokes(lines: Points, width: Array<f64>) -> Result<Shape> {
    let (length, line) = (Array::Scalar(lines.length as f64), StrokeLine::Gapped(lines).into());
    let kind = Kind::Stroke { line, cap: Cap::Round, join: Join::Round, closed: false, dash: Vec::new() };
    leaf(kind, [length, width, Array::Scalar(4.0), Array::Scalar(0.0)])
}

fn discs(dots: Points, radius: Array<f64>) -> Result<Shape> {
    if dots.length > 1 {
        // A line of one point is a disc.
        return strokes(dots, radius.map(|radius| 2.0 * radius));
    }
    let centre = |axis: usize| {
        Array::from_fn(dots.lists.clone(), |feature| {
            dots.list(&dots.lists, feature, 1).first().map_or(0.0, |dot| dot[axis])
        })
    };
    leaf(Kind::Circle, [centre(0)?, centre(1)?, radius])
}
