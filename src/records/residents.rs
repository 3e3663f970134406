//! What records point to but do not hold, because many draw lists and jobs share it: the images of textures.
//!
//! The host reads them where they are. A GPU gets a copy of each, and keeps it while there is room.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::scene::Stack;

/// On a GPU: the texels of `crop`, row by row.
#[derive(Clone)]
pub struct Resident {
    pub stack: Arc<Stack>,
    pub image: usize,
    crop: Crop,
}

/// The left, the top, the width and the height of the texels that are needed.
pub type Crop = [u32; 4];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResidentKey(u64, u32, Crop);

impl Resident {
    pub fn key(&self) -> ResidentKey {
        ResidentKey(self.stack.id, self.image as u32, self.crop)
    }

    /// What a GPU's copy takes.
    pub fn bytes(&self) -> usize {
        4 * self.stack.format.words() * self.crop[2] as usize * self.crop[3] as usize
    }

    /// Calls `write` with the pieces of a GPU's copy, in order.
    pub fn copy(&self, mut write: impl FnMut(&[u32])) {
        let (stack, [left, top, width, height]) = (&self.stack, self.crop.map(|length| length as usize));
        let words = stack.format.words();
        let rows = &stack.image(self.image)[top * stack.width * words..][..height * stack.width * words];
        match width == stack.width {
            true => write(rows),
            false => rows.chunks(stack.width * words).for_each(|row| write(&row[left * words..][..width * words])),
        }
    }
}

/// Those of one part. Records name them by their slots.
#[derive(Default)]
pub struct Residents {
    pub slots: Vec<Resident>,
    by_key: FxHashMap<ResidentKey, usize>,
    pub bytes: usize,
}

impl Residents {
    #[inline]
    pub fn slot(&mut self, stack: &Arc<Stack>, image: usize, crop: Crop) -> usize {
        *self.by_key.entry(ResidentKey(stack.id, image as u32, crop)).or_insert_with(|| {
            let resident = Resident { stack: stack.clone(), image, crop };
            self.bytes += resident.bytes();
            self.slots.push(resident);
            self.slots.len() - 1
        })
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.by_key.clear();
        self.bytes = 0;
    }
}
