//! The stated limits. `docs/engines.md` lists them for users.

/// Pixels along one side of a canvas.
pub const SIDE: usize = 1 << 18;
/// Images in a batch.
pub const IMAGES: usize = 100_000_000;
/// Elements of one argument, and draws from one broadcast.
pub const ELEMENTS: usize = 100_000_000;
/// Bytes of one result.
pub const RESULT_BYTES: u128 = 1 << 40;
/// Changes of operator from the root of a shape to a leaf. A chain of one operator counts once.
pub const DEPTH: u32 = 2_000;
/// Shapes and operations in one tree, a shared one counted at each use.
pub const TREE_SIZE: u64 = 2_000_000;
/// Lines and arcs in one draw. Each takes 40 bytes.
pub const EDGES: usize = 16_000_000;
/// Sides of a regular polygon, points of a star, and dashes of a stroke.
pub const REPEATS: usize = 1_000_000;
/// Pixels to the boundary of a shape that is itself larger than this. Rounding tangles a farther one.
pub const DISTANCE: f64 = 1e10;
/// The length of the fillets along one contour of a smooth boolean, in radii. They are traced in steps shorter than one.
pub const FILLET_RADII: usize = 500_000;
/// Bytes of UTF-8 in all the strings of one shape. Each character takes 32 when it is set.
pub const TEXT_BYTES: usize = 100_000_000;
/// Bytes of UTF-8 in a line with right-to-left characters. Ordering and shaping one cannot be interrupted.
pub const BIDI_LINE_BYTES: usize = 1_000_000;
/// Bytes of a WOFF font once it is unpacked. WOFF2's decoder has a limit of its own, which is no higher.
pub const FONT_BYTES: usize = 256 << 20;
/// Texels in one image of a texture. Shaders count its words in 32 bits.
pub const TEXELS: usize = 1 << 28;
/// The standard deviation of a blur, in pixels.
pub const BLUR: f64 = 10_000.0;
/// Colours in one gradient.
pub const STOPS: usize = 1024;
/// Annotated objects in one image. Their ids pass through f32.
pub const OBJECTS: usize = 1 << 24;
/// Keypoints of one object.
pub const KEYPOINTS: usize = 1_000_000;
/// Copies of one draw that reach a periodic canvas.
pub const COPIES: u64 = 4096;
