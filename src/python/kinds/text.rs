//! The `Text` class, and the method of `Canvas` that draws it.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::declare::shape;
use super::font::font;
use crate::base::array::{Array, Dims};
use crate::base::error::{Error, refuse};
use crate::base::limits;
use crate::base::missing::MISSING;
use crate::python::canvas::class::Canvas;
use crate::python::convert::Number::{self, Plain};
use crate::python::convert::{Any, Meaning, Name, arguments, checked_dims, is_list, read};
use crate::python::paint::keywords::Keywords;
use crate::python::runtime::errors::wrong_type;
use crate::python::runtime::jobs;
use crate::python::shape::PyShape;
use crate::scene::shape::{Kind, Operands, Shape};
use crate::scene::text::{Strings, Typeset};

shape! {
    /// The region covered by the characters of a string, or an array of such regions.
    ///
    /// Text is laid out with kerning, ligatures and support for right-to-left scripts, and without hinting. The tops
    /// of the letters point to -y, unless `Canvas.text` draws them, which keeps them upright under any `extent`.
    ///
    /// Args:
    ///     text: A string, or an array of strings. A newline starts a new line.
    ///     x: The horizontal position of each line. See `align`.
    ///     y: The vertical position of the text. See `baseline`.
    ///     size: The font size (the em), like `font-size` in CSS.
    ///     font: A `Font`, or the path of a font file. None is DejaVu Sans, which comes with sdfcanvas.
    ///     align: Which part of each line is at `x`: "left", "center" or "right".
    ///     baseline: Which part of the text is at `y`. "alphabetic" is the baseline of the first line. "top",
    ///         "middle" and "bottom" refer to the block of all lines, each from the font's ascent to its descent.
    ///     angle: The rotation about (x, y), in radians from +x toward +y.
    ///     line_height: The distance between baselines, as a multiple of `size`.
    Text, text as "text", is_line: false,
    "text, x, y, size, *, font=None, align='left', baseline='alphabetic', angle=0, line_height=1.2",
    (text, x, y, size, *, font = None, align = Name::Default("left"), baseline = Name::Default("alphabetic"),
        angle = Plain(0.0), line_height = Plain(1.2)),
    |text: &Any, x: Number, y: Number, size: Number, font: Option<&Any>, align: Name, baseline: Name, angle: Number,
        line_height: Number;
        axes: "Whatever the canvas's `extent`, the text is upright, and neither mirrored nor stretched.\n\
            `size` is in the canvas units of the y axis."|
    typeset(text, [x, y, size, angle, line_height], font, [align, baseline], axes)
}

#[pymethods]
impl Text {
    /// Splits the text into one shape per character, each in its original position.
    ///
    /// Spaces and newlines become empty shapes. A ligature is cut into slices of equal width, one per character.
    /// Call this method before indexing or transforming the text, because those return a plain `Shape`.
    ///
    /// Returns:
    ///     An array of shapes with a new last axis, as long as the longest string. Shorter strings are padded
    ///     with empty shapes.
    fn glyphs<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        let shape = &this.as_super().get().0;
        let Kind::Text(typeset, axes) = shape.kind() else { unreachable!("a Text has no other kind") };
        let work = typeset.dims().count() + typeset.glyph_count();
        let kind = Kind::Text(
            jobs::run(this.py(), work as u64, |stop| typeset.characters(shape.dims().rank(), stop))?.into(),
            *axes,
        );
        let arguments = shape.arguments().iter().map(|array| match array {
            Array::Scalar(_) => Ok(array.clone()),
            Array::Dense(_) => Array::new(Dims::new(&[array.dims().axes(), &[1]].concat())?, array.values().to_vec()),
        });
        let characters = Shape::new(kind, arguments.collect::<Result<_, Error>>()?, Operands::new())?;
        Bound::new(this.py(), PyClassInitializer::from(PyShape(characters)).add_subclass(Self))
    }
}

fn typeset(
    text: &Any,
    numbers: [Number; 5],
    given: Option<&Any>,
    [align, baseline]: [Name; 2],
    axes: [f64; 2],
) -> PyResult<Shape> {
    let (font, anchor) = (font(given)?, (align.choice("align")?, baseline.choice("baseline")?));
    let (strings, masked) = strings(text)?;
    let dims = masked.dims();
    let typeset = jobs::run(text.py(), strings.bytes() as u64 / 2, |stop| {
        Typeset::new(dims.clone(), &strings, &font, anchor, stop)
    })?;
    let kind = Kind::Text(typeset.into(), axes);
    let mut arguments = arguments(&kind, numbers)?;
    if masked.values().contains(&true) {
        let whole = Dims::broadcast([("text", dims), ("x", arguments[0].dims())].into_iter())?;
        let x = |at| if masked.at(&whole, at) { MISSING } else { arguments[0].at(&whole, at) };
        arguments[0] = Array::from_fn(whole.clone(), x)?;
    }
    Ok(Shape::new(kind, arguments, Operands::new())?)
}

/// The strings in C order, and which of them are masked. Those are empty.
fn strings(given: &Any) -> PyResult<(Strings, Array<bool>)> {
    const WANTED: &str = "a string or an array of them (for numbers, use str or np.char.mod)";
    let is_string = |item: Any| item.is_instance_of::<PyString>();
    let (items, masked) = match given.cast::<PyList>() {
        _ if is_string(given.clone()) => (PyList::new(given.py(), [given])?, Array::Scalar(false)),
        Ok(list) if list.iter().all(is_string) => (list.clone(), Array::from_fn(Dims::new(&[list.len()])?, |_| false)?),
        _ => {
            let found = read("text", given, Meaning::Numbers)?;
            let dims = checked_dims("text", &found.array)?;
            let mut masked = vec![false; dims.count()];
            found.mark(&mut masked, true)?;
            if !b"UOT".contains(&found.array.dtype().kind()) && masked.contains(&false) {
                return Err(wrong_type("text", WANTED, given));
            }
            // In a list, NumPy has made strings of the numbers too, such as "nan".
            let items = match is_list(given) {
                true => given.py().import("numpy")?.call_method1("asarray", (given, "object"))?,
                false => found.array.into_any(),
            };
            (items.call_method0("ravel")?.call_method0("tolist")?.cast_into()?, Array::new(dims, masked)?)
        }
    };
    let mut strings = Strings::default();
    for (index, (item, &is_masked)) in items.iter().zip(masked.values()).enumerate() {
        // Among other objects, NumPy leaves a string in an array of its own.
        let item = if item.is_instance_of::<PyUntypedArray>() && item.len().is_err() {
            item.call_method0("item")?
        } else {
            item
        };
        let label = || masked.dims().label("text", index);
        match item.cast::<PyString>().map(|text| text.to_str()) {
            _ if is_masked => strings.push("")?,
            Ok(Ok(text)) if strings.bytes() + text.len() <= limits::TEXT_BYTES => strings.push(text)?,
            Ok(Ok(_)) => refuse!("text has more than the limit of {} bytes in all", limits::TEXT_BYTES),
            Ok(Err(_)) => refuse!("{} has a lone surrogate, which is not a valid Unicode character", label()),
            Err(_) => {
                return Err(wrong_type(&label(), if masked.dims().rank() == 0 { WANTED } else { "a string" }, &item));
            }
        }
    }
    Ok((strings, masked))
}
