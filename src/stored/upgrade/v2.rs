//! Version 2 of the pickle format: a value of version 1, and then [`Additions`] to it.

use serde::Deserialize;

use super::v1::{self, Array};
use crate::base::error::{Error, Result};
use crate::scene::shape::{self, wound_made_valid};
use crate::stored::current::schema::{Curves, Ink, Join, Kind, Row, Scene, Shape, StrokeLine, Texture};
use crate::stored::current::values::{Outline, Points, Stack, Typeset};
use crate::stored::current::{Store, Tables, damaged};

#[derive(Default, Deserialize)]
pub struct Additions {
    pub glyphs: Vec<Outline>,
    /// By row.
    pub shapes: Vec<(usize, ShapeAddition)>,
    pub stacks: Vec<Stack<'static>>,
    /// By call.
    paints: Vec<(usize, PaintAddition)>,
    wrap: [bool; 2],
    keypoint_count: usize,
}

#[derive(Deserialize)]
pub enum ShapeAddition {
    /// Where each point list of a polygon or a stroke starts, and where the last one ends.
    Ragged(Vec<usize>),
    /// A NaN among the points of a stroke lifts the pen, and among those of a polygon ends a ring.
    Gaps,
    /// The points of a polygon or a stroke control cubic curves.
    Bezier { closed: bool },
    /// In place of an empty path.
    Text(Box<Typeset>, [f64; 2]),
    /// Of an offset, if it is not round.
    Join(Join),
}

#[derive(Deserialize)]
enum PaintAddition {
    Fill(Box<Texture<'static>>),
    Stroke(Box<Texture<'static>>),
    Clip(Row),
    Blur(Array<f64>),
    Group(Array<i64>),
    Keypoints(v1::Points),
}

fn misplaced() -> Error {
    damaged("an addition does not fit what it adds to")
}

pub fn scene(mut scene: Scene<'static>, additions: &mut Additions) -> Result<Scene<'static>> {
    (scene.sheet.wrap, scene.keypoint_count) = (additions.wrap, additions.keypoint_count);
    for (call, addition) in additions.paints.drain(..) {
        let (_, paint) = scene.calls.get_mut(call).ok_or_else(misplaced)?;
        match addition {
            PaintAddition::Fill(texture) => paint.fill = Some(Ink::Texture(texture)),
            PaintAddition::Stroke(texture) => paint.stroke = Some(Ink::Texture(texture)),
            PaintAddition::Clip(row) => paint.clip = Some(row),
            PaintAddition::Blur(blur) => paint.blur = blur,
            PaintAddition::Group(group) => paint.group = Some(group),
            PaintAddition::Keypoints(lists) => paint.keypoints = Some(Box::new(lists.into())),
        }
    }
    Ok(scene)
}

pub fn shapes(rows: Vec<v1::Shape>, additions: Vec<(usize, ShapeAddition)>) -> Result<Vec<Shape<'static>>> {
    let mut additions = additions.into_iter().peekable();
    let shapes = rows.into_iter().map(Shape::from).enumerate().map(|(row, mut shape)| {
        while let Some((_, addition)) = additions.next_if(|addition| addition.0 == row) {
            shape.kind = with_addition(shape.kind, addition)?;
        }
        // This version holds polygons as they came, however invalid.
        if let Kind::Rings(rings, rule) = shape.kind {
            let shape::Points { lists, length, values, starts } = wound_made_valid((*rings).load(&Tables::default())?)?;
            let rings =
                Points { lists: lists.axes().to_vec(), length, values: values.into(), starts: starts.map(Into::into) };
            (shape.kind, shape.arguments) = (Kind::Rings(rings.into(), rule), vec![Array::Scalar(length as f64)]);
        }
        Ok(shape)
    });
    let shapes = shapes.collect::<Result<_>>()?;
    additions.next().map_or(Ok(shapes), |_| Err(misplaced()))
}

fn with_addition(kind: Kind<'static>, addition: ShapeAddition) -> Result<Kind<'static>> {
    let line = |points, addition| match addition {
        ShapeAddition::Ragged(starts) => Ok(StrokeLine::Points(Points { starts: Some(starts.into()), ..points })),
        ShapeAddition::Gaps => Ok(StrokeLine::Gapped(points)),
        ShapeAddition::Bezier { closed } => Ok(StrokeLine::Bezier(Curves { points, closed })),
        ShapeAddition::Text(..) | ShapeAddition::Join(_) => Err(misplaced()),
    };
    match (kind, addition) {
        (Kind::Path(..), ShapeAddition::Text(typeset, axes)) => Ok(Kind::Text(typeset, axes)),
        (Kind::Offset(_), ShapeAddition::Join(join)) => Ok(Kind::Offset(join)),
        (Kind::Polygon(points, rule), addition) => match line(*points, addition)? {
            StrokeLine::Points(points) => Ok(Kind::Polygon(points.into(), rule)),
            StrokeLine::Bezier(curves) => Ok(Kind::Bezier(curves.into(), rule)),
            StrokeLine::Gapped(points) => Ok(Kind::Rings(points.into(), rule)),
            StrokeLine::Path(_) => Err(misplaced()),
        },
        (Kind::Stroke { line: plain, cap, join, closed, dash }, addition) => {
            let StrokeLine::Points(points) = *plain else { return Err(misplaced()) };
            Ok(Kind::Stroke { line: line(points, addition)?.into(), cap, join, closed, dash })
        }
        _ => Err(misplaced()),
    }
}
