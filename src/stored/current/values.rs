//! The stored forms of arrays, points, outlines and pixels.

use std::borrow::Cow;
use std::sync::Arc;

use kurbo::{BezPath, PathEl, Vec2};
use serde::{Deserialize, Serialize};

use super::store::{Store, damaged, record, store, variants};
use super::tables::{Tables, Writer};
use crate::base::array::{self, Dims};
use crate::base::color::Colors;
use crate::base::error::Result;
use crate::base::runtime::require;
use crate::geometry::{self, Glyph};
use crate::scene::{self, shape, text};

/// The most axes that an array of NumPy has.
const NUMPY_AXES: usize = 64;
/// No font has an outline that reaches this many ems from its origin.
const LARGEST_GLYPH: f64 = 1e4;

/// Straight alpha, with 1 for full scale.
pub type Rgba = [f32; 4];
pub type Point = [f64; 2];
pub type Axes = Vec<usize>;

store! {
    for Axes => Dims,
    |dims, _| Ok(dims.axes().to_vec()),
    |axes, _| {
        // All axes came from NumPy, and must be able to go back there.
        if axes.len() > NUMPY_AXES || axes.iter().any(|&length| isize::try_from(length).is_err()) {
            return Err(damaged("an array has more axes, or a longer one, than NumPy allows"));
        }
        Dims::new(&axes).map_err(damaged)
    },
}

store! { <T: Clone> for Cow<'a, [T]> => Vec<T>, |live, _| Ok(live.into()), |own, _| Ok(own.into_owned()) }

#[derive(Serialize, Deserialize)]
pub enum Array<'a, T: Clone> {
    Scalar(T),
    /// In C order.
    Dense(Axes, Cow<'a, [T]>),
}

store! {
    <T: Copy> for Array<'a, T> => array::Array<T>,
    |live, writer| Ok(match live {
        array::Array::Scalar(value) => Self::Scalar(*value),
        array::Array::Dense(_) => Self::Dense(Axes::store(live.dims(), writer)?, live.values().into()),
    }),
    |own, tables| match own {
        Self::Scalar(value) => Ok(array::Array::Scalar(value)),
        Self::Dense(axes, values) => array::Array::new(axes.load(tables)?, values.into_owned()).map_err(damaged),
    },
}

store! {
    for Array<'a, Rgba> => Colors,
    |colors, writer| Self::store(&colors.rgba, writer),
    |own, tables| own.load(tables).map(Colors::from_rgba),
}

record! {
    Points<'a> for shape::Points {
        lists: Axes,
        length: usize,
        values: Cow<'a, [Point]>,
        starts: Option<Cow<'a, [usize]>>,
    }
}

#[derive(Serialize, Deserialize)]
pub enum PathElement {
    Move(Point),
    Line(Point),
    Quadratic([Point; 2]),
    Cubic([Point; 3]),
    Close,
}

#[derive(Serialize, Deserialize)]
pub struct Outline(Vec<PathElement>);

store! { for Outline => BezPath, |path, _| Ok(Self::of(path)), |own, _| own.into_path() }

impl Outline {
    pub fn of(path: &BezPath) -> Self {
        let elements = path.iter().map(|element| match element {
            PathEl::MoveTo(to) => PathElement::Move([to.x, to.y]),
            PathEl::LineTo(to) => PathElement::Line([to.x, to.y]),
            PathEl::QuadTo(a, to) => PathElement::Quadratic([a, to].map(|at| [at.x, at.y])),
            PathEl::CurveTo(a, b, to) => PathElement::Cubic([a, b, to].map(|at| [at.x, at.y])),
            PathEl::ClosePath => PathElement::Close,
        });
        Self(elements.collect())
    }

    fn into_path(self) -> Result<BezPath> {
        // Strokes tell subpaths apart by their moves.
        let mut subpaths = self.0.split_inclusive(|element| matches!(element, PathElement::Close));
        if !subpaths.all(|subpath| matches!(subpath[0], PathElement::Move(_))) {
            return Err(damaged("a subpath does not start with a move"));
        }
        let point = |[x, y]: Point| kurbo::Point::new(x, y);
        let elements = self.0.into_iter().map(|element| match element {
            PathElement::Move(to) => PathEl::MoveTo(point(to)),
            PathElement::Line(to) => PathEl::LineTo(point(to)),
            PathElement::Quadratic([a, to]) => PathEl::QuadTo(point(a), point(to)),
            PathElement::Cubic([a, b, to]) => PathEl::CurveTo(point(a), point(b), point(to)),
            PathElement::Close => PathEl::ClosePath,
        });
        Ok(elements.collect())
    }

    pub fn into_glyph(self) -> Result<Arc<Glyph>> {
        let outline = self.into_path()?;
        if !outline.is_finite() || outline.control_box().union_pt((0.0, 0.0)).size().max_side() > LARGEST_GLYPH {
            return Err(damaged("a glyph is too large"));
        }
        Ok(Arc::new(Glyph::new(outline)))
    }
}

/// Text is stored as it was set, with its glyphs, so that it opens the same without its font.
#[derive(Serialize, Deserialize)]
pub struct Typeset {
    axes: Axes,
    /// In C order.
    strings: Vec<(String, Vec<PlacedGlyph>)>,
}

#[derive(Serialize, Deserialize)]
struct PlacedGlyph {
    /// Into the pickle's glyphs.
    glyph: usize,
    character: u32,
    at: Point,
    row: f32,
}

impl<'a> Store<'a, text::Typeset> for Typeset {
    fn store(live: &'a text::Typeset, writer: &mut Writer<'a>) -> Result<Self> {
        let (strings, glyphs) = (live.dims().count(), live.glyph_count());
        require("the glyphs", strings * size_of::<(String, Vec<u8>)>() + 2 * glyphs * size_of::<PlacedGlyph>())?;
        let strings =
            (0..strings).map(|element| {
                let text = live.text(element, 0.0);
                let placed = text.placed.iter().map(|&geometry::PlacedGlyph { glyph, character, at, row }| {
                    PlacedGlyph { glyph: writer.glyph(&text.glyphs[glyph as usize]), character, at: [at.x, at.y], row }
                });
                (live.string(element).to_owned(), placed.collect())
            });
        Ok(Self { strings: strings.collect(), axes: live.dims().axes().to_vec() })
    }

    fn load(self, tables: &Tables) -> Result<text::Typeset> {
        let (dims, glyphs): (Dims, _) = (self.axes.load(tables)?, &tables.glyphs);
        if dims.count() != self.strings.len() {
            return Err(damaged("some strings of a text are missing"));
        }
        text::Typeset::from_pages(dims, |elements, page| {
            for (element, (string, placed)) in elements.clone().zip(&self.strings[elements]) {
                for &PlacedGlyph { glyph, character, at: [x, y], row } in placed {
                    let glyph = glyphs.get(glyph).filter(|_| x.is_finite() && y.is_finite() && row.is_finite());
                    let glyph = glyph.ok_or_else(|| damaged("a glyph lacks its outline or its place"))?;
                    page.place(glyph, geometry::PlacedGlyph { glyph: 0, character, at: Vec2::new(x, y), row });
                }
                page.end_string(element, string);
            }
            Ok(())
        })
    }
}

record! {
    Picture<'a> for scene::Picture {
        channels: usize,
        samples: Samples<'a>,
    }
}

variants! {
    Samples<'a> for scene::Samples { U8(all: Cow<'a, [u8]>), U16(all: Cow<'a, [u16]>), F32(all: Cow<'a, [f32]>) }
}

#[derive(Serialize, Deserialize)]
pub struct Stack<'a> {
    /// The number of images, their height and their width.
    size: [usize; 3],
    picture: Picture<'a>,
}

impl Stack<'_> {
    pub fn of(stack: &scene::Stack, images: &[usize]) -> Result<Self> {
        // Its samples are no larger than its words, but their vector grows by doubling.
        require("the texture's pixels", 2 * images.len() * stack.bytes() / stack.images)?;
        let scene::Picture { channels, samples } = stack.picture(images);
        let samples = match samples {
            scene::Samples::U8(all) => Samples::U8(all.into()),
            scene::Samples::U16(all) => Samples::U16(all.into()),
            scene::Samples::F32(all) => Samples::F32(all.into()),
        };
        Ok(Self { size: [images.len(), stack.height, stack.width], picture: Picture { channels, samples } })
    }

    pub fn load(self) -> Result<Arc<scene::Stack>> {
        scene::Stack::of_picture(&self.picture.load(&Tables::default())?, self.size).map(Arc::new)
    }
}
