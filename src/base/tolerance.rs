//! Every tolerance of the edges, in pixels, with the bound that it serves.
//!
//! A pixel's coverage is promised within 0.0001. Float32 in a shader takes up to 0.00003 of that.

use kurbo::Rect;

/// How far fitted arcs may stray from a curve. Two sides of a thin shape then cost a pixel at most about 0.00006.
pub const FIT: f64 = 4e-5;

/// Edges nearer than this coincide, so a sliver or a crack between them has no area and no boundary to stroke.
/// It is far above the rounding of f64 on any canvas, and far below what a pixel shows.
pub const SLIVER: f64 = 1e-7;

/// In a large region [`SLIVER`] grows by this share of the size, which is twice the error of an SVG arc.
const SLIVER_SHARE: f64 = 2e-9;

/// [`SLIVER`] for a region that fills `bounds`.
pub fn sliver_within(bounds: Rect) -> f64 {
    let size = bounds.size().max_side();
    SLIVER + SLIVER_SHARE * size.min(4096.0) + 1e-14 * size
}

/// A join that moves the outline less than this is left out.
pub const JOIN: f64 = 1e-6;

/// An arc that strays less than this from its chord is a line.
pub const STRAIGHT: f64 = 1e-10;

/// Curves that cross at a sharp tip are fitted again, down to this, at which two fits of one curve coincide.
pub const FINEST_FIT: f64 = SLIVER / 2.0;

/// A region's corners are found where it is this many units across, so that they are the same at any scale. The next
/// four tolerances are in those units.
pub const CORNERS_SIZE: f64 = 1024.0;

/// Miters follow the tangents where curves cross, which a fit has less exactly than their places. It is half a sliver.
pub const CORNERS_FIT: f64 = 1e-6;

/// A shorter edge has no direction of its own.
pub const SHORTEST_SIDE: f64 = 5e-5;

/// A corner touches an edge that is this near.
pub const TOUCH: f64 = 4.0 * SHORTEST_SIDE;

/// A bend with a smaller radius counts as smooth within this distance, however its edges meet.
pub const HAIRPIN: f64 = 0.1;

/// How far the arcs of a fillet may stray from it, where other curves get `fit`. Coverage is promised within 0.002 there.
pub fn fillet_tolerance(fit: f64, radius: f64) -> f64 {
    (10.0 * fit).max(1e-6) + 1e-10 * radius
}
