//! COCO's record of one object.

use std::fmt::Write;

use kurbo::{Point, Rect};

use super::polygons::{one_ring, rings};
use crate::base::choice::choices;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::geometry::{Outline, Polygon, signed_area};
use crate::output::labels::{Annotator, Keypoint, Measures, corners};
use crate::scene::Object;

choices! {
    Segmentation { Rle = "rle", Polygon = "polygon" }
}

pub enum CocoMask {
    /// Compressed run lengths.
    Counts(String),
    /// Each is x and y in turn, for three points or more. Readers take their union.
    Polygons(Vec<Vec<f64>>),
}

impl CocoMask {
    /// A polygon for each piece. COCO has no holes, so with any of those it is one polygon with bridges.
    pub fn outlined(visible: &Outline, frame: Rect) -> Self {
        let mut rings = rings(visible);
        rings.retain(|ring| ring.len() >= 3);
        if rings.iter().any(|ring| signed_area(ring) < 0.0) {
            rings = vec![one_ring(rings)];
        }
        let from_corner = |point: Point| [point.x - frame.x0, point.y - frame.y0].map(rounded);
        Self::Polygons(
            rings.into_iter().map(|ring: Polygon| ring.into_iter().flat_map(from_corner).collect()).collect(),
        )
    }
}

pub struct CocoRecord {
    pub image: u32,
    pub category: i64,
    pub key: i64,
    pub bbox: [f64; 4],
    pub area: f64,
    pub mask: CocoMask,
    pub keypoints: Vec<Keypoint>,
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

impl CocoRecord {
    /// `origin` is the corner of the image.
    pub fn new(object: &Object, measures: &Measures, origin: Point, mask: CocoMask, keypoints: &[Keypoint]) -> Self {
        let [x0, y0, x1, y1] = corners(measures.visible(), origin);
        Self {
            image: object.image,
            category: i64::from(object.label) + 1,
            key: object.key,
            bbox: [x0, y0, x1 - x0, y1 - y0].map(rounded),
            area: rounded(measures.visible().area()),
            mask: match mask {
                // A speck may be too small for a ring, and readers fail on an empty list.
                CocoMask::Polygons(none) if none.is_empty() => {
                    CocoMask::Polygons(vec![[x0, y0, x1, y0, x1, y1, x0, y1].map(rounded).into()])
                }
                mask => mask,
            },
            keypoints: keypoints.iter().map(|keypoint| keypoint.map(rounded)).collect(),
        }
    }

    /// How many keypoints have a place.
    pub fn keypoints_given(&self) -> usize {
        self.keypoints.iter().filter(|[.., flag]| *flag > 0.0).count()
    }

    /// A line of JSON that lacks the opening brace and the id.
    pub fn line(&self, image_id: i64, [height, width]: [usize; 2], with_key: bool) -> String {
        let Self { category, bbox: [x, y, w, h], area, key, .. } = self;
        let mask = match &self.mask {
            CocoMask::Counts(counts) => {
                format!("{{\"size\":[{height},{width}],\"counts\":\"{}\"}}", counts.replace('\\', "\\\\"))
            }
            CocoMask::Polygons(polygons) => format!("{polygons:?}").replace(' ', ""),
        };
        let mut line = format!(
            "\"image_id\":{image_id},\"category_id\":{category},\"bbox\":[{x:?},{y:?},{w:?},{h:?}],\"area\":{area:?},\
             \"iscrowd\":0,\"segmentation\":{mask}"
        );
        if !self.keypoints.is_empty() {
            let each: Vec<_> = self.keypoints.iter().map(|[x, y, flag]| format!("{x:?},{y:?},{flag}")).collect();
            let _ = write!(line, ",\"keypoints\":[{}],\"num_keypoints\":{}", each.join(","), self.keypoints_given());
        }
        if with_key {
            let _ = write!(line, ",\"key\":{key}");
        }
        line + "}\n"
    }
}

impl Annotator {
    /// Each object's polygons, from the corner of the view.
    pub fn coco_masks(&self, stop: &Stop) -> Result<Vec<CocoMask>> {
        self.map_outlines::<true, _>(stop, |outline| CocoMask::outlined(&outline, self.frame()))
    }
}
