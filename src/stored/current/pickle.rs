//! A whole pickle: a value, and the tables that it refers to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::schema::Shape;
use super::store::Store;
use super::tables::{Tables, Writer};
use super::values::{Outline, Stack};
use crate::base::error::Result;
use crate::scene;

#[derive(Serialize, Deserialize)]
pub struct Pickle<'a, T> {
    pub glyphs: Vec<Outline>,
    pub stacks: Vec<Stack<'a>>,
    /// Each after its operands. A shared operand is stored once, and reading needs no recursion.
    pub shapes: Vec<Shape<'a>>,
    pub value: T,
}

impl<'a, T> Pickle<'a, T> {
    pub fn new<Live>(live: &'a Live, mut writer: Writer<'a>) -> Result<Self>
    where
        T: Store<'a, Live>,
    {
        let value = T::store(live, &mut writer)?;
        let shapes = std::mem::take(&mut writer.shapes).into_iter().map(|shape| Shape::store(shape, &mut writer));
        let shapes = shapes.collect::<Result<_>>()?;
        let glyphs = writer.glyphs.iter().map(|glyph| Outline::of(&glyph.outline)).collect();
        let stacks = writer.stacks.iter().map(|(stack, images)| Stack::of(stack, images)).collect::<Result<_>>()?;
        Ok(Self { glyphs, stacks, shapes, value })
    }

    /// `stack` goes after the pickle's own.
    pub fn load<Live>(self, stack: Option<Arc<scene::Stack>>) -> Result<Live>
    where
        T: Store<'a, Live>,
    {
        let mut tables = Tables {
            glyphs: self.glyphs.into_iter().map(Outline::into_glyph).collect::<Result<_>>()?,
            stacks: self.stacks.into_iter().map(Stack::load).chain(stack.map(Ok)).collect::<Result<_>>()?,
            shapes: Vec::with_capacity(self.shapes.len()),
        };
        for shape in self.shapes {
            tables.shapes.push(shape.load(&tables)?);
        }
        self.value.load(&tables)
    }
}
