//! Version 1 of the pickle format.

use serde::Deserialize;

use crate::stored::current::schema::{self, Align, Blend, Boolean, Cap, FillRule, Ink, Join, Row, Sheet};
use crate::stored::current::values::{self, Axes, Outline, Picture, Point, Rgba};

pub type Array<T> = values::Array<'static, T>;

#[derive(Deserialize)]
pub struct Scene {
    width: usize,
    height: usize,
    batch: Option<usize>,
    extent: [f64; 4],
    background: Array<Rgba>,
    picture: Option<Box<Picture<'static>>>,
    linear_light: bool,
    shapes: Vec<Shape>,
    calls: Vec<(Row, Paint)>,
}

impl Scene {
    pub fn upgraded(self) -> (schema::Scene<'static>, Vec<Shape>) {
        let Self { width, height, batch, extent, background, picture, linear_light, shapes, calls } = self;
        let sheet = Sheet { width, height, batch, extent, background, picture, linear_light, wrap: [false; 2] };
        let calls = calls.into_iter().map(|(row, paint)| (row, paint.into())).collect();
        (schema::Scene { sheet, keypoint_count: 0, calls }, shapes)
    }
}

#[derive(Deserialize)]
pub struct Shape {
    kind: Kind,
    arguments: Vec<Array<f64>>,
    operands: Vec<Row>,
}

#[derive(Deserialize)]
enum Kind {
    Circle,
    Box,
    BoxFromCorners,
    Line(Cap),
    Ellipse,
    RegularPolygon,
    Star,
    Pie,
    Arc(Cap),
    Polygon(Points, FillRule),
    Path(Outline, FillRule),
    Stroke(StrokeLine, Cap, Join, bool, Vec<f64>),
    Boolean(Boolean),
    UnionAll(usize, Array<bool>),
    Pick(Array<u32>),
    Translate,
    Rotate,
    Scale,
    Matrix(Box<Array<[f64; 9]>>),
    Offset,
    Outline(Align),
    Smooth(Boolean),
}

#[derive(Deserialize)]
enum StrokeLine {
    Points(Points),
    Path(Outline),
}

impl From<Shape> for schema::Shape<'_> {
    fn from(Shape { kind, arguments, operands }: Shape) -> Self {
        use schema::Kind as Now;
        let kind = match kind {
            Kind::Circle => Now::Circle,
            Kind::Box => Now::Box,
            Kind::BoxFromCorners => Now::BoxFromCorners,
            Kind::Line(cap) => Now::Line(cap),
            Kind::Ellipse => Now::Ellipse,
            Kind::RegularPolygon => Now::RegularPolygon,
            Kind::Star => Now::Star,
            Kind::Pie => Now::Pie,
            Kind::Arc(cap) => Now::Arc(cap),
            Kind::Polygon(points, rule) => Now::Polygon(Box::new(points.into()), rule),
            Kind::Path(outline, rule) => Now::Path(outline, rule),
            Kind::Stroke(line, cap, join, closed, dash) => {
                let line = Box::new(match line {
                    StrokeLine::Points(points) => schema::StrokeLine::Points(points.into()),
                    StrokeLine::Path(outline) => schema::StrokeLine::Path(outline),
                });
                Now::Stroke { line, cap, join, closed, dash }
            }
            Kind::Boolean(operation) => Now::Boolean(operation),
            Kind::UnionAll(axis, mask) => Now::UnionAll { axis, mask },
            Kind::Pick(indices) => Now::Pick(indices),
            Kind::Translate => Now::Translate,
            Kind::Rotate => Now::Rotate,
            Kind::Scale => Now::Scale,
            Kind::Matrix(matrices) => Now::Matrix(matrices),
            Kind::Offset => Now::Offset(Join::Round),
            Kind::Outline(align) => Now::Outline(align),
            Kind::Smooth(operation) => Now::Smooth(operation),
        };
        Self { kind, arguments, operands }
    }
}

#[derive(Deserialize)]
pub struct Points(Axes, usize, Vec<Point>);

impl From<Points> for values::Points<'_> {
    fn from(Points(lists, length, values): Points) -> Self {
        Self { lists, length, values: values.into(), starts: None }
    }
}

#[derive(Deserialize)]
struct Paint {
    fill: Option<Ink<'static>>,
    stroke: Option<Ink<'static>>,
    stroke_width: Array<f64>,
    stroke_align: Align,
    opacity: Array<f64>,
    blend: Blend,
    feather: Array<f64>,
    z: Array<f64>,
    mask: Array<bool>,
    image: Option<Array<f64>>,
    label: Option<Array<f64>>,
    key: Array<i64>,
}

impl From<Paint> for schema::Paint<'_> {
    #[rustfmt::skip]
    fn from(old: Paint) -> Self {
        let Paint { fill, stroke, stroke_width, stroke_align, opacity, blend, feather, z, mask, image, label, key } = old;
        Self {
            fill, stroke, stroke_width, stroke_align, opacity, blend, feather, z, mask, image, label, key,
            blur: Array::Scalar(0.0), clip: None, group: None, keypoints: None,
        }
    }
}
