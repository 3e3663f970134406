//! Every tolerance, with the bound that it serves.
//!
//! A pixel's coverage is promised within 0.0001. Float32 in a shader takes up to 0.00003 of that. A number that only
//! keeps a quotient finite bounds no error, and stands where it is used.

use kurbo::Rect;

// Rounding in f64. Each is a share of the numbers that it is added to.

/// Far more than any chain of our arithmetic loses, and far less than a pixel shows. Round numbers often put a value
/// exactly at a limit, such as a full turn, a miter limit or `min_area`, and this keeps rounding from deciding.
pub const ROUNDING: f64 = 1e-9;
/// A step that rounding cannot undo. It gives a dash of no length a direction, and moves a tangent off an axis.
pub const NUDGE: f64 = 1e-10;
/// What a short sum may lose. A length, an area or a coefficient below it counts as none.
pub const NEGLIGIBLE: f64 = 1e-12;
/// Some hundreds of last places. It moves a point that is 10^9 px away by at most 0.0001 px.
pub const LAST_PLACES: f64 = 1e-13;
/// Some tens of last places. Far from the origin, no fit can be finer.
pub const FEW_PLACES: f64 = 1e-14;
/// The error of a point on a curve, as a share of the terms that it is summed from.
pub const EVALUATION: f64 = 2e-15;
/// In place of [`LAST_PLACES`], for a sum that cancels to nearly 0 and so no longer shows the size of its terms.
pub const NEAR_ZERO: f64 = 1e-11;
/// What a number may have lost in f32 or on its way to us: in a file, an inversion or a quotient of sizes.
pub const SINGLE: f64 = 1e-6;
/// Widens bounds past any fit or rounding, in pixels or as a share of their size. It costs only time.
pub const MARGIN: f64 = 1e-3;

// Edges, in pixels.

/// How far fitted arcs may stray from a curve. Two sides of a thin shape then cost a pixel at most about 0.00006.
pub const FIT: f64 = 4e-5;
/// The area by which an engine's arcs may miss a curve, each time that it crosses the border of a pixel.
pub const ENGINE_FIT: f32 = 3e-5;
/// A shorter piece of a curve has no direction in f32.
pub const SHORTEST_PIECE: f32 = 3e-6;
/// A bend that fits within this is a corner.
pub const TINIEST_BEND: f64 = 0.1 * FIT;
/// An engine needs no join where a shared outline turns by a smaller sine. It moves the widest pen by 0.00001.
pub const SHARED_JOIN: f64 = 4e-4;
/// Edges nearer than this coincide, so a sliver or a crack between them has no area and no boundary to stroke.
/// It is far above the rounding of f64 on any canvas, and far below what a pixel shows.
pub const SLIVER: f64 = 1e-7;
/// In a large region [`SLIVER`] grows by this share of the size, which is twice the error of an SVG arc.
const SLIVER_SHARE: f64 = 2e-9;
/// [`SLIVER`] for a region that fills `bounds`.
pub fn sliver_within(bounds: Rect) -> f64 {
    let size = bounds.size().max_side();
    SLIVER + SLIVER_SHARE * size.min(4096.0) + FEW_PLACES * size
}

/// A join that moves the outline less than this is left out.
pub const JOIN: f64 = 1e-6;
/// An arc that strays less than this from its chord is a line.
pub const STRAIGHT: f64 = 1e-10;
/// Curves that cross at a sharp tip are fitted again, down to this, at which two fits of one curve coincide.
pub const FINEST_FIT: f64 = SLIVER / 2.0;
/// A region's corners are found where it is this many units across, so that they are the same at any scale. The next
/// six tolerances are in those units.
pub const CORNERS_SIZE: f64 = 1024.0;
/// Miters follow the tangents where curves cross, which a fit has less exactly than their places. It is half a sliver.
pub const CORNERS_FIT: f64 = 1e-6;
/// Where the crossings come from the curves themselves, this will do. It loses no more than a [`SHORTEST_SIDE`].
pub const FIT_BETWEEN_CORNERS: f64 = 5e-4;
/// How far arcs may stray from a run of tiny sides, such as the path of a curve's centres.
pub const TINY_SIDES_FIT: f64 = 1e-5;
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

/// Many curves may share a pixel, so one below a pixel across gets that share of the fit, down to this size.
pub const TINIEST_CURVE: f64 = 1e-4;
/// A leg of a curve gives no direction if its square is below this share of the chord's.
pub const SHORTEST_LEG: f64 = 1e-16;
/// Two arcs are joined if they stray this share of their length from one. An SVG arc's curves stray a tenth of that.
pub const SAME_CIRCLE: f64 = 1e-8;
/// And if the square of the angle between the tangents at their end is below this.
pub const SAME_TANGENT: f64 = 1e-13;
/// A turn whose sine is within this of a half turn's has no sure side. A round join serves for both.
pub const CUSP: f64 = 1e-3;
/// A turn with a smaller sine is no corner. Its miter would move an offset of 100 px by far less than [`FIT`].
pub const LEAST_CORNER: f64 = 1e-6;
/// A crossing is plain if nothing else is within this many slivers of it.
pub const PLAIN_CLEARANCE: f64 = 16.0;
/// Edges that cross at a smaller sine are left to the sweep, since rounding would move the crossing past a sliver.
pub const PLAIN_SINE: f64 = 1e-4;
/// Its square.
pub const PLAIN_SQUARED_SINE: f64 = 1e-8;
/// A parallel's tangent may differ by this sine from its neighbour's where they have no join. See [`JOIN`].
pub const LOOSE_JOINT: f64 = 3e-3;
/// This near to a cusp of a parallel, its branches may be too close to tell whether they cross. Either way bounds the same.
pub const CUSP_REACH: f64 = 0.02;
/// No crossing is plain further from the origin, where rounding comes too near to a sliver.
pub const FARTHEST_PLAIN: f64 = 1e6;
/// Two circles whose curvatures differ by a smaller share may run together for long, and are left to the sweep.
pub const LIKE_CURVATURES: f64 = 1e-3;
/// Below this squared sine an arc's area comes from its series, which is then exact but for rounding.
pub const SERIES: f64 = 1e-3;
/// A fillet is not searched for along less than this, a tenth of a [`SLIVER`].
pub const SHORTEST_TRAVEL: f64 = 1e-8;
/// Nor is a biarc fitted to it whose squared chord is below this share of the squared tolerance.
pub const SHORTEST_BIARC: f64 = 1e-4;
/// An arc of a level set that is shorter than this share of its cell is a line.
pub const SHORTEST_LEVEL_ARC: f64 = 1e-6;
/// Glyphs nearer than this many ems count as touching. It is far above the error of their fitted edges.
pub const GLYPH_CLEARANCE: f64 = 1e-4;

// Coverage, which is promised within 0.0001.

/// A coverage or an alpha this near to 1 is 1, and what shows through less is left out.
pub const NEARLY_FULL: f32 = 1e-6;
/// A coverage this near to 0 is 0, and so is this share of a box.
pub const NEARLY_EMPTY: f32 = 1e-7;
/// A blurred colour is divided by no smaller coverage.
pub const LEAST_COVERAGE: f32 = 1e-12;
/// A crossing nearer than this to the top of a slab is left inside it.
pub const THINNEST_SLAB: f32 = 4e-6;
/// A smaller disc or box, in pixels, is left to the edges, since f32 cannot hold its closed form.
pub const SMALLEST_PRIMITIVE: f64 = 1e-6;
/// Centres are moved by this, so that one on a left or a top edge is inside, however the edge was rounded.
pub const CENTRE_NUDGE: (f64, f64) = (1e-6, 1e-9);
/// How far the arcs of a stroke may stray where only centres count. Those are promised beyond 0.001 px of a boundary.
pub const CENTRES_FIT: f64 = 3e-4;
/// [`SLIVER`] in a seamless pixel. Float32 parts the edges of abutting draws by less, and such cracks would add up.
pub const SEAM_SLIVER: f64 = 3e-7;
/// An edge this near to a pixel may count as in it, and so small a share of it may come from another fit of the curves.
pub const GRAZING: f32 = 1e-3;
/// Draws whose weights add up to less than this may be composited one by one. The error is a quarter of its square.
pub const FAINT_DRAWS: f32 = 0.014;
/// So may those in a cell of less than this share of a pixel.
pub const FAINT_CELL: f64 = 1e-7;

// Distances, which are promised within 0.001 px.

/// How far the fit may move the tip of a notch, where curves cross at a small angle.
pub const TIP: f64 = 5e-4;
/// How far a boundary may then be moved between its corners, so that it has fewer edges.
pub const DISTANCE_FIT: f64 = 4e-4;
/// What f32 may lose of a direction or a place, as a share of its size.
pub const FIELD_ROUNDING: f32 = 5e-7;
/// Edges whose tangents are nearer than this at their joint make no kink in a soft edge.
pub const SMOOTH_TURN: f32 = 2e-3;

// Feathers and blurs.

/// A soft edge narrower than this, in pixels, is a hard one within the accuracy bound.
pub const FINEST_FEATHER: f64 = 0.002;
/// Curves may stray this share of a feather, which changes no pixel by more than 0.0002.
pub const FIT_OF_FEATHER: f64 = 5e-4;
/// But no more than this many pixels.
pub const COARSEST_SOFT_FIT: f64 = 1e-3;
/// A box has a feather in closed form if its scales along x and y differ by less than this share.
pub const SQUARE_PIXELS: f64 = 1e-3;
/// A narrower blur, in pixels, changes no pixel within the bound.
pub const FINEST_BLUR: f64 = 1e-5;
/// A disc or a box with a variance below this share of the blur's is a wider Gaussian, within 0.0008 of its peak.
pub const SPECK_VARIANCE: f64 = 0.05;
/// Any shape is that if it is below this share of the standard deviation across.
pub const SPECK_SIZE: f64 = 0.25;
/// Neither may be slanted: this is the largest covariance, in the same way.
pub const SPECK_COVARIANCE: f64 = 1e-3;
/// A speck ends at this many standard deviations, where it is below this share of its peak.
pub const SPECK_END: (f64, f64) = (4.7, 2e-5);
/// The two sides of a region cancel too nearly for f32 if it is thinner than this share of the blur, or so many pixels.
pub const THIN_REGION: (f64, f64) = (0.04, 0.02);
/// Curves may stray this share of a blurred region's thickness, and of the larger of its blur and a pixel.
pub const FIT_OF_BLUR: f64 = 3e-4;
/// But no more than this many pixels, for the sake of its centroid.
pub const COARSEST_BLUR_FIT: f64 = 1e-3;
/// A blurred value within this share of a tile's largest from 0, or within this of 1, is that.
pub const BLUR_NOISE: f64 = 1e-6;
/// The same from 1 in an engine, where the terms cancel in f32.
pub const BLUR_FULL: f32 = 4e-6;
/// And from 0, for a flat region and for a tall one.
pub const BLUR_FLOOR: (f64, f64) = (2e-7, 2e-6);
/// The cells of a picture's blur are at most this share of its spread. An edge is then within 0.0013.
pub const LARGEST_BLUR_CELL: f64 = 0.25;
/// Cells of this share keep a grating of any period within 0.0045.
pub const FINEST_BLUR_CELL: f64 = 0.045;
/// Curves may stray this many cells while their crowding is counted.
pub const CROWDING_FIT: f64 = 0.02;
/// Draws that hide less than this many cells' area together hardly change how those under them blend.
pub const FAINT_SPECKS: f32 = 0.02;

// Labels and measurements.

/// An edge's end this near to a pixel's border is on it. Map coordinates in the millions are rounded by up to a fifth of
/// this, and a zone that follows the grid must not take a speck of the next pixel, whose value may be all that it has.
pub const ON_BORDER: f64 = 1e-6;
/// How far the edges of labels may stray. A speck between two fits is then no wider than [`FIT`].
pub const LABEL_FIT: f64 = FIT / 2.0;
/// Two fits of one shape differ in area by less than this share.
pub const FITTED_AREA: f64 = 1e-5;
/// The radius of the ring of probes round a keypoint, in pixels. It is well above [`FIT`].
pub const PROBE_RADIUS: f64 = 1e-3;
/// An exported polygon may stray this share of its region's thickness, which is its area over its perimeter.
pub const POLYGON_ROUGHNESS: f64 = 0.01;
/// The least and the most pixels that this comes to.
pub const POLYGON_FIT: (f64, f64) = (1e-6, 0.05);
/// How far a curve may stick out of its oriented box, in pixels.
pub const HULL_FIT: f64 = 0.002;
/// The default tolerance of a contour, as a share of its own width and height.
pub const USUAL_CONTOUR: f64 = 1e-4;
/// The least tolerance of contours, as a share of the shape's size.
pub const FINEST_CONTOUR: f64 = 1e-10;
