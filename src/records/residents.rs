//! What records point to but do not hold, because many draw lists and jobs share it: images and fitted glyphs.
//!
//! The host reads them where they are. A GPU gets a copy of each, and keeps it while there is room.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::geometry::GlyphFit;
use crate::scene::Stack;

#[derive(Clone)]
pub enum Resident {
    /// On a GPU: the texels of `crop`, row by row.
    Image { stack: Arc<Stack>, image: usize, crop: Crop },
    /// On a GPU: the number of its points, and those.
    Glyph(Arc<GlyphFit>),
}

/// The left, the top, the width and the height of the texels that are needed.
pub type Crop = [u32; 4];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResidentKey(u64, u32, Crop);

impl Resident {
    pub fn key(&self) -> ResidentKey {
        match self {
            Self::Image { stack, image, crop } => ResidentKey(stack.id, *image as u32, *crop),
            Self::Glyph(fit) => ResidentKey(fit.id, 0, [0; 4]),
        }
    }

    /// What a GPU's copy takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Image { stack, crop: [.., width, height], .. } => {
                4 * stack.format.words() * *width as usize * *height as usize
            }
            Self::Glyph(fit) => 4 + size_of_val(&fit.points[..]),
        }
    }

    /// Calls `write` with the pieces of a GPU's copy, in order.
    pub fn copy(&self, mut write: impl FnMut(&[u32])) {
        match self {
            Self::Image { stack, image, crop } => {
                let ([left, top, width, height], words) = (crop.map(|length| length as usize), stack.format.words());
                let rows = &stack.image(*image)[top * stack.width * words..][..height * stack.width * words];
                match width == stack.width {
                    true => write(rows),
                    false => {
                        rows.chunks(stack.width * words).for_each(|row| write(&row[left * words..][..width * words]))
                    }
                }
            }
            Self::Glyph(fit) => {
                write(&[fit.points.len() as u32]);
                write(bytemuck::cast_slice(&fit.points));
            }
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
    pub fn image(&mut self, stack: &Arc<Stack>, image: usize, crop: Crop) -> usize {
        self.slot(ResidentKey(stack.id, image as u32, crop), || Resident::Image { stack: stack.clone(), image, crop })
    }

    #[inline]
    pub fn glyph(&mut self, fit: &Arc<GlyphFit>) -> usize {
        self.slot(ResidentKey(fit.id, 0, [0; 4]), || Resident::Glyph(fit.clone()))
    }

    #[inline]
    fn slot(&mut self, key: ResidentKey, make: impl FnOnce() -> Resident) -> usize {
        *self.by_key.entry(key).or_insert_with(|| {
            let resident = make();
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
