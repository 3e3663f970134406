//! The records that coverage and distances come from, other than programs.

use crate::base::record::{codes, records};

/// A shader that chooses among a field's edges keeps a bit for each.
pub const MAX_FIELD_EDGES: usize = 4096;
/// The most edges of a soft field, times the samples that a pixel may take. No driver ends so many loop turns early.
const MAX_SOFT_WORK: usize = 32768;
/// Along each side of a pixel.
pub const MAX_SOFT_SAMPLES: u32 = 32;

records! {
    /// A position that keeps its precision in f32 anywhere on a canvas.
    pub struct Anchored {
        pub whole: [i32; 2],
        pub rest: [f32; 2],
    }

    pub struct Disc {
        pub centre: Anchored,
        pub radius: f32,
        pub padding: f32,
    }

    /// A rounded box in its own frame, where it is upright and centred on the origin.
    pub struct BoxRecord {
        pub centre: Anchored,
        /// One pixel along x, and along y, in the box's frame.
        pub step_x: [f32; 2],
        pub step_y: [f32; 2],
        pub half: [f32; 2],
        /// Negative for the inner edge of a soft stroke.
        pub radius: f32,
        /// For a soft box, the samples along each side of a pixel.
        pub samples: u32,
    }

    /// A ready value for each pixel. Those of each block that is cut follow.
    pub struct MaskRecord {
        /// A bit for each block that is wholly covered, and for each that is cut.
        pub full: u32,
        pub cut: u32,
        /// If it is outlined, its program lies so many words before it.
        pub program: u32,
        pub padding: u32,
    }

    /// The edges that may be the nearest in a few tiles follow.
    ///
    /// Upright lines [`FAR`](super::FAR) to the left stand for the edges that were dropped there.
    pub struct FieldRecord {
        pub edges: u32,
        /// The distance of a soft edge.
        pub level: f32,
        pub origin: [f32; 2],
        /// The width and the height of a pixel.
        pub pixel: [f32; 2],
        /// What a distance is multiplied by.
        pub units: f32,
        pub padding: f32,
    }

    /// A line or an arc from `a` to `b`, seen from an origin.
    pub struct FieldEdge {
        pub a: [f32; 2],
        pub b: [f32; 2],
        /// The unit tangent at `a`.
        pub along: [f32; 2],
        pub curvature: f32,
        /// How far the tangent at `a` is from that of the edge before, with what rounding may turn either end by.
        pub turn: f32,
    }

    /// A region through a Gaussian. A pixel's coverage is the sum of the terms that follow.
    pub struct BlurredRecord {
        pub terms: u32,
        /// The least value that is more than noise.
        pub least: f32,
        pub origin: [f32; 2],
        pub sigma: [f32; 2],
        pub padding: [f32; 2],
    }

    /// The weight times a factor for each axis.
    pub struct BlurTerm {
        pub at: [f32; 2],
        pub weight: f32,
        /// A [`Term`].
        pub term: u32,
    }
}

codes! {
    /// With k the Gaussian averaged over a pixel and F its integral, both of the term's place from the pixel's centre:
    pub enum Term {
        /// k(x) k(y), for a speck.
        Dot,
        /// F(x) k(y), for a point of the boundary.
        Point,
        /// F(x) F(y), for an end of an upright line.
        Corner,
    }
}

impl FieldRecord {
    /// The most samples that a soft edge takes in a pixel.
    pub fn most_samples(&self) -> usize {
        let side = self.pixel[0].max(self.pixel[1]) * self.units;
        ((64.0 * side).sqrt().ceil() as u32).clamp(1, MAX_SOFT_SAMPLES).pow(2) as usize
    }

    /// The most edges that a shader takes for a soft edge.
    pub fn most_soft_edges(&self) -> usize {
        (MAX_SOFT_WORK / self.most_samples()).min(MAX_FIELD_EDGES)
    }
}

impl Anchored {
    #[inline]
    pub fn new(x: f64, y: f64) -> Self {
        let whole = [x, y].map(|value| value.clamp(-1e9, 1e9) as i32);
        Self { whole, rest: [(x - f64::from(whole[0])) as f32, (y - f64::from(whole[1])) as f32] }
    }

    /// Where the corner of a pixel lies, seen from here.
    #[inline]
    pub fn to(&self, pixel: [i32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| (pixel[axis] - self.whole[axis]) as f32 - self.rest[axis])
    }
}
