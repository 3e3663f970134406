//! Lines, arcs and Bézier curves, and how the last are fitted with the first two.

mod bezier;
mod boxes;
mod coarsen;
mod crossing;
mod fit;
pub mod level_set;
mod linear;
mod moments;
mod monotone;
mod rational;
mod rounding;
mod segment;
mod spline;

pub use bezier::{Curve, cubics, hull, is_gap, points_of};
pub use boxes::BoxTree;
pub use coarsen::coarsened;
pub use crossing::{CrossingSearch, CurveCrossing, CurveSpan};
pub use fit::{Conic, Fit, Parametric, biarc_through, merge_arcs};
pub use linear::{flattens, greater, length, lesser, mapped_bounds, rim_matrix, similarity_scale, stretches};
pub use moments::{Moments, exact_bulge};
pub use monotone::MonotoneCurve;
pub use rounding::{is_same_point, rounding_length};
pub use segment::{AXES, Axis, NOWHERE, Segment, bounding_box, including, overlap, quadrant, rectangle, union};
pub use spline::Spline;
