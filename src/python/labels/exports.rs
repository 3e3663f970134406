//! The methods of `Annotations` that put objects in the forms that trainers read.

use numpy::{PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::annotations::Annotations;
use crate::base::error::refuse;
use crate::base::rule::number;
use crate::base::runtime::{Stop, require, threads};
use crate::base::tolerance::ROUNDING;
use crate::output::export::coco::{CocoMask, CocoRecord, Segmentation};
use crate::output::export::rle;
use crate::output::export::yolo::{self, YoloTask};
use crate::output::labels::{Annotator, Keypoint, Measures};
use crate::python::convert::{Any, Name, Number, not_one_of, scalar};
use crate::python::results::allocation;
use crate::python::runtime::jobs;

/// About what one of COCO's records takes, here and as a dictionary.
const RECORD_BYTES: usize = 1500;

macro_rules! dict {
    ($py:expr, $($key:literal: $value:expr),*) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(pyo3::intern!($py, $key), $value)?;)*
        dict
    }};
}

fn checked_min_area(given: Option<Number>) -> PyResult<Option<f64>> {
    let area = given.map(|given| scalar("min_area", &given)).transpose()?;
    if let Some(area) = area.filter(|area| !(area.is_finite() && *area >= 0.0)) {
        refuse!("min_area must be finite and not negative, not {}", number(area));
    }
    Ok(area)
}

/// Without `min_area`, an object must be on top at a pixel's centre, or show as much as a pixel has.
fn is_listed(measures: &Measures, has_pixel: bool, min_area: Option<f64>) -> bool {
    let (area, least) = (measures.visible().area(), min_area.unwrap_or(if has_pixel { 0.0 } else { 1.0 }));
    area > 0.0 && area >= least * (1.0 - ROUNDING)
}

fn annotation<'py>(py: Python<'py>, id: usize, record: CocoRecord, size: [usize; 2]) -> PyResult<Bound<'py, PyDict>> {
    let (given, CocoRecord { image, category, bbox, area, mask, keypoints, .. }) = (record.keypoints_given(), record);
    let mask = match mask {
        CocoMask::Counts(counts) => dict!(py, "size": size, "counts": counts).into_any(),
        CocoMask::Polygons(polygons) => polygons.into_pyobject(py)?,
    };
    let found = dict!(
        py, "id": id, "image_id": image, "category_id": category, "bbox": bbox, "area": area, "iscrowd": 0,
        "segmentation": mask
    );
    if !keypoints.is_empty() {
        let numbers = PyList::empty(py);
        for [x, y, flag] in keypoints {
            numbers.call_method1("extend", ((x, y, flag as i64),))?;
        }
        found.update(dict!(py, "keypoints": numbers, "num_keypoints": given).as_mapping())?;
    }
    Ok(found)
}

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

    /// Which objects an export lists.
    fn listed(&self, py: Python, min_area: Option<f64>) -> PyResult<Vec<bool>> {
        let measures = self.measures(py)?;
        let listed = |has_pixel: bool| measures.iter().map(move |measures| is_listed(measures, has_pixel, min_area));
        // Most scenes have no object that only its pixels decide on, and so need no instance map.
        if listed(false).eq(listed(true)) {
            return Ok(listed(false).collect());
        }
        let has_pixel = self.per_object(py, |ids, _, objects| rle::present(ids, objects))?;
        Ok(measures
            .iter()
            .zip(has_pixel)
            .map(|(measures, has_pixel)| is_listed(measures, has_pixel, min_area))
            .collect())
    }

    /// The mask of each object that is listed.
    fn coco_masks(&self, py: Python, form: Segmentation, min_area: Option<f64>) -> PyResult<Vec<Option<CocoMask>>> {
        if form == Segmentation::Polygon {
            let masks = jobs::run(py, self.outline_work(), |stop| self.annotator.coco_masks(stop))?;
            return Ok(self
                .listed(py, min_area)?
                .into_iter()
                .zip(masks)
                .map(|(is, mask)| is.then_some(mask))
                .collect());
        }
        let mask = |(counts, measures): (Option<String>, &Measures)| {
            is_listed(measures, counts.is_some(), min_area)
                .then(|| CocoMask::Counts(counts.unwrap_or_else(|| rle::empty(self.annotator.view.pixels()))))
        };
        Ok(self.per_object(py, rle::encode)?.into_iter().zip(self.measures(py)?).map(mask).collect())
    }

    /// Those of the object in each row.
    fn keypoints_by_row<'a>(&'a self, py: Python) -> PyResult<impl Fn(usize) -> &'a [Keypoint] + use<'a>> {
        let (all, count) = (self.all_keypoints(py)?, self.annotator.scene.keypoint_count);
        Ok(move |row: usize| &all[row * count..][..count])
    }

    fn coco_records(&self, py: Python, segmentation: Name, min_area: Option<Number>) -> PyResult<Vec<CocoRecord>> {
        require("the records", self.annotator.objects.rows.len() * RECORD_BYTES)?;
        let masks = self.coco_masks(py, segmentation.choice("segmentation")?, checked_min_area(min_area)?)?;
        let (objects, measures, keypoints) =
            (&self.annotator.objects.rows, self.measures(py)?, self.keypoints_by_row(py)?);
        let record = |(row, mask): (usize, Option<CocoMask>)| {
            Some(CocoRecord::new(&objects[row], &measures[row], self.origin(), mask?, keypoints(row)))
        };
        Ok(masks.into_iter().enumerate().filter_map(record).collect())
    }

    fn coco_categories<'py>(&self, py: Python<'py>, names: Option<&Any>) -> PyResult<Bound<'py, PyList>> {
        let wanted = "a list of strings, in the order of the labels";
        let names = names.map(|names| names.extract::<Vec<String>>().map_err(|_| not_one_of("names", wanted, names)));
        let (names, Annotator { scene, objects, .. }) = (names.transpose()?, &self.annotator);
        let drawn = objects.rows.iter().map(|object| object.label as usize);
        let mut labels: Vec<_> = drawn.chain(0..names.as_ref().map_or(0, Vec::len)).collect();
        labels.sort_unstable();
        labels.dedup();
        let (categories, keypoints) = (PyList::empty(py), (0..scene.keypoint_count).map(|index| index.to_string()));
        for label in labels {
            let Some(name) = names.as_ref().map_or(Some(label.to_string()), |names| names.get(label).cloned()) else {
                refuse!("names has no name for label {label}");
            };
            let category = dict!(py, "id": label + 1, "name": name);
            if scene.keypoint_count > 0 {
                let pose = dict!(py, "keypoints": PyList::new(py, keypoints.clone())?, "skeleton": PyList::empty(py));
                category.update(pose.as_mapping())?;
            }
            categories.append(category)?;
        }
        Ok(categories)
    }
}

#[pymethods]
impl Annotations {
    /// Exports the annotations in COCO format.
    ///
    /// An object's `category_id` is its label plus 1, and an image's `id` is its index in the batch. `area` and
    /// `bbox` describe the visible part, with subpixel precision. Objects have `keypoints` and `key` entries if any
    /// draw has them.
    ///
    /// Args:
    ///     names: A list of category names, indexed by label. By default a category is named after its label.
    ///     segmentation: "rle" for the run-length encoding of the mask `instances == id`, or "polygon" for
    ///         polygons traced round the visible part.
    ///     min_area: The minimum visible area, in pixels, of an exported object. By default an object is
    ///         exported if it has a pixel in `instances`, or a visible area of at least 1.
    ///
    /// Returns:
    ///     A dictionary with "info", "images", "annotations" and "categories", ready for `json.dump`.
    #[pyo3(
        signature = (names=None, *, segmentation=Name::Default("rle"), min_area=None),
        text_signature = "($self, names=None, *, segmentation='rle', min_area=None)"
    )]
    fn to_coco<'py>(
        &self,
        py: Python<'py>,
        names: Option<&Any>,
        segmentation: Name,
        min_area: Option<Number>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (categories, Annotator { scene, view, .. }) = (self.coco_categories(py, names)?, &self.annotator);
        let (width, height, has_keys) = (view.columns.len(), view.rows.len(), scene.has_keys());
        require("the records", scene.sheet().images() * RECORD_BYTES / 4)?;
        let [images, annotations] = [(); 2].map(|()| PyList::empty(py));
        for image in 0..scene.sheet().images() {
            let file_name = format!("{image:08}.png");
            images.append(dict!(py, "id": image, "file_name": file_name, "width": width, "height": height))?;
        }
        for record in self.coco_records(py, segmentation, min_area)? {
            let (key, found) = (record.key, annotation(py, annotations.len() + 1, record, [height, width])?);
            if has_keys {
                found.set_item(pyo3::intern!(py, "key"), key)?;
            }
            annotations.append(found)?;
        }
        let info = dict!(py, "description": "Made with sdfcanvas");
        Ok(dict!(py, "info": info, "images": images, "annotations": annotations, "categories": categories))
    }

    /// The objects of `to_coco` as text, without the cost of a dictionary for each.
    ///
    /// A key of 0 is written only `with_keys`.
    fn _coco_lines(
        &self,
        py: Python,
        image_ids: Vec<i64>,
        segmentation: Name,
        min_area: Option<Number>,
        with_keys: bool,
    ) -> PyResult<String> {
        let Annotator { scene, view, .. } = &self.annotator;
        if image_ids.len() != scene.sheet().images() {
            refuse!("image_ids needs one id for each image");
        }
        let (records, size) = (self.coco_records(py, segmentation, min_area)?, [view.rows.len(), view.columns.len()]);
        let line =
            |record: &CocoRecord| record.line(image_ids[record.image as usize], size, with_keys || record.key != 0);
        Ok(py.detach(|| records.iter().map(line).collect()))
    }

    /// Exports the annotations in YOLO format. An object's class is its label.
    ///
    /// Args:
    ///     task: What is written per object. "detect" writes the bounding box of the visible part. "segment"
    ///         writes one polygon, in which separate pieces and holes are joined by bridges of zero width. "obb"
    ///         writes the smallest rotated rectangle that encloses the visible part and lies inside the image.
    ///         "pose" writes the bounding box, followed by the x, y and visibility flag of each keypoint.
    ///     min_area: See `to_coco`.
    ///
    /// Returns:
    ///     A list with one string per image, which is the text of its label file.
    #[pyo3(
        signature = (task=Name::Default("detect"), *, min_area=None),
        text_signature = "($self, task='detect', *, min_area=None)"
    )]
    fn to_yolo(&self, py: Python, task: Name, min_area: Option<Number>) -> PyResult<Vec<String>> {
        let (task, min_area, frame) = (task.choice("task")?, checked_min_area(min_area)?, self.annotator.frame());
        let Annotator { scene, objects, .. } = &self.annotator;
        let upright = |measures: &Measures| Some(yolo::upright(measures.visible().bounds()?, frame));
        let lines = match task {
            YoloTask::Detect => self.measures(py)?.iter().map(upright).collect(),
            YoloTask::Pose if scene.keypoint_count == 0 && !objects.rows.is_empty() => {
                refuse!("task=\"pose\" needs keypoints, but nothing was drawn with keypoints=")
            }
            YoloTask::Pose => {
                let (rows, keypoints) = (self.measures(py)?.iter().enumerate(), self.keypoints_by_row(py)?);
                rows.map(|(row, measures)| Some(upright(measures)? + &yolo::pose(keypoints(row), frame))).collect()
            }
            _ => jobs::run(py, self.outline_work(), |stop| self.annotator.yolo_outlines(task, stop))?,
        };
        let mut files = vec![String::new(); scene.sheet().images()];
        for ((object, line), is_listed) in objects.rows.iter().zip(lines).zip(self.listed(py, min_area)?) {
            if let (Some(line), true) = (line, is_listed) {
                files[object.image as usize] += &format!("{}{line}\n", object.label);
            }
        }
        Ok(files)
    }

    /// For each object, whether the exports list it.
    fn _listed<'py>(&self, py: Python<'py>, min_area: Option<Number>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Ok(PyArray1::from_vec(py, self.listed(py, checked_min_area(min_area)?)?))
    }

    /// uint8 (rows, H, W): `instances == id` for the objects in some rows.
    fn _pixel_masks<'py>(&self, py: Python<'py>, rows: Vec<usize>) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
        let (instances, Annotator { view, objects, .. }) = (self.host_instances(py)?.try_readonly()?, &self.annotator);
        let Some(objects) = rows.iter().map(|&row| objects.rows.get(row)).collect::<Option<Vec<_>>>() else {
            refuse!("rows must be those of objects");
        };
        let (instances, pixels) = (instances.as_slice()?, view.pixels().max(1));
        let fill = |stop: &Stop, out: &mut [u8]| {
            let each = threads::try_map(out.chunks_mut(pixels).zip(objects).collect(), |(mask, object)| {
                let (ids, own) = (&instances[object.image as usize * pixels..], object.id as i32);
                mask.iter_mut().zip(ids).for_each(|(out, &id)| *out = u8::from(id == own));
                stop.check()
            });
            each.map(drop)
        };
        allocation::filled(py, &[rows.len(), view.rows.len(), view.columns.len()], None, 0, fill)
    }
}
