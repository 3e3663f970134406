//! The numbers of YOLO's label lines.

use kurbo::{Affine, Point, Rect, Size, Vec2};

use super::polygons::{one_ring, rings};
use crate::base::choice::choices;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::{HULL_FIT, NEGLIGIBLE, ON_BORDER, ROUNDING};
use crate::geometry::{Outline, convex_hull, flattened, sides};
use crate::output::labels::{Annotator, Keypoint};

choices! {
    YoloTask { Detect = "detect", Segment = "segment", Obb = "obb", Pose = "pose" }
}

/// The centre and the size of a box. `frame` is the image, in the same pixels.
pub fn upright(bounds: Rect, frame: Rect) -> String {
    let scale = Decimals::of(frame.size());
    let [x, y] = scale.round(bounds.center() - frame.origin().to_vec2()).map(|steps| steps.clamp(1, scale.whole - 1));
    let [width, height] = scale.round(bounds.size().to_vec2().to_point());
    // Readers work the corners out from the rounded numbers, and refuse a box that is empty or leaves the image.
    let fitted = |size: u64, centre: u64| size.clamp(1, 2 * centre.min(scale.whole - centre));
    scale.text([x, y, fitted(width, x), fitted(height, y)])
}

/// What follows the box in a pose's line.
pub fn pose(keypoints: &[Keypoint], frame: Rect) -> String {
    let scale = Decimals::of(frame.size());
    keypoints.iter().map(|&[x, y, flag]| format!("{} {flag}", scale.text(scale.round(Point::new(x, y))))).collect()
}

/// The polygon or the oriented box of a visible part. `None` if nothing shows.
pub fn outlined(task: YoloTask, visible: &Outline, frame: Rect) -> Option<String> {
    let bounds = visible.moments().bounds()?;
    let points = match task {
        YoloTask::Obb => least_rectangle(visible, bounds, frame).to_vec(),
        _ => one_ring(rings(visible)),
    };
    let scale = Decimals::of(frame.size());
    Some(scale.text(points.into_iter().flat_map(|point| scale.round(point - frame.origin().to_vec2()))))
}

/// Coordinates as shares of the image's size, in whole steps of a thousandth of a pixel or less.
struct Decimals {
    size: Size,
    /// The steps in a share of 1: a power of ten.
    whole: u64,
}

impl Decimals {
    fn of(size: Size) -> Self {
        Self { size, whole: 10u64.pow((size.max_side().log10().ceil() as u32 + 3).max(6)) }
    }

    /// Ultralytics drops an image with any number outside 0 to 1.
    fn round(&self, point: Point) -> [u64; 2] {
        [point.x / self.size.width, point.y / self.size.height]
            .map(|share| (share.clamp(0.0, 1.0) * self.whole as f64 + 0.5) as u64)
    }

    /// Integers print far faster than floats.
    fn text(&self, numbers: impl IntoIterator<Item = u64>) -> String {
        let (numbers, mut buffer) = (numbers.into_iter(), itoa::Buffer::new());
        let mut text = String::with_capacity(12 * numbers.size_hint().0);
        for steps in numbers {
            text.push_str(if steps == self.whole { " 1." } else { " 0." });
            text.push_str(&buffer.format(self.whole + steps)[1..]);
        }
        text
    }
}

/// The rectangle of least area round a region, among those that lie in the image.
fn least_rectangle(visible: &Outline, upright: Rect, frame: Rect) -> [Point; 4] {
    let hull = convex_hull(visible.0.iter().flat_map(|contour| flattened(contour, HULL_FIT)).collect());
    let corners = |r: Rect| [(r.x0, r.y0), (r.x1, r.y0), (r.x1, r.y1), (r.x0, r.y1)].map(Point::from);
    let (mut best, image) = ((upright.area(), corners(upright)), frame.inflate(ON_BORDER, ON_BORDER));
    // It has a side along a side of the hull. The vertices that touch the other three only move on as that one does,
    // which is the method of rotating calipers.
    let (mut touching, vertex) = ([0; 3], |index: usize| hull[index % hull.len()].to_vec2());
    for (side, (start, end)) in
        sides(&hull).enumerate().filter(|(_, (start, end))| start.distance_squared(*end) > NEGLIGIBLE)
    {
        let along = (end - start).normalize();
        let (mut index, directions) = (side + 1, [along, along.turn_90(), -along]);
        let [right, top, left] = [0, 1, 2].map(|caliper| {
            index = index.max(touching[caliper]);
            while index < side + hull.len() && (vertex(index + 1) - vertex(index)).dot(directions[caliper]) > -ROUNDING
            {
                index += 1;
            }
            touching[caliper] = index;
            vertex(index).dot(directions[caliper])
        });
        let rect = Rect::new(-left, start.to_vec2().dot(directions[1]), right, top);
        let Vec2 { x: cos, y: sin } = along;
        let found = corners(rect).map(|corner| Affine::new([cos, sin, -sin, cos, 0.0, 0.0]) * corner);
        if rect.area() < best.0 && found.iter().all(|&corner| image.contains(corner)) {
            best = (rect.area(), found);
        }
    }
    best.1
}

impl Annotator {
    /// Each object's polygon or oriented box, as a YOLO label file has it after the class.
    pub fn yolo_outlines(&self, task: YoloTask, stop: &Stop) -> Result<Vec<Option<String>>> {
        self.map_outlines::<true, _>(stop, |outline| outlined(task, &outline, self.frame()))
    }
}
