//! The methods of `Annotations` that put objects in the forms that trainers read.

use numpy::PyArrayMethods;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::annotations::Annotations;
use super::arrays::Any;
use super::jobs;
use super::options::{Name, not_one_of};
use crate::base::error::refuse;
use crate::base::runtime::threads;
use crate::output::labels::coco::Record;
use crate::output::labels::{Annotator, Measures, rle, yolo};

impl Annotations {
    /// What `each` makes of every image's instance map, its width and its number of objects, joined.
    fn per_object<T: Send>(&self, py: Python, each: fn(&[i32], usize, usize) -> Vec<T>) -> PyResult<Vec<T>> {
        let (instances, Annotator { view, objects, .. }) = (self.host_instances(py)?.try_readonly()?, &self.annotator);
        let images = instances.as_slice()?.chunks(view.pixels().max(1)).zip(0..).collect();
        let one = |(ids, image)| each(ids, view.columns.len(), objects.of_image(image).len());
        jobs::run(py, instances.as_slice()?.len() as u64 / 256, |_| {
            Ok(threads::map(images, one).into_iter().flatten().collect())
        })
    }

    fn coco_records(&self, py: Python) -> PyResult<Vec<Record>> {
        let rows = self.annotator.objects.rows.iter().zip(self.measures(py)?).zip(self.per_object(py, rle::encode)?);
        Ok(rows
            .filter_map(|((object, measures), counts)| Record::new(object, measures, self.origin(), counts))
            .collect())
    }
}

#[pymethods]
impl Annotations {
    /// A COCO dictionary. Masks are `instances == id` as RLE; objects with no such pixel are left out.
    ///
    /// `category_id` is the label plus 1, and an image's `id` is its index. `area` and `bbox` are
    /// those of the visible part, finer than a pixel. `names` has a name for each label.
    #[pyo3(signature = (names=None))]
    fn to_coco<'py>(&self, py: Python<'py>, names: Option<&Any>) -> PyResult<Bound<'py, PyDict>> {
        let wanted = "a list of strings, in the order of the labels";
        let names = names.map(|names| names.extract::<Vec<String>>().map_err(|_| not_one_of("names", wanted, names)));
        let names = names.transpose()?;
        macro_rules! dict {
            ($($key:literal: $value:expr),*) => {{
                let dict = PyDict::new(py);
                $(dict.set_item(pyo3::intern!(py, $key), $value)?;)*
                dict
            }};
        }
        let Annotator { scene, view, objects, .. } = &self.annotator;
        let (width, height) = (view.columns.len(), view.rows.len());
        let [images, annotations, categories] = [(); 3].map(|()| PyList::empty(py));
        let mut labels: Vec<_> = objects
            .rows
            .iter()
            .map(|object| object.label as usize)
            .chain(0..names.as_ref().map_or(0, Vec::len))
            .collect();
        labels.sort_unstable();
        labels.dedup();
        for label in labels {
            let Some(name) = names.as_ref().map_or(Some(label.to_string()), |names| names.get(label).cloned()) else {
                refuse!("names has no name for label {label}");
            };
            categories.append(dict!("id": label + 1, "name": name))?;
        }
        for image in 0..scene.sheet().images() {
            images
                .append(dict!("id": image, "file_name": format!("{image:08}.png"), "width": width, "height": height))?;
        }
        for Record { image, category, bbox, area, counts } in self.coco_records(py)? {
            let mask = dict!("size": [height, width], "counts": counts);
            annotations.append(dict!(
                "id": annotations.len() + 1, "image_id": image, "category_id": category,
                "bbox": bbox, "area": area, "iscrowd": 0, "segmentation": mask
            ))?;
        }
        Ok(
            dict!("info": dict!("description": "Made with sdfcanvas"), "images": images, "annotations": annotations, "categories": categories),
        )
    }

    /// The objects of `to_coco` as text, without the cost of a dictionary for each.
    fn _coco_lines(&self, py: Python, image_ids: Vec<i64>) -> PyResult<String> {
        let Annotator { scene, view, .. } = &self.annotator;
        if image_ids.len() != scene.sheet().images() {
            refuse!("image_ids needs one id for each image");
        }
        let (records, size) = (self.coco_records(py)?, [view.rows.len(), view.columns.len()]);
        Ok(py.detach(|| records.iter().map(|record| record.line(image_ids[record.image as usize], size)).collect()))
    }

    /// The text of a YOLO label file for each image. The class is the label.
    ///
    /// `task` is "detect", "segment" (one polygon for each object, its pieces and holes joined by
    /// bridges of no width) or "obb" (the least rectangle round the visible part that lies in the
    /// image). Objects with no pixel in `instances` are left out.
    #[pyo3(signature = (task=Name::Default("detect")), text_signature = "($self, task='detect')")]
    fn to_yolo(&self, py: Python, task: Name) -> PyResult<Vec<String>> {
        let (task, Annotator { scene, objects, .. }) = (task.choice("task")?, &self.annotator);
        let lines = if task == yolo::Task::Detect {
            let line = |measures: &Measures| Some(yolo::upright(measures.visible().bounds()?, self.annotator.frame()));
            self.measures(py)?.iter().map(line).collect()
        } else {
            jobs::run(py, self.outline_work(), |stop| self.annotator.yolo_outlines(task, stop))?
        };
        let shown = self.per_object(py, |ids, _, objects| rle::present(ids, objects))?;
        let mut files = vec![String::new(); scene.sheet().images()];
        for ((object, line), is_shown) in objects.rows.iter().zip(lines).zip(shown) {
            if let (Some(line), true) = (line, is_shown) {
                files[object.image as usize] += &format!("{}{line}\n", object.label);
            }
        }
        Ok(files)
    }
}
