//! What a pickle holds once and refers to by number: shapes, glyphs, and the images of textures.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::geometry::Glyph;
use crate::scene::shape::Shape;
use crate::scene::{Stack, Texture};

/// Of a pickle that is being read.
#[derive(Default)]
pub struct Tables {
    pub glyphs: Vec<Arc<Glyph>>,
    pub stacks: Vec<Arc<Stack>>,
    pub shapes: Vec<Shape>,
}

/// Gives each its row, in the order of first use.
#[derive(Default)]
pub struct Writer<'a> {
    pub glyphs: Vec<&'a Glyph>,
    /// Each with the images that are stored, in rising order.
    pub stacks: Vec<(&'a Stack, Vec<usize>)>,
    pub shapes: Vec<&'a Shape>,
    /// By address.
    rows: FxHashMap<usize, usize>,
    /// By id.
    stack_rows: FxHashMap<u64, usize>,
}

impl<'a> Writer<'a> {
    /// For a texture, from which any image can still be picked.
    pub fn holding(stack: &'a Stack) -> Self {
        let stack_rows = [(stack.id, 0)].into_iter().collect();
        Self { stacks: vec![(stack, (0..stack.images).collect())], stack_rows, ..Self::default() }
    }

    /// For a canvas, which needs only the images that it shows.
    pub fn showing(textures: impl Iterator<Item = &'a Texture>) -> Self {
        let mut writer = Self::default();
        for texture in textures {
            let row = *writer.stack_rows.entry(texture.stack.id).or_insert_with(|| {
                writer.stacks.push((&texture.stack, Vec::new()));
                writer.stacks.len() - 1
            });
            writer.stacks[row].1.extend(texture.index.values().iter().filter_map(|&index| texture.image(index)));
        }
        for (_, images) in &mut writer.stacks {
            images.sort_unstable();
            images.dedup();
            // A stack cannot be empty.
            images.resize(images.len().max(1), 0);
        }
        writer
    }

    /// The row of a texture's stack, and its indices among the stored images. A stack that is not stored has row 0.
    pub fn place(&self, texture: &Texture) -> (usize, Vec<f64>) {
        let Some(&row) = self.stack_rows.get(&texture.stack.id) else { return (0, texture.index.values().to_vec()) };
        let stored = |image| self.stacks[row].1.partition_point(|&other| other < image) as f64;
        (row, texture.index.values().iter().map(|&index| texture.image(index).map_or(index, stored)).collect())
    }

    pub fn glyph(&mut self, glyph: &'a Glyph) -> usize {
        *self.rows.entry(std::ptr::from_ref(glyph).addr()).or_insert_with(|| {
            self.glyphs.push(glyph);
            self.glyphs.len() - 1
        })
    }

    /// Adds a shape after its operands. A chain may be too long for recursion.
    pub fn shape(&mut self, root: &'a Shape) -> usize {
        let mut pending = vec![root];
        while let Some(&shape) = pending.last() {
            if let Some(missing) = shape.operands().iter().find(|operand| !self.rows.contains_key(&operand.id())) {
                pending.push(missing);
                continue;
            }
            if let Entry::Vacant(new) = self.rows.entry(shape.id()) {
                new.insert(self.shapes.len());
                self.shapes.push(shape);
            }
            pending.pop();
        }
        self.rows[&root.id()]
    }
}
