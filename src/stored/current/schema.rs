//! The stored forms of canvases, shapes and paints.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::store::{Store, damaged, record, store, variants};
use super::tables::{Tables, Writer};
use super::values::{Array, Outline, Picture, Points, Rgba, Typeset};
use crate::base::error::Result;
use crate::base::limits;
use crate::geometry;
use crate::scene::{self, shape, text};

#[derive(Serialize, Deserialize)]
pub struct Scene<'a> {
    pub sheet: Sheet<'a>,
    pub keypoint_count: usize,
    pub calls: Vec<(Row, Paint<'a>)>,
}

impl<'a> Store<'a, scene::Scene> for Scene<'a> {
    fn store(live: &'a scene::Scene, writer: &mut Writer<'a>) -> Result<Self> {
        let calls =
            live.calls().iter().map(|call| Ok((Row::store(&call.shape, writer)?, Paint::store(&call.paint, writer)?)));
        let calls = calls.collect::<Result<_>>()?;
        Ok(Self { sheet: Sheet::store(live.sheet(), writer)?, keypoint_count: live.keypoint_count, calls })
    }

    fn load(self, tables: &Tables) -> Result<scene::Scene> {
        let mut live = scene::Scene::new(self.sheet.load(tables)?)?;
        live.keypoint_count = self.keypoint_count;
        for (shape, paint) in self.calls {
            let paint: scene::Paint = paint.load(tables)?;
            let are_even = |lists: &shape::Points| lists.is_sound() && lists.starts.is_none();
            if !paint.keypoints.as_ref().is_none_or(|lists| are_even(lists) && lists.length <= limits::KEYPOINTS) {
                return Err(damaged("its keypoints do not fit their lists"));
            }
            live.draw(shape.load(tables)?, paint)?;
        }
        if live.keypoint_count > limits::KEYPOINTS { Err(damaged("it has too many keypoints")) } else { Ok(live) }
    }
}

record! {
    Sheet<'a> for scene::Sheet {
        width: usize,
        height: usize,
        batch: Option<usize>,
        extent: [f64; 4],
        background: Array<'a, Rgba>,
        picture: Option<Box<Picture<'a>>>,
        linear_light: bool,
        wrap: [bool; 2],
    }
}

/// A place among the pickle's shapes.
#[derive(Serialize, Deserialize)]
pub struct Row(pub usize);

store! {
    for Row => shape::Shape,
    |live, writer| Ok(Self(writer.shape(live))),
    |row, tables| tables.shapes.get(row.0).cloned().ok_or_else(|| damaged("a shape is missing")),
}

#[derive(Serialize, Deserialize)]
pub struct Shape<'a> {
    pub kind: Kind<'a>,
    /// As [`shape::Kind::parameters`] lists them. That order is part of the format.
    pub arguments: Vec<Array<'a, f64>>,
    pub operands: Vec<Row>,
}

store! {
    for Shape<'a> => shape::Shape,
    |live, writer| Ok(Self {
        kind: Kind::store(live.kind(), writer)?,
        arguments: live.arguments().iter().map(|array| Array::store(array, writer)).collect::<Result<_>>()?,
        operands: live.operands().iter().map(|operand| Row(writer.shape(operand))).collect(),
    }),
    |Self { kind, arguments, operands }, tables| {
        let (arguments, operands): (Vec<_>, Vec<_>) = (arguments.load(tables)?, operands.load(tables)?);
        shape::Shape::new(kind.load(tables)?, arguments.into(), operands.into())
    },
}

variants! {
    Kind<'a> for shape::Kind {
        Circle,
        Box,
        BoxFromCorners,
        Line(cap: Cap),
        Ellipse,
        RegularPolygon,
        Star,
        Pie,
        Arc(cap: Cap),
        Polygon(points: Box<Points<'a>>, rule: FillRule),
        Rings(points: Box<Points<'a>>, rule: FillRule),
        Path(outline: Outline, rule: FillRule),
        Bezier(curves: Box<Curves<'a>>, rule: FillRule),
        Stroke { line: Box<StrokeLine<'a>>, cap: Cap, join: Join, closed: bool, dash: Vec<f64> },
        Text(typeset: Box<Typeset>, axes: [f64; 2]),
        Boolean(operation: Boolean),
        UnionAll { axis: usize, mask: Array<'a, bool> },
        Pick(indices: Array<'a, u32>),
        Translate,
        Rotate,
        Scale,
        Matrix(matrices: Box<Array<'a, [f64; 9]>>),
        Offset(join: Join),
        Outline(align: Align),
        Smooth(operation: Boolean),
    }
}

variants! {
    StrokeLine<'a> for shape::StrokeLine {
        Points(points: Points<'a>),
        Gapped(points: Points<'a>),
        Bezier(curves: Curves<'a>),
        Path(outline: Outline),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Curves<'a> {
    pub points: Points<'a>,
    pub closed: bool,
}

store! {
    for Curves<'a> => shape::Curves,
    |shape::Curves { points, closed, path: _ }, writer| Ok(Self { points: Store::store(points, writer)?, closed: *closed }),
    |own, tables| shape::Curves::new(own.points.load(tables)?, own.closed),
}

record! {
    Paint<'a> for scene::Paint {
        fill: Option<Ink<'a>>,
        stroke: Option<Ink<'a>>,
        stroke_width: Array<'a, f64>,
        stroke_align: Align,
        opacity: Array<'a, f64>,
        blend: Blend,
        feather: Array<'a, f64>,
        blur: Array<'a, f64>,
        clip: Option<Row>,
        z: Array<'a, f64>,
        mask: Array<'a, bool>,
        image: Option<Array<'a, f64>>,
        label: Option<Array<'a, f64>>,
        key: Array<'a, i64>,
        group: Option<Array<'a, i64>>,
        keypoints: Option<Box<Points<'a>>>,
    }
}

variants! {
    Ink<'a> for scene::Ink {
        Colors(colors: Array<'a, Rgba>),
        Gradient(gradient: Box<Gradient<'a>>),
        Texture(texture: Box<Texture<'a>>),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Gradient<'a> {
    kind: GradientKind,
    /// As [`scene::GradientKind::parameters`] lists them.
    arguments: Vec<Array<'a, f64>>,
    colors: Array<'a, Rgba>,
    stops: Array<'a, f64>,
}

store! {
    for Gradient<'a> => scene::Gradient,
    |scene::Gradient { kind, arguments, colors, stops, lists: _, length: _, dims: _ }, writer| Ok(Self {
        kind: Store::store(kind, writer)?,
        arguments: Store::store(arguments, writer)?,
        colors: Store::store(colors, writer)?,
        stops: Store::store(stops, writer)?,
    }),
    |Self { kind, arguments, colors, stops }, tables| {
        scene::Gradient::new(kind.load(tables)?, arguments.load(tables)?, colors.load(tables)?, stops.load(tables)?)
    },
}

#[derive(Serialize, Deserialize)]
pub struct Texture<'a> {
    /// Into the pickle's stacks. If there are none, it is the stack of another texture, which is pickled beside it.
    stack: usize,
    index: Array<'a, f64>,
    /// A shape that has the texture's transforms at the top of its tree.
    placement: Row,
    wrap: Wrap,
    filter: Filter,
}

store! {
    for Texture<'a> => scene::Texture,
    |live, writer| {
        let scene::Texture { stack: _, index, placement, wrap, filter, dims: _ } = live;
        let (stack, indices) = writer.place(live);
        Ok(Self {
            stack,
            index: match Array::store(index, writer)? {
                Array::Scalar(_) => Array::Scalar(indices[0]),
                Array::Dense(axes, _) => Array::Dense(axes, indices.into()),
            },
            placement: Store::store(placement, writer)?,
            wrap: Store::store(wrap, writer)?,
            filter: Store::store(filter, writer)?,
        })
    },
    |Self { stack, index, placement, wrap, filter }, tables| {
        let stack = tables.stacks.get(stack).ok_or_else(|| damaged("a texture lacks its images"))?.clone();
        let (wrap, filter) = (wrap.load(tables)?, filter.load(tables)?);
        scene::Texture::new(stack, index.load(tables)?, placement.load(tables)?, wrap, filter)
    },
}

#[derive(Serialize, Deserialize)]
pub struct Font<'a> {
    name: String,
    file: Cow<'a, [u8]>,
    index: u32,
    variations: Vec<(String, f64)>,
}

store! {
    for Font<'a> => text::Font,
    |text::Font { name, data, index, variations, .. }, _| {
        Ok(Self { name: name.clone(), file: (**data).as_ref().into(), index: *index, variations: variations.clone() })
    },
    |own, _| text::Font::new(Some(own.name), Arc::new(own.file.into_owned()), own.index, own.variations),
}

variants! { Align for geometry::Align { Inside, Center, Outside } }
variants! { Blend for scene::Blend { Normal, Add, Multiply, Screen, Darken, Lighten, Erase } }
variants! { Boolean for geometry::Boolean { Union, Intersect, Subtract, Xor } }
variants! { Cap for geometry::Cap { Butt, Round, Square } }
variants! { FillRule for geometry::FillRule { NonZero, EvenOdd } }
variants! { Filter for scene::Filter { Linear, Nearest } }
variants! { GradientKind for scene::GradientKind { Linear, Radial, Distance } }
variants! { Join for geometry::Join { Round, Miter, Bevel } }
variants! { Wrap for scene::Wrap { Repeat, Mirror, Clamp, None } }
