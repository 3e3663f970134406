//! From the stored types to the live ones.

use std::fmt::Display;
use std::sync::Arc;

use kurbo::{BezPath, PathEl, Point};

use super::text::{read_glyphs, read_text};
use super::v1;
use super::v2::{self, Additions, PaintAddition, ShapeAddition};
use crate::base::array::{Array, Dims};
use crate::base::color::Colors;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::geometry::{Glyph, Join};
use crate::scene::shape::{Arguments, Curves, Kind, Operands, Points, Shape, StrokeLine, wound_made_valid};
use crate::scene::{Gradient, Ink, Paint, Picture, Samples, Scene, Sheet, Stack, Texture};

/// The most axes that an array of NumPy has.
const NUMPY_AXES: usize = 64;

pub fn damaged(cause: impl Display) -> Error {
    Error::Value(format!("the pickle is damaged: {cause}"))
}

pub fn scene((stored, mut additions): (v1::Scene, Additions)) -> Result<Scene> {
    let mut scene = Scene::new(Sheet {
        width: stored.width,
        height: stored.height,
        batch: stored.batch,
        extent: stored.extent,
        background: colors(stored.background)?,
        picture: stored.picture.map(picture).map(Arc::new),
        linear_light: stored.linear_light,
        wrap: additions.wrap,
    })?;
    if additions.keypoint_count > limits::KEYPOINTS {
        return Err(damaged("it has too many keypoints"));
    }
    scene.keypoint_count = additions.keypoint_count;
    let mut paints = std::mem::take(&mut additions.paints).into_iter().peekable();
    let table = Table::new(stored.shapes, additions)?;
    for (call, (row, options)) in stored.calls.into_iter().enumerate() {
        let mut paint = paint(options)?;
        while let Some((_, addition)) = paints.next_if(|addition| addition.0 == call) {
            match addition {
                PaintAddition::Fill(texture) => paint.fill = Some(Ink::Texture(table.texture(texture)?.into())),
                PaintAddition::Blur(blur) => paint.blur = array(blur)?,
                PaintAddition::Group(group) => paint.group = Some(array(group)?),
                PaintAddition::Keypoints(lists) => paint.keypoints = Some(keypoints(lists)?.into()),
                PaintAddition::Clip(row) => paint.clip = Some(table.shape(row)?),
                PaintAddition::Stroke(texture) => paint.stroke = Some(Ink::Texture(table.texture(texture)?.into())),
            }
        }
        scene.draw(table.shape(row)?, paint)?;
    }
    paints.next().map_or(Ok(scene), |_| Err(misplaced()))
}

pub fn shape((rows, additions): (Vec<v1::Shape>, Additions)) -> Result<Shape> {
    Table::new(rows, additions)?.shapes.pop().ok_or_else(|| damaged("it holds no shape"))
}

pub fn texture(
    ((rows, stored), additions): ((Vec<v1::Shape>, v2::Texture), Additions),
    stack: Option<Arc<Stack>>,
) -> Result<Texture> {
    let mut table = Table::new(rows, additions)?;
    table.stacks.extend(stack);
    table.texture(stored)
}

/// What calls and textures refer to by number.
struct Table {
    shapes: Vec<Shape>,
    stacks: Vec<Arc<Stack>>,
}

impl Table {
    fn new(rows: Vec<v1::Shape>, additions: Additions) -> Result<Self> {
        let stacks = additions
            .stacks
            .into_iter()
            .map(|stack| Stack::of_picture(&picture(stack.picture), stack.size).map(Arc::new));
        Ok(Self {
            stacks: stacks.collect::<Result<_>>()?,
            shapes: shapes(rows, additions.shapes, &read_glyphs(additions.glyphs)?)?,
        })
    }

    fn shape(&self, row: usize) -> Result<Shape> {
        self.shapes.get(row).cloned().ok_or_else(|| damaged("a draw lacks its shape"))
    }

    fn texture(&self, stored: v2::Texture) -> Result<Texture> {
        let stack = self.stacks.get(stored.stack).ok_or_else(|| damaged("a texture lacks its images"))?.clone();
        Texture::new(
            stack,
            array(stored.index)?,
            self.shape(stored.placement)?,
            stored.wrap.into(),
            stored.filter.into(),
        )
    }
}

pub fn gradient(stored: v1::Gradient) -> Result<Gradient> {
    let arguments = stored.arguments.into_iter().map(array).collect::<Result<_>>()?;
    Gradient::new(stored.kind.into(), arguments, colors(stored.colors)?, array(stored.stops)?)
}

/// The shape of each row.
fn shapes(rows: Vec<v1::Shape>, additions: Vec<(usize, ShapeAddition)>, glyphs: &[Arc<Glyph>]) -> Result<Vec<Shape>> {
    let mut shapes: Vec<Shape> = Vec::with_capacity(rows.len());
    let mut additions = additions.into_iter().peekable();
    for row in rows {
        let operands: Option<Operands> = row.operands.iter().map(|&i| shapes.get(i).cloned()).collect();
        let operands = operands.ok_or_else(|| damaged("a shape lacks one of its parts"))?;
        let mut arguments: Arguments = row.arguments.into_iter().map(array).collect::<Result<_>>()?;
        let mut kind = kind(row.kind)?;
        while let Some((_, addition)) = additions.next_if(|addition| addition.0 == shapes.len()) {
            kind = with_addition(kind, addition, glyphs)?;
        }
        // Version 2 may hold polygons as they came, however invalid.
        if let Kind::Rings(rings, rule) = kind {
            let rings = wound_made_valid(*rings)?;
            arguments = [Array::Scalar(rings.length as f64)].into_iter().collect();
            kind = Kind::Rings(rings.into(), rule);
        }
        shapes.push(Shape::new(kind, arguments, operands)?);
    }
    additions.next().map_or(Ok(shapes), |_| Err(misplaced()))
}

fn misplaced() -> Error {
    damaged("an addition does not fit what it adds to")
}

fn with_addition(kind: Kind, addition: ShapeAddition, glyphs: &[Arc<Glyph>]) -> Result<Kind> {
    let line = |points: Points, addition| match addition {
        ShapeAddition::Ragged(starts) => Ok(StrokeLine::Points(Points { starts: Some(starts), ..points })),
        ShapeAddition::Gaps => Ok(StrokeLine::Gapped(points)),
        ShapeAddition::Bezier { closed } => Curves::new(points, closed).map(StrokeLine::Bezier),
        ShapeAddition::Text(_) | ShapeAddition::Join(_) => Err(misplaced()),
    };
    match (kind, addition) {
        (Kind::Path(..), ShapeAddition::Text(text)) => read_text(text, glyphs),
        (Kind::Offset(_), ShapeAddition::Join(join)) => Ok(Kind::Offset(join.into())),
        (Kind::Polygon(points, rule), addition) => match line(*points, addition)? {
            StrokeLine::Points(points) => Ok(Kind::Polygon(points.into(), rule)),
            StrokeLine::Bezier(curves) => Ok(Kind::Bezier(curves.into(), rule)),
            StrokeLine::Gapped(points) => Ok(Kind::Rings(points.into(), rule)),
            StrokeLine::Path(_) => Err(misplaced()),
        },
        (Kind::Stroke { line: plain, cap, join, closed, dash }, addition) => match *plain {
            StrokeLine::Points(points) => {
                Ok(Kind::Stroke { line: line(points, addition)?.into(), cap, join, closed, dash })
            }
            _ => Err(misplaced()),
        },
        _ => Err(misplaced()),
    }
}

fn kind(stored: v1::Kind) -> Result<Kind> {
    Ok(match stored {
        v1::Kind::Circle => Kind::Circle,
        v1::Kind::Box => Kind::Box,
        v1::Kind::BoxFromCorners => Kind::BoxFromCorners,
        v1::Kind::Line(cap) => Kind::Line(cap.into()),
        v1::Kind::Ellipse => Kind::Ellipse,
        v1::Kind::RegularPolygon => Kind::RegularPolygon,
        v1::Kind::Star => Kind::Star,
        v1::Kind::Pie => Kind::Pie,
        v1::Kind::Arc(cap) => Kind::Arc(cap.into()),
        v1::Kind::Polygon(lists, rule) => Kind::Polygon(Box::new(points(lists)?), rule.into()),
        v1::Kind::Path(elements, rule) => Kind::Path(path(elements)?, rule.into()),
        v1::Kind::Stroke { line, cap, join, closed, dash } => {
            let line = Box::new(match line {
                v1::StrokeLine::Points(lists) => StrokeLine::Points(points(lists)?),
                v1::StrokeLine::Path(elements) => StrokeLine::Path(path(elements)?),
            });
            Kind::Stroke { line, cap: cap.into(), join: join.into(), closed, dash }
        }
        v1::Kind::Boolean(operation) => Kind::Boolean(operation.into()),
        v1::Kind::UnionAll { axis, mask } => Kind::UnionAll { axis, mask: array(mask)? },
        v1::Kind::Pick(indices) => Kind::Pick(array(indices)?),
        v1::Kind::Translate => Kind::Translate,
        v1::Kind::Rotate => Kind::Rotate,
        v1::Kind::Scale => Kind::Scale,
        v1::Kind::Matrix(matrices) => Kind::Matrix(Box::new(array(matrices)?)),
        v1::Kind::Offset => Kind::Offset(Join::Round),
        v1::Kind::Outline(align) => Kind::Outline(align.into()),
        v1::Kind::Smooth(operation) => Kind::Smooth(operation.into()),
    })
}

fn points(stored: v1::Points) -> Result<Points> {
    Ok(Points { lists: dims(&stored.axes)?, length: stored.length, values: stored.values.into_owned(), starts: None })
}

fn keypoints(stored: v1::Points) -> Result<Points> {
    Some(points(stored)?).filter(|lists| lists.is_sound() && lists.length <= limits::KEYPOINTS).ok_or_else(misplaced)
}

pub fn path(stored: Vec<v1::PathElement>) -> Result<BezPath> {
    // Strokes tell subpaths apart by their moves.
    let mut subpaths = stored.split_inclusive(|element| matches!(element, v1::PathElement::Close));
    if !subpaths.all(|subpath| matches!(subpath[0], v1::PathElement::Move(_))) {
        return Err(damaged("a subpath does not start with a move"));
    }
    let point = |[x, y]: v1::Point| Point::new(x, y);
    let elements = stored.into_iter().map(|element| match element {
        v1::PathElement::Move(to) => PathEl::MoveTo(point(to)),
        v1::PathElement::Line(to) => PathEl::LineTo(point(to)),
        v1::PathElement::Quadratic([a, to]) => PathEl::QuadTo(point(a), point(to)),
        v1::PathElement::Cubic([a, b, to]) => PathEl::CurveTo(point(a), point(b), point(to)),
        v1::PathElement::Close => PathEl::ClosePath,
    });
    Ok(elements.collect())
}

fn paint(stored: v1::Paint) -> Result<Paint> {
    Ok(Paint {
        fill: stored.fill.map(ink).transpose()?,
        stroke: stored.stroke.map(ink).transpose()?,
        stroke_width: array(stored.stroke_width)?,
        stroke_align: stored.stroke_align.into(),
        opacity: array(stored.opacity)?,
        blend: stored.blend.into(),
        feather: array(stored.feather)?,
        blur: Array::Scalar(0.0),
        clip: None,
        z: array(stored.z)?,
        mask: array(stored.mask)?,
        image: stored.image.map(array).transpose()?,
        label: stored.label.map(array).transpose()?,
        key: array(stored.key)?,
        group: None,
        keypoints: None,
    })
}

fn ink(stored: v1::Ink) -> Result<Ink> {
    Ok(match stored {
        v1::Ink::Colors(rgba) => Ink::Colors(colors(rgba)?),
        v1::Ink::Gradient(stored) => Ink::Gradient(Arc::new(gradient(*stored)?)),
    })
}

fn picture(stored: v1::Picture) -> Picture {
    let samples = match stored.samples {
        v1::Samples::U8(samples) => Samples::U8(samples.into_owned()),
        v1::Samples::U16(samples) => Samples::U16(samples.into_owned()),
        v1::Samples::F32(samples) => Samples::F32(samples.into_owned()),
    };
    Picture { channels: stored.channels, samples }
}

fn colors(stored: v1::Array<v1::Rgba>) -> Result<Colors> {
    array(stored).map(Colors::from_rgba)
}

fn array<T: Copy>(stored: v1::Array<T>) -> Result<Array<T>> {
    match stored {
        v1::Array::Scalar(value) => Ok(Array::Scalar(value)),
        v1::Array::Dense { axes, values } => Array::new(dims(&axes)?, values.into_owned()).map_err(damaged),
    }
}

/// All axes came from NumPy, and must be able to go back there.
pub fn dims(axes: &[usize]) -> Result<Dims> {
    if axes.len() > NUMPY_AXES || axes.iter().any(|&length| isize::try_from(length).is_err()) {
        return Err(damaged("an array has more axes, or a longer one, than NumPy allows"));
    }
    Dims::new(axes).map_err(damaged)
}
