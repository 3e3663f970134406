//! COCO's record of one object.

use kurbo::Point;

use super::{Measures, corners};
use crate::scene::Object;

pub struct Record {
    pub image: u32,
    pub category: i64,
    pub bbox: [f64; 4],
    pub area: f64,
    pub counts: String,
}

impl Record {
    /// `None` if nothing of the object shows. `origin` is the corner of the image.
    pub fn new(object: &Object, measures: &Measures, origin: Point, counts: Option<String>) -> Option<Self> {
        let ([x0, y0, x1, y1], rounded) =
            (corners(measures.visible(), origin), |value: f64| (value * 1e4).round() / 1e4 + 0.0);
        Some(Self {
            image: object.image,
            category: i64::from(object.label) + 1,
            bbox: [x0, y0, x1 - x0, y1 - y0].map(rounded),
            area: rounded(measures.visible().area()),
            counts: counts.filter(|_| measures.visible().area() > 0.0)?,
        })
    }

    /// A line of JSON that lacks the opening brace and the id.
    pub fn line(&self, image_id: i64, [height, width]: [usize; 2]) -> String {
        let Self { category, bbox: [x, y, w, h], area, counts, .. } = self;
        format!(
            "\"image_id\":{image_id},\"category_id\":{category},\"bbox\":[{x:?},{y:?},{w:?},{h:?}],\"area\":{area:?},\
             \"iscrowd\":0,\"segmentation\":{{\"size\":[{height},{width}],\"counts\":\"{}\"}}}}\n",
            counts.replace('\\', "\\\\")
        )
    }
}
