//! From the live types to the stored ones.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use kurbo::{BezPath, PathEl, Point};

use super::stacks::StackTable;
use super::text::GlyphTable;
use super::v1;
use super::v2::{self, Additions, PaintAddition, ShapeAddition};
use crate::base::array::Array;
use crate::base::error::Result;
use crate::geometry::Join;
use crate::scene::shape::{Kind, Points, Shape, StrokeLine};
use crate::scene::{Gradient, Ink, Paint, Picture, Samples, Scene, Texture};

pub fn scene(scene: &Scene) -> Result<(v1::Scene<'_>, Additions<'_>)> {
    let stacks = StackTable::used(scene.calls().iter().flat_map(|call| call.paint.textures()));
    let (sheet, mut table) = (scene.sheet(), Table { stacks, ..Table::default() });
    let calls = scene.calls().iter().enumerate().map(|(index, call)| {
        table.add_paint(index, &call.paint)?;
        Ok((table.add(&call.shape)?, paint(&call.paint)))
    });
    let calls = calls.collect::<Result<_>>()?;
    let (shapes, additions) = table.finish()?;
    let stored = v1::Scene {
        width: sheet.width,
        height: sheet.height,
        batch: sheet.batch,
        extent: sheet.extent,
        background: array(&sheet.background.rgba),
        picture: sheet.picture.as_deref().map(picture),
        linear_light: sheet.linear_light,
        shapes,
        calls,
    };
    Ok((stored, Additions { wrap: sheet.wrap, keypoint_count: scene.keypoint_count, ..additions }))
}

pub fn shape(shape: &Shape) -> Result<(Vec<v1::Shape<'_>>, Additions<'_>)> {
    let mut table = Table::default();
    table.add(shape)?;
    table.finish()
}

type PlacedTexture<'a> = (Vec<v1::Shape<'a>>, v2::Texture<'a>);

pub fn texture(texture: &Texture, with_stack: bool) -> Result<(PlacedTexture<'_>, Additions<'_>)> {
    let stacks = if with_stack { StackTable::whole(&texture.stack) } else { StackTable::default() };
    let mut table = Table { stacks, ..Table::default() };
    let stored = table.texture(texture)?;
    let (rows, additions) = table.finish()?;
    Ok(((rows, stored), additions))
}

pub fn gradient(gradient: &Gradient) -> v1::Gradient<'_> {
    v1::Gradient {
        kind: gradient.kind().into(),
        arguments: gradient.arguments().iter().map(array).collect(),
        colors: array(&gradient.colors().rgba),
        stops: array(gradient.stops()),
    }
}

#[derive(Default)]
struct Table<'a> {
    rows: Vec<v1::Shape<'a>>,
    /// By [`Shape::id`].
    row_of: HashMap<usize, usize>,
    stacks: StackTable<'a>,
    additions: Additions<'a>,
    glyphs: GlyphTable,
}

impl<'a> Table<'a> {
    fn finish(self) -> Result<(Vec<v1::Shape<'a>>, Additions<'a>)> {
        Ok((self.rows, Additions { glyphs: self.glyphs.outlines, stacks: self.stacks.finish()?, ..self.additions }))
    }

    /// Adds what version 1 cannot hold of a call's paint.
    fn add_paint(&mut self, call: usize, paint: &'a Paint) -> Result<()> {
        let mut texture = |ink: &'a Option<Ink>| {
            if let Some(Ink::Texture(own)) = ink { self.texture(own).map(Some) } else { Ok(None) }
        };
        let additions =
            [texture(&paint.fill)?.map(PaintAddition::Fill), texture(&paint.stroke)?.map(PaintAddition::Stroke)];
        let blur = paint.has_blur().then(|| PaintAddition::Blur(array(&paint.blur)));
        let clip = paint.clip.as_ref().map(|clip| self.add(clip)).transpose()?.map(PaintAddition::Clip);
        let group = paint.group.as_ref().map(|group| PaintAddition::Group(array(group)));
        let keypoints = paint.keypoints.as_ref().map(|lists| PaintAddition::Keypoints(points(lists)));
        let all = additions.into_iter().chain([clip, blur, group, keypoints]).flatten();
        self.additions.paints.extend(all.map(|addition| (call, addition)));
        Ok(())
    }

    fn texture(&mut self, texture: &'a Texture) -> Result<v2::Texture<'a>> {
        let (Texture { index, placement, wrap, filter, .. }, (stack, indices)) = (texture, self.stacks.place(texture));
        Ok(v2::Texture {
            stack,
            index: match index {
                Array::Scalar(_) => v1::Array::Scalar(indices[0]),
                Array::Dense(_) => v1::Array::Dense { axes: index.dims().axes().to_vec(), values: indices.into() },
            },
            placement: self.add(placement)?,
            wrap: (*wrap).into(),
            filter: (*filter).into(),
        })
    }

    /// Adds a shape after its operands, and returns its row. A chain may be too long for recursion.
    fn add(&mut self, root: &'a Shape) -> Result<usize> {
        let mut pending = vec![root];
        while let Some(&shape) = pending.last() {
            if let Some(missing) = shape.operands().iter().find(|operand| !self.row_of.contains_key(&operand.id())) {
                pending.push(missing);
                continue;
            }
            let operands = shape.operands().iter().map(|operand| self.row_of[&operand.id()]).collect();
            if let Entry::Vacant(new) = self.row_of.entry(shape.id()) {
                let (row, arguments) = (*new.insert(self.rows.len()), shape.arguments().iter().map(array).collect());
                let additions = shape_additions(shape.kind(), &mut self.glyphs)?;
                self.additions.shapes.extend(additions.map(|addition| (row, addition)));
                self.rows.push(v1::Shape { kind: kind(shape.kind()), arguments, operands });
            }
            pending.pop();
        }
        Ok(self.row_of[&root.id()])
    }
}

fn shape_additions(kind: &Kind, glyphs: &mut GlyphTable) -> Result<impl Iterator<Item = ShapeAddition>> {
    let ragged = kind.points().and_then(|points| points.starts.clone()).map(ShapeAddition::Ragged);
    let own = match kind {
        Kind::Text(typeset, stretch) => Some(ShapeAddition::Text(glyphs.text(typeset, *stretch)?)),
        Kind::Rings(..) => Some(ShapeAddition::Gaps),
        Kind::Offset(join) if *join != Join::Round => Some(ShapeAddition::Join((*join).into())),
        Kind::Bezier(curves, _) => Some(ShapeAddition::Bezier { closed: curves.closed }),
        Kind::Stroke { line, .. } => match &**line {
            StrokeLine::Gapped(_) => Some(ShapeAddition::Gaps),
            StrokeLine::Bezier(curves) => Some(ShapeAddition::Bezier { closed: curves.closed }),
            StrokeLine::Points(_) | StrokeLine::Path(_) => None,
        },
        _ => None,
    };
    Ok(ragged.into_iter().chain(own))
}

fn kind(kind: &Kind) -> v1::Kind<'_> {
    match *kind {
        Kind::Circle => v1::Kind::Circle,
        Kind::Box => v1::Kind::Box,
        Kind::BoxFromCorners => v1::Kind::BoxFromCorners,
        Kind::Line(cap) => v1::Kind::Line(cap.into()),
        Kind::Ellipse => v1::Kind::Ellipse,
        Kind::RegularPolygon => v1::Kind::RegularPolygon,
        Kind::Star => v1::Kind::Star,
        Kind::Pie => v1::Kind::Pie,
        Kind::Arc(cap) => v1::Kind::Arc(cap.into()),
        Kind::Polygon(ref lists, rule) | Kind::Rings(ref lists, rule) => v1::Kind::Polygon(points(lists), rule.into()),
        Kind::Path(ref elements, rule) => v1::Kind::Path(path(elements), rule.into()),
        Kind::Bezier(ref curves, rule) => v1::Kind::Polygon(points(&curves.points), rule.into()),
        Kind::Stroke { ref line, cap, join, closed, ref dash } => {
            let line = match &**line {
                StrokeLine::Points(lists) | StrokeLine::Gapped(lists) => v1::StrokeLine::Points(points(lists)),
                StrokeLine::Bezier(curves) => v1::StrokeLine::Points(points(&curves.points)),
                StrokeLine::Path(elements) => v1::StrokeLine::Path(path(elements)),
            };
            v1::Kind::Stroke { line, cap: cap.into(), join: join.into(), closed, dash: dash.clone() }
        }
        Kind::Text(..) => v1::Kind::Path(Vec::new(), v1::FillRule::NonZero),
        Kind::Boolean(operation) => v1::Kind::Boolean(operation.into()),
        Kind::UnionAll { axis, ref mask } => v1::Kind::UnionAll { axis, mask: array(mask) },
        Kind::Pick(ref indices) => v1::Kind::Pick(array(indices)),
        Kind::Translate => v1::Kind::Translate,
        Kind::Rotate => v1::Kind::Rotate,
        Kind::Scale => v1::Kind::Scale,
        Kind::Matrix(ref matrices) => v1::Kind::Matrix(array(matrices)),
        Kind::Offset(_) => v1::Kind::Offset,
        Kind::Outline(align) => v1::Kind::Outline(align.into()),
        Kind::Smooth(operation) => v1::Kind::Smooth(operation.into()),
    }
}

fn points(points: &Points) -> v1::Points<'_> {
    v1::Points { axes: points.lists.axes().to_vec(), length: points.length, values: (&points.values).into() }
}

pub fn path(path: &BezPath) -> Vec<v1::PathElement> {
    let point = |point: Point| [point.x, point.y];
    let elements = path.iter().map(|element| match element {
        PathEl::MoveTo(to) => v1::PathElement::Move(point(to)),
        PathEl::LineTo(to) => v1::PathElement::Line(point(to)),
        PathEl::QuadTo(a, to) => v1::PathElement::Quadratic([a, to].map(point)),
        PathEl::CurveTo(a, b, to) => v1::PathElement::Cubic([a, b, to].map(point)),
        PathEl::ClosePath => v1::PathElement::Close,
    });
    elements.collect()
}

fn paint(paint: &Paint) -> v1::Paint<'_> {
    v1::Paint {
        fill: paint.fill.as_ref().and_then(ink),
        stroke: paint.stroke.as_ref().and_then(ink),
        stroke_width: array(&paint.stroke_width),
        stroke_align: paint.stroke_align.into(),
        opacity: array(&paint.opacity),
        blend: paint.blend.into(),
        feather: array(&paint.feather),
        z: array(&paint.z),
        mask: array(&paint.mask),
        image: paint.image.as_ref().map(array),
        label: paint.label.as_ref().map(array),
        key: array(&paint.key),
    }
}

fn ink(ink: &Ink) -> Option<v1::Ink<'_>> {
    match ink {
        Ink::Colors(colors) => Some(v1::Ink::Colors(array(&colors.rgba))),
        Ink::Gradient(live) => Some(v1::Ink::Gradient(Box::new(gradient(live)))),
        Ink::Texture(_) => None,
    }
}

fn picture(picture: &Picture) -> v1::Picture<'_> {
    let samples = match &picture.samples {
        Samples::U8(samples) => v1::Samples::U8(samples.into()),
        Samples::U16(samples) => v1::Samples::U16(samples.into()),
        Samples::F32(samples) => v1::Samples::F32(samples.into()),
    };
    v1::Picture { channels: picture.channels, samples }
}

fn array<T: Copy>(array: &Array<T>) -> v1::Array<'_, T> {
    match array {
        Array::Scalar(value) => v1::Array::Scalar(*value),
        Array::Dense(_) => v1::Array::Dense { axes: array.dims().axes().to_vec(), values: array.values().into() },
    }
}
