//! Which images of the textures' stacks go into a pickle.

use std::collections::HashMap;

use super::{v1, v2};
use crate::base::error::Result;
use crate::base::runtime::room::require;
use crate::scene::{Picture, Samples, Stack, Texture};

/// The stacks in the order of their first use, each with the images that are stored, in rising order.
#[derive(Default)]
pub struct StackTable<'a> {
    stacks: Vec<(&'a Stack, Vec<usize>)>,
    /// By the stack's id.
    rows: HashMap<u64, usize>,
}

impl<'a> StackTable<'a> {
    /// For a texture, from which any image can still be picked.
    pub fn whole(stack: &'a Stack) -> Self {
        Self { stacks: vec![(stack, (0..stack.images).collect())], rows: [(stack.id, 0)].into() }
    }

    /// For a canvas, which needs only the images that it shows.
    pub fn used(textures: impl Iterator<Item = &'a Texture>) -> Self {
        let mut table = Self::default();
        for texture in textures {
            let row = *table.rows.entry(texture.stack.id).or_insert_with(|| {
                table.stacks.push((&texture.stack, Vec::new()));
                table.stacks.len() - 1
            });
            table.stacks[row].1.extend(texture.index.values().iter().filter_map(|&index| texture.image(index)));
        }
        for (_, images) in &mut table.stacks {
            images.sort_unstable();
            images.dedup();
            // A stack cannot be empty.
            images.resize(images.len().max(1), 0);
        }
        table
    }

    /// The row of a texture's stack, and its indices among the stored images. A stack that is not stored has row 0.
    pub fn place(&self, texture: &Texture) -> (usize, Vec<f64>) {
        let Some(&row) = self.rows.get(&texture.stack.id) else { return (0, texture.index.values().to_vec()) };
        let stored = |image| self.stacks[row].1.partition_point(|&other| other < image) as f64;
        (row, texture.index.values().iter().map(|&index| texture.image(index).map_or(index, stored)).collect())
    }

    pub fn finish(self) -> Result<Vec<v2::Stack<'static>>> {
        let each = self.stacks.into_iter().map(|(stack, images)| {
            // Its samples are no larger than its words, but their vector grows by doubling.
            require("the texture's pixels", 2 * images.len() * stack.bytes() / stack.images)?;
            let Picture { channels, samples } = stack.picture(&images);
            let samples = match samples {
                Samples::U8(samples) => v1::Samples::U8(samples.into()),
                Samples::U16(samples) => v1::Samples::U16(samples.into()),
                Samples::F32(samples) => v1::Samples::F32(samples.into()),
            };
            let size = [images.len(), stack.height, stack.width];
            Ok(v2::Stack { size, picture: v1::Picture { channels, samples } })
        });
        each.collect()
    }
}
