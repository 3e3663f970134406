//! Decides once for each call what its draws need, so that the loops over them need not ask.

use crate::base::array::Array;
use crate::encoding::tile::MANY_LEAVES;
use crate::scene::shape::Kind;
use crate::scene::{Call, Paint};

#[derive(Clone, Copy)]
pub struct CallPlan {
    /// Whether the draws are lone circles or boxes with a fill and nothing else, but perhaps a clip.
    pub is_plain: bool,
    /// Whether a draw's region is its shape's alone: no clip cuts it, and no texture's holes.
    pub is_whole: bool,
    /// Whether its tree is small enough to reach the engine as it is.
    pub is_small: bool,
    pub has_textures: bool,
    pub is_labelled: bool,
    /// Whether every draw has hard edges, and whether any can.
    is_hard: [bool; 2],
}

impl CallPlan {
    /// With `is_map`, the draws paint their numbers in place of their inks.
    pub fn new(call: &Call, is_map: bool) -> Self {
        // Every option is named, so that a new one does not compile until it has its place here.
        let Paint {
            fill,
            stroke,
            feather,
            blur,
            clip,
            label,
            // Every route reads these for each draw.
            blend: _,
            stroke_width: _,
            stroke_align: _,
            opacity: _,
            mask: _,
            // These say where a draw goes and what it is called, and not how it looks.
            z: _,
            image: _,
            key: _,
            group: _,
            keypoints: _,
        } = &call.paint;
        let may_be_hard = is_map || !call.paint.has_distance_gradient();
        let is_hard = is_map || (may_be_hard && matches!((feather, blur), (Array::Scalar(0.0), Array::Scalar(0.0))));
        let is_filled = fill.is_some() && stroke.is_none();
        Self {
            is_plain: matches!(call.shape.kind(), Kind::Circle | Kind::Box) && is_filled && is_hard,
            is_whole: clip.is_none() && !(is_map && call.may_be_cut_out()),
            is_small: call.shape.size() <= MANY_LEAVES as u64,
            has_textures: call.paint.textures().next().is_some(),
            is_labelled: label.is_some(),
            is_hard: [is_hard, may_be_hard],
        }
    }

    /// Whether a draw has no feather, no blur and no distance gradient.
    #[inline]
    pub fn is_hard(self, call: &Call, element: usize) -> bool {
        let is_sharp = || [&call.paint.feather, &call.paint.blur].iter().all(|own| own.at(&call.dims, element) == 0.0);
        self.is_hard[0] || (self.is_hard[1] && is_sharp())
    }
}
